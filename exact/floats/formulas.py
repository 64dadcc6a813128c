"""Formulas on numpy arrays. They work with logarithms, so that 2**α cannot overflow."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from flint import fmpq

from exact.errors import UndefinedError
from exact.numbers.algebra.rewriting import at_point, rewritten
from exact.numbers.algebra.simplifying import tidied
from exact.numbers.deferral import Deferred
from exact.numbers.enclosures import enclosures, precision
from exact.numbers.formula import ZERO, Atom, Formula, Log, Number, Power, Product, Sum, inside_out
from exact.numbers.powers import LOG_ZERO
from exact.tables.given import log_zero_weight
from exact.tables.nodes import Node
from exact.tables.values import Values

Array = Any
_CANCELLED = 1e-6  # a sum this much smaller than its terms has lost digits
_MOST_PARTS = 2_000  # past this, the table that a formula came from is quicker


class Logarithm(NamedTuple):
    """sign · exp(size). `plain` is the same number, if it has never been a logarithm."""

    size: Array
    sign: Array
    plain: Array = None

    def linear(self) -> Array:
        return np.exp(self.size) * self.sign if self.plain is None else self.plain

    def weight(self) -> Array:
        """The size, with NaN for a number that is below 0 by more than rounding."""
        if _is_plain(self.sign):
            return self.size
        return np.where(self.sign < 0, np.where(self.size < -27, -np.inf, np.nan), self.size)


class Found(NamedTuple):
    values: list[Logarithm]
    is_doubtful: Array  # where digits have cancelled, or a guard fails


def _of(array: Array) -> Logarithm:
    return Logarithm(np.log(np.abs(array)), 1 if np.min(array) >= 0 else np.sign(array), array)


def _is_plain(sign: Array) -> bool:
    return isinstance(sign, int) and sign == 1


def _constants(values: list[Number]) -> list[Logarithm]:
    found = []
    with precision(256):
        for ball in enclosures(values, 256):
            if not ball.is_finite():
                raise UndefinedError(
                    "a constant in this formula has no value", "check it with digits()"
                )
            size = -np.inf if ball.contains(0) else float(abs(ball).log())
            found.append(
                Logarithm(size, -1 if ball < 0 else 1, float(ball) if abs(size) < 700 else None)
            )
    return found


def is_short(values: Sequence[Number]) -> bool:
    return not any(count > _MOST_PARTS for count, _ in enumerate(inside_out(*values)))


class Program:
    """Some formulas, ready to be evaluated on arrays."""

    def __init__(self, values: Sequence[Number]) -> None:
        self._guards: list[Number] = []
        opened = self._opened(values)
        weights = list(map(log_zero_weight, opened))
        self._infinite = {at: weight for at, weight in enumerate(weights) if weight != 0}
        self._values = [
            tidied(v if k == 0 else at_point(v, {LOG_ZERO.expr: ZERO}))
            for v, k in zip(opened, weights)
        ]
        roots = [*self._values, *self._guards, *self._infinite.values()]
        self._order = [part for part in inside_out(*roots) if not part.constant]
        constants = {id(one): one for part in self._order for one in _constants_of(part)}
        constants |= {id(one): one for one in roots if isinstance(one, fmpq) or one.constant}
        self._constants = dict(zip(constants, _constants(list(constants.values()))))
        self._small: set[Formula] = (
            set()
        )  # short polynomials, which are better evaluated as they stand
        for part in self._order:
            is_polynomial = isinstance(part, Atom | Sum) or (
                isinstance(part, Product) and all(0 < n < 5 for n in part.factors.values())
            )
            if (
                is_polynomial
                and not part.lazy
                and part.size < 30
                and self._small.issuperset(part.parts)
            ):
                self._small.add(part)

    def _opened(self, values: Sequence[Number]) -> list[Number]:
        """A deferred formula is written out if it is short, and otherwise left to its table."""

        @functools.cache
        def formulas(source: Any) -> Sequence[Number] | None:
            if isinstance(source, Values) and not (
                source.is_worked_out and is_short(source.exact().values)
            ):
                return None
            self._guards += self._opened(list(source.exact().guards))
            return self._opened(source.exact().values)

        def replace(leaf: Atom) -> Number:
            if (
                isinstance(leaf, Deferred)
                and not leaf.constant
                and (found := formulas(leaf.source))
            ):
                return found[leaf.index]
            return leaf

        return rewritten(values, replace)

    def logarithms(
        self, arrays: Mapping[str, Array], cells_of: Callable[[Node], Logarithm]
    ) -> Found:
        """`arrays` has each symbol's values by name, and `cells_of` evaluates a table on them."""
        done: dict[Formula, Logarithm] = {}
        doubts: list[Array] = []
        cells_of = functools.cache(cells_of)

        def get(value: Number) -> Logarithm:
            return (
                self._constants[id(value)]
                if isinstance(value, fmpq) or value.constant
                else done[value]
            )

        for part in self._order:
            match part:
                case Deferred(source=Values() as source):
                    size, sign, _ = cells_of(source.node)
                    if source.impossible:
                        size = np.where(size.max(-1, keepdims=True) == -np.inf, np.nan, size)
                    found = Logarithm(
                        size[..., part.index], sign if _is_plain(sign) else sign[..., part.index]
                    )
                case Atom() if part.expr.is_Symbol:
                    found = _of(arrays[str(part.expr)])
                case Atom():
                    symbols, function = _function(part.expr)
                    found = _of(function(*(arrays[str(symbol)] for symbol in symbols)))
                case Sum() if part in self._small:
                    terms = [get(term).plain * get(by).linear() for term, by in part.terms.items()]
                    found = _of(sum(terms, float(part.offset)))
                    if part.depth > 2 and not part.positive:
                        doubts.append(np.abs(found.plain) < _CANCELLED * np.abs(terms[0]))
                case Product() if part in self._small:
                    found = _of(
                        functools.reduce(
                            np.multiply, (get(f).plain ** n for f, n in part.factors.items())
                        )
                    )
                case Sum():
                    scaled = [
                        _times([(get(term), 1), (get(by), 1)]) for term, by in part.terms.items()
                    ]
                    found = _added(scaled + [get(part.offset)] * (part.offset != 0), doubts)
                case Product():
                    found = _times([(get(factor), count) for factor, count in part.factors.items()])
                case Power():
                    found = _power(get(part.base), get(part.exponent).linear())
                case Log():
                    found = _of(get(part.argument).weight())
                    doubts.append(np.abs(found.plain) < _CANCELLED)
            done[part] = found
        values = list(map(get, self._values))
        for at, weight in self._infinite.items():
            side = np.sign(get(weight).linear())
            values[at] = _of(np.where(side == 0, values[at].linear(), -side * np.inf))
        doubts += [~np.isfinite(get(guard).weight()) for guard in self._guards]
        return Found(values, functools.reduce(np.logical_or, doubts, False))


