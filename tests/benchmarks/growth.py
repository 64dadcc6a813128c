"""Times each public feature at a usual size and at ten times that."""

import contextlib
import io
import random
import sys
import tempfile
from pathlib import Path

import sympy as sp
from harness import measure

import inputs  # isort: skip  (it needs the path that harness sets)

from exact import RSA, Fragment, History, Model, explain, meaning, prove, readings, term
from exact.cli import main


def _crowd(size, girls=0, certain=False):
    return Model.parse(inputs.model_text(*inputs.crowd(size, girls, certain)))


def _record(size):
    return "[x : Ind, " + ", ".join(f"f{n} : [c : p{n}(x) ∨ q(x)]" for n in range(size)) + "]"


def _chain(size, value="3/4"):
    rows = (
        f"p(s{n + 1} : Wet | s{n} : Wet) = {value}\np(s{n + 1} : Wet | not s{n} : Wet) = 1/5"
        for n in range(size)
    )
    return "\n".join(["p(s0 : Wet) = 1/2", *rows])


def _sparse(size):
    facts = [(noun, (f"{noun}{n}",), 50) for noun in ("boy", "girl") for n in range(size)]
    facts += [("know", (f"boy{n}", f"girl{n}"), 50) for n in range(size)]
    return Model.parse(inputs.model_text([fact[1][0] for fact in facts[: 2 * size]], facts))


def _square(size, **options):
    draw = random.Random(0)
    meanings = {u: [w for w in range(size) if w == u or draw.random() < 0.3] for u in range(size)}
    return lambda: RSA(range(size), meanings, **options).listener(0)[0]


def _command(*arguments, model=""):
    def run():
        with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
            (path := Path(folder) / "m.ttr").write_text(model)
            assert main([*arguments, *[str(path)] * bool(model)]) == 0

    return run


def _asking(sentence, make, given=None):
    def prepare(size):
        model, kind = make(size), meaning(sentence)
        return lambda: model.p(kind, given and meaning(given))

    return prepare


def _on(make, use):
    def prepare(size):
        made = make(size)
        return lambda: use(made)

    return prepare


def _text(size):
    return inputs.model_text(*inputs.crowd(size // 2))


def _joined(size):
    return " and ".join(["every boy smiles", "Kim knows a girl"] * (size // 2))


X = sp.Symbol("x", positive=True)
# For each feature: the larger size, and a function from a size to the work.
CASES = {
    "load judgements": (100_000, _on(_text, Model.parse)),
    "load judgements in the full notation": (
        10_000,
        _on(lambda n: _text(n).replace("p(s", "p(ś"), Model.parse),
    ),
    "write a model": (100_000, _on(lambda n: Model.parse(_text(n)), str)),
    "revise a model": (
        100_000,
        _on(lambda n: Model.parse(_text(n)), lambda m: m.revised({"s0 : boy(b0)": 1})),
    ),
    "every": (10_000, _asking("every boy smiles", _crowd)),
    "some": (10_000, _asking("some boy smiles", _crowd)),
    "a": (10_000, _asking("a boy smiles", _crowd)),
    "most": (1000, _asking("most boys smile", _crowd)),
    "every, given some": (10_000, _asking("every boy smiles", _crowd, "some boy smiles")),
    "most, given some": (1000, _asking("most boys smile", _crowd, "some boy smiles")),
    "every ... some, n by n, certain nouns": (
        200,
        _asking("every boy knows some girl", lambda n: _crowd(n, n, True)),
    ),
    "most ... most, n by n, certain nouns": (
        200,
        _asking("most boys know most girls", lambda n: _crowd(n, n, True)),
    ),
    "a ... a, on a sparse relation": (5000, _asking("a boy knows a girl", _sparse)),
    "load a chain of dependent judgements": (1000, _on(_chain, Model.parse)),
    "a conditional across that chain": (
        1000,
        lambda n: _on(lambda n: Model.parse(_chain(n)), lambda m: m.p("s0 : Wet", f"s{n} : Wet"))(
            n
        ),
    ),
    "the same with a symbol": (
        1000,
        lambda n: _on(
            lambda n: Model.parse(_chain(n, "q")), lambda m: m.p("s0 : Wet", f"s{n} : Wet")
        )(n),
    ),
    "explain": (10_000, _on(_crowd, lambda m: repr(explain(m, meaning("every boy smiles"))))),
    "conjoined sentences": (50, _on(_joined, meaning)),
    "count readings of mixed connectives": (
        50,
        _on(lambda n: " or ".join(["Kim smiles and Kim laughs"] * (n // 2)), readings),
    ),
    "load a fragment and parse": (
        5000,
        _on(
            lambda n: "\n".join(f"noun n{i}" for i in range(n)),
            lambda t: Fragment.parse(t).meaning("a n1 smiles"),
        ),
    ),
    "read a record type": (2000, _on(_record, term)),
    "print it": (2000, _on(lambda n: term(_record(n)), str)),
    "show it, and its LaTeX": (
        2000,
        _on(lambda n: term(_record(n)), lambda t: (repr(t), t.latex())),
    ),
    "subtyping": (
        2000,
        lambda n: _on(lambda n: term(_record(n)), lambda t: t.is_subtype(_record(n - 1)))(n),
    ),
    "flatten and merge": (
        2000,
        _on(lambda n: term(_record(n)), lambda t: t.flatten().merge(t.flatten())),
    ),
    "derive a model from a history": (
        20_000,
        _on(lambda n: History(inputs.observations(n)), History.model),
    ),
    "RSA, n worlds by n utterances": (100, lambda n: _square(n, alpha=3)),
    "the same with costs": (100, lambda n: _square(n, alpha=3, cost=lambda u: u % 3)),
    "the same with a symbol α": (100, lambda n: _square(n, alpha=X)),
    "prove, a polynomial of degree n": (
        200,
        _on(
            lambda n: sp.Gt(sp.expand((1 - X) ** n), 1 - n * X, evaluate=False),
            lambda claim: prove(claim, {X: (0, 1)}),
        ),
    ),
    "exact parse, conjoined sentences": (50, lambda n: _command("parse", _joined(n))),
    "exact p, judgements": (20_000, lambda n: _command("p", "every boy smiles", model=_text(n))),
    "exact rsa, α": (1000, lambda n: _command("rsa", "--alpha", str(n))),
}


def case(name, size):
    meaning("Kim smiles"), Model.parse("p(a : A) = q").p("A")  # the parsers are built once
    work = CASES[name][1](size)
    yield
    work()
    yield


def noiseless_family(times):
    from ours import family_posterior

    yield
    family_posterior(times, noise=0)
    yield


if __name__ == "__main__":
    print("| feature | n | time at n / 10 | time at n | memory at n |\n|---|---|---|---|---|")
    for name, (size, _) in CASES.items():
        if any(word in name for word in sys.argv[1:] or [""]):
            small, large = (measure("growth.case", name, n, repeats=1) for n in (size // 10, size))
            print(
                f"| {name} | {size:,} | {small.seconds:.2g} s | "
                f"{large.seconds:.2g} s | {large.megabytes:.0f} MB |",
                flush=True,
            )
    found = measure("growth.noiseless_family", 6, repeats=1)
    print(
        "| the RSA family without noise, n times | 6 | | "
        f"{found.seconds:.2g} s | {found.megabytes:.0f} MB |"
    )
