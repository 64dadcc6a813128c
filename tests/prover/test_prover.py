import random

import pytest
import sympy as sp

from exact import ExactError, monotone, prove, smoking, thresholds

R = sp.Rational
x, y = sp.symbols("x y")
a = sp.Symbol("a", positive=True)
n = sp.Symbol("n", integer=True)
UNIT = {x: (0, 1), y: (0, 1)}
TINY = R(1, 10**20)


def is_false_at(claim, point):
    return all(value.is_real for value in point.values()) and not claim.subs(point)


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        (sp.Eq((x + y) ** 2, x**2 + 2 * x * y + y**2), None),
        (sp.Eq(6**x / 2**x, 3**x), None),
        (x * y < x, UNIT),
        ((x < 1) & (x * x < x), UNIT),
        (x**2 + y**2 >= x * y, None),
        (x * (1 - x) <= R(1, 4), None),
        (x * (1 - x) >= 0, {x: sp.Interval(0, 1)}),
        (sp.exp(x) >= 1 + x, None),
        (sp.log(a) <= a - 1, None),
        (2**a > 1 + a * sp.log(2), None),
        (2**a > a**2, {a: (4, sp.oo)}),
        (4**a + 9**a >= 2 * 6**a, None),
        (4**x - 6 * 2**x + 9 + TINY > 0, None),
        ((x - 1) * (2**x - 2) >= 0, None),
        (x**a < 1, {x: (0, 1)}),
        (sp.sqrt(x) > x, UNIT),
        (x * 3**a + (1 - x) * 2**a > 1 + a / 2, UNIT),
        (sp.Ne(1 / (x - 2), 0), UNIT),
        (x * y > 0.25, {x: (0.5, 1), "y": "1/2"}),
    ],
)
def test_true_claims(claim, where):
    verdict = prove(claim, where)
    assert verdict.status == "proved" and verdict
    assert verdict.certificate.check()


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        ((x - R(3141592653, 10**10)) ** 2 >= R(1, 10**21), UNIT),
        ((x - R(31415, 10**5)) ** 2 + (y - R(2718, 10**4)) ** 2 > R(1, 10**21), UNIT),
        ((2**a - 3) ** 2 > R(1, 10**21), None),
        (R(101, 100) ** a < R(101, 100) ** 150, None),
        ((a - 150) * (a - 150 - R(1, 10**10)) * 2**a >= 0, None),
        (x * (1 - x) > 0, {x: sp.Interval(0, 1)}),
        (sp.exp(x) > 1 + x, None),
        ((x**2 - 2) ** 2 > 0, None),
        (sp.Eq(x + TINY * x**2, x), None),
        (1 / x > 0, None),
        (n**2 > 3 * n, {n: (1, sp.oo)}),
        (sp.Max(x, y) < R(1, 2), UNIT),
    ],
)
def test_false_claims(claim, where):
    verdict = prove(claim, where)
    assert verdict.status == "refuted" and not verdict
    assert is_false_at(claim, verdict.counterexample)
    assert all(
        verdict.region[symbol].contains(value) for symbol, value in verdict.counterexample.items()
    )


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        (sp.Eq((x**2 - 1) / (x - 1), x + 1), {x: (0, 2)}),
        (sp.Eq((2 * x - 2) / (x - 1), 2), {x: (0, 2)}),
        (sp.Eq(sp.sqrt(x) * sp.sqrt(x + 1), sp.sqrt(x * x + x)), None),
        (1 / (x - R(1, 3)) ** 2 > 0, UNIT),
        (n**2 >= n, None),
        (sp.sin(x) < 2 + x**2, None),
    ],
)
def test_what_is_undefined_or_out_of_reach_is_unknown(claim, where):
    verdict = prove(claim, where, seconds=0.5)
    assert verdict.status == "unknown" and not verdict
    assert verdict.reason


def test_a_pole_is_not_monotone():
    assert not monotone(-1 / x, x, seconds=0.5)
    assert monotone(-1 / a, a)
    assert monotone(x**3, x)
    assert monotone(2**-x, x, direction="decreasing")
    assert monotone(x * (1 - x), x, UNIT).counterexample[x] > R(1, 2)


@pytest.mark.parametrize("seed", range(30))
def test_a_tiny_perturbation_is_never_proved(seed):
    """Each formula is a sum of squares that all vanish at a known point."""
    draw = random.Random(seed)
    at = {a: R(draw.randint(1, 40), draw.choice([1, 1, 7])), x: R(draw.randint(1, 96), 97)}
    pool = [
        a,
        2**a,
        R(2, 3) ** a,
        3**a - a * 2**a,
        sp.exp(-a),
        x,
        x * 2**a,
        x**2 + a,
        1 / (1 + a),
        sp.log(1 + a),
    ]
    square = sum((f - f.subs(at)) ** 2 for f in draw.sample(pool, draw.randint(1, 2)))
    tiny = R(1, 10 ** draw.randint(5, 40))
    for claim in (sp.Ge(square - tiny, 0, evaluate=False), sp.Gt(square, 0, evaluate=False)):
        verdict = prove(claim, {x: (0, 1)}, seconds=0.2)
        assert verdict.status != "proved"
        if verdict.status == "refuted":
            assert claim.lhs.subs(verdict.counterexample).evalf(80) < 1e-70
    assert (
        prove(sp.Ge(square + tiny, 0, evaluate=False), {x: (0, 1)}, seconds=0.2).status != "refuted"
    )


