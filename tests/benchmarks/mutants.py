"""Break the kernel in one place at a time, and list the breaks that its tests do not notice.

Run `python tests/benchmarks/mutants.py [MODULE...]` from the root. It needs `os.fork`.

Each survivor should be harmless in one of these ways:
- it moves a limit on size or work by one, or drops one;
- the boundary that it moves cannot arise (a plain power's exponent is never 0 or 1), or gives the
  same result (a bound that equals the pivot; summands with exactly equal rates);
- it drops a shortcut, or a test of whether a step that is sound anyway is worth taking (a chain of
  generators, the relation of a root, an exponent's whole part);
- another check refuses the same data (an index, a count of steps, a number that is not text, a ball
  that is not finite).
"""

import ast
import copy
import importlib
import os
import signal
import sys
import types
from pathlib import Path

import pytest

KERNEL = Path("exact/prover/kernel")
TESTS = ["tests/prover/test_kernel.py", "-x", "-q", "-p", "no:cacheprovider", "--assert=plain"]
TESTS += ["-k", "not sampling and not altered"]  # the seeded tests are slow
SWAPS = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}


def breaks(node):
    """A check left out, a part of a condition left out, or a boundary moved."""
    if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("require"):
        yield ast.Constant(None)
    elif isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        for at in range(len(node.values)):
            rest = node.values[:at] + node.values[at + 1 :]
            yield ast.BoolOp(node.op, rest) if len(rest) > 1 else rest[0]
    elif isinstance(node, ast.Compare):
        for at, op in enumerate(node.ops):
            if type(op) in SWAPS:
                ops = [*node.ops[:at], SWAPS[type(op)](), *node.ops[at + 1 :]]
                yield ast.Compare(node.left, ops, node.comparators)
    elif isinstance(node, ast.keyword) and node.arg == "strict":
        yield ast.keyword("strict", ast.Constant(False))
    elif isinstance(node, ast.AugAssign):
        yield ast.Pass()


def replaced(tree, old, new):
    return ast.fix_missing_locations(copy.deepcopy(tree, {id(old): new}))


def survives(name, tree):
    if not (child := os.fork()):
        signal.alarm(30)
        os.dup2(nowhere := os.open(os.devnull, os.O_WRONLY), 1)
        os.dup2(nowhere, 2)
        try:
            module = sys.modules[name] = types.ModuleType(name)
            exec(compile(tree, name, "exec"), vars(module))
            setattr(sys.modules["exact.prover.kernel"], name.split(".")[-1], module)
            os._exit(pytest.main(TESTS))
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] == 0


def main(names):
    for module in ("exact.numbers.side_conditions", "exact.prover.kernel", "numpy", "mpmath"):
        importlib.import_module(module)  # once, and not in each child
    tried = alive = 0
    for stem in names or sorted(file.stem for file in KERNEL.glob("[a-z]*.py")):
        name, tree = f"exact.prover.kernel.{stem}", ast.parse((KERNEL / f"{stem}.py").read_text())
        assert survives(name, tree), "the tests fail as it is"
        for old in ast.walk(tree):
            for new in breaks(old):
                tried += 1
                if survives(name, replaced(tree, old, new)):
                    alive += 1
                    change = f"{ast.unparse(old)[:90]}  ->  {ast.unparse(new)[:70]}"
                    print(f"{stem}:{old.lineno}: {change}", flush=True)
    print(f"{alive} of {tried} survive")


if __name__ == "__main__":
    main(sys.argv[1:])
