"""Guessing which monomials outweigh which, from their sizes at sampled points."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from flint import fmpq

from exact.prover.boxes import Box
from exact.prover.kernel import terms as t
from exact.prover.kernel.enclosures import balls
from exact.prover.kernel.polynomials import Ring
from exact.prover.kernel.rules import Step
from exact.prover.search.counterexamples import samples

_SAMPLES = 60


def _logs(ring: Ring, box: Box) -> Any:
    """The log of each monomial at each point."""
    logs, rows = [t.log(generator) for generator in ring.generators], []
    for point in samples(box, _SAMPLES, pace=8):
        place = {name: (value.value, value.value) for name, value in point.items()}
        rows.append([float(jet.whole.mid()) for jet in balls(logs, place, 128)])
    degrees = np.array([[int(n) for n in monomial] for monomial in ring.top.monoms()], float)
    return degrees @ np.nan_to_num(rows, posinf=1e200, neginf=-1e200).T


def _flow(spare: dict[int, fmpq], owed: dict[int, fmpq], rivals: dict[int, list[int]]) -> Any:
    """Cover all that is owed from the spare weight of its rivals, by augmenting paths; or None."""
    spare, flow = dict(spare), dict[int, dict[int, fmpq]]({one: {} for one in spare})
    for debtor, debt in sorted(owed.items(), key=lambda pair: len(rivals[pair[0]])):
        while debt:
            before: dict[int, int] = {debtor: debtor}
            queue, end = [debtor], None
            for other in queue:
                for one in (one for one in rivals[other] if one not in before):
                    before[one] = other
                    if spare[one]:
                        end = one
                        break
                    fresh = [n for n, weight in flow[one].items() if weight and n not in before]
                    before.update(dict.fromkeys(fresh, one))
                    queue += fresh
                if end is not None:
                    break
            if end is None:
                return None
            path = [end]
            while path[-1] != debtor:
                path.append(before[path[-1]])
            undone = list(zip(path[2::2], path[1::2]))
            amount = min(debt, spare[end], *(flow[one][other] for one, other in undone))
            for one, other in zip(path[::2], path[1::2]):
                flow[one][other] = flow[one].get(other, fmpq(0)) + amount
            for one, other in undone:
                flow[one][other] -= amount
            spare[end] -= amount
            debt -= amount
    return {(one, other): w for one, row in flow.items() for other, w in row.items() if w}


def paired(
    ring: Ring, box: Box, side: int, shown: Callable[[int, int], Step | None]
) -> Step | None:
    """Outweigh each monomial of the wrong sign. `shown` tries to prove one above another."""
    logs, weights = _logs(ring, box), [by * side for by in ring.top.coeffs()]
    spare = {at: weight for at, weight in enumerate(weights) if weight > 0}
    owed = {at: -weight for at, weight in enumerate(weights) if weight < 0}
    ones, rivals = np.array(list(spare), int), {}
    for other in owed:
        gaps = logs[ones] - logs[other]
        is_above = (gaps >= -1e-13 * (1 + abs(logs[other]))).all(axis=1)
        rivals[other] = ones[is_above][np.argsort(np.median(gaps[is_above], axis=1))].tolist()
    steps: dict[tuple[int, int], Step | None] = {}
    while (flow := _flow(spare, owed, rivals)) is not None:
        for pair in flow:
            if pair not in steps:
                steps[pair] = shown(*pair)
            if steps[pair] is None:
                rivals[pair[1]].remove(pair[0])
                break
        else:
            return ["pairs", [[*pair[::side], str(w), steps[pair]] for pair, w in flow.items()]]
    return None
