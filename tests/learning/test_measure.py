import itertools
import random
from fractions import Fraction

import pytest
import sympy as sp
from flint import fmpq
from oracles import joints as oracle

from exact import ExactError, History, meaning, substitute
from exact.errors import LimitError, ModelError
from exact.learning.joints.projection import Equations

R = sp.Rational
P, Q = sp.symbols("p q")
BOY, SMILE = "[x : Ind, c : boy(x)]", "[x : Ind, e : smile(x)]"


def about_s(rows, exclusive=()):
    return History([("s", kind, chance) for kind, chance in rows.items()], exclusive)


@pytest.mark.parametrize("seed", range(40))
def test_counts_are_one_canonical_measure(seed):
    draw = random.Random(seed)
    group = draw.choice(["", "", "AB", "ABC"])
    rows = []
    for situation in "st":
        joint = oracle.random_joint(draw, group)
        kinds = [oracle.random_type(draw, 2) for _ in range(draw.randint(1, 5))]
        rows += [(situation, kind, oracle.chance(joint, kind)) for kind in kinds]
    history = History([(s, oracle.written(kind), p) for s, kind, p in rows], [list(group)])
    assert [history.p(row) for row in history] == [row[2] for row in rows]

    # The same with other names, the sides of each connective swapped, and counts kept up to date.
    names = draw.sample("WXYZ", 4)
    queries = [oracle.random_type(draw, 2, complements=True) for _ in range(4)]
    other = History((), [[oracle.written(member, names) for member in reversed(group)]])
    for situation, kind, chance in draw.sample(rows, len(rows)):
        other.append(situation, oracle.written(kind, names, -1), chance)
        other.count(oracle.written(draw.choice(queries), names))

    model = history.model().revised(declarations="type A, B, C, D")
    assert History(history[::-1], history.exclusive).model() == history.model()
    assert [model.p(row) for row in history] == [row[2] for row in rows]
    counts = {kind: history.count(oracle.written(kind)) for kind in queries}
    for kind, count in counts.items():
        assert count == sum(model.p((s, oracle.written(kind))) for s in "st") >= 0
        assert count == other.count(oracle.written(kind, names))
        assert count + history.count(oracle.written(("'", kind))) == 2
    for lower, upper in itertools.pairwise(queries):
        halves = [("and", lower, upper), ("and", lower, ("'", upper))]
        assert counts[lower] == sum(history.count(oracle.written(half)) for half in halves)
        assert counts[lower] <= history.count(oracle.written(("or", upper, lower)))


@pytest.mark.parametrize("seed", range(8))
def test_the_nearest_joint(seed):
    draw = random.Random(seed)
    columns = [(*truths, 1) for truths in draw.sample(list(itertools.product((0, 1), repeat=3)), 6)]
    start = [draw.choice([1, 2, 30]) for _ in columns]
    tenths = [*(draw.randint(2, 8) for _ in range(3)), 10]
    found = Equations(columns).nearest(list(map(fmpq, start)), [fmpq(n, 10) for n in tenths], [])
    expected = oracle.nearest(columns, start, [R(n, 10) for n in tenths])
    assert (found and [R(str(weight)) for weight in found]) == expected


def test_rows_that_no_joint_fits_are_listed_when_a_count_needs_them():
    history = History.parse("p(s : A) = .6\np(s : B) = .6\np(s : A and B) = .1\np(s : C) = .5")
    assert history.count("C") == R(1, 2)
    for ask in (lambda: history.count("A' and B'"), lambda: history.count("A"), history.model):
        with pytest.raises(ModelError, match=r"p\(s : A\) = 3/5; p\(s : B\) = 3/5; p\(s : A ∧ B"):
            ask()
    history.append("s", "B and A", 0.2)
    assert history.count("A' and B'") == 0


def test_joins_give_their_sides_a_share():
    history = about_s({"A": 0.5, "B": 0.5, "A or B": 0.6})
    assert history.count("B and A'") == history.count("(A or B) and A'") == R(1, 10)
    assert about_s({"A or B": 0.6}).count("A") == R(2, 5)
    assert about_s({"A or B": 0.6, "A": 0.5}).count("B") == R(1, 4) + R(1, 10)


