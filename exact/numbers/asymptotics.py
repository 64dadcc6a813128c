"""Exact limits as one symbol grows without bound."""

from __future__ import annotations

from typing import NamedTuple

import sympy as sp
from flint import fmpq, fmpq_mpoly

from exact.errors import UndefinedError
from exact.numbers.algebra.normal_form import Ring, expanded
from exact.numbers.algebra.rewriting import at_point
from exact.numbers.deferral import Assumed, nonzero_guard, positive_guard
from exact.numbers.formula import (
    ONE,
    ZERO,
    Atom,
    Formula,
    Log,
    Number,
    Power,
    Product,
    Sum,
    atom,
    inside_out,
    product,
    raised,
    symbols_in,
    total,
)
from exact.numbers.powers import exp, log, power
from exact.numbers.signs import is_zero, sign


class Growth(NamedTuple):
    """`scale · exp(rate)`, up to a relative error that is exponentially small.

    The scale is a rational function of the symbol, and the rate a polynomial in it that is 0 at 0.
    """

    scale: Number
    rate: Number


class _LeadingTermsCancel(Exception):
    pass


def limits_at_infinity(given: Assumed, symbol: sp.Symbol) -> Assumed:
    """The limit of each value. One that is infinite, or hangs on other symbols, is an error."""
    analysis = _Analysis(symbol)
    results = [analysis.limit(analysis.sure_growth(value)) for value in given.values]
    for guard in given.guards:
        if symbols_in(guard) != [symbol]:
            analysis.guards |= positive_guard(analysis.leading_coefficient(guard))
    return Assumed(results, frozenset(analysis.guards))


def leading_coefficient(value: Number, symbol: sp.Symbol) -> Number:
    """A number with the sign that the value has once the symbol is large."""
    return _Analysis(symbol).leading_coefficient(value)


