import itertools
import os
import pickle
import random
from fractions import Fraction
from pathlib import Path

import pandas as pd
import pytest
import sympy as sp

from exact import BayesClassifier, ExactError, History, Model, meaning, printed, substitute
from exact.errors import LimitError, ManyErrors, ModelError, UndefinedError

R = sp.Rational
BOY, SMILE = "[x : Ind, c_boy : boy(x)]", "[x : Ind, c_smile : smile(x)]"
BOTH = "[x : Ind, c_boy : boy(x), c_smile : smile(x)]"
BOYS = [(f"s{n}", BOY, 0.7) for n in range(1, 6)] + [
    ("s1", BOTH, 0.6),
    ("s3", BOTH, 0.6),
    ("s4", BOTH, 0.5),
]
PAIRS = [("Apple", "Pear"), ("Green", "Red"), ("Ashape", "Pshape")]
SCENES = {
    "s1": ("1", ".9", ".7"),
    "s2": (".5", ".7", ".6"),
    "s3": (".9", "1", "1"),
    "s4": (".1", "0", "0"),
}
APPLES = [
    (name, kind, chance)
    for name, values in SCENES.items()
    for pair, value in zip(PAIRS, values)
    for kind, chance in zip(pair, (Fraction(value), 1 - Fraction(value)))
]


def game(**options):
    return BayesClassifier(History(APPLES), PAIRS[0], PAIRS[1:], **options)


def test_the_smiling_boys():
    history = History(BOYS)
    assert history.conditional(SMILE, given=BOY) == R(17, 35)
    assert (history.count(BOY), history.prior(BOY), history.total()) == (R(7, 2), R(7, 10), 5)
    assert history.prior(BOY, over="probabilities") == R(35, 52)
    assert len(history.about(SMILE)) == 3
    assert history.conditional(BOY, given="Unseen") == History().prior("A") == 0
    assert printed.conditional(history, SMILE, BOY) == R(17, 52)
    model = history.model()
    assert model.p(meaning("a boy smiles")) == R(23, 25)
    assert Model.parse(str(model)) == model
    assert [model.p(f"s1 : {kind}") for kind in (BOY, BOTH)] == [R(7, 10), R(3, 5)]


def test_the_apple_game():
    classifier = game()
    assert classifier.history.conditional("Green", given="Apple") == R(43, 50)
    assert classifier.history.prior("Apple") == R(5, 8)
    assert classifier.classify(["Green", "Ashape"])["Apple"] == R(817, 877)
    graded = {"Green": 0.8, "Red": 0.2, "Ashape": 0.9, "Pshape": 0.1}
    assert classifier.classify(graded)["Apple"] == R(158699327, 196120002)
    assert classifier.classify({"Green": 0.8, "ashape": "90%"}) == classifier.classify(graded)
    assert BayesClassifier(classifier.history, PAIRS[0], ["Green", "Ashape"]).classify(
        {"Green": 0.8, "Ashape": 0.9}
    ) == classifier.classify(graded)
    assert classifier.classify({})["Apple"] == R(5, 8)
    assert classifier.classify("Green")["Apple"] == R(215, 260)
    assert round(
        printed.bayes_rule(classifier.history, "Apple", ["Green", "Ashape"]), 3
    ) == sp.Float("1.093", 4)
    q = sp.Symbol("q")
    assert substitute(classifier.classify({"Green": q, "Ashape": 0.9})["Apple"], {q: 0.8}) == R(
        158699327, 196120002
    )


def test_smoothing_and_evidence_that_rules_out_everything():
    history = History(
        [("s1", "A", 1), ("s1", "E", 1), ("s2", "B", 1), ("s2", "F", 1), ("s3", "A", 1)]
    )
    with pytest.raises(UndefinedError, match="rules out every conclusion"):
        BayesClassifier(history, ["A", "B"], ["E", "F"]).classify(["E", "F"])
    smoothed = BayesClassifier(history, ["A", "B"], ["E", "F"], smoothing=1).classify(["E", "F"])
    assert smoothed["A"] / smoothed["B"] == (3 * R(2, 4) * R(1, 4)) / (2 * R(1, 3) * R(2, 3))
    with pytest.raises(ExactError, match="'Green'"):
        game().classify(["Grene"])
    with pytest.raises(ModelError, match="sums to"):
        game().classify({"Green": 0.8, "Red": 0.8})


