import random

import pytest
import sympy as sp
from oracles import types as oracle

from exact import (
    ExactError,
    History,
    Model,
    Proposition,
    explain,
    interpret,
    meaning,
    printed,
    term,
)
from exact.errors import ModelError, ParseError, TypingError, UndefinedError, UnknownNameError

R = sp.Rational
SMILE = Model.parse("kim : Ind\np(s1 : smile(kim)) = .3\nt : A")
NIGHT = Model({"a : Cold": 0.3, "b : Dark": 0.4, "a : Wet": 0.5})


@pytest.mark.parametrize(
    "query",
    [
        "sl : smile(kim)",
        "not sl : smile(kim)",
        ("sl", "smile(kim)"),
        (term("sl"), term("smile(kim)")),
        Proposition("sl", "smile(kim)"),
        "sl : smile(kim)'",
        "sl : every(smile, smile)",
        "[e = sl] : [e : smile(kim)]",
        "[e = sl] : smile(kim)",
        "<[e = sl]> : List([e : smile(kim)])",
        "{t -> sl} : A -> smile(kim)",
        "(λx : A . sl) : A -> smile(kim)",
        "[r = [e = sl] : Rec]",
        "t : A or sl : smile(kim)",
    ],
)
def test_an_unknown_situation_is_refused_until_it_is_declared(query):
    for ask in (SMILE.p, SMILE.why_zero, lambda given: SMILE.p("smile(kim)", given=given)):
        with pytest.raises(UnknownNameError, match=r"'sl'[\s\S]*situation sl"):
            ask(query)
    assert 0 <= SMILE.revised(declarations="situation sl").p(query) <= 1


def test_a_declared_situation_is_a_line_like_any_other():
    model = Model.parse(f"{SMILE}situation sl, s9")
    assert model.p("smile(kim)", given="not sl : smile(kim)") == R(3, 10)
    assert model.p("S9 : smile(kim)") == interpret("Kim smiles", model, "[e = s9]").prob == 0
    assert "in no judgement" in model.why_zero("s9 : smile(kim)")
    assert Model.parse(str(model)) == model != SMILE
    assert model == SMILE.revised(declarations="Situations s9\nsituation sl, s1")
    assert model.revised({"s9 : smile(kim)": 0.5}).p("smile(kim)") == R(13, 20)
    assert [world.p("sl : A") for world in model.worlds()] == [0, 0]
    assert Model.parse("t : A\nsituation s9").p("A′") == 1 - Model.parse("t : A").p("A′") == 1
    with pytest.raises(TypingError, match="'Ind' is needed"):
        model.p("smile(s9)")
    with pytest.raises(ModelError, match="is a type"):
        Model.parse("t : A\nsituation A")


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("situation : A", "situation : A"),
        ("situation , b : A", "situation : A"),
        ("a : situation", "situation"),
        ("situation = [x = a]\na : A", "situation : [x : A]"),
        ("type situation, B\nsituation and B : Odd", "situation and B : Odd"),
    ],
)
def test_situation_is_still_a_name(text, query):
    assert Model.parse(text).p(query) == 1


def test_numbered_situations():
    model = History([(1, "A", 0.5), (3, "A", 0.25)]).model()
    assert model.p("3 : A") == R(1, 4)
    with pytest.raises(UnknownNameError, match="'2'"):
        model.p("2 : A")
    assert [Model.parse("2, 4 : Even").p(f"{n} : Even") for n in (2, 3)] == [1, 0]


@pytest.mark.parametrize(
    "query",
    [
        "[kim : A, e : smile(kim)]",
        "[kim : A, r : [e : smile(kim)]]",
        "[kim : A, y = kim : Ind]",
        "not [e : smile(kim), kim : A or Rec]",
        "(kim : A) -> smile(kim)",
        term("[k : A, e : R(k)]").relabel(k="kim"),
    ],
)
def test_a_label_that_hides_an_individual(query):
    with pytest.raises(TypingError, match="label 'kim' hides the individual"):
        SMILE.revised({"u : R(kim)": 1}).p(query)


