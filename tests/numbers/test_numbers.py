import pickle
import random
from decimal import Decimal

import numpy as np
import pytest
import sympy as sp

from exact import RSA, Distribution, ExactError, Model, digits, limit, smoking, substitute
from exact.errors import UndefinedError
from exact.floats import fit, vectorise
from exact.numbers.algebra.rewriting import derivative
from exact.numbers.bridge import from_sympy, result, to_number
from exact.numbers.signs import vanishes

R = sp.Rational
x, y = sp.symbols("x y", positive=True)
HEARD = "John did not stop smoking"


def random_expression(draw, depth):
    if not depth:
        return draw.choice(
            [
                x,
                y,
                R(2, 3),
                R(5),
                R(2, 3) ** x,
                6**x,
                sp.exp(-y),
                sp.log(6),
                sp.sqrt(2),
                y**x,
                sp.sqrt(y),
            ]
        )
    left, right = random_expression(draw, depth - 1), random_expression(draw, depth - 1)
    return draw.choice(
        [left + right, left * right, left / right, left**2 + 1, (left + right) ** R(1, 2)]
    )


@pytest.mark.parametrize("seed", range(40))
def test_formulas_against_sympy(seed):
    expr = random_expression(random.Random(seed), 3)
    point = {x: R(3, 2), y: R(2, 7)}
    expected = expr.subs(point).evalf(40)
    for ours in (
        result(from_sympy(expr)).subs(point).evalf(40),
        sp.Float(str(digits(substitute(expr, point), 40)), 40),
    ):
        assert abs(ours / expected - 1) < 1e-35
    slope = substitute(result(derivative(from_sympy(expr), x)), point)
    assert abs(slope.evalf(30) - expr.diff(x).subs(point).evalf(30)) < 1e-20 * (
        1 + abs(slope.evalf())
    )
    assert vectorise(expr, x, y)(1.5, 2 / 7) == pytest.approx(float(expected), rel=1e-11)
    assert not vanishes(from_sympy(expr))
    assert pickle.loads(pickle.dumps(from_sympy(expr))) == from_sympy(expr)


@pytest.mark.parametrize(
    "zero",
    [
        6**x - 2**x * 3**x,
        (2**x + 1) ** 2 - 4**x - 2 ** (x + 1) - 1,
        sp.log(6) - sp.log(2) - sp.log(3),
        (sp.sqrt(2) + sp.sqrt(3)) ** 2 - 5 - 2 * sp.sqrt(6),
        sp.exp(x * sp.log(2)) - 2**x,
        1 / (1 + 2**-x) + 1 / (1 + 2**x) - 1,
    ],
)
def test_identities_have_the_zero_normal_form(zero):
    assert vanishes(from_sympy(zero))


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (2**x / (2**x + 3**x), 0),
        ((3 * 6**x + x) / (2**x * 3**x + 5**x), 3),
        ((x**2 + 1) / (2 * x**2 + x), R(1, 2)),
        (x**9 * R(99, 100) ** x, 0),
        (2**x * (1 / (1 + 2**-x) - 1), -1),
        ((2**x / (2**x + 1)) ** x, 1),
        (y / (y + sp.exp(-x)), 1),
        (sp.log(2**x + 1) / x, sp.log(2)),
    ],
)
def test_limits(expr, expected):
    assert limit(expr, x) == expected


@pytest.mark.parametrize("expr", [2**x, x, y**x, (1 + 1 / x) ** x])
def test_a_limit_that_is_not_known_is_not_guessed(expr):
    with pytest.raises(UndefinedError):
        limit(expr, x)


@pytest.mark.parametrize(
    "text",
    ["", "1 +", "1..2", "max(0,1,q)", "f(2)", "log(0)", "(-1)^.5", "1e999999999", "(" * 3000 + "1"],
)
def test_bad_numbers(text):
    with pytest.raises(ExactError):
        to_number(text)


def test_substitution_is_exact_or_an_error():
    assert substitute(x * y, {x: 0.1, "y": "30%"}) == R(3, 100)
    assert substitute(x > y, {x: 1, y: 0.5}) is sp.true
    with pytest.raises(UndefinedError):
        substitute(1 / (x - 1), {x: 1})


def test_a_huge_fraction_never_breaks_a_repr():
    value = Model({f"s{i} : A": "1/1000" for i in range(3000)}).p("not A")
    assert value == R(999, 1000) ** 3000
    assert hash(value) == hash(R(999, 1000) ** 3000)
    assert all(
        "0.0497" in text for text in (repr(value), sp.latex(value), sp.pretty(value), repr([value]))
    )
    assert pickle.loads(pickle.dumps(value)) == value


