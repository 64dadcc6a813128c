"""Proving a claim for all values of its parameters, or refuting it at one."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import sympy as sp
from flint import fmpq

from exact.budget import depth_guarded
from exact.errors import ExactError, LimitError, ModelError, UndefinedError
from exact.numbers.bridge import to_sympy
from exact.numbers.side_conditions import named
from exact.prover.boxes import Box, faces, region_of, require_no_slip
from exact.prover.certificates import NOT_ACCEPTED, certificate_of, open_region, spans_of
from exact.prover.claims import TRIPLE_HINT, conjuncts, is_decided
from exact.prover.formulas import Formulas
from exact.prover.kernel import terms as t
from exact.prover.kernel.checker import Claim, Fact, goals_of
from exact.prover.kernel.rules import Step
from exact.prover.kernel.terms import Goal, Refused
from exact.prover.search.bounding import Search
from exact.prover.search.counterexamples import Point, fails_at, refutation, samples
from exact.prover.search.trials import DEPTHS, OutOfTime
from exact.prover.translation import Translation
from exact.prover.verdict import Verdict
from exact.prover.wording import range_text

SECONDS = 10
_SAMPLES = (4, 300, 400, 600, 1000)


class _Refuted(Exception):
    def __init__(self, fact: Fact, point: Point) -> None:
        self.fact, self.point = fact, point


class _Face(NamedTuple):
    """An open part of the region, with the claim there and a place for each goal's step."""

    box: Box
    claim: Claim
    main: list[Goal]
    goals: list[Goal]
    steps: list[Step | None]


@depth_guarded
def prove(
    claim: Any, where: Mapping[Any, Any] | None = None, *, seconds: float = SECONDS
) -> Verdict:
    """Prove or refute an equality, an inequality, or a list of them.

    A claim is a triple such as `(left, ">", right)`, or a relation of sympy's. `where` maps each
    symbol to an open interval `(low, high)`, a closed one `[low, high]`, a sympy `Interval` or one
    value. A symbol that is left out ranges over the real numbers that its assumptions allow.

    >>> prove(("q * (1 - q)", "<=", "1/4"), {"q": [0, 1]}).status
    'proved'
    >>> prove(("q^2", ">", "q"), {"q": (0, 2)}).counterexample
    {q: 1}
    """
    search, relations = Search(seconds), tuple(conjuncts(claim))
    if decided := list(filter(is_decided, relations)):
        reason = f"sympy reduced a claim to {decided[0]} as it was written; {TRIPLE_HINT}"
        return Verdict("unknown", relations, {}, reason)
    translation = Translation()
    try:
        claim = translation.claim(relations)
    except (LimitError, UndefinedError) as error:
        return Verdict("unknown", relations, {}, error.message)
    except Refused as refusal:
        return Verdict("unknown", relations, {}, str(refusal))
    region = region_of(symbols := translation.symbols, where)
    require_no_slip(symbols, where or (), str)
    verdict = _Attempt(relations, region, search).verdict(claim, translation.has_results)
    if not verdict:  # a proof covers the range that a spare symbol may have been meant to give
        require_no_slip(symbols, where or (), sp.Symbol)
    return verdict


def claim_on(relations: tuple[Any, ...], box: Box) -> Claim:
    """Where a symbol has one value, a model's result may have another formula."""
    point = {name: span.middle() for name, span in box.items() if span.is_point}
    return Translation(point).claim(relations)


