"""Certified evaluation: a ball that is sure to hold the true value."""

from __future__ import annotations

import math
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import cast

import sympy as sp
from flint import arb, ctx, fmpq

from exact.numbers.formula import (
    Atom,
    Deferred,
    Formula,
    Log,
    Number,
    Power,
    Product,
    Sum,
    inside_out,
)
from exact.numbers.powers import E

# At this precision a table may answer from bounded floats. The prover always asks for more.
ROUGH = 53
_PRECISION = threading.RLock()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """All arithmetic on balls goes inside this: flint has one precision for the whole process."""
    with _PRECISION, ctx.workprec(bits):
        yield


def enclosures(
    values: Sequence[Number], bits: int, point: Mapping[sp.Symbol, arb] | None = None
) -> list[arb]:
    """A ball for each value. It is not finite where the value is undefined or unknown."""
    done: dict[Formula, arb] = {}

    def ball(value: Number) -> arb:
        return done[value] if isinstance(value, Formula) else arb(value)

    with precision(bits):
        for formula in inside_out(*values):
            match formula:
                case Sum():
                    terms = (done[term] * by for term, by in formula.terms.items())
                    result = sum(terms, arb(formula.offset))
                case Product():
                    factors = (_raised(done[part], by) for part, by in formula.factors.items())
                    result = math.prod(factors, start=arb(1))
                case Power() if formula.base is E:
                    result = ball(formula.exponent).exp()
                case Power():
                    result = (ball(formula.base).log() * ball(formula.exponent)).exp()
                case Log():
                    result = ball(formula.argument).log()
                case Deferred() if formula.constant:
                    result = formula.source.enclosure(formula.index, bits)
                case Atom():
                    result = _leaf(formula.expr, point or {}, bits)
            done[formula] = result
        return [ball(value) for value in values]


def _raised(ball: arb, exponent: int) -> arb:
    # arb's own power gives up on a ball around 0, even with a whole exponent.
    if exponent > 0 and ball.contains(0):
        return arb(0, (ball.abs_upper() ** exponent).upper())
    return ball**exponent


def _leaf(expr: sp.Expr, point: Mapping[sp.Symbol, arb], bits: int) -> arb:
    if hasattr(expr, "enclosure"):  # an infinite product
        return cast(arb, expr.enclosure(bits))
    if expr is sp.E:
        return arb.const_e()
    return arb.pi() if expr is sp.pi else point.get(expr, arb.nan())


def ball_sign(ball: arb) -> int | None:
    return 1 if ball > 0 else -1 if ball < 0 else 0 if ball.is_zero() else None


def rational_bounds(ball: arb) -> tuple[fmpq, fmpq]:
    """Rationals strictly below and above a finite ball."""
    middle, radius = ball.mid().fmpq(), ball.rad().fmpq()
    radius = 2 * radius or fmpq(1, 2**64)
    return middle - radius, middle + radius