def test_labels_that_hide_nothing_of_consequence():
    for query in ("[kim : Ind, e : smile(kim)]", "[kim : A, e : smile(⇑kim)]"):
        assert SMILE.p(query) == R(3, 10)
    assert SMILE.revised({"kim : A": 0.5}).p("[kim : A, e : smile(kim)]") == R(3, 20)


@pytest.mark.parametrize(
    "query",
    [
        "s : A or not C",
        "s : NOT C",
        "s : A and ~C",
        ("s", "A or not C"),
        "r : [x : A or not C]",
        "<s> : List(not C)",
        "s : A and s : not C",
    ],
)
def test_a_named_situation_is_never_a_function(query):
    model = Model({"s : A": 0.3, "s : C": 0.4}, declarations="r = [x = s]\nf = {}")
    with pytest.raises(TypingError, match=r"never a function[\s\S]*C′.*¬C"):
        model.p(query)
    assert "C′" in model.why_zero(query)
    assert model.p("s : A or C′") == model.p("s : A or not s : C") == R(18, 25)
    assert model.p("s : A or ¬C") == R(3, 10)
    assert model.p("f : not C") == R(3, 5)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("a : Cold and b : Dark", R(3, 25)),
        ("P(a : Cold ∧ b : Dark)", R(3, 25)),
        ("a:Cold&b:Dark", R(3, 25)),
        ("a : Cold or b : Dark", R(29, 50)),
        ("not a : Cold and b : Dark", R(7, 25)),
        ("not (a : Cold and b : Dark)", R(22, 25)),
        ("not (a : Cold, b : Dark)", R(22, 25)),
        ("not (a : Cold)", R(7, 10)),
        ("a : Cold or Wet and b : Dark", R(13, 20) * R(2, 5)),
        ("b : Dark and a : Cold or Wet", R(13, 20) * R(2, 5)),
        ("a : Cold or a : Wet and b : Dark", 1 - R(7, 10) * R(4, 5)),
        ("Cold and b : Dark", R(3, 25)),
        ("(b : Dark) and Cold", R(3, 25)),
        ("[x = a] : [x : Cold and Wet] and b : Dark", R(3, 50)),
        ("{a -> b} : Cold -> Dark and <a> : List(Wet)", R(3, 50)),
        ("a : Cold | a : Cold or b : Dark", R(15, 29)),
        ("a : Cold and b : Dark, a : Wet | b : Dark", R(3, 20)),
    ],
)
def test_joined_judgements(query, expected):
    assert NIGHT.p(query) == expected
    assert str(expected) in repr(explain(NIGHT, query))


def random_claim(draw, depth):
    """Some text, and the test of a world that it means."""
    if not depth or draw.random() < 0.2:
        name, kind = draw.choice(oracle.NAMES), oracle.random_type(draw, 1, True, False)
        return f"{name} : {oracle.notation(kind)}", lambda world: oracle.is_of(name, kind, world)
    (left, first), (right, second) = random_claim(draw, depth - 1), random_claim(draw, depth - 1)
    return draw.choice(
        [
            (f"({left} and {right})", lambda world: first(world) and second(world)),
            (f"({left} or {right})", lambda world: first(world) or second(world)),
            (f"not {left}", lambda world: not first(world)),
        ]
    )


@pytest.mark.parametrize("seed", range(20))
def test_joined_judgements_against_the_list_of_worlds(seed):
    draw = random.Random(seed)
    text, worlds = oracle.random_network(draw)
    model = Model.parse(text)
    for _ in range(4):
        (one, first), (other, second) = random_claim(draw, 3), random_claim(draw, 2)
        assert model.p(one) == sum(p for world, p in worlds.items() if first(world))
        assert model.p_any([one, other]) == sum(
            p for world, p in worlds.items() if first(world) or second(world)
        )
        if whole := sum(p for world, p in worlds.items() if second(world)):
            both = sum(p for world, p in worlds.items() if first(world) and second(world))
            assert model.p(one, given=other) == both / whole


