"""Exact decisions about numbers: zero or not, the sign of a constant, and its digits."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from contextlib import suppress
from decimal import MAX_EMAX, MIN_EMIN, MIN_ETINY, Context, Decimal

from flint import arb, fmpq

from exact.budget import require
from exact.errors import LimitError, UndefinedError
from exact.numbers.algebra.normal_form import Ring
from exact.numbers.algebra.rewriting import opened, sources_in
from exact.numbers.enclosures import ROUGH, ball_sign, enclosures
from exact.numbers.formula import ZERO, Formula, Log, Number, Product, Sum, symbols_in

_PRECISIONS = (64, 256, 2048, 16384)
_SPARE_BITS = (32, 256, 1024, 4096, 16384, 65536)
# Stands for any positive number that is smaller still.
TINIEST = Decimal((0, (1,), MIN_ETINY))


def vanishes(value: Number) -> bool:
    """Whether the normal form is zero, which proves that the value is zero wherever defined."""
    (value,) = opened([value], constants=True).values
    if isinstance(value, fmpq):
        return value == 0
    return Ring(value).quotient(value)[0].is_zero()


def is_zero(value: Number) -> bool:
    """`vanishes`, but first try to show the opposite cheaply, at one point."""
    if isinstance(value, fmpq):
        return value == 0
    (value,) = opened([value]).values
    if isinstance(value, Formula):
        if value.positive:
            return False
        draw = random.Random(0)
        point = {symbol: arb(draw.randrange(1, 2**20) / 2**22) for symbol in symbols_in(value)}
        if ball_sign(enclosures([value], 128, point)[0]):
            return False
    return vanishes(value)


def sign(value: Number) -> int | None:
    """The sign, where shape or certified evaluation settles it for all values of the symbols."""
    if isinstance(value, fmpq):
        return (value > 0) - (value < 0)
    if value.positive:
        return 1
    if not value.constant:
        opposite = -value
        return -1 if isinstance(opposite, Formula) and opposite.positive else None
    for bits in _PRECISIONS:
        if (found := ball_sign(enclosures([value], bits)[0])) is not None:
            return found
        if bits == _PRECISIONS[1] and (found := _sign_by_parts(value)) is not None:
            return found
        with suppress(LimitError):
            if bits == _PRECISIONS[2] and value.lazy:
                return sign(opened([value], constants=True).values[0])
            if bits == _PRECISIONS[1] and not value.lazy and vanishes(value):
                return 0
    return None


def _sign_by_parts(value: Formula) -> int | None:
    """For a constant that is too near 0 for a ball, such as the logarithm of 1 − 10**-9000."""
    if isinstance(value, Log):
        return sign(value.argument - 1)
    if isinstance(value, Sum) and len(value.terms) <= 100:
        signs = {sign(by) * (sign(term) or 0) for term, by in value.terms.items()}  # type: ignore[operator]
        signs |= {sign(value.offset) or 0} - {0}
        return signs.pop() or None if len(signs) == 1 else None
    if isinstance(value, Product):
        return math.prod((sign(part) or 0) ** abs(by) for part, by in value.factors.items()) or None
    return None


def decimals(values: Sequence[Number], digits: int) -> list[Decimal]:
    """Each constant to so many significant digits, right to within one unit in the last."""
    require("power_digits", digits, "the number of digits", "ask for fewer")
    if symbols := symbols_in(*values):
        names = ", ".join(map(str, symbols))
        raise UndefinedError(f"a formula in {names} has no digits", "substitute values first")
    return [_rounded(ball, digits) for ball in accurate(values, digits * 10 // 3 + 3)]


def accurate(values: Sequence[Number], needed: int) -> list[arb]:
    """A ball for each constant, with at least so many of its bits right."""
    # Spare bits make the rounding right nearly always, but a table's floats have few to spare.
    attempts = [(ROUGH, needed)] * (needed < ROUGH - 8 and bool(sources_in(*values)))
    attempts += [(needed + 40 + extra, needed + 37) for extra in _SPARE_BITS]
    found: dict[int, arb] = {}
    left = dict(enumerate(values))
    for bits, accuracy in attempts:
        if bits == needed + 40 + _SPARE_BITS[3]:  # no ball around 0 has any digits
            left = {at: ZERO if sign(value) == 0 else value for at, value in left.items()}
        for at, ball in zip(list(left), enclosures(list(left.values()), bits), strict=True):
            if ball.is_finite() and ball.rel_accuracy_bits() >= accuracy:
                found[at] = ball
                del left[at]
        if not left:
            return [found[at] for at in range(len(values))]
    if sources_in(*left.values()):
        return accurate(opened(values, constants=True).values, needed)
    raise UndefinedError("cannot certify any digits of this number", "try sympy's N on it")


def glimpse(value: Number) -> Decimal | None:
    """Eight digits to show; None if all that comes quickly is that it is very near 0."""
    for bits in (ROUGH, 128, 512, 2048):
        (ball,) = enclosures([value], bits)
        if ball.is_finite() and ball.rel_accuracy_bits() >= 30:
            return _rounded(ball, 8)
    return None if abs(ball) < fmpq(1, 10**100) else decimals([value], 8)[0]


def _rounded(ball: arb, digits: int) -> Decimal:
    if ball.is_zero():
        return Decimal(0)
    # Rounding first to what is known lets a tie, such as 1/8 to two digits, go one way always.
    known = min(digits + 10, max(digits + 4, ball.rel_accuracy_bits() * 3 // 10))
    middle, _, exponent = ball.mid().mid_rad_10exp(known + 10)
    number = Decimal(int(middle))
    for places in (known, digits):
        number = Context(prec=places, Emin=MIN_EMIN, Emax=MAX_EMAX).plus(number)
    negative, figures, shift = number.as_tuple()
    power = int(shift) + int(exponent)
    if power + digits > MAX_EMAX:
        raise UndefinedError("this number is too large to write out", "take its log")
    if power < MIN_ETINY:
        return TINIEST.copy_sign(number)
    return Decimal((negative, figures, power))
