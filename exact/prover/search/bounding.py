"""The search for steps. Nothing here is trusted: the kernel goes over what it finds."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress

from flint import fmpq

from exact.prover.boxes import Box, Span, as_box
from exact.prover.certificates import kernel_turn
from exact.prover.kernel import terms as t
from exact.prover.kernel.polynomials import monomials, ring_of
from exact.prover.kernel.rules import Step, cases, moved, slope_from
from exact.prover.kernel.terms import ANY, NULL, Refused, Signs, Term
from exact.prover.search.counterexamples import (
    Point,
    centre,
    constant_step,
    exact_roots,
    samples,
    sign_at,
)
from exact.prover.search.structure import Structure
from exact.prover.search.trials import DEPTHS, Trials, doubted, exponent_symbols

_MOST_DERIVATIVES = 6
_LONG_BITS = 10
_MOST_NESTED = 12
_MOST_TERMS_IN_A_PART = 6000
_ANY: Step = ["any"]


class WrongSign(Exception):
    """The term being bounded has a sign that is not allowed, at this point."""

    def __init__(self, point: Point) -> None:
        self.point = point


def _bits(box: Box) -> int:
    heights = [end.height_bits() for span in box.values() for end in span if end is not None]
    return min(128 * (1 + max(heights, default=0) // 16), 2**15)


def _settled(term: Term, box: Box) -> tuple[Term, Box]:
    term, rest = t.settled(term, box)
    return term, as_box(rest)


def _has_cases(term: Term) -> bool:
    return any(part.op in ("max", "min", "if") for part in t.inside_out(term))


class Search(Trials):
    def __init__(self, seconds: float) -> None:
        super().__init__(seconds)
        self._solved: dict[object, Step | None] = {}
        self.suspects: Callable[[Point], None] = lambda point: None  # told of each telling point
        self._nested = 0
        self._structure = Structure(self, self.lemma)
        self.left_open: Box | None = None  # the last small part on which nothing worked

    def lemma(self, term: Term, box: Box, allowed: Signs, depth: int) -> Step | None:
        """A goal of our own making, whose failure says nothing of the claim."""
        term, box = _settled(term, box)
        key = term, tuple(box.items()), allowed, depth
        if self._nested > _MOST_NESTED:  # logs and exps can turn into each other without end
            return None
        if key not in self._solved:
            self._nested += 1
            told, self.suspects = self.suspects, lambda point: None
            self._solved[key] = None
            try:
                self._solved[key] = self.goal(term, box, allowed, depth)
            finally:
                self.suspects, self._nested = told, self._nested - 1
        return self._solved[key]

    def goal(self, term: Term, box: Box, allowed: Signs, depth: int) -> Step | None:
        """Bound any term: by its shape, factor by factor, or numerator and denominator whole."""
        term, box = _settled(term, box)
        if not box:
            return constant_step(term, allowed)
        quick: list[Step] = [["evident"], ["zero"], ["coefficients", True, 0]]
        for step in quick[1:2] if allowed == NULL else quick:
            if self.works(term, box, allowed, step):
                return step
        if _has_cases(term):
            return self._by_cases(term, box, allowed, depth)
        if allowed == NULL:
            return None
        try:
            ring = ring_of(term)
            side, factors = ring.factors if ring.top else (0, [])
        except Refused:
            self.tick()
            return self._reporting(lambda: self.bound(term, box, allowed, depth))
        try:
            steps = self._factors(side, factors, box, allowed, depth)
            return None if steps is None else ["factors", steps]
        except WrongSign as failure:
            self.suspects(failure.point)
        # Factors may change sign together.
        return self._reporting(lambda: self.bound(term, box, allowed, depth))

    def _reporting(self, attempt: Callable[[], Step | None]) -> Step | None:
        try:
            return attempt()
        except WrongSign as failure:
            self.suspects(failure.point)
            return None

    def _factors(
        self, result: int, factors: list[tuple[Term, int]], box: Box, allowed: Signs, depth: int
    ) -> list[Step] | None:
        steps = []
        for factor, count in factors:
            slack = allowed & NULL if count > 0 else NULL
            if slack and count % 2 == 0:
                steps.append(_ANY)
                continue
            for root in exact_roots(factor) if not slack else ():
                self.suspects(root)
            side = next(filter(None, (sign_at(factor, point) for point in samples(box, 8))), 1)
            result *= side ** abs(count)
            if (step := self.bound(factor, box, slack | {side}, depth)) is not None:
                steps.append(step)
        return steps if len(steps) == len(factors) and result in allowed else None

    def _by_cases(self, term: Term, box: Box, allowed: Signs, depth: int) -> Step | None:
        """Cut the region where a test in one symbol changes; or else take every case of it."""
        gap, branches = cases(term)
        with suppress(Refused):
            for root in exact_roots(gap):
                ((name, value),) = root.items()
                if value.op == "number" and box[name].contains(value.value):
                    self.suspects(root)
                    return self._cut(
                        box, name, value.value, lambda part: self._part(term, part, allowed, depth)
                    )
        side = sign_at(gap, centre(box))
        possible, test = ANY, _ANY
        for guess in [] if side is None else [frozenset({side}), frozenset({side, 0})]:
            if not doubted(gap, box, guess) and (found := self.lemma(gap, box, guess, depth)):
                possible, test = guess, found
                break
        steps = []
        for side, branch in branches.items():
            step = ["0", _ANY]
            if side in possible and not (
                step := self._case(branch, gap, side, box, allowed, depth)
            ):
                return self._reporting(lambda: self.bound(term, box, allowed, depth))
            steps.append(step)
        return ["cases", test, steps]

    def _part(self, term: Term, part: Box, allowed: Signs, depth: int) -> Step | None:
        self.suspects(centre(part))
        return self.goal(term, part, allowed, depth)

    def _case(
        self, branch: Term, gap: Term, side: int, box: Box, allowed: Signs, depth: int
    ) -> Step:
        """Show a branch where the gap has a sign, perhaps by taking a multiple of the gap out."""
        multiples = [fmpq(0), fmpq(1), fmpq(-1)]
        with suppress(Refused):
            ours, theirs = monomials(branch), monomials(gap)
            multiples += [ours[key] / by for key, by in theirs.items() if key in ours]
        for multiple in dict.fromkeys(multiples):
            own = t.sign(multiple * side)
            rest, wanted = t.minus(branch, t.mul(t.number(multiple), gap)), frozenset({own, 0})
            wanted = wanted if own else allowed
            if (not own or own in allowed) and not doubted(rest, box, wanted):
                if step := self.lemma(rest, box, wanted, depth):
                    return [str(multiple), step]
        return []

    def _leaves(self, term: Term, box: Box) -> Iterator[Step]:
        bits, powers = _bits(box), bool(exponent_symbols(term))
        yield ["evident"]
        if len(box) == 1 and powers:
            yield from (["dominance", bits], ["taylor", bits])
        # On a bounded span away from 0, Taylor bounds do better than coefficients for powers.
        if len(box) > 1 or not powers or not all(next(iter(box.values()))):
            yield ["coefficients", True, 0]
        if all(None not in span for span in box.values()):
            yield ["ball", bits]
        if len(box) > 1 or not powers:
            is_polynomial = all(part.op not in ("exp", "log") for part in t.inside_out(term))
            yield ["coefficients", False, 2 * min(len(box), 4) * is_polynomial]

    def bound(
        self, term: Term, box: Box, allowed: Signs, depth: int, order: int = 0
    ) -> Step | None:
        """Bound a term, splitting its box at most `depth` times over."""
        point = centre(box)
        if sign_at(term, point) not in (None, *allowed):
            raise WrongSign(point)
        term, inner = _settled(term, box)
        if not inner:
            return constant_step(term, allowed)
        key = term, tuple(inner.items()), allowed
        if key not in self._solved:
            leaves = (s for s in self._leaves(term, inner) if self.works(term, inner, allowed, s))
            self._solved[key] = (
                next(leaves, None)
                or self._structure.step(term, inner, allowed)
                or self._by_slope(term, inner, allowed, order)
            )
        try:
            if self._solved[key] is None and depth:
                self._solved[key] = self._by_parts(term, inner, allowed, depth)
            elif self._solved[key] is None and not order:
                self.left_open = box
        except WrongSign as failure:
            raise WrongSign({**point, **failure.point}) from None
        return self._solved[key]

    def _by_slope(self, term: Term, box: Box, allowed: Signs, order: int) -> Step | None:
        """Where the term is 0 or nearly 0 at an end, no ball tells its sign, but its slope can."""
        for name, from_low in itertools.product(box, (True, False)):
            end, other = box[name][:: 1 if from_low else -1]
            if order >= _MOST_DERIVATIVES or end is None:
                continue
            side = sign_at(term, {**centre(box), name: t.number(end)})
            if side and len(box) == 1 and side in allowed and order < 3:
                # A long end is beside a root. Nor does a ball reach an end like 0 in a · log a.
                is_singular = other is not None and sign_at(term, {name: t.number(other)}) is None
                if end.height_bits() < _LONG_BITS and not is_singular:
                    continue
            elif side != 0:
                continue
            with suppress(WrongSign, Refused):
                face, inward = slope_from(term, box, name, from_low)
                start = constant_step(t.settled(term, face)[0], allowed) if side else ["zero"]
                if start and self.works(term, as_box(face), allowed | NULL, start):
                    if step := self.bound(inward, box, allowed, 0, order + 1):
                        return ["slope", name, from_low, start, step]
        return None

    def _by_parts(self, term: Term, box: Box, allowed: Signs, depth: int) -> Step | None:
        exponents = exponent_symbols(term)
        for name in exponents:
            if (high := box[name].high) is not None and high <= 0:
                return self._by_moving(term, box, allowed, depth, name, fmpq(0), False)
        # Counting c from an end of its span turns exp(α·c) into a known power of α times a new one.
        for name, upward in itertools.product(exponents * (len(exponents) > 1), (True, False)):
            end = box[name].low if upward else box[name].high
            if end and (step := self._by_moving(term, box, allowed, 0, name, end, upward)):
                return step
        with suppress(Refused):
            for name in exponents if len(box) > 1 else ():
                generators = enumerate(ring_of(term).generators)
                kept = [at for at, generator in generators if generator.symbols <= {name}]
                if step := self._structure.by_terms(term, box, allowed, kept, DEPTHS[2]):
                    return step
        name = max(box, key=lambda name: _looseness(box[name]))
        return self._cut(
            box,
            name,
            box[name].middle(),
            lambda part: self.bound(term, part, allowed, depth - 1),
            is_thorough=depth <= DEPTHS[1],  # in case the rest holds a counterexample
        )

    def _cut(
        self,
        box: Box,
        name: str,
        point: fmpq,
        attempt: Callable[[Box], Step | None],
        is_thorough: bool = True,
    ) -> Step | None:
        (low, high), steps = box[name], []
        for span in (Span(point, point), Span(low, point), Span(point, high)):
            # flint cannot be interrupted, and a number in an exponent makes for high degrees.
            with kernel_turn(most_terms=_MOST_TERMS_IN_A_PART):
                steps.append(attempt({**box, name: span}))
            if steps[-1] is None and not is_thorough:
                return None
        at, below, above = steps
        return ["split", name, str(point), below, at, above] if all(steps) else None

    def _by_moving(
        self,
        term: Term,
        box: Box,
        allowed: Signs,
        depth: int,
        name: str,
        origin: fmpq,
        upward: bool,
    ) -> Step | None:
        image, other = moved(term, box, name, origin, upward)
        left_open = self.left_open
        try:
            step = self.bound(image, as_box(other), allowed, depth)
        except WrongSign as failure:
            distance = t.mul(t.ONE if upward else t.MINUS, failure.point[name])
            raise WrongSign({**failure.point, name: t.add(t.number(origin), distance)}) from None
        finally:
            self.left_open = left_open
        return step and ["move", name, str(origin), upward, step]


def _looseness(span: Span) -> fmpq:
    """How much of the line a span takes up, when the line is squeezed into (−1, 1)."""
    low, high = (
        fmpq(side) if end is None else end / (1 + abs(end)) for end, side in zip(span, (-1, 1))
    )
    return high - low
