"""Which of many floats may be the residue of arithmetic, so that the rest are read in bulk."""

from __future__ import annotations

import numpy as np

from exact.numbers.residue import DENOMINATOR, PLACES, RESIDUE
from exact.tables.cells import Array


def may_have_residue(values: Array) -> Array:
    """A quick sieve over finite floats. Where it is false, `meant` gives the decimal as typed."""
    size: Array = np.minimum(np.abs(values), 1e15)
    tolerance: Array = 2 * RESIDUE * np.clip(size, 1, DENOMINATOR) + size * 2.0**-50
    gap = np.abs(np.round(size, PLACES) - size)
    found: Array = (gap <= tolerance) & ((gap > 0) | (size > 1e6))
    # So near a fraction is a convergent of the continued fraction, whose denominators double.
    left = np.flatnonzero((gap > tolerance) & (size > 0.5 / DENOMINATOR))
    rest: Array = size[left] - np.round(size[left])
    before: Array = np.zeros(len(left))
    bottom: Array = np.ones(len(left))
    while len(left):
        rest = 1 / rest
        step = np.round(rest)
        before, bottom, rest = bottom, step * bottom + before, rest - step
        multiple = size[left] * bottom
        is_near = np.abs(multiple - np.round(multiple)) <= tolerance[left] * np.abs(bottom)
        is_small = np.abs(bottom) <= DENOMINATOR
        found[left[is_near & is_small]] = True
        going = np.flatnonzero(is_small & ~is_near & (rest != 0))
        left, before, bottom, rest = left[going], before[going], bottom[going], rest[going]
    return found
