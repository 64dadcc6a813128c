import itertools
import json
import pickle
from fractions import Fraction
from operator import itemgetter
from pathlib import Path

import pytest
import sympy as sp
from oracles import rsa as oracle

from exact import (
    ExactError,
    Model,
    Proposition,
    digits,
    interpret,
    meaning,
    sentence_rsa,
    smoking,
    substitute,
    term,
    worlds_from,
)

R = sp.Rational
HEARD = "John did not stop smoking"
CASES = json.loads((Path(__file__).parents[1] / "data" / "projection.json").read_text())["cases"]
SYMBOLS = dict(zip(("alpha", "observe", "noise"), sp.symbols("alpha theta epsilon", positive=True)))
TABLE_1 = {
    ("John smokes", "John does not smoke"): ({"TT", "FT"}, 1),
    ("John smoked", "John did not smoke"): ({"TT", "TF"}, 1),
    ("John has always smoked", "John has not always smoked"): ({"TT"}, 2),
    ("John stopped smoking", HEARD): ({"TF"}, 2),
    ("John started smoking", "John did not start smoking"): ({"FT"}, 2),
    ("John has never smoked", "John has not never smoked"): ({"FF"}, 2),
}


def worlds(**options):
    return smoking(**options).listener(HEARD).marginal("world")


@pytest.mark.parametrize(("speaker", "contexts", "qud", "expected"), CASES)
def test_the_reference_values(speaker, contexts, qud, expected):
    assert list(worlds(speaker=speaker, contexts=contexts, qud=qud).values()) == list(
        map(R, expected)
    )


def test_table_1_and_the_priors_are_derived():
    model = smoking(alpha=0, contexts=None, qud="max")
    assert len(model.utterances) == 13
    for (positive, negative), (true_in, content) in TABLE_1.items():
        for world in model.worlds:
            assert (
                (model.literal(positive)[world] > 0)
                == (world in true_in)
                == (model.literal(negative)[world] == 0)
            )
            said = model.speaker(world)
            assert said[positive if world in true_in else negative] * 2**content == said[""]


@pytest.mark.parametrize(
    "free", [names for size in (1, 2, 3) for names in itertools.combinations(SYMBOLS, size)]
)
@pytest.mark.parametrize("speaker", ["equations", "program"])
def test_substituting_gives_the_numeric_answer(free, speaker):
    symbolic = worlds(speaker=speaker, **{name: SYMBOLS[name] for name in free})["TT"]
    assert symbolic.free_symbols == {SYMBOLS[name] for name in free}
    assert not symbolic.atoms(sp.Float)
    for values in (
        {"alpha": 3, "observe": R(1, 3), "noise": 0},
        {"alpha": 0, "observe": 1, "noise": R(1, 7)},
    ):
        numeric = worlds(speaker=speaker, **{name: values[name] for name in free})["TT"]
        point = {SYMBOLS[name]: values[name] for name in free}
        assert substitute(symbolic, point) == symbolic.subs(point) == numeric


def test_fractional_and_infinite_alpha():
    symbolic = worlds(alpha=SYMBOLS["alpha"])["TT"]
    assert str(digits(worlds(alpha="1/2")["TT"], 30)) == str(
        symbolic.subs(SYMBOLS["alpha"], R(1, 2)).evalf(30)
    )
    assert worlds(alpha=sp.oo)["TT"] == substitute(symbolic, {"alpha": sp.oo}) == R(781, 1277)
    assert smoking(alpha=sp.oo).listener(HEARD).marginal(itemgetter(0))["T"] == R(781, 1277)
    assert sum(smoking(alpha=sp.oo).listener(HEARD).values()) == 1


