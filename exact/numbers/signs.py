"""Exact decisions about numbers: zero or not, the sign of a constant, and its digits."""

from __future__ import annotations

import random
from collections.abc import Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, DecimalException

from flint import arb, fmpq

from exact.budget import require
from exact.errors import LimitError, UndefinedError
from exact.numbers.enclosures import ball_sign, enclosures
from exact.numbers.formula import Formula, Number, symbols_in
from exact.numbers.normal_form import Ring

_PRECISIONS = (64, 256, 2048, 16384)


def vanishes(value: Number) -> bool:
    """Whether the normal form is zero, which proves that the value is zero wherever defined."""
    if isinstance(value, fmpq):
        return value == 0
    return Ring(value).quotient(value)[0].is_zero()


def is_zero(value: Number) -> bool:
    """`vanishes`, but first try to show the opposite cheaply, at one point."""
    if isinstance(value, Formula):
        if value.positive:
            return False
        draw = random.Random(0)
        point = {symbol: arb(draw.randrange(1, 2**20)) / 2**22 for symbol in symbols_in(value)}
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
        try:
            if bits == _PRECISIONS[1] and vanishes(value):
                return 0
        except LimitError:
            pass
    return None


def decimals(values: Sequence[Number], digits: int) -> list[Decimal]:
    """Each constant to so many significant digits, right to within one unit in the last."""
    require("power_digits", digits, "the number of digits", "ask for fewer")
    if symbols := symbols_in(*values):
        names = ", ".join(map(str, symbols))
        raise UndefinedError(f"a formula in {names} has no digits", "substitute values first")
    needed = digits * 10 // 3 + 40
    balls = enclosures(values, needed + 32)
    return [
        _rounded(_sharpened(value, ball, needed), digits)
        for value, ball in zip(values, balls, strict=True)
    ]


def _sharpened(value: Number, ball: arb, needed: int) -> arb:
    for extra in _PRECISIONS:
        if ball.is_finite() and ball.rel_accuracy_bits() >= needed:
            return ball
        if extra == _PRECISIONS[1] and sign(value) == 0:
            return arb(0)
        (ball,) = enclosures([value], needed + 4 * extra)
    raise UndefinedError("cannot certify any digits of this number", "try sympy's N on it")


def _rounded(ball: arb, digits: int) -> Decimal:
    if ball.is_zero():
        return Decimal(0)
    middle, _, exponent = ball.mid_rad_10exp(digits + 10)
    context = Context(prec=digits, Emin=MIN_EMIN, Emax=MAX_EMAX)
    try:
        return context.scaleb(Decimal(int(middle)), int(exponent))
    except DecimalException:
        raise UndefinedError("this number is too far from 1 to write out", "take its log") from None
