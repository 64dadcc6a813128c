"""Coordination with negation and with pronouns, against truth conditions in plain Python."""

import itertools
import math
from fractions import Fraction

import pytest

from exact import ExactError, Fragment, Model

WIDE = Fragment.wide().extended(
    "noun dog\nnoun cat\nverb hum\nverb sing\nverb dance\ntransitive feed\n"
    "adjective old, brown, small\nadverb loudly, quickly\nname Ann, Bob"
)
CHANCES = Fraction(1, 3), Fraction(1, 5), Fraction(2, 7), Fraction(3, 11), Fraction(5, 13)


def check(text, facts, truths, given=""):
    """The readings are just these, each a function of whether the facts hold."""
    rows = [f"p(s : {fact}) = {chance}" for fact, chance in zip(facts, CHANCES)]
    model = Model.parse("\n".join(["ann, bob, a, b : Ind", given, *rows]))
    expected = [
        sum(
            math.prod(p if holds else 1 - p for p, holds in zip(CHANCES, world))
            for world in itertools.product([False, True], repeat=len(facts))
            if truth(*world)
        )
        for truth in truths
    ]
    assert [model.p(reading.type) for reading in WIDE.readings(text)] == expected


COMPLEMENTS = {
    "not A and not B": lambda a, b, c: not a and not b,
    "not A, and not B": lambda a, b, c: not a and not b,
    "(not A) and (not B)": lambda a, b, c: not a and not b,
    "not A but B": lambda a, b, c: not a and b,
    "not A, but B": lambda a, b, c: not a and b,
    "not A or B": lambda a, b, c: not (a or b),
    "not A and B": lambda a, b, c: not (a and b),
    "not A or not B": lambda a, b, c: not a or not b,
    "A or not B": lambda a, b, c: a or not b,
    "A but not B": lambda a, b, c: a and not b,
    "neither A nor B": lambda a, b, c: not a and not b,
    "neither A nor B but C": lambda a, b, c: not a and not b and c,
    "not A or B but C": lambda a, b, c: not (a or b) and c,
    "not A and not B but C": lambda a, b, c: not a and not b and c,
    "not A and not B and not C": lambda a, b, c: not (a or b or c),
    "not A but B and C": lambda a, b, c: not a and b and c,
    "not (A and not B)": lambda a, b, c: not a or b,
}
FILLERS = [
    {"old": "old(ann)", "brown": "brown(ann)", "small": "small(ann)"},
    {"a dog": "dog(ann)", "a cat": "cat(ann)", "a girl": "girl(ann)"},
    {"humming": "hum(ann)", "singing": "sing(ann)", "dancing": "dance(ann)"},
]


@pytest.mark.parametrize("fillers", FILLERS, ids=["adjectives", "nouns", "verbs"])
@pytest.mark.parametrize("pattern", COMPLEMENTS)
def test_negation_among_complements(pattern, fillers):
    text = "Ann is " + pattern.translate(dict(zip(b"ABC", fillers)))
    truths = [COMPLEMENTS[pattern]]
    if "a dog" in fillers and pattern.startswith("not A or B"):
        text = text.replace("a dog or a cat", "(a dog) or (a cat)")
    check(text, list(fillers.values()), truths)


PREDICATES = {
    "doesn't hum but sings": lambda a, b, c: not a and b,
    "didn't hum but sing": lambda a, b, c: not a and b,
    "will not hum but sing": lambda a, b, c: not a and b,
    "has not hummed but sung": lambda a, b, c: not a and b,
    "doesn't hum and doesn't sing": lambda a, b, c: not a and not b,
    "will not hum or sing but dance": lambda a, b, c: not (a or b) and c,
    "neither hums nor sings but dances": lambda a, b, c: not (a or b) and c,
}


@pytest.mark.parametrize("predicate", PREDICATES)
def test_negation_among_verbs(predicate):
    check(f"Ann {predicate}", ["hum(ann)", "sing(ann)", "dance(ann)"], [PREDICATES[predicate]])


DOGS = "s : dog(a)\ns : dog(b)\ns : cat(bob)"


def test_not_but_under_a_plural_and_in_a_relative_clause():
    facts = ["hum(a)", "hum(b)", "sing(a)", "sing(b)"]
    check("The dogs don't hum but sing", facts, [lambda a, b, c, d: c and d and not (a or b)], DOGS)
    facts = ["old(bob)", "brown(bob)", "hum(bob)"]
    text = "Every cat that is not old but brown hums"
    check(text, facts, [lambda old, brown, hums: hums or old or not brown], DOGS)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Ann will not be old but brown", "cannot cover the whole"),
        ("The dogs are not all old but brown", "cannot cover the whole"),
        ("Ann is not near a dog but a cat", "could be an object"),
        ("Ann is near a dog but not a cat", "could be an object"),
        ("Ann and no dog sing. They dance.", "cannot stand for"),
    ],
)
def test_what_has_no_right_meaning_is_refused(text, cause):
    with pytest.raises(ExactError, match=cause):
        WIDE.readings(text)


