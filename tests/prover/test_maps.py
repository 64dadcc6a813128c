"""Maps, extremes, cases, and claims at depth 2."""

import itertools
import math
import random

import pytest
import sympy as sp

from exact import (
    RSA,
    ExactError,
    Model,
    greatest,
    least,
    monotone,
    prove,
    region,
    smoking,
    thresholds,
)
from exact.errors import LimitError

R = sp.Rational
alpha, theta, cost = sp.symbols("alpha theta c", positive=True)
x = sp.Symbol("x")
SQUARE = {"x": [-1, 1], "y": [-1, 1]}


def test_the_map_of_a_disc():
    found = region(("x^2 + y^2", "<", 1), SQUARE)
    assert found.true_share < math.pi / 4 < 1 - found.false_share
    assert found.true_share + found.false_share >= R(95, 100) and found.certificate.check()
    areas = (math.prod(side.measure for side in p.ranges.values()) for p in found.parts if p.holds)
    assert sum(areas) == 4 * found.true_share
    for a, b in itertools.product([R(n, 8) for n in range(-8, 9)], repeat=2):
        assert found.at({"x": a, "y": b}) in (None, bool(a * a + b * b < 1))
    assert [found.at({"x": a, "y": a}) for a in (0, 1, 2)] == [True, False, None]
    assert "holds on at least 7" in repr(found)


def test_the_map_of_projection_agrees_with_the_numeric_model():
    def smoked(*parameters):
        return smoking(*parameters).listener("John did not stop smoking").marginal("world")["TT"]

    found = region((smoked(alpha, theta), ">", 0.5), {alpha: (0, 10), theta: (0, 1)}, share=0.85)
    draw, answers = random.Random(0), []
    for _ in range(12):
        point = {alpha: draw.randint(1, 9), theta: R(draw.randint(1, 99), 100)}
        answers.append(found.at(point))
        assert answers[-1] in (None, bool(smoked(*point.values()) > R(1, 2)))
    assert {True, False} <= set(answers)


@pytest.mark.parametrize(
    ("claim", "where", "true_share"),
    [
        (("log(x)", "<", 0), {"x": (-1, 3)}, R(1, 4)),
        (("x * y / y", "==", "x"), {"x": (0, 1), "y": (1, 2)}, 1),
        (("max(x, 1/3)", ">", "1/3"), {"x": [0, 1]}, R(2, 3)),
        ([("x", ">", "y"), ("y", ">", "z")], dict.fromkeys("xyz", (0, 1)), R(1, 6)),
        (("x", ">", "y"), {"x": (0, 1), "y": "1/5"}, R(4, 5)),
    ],
)
def test_shares_bound_the_true_volume(claim, where, true_share):
    pyplot = pytest.importorskip("matplotlib.pyplot")
    found = region(claim, where, share=0.85)
    assert found.true_share <= true_share <= 1 - found.false_share
    assert found.true_share + found.false_share >= 0.85
    axes = found.plot()
    assert (axes[0] if len(found.box) == 3 else axes).get_xlabel() == "x"
    pyplot.close("all")


def test_what_cannot_be_mapped():
    for claim, where in [
        (("x", ">", 0), {"x": (0, sp.oo)}),
        (("x", ">", "y"), {"x": (0, 1)}),
        ((1, ">", 0), {}),
        (alpha > 0, {alpha: (0, 1)}),
        (("a + b", ">", "c + d"), dict.fromkeys("abcd", (0, 1))),
    ]:
        with pytest.raises(ExactError):
            region(claim, where)
    with pytest.raises(LimitError, match="was decided"):
        region(("x^2 + y^2", "<", 1), SQUARE, share=0.999999, seconds=0.1)
    with pytest.raises(ExactError, match="no value for y"):
        region(("x + y", "<", 3), SQUARE).at({"x": 0})


