"""Subtyping: T1 ⊑ T2 when a : T1 implies a : T2 in every model (CDLL §2).

A judgement unfolds into a formula, with `and` and `or` only, over facts about the witness and its
paths. Entailment between such formulas is decided by cases, which makes the test complete for
meets, joins and record types. A complement adds the cases T and T′, and a negation ¬T says of
every object that it is not of type T.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias, TypeGuard

from exact.budget import Meter
from exact.ttr.reduction import normalise
from exact.ttr.terms import (
    BOTTOM,
    REC,
    RECTYPE,
    TYPE,
    Arrow,
    Complement,
    Join,
    ListType,
    Meet,
    Name,
    Path,
    PType,
    Record,
    RecordType,
    Singleton,
    Term,
    negation,
)
from exact.ttr.traversal import instantiate, project, replaced, segments, subterms

_fresh = itertools.count()
_UNWRITABLE = "\0"
_FEW = 12  # past this many facts it pays to reason about each field apart


class Fact(NamedTuple):
    """`subject : type`, for a type that does not unfold. A singleton type stands for equality."""

    subject: Term
    type: Term


@dataclass(frozen=True)
class Cases:
    """A disjunction of requirements."""

    branches: tuple[Requirements, ...]


Requirements: TypeAlias = tuple[Fact | Cases, ...]


def _operands(term: Term, kind: type[Meet | Join]) -> list[Term]:
    found, stack = [], [term]
    while stack:
        if isinstance(part := stack.pop(), kind):
            stack += reversed(part.parts)
        else:
            found.append(part)
    return found


def conjuncts(term: Term) -> list[Term]:
    return _operands(term, Meet)


def disjuncts(term: Term) -> list[Term]:
    return _operands(term, Join)


def requirements(subject: Term, type_: Term) -> Requirements:
    """All that must hold for `subject : type_`."""
    found: list[Fact | Cases] = []
    for part in conjuncts(type_):
        match part:
            case Join():
                found.append(
                    Cases(tuple([requirements(subject, side) for side in disjuncts(part)]))
                )
            case RecordType(fields):
                found.append(Fact(subject, REC))
                for label, field in fields:
                    if "." in label:  # [f.g : A] asks for the label "f.g", not for a record at f
                        found.append(Fact(subject, RecordType(((label, REC),))))
                    inner = normalise(instantiate(field, subject))
                    found += requirements(project(subject, segments(label)), inner)
            case Singleton(base, value):
                found += (Fact(subject, Singleton(REC, value)), *requirements(subject, base))
            case _:
                found.append(Fact(subject, part))
    return tuple(found)


def _denied(fact: Fact) -> Requirements:
    """What `a : T′` denies."""
    return requirements(fact.subject, fact.type.parts[0])


def facts_in(needed: Requirements) -> Iterator[Fact]:
    for item in needed:
        if isinstance(item, Fact):
            yield item
        else:
            for branch in item.branches:
                yield from facts_in(branch)


def _witness() -> Name:
    return Name(f"{_UNWRITABLE}{next(_fresh)}")


def subtype(lower: Term | Sequence[Term], upper: Term, meter: Meter | None = None) -> bool:
    """Whether a normal type, or the meet of several, is a subtype of another."""
    lowers = [lower] if isinstance(lower, Term) else lower
    if upper in lowers:
        return True
    meter = meter or Meter("steps", "the work of subtyping", "use types with fewer joins")
    witness = _witness()
    given = tuple(item for part in lowers for item in requirements(witness, part))
    work, goals = _Work(meter, {}), requirements(witness, upper)
    if len(given) <= _FEW or not (fields := _by_field(given)):
        return all(map(_Knowledge(given, work).entails, goals))

    def follows(goal: Fact | Cases) -> bool:
        bearing = [item for label in _labels(goal) | {None} for item in fields.get(label, ())]
        return _Knowledge(tuple(bearing), work).entails(goal)

    # What bears on no goal matters only if it is impossible.
    absurdity = Fact(witness, BOTTOM)
    return all(map(follows, goals)) or any(
        _Knowledge(tuple(items), work).entails(absurdity) for items in fields.values()
    )


def _labels(item: Fact | Cases) -> set[str | None]:
    """The fields of the witness that something is about. None stands for the witness itself."""
    return {
        fact.subject.labels[0] if isinstance(fact.subject, Path) else None
        for fact in facts_in((item,))
    }


def _by_field(given: Requirements) -> dict[str | None, list[Fact | Cases]] | None:
    """What is known of each field, unless an equality, a negation or a case ties some together."""
    fields: dict[str | None, list[Fact | Cases]] = {}
    for item in given:
        label, *others = _labels(item)
        kinds = [part for fact in facts_in((item,)) for part in subterms(fact.type)]
        if others or any(isinstance(kind, Singleton | Arrow) for kind in kinds):
            return None
        if label is None and set(kinds) != {REC}:
            return None
        fields.setdefault(label, []).append(item)
    return fields


def equivalent(left: Term, right: Term, meter: Meter | None = None) -> bool:
    return subtype(left, right, meter) and subtype(right, left, meter)


def _is_negation(kind: Term) -> TypeGuard[Arrow]:
    return isinstance(kind, Arrow) and kind.codomain == BOTTOM


def _alternatives(kind: Term) -> Iterator[Term]:
    """Simpler types, of which one has a witness exactly when this type has."""
    for part in disjuncts(kind):
        if isinstance(part, RecordType) and len(part.parts) == 1:
            yield from _alternatives(instantiate(part.parts[0], _witness()))
        elif _is_negation(part):
            inner, *others = _alternatives(part.domain)
            if _is_negation(inner) and not others:
                yield from disjuncts(inner.domain)
            else:
                yield negation(functools.reduce(Join, others, inner))
        else:
            yield part


def _is_of_objects(kind: Term) -> bool:
    """Whether its witnesses are among the model's objects, over which a complement ranges."""
    if isinstance(kind, PType):
        return kind.condition is None
    return isinstance(kind, Name | Complement) and kind not in (TYPE, RECTYPE)


