"""From types to events: when an object is of a type, and when a type has a witness (CDLL §2).

The probabilities of §3.2 are those of these events. Doing arithmetic on the probabilities of a
type's parts, as the paper does, is wrong as soon as two parts share a judgement.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction

from exact.budget import Meter
from exact.probability.events.circuit import FALSE, TRUE, Circuit, Event
from exact.probability.judgements import Claim, Compound
from exact.probability.models.network import Network
from exact.probability.witnesses.candidates import NOTHING, Candidates, Values, closed_by
from exact.probability.witnesses.listed import ListedEvents
from exact.probability.witnesses.search import WitnessSearch
from exact.ttr.reduction import normalise
from exact.ttr.subtyping import conjuncts, disjuncts
from exact.ttr.terms import (
    PPTY,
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


class Grounder(ListedEvents):
    """Compiles the judgements of one question to events of one circuit."""

    def __init__(
        self,
        network: Network,
        threshold: Callable[[str, int], Fraction],
        circuit: Circuit | None = None,
    ) -> None:
        super().__init__(network, circuit or Circuit(), self.has_witness)
        self._threshold = threshold
        self._meter = Meter("steps", "the work of reading this type", "use fewer individuals")
        self.candidates = Candidates(network, self.judged, self._meter)
        self._search = WitnessSearch(self.circuit, self.candidates, self.has_witness, self._meter)
        self._closed: dict[int, tuple[Term, Event]] = {}

    def event(self, claim: Claim) -> Event:
        """a : T, T alone, or the conjunction ⋀ or disjunction ⋁ of several (reading C1)."""
        if isinstance(claim, Compound):
            join = self.circuit.any_of if claim.is_join else self.circuit.all_of
            event = join(map(self.event, claim.parts))
        elif claim.object is None:
            event = self.has_witness(claim.type)
        else:
            event = self.judged(claim.object, claim.type)
        return event if claim.holds else -event

    def judged(self, subject: Term, kind: Term) -> Event:
        """a : T, by one clause for each kind of type. What no clause covers fails."""
        all_of, any_of = self.circuit.all_of, self.circuit.any_of
        self._meter.spend()
        match kind, subject:
            # Basic types and ptypes: the model says.
            case Name(name), _ if name not in ("Type", "RecType"):
                return self.listed((subject, kind))
            case PType(condition=None), _:
                return self.listed((subject, kind))
            # Meets and joins: a : T1 and a : T2; a : T1 or a : T2.
            case Meet(), _:
                return all_of(self.judged(subject, side) for side in conjuncts(kind))
            case Join(), _:
                return any_of(self.judged(subject, side) for side in disjuncts(kind))
            # Function types; negation, which is T → ⊥; and dependent types.
            case Arrow(), Lambda(_, PPTY.domain, RecordType()) if kind == PPTY:
                return TRUE  # it is a property by its form, whatever the individuals are
            case Arrow(), Graph() | Lambda():
                return all_of(self._function_conditions(subject, kind))
            # Record types.
            case RecordType(), Record():
                return all_of(self._field_conditions(subject, kind))
            # §3.1: any situation witnesses a quantified ptype whose condition holds.
            case PType(), _:
                return self.has_witness(kind)
            # §1.2: p(a : T′) = 1 − p(a : T).
            case Complement(inner), _:
                return -self.judged(subject, inner)
            # The rest of TTR, to which the paper gives no equation: singletons, lists and types.
            case Singleton(base, value), _ if subject == value:
                return self.judged(subject, base)
            case ListType(element), Listing(items):
                return all_of(self.judged(item, element) for item in items)
            case Name("Type"), Name(name):
                return TRUE if name in self.network.types else FALSE
            case Name(name), _ if isinstance(subject, _TYPES if name == "Type" else RecordType):
                return TRUE
        return FALSE

    def _field_conditions(self, record: Record, kind: RecordType) -> Iterator[Event]:
        """r : [l : T, ...], as one joint event (reading C7): each r.l is of its field's type."""
        own = dict(record.fields)
        yield TRUE if all(label in own for label, _ in kind.fields) else FALSE
        for label, field in kind.fields:
            yield self.judged(own[label], closed_by(field, (record,)))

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
        """T is not empty: p(T) of §2. `values` are those of the type's free variables."""
        while type(kind) is RecordType and len(kind.parts) == 1:  # [l : T] has one if T has
            kind, values = kind.parts[0], (*values, NOTHING)
        if type(kind) is PType and kind.condition is None:
            arguments = tuple([closed_by(argument, values) for argument in kind.arguments])
            return self.any_listed((kind.predicate, arguments))
        if kind.reach:
            return self._compound_has_witness(kind, values)
        if id(kind) not in self._closed:
            self._closed[id(kind)] = kind, self._compound_has_witness(kind, values)
        return self._closed[id(kind)][1]

    def _compound_has_witness(self, kind: Term, values: Values) -> Event:
        circuit = self.circuit
        match kind:
            case PType(quantifier, _, condition) if condition is not None:  # §3.1; readings C4, C5
                pairs = self._search.counted(kind, values)
                return circuit.counted(pairs, condition, self._threshold(quantifier, len(pairs)))
            case RecordType():  # each field may have its own witness
                return self._search.some_record(kind, values)
            case Join():
                return circuit.any_of([self.has_witness(side, values) for side in disjuncts(kind)])
            case Arrow(_, domain, codomain) if not paths_from_binder(codomain):
                # Every graph has a function, so T1 → T2 is empty only if T2 is and T1 is not.
                premise = self.has_witness(domain, values)
                return circuit.implies(premise, self.has_witness(codomain, (*values, NOTHING)))
        return self._search.common_witness([closed_by(kind, values)])  # one object for all sides
