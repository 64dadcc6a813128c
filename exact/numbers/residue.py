"""What a float means: the decimal that it prints as, unless that is the residue of arithmetic."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

# How far the number that is meant may lie from its float, beyond the float's own rounding.
RESIDUE = 4e-16
_PLACES, _DENOMINATOR = 8, 10_000


def _tolerance(size: Any) -> Any:
    # Above 1 a float's own spacing passes the residue, and 100 / 3 would be missed.
    return RESIDUE * np.clip(size, 1, _DENOMINATOR)


def meant(value: float) -> Fraction:
    """`1 - 0.9993` is 7/10000 and `1 / 3` is 1/3, but `0.3333333` and `5e-17` are as typed."""
    typed = Fraction(Decimal(repr(value)))
    if 10**_PLACES % typed.denominator == 0:
        return typed
    held, tolerance = Fraction(value), Fraction(_tolerance(abs(value)))
    for near in (round(held, _PLACES), held.limit_denominator(_DENOMINATOR)):
        if near and abs(near - held) <= tolerance:
            return near
    return typed


def may_have_residue(values: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """A quick sieve over finite floats. Where it is false, `meant` gives the decimal as typed."""
    size = np.minimum(np.abs(values), 1e15)
    tolerance = 2 * _tolerance(size) + size * 2.0**-50
    gap = np.abs(np.round(size, _PLACES) - size)
    found: np.ndarray[Any, Any] = (gap <= tolerance) & ((gap > 0) | (size > 1e6))
    # So near a fraction is a convergent of the continued fraction, whose denominators double.
    left = np.flatnonzero((gap > tolerance) & (size > 0.5 / _DENOMINATOR))
    rest = size[left] - np.round(size[left])
    before, bottom = np.zeros(len(left)), np.ones(len(left))
    while len(left):
        rest = 1 / rest
        step = np.round(rest)
        before, bottom, rest = bottom, step * bottom + before, rest - step
        multiple = size[left] * bottom
        is_near = np.abs(multiple - np.round(multiple)) <= tolerance[left] * np.abs(bottom)
        is_small = np.abs(bottom) <= _DENOMINATOR
        found[left[is_near & is_small]] = True
        going = np.flatnonzero(is_small & ~is_near & (rest != 0))
        left, before, bottom, rest = left[going], before[going], bottom[going], rest[going]
    return found
