"""The events of the judgements that a model lists: those of basic types and ptypes."""

from __future__ import annotations

from collections.abc import Callable

from exact.errors import ModelError, quoted
from exact.probability.events.circuit import FALSE, Circuit, Event
from exact.probability.judgements import Key
from exact.probability.models.constraints import ANY_SITUATION
from exact.probability.models.network import Head, Network, head_of
from exact.probability.witnesses.bounds import Bounds, Formulas
from exact.ttr.properties import said_of
from exact.ttr.terms import PType, Term


class ListedEvents:
    def __init__(
        self, network: Network, circuit: Circuit, has_witness: Callable[[Term], Event]
    ) -> None:
        self.network, self.circuit, self._has_witness = network, circuit, has_witness
        self._witnessed: dict[Head, Event] = {}
        self._bounds: dict[Key, Bounds | None] = {}
        self._formulas = Formulas(network.constraints, circuit, self.listed)

    def listed(self, key: Key) -> Event:
        """The event of a judgement of a basic type or ptype. One that is not listed fails."""
        slots = self.network.witnesses.get(head := head_of(key[1]), {})
        if not slots and (thing := self.network.stand_in(head)) != head:
            return self._with_noun(self.listed((key[0], PType(*thing))), head)
        if (slot := slots.get(key[0])) is None:
            if not (self.network.entailed and ANY_SITUATION in slots and type(key[1]) is PType):
                return FALSE
            key, slot = (ANY_SITUATION, key[1]), slots[ANY_SITUATION]
        event = self.circuit.leaf(*slot)
        is_bound = self.network.entailed and key in self.network.entailed
        return self._within_bounds(key, event) if is_bound else event

    def _with_noun(self, event: Event, head: Head) -> Event:
        """A green P is a green thing, and a P."""
        individual, noun = head[1]
        return self.circuit.all_of((event, self._has_witness(said_of(noun, individual))))

    def _within_bounds(self, key: Key, coin: Event) -> Event:
        floor, ceiling = self.bounds(key)
        return self.circuit.any_of((floor, self.circuit.all_of((ceiling, coin))))

    def bounds(self, key: Key) -> Bounds:
        """What makes a judgement hold by the postulates, and what it entails (reading C12)."""
        if key not in self._bounds:
            self._bounds[key] = None
            floor, allowed = self._formulas.bounds(key)
            entailed = self._has_witness(self.network.entailed[key])
            self._bounds[key] = Bounds(floor, self.circuit.all_of((allowed, entailed)))
        if (found := self._bounds[key]) is None:
            raise ModelError(f"{quoted(key[1])} entails itself", "change the property in it")
        return found

    def any_listed(self, head: Head) -> Event:
        """That a ptype has a witness."""
        event = self._witnessed.get(head)
        if event is None:
            slots = self.network.witnesses.get(head)
            if slots is None:
                thing = self.network.stand_in(head)
                return FALSE if thing == head else self._with_noun(self.any_listed(thing), head)
            if self.network.entailed:
                keys = (variable.tables[position].key for variable, position in slots.values())
                events = [self.listed(key) for key in keys]
            else:
                events = [self.circuit.leaf(*slot) for slot in slots.values()]
            event = events[0] if len(events) == 1 else self.circuit.any_of(events)
            self._witnessed[head] = event
        return event
