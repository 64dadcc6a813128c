"""Where a claim holds: a box of parameters, covered with parts on which it is true or false."""

from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy as sp
from flint import fmpq

from exact.budget import depth_guarded, guarded_methods
from exact.errors import ExactError, LimitError, UndefinedError, quoted
from exact.numbers.bridge import to_number, to_sympy
from exact.numbers.signs import sign
from exact.numbers.substitution import by_symbol
from exact.prover.boxes import Box, Span, faces, region_of, require_no_slip
from exact.prover.certificates import Certificate, accepted, kernel_turn, open_region, spans_of
from exact.prover.claims import relations_in
from exact.prover.kernel import checker
from exact.prover.kernel.checker import Claim, Fact
from exact.prover.kernel.enclosures import Jet, ball_signs, balls
from exact.prover.kernel.terms import Refused
from exact.prover.proving import claim_on
from exact.prover.search.bounding import Search
from exact.prover.search.facts import fact_on
from exact.prover.search.trials import OutOfTime
from exact.prover.translation import Translation
from exact.shown import Shown, display

_BITS = 64
_MOST_SYMBOLS = 3
_LARGE = fmpq(1, 4)  # the share from which a part is worth a full search
_MOST_STRETCHED = 64
_SEARCH_SECONDS = 0.25


class Part(NamedTuple):
    """A box, with an interval for each symbol, all over which the claim holds or fails."""

    ranges: dict[sp.Symbol, sp.Interval]
    holds: bool


@guarded_methods
@dataclass(frozen=True, repr=False, eq=False)
class Region(Shown):
    """The certified parts of a box. Where the claim is undefined it does not hold."""

    claims: tuple[Any, ...]
    box: dict[sp.Symbol, sp.Interval]
    true_share: sp.Rational
    false_share: sp.Rational
    certificate: Certificate
    _facts: tuple[Fact, ...]

    @property
    def parts(self) -> list[Part]:
        return [
            Part({s: _interval(fact.region[str(s)]) for s in self.box}, fact.truth == "true")
            for fact in self._facts
        ]

    def at(self, point: Mapping[Any, Any]) -> bool | None:
        """Whether the claim holds at a point; None if no certified part has the point.

        >>> region(("q", ">", "1/2"), {"q": [0, 1]}).at({"q": 0.1})
        False
        """
        given = by_symbol(point, list(self.box), wary=True)
        values = {str(symbol): to_number(value) for symbol, value in given.items()}
        if missing := [str(symbol) for symbol in self.box if symbol not in given]:
            raise ExactError(f"the point has no value for {', '.join(missing)}", "give it one")
        for fact in self._facts:
            if all(_has(fact.region[name], value) for name, value in values.items()):
                return fact.truth == "true"
        return None

    def plot(self, axes: Any = None) -> Any:
        """The phase diagram; for three symbols, some slices of it. It needs the `plot` extra."""
        return display("pictures.phase_diagrams").plot_region(self, axes)


def facts_of(found: Region) -> list[Fact]:
    return list(found._facts)


def _has(spans: list[Any], value: Any) -> bool:
    return all(
        (side := sign(value - end)) == inward or (side == 0 and (end, end) in spans)
        for end, inward in zip(spans[0], (1, -1))
    )


def _interval(spans: list[Any]) -> sp.Interval:
    are_open = [(end, end) not in spans for end in spans[0]]
    return sp.Interval(*map(to_sympy, spans[0]), *are_open)


@depth_guarded
def region(
    claim: Any, where: Mapping[Any, Any], *, share: Any = 0.95, seconds: float = 300
) -> Region:
    """Cover that `share` of a box of one to three parameters with certified true and false parts.

    `where` is as in `prove`, with finite ends. Any further symbol has to be given one value.

    >>> found = region(("p", ">", "q^2"), {"p": [0, 1], "q": [0, 1]}, share=0.5)
    >>> found.at({"p": 0.9, "q": 0.1})
    True
    """
    search, relations, translation = Search(seconds), relations_in(claim), Translation()
    if not (isinstance(wanted := to_number(share), fmpq) and 0 < wanted < 1):
        raise ExactError(f"the share is {quoted(share)}", "give a number between 0 and 1")
    translation.claim(relations)
    ranges = region_of(translation.symbols, where)
    require_no_slip(translation.symbols, where or (), object)
    box = {s: given for s, given in ranges.items() if isinstance(given, sp.Interval)}
    for symbol, interval in box.items():
        if interval.measure is sp.oo:
            raise ExactError(f"the range of {symbol} has no end", "give it finite ends, or a value")
    if not 1 <= len(box) <= _MOST_SYMBOLS:
        message = f"a map has one to three parameters, and this claim has {len(box)}"
        raise ExactError(message, "give some symbols a range, and each of the others one value")
    boxes = list(faces(ranges))
    try:
        cover = _Cover(claim_on(relations, boxes[0]), boxes, translation.has_results, search)
        cover.extend(wanted)
    except Refused as refusal:
        raise LimitError(f"cannot map this claim: {refusal}") from None
    shares = (to_sympy(cover.shares[holds]) for holds in (True, False))
    return Region(
        relations, box, next(shares), next(shares), accepted(cover.facts), (*cover.facts,)
    )


