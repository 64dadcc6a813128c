import collections
import pickle
import tracemalloc
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp

from exact import Distribution, ExactError, Table, digits, latex, limit, prove, substitute
from exact.errors import LimitError
from exact.floats import vectorise

R = sp.Rational
ALPHA, C = sp.symbols("alpha c", positive=True)
U, W = ["some", "all"], [1, 2]
ROWS = [[1, 0.5], [0, 2]]
TABLE = Table(ROWS, u=U, w=W)


def listener(alpha, c):
    true = Table(lambda u, w: u == "some" or w == 2, u=U, w=W).named("true")
    literal = true.normalised("w").named("L0")
    cost = Table([0, c], u=U).named("cost")
    speaker = (literal**alpha * (-alpha * cost).exp()).normalised("u").named("S1")
    return speaker.normalised("w").named("L1")


@pytest.mark.parametrize(
    "cells",
    [
        lambda u, w: ROWS[U.index(u)][w - 1],
        np.array(ROWS),
        np.array(ROWS, np.float32),
        [np.array(row) for row in ROWS],
        [["1", "50%"], [False, Fraction(2)]],
        {"all": {2: 2, 1: 0}, "some": {1: 1, 2: R(1, 2)}},
        {"all": [0, 2], "some": (1, 0.5)},
        {("some", 1): 1, ("some", 2): 0.5, ("all", 1): 0, ("all", 2): 2},
        collections.defaultdict(int, {("some", 1): 1, ("some", 2): 0.5, ("all", 2): 2}),
        pd.DataFrame(ROWS),
        pd.DataFrame(ROWS, U, W).iloc[::-1, ::-1],
        pd.DataFrame(ROWS, U, W).rename_axis(index="u", columns="w").T,
        pd.DataFrame(ROWS, U, W).stack(),
    ],
)
def test_every_form_of_input_gives_the_same_cells(cells):
    table = Table(cells, u=U, w=W)
    assert [table.at(u=u, w=w).value for u in U for w in W] == [1, R(1, 2), 0, 2]


def test_an_input_is_copied():
    array = np.ones(2)
    table = Table(array, w=W)
    array[0] = 5
    assert table[1] == 1


def test_pandas_both_ways():
    cube = TABLE * Table([1, C], z=[("a", 1), ("b", 2)])
    for table in (TABLE, TABLE.sum("u"), cube):
        assert Table(table.to_pandas()) == table == pickle.loads(pickle.dumps(table))
    assert TABLE.to_pandas().loc["some", 2] == R(1, 2)
    assert TABLE.to_pandas(digits=8).to_numpy().tolist() == ROWS
    assert Table({"a": {1: 2}}, u=..., w=...).axes == {"u": ("a",), "w": (1,)}


def test_arithmetic_goes_by_name_and_by_value():
    prior = Table([3, 1], w=[2, 1])
    assert (TABLE * prior)["some", 2] == R(3, 2) == (prior * TABLE)[2, "some"]
    for number in (2, 2.0, np.float64(2), np.int8(2), Fraction(2), sp.Integer(2)):
        found = [number + prior, number - prior, number * prior, number / prior, number**prior]
        assert [table[2] for table in found] == [5, -1, 6, R(2, 3), 8]
    assert (ALPHA * prior - 1)[2] == 3 * ALPHA - 1
    assert (TABLE * TABLE.renamed(w="v")).sum("u")[2, 2] == R(17, 4)
    assert TABLE.renamed(u="w", w="u").at(w="all", u=2) == 2
    assert TABLE.max("w") == Table([1, 2], u=U) != TABLE.sum("w")
    assert float(TABLE.sum()) == 3.5 == digits(TABLE.sum()) and TABLE.max() > 1
    assert TABLE.grouped(lambda u, w: w > len(u) - 2, big=...)[False] == R(3, 2)