def test_conclusions_inform_later_judgements():
    classifier = game()
    history, chance = classifier.history, R(215, 260)
    history.append(classifier("s5", "Green"))
    history.append("s5", "Green", 1)
    assert history.conditional("Green", given="Apple") == (R(215, 100) + chance) / (
        R(5, 2) + chance
    )
    assert classifier.classify({})["Apple"] == (R(5, 2) + chance) / 5


def test_layers():
    history = History(
        [*APPLES, ("s1", "Sweet", 1), ("s2", "Sour", 1), ("s3", "Sweet", 1), ("s4", "Sour", 1)]
    )
    lower = BayesClassifier(history, PAIRS[0], PAIRS[1:])
    upper = BayesClassifier(history, ["Sweet", "Sour"], [lower])
    apple = R(215, 260)
    assert upper.classify("Green")["Sweet"] == apple * R(19, 25) + (1 - apple) * R(1, 15)
    assert (
        upper.classify(lower.classify("Green"))
        == upper.classify(lower("s", "Green"))
        == upper.classify("Green")
    )


def test_graded_evidence_has_a_limit():
    names = [f"E{i}" for i in range(30)]
    history = History([("s1", "A", 1), *(("s1", name, 0.5) for name in names)])
    classifier = BayesClassifier(history, ["A", "B"], names)
    assert (
        classifier.classify(dict.fromkeys(names[:12], 0.3))["A"]
        == classifier.classify(names)["A"]
        == 1
    )
    with pytest.raises(LimitError, match="combinations"):
        classifier.classify(dict.fromkeys(names, 0.3))


def test_joins_and_exclusive_types():
    rows = [("s", "A", 0.5), ("s", "B", 0.4)]
    assert History(rows).count("A or B") == R(7, 10)
    assert History([("s", "[x : A]", 0.5), ("s", "[x : B]", 0.4)]).count("[x : A or B]") == R(7, 10)
    assert History([("s", "A or B", 0.8)]).count("B or A or C") == R(4, 5)
    exclusive = History(rows, exclusive=[["A", "B"]])
    assert (exclusive.count("A or B"), exclusive.count("A and B")) == (R(9, 10), 0)
    assert exclusive.model().p("s : A or B") == R(9, 10)
    with pytest.raises(ModelError, match="sum to 11/10"):
        exclusive.append("s", "B", 0.6)
    assert len(exclusive) == 2
    with pytest.raises(ModelError, match="no joint"):
        History([("s", "A", 0.9), ("s", "B", 0.9), ("s", "A and B", 0.1)]).count("A or B")


def test_symbols():
    p, q = sp.symbols("p q")
    history = History([("s", "A", p), ("s", "A", q), ("t", "A and B", q), ("t", "A", p)])
    assert history.count("A") == sp.Max(p, q) + p
    assert history.count("A and B") == q
    assert history.model("mean").p("s : A") == (p + q) / 2


@pytest.mark.parametrize("seed", range(25))
def test_a_derived_model_gives_each_row_back(seed):
    draw = random.Random(seed)
    cells = {
        frozenset(some): draw.choice([0, 1, 5]) + (not some)
        for n in range(4)
        for some in itertools.combinations("ABC", n)
    }
    tests = {" and ".join(some): set(some).issubset for some in map(sorted, cells) if some}
    tests["A or C"] = set("AC").intersection
    chosen = draw.sample(sorted(tests), draw.randint(1, 6))
    rows = [
        (
            "s",
            kind,
            Fraction(sum(w for cell, w in cells.items() if tests[kind](cell)), sum(cells.values())),
        )
        for kind in chosen
    ]
    model = History(rows).model()
    assert [model.p(row[:2]) for row in rows] == [row[2] for row in rows]


