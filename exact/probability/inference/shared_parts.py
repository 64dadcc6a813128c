"""The shape of an entangled event: which parts are shared, and which variables depend on which."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from exact.numbers.formula import Number
from exact.probability.events.circuit import Circuit, Event, Leaf
from exact.probability.judgements import Key
from exact.probability.models.network import Adjective, Cause, Variable


class Ancestry:
    """The dependencies among a model's variables, found as they are needed.

    The children of a cause that is `cut` take it to be in the given state, whatever it is in.
    """

    def __init__(
        self, circuit: Circuit, listed: Callable[[Key], Event], cut: Mapping[Cause, int]
    ) -> None:
        self._circuit, self.listed, self.cut = circuit, listed, cut
        self._parents: dict[Variable, list[Variable]] = {}
        self._roots: dict[Variable, frozenset[Variable]] = {}

    def parents(self, variable: Variable) -> list[Variable]:
        if variable not in self._parents:
            found: dict[Variable, None] = {}
            for cause in variable.causes:
                if cause in self.cut:
                    continue
                if isinstance(cause, Adjective):
                    leaves = self._circuit.leaves([self.listed(cause.key)])
                    found.update({leaf.variable: None for leaf in leaves})
                else:
                    found[cause] = None
            self._parents[variable] = list(found)
        return self._parents[variable]

    def in_states(self, cause: Cause, states: Sequence[int]) -> Event:
        circuit = self._circuit
        if isinstance(cause, Adjective):
            return self.listed(cause.key) * (-1 if states[0] else 1)
        if len(cause.tables) not in states:
            return circuit.any_of([circuit.leaf(cause, state) for state in states])
        others = sorted({*cause.states} - {*states})
        return circuit.all_of([-circuit.leaf(cause, state) for state in others])

    def weights(self, variable: Variable, world: dict[Any, int]) -> list[Number]:
        """The probability of each state of a variable, in a world that has its parents."""
        given = {**world, **self.cut}
        for cause in variable.causes:
            if isinstance(cause, Adjective) and cause not in given:
                given[cause] = int(not self._circuit.truth(self.listed(cause.key), world))
        return variable.weights(given)

    def parents_first(self, variable: Variable, done: Iterable[Variable]) -> Iterator[Variable]:
        """A variable after its ancestors. The caller adds each one that it gets to `done`."""
        stack = [variable]
        while stack:
            if stack[-1] in done:
                stack.pop()
            elif waiting := [parent for parent in self.parents(stack[-1]) if parent not in done]:
                stack += reversed(waiting)
            else:
                yield stack.pop()

    def roots(self, variable: Variable) -> frozenset[Variable]:
        if not variable.causes:
            return frozenset((variable,))
        for found in self.parents_first(variable, self._roots):
            above = [self._roots[parent] for parent in self.parents(found)]
            self._roots[found] = above[0].union(*above[1:]) if above else frozenset((found,))
        return self._roots[variable]


class Region:
    """A conjunction cut down to its `inner` nodes, its `units` and its `linked` variables.

    A unit is a largest part with nothing shared inside it, so it can be weighed alone and then
    treated as one coin. It is `shared` if more than one path leads to it.
    """

    def __init__(self, circuit: Circuit, events: list[Event], ancestry: Ancestry) -> None:
        self.circuit, self.events, self.ancestry = circuit, events, ancestry
        self.walk = circuit.below(events)
        self.linked: dict[Variable, None] = {}
        for number in self.walk:
            if isinstance(node := circuit.nodes[number], Leaf) and not node.is_coin:
                for variable in ancestry.parents_first(node.variable, self.linked):
                    self.linked[variable] = None
        uses = Counter(map(abs, events))
        uses.update([abs(part) for number in self.walk for part in circuit.parts[number]])
        self.inner: dict[Event, None] = {}  # parts first
        for number in sorted(self.walk):
            node, parts = circuit.nodes[number], map(abs, circuit.parts[number])
            if isinstance(node, Leaf):
                if node.variable in self.linked:
                    self.inner[number] = None
            elif any(uses[part] > 1 or part in self.inner for part in parts):
                self.inner[number] = None
        repeated = {number for number, count in uses.items() if count > 1}
        reached = set(map(abs, events))
        for number in reversed(self.inner):
            reached.update(below := list(map(abs, circuit.parts[number])))
            if number in repeated:
                repeated.update(below)
        self.units = [
            number for number in self.walk if number in reached and number not in self.inner
        ]
        self.shared = [number for number in self.units if number in repeated]