class _Work(NamedTuple):
    """What all the cases of one test share. Nested negations ask the same thing many times."""

    meter: Meter
    emptiness: dict[tuple[Term, frozenset[Term]], bool]


class _Knowledge:
    """What is certain about a witness, and the cases that are still open."""

    def __init__(
        self, given: Requirements, work: _Work, decided: frozenset[Fact] = frozenset()
    ) -> None:
        work.meter.spend(len(given))
        self.work, self.meter, self.decided = work, work.meter, decided
        self.facts = tuple(item for item in given if isinstance(item, Fact))
        self.cases = {item: None for item in given if isinstance(item, Cases)}
        self.values: dict[Term, Term] = {}
        for subject, kind in self.facts:
            if isinstance(kind, Singleton):
                self._equate(self._resolved(subject), self._resolved(kind.value))
        self.types: dict[Term, dict[Term, None]] = {}
        for subject, kind in self.facts:
            self.types.setdefault(self._resolved(subject), {})[self._resolved(kind)] = None
        self.absurd = any(kind == BOTTOM for _, kind in self.facts)

    def _equate(self, left: Term, right: Term) -> None:
        for old, new in ((left, right), (right, left)):
            root = old.record if isinstance(old, Path) else old
            if isinstance(root, Name) and root.text.startswith(_UNWRITABLE):
                if old not in subterms(new):
                    self.values[old] = new
                    self.values = {key: self._resolved(value) for key, value in self.values.items()}
                    return

    def _resolved(self, term: Term) -> Term:
        def value(part: Term, depth: int) -> Term | None:
            if isinstance(part, Path):
                for length in range(1, len(part.labels) + 1):
                    known = self.values.get(project(part.record, part.labels[:length]))
                    if known is not None and not (known.reach and depth):
                        return project(known, part.labels[length:])
            known = self.values.get(part)
            return None if known is None or (known.reach and depth) else known

        return normalise(replaced(term, value)) if self.values else term

    def entails(self, goal: Fact | Cases) -> bool:
        if goal in self.cases:
            return True
        wanted = set(facts_in((goal,)))
        open_cases = [self]
        while open_cases:
            known = open_cases.pop()
            if known.absurd or known._holds(goal):
                continue
            facts, decided = known.facts, known.decided
            if known.cases:
                split = max(known.cases, key=lambda cases: len(wanted & set(facts_in((cases,)))))
            elif known._is_contradictory():
                continue
            elif fact := known._undecided(goal):
                split, decided = Cases((_denied(fact), (fact,))), decided | {fact}
            else:
                return False
            self.meter.spend(len(known.cases) + len(wanted))
            rest = [cases for cases in known.cases if cases is not split]
            for branch in split.branches:
                open_cases.append(_Knowledge((*facts, *branch, *rest), self.work, decided))
        return True

    @functools.cached_property
    def _ruled_out(self) -> Requirements:
        """For each known `a : T′`, the claim that a : T."""
        return tuple(
            Cases((_denied(fact),)) for fact in self.facts if type(fact.type) is Complement
        )

    @functools.cached_property
    def _empty_types(self) -> dict[Term, None]:
        """A witness of ¬T is the empty function, so each type that is its domain is empty."""
        found: list[Term] = []
        for kinds in self.types.values():
            if any(map(_is_negation, kinds)):
                domains = (kind.domain for kind in kinds if isinstance(kind, Arrow))
                found += (part for domain in domains for part in _alternatives(domain))
        return dict.fromkeys(found)

    def _is_contradictory(self) -> bool:
        if any(map(self._holds, self._ruled_out)):
            return True
        return bool(self._empty_types) and self._holds(self._some_is_of_an_empty_type(self.facts))

    def _some_is_of_an_empty_type(self, facts: Sequence[Fact]) -> Cases:
        """The claim that one of the objects in these facts has a type that is known to be empty."""
        empty = self._empty_types
        compound = [kind for kind in empty if not isinstance(kind, Name | PType)]
        pairs = [(subject, kind) for subject, kind in facts if self._resolved(kind) in empty]
        pairs += itertools.product(dict.fromkeys(fact.subject for fact in facts), compound)
        self.meter.spend(len(pairs))
        return Cases(tuple([requirements(subject, kind) for subject, kind in pairs]))

    def _undecided(self, goal: Fact | Cases) -> Fact | None:
        """Some `a : T′` that matters, and that the cases so far leave open."""
        for fact in facts_in((goal, *self._ruled_out)):
            if isinstance(fact.type, Complement) and fact not in self.decided:
                known = self.types.get(self._resolved(fact.subject), ())
                if any(map(_is_of_objects, known)) and not self._holds(fact):
                    return fact
        return None

    def _holds(self, goal: Fact | Cases) -> bool:
        if isinstance(goal, Cases):
            return any(all(map(self._holds, branch)) for branch in goal.branches)
        subject, wanted = self._resolved(goal.subject), self._resolved(goal.type)
        if isinstance(wanted, Singleton) and subject == wanted.value:
            return True
        known = self.types.get(subject, {})
        if wanted in known or (wanted == REC and isinstance(subject, Record)):
            return True
        if isinstance(wanted, Arrow):
            return self._is_function([kind for kind in known if isinstance(kind, Arrow)], wanted)
        if isinstance(wanted, ListType):
            elements = [kind.element for kind in known if isinstance(kind, ListType)]
            return bool(elements) and subtype(elements, wanted.element, self.meter)
        return wanted == TYPE and RECTYPE in known

    def _is_function(self, arrows: list[Arrow], wanted: Arrow) -> bool:
        """Whether a function of all these types is of the wanted one."""
        if any(map(_is_negation, arrows)):
            return all(map(self._is_empty, _alternatives(wanted.domain)))
        if not arrows:
            return False
        # A function's domain is exactly the witnesses of T1, so T1 cannot be narrowed.
        domains, argument = [arrow.domain for arrow in arrows], _witness()
        *values, value = (normalise(instantiate(a.codomain, argument)) for a in (*arrows, wanted))
        return (
            subtype(domains, wanted.domain, self.meter)
            and subtype(wanted.domain, functools.reduce(Join, domains), self.meter)
            and subtype(values, value, self.meter)
        )

    def _is_empty(self, kind: Term) -> bool:
        """Whether a witness of this type, or one of its fields, would be of an empty type."""
        if kind in self._empty_types:
            return True
        answers, question = self.work.emptiness, (kind, frozenset(self._empty_types))
        if question not in answers:
            given = requirements(_witness(), kind)
            goal = self._some_is_of_an_empty_type(list(facts_in(given)))
            answers[question] = _Knowledge(given, self.work).entails(goal)
        return answers[question]
