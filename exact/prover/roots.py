"""The values of one parameter at which a claim changes truth, as certified intervals."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import sympy as sp
from flint import fmpq

from exact.budget import depth_guarded
from exact.errors import ExactError, LimitError, ModelError, UndefinedError
from exact.numbers.bridge import to_sympy
from exact.numbers.substitution import require_digit_count
from exact.prover.boxes import Span, faces, region_of
from exact.prover.certificates import Certificate, accepted
from exact.prover.claims import relations_in
from exact.prover.formulas import holds_at
from exact.prover.isolation import Isolator, Root, gaps
from exact.prover.kernel import terms as t
from exact.prover.kernel.checker import Claim, Fact, Region, goals_of
from exact.prover.kernel.terms import Refused
from exact.prover.monotony import symbol_called
from exact.prover.proving import SECONDS
from exact.prover.search.bounding import Search
from exact.prover.search.facts import fact_on
from exact.prover.search.trials import DEPTHS, OutOfTime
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
    search, relations, translation = Search(seconds), relations_in(claim), Translation()
    try:
        whole = translation.claim(relations)
        if not translation.symbols:
            return []
        variable = symbol_called(symbol, translation.symbols)
        _require_one_formula(whole, translation.symbols)
        ranges = faces(region_of([variable], {variable: within}))
        span, *closed = (box[str(variable)] for box in ranges)
        if span.is_point:
            return []
        line = _Line(relations, whole, translation.has_results, variable, span, search)
        return line.thresholds([Root.at(end.middle()) for end in closed], digits)
    except (OutOfTime, Refused) as error:
        if not search.is_over:
            raise LimitError(f"the thresholds were not isolated: {error}") from None
        message = f"the thresholds were not isolated in {seconds:g} s"
        raise LimitError(message, "narrow the interval, or raise seconds=") from None


def _require_one_formula(claim: Claim, symbols: list[sp.Symbol]) -> None:
    parts = t.inside_out(*(side for left, _, right in claim for side in (left, right)))
    is_opaque = any(
        part.op in ("if", "sin", "cos") or (part.op in ("max", "min") and part.symbols)
        for part in parts
    )
    if len(symbols) > 1 or is_opaque:
        raise ExactError(
            "thresholds need a formula of powers and logs in one symbol",
            "substitute values for the rest, and take each case apart",
        )


class _Line:
    """A claim along an open span of its one symbol."""

    def __init__(
        self,
        relations: tuple[Any, ...],
        claim: Claim,
        has_results: bool,
        symbol: sp.Symbol,
        span: Span,
        search: Search,
    ) -> None:
        self._relations, self._claim, self._has_results = relations, claim, has_results
        self._symbol, self._name, self._span, self._search = symbol, str(symbol), span, search
        self._isolator = Isolator(symbol, span, search)
        with search.turn():
            main, self._needed = goals_of(claim)
        self._goals = self._needed + main

    def thresholds(self, closed: list[Root], digits: int) -> list[Threshold]:
        isolator, (start, end) = self._isolator, self._span
        roots = isolator.roots(self._goals)
        middles = (Root.at(gap.middle()) for gap in gaps(self._span, roots))
        between = [isolator.holds(self._goals, middle) for middle in middles]
        places: list[tuple[Root, bool | None, bool | None]] = [
            *((root, None, between[0]) for root in closed if root.exact == start),
            *zip(roots, between, between[1:]),
            *((root, between[-1], None) for root in closed if root.exact == end),
        ]
        found, inner, facts = [], [], []
        for root, below, above in places:
            at, claim = self._truth_at(root)
            if {below, at, above} >= {True, False}:
                root = isolator.narrowed(root, digits)
                found.append((root.bracket, below, at, above))
            inner += [root] * (None not in (below, above))
            low, high = root.bracket
            spans: list[Any] = list(dict.fromkeys([(low, high), (low, low), (high, high)]))
            facts.append(fact_on(claim, _TRUTHS[at], {self._name: spans}, self._search, DEPTHS[:1]))
        # The certificate has the truth at a root only if the kernel's steps can show it.
        proof = accepted([*map(self._fact, gaps(self._span, inner), between), *filter(None, facts)])
        return [
            Threshold(self._symbol, to_sympy(low), to_sympy(high), below, at, above, proof)
            for (low, high), below, at, above in found
        ]

    def _truth_at(self, root: Root) -> tuple[bool, Claim]:
        """With the claim there: where a weight is 0, a model may have another formula."""
        if self._isolator.holds(self._goals, root):
            return True, self._claim
        sides, claim = self._isolator.signs(self._needed, root), self._claim
        if 0 not in sides:
            return False, claim
        if root.exact is not None and self._has_results:
            with suppress(ModelError, UndefinedError):
                claim = Translation({self._name: root.exact}).claim(self._relations)
        elif any(side in goal.fatal for goal, side in zip(self._needed, sides)):
            return False, claim
        if root.exact is None:
            raise self._isolator.refusal("tell whether the claim holds", root.bracket[0])
        holds = all(holds_at(*relation, {self._name: root.exact}) for relation in claim)
        return holds, claim if isinstance(root.exact, fmpq) else self._claim

    def _fact(self, span: Span, holds: bool) -> Fact:
        region: Region = {self._name: [span]}
        if not (fact := fact_on(self._claim, _TRUTHS[holds], region, self._search, DEPTHS[2:4])):
            message = f"cannot certify the claim for {range_text(self._name, [span])}"
            raise UndefinedError(message, "narrow the interval")
        return fact