def test_the_limit_for_the_programs_speaker():
    names, meanings, prior, heard = oracle.family(2)
    contexts = oracle.common_ground(
        names, [itemgetter(0), itemgetter(1)], Fraction(2, 5), Fraction(1, 20)
    )
    degrees = {said: dict.fromkeys(true_in, 1) for said, true_in in meanings.items()}
    sharp = {said: weight**100 for said, weight in prior.items()}
    joint = oracle.listener(
        heard, contexts, dict.fromkeys(names, 1), degrees, 100, sharp, itemgetter(1)
    )
    assert (
        abs(
            worlds(alpha=sp.oo, speaker="program")["TT"]
            - sum(p for (w, _), p in joint.items() if w == "TT")
        )
        < 1e-9
    )


def test_the_joint_and_its_names():
    posterior = smoking().listener("john DIDN’T stop smoking.")
    assert len(posterior) == 60
    assert smoking().listener(utterance="it's not true that John stopped smoking") == posterior
    assert posterior.modes() == (("TT", frozenset({"TT", "TF"})),)
    assert (
        posterior.marginal("context")["+past"]
        == posterior.marginal("context")[frozenset({"TT", "TF"})]
    )
    assert smoking().literal(HEARD, context="+past")["TT"] == 1
    assert (
        pickle.loads(pickle.dumps(smoking())).listener(HEARD)
        == posterior
        == pickle.loads(pickle.dumps(posterior))
    )
    with pytest.raises(ExactError, match="'now'"):
        smoking(qud="nwo")


BOYS = "a, b : Ind\ns : boy(a)\ns : boy(b)"


def test_some_implicates_not_all():
    alpha = SYMBOLS["alpha"]
    scenes = worlds_from(["s : smile(a)", "s : smile(b)"], BOYS)
    model = sentence_rsa(scenes, ["some boys smile", "every boy smiles"], alpha=alpha)
    share = 1 / (1 + 3**alpha)
    assert sp.simplify(model.listener("Some boys smile.")["TT"] - share / (2 + share)) == 0


def test_a_meaning_is_a_probability_and_the_vocabulary_is_pooled():
    scenes = {
        "blurred": Model.parse(BOYS + "\np(s : smile(a)) = 1/4"),
        "blank": Model.parse("c : Ind"),
    }
    model = sentence_rsa(
        scenes, ["a boy smiles", "every boy smiles", ""], qud="[x : Ind, c : smile(x)]"
    )
    assert model.literal("a boy smiles") == {"blurred": 1}
    assert model.speaker("blurred") == {"a boy smiles": R(2, 3), "": R(1, 3)}
    with pytest.raises(ExactError, match="laugh"):
        sentence_rsa(scenes, ["a boy laughs"])


def test_the_general_interface_gives_the_papers_model():
    scenes = worlds_from(
        ["s : smoke(john, past)", "s : smoke(john, now)"], "john : Ind\npast, now : Time"
    )
    model = sentence_rsa(
        scenes,
        ["", *itertools.chain(*TABLE_1)],
        qud="John smokes",
        features=["John smoked", "John smokes"],
        alpha=6,
        utterance_prior="content words",
    )
    assert model.listener(HEARD).marginal("world")["TT"] == R(CASES[3][3][0])


def test_every_interpretation():
    model = Model(
        {"s1 : smile(kim)": 0.7, "s2 : smile(kim)": 0.3, "s3 : boy(kim)": 0.5}, individuals="kim"
    )
    kind, situation = meaning("Kim smiles"), term("[e = s1]")
    assert interpret("Kim smiles") == kind
    assert interpret("Kim smiles", model) == R(79, 100)
    assert interpret("Kim smiles", situation="[e = s1]") == Proposition(situation, kind)
    assert interpret("Kim smiles", model, "[e = s1]") == Proposition(situation, kind, R(7, 10))
    assert interpret("boy", model)("kim") == interpret("boy", model)("[x = kim]") == R(1, 2)
    assert interpret("some", model)("boy")("smiles") == R(79, 200)
    assert interpret("smiles", model, situation)("kim").prob == R(7, 10)