def test_joined_judgements_everywhere():
    both = "a : Cold and b : Dark"
    assert NIGHT.p_any(both) == R(3, 25)
    assert printed.disjunctive(NIGHT, [both, "a : Wet"]) == R(3, 25) + R(1, 2) - R(3, 50)
    assert printed.probability(NIGHT, both) is None
    assert Model.parse("a : Cold\nb : Dark").holds(both)
    assert "not a record" in NIGHT.why_zero("a : [x : Cold] and b : Dark")
    assert NIGHT.why_zero("a : [x : Cold] or b : Dark") is None
    with pytest.raises(UndefinedError, match="probability is 0"):
        NIGHT.p("Wet", given="a : Cold and not a : Cold")
    with pytest.raises(ParseError, match="add brackets"):
        NIGHT.p("Cold or Wet and b : Dark")
    with pytest.raises(UnknownNameError, match=r"column 18.*'Drak'"):
        NIGHT.p("a : Cold and b : Drak")


def test_joined_conditions_in_a_row():
    rows = {"c : C | a : Cold and b : Dark": 1, "c : C | not a : Cold": 0}
    rows["c : C | a : Cold and not b : Dark"] = 0
    lines = "\n".join(f"p({row}) = {value}" for row, value in rows.items())
    assert NIGHT.revised(rows) == Model.parse(f"{NIGHT}{lines}")
    assert NIGHT.revised(rows).p("C") == R(3, 25)
    for row in ("c : C | a : Cold or b : Dark", "c : C and d : C"):
        with pytest.raises(ModelError):
            Model.parse(f"{NIGHT}p({row}) = 1")


@pytest.mark.parametrize(
    "query", ["not (Cold and Dark)", "Cold and Dark", "Wet or (Cold and Dark)", "[e : Cold & Dark]"]
)
def test_explaining_a_meet_of_types_that_no_one_object_has(query):
    text = " ".join(repr(explain(NIGHT, query)).split())
    assert "one object of both types" in text and "certain judgements" not in text
    assert "Cold, Dark" in text and "[e1 : Cold, e2 : Dark]" in text
    assert "certain judgements" not in repr(explain(NIGHT, "Wet", given=f"not ({query}) or Wet"))
    assert NIGHT.p("not [e1 : Cold, e2 : Dark]") == R(22, 25)
    assert "one object" not in repr(explain(NIGHT, "not (Cold and Wet)"))


def test_letter_case_beyond_ascii():
    model = Model.parse("ipek : Ind\np(s : smile(ipek)) = .3\np(s : Masse) = .1\np(s : Maße) = .2")
    assert model.p("smile(İpek)") == model.p(term("smile(İpek)")) == R(3, 10)
    assert (model.p("MASSE"), model.p("maße")) == (R(1, 10), R(1, 5))
    with pytest.raises(UnknownNameError):
        Model({"s : Masse": 1}).p("Maße")
    assert Model.parse("Weiß : Ind\ns : smile(WEISS)").p("smile(Weiß)") == 1


def test_a_term_is_read_as_its_text_would_be():
    model = NIGHT.revised(declarations="type Foul = Cold and Wet")
    assert model.p(term("Foul")) == model.p((term("A"), term("cold and wet"))) == R(3, 20)


def test_a_proposition_takes_what_a_row_does():
    made = Proposition("s1", "smile(kim)", 0.5)
    assert made == Proposition(term("s1"), term("smile(kim)"), R(1, 2))
    assert made == History([("s1", "smile(kim)", "50%")])[0] == History([made])[0]
    assert repr(made).split() == "⎡sit = s1 ⎤ ⎢sit-type = smile(kim)⎥ ⎣prob = 1/2 ⎦".split()
    assert SMILE.p(made) == SMILE.p(Proposition("[e = s1]", meaning("Kim smiles"))) == R(3, 10)
    for name in ("second scene", "Rec", "s1.x", 7, "[x = a]"):
        assert History([Proposition(name, "A", 1)]) == History([(name, "A", 1)])
    for parts in ((None, "A"), ("s", None), ("s", "A", 2), ("s", "A", [1]), ("s", "[x :")):
        with pytest.raises(ExactError):
            Proposition(*parts)
