import itertools
import pickle
from fractions import Fraction

import pytest
from exact.proofs import triggers
from gallery import PUBLISHED
from oracles import rsa as oracle

from exact import ExactError, Fragment, Latent, Model, sentence_rsa, worlds_from

WIDE = Fragment.wide().extended("noun apple\nadjective red")
APPLES = Model.parse("a, b, c : Ind\nfor x : Ind, s : apple(x)\npredicate red(Ind)")
COUNTS = {n: APPLES.revised({f"s : red({x})": 1 for x in "abc"[:n]}) for n in range(4)}
EVERY_NOT, TWO_NOT = "every apple isn't red", "two apples aren't red"


def test_the_published_model_of_scope_from_its_english():
    asked = Latent(["How many apples are red?", "Is every apple red?", "are no apples red"])
    said = {"every-not": EVERY_NOT, "null": ""}
    model = sentence_rsa(COUNTS, said, fragment=WIDE, qud=asked, truthful=False)
    model = pickle.loads(pickle.dumps(model))
    for agent, given, expected in PUBLISHED["scope_ambiguity"]["queries"]:
        if agent == "L1":
            found = model.listener(given["u"]).marginal("world")
        else:
            found = model.speaker(given["w"], depth=2)
        assert {value: float(p) for value, p in found.items()} == pytest.approx(dict(expected))


def test_two_ambiguous_sentences_and_a_prior_over_readings():
    weights = {"every > not": 7, "not > every": 3}
    said = ["", EVERY_NOT, TWO_NOT]
    model = sentence_rsa(COUNTS, said, fragment=WIDE, alpha=2, latents={"reading0": weights})
    every_not = {"every > not": [0], "not > every": [0, 1, 2]}
    two_not = [[0, 1], [0, 1]]  # two of three are not red; not two are red
    worlds, scores = dict.fromkeys(range(4), 1), dict.fromkeys(weights, 0)
    for reading, other, world in itertools.product(every_not, two_not, worlds):
        true = {"": worlds, EVERY_NOT: every_not[reading], TWO_NOT: other}
        meanings = {u: dict.fromkeys(where, 1) for u, where in true.items()}
        chances = oracle.speaker(world, worlds, worlds, meanings, 2, dict.fromkeys(said, 1), int)
        scores[reading] += weights[reading] * chances[EVERY_NOT]
    assert dict(model.listener("Every apple is not red.").marginal("reading0")) == oracle.normalise(
        scores
    )


def test_choosing_a_reading():
    inverse = WIDE.readings(EVERY_NOT)[1]
    model = sentence_rsa(COUNTS, {"said": inverse, "silence": ""}, utterance_prior="content words")
    assert not model.latents and model.literal("said")[2] == Fraction(1, 3)
    assert sentence_rsa(COUNTS, [inverse], fragment=WIDE).literal(EVERY_NOT)[2] == Fraction(1, 3)
    with pytest.raises(ExactError, match="use reading0 for"):
        sentence_rsa(
            COUNTS, [EVERY_NOT, TWO_NOT], fragment=WIDE, latents={"reading": ["every > not"]}
        )
    with pytest.raises(ExactError, match="has no reading 'surface'"):
        sentence_rsa(COUNTS, [EVERY_NOT], fragment=WIDE, latents={"reading": ["surface"]})


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Does Kim smile?", lambda w: w[0]),
        ("Who smiles?", lambda w: w),
        (Fragment().question("Who smiles?"), lambda w: w),
        ("Which boys smile?", lambda w: w[1]),
        ("How many boys smile?", lambda w: w[1]),
        (["does Kim smile", "Sandy smiles"], lambda w: w),
    ],
)
def test_a_question_as_the_qud(question, answer):
    worlds = worlds_from(["s : smile(kim)", "s : smile(sandy)"], "kim, sandy : Ind\ns : boy(sandy)")
    said = ["", "Kim smiles", "Sandy smiles", "Kim smiles or Sandy smiles"]
    by_question, by_hand = (sentence_rsa(worlds, said, qud=qud) for qud in (question, answer))
    assert by_question.speaker_table() == by_hand.speaker_table()


def test_a_slip_in_a_question_is_named():
    with pytest.raises(ExactError, match="smoek"):
        sentence_rsa(COUNTS, [""], qud="Does John smoek?")


def test_worlds_that_a_rule_forbids_are_left_out():
    base = "rex : Ind\nfor x : Ind, dog(x) → animal(x)"
    assert list(worlds_from(["s : animal(rex)", "s : dog(rex)"], base)) == ["TT", "TF", "FF"]
    as_a_row = "rex : Ind\nfor x : Ind, p(s : animal(x) | s : dog(x)) = 1"
    assert list(worlds_from(["s : animal(rex)", "s : dog(rex)"], as_a_row)) == ["TT", "TF", "FF"]
    coin = "p(d : H) = .5\np(d : T) = .5\nexclusive d : H, d : T"
    assert list(worlds_from(["d : H", "d : T"], coin)) == ["TF", "FT", "FF"]
    with pytest.raises(ExactError, match="twice"):
        worlds_from(["s : dog(rex)", "s:dog(rex)"], base)


def test_know_against_qgls_equations_by_hand():
    worlds = dict.fromkeys(["TT", "TF", "FT", "FF"], 1)  # she smiles; he thinks so
    true = {"bare": (["TT", "TF"], 1), "think": (["TT", "FT"], 2), "know": (["TT"], 2)}
    true |= {f"not {u}": (worlds.keys() - some, words) for u, (some, words) in true.items()}
    true[""] = worlds, 0
    meanings = {u: dict.fromkeys(some, 1) for u, (some, _) in true.items()}
    prior = {u: Fraction(1, 2**words) for u, (_, words) in true.items()}
    features = [lambda w: w[0], lambda w: w[1]]
    contexts = oracle.common_ground(list(worlds), features, Fraction(2, 5), Fraction(1, 20))
    joint = oracle.listener("not know", contexts, worlds, meanings, 6, prior, features[1])
    found = triggers.belief_in_content(triggers.ATTITUDES, "trigger", "not", "rest", alpha=6)
    assert found == sum(p for (world, _), p in joint.items() if world[0] == "T")
