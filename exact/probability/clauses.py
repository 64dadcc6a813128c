"""From types to events: when an object is of a type, and when a type has a witness (CDLL §2).

Doing arithmetic on the probabilities of a type's parts is wrong as soon as two parts share a
judgement, so each clause of the paper is stated here for events.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction

from exact.budget import Meter
from exact.errors import ModelError, quoted
from exact.probability.events.circuit import FALSE, TRUE, Circuit, Event
from exact.probability.judgements import Claim, Compound, Key
from exact.probability.models.constraints import ANY_SITUATION
from exact.probability.models.network import Head, Network, head_of
from exact.probability.rules.bounds import Bounds, Formulas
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
from exact.ttr.terms import (
    IND,
    Apply,
    Arrow,
    Complement,
    Graph,
    Join,
    Lambda,
    Listing,
    ListType,
    Meet,
    Name,
    PType,
    Record,
    RecordType,
    Singleton,
    Term,
)
from exact.ttr.traversal import paths_from_binder

_TYPES = (RecordType, PType, Meet, Join, Arrow, Complement, Singleton, ListType)


class Grounder:
    """Compiles the judgements of one question to events of one circuit."""

    def __init__(self, network: Network, threshold: Callable[[str, int], Fraction]) -> None:
        self.network, self.circuit = network, Circuit()
        self._threshold = threshold
        self._meter = Meter("steps", "the work of reading this type", "use fewer individuals")
        self.candidates = Candidates(network, self.judged, self._meter)
        self._witnessed: dict[Head, Event] = {}
        self._closed_events: dict[int, tuple[Term, Event]] = {}
        self._bounds: dict[Key, Bounds | None] = {}
        self._formulas = Formulas(network.constraints, self.circuit, self.listed)
        self._plans: dict[int, tuple[Term, Plan]] = {}
        self._members: dict[int, tuple[Term, dict[Term, tuple[Record, Event]]]] = {}

    def event(self, claim: Claim) -> Event:
        if isinstance(claim, Compound):
            join = self.circuit.any_of if claim.is_join else self.circuit.all_of
            event = join(map(self.event, claim.parts))
        elif claim.object is None:
            event = self.has_witness(claim.type)
        else:
            event = self.judged(claim.object, claim.type)
        return event if claim.holds else -event

    def listed(self, key: Key) -> Event:
        """The event of a judgement of a basic type or ptype. One that is not listed fails."""
        slots = self.network.witnesses.get(head_of(key[1]), {})
        if (slot := slots.get(key[0])) is None:
            if not (self.network.entailed and ANY_SITUATION in slots and type(key[1]) is PType):
                return FALSE
            key, slot = (ANY_SITUATION, key[1]), slots[ANY_SITUATION]
        event = self.circuit.leaf(*slot)
        is_bound = self.network.entailed and key in self.network.entailed
        return self._within_bounds(key, event) if is_bound else event

    def _within_bounds(self, key: Key, coin: Event) -> Event:
        floor, ceiling = self.bounds(key)
        return self.circuit.any_of((floor, self.circuit.all_of((ceiling, coin))))

    def bounds(self, key: Key) -> Bounds:
        """What makes a judgement hold by the postulates, and what it entails (reading C12)."""
        if key not in self._bounds:
            self._bounds[key] = None
            floor, allowed = self._formulas.bounds(key)
            entailed = self.has_witness(self.network.entailed[key])
            self._bounds[key] = Bounds(floor, self.circuit.all_of((allowed, entailed)))
        if (found := self._bounds[key]) is None:
            raise ModelError(f"{quoted(key[1])} entails itself", "change the property in it")
        return found

    def judged(self, subject: Term, kind: Term) -> Event:
        """a : T."""
        circuit = self.circuit
        self._meter.spend()
        match kind:
            case Name("Type"):
                named = isinstance(subject, Name) and subject.text in self.network.types
                return TRUE if named or isinstance(subject, _TYPES) else FALSE
            case Name("RecType"):
                return TRUE if isinstance(subject, RecordType) else FALSE
            case PType() if kind.condition is not None:
                return self.has_witness(kind)
            case Name() | PType():
                return self.listed((subject, kind))
            case Meet():
                return circuit.all_of(self.judged(subject, part) for part in conjuncts(kind))
            case Join():
                return circuit.any_of(self.judged(subject, part) for part in disjuncts(kind))
            case Complement(inner):
                return -self.judged(subject, inner)
            case Singleton(base, value) if subject == value:
                return self.judged(subject, base)
            case ListType(element) if isinstance(subject, Listing):
                return circuit.all_of(self.judged(item, element) for item in subject.items)
            case RecordType(fields) if isinstance(subject, Record):
                own = dict(subject.fields)
                if all(label in own for label, _ in fields):
                    return circuit.all_of(
                        self.judged(own[label], closed_by(field, (subject,)))
                        for label, field in fields
                    )
            case Arrow() if isinstance(subject, Graph | Lambda):
                return circuit.all_of(self._function_conditions(subject, kind))
        return FALSE

    def _function_conditions(self, function: Graph | Lambda, kind: Arrow) -> Iterator[Event]:
        """f : T1 → T2, as one joint event (reading C3): T1 is f's domain, and T2 has its values."""
        domain = (
            dict(function.pairs)
            if isinstance(function, Graph)
            else self.candidates.of(function.domain)
        )
        for argument in {**dict.fromkeys(domain), **self.candidates.of(kind.domain)}:
            typed = self.judged(argument, kind.domain)
            if isinstance(function, Graph):
                inside = TRUE if argument in domain else FALSE
            else:
                inside = self.judged(argument, function.domain)
            yield self.circuit.implies(inside, typed)
            yield self.circuit.implies(typed, inside)
            if inside != FALSE:
                value = normalise(Apply(function, argument))
                yield self.circuit.implies(
                    inside, self.judged(value, closed_by(kind.codomain, (argument,)))
                )

    def has_witness(self, kind: Term, values: Values = ()) -> Event:
        """T is not empty."""
        while type(kind) is RecordType and len(kind.parts) == 1:
            kind, values = kind.parts[0], (*values, NOTHING)
        if type(kind) is PType and kind.condition is None:
            arguments = tuple([closed_by(argument, values) for argument in kind.arguments])
            return self._any_listed((kind.predicate, arguments))
        if not kind.reach and id(kind) in self._closed_events:
            return self._closed_events[id(kind)][1]
        match kind:
            case PType():
                event = self._quantified(kind, values)
            case RecordType():
                if id(kind) not in self._plans:
                    self._plans[id(kind)] = kind, plan_for(kind)
                event = self._follow(self._plans[id(kind)][1], NOTHING, values)
            case Join():
                event = self.circuit.any_of(
                    [self.has_witness(part, values) for part in disjuncts(kind)]
                )
            case Arrow(_, domain, codomain) if not paths_from_binder(codomain):
                # Every graph has a function, so T1 → T2 is empty only if T2 is and T1 is not.
                premise = self.has_witness(domain, values)
                event = self.circuit.implies(
                    premise, self.has_witness(codomain, (*values, NOTHING))
                )
            case _:
                event = self._common_witness([closed_by(kind, values)])
        if not kind.reach:
            self._closed_events[id(kind)] = kind, event
        return event

    def _any_listed(self, head: Head) -> Event:
        event = self._witnessed.get(head)
        if event is None:
            slots = self.network.witnesses.get(head)
            if slots is None:
                return FALSE
            if self.network.entailed:
                keys = (variable.tables[position].key for variable, position in slots.values())
                events = [self.listed(key) for key in keys]
            else:
                events = [self.circuit.leaf(*slot) for slot in slots.values()]
            event = events[0] if len(events) == 1 else self.circuit.any_of(events)
            self._witnessed[head] = event
        return event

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

    def _quantified(self, kind: PType, values: Values) -> Event:
        """The counting condition of §3.1, on the individuals that have the first property."""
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
        return self.circuit.counted(
            pairs, kind.condition, self._threshold(kind.predicate, len(pairs))
        )

    def _has_property(self, property_: Term, record: Record, values: Values) -> Event:
        if type(property_) is Lambda:
            return self.has_witness(property_.body, (*values, record))
        return self.has_witness(normalise(Apply(closed_by(property_, values), record)))

    def _having(self, property_: Term, values: Values) -> dict[Term, tuple[Record, Event]]:
        """Each individual that may have a property, as `[x = a]`, with the event that it does."""
        if not property_.reach and id(property_) in self._members:
            return self._members[id(property_)][1]
        clues = clues_for("x", set(), [property_.body]) if isinstance(property_, Lambda) else []
        options = self._narrowed(clues, (*values, NOTHING))
        members = {}
        for individual in self.candidates.of(IND) if options is None else options:
            self._meter.spend()
            if (typed := self.listed((individual, IND))) != FALSE:
                record = Record((("x", individual),))
                event = self._has_property(property_, record, values)
                if event != FALSE:
                    members[individual] = (
                        record,
                        event if typed == TRUE else self.circuit.all_of((typed, event)),
                    )
        self._members[id(property_)] = property_, members
        return members

    def _common_witness(self, types: list[Term]) -> Event:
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
        events = [self.has_witness(part) for part in parts if isinstance(part, PType)]
        shaped = [part for part in parts if not isinstance(part, PType)]
        if len({type(part) for part in shaped}) > 1:
            return FALSE  # nothing is both a record and a function, say
        if records := [part for part in shaped if isinstance(part, RecordType)]:
            events.append(self.has_witness(united_types(records)))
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
                needed = self.circuit.all_of([*typed, self._common_witness(results)])
                yield self.circuit.implies(inside, needed)
