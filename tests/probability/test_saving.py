import os
import pickle
import random
from pathlib import Path

import pytest
import sympy as sp
from hypothesis import example, given, settings
from hypothesis import strategies as st

from exact import ExactError, History, Model, meaning, term
from exact.text import in_quotes

R = sp.Rational
DATA = Path(__file__).parents[1] / "data"
AWKWARD = """Rec Sit Ppty Quant Ind Type RecType List Bot ⊥ Ind_a a_ not AND or p Pr type types
predicate quantifier exclusive threshold subsective symbol situation for every green 1x 007 7 -1
1/2 a.b λx x e r İ ß ' " \\ # , [ [x ) | : = ¬""".split()
NAMES = st.one_of(st.sampled_from(AWKWARD), st.text(min_size=1, max_size=4))
QUICK = settings(max_examples=120)


def reopened(saved, folder):
    saved.save(path := folder / "saved")
    return type(saved).load(path)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("saved")


def test_a_model_saved_by_the_first_release(folder):
    model = Model.load(DATA / "saved-by-0.1.0.ttr")
    expected = {
        "for : boy(situation)": R(1, 3),
        "situation : smile(for)": R(1, 5),
        "situations : Scene": 1,
        'smile("Mary Ann")': R(7, 10),
        "smile(İpek)": 1 - sp.Symbol("q", positive=True),
        "smile(ipek)": R(1, 8),
        "red(kim, boy)": R(1, 4),
        "Rec : Odd": R(2, 7),
        "7 : Odd": R(1, 9),
        '"1x" : Maße': R(3, 7),
        "exclusive : İz": R(1, 6),
        "exclusive : iz": R(1, 2),
        "a : Lightning | e : Thunder": R(10, 11),
        "Heads or Tails": 1,
        "f : Storm": R(9, 100),
        "r1 : Seen": R(3, 5),
        "no(boy, laugh)": 1,
    }
    assert {query: model.p(query) for query in expected} == expected
    assert reopened(model, folder) == model
    assert str(model) == (DATA / "saved-by-0.1.0.ttr").read_text(encoding="utf-8")


def test_a_history_saved_by_the_first_release(folder):
    names = "Rec Sit Ppty Quant Ind Type Bot situation for exclusive symbol p not 1x 007 7".split()
    names += ["second scene", "it's #1", "Ind_a", "a.b", "λx", "İpek", "ipek", "Maße", "Masse"]
    rows = [(name, "Apple", R(1, at + 2)) for at, name in enumerate([*names, 'say "hi"'])]
    rows += [
        ("Rec", "Green", sp.Symbol("q", positive=True)),
        ("Sit", "Red", 0.25),
        ("Sit", "[x = kim : Ind] ∧ [c : boy(kim)]", 0.5),
        ("for", "situation", 1),
        ("situation", "for", sp.Symbol("p_{1}'", nonnegative=True)),
        ("[x = kim, c = s]", "[x : Ind, c : boy(x)]", 0.7),
        ("s", "smile(İpek)", 0.1),
        ("s", "smile(ipek)", 0.2),
    ]
    history = History.load(DATA / "saved-by-0.1.0.history")
    assert history == History(rows, [["Green", "Red"]]) == reopened(history, folder)
    assert history.count("Apple") == sp.harmonic(27) - 1
    assert (history.count("smile(İpek)"), history.count("smile(ipek)")) == (R(1, 10), R(1, 5))


@QUICK
@given(st.lists(NAMES, min_size=7, max_size=7))
@example(["Rec", "Sit", "A", "R", "x", "q", "Ppty"])
def test_whatever_its_names_a_model_opens_again(folder, names):
    a, s, kind, predicate, label, symbol, other = map(in_quotes, names)
    judgements = {
        f"{s} : {predicate}({a})": sp.Symbol(names[5], positive=True),
        f"{s} : {kind}": 0.25,
        f"{a} : {kind} | {s} : {kind}": 1,
        f"{a} : {kind} | not {s} : {kind}": 0.5,
        f"[{label} = {a}] : Odd": 0.5,
        f"{symbol} : Odd": 0.5,
    }
    try:
        model = Model(
            judgements,
            individuals=names[:1],
            exclusive=[list(judgements)[-2:]],
            declarations=f"situation {other}\nnamed = [{label} = {s}]",
        )
    except ExactError:  # one name for a type and an individual, say
        assert len(set(names)) < 7 or set(names) & set(AWKWARD) or not names[4].isidentifier()
        return
    assert reopened(model, folder) == model == pickle.loads(pickle.dumps(model))


@QUICK
@given(st.lists(NAMES, min_size=6, max_size=6))
@example(["Rec", "Sit", "A", "R", "x", "q"])
def test_whatever_its_names_a_history_and_its_model_open_again(folder, names):
    kind, predicate, label = map(in_quotes, names[2:5])
    history = History()
    for row in [
        (names[0], "Apple", 0.5),
        (names[1], "[x = kim : Ind] ∧ [c : boy(kim)]", sp.Symbol(names[5], positive=True)),
        (names[0], kind, 0.25),
        (names[2], f"[{label} : Ind, c : {predicate}({label})]", 1),
        (f"[{label} = {kind}]", f"[{label} : Pear]", 0.5),
    ]:
        try:
            history.append(row)
        except ExactError:  # a blank situation, or a type that is no type
            continue
    assert reopened(history, folder) == history == pickle.loads(pickle.dumps(history))
    try:
        model = history.model()
    except ExactError:
        return
    again = reopened(model, folder)
    assert again == model
    assert all(again.p(row) == model.p(row) for row in history)


