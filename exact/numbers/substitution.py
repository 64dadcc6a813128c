"""Exact substitution and certified digits for any result."""

from __future__ import annotations

import difflib
import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, cast

import sympy as sp
from flint import arb, fmpq

from exact.budget import depth_guarded
from exact.errors import ExactError, UndefinedError, UnknownNameError, near_matches, quoted
from exact.numbers.algebra.rewriting import LogRule, continued, opened, rewritten
from exact.numbers.asymptotics import limits_at_infinity
from exact.numbers.bridge import from_sympy, is_infinity, result, to_number, to_sympy
from exact.numbers.deferral import Assumed, Deferred, deferred, nonzero_guard
from exact.numbers.enclosures import enclosures
from exact.numbers.formula import Atom, Formula, Number, inside_out, symbols_in
from exact.numbers.powers import log
from exact.numbers.signs import decimals, is_zero, sign
from exact.spelling import GREEK

Assignment = Mapping[Any, object]
# The variable of a limit, which no later substitution can reach.
GROWING = sp.Dummy("the parameter", dummy_index=0, positive=True)


def require_symbol(key: object) -> None:
    if not isinstance(key, str | sp.Symbol):
        raise ExactError(f"{quoted(key)} is not a symbol", "use a sympy Symbol or its name")


def by_symbol(
    assignment: Assignment, symbols: Sequence[sp.Symbol], wary: bool = False
) -> dict[sp.Symbol, Any]:
    """Match keys to symbols by name, since a file's `q` is not sympy's `q` with assumptions.

    A key for no symbol is ignored; but if `wary`, not one that looks like a slip for another.
    """
    if not isinstance(assignment, Mapping):
        raise ExactError(f"expected a dict, not {quoted(assignment)}", "write {alpha: 6}")
    for key in assignment:
        require_symbol(key)
    by_name = {str(key): value for key, value in assignment.items()}
    for pair in GREEK.items():  # alpha is shown as α, so either names it
        for name, twin in (pair, pair[::-1]):
            if name in by_name and name not in map(str, symbols):
                by_name.setdefault(twin, by_name[name])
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


def finite_part(given: Mapping[sp.Symbol, object]) -> dict[sp.Symbol, Number]:
    finite = {symbol: to_number(value) for symbol, value in given.items() if not is_infinity(value)}
    for symbol, value in finite.items():
        if symbol.is_nonnegative and sign(value) == -1:  # its sign may have been relied on
            raise UndefinedError(f"{symbol} cannot be negative", "use a symbol that may be")
        if symbol.is_nonpositive and sign(value) == 1:
            raise UndefinedError(f"{symbol} cannot be positive", "use a symbol that may be")
    return finite


def substituted(
    values: Sequence[Number], assignment: Assignment, log_rule: LogRule = log
) -> list[Number]:
    """Put in the finite values all at once, then take the limit for each `oo`."""
    given = by_symbol(assignment, symbols_in(*values))
    finite = finite_part(given)
    redone = functools.cache(lambda source: source.substituted(finite))

    def replace(leaf: Atom) -> Number:
        if leaf.expr.is_Symbol or not leaf.expr.free_symbols & finite.keys():
            return finite.get(leaf.expr, leaf)
        if isinstance(leaf, Deferred):
            return cast(Number, redone(leaf.source)[leaf.index])
        return _function_at(leaf.expr, finite)

    results = rewritten(values, replace, log_rule=log_rule)
    growing = [symbol for symbol in symbols_in(*results) if symbol in given.keys() - finite.keys()]
    if len(growing) > 1:
        return _joint_limits(results, growing)
    return _limits(results, growing[0]) if growing else results


def _function_at(expr: sp.Expr, values: Mapping[sp.Symbol, Number]) -> Number:
    """A function such as `Max`, with its arguments worked out by us and not by sympy."""
    if isinstance(expr, sp.Piecewise):
        pieces = []
        for value, condition in expr.args:
            if (test := substitute(condition, values)) is not sp.false:
                pieces.append((substitute(value, values), test))
            if test is sp.true:
                break
        changed = sp.Piecewise(*pieces) if pieces else sp.nan
    elif isinstance(expr, sp.Max | sp.Min):
        changed = expr.func(*(substitute(part, values) for part in expr.args), evaluate=False)
    else:
        changed = expr.xreplace({symbol: to_sympy(value) for symbol, value in values.items()})
    if changed.has(sp.nan, sp.zoo):
        raise UndefinedError("the formula is undefined at these values", "check their ranges")
    return from_sympy(changed)


@dataclass(frozen=True, eq=False)
class _Recipe:
    """Results that rest on guards. At other values of the symbols they are worked out anew."""

    rule: Callable[[Assumed], Assumed]
    arguments: Sequence[Number]
    found: Assumed
    symbols: tuple[sp.Symbol, ...]
    is_worked_out = True

    def exact(self) -> Assumed:
        return self.found

    def enclosure(self, index: int, bits: int) -> arb:
        return enclosures([self.found.values[index]], bits)[0]

    def substituted(self, values: Mapping[sp.Symbol, Number]) -> list[Number]:
        return derived(self.rule, substituted(self.arguments, values))


