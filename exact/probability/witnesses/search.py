"""Whether some object is of a type: which objects to try, for record types, meets and counts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from exact.budget import Meter
from exact.probability.events.circuit import FALSE, TRUE, Circuit, Event
from exact.probability.witnesses.candidates import (
    NOTHING,
    Candidates,
    Values,
    closed_by,
    is_listed,
    united_types,
)
from exact.probability.witnesses.record_search import Clue, Plan, clues_for, plan_for
from exact.ttr.counting import comparisons
from exact.ttr.reduction import normalise
from exact.ttr.subtyping import conjuncts, disjuncts
from exact.ttr.terms import IND, Apply, Arrow, Lambda, PType, Record, RecordType, Term


class WitnessSearch:
    """It is given the clauses, which decide about each object that it tries."""

    def __init__(
        self,
        circuit: Circuit,
        candidates: Candidates,
        has_witness: Callable[[Term, Values], Event],
        meter: Meter,
    ) -> None:
        self.circuit, self.candidates, self.network = circuit, candidates, candidates.network
        self.judged, self.has_witness, self._meter = candidates.judged, has_witness, meter
        self._plans: dict[int, tuple[Term, Plan]] = {}
        self._members: dict[int, tuple[Term, dict[Term, tuple[Record, Event]]]] = {}

    def some_record(self, kind: RecordType, values: Values) -> Event:
        if id(kind) not in self._plans:
            self._plans[id(kind)] = kind, plan_for(kind)
        return self._follow(self._plans[id(kind)][1], NOTHING, values)

    def _follow(self, plan: Plan, record: Record, values: Values) -> Event:
        inner = (*values, record)
        events = [
            self.judged(dict(record.fields)[label], closed_by(kind, inner))
            for label, kind in plan.judged
        ]
        for kind in plan.witnessed:
            events.append(self.has_witness(kind, inner))
            if events[-1] == FALSE:
                return FALSE
        for label, choice_type, clues, then in plan.choices:
            closed = None if choice_type is None else closed_by(choice_type, inner)
            options = self._narrowed(clues, inner)
            if options is None:
                options = list(
                    self.network.objects if closed is None else self.candidates.of(closed)
                )
            found = []
            for value in options:
                typed = TRUE if closed is None else self.judged(value, closed)
                if typed != FALSE:
                    rest = self._follow(then, Record((*record.fields, (label, value))), values)
                    found.append(self.circuit.all_of((typed, rest)))
            events.append(self.circuit.any_of(found))
        return self.circuit.all_of(events)

    def _narrowed(self, clues: list[Clue], values: Values) -> list[Term] | None:
        """The fewest values that some clue allows, so that sparse relations cost little."""
        lists = []
        for ptype, position, depth in clues:
            inner = (*values, *[NOTHING] * depth)
            others = [
                closed_by(part, inner) for at, part in enumerate(ptype.arguments) if at != position
            ]
            lists.append(self.network.fillers(ptype.predicate, position, tuple(others)))
        return min(lists, key=len, default=None)

    def counted(self, kind: PType, values: Values) -> list[tuple[Event, Event]]:
        """For each individual that may matter to a count, the events of its two properties."""
        assert kind.condition is not None
        restrictor, scope = kind.arguments
        members = self._having(restrictor, values)
        options: Iterable[Term] = members
        if isinstance(scope, Lambda) and len(members) > 20:
            if not any(part.total or part.threshold for part in comparisons(kind.condition)):
                fewer = self._narrowed(clues_for("x", set(), [scope.body]), (*values, NOTHING))
                if fewer is not None and len(fewer) < len(members):
                    options = [individual for individual in fewer if individual in members]
        pairs = [
            (event, self._has_property(scope, record, values))
            for record, event in map(members.__getitem__, options)
        ]
        self._meter.spend(len(pairs))
        return pairs

    def _has_property(self, property_: Term, record: Record, values: Values) -> Event:
        if type(property_) is Lambda:
            return self.has_witness(property_.body, (*values, record))
        return self.has_witness(normalise(Apply(closed_by(property_, values), record)), ())

    def _having(self, property_: Term, values: Values) -> dict[Term, tuple[Record, Event]]:
        """Each individual that may have a property, as `[x = a]`, with the event that it does."""
        if not property_.reach and id(property_) in self._members:
            return self._members[id(property_)][1]
        clues = clues_for("x", set(), [property_.body]) if isinstance(property_, Lambda) else []
        options = self._narrowed(clues, (*values, NOTHING))
        members = {}
        for individual in self.candidates.of(IND) if options is None else options:
            if (typed := self.judged(individual, IND)) != FALSE:
                record = Record((("x", individual),))
                event = self._has_property(property_, record, values)
                if event != FALSE:
                    members[individual] = (
                        record,
                        event if typed == TRUE else self.circuit.all_of((typed, event)),
                    )
        self._members[id(property_)] = property_, members
        return members

    def common_witness(self, types: list[Term]) -> Event:
        """A meet needs one witness for all its sides."""
        parts = [part for kind in types for part in conjuncts(kind)]
        if any(all(map(is_listed, disjuncts(part))) for part in parts):
            return self._any_candidate(parts)
        return self.circuit.any_of(map(self._witness_of_case, self.candidates.cases(parts)))

    def _any_candidate(self, parts: list[Term]) -> Event:
        finite = (part for part in parts if all(map(is_listed, disjuncts(part))))
        return self.circuit.any_of(
            self.circuit.all_of(self.judged(value, part) for part in parts)
            for value in min(map(self.candidates.of, finite), key=len)
        )

    def _witness_of_case(self, parts: list[Term]) -> Event:
        if any(map(is_listed, parts)):
            return self._any_candidate(parts)
        events = [self.has_witness(part, ()) for part in parts if isinstance(part, PType)]
        shaped = [part for part in parts if not isinstance(part, PType)]
        if len({type(part) for part in shaped}) > 1:
            return FALSE  # nothing is both a record and a function, say
        if records := [part for part in shaped if isinstance(part, RecordType)]:
            events.append(self.has_witness(united_types(records), ()))
        elif arrows := [part for part in shaped if isinstance(part, Arrow)]:
            events += self._function_exists(arrows)
        return self.circuit.all_of(events)

    def _function_exists(self, arrows: list[Arrow]) -> Iterator[Event]:
        for argument in {
            value: None for arrow in arrows for value in self.candidates.of(arrow.domain)
        }:
            typed = [self.judged(argument, arrow.domain) for arrow in arrows]
            if (inside := self.circuit.any_of(typed)) != FALSE:
                results = [closed_by(arrow.codomain, (argument,)) for arrow in arrows]
                needed = self.circuit.all_of([*typed, self.common_witness(results)])
                yield self.circuit.implies(inside, needed)