@pytest.mark.parametrize("seed", range(30))
def test_random_exponential_sums_against_sampling(seed):
    draw = random.Random(seed)
    bases = [1, 2, 3, R(1, 2), R(3, 2), sp.E]
    value = (
        sum(
            draw.randint(-4, 6) * x ** draw.choice([0, 0, 1, 2]) * draw.choice(bases) ** x
            for _ in range(4)
        )
        + 3**x
    )
    low = draw.choice([-3, 0, 1])
    verdict = prove(sp.Gt(value, 0, evaluate=False), {x: (low, sp.oo)})
    assert verdict.status != "unknown"
    if verdict:
        function = sp.lambdify(x, value, "math")
        assert all(function(low + step / 20) > 0 for step in range(1, 2000))
    else:
        assert is_false_at(value > 0, verdict.counterexample)


def test_thresholds():
    value = smoking(alpha=a).listener("John did not stop smoking").marginal("world")["TT"]
    (found,) = thresholds(value > R(1, 2), a)
    assert R("2.905936560") < found.low < found.high < R("2.905936561")
    assert (found.holds_below, found.holds_above) == (False, True)
    first, second, third = thresholds(2**x > x**2, x)
    assert first.low < -2 * sp.LambertW(sp.log(2) / 2).evalf(30) / sp.log(2) < first.high
    assert (second.low, second.high, third.low) == (2, 2, 4)
    assert [t.low for t in thresholds(1 / (x - 1) > 0, x)] == [1]
    assert [t.low for t in thresholds(sp.Eq(x**2, 4), x)] == [-2, 2]
    assert thresholds(x**2 >= 0, x) == []


def test_what_is_not_a_claim():
    with pytest.raises(ExactError, match=r"sp\.Eq"):
        prove((x + 1) ** 2 == x**2 + 2 * x + 1)
    for attempt in (
        lambda: prove("x > 0"),
        lambda: prove(a > 1, {a: (-2, -1)}),
        lambda: prove(x > 0, {x: (0, y)}),
    ):
        with pytest.raises(ExactError):
            attempt()


def test_thresholds_that_are_close_tiny_or_touching():
    assert [t.low for t in thresholds((x - 1) * (x - 1 - R(1, 10**16)) > 0, x)] == [
        1,
        1 + R(1, 10**16),
    ]
    assert len(thresholds((2**x - 3) * (2**x - 3 - TINY) > 0, x)) == 2
    assert [(t.low, t.holds_at) for t in thresholds((x - 1) ** 2 > 0, x)] == [(1, False)]
    assert repr(thresholds(a**2 > 2, a, digits=3)[0]).startswith(("a ≈ 1.41:", "a ≈ 1.414:"))
    assert "1.00000000000e-10:" in repr(thresholds(a**3 > R(1, 10**30) + TINY**3, a)[0])
    for claim, root in ((sp.log(a) > 1, sp.E), (sp.sqrt(a) > 2, 4)):
        (found,) = thresholds(claim, a)
        assert found.low <= root <= found.high


def test_a_cost_times_alpha():
    assert prove(sp.exp(a * x) > 2**a, {x: (1, 2)})
    assert prove(sp.exp(a * x) < 9**a, {x: (1, 2)})
    assert prove(sp.exp(a * x) > 3**a, {x: (1, 2)}).status == "refuted"


@pytest.mark.parametrize("seed", range(30))
def test_random_claims_in_two_symbols_against_sampling(seed):
    draw = random.Random(seed)
    pool = [
        sp.exp(a * x),
        2**a,
        3**-a,
        sp.log(a),
        sp.sqrt(a),
        a,
        x,
        x * a,
        2**x,
        a**x,
        1 / (1 + a),
        1,
    ]
    value = sum(draw.choice([-1, 1, 1, 2, R(1, 2)]) * part for part in draw.sample(pool, 3))
    where = {
        a: draw.choice([(0, sp.oo), (0, 1), (2, sp.oo), (1, 3)]),
        x: draw.choice([(1, 2), (-2, -1), (0, 1)]),
    }
    verdict = prove(sp.Gt(value, 0, evaluate=False), where, seconds=0.3)
    if verdict.status == "refuted":
        assert value.subs(verdict.counterexample).evalf(50) < 1e-40
    elif verdict:
        (low, high), (left, right) = where[a], where[x]
        function, shares = sp.lambdify((a, x), value, "math"), [1e-6, 0.01, 0.2, 0.5, 0.8, 0.999]
        assert all(
            function(low + float(min(high, 60) - low) * s, left + (right - left) * t) > 0
            for s in shares
            for t in shares
        )


def test_a_search_that_runs_out_of_stack_is_unknown():
    def from_deep_in_a_program(depth):
        return from_deep_in_a_program(depth - 1) if depth else prove(sp.sin(x) < 2 + x**2)

    assert from_deep_in_a_program(600).status == "unknown"