def test_repeated_judgements_and_records():
    kind = "[x : Ind, c : smile(x)]"
    history = History([("[x = a123, c = e456]", kind, 0.8), ("[x = a123, c = e456]", kind, 0.2)])
    models = [history.model(), history.model("mean"), history.model("weighted", [1, 2])]
    assert [model.p("e456 : smile(a123)") for model in models] == [R(4, 5), R(1, 2), R(2, 5)]
    assert models[0].p("a123 : Ind") == 1
    assert History([("s", "[x = kim : Ind, c : smile(x)]", 0.3)]).model().p(
        meaning("Kim smiles")
    ) == R(3, 10)
    with pytest.raises(ModelError, match="no model gives"):
        History([("s", "A", 0.2), ("s", "A and B", 0.6)]).model()


def test_rows_from_anywhere():
    frame = pd.DataFrame(APPLES, columns=["Situation", "Type", "Prob"])
    expected = History(APPLES)
    sources = [
        frame,
        frame[["Prob", "Situation", "Type"]],
        frame.itertuples(index=False),
        frame.to_dict("records"),
        frame.values,
        iter(expected),
    ]
    assert all(History(source) == expected for source in sources)
    assert History(pd.DataFrame({"s": [1], "t": ["A"], "x": [0.1]}).astype({"x": "float32"})).count(
        "A"
    ) == R(1, 10)
    with pytest.raises(ManyErrors) as caught:
        History(
            [
                ("s", "A", 1),
                ("s", "A", 1.5),
                ("s", "A"),
                (None, "A", 1),
                ("s", "[x :", 1),
                ("s", "A", float("nan")),
            ]
        )
    assert [error.message[:5] for error in caught.value.errors] == [f"row {n}" for n in range(2, 7)]


def test_files_lose_nothing(tmp_path):
    stored = History.load(Path(__file__).parents[1] / "data" / "format1.history")
    assert [str(row.prob) for row in stored] == ["9/10", "q", "1/4", "1", "7/10"]
    assert stored.count("Green") == sp.Symbol("q", positive=True)
    assert stored.count("Green and Red") == 0
    odd = sp.Symbol("p_{1}'", nonnegative=True)
    stored.extend(
        [
            ("it’s #1", "A", R(1, 3**20000)),
            ("not", "[x = a : A]", sp.exp(-odd) / 2),
            (7, "A", sp.Max(odd, R(1, 2))),
        ]
    )
    stored.save(path := tmp_path / "h.txt")
    assert History.load(path) == stored == pickle.loads(pickle.dumps(stored))
    with pytest.raises(ExactError) as caught:
        History.parse("p(s : A) = 1\np(s : A) = 2\np(s : A | s : B) = 1")
    assert [error.line for error in caught.value.errors] == [2, 3]


def test_a_failed_save_leaves_the_old_file_whole(tmp_path, monkeypatch):
    History(BOYS).save(path := tmp_path / "h.txt")
    with pytest.raises(ExactError, match="cannot save"):
        History([("s", "A", sp.sin(1))]).save(path)

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ExactError, match="No space"):
        History(APPLES).save(path)
    assert History.load(path) == History(BOYS)
    assert list(tmp_path.iterdir()) == [path]


def test_a_derived_model_treats_the_sides_of_a_join_alike():
    model = History([("s", "A or B", 0.6)]).model()
    assert (model.p("A or B"), model.p("A"), model.p("B")) == (R(3, 5), R(2, 5), R(2, 5))


def test_a_green_boy_in_a_derived_model():
    sentence = meaning("a green green boy smiles")
    assert History([("s", sentence, 0.5)]).model().p(sentence) == R(1, 2)
    assert History([("s", "green(kim, boy)", 0.5)]).model().p("boy(kim)") == R(1, 2)


def test_slips_are_not_counted_as_unseen():
    assert History([("s", "smile(Kim)", 0.5)]).count("smile(kim)") == R(1, 2)
    with pytest.raises(ExactError, match="'Apple'"):
        BayesClassifier(History(APPLES), ["Aple", "Pear"], PAIRS[1:])


def test_complements():
    history = History([("s", "A", 0.7), ("s", "B", 0.5), ("t", "B", 1)])
    assert (history.count("A'"), history.conditional("A'", given="B")) == (R(13, 10), R(23, 30))
