"""Our numbers as sympy's expressions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import sympy as sp
from flint import fmpq

from exact.numbers.deferral import Deferred
from exact.numbers.formula import (
    Atom,
    Formula,
    Log,
    Number,
    Power,
    Product,
    Sum,
    atom,
    folded,
    inside_out,
)
from exact.numbers.powers import E
from exact.numbers.signs import sign

# Past these sizes sympy's own printing and comparing take longer than the whole computation.
LONG_BITS = 10_000
_LONG_SIZE = 1_200
_LONG_DEPTH = 40


class Hook:
    """Set by `long_numbers`, whose nodes do arithmetic and so stand above this module."""

    wrapped: Callable[[Number], sp.Expr]


def extremum(function: Any, values: list[Number]) -> Number:
    """`Max` or `Min` of those that cannot be compared. sympy would compare by first digits."""
    if all(isinstance(value, fmpq) for value in values):
        return (max if function is sp.Max else min)(values)  # type: ignore[type-var]
    side, rivals = 1 if function is sp.Max else -1, values[:1]
    for value in values[1:]:
        orders = [sign((value - rival) * side) for rival in rivals]
        if 0 not in orders and -1 not in orders:
            rivals = [rival for rival, order in zip(rivals, orders) if order is None] + [value]
    return rivals[0] if len(rivals) == 1 else atom(function(*map(to_sympy, rivals), evaluate=False))


def rational(value: fmpq) -> sp.Rational:
    # Rational(p, q) would take the gcd again.
    return sp.Rational.from_coprime_ints(int(value.p), int(value.q))


def _has_hard_parts(formula: Formula) -> bool:
    """A long fraction; or roots, for whose sign sympy might seek a vast minimal polynomial."""
    degree = 1
    for part in inside_out(formula):
        if isinstance(part, Sum) and any(map(is_long, [part.offset, *part.terms.values()])):
            return True
        if isinstance(part, Power) and part.constant and isinstance(part.exponent, fmpq):
            if isinstance(part.base, fmpq) and part.base.height_bits() > 64:  # it would be factored
                return True
            degree *= int(part.exponent.q) * (1 if isinstance(part.base, fmpq) else 8)
    return degree > 200 and formula.size > 24


def is_long(value: Number) -> bool:
    """Whether a number has to go out as one node of our own."""
    if isinstance(value, fmpq):
        return value.height_bits() > LONG_BITS
    is_large = value.size > _LONG_SIZE or value.depth > _LONG_DEPTH
    return value.lazy or is_large or _has_hard_parts(value)


def to_sympy(value: Number) -> sp.Expr:
    return all_to_sympy([value])[0]


def all_to_sympy(values: Sequence[Number]) -> list[sp.Expr]:
    """Several numbers at once, so that what they share is converted once."""
    pairs = [(value, is_long(value)) for value in values]
    short = iter(written_out([value for value, long in pairs if not long]))
    return [Hook.wrapped(value) if long else next(short) for value, long in pairs]


def written_out(values: Sequence[Number], evaluate: bool = True) -> list[sp.Expr]:
    """Plain sympy expressions, however long, but for deferred numbers and long fractions."""

    def of_rational(value: fmpq) -> sp.Expr:
        return Hook.wrapped(value) if is_long(value) else rational(value)

    def scaled(term: Formula, written: sp.Expr, by: fmpq) -> sp.Expr:
        if by.q != 1 and evaluate and not is_long(by):
            above, below = sp.fraction(written, exact=True) if term.size < 24 else (1, sp.S.One)
            if below.is_Add and len(below.args) == 2 and any(part.is_Pow for part in below.args):
                return int(by.p) * above / (int(by.q) * below)  # 2**α/(2*2**α + 4)
        return written if by == 1 else sp.Mul(of_rational(by), written, evaluate=evaluate)

    def raised(base: sp.Expr, by: int) -> sp.Expr:
        return base if by == 1 else sp.Pow(base, by, evaluate=evaluate and not base.is_Add)

    def step(formula: Formula, expr: Callable[[Number], sp.Expr]) -> sp.Expr:
        match formula:
            case Sum():
                offset = [expr(formula.offset)] * bool(formula.offset)
                terms = [scaled(term, expr(term), by) for term, by in formula.terms.items()]
                return sp.Add(*offset, *terms, evaluate=evaluate)
            case Product():
                factors = [raised(expr(part), by) for part, by in formula.factors.items()]
                return sp.Mul(*factors, evaluate=evaluate)
            case Power() if formula.base is E:
                return sp.exp(expr(formula.exponent), evaluate=formula.size < 20)
            case Power(base=fmpq() as base, exponent=Formula() as exponent) if base.p == 1:
                return sp.Pow(expr(1 / base), -expr(exponent))  # as sympy's products write it
            case Power(base=below, exponent=above):
                # sympy would factor a long base, and ask a long formula for its sign.
                cheap = below.height_bits() < 64 if isinstance(below, fmpq) else below.size < 20
                small = not isinstance(above, fmpq) or above.q < 12
                return sp.Pow(expr(below), expr(above), evaluate=evaluate and cheap and small)
            case Log():
                return sp.log(expr(formula.argument), evaluate=formula.size < 20)
            case Deferred():
                return Hook.wrapped(formula)
        assert isinstance(formula, Atom)
        return formula.expr

    return folded(values, of_rational, step)
