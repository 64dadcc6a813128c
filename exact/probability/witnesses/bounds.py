"""The bounds that postulates set on a judgement: it must hold in one event, and may in another."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from exact.probability.events.circuit import FALSE, TRUE, Circuit, Event
from exact.probability.judgements import Key
from exact.probability.models.constraints import AllOf, Constraints, Holds


class Bounds(NamedTuple):
    floor: Event
    ceiling: Event


class Formulas:
    """Turns the formulas of some constraints into the events of one circuit."""

    def __init__(
        self, constraints: Constraints, circuit: Circuit, listed: Callable[[Key], Event]
    ) -> None:
        self._constraints, self._circuit, self._listed = constraints, circuit, listed
        self._events: dict[int, Event] = {}

    def bounds(self, key: Key) -> Bounds:
        """It must hold if its failing would be a breach, and may unless its holding would be."""
        if (formula := self._constraints.derived.get(key)) is not None:
            return Bounds(self._event(formula, self._listed, self._events), TRUE)
        return Bounds(self._breached(key, FALSE), -self._breached(key, TRUE))

    def _breached(self, key: Key, supposed: Event) -> Event:
        def listed(other: Key) -> Event:
            return supposed if other == key else self._listed(other)

        known: dict[int, Event] = {}
        breaches = self._constraints.breaches.get(key, ())
        return self._circuit.any_of([self._event(one.formula, listed, known) for one in breaches])

    def _event(
        self, formula: int, listed: Callable[[Key], Event], known: dict[int, Event]
    ) -> Event:
        if abs(formula) == TRUE:
            return formula
        if (event := known.get(abs(formula))) is None:
            node = self._constraints.nodes[abs(formula)]
            if isinstance(node, Holds):
                event = listed(node.key)
            elif isinstance(node, AllOf):
                event = self._circuit.all_of([self._event(p, listed, known) for p in node.parts])
            else:
                sides = [[self._event(side, listed, known) for side in pair] for pair in node.pairs]
                pairs = [(restrictor, scope) for restrictor, scope in sides]
                event = self._circuit.counted(pairs, node.condition, node.threshold)
            known[abs(formula)] = event
        return event if formula > 0 else -event
