"""Proving a claim for all values of its parameters, or refuting it at one."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import Any

import sympy as sp

from exact.budget import depth_guarded
from exact.errors import ExactError, LimitError, UndefinedError, quoted
from exact.numbers.bridge import to_sympy
from exact.numbers.side_conditions import named
from exact.prover.boxes import Box, Point, faces, region_of
from exact.prover.claims import NULL, Goal, Monotone, conjuncts, goals_of, unsupported
from exact.prover.kernel.checker import Certificate
from exact.prover.kernel.steps import Step
from exact.prover.search.bounding import DEPTHS, OutOfTime, Search
from exact.prover.search.counterexamples import centre, counterexample, samples
from exact.prover.verdict import Verdict

SECONDS = 10
_SAMPLES = (4, 300, 400, 600, 1000)


class _Refuted(Exception):
    def __init__(self, point: Point) -> None:
        self.point = point


@depth_guarded
def prove(
    claim: Any, where: Mapping[Any, Any] | None = None, *, seconds: float = SECONDS
) -> Verdict:
    """Prove or refute an equality, an inequality, or a conjunction of them.

    `where` maps each symbol to an open interval `(low, high)`, a sympy `Interval` or one value. A
    symbol that is left out ranges over the real numbers that its assumptions allow.
    """
    if not isinstance(seconds, int | float) or not seconds > 0:
        raise ExactError(
            f"the time budget is {quoted(seconds)}", "give a positive number of seconds"
        )
    relations = conjuncts(claim)
    if sp.false in relations or all(relation is sp.true for relation in relations):
        return _decided_by_sympy(relations, where)
    expressions = [
        relation.expr if isinstance(relation, Monotone) else relation for relation in relations
    ]
    region = region_of(
        sorted({s for expr in expressions for s in expr.free_symbols}, key=str), where
    )
    search = Search(seconds)
    try:
        found = _attempt(relations, region, search)
    except _Refuted as refutation:
        point = {symbol: to_sympy(value) for symbol, value in refutation.point.items()}
        return Verdict("refuted", tuple(relations), region, counterexample=point)
    except OutOfTime:
        found = (
            f"no proof and no counterexample was found in {seconds:g} s; "
            f"try seconds={10 * seconds:g}"
        )
    except (LimitError, UndefinedError) as error:
        found = error.message
    if isinstance(found, str):
        return Verdict("unknown", tuple(relations), region, found)
    return Verdict("proved", tuple(relations), region, certificate=found)


def _decided_by_sympy(relations: list[Any], where: Mapping[Any, Any] | None) -> Verdict:
    reason = "sympy decided this as it was written, from its symbols' assumptions"
    region = region_of([key for key in where or () if isinstance(key, sp.Symbol)], where)
    if sp.false not in relations:
        return Verdict("proved", (sp.true,), region, reason)
    point = {symbol: to_sympy(value) for symbol, value in centre(next(faces(region))).items()}
    return Verdict("refuted", (sp.false,), region, reason, counterexample=point)


def _attempt(
    relations: list[Any], region: dict[sp.Symbol, Any], search: Search
) -> Certificate | str:
    """A checked certificate, or the reason why there is none."""
    goals, boxes = goals_of(relations), list(faces(region))
    strange = unsupported(relations)
    steps: dict[tuple[int, int], Step | None] = dict.fromkeys(
        itertools.product(range(len(boxes)), range(len(goals)))
    )
    tried = 0
    for depth, count in zip(DEPTHS, _SAMPLES):
        for face, box in enumerate(boxes):

            def suspect(point: Point, box: Box = box) -> None:
                search.tick()
                if (found := counterexample(goals, box, point)) is not None:
                    raise _Refuted(found)

            search.suspects = suspect
            for point in itertools.islice(samples(box, count if box else 0), tried, None):
                suspect(point)
            for index, goal in enumerate(goals):
                if strange is None and steps[face, index] is None:
                    steps[face, index] = search.goal(goal.value, box, goal.allowed, depth)
        tried = count
        if proofs := all(steps.values()) and tuple(filter(None, steps.values())):
            certificate = Certificate(tuple(relations), region, proofs)
            return (
                certificate
                if certificate.check()
                else "the checker did not accept the proof that was found"
            )
    if strange is not None:
        return (
            f"the prover cannot reason about {strange.func.__name__}; try each of its cases apart"
        )
    return _obstacle(
        next(goals[index] for (_, index), step in steps.items() if step is None), search
    )


def _obstacle(goal: Goal, search: Search) -> str:
    if goal.is_condition:
        need = "is not zero" if -1 in goal.allowed else "is positive"
        return (
            f"the claim may be undefined somewhere: it is not shown that {named(goal.value)} {need}"
        )
    if goal.allowed == NULL:
        return (
            search.obstacle
            or "the two sides agree at every point tried, but their normal forms differ"
        )
    return search.obstacle or "no counterexample was found, and some part of the region stayed open"
