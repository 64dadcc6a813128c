"""Regions of parameter values: one open interval, or one point, for each symbol."""

from __future__ import annotations

import difflib
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import sympy as sp
from flint import fmpq

from exact.budget import require
from exact.errors import ExactError, UnknownNameError, near_matches, quoted
from exact.numbers.bridge import is_infinity, to_number, to_sympy
from exact.numbers.formula import ZERO
from exact.numbers.substitution import require_symbol
from exact.prover.translation import require_unrounded


class Span(NamedTuple):
    """An open interval, where None is infinite; or, with equal ends, a point."""

    low: fmpq | None
    high: fmpq | None

    @property
    def is_point(self) -> bool:
        return self.low is not None and self.high is not None and self.low == self.high

    def contains(self, value: fmpq) -> bool:
        return (self.low is None or self.low < value) and (self.high is None or value < self.high)

    def middle(self) -> fmpq:
        """A short rational well inside. Short ones are where claims tend to have their zeros."""
        low, high = self
        if high is None:
            return fmpq(0) if low is None or low < 0 else fmpq((2 * low).floor() or 1)
        if low is None:
            return -Span(-high, None).middle()
        return low if low == high else simplest(low + (high - low) / 3, high - (high - low) / 3)


def simplest(low: fmpq, high: fmpq) -> fmpq:
    """The rational with the least denominator from `low` to `high`, by continued fractions."""
    wholes = []
    while (top := fmpq(low.ceil())) > high:
        wholes.append(whole := low.floor())
        low, high = 1 / (high - whole), 1 / (low - whole)
    value = fmpq(0) if low <= 0 <= high else top
    for whole in reversed(wholes):
        value = whole + 1 / value
    return value


Box = dict[str, Span]


def _end(value: Any, symbol: sp.Symbol, side: int) -> fmpq | None:
    """A rational end, or None for the infinity on that side."""
    text = str(value).strip() if isinstance(value, str | float) or value is -sp.oo else ""
    below, above = text[:1] in ("-", "−") and is_infinity(text[1:]), is_infinity(value)
    if value is None or (below if side < 0 else above):
        return None
    if isinstance(value, sp.Float):
        require_unrounded(value)
    if below or above or not isinstance(number := to_number(value), fmpq):
        hint = "give rational ends, the lower first; for p < q, write p as q * t with t in (0, 1)"
        raise ExactError(f"an end of the interval for {symbol} is {quoted(value)}", hint)
    return number


def _ends(symbol: sp.Symbol, given: Any) -> tuple[Any, Any, bool, bool]:
    """The two ends of a range as a user gives it, and whether each is open."""
    if isinstance(given, sp.Interval):
        return given.start, given.end, bool(given.left_open), bool(given.right_open)
    if isinstance(given, tuple | list) and len(given) == 2:
        return given[0], given[1], isinstance(given, tuple), isinstance(given, tuple)
    if isinstance(given, sp.FiniteSet) and len(given) == 1:
        (given,) = given.args
    if given is sp.EmptySet:
        raise ExactError(f"the interval for {symbol} is empty", "put its lower end first")
    if isinstance(given, sp.Set | Iterable) and not isinstance(given, str):
        hint = "write (low, high) for an open interval, [low, high] for a closed one, or one value"
        raise ExactError(f"the range of {symbol} is {quoted(given)}", hint)
    return given, given, False, False


def interval_of(symbol: sp.Symbol, given: Any) -> sp.Interval | sp.FiniteSet:
    """Where a symbol may lie: inside what is `given`, and within its own assumptions."""
    if symbol.is_real is False:
        raise ExactError(f"{symbol} is not a real number", "use a symbol that may be one")
    start, end, low_open, high_open = _ends(symbol, given)
    low, high = _end(start, symbol, -1), _end(end, symbol, 1)
    if symbol.is_extended_nonnegative and (low is None or low <= 0):
        low, low_open = ZERO, symbol.is_zero is False or (low == 0 and low_open)
    if symbol.is_extended_nonpositive and (high is None or high >= 0):
        high, high_open = ZERO, symbol.is_zero is False or (high == 0 and high_open)
    if (
        low is not None
        and high is not None
        and (high < low or (high == low and (low_open or high_open)))
    ):
        raise ExactError(
            f"no value of {symbol} lies in {quoted(given)}",
            "check the ends, and the symbol's assumptions",
        )
    return sp.Interval(
        -sp.oo if low is None else to_sympy(low),
        sp.oo if high is None else to_sympy(high),
        low_open,
        high_open,
    )


def region_of(
    symbols: Sequence[sp.Symbol], where: Mapping[Any, Any] | None
) -> dict[sp.Symbol, Any]:
    """Keys are matched by name, since a file's `q` is not sympy's `q` with assumptions."""
    if not isinstance(where, Mapping | None):
        raise ExactError(f"expected a dict, not {quoted(where)}", "write {alpha: (0, 6)}")
    given = {}
    for key, value in (where or {}).items():
        require_symbol(key)
        if str(key) in given:
            raise ExactError(f"{quoted(key)} has two ranges", "give it one")
        given[str(key)] = value
    return {symbol: interval_of(symbol, given.get(str(symbol))) for symbol in symbols}


def require_no_slip(symbols: Sequence[sp.Symbol], keys: Iterable[Any], suspect: type) -> None:
    """Refuse a spare key of the suspect type, if it may be meant for a symbol that is left out.

    Any other serves another claim, or names a symbol that has cancelled.
    """
    names = {str(key): key for key in keys}
    left_out = {str(symbol): symbol for symbol in symbols if str(symbol) not in names}
    # A sympy symbol was made on purpose, and a positive α is often left out on purpose.
    is_unbounded = not all(s.is_nonnegative or s.is_nonpositive for s in left_out.values())
    for name in sorted(names.keys() - set(map(str, symbols))) if left_out else ():
        is_near = difflib.get_close_matches(name.lower(), map(str.lower, left_out), cutoff=0.75)
        if isinstance(names[name], suspect) and (suspect is str or is_unbounded or is_near):
            otherwise = f"take it out, or give a range to {', '.join(left_out)} too"
            raise UnknownNameError(
                f"the claim has no symbol {quoted(name)}", near_matches(name, left_out, otherwise)
            )


def faces(region: Mapping[sp.Symbol, Any]) -> Iterator[Box]:
    """A region as open boxes: its inside first, then one for each way to lie on closed ends."""
    options, count = [], 1
    for symbol, interval in region.items():
        low, high = _end(interval.inf, symbol, -1), _end(interval.sup, symbol, 1)
        spans = [Span(low, high)]
        if isinstance(interval, sp.Interval):
            ends = ((low, interval.left_open), (high, interval.right_open))
            spans += [Span(end, end) for end, is_open in ends if not is_open]
        options.append(spans)
        require(
            "combinations", count := count * len(spans), "the number of faces", "use open intervals"
        )
    return (dict(zip(map(str, region), spans)) for spans in itertools.product(*options))


def as_box(box: Mapping[str, tuple[fmpq | None, fmpq | None]]) -> Box:
    return {name: Span(*span) for name, span in box.items()}