def test_what_no_row_ties_together_is_independent():
    halves = dict.fromkeys("ABC", 0.5)
    assert about_s({**halves, "A or B or C": "7/8"}).count("A and B") == R(1, 4)
    assert about_s({**halves, "A and B": 0.3, "A and C": 0.3}).count("B and C") == R(1, 4)
    assert about_s({"A and B": 0.3, "B and C": 0.5}).count("A and C") == R(3, 20)
    assert about_s({"A or B": 0.3, "B or C": 0.5}).count("(A or B) and (B or C)") == R(3, 20)
    colours = about_s({"A": 0.5, "B": 0.3, "C": 0.4, "A and C": 0.2}, ["A", "B"])
    assert colours.count("B and C") == R(3, 25)


def test_many_rows_about_one_situation():
    history = about_s({"A": 0.8, **{f"A and B{n}": 0.4 for n in range(60)}})
    assert history.count("B1 and B2'") == R(4, 5) / 4
    assert history.count(" or ".join(f"B{n}" for n in range(60))) == R(4, 5) * (1 - R(1, 2**60))
    names = [f"C{n}" for n in range(300)]
    assert about_s(dict.fromkeys(names, "1/400"), names).count("C1 or C2") == R(1, 200)
    with pytest.raises(LimitError, match="joint table"):
        about_s({f"A{n} or A{n + 1}": 0.5 for n in range(20)}).count("A1")


@pytest.mark.parametrize(
    "rows",
    [
        {"A": P, "A and B": Q},
        {"A": P, "B": 0.5, "A or B": Q},
        {"A": P, "A and B": Q, "A and C": 0.25},
        {"A": 0.5, "B": 0.5, "C": P, "A and B": Q, "A and C": 0.25},
    ],
)
def test_substituting_into_a_count_gives_the_count_of_the_numbers(rows):
    history, kind = about_s(rows), "(B and C) or (B and A')  or (A and B')"
    count = history.count(kind)
    for point in itertools.product([0, R(1, 4), R(1, 2), 1], repeat=2):
        values = dict(zip((P, Q), point))
        try:
            expected = history.substitute(values).count(kind)
        except ModelError:
            with pytest.raises(ModelError, match="no joint"):
                substitute(count, values)
        else:
            assert substitute(count, values) == expected


def test_the_conditions_do_not_wait_for_a_count():
    assert sp.Le(Q, P) in about_s({"A": P, "A and B": Q}).conditions


def test_a_green_boy_is_a_boy():
    history = about_s({"green(kim, boy)": 0.5})
    assert history.count("boy(kim)") == history.model().p("boy(kim)") == R(1, 2)
    assert about_s({meaning("a green boy smiles"): 0.5}).count(BOY) == R(1, 2)
    both = about_s({"green(kim, boy)": 0.2, "boy(kim)": 0.5})
    assert both.conditional("green(kim, boy)", given="boy(kim)") == R(2, 5)


def test_a_negation_is_one_atom():
    history = about_s({"¬(A or B)": 0.3, "¬A": 0.5, "¬B and ¬A": 0.2})
    assert [history.count(kind) for kind in ("¬A", "¬B", "¬A and ¬B")] == [R(1, 2), *[R(3, 10)] * 2]
    assert about_s({"¬A": 0.5, "¬B": 0.5}).count("¬(A or B)") == R(1, 4)
    assert about_s({"A": 0.5, "¬A": 0.25}).count("A or ¬A") == R(3, 4)
    with pytest.raises(ModelError, match="no joint"):
        about_s({"¬(A or B)": 0.6, "¬A": 0.5}).count("¬A")


