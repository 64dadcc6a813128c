"""A rule as clauses: whenever some premises hold, one judgement follows, or else nothing can."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from exact.budget import require
from exact.probability.models.rules import is_atomic
from exact.probability.models.statements import word_of
from exact.probability.rules.postulates import Implication
from exact.probability.witnesses.candidates import closed_by
from exact.ttr.notation.declarations import PAPER
from exact.ttr.properties import said_of
from exact.ttr.subtyping import disjuncts
from exact.ttr.terms import (
    BOTTOM,
    IND,
    Arrow,
    Join,
    Name,
    PType,
    Record,
    RecordType,
    Singleton,
    Term,
    Variable,
    negation,
)
from exact.ttr.traversal import paths_from_binder, replaced


class Atom(NamedTuple):
    """`subject : type`; with no subject, that the basic type or ptype has a witness."""

    subject: Term | None
    type: Term

    @property
    def word(self) -> str:
        return word_of(self.type)


class Clause(NamedTuple):
    """Its terms are open: they take one value for each of `variables`, outermost first."""

    variables: tuple[Atom, ...]  # each variable with its type
    premises: tuple[Atom, ...]
    tests: tuple[Term, ...]  # further premises, which are types of other kinds
    head: Atom | None


@dataclass(frozen=True, eq=False, repr=False)
class _Unknown(Name):
    """A variable, while it is not yet known how many there are."""


class _Part(NamedTuple):
    role: str  # variable, premise, test or head
    type: Term
    subject: Term | None = None


Cases = list[list[_Part]]  # one of the cases holds, with all its parts


def atom_of(kind: Term) -> Atom | None:
    if isinstance(kind, Singleton) and is_atomic(kind.type):
        return Atom(kind.value, kind.type)
    return Atom(None, kind) if is_atomic(kind) else None


def clauses_of(domains: tuple[Term, ...], implication: Implication) -> list[Clause]:
    """A clause for each way in which an implication could fail."""
    ways = _Ways()
    values: tuple[Term, ...] = ()
    variables = []
    for domain in domains:
        variables.append(part := ways.variable(closed_by(domain, values)))
        values += (part.subject or IND,)
    premises = [ways.holding(closed_by(kind, values)) for kind in implication.premises]
    failing = ways.failing(closed_by(implication.conclusion, values))
    cases = _all([[variables], *premises, failing])
    if len(premises) == 1 and implication.conclusion == BOTTOM:
        cases = [list(map(_as_head, case)) for case in cases]
    return list(map(_clause, cases))


def _as_head(part: _Part) -> _Part:
    """¬[c : A, d : ¬B] says what A → B does."""
    match part:
        case _Part("test", Arrow(_, denied, codomain)) if codomain == BOTTOM:
            if atom := atom_of(denied):
                return _Part("head", atom.type, atom.subject)
    return part


def _all(parts: Iterable[Cases]) -> Cases:
    listed = list(parts)
    size = math.prod(map(len, listed))
    require("combinations", 20 * size, "the number of cases in this rule", "split it into several")
    return [list(itertools.chain(*chosen)) for chosen in itertools.product(*listed)]


class _Ways:
    """An existential premise and a universal conclusion both become variables of the clause."""

    def __init__(self) -> None:
        self._numbers = itertools.count()

    def variable(self, kind: Term) -> _Part:
        return _Part("variable", kind, _Unknown(str(next(self._numbers))))

    def holding(self, kind: Term) -> Cases:
        if atom := atom_of(kind):
            return [[_Part("premise", atom.type, atom.subject)]]
        if isinstance(kind, Join):
            return [case for side in disjuncts(kind) for case in self.holding(side)]
        if isinstance(kind, RecordType):
            paths = {path for part in kind.parts for path in paths_from_binder(part)}
            used = {label: part for label, part in kind.fields if (label,) in paths}
            if len(used) == len(paths) and all(type(part) is Name for part in used.values()):
                variables = {label: self.variable(part) for label, part in used.items()}
                record = Record(tuple((label, v.subject or IND) for label, v in variables.items()))
                rest = (closed_by(part, (record,)) for own, part in kind.fields if own not in used)
                return _all([[list(variables.values())], *map(self.holding, rest)])
        return [[_Part("test", kind)]]

    def failing(self, kind: Term) -> Cases:
        if atom := atom_of(kind):
            return [[_Part("head", atom.type, atom.subject)]]
        match kind:
            case Name() if kind == BOTTOM:
                return [[]]
            case Join():
                return _all(map(self.failing, disjuncts(kind)))
            case RecordType() if not any(map(paths_from_binder, kind.parts)):
                fields = (closed_by(part, (BOTTOM,)) for part in kind.parts)
                return [case for part in fields for case in self.failing(part)]
            case Arrow(_, domain, codomain) if not paths_from_binder(codomain):
                return _all([self.holding(domain), self.failing(closed_by(codomain, (BOTTOM,)))])
            case Arrow(_, domain, codomain) if is_atomic(domain):
                each = self.variable(domain)
                return _all([[[each]], self.failing(closed_by(codomain, (each.subject or IND,)))])
            case PType(_, (first, second), condition) if condition == PAPER.quantifiers["every"]:
                each = self.variable(IND)
                noun, verb = (said_of(side, each.subject or IND) for side in (first, second))
                return _all([[[each]], self.holding(noun), self.failing(verb)])
        return [[_Part("test", negation(kind))]]


def _clause(parts: list[_Part]) -> Clause:
    unknowns = [part.subject for part in parts if part.role == "variable"][::-1]

    def bound(term: Term) -> Term:
        return replaced(
            term,
            lambda part, depth: (
                Variable(depth + unknowns.index(part)) if isinstance(part, _Unknown) else None
            ),
        )

    def atoms(role: str) -> tuple[Atom, ...]:
        chosen = (part for part in parts if part.role == role)
        return tuple(
            Atom(part.subject and bound(part.subject), bound(part.type)) for part in chosen
        )

    tests, heads = [atom.type for atom in atoms("test")], atoms("head")
    if len(heads) > 1:  # nothing says which side of a join is to hold
        tests += [
            negation(Singleton(kind, subject) if subject else kind) for subject, kind in heads
        ]
    head = heads[0] if len(heads) == 1 else None
    return Clause(atoms("variable"), atoms("premise"), tuple(tests), head)
