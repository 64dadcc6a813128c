"""Every zero of some formulas in one symbol, each alone in a rational bracket; or a refusal."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

import sympy as sp
from flint import fmpq

from exact.errors import UndefinedError
from exact.numbers.algebra.normal_form import Ring
from exact.numbers.algebra.rewriting import derivative
from exact.numbers.formula import ZERO, Formula, Number, key_of, product
from exact.numbers.signs import decimals, vanishes
from exact.prover.boxes import Span, simplest
from exact.prover.formulas import Formulas
from exact.prover.kernel.rules import Step
from exact.prover.kernel.terms import POSITIVE, Goal, Term, conditions, plain
from exact.prover.search.bounding import Search, WrongSign
from exact.prover.search.trials import DEPTHS
from exact.prover.search.values import exact_roots, is_inside, sign_at
from exact.prover.translation import Translation

_FIRST_DIGITS, _MOST_DIGITS = 3, 300
_MOST_DERIVATIVES = 3


class Root(NamedTuple):
    """A point. Unless its bracket is that point, it is the one zero of `factors[0]` in there."""

    bracket: tuple[fmpq, fmpq]
    factors: tuple[Number, ...] = ()  # those that are 0 there
    exact: Number | None = None

    @staticmethod
    def at(point: fmpq, *factors: Number) -> Root:
        return Root((point, point), factors, point)


def gaps(span: Span, roots: list[Root]) -> list[Span]:
    """What lies between the brackets of some ordered roots."""
    edges = [span.low, *(end for root in roots for end in root.bracket), span.high]
    return [Span(*gap) for gap in zip(edges[::2], edges[1::2])]


class Isolator:
    """Finds roots in an open span."""

    def __init__(self, symbol: sp.Symbol, span: Span, search: Search) -> None:
        self._symbol, self._span, self._search = symbol, span, search
        self._translation, self._formula = Translation(), Formulas([symbol]).of
        self._factors: dict[Number, list[Number]] = {}
        self._zeros: dict[Number, list[Root]] = {}
        self._signs: dict[object, int | None] = {}

    def roots(self, goals: Iterable[Goal]) -> list[Root]:
        """In order, points between which each goal keeps its sign or stays undefined."""
        values = (self._formula(goal.term) for goal in goals)
        factors = dict.fromkeys(part for value in values for part in self._factors_of(value))
        for factor in factors:
            if factor not in self._zeros:
                self._zeros[factor] = list(self._zeros_where_defined(factor))
        return self._separated([root for factor in factors for root in self._zeros[factor]])

    def signs(self, goals: list[Goal], root: Root) -> list[int | None]:
        return [self._sign_at_root(self._formula(goal.term), root) for goal in goals]

    def holds(self, goals: list[Goal], root: Root) -> bool:
        """Whether all goals are defined and met at one of their `roots`, or between those."""
        sides = self.signs(goals, root)
        if any(side not in (None, *goal.allowed) for goal, side in zip(goals, sides)):
            return False
        if None in sides:
            raise self.refusal("tell whether the claim holds", root.bracket[0])
        return True

    def narrowed(self, root: Root, digits: int) -> Root:
        low, high = root.bracket
        if low == high:
            return root
        value, width = root.factors[0], fmpq(1, 10**digits)
        at_low = self._sign(value, low)
        while high - low > width * min(abs(low), abs(high), fmpq(1)):
            self._search.tick()
            middle = ZERO if low < 0 < high else Span(low, high).middle()
            if (side := self._sign(value, middle)) is None:
                raise self.refusal("narrow the threshold", middle)
            if side == 0:
                return Root.at(middle, *root.factors)
            low, high = (middle, high) if side == at_low else (low, middle)
        if self._sign(value, short := simplest(low, high)) == 0:
            return Root.at(short, *root.factors)
        return root._replace(bracket=(low, high))

    def refusal(self, task: str, near: fmpq) -> UndefinedError:
        message = f"cannot {task} near {self._symbol} = {decimals([near], 6)[0]:g}"
        return UndefinedError(message, "narrow the interval")

    def _sign(self, value: Number, at: Number) -> int | None:
        if (key := (key_of(value), key_of(at))) not in self._signs:
            self._signs[key] = sign_at(value, {self._symbol: at})
        return self._signs[key]

    def _sign_at_root(self, value: Number, root: Root) -> int | None:
        if any(factor in root.factors for factor in self._factors_of(value)):
            return 0  # or else it has a pole, at which one of the conditions fails
        return self._sign(value, root.bracket[0])

    def _factors_of(self, value: Number) -> list[Number]:
        """Formulas at whose zeros alone the value has a zero or a pole."""
        if value not in self._factors:
            found = []
            if isinstance(value, Formula) and not self._evident_sign(value, self._span):
                ring = Ring(value)
                if not ring.quotient(value)[0].is_zero():
                    found = [ring.number(polynomial) for polynomial, _ in ring.factored(value)[1]]
            self._factors[value] = found
        return self._factors[value]

    def _evident_sign(self, value: Number, span: Span) -> int | None:
        """A strict sign, by the rules that hold wherever in the span the value is defined."""
        term, box = self._term(value), {str(self._symbol): span}
        steps: list[Step] = [["evident"], ["coefficients", True, 0], ["ball", 128]]
        for step, side in itertools.product(steps, (1, -1)):
            if self._search.works(term, box, frozenset({side}), step):
                return side
        return None

    def _term(self, value: Number) -> Term:
        return plain(self._translation.number(value))[0]

    def _conditions(self, value: Number) -> list[Goal]:
        return [goal for goal in conditions(self._term(value)) if goal.term.symbols]

    def _separated(self, roots: list[Root]) -> list[Root]:
        """Narrow the brackets until they are apart, and join the roots that are provably one."""
        digits = _FIRST_DIGITS
        while True:
            joined: list[Root] = []
            for root in sorted((self.narrowed(root, digits) for root in roots), key=_bracket):
                if joined and (both := self._joined(joined[-1], root)):
                    joined[-1] = both
                else:
                    joined.append(root)
            roots = joined
            crowded = [
                gap.low
                for gap in gaps(self._span, roots)
                if gap.low is not None and gap.high is not None and gap.low >= gap.high
            ]
            if not crowded:
                return roots
            if digits >= _MOST_DIGITS:
                raise self.refusal("tell whether there is one threshold or two", crowded[0])
            digits = min(3 * digits, _MOST_DIGITS)

    def _joined(self, first: Root, second: Root) -> Root | None:
        if first.bracket[1] < second.bracket[0]:
            return None
        for one, other in itertools.permutations((first, second)):
            if one.exact is None:
                ours, theirs = one.factors[0], other.factors[0]
                is_same = one.bracket == other.bracket and (
                    vanishes(ours - theirs) or vanishes(ours + theirs)
                )
            else:
                is_same = is_inside(one.exact, Span(*other.bracket)) and (
                    self._sign(other.factors[0], one.exact) == 0
                )
            if is_same:
                return one._replace(factors=one.factors + other.factors)
        return None

    def _zeros_where_defined(self, value: Number) -> Iterator[Root]:
        exact = list(exact_roots(value, self._span))
        if rational := [Root.at(root, value) for root in exact if isinstance(root, fmpq)]:
            yield from rational
            return
        needed = self._conditions(value)
        edges = [self.narrowed(edge, 30) for edge in self.roots(needed)]
        for edge in edges:
            self._require_no_zero_beside(value, edge)
        for gap in gaps(self._span, edges):
            if not self.holds(needed, Root.at(gap.middle())):
                continue
            for root in self._zeros_in(value, gap, DEPTHS[-1]):
                inside = (point for point in exact if is_inside(point, Span(*root.bracket)))
                yield root._replace(exact=next(inside, root.exact))

    def _require_no_zero_beside(self, value: Number, edge: Root) -> None:
        """An irrational edge of the value's domain leaves a sliver of the domain in its bracket."""
        sliver = Span(*edge.bracket)
        if sliver.is_point:
            return
        needed, is_evident = self._conditions(value), self._evident_sign(value, sliver)
        # The slope divides by these, whose sign on the sliver is known only where it is defined.
        bases = {self._formula(goal.term) for goal in needed if goal.allowed == POSITIVE}
        slope = self._evident_sign(derivative(value, self._symbol) * product(bases), sliver)
        for end, inward in zip(edge.bracket, (1, -1)):
            if self.holds(needed, Root.at(end)):
                side = self._sign(value, end)
                if not (side and (is_evident or slope == side * inward)):
                    raise self.refusal("isolate the thresholds", end)

    def _end_sign(self, value: Number, end: fmpq | None) -> int | None:
        """The sign at an end, if the value is continuous up to it: 0**0 tells nothing of a**a."""
        for goal in self._conditions(value):
            if end is None or self._sign(self._formula(goal.term), end) not in goal.allowed:
                return None
        return None if end is None else self._sign(value, end)

    def _kept_sign(self, value: Number, span: Span, order: int) -> int | None:
        """The strict sign on all of a span in the value's domain, if the checker agrees to it."""
        if not (side := self._sign(value, span.middle())):
            return None
        ends = [self._end_sign(value, end) for end in span]
        if -side in ends:
            return None
        term, box, allowed = self._term(value), {str(self._symbol): span}, frozenset({side})
        with suppress(WrongSign), self._search.turn():
            depth = 0 if span.high is None or span.high > 0 else 2  # to mirror a negative span
            step = self._search.bound(term, box, allowed, depth)
            if step and self._search.works(term, box, allowed, step):
                return side
        # No ball reaches an end such as that of a·log a at 0, but it may move away from 0 there.
        if order and ends.count(None) == 1:
            outward = 1 if ends[1] is None else -1
            if self._kept_sign(derivative(value, self._symbol), span, order - 1) == side * outward:
                return side
        return None

    def _zeros_in(self, value: Number, span: Span, depth: int) -> Iterator[Root]:
        # Derivatives are long, so they are tried only where splitting has not helped for a while.
        if self._kept_sign(value, span, _MOST_DERIVATIVES * (depth % 8 == 1)):
            return
        low, high = span
        ends = {self._end_sign(value, low), self._end_sign(value, high)}
        if None not in ends and self._kept_sign(derivative(value, self._symbol), span, 0):
            if low is not None and high is not None and ends == {1, -1}:
                yield Root((low, high), (value,))
            return
        middle = span.middle()
        if not depth or (side := self._sign(value, middle)) is None:
            raise self.refusal("isolate the thresholds", middle)
        yield from self._zeros_in(value, Span(low, middle), depth - 1)
        if side == 0:
            yield Root.at(middle, value)
        yield from self._zeros_in(value, Span(middle, high), depth - 1)


def _bracket(root: Root) -> tuple[fmpq, fmpq]:
    return root.bracket