def test_zeros_and_infinities():
    assert TABLE.log()["all", 1] == -sp.oo
    assert TABLE.log().exp() == TABLE
    assert (TABLE * TABLE.log())["all", 1] == 0 == (TABLE**0)["all", 1] == (TABLE**ALPHA)["all", 1]
    assert (0 * TABLE.log()).exp() == Table(1, u=U, w=W)
    assert (-Table([0, np.inf], u=U)).exp() == Table([1, 0], u=U)
    empty = (TABLE * Table([1, 0], w=W)).normalised("w")
    assert empty.sum("w") == Table([1, 0], u=U)
    with pytest.raises(ExactError, match="every weight is 0 at u='all'"):
        empty.at(u="all").distribution()


def test_a_distribution_over_several_axes_has_named_tuples():
    joint = TABLE.distribution()
    assert joint["all", 2] == R(4, 7) and next(iter(joint)).u == "some"
    assert joint.marginal("w", "u")[2, "all"] == R(4, 7)
    assert joint.given(u="some").marginal("w") == {1: "2/3", 2: "1/3"}
    assert Table(joint.marginal("w"), w=W)[1] == R(2, 7)


def test_results_work_with_the_rest():
    table = listener(ALPHA, C)
    heard = table.at(u="some").distribution()
    assert sp.simplify(heard[2] - 1 / (2 + 2**ALPHA * sp.exp(-ALPHA * C))) == 0
    assert prove((heard[1], ">", heard[2]))
    assert substitute(table, {ALPHA: 2, C: sp.log(2)}) == listener(2, sp.log(2))
    assert (
        limit(table.substitute({C: 0}), ALPHA)["some", 1]
        == 1
        == limit(heard.substitute({C: 1}), ALPHA)[1] * 2
    )
    assert vectorise(table, ALPHA, C)([1, 2], 0)["some", 2] == pytest.approx([1 / 4, 1 / 6])
    assert len(heard.substitute({C: 0}).plot_against(ALPHA, 0, 3).lines) == 2


def test_latex_gives_the_equations_that_were_computed():
    assert latex(listener(ALPHA, C)).splitlines()[1:-1] == [
        r"L_{0}(w \mid u) &\propto {\text{true}}(u, w) \\",
        r"S_{1}(u \mid w) &\propto {L_{0}(w \mid u)}^{\alpha} \cdot "
        r"\exp\left(\left(- \alpha\right) \cdot {\text{cost}}(u)\right) \\",
        r"L_{1}(w \mid u) &\propto S_{1}(u \mid w)",
    ]
    named = TABLE.named("T")
    odd = ((named / named.sum("w") - 1) * named.at(u="all").renamed(w="v").max("v")).named(
        "50% & $"
    )
    assert r"\frac{T(u, w)}{\sum_{w'} T(u, w')} -1" in latex(odd)
    assert r"\max_{v} T(\text{all}, v)" in latex(odd) and r"\%" in latex(odd)


def test_the_equations_of_a_deep_tower_grow_with_its_depth():
    table = TABLE
    for _ in range(300):
        table = (table * table + 1).normalised("u")
    assert len(latex(table.named("L"))) < 300 * 150
    assert pickle.loads(pickle.dumps(table)).digits(5) == table.digits(5)


def test_a_table_shows_itself():
    assert repr(TABLE.named("T")) == "T\nu \\ w  1  2\nsome   1  1/2\nall    0  2"
    assert "and 492 more columns" in repr(
        Table(lambda u, w: u + w + 0.5, u=range(500), w=range(500)).normalised("w")
    )
    assert "−∞" in repr(TABLE.log()) and r"\frac{1}{2}" in TABLE.named("T")._repr_latex_()


