"""What the proof scripts share: stating a claim, and reporting its verdict."""

from __future__ import annotations

import itertools
import pkgutil
import runpy
import sys
import time
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

import sympy as sp

from exact import Model, Verdict, prove, thresholds
from exact.cli.terminal import write
from exact.errors import UnknownNameError, near_matches, quoted


class Finding(NamedTuple):
    script: str
    claim: str
    status: str
    expected: str
    seconds: float

    @property
    def is_as_expected(self) -> bool:
        return self.status == self.expected


class _Run:
    def __init__(self, script: str, quiet: bool) -> None:
        self.script, self.quiet = script, quiet
        self.findings: list[Finding] = []
        self.since = time.perf_counter()


_run: ContextVar[_Run | None] = ContextVar("run", default=None)


def _current() -> _Run:
    if (run := _run.get()) is None:
        _run.set(run := _Run(Path(sys.argv[0]).stem, quiet=False))
    return run


def note(text: str, value: object = "") -> None:
    """A step of the derivation. It is shown when a script runs alone."""
    if not _current().quiet:
        write(sys.stdout, f"{text} {value}".rstrip())


def report(text: str, verdict: Verdict, expected: str = "proved") -> None:
    run, now = _current(), time.perf_counter()
    run.findings.append(Finding(run.script, text, verdict.status, expected, now - run.since))
    note(f"\n== {text}\n{verdict!r}" if not run.quiet else "")
    run.since = time.perf_counter()


def holds(text: str, claim: Any, where: dict[Any, Any] | None = None) -> None:
    report(text, prove(claim, where))


def fails(text: str, claim: Any, where: dict[Any, Any] | None = None) -> None:
    report(text, prove(claim, where), "refuted")


def holds_above(text: str, claim: Any, symbol: sp.Symbol, threshold: str) -> None:
    """The claim turns true once, at a value that rounds up to the decimal `threshold`."""
    high = sp.Rational(threshold)
    low = high - sp.Rational(1, 10 ** len(threshold.partition(".")[2]))
    (found,) = thresholds(claim, symbol, digits=9)
    note("\nThe claim changes truth at", repr(found))
    holds(f"{text}, for α above {threshold}", claim, {symbol: (high, sp.oo)})
    fails(f"{text}, at α = {float(low)}", claim, {symbol: low})


def conclude() -> None:
    """When a script runs alone, exit with a status that says whether all went as expected."""
    run = _current()
    if not run.quiet and not all(finding.is_as_expected for finding in run.findings):
        sys.exit(1)


# sympy would settle some relations as they are written, and leave the checker nothing to do.
def equal(left: object, right: object) -> Any:
    return sp.Eq(left, right, evaluate=False)


def at_most(left: object, right: object) -> Any:
    return sp.Le(left, right, evaluate=False)


def below(left: object, right: object) -> Any:
    return sp.Lt(left, right, evaluate=False)


def general(judgements: Sequence[str], declarations: str = "") -> tuple[Model, dict[Any, Any]]:
    """Any joint distribution: each judgement has a table of symbols, given all before it."""
    rows = {}
    for count, judgement in enumerate(judgements):
        for case in itertools.product((1, 0), repeat=count):
            given = ", ".join(f"{'' if true else 'not '}{j}" for true, j in zip(case, judgements))
            rows[f"{judgement} | {given}" if given else judgement] = "p" + "".join(map(str, case))
    model = Model(rows, declarations=declarations)
    return model, anywhere(model)


def anywhere(model: Model) -> dict[Any, Any]:
    return dict.fromkeys(model.free_symbols, (0, 1))


def chance(count: int, is_true: Callable[..., object]) -> sp.Expr:
    """By hand, in a `general` model of so many judgements: the sum over the cases that pass."""
    weights = []
    for case in itertools.product((1, 0), repeat=count):
        rows = [sp.Symbol("p" + "".join(map(str, case[:at]))) for at in range(count)]
        if is_true(*case):
            weights.append(sp.Mul(*(row if true else 1 - row for row, true in zip(rows, case))))
    return sp.Add(*weights)


def script_names() -> list[str]:
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    return sorted(module.name for module in modules if module.name.startswith(("cdll", "qgl")))


def run_scripts(wanted: Sequence[str] = ()) -> list[Finding]:
    """Run the scripts that have one of these names, or one as the start of a word; or all."""
    names: dict[str, None] = {} if wanted else dict.fromkeys(script_names())
    for name in wanted:
        stem = Path(name).stem.lower().replace("-", "_")
        stem = f"c0{stem[1]}" if len(stem) == 2 and stem[0] == "c" and stem[1].isdigit() else stem
        matches = [script for script in script_names() if f"_{stem}" in f"_{script}"]
        if not matches:
            raise UnknownNameError(
                f"no proof is called {quoted(name)}", near_matches(name, script_names())
            )
        names.update(dict.fromkeys(matches))
    findings = []
    for name in names:
        token = _run.set(run := _Run(name, quiet=True))
        try:
            runpy.run_path(str(Path(__file__).with_name(f"{name}.py")))
        finally:
            _run.reset(token)
        findings += run.findings
    return findings
