"""From a type to the formula that says it has a witness, in a categorical model (CDLL §3.1).

The clauses are those of `probability/clauses.py`, with a variable where that has each object.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from exact.budget import Meter
from exact.logic.background import Background
from exact.logic.formulas import (
    FALSE,
    TRUE,
    Atom,
    Formula,
    Relation,
    Set,
    all_of,
    any_of,
    at_least,
    denied,
    exists,
    identical,
    implies,
    set_of,
)
from exact.probability.witnesses.candidates import united_types
from exact.ttr.counting import Comparison, Condition
from exact.ttr.properties import said_of
from exact.ttr.records import dependencies, flattened
from exact.ttr.reduction import normalise
from exact.ttr.subtyping import conjuncts, disjuncts
from exact.ttr.terms import (
    BOTTOM,
    IND,
    PPTY,
    REC,
    RECTYPE,
    TYPE,
    Arrow,
    Complement,
    Fields,
    Join,
    Lambda,
    Literal,
    Meet,
    Name,
    Path,
    PType,
    Record,
    RecordType,
    Singleton,
    Term,
    Variable,
    negation,
)
from exact.ttr.traversal import instantiate, replaced, segments, shifted, subterms, with_free

HOLE = Name("\0")  # no text that a user can write has this character
_SOMETHING = Lambda("r", PPTY.domain, RecordType((("something", REC),)))
Then = Callable[[Term], Formula]


class BeyondLogic(Exception):
    """A type whose witnesses are not first-order. The argument is that type."""


def filled(pattern: Term, things: Sequence[Term]) -> Term:
    remaining = iter(things)
    return replaced(pattern, lambda part, depth: next(remaining) if part == HOLE else None)


def _is_variable(term: Term) -> bool:
    return isinstance(term, Name) and term.text.startswith(HOLE.text)


def _lists_its_witnesses(kind: Term) -> bool:
    if isinstance(kind, PType):
        return kind.condition is None
    return isinstance(kind, Name) and kind not in (TYPE, RECTYPE)


class Translator:
    def __init__(self, names: Collection[Term], background: Background) -> None:
        self._names, self._background = names, background
        self._bare_adjectives: set[str] = set()
        self._fresh = (Name(f"{HOLE.text}{number}") for number in itertools.count())
        self._meter = Meter("steps", "the work of reading this argument", "use shorter sentences")

    def has_witness(self, kind: Term) -> Formula:
        """T is not empty."""
        self._meter.spend(kind.size)
        match kind:
            case PType(_, _, None):
                return self._atom(kind)
            case PType():
                return self._quantified(kind)
            case Join():
                return any_of(map(self.has_witness, disjuncts(kind)))
            case RecordType():
                flat = flattened(kind)
                assert isinstance(flat, RecordType)
                needed = {label for labels in dependencies(flat).values() for label in labels}
                return self._some_record(flat, needed, lambda record: TRUE)
            case Arrow(_, domain, codomain) if codomain == BOTTOM:
                return denied(self.has_witness(domain))
            case Arrow(_, domain, codomain):
                # There is a function unless some argument has no value.
                argument = Path(Variable(0), ("argument",))
                value = with_free(codomain, lambda index, depth: shifted(argument, depth))
                failure = RecordType((("argument", domain), ("value", negation(value))))
                return denied(self.has_witness(failure))
        return self._some(kind, lambda witness: TRUE)

    def judged(self, subject: Term, kind: Term) -> Formula:
        """a : T."""
        is_object = subject in self._names or _is_variable(subject)
        match kind:
            case Meet():
                return all_of(self.judged(subject, part) for part in conjuncts(kind))
            case Join():
                return any_of(self.judged(subject, part) for part in disjuncts(kind))
            case Complement(inner):
                return denied(self.judged(subject, inner))
            case PType() if kind.condition is not None:
                return self._quantified(kind)
            case Name() if kind == BOTTOM:
                return FALSE
            case Name() | PType() if is_object and _lists_its_witnesses(kind):
                return self._atom(kind, subject)
            case Singleton(base, Name() | Literal() as value) if is_object:
                return all_of((identical(subject, value), self.judged(subject, base)))
        raise BeyondLogic(kind)

    def always(self, relation: Relation, claim: Callable[[Term], Formula]) -> Formula:
        """That a claim holds of a relation's ptype, whichever objects fill its holes."""
        names = [next(self._fresh) for part in subterms(relation.pattern) if part == HOLE]
        failure = denied(claim(filled(relation.pattern, names)))
        for name in names:
            failure = exists(name, failure)
        return denied(failure)

    def has_situation(self, kind: Term) -> Formula:
        """A ptype holds exactly when some situation is of it."""
        holds, some = self._atom(kind), self._some(kind, lambda witness: TRUE)
        return all_of((implies(holds, some), implies(some, holds)))

    def adjective(self, kind: Term) -> Formula:
        """Reading C12: green(a, P) entails P(a), and that a is green as something.

        For an intersective adjective, those two are all that it says.
        """
        assert isinstance(kind, PType)
        (individual, noun), name = kind.arguments, kind.predicate
        is_intersective = name in self._background.intersective
        entailed = [said_of(noun, individual)] * (name in self._background.subsective)
        if is_intersective or name in self._bare_adjectives:
            entailed.append(PType(name, (individual, _SOMETHING)))
        holds, both = self._atom(kind), all_of(map(self.has_witness, entailed))
        return all_of([implies(holds, both), *[implies(both, holds)] * is_intersective])

    def _atom(self, kind: Term, *subject: Term) -> Atom:
        """Ptypes that differ only in their objects are one relation, whatever else they hold."""
        things: list[Term] = []

        def hole(part: Term, depth: int) -> Term | None:
            if part is kind or not (part in self._names or _is_variable(part)):
                return None
            things.append(part)
            return HOLE

        return Atom(Relation(replaced(kind, hole), bool(subject)), (*subject, *things))

    def _some(self, kind: Term, then: Then) -> Formula:
        """Some witness of T meets a further condition."""
        self._meter.spend(kind.size)
        parts = conjuncts(kind)
        for part in parts:
            if isinstance(part, Singleton):
                return all_of((self.judged(part.value, kind), then(part.value)))
        if any(all(map(_lists_its_witnesses, disjuncts(part))) for part in parts):
            name = next(self._fresh)
            return exists(name, all_of((self.judged(name, kind), then(name))))
        if join := next((part for part in parts if isinstance(part, Join)), None):
            others = [part for part in parts if part is not join]
            cases = (functools.reduce(Meet, others, side) for side in disjuncts(join))
            return any_of(self._some(case, then) for case in cases)
        # A quantified ptype is witnessed by anything, and ¬T by the empty function.
        anything = [part for part in parts if isinstance(part, PType)]
        shaped = [part for part in parts if not isinstance(part, PType)]
        if all(isinstance(part, Arrow) and part.codomain == BOTTOM for part in shaped):
            return all_of((*map(self.has_witness, parts), then(Record(()))))
        for part in shaped:
            if not isinstance(part, RecordType):
                raise BeyondLogic(part)
        whole = united_types([part for part in shaped if isinstance(part, RecordType)])
        record = self._some_record(whole, dict(whole.fields), then)
        return all_of((*map(self.has_witness, anything), record))

    def _some_record(self, kind: RecordType, needed: Collection[str], then: Then) -> Formula:
        """Each field that is `needed` gets a value, before those that depend on it."""
        types = dict(kind.fields)
        try:
            order = list(TopologicalSorter(dependencies(kind)).static_order())
        except CycleError:
            raise BeyondLogic(kind) from None

        def rest(labels: list[str], chosen: Fields) -> Formula:
            found = []
            for at, label in enumerate(labels):
                own = normalise(instantiate(types[label], Record(chosen)))
                if own == PPTY and (adjective := _sole_adjective(kind, label)):
                    self._bare_adjectives.add(adjective)
                    chosen += ((label, _SOMETHING),)
                    continue
                if label in needed:
                    later = labels[at + 1 :]
                    found.append(self._some(own, lambda v: rest(later, (*chosen, (label, v)))))  # noqa: B023
                    return all_of(found)
                found.append(self.has_witness(own))
            return all_of([*found, then(Record(chosen))])

        return rest(order, ())

    def _quantified(self, kind: PType) -> Formula:
        """The counting condition of §3.1."""
        assert kind.condition is not None
        name = next(self._fresh)
        first, second = (self.has_witness(said_of(part, name)) for part in kind.arguments)
        first = all_of((self.judged(name, IND), first))
        bodies = {"total": [first], "both": [first, second], "rest": [first, denied(second)]}
        sets = {label: set_of(name, all_of(parts)) for label, parts in bodies.items()}
        return self._condition(kind.condition, sets, kind.predicate)

    def _condition(self, condition: Condition, sets: Mapping[str, Set], quantifier: str) -> Formula:
        if not isinstance(condition, Comparison):
            parts = [self._condition(part, sets, quantifier) for part in condition.parts]
            if condition.word == "and":
                return all_of(parts)
            return any_of(parts) if condition.word == "or" else denied(any_of(parts))
        total = condition.total
        if condition.threshold:
            total += condition.threshold * self._background.threshold(quantifier)
        # With total = both + rest, `every` is the first-order claim that there is no rest.
        factors = {"both": condition.both + total, "rest": total}
        factors = factors if condition.both else {"total": total}
        scale = math.lcm(*(by.denominator for by in [*factors.values(), condition.constant]))
        terms = [(int(by * scale), sets[label]) for label, by in factors.items()]
        least = -int(condition.constant * scale)
        reached, passed = at_least(terms, least), at_least(terms, least + 1)
        equal = all_of((reached, denied(passed)))
        return {
            ">=": reached,
            ">": passed,
            "<": denied(reached),
            "<=": denied(passed),
            "=": equal,
            "!=": denied(equal),
        }[condition.relation]


def _sole_adjective(kind: RecordType, label: str) -> str | None:
    """Where a property is used only as in [as : Ppty, e : green(a, as)], the adjective."""
    users = [
        dict(kind.fields)[user]
        for user, used in dependencies(kind).items()
        for one in used
        if one == label
    ]
    match users:
        case [PType(name, (_, noun), None)] if noun == Path(Variable(0), segments(label)):
            return name
    return None
