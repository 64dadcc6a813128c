"""The least and the greatest value of a formula over a region, between certified bounds."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import sympy as sp
from flint import arb, fmpq

from exact.budget import depth_guarded
from exact.errors import ExactError, LimitError, UndefinedError
from exact.numbers.bridge import to_sympy
from exact.numbers.substitution import require_digit_count
from exact.prover.boxes import Box, Span, faces, region_of, require_no_slip
from exact.prover.certificates import Certificate, accepted, kernel_turn
from exact.prover.claims import Comparison
from exact.prover.kernel import checker
from exact.prover.kernel import terms as t
from exact.prover.kernel.enclosures import balls
from exact.prover.proving import SECONDS, claim_on, prove
from exact.prover.search.bounding import Search
from exact.prover.search.counterexamples import refutation, samples
from exact.prover.translation import Translation
from exact.shown import Shown

_SAMPLES, _MOST_MOVES = 60, 600
_VAST = 10**30
Place = dict[str, fmpq]


@dataclass(frozen=True, repr=False, eq=False)
class Extreme(Shown):
    """The infimum or supremum lies from `low` to `high`, and so does the value `at` a point."""

    kind: str
    low: sp.Rational
    high: sp.Rational
    at: dict[sp.Symbol, sp.Rational]
    certificate: Certificate


@depth_guarded
def least(
    value: Any, where: Mapping[Any, Any] | None = None, *, digits: int = 6, seconds: float = SECONDS
) -> Extreme:
    """The least value over a region, or the one that it nears, to so many decimal places.

    >>> found = least("q^2 - q", {"q": [0, 1]}, digits=3)
    >>> float(found.low), float(found.high), found.at
    (-0.250375, -0.24975, {q: 1/2})
    """
    return _extreme(value, where, digits, seconds, 1)


@depth_guarded
def greatest(
    value: Any, where: Mapping[Any, Any] | None = None, *, digits: int = 6, seconds: float = SECONDS
) -> Extreme:
    """The greatest value over a region, or the one that it nears, to so many decimal places.

    >>> found = greatest("q * (1 - q)", {"q": [0, 1]}, digits=3)
    >>> float(found.low), float(found.high), found.at
    (0.24975, 0.250375, {q: 1/2})
    """
    return _extreme(value, where, digits, seconds, -1)


def _extreme(value: Any, where: Any, digits: int, seconds: float, side: int) -> Extreme:
    """Go downhill, and prove that nothing lies lower. A counterexample is a new start."""
    require_digit_count(digits)
    search, translation, kind = Search(seconds), Translation(), "least" if side > 0 else "greatest"
    deadline, unit = time.monotonic() + seconds, fmpq(1, 10**digits)
    translation.side(value)
    region = region_of(translation.symbols, where)
    require_no_slip(translation.symbols, where or (), object)
    if any(symbol.is_integer for symbol in region):
        raise ExactError(f"the {kind} value needs real symbols", "use one that is not an integer")
    slopes = [_Slope(value, box, side, unit) for box in faces(region)]
    ends = [slope.descended(slope.lowest_sample()) for slope in slopes]
    while not search.is_over:
        best = min(filter(None, ends), key=itemgetter(0), default=None)
        if best is None or abs(best[0]) > _VAST:
            message = f"no {kind} value was found: the formula may be undefined or unbounded"
            raise UndefinedError(message, "narrow the region")
        height, place, slope = best
        # The bounds are under a unit apart, with room on each side of the value that was found.
        outer = fmpq((height * 8 / unit).floor() - 3) * unit / 8
        bound, reached = outer * side, (outer + unit * 5 / 8) * side
        claim = (value, ">=" if side > 0 else "<=", bound)
        verdict = prove(claim, region, seconds=max(deadline - time.monotonic(), 1e-3))
        if verdict.certificate and (witness := slope.witness(place, reached)):
            facts = [*checker.read(verdict.certificate.text), witness]
            low, high = map(to_sympy, sorted([bound, reached]))
            at = {symbol: to_sympy(place[str(symbol)]) for symbol in region}
            return Extreme(kind, low, high, at, accepted(facts))
        if not (point := verdict.counterexample) or not all(v.is_Rational for v in point.values()):
            raise LimitError(
                f"the {kind} value is not certified: {verdict.reason}", "lower digits="
            )
        start = {str(symbol): fmpq(at.p, at.q) for symbol, at in point.items()}
        ends += [slope.descended(start) for slope in slopes if slope.has(start)]
    raise LimitError(f"the {kind} value was not found in {seconds:g} s", "raise seconds=")


class _Slope:
    """A value on one face of the region, turned so that lower is better."""

    def __init__(self, value: Any, box: Box, side: int, unit: fmpq) -> None:
        self._value, self._box, self._side, self._unit = value, box, side, unit
        ((term, _, _),) = claim_on((Comparison(value, ">", 0),), box)
        (self._term,) = t.plain(term)

    def has(self, place: Place) -> bool:
        spans = self._box.items()
        return all(s.contains(place[n]) or s.low == place[n] == s.high for n, s in spans)

    def _height(self, place: Place) -> fmpq | None:
        bits = min(192 + 4 * self._unit.height_bits(), 2**15)
        with kernel_turn():
            ball = balls([self._term], {n: (at, at) for n, at in place.items()}, bits)[0].whole
            if ball.is_finite() and not abs(ball) < 2 * _VAST:
                return fmpq(2 * _VAST * t.sign(ball) * self._side) or None
            if not ball.rad() < arb(self._unit / 100):
                return None
            is_tiny = abs(ball) < arb(self._unit / 100)
        return fmpq(0) if is_tiny else ball.mid().fmpq() * self._side

    def lowest_sample(self) -> Place | None:
        points = samples(self._box, _SAMPLES, pace=10)
        places = ({name: at.value for name, at in point.items()} for point in points)
        found = [(height, p) for p in places if (height := self._height(p)) is not None]
        return min(found, key=lambda pair: pair[0])[1] if found else None

    def descended(self, place: Place | None) -> tuple[fmpq, Place, _Slope] | None:
        """A pattern search, with a stride of its own for each symbol."""
        if place is None or (height := self._height(place)) is None:
            return None
        strides = {name: fmpq(1, 4) for name, span in self._box.items() if not span.is_point}
        for name in itertools.islice(itertools.cycle(strides), _MOST_MOVES):
            if max(strides.values()) < self._unit / 100 or abs(height) > _VAST:
                break
            for at in _moves(place[name], self._box[name], strides[name]):
                lower = self._height(moved := {**place, name: at})
                if lower is not None and lower < height - self._unit / 1000:
                    place, height = moved, lower
                    strides[name] *= 2
                    break
            else:
                strides[name] /= 4
        return height, place, self

    def witness(self, place: Place, reached: fmpq) -> checker.Fact | None:
        beyond = Comparison(self._value, ">" if self._side > 0 else "<", reached)
        claim, point = claim_on((beyond,), self._box), {n: t.number(at) for n, at in place.items()}
        with kernel_turn():
            return refutation(claim, self._box, point)


def _moves(at: fmpq, span: Span, stride: fmpq) -> Iterator[fmpq]:
    """A stride each way, or most of the way to an end that is nearer."""
    for end, side in zip(span, (-1, 1)):
        is_inside = end is None or span.contains(at + side * stride)
        yield at + side * stride if is_inside or end is None else end + (at - end) / 8
