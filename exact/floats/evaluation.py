"""Formulas as numpy functions. They work with logarithms, so that 2**α cannot overflow."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import sympy as sp
from flint import fmpq

from exact.errors import ExactError, UndefinedError, quoted
from exact.extras import optional
from exact.numbers.bridge import to_number
from exact.numbers.enclosures import enclosures
from exact.numbers.formula import (
    Atom,
    Formula,
    Log,
    Number,
    Power,
    Product,
    Sum,
    inside_out,
    symbols_in,
)
from exact.numbers.simplifying import tidied
from exact.tables.distribution import Distribution

np = optional("numpy", "fit")
Array = Any


class _Logarithm(NamedTuple):
    """sign · exp(size)."""

    size: Array
    sign: Array


def _constant(value: Number) -> _Logarithm:
    (ball,) = enclosures([value], 256)
    if not ball.is_finite():
        raise UndefinedError("a constant in this formula has no value", "check it with digits()")
    return (
        _Logarithm(-np.inf, 1)
        if ball.contains(0)
        else _Logarithm(float(abs(ball).log()), 1 if ball > 0 else -1)
    )


def _is_plain(sign: Array) -> bool:
    return isinstance(sign, int) and sign == 1


class Program:
    """Some formulas, ready to be evaluated on arrays."""

    def __init__(
        self, values: Sequence[Number], symbols: Sequence[sp.Symbol], gaps: Sequence[Number] = ()
    ) -> None:
        known = [gap for gap in gaps if set(symbols_in(gap)) <= set(symbols)]
        self._gaps = Program(known, symbols) if known else None
        self._values, self._symbols = [tidied(value) for value in values], symbols
        self._order = [part for part in inside_out(*self._values) if not part.constant]
        self._constant = functools.cache(_constant)
        self._small: set[Formula] = (
            set()
        )  # short polynomials, which are better evaluated as they stand
        for part in self._order:
            is_polynomial = isinstance(part, Atom | Sum) or (
                isinstance(part, Product) and all(0 < n < 5 for n in part.factors.values())
            )
            if is_polynomial and part.size < 30 and self._small.issuperset(part.parts):
                self._small.add(part)

    def allows(self, arrays: Sequence[Array]) -> bool:
        """Whether the side conditions hold, up to rounding."""
        gaps = self._gaps.logarithms(arrays) if self._gaps else []
        return not any(np.any(_linear(gap) < -1e-12) for gap in gaps)

    def logarithms(self, arrays: Sequence[Array]) -> list[_Logarithm]:
        plain: dict[Formula, Array] = {}
        logs: dict[Formula, _Logarithm] = {}

        def log(value: Number) -> _Logarithm:
            if isinstance(value, fmpq) or value.constant:
                return self._constant(value)
            if value not in logs:
                array = plain[value]
                logs[value] = _Logarithm(
                    np.log(np.abs(array)), 1 if np.all(array >= 0) else np.sign(array)
                )
            return logs[value]

        def linear(value: Number) -> Array:
            return (
                plain[value]
                if isinstance(value, Formula) and value in plain
                else _linear(log(value))
            )

        for part in self._order:
            match part:
                case Atom() if part.expr.is_Symbol:
                    plain[part] = arrays[self._symbols.index(part.expr)]
                case Atom():
                    plain[part] = sp.lambdify(self._symbols, part.expr, "numpy", dummify=True)(
                        *arrays
                    )
                case Sum() if part in self._small:
                    plain[part] = sum(
                        (plain[term] * float(by) for term, by in part.terms.items()),
                        float(part.offset),
                    )
                case Product() if part in self._small:
                    plain[part] = functools.reduce(
                        np.multiply, (plain[f] ** n for f, n in part.factors.items())
                    )
                case Sum():
                    terms = [
                        _times([(log(term), 1), (log(by), 1)]) for term, by in part.terms.items()
                    ]
                    logs[part] = _added(terms + [log(part.offset)] * (part.offset != 0))
                case Product():
                    logs[part] = _times(
                        [(log(factor), count) for factor, count in part.factors.items()]
                    )
                case Power():
                    logs[part] = _power(log(part.base), linear(part.exponent))
                case Log():
                    size, sign = log(part.argument)
                    plain[part] = np.where(sign < 0, np.nan, size)
        return [log(value) for value in self._values]


def _linear(value: _Logarithm) -> Array:
    return np.exp(value.size) * value.sign


def _times(factors: list[tuple[_Logarithm, int]]) -> _Logarithm:
    size = functools.reduce(
        np.add, (part.size if count == 1 else part.size * count for part, count in factors)
    )
    return _Logarithm(
        size,
        functools.reduce(
            lambda a, b: a * b, (part.sign for part, count in factors if count % 2), 1
        ),
    )


def _power(base: _Logarithm, exponent: Array) -> _Logarithm:
    size = base.size * exponent
    if np.ndim(base.size) or not np.isfinite(base.size) or not _is_plain(base.sign):
        size = np.where(base.sign < 0, np.nan, np.where(np.isneginf(base.size), -np.inf, size))
    return _Logarithm(size, 1)


def _added(terms: list[_Logarithm]) -> _Logarithm:
    if len(terms) == 1:
        return terms[0]
    top = functools.reduce(np.maximum, (term.size for term in terms), -1e300)
    # Below exp(-700) a term adds nothing, and numpy is slow to underflow.
    shares = ((np.exp(np.maximum(size - top, -700.0)), sign) for size, sign in terms)
    whole = functools.reduce(
        np.add, (share if _is_plain(sign) else share * sign for share, sign in shares)
    )
    if all(_is_plain(term.sign) for term in terms):
        return _Logarithm(top + np.log(whole), 1)
    return _Logarithm(top + np.log(np.abs(whole)), np.sign(whole))


def _ordered(values: Sequence[Number], wanted: Sequence[sp.Symbol | str]) -> list[sp.Symbol]:
    present = {str(symbol): symbol for symbol in symbols_in(*values)}
    names = [str(symbol) for symbol in wanted] or list(present)
    if missing := [name for name in present if name not in names]:
        raise ExactError(
            f"the symbol {quoted(missing[0])} has no value", "list it, or substitute a value first"
        )
    return [present.get(name, sp.Symbol(name)) for name in names]


def vectorise(value: Any, *symbols: sp.Symbol | str) -> Callable[..., Any]:
    """A numpy function of the symbols, in the order given (or else by name).

    For a distribution it returns a dict from each value to its array.
    """
    numbers = value.numbers if isinstance(value, Distribution) else {None: to_number(value)}
    order = _ordered(list(numbers.values()), symbols)
    gaps = value.side_conditions.gaps() if isinstance(value, Distribution) else []
    program = Program(list(numbers.values()), order, gaps)

    def function(*values: Any, **by_name: Any) -> Any:
        given = {**dict(zip(map(str, order), values)), **by_name}
        if len(values) + len(by_name) != len(order) or given.keys() != set(map(str, order)):
            raise ExactError(
                "the arguments do not match the symbols", f"pass {', '.join(map(str, order))}"
            )
        try:
            arrays = [np.asarray(given[str(symbol)], dtype=float) for symbol in order]
            zeros = np.zeros(np.broadcast_shapes(*(array.shape for array in arrays)))
        except (TypeError, ValueError) as error:
            raise ExactError(str(error), "pass numbers, or arrays of matching shapes") from None
        with np.errstate(all="ignore"):
            results = [_linear(part) + zeros for part in program.logarithms(arrays)]
            is_allowed = program.allows(arrays)
        if not is_allowed or any(np.isnan(result).any() for result in results):
            raise UndefinedError(
                "the formula is undefined at some of these values", "keep each within its range"
            )
        return dict(zip(numbers, results)) if isinstance(value, Distribution) else results[0]

    return function