def _constants_of(formula: Formula) -> list[Number]:
    own: list[Number] = [part for part in formula.parts if part.constant]
    if isinstance(formula, Sum):
        own += [formula.offset, *formula.terms.values()]
    if isinstance(formula, Power):
        own += [part for part in (formula.base, formula.exponent) if isinstance(part, fmpq)]
    return own


@functools.lru_cache(maxsize=256)
def _function(expr: sp.Expr) -> tuple[list[sp.Symbol], Callable[..., Array]]:
    """numpy has `Max`, `Min` and `Piecewise`; any other function goes point by point to mpmath."""
    symbols = list(expr.free_symbols)
    if all(
        isinstance(part, sp.Piecewise | sp.exp | sp.log | sp.Abs)
        for part in expr.atoms(sp.Function)
    ):
        on_arrays = sp.lambdify(symbols, expr, "numpy", dummify=True)
        return symbols, lambda *arrays: np.asarray(on_arrays(*np.broadcast_arrays(*arrays)), float)
    at_one = sp.lambdify(symbols, expr, "mpmath", dummify=True)

    def real(*point: float) -> float:
        try:
            return float(at_one(*point))
        except (ArithmeticError, TypeError, ValueError):  # a pole, or a complex value
            return np.nan
        except NameError:
            raise UndefinedError(
                f"{expr} has no numerical form", "substitute a formula for it"
            ) from None

    return symbols, np.vectorize(real, otypes=[float])


def _times(factors: list[tuple[Logarithm, int]]) -> Logarithm:
    sizes = (part.size if count == 1 else part.size * count for part, count in factors)
    signs = (part.sign for part, count in factors if count % 2)
    return Logarithm(
        functools.reduce(np.add, sizes), functools.reduce(lambda a, b: a * b, signs, 1)
    )


def _power(base: Logarithm, exponent: Array) -> Logarithm:
    size = base.size * exponent
    if np.ndim(base.size) or not np.isfinite(base.size) or not _is_plain(base.sign):
        size = np.where(
            base.sign < 0,
            np.nan,
            np.where(np.isneginf(base.size), np.where(exponent < 0, np.nan, -np.inf), size),
        )
    return Logarithm(size, 1)


def _added(terms: list[Logarithm], doubts: list[Array]) -> Logarithm:
    if len(terms) == 1:
        return terms[0]
    top = functools.reduce(np.maximum, (term.size for term in terms))
    # Below exp(-700) a term adds nothing, and numpy is slow to underflow.
    shift = np.maximum(top, -1e300)
    shares = ((np.exp(np.maximum(term.size - shift, -700.0)), term.sign) for term in terms)
    whole = functools.reduce(
        np.add, (share if _is_plain(sign) else share * sign for share, sign in shares)
    )
    if all(_is_plain(term.sign) for term in terms):
        return Logarithm(top + np.log(whole), 1)
    doubts.append(np.abs(whole) < _CANCELLED)
    return Logarithm(top + np.log(np.abs(whole)), np.sign(whole))
