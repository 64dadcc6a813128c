"""The edge of the exact domain: whatever a user passes comes in, and sympy goes out."""

from __future__ import annotations

import functools
import math
import numbers
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

import sympy as sp
from flint import fmpq, fmpz

from exact.budget import depth_guarded
from exact.errors import ExactError, ParseError, Place, quoted
from exact.numbers.formula import (
    Atom,
    Deferred,
    Formula,
    Log,
    Number,
    Power,
    Product,
    Sum,
    atom,
    inside_out,
    product,
    total,
)
from exact.numbers.numerals import read_number
from exact.numbers.powers import E, exp, log, power
from exact.numbers.residue import meant
from exact.numbers.signs import sign
from exact.numbers.simplifying import tidied
from exact.text import cleaned

# Past these sizes sympy's own printing and comparing take longer than the whole computation.
LONG_BITS = 10_000
_LONG_SIZE = 1_200
_LONG_DEPTH = 40
_THOUSANDS = re.compile(r"(?<![\w.,])[1-9]\d{0,2},\d{3}(?!\d)")


@functools.lru_cache(maxsize=4096)
def _from_text(text: str) -> Number:
    return read_number(Place(cleaned(text)))


@functools.lru_cache(maxsize=4096)
def _from_float(value: float) -> Number:
    return to_number(meant(value)) if math.isfinite(value) else _from_text(str(value))


def to_number(value: object) -> Number:
    """An exact number. A float is the number that was meant by it: 0.4 is 2/5."""
    if isinstance(value, fmpq | Formula):
        return value
    if isinstance(value, int | fmpz):
        return fmpq(value)
    if isinstance(value, float):
        return _from_float(float(value))
    if isinstance(value, str) and (grouped := _THOUSANDS.search(value)):
        whole, decimal = grouped[0].replace(",", ""), grouped[0].replace(",", ".")
        raise ParseError(f"{quoted(grouped[0])} is ambiguous", f"write {whole} or {decimal}")
    if isinstance(value, str | Decimal):
        return _from_text(str(value))
    if isinstance(value, sp.Expr):
        return from_sympy(value)
    if isinstance(value, numbers.Rational):
        return fmpq(int(value.numerator), int(value.denominator))
    if isinstance(value, numbers.Real):
        return _from_text(str(value))
    if hasattr(value, "_sympy_"):  # a table of one cell
        return to_number(value._sympy_())
    if value is sp.true or value is sp.false or getattr(value, "dtype", None) == "bool":
        if getattr(value, "shape", ()) == ():
            return fmpq(bool(value))
    if isinstance(value, sp.Rel):
        hint = "give the symbol a value, or make it a latent with a list of values"
        raise ExactError(f"whether {quoted(value)} holds depends on a symbol", hint)
    raise ExactError(
        f"{quoted(value)} is not a number", "pass a number, a string such as '2/5', or a symbol"
    )


def same_number(value: object, options: Iterable[Any]) -> Any:
    """The option that is this number in another form, as 19/20 is 0.95; or else the value."""
    if isinstance(value, numbers.Number):
        for option in options:
            if isinstance(option, numbers.Number):
                with suppress(ExactError):
                    if to_number(option) == to_number(value):
                        return option
    return value


def is_infinity(value: object) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in ("oo", "inf", "infinity", "∞")
    return value is sp.oo or (
        isinstance(value, float | Decimal) and str(value)[:3].lower() == "inf"
    )