def group_reading(text):
    (found,) = (one for one in WIDE.readings(text) if " and " in one.label.partition("=")[2])
    return found.type


@pytest.mark.parametrize("plural", ["the dogs", "two dogs", "every dog", "some dogs"])
@pytest.mark.parametrize("singular", ["Bob", "a cat", "the cat"])
def test_they_is_every_conjunct(singular, plural):
    model = Model.parse(f"""
        ann, bob, a, b : Ind\n{DOGS}
        for x : Ind, s : sing(x)
        for x : Ind, s : feed(ann, x)
        for x : Ind, p(s : dance(x)) = 1/3
    """)
    for group in f"{singular} and {plural}", f"{plural} and {singular}":
        for text in "{} sing. They dance.", "Ann feeds {}. They dance.", "If {} sing, they dance":
            assert model.p(group_reading(text.format(group))) == Fraction(1, 27)
        two_of_three = 3 * Fraction(1, 9) * Fraction(2, 3) + Fraction(1, 27)
        assert model.p(group_reading(f"{group} sing. Two of them dance.")) == two_of_three


def test_it_is_not_what_just_one_conjunct_feeds():
    given = "s : dog(a)\ns : cat(bob)\ns : cat(b)\ns : feed(ann, bob)\ns : feed(a, b)"
    model = Model.parse(f"ann, bob, a, b : Ind\n{given}\nfor x : Ind, s : hum(x)")
    for text in "Ann and the dogs feed a cat.", "Ann and the dogs hum. They feed a cat.":
        readings = WIDE.readings(f"{text} It hums.")
        shared = [r for r in readings if "it = cat" in r.label and "they = dogs" not in r.label]
        assert [model.p(one.type) for one in shared] == [0]


@pytest.mark.parametrize("first", ["Some of the dogs hum", "Not all dogs hum", "Most dogs hum"])
def test_the_dogs_are_not_narrowed_by_a_share_of_them(first):
    given = f"{DOGS}\ns : dog(ann)\ns : hum(a)\ns : hum(b)"
    facts = ["sing(a)", "sing(b)", "sing(ann)"]
    check(f"{first}. The dogs sing.", facts, [lambda *each: all(each)], given)


@pytest.mark.parametrize(
    "text",
    [
        "Some dogs hum but not all of them hum",
        "Some of the dogs hum. Some of them don't hum.",
        "Not all the dogs hum, but some of them hum",
    ],
)
def test_some_but_not_all_of_them(text):
    model = Model.parse(f"bob, a, b : Ind\n{DOGS}\nfor x : Ind, p(s : hum(x)) = 1/3")
    assert model.p(WIDE.readings(text)[0].type) == 2 * Fraction(1, 3) * Fraction(2, 3)


def test_them_is_still_those_counted_when_something_new_is_said():
    facts = ["feed(ann, a)", "feed(ann, b)", "feed(bob, a)", "feed(bob, b)"]
    truth = [lambda a, b, c, d: (a and c) or (b and d)]
    check("Ann feeds some dogs. Bob feeds one of them.", facts, truth, DOGS)


def feeding(who):
    return f"loudly(ann, λr : [x : Ind] . [e : feed(r.x, {who})])"


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("Ann feeds dogs loudly", lambda a, b, c, d: (a and c) or (b and d)),
        ("Ann doesn't feed dogs loudly", lambda a, b, c, d: not ((a and c) or (b and d))),
        ("A dog is fed loudly by Ann", lambda a, b, c, d: (a and c) or (b and d)),
        ("Every dog is fed by Ann loudly", lambda a, b, c, d: a and b and c and d),
        ("Every dog is fed loudly", lambda a, b, c, d: a and b and c and d),
    ],
)
def test_an_adverb_is_said_of_the_feeding_of_each(text, truth):
    check(text, ["feed(ann, a)", "feed(ann, b)", feeding("a"), feeding("b")], [truth], DOGS)


@pytest.mark.parametrize("modifiers", [*itertools.permutations(["loudly", "quickly", "near Bob"])])
def test_the_order_of_modifiers_makes_no_difference(modifiers):
    facts = ["sing(ann)", "loudly(ann, sing)", "quickly(ann, sing)", "near(ann, bob)"]
    check(f"Ann sings {' '.join(modifiers)}", facts, [lambda *each: all(each)])


@pytest.mark.parametrize("text", ["Bob is fed by Ann near Ann", "Bob was fed near Ann by Ann"])
def test_a_passive_has_an_agent_and_a_place(text):
    check(text, ["feed(ann, bob)", "near(bob, ann)"], [lambda fed, near: fed and near])


def test_a_refusal_names_the_antecedent_that_was_meant():
    with pytest.raises(ExactError, match="nor for 'two dogs', which is inside"):
        WIDE.readings("Two cats feed two dogs. They feed them.")