class _Attempt:
    def __init__(
        self, relations: tuple[Any, ...], region: dict[sp.Symbol, Any], search: Search
    ) -> None:
        self._relations, self._region, self._search = relations, region, search
        self._faces: list[_Face] = []

    def verdict(self, claim: Claim, has_results: bool) -> Verdict:
        try:
            for box in faces(self._region):
                is_special = has_results and any(span.is_point for span in box.values())
                own = claim_on(self._relations, box) if is_special else claim
                with self._search.turn():
                    main, needed = goals_of(own)
                goals = main + needed
                self._faces.append(_Face(box, own, main, goals, [None] * len(goals)))
            if self._is_shown():
                return self._proved()
            reason = self._progress()
        except _Refuted as found:
            return self._refuted(found.fact, self._values(found.point))
        except (OutOfTime, Refused) as error:
            seconds, reason = self._search.seconds, str(error)
            if self._search.is_over:
                late = f"no proof and no counterexample was found in {seconds:g} s"
                reason = "; ".join(
                    filter(None, [late, self._progress(), f"try seconds={10 * seconds:g}"])
                )
        except RecursionError:  # the deepest splitting needs most of Python's stack
            reason = self._progress() or "the search went too deep"
        except (LimitError, ModelError, UndefinedError) as error:
            reason = error.message
        return Verdict("unknown", self._relations, self._region, reason)

    def _is_shown(self) -> bool:
        search, tried = self._search, 0
        for depth, count in zip(DEPTHS, _SAMPLES):
            for face in (face for face in self._faces if not all(face.steps)):
                search.suspects = lambda point, face=face: self._suspect(face, point)  # type: ignore[misc]
                points = samples(face.box, count if face.box else 0)
                with search.turn():
                    for point in itertools.islice(points, tried, None):
                        self._suspect(face, point)
                # Conditions come first: they are quick, and a reason can then say that they hold.
                for index, goal in reversed(list(enumerate(face.goals))):
                    if face.steps[index] is None:
                        with search.turn():
                            face.steps[index] = search.goal(
                                goal.term, face.box, goal.allowed, depth
                            )
            tried = count
            if all(all(face.steps) for face in self._faces):
                return True
        return False

    def _suspect(self, face: _Face, partial: Point) -> None:
        self._search.tick()
        for point in self._completed(face.box, partial):
            if fails_at(face.main, point) and self._fits(point):
                if fact := refutation(face.claim, face.box, point):
                    raise _Refuted(fact, point)

    def _completed(self, box: Box, partial: Point) -> Iterator[Point]:
        """Points that agree with a partial one, but for whole numbers where a symbol needs them."""
        whole = {str(symbol) for symbol in self._region if symbol.is_integer}
        for filler in samples(box, 4 if box.keys() - partial.keys() else 0):
            point = {name: partial.get(name, value) for name, value in filler.items()}
            for rounding in (fmpq.floor, fmpq.ceil)[: 1 + bool(whole)]:
                rational = (name for name in whole if point[name].op == "number")
                yield point | {name: t.number(rounding(point[name].value)) for name in rational}

    def _values(self, point: Point) -> dict[sp.Symbol, sp.Expr]:
        return {symbol: to_sympy(Formulas().of(point[str(symbol)])) for symbol in self._region}

    def _fits(self, point: Point) -> bool:
        return all(
            getattr(value, f"is_{fact}") == wanted
            for symbol, value in self._values(point).items()
            for fact, wanted in symbol.assumptions0.items()
        )

    def _proved(self) -> Verdict:
        faces, claim = self._faces, self._faces[0].claim
        if all(face.claim == claim for face in faces):
            region = spans_of([face.box for face in faces])
            facts = [Fact(claim, "true", region, [face.steps for face in faces])]
        else:
            facts = [Fact(f.claim, "true", open_region(f.box), [f.steps]) for f in faces]
        if not (certificate := certificate_of(facts)).check():
            return Verdict("unknown", self._relations, self._region, NOT_ACCEPTED)
        return Verdict("proved", self._relations, self._region, certificate=certificate)

    def _refuted(self, fact: Fact, point: dict[sp.Symbol, sp.Expr]) -> Verdict:
        if not (certificate := certificate_of([fact])).check():
            return Verdict("unknown", self._relations, self._region, NOT_ACCEPTED)
        return Verdict(
            "refuted", self._relations, self._region, counterexample=point, refutation=certificate
        )

    def _progress(self) -> str:
        """What was shown, and where the search failed."""
        pending = [(face, at) for face in self._faces for at, s in enumerate(face.steps) if not s]
        if not pending:
            return ""
        face, at = max(pending, key=lambda task: task[1] >= len(task[0].main))
        if at >= len(face.main):
            return self._doubt(face.goals[at])
        count = len(face.main)
        done = [str(n + 1) for n in range(count) if all(face.steps[n] for face in self._faces)]
        shown = "the claim is defined all over the region"
        shown += f", and part {', '.join(done)} of it holds" * bool(done)
        if face.goals[at].allowed == t.NULL:
            failure = "the two sides agree at every point tried, but their normal forms differ"
        else:
            box = face.box | (self._search.left_open or {})
            place = ", ".join(range_text(name, [span]) for name, span in box.items())
            failure = f"{f'part {at + 1}' if count > 1 else 'it'} stayed open"
            failure += f" for {place}" * bool(place)
        return "; ".join(filter(None, [shown, failure, self._search.obstacle]))

    def _doubt(self, goal: Goal) -> str:
        part, need = "a part of it", "is not zero" if goal.allowed == t.NONZERO else "is positive"
        with suppress(ExactError):
            part = named(Formulas(self._region).of(goal.term))
        return f"the claim may be undefined somewhere: it is not shown that {part} {need}"
