"""The values of one parameter at which a claim changes truth, as certified intervals."""

from __future__ import annotations

import functools
from dataclasses import dataclass, field
from typing import Any

import sympy as sp
from flint import fmpq

from exact.budget import depth_guarded
from exact.errors import ExactError, LimitError, UndefinedError
from exact.numbers.bridge import to_sympy
from exact.numbers.formula import Atom, inside_out
from exact.numbers.substitution import require_digit_count
from exact.prover.boxes import Span, faces, region_of
from exact.prover.certificates import Certificate, accepted
from exact.prover.claims import relations_in, statement_of
from exact.prover.isolation import Isolator, Root, gaps
from exact.prover.kernel.terms import Refused
from exact.prover.monotony import symbol_called
from exact.prover.proving import SECONDS, claim_on
from exact.prover.search.bounding import DEPTHS, OutOfTime, Search
from exact.prover.search.facts import fact_on
from exact.prover.translation import Translation
from exact.prover.wording import range_text
from exact.shown import Shown

_TRUTHS = {True: "true", False: "untrue"}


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
    certificate: Certificate = field(compare=False)  # one for all the thresholds of a claim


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

    >>> (found,) = thresholds(("2^alpha", ">", 3), "alpha")
    >>> digits(found.low, 6), found.holds_below, found.holds_above
    (Decimal('1.58496'), False, True)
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
    span, *closed = (box[str(variable)] for box in faces(region_of([variable], {variable: within})))
    if span.is_point:
        return []
    isolator = Isolator(variable, span, search)
    ends = {end.middle(): Root.at(end.middle()) for end in closed}
    relations, name = relations_in(claim), str(variable)

    @functools.cache
    def holds_at_point(at: fmpq) -> bool:
        """Where a weight is 0, a model may have a value that its formula does not give."""
        own = claim_on(relations, {name: Span(at, at)})
        return bool(fact_on(own, "true", {name: [(at, at)]}, search, DEPTHS[:1]))

    def holds(root: Root) -> bool:
        low, high = root.bracket
        return isolator.holds(goals, root) or (low == high and holds_at_point(low))

    try:
        roots = isolator.roots(goals)
        between = [isolator.holds(goals, Root.at(gap.middle())) for gap in gaps(span, roots)]
        places: list[tuple[Root | None, bool | None, bool | None]] = [
            (None if span.low is None else ends.get(span.low), None, between[0]),
            *zip(roots, between, between[1:]),
            (None if span.high is None else ends.get(span.high), between[-1], None),
        ]
        found, narrowed = [], {}
        for root, below, above in places:
            if root and {below, at := holds(root), above} >= {True, False}:
                narrowed[root.bracket] = isolator.narrowed(root, digits)
                found.append((narrowed[root.bracket].bracket, below, at, above))
        roots = [narrowed.get(root.bracket, root) for root in roots]
        points = [(root, holds(root)) for root in (*roots, *ends.values())]
        pieces = [*zip(gaps(span, roots), between)]
        certificate = _certified(relations, name, pieces, points, search)
    except (OutOfTime, Refused) as error:
        if not search.is_over:
            raise LimitError(f"the thresholds were not isolated: {error}") from None
        message = f"the thresholds were not isolated in {seconds:g} s"
        raise LimitError(message, "narrow the interval, or raise seconds=") from None
    return [
        Threshold(variable, to_sympy(low), to_sympy(high), below, at, above, certificate)
        for (low, high), below, at, above in found
    ]


def _certified(
    relations: tuple[Any, ...],
    name: str,
    between: list[tuple[Span, bool]],
    points: list[tuple[Root, bool]],
    search: Search,
) -> Certificate:
    """The claim's truth between the roots; and at each root, if the kernel's steps can show it."""
    claim, facts = Translation().claim(relations), []
    for span, holds in between:
        if not (fact := fact_on(claim, _TRUTHS[holds], {name: [span]}, search, DEPTHS[2:4])):
            message = f"cannot certify the claim for {range_text(name, [span])}"
            raise UndefinedError(message, "narrow the interval")
        facts.append(fact)
    for root, holds in points:
        low, high = root.bracket
        own = claim_on(relations, {name: Span(low, high)}) if low == high else claim
        spans: list[Any] = list(dict.fromkeys([(low, high), (low, low), (high, high)]))
        if fact := fact_on(own, _TRUTHS[holds], {name: spans}, search, DEPTHS[:1]):
            facts.append(fact)
    return accepted(facts)
