import random

import mpmath
import pytest
import sympy as sp

from exact import RSA, ExactError, thresholds
from exact.errors import LimitError, UndefinedError

R = sp.Rational
a, x = sp.Symbol("a", positive=True), sp.Symbol("x")


def summary(found):
    """Each threshold to six places, with its truths below, at and above."""
    letters = {True: "T", False: "F", None: "-"}
    return [
        (
            round(float(t.low), 6),
            "".join(map(letters.get, (t.holds_below, t.holds_at, t.holds_above))),
        )
        for t in found
    ]


@pytest.mark.parametrize(
    ("claim", "within", "expected"),
    [
        (a**a > R(3, 4), None, [(0.153517, "TFF"), (0.636263, "FFT")]),
        (a * sp.log(a) > -R(1, 10), None, [(0.027955, "TFF"), (0.894194, "FFT")]),
        ([(a, ">", 1), (a, "<", 0)], None, []),
        ((1, ">", 0), None, []),
        ((x, ">", 0), [0, 1], [(0, "-FT")]),
        ((x, ">=", 1), [0, 1], [(1, "FT-")]),
        ((x, ">", 0), (0, 1), []),
        (("x / x", ">", 0), None, [(0, "TFT")]),
        ((sp.log(x), "<", 1), None, [(0, "FFT"), (2.718282, "TFF")]),
        ((sp.sqrt(x), "<", 2), None, [(0, "FTT"), (4, "TFF")]),
        (("sqrt(x^2)", ">", -1), None, []),
        (("sqrt(2 - x^2)", ">=", 0), None, [(-1.414214, "FTT"), (1.414214, "TTF")]),
        (("sqrt(2 - x^2)", ">", 0.5), None, [(-1.322876, "FFT"), (1.322876, "TFF")]),
        (("exp(1/x)", ">", 2), None, [(0, "FFT"), (1.442695, "TFF")]),
        ([(2**x, ">=", 3), (4**x, "<=", 9)], None, [(1.584963, "FTF")]),
        ([(x**2, ">=", 2), (x, "<=", sp.sqrt(2))], (0, 2), [(1.414214, "FTF")]),
        ([(2**x, ">", 3), (2**x, "<", "3 + 1e-80")], None, [(1.584963, "FFT"), (1.584963, "TFF")]),
    ],
)
def test_every_threshold(claim, within, expected):
    assert summary(thresholds(claim, "a" if "a" in str(claim) else "x", within)) == expected


@pytest.mark.parametrize(
    "claim",
    [
        [(2**x, ">", 3), (2**x, "<", "3 + 1e-400")],
        ("log(x^2 - 2)", ">", -200),
        ("max(x, 1)", ">", 2),
    ],
)
def test_what_cannot_be_isolated_is_refused(claim):
    with pytest.raises(ExactError):
        thresholds(claim, "x")


def test_the_digits_that_were_asked_for():
    (found,) = thresholds((2**x, ">", 3), x, digits=330)
    assert 0 < found.high - found.low < R(1, 10**330)
    assert found.low < (sp.log(3) / sp.log(2)).evalf(400) < found.high


POOL = [
    *(x, x**2, x**3, 2**x, 3**-x, x**x, 1 / x, 1 / (x - 1), sp.exp(1 / x), x * sp.exp(-x)),
    *(sp.log(x), x * sp.log(x), sp.log(2 - x), sp.sqrt(x), sp.sqrt(3 - x**2), sp.log(1 + x**2)),
]
PLACES = sorted(
    {R(k, 13) + R(1, 101) for k in range(-60, 90)}
    | {at + side * R(1, 10**k) for at in range(3) for side in (1, -1) for k in (3, 6, 20)}
    | {side * 10**k for side in (1, -1) for k in (1, 2, 4)}
)


def agrees_with_sampling(seed):
    """None if the claim is refused."""
    draw = random.Random(seed)
    parts = draw.sample(POOL, draw.randint(1, 2))
    value = sum(draw.choice([1, -1, 2, R(1, 3)]) * part for part in parts)
    bound = R(draw.randint(-20, 30), 11)
    try:
        found = thresholds((value, ">", bound), x, seconds=0.5)
    except (UndefinedError, LimitError):
        return None
    function = sp.lambdify(x, value - bound, "mpmath")

    def holds(at):
        with mpmath.workdps(80):
            height = function(mpmath.mpf(at.p) / at.q)
            return not (x**x in parts and at < 0) and height.imag == 0 and height.real > 0

    beside = [t.low - R(1, 10**30) for t in found] + [t.high + R(1, 10**30) for t in found]
    first = found[0].holds_below if found else holds(R(1, 7))
    return all(
        holds(at) == [first, *(t.holds_above for t in found if t.high < at)][-1]
        for at in map(R, PLACES + beside)
        if not any(t.low <= at <= t.high for t in found)
    )


def test_random_claims_against_sampling():
    outcomes = {seed: agrees_with_sampling(seed) for seed in range(60)}
    assert [seed for seed, agrees in outcomes.items() if agrees is False] == []
    assert list(outcomes.values()).count(True) > 30


def test_where_a_weight_is_0_the_model_has_its_own_value():
    sure = RSA({0: x, 1: 1 - x}, {"a": [0, 1], "b": [1]}).listener("a")[0]
    assert thresholds((sure, ">=", 0), x, within=[0, 1]) == []
    # Only at 0 is "b" never said, which leaves "a" with no implicature: 1/2 in place of 1/4.
    vague = RSA([0, 1], {"a": [0, 1], "b": {0: x}}).listener("a")[0]
    assert summary(thresholds((vague, ">", "1/3"), x, within=[0, 1])) == [(0, "-TF")]


def test_a_model_keeps_its_value_where_a_weight_has_an_irrational_zero():
    def heard(weight):
        meanings = {"u": [0, 1], "v": [0], "w": [1, 2]}
        return RSA({0: weight, 1: 1, 2: 1}, meanings).listener("u")[1]

    # At x = √2 world 0 is impossible, so "u" leaves only world 1.
    x = sp.Symbol("x", nonnegative=True)
    assert thresholds((heard((x**2 - 2) ** 2), ">", "0.7"), x, [1.2, 1.6]) == []
    with pytest.raises(UndefinedError, match=r"cannot tell whether the claim holds near x = 1\.58"):
        thresholds((heard((2**x - 3) ** 2), ">", "0.7"), x, [1.2, 1.7])
