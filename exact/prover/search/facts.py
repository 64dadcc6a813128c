"""The steps for a claim whose truth on a region is already believed."""

from __future__ import annotations

from collections.abc import Sequence

from exact.prover.boxes import Box, as_box
from exact.prover.kernel.checker import Claim, Fact, Region, faces, goals_of
from exact.prover.kernel.rules import Step
from exact.prover.kernel.terms import ANY, Goal
from exact.prover.search.bounding import Search
from exact.prover.search.counterexamples import centre, sign_at


def fact_on(
    claim: Claim, truth: str, region: Region, search: Search, depths: Sequence[int]
) -> Fact | None:
    proof = []
    with search.turn():
        main, needed = goals_of(claim)
        for box in map(as_box, faces(region)):
            if (steps := _steps(main, needed, truth, box, search, depths)) is None:
                return None
            proof.append(steps)
    return Fact(claim, truth, region, proof)


def _steps(
    main: list[Goal],
    needed: list[Goal],
    truth: str,
    box: Box,
    search: Search,
    depths: Sequence[int],
) -> list[Step] | None:
    def shown(goal: Goal) -> Step | None:
        attempts = (search.lemma(goal.term, box, goal.allowed, depth) for depth in depths)
        return next(filter(None, attempts), None)

    goals = main + needed
    steps: list[Step] = [["any"]] * len(goals)
    if truth != "true":  # one goal that fails is enough
        for at in reversed(range(len(main if truth == "false" else goals))):
            term, allowed = goals[at]
            if sign_at(term, centre(box)) not in (None, *allowed):
                if step := shown(Goal(term, ANY - allowed)):
                    steps[at] = step
                    break
        else:
            return None
    for at in range({"true": 0, "false": len(main), "untrue": len(goals)}[truth], len(goals)):
        if (step := shown(goals[at])) is None:
            return None
        steps[at] = step
    return steps
