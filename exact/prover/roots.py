"""The values of one parameter at which a claim changes truth, as certified intervals."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import sympy as sp

from exact.budget import depth_guarded
from exact.errors import ExactError, LimitError
from exact.numbers.bridge import to_sympy
from exact.numbers.formula import Atom, inside_out
from exact.numbers.substitution import require_digit_count
from exact.prover.boxes import faces, region_of
from exact.prover.claims import statement_of
from exact.prover.isolation import Isolator, Root, gaps
from exact.prover.monotony import symbol_called
from exact.prover.proving import SECONDS
from exact.prover.search.bounding import OutOfTime, Search
from exact.shown import Shown


@dataclass(frozen=True, repr=False)
class Threshold(Shown):
    """A value from `low` to `high`, and whether the claim holds below, at and above it.

    At a closed end of the range, the side that lies outside it has None.
    """

    symbol: sp.Symbol
    low: sp.Rational
    high: sp.Rational
    holds_below: bool | None
    holds_at: bool
    holds_above: bool | None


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

    `within` is a range as in `prove`; left out, it is all that the symbol's assumptions allow. A
    value at which alone the claim holds, or fails, is one too. What is undefined does not hold.
    """
    require_digit_count(digits)
    search, statement = Search(seconds), statement_of(claim)
    if not statement.symbols:
        return []
    variable = symbol_called(symbol, statement.symbols)
    goals = [*statement.conditions, *statement.main]
    parts = inside_out(*(goal.value for goal in goals))
    is_opaque = any(isinstance(part, Atom) and part.expr.args for part in parts)
    if len(statement.symbols) > 1 or is_opaque or statement.unsupported is not None:
        raise ExactError(
            "thresholds need a formula of powers and logs in one symbol",
            "substitute values for the rest, and take each case apart",
        )
    span, *closed = (box[variable] for box in faces(region_of([variable], {variable: within})))
    if span.is_point:
        return []
    isolator = Isolator(variable, span, search)
    ends = {end.middle(): Root.at(end.middle()) for end in closed}
    try:
        roots = isolator.roots(goals)
        between = [isolator.holds(goals, Root.at(gap.middle())) for gap in gaps(span, roots)]
        places: list[tuple[Root | None, bool | None, bool | None]] = [
            (None if span.low is None else ends.get(span.low), None, between[0]),
            *zip(roots, between, between[1:]),
            (None if span.high is None else ends.get(span.high), between[-1], None),
        ]
        found = []
        for root, below, above in places:
            if root and {below, at := isolator.holds(goals, root), above} >= {True, False}:
                low, high = map(to_sympy, isolator.narrowed(root, digits).bracket)
                found.append(Threshold(variable, low, high, below, at, above))
    except OutOfTime:
        message = f"the thresholds were not isolated in {seconds:g} s"
        raise LimitError(message, "narrow the interval, or raise seconds=") from None
    return found