def derived(rule: Callable[[Assumed], Assumed], arguments: Sequence[Number]) -> list[Number]:
    """A rule's results, each carrying the way to redo it if the rule had to assume something."""
    found = rule(opened(arguments))
    symbols = tuple(symbol for symbol in symbols_in(*arguments) if symbol != GROWING)
    if not found.guards:
        return list(found.values)
    recipe = _Recipe(rule, arguments, found, symbols)
    return [deferred(recipe, index) for index in range(len(found.values))]


def _divided(otherwise: Number | None, given: Assumed) -> Assumed:
    *tops, bottom = given.values
    if not is_zero(bottom):
        return Assumed([top / bottom for top in tops], given.guards | nonzero_guard(bottom))
    if otherwise is None:
        raise UndefinedError("the condition has probability 0", "condition on something possible")
    return Assumed([otherwise] * len(tops), given.guards)


def quotients(
    tops: Sequence[Number], bottom: Number, otherwise: Number | None = None
) -> list[Number]:
    """Each over `bottom`. Wherever that is 0 they are `otherwise`, or else undefined."""
    if isinstance(bottom, fmpq) and bottom:
        return [top / bottom for top in tops]
    return derived(functools.partial(_divided, otherwise), [*tops, bottom])


def _as_it_grows(given: Assumed) -> Assumed:
    return limits_at_infinity(given, GROWING)


def _limits(values: Sequence[Number], symbol: sp.Symbol) -> list[Number]:
    try:
        renamed = values if symbol == GROWING else substituted(values, {symbol: GROWING})
        return derived(_as_it_grows, renamed)
    except UndefinedError as error:
        error.message = error.message.replace(GROWING.name, symbol.name)
        raise


def _joint_limits(values: Sequence[Number], symbols: list[sp.Symbol]) -> list[Number]:
    """Only where each symbol's own parts have limits: otherwise the order could matter."""
    found, growing = opened(values), set(symbols)
    inner: dict[Formula, set[sp.Symbol]] = {}
    for part in inside_out(*found.values, *found.guards):
        own = part.expr.free_symbols & growing if isinstance(part, Atom) else set()
        inner[part] = own.union(*(inner[below] for below in part.parts))

    @functools.cache
    def limit_of(value: Number) -> Number:
        if isinstance(value, fmpq) or not inner[value]:
            return value
        if len(inner[value]) == 1:
            return _limits([value], *inner[value])[0]
        return continued(value, limit_of)

    try:
        if any(is_zero(limit_of(guard)) for guard in found.guards if inner[guard]):
            raise UndefinedError("a denominator tends to 0")
        return list(map(limit_of, found.values))
    except UndefinedError:
        names = " and ".join(map(str, symbols))
        raise UndefinedError(
            f"cannot tell that there is one limit however {names} grow",
            "take the limits one after the other, in the order that you mean",
        ) from None


def _claim_at(claim: Any, assignment: Assignment) -> Any:
    parts = [substitute(part, assignment) for part in claim.args]
    if not isinstance(claim, sp.Rel):
        return claim.func(*parts)
    if (gap := from_sympy(parts[0]) - from_sympy(parts[1])) == 0 or not symbols_in(gap):
        if (found := sign(gap)) is not None:
            return claim.func(found, 0)
    return claim.func(*parts, evaluate=False)


@depth_guarded
def substitute(value: Any, assignment: Assignment) -> Any:
    """Give symbols values, exactly: 0.4 is 2/5, and `oo` takes the limit.

    The value is an expression, a claim, or anything with a `substitute` method, such as a
    distribution, a table or a model. Keys are symbols or their names.

    >>> substitute("q / (1 + q)", {"q": 0.4})
    2/7
    """
    if hasattr(value, "substitute"):
        return value.substitute(assignment)
    if isinstance(value, sp.logic.boolalg.Boolean) and not isinstance(value, sp.Expr):
        return _claim_at(value, assignment)
    by_symbol(assignment, symbols_in(number := to_number(value)), wary=True)
    return result(substituted([number], assignment)[0])


@depth_guarded
def limit(value: Any, symbol: sp.Symbol | str) -> Any:
    """The exact limit as a symbol tends to infinity.

    >>> limit("2^alpha / (2^alpha + 1)", "alpha")
    1
    """
    require_symbol(symbol)
    return substitute(value, {symbol: sp.oo})


def require_digit_count(count: object) -> None:
    if not isinstance(count, int) or count < 1:
        raise ExactError(f"cannot give {quoted(count)} digits", "ask for a positive whole number")


@depth_guarded
def digits(value: object, count: int = 15) -> Decimal:
    """A constant to `count` significant digits, certified to within one unit in the last.

    >>> digits("1 / (1 + exp(-1))", 8)
    Decimal('0.73105858')
    """
    require_digit_count(count)
    if hasattr(value, "digits") and not hasattr(value, "_sympy_"):
        raise ExactError(f"a {type(value).__name__} is not one number", f"use its .digits({count})")
    # A result whose symbols have all cancelled is a `plain` constant.
    return decimals([to_number(getattr(value, "plain", value))], count)[0]
