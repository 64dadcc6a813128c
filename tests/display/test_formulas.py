import random
import re

import pytest
import sympy as sp

from exact import RSA, floats, latex, smoking
from exact.display import as_text
from exact.numbers.bridge import result, to_number
from exact.numbers.results.long_numbers import LongFormula

ALPHA, THETA, EPSILON = SYMBOLS = sp.symbols("alpha theta epsilon", positive=True)
HEARD = "John did not stop smoking"
POINT = {ALPHA: 6, THETA: sp.Rational(2, 5), EPSILON: sp.Rational(1, 20)}
# QGL's listener at that point, by enumeration.
PUBLISHED_TT = sp.Rational(1527331886738635631879, 2646575862495692448156)


def read_back(text, values):
    """What a reader gets from a page: each row's formula at a point, with its names put back."""
    head, _, tail = re.sub(r"\n +", " ", text).partition("\nwhere\n")
    known = {name: sp.sympify(value) for name, value in values.items()}
    for line in reversed(tail.splitlines()):
        name, formula = line.split("  =  ")
        assert name.strip() not in known
        known[name.strip()] = sp.sympify(formula, locals=known)
    return head.splitlines(), lambda formula: sp.sympify(formula, locals=known)


def greek(point):
    return dict(zip("αθε", point.values()))


@pytest.fixture(scope="module")
def worlds():
    return smoking(*SYMBOLS).listener(HEARD).marginal("world")


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        (1 / (2 * (1 + 2 / 2**ALPHA)), "2**alpha/(2*2**alpha + 4)"),
        (1 / (1 + 2**-ALPHA), "2**alpha/(2**alpha + 1)"),
        (1 / (2**ALPHA * (1 + 2**-ALPHA + 3**-ALPHA)), "3**alpha/(2**alpha + 3**alpha + 6**alpha)"),
        (1 / (1 + sp.Rational(2, 3) ** ALPHA), "3**alpha/(2**alpha + 3**alpha)"),
        (1 / (1 + THETA**-ALPHA), "theta**alpha/(theta**alpha + 1)"),
        (1 / (1 + sp.exp(-ALPHA * THETA)), "1/(1 + exp(-alpha*theta))"),
    ],
)
def test_a_denominator_has_no_negative_exponent(written, printed):
    assert str(result(to_number(written))) == printed


@pytest.mark.parametrize("seed", range(40))
def test_clearing_exponents_keeps_the_value(seed):
    pick = random.Random(seed).choice
    bases = [*map(sp.Rational, ("2", "6", "1/2", "2/3", "9/4", "1/12")), THETA, 1 + THETA]
    exponents = [ALPHA, -ALPHA, 2 * ALPHA, -ALPHA / 2, 1 - ALPHA, -9 * ALPHA, ALPHA * THETA]

    def formula(depth):
        if not depth:
            return pick([1, 3, sp.Rational(1, 2), THETA]) * pick(bases) ** pick(exponents)
        left, right = formula(depth - 1), formula(depth - 1) + formula(0)
        return pick([left / right, left + right, left * right, left * right ** pick(exponents[:4])])

    written, point = formula(pick([1, 2, 3])), {ALPHA: sp.Rational(7, 5), THETA: sp.Rational(3, 7)}
    ratio = result(to_number(written)).doit() / written
    assert abs(ratio.evalf(40, subs=point) - 1) < 1e-30


def test_large_whole_bases_do_not_overflow_in_floats():
    value = result(to_number(1 / (1 + sp.Rational(2, 3) ** ALPHA + 2**-ALPHA)))
    assert floats.vectorise(value, ALPHA)(3000.0) == pytest.approx(1)


def test_the_symbolic_posterior_fits_half_a_page(worlds):
    lines = repr(worlds).splitlines()
    assert len(lines) <= 20 and max(map(len, lines)) <= 100
    assert "**(-" not in repr(worlds) and "..." not in repr(worlds)


def test_the_named_parts_of_a_distribution_give_it_back(worlds):
    rows, value = read_back(repr(worlds), greek(POINT))
    weights = {row[:2]: value(row[2:].strip()) for row in rows[2:]}
    assert weights["TT"] / sum(weights.values()) == PUBLISHED_TT


def test_the_named_parts_of_one_value_give_it_back(worlds):
    (row,), value = read_back(as_text(worlds["TT"]), greek(POINT))
    assert len(row) < 30 and value(row) == PUBLISHED_TT


def test_a_long_formula_shows_its_parts_at_the_prompt():
    def game(alpha, theta):
        meanings = {"none": [0], "some": [1, 2, 3], "most": [2, 3], "all": [3]}
        model = RSA({0: 1, 1: theta, 2: 2, 3: 1}, meanings, alpha=alpha)
        return model.listener("some", depth=3)[1]

    long = game(ALPHA, THETA)
    assert isinstance(long, LongFormula) and "where" in long._repr_latex_()
    (row,), value = read_back(repr(long), {"α": 2, "θ": 3})
    assert value(row) == game(2, 3)


def test_latex_defines_the_names_that_the_text_has(worlds):
    for shown in (worlds, worlds["TT"]):
        names = re.findall(r"^([AZ])(\d+) +=", as_text(shown), re.MULTILINE)
        assert names and re.findall(r"([AZ])_\{(\d+)\} & = &", latex(shown)) == names
        assert set(re.findall(r"([AZ])_\{(\d+)\}", latex(shown))) == set(names)


def test_a_name_is_never_one_of_the_users_symbols():
    a, z, q = sp.symbols("A1 Z1 q")
    shared = a * z + a**2 * q + z**3 * q + 1
    written = sum((q + n) ** n / shared**n for n in range(1, 5))
    text = as_text(written)
    (row,), value = read_back(text, {"A1": 2, "Z1": 3, "q": 5})
    assert "where" in text and value(row) == written.subs({a: 2, z: 3, q: 5})


def test_short_formulas_have_no_named_parts():
    heard = RSA([1, 2], {"some": [1, 2], "all": [2]}, alpha=ALPHA).listener("some")
    assert repr(heard).split("\n")[1:] == ["1      (2**α + 1)/(2**α + 2)", "2      1/(2**α + 2)"]
