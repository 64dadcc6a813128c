"""Subtyping: T1 ⊑ T2 when a : T1 implies a : T2 in every model (CDLL §2).

A judgement unfolds into a formula, with `and` and `or` only, over facts about the witness and its
paths. Entailment between such formulas is decided by cases, which makes the test complete for
meets, joins and record types.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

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
    Record,
    RecordType,
    Singleton,
    Term,
)
from exact.ttr.traversal import instantiate, project, replaced, segments, subterms

_fresh = itertools.count()
_UNWRITABLE = "\0"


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
    start = _Knowledge(given, meter)
    return all(start.entails(goal) for goal in requirements(witness, upper))


def equivalent(left: Term, right: Term, meter: Meter | None = None) -> bool:
    return subtype(left, right, meter) and subtype(right, left, meter)


class _Knowledge:
    """What is certain about a witness, and the cases that are still open."""

    def __init__(self, given: Requirements, meter: Meter) -> None:
        meter.spend(len(given))
        self.meter = meter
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
            if not known.cases:
                return False
            self.meter.spend(len(known.cases) + len(wanted))
            split = max(known.cases, key=lambda cases: len(wanted & set(facts_in((cases,)))))
            rest = [cases for cases in known.cases if cases is not split]
            for branch in split.branches:
                open_cases.append(_Knowledge((*known.facts, *branch, *rest), self.meter))
        return True

    def _holds(self, goal: Fact | Cases) -> bool:
        if isinstance(goal, Cases):
            return any(all(map(self._holds, branch)) for branch in goal.branches)
        subject, wanted = self._resolved(goal.subject), self._resolved(goal.type)
        if isinstance(wanted, Singleton) and subject == wanted.value:
            return True
        known = self.types.get(subject, {})
        if wanted in known or (wanted == REC and isinstance(subject, Record)):
            return True
        if isinstance(wanted, Arrow | ListType | Complement) or wanted == TYPE:
            return any(self._implies(kind, wanted) for kind in known)
        return False

    def _implies(self, lower: Term, upper: Term) -> bool:
        meter = self.meter
        match lower, upper:
            case ListType(), ListType():
                return subtype(lower.element, upper.element, meter)
            case Complement(), Complement():
                return subtype(upper.type, lower.type, meter)
            case Arrow(), Arrow():
                if lower.codomain == BOTTOM:
                    return subtype(upper.domain, lower.domain, meter)
                # A function's domain is exactly the witnesses of T1, so T1 cannot be narrowed.
                argument = _witness()
                low, high = (
                    normalise(instantiate(side.codomain, argument)) for side in (lower, upper)
                )
                return equivalent(lower.domain, upper.domain, meter) and subtype(low, high, meter)
        return lower == RECTYPE and upper == TYPE