@pytest.mark.parametrize(
    ("find", "value", "where", "expected"),
    [
        (greatest, "x * (1 - x)", {"x": [0, 1]}, R(1, 4)),
        (least, "x * (1 - x)", {"x": (0, 1)}, 0),
        (least, "x^x", {"x": (0, 2)}, sp.exp(-1 / sp.E)),
        (least, "x^2 + y^2 - x*y - x", None, R(-1, 3)),
        (greatest, "2^x / (1 + 2^x)", None, 1),
        (least, "max(x, 1 - 2*x)", {"x": [0, 1]}, R(1, 3)),
        (least, "min(x^2, 10^6 * (x - 3.21)^2 - 1)", {"x": [-4, 4]}, -1),
        (least, "sqrt(2)", None, sp.sqrt(2)),
    ],
)
def test_extremes(find, value, where, expected):
    found = find(value, where)
    assert found.low <= expected <= found.high <= found.low + R(1, 10**6)
    assert found.low <= sp.sympify(value, rational=True).subs(found.at) <= found.high
    assert found.certificate.check() and find.__name__ in repr(found)


@pytest.mark.parametrize("value", ["-x^2", "log(x)", "-1/x^2"])
def test_what_has_no_least_value(value):
    with pytest.raises(ExactError):
        least(value, seconds=0.3)


def test_most_with_a_symbolic_threshold():
    """Each of two boys smiles with probability 1/2: so one does with 3/4, and both with 1/4."""
    model = Model.parse(
        "a : Ind\nb : Ind\ns : boy(a)\ns : boy(b)\np(s : smile(a)) = .5\np(s : smile(b)) = .5\n"
        "threshold most = t"
    )
    most = model.p("s : most(boy, smile)")
    assert prove((most, ">=", R(1, 4)), {"t": (0, 1)})
    assert prove((most, "==", R(3, 4)), {"t": (0, 0.5)})
    assert prove((most, ">", R(1, 4)), {"t": (0, 1)}).status == "refuted"


def test_a_second_level_with_two_symbols_in_exponents():
    game = RSA([1, 2], {"some": [1, 2], "all": [2]}, alpha=alpha, cost={"some": cost})
    first, second = (game.listener("some", depth=depth)[1] for depth in (1, 2))
    assert prove((second, ">", first)) and prove((second, "<", first)).status == "refuted"


def test_unknown_says_what_was_shown():
    reason = prove([(x**2, ">=", 0), (sp.sin(x), "<", 2 + x**2)], seconds=0.5).reason
    assert "is defined" in reason and "part 1 of it holds" in reason
    assert "part 2 stayed open for x in" in reason


def test_refutations_and_thresholds_have_certificates():
    assert "is false at p = 0" in prove(("p", ">", 0), {"p": [0, 1]}).refutation.statement()
    (found,) = thresholds(("2^x", ">", 4), "x")
    assert found.certificate.statement().endswith(
        "is false or undefined for all x in (-oo, 2)\n"
        "is true for all x in (2, oo)\n"
        "is false or undefined at x = 2"
    )


def test_a_certificate_states_a_model_s_guards():
    heard = RSA([0, 1], {"a": [0, 1], "b": {0: "p"}}).listener("a")
    assert "given" in prove((heard[0], "<=", heard[1]), {"p": [0, 1]}).certificate.statement()
    assert prove((heard[0], "<", heard[1]), {"p": [0, 1]}).counterexample == {sp.Symbol("p"): 0}


def test_a_power_whose_base_is_not_positive_is_never_mapped_as_undefined():
    clipped = region(("max(p - 1/2, 0)^a", "<", 1), {"p": (0, 1), "a": (1, 2)})
    assert clipped.at({"p": 0.2, "a": 1.3}) is True and clipped.false_share == 0
    assert region(("sqrt(x)", "<", 2), {"x": (-1, 1)}).at({"x": -0.7}) is False
    for claim, where in [
        (("x^y", ">", 0), {"x": [-2, -1], "y": 2}),
        (("x^y", "<=", 0), {"x": 0, "y": [1, 2]}),
    ]:
        with pytest.raises(ExactError, match="base is not positive"):
            region(claim, where)


def test_a_trend_through_cases_that_another_symbol_chooses():
    steps = sp.Piecewise((x / 2, theta < R(1, 2)), (x**2, True))
    assert monotone(steps, x, {x: (0, 1), theta: (0, 1)}).status == "proved"
    assert monotone(steps, x, {x: (-1, 1), theta: (0, 1)}).status == "refuted"
    assert not monotone(sp.Piecewise((x, x < 1), (x - 5, True)), x, {x: (0, 2)})


def test_a_log_of_a_log_ends():
    assert prove(("log(log(x))", "<", 4), {"x": (2, sp.oo)}, seconds=1).status != "proved"
