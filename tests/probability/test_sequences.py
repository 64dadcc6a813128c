import pickle
import random

import mpmath
import pytest
import sympy as sp

from exact import ExactError, conjunctive_limit, disjunctive_limit, substitute
from exact.errors import LimitError, ModelError, UndefinedError

R = sp.Rational
n, p = sp.symbols("n p")


@pytest.mark.parametrize(
    ("term", "start", "value"),
    [
        ("1/2", 0, 0),
        (1, 0, 1),
        (1 - 1 / n**2, 2, R(1, 2)),
        ("1 - 1/n^2", 1, 0),
        ("1 - 1/n^2", 10**12, 1 - R(1, 10**12)),
        ("sqrt(1 - 1/n^2)", 2, 1 / sp.sqrt(2)),
        ("(n^3 - 1)/(n^3 + 1)", 2, R(2, 3)),
        ("1 - 1/(4*n^2)", 1, 2 / sp.pi),  # Wallis
        ("1 - 1/(n + 9)^2", -7, R(1, 2)),
        ("(n - 100)^2 / ((n - 100)^2 + 1)", 1, 0),
        ("(1 - 1/n^2)^n", 2, 0),
        ("1 - 1/(10^30 * n)", 1, 0),
        ("1 - 1/sqrt(n)", 2, 0),
        ("1 - 1/(n * log(n))", 2, 0),
        ("1/2 + 1/2^n", 1, 0),
    ],
)
def test_closed_forms(term, start, value):
    assert conjunctive_limit(term, "n", start) == value


def test_some_judgement_holds():
    assert disjunctive_limit("1/2", n) == 1
    assert disjunctive_limit(1 / n**2, n, start=2) == R(1, 2)
    assert disjunctive_limit(1 / (n + 2), n) == 1
    assert str(disjunctive_limit("1/2^n", n, 1).evalf(10)) == "0.7112119049"


@pytest.mark.parametrize(
    ("term", "start", "value"),
    [
        ("sqrt(1 - 1/3^n)", 1, lambda: mpmath.sqrt(mpmath.qp(mpmath.mpf(1) / 3))),
        ("1 - exp(-n)", 1, lambda: mpmath.qp(mpmath.exp(-1))),
        ("2^n / (2^n + 1)", 1, lambda: 1 / mpmath.qp(-0.5, 0.5)),
        ("(1/2)^(1/2^n)", 0, lambda: 0.25),
        ("n^2 / (n^2 + 1)", 1, lambda: mpmath.pi / mpmath.sinh(mpmath.pi)),
        ("exp(-1/n^2)", 1, lambda: mpmath.exp(-mpmath.zeta(2))),
        (
            "(1 - 1/n^3)^n",
            2,
            lambda: mpmath.exp(-sum((mpmath.zeta(3 * k - 1) - 1) / k for k in range(1, 60))),
        ),
    ],
)
def test_certified_digits(term, start, value):
    found = conjunctive_limit(term, "n", start)
    with mpmath.workdps(50):
        assert abs(mpmath.mpf(found.evalf(40)) - value()) < 1e-38
    assert pickle.loads(pickle.dumps(found)) == found == sp.simplify(found)


@pytest.mark.parametrize("seed", range(15))
def test_random_rational_terms_against_the_gamma_function(seed):
    draw = random.Random(seed)
    middle, start = R(draw.randint(9, 20), draw.choice([1, 2, 3])), draw.randint(1, 9)
    wide, narrow = R(draw.randint(3, 6), 2), R(draw.randint(0, 2), draw.choice([1, 2]) + 1)
    exponent = draw.choice([1, 2, R(1, 2)])
    term = (((n + middle) ** 2 - wide**2) / ((n + middle) ** 2 - narrow**2)) ** exponent
    with mpmath.workdps(40):
        above, below = (
            [mpmath.mpf((start + middle + side * gap).evalf(40)) for side in (1, -1)]
            for gap in (narrow, wide)
        )
        expected = mpmath.gammaprod(above, below) ** float(exponent)
        assert abs(mpmath.mpf(conjunctive_limit(term, n, start).evalf(30)) - expected) < 1e-28


def test_parameters_wait_for_their_values():
    value = conjunctive_limit(1 - p / n**2, n, 2)
    assert value.free_symbols == {p}
    assert [substitute(value, {p: at}) for at in (0, 1, 4)] == [1, R(1, 2), 0]
    with pytest.raises(ModelError, match="outside"):
        substitute(value, {p: 5})
    assert [substitute(conjunctive_limit(p, n), {p: at}) for at in (0.5, 1)] == [0, 1]


@pytest.mark.parametrize(
    ("term", "start", "error"),
    [
        (n / 100, 0, ModelError),
        (2, 0, ModelError),
        ("1 - 1/n^2", 0, UndefinedError),
        ("(1 - 1/n^2)^(n - 1)", 1, UndefinedError),
        ("1 - 1/(n * log(n)^2)", 3, UndefinedError),
        ("1 - 1/2^(2^n)", 1, UndefinedError),
        ("1 - 1/(n + 10^6)^3", 1, LimitError),
        ("1/2", 0.5, ExactError),
        ("(n - 5)/(n - 5)", 2, UndefinedError),
        ("p * (n - 5)/(n - 5)", 2, UndefinedError),
        ("(n - 500)/(n - 500)", 2, UndefinedError),
        ("(n - 1)/(n - 1) * (1 - 1/(n + 1)^2)", 1, UndefinedError),
    ],
)
def test_refusals(term, start, error):
    with pytest.raises(error):
        conjunctive_limit(term, "n", start)
