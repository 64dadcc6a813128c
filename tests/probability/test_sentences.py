import random
from fractions import Fraction
from math import comb

import pytest
import sympy as sp
from oracles.sentences import RandomModel, english, random_sentence

from exact import Model, limits, meaning, substitute
from exact.errors import LimitError
from exact.probability.inference import weighing

R = sp.Rational


def crowd(size, **chances):
    lines = [f"p(s{i} : {name}(b{i})) = {p}" for name, p in chances.items() for i in range(size)]
    return Model.parse("\n".join([", ".join(f"b{i}" for i in range(size)) + " : Ind", *lines]))


def test_the_papers_example():
    model = Model(
        {"s1 : smile(kim)": 0.7, "s2 : smile(kim)": 0.3, "s3 : smile(kim)": 0.4},
        individuals=["kim"],
    )
    assert model.p(meaning("Kim smiles")) == R(437, 500)
    assert model.p(meaning("it's not true that Kim smiles")) == R(63, 500)
    assert model.p("[e = s1] : [e : smile(kim)]") == R(7, 10)
    assert model.p("not s1 : smile(kim)") == R(3, 10)


@pytest.fixture(params=["default", "diagrams", "subtraction"])
def method(request, monkeypatch):
    """Small models would otherwise never reach the methods that are meant for large ones."""
    if request.param == "diagrams":
        monkeypatch.setattr(weighing, "_QUICK_STATES", 0)
        monkeypatch.setattr(weighing, "_FEW_SHARED", -1)
    if request.param == "subtraction":
        monkeypatch.setattr(weighing, "_WIDE", 2)


@pytest.mark.parametrize("seed", range(40))
def test_random_sentences_against_all_worlds(seed, method):
    draw = random.Random(seed)
    oracle = RandomModel(draw)
    model = Model.parse(oracle.text())
    for _ in range(6):
        first, second = random_sentence(draw), random_sentence(draw, 0)
        kind, condition = meaning(english(first)), meaning(english(second))
        assert model.p(kind) == oracle.probability(first), english(first)
        if whole := oracle.probability(second):
            assert model.p(kind, given=condition) == oracle.probability(first, second) / whole


@pytest.mark.parametrize("seed", range(15))
def test_models_of_0_and_1_give_truth_values(seed):
    draw = random.Random(seed)
    oracle = RandomModel(draw, uncertain=0)
    model = Model.parse(oracle.text())
    for sentence in (random_sentence(draw) for _ in range(10)):
        assert model.holds(meaning(english(sentence))) == oracle.probability(sentence)


@pytest.mark.parametrize("seed", range(10))
def test_symbols_agree_with_numbers(seed, method):
    draw = random.Random(seed)
    oracle = RandomModel(draw)
    oracle.threshold = Fraction(2, 3)
    text = oracle.text().replace("= 1/2\n", "= q\n").replace("= 7/10\n", "= 1 - r\n")
    model = Model.parse(text.replace("most = 2/3", "most = t"))
    for sentence in (random_sentence(draw) for _ in range(4)):
        value = model.p(meaning(english(sentence)))
        assert not value.atoms(sp.Float)
        assert substitute(value, {"q": 0.5, "r": 0.3, "t": "2/3"}) == oracle.probability(sentence)


def test_a_symbolic_threshold_is_piecewise():
    model = crowd(3, boy=1, smile="1/2").revised(thresholds={"most": "theta"})
    value = model.p(meaning("most boys smile"))
    assert isinstance(value, sp.Piecewise)
    cuts = [0, "0.33", "1/3", "1/2", "2/3", "0.99", 1]
    assert [substitute(value, {"theta": cut}) * 8 for cut in cuts] == [7, 7, 4, 4, 1, 1, 0]


def test_large_crowds_against_closed_forms():
    size, boy, smile = 300, R(1, 3), R(3, 5)
    model = crowd(size, boy=boy, smile=smile)
    every, none = (1 - boy + boy * smile) ** size, (1 - boy * smile) ** size
    assert model.p(meaning("every boy smiles")) == every
    assert model.p(meaning("a boy smiles")) == model.p(meaning("some boys smile")) == 1 - none
    assert model.p(meaning("every boy smiles and some boy smiles")) == every - (1 - boy) ** size
    half = sum(comb(size, k) * smile**k * (1 - smile) ** (size - k) for k in range(151, size + 1))
    assert crowd(size, boy=1, smile=smile).p(meaning("most boys smile")) == half


@pytest.mark.parametrize(("boys", "girls"), [(20, 6), (4, 30)])
def test_nested_quantifiers_over_uncertain_nouns(boys, girls):
    names = [f"b{i}" for i in range(boys)], [f"g{j}" for j in range(girls)]
    table = {f"s : boy({b})": "1/2" for b in names[0]} | {f"s : girl({g})": "1/3" for g in names[1]}
    table |= {f"s : know({b}, {g})": "1/5" for b in names[0] for g in names[1]}
    expected = sum(
        comb(girls, k) * R(1, 3) ** k * R(2, 3) ** (girls - k) * (1 - R(4, 5) ** k / 2) ** boys
        for k in range(girls + 1)
    )
    model = Model(table, individuals=names[0] + names[1])
    assert model.p(meaning("every boy knows some girl")) == expected
    with limits(states=50), pytest.raises(LimitError, match="states=50"):
        model.p(meaning("most boys know most girls"))


def test_fifty_conjuncts_and_disjuncts():
    model = Model({"s : smile(kim)": "1/2", "s : laugh(kim)": "1/3"}, individuals="kim")
    parts = ["Kim smiles", "Kim laughs"] * 25
    assert model.p(meaning(" and ".join(parts))) == R(1, 6)
    assert model.p(meaning(" or ".join(parts))) == R(2, 3)
    assert model.p(meaning("it's not true that " * 51 + "Kim laughs")) == R(2, 3)
