"""What arrives as a claim or a region, and the rule that "proved" has a checked certificate."""

import operator
import random
from decimal import Decimal
from fractions import Fraction

import flint
import pytest
import sympy as sp

from exact import ExactError, Model, monotone, prove, thresholds
from exact.errors import UnknownNameError
from exact.prover.certificates import Certificate

R = sp.Rational
a = sp.Symbol("a", positive=True)
p, q, x, y = sp.symbols("p q x y")
NEARLY_ZERO = sp.log(1 + R(1, 10**50))
OPERATORS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


@pytest.mark.parametrize(
    "claim",
    [
        R(7, 10) > 0.7,
        NEARLY_ZERO <= 0,
        sp.Ne(1 / (a - 1), 0),
        a > 0,
        a < 0,
        [x**2 >= 0, a > 0],
        [(x, "==", x), [a < 0]],
        (a < 0) & (x > 1),
        Model({"s : A": 1 - 0.7}).p("A") > R(3, 10),
    ],
)
def test_sympy_s_word_is_not_taken(claim):
    verdict = prove(claim, {x: (0, 1)})
    assert (verdict.status, verdict.certificate) == ("unknown", None)
    assert "triple" in verdict.reason and "triple" in repr(verdict)
    with pytest.raises(ExactError, match="triple"):
        thresholds(claim, x)


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ((R(7, 10), ">", 0.7), "refuted"),
        ((Fraction(7, 10), "=", Decimal("0.7")), "proved"),
        (["70%", "≥", 1 - 0.3], "proved"),
        ((NEARLY_ZERO, "<=", 0), "refuted"),
        ((Model({"s : A": 1 - 0.7}).p("A"), ">", R(3, 10)), "refuted"),
        ([(a, ">", 0), (2**a, ">", 1), x**2 >= 0], "proved"),
        (("a / a", "<", a + 1), "proved"),
        ((Model({"s : A": "a"}).p("A"), "==", a), "proved"),
        (("max(x, 1)", "<", 2), "refuted"),
        (("max(1/2, 1/3)", "==", 0.5), "proved"),
        ((sp.Piecewise((1, x < R(1, 2)), (0, True)), ">", 0), "refuted"),
        ((1 / (a - 1), "!=", 0), "unknown"),
        (((2 * x - 2) / (x - 1), "==", 2), "unknown"),
        (("(2*x - 2) / (x - 1)", "==", 2), "unknown"),
        (("x^-1 * x", "==", 1), "unknown"),
        (("exp(log(x))", "==", x), "unknown"),
        (("sqrt(x)^2", "==", x), "unknown"),
        (("0 * log(x - 1)", "==", 0), "unknown"),
        (("1/0", "==", 0), "unknown"),
        ((sp.Pow(0, 0, evaluate=False), "==", 0), "unknown"),
    ],
)
def test_triples(claim, status):
    verdict = prove(claim, seconds=1)
    assert verdict.status == status and repr(verdict).startswith(status.capitalize())


def test_text_keeps_its_poles_in_monotone():
    assert not monotone("x * x / x", "x", seconds=1)
    assert monotone("x * x / x", "x", {"x": (0, 1)})


@pytest.mark.parametrize(
    "claim",
    [(x, "=>", 1), (x, ">"), (x, ">", None), (x > 1, "==", 1), (a, "<", sp.Symbol("a", real=True))],
)
def test_what_is_not_a_triple(claim):
    with pytest.raises(ExactError):
        prove(claim)


def test_rounded_floats_are_recovered_or_refused():
    assert prove(q / 3 + 0.5 * q < 5 * q / 6, {q: (0, 1)}).status == "refuted"
    assert prove((0.1 * q + 0.2 * q, "==", 3 * q / 10))
    assert prove((1e-20 * a, "<", 0.123456789 * a))
    for side in (q / 3 + 0.123456 * q, q * sp.exp(0.5), 1e-10 * q / 3, sp.Float(1, 3) * q / 3):
        with pytest.raises(ExactError, match="rounded"):
            prove((side, "<", q), {q: (0, 1)})


