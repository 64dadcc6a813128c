"""Trying a claim at single points. This can refute it, and never prove it."""

from __future__ import annotations

import random
from collections.abc import Iterator
from typing import Any

import sympy as sp
from flint import fmpq

from exact.budget import limits
from exact.errors import ExactError, UndefinedError
from exact.numbers.bridge import to_sympy
from exact.numbers.enclosures import ball_sign, enclosures
from exact.numbers.formula import Atom, Formula, Number
from exact.numbers.powers import power
from exact.numbers.rewriting import rewritten
from exact.numbers.signs import sign
from exact.prover.boxes import Box, Span
from exact.prover.claims import RELATIONS, Goal, Point, side_of
from exact.prover.kernel.coefficient_signs import normal_form


def sign_at(value: Number, point: Point) -> int | None:
    """The certified sign at a point; None if it is undefined there, or cannot be told."""
    heights = (at.height_bits() for at in point.values() if isinstance(at, fmpq))
    for bits in (128, 1024 + 4 * max(heights, default=0)):
        balls = dict(zip(point, enclosures(list(point.values()), bits)))
        if found := ball_sign(enclosures([value], bits, balls)[0]):
            return found
    try:
        with limits(power_digits=2000):  # one far-off point is not worth a long wait
            return sign(value_at(value, point))
    except ExactError:
        return None


def value_at(value: Number, point: Point) -> Number:
    """The exact value. Our own signs choose among cases, where sympy would compare floats."""

    def at(expr: sp.Expr) -> Number:
        side = side_of(expr)
        if not all(_is_met(condition, point) for condition in side.conditions):
            raise UndefinedError("a case is undefined at this point")
        return value_at(side.value, point)

    def compared(left: Number, right: Number) -> int:
        if (found := sign(left - right)) is None:
            raise UndefinedError("cannot tell which case holds at this point")
        return found

    def holds(test: Any) -> bool:
        if isinstance(test, sp.Rel):
            return compared(at(test.lhs), at(test.rhs)) in RELATIONS[test.rel_op]
        if isinstance(test, sp.And | sp.Or):
            return (all if isinstance(test, sp.And) else any)(map(holds, test.args))
        if test is not sp.true:
            raise UndefinedError("cannot tell which case holds at this point")
        return True

    def replace(leaf: Atom) -> Number:
        expr = leaf.expr
        if isinstance(expr, sp.Max | sp.Min):
            best, *others = map(at, expr.args)
            for other in others:
                if compared(other, best) == (1 if isinstance(expr, sp.Max) else -1):
                    best = other
            return best
        if isinstance(expr, sp.Abs):
            return (inner := at(expr.args[0])) * compared(inner, fmpq(0))
        if isinstance(expr, sp.Piecewise):
            return next((at(case) for case, test in expr.args if holds(test)), leaf)
        return point.get(expr, leaf)

    return rewritten([value], replace)[0]


def _is_met(condition: Goal, point: Point) -> bool:
    return sign_at(condition.value, point) in condition.allowed


def centre(box: Box) -> Point:
    return {symbol: span.middle() for symbol, span in box.items()}


def samples(box: Box, count: int) -> Iterator[Point]:
    """The centre, and then seeded points that go further and further toward the ends."""
    yield centre(box)
    draw = random.Random(0)
    for number in range(count):
        yield {symbol: _drawn(span, draw, 3 + number // 20) for symbol, span in box.items()}


def _drawn(span: Span, draw: random.Random, depth: int) -> fmpq:
    leaning = draw.choice((0.05, 0.5, 0.95))
    for _ in range(draw.randint(0, min(depth, 40))):
        middle = span.middle()
        span = Span(span.low, middle) if draw.random() < leaning else Span(middle, span.high)
    return span.middle()


def exact_roots(factor: Number, box: Box) -> Iterator[Point]:
    """The points where a linear or quadratic polynomial in one symbol is zero."""
    if not isinstance(factor, Formula):
        return
    ring, top, _ = normal_form(factor)
    match ring.generators:
        case [Atom(expr=sp.Symbol() as symbol)] if top.total_degree() <= 2:
            c, b, a = (top.to_dict().get((degree,), fmpq(0)) for degree in range(3))
            roots: list[Number] = [-c / b] if not a else []
            if a and b * b >= 4 * a * c:
                roots = [
                    (side * power(b * b - 4 * a * c, fmpq(1, 2)) - b) / (2 * a) for side in (1, -1)
                ]
            yield from ({symbol: root} for root in roots if is_inside(root, box[symbol]))


def is_inside(value: Number, span: Span) -> bool:
    if span.is_point:
        return sign(value - span.middle()) == 0
    return (span.low is None or sign(value - span.low) == 1) and (
        span.high is None or sign(span.high - value) == 1
    )


def _fits(symbol: sp.Symbol, value: Number) -> bool:
    number = to_sympy(value)
    return all(
        getattr(number, f"is_{fact}") == wanted for fact, wanted in symbol.assumptions0.items()
    )


def counterexample(goals: list[Goal], box: Box, partial: Point) -> Point | None:
    """A point of the box, near `partial`, at which the claim is defined and certainly false."""
    missing = box.keys() - partial.keys()
    for filler in samples(box, 4 if missing else 0):
        for rounding in (
            (fmpq.floor, fmpq.ceil) if any(symbol.is_integer for symbol in box) else (None,)
        ):
            point = {symbol: partial.get(symbol, value) for symbol, value in filler.items()}
            for symbol, value in point.items():
                if rounding and symbol.is_integer and isinstance(value, fmpq):
                    point[symbol] = fmpq(rounding(value))
            if _refutes(goals, box, point):
                return point
    return None


def _refutes(goals: list[Goal], box: Box, point: Point) -> bool:
    main = (goal for goal in goals if not goal.is_condition)
    return (
        any(sign_at(goal.value, point) not in (None, *goal.allowed) for goal in main)
        and all(
            is_inside(value, box[symbol]) and _fits(symbol, value)
            for symbol, value in point.items()
        )
        and all(_is_met(goal, point) for goal in goals if goal.is_condition)
    )
