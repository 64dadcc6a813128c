"""Proving a claim for all values of its parameters, or refuting it at one."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import Any

import sympy as sp

from exact.budget import depth_guarded
from exact.errors import LimitError, ModelError, UndefinedError
from exact.numbers.bridge import to_sympy
from exact.numbers.side_conditions import named
from exact.prover.boxes import Box, faces, goals_on, region_of, require_no_slip
from exact.prover.claims import (
    NONZERO,
    NULL,
    POSITIVE,
    TRIPLE_HINT,
    Goal,
    Point,
    Statement,
    conjuncts,
    is_decided,
    statement_of,
)
from exact.prover.kernel.checker import Certificate
from exact.prover.kernel.steps import Step
from exact.prover.search.bounding import DEPTHS, OutOfTime, Search
from exact.prover.search.counterexamples import counterexample, samples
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
    """Prove or refute an equality, an inequality, or a list of them.

    A claim is a triple such as `(left, ">", right)`, or a relation of sympy's. `where` maps each
    symbol to an open interval `(low, high)`, a closed one `[low, high]`, a sympy `Interval` or one
    value. A symbol that is left out ranges over the real numbers that its assumptions allow.
    """
    search, relations = Search(seconds), tuple(conjuncts(claim))
    if decided := list(filter(is_decided, relations)):
        reason = f"sympy reduced a claim to {decided[0]} as it was written; {TRIPLE_HINT}"
        return Verdict("unknown", relations, {}, reason)
    try:
        statement = statement_of(list(relations))
    except (LimitError, UndefinedError) as error:
        return Verdict("unknown", relations, {}, error.message)
    region = region_of(statement.symbols, where)
    require_no_slip(statement.symbols, where or (), str)
    verdict = _verdict(relations, statement, region, search)
    if not verdict:  # a proof covers the range that a spare symbol may have been meant to give
        require_no_slip(statement.symbols, where or (), sp.Symbol)
    return verdict


def _verdict(
    relations: tuple[Any, ...], statement: Statement, region: dict[sp.Symbol, Any], search: Search
) -> Verdict:
    try:
        found = _attempt(relations, statement, region, search)
    except _Refuted as refutation:
        point = {symbol: to_sympy(value) for symbol, value in refutation.point.items()}
        return Verdict("refuted", relations, region, counterexample=point)
    except OutOfTime:
        found = (
            f"no proof and no counterexample was found in {search.seconds:g} s; "
            f"try seconds={10 * search.seconds:g}"
        )
    except (LimitError, ModelError, UndefinedError) as error:
        found = error.message
    if isinstance(found, str):
        return Verdict("unknown", relations, region, found)
    if not (certificate := Certificate(relations, region, found)).check():
        reason = "the checker did not accept the proof that was found"
        return Verdict("unknown", relations, region, reason)
    return Verdict("proved", relations, region, certificate=certificate)


def _attempt(
    relations: tuple[Any, ...], statement: Statement, region: dict[sp.Symbol, Any], search: Search
) -> tuple[Step, ...] | str:
    """The steps of a certificate, or the reason why there are none."""
    boxes, strange = list(faces(region)), statement.unsupported
    tasks = [goals_on(relations, box) for box in boxes]
    steps: dict[tuple[int, int], Step | None] = {
        (face, index): None for face, goals in enumerate(tasks) for index in range(len(goals))
    }
    tried = 0
    for depth, count in zip(DEPTHS, _SAMPLES):
        for face, (box, goals) in enumerate(zip(boxes, tasks)):

            def suspect(point: Point, box: Box = box, goals: list[Goal] = goals) -> None:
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
        if all(steps.values()):
            return tuple(filter(None, steps.values()))
    if strange is not None:
        return (
            f"the prover cannot reason about {type(strange).__name__}; try each of its cases apart"
        )
    unproved = (tasks[face][index] for (face, index), step in steps.items() if step is None)
    return _obstacle(max(unproved, key=lambda goal: goal.is_condition), search)


def _obstacle(goal: Goal, search: Search) -> str:
    if goal.is_condition:
        need = {NONZERO: "is not zero", POSITIVE: "is positive"}.get(goal.allowed, "is 0 or more")
        return (
            f"the claim may be undefined somewhere: it is not shown that {named(goal.value)} {need}"
        )
    if goal.allowed == NULL:
        return (
            search.obstacle
            or "the two sides agree at every point tried, but their normal forms differ"
        )
    return search.obstacle or "no counterexample was found, and some part of the region stayed open"