@pytest.mark.parametrize("seed", range(40))
def test_rounding_never_parts_equal_sides(seed):
    draw = random.Random(seed)
    typed = f"{draw.randint(1, 10 ** draw.randint(1, 7))}e{draw.randint(-12, 3)}"
    fraction = R(draw.randint(1, 99), draw.choice([3, 7, 64, 1001]))
    combine = draw.choice([operator.add, operator.sub, operator.mul, operator.truediv])
    rounded, right = (combine(fraction, kind(typed)) * q for kind in (float, R))
    try:
        assert prove((rounded, "==", right))
    except ExactError as error:
        assert "rounded" in error.message


def test_a_list_is_closed_and_a_tuple_open():
    assert prove(p > 0, {p: [0, 1]}).counterexample == {p: 0}
    assert prove(p < 1, {"p": [0, 1]}).counterexample == {p: 1}
    assert prove(p > 0, {p: (0, 1)}) and prove(p >= 0, {p: [0, sp.oo]})
    assert prove((p, "==", 1), {p: [1, 1]}) and prove(p < 0, {p: (float("-inf"), 0)})
    assert prove((a, ">", 0), {a: [0, 1]}).region == {a: sp.Interval.Lopen(0, 1)}
    for given in ((1, 1), [1, 0], [0, 1, 2], {0, 1}, sp.oo, (sp.oo, 0), sp.FiniteSet(0, 1)):
        with pytest.raises(ExactError):
            prove(p > 0, {p: given})


def test_names_in_where():
    for where in ({"z": (2, 3)}, {y: (2, 3)}, {"X": (2, 3)}):
        with pytest.raises(UnknownNameError, match="no symbol"):
            prove(x * x > 1, where)
    with pytest.raises(UnknownNameError, match="'z'"):
        prove(x * x >= 0, {"z": (2, 3)})
    with pytest.raises(ExactError, match="two ranges"):
        prove(x > 0, {x: (0, 1), "x": (2, 3)})
    shared = {x: (2, 3), "y": (0, 1), q: (0, 1)}
    assert prove(x * x > 1, shared) and prove(x * x > 5, shared).status == "refuted"
    assert prove(x * x >= 0, {q: (0, 1)}) and prove(a > 1, {q: (0, 1)}).status == "refuted"
    with pytest.raises(UnknownNameError, match="did you mean 'a'"):
        prove(a > 1, {sp.Symbol("A"): (2, 3)})


def random_claim(seed):
    draw = random.Random(seed)
    pool = [a, x, a * x, x**2, 2**a, 1 / (1 + a), 1 / (x - R(1, 2)), sp.log(1 + a), NEARLY_ZERO, 1]
    left, right = (
        sum(draw.choice([1, 1, -1, R(1, 2)]) * part for part in draw.sample(pool, count))
        for count in (2, 1)
    )
    right += draw.choice([0, left])
    name = draw.choice(list(OPERATORS))
    return left, name, right, {x: draw.choice([tuple, list])(draw.choice([(0, 1), (1, 2)]))}


@pytest.mark.parametrize("seed", range(80))
def test_proved_always_has_a_certificate_that_the_checker_accepted(seed, monkeypatch):
    left, name, right, where = random_claim(seed)
    where[a] = (0, sp.oo)

    def is_true(point):
        return OPERATORS[name]((left - right).subs(point).evalf(80, maxn=300), 0)

    for claim in ((left, name, right), (str(left), name, right), sp.Rel(left, right, name)):
        verdict = prove(claim, where, seconds=0.1)
        assert bool(verdict) == (verdict.certificate is not None)
        if verdict.status == "refuted":
            named = {str(symbol): value for symbol, value in verdict.counterexample.items()}
            assert not is_true({symbol: named.get(str(symbol), 0) for symbol in (a, x)})
        if verdict:
            assert verdict.certificate.check()
            low, high = where[x]
            places = [low + R(k, 7) for k in (1, 3, 6)] + [low, high] * isinstance(where[x], list)
            assert all(is_true({x: at, a: size}) for at in places for size in (R(1, 99), 3, 50))
            with monkeypatch.context() as patch:
                patch.setattr(Certificate, "check", lambda certificate: False)
                assert prove(claim, where).status == "unknown"


def test_no_answer_depends_on_the_precision_that_others_set():
    def answers():
        found = thresholds((a**a, ">", "3/4"), a), prove(sp.sqrt(2) * x < sp.exp(x), {x: (0, 1)})
        return found[0], found[1].certificate

    expected = answers()
    with flint.ctx.workprec(2):
        assert answers() == expected
        assert flint.ctx.prec == 2
