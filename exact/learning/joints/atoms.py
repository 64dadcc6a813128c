"""The atoms of one situation's joint, and the event that the situation is of a type.

An atom is a judgement about the situation or one of its parts, of a type that does not unfold.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence

from exact.learning.joints.events import (
    FALSE,
    TRUE,
    All,
    Cases,
    Event,
    all_of,
    any_of,
    cases_of,
    least,
    leaves,
    rewritten,
)
from exact.learning.joints.knots import Rule
from exact.learning.joints.matching import Facts
from exact.probability.judgements import Key
from exact.probability.rules.adjectives import entailed, is_subsective
from exact.ttr import subtyping
from exact.ttr.notation.declarations import PAPER
from exact.ttr.properties import as_property
from exact.ttr.subtyping import Fact, Requirements, facts_in, requirements
from exact.ttr.terms import (
    BOTTOM,
    IND,
    PPTY,
    Arrow,
    Complement,
    Meet,
    Name,
    Path,
    PType,
    RecordType,
    Singleton,
    Term,
)
from exact.ttr.traversal import replaced, subterms

ANY_NAME = Name("\1situation")  # all bare names with the same types have the same atoms


def with_values(term: Term, values: Mapping[Term, Term]) -> Term:
    return replaced(term, lambda part, depth: values.get(part)) if values else term


def with_entailed(kind: Term) -> Iterator[Term]:
    """Reading C12: green(a, P) brings the ptype of P(a) with it."""
    yield kind
    for noun in entailed(kind):
        if isinstance(noun, PType | Name):
            yield _with_property(noun)


def _with_property(kind: Term) -> Term:
    if not (isinstance(kind, PType) and is_subsective(kind)):
        return kind
    return PType(kind.predicate, (kind.parts[0], as_property(kind.parts[1], PPTY, PAPER)))


def spelt_alike(kind: Term) -> Term:
    """A type with the noun of each green(a, boy) as a property, as a sentence has it."""
    return replaced(kind, lambda part, depth: _with_property(part) if is_subsective(part) else None)


def _stated(needed: Requirements) -> dict[Term, Term]:
    """The values of a row's manifest fields."""
    return {
        item.subject: item.type.value
        for item in needed
        if isinstance(item, Fact) and isinstance(item.type, Singleton)
        if isinstance(item.subject, Path)
    }


def _whatever_the_witness(events: list[Event]) -> list[Event]:
    """Under a bare name, one ptype holds or fails as a whole, however rows label its witness."""
    alike: dict[Term, dict[Key, None]] = {}
    for atom in leaves(All(tuple(events))):
        if isinstance(atom[1], PType | Arrow):
            alike.setdefault(atom[1], {})[atom] = None
    return [rewritten(event, lambda atom: all_of(alike.get(atom[1], [atom]))) for event in events]


class Atoms:
    """For each of a situation's types, `rows` has the sets of atoms that would make it true.

    §4.2: being an individual is certain, unless a row says nothing else, or it is `doubted`.
    """

    def __init__(
        self,
        subject: Term,
        types: Sequence[Term],
        exclusive: Sequence[Sequence[Term]],
        doubted: Collection[Term] = (),
    ) -> None:
        self.subject = subject
        self.needs = [requirements(subject, spelt_alike(kind)) for kind in types]
        stated = list(map(_stated, self.needs))
        pairs = {pair for values in stated for pair in values.items()}
        self.values = dict(pairs)
        self.disputed = {path for path, value in pairs if self.values[path] != value}
        self.values = {path: value for path, value in pairs if path not in self.disputed}
        known = [{**self.values, **own} if own else self.values for own in stated]
        self.doubted = {
            with_values(fact.subject, values)
            for needed, values in zip(self.needs, known)
            if all(
                f.type == IND or isinstance(f.type, RecordType | Singleton)
                for f in facts_in(needed)
            )
            for fact in facts_in(needed)
            if fact.type == IND
        }.union(doubted)
        self.individuals: dict[Term, None] = {}
        events = [self._event(*pair) for pair in zip(self.needs, known)]
        if isinstance(subject, Name):
            events = _whatever_the_witness(events)
        self.rows = list(map(cases_of, events))
        atoms = {atom: None for row in self.rows for case in row for atom in case}
        self.absorbed = frozenset(leaves(All(tuple(events)))).difference(atoms)  # as B in A ∨ A ∧ B
        self.facts = Facts(subject, atoms, self.individuals, counts_for)
        self.rules = [*self._implications(), *self._negations(), *self._exclusions(exclusive)]
        if any(rule.implied for rule in self.rules):
            self.rows = [least(map(self._closed, row)) for row in self.rows]

    def _event(self, needed: Requirements, values: Mapping[Term, Term]) -> Event:
        return all_of(
            any_of(self._event(branch, values) for branch in item.branches)
            if isinstance(item, subtyping.Cases)
            else self._atom(with_values(item.subject, values), with_values(item.type, values))
            for item in needed
        )

    def _atom(self, subject: Term, kind: Term) -> Event:
        if kind == IND and subject not in self.doubted:
            self.individuals[subject] = None
            return TRUE
        if isinstance(kind, RecordType) or (isinstance(kind, Singleton) and kind.value == subject):
            return TRUE
        return FALSE if kind == BOTTOM else all_of((subject, part) for part in with_entailed(kind))

    def _implications(self) -> Iterator[Rule]:
        """⊑ between atoms."""
        for atom in self.facts.structured:
            for cover in self.facts.covers(*atom, without=atom):
                yield Rule(cover, len(cover), atom)

    def _closed(self, case: frozenset[Key]) -> frozenset[Key]:
        implied = {rule.implied for rule in self.rules if rule.implied and rule.atoms <= case}
        return case if implied <= case else self._closed(case | implied)

    def _negations(self) -> Iterator[Rule]:
        """Where ¬T has a witness, T has none."""
        for atom in self.facts.structured:
            if isinstance(kind := atom[1], Arrow) and kind.codomain == BOTTOM:
                places = kind.domain, RecordType((("e", kind.domain),))
                for case in cases_of(any_of(map(self.facts.event, places))):
                    yield Rule(case | {atom}, len(case | {atom}))

    def _exclusions(self, exclusive: Sequence[Sequence[Term]]) -> Iterator[Rule]:
        for group in exclusive:
            events = {member: self.facts.event(member) for member in map(spelt_alike, group)}
            present = [member for member, event in events.items() if event != FALSE]
            # Pair by pair, a group of a thousand basic types would be too slow.
            basic = {member for member in present if type(member) is Name and member != IND}
            if len(basic) > 1:
                yield Rule(frozenset(events[member] for member in basic), 2)
            others = [member for member in present if member not in basic]
            for pair in (*itertools.combinations(others, 2), *itertools.product(others, basic)):
                both: Cases = cases_of(self.facts.event(Meet(*pair)))
                yield from (Rule(case, len(case)) for case in both if case)


@functools.lru_cache(maxsize=4096)
def counts_for(row: Term, kind: Term) -> bool:
    """Whether a row's type is a subtype of another, up to flattening and relabelling."""
    if subtyping.subtype(row, kind):
        return True
    # Inside a negation, the type may name the parts of the situation around it.
    atoms = Atoms(Name(f"\1of depth {row.depth}"), [row], ())
    enough = cases_of(atoms.facts.event(spelt_alike(kind)))
    has_complement = any(isinstance(part, Complement) for part in subterms(kind))
    return not has_complement and all(
        any(some <= case for some in enough) for case in atoms.rows[0]
    )
