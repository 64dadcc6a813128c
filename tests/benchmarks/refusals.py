"""Intractable questions: how soon each is refused, by which limit, and in how much memory."""

import re
import sys

from harness import measure

import inputs  # isort: skip  (it needs the path that harness sets)
from ours import HEARD, family_posterior

from exact import RSA, Model, meaning, readings, smoking, term
from exact.errors import LimitError


def _nested(sentence, size):
    return Model.parse(inputs.model_text(*inputs.crowd(size, size))).p(meaning(sentence))


def _grid(size):
    lines = []
    for row in range(size):
        lines += [f"p(s{row}x0 : A) = 1/2", f"p(s0x{row + 1} : A) = 1/2"]
        for column in range(1, size) if row else ():
            above, left = f"s{row - 1}x{column} : A", f"s{row}x{column - 1} : A"
            cases = [(a, b) for a in ("", "not ") for b in ("", "not ")]
            lines += [
                f"p(s{row}x{column} : A | {a}{above}, {b}{left}) = 1/{2 + n}"
                for n, (a, b) in enumerate(cases)
            ]
    return Model.parse("\n".join(lines)).p(f"s{size - 1}x{size - 1} : A")


TWICE = "(λf : Type → Type . λT : Type . f(f(T)))"
CASES = {
    "every ... some, 40 by 40, all uncertain": lambda: _nested("every boy knows some girl", 40),
    "every ... some, 200 by 200, all uncertain": lambda: _nested("every boy knows some girl", 200),
    "most ... most, 60 by 60, all uncertain": lambda: _nested("most boys know most girls", 60),
    "most, over 50,000 uncertain boys": lambda: Model.parse(
        inputs.model_text(*inputs.crowd(50_000))
    ).p(meaning("most boys smile")),
    "a 30 by 30 grid of dependent judgements": lambda: _grid(30),
    "2^32 context sets": lambda: family_posterior(5),
    "the fraction at α = 10^12": lambda: (
        smoking(alpha=10**12).listener(HEARD).marginal("world")["TT"].p
    ),
    "the fraction for 16 worlds at α = 500": lambda: family_posterior(4, 500).p,
    "the fraction for L40 at α = 6": lambda: (
        smoking().listener(HEARD, depth=40).marginal("world")["TT"].p
    ),
    "2^40 settings of latents": lambda: RSA(
        [0], {"": [0]}, latents={f"x{n}": [0, 1] for n in range(40)}
    ).listener(""),
    "9**9**9": lambda: Model.parse("p(a : A) = 9**9**9"),
    "100,000 nested brackets": lambda: term("(" * 100_000 + "A" + ")" * 100_000),
    "a term that doubles 60 times": lambda: term(
        "(λT : Type . T ∧ T)(" * 60 + "A" + ")" * 60
    ).normal(),
    "2^60 β-steps": lambda: term(f"{TWICE}(" * 60 + "λT : Type . T" + ")" * 60 + "(A)").steps(),
    "330 sentences with mixed connectives": lambda: readings(
        " or ".join(["Kim smiles and Kim laughs"] * 165)
    ),
}


def case(name):
    yield
    try:
        CASES[name]()
    except LimitError as error:
        yield found[1] if (found := re.search(r"limit (\w+)=", str(error))) else "fixed"
    else:
        yield "none: it is answered"


if __name__ == "__main__":
    print("| question | limit | time | memory |\n|---|---|---|---|")
    for name in CASES:
        if any(word in name for word in sys.argv[1:] or [""]):
            found = measure("refusals.case", name, repeats=1)
            print(
                f"| {name} | {found.answer} | {found.seconds:.2g} s | {found.megabytes:.0f} MB |",
                flush=True,
            )
