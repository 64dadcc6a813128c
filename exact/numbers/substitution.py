"""Exact substitution and certified digits for any result."""

from __future__ import annotations

import difflib
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

import sympy as sp

from exact.errors import ExactError, UndefinedError, UnknownNameError, near_matches, quoted
from exact.numbers.asymptotics import limits_at_infinity
from exact.numbers.bridge import from_sympy, is_infinity, result, to_number, to_sympy
from exact.numbers.formula import Atom, Number, symbols_in
from exact.numbers.rewriting import rewritten
from exact.numbers.signs import decimals, sign

Assignment = Mapping[Any, object]


def by_symbol(
    assignment: Assignment, symbols: Sequence[sp.Symbol], wary: bool = False
) -> dict[sp.Symbol, Any]:
    """Match keys to symbols by name, since a file's `q` is not sympy's `q` with assumptions.

    A key for no symbol is ignored; but if `wary`, not one that looks like a slip for another.
    """
    if not isinstance(assignment, Mapping):
        raise ExactError(f"expected a dict, not {quoted(assignment)}", "write {alpha: 6}")
    for key in assignment:
        if not isinstance(key, str | sp.Symbol):
            raise ExactError(f"{quoted(key)} is not a symbol", "use a sympy Symbol or its name")
    by_name = {str(key): value for key, value in assignment.items()}
    missing = [str(symbol) for symbol in symbols if wary and str(symbol) not in by_name]
    for name in by_name.keys() - set(map(str, symbols)) if missing else ():
        if name in assignment and difflib.get_close_matches(name.lower(), missing, cutoff=0.75):
            raise UnknownNameError(
                f"there is no symbol {quoted(name)}", near_matches(name, missing)
            )
    return {
        symbol: assignment.get(symbol, by_name[str(symbol)])
        for symbol in symbols
        if str(symbol) in by_name
    }


def substituted(values: Sequence[Number], assignment: Assignment) -> list[Number]:
    """Put in the finite values all at once, then take the limit for each `oo`."""
    given = by_symbol(assignment, symbols_in(*values))
    finite = {symbol: to_number(value) for symbol, value in given.items() if not is_infinity(value)}

    for symbol, value in finite.items():
        if symbol.is_nonnegative and sign(value) == -1:  # its sign may have been relied on
            raise UndefinedError(f"{symbol} cannot be negative", "use a symbol that may be")

    def replace(leaf: Atom) -> Number:
        if leaf.expr.is_Symbol or not (inside := leaf.expr.free_symbols & finite.keys()):
            return finite.get(leaf.expr, leaf)
        try:
            changed = leaf.expr.xreplace({symbol: to_sympy(finite[symbol]) for symbol in inside})
        except (TypeError, ValueError):  # sympy's Max and Piecewise refuse to compare nan
            changed = sp.nan
        if changed.has(sp.nan, sp.zoo):
            raise UndefinedError("the formula is undefined at these values", "check their ranges")
        return from_sympy(changed)

    results = rewritten(values, replace)
    for symbol in given:
        if symbol not in finite:
            results = limits_at_infinity(results, symbol)
    return results


def substitute(value: Any, assignment: Assignment) -> Any:
    """Give symbols values, exactly: 0.4 is 2/5, and `oo` takes the limit.

    The value is an expression, a claim, or anything with a `substitute` method, such as a
    distribution or a model. Keys are symbols or their names.
    """
    if hasattr(value, "substitute"):
        return value.substitute(assignment)
    if isinstance(value, sp.logic.boolalg.Boolean) and not isinstance(value, sp.Expr):
        return value.func(*(substitute(part, assignment) for part in value.args))
    by_symbol(assignment, symbols_in(number := to_number(value)), wary=True)
    return result(substituted([number], assignment)[0])


def limit(value: Any, symbol: sp.Symbol | str) -> Any:
    """The exact limit as a symbol tends to infinity."""
    return substitute(value, {symbol: sp.oo})


def require_digit_count(count: object) -> None:
    if not isinstance(count, int) or count < 1:
        raise ExactError(f"cannot give {quoted(count)} digits", "ask for a positive whole number")


def digits(value: object, count: int = 15) -> Decimal:
    """A constant to `count` significant digits, certified to within one unit in the last."""
    require_digit_count(count)
    return decimals([to_number(value)], count)[0]