@pytest.mark.parametrize("name", AWKWARD[:-8])
def test_any_word_names_a_situation(folder, name):
    history = History([(name, "A", 0.5), ("other", "A", 0.25)])
    assert reopened(history, folder) == history
    model = reopened(history.model(), folder)
    assert (model.p(history[0]), model.p("A")) == (R(1, 2), R(5, 8))


def test_meanings_in_a_history_open_again(folder):
    kinds = [meaning("a green boy smiles"), meaning("most boys smile"), term("green(kim, boy)")]
    kinds += [
        term("no(boy, smile)", "quantifier no : both = 0"),
        term("green(a, λr : [x : Ind] . [c : boy(r.x)])"),
    ]
    history = History([("s", kind, 0.5) for kind in kinds], exclusive=[["¬A", "B"], []])
    again = reopened(history, folder)
    assert again == history
    assert [again.count(kind) for kind in kinds] == [R(1, 2)] * 5


@pytest.mark.parametrize("subject", ["{a ↦ b}", "⟨a⟩", "-1", "(p(a))", "(type and A)", "(¬A)"])
def test_any_object_may_begin_a_line(folder, subject):
    judgements = {f"{subject} : A": 1, f"{subject} : B": 0.5, "a : B": 0.5, "s : p(a)": 1}
    model = Model(judgements, exclusive=[list(judgements)[1:3]], declarations="type type")
    assert reopened(model, folder) == model


def test_what_would_not_open_again_is_not_saved(tmp_path):
    none, all_ = (term("q(boy, boy)", f"quantifier q : both = {n}") for n in ("0", "total"))
    clashing = Model({("s", "A"): 1, (term("Rec"), "A"): 1}, individuals=["Rec"])
    for unsaveable in (History([("s", none, 1), ("s", "q(kim)", 1), ("t", all_, 1)]), clashing):
        with pytest.raises(ExactError, match="cannot save"):
            unsaveable.save(tmp_path / "file")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("saved", [Model({"s : A": 1}), History([("s", "A", 1)])])
def test_bad_paths(tmp_path, saved):
    (tmp_path / "file").touch()
    (tmp_path / "loop").symlink_to(tmp_path / "loop")
    os.mkfifo(tmp_path / "pipe")
    before = {path: path.lstat().st_ino for path in tmp_path.iterdir()}
    inside = ["x" * 300 + "/m", "x" * 300, "missing/m", "file/m", "loop", "a\0b", "new/", "."]
    for path in [None, 3, b"m", ["m"], *(f"{tmp_path}/{name}" for name in inside)]:
        with pytest.raises(ExactError, match="cannot write"):
            saved.save(path)
        with pytest.raises(ExactError, match="cannot read"):
            saved.load(path)
    with pytest.raises(ExactError, match="not a file"):
        saved.save(tmp_path / "pipe")
    assert {path: path.lstat().st_ino for path in tmp_path.iterdir()} == before


def test_an_individual_with_a_combining_accent_is_saved_whole(folder):
    model = Model(individuals=["Jose\u0301"])
    assert reopened(model, folder) == model == Model(individuals=["Jos\xe9"])


def test_a_revised_model_is_the_one_that_its_text_gives():
    draw = random.Random(3)
    start = """a, b : Ind\nsituation t\np(s : f(a)) = .5\np(s : f(b)) = q\np(s : g(a)) = .1
        p(d : H) = .5\np(d : T) = .25\nexclusive d : H, d : T
        p(e : E | s : f(a)) = .9\np(e : E | not s : f(a)) = .2"""
    keys = ["s : f(a)", "s : f(b)", "t : g(b)", "u : f(a)", "d : H", "t : H", "e : E", "a : Ind"]
    keys += ["e : E | s : f(a)", "e : E | not s : f(a)", "e : H | s : g(a)", "e : H | not s : g(a)"]
    queries = ["E", "H ∨ T", "H′", "[x : Ind, c : g(x)]", "t : H", "every(f, g)", "E, f(a), g(a)"]
    for _ in range(15):
        model = Model.parse(start)
        for _ in range(4):
            rows = {key: draw.choice([0, 0.3, 0.8, 1, "r"]) for key in draw.sample(keys, 2)}
            before = list(map(model.p, queries))
            try:
                # A declaration makes it check the whole model again.
                expected = model.revised(rows, declarations=f"type New{len(str(model))}")
            except ExactError:
                with pytest.raises(ExactError):
                    model.revised(rows)
                continue
            old, model = model, model.revised(rows)
            assert model.judgements == expected.judgements and Model.parse(str(model)) == model
            assert {*model.conditions} == {*expected.conditions}
            for query, was in zip(queries, before):
                assert (model.p(query) - expected.p(query)).expand() == 0 and old.p(query) == was
