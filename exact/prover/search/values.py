"""The values and signs of formulas at single points."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import sympy as sp
from flint import fmpq

from exact.budget import limits
from exact.errors import ExactError, UndefinedError
from exact.numbers.algebra.normal_form import Ring
from exact.numbers.enclosures import ball_sign, enclosures
from exact.numbers.formula import Atom, Formula, Number
from exact.numbers.powers import power
from exact.numbers.signs import sign
from exact.prover.boxes import Span
from exact.prover.formulas import value_of
from exact.prover.translation import Translation

Point = Mapping[sp.Symbol, Number]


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
    found = value_of(Translation().number(value), {str(name): at for name, at in point.items()})
    if found is None:
        raise UndefinedError("the formula is undefined at this point")
    return found


def exact_roots(factor: Number, span: Span) -> Iterator[Number]:
    """The points where a linear or quadratic polynomial in one symbol is zero."""
    if not isinstance(factor, Formula):
        return
    ring = Ring(factor)
    top, _ = ring.quotient(factor)
    match ring.generators:
        case [Atom(expr=sp.Symbol())] if top.total_degree() <= 2:
            c, b, a = (top.to_dict().get((degree,), fmpq(0)) for degree in range(3))
            roots: list[Number] = [-c / b] if not a else []
            if a and b * b >= 4 * a * c:
                roots = [
                    (side * power(b * b - 4 * a * c, fmpq(1, 2)) - b) / (2 * a) for side in (1, -1)
                ]
            yield from (root for root in roots if is_inside(root, span))


def is_inside(value: Number, span: Span) -> bool:
    if span.is_point:
        return sign(value - span.middle()) == 0
    return (span.low is None or sign(value - span.low) == 1) and (
        span.high is None or sign(span.high - value) == 1
    )
