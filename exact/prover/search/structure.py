"""Steps that take a term apart by its form: its logs, its monomials, or its coefficients."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from flint import fmpq

from exact.prover.boxes import Box
from exact.prover.kernel import terms as t
from exact.prover.kernel.coefficients import coefficients_in, evident_signs
from exact.prover.kernel.polynomials import monomials, ring_of
from exact.prover.kernel.rules import Step, log_ratio
from exact.prover.kernel.terms import NULL, POSITIVE, Refused, Signs, Term
from exact.prover.search.pairing import paired
from exact.prover.search.trials import DEPTHS, Trials, doubted, exponent_symbols

_MOST_PAIRED = 3000


@dataclass(frozen=True)
class Structure:
    """`lemma` searches for a step for each part."""

    trials: Trials
    lemma: Callable[[Term, Box, Signs, int], Step | None]

    def step(self, term: Term, box: Box, allowed: Signs) -> Step | None:
        """For logs, and for powers of sums, such as a second level of reasoning makes."""
        with suppress(Refused):
            ring = ring_of(term)
            varying = [g for g in ring.generators if g.symbols and g.op != "symbol"]
            if not ring.bottom.is_one() or len(allowed - NULL) != 1 or not varying:
                return None
            if any(g.op == "log" for g in varying) and (step := self._by_exp(term, box, allowed)):
                return step
            if len(box) == 1 and all(exponent_symbols(g) and g.size < 7 for g in varying):
                return None  # a plain sum of exponentials
            if step := self._by_pairs(term, box, allowed):
                return step
            for moving in ("symbol", "exp"):
                kept = [at for at, g in enumerate(ring.generators) if g.op != moving]
                if 0 < len(kept) < len(ring.generators):
                    if step := self.by_terms(term, box, allowed, kept, 0):
                        return step
        self.trials.tick()
        return None

    def _by_exp(self, term: Term, box: Box, allowed: Signs) -> Step | None:
        """A sum of multiples of logs has the sign of a product of powers, less 1."""
        parts = monomials(term)
        if any(sum(n for leaf, n in part if leaf.op == "log") > 1 for part in parts):
            return None
        scale = math.lcm(*(int(by.q) for by in parts.values()))
        if scale * max(map(abs, parts.values())) > 40:
            return None
        step = self.lemma(
            t.minus(t.exp(t.mul(t.number(scale), term)), t.ONE), box, allowed, DEPTHS[1]
        )
        return step and ["exp", scale, step]

    def _by_pairs(self, term: Term, box: Box, allowed: Signs) -> Step | None:
        ring, (side,) = ring_of(term), allowed - NULL
        if len(ring.top) > _MOST_PAIRED or any(
            evident_signs(generator, box) != POSITIVE for generator in ring.generators
        ):
            return None
        degrees = ring.top.monoms()
        needs_one = 0 not in allowed and not sum(ring.top.coeffs(), fmpq(0))

        def shown(one: int, other: int) -> Step | None:
            gap = log_ratio(ring, *[degrees[one], degrees[other]][::side])
            strict = self.lemma(gap, box, frozenset({side}), 0) if needs_one else None
            return strict or self.lemma(gap, box, frozenset({side, 0}), 0)

        step = paired(ring, box, side, shown)
        return step if step and self.trials.works(term, box, allowed, step) else None

    def by_terms(
        self, term: Term, box: Box, allowed: Signs, kept: list[int], depth: int
    ) -> Step | None:
        parts = coefficients_in(term, box, kept)
        if parts == [term] or any(doubted(part, box, allowed, 4) for part in parts):
            return None
        steps = []
        for part in parts:
            step = self.lemma(part, box, allowed, depth)
            steps.append(step or self.lemma(part, box, allowed | NULL, depth))
            if not steps[-1]:
                return None
        step = ["terms", kept, steps]
        return step if self.trials.works(term, box, allowed, step) else None
