"""Weighing by listing worlds, for the few variables of one individual. It has no setting up."""

from __future__ import annotations

from typing import Any

from exact.numbers.formula import ONE, Number, total
from exact.probability.events.circuit import Circuit, Count, Event, Leaf
from exact.probability.inference.shared_parts import Ancestry
from exact.probability.models.network import Variable

Worlds = list[tuple[dict[Any, int], Number]]

MOST_WORLDS = 32
_MOST_NODES = 64


class FewWorlds:
    def __init__(self, circuit: Circuit, ancestry: Ancestry) -> None:
        self._circuit, self._ancestry = circuit, ancestry
        self._last: tuple[set[Variable], Worlds | None] = set(), None

    def weight(self, events: list[Event]) -> Number | None:
        """The weight of a conjunction; None unless it is small, with few worlds behind it."""
        nodes, parts = self._circuit.nodes, self._circuit.parts
        below = list(dict.fromkeys(map(abs, events)))
        variables = []
        for number in below:
            node = nodes[number]
            if len(below) + len(parts[number]) > _MOST_NODES or type(node) is Count:
                return None
            if type(node) is Leaf:
                variables.append(node.variable)
            else:
                below += [part for part in map(abs, parts[number]) if part not in below]
        if self._last[0] != set(variables):  # a count asks about one individual several times
            self._last = set(variables), self._worlds(variables)
        if (worlds := self._last[1]) is None:
            return None
        masks: dict[Event, int] = {}  # the worlds in which each node holds, as bits
        for number in [*sorted(below), 0]:
            if type(node := nodes[number]) is Leaf:
                variable, state = node
                bits = [1 << at for at, (world, _) in enumerate(worlds) if world[variable] == state]
                mask = sum(bits)
            else:
                mask = -1
                for part in parts[number] if number else events:
                    mask &= masks[part] if part > 0 else ~masks[-part]
            masks[number] = mask
        return total([weight for at, (_, weight) in enumerate(worlds) if mask >> at & 1])

    def _worlds(self, variables: list[Variable]) -> Worlds | None:
        worlds: Worlds = [({}, ONE)]
        done: set[Variable] = set()
        for end in variables:
            for variable in self._ancestry.parents_first(end, done):
                done.add(variable)
                if len(done) > _MOST_NODES:
                    return None
                worlds = [
                    ({**world, variable: state}, weight * chance)
                    for world, weight in worlds
                    for state, chance in enumerate(self._ancestry.weights(variable, world))
                    if chance
                ]
                if len(worlds) > MOST_WORLDS:
                    return None
        return worlds
