import itertools
import json
import pickle
import sys
from pathlib import Path

import pytest

from exact import ExactError, Fragment, Model, entails, latex, term
from exact.cli import main
from exact.errors import AmbiguityError
from exact.ttr.terms import negation

WIDE = Fragment.wide().extended(
    "noun poet\nnoun baker\nnoun goat\nnoun bachelor\nnoun man\nverb hum\n"
    "transitive feed\ntransitive keep\nadjective small, married\nname Bo"
)
FORMS = {
    "A": "every {} is a {}",
    "E": "no {} is a {}",
    "I": "some {} is a {}",
    "O": "not every {} is a {}",
}
FIGURES = {1: ("MP", "SM"), 2: ("PM", "SM"), 3: ("MP", "MS"), 4: ("PM", "MS")}
# The fifteen that need no term to be non-empty, from Barbara to Fresison.
VALID = {1: "AAA EAE AII EIO", 2: "EAE AEE EIO AOO", 3: "IAI AII OAO EIO", 4: "AEE IAI EIO"}


@pytest.mark.parametrize("figure", FIGURES)
def test_all_syllogisms(figure):
    nouns, found = {"S": "poet", "M": "baker", "P": "goat"}, set()
    for mood in itertools.product(FORMS, repeat=3):
        *premises, conclusion = (
            FORMS[form].format(*map(nouns.get, terms))
            for form, terms in zip(mood, (*FIGURES[figure], "SP"))
        )
        verdict = entails(premises, conclusion, WIDE)
        assert verdict.status != "unknown"
        found |= {"".join(mood)} if verdict else set()
    assert found == set(VALID[figure].split())


def test_fracas():
    path = Path(__file__).parents[3] / "shared/reference/data/fracas_quantifiers.json"
    if not path.exists():
        pytest.skip("the public data is not here")
    english = Fragment.wide().extended(
        (Path(__file__).parents[1] / "data/fracas.lexicon").read_text()
    )
    missed = []
    for problem in json.loads(path.read_text()):
        if problem["answer"] != "undef":
            claim = english.readings(problem["conclusion"])[0].type
            yes = entails(problem["premises"], problem["conclusion"], english).status
            no = entails(problem["premises"], negation(claim), english).status
            answers = {("valid", "invalid"): "yes", ("invalid", "valid"): "no"}
            answers["invalid", "invalid"] = "unknown"
            missed += [problem["id"]] * (answers.get((yes, no)) != problem["answer"])
    assert missed == ["010", "069"]


@pytest.mark.parametrize(
    ("premises", "conclusion", "method"),
    [
        ("Kim smiles and Bo hums", "Bo hums", "subtyping"),
        ("Kim knows that Bo hums", "Bo hums", "subtyping"),
        ("Kim smiles", "she smiles", "subtyping"),
        ("[x : A ∧ B]", "[y : B]", "subtyping"),
        ([], "every poet who hums is a poet", "z3"),
        (["most poets hum", "most poets smile", "Bo is a poet"], "a poet hums and smiles", "z3"),
        (["Kim and Bo are poets", "every poet hums"], "at least two poets hum", "z3"),
        (["at least 70 poets hum", "at least 30 poets don't hum"], "there are 100 poets", "z3"),
        (["the poet hums", "Kim is a poet"], "Kim hums", "z3"),
        (["Kim feeds most goats", "Kim keeps every goat"], "Kim keeps most goats", "z3"),
        ("every poet feeds ten small goats", "every poet feeds three goats", "z3"),
        ("at least 30000 boys smile", "more than 29999 boys smile", "z3"),
        ("smile(Kim)", "Kim smiles", "subtyping"),
        (
            [
                "there are exactly 3 boys",
                "every boy sees exactly one girl",
                "every girl is seen by a boy",
            ],
            "there are at most 3 girls",
            "z3",
        ),
        ("Kim is a green boy", "Kim is a boy and Kim is green", "z3"),
        ("(r : [x : Ind, c : poet(x)]) → hum(r.x)", "no poet doesn't hum", "z3"),
    ],
)
def test_valid(premises, conclusion, method):
    verdict = entails(premises, conclusion, WIDE, first_readings=True)
    assert (verdict.status, verdict.method, verdict.countermodel) == ("valid", method, None)
    assert verdict and f"by {method}" in repr(verdict)


@pytest.mark.parametrize(
    ("premise", "conclusion", "individuals"),
    [
        ("every poet hums", "a poet hums", 0),
        ("most poets hum", "every poet hums", 3),
        ("at least 40 poets hum", "most poets hum", 80),
        ("there are exactly 7 poets", "more than 3 poets hum or more than 4 poets don't hum", 7),
        ("Kim thinks that Bo hums", "Bo hums", 2),
        ("an imaginary boy smiles", "a boy smiles", 1),
        ("John did not stop smoking", "John smoked", 1),
    ],
)
def test_a_smallest_countermodel(premise, conclusion, individuals):
    verdict = entails(premise, conclusion, WIDE)
    model = verdict.countermodel
    assert verdict.status == "invalid" and not verdict
    assert model.holds(WIDE.meaning(premise)) and not model.holds(WIDE.readings(conclusion)[0].type)
    assert len(model.witnesses("Ind")) == individuals
    assert Model.parse(str(model)) == model
    assert pickle.loads(pickle.dumps(verdict)).countermodel == model and latex(verdict)