@pytest.mark.parametrize(
    "row",
    [
        {"[x : Ind, c : boy(x), e : smile(x)]": 0.7},
        {"[who : [y : Ind, b : boy(y)], does : smile(who.y)]": 0.7},
        {"[who.y : Ind, b : boy(who.y), does : smile(who.y)]": 0.7},
        {"[x = kim : Ind, c : boy(x), e : smile(x)]": 0.7},
        {"[x = kim : Ind, c : boy(x), e : smile(x)]": 0.7, "[x = al : Ind, c : boy(x)]": 1},
        {"boy(kim)": 1, "smile(kim)": 0.7},
        {BOY: 0.7, SMILE: 1},
        {meaning("a boy smiles"): 0.7},
    ],
)
def test_a_row_counts_up_to_flattening_and_relabelling(row):
    history = about_s(row)
    history.append("t", "[x : Ind, y : Ind, c : boy(x), e : smile(y)]", 1)
    for kind in (meaning("a boy smiles"), "[z : Ind, a : boy(z)] and [z : Ind, b : smile(z)]"):
        assert (history.count(kind), history.prior(kind)) == (R(7, 10), R(7, 20))
        assert history.count(f"({kind})'") == R(13, 10)


def test_matching_keeps_the_arguments_in_their_places():
    history = about_s({"[a : Ind, b : Ind, c : boy(a), d : girl(b), e : see(a, b)]": 0.5})
    assert history.count(meaning("a boy sees a girl")) == R(1, 2)
    assert len(history.about(meaning("a boy sees a girl"))) == 1
    for kind in (meaning("a girl sees a boy"), "[x : Ind, e : see(x, x)]"):
        assert (history.count(kind), history.about(kind)) == (0, [])


def test_one_sentence_given_another():
    history = about_s({"boy(al)": 1, "smile(al)": 0.5, "girl(kim)": 1, "laugh(kim)": 0.4})
    history.append("t", meaning("a girl laughs"), 0.6)
    for given in ("a girl laughs", "Kim laughs"):
        expected = R(1, 5) if given.startswith("a") else R(1, 2)
        assert history.conditional(meaning("a boy smiles"), given=meaning(given)) == expected
    with pytest.raises(ExactError, match="meaning"):
        history.count("a boy smiles")


def test_two_boys_count_once():
    history = about_s({BOY: 0.5, "[y : Ind, d : boy(y)]": 0.5, SMILE: 0.5})
    assert history.count(BOY) == R(3, 4)
    assert history.count(f"{BOY} and {SMILE}") == R(1, 4)
    assert history.count(f"{BOY} and {SMILE}'") == R(1, 2)


def test_a_record_says_who_its_individuals_are():
    rows = [(f"[x = {who}, e = e{n}]", SMILE, 0.5) for n, who in enumerate(["kim", "al", "kim"])]
    assert History(rows).count(meaning("Kim smiles")) == 1
    assert History(rows).count(SMILE) == R(3, 2)


def test_a_row_that_only_says_that_there_is_an_individual():
    history = about_s({"[x : Ind]": 0.5, BOY: 0.25})
    assert [history.model().p(row) for row in history] == [R(1, 2), R(1, 4)]
    assert history.conditional(BOY, given="[y : Ind]") == Fraction(1, 2)


def test_a_side_that_another_absorbs_is_still_known_to_the_model():
    history = about_s({f"{BOY} or ({BOY} and {SMILE})": 0.5})
    assert (history.model().p(history[0]), history.model().p(SMILE)) == (R(1, 2), 0)


@pytest.mark.parametrize(
    "smiling",
    [f"{BOY} and {SMILE}", "[x : Ind, a : boy(x), c : smile(x)]", meaning("a boy smiles")],
)
def test_the_label_of_a_witness_makes_no_difference(smiling):
    history = about_s({BOY: 0.7, smiling: 0.6, "[x : Ind, again : boy(x)]": 0.5})
    assert history.conditional(meaning("a boy smiles"), given=BOY) == R(6, 7)
    assert history.count(meaning("some boy smiles")) == R(3, 5)
    assert [history.model().p(row) for row in history] == [R(7, 10), R(3, 5), R(7, 10)]


def test_labels_inside_a_negation():
    history = about_s({meaning("it's not true that a boy smiles"): 0.5})
    assert history.count(f"[no : ¬({BOY} and {SMILE})]") == R(1, 2)
    assert history.count(f"[no : ¬{BOY}]") == 0
