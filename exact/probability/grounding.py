"""From types to events: when an object is of a type, and when a type has a witness (CDLL §2).

Doing arithmetic on the probabilities of a type's parts is wrong as soon as two parts share a
judgement, so each clause of the paper is stated here for events.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction

from exact.budget import Meter
from exact.errors import ModelError, UndefinedError, quoted
from exact.probability.events import FALSE, TRUE, Circuit, Event
from exact.probability.judgements import Judgement, Key
from exact.probability.network import Head, Network, head_of
from exact.probability.plans import Clue, Plan, clues_for, plan_for
from exact.ttr.counting import comparisons
from exact.ttr.records import owner, united
from exact.ttr.reduction import normalise
from exact.ttr.subtyping import conjuncts, disjuncts
from exact.ttr.terms import (
    BOTTOM,
    IND,
    RECTYPE,
    TYPE,
    Apply,
    Arrow,
    Complement,
    Fields,
    Graph,
    Join,
    Lambda,
    Listing,
    ListType,
    Meet,
    Name,
    Path,
    PType,
    Record,
    RecordType,
    Singleton,
    Term,
    Variable,
)
from exact.ttr.traversal import paths_from_binder, project, with_free

# The values of the free variables, innermost last. Carrying them is quicker than substituting.
Values = tuple[Term, ...]
_NOTHING = Record(())
_TYPES = (RecordType, PType, Meet, Join, Arrow, Complement, Singleton, ListType)


def _closed(term: Term, values: Values) -> Term:
    if not term.reach:
        return term
    if type(term) is Path and type(term.record) is Variable:
        return project(values[-1 - term.record.index], term.labels)
    return normalise(with_free(term, lambda index, depth: values[-1 - index]))


def _is_listed(kind: Term) -> bool:
    """Whether all the witnesses of a type are among finitely many that we can name."""
    if isinstance(kind, PType):
        return kind.condition is None
    return isinstance(kind, Singleton | Complement | Name) and kind not in (TYPE, RECTYPE)


class Grounder:
    """Compiles the judgements of one question to events of one circuit."""

    def __init__(self, network: Network, threshold: Callable[[str, int], Fraction]) -> None:
        self.network, self.circuit = network, Circuit()
        self._threshold = threshold
        self._meter = Meter("steps", "the work of reading this type", "use fewer individuals")
        self._witnessed: dict[Head, Event] = {}
        self._closed_events: dict[int, tuple[Term, Event]] = {}
        self._entailing: dict[Key, Event | None] = {}
        self._plans: dict[int, tuple[Term, Plan]] = {}
        self._members: dict[int, tuple[Term, dict[Term, tuple[Record, Event]]]] = {}

    def event(self, judgement: Judgement) -> Event:
        subject, kind, holds = judgement
        event = self.has_witness(kind) if subject is None else self.judged(subject, kind)
        return event if holds else -event

    def listed(self, key: Key) -> Event:
        """The event of a judgement of a basic type or ptype. One that is not listed fails."""
        slot = self.network.witnesses.get(head_of(key[1]), {}).get(key[0])
        if slot is None:
            return FALSE
        event = self.circuit.leaf(*slot)
        return self._entailment(key, event) if self.network.entailed and event != FALSE else event

    def _entailment(self, key: Key, coin: Event) -> Event:
        if key not in self.network.entailed:
            return coin
        if key not in self._entailing:
            self._entailing[key] = None
            self._entailing[key] = self.has_witness(self.network.entailed[key])
        if (needed := self._entailing[key]) is None:
            raise ModelError(f"{quoted(key[1])} entails itself", "change the property in it")
        return self.circuit.all_of((needed, coin))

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
                        self.judged(own[label], _closed(field, (subject,)))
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
            else self.candidates(function.domain)
        )
        for argument in {**dict.fromkeys(domain), **self.candidates(kind.domain)}:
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
                    inside, self.judged(value, _closed(kind.codomain, (argument,)))
                )

    def has_witness(self, kind: Term, values: Values = ()) -> Event:
        """T is not empty."""
        while type(kind) is RecordType and len(kind.parts) == 1:
            kind, values = kind.parts[0], (*values, _NOTHING)
        if type(kind) is PType and kind.condition is None:
            arguments = tuple([_closed(argument, values) for argument in kind.arguments])
            return self._any_listed((kind.predicate, arguments))
        if not kind.reach and id(kind) in self._closed_events:
            return self._closed_events[id(kind)][1]
        match kind:
            case PType():
                event = self._quantified(kind, values)
            case RecordType():
                if id(kind) not in self._plans:
                    self._plans[id(kind)] = kind, plan_for(kind)
                event = self._follow(self._plans[id(kind)][1], _NOTHING, values)
            case Join():
                event = self.circuit.any_of(
                    [self.has_witness(part, values) for part in disjuncts(kind)]
                )
            case Arrow(_, domain, codomain) if not paths_from_binder(codomain):
                # Every graph has a function, so T1 → T2 is empty only if T2 is and T1 is not.
                premise = self.has_witness(domain, values)
                event = self.circuit.implies(
                    premise, self.has_witness(codomain, (*values, _NOTHING))
                )
            case _:
                event = self._common_witness([_closed(kind, values)])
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
            self.judged(dict(record.fields)[label], _closed(kind, inner))
            for label, kind in plan.judged
        ]
        for kind in plan.witnessed:
            events.append(self.has_witness(kind, inner))
            if events[-1] == FALSE:
                return FALSE
        for label, choice_type, clues, then in plan.choices:
            closed = None if choice_type is None else _closed(choice_type, inner)
            options = self._narrowed(clues, inner)
            if options is None:
                options = list(self.network.objects if closed is None else self.candidates(closed))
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
            inner = (*values, *[_NOTHING] * depth)
            others = [
                _closed(part, inner) for at, part in enumerate(ptype.arguments) if at != position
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
                fewer = self._narrowed(clues_for("x", set(), [scope.body]), (*values, _NOTHING))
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
        return self.has_witness(normalise(Apply(_closed(property_, values), record)))

    def _having(self, property_: Term, values: Values) -> dict[Term, tuple[Record, Event]]:
        """Each individual that may have a property, as `[x = a]`, with the event that it does."""
        if not property_.reach and id(property_) in self._members:
            return self._members[id(property_)][1]
        clues = clues_for("x", set(), [property_.body]) if isinstance(property_, Lambda) else []
        options = self._narrowed(clues, (*values, _NOTHING))
        members = {}
        for individual in self.candidates(IND) if options is None else options:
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

    def _cases(self, types: list[Term]) -> Iterator[list[Term]]:
        """A meet with its joins multiplied out, as far as is needed to find its witnesses."""
        stack = [types]
        while stack:
            parts = [part for kind in stack.pop() for part in conjuncts(kind)]
            self._meter.spend(len(parts))
            joins = [at for at, part in enumerate(parts) if isinstance(part, Join)]
            if not joins or any(map(_is_listed, parts)):
                yield parts
            else:
                others = parts[: joins[0]] + parts[joins[0] + 1 :]
                stack += [[side, *others] for side in reversed(disjuncts(parts[joins[0]]))]

    def _common_witness(self, types: list[Term]) -> Event:
        """A meet needs one witness for all its sides."""
        parts = [part for kind in types for part in conjuncts(kind)]
        if any(all(map(_is_listed, disjuncts(part))) for part in parts):
            return self._any_candidate(parts)
        return self.circuit.any_of(map(self._witness_of_case, self._cases(parts)))

    def _any_candidate(self, parts: list[Term]) -> Event:
        finite = (part for part in parts if all(map(_is_listed, disjuncts(part))))
        return self.circuit.any_of(
            self.circuit.all_of(self.judged(value, part) for part in parts)
            for value in min(map(self.candidates, finite), key=len)
        )

    def _witness_of_case(self, parts: list[Term]) -> Event:
        if any(map(_is_listed, parts)):
            return self._any_candidate(parts)
        events = [self.has_witness(part) for part in parts if isinstance(part, PType)]
        shaped = [part for part in parts if not isinstance(part, PType)]
        if len({type(part) for part in shaped}) > 1:
            return FALSE  # nothing is both a record and a function, say
        if records := [part for part in shaped if isinstance(part, RecordType)]:
            events.append(self.has_witness(_united(records)))
        elif arrows := [part for part in shaped if isinstance(part, Arrow)]:
            events += self._function_exists(arrows)
        return self.circuit.all_of(events)

    def _function_exists(self, arrows: list[Arrow]) -> Iterator[Event]:
        for argument in {
            value: None for arrow in arrows for value in self.candidates(arrow.domain)
        }:
            typed = [self.judged(argument, arrow.domain) for arrow in arrows]
            if (inside := self.circuit.any_of(typed)) != FALSE:
                results = [_closed(arrow.codomain, (argument,)) for arrow in arrows]
                needed = self.circuit.all_of([*typed, self._common_witness(results)])
                yield self.circuit.implies(inside, needed)

    def candidates(self, kind: Term) -> dict[Term, object]:
        """Objects among which every witness has a twin that no judgement can tell from it."""
        match kind:
            case Name() | PType() if _is_listed(kind):
                return dict(self.network.witnesses.get(head_of(kind), {}))
            case Singleton(_, value):
                return {value: None}
            case Complement():
                return dict(self.network.objects)
        found: dict[Term, object] = {}
        for parts in self._cases([kind]):
            listed = next(filter(_is_listed, parts), None)
            if listed is not None:
                found.update(self.candidates(listed))
                continue
            found.update(self.network.objects)
            for built in self._built(parts):
                self._meter.spend(10)
                found[built] = None
        return found

    def _built(self, parts: list[Term]) -> Iterable[Term]:
        """The smallest objects of the shape that some types ask for."""
        if records := [part for part in parts if isinstance(part, RecordType)]:
            return map(Record, self._records(_united(records).fields, ()))
        if arrow := next((part for part in parts if isinstance(part, Arrow)), None):
            options = [
                [
                    (),
                    *(
                        ((argument, value),)
                        for value in self.candidates(_closed(arrow.codomain, (argument,)))
                    ),
                ]
                for argument in (self.candidates(arrow.domain) if arrow.codomain != BOTTOM else ())
            ]
            return (Graph(sum(chosen, ())) for chosen in itertools.product(*options))
        if TYPE in parts or RECTYPE in parts:
            raise UndefinedError("cannot range over all types", "name the type that you mean")
        return [Listing(()) if any(isinstance(part, ListType) for part in parts) else _NOTHING]

    def _records(self, pending: Fields, chosen: Fields) -> Iterator[Fields]:
        if not pending:
            yield chosen
            return
        record = Record(chosen)

        def is_ready(field: tuple[str, Term]) -> bool:
            return all(owner(path, dict(chosen)) for path in paths_from_binder(field[1]))

        label, kind = field = next(filter(is_ready, pending), pending[0])
        closed = _closed(kind, (record,)) if is_ready(field) else None
        rest = tuple(other for other in pending if other is not field)
        for value in self.network.objects if closed is None else self.candidates(closed):
            if closed is None or self.judged(value, closed) != FALSE:
                yield from self._records(rest, (*chosen, (label, value)))


def _united(records: list[RecordType]) -> RecordType:
    fields = (record.fields for record in records)
    return RecordType(functools.reduce(lambda left, right: united(left, right, Meet), fields))
