"""The search for a certificate. Nothing here is trusted: the checker goes over what it finds."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Iterator

import sympy as sp
from flint import fmpq

from exact.errors import ExactError, LimitError, UndefinedError, quoted
from exact.numbers.formula import ONE, ZERO, Formula, Number, Power, inside_out, symbols_in
from exact.numbers.rewriting import derivative
from exact.prover.boxes import Box, Span
from exact.prover.claims import NULL, Point, Signs
from exact.prover.kernel.checker import continuous_face, moved, settled, signs
from exact.prover.kernel.coefficient_signs import coefficients_in, normal_form
from exact.prover.kernel.steps import (
    Coefficients,
    Dominance,
    Enclosure,
    Evident,
    Factors,
    Identity,
    Move,
    Slope,
    Split,
    Step,
    Taylor,
    Terms,
)
from exact.prover.search.counterexamples import centre, exact_roots, samples, sign_at

DEPTHS = (0, 6, 16, 60, 240)
_MOST_DERIVATIVES = 6


class OutOfTime(Exception):
    pass


class WrongSign(Exception):
    """The formula being bounded has a sign that is not allowed, at this point."""

    def __init__(self, point: Point) -> None:
        self.point = point


def _bits(box: Box) -> int:
    heights = [end.height_bits() for span in box.values() for end in span if end is not None]
    return 128 * (1 + max(heights, default=0) // 16)


class Search:
    def __init__(self, seconds: float) -> None:
        if not isinstance(seconds, int | float) or not seconds > 0:
            raise ExactError(
                f"the time budget is {quoted(seconds)}", "give a positive number of seconds"
            )
        self.seconds = seconds
        self._deadline = time.monotonic() + seconds
        self._solved: dict[object, Step | None] = {}
        self.suspects: Callable[[Point], None] = lambda point: None  # told of each telling point
        self.obstacle = ""

    def tick(self) -> None:
        if time.monotonic() > self._deadline:
            raise OutOfTime

    def _works(self, value: Number, box: Box, allowed: Signs, step: Step) -> bool:
        self.tick()
        try:
            return signs(value, box, step) <= allowed
        except (LimitError, UndefinedError) as error:
            self.obstacle = error.message
            return False

    def goal(self, value: Number, box: Box, allowed: Signs, depth: int) -> Step | None:
        """Bound any formula: by its shape, factor by factor, or numerator and denominator whole."""
        value, box = settled(value, box)
        quick: list[Step] = [Evident(), Identity()]
        for step in quick[::-1] if allowed == NULL or value == 0 else quick:
            if self._works(value, box, allowed, step):
                return step
        if isinstance(value, fmpq) or allowed == NULL or not box:
            return self._direct(value, box, allowed)
        if self._works(value, box, allowed, Coefficients()):
            return Coefficients()
        try:
            ring, top, bottom = normal_form(value)
            content, factors = ring.factored(value)
        except LimitError:
            return self._unfactored(value, box, allowed, depth)
        options = [(content, factors)] + [(ONE, [(top, 1), (bottom, -1)])] * (len(factors) > 1)
        for content, parts in options:
            try:
                numbers = [(ring.number(polynomial), count) for polynomial, count in parts]
                return self._factors(content, numbers, box, allowed, depth)
            except WrongSign as failure:
                self.suspects(failure.point)
        return None

    def _unfactored(self, value: Number, box: Box, allowed: Signs, depth: int) -> Step | None:
        try:
            return self.bound(value, box, allowed, depth)
        except WrongSign as failure:
            self.suspects(failure.point)
            return None

    def _factors(
        self, content: fmpq, factors: list[tuple[Number, int]], box: Box, allowed: Signs, depth: int
    ) -> Step | None:
        proofs: list[tuple[Number, int, Step | None]] = []
        result = 1 if content > 0 else -1
        for factor, count in factors:
            slack = allowed & NULL if count > 0 else frozenset()
            if slack and count % 2 == 0:
                proofs.append((factor, count, None))
                continue
            for root in exact_roots(factor, box) if not slack else ():
                self.suspects(root)
            side = next(filter(None, (sign_at(factor, point) for point in samples(box, 8))), 1)
            result *= side ** abs(count)
            if (proof := self.bound(factor, box, slack | {side}, depth)) is not None:
                proofs.append((factor, count, proof))
        return (
            Factors(content, tuple(proofs))
            if len(proofs) == len(factors) and result in allowed
            else None
        )

    def _direct(self, value: Number, box: Box, allowed: Signs) -> Step | None:
        steps: list[Step] = [Enclosure(128), Enclosure(2048), Identity(), Evident()]
        return next((step for step in steps if self._works(value, box, allowed, step)), None)

    def _leaves(self, value: Formula, box: Box) -> Iterator[Step]:
        bits = _bits(box)
        powers = any(isinstance(part, Power) and not part.constant for part in inside_out(value))
        if len(box) == 1 and powers:
            yield from (Dominance(bits), Taylor(bits))
        # On a bounded span away from 0, Taylor bounds do better than coefficients for powers.
        if len(box) > 1 or not powers or not all(next(iter(box.values()))):
            yield Coefficients()
        yield Enclosure(bits)
        if len(box) > 1 or not powers:
            yield (
                Coefficients(ordered=False)
                if value.depth > 3 or powers
                else Coefficients(lift=2 * len(box))
            )

    def bound(
        self, value: Number, box: Box, allowed: Signs, depth: int, order: int = 0
    ) -> Step | None:
        """Bound a formula, splitting its box at most `depth` times over."""
        if all(span.is_point for span in box.values()) and (
            step := self._direct(value, box, allowed)
        ):
            return step
        point = centre(box)
        if sign_at(value, point) not in (None, *allowed):
            raise WrongSign(point)
        value, inner = settled(value, box)
        if isinstance(value, fmpq) or not inner:
            return self._direct(value, inner, allowed)
        key = value, tuple(inner.items()), allowed
        if key not in self._solved:
            leaves = (
                step
                for step in self._leaves(value, inner)
                if self._works(value, inner, allowed, step)
            )
            self._solved[key] = next(leaves, None) or self._by_slope(value, inner, allowed, order)
        try:
            if self._solved[key] is None and depth:
                self._solved[key] = self._by_parts(value, inner, allowed, depth)
        except WrongSign as failure:
            raise WrongSign({**point, **failure.point}) from None
        return self._solved[key]

    def _by_slope(self, value: Formula, box: Box, allowed: Signs, order: int) -> Step | None:
        """Where the formula is 0 at an end, no ball can tell its sign, but its derivative can."""
        for symbol in box if order < _MOST_DERIVATIVES else ():
            for from_low in (True, False):
                end = box[symbol].low if from_low else box[symbol].high
                if end is None or sign_at(value, {**centre(box), symbol: end}) != 0:
                    continue
                try:
                    face = continuous_face(value, box, symbol, from_low)
                    if face is None or not self._works(value, face, NULL, Identity()):
                        continue
                    inward = derivative(value, symbol) * (1 if from_low else -1)
                    if step := self.bound(inward, box, allowed, 0, order + 1):
                        return Slope(symbol, from_low, Identity(), step)
                except (WrongSign, UndefinedError):
                    continue
        return None

    def _by_parts(self, value: Formula, box: Box, allowed: Signs, depth: int) -> Step | None:
        exponents = symbols_in(
            *(part.exponent for part in inside_out(value) if isinstance(part, Power))
        )
        for symbol in exponents:
            if (high := box[symbol].high) is not None and high <= 0:
                return self._by_moving(value, box, allowed, depth, symbol, ZERO, False)
        # Counting c from an end of its span turns exp(α·c) into a known power of α times a new one.
        for symbol, upward in itertools.product(exponents * (len(exponents) > 1), (True, False)):
            end = box[symbol].low if upward else box[symbol].high
            if end and (step := self._by_moving(value, box, allowed, 0, symbol, end, upward)):
                return step
        if (
            len(box) > 1
            and len(exponents) == 1
            and (step := self._by_terms(value, box, allowed, exponents[0]))
        ):
            return step
        symbol = max(box, key=lambda symbol: _looseness(box[symbol]))
        (low, high), point = box[symbol], box[symbol].middle()
        steps = []
        for span in (Span(point, point), Span(low, point), Span(point, high)):
            steps.append(self.bound(value, {**box, symbol: span}, allowed, depth - 1))
            if steps[-1] is None and depth > DEPTHS[1]:
                return None  # near the leaves go on, in case the rest holds a counterexample
        at, below, above = steps
        return Split(symbol, point, below, at, above) if at and below and above else None

    def _by_moving(
        self,
        value: Formula,
        box: Box,
        allowed: Signs,
        depth: int,
        symbol: sp.Symbol,
        origin: fmpq,
        upward: bool,
    ) -> Step | None:
        image, other = moved(value, box, symbol, origin, upward)
        (fresh,) = other.keys() - box.keys()
        try:
            step = self.bound(image, other, allowed, depth)
        except WrongSign as failure:
            back = origin + failure.point[fresh] * (1 if upward else -1)
            raise WrongSign({**failure.point, symbol: back}) from None
        return step and Move(symbol, origin, upward, step)

    def _by_terms(self, value: Formula, box: Box, allowed: Signs, symbol: sp.Symbol) -> Step | None:
        try:
            parts = coefficients_in(value, box, symbol) or []
            for part in parts:  # cheap doubts first
                if any(
                    sign_at(part, point) not in (None, 0, *allowed)
                    for point in samples({symbol: box[symbol]}, 3)
                ):
                    return None
            steps = []
            for part in parts:
                if (step := self.bound(part, {symbol: box[symbol]}, allowed, DEPTHS[2])) is None:
                    return None
                steps.append(step)
        except (WrongSign, LimitError):
            return None
        return Terms(symbol, tuple(steps)) if steps else None


def _looseness(span: Span) -> fmpq:
    """How much of the line a span takes up, when the line is squeezed into (−1, 1)."""
    low, high = (
        fmpq(side) if end is None else end / (1 + abs(end)) for end, side in zip(span, (-1, 1))
    )
    return high - low
