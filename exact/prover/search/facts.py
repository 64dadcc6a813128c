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
    for at in range(len(main), len(goals)):
        term, allowed, fatal = goals[at]
        if truth == "untrue" and sign_at(term, centre(box)) in fatal:
            if step := shown(Goal(term, fatal)):
                return [*steps[:at], step, *steps[at + 1 :]]
        if truth != "untrue" or allowed | fatal != ANY:
            if (step := shown(goals[at])) is None:
                return None
            steps[at] = step
    for at, (term, allowed, _) in enumerate(main):
        if truth == "true":
            if (step := shown(main[at])) is None:
                return None
            steps[at] = step
        elif sign_at(term, centre(box)) not in (None, *allowed):  # one that fails is enough
            if step := shown(Goal(term, ANY - allowed)):
                return [*steps[:at], step, *steps[at + 1 :]]
    return steps if truth == "true" else None