def test_a_meet_needs_one_witness():
    assert entails("smile(kim) ∧ laugh(kim)", "[a : smile(kim), b : laugh(kim)]")
    model = entails("[a : smile(kim), b : laugh(kim)]", "smile(kim) ∧ laugh(kim)").countermodel
    assert model.witnesses("smile(kim)").keys().isdisjoint(model.witnesses("laugh(kim)"))
    assert entails(term("[x : A, c : f(x)]"), term("[x : B, c : f(x)]")).status == "invalid"


def test_what_only_an_infinite_model_refutes_is_not_called_invalid():
    order = "for x, y, z : Ind, below(x, y) ∧ below(y, z) → below(x, z)\nfor x : Ind, ¬below(x, x)"
    endless = ["¬[x : Ind, e : ¬[y : Ind, e : below(x, y)]]", "[x : Ind]"]
    verdict = entails(endless, term("⊥"), postulates=order, seconds=0.5)
    assert (verdict.status, verdict.method) == ("unknown", None) and "time" in verdict.reason
    assert "range over" in entails("smile(kim)", "[x : Ind′]").reason


def test_postulates_and_thresholds():
    rule = "for x : Ind, bachelor(x) ↔ man(x) ∧ ¬married(x)"
    argument = "Bo is a bachelor", "Bo is not married", WIDE
    assert not entails(*argument)
    assert all(entails(*argument, postulates=one) for one in (rule, [rule], Model.parse(rule)))
    model = entails("Bo is a man", "Bo is married", WIDE, postulates=rule).countermodel
    assert model.holds("bachelor(bo)")
    most = ["most poets hum", "most poets smile", "there is a poet"], "a poet hums and smiles", WIDE
    assert entails(*most, postulates="threshold most = 1/3").status == "invalid"


def test_names_and_adjectives_in_postulates():
    assert entails("Kim smiles", "Kim laughs", WIDE, postulates="Smile(Kim) → laugh(KIM)")
    assert not entails(["boy(Kim)", "Kim is a boy"], "there are two boys", WIDE)
    green = ["Kim is a green boy", "Kim is a girl"], "Kim is a green girl", WIDE
    assert entails(*green, postulates="intersective green") and not entails(*green)


def test_an_adverb_can_be_dropped_but_not_moved():
    english = WIDE.extended("adverb loudly")
    assert entails("Kim hums loudly", "Kim hums", english)
    verdict = entails(["Kim hums loudly", "Kim laughs"], "Kim laughs loudly", english)
    assert verdict.status == "invalid"
    model = Model.parse("kim : Ind\ns : hum(kim)\np(s : loudly(kim, hum)) = .3")
    assert model.p(english.meaning("Kim hums loudly")) * 10 == 3


def test_readings():
    with pytest.raises(AmbiguityError, match="not > every"):
        entails("every goat doesn't hum", "no goat hums", WIDE)
    surface, inverse = WIDE.readings("every goat doesn't hum")
    assert entails(surface, "no goat hums", WIDE) and not entails(inverse, "no goat hums", WIDE)
    assert "(not > every)" in repr(entails(surface, inverse, WIDE))
    assert entails("every poet feeds a small goat", "every poet feeds a goat", WIDE)
    with pytest.raises(ExactError, match="'she'"):
        entails(["Kim smiles", inverse, "she hums"], "no goat hums", WIDE, first_readings=True)
    text = ["A poet keeps a goat.", "She feeds it."]
    assert entails(text, "a poet feeds a goat", WIDE, first_readings=True)


def test_a_vacuous_argument_says_so():
    assert "cannot all be true" in entails(["no poet hums", "a poet hums"], "Bo hums", WIDE).reason
    assert "two names are two" in entails("Kim is Bo", "Bo hums", WIDE).reason


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ((3, "Kim smiles"), {}),
        (("Kim smiles", ["Kim smiles"]), {}),
        (("Kim smiles", "[x = kim]"), {}),
        (("Kim smiles", WIDE.readings("a poet", "NP")[0]), {}),
        (("Kim smiles", "Kim hums"), {}),
        (("Kim smiles", "Kim laughs", "wide"), {}),
        (("Kim smiles", "Kim laughs"), {"seconds": 0}),
        (("Kim smiles", "Kim laughs"), {"postulates": 3}),
        (("Kim smiles", "Kim laughs"), {"postulates": "for x : Ind, smile(x) → laughs(x)"}),
        (("Kim smiles", "Kim laughs"), {"postulates": "threshold mots = 1/3"}),
        (("Kim smiles", "Kim laughs"), {"postulates": "for x : Ind, p(s : laugh(x)) = .9"}),
        (("Kim smiles", "Kim laughs"), {"postulates": "threshold most = t"}),
        (("Kim smiles", "Kim laughs"), {"postulates": "kim : Ind\ns : laugh(kim)"}),
    ],
)
def test_wrong_arguments(arguments, options):
    with pytest.raises(ExactError):
        entails(*arguments, **options)


def test_a_fault_in_a_later_premise_is_shown_in_that_premise():
    with pytest.raises(ExactError) as caught:
        entails(["every boy smiles", "John is a boy"], "John smiles")
    assert caught.value.place.text == "John is a boy"


def test_without_z3(monkeypatch):
    monkeypatch.setitem(sys.modules, "z3", None)
    assert entails("Kim smiles and Sandy laughs", "Kim smiles")
    with pytest.raises(ExactError, match="pip install"):
        entails("every boy smiles", "a boy smiles")


def test_the_command(capsys):
    assert main(["entails", "--wide", "--json", "no boy smiles", "Kim is a boy", "Kim smiles"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["status"] == "invalid" and Model.parse(found["countermodel"]).holds("boy(kim)")
