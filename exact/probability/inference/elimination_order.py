"""An order in which to sum variables out, and what it will cost, found before any arithmetic."""

from __future__ import annotations

import heapq
import math
import random
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from exact.budget import exceeded, limit
from exact.errors import LimitError
from exact.probability.inference.factors import Factor, Terms, effort

_MOST_NEIGHBOURS = 40  # with more, a variable's table could not be laid out
_CELLS_WORTH_A_STEP = 600  # of arithmetic, that take as long as placing one variable in an order
_RANDOM_STEPS = 2_000  # in all the orders that are tried at random


class Plan(NamedTuple):
    """Each axis in its turn, with the axes of the table that is left when it is summed out."""

    steps: dict[Hashable, set[Hashable]]
    cost: int


def intractable() -> LimitError:
    what = "this network, in the best order that was found for summing out its variables,"
    return exceeded("cells", what, "give more of its variables as evidence, or fewer parents")


def plan_for(factors: Sequence[Factor], most: int | None = None) -> Plan | None:
    """The best of a few greedy orders; None if each costs more than `most`, or than the limit."""
    sizes = {
        axis: size
        for factor in factors
        for axis, size in zip(factor.axes, factor.cells.shape)
        if type(axis) is not Terms
    }
    numbers = {axis: number for number, axis in enumerate(sizes)}
    scopes = [[numbers[axis] for axis in factor.axes if axis in numbers] for factor in factors]
    time, memory = effort(factors)
    # Long numbers make a chain slower, but only in proportion to the answer's own length.
    allowed = max(limit("cells") // time, min(limit("cells"), 64 * len(factors)))
    room = max(limit("cells") // memory, 64)
    allowed, best = min(allowed, most or allowed), None
    for tries, score in enumerate(_scores(len(sizes)), 1):
        if found := _Graph(scopes, list(sizes.values())).order(score, allowed, room):
            best, allowed = found, found[1]
        if best and allowed <= _CELLS_WORTH_A_STEP * len(sizes) * tries**2:
            break
    if best is None:
        return None
    axes = list(sizes)
    return Plan({axes[at]: {axes[other] for other in left} for at, left in best[0]}, best[1])


def _scores(size: int) -> Iterator[Callable[[_Graph, int], float]]:
    yield from (_Graph.table_size, _Graph.weighted_fill, _Graph.fill, _Graph.from_one_end)
    draw = random.Random(0)
    for _ in range(_RANDOM_STEPS // max(size, 100)):
        yield lambda graph, variable: graph.weighted_fill(variable) * draw.uniform(1, 2)


class _Graph:
    """Variables are neighbours if some table has both."""

    def __init__(self, scopes: list[list[int]], sizes: list[int]) -> None:
        self._sizes = sizes
        self._reached: dict[int, int] = {}  # when each lost its first neighbour
        self._neighbours: list[set[int]] = [set() for _ in sizes]
        for scope in scopes:
            for variable in scope:
                self._neighbours[variable].update(scope)
        for variable, around in enumerate(self._neighbours):
            around.discard(variable)

    def table_size(self, variable: int) -> int:
        return math.prod(map(self._sizes.__getitem__, self._neighbours[variable]))

    def fill(self, variable: int) -> int:
        """How many pairs of variables would become neighbours."""
        around = self._neighbours[variable]
        return sum([len(around - self._neighbours[other]) - 1 for other in around])

    def weighted_fill(self, variable: int) -> int:
        around, size = self._neighbours[variable], self._sizes.__getitem__
        return sum(
            [
                size(other) * (sum(map(size, around - self._neighbours[other])) - size(other))
                for other in around
            ]
        )

    def from_one_end(self, variable: int) -> float:
        """Breadth first, which keeps one straight front across a grid or a process in time."""
        return self._reached.get(variable, math.inf) if self.fill(variable) else -1

    def order(
        self, score: Callable[[_Graph, int], float], allowed: int, room: int
    ) -> tuple[list[tuple[int, set[int]]], int] | None:
        """Take next whichever scores least, so long as the cells in all and in one table fit."""
        neighbours, steps, cost = self._neighbours, [], 0
        ranks: dict[int, tuple[float, int, int]] = {}
        heap: list[tuple[float, int, int]] = []

        def offer(variable: int) -> None:
            ranks.pop(variable, None)
            if len(neighbours[variable]) <= _MOST_NEIGHBOURS:
                if (size := self.table_size(variable)) <= room:
                    ranks[variable] = score(self, variable), size, variable
                    heapq.heappush(heap, ranks[variable])

        for variable in range(len(neighbours)):
            offer(variable)
        while heap:
            _, size, variable = rank = heapq.heappop(heap)
            if ranks.get(variable) != rank:
                continue
            del ranks[variable]
            if (cost := cost + size * self._sizes[variable]) > allowed:
                return None
            steps.append((variable, around := neighbours[variable]))
            for other in around:
                self._reached.setdefault(other, len(steps))
                neighbours[other] |= around
                neighbours[other] -= {variable, other}
            for other in around:
                offer(other)
        return (steps, cost) if len(steps) == len(neighbours) else None
