"""The distribution that meets some linear equations and is nearest to a given one.

Nearest means the least Σ (p − q)² / q. That is strictly convex, so there is one answer however the
equations are ordered; and unlike that of greatest entropy, the answer is rational.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from flint import fmpq, fmpq_mat

from exact.budget import Meter
from exact.errors import ModelError
from exact.numbers.algebra.simplifying import tidied
from exact.numbers.formula import ZERO, Number, total
from exact.numbers.signs import is_zero

_MOST_WITH_SYMBOLS = 7


def too_symbolic() -> ModelError:
    message = "cannot find a formula for the joint of these overlapping rows"
    return ModelError(message, "substitute values for their symbols first")


class Equations:
    """For each equation, the weights of the `columns` that are true at its place have a sum."""

    def __init__(self, columns: Sequence[Sequence[bool]]) -> None:
        self._members = [[at for at, holds in enumerate(row) if holds] for row in zip(*columns)]
        reduced, rank = fmpq_mat([list(map(int, column)) for column in columns]).rref()
        self._kept = [
            next(at for at in range(reduced.ncols()) if reduced[row, at]) for row in range(rank)
        ]
        self._columns = [[int(column[at]) for at in self._kept] for column in columns]
        self.has_one_solution = rank == len(columns)

    def are_met(self, weights: Sequence[Number], sums: Sequence[Number]) -> bool:
        return all(
            is_zero(total([weights[at] for at in members]) - wanted)
            for members, wanted in zip(self._members, sums)
        )

    @cached_property
    def _inverse(self) -> list[list[tuple[int, fmpq]]]:
        rows = fmpq_mat(self._columns).transpose().inv().tolist()
        return [[(at, entry) for at, entry in zip(self._kept, row) if entry] for row in rows]

    def nearest(
        self, start: Sequence[Number], sums: Sequence[Number], divisors: list[Number]
    ) -> list[Number] | None:
        """The weights, or None. The caller checks their signs, on which symbols may bear."""
        wanted = [sums[at] for at in self._kept]
        found: list[Number] | None
        if self.has_one_solution:
            found = [total([sums[at] * entry for at, entry in row]) for row in self._inverse]
        elif all(isinstance(value, fmpq) for value in (*start, *wanted)):
            found = _nearest_rationals(self._columns, start, wanted)
        else:
            found = _nearest_formulas(self._columns, start, wanted, divisors)
        is_checked = len(self._kept) == len(sums)
        return found if found and (is_checked or self.are_met(found, sums)) else None


def _nearest_rationals(columns: list[list[int]], start: Any, sums: Any) -> list[Number] | None:
    """Goldfarb and Idnani's dual method: hold one negative weight after another at 0.

    A weight is its start times its score, unless it is held; and then its score is at most 0.
    """
    meter = Meter("steps", "the joint of one situation", "record fewer overlapping types for it")
    matrix, size = fmpq_mat(columns), len(sums)
    scaled = fmpq_mat([[entry * weight for entry in row] for row, weight in zip(columns, start)])
    gram = matrix.transpose() * scaled
    scores = (matrix * gram.solve(fmpq_mat(size, 1, sums))).entries()
    held: set[int] = set()

    def share(at: int) -> Any:
        return fmpq_mat(size, 1, columns[at]) * fmpq_mat(1, size, columns[at]) * start[at]

    while negative := [
        (score, at) for at, score in enumerate(scores) if score < 0 and at not in held
    ]:
        lack, chosen = min(negative)
        while chosen not in held:
            meter.spend(len(columns) + size * size)
            push = fmpq_mat(size, 1, columns[chosen]) * -start[chosen]
            slopes = (matrix * gram.solve(push)).entries()
            stops = [(-scores[at] / slopes[at], 1, at) for at in held if slopes[at] > 0]
            if (gain := 1 + slopes[chosen]) > 0:
                stops.append((-lack / gain, 0, chosen))
            if not stops:
                return None
            length, _, stopped = min(stops)
            scores = [score + length * slope for score, slope in zip(scores, slopes)]
            lack += length * gain
            gram = gram - share(stopped) if stopped == chosen else gram + share(stopped)
            held ^= {stopped}
    return [ZERO if at in held else score * start[at] for at, score in enumerate(scores)]


def _nearest_formulas(
    columns: list[list[int]], start: Sequence[Number], sums: list[Number], divisors: list[Number]
) -> list[Number]:
    """The same where no weight is held, by Gaussian elimination."""
    places = range(len(sums))
    if len(sums) > _MOST_WITH_SYMBOLS:
        raise too_symbolic()
    rows = [
        [tidied(total(q for q, a in zip(start, columns) if a[i] and a[j])) for j in places]
        + [value]
        for i, value in enumerate(sums)
    ]
    for at in places:
        divisors.append(rows[at][at])
        pivot = [tidied(entry / rows[at][at]) for entry in rows[at]]
        rows = [[tidied(a - row[at] * b) for a, b in zip(row, pivot)] for row in rows]
        rows[at] = pivot
    return [
        tidied(weight * total(row[-1] for row, entry in zip(rows, column) if entry))
        for weight, column in zip(start, columns)
    ]
