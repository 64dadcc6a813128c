import io
import pickle

import pandas as pd
import pytest
import sympy as sp

from exact import BayesClassifier, ExactError, History, Model, Proposition, meaning, term
from exact.errors import UndefinedError

R = sp.Rational
TEXT = """id,fruit,colour,ripe,round
s1,Apple,green,yes,0.9
s2,apple ,dark red,,0.5
s3,Apple,,No,
s4,Pear,Green,TRUE,0.2
s5,,green,yes,1
"""


def frame(text=TEXT, **options):
    return pd.read_csv(io.StringIO(text), **options)


def test_an_empty_cell_is_left_out():
    history = History.from_frame(frame())
    assert (history.total(), history.count("round"), history.count("round'")) == (
        5,
        R(13, 5),
        R(7, 5),
    )
    assert [history.prior(kind) for kind in ("Apple", "green", "ripe")] == [R(3, 4)] * 3
    assert history.prior("round", over="probabilities") == R(13, 5) / (R(13, 5) + 10)
    assert history.conditional("round", given="Apple") == R(7, 10)
    assert history.conditional("Apple", given="green") == history.conditional("dark red", "Apple")
    assert history.count('green and "dark red"') == history.model().p("s1 : Apple and Pear") == 0
    with pytest.raises(UndefinedError, match="unobserved"):
        history.p("s3 : round")


def test_the_classifier_leaves_it_out_too_until_it_is_seen():
    history = History.from_frame(frame())
    kappa = BayesClassifier(history, ["Apple", "Pear"], ["round"])
    assert kappa.classify("round")["Apple"] == R(21, 10) / (R(21, 10) + R(1, 5))
    history.append("s3", "round", 0)
    assert kappa.classify("round")["Apple"] == R(14, 10) / (R(14, 10) + R(1, 5))
    history.append("s6", "Pear", 1)  # an absent row means 0
    assert (history.prior("round"), history.conditional("round", "Pear")) == (R(13, 30), R(1, 10))
    uneven = History.from_frame([{"A": 1, "B": 0}, {"A": 0, "B": 1}, {"A": 1}, {"A": 0}])
    assert BayesClassifier(uneven, ["A", "B"], []).classify()["A"] == R(1, 2)


def test_an_empty_cell_hides_only_what_it_is_about():
    history = History.from_frame(
        {"s": {"smile(kim)": None, "smile(al)": 1}, "t": {"smile(kim)": 1, "smile(al)": 0}}
    )
    assert (history.prior(meaning("Kim smiles")), history.prior("smile(al)")) == (1, R(1, 2))


def test_it_saves_and_opens_equal(tmp_path):
    history = History.from_frame(frame())
    history.save(tmp_path / "fruit.history")
    for again in (History.load(tmp_path / "fruit.history"), pickle.loads(pickle.dumps(history))):
        assert again == history == again.substitute({})
        assert again.prior("round") == R(13, 20)
    assert History(list(history), history.exclusive) != history


def test_frames_as_people_have_them():
    sources = [
        frame(index_col="id"),
        frame(dtype=str, keep_default_na=False),
        frame().convert_dtypes(),
        frame().astype({"round": "float32", "ripe": "category", "colour": "category"}),
        frame().to_dict("records"),
        frame(index_col="id").to_dict("index"),
        frame(TEXT.replace(",", ";").replace(".", ",") + ";;;;\n", sep=";"),
        frame(TEXT.replace("0.9", "90%").replace(",,0.5", ",?,1/2").replace("id,", " ID ,")),
    ]
    expected = History(frame())
    assert [History.from_frame(source) == expected for source in sources] == [True] * len(sources)
    assert History.from_frame(frame(TEXT.replace("id,", "photo,")), "photo") == expected


def test_values_that_could_be_confused_carry_their_column():
    data = pd.DataFrame({"size": ["small", "big"], "stalk": ["small", "none"], "legs": [2, 4]})
    history = History.from_frame(data.astype({"legs": "category"}))
    assert history.conditional("legs_4", given=["size_big", "stalk_none"]) == 1
    binned = History.from_frame(pd.DataFrame({"g": pd.cut([90, 150, 160], [0, 100, 200])}))
    assert History.parse(str(binned)).prior("g_(100, 200]") == R(2, 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,weight\ns1,180", "'weight' of 's1' is 180"),
        ("id,round\ns1,0.5\ns2,O.7", "both 'O.7' and '0.5'"),
        ("id,round\ns1,0.5\ns1,1", "2 rows have the name 's1'"),
        ("id,round\ns1,0.5\n,1", "1 row has no name"),
    ],
)
def test_bad_frames(text, message):
    with pytest.raises(ExactError, match=message):
        History.from_frame(frame(text))


BOY = "[x : Ind, c : boy(x)]"
RECORD = f"[sit = s1, sit-type = {BOY}, prob = 0.7]"


@pytest.mark.parametrize(
    "written",
    [
        RECORD,
        f"[ prob=70%, Sit_Type={BOY}, sit=s1, ]",
        f"[sit = s1,\n sit\u2010type = {BOY},\n prob = 0,7]",
        term(RECORD),
    ],
)
def test_an_austinian_proposition_as_a_record(written):
    history = History([("s1", BOY, 0.7)])
    assert History([written]) == History.parse(f"# seen\n{written}\n") == history
    assert history.p(written) == history.model().p(written) == R(7, 10)
    with pytest.raises(ExactError, match="not a type"):
        history.count(written)


def test_austinian_corners():
    history = History.parse(
        "symbol q : positive\n[sit = Rec, sit-type = A, prob = q]\n[sit = 7, sit-type = A]"
    )
    assert history == History([("Rec", "A", sp.Symbol("q", positive=True)), Proposition(7, "A")])
    assert (history.p("7 : A"), history.p("not 7 : A"), history.p((7, "A'"))) == (1, 0, 0)
    assert len(History.parse("[sit = a, sit-type = b] : [sit : A]")) == 1
    assert Model({"s : A": 0.5}).p("[sit = s, sit-type = A']") == R(1, 2)
    for bad in (
        "[sit = s, prob = 1]",
        "[sit = s, sit-type = A, prob = 1.2]",
        "[sit = s, type = A]",
    ):
        with pytest.raises(ExactError) as caught:
            History.parse(f"s : A\n{bad}")
        assert caught.value.line == 2
    with pytest.raises(ExactError, match="unknown situation 's2'"):
        history.p("s2 : A")


def test_a_frame_is_not_taken_for_what_it_is_not():
    history = History(wide := pd.DataFrame({"A": [1, 0], "B": [0.5, None]}))
    history.extend(wide.set_axis([2, 3]))
    assert history.count("A") == 2
    long = pd.DataFrame({"who": ["s"], "what": ["A"], "Prob": [0.5], "note": ["seen twice"]})
    for act, message in [
        (lambda: history.extend(wide), "numbered 0 already"),
        (lambda: history.extend(frame()), "does not declare"),
        (lambda: History(long), "three parts"),
        (lambda: History.from_frame(long), "column of probabilities"),
    ]:
        with pytest.raises(ExactError, match=message):
            act()


def test_a_quantifier_in_a_frame_is_a_word_like_any_other():
    said = History.from_frame([{"said": "some", "most": 1}, {"said": "all", "most": 0.5}])
    assert 2 * said.prior("said_some") == 1 == said.conditional("is_most", given="said_some")
    assert History.parse(str(said)) == said
