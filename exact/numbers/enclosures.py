"""Certified evaluation: a ball that is sure to hold the true value."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import cast

import sympy as sp
from flint import arb, ctx

from exact.numbers.deferral import Deferred
from exact.numbers.formula import Atom, Formula, Log, Number, Power, Product, Sum, folded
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

    def step(formula: Formula, ball: Callable[[Number], arb]) -> arb:
        match formula:
            case Sum():
                terms = (ball(term) * by for term, by in formula.terms.items())
                return sum(terms, arb(formula.offset))
            case Product():
                factors = (_raised(ball(part), by) for part, by in formula.factors.items())
                return math.prod(factors, start=arb(1))
            case Power() if formula.base is E:
                return ball(formula.exponent).exp()
            case Power():
                return (ball(formula.base).log() * ball(formula.exponent)).exp()
            case Log():
                return ball(formula.argument).log()
            case Deferred() if formula.constant:
                return formula.source.enclosure(formula.index, bits)
        assert isinstance(formula, Atom)
        return _leaf(formula.expr, point or {}, bits)

    with precision(bits):
        return folded(values, arb, step)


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
