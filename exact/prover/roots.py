"""The values of one parameter at which a claim changes truth, as certified intervals."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sympy as sp
from flint import fmpq

from exact.budget import depth_guarded
from exact.errors import ExactError, LimitError, UndefinedError
from exact.numbers.bridge import to_sympy
from exact.numbers.formula import Number
from exact.numbers.normal_form import Ring
from exact.numbers.rewriting import derivative
from exact.numbers.signs import vanishes
from exact.numbers.substitution import require_digit_count
from exact.prover.boxes import Span, faces, region_of
from exact.prover.claims import Goal, conjuncts, goals_of, unsupported
from exact.prover.monotony import symbol_called
from exact.prover.proving import SECONDS
from exact.prover.search.bounding import DEPTHS, OutOfTime, Search, WrongSign
from exact.prover.search.counterexamples import exact_roots, sign_at
from exact.shown import Shown

Bracket = tuple[fmpq, fmpq]
_SAME = 60


@dataclass(frozen=True, repr=False)
class Threshold(Shown):
    """A value from `low` to `high`, and whether the claim holds below, at and above it."""

    symbol: sp.Symbol
    low: sp.Rational
    high: sp.Rational
    holds_below: bool
    holds_at: bool
    holds_above: bool


@depth_guarded
def thresholds(
    claim: Any,
    symbol: sp.Symbol | str,
    within: Any = None,
    *,
    digits: int = 15,
    seconds: float = SECONDS,
) -> list[Threshold]:
    """Every value at which a claim in one symbol changes truth, each to so many `digits`.

    `within` is an open interval; left out, it is all that the symbol's assumptions allow. A value
    at which alone the claim holds, or fails, is one too.
    """
    require_digit_count(digits)
    relations = [relation for relation in conjuncts(claim) if isinstance(relation, sp.Rel)]
    if not relations:
        return []
    symbols = {found for relation in relations for found in relation.free_symbols}
    variable = symbol_called(symbol, symbols)
    if len(symbols) > 1 or unsupported(relations) is not None:
        raise ExactError(
            "thresholds need a formula of powers and logs in one symbol",
            "substitute values for the rest",
        )
    span = next(faces(region_of([variable], {variable: within})))[variable]
    goals = goals_of(relations)
    try:
        roots = _separated(goals, variable, span, digits, Search(seconds))
    except OutOfTime:
        message = f"the thresholds were not isolated in {seconds:g} s"
        raise LimitError(message, "narrow the interval, or raise seconds=") from None
    brackets = _merged([bracket for bracket, _, _ in roots])
    edges = [span.low, *(end for bracket in brackets for end in bracket), span.high]
    truths = [_holds(goals, variable, Span(*gap).middle()) for gap in zip(edges[::2], edges[1::2])]
    found = []
    for (low, high), below, above in zip(brackets, truths, truths[1:]):
        here = [(goal, count) for bracket, goal, count in roots if low <= bracket[0] <= high]
        zeros = [goal for goal, _ in here]
        others = [goal for goal in goals if goal not in zeros]
        at = all(count > 0 and 0 in goal.allowed for goal, count in here) and _holds(
            others, variable, (low + high) / 2
        )
        if not below == at == above:
            found.append(Threshold(variable, to_sympy(low), to_sympy(high), below, at, above))
    return found


def _separated(
    goals: list[Goal], symbol: sp.Symbol, span: Span, digits: int, search: Search
) -> list[tuple[Bracket, Goal, int]]:
    """The zeros and poles of all goals. Those that agree to `_SAME` digits count as one."""
    isolator = _Isolator(symbol, fmpq(1, 10**digits), search)
    roots = [
        (bracket, goal, count) for goal in goals for bracket, count in isolator.roots(goal, span)
    ]
    ordered = sorted(bracket for bracket, _, _ in roots)
    is_apart = all(a[1] < b[0] or a[0] == b[1] for a, b in itertools.pairwise(ordered))
    return roots if is_apart or digits >= _SAME else _separated(goals, symbol, span, _SAME, search)


def _holds(goals: list[Goal], symbol: sp.Symbol, value: fmpq) -> bool:
    return all(sign_at(goal.value, {symbol: value}) in goal.allowed for goal in goals)


def _merged(brackets: list[Bracket]) -> list[Bracket]:
    merged: list[Bracket] = []
    for low, high in sorted(brackets):
        if merged and low <= merged[-1][1]:
            low, high = merged[-1][0], max(high, merged.pop()[1])
        merged.append((low, high))
    return merged


class _Isolator:
    def __init__(self, symbol: sp.Symbol, width: fmpq, search: Search) -> None:
        self._symbol, self._width, self._search = symbol, width, search

    def roots(self, goal: Goal, span: Span) -> Iterator[tuple[Bracket, int]]:
        """The zeros and poles of a goal, each with the exponent of its factor."""
        if (
            span.is_point
            or vanishes(goal.value)
            or self._keeps_sign(goal.value, span, 0, whole=True)
        ):
            return
        ring = Ring(goal.value)
        for polynomial, count in ring.factored(goal.value)[1]:
            factor = ring.number(polynomial)
            exact = [point[self._symbol] for point in exact_roots(factor, {self._symbol: span})]
            rational = [(root, root) for root in exact if isinstance(root, fmpq)]
            for bracket in rational or self._zeros(factor, span, DEPTHS[-1]):
                yield bracket, count

    def _sign(self, value: Number, at: fmpq) -> int | None:
        return sign_at(value, {self._symbol: at})

    def _keeps_sign(self, value: Number, span: Span, depth: int, whole: bool = False) -> bool:
        side = self._sign(value, span.middle())
        bound = self._search.goal if whole else self._search.bound
        try:
            return (
                bool(side)
                and bound(value, {self._symbol: span}, frozenset({side or 0}), depth) is not None
            )
        except WrongSign:
            return False

    def _zeros(self, value: Number, span: Span, depth: int) -> Iterator[Bracket]:
        low, high = span
        if self._keeps_sign(value, span, 0 if high is None or high > 0 else 2):
            return
        if low is not None and high is not None:
            ends = self._sign(value, low), self._sign(value, high)
            if None not in ends and self._keeps_sign(derivative(value, self._symbol), span, 0):
                if set(ends) == {1, -1}:
                    yield self._narrowed(value, low, high, ends[0])
                return
        if not depth:
            raise UndefinedError(
                f"cannot isolate the thresholds near {self._symbol} = {span.middle()}",
                "narrow the interval",
            )
        middle = span.middle()
        yield from self._zeros(value, Span(low, middle), depth - 1)
        if (side := self._sign(value, middle)) is None:
            raise UndefinedError(
                f"the claim has no known truth at {self._symbol} = {middle}", "narrow the interval"
            )
        if side == 0:
            yield middle, middle
        yield from self._zeros(value, Span(middle, high), depth - 1)

    def _narrowed(self, value: Number, low: fmpq, high: fmpq, at_low: int | None) -> Bracket:
        while high - low > self._width * min(abs(low), abs(high), fmpq(1)):
            self._search.tick()
            side = self._sign(value, middle := Span(low, high).middle())
            if side is None:
                break
            low, high = (
                (middle, middle)
                if side == 0
                else (middle, high)
                if side == at_low
                else (low, middle)
            )
        return low, high
