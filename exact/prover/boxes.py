"""Regions of parameter values: one open interval, or one point, for each symbol."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import sympy as sp
from flint import arb, fmpq

from exact.budget import require
from exact.errors import ExactError, quoted
from exact.numbers.bridge import to_number, to_sympy
from exact.numbers.enclosures import enclosures, precision
from exact.numbers.formula import Number
from exact.numbers.substitution import by_symbol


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
        return low if low == high else _simplest(low + (high - low) / 3, high - (high - low) / 3)


def _simplest(low: fmpq, high: fmpq) -> fmpq:
    """The rational with the least denominator from `low` to `high`, by continued fractions."""
    wholes = []
    while (top := fmpq(low.ceil())) > high:
        wholes.append(whole := low.floor())
        low, high = 1 / (high - whole), 1 / (low - whole)
    value = fmpq(0) if low <= 0 <= high else top
    for whole in reversed(wholes):
        value = whole + 1 / value
    return value


Box = dict[sp.Symbol, Span]
Point = dict[sp.Symbol, Number]


def ball_over(value: Number, box: Box, bits: int) -> arb:
    """A ball that holds the value everywhere in a box. It is not finite if the box is not."""
    with precision(bits):
        balls = {
            symbol: arb(low).union(arb(high))
            for symbol, (low, high) in box.items()
            if low is not None and high is not None
        }
    return enclosures([value], bits, balls)[0]


def _end(value: Any, symbol: sp.Symbol, side: int) -> fmpq | None:
    sign = "-" * (side < 0)
    if value is None or (
        (isinstance(value, str | float) or value in (sp.oo, -sp.oo))
        and str(value).lower() in (f"{sign}oo", f"{sign}inf")
    ):
        return None
    if not isinstance(number := to_number(value), fmpq):
        hint = "give rational ends; for p < q, write p as q * t with t in (0, 1)"
        raise ExactError(f"an end of the interval for {symbol} is {quoted(value)}", hint)
    return number


def interval_of(symbol: sp.Symbol, given: Any) -> sp.Interval | sp.FiniteSet:
    """Where a symbol may lie: inside what is `given`, and within its own assumptions."""
    own = sp.Interval(
        0 if symbol.is_nonnegative else -sp.oo,
        0 if symbol.is_nonpositive else sp.oo,
        bool(symbol.is_nonzero),
        bool(symbol.is_nonzero),
    )
    if given is None:
        return own
    if isinstance(given, sp.FiniteSet) and len(given) == 1:
        given = given.inf
    if given is sp.EmptySet:
        raise ExactError(f"the interval for {symbol} is empty", "put its lower end first")
    if isinstance(given, sp.Interval):
        ends, is_open = (given.start, given.end), (given.left_open, given.right_open)
    elif isinstance(given, tuple | list) and len(given) == 2:
        ends, is_open = (given[0], given[1]), (True, True)
    else:
        ends, is_open = (given, given), (False, False)
    low, high = (_end(end, symbol, side) for end, side in zip(ends, (-1, 1)))
    wanted = sp.Interval(
        -sp.oo if low is None else to_sympy(low),
        sp.oo if high is None else to_sympy(high),
        *is_open,
    )
    if (both := own & wanted) is sp.EmptySet:
        raise ExactError(
            f"no value of {symbol} lies in {quoted(given)}",
            "check the ends, and the symbol's assumptions",
        )
    return both


def region_of(
    symbols: Sequence[sp.Symbol], where: Mapping[Any, Any] | None
) -> dict[sp.Symbol, Any]:
    given = by_symbol({} if where is None else where, symbols, wary=True)
    return {symbol: interval_of(symbol, given.get(symbol)) for symbol in symbols}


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
    return (dict(zip(region, spans)) for spans in itertools.product(*options))
