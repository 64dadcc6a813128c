"""Events: shared Boolean formulas over a model's judgements. Only events have probabilities.

An event is a number that names a node of one `Circuit`, and its negative is its complement. A
node's parts always have smaller numbers than it has.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from exact.numbers.formula import Number
from exact.probability.events.tallies import Tally, tally_for
from exact.probability.models.network import Variable
from exact.ttr.counting import Condition

Event: TypeAlias = int
TRUE, FALSE = 1, -1


class Leaf(NamedTuple):
    """That a variable takes the value at this position."""

    variable: Variable
    position: int

    @property
    def is_coin(self) -> bool:
        return not self.variable.parents and len(self.variable.tables) == 1

    @property
    def value(self) -> Number:
        return self.variable.tables[self.position].rows[0].value


class Count(NamedTuple):
    """A counting condition on individuals, each given by its restrictor's and scope's events."""

    pairs: tuple[tuple[Event, Event], ...]
    tally: Tally


Conjunction: TypeAlias = frozenset[Event]
Node: TypeAlias = Leaf | Count | Conjunction


class Circuit:
    def __init__(self) -> None:
        self.nodes: list[Node] = [frozenset(), frozenset()]
        self.parts: list[Sequence[Event]] = [(), ()]  # in the order in which they were met
        self._numbers: dict[object, Event] = {}

    def _event(self, node: Node, parts: Sequence[Event]) -> Event:
        number = self._numbers.setdefault(node, len(self.nodes))
        if number == len(self.nodes):
            self.nodes.append(node)
            self.parts.append(parts)
        return number

    def leaf(self, variable: Variable, position: int) -> Event:
        if not variable.parents:
            value = variable.tables[position].rows[0].value
            if value == 1:
                return TRUE
            if value == 0:
                return FALSE
        return self._event(Leaf(variable, position), ())

    def all_of(self, events: Iterable[Event]) -> Event:
        """The conjunction. It stops reading at the first event that is false."""
        kept: dict[Event, None] = {}
        for event in events:
            if event == FALSE:
                return FALSE
            if event != TRUE:
                kept[event] = None
        if len(kept) < 2:
            return next(iter(kept), TRUE)
        flat: dict[Event, None] = {}
        for event in kept:
            if event > 0 and type(self.nodes[event]) is frozenset:
                flat.update(dict.fromkeys(self.parts[event]))
            else:
                flat[event] = None
        for event in flat:
            if -event in flat or -event in kept:
                return FALSE
        return self._event(frozenset(flat), tuple(flat))

    def any_of(self, events: Iterable[Event]) -> Event:
        return -self.all_of(map(int.__neg__, events))

    def implies(self, premise: Event, conclusion: Event) -> Event:
        return -self.all_of((premise, -conclusion))

    def counted(
        self, pairs: list[tuple[Event, Event]], condition: Condition, threshold: Fraction
    ) -> Event:
        pairs = [pair for pair in pairs if pair[0] != FALSE]
        certain = all(restrictor == TRUE for restrictor, _ in pairs)
        tally = tally_for(condition, threshold, len(pairs), certain)
        if all(restrictor == TRUE and abs(scope) == TRUE for restrictor, scope in pairs):
            reached = sum([tally.strides[scope == FALSE] for _, scope in pairs])
            return TRUE if (tally.accepts(reached) if pairs else tally.vacuous) else FALSE
        if tally.asks_only_whether_any(len(pairs)):
            side = 1 if tally.strides[0] else -1
            found = self.any_of([self.all_of((first, side * second)) for first, second in pairs])
            if tally.accepts(0) == tally.accepts(1):
                return TRUE if tally.accepts(0) else FALSE
            return -found if tally.accepts(0) else found
        parts = [event for pair in pairs for event in pair if abs(event) != TRUE]
        return self._event(Count(tuple(pairs), tally), parts)

    def below(self, events: Iterable[Event]) -> list[Event]:
        """The nodes under some events, in the order of a walk from left to right."""
        seen: dict[Event, None] = {}
        stack = [abs(event) for event in events][::-1]
        while stack:
            if (number := stack.pop()) not in seen:
                seen[number] = None
                stack += map(abs, reversed(self.parts[number]))
        return list(seen)

    def leaves(self, events: Iterable[Event]) -> list[Leaf]:
        nodes = map(self.nodes.__getitem__, self.below(events))
        return [node for node in nodes if isinstance(node, Leaf)]

    def truth(self, event: Event, values: dict[Variable, int]) -> bool:
        """Whether an event happens when the variables take these values."""
        node = self.nodes[abs(event)]
        if isinstance(node, Leaf):
            result = values[node.variable] == node.position
        elif isinstance(node, Count):
            scopes = [
                self.truth(scope, values)
                for first, scope in node.pairs
                if self.truth(first, values)
            ]
            reached = sum(node.tally.strides[not scope] for scope in scopes)
            result = node.tally.accepts(reached) if scopes else node.tally.vacuous
        else:
            result = all(self.truth(part, values) for part in node)
        return result == (event > 0)
