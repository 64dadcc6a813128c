"""Trying one step on the kernel, within a budget of time."""

from __future__ import annotations

import time
from contextlib import AbstractContextManager

from exact.prover.boxes import Box
from exact.prover.certificates import deadline_after, kernel_turn
from exact.prover.kernel import terms as t
from exact.prover.kernel.rules import Step, signs
from exact.prover.kernel.terms import Refused, Signs, Term
from exact.prover.search.counterexamples import (
    samples,
    sign_at,
)

DEPTHS = (0, 6, 16, 60, 240)


class OutOfTime(Exception):
    pass


def exponent_symbols(term: Term) -> list[str]:
    """Those that an exponent holds outside any logarithm."""
    exponents = [part.args[0] for part in t.inside_out(term) if part.op == "exp"]
    parts = t.inside_out(*exponents, leaves=["log"])
    return sorted({part.value for part in parts if part.op == "symbol"})


def doubted(term: Term, box: Box, allowed: Signs, count: int = 8) -> bool:
    """Whether some sampled point has a sign that is not allowed."""
    points = samples(box, count, pace=2)
    return any(sign_at(term, point) not in (None, 0, *allowed) for point in points)


class Trials:
    def __init__(self, seconds: float) -> None:
        self.seconds, self._deadline = seconds, deadline_after(seconds)
        self.obstacle = ""  # a limit that a step ran into

    def turn(self) -> AbstractContextManager[None]:
        """The search goes on inside this."""
        return kernel_turn(self._deadline)

    @property
    def is_over(self) -> bool:
        return time.monotonic() >= self._deadline

    def tick(self) -> None:
        if self.is_over:
            raise OutOfTime

    def works(self, term: Term, box: Box, allowed: Signs, step: Step) -> bool:
        self.tick()
        try:
            with self.turn():
                return signs(term, box, step) <= allowed
        except Refused as refusal:
            self.tick()
            self.obstacle = str(refusal) if "limit" in str(refusal) else self.obstacle
            return False
