import itertools
import pickle
import sys

import pytest
import sympy as sp

from exact import BayesClassifier, ExactError, Fragment, History
from exact.errors import TypingError, UnknownNameError

R, Q = sp.Rational, sp.Symbol("q")
OLD = [("s1", "A", 0.5), ("s2", "B", 0.25)]
NEW = [("s1", "B", 0.5), ("s3", "Cap", Q), ("s2", "B", 0.75)]


def interrupted(action, at):
    """Whether Ctrl-C came, before the line of this number among those that a history runs."""
    lines = itertools.count()

    def trace(frame, event, argument):
        if not frame.f_globals["__name__"].startswith("exact.learning"):
            return None
        if event in ("line", "return") and next(lines) == at:
            raise KeyboardInterrupt
        return trace

    usual = sys.gettrace()
    sys.settrace(trace)
    try:
        action()
    except KeyboardInterrupt:
        pass
    finally:
        sys.settrace(usual)
    return next(lines) > at


def state(history):
    counts = [history.count(kind) for kind in ("A", "B", "A or B", "Cap")]
    return len(history), *counts, history.total(), history.total("probabilities")


BEFORE = 2, R(1, 2), R(1, 4), R(3, 4), 0, 2, R(3, 4)
AFTER = 5, R(1, 2), R(5, 4), R(7, 4), Q, 3, 2 + Q


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_an_interrupt_anywhere_leaves_all_of_the_rows_or_none():
    seen = set()
    for at in itertools.count(step=3):
        history = History(OLD, exclusive=[["A", "B"]])
        history.count("B"), history.total("probabilities")
        if not interrupted(lambda: history.extend(NEW), at):
            break
        seen.add(found := state(history))
        assert bool(history.conditions) == (found == AFTER)
        history.extend(NEW if found == BEFORE else [])
        assert state(history) == AFTER
    assert seen == {BEFORE, AFTER}


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_an_interrupt_in_a_count_changes_nothing():
    for at in itertools.count(step=11):
        history = History(OLD, exclusive=[["A", "B"]])
        interrupted(lambda: history.extend(NEW), 20)
        if not interrupted(lambda: history.count("A or B"), at):
            break
        assert state(history) == BEFORE


def test_refused_rows_leave_no_trace():
    history = History(OLD)
    with pytest.raises(ExactError):
        history.extend([("s", "apple", 1), ("s", "Aple", 1), ("s", "A", 2)])
    history.append("s", "Apple", 0.5)
    assert history.count("apple") == R(1, 2)
    with pytest.raises(UnknownNameError, match="'Aple'"):
        BayesClassifier(history, ["Aple", "B"], ["A"])


def test_rows_may_be_worked_out_from_the_history_itself():
    history = History(OLD)
    history.extend((name, "A", history.count("B")) for name in ("s3", "s4"))
    assert history.count("A") == 1


@pytest.mark.parametrize(
    "group", ["Gren, Red", "Green, red", "Rde, Green", "GREEN, Rad", "Gren, Rd"]
)
def test_a_misspelt_exclusive_type(group):
    history = History.parse(f"exclusive {group}\np(s : Green) = .5\np(s : Red) = .5")
    assert history.count("Green") == history.count("Red") == R(1, 2)
    assert History.parse(str(history)) == history == pickle.loads(pickle.dumps(history))
    for ask in (
        lambda: history.count("Green or Red"),
        lambda: history.prior("Green and Red'"),
        lambda: history.conditional("Green", given="Red"),
        history.substitute({}).model,
    ):
        with pytest.raises(UnknownNameError, match="declares exclusive") as caught:
            ask()
        assert caught.value.message.split("'")[1] in group.split(", ")


def test_an_exclusive_type_that_is_only_unseen():
    history = History(exclusive=[["Gren", "Red", "Blue"]])
    history.extend([("s", "Red", 0.5), ("s", "Apple", 0.5)])
    assert (history.count("Green or Red"), history.count("Apple and Red")) == (R(1, 2), R(1, 4))
    history.append("s", "Green", 0.5)
    with pytest.raises(UnknownNameError, match="'Gren'"):
        history.count("Green or Red")
    history.append("s", "Gren", 0)
    assert history.count("Green or Red") == R(3, 4)


@pytest.mark.parametrize("name", ["1x", "007", "1e3", "Rec", "Bot", "λx", "Ind_a", "and"])
@pytest.mark.parametrize("kind", ["Apple", "[x = a : A] ∧ [y : B]"])
@pytest.mark.parametrize("form", ["p({} : {}) = 1", "Pr ( {}:{} )=1", "{} : {}"])
def test_a_line_means_the_same_wherever_it_stands(name, kind, form):
    rows = [(name, kind, 1), ("s", kind, 1)]
    for order in (rows, rows[::-1]):
        assert History.parse("\n".join(form.format(*row) for row in order)) == History(order)


def test_a_symbol_with_brackets_in_its_name():
    assert History.parse('p(7 : A) = "a) = b"').count("A") == sp.Symbol("a) = b")


def test_a_file_opens_whatever_follows_from_its_negations():
    assert len(History.parse("p(s : [x : A, y : ¬A]) = .5\np(t : ¬B ∧ ¬¬B) = .5")) == 2
    with pytest.raises(ExactError, match="nothing can be"):
        History.parse("exclusive ¬A, B\np(s : B ∧ ¬A) = .5")


def test_not_in_a_count():
    history = History([("s", "A", 0.3), ("s", "C", 0.4)])
    with pytest.raises(TypingError, match="C′"):
        history.count("A and not C")
    assert history.count("A and C′") == R(9, 50)
    assert History([("s", "not C", 0.4)]).count("not C") == R(2, 5)


def test_letter_case_beyond_ascii():
    history = History([("s", "Masse", 0.1), ("s", "Maße", 0.2), ("s", "smile(ipek)", 0.3)])
    counts = [history.count(kind) for kind in ("MASSE", "maße", "smile(İpek)")]
    assert counts == [R(1, 10), R(1, 5), R(3, 10)]


def test_a_quantifier_in_a_file_of_format_1_is_known_by_its_name():
    # 0.1.0 saved this line, with none for the quantifier.
    boy, smile = (f"λr : [x : Ind] . [e : {name}(r.x)]" for name in ("boy", "smile"))
    saved = f"p(s : [e : no({boy}, {smile})]) = 1/2"
    lexicon = "quantifier no : both = 0\nDet no = λQ : Ppty . λP : Ppty . [e : no(Q, P)]"
    assert History.parse(saved).count(Fragment.parse(lexicon).meaning("no boy smiles")) * 2 == 1
