import itertools
from fractions import Fraction
from math import prod

import numpy as np
import pandas as pd
import pytest
import sympy as sp

from exact import BayesClassifier, ExactError, Fragment, History, Model, perceive, worlds_from

R = sp.Rational
WIDE = Fragment.wide().extended("noun apple\nnoun pear")
SCENE = {
    "a": {"round": 0.9, "hue": 0.8},
    "b": {"round": 0.5, "hue": 0.3},
    "c": {"round": 0.2, "hue": 1},
}
SENSES = {
    ("apple", "pear"): lambda seen: (seen["round"], 1 - seen["round"]),
    "green": lambda seen: seen["hue"],
}


def chance(test):
    """Of a test on the pairs (is an apple, is green), by enumeration."""
    sides = [Fraction(str(value)) for seen in SCENE.values() for value in seen.values()]
    return sum(
        prod(p if holds else 1 - p for p, holds in zip(sides, world))
        for world in itertools.product((True, False), repeat=6)
        if test(list(zip(world[::2], world[1::2])))
    )


def most(world):
    apples = [green for apple, green in world if apple]
    return not apples or 2 * sum(apples) > len(apples)


@pytest.mark.parametrize(
    "scene", [SCENE, pd.DataFrame(SCENE).T, pd.DataFrame(SCENE).T.reset_index(names="id")]
)
def test_a_scene_that_was_only_perceived(scene, tmp_path):
    model = perceive(scene, SENSES)
    model.save(tmp_path / "scene.ttr")
    assert (reopened := Model.load(tmp_path / "scene.ttr")) == model
    assert reopened.p(WIDE.meaning("most apples are green")) == chance(most)
    assert model.p(WIDE.meaning("a green pear is green")) == chance(lambda w: (False, True) in w)
    assert model.p("s : apple(a) and pear(a)") == 0
    assert model.p("green(b, apple) or green(b, pear)") == R(3, 10)


RIPE = WIDE.extended("adjective ripe\nadjective sour\nnoun fruit")


@pytest.mark.parametrize(
    ("base", "sentence", "expected"),
    [
        ("", "a green ripe apple is ripe", R(1, 2) * R(3, 10) * R(7, 10)),
        ("", "a ripe green green apple is green", R(1, 2) * R(3, 10) * R(7, 10)),
        ("", "every green ripe apple is green", 1),
        ("for x : Ind, apple(x) → fruit(x)", "a green fruit is green", R(7, 20)),
        ("for x : Ind, green(x, apple) ∧ ¬ripe(x) ↔ sour(x)", "an apple is sour", R(49, 200)),
        ("for x : Ind, p(s : sour(x) | s : green(x, apple)) = .2", "an apple is sour", R(7, 100)),
    ],
)
def test_a_perceived_adjective_takes_any_noun(base, sentence, expected):
    seen = {"apple": lambda _: 0.5, "ripe": lambda _: 0.3, "green": lambda _: 0.7}
    model = perceive({"a": None}, seen, base)
    assert (reopened := Model.parse(str(model))) == model
    assert model.p(RIPE.meaning(sentence)) == reopened.p(RIPE.meaning(sentence)) == expected
    assert model.p("s : green(a, green(ripe))") == R(21, 100)


def test_an_intersective_adjective_in_a_file():
    text = "kim : Ind\ns : boy(kim)\np(s : smile(kim)) = .5\np(t : green(kim, boy)) = .2\n"
    model = Model.parse(text + "intersective green")
    assert (model.p("green(kim, boy)"), model.p("green(kim, smile)")) == (R(1, 5), R(1, 10))
    assert model != Model.parse(text) == Model.parse(text + "subsective green")
    assert Model.parse("intersective : Ind").holds("intersective : Ind")
    with pytest.raises(ExactError, match="'smile' is not an adjective"):
        Model.parse(text + "intersective smile")
    with pytest.raises(ExactError, match="'imaginary' is not subsective"):
        perceive(SCENE, {"imaginary": SENSES["green"]})


@pytest.mark.parametrize("noun", ["boy", "apple"])
@pytest.mark.parametrize("true", [1, R(1, 2)])
def test_open_adjectives_follow_the_rule_of_histories(noun, true):
    worlds = worlds_from([f"s : green(kim, green({noun}))"], "kim : Ind", true=true)
    assert [world.p(f"s : {noun}(kim)") for world in worlds.values()] == [true, 0]
    assert History([("s", f"green(kim, {noun})", true)]).count(f"{noun}(kim)") == true
    both = [f"s : green(kim, {noun})", f"t : {noun}(kim)"]
    assert list(worlds_from(both, f"kim : Ind\npredicate {noun}(Ind)")) == ["TT", "FT", "FF"]


def test_the_base_and_other_kinds_of_predicate():
    base = "predicate green(Ind)\nkim : Ind\nt : boy(kim)"
    senses = {"green": SENSES["green"], "rounder(x, y)": lambda x, y: x["round"] > y["round"]}
    for known in (base, Model.parse(base)):
        model = perceive(SCENE, senses, known)
        asked = "green(b)", "rounder(a, b)", "rounder(b, a)", "boy(kim)"
        assert list(map(model.p, asked)) == [R(3, 10), 1, 0, 1]
    boys = perceive(SCENE, {"green": SENSES["green"]}, "p(t : boy(a)) = .5")
    assert boys.p("green(a, boy)") == R(2, 5)
    assert perceive([0.5, sp.Symbol("q")], {"big": lambda size: size}).p(
        "big(object1)"
    ) == sp.Symbol("q")
    both = lambda seen: {"Big": 0.9, "ripe": 0.8}  # noqa: E731
    assert perceive({"s": 0}, {"big": both, "ripe": both}).p("[a : big(s), b : ripe(s)]") == R(
        18, 25
    )