class _Analysis:
    def __init__(self, symbol: sp.Symbol) -> None:
        self.symbol = symbol
        self.known: dict[Formula, Growth] = {}
        self.moving: set[Formula] = set()
        self.trends: dict[Formula, int] = {}
        self.guards: set[Formula] = set()

    def sure_growth(self, value: Number) -> Growth:
        try:
            return self.growth(value)
        except _LeadingTermsCancel:
            try:
                return self.growth(expanded(value))
            except _LeadingTermsCancel:
                raise self.unknown() from None

    def leading_coefficient(self, value: Number) -> Number:
        scale = self.sure_growth(value).scale
        return self._leading(scale)[0] if self._mentions(scale) else scale

    def _rely_on(self, scale: Number) -> None:
        """Note that a term was taken to lead, which it does not where it is 0."""
        symbols = symbols_in(scale)
        if self.symbol not in symbols:
            self.guards |= nonzero_guard(scale)
        elif len(symbols) > 1:
            self._leading(scale)

    def unknown(self) -> UndefinedError:
        return UndefinedError(
            f"cannot tell the limit as {self.symbol.name} grows",
            "if there are other symbols, give them values first; or substitute a large value",
        )

    def growth(self, value: Number) -> Growth:
        if isinstance(value, fmpq):
            return Growth(value, ZERO)
        if value not in self.known:
            for part in inside_out(value):
                if part not in self.known:
                    self.known[part] = self._step(part)
        return self.known[value]

    def _step(self, formula: Formula) -> Growth:
        mentions = isinstance(formula, Atom) and self.symbol in formula.expr.free_symbols
        if not mentions and self.moving.isdisjoint(formula.parts):
            return Growth(formula, ZERO)
        self.moving.add(formula)
        match formula:
            case Atom() if formula.expr.is_Symbol:
                return Growth(formula, ZERO)
            case Sum():
                terms = [(self.known[term], by) for term, by in formula.terms.items()]
                scaled = [Growth(term.scale * by, term.rate) for term, by in terms]
                return self._dominant([Growth(formula.offset, ZERO), *scaled])
            case Product():
                parts = [(self.known[part], count) for part, count in formula.factors.items()]
                for part, count in parts:
                    if count < 0:
                        self._rely_on(part.scale)
                scale = product(raised(part.scale, count) for part, count in parts)
                return Growth(scale, total(part.rate * count for part, count in parts))
            case Power():
                return self._power(self.growth(formula.base), self.growth(formula.exponent))
            case Log():
                inner = self.growth(formula.argument)
                if inner == (ONE, ZERO):  # log(1 + δ) is δ, up to δ²
                    return self.sure_growth(formula.argument - 1)
                if not self._mentions(inner.scale):
                    return self._dominant([Growth(log(inner.scale) + inner.rate, ZERO)])
        raise self.unknown()

    def _mentions(self, value: Number) -> bool:
        return self.symbol in symbols_in(value)

    def _dominant(self, terms: list[Growth]) -> Growth:
        leaders: list[Growth] = []
        for term in terms:
            if term.scale != 0:
                order = self._trend(term.rate - leaders[0].rate) if leaders else 1
                leaders = [term] if order > 0 else [*leaders, term] if order == 0 else leaders
        scale = total(term.scale for term in leaders)
        if is_zero(scale):
            raise _LeadingTermsCancel
        self._rely_on(scale)
        return Growth(scale, leaders[0].rate)

    def _power(self, base: Growth, exponent: Growth) -> Growth:
        self._rely_on(base.scale)
        if (trend := self._trend(exponent.rate)) < 0:
            return Growth(ONE, ZERO)
        if trend > 0 or (self._mentions(base.scale) and self._mentions(exponent.scale)):
            raise self.unknown()
        if not self._mentions(exponent.scale):
            return Growth(power(base.scale, exponent.scale), base.rate * exponent.scale)
        if self._leading(exponent.scale)[2]:
            raise self.unknown()
        rate = exponent.scale * (base.rate + log(base.scale))
        start = at_point(rate, {self.symbol: ZERO})
        return Growth(exp(start), rate - start)

    def _leading(self, value: Number) -> tuple[Number, int, int]:
        """Of a rational function: the ratio of the leading coefficients, and the two degrees."""
        ring, variable = Ring(value), atom(self.symbol)
        if any(self._mentions(other) for other in ring.generators if other is not variable):
            raise self.unknown()
        top, bottom = ring.quotient(value)
        if variable not in ring.generators or top.is_zero():
            self._rely_on(ratio := ring.number(top) / ring.number(bottom))
            return ratio, 0, 0
        index = ring.generators.index(variable)

        def lead(polynomial: fmpq_mpoly) -> tuple[Number, int]:
            degree = int(polynomial.degrees()[index])
            return ring.number(polynomial // ring.context.gen(index) ** degree), degree

        (above, high), (below, low) = lead(top), lead(bottom)
        self.guards |= nonzero_guard(above) | nonzero_guard(below)
        return above / below, high, low

    def _trend(self, rate: Number) -> int:
        """Whether a rate rises, falls or stays at 0."""
        if isinstance(rate, fmpq):
            return 0
        if rate not in self.trends:
            found = sign(slope := self._leading(rate)[0])
            if found is None:  # a sum of logs has the sign of its exponential less 1
                found = sign(expanded(exp(slope) - 1))
            if found is None:
                raise self.unknown()
            self.trends[rate] = found
        return self.trends[rate]

    def limit(self, growth: Growth) -> Number:
        trend = self._trend(growth.rate)
        if trend == 0 and not self._mentions(growth.scale):
            return growth.scale
        if trend == 0:
            ratio, high, low = self._leading(growth.scale)
            if high == low:
                return ratio
            trend = high - low
        if trend > 0:
            raise UndefinedError(
                f"the value has no finite limit as {self.symbol.name} grows", "use a finite value"
            )
        return ZERO
