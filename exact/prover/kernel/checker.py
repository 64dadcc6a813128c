"""The only code that can say "proved". It trusts no certificate, and does not search."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import sympy as sp
from flint import fmpq

from exact.errors import ExactError
from exact.numbers.enclosures import ball_sign
from exact.numbers.formula import Formula, Number, atom, product, raised, symbols_in
from exact.numbers.rewriting import at_point, derivative
from exact.numbers.signs import sign, vanishes
from exact.prover.boxes import Box, Span, ball_over, faces, goals_on, interval_of
from exact.prover.claims import (
    NEGATIVE,
    NULL,
    POSITIVE,
    Signs,
    conditions_in,
    statement_of,
)
from exact.prover.kernel.coefficient_signs import coefficient_sign, coefficients_in, evident_sign
from exact.prover.kernel.exponentials import dominant_sign, taylor_sign
from exact.prover.kernel.steps import (
    Coefficients,
    Dominance,
    Enclosure,
    Evident,
    Factors,
    Identity,
    Move,
    Slope,
    Split,
    Step,
    Taylor,
    Terms,
)

ANY = POSITIVE | NULL | NEGATIVE


@dataclass(frozen=True)
class Certificate:
    """Some relations, a region, and one step for each goal on each face of the region."""

    relations: tuple[Any, ...]
    region: dict[sp.Symbol, Any]
    steps: tuple[Step, ...]

    def check(self) -> bool:
        """Whether the steps show that the relations hold, and are defined, all over the region."""
        try:
            statement = statement_of(list(self.relations))
            region = {symbol: interval_of(symbol, own) for symbol, own in self.region.items()}
            tasks = [(goal, box) for box in faces(region) for goal in goals_on(self.relations, box)]
            return (
                len(tasks) == len(self.steps)
                and statement.unsupported is None
                and all(
                    signs(goal.value, box, step) <= goal.allowed
                    for (goal, box), step in zip(tasks, self.steps)
                )
            )
        except (ExactError, KeyError):
            return False


def settled(value: Number, box: Box) -> tuple[Number, Box]:
    """The formula with each symbol that has one value replaced, and the box of those that
    remain.
    """
    value = at_point(
        value, {symbol: span.middle() for symbol, span in box.items() if span.is_point}
    )
    return value, {symbol: box[symbol] for symbol in symbols_in(value)}


def _only(found: int | None) -> Signs:
    return ANY if found is None else frozenset({found})


def _sum_signs(parts: list[Signs]) -> Signs:
    """The signs of a combination with positive weights."""
    union = frozenset().union(*parts)
    if POSITIVE | NEGATIVE <= union:
        return ANY
    return union - NULL if any(0 not in part for part in parts) else union | NULL


def signs(value: Number, box: Box, step: Step) -> Signs:
    """The signs that a formula may take on a box, so far as a step shows."""
    if isinstance(step, Enclosure):
        return _only(ball_sign(ball_over(value, box, step.bits)))
    value, box = settled(value, box)
    if isinstance(value, fmpq):
        return _only(sign(value))
    match step:
        case Identity() if vanishes(value):
            return NULL
        case Evident():
            return _only(evident_sign(value, box))
        case Coefficients(ordered, lift):
            return _only(coefficient_sign(value, box, ordered, lift))
        case Taylor(bits) | Dominance(bits) if len(box) == 1:
            ((symbol, span),) = box.items()
            rule = taylor_sign if isinstance(step, Taylor) else dominant_sign
            return _only(rule(value, symbol, span, bits))
        case Terms(symbol, parts):
            coefficients = coefficients_in(value, box, symbol)
            if coefficients and len(coefficients) == len(parts):
                return _sum_signs([signs(c, box, part) for c, part in zip(coefficients, parts)])
        case Factors():
            return _product_signs(value, box, step)
        case Split(symbol, point, below, at, above) if box[symbol].contains(point):
            low, high = box[symbol]
            return (
                signs(value, {**box, symbol: Span(low, point)}, below)
                | signs(value, {**box, symbol: Span(point, point)}, at)
                | signs(value, {**box, symbol: Span(point, high)}, above)
            )
        case Slope(symbol, from_low, at_end, slope):
            if (face := continuous_face(value, box, symbol, from_low)) is not None:
                inward = derivative(value, symbol) * (1 if from_low else -1)
                return _sum_signs([signs(value, face, at_end), signs(inward, box, slope)])
        case Move(symbol, origin, upward, inner):
            return signs(*moved(value, box, symbol, origin, upward), inner)
    return ANY


def _product_signs(value: Formula, box: Box, step: Factors) -> Signs:
    claimed = product([step.content, *(raised(factor, count) for factor, count, _ in step.factors)])
    if not vanishes(value - claimed):
        return ANY
    result = _only(sign(step.content))
    known = {(goal.value, goal.allowed) for goal in conditions_in(value)}
    for factor, count, proof in step.factors:
        own = ANY if proof is None else signs(factor, box, proof)
        # A factor of our own making must be defined wherever the formula is.
        needed = {(goal.value, goal.allowed) for goal in conditions_in(factor)}
        defined = needed <= known or _is_defined(factor, box)
        if not defined or (count < 0 and 0 in own):
            return ANY
        result = frozenset(a * b ** abs(count) for a in result for b in own)
    return result


def _is_defined(value: Number, box: Box) -> bool:
    return all(
        evident_sign(*settled(goal.value, box)) in goal.allowed for goal in conditions_in(value)
    )


def continuous_face(value: Number, box: Box, symbol: sp.Symbol, low: bool) -> Box | None:
    """One end of the box, if the formula is evidently continuous up to it."""
    end = box[symbol].low if low else box[symbol].high
    if end is None:
        return None
    face = {**box, symbol: Span(end, end)}
    return face if _is_defined(value, face) else None


def moved(
    value: Number, box: Box, symbol: sp.Symbol, origin: fmpq, upward: bool
) -> tuple[Number, Box]:
    name = f"{symbol.name}'"
    while any(other.name == name for other in box):
        name += "'"
    fresh, side = sp.Symbol(name), 1 if upward else -1  # with none of the old one's assumptions
    span = Span(*[None if end is None else (end - origin) * side for end in box[symbol]][::side])
    rest = {other: own for other, own in box.items() if other != symbol}
    return at_point(value, {symbol: atom(fresh) * side + origin}), {**rest, fresh: span}
