"""Damaged input may be refused, but only with an ExactError."""

import os
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

from exact import ExactError, Fragment, History, Model, readings, substitute, term

DATA = Path(__file__).parent / "data"
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "250"))
MODEL = Model.load(DATA / "format1.ttr")
SPARE = [
    *"()[]{}<>.,:=|\"'\\^-+*/%#λ¬∧∨→⊥\n\0½²",
    "_{",
    "not",
    "Ind",
    "Type",
    "Rec",
    "Ppty",
    "List",
    "0",
    "1e9",
    "x",
    "kim",
    "r1",
    "f",
    "most",
]
TERMS = [
    "[x : Ind, r : [e : boy(⇑x), y = kim : Ind], f.g : smile(r.y) ∨ ¬Thunder]",
    "(λP : Ppty . P([x = kim]))(λr : [x : Ind] . [e : green(r.x, boy)])",
    "(x : Lightning) → List(Thunder′ ∧ Ind_{x})",
    "[g : Lightning → Thunder, c : Thunder_{g(a)}, e : most(boy, smile)]",
]
QUERIES = [
    *TERMS,
    "r1 : [x : Ind, c : boy(x)] | not f(a) : Thunder, {a ↦ e} : Storm",
    "⟨a, r1.x⟩ : List(Ind)",
]


def use_term(text):
    found = term(text)
    assert term(str(found)) == found
    assert term(str(found.normal())) == found.normal()
    repr(found), found.latex(), found.is_subtype(TERMS[0]), found.flatten().unflatten()


def use_model(text):
    model = Model.parse(text)
    assert Model.parse(str(model)) == model
    model.p("Thunder")


def use_history(text):
    history = History.parse(text)
    assert History.parse(str(history)) == history
    history.count("Apple ∨ Green"), history.model()


READERS = {
    "term": (use_term, TERMS),
    "query": (lambda text: (MODEL.p(text), MODEL.why_zero(text)), QUERIES),
    "number": (
        lambda text: repr(substitute(text, {"q": 2})),
        ["Max(1 - q, 0,5 %) * exp(-q^2) / sqrt(log(3))", "1e-3 + 7/10"],
    ),
    "sentence": (
        lambda text: readings(text)[0].type,
        ["(it's not true that a green boy knows Kim) or John didn't stop smoking."],
    ),
    "model": (use_model, [(DATA / "format1.ttr").read_text(encoding="utf-8")]),
    "history": (use_history, [(DATA / "format1.history").read_text(encoding="utf-8")]),
    "fragment": (
        lambda text: Fragment.parse(text).meaning("no dog barks"),
        [(DATA / "format1.lexicon").read_text(encoding="utf-8")],
    ),
}


def damaged(text, draw):
    pieces = re.findall(r"\w+|\W", text)
    for _ in range(draw.choice([1, 1, 2, 3])):
        at = draw.randrange(len(pieces))
        pool = [p for p in pieces + SPARE if p[0].isalnum() == pieces[at][0].isalnum()]
        new = [draw.choice(pool if draw.random() < 0.7 else SPARE)] * draw.choice([0, 1, 1, 1])
        pieces[at : at + draw.choice([0, 1, 1, 1, 3])] = new
    return "".join(pieces)


@pytest.mark.parametrize("kind", READERS)
def test_damaged_input(kind):
    (use, samples), draw, accepted = READERS[kind], random.Random(0), 0
    for _ in range(ROUNDS):
        with suppress(ExactError):
            use(damaged(draw.choice(samples), draw))
            accepted += 1
    assert 0 < accepted < ROUNDS