@depth_guarded
def from_sympy(expr: sp.Expr) -> Number:
    done: dict[int, Number] = {}

    def convert(part: sp.Expr) -> Number:
        if id(part) not in done:
            done[id(part)] = convert_once(part)
        return done[id(part)]

    def convert_once(part: sp.Expr) -> Number:
        if isinstance(inner := getattr(part, "formula", None), fmpq | Formula):
            return inner
        if part.is_Rational:
            return fmpq(part.p, part.q)
        if part.is_Float:
            # Floats are equal in sympy only if their precisions are.
            return to_number(float(part) if part == sp.Float(float(part)) else str(part))
        if part.is_Add:
            return total(map(convert, part.args))
        if part.is_Mul:
            return product(map(convert, part.args))
        if part.is_Pow:
            return power(*map(convert, part.args))
        if isinstance(part, sp.exp | sp.log):
            return (exp if isinstance(part, sp.exp) else log)(convert(part.args[0]))
        if isinstance(part, sp.Max | sp.Min):
            return extremum(part.func, list(map(convert, part.args)))
        if part.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I) and not part.has(sp.Product, sp.Sum):
            raise ExactError(f"{quoted(part)} is not a finite real number", "pass one that is")
        floats = {inexact: to_sympy(convert(inexact)) for inexact in part.atoms(sp.Float)}
        return atom(part.xreplace(floats))

    return convert(expr)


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


def _wrapped(value: Number) -> sp.Expr:
    from exact.numbers.long_numbers import wrapped

    return wrapped(value)


def to_sympy(value: Number) -> sp.Expr:
    return all_to_sympy([value])[0]


def all_to_sympy(values: Sequence[Number]) -> list[sp.Expr]:
    """Several numbers at once, so that what they share is converted once."""
    pairs = [(value, is_long(value)) for value in values]
    short = iter(written_out([value for value, long in pairs if not long]))
    return [_wrapped(value) if long else next(short) for value, long in pairs]


def written_out(values: Sequence[Number], evaluate: bool = True) -> list[sp.Expr]:
    """Plain sympy expressions, however long, but for deferred numbers and long fractions."""
    done: dict[Formula, sp.Expr] = {}

    def expr(value: Number) -> sp.Expr:
        if isinstance(value, Formula):
            return done[value]
        return _wrapped(value) if is_long(value) else rational(value)

    def scaled(term: Formula, by: fmpq) -> sp.Expr:
        if by.q != 1 and evaluate and not is_long(by):
            above, below = sp.fraction(done[term], exact=True) if term.size < 24 else (1, sp.S.One)
            if below.is_Add and len(below.args) == 2 and any(part.is_Pow for part in below.args):
                return int(by.p) * above / (int(by.q) * below)  # 2**α/(2*2**α + 4)
        return done[term] if by == 1 else sp.Mul(expr(by), done[term], evaluate=evaluate)

    def raised(base: sp.Expr, by: int) -> sp.Expr:
        return base if by == 1 else sp.Pow(base, by, evaluate=evaluate and not base.is_Add)

    for formula in inside_out(*values):
        made: Any
        match formula:
            case Sum():
                terms = [scaled(term, by) for term, by in formula.terms.items()]
                made = sp.Add(
                    *[expr(formula.offset)] * bool(formula.offset), *terms, evaluate=evaluate
                )
            case Product():
                factors = [raised(done[part], by) for part, by in formula.factors.items()]
                made = sp.Mul(*factors, evaluate=evaluate)
            case Power() if formula.base is E:
                made = sp.exp(expr(formula.exponent), evaluate=formula.size < 20)
            case Power(base=fmpq() as base, exponent=Formula() as exponent) if base.p == 1:
                made = sp.Pow(expr(1 / base), -done[exponent])  # as sympy's products write it
            case Power():
                # sympy would factor a long base, and ask a long formula for its sign.
                below = formula.base
                cheap = below.height_bits() < 64 if isinstance(below, fmpq) else below.size < 20
                small = not isinstance(formula.exponent, fmpq) or formula.exponent.q < 12
                made = sp.Pow(
                    expr(below), expr(formula.exponent), evaluate=evaluate and cheap and small
                )
            case Log():
                made = sp.log(expr(formula.argument), evaluate=formula.size < 20)
            case Deferred():
                made = _wrapped(formula)
            case Atom():
                made = formula.expr
        done[formula] = made
    return [expr(value) for value in values]


def result(value: Number) -> sp.Expr:
    """A number as a user gets it."""
    return to_sympy(tidied(value))
