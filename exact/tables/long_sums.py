"""Many long sums of fractions at once, over one denominator."""

from __future__ import annotations

from collections.abc import Sequence

from flint import fmpz, fmpz_poly

from exact.budget import require
from exact.numbers.formula import balanced

# A denominator, and the numerator of each sum. A polynomial is flint's vector of integers.
_Node = tuple[fmpz, fmpz_poly]


def over_one_denominator(sums: Sequence[dict[int, int]]) -> tuple[fmpz, list[fmpz]]:
    """Each sum maps denominators to numerators. Sums that share denominators share the gcds."""
    denominators = list({bottom: None for terms in sums for bottom in terms}) or [1]
    digits = sum(map(int.bit_length, denominators)) * 3 // 10
    require("digits", digits // 2, "the exact fraction", "use a smaller α or a smaller model")
    leaves = [
        (fmpz(bottom), fmpz_poly([terms.get(bottom, 0) for terms in sums]))
        for bottom in denominators
    ]
    bottom, tops = balanced(_added, leaves)
    return bottom, [tops[position] for position in range(len(sums))]


def _added(left: _Node, right: _Node) -> _Node:
    common = left[0].gcd(right[0])
    first, second = left[0] // common, right[0] // common
    return first * right[0], left[1] * second + right[1] * first
