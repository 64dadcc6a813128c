"""Numbers as text with every digit, in the form that `numerals` reads."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import sympy as sp
from flint import fmpq
from sympy.printing.str import StrPrinter

from exact.budget import depth_guarded
from exact.errors import ExactError, Place, quoted
from exact.numbers.bridge import to_sympy
from exact.numbers.formula import Formula, Number, symbols_in
from exact.numbers.numerals import is_plain_symbol, read_number
from exact.numbers.results.long_numbers import LazyNumber, LongFormula, worked_out
from exact.numbers.signs import is_zero
from exact.text import in_quotes


def symbol_text(symbol: sp.Symbol) -> str:
    return str(symbol.name) if is_plain_symbol(symbol.name) else in_quotes(symbol.name)


class _Printer(StrPrinter):  # type: ignore[misc]
    names: Mapping[str, str]

    def _print(self, expr: Any, **settings: Any) -> str:
        if isinstance(expr, LazyNumber) and isinstance(fraction := worked_out(expr.formula), fmpq):
            return str(fraction)
        if isinstance(expr, sp.Rational):
            return str(fmpq(expr.p, expr.q))  # unlike Python, flint writes any length
        if isinstance(expr, sp.Symbol):
            return self.names.get(expr.name) or symbol_text(expr)
        if expr is sp.E:
            return "exp(1)"
        if isinstance(expr, LazyNumber | LongFormula):
            return f"({self._print(expr.doit())})"
        return str(super()._print(expr, **settings))


@depth_guarded
def full_text(value: sp.Expr, names: Mapping[str, str] | None = None) -> str:
    """A number or formula in full. `names` gives other spellings for some symbols."""
    printer = _Printer()
    printer.names = names or {}
    return str(printer.doprint(value))


def number_text(value: Number) -> str:
    return str(value) if isinstance(value, fmpq) else full_text(to_sympy(value))


def require_writable(values: Iterable[Number]) -> None:
    """Refuse to save a formula that would not be read back as itself."""
    formulas = list({value: None for value in values if isinstance(value, Formula)})
    symbols = {symbol.name: symbol for symbol in symbols_in(*formulas) if not symbol.is_Dummy}
    for formula in formulas:
        text = number_text(formula)
        try:
            same = is_zero(read_number(Place(text), symbols) - formula)
        except ExactError:
            same = False
        if not same:
            raise ExactError(
                f"cannot save {quoted(text)}, as it would not load as itself",
                "use arithmetic, exp, log, sqrt, Max and Min, and one symbol for each name",
            )
