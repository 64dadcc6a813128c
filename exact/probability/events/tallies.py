"""Counting conditions as one running total, and the probability that it ends up accepted."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_poly, fmpz

from exact.budget import Meter, require
from exact.numbers.formula import ONE, Number, balanced, product, total
from exact.ttr.counting import Comparison, Condition, comparisons, holds

_WHAT = "the count for this quantifier"
_INSTEAD = "make the noun certain, or use fewer individuals"

# For one individual: outside the restrictor; inside it and the scope; inside it but not the scope.
Chances = tuple[Number, Number, Number]


@dataclass(frozen=True, eq=False)
class Tally:
    """An individual in the restrictor adds `strides[0]` if it is in the scope, else
    `strides[1]`.
    """

    strides: tuple[int, int]
    accepts: Callable[[int], bool]  # for a restrictor that is not empty
    vacuous: bool

    def asks_only_whether_any(self, size: int) -> bool:
        if self.strides not in ((1, 0), (0, 1)) or self.vacuous != self.accepts(0):
            return False
        return all(self.accepts(reached) == self.accepts(1) for reached in range(2, size + 1))


def _slopes(comparison: Comparison, threshold: Fraction) -> tuple[Fraction, Fraction]:
    each = comparison.total + comparison.threshold * threshold
    return comparison.both + each, each


def _direction(slopes: tuple[Fraction, Fraction]) -> tuple[int, int]:
    scale = math.lcm(slopes[0].denominator, slopes[1].denominator)
    inside, outside = int(slopes[0] * scale), int(slopes[1] * scale)
    common = math.gcd(inside, outside) * (1 if (inside, outside) > (0, 0) else -1)
    return inside // common, outside // common


@functools.lru_cache(maxsize=256)
def tally_for(condition: Condition, threshold: Fraction, size: int, certain: bool) -> Tally:
    """The shortest tally that decides a condition on at most `size` individuals."""
    slopes = {part: _slopes(part, threshold) for part in comparisons(condition)}
    # A comparison of the total with 0 has one value for every restrictor that is not empty.
    counting = {
        part: pair
        for part, pair in slopes.items()
        if any(pair) and (part.both or part.threshold or part.constant)
    }
    directions = {_direction(pair) for pair in counting.values()}
    strides = directions.pop() if len(directions) == 1 else (0, 0)
    on_a_line = 0 < abs(strides[0]) + abs(strides[1]) <= (1 if certain else size + 1)
    if not on_a_line:
        strides = (1, 0) if certain else (1, size + 1)

    @functools.cache
    def accepts(reached: int) -> bool:
        def measure(part: Comparison) -> Fraction:
            inside, outside = slopes[part]
            if part not in counting:
                return outside + part.constant
            if on_a_line:
                rate = inside / strides[0] if strides[0] else outside / strides[1]
                return rate * reached + part.constant
            rest, both = (size - reached, reached) if certain else divmod(reached, size + 1)
            return inside * both + outside * rest + part.constant

        return holds(condition, measure)

    return Tally(strides, accepts, holds(condition, lambda part: part.constant))


def accepted_weight(tally: Tally, chances: Sequence[Chances]) -> Number:
    """The weight of acceptance, for individuals that are independent of one another."""
    rational = all(isinstance(chance, fmpq) for triple in chances for chance in triple)
    accepted = (_by_polynomials if rational else _by_recurrence)(tally, chances)
    correction = int(tally.vacuous) - int(tally.accepts(0))
    return (
        accepted + product([triple[0] for triple in chances]) * correction
        if correction
        else accepted
    )


def _by_recurrence(tally: Tally, chances: Sequence[Chances]) -> Number:
    meter = Meter("steps", _WHAT, _INSTEAD)
    weights: dict[int, Number] = {0: ONE}
    for triple in chances:
        meter.spend(20 * len(weights))
        arriving: dict[int, list[Number]] = {}
        for stride, chance in zip((0, *tally.strides), triple):
            for reached, weight in weights.items() if chance != 0 else ():
                arriving.setdefault(reached + stride, []).append(weight * chance)
        weights = {reached: total(parts) for reached, parts in arriving.items()}
    return total(weight for reached, weight in weights.items() if tally.accepts(reached))


def _by_polynomials(tally: Tally, chances: Sequence[Chances]) -> Number:
    """The same recurrence as a product of generating polynomials, which flint does far faster."""
    lowest = min(0, *tally.strides)
    width = max(0, *tally.strides) - lowest
    require("states", width * len(chances), _WHAT, _INSTEAD)
    factors = []
    for triple in chances:
        coefficients: list[Any] = [0] * (width + 1)
        for stride, chance in zip((0, *tally.strides), triple):
            coefficients[stride - lowest] += chance
        factors.append(fmpq_poly(coefficients))
    digits = sum([factor.denom().bit_length() for factor in factors]) * 3 // 10
    require("digits", digits * width * len(chances) // 100, _WHAT, _INSTEAD)
    whole = balanced(fmpq_poly.__mul__, factors)
    numerators = enumerate(whole.numer().coeffs(), lowest * len(chances))
    accepted = sum(
        [weight for reached, weight in numerators if weight and tally.accepts(reached)], fmpz(0)
    )
    return fmpq(accepted, whole.denom())
