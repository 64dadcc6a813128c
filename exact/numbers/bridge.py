"""The edge of the exact domain: whatever a user passes comes in, and sympy goes out."""

from __future__ import annotations

import functools
import math
import numbers
import re
from collections.abc import Hashable
from contextlib import suppress
from decimal import Decimal

import sympy as sp
from flint import fmpq, fmpz

from exact.budget import depth_guarded
from exact.errors import ExactError, ParseError, Place, quoted
from exact.numbers.algebra.simplifying import tidied
from exact.numbers.expressions import all_to_sympy, extremum, to_sympy
from exact.numbers.formula import (
    Formula,
    Number,
    atom,
    key_of,
    product,
    total,
)
from exact.numbers.numerals import read_number
from exact.numbers.powers import exp, log, power
from exact.numbers.residue import meant
from exact.text import cleaned

__all__ = [
    "all_to_sympy",
    "from_sympy",
    "is_infinity",
    "number_key",
    "result",
    "to_number",
    "to_sympy",
]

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


def number_key(value: object) -> Hashable:
    """What one number has in all its forms, such as 19/20 and 0.95; None for anything else."""
    if isinstance(value, numbers.Number):
        with suppress(ExactError):
            return key_of(to_number(value))
    return None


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


def result(value: Number) -> sp.Expr:
    """A number as a user gets it."""
    return to_sympy(tidied(value))