class _Cover:
    """Halves the largest open part, again and again."""

    def __init__(self, claim: Claim, boxes: list[Box], has_results: bool, search: Search) -> None:
        self._claim, self._whole, self._search = claim, spans_of(boxes), search
        self._has_results, self._inside = has_results, boxes[0]
        self._wide = [name for name, span in boxes[0].items() if not span.is_point]
        with kernel_turn():
            self._main, self._needed = checker.goals_of(claim)
        self._terms = [goal.term for goal in self._main + self._needed]
        self.facts: list[Fact] = []
        self.shares = {True: fmpq(0), False: fmpq(0)}

    def extend(self, wanted: fmpq) -> None:
        serials, lost = itertools.count(), fmpq(0)
        waiting = [(fmpq(-1), next(serials), self._inside)]
        while (covered := self.shares[True] + self.shares[False]) < wanted:
            if self._search.is_over:
                done = f"{math.floor(100 * float(covered))}% of the box"
                message = f"only {done} was decided in {self._search.seconds:g} s"
                raise LimitError(message, "lower share=, or raise seconds=")
            size, _, cell = heapq.heappop(waiting)
            with kernel_turn():
                jets = balls(self._terms, cell, _BITS)
            if fact := self._by_balls(cell, jets) or self._by_search(cell, jets, -size):
                self.facts.append(fact)
                self.shares[fact.truth == "true"] -= size
                continue
            if self._is_beyond_the_kernel(jets):
                if (lost := lost - size) > 1 - wanted:
                    message = "a power's base is not positive on too much of the box"
                    raise UndefinedError(message, "narrow the box, or lower share=")
                continue
            name = self._to_halve(cell, jets)
            low, high = _ends(cell[name])
            for half in (Span(low, (low + high) / 2), Span((low + high) / 2, high)):
                heapq.heappush(waiting, (size / 2, next(serials), {**cell, name: half}))

    def _closed(self, cell: Box) -> checker.Region:
        """With each of its ends that the whole box has."""
        closed = open_region(cell)
        for name in self._wide:
            closed[name] += [(end, end) for end in cell[name] if _has(self._whole[name], end)]
        return closed

    def _by_balls(self, cell: Box, jets: list[Jet]) -> Fact | None:
        found = [ball_signs(jet.whole) for jet in jets]
        # Where its guards fail, a model's result is not undefined: it has another formula.
        for truth in ("true", "false") if self._has_results else ("true", "false", "untrue"):
            if checker.shows(truth, self._main, self._needed, found):
                return Fact(self._claim, truth, self._closed(cell), _BITS)
        return None

    def _by_search(self, cell: Box, jets: list[Jet], size: fmpq) -> Fact | None:
        """For a large part; and for one where the sides may be equal, which balls cannot show."""
        centres = [(ball_signs(jet.centre), goal) for jet, goal in zip(jets, self._main)]
        is_tied = any(jet.centre.is_finite() and jet.centre.contains(0) for jet in jets)
        if size < _LARGE and not is_tied:
            return None
        truths = ["false"] * any(found - goal.allowed for found, goal in centres)
        truths += ["true"] * all(found & goal.allowed for found, goal in centres)
        search = Search(_SEARCH_SECONDS)
        with suppress(OutOfTime, Refused):
            for truth in truths:
                if fact := fact_on(self._claim, truth, open_region(cell), search, [0]):
                    return fact_on(self._claim, truth, self._closed(cell), search, [0]) or fact
        return None

    def _is_beyond_the_kernel(self, jets: list[Jet]) -> bool:
        """0**e and (−2)**e may have a value, which no smaller cell would show."""
        found = (ball_signs(jet.whole) for jet in jets[len(self._main) :])
        return any(not own & (goal.allowed | goal.fatal) for goal, own in zip(self._needed, found))

    def _to_halve(self, cell: Box, jets: list[Jet]) -> str:
        """The symbol that does most to widen a ball that is undecided."""
        widths = {name: _width(cell[name]) for name in self._wide}
        shares = {name: width / _width(self._inside[name]) for name, width in widths.items()}
        widest = max(shares, key=shares.__getitem__)
        unsure = [jet.slopes for jet in jets if jet.slopes and len(ball_signs(jet.whole)) > 1]
        for slopes in unsure[len(self._main) :] + unsure:
            if all(slope.is_finite() for slope in slopes):
                pulls = {n: float(s.abs_upper()) * float(widths[n]) for n, s in zip(widths, slopes)}
                name = max(pulls, key=pulls.__getitem__)
                return name if shares[name] * _MOST_STRETCHED > shares[widest] else widest
        return widest


def _ends(span: Span) -> tuple[fmpq, fmpq]:
    assert span.low is not None and span.high is not None
    return span.low, span.high


def _width(span: Span) -> fmpq:
    low, high = _ends(span)
    return high - low
