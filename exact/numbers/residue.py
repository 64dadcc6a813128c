"""What a float means: the decimal that it prints as, unless that is the residue of arithmetic."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction

# How far the number that is meant may lie from its float, beyond the float's own rounding.
RESIDUE = 4e-16
PLACES, DENOMINATOR = 8, 10_000


def meant(value: float) -> Fraction:
    """`1 - 0.9993` is 7/10000 and `1 / 3` is 1/3, but `0.3333333` and `5e-17` are as typed."""
    typed = Fraction(Decimal(repr(value)))
    if 10**PLACES % typed.denominator == 0:
        return typed
    # Above 1 a float's own spacing passes the residue, and 100 / 3 would be missed.
    held, tolerance = Fraction(value), Fraction(RESIDUE * min(max(abs(value), 1), DENOMINATOR))
    for near in (round(held, PLACES), held.limit_denominator(DENOMINATOR)):
        if near and abs(near - held) <= tolerance:
            return near
    return typed