def test_a_long_formula_is_still_sympy():
    scale = {"some": [1, 2], "all": [2], "": [0, 1, 2]}
    value = RSA([0, 1, 2], scale, alpha=x).listener("some", depth=12)[2]
    exact = RSA([0, 1, 2], scale, alpha=1).listener("some", depth=12)[2]
    assert "formula" in repr(value)
    assert value.free_symbols == {x}
    with pytest.raises(ExactError, match="vectorise"):
        value.doit()
    assert value.subs(x, 1) == substitute(2 * value, {x: 1}) / 2 == exact
    assert pickle.loads(pickle.dumps(value)) == value
    assert float(value.subs(x, R(1, 2))) == pytest.approx(vectorise(value)(0.5))


def test_distributions():
    die = Distribution({1: 1, 2: x, 3: 0, 4: 1})
    assert list(die) == [1, 2, 3, 4]
    assert die[3] == 0 and 5 not in die and die.get(5) is None
    assert sp.cancel(die.expectation() - (5 + 2 * x) / (2 + x)) == 0
    assert die.marginal(lambda n: n % 2)[1] == 1 / (2 + x)
    assert die.given(lambda n: n != 2) == {1: 0.5, 4: "1/2"}
    assert die.substitute({x: 1}).modes() == (1, 2, 4)
    assert die.substitute({x: sp.oo}) == {2: 1}
    assert die == Distribution({1: y, 2: x * y, 4: y}) != Distribution([1, 2, 4])
    assert die.substitute({x: 1}).digits(3)[1] == Decimal("0.333")
    for attempt in (
        die.modes,
        die.digits,
        lambda: die.given(lambda n: n == 3),
        lambda: die.marginal("colour"),
    ):
        with pytest.raises(ExactError):
            attempt()
    with pytest.raises(TypeError):
        die[1] = 0


def test_substitution_keeps_to_the_side_conditions():
    with pytest.raises(ExactError, match="<= 1"):
        smoking(observe=x).listener(HEARD).marginal("world").substitute({x: 2})


@pytest.mark.parametrize("speaker", ["equations", "program"])
def test_floats_stay_accurate_for_any_alpha(speaker):
    function = vectorise(smoking(alpha=x, speaker=speaker).listener(HEARD).marginal("world"))
    alphas = [0, 1, 6, 700, 10_000]
    curves = function(np.array(alphas))
    for at, alpha in enumerate(alphas):
        for world, exact in (
            smoking(alpha=alpha, speaker=speaker).listener(HEARD).marginal("world").digits().items()
        ):
            assert curves[world][at] == pytest.approx(float(exact), rel=1e-9)


def test_fitting_recovers_known_parameters():
    data = []
    for qud in ("now", "max", "always"):
        truth = smoking(alpha=3, observe=0.3, qud=qud).listener(HEARD).marginal("world")
        counts = {world: round(10**7 * p) for world, p in truth.digits().items()}
        data.append(
            (smoking(alpha=x, observe=y, qud=qud).listener(HEARD).marginal("world"), counts)
        )
    found = fit(data)
    assert (found[x], found["y"]) == pytest.approx((3, 0.3), rel=1e-3)
    with pytest.raises(ExactError, match="rules it out"):
        fit(data[0][0], {"TF": 1})


def test_floats_keep_to_the_side_conditions():
    p = sp.Symbol("p")
    coin = Distribution({"heads": p, "tails": 1 - p})
    assert fit(coin, {"heads": 3, "tails": 7})[p] == pytest.approx(0.3, abs=1e-6)
    for attempt in (
        lambda: vectorise(coin)([2]),
        lambda: vectorise(coin)("x"),
        lambda: fit(coin, {"heads": 1}, {p: 3}),
    ):
        with pytest.raises(ExactError):
            attempt()


def test_slips_in_a_substitution():
    alpha = sp.Symbol("alpha", positive=True)
    for values in ({"alhpa": 1}, {alpha: -1}):
        with pytest.raises(ExactError):
            substitute(2**alpha, values)


def test_a_limit_that_is_the_same_for_every_prior():
    assert RSA({0: x, 1: 1}, {"u": [0, 1], "v": [1]}, alpha=sp.oo).listener("u") == {0: 1}


def test_a_distribution_used_as_weights_keeps_its_conditions():
    q = sp.Symbol("q")
    coin = Distribution({"heads": q, "tails": 1 - q})
    model = RSA(["a", "b"], {"u": ["a", "b"]}, latents={"coin": coin})
    for made in (Distribution(coin), model.listener("u").marginal("coin")):
        assert made.substitute({q: R(1, 4)})["tails"] == R(3, 4)
        with pytest.raises(ExactError, match="break"):
            made.substitute({q: 2})


def test_a_long_whole_number_prints_and_stays_exact():
    value, expected = substitute(x**20000, {x: 10}), 10**20000
    assert repr(value) == "<1.00000000000e+20000, a whole number>"
    assert "a whole number" in sp.latex(value)
    assert value == expected == pickle.loads(pickle.dumps(value))
    assert hash(value) == hash(sp.Integer(expected))
    assert (value + 1) - expected == 1
    assert value / expected == 1
