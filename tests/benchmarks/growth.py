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

from exact import (
    RSA,
    Fragment,
    History,
    Model,
    entails,
    explain,
    meaning,
    perceive,
    prove,
    readings,
    sentence_rsa,
    term,
    worlds_from,
)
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
            (path := Path(folder) / "model").write_text(model)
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


def _ruled(size):
    people = ", ".join(f"g{n}" for n in range(size)) + " : Ind"
    rows = ["p(s : girl(x)) = .5", "p(s : laugh(x) | s : girl(x)) = .8", "girl(x) → child(x)"]
    rows.append("p(s : laugh(x) | not s : girl(x)) = .3")
    return "\n".join([people, *(f"for x : Ind, {row}" for row in rows)])


def _sorites(size):
    wide = Fragment.wide().extended("\n".join(f"noun n{n}" for n in range(size + 1)))
    premises = [f"every n{n} is a n{n + 1}" for n in range(size)] + ["at least two n0s smile"]
    return lambda: _require(entails(premises, f"at least two n{size}s smile", wide))


def _require(verdict):
    assert verdict.status != "unknown", verdict


def _scene(size):
    wide = Fragment.wide().extended("noun apple")
    scene = {f"a{n}": {"round": n % 9 / 9, "hue": n % 7 / 7} for n in range(size)}
    senses = {"apple": lambda seen: seen["round"], "green": lambda seen: seen["hue"]}
    return lambda: perceive(scene, senses).p(wide.meaning("most apples are green"))


def _ambiguous(size):
    boys = [f"b{n}" for n in range(size.bit_length() - 1)]
    base = f"{', '.join(boys)} : Ind\nfor x : Ind, s : boy(x)"
    said = ["", "every boy doesn't smile", "a boy doesn't smile", "most boys smile"]
    return lambda: (
        sentence_rsa(
            worlds_from([f"s : smile({boy})" for boy in boys], base),
            said,
            fragment=Fragment.wide(),
            qud="How many boys smile?",
        )
        .listener(said[1])
        .marginal("reading0")
        .digits(8)
    )


def _spreadsheet(size):
    rows = [["utterance", *range(size)]]
    rows += [
        [f"u{u}", *(int(w == u or (u * w) % 3 == 1) for w in range(size))] for u in range(size)
    ]
    return "\n".join(",".join(map(str, row)) for row in rows)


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
    "load general rules and ask, n individuals": (
        1000,
        _on(
            _ruled,
            lambda t: Model.parse(t).p(meaning("every girl laughs"), meaning("some girl laughs")),
        ),
    ),
    "perceive a scene and ask": (300, _scene),
    "a text of n sentences with pronouns, its first reading": (
        40,
        _on(
            lambda n: "A boy smiles. " + "He sees a girl. " * n,
            lambda t: Fragment.wide().readings(t)[0].type,
        ),
    ),
    "entails, a chain of n premises": (100, _sorites),
    "entails, a countermodel of n individuals": (
        2000,
        lambda n: lambda: _require(entails(f"{n} boys smile", "a boy laughs", Fragment.wide())),
    ),
    "RSA over ambiguous sentences, n worlds": (320, _ambiguous),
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
    "exact rsa, a table of n by n": (
        300,
        lambda n: _command("rsa", "u1", "--model", model=_spreadsheet(n)),
    ),
    "exact count, rows": (
        100_000,
        lambda n: _command(
            "count", "Apple", model="\n".join(f"p(s{i} : Apple) = .{i % 9}" for i in range(n))
        ),
    ),
    "exact rsa, α": (1000, lambda n: _command("rsa", "--alpha", str(n))),
}


def case(name, size):
    meaning("Kim smiles"), Model.parse("p(a : A) = q").p("A")  # the parsers are built once
    Fragment.wide().meaning("Kim smiles")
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