@pytest.mark.parametrize(
    ("attempt", "named"),
    [
        (
            lambda: TABLE * Table(1, w=[2, 3]),
            "'w' differ: only the first has 1, and only the second has 3",
        ),
        (
            lambda: Table([[1, 2], [3]], u=U, w=W),
            "1 entries in the row u='all', but the axis w has 2",
        ),
        (lambda: Table([[1, 2], 3], u=U, w=W), "row u='all'"),
        (lambda: Table([[1, 2], [3, [4]]], u=U, w=W), "u='all', w='2'"),
        (lambda: Table(np.ones((2, 3)), u=U, w=W), "the axis w has 2"),
        (lambda: Table([1, float("nan")], w=W), "w='2' is NaN"),
        (lambda: Table(pd.Series([1, None], W), w=W), "w='2'"),
        (lambda: Table([R(1), sp.nan], w=W), "w='2'"),
        (
            lambda: Table(lambda u, w: 1 / (w - 2), u=U, w=W),
            "u='some', w='2': the function raised ZeroDivisionError",
        ),
        (lambda: Table(lambda w: next(iter([])), w=W), "w='1'"),
        (lambda: Table(lambda w: None, w=W), "w='1': 'None' is not a number"),
        (lambda: Table(lambda w: 1, u=U, w=W), "called with u, w"),
        (lambda: Table([1, -1], w=W).distribution(), "w='2' is a negative weight"),
        (
            lambda: Table([C, 1 - C], w=W).distribution().substitute({C: 2}),
            "w='2' is a negative weight",
        ),
        (lambda: Table({"some": 1}, u=U), "no entry for u='all'"),
        (lambda: Table({"some": 1, "al": 1}, u=U), "did you mean 'all'"),
        (lambda: Table(pd.Series([5, 6]), w=[1, 0]), "could give the order"),
        (lambda: Table(np.ma.array([1, -999], mask=[0, 1]), w=W), "w='2' is NaN"),
        (lambda: Table([1, 2], w={"a", "b"}), "no order"),
        (lambda: Table(1, w=[1, 1]), "listed twice"),
        (lambda: Table(1, w=[]), "there are none"),
        (lambda: Table(1, w="abc"), "no list"),
        (lambda: Table([1, 2]), "more dimensions"),
        (lambda: Table(pd.DataFrame(ROWS)), "needs a name"),
        (lambda: TABLE.sum("x"), "no axis 'x'"),
        (lambda: TABLE.at(u="smoe"), "did you mean 'some'"),
        (lambda: TABLE.renamed(u="w"), "two axes would be called 'w'"),
        (lambda: TABLE * [1, 2], "make it a table"),
        (lambda: TABLE * np.ones(2), "make it a table"),
        (lambda: TABLE["some"], "each of u, w"),
    ],
)
def test_bad_input_is_named(attempt, named):
    with pytest.raises(ExactError) as caught:
        attempt()
    assert named in str(caught.value)


def test_a_table_too_large_is_refused_before_it_is_allocated():
    x, y, z = (Table(range(1, 3001), **{name: range(3000)}) for name in "xyz")
    tracemalloc.start()
    for attempt in (
        lambda: Table(lambda *cell: 1, x=range(10**5), y=range(10**5)),
        lambda: Table(1, x=range(10**12)),
        lambda: (x * y + z).sum().digits(5),
    ):
        with pytest.raises(LimitError, match="cells"):
            attempt()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300e6
    assert (x * y * z).sum().value == (3000 * 3001 // 2) ** 3


def test_a_distribution_cannot_be_changed():
    even = Distribution(["a", "b"])
    with pytest.raises(TypeError):
        even["a"] *= 4
    assert even["a"] == R(1, 2)


def test_two_substitutions_are_two_tables_in_the_equations():
    table = (TABLE.named("T") ** ALPHA).named("S")
    ratio = (table.substitute({ALPHA: 2}) / table.substitute({ALPHA: 3})).named("B")
    assert "S^{(2)}" in latex(ratio).splitlines()[-2]


def test_the_limit_of_a_logarithm_that_tends_to_0():
    assert limit(listener(ALPHA, 0).log().at(u="some", w=1), ALPHA) == 0


def test_a_value_is_looked_up_in_any_form_without_a_search_for_hints(monkeypatch):
    eighths = Distribution([n / 8 for n in range(8)] + [0.95])
    joint = Table(1, u=["a"], w=[0.95, 2]).distribution()
    monkeypatch.setattr("exact.tables.axes.near_matches", None)
    assert eighths.get(R(19, 20)) == R(1, 9) and eighths.get(R(1, 3), "none") == "none"
    assert ("a", R(19, 20)) in joint and ("a", 3) not in joint and "a" not in joint
