"""First-order formulas that can count. "Some x is A" is the case |{x | A(x)}| ≥ 1."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

from exact.ttr.terms import Term

Thing: TypeAlias = Term | int  # a name, or a bound variable


class Relation(NamedTuple):
    """A basic type or ptype with holes for its objects. `judges` puts a witness before them."""

    pattern: Term
    judges: bool


@dataclass(frozen=True)
class Atom:
    relation: Relation | None  # None is identity
    things: tuple[Thing, ...]


@dataclass(frozen=True)
class Not:
    part: Formula


@dataclass(frozen=True)
class All:
    parts: tuple[Formula, ...]


@dataclass(frozen=True)
class Set:
    """{variable | body}. The variable is one above any inside, so equal sets are written alike."""

    variable: int
    body: Formula

    @cached_property
    def parameters(self) -> tuple[int, ...]:
        """The variables of sets further out on which this one depends."""
        found = (thing for atom in atoms_in(self.body) for thing in atom.things)
        return tuple(dict.fromkeys(v for v in found if isinstance(v, int) and v > self.variable))


@dataclass(frozen=True)
class Count:
    """Σ factor · |set| ≥ least."""

    terms: tuple[tuple[int, Set], ...]
    least: int

    @property
    def is_existential(self) -> bool:
        return len(self.terms) == 1 and self.least == 1


Formula: TypeAlias = Atom | Not | All | Count
TRUE = All(())
FALSE = Not(TRUE)


def denied(formula: Formula) -> Formula:
    return formula.part if isinstance(formula, Not) else Not(formula)


def _conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return formula.parts if isinstance(formula, All) else (formula,)


def all_of(formulas: Iterable[Formula]) -> Formula:
    parts = tuple(dict.fromkeys(part for formula in formulas for part in _conjuncts(formula)))
    return FALSE if FALSE in parts else parts[0] if len(parts) == 1 else All(parts)


def any_of(formulas: Iterable[Formula]) -> Formula:
    return denied(all_of(map(denied, formulas)))


def implies(premise: Formula, conclusion: Formula) -> Formula:
    return denied(all_of((premise, denied(conclusion))))


def identical(left: Thing, right: Thing) -> Formula:
    return TRUE if left == right else Atom(None, (left, right))


def parts_of(formula: Formula) -> Iterator[Formula]:
    """The formula and all that is in it."""
    stack = [formula]
    while stack:
        yield (found := stack.pop())
        match found:
            case Not(part):
                stack.append(part)
            case All(parts):
                stack += reversed(parts)
            case Count(terms):
                stack += [members.body for _, members in terms]


def atoms_in(formula: Formula) -> Iterator[Atom]:
    return (part for part in parts_of(formula) if isinstance(part, Atom))


def counts_in(formula: Formula) -> Iterator[Count]:
    return (part for part in parts_of(formula) if isinstance(part, Count))


def _renamed(formula: Formula, old: Term, new: Thing) -> Formula:
    match formula:
        case Atom(relation, things):
            things = tuple(new if thing == old else thing for thing in things)
            return Atom(relation, things) if relation else identical(*things)
        case Not(part):
            return denied(_renamed(part, old, new))
        case All(parts):
            return all_of(_renamed(part, old, new) for part in parts)
    terms = ((by, Set(s.variable, _renamed(s.body, old, new))) for by, s in formula.terms)
    return Count(tuple(terms), formula.least)


def set_of(name: Term, body: Formula) -> Set:
    variable = 1 + max((s.variable for count in counts_in(body) for _, s in count.terms), default=0)
    return Set(variable, _renamed(body, name, variable))


def exists(name: Term, body: Formula) -> Formula:
    """∃name . body, with the quantifier's scope as small as it can be."""
    inside: list[Formula] = []
    outside: list[Formula] = []
    for part in _conjuncts(body):
        if isinstance(part, Atom) and part.relation is None and name in part.things:
            return _renamed(body, name, part.things[part.things[0] == name])
        is_about = any(name in atom.things for atom in atoms_in(part))
        (inside if is_about else outside).append(part)
    some = Count(((1, set_of(name, all_of(inside))),), 1) if inside else TRUE
    return all_of([*outside, some])


def at_least(terms: Iterable[tuple[int, Set]], least: int) -> Formula:
    """Σ factor · |set| ≥ least. With one set left, its factor is 1."""
    kept = tuple((by, members) for by, members in terms if by and members.body != FALSE)
    if least <= 0 and all(by > 0 for by, _ in kept):
        return TRUE
    if not kept:
        return FALSE
    if all(by < 0 for by, _ in kept):
        return denied(at_least([(-by, members) for by, members in kept], 1 - least))
    if len(kept) == 1:
        return Count(((1, kept[0][1]),), -(-least // kept[0][0]))
    return Count(kept, least)