def kappa():
    seen = [("Apple", "Red", 1), ("Apple", "Green", 1), ("Pear", "Green", 0), ("Pear", "Green", 1)]
    history = History.from_frame(pd.DataFrame(seen, columns=["fruit", "colour", "round"]))
    return BayesClassifier(history, ["Apple", "Pear"], [["Green", "Red"], "round"])


def test_our_own_classifier():
    scene = {
        "a": {"colour": "green", "round": "yes", "weight": 180},
        "b": {"colour": "Green", "round": None},
        "c": ["Red"],
    }
    ours = kappa()
    model = perceive(scene, {"apple": ours, "other": (ours, "Pear")})
    assert [model.p(f"apple({name})") for name in scene] == [R(1, 2), R(1, 3), 1]
    assert model.p("s : apple(a) or other(a)") == 1
    by_method = perceive({"a": "Green"}, {"apple": ours.classify, "pear": ours.classify})
    assert by_method.p("s : apple(a) or pear(a)") == 1
    with pytest.raises(ExactError, match="'Gren', a feature of 'd'"):
        perceive({**scene, "d": {"colour": "Gren"}}, {"apple": ours})
    for slip in {"colour": "Gren", "round": 1}, {"colour": "Red", "rond": 1}:
        with pytest.raises(ExactError, match="is not among the evidence"):
            perceive({"d": slip}, {"apple": ours})
    with pytest.raises(ExactError, match="no one conclusion 'aple'"):
        perceive(scene, {"aple": ours})


class Estimator:
    """A stand-in for scikit-learn's, whose first feature is the chance of its last class."""

    n_features_in_ = 2

    def __init__(self, classes, names=None):
        self.classes_ = np.array(classes)
        if names:
            self.feature_names_in_ = np.array(names, dtype=object)

    def predict_proba(self, samples):
        assert isinstance(samples, pd.DataFrame) == hasattr(self, "feature_names_in_")
        first = np.asarray(samples, dtype="float32")[:, 0]
        return np.column_stack([1 - first, first])


class Decider:
    classes_ = ("apple", "pear")

    def predict(self, samples):
        return ["apple" if row["round"] > 0.6 else "pear" for row in samples]


def test_estimators():
    fruit, green = Estimator(["pear", "apple"]), Estimator([False, True], ["hue", "round"])
    model = perceive(SCENE, {"apple": fruit, "pear": fruit, "green": green})
    assert abs(model.p(WIDE.meaning("most apples are green")) - chance(most)) < 1e-6
    assert model.p("s : apple(a) and pear(a)") == 0
    assert perceive({"a": [0.25, 0]}, {"big": (Estimator([3, 7]), 7)}).p("big(a)") == R(1, 4)
    assert perceive(SCENE, {"pear": Decider()}).holds("[a : ¬pear(a), b : pear(b)]")
    with pytest.raises(ExactError, match="'a' has no feature 'hue'"):
        perceive({"a": {"round": 1}}, {"green": green})


def test_the_labels_of_a_multilabel_estimator_are_not_exclusive():
    class Labeller:
        def predict_proba(self, samples):
            return np.array([[0.5, 0.25]])

    both = Labeller()
    model = perceive({"a": [0]}, {"apple": (both, 0), "ripe": (both, 1)})
    assert model.p("apple(a), ripe(a)") == R(1, 8)


def test_nothing_seen():
    assert perceive({}, SENSES).p(WIDE.meaning("a green apple is a pear")) == 0
    assert perceive({"a": 0}, {("apple", "pear"): lambda _: {"pear": 1}}).p("apple(a)") == 0


@pytest.mark.parametrize("bad", [1.2, -0.1, float("nan"), np.float32("inf"), None, "green", [0.5]])
def test_a_classifier_that_gives_no_probability(bad):
    with pytest.raises(ExactError, match="'ripe' for 'b'"):
        perceive({"a": 0.5, "b": bad}, {"ripe": lambda seen: seen})


@pytest.mark.parametrize(
    ("senses", "message"),
    [
        ({("apple", "pear"): lambda seen: [0.7, 0.7]}, "'a' a total of 7/5"),
        ({("apple", "pear"): lambda seen: 0.7}, "gave .* for 'a'"),
        ({"ripe": lambda seen: seen["colour"]}, "'ripe' on 'a' raised KeyError"),
        ({"ripe": 0.5}, "not a classifier"),
        ({"ripe": len, "Ripe": len}, "two classifiers"),
        (len, "does not name its predicates"),
    ],
)
def test_bad_classifiers(senses, message):
    with pytest.raises(ExactError, match=message):
        perceive(SCENE, senses)


def test_what_is_green_as_something_is_counted():
    history = History([("s", "green(kim, boy)", 0.5), ("t", WIDE.meaning("Kim is green"), 0.25)])
    assert history.count(WIDE.meaning("Kim is green")) == R(3, 4)
