"""A normal form for truth conditions, by which scopings that differ in nothing are one reading.

Equal forms are true in the same models. "Every" is ¬∃¬ here, and each ∃ is pushed as far in as it
goes, so like quantifiers commute, and so does any with a part that it does not bind.
"""

from __future__ import annotations

import contextlib
from collections.abc import Hashable, Iterable
from fractions import Fraction
from typing import NamedTuple

from exact.budget import Meter
from exact.fragment.resolution import marks
from exact.ttr.counting import Comparison, Condition, Connective, holds
from exact.ttr.terms import (
    BOTTOM,
    IND,
    PPTY,
    Arrow,
    Join,
    Lambda,
    Name,
    Path,
    PType,
    Record,
    RecordType,
    Term,
    Variable,
)
from exact.ttr.traversal import project, subterms, with_free

_WORK = 5  # the steps that each part of a term counts for
_NO_NAMES: frozenset[str] = frozenset()
_EMPTY = Record(())
_PREFIX = "\1"  # of a bound variable's name
# By the key of a condition: whether it says "some are" or "some are not", and whether it denies it.
_FIRST_ORDER = {
    "1 0 0 0 >": (True, False),
    "1 0 0 -1 >=": (True, False),
    "1 0 0 0 =": (True, True),
    "1 0 0 -1 <": (True, True),
    "1 -1 0 0 <": (False, False),
    "1 -1 0 0 =": (False, True),
}


class Formula(NamedTuple):
    kind: str  # and, or, not, exists or atom
    parts: frozenset[Formula]
    free: frozenset[str]
    detail: Hashable = None
    bound: frozenset[str] = _NO_NAMES


class _UnforeseenError(Exception):
    """A term depends on something other than the individuals before it."""


def _joined(kind: str, parts: Iterable[Formula]) -> Formula:
    flat = frozenset(p for part in parts for p in (part.parts if part.kind == kind else (part,)))
    if len(flat) == 1:
        return next(iter(flat))
    return Formula(kind, flat, _NO_NAMES.union(*[part.free for part in flat]))


def _not(formula: Formula) -> Formula:
    if formula.kind in ("and", "or"):
        return _joined("or" if formula.kind == "and" else "and", map(_not, formula.parts))
    if formula.kind == "not":
        return next(iter(formula.parts))
    return Formula("not", frozenset([formula]), formula.free)


def _conjuncts(formula: Formula) -> frozenset[Formula]:
    return formula.parts if formula.kind == "and" else frozenset([formula])


def _exists(name: str, body: Formula, meter: Meter) -> Formula:
    meter.spend(_WORK)
    inside = [part for part in _conjuncts(body) if name in part.free]
    outside = [part for part in _conjuncts(body) if name not in part.free]
    if choice := next((part for part in inside if part.kind == "or"), None):
        others = [part for part in inside if part is not choice]
        cases = [_exists(name, _joined("and", [*others, one]), meter) for one in choice.parts]
        return _joined("and", [*outside, _joined("or", cases)])
    bound, parts = {name}, set[Formula]()
    for part in inside:
        used = (other.bound | other.free for other in inside if other is not part)
        if part.kind == "exists" and all(map(part.bound.isdisjoint, used)):
            bound |= part.bound
            parts |= part.parts
        else:
            parts.add(part)
    free = _NO_NAMES.union(*[part.free for part in parts]) - bound
    block = Formula("exists", frozenset(parts), free, None, frozenset(bound))
    return _joined("and", [*outside, block])


class _Place(NamedTuple):
    """The values of the indices and of the marked variables, and the names that are in use."""

    records: tuple[Term, ...]
    values: marks.Values
    taken: frozenset[str]

    def fresh(self, hint: object) -> Name:
        name = f"{_PREFIX}{hint}"
        while name in self.taken:
            name += "'"
        return Name(name)


class _Translator:
    def __init__(self, meter: Meter) -> None:
        self._meter = meter

    def closed(self, term: Term, place: _Place) -> Formula:
        """That the type has a witness."""
        names, formula, _ = self._opened(term, place)
        for name in reversed(names):
            formula = _exists(name, formula, self._meter)
        return formula

    def _opened(self, term: Term, place: _Place) -> tuple[list[str], Formula, Term | None]:
        """A type as a condition on some new variables, and the record that they make up."""
        self._meter.spend(_WORK)
        match term:
            case PType(marks.LET | marks.LOCAL, (name, value, body)):
                values = {**place.values, name: (self._value(value, place), 0)}
                return self._opened(body, place._replace(values=values))
            case RecordType():
                return self._record_type(term, place)
            case Arrow(_, domain, codomain) if codomain == BOTTOM:
                return [], _not(self.closed(domain, place)), None
            case Join(left, right):
                return (
                    [],
                    _joined("or", [self.closed(left, place), self.closed(right, place)]),
                    None,
                )
            case PType(_, (Lambda() as first, Lambda() as second), condition) if condition:
                return [], self._quantified(term.predicate, condition, first, second, place), None
            case PType(predicate, arguments, None):
                return [], _atom(predicate, [self._value(one, place) for one in arguments]), None
        return [], _atom(None, [self._value(term, place)]), None

    def _record_type(self, term: RecordType, place: _Place) -> tuple[list[str], Formula, Term]:
        names: list[str] = []
        fields: list[tuple[str, Term]] = []
        parts = []
        for label, field in term.fields:
            record = Record(tuple(fields)) if fields else _EMPTY
            inner = _Place((*place.records, record), place.values, place.taken.union(names))
            if field in (IND, PPTY):
                name = inner.fresh(_tag(term, label))
                names.append(name.text)
                fields.append((label, name))
                parts.append(_atom(field, [name]))
                continue
            more, formula, witness = self._opened(field, inner)
            names += more
            parts.append(formula)
            if more and witness:
                fields.append((label, witness))
        return names, _joined("and", parts), Record(tuple(fields)) if fields else _EMPTY

    def said_of(self, term: Lambda, name: Name, place: _Place) -> Formula:
        record = Record((("x", name),))
        return self.closed(
            term.body, _Place((*place.records, record), place.values, place.taken | {name.text})
        )

    def _quantified(
        self, predicate: str, condition: Condition, first: Lambda, second: Lambda, place: _Place
    ) -> Formula:
        tag = marks.bound_by(second)
        name = place.fresh(tag.text if isinstance(tag, Name) else "r")
        noun = _joined("and", [_atom(IND, [name]), self.said_of(first, name, place)])
        scope = self.said_of(second, name, place)
        is_conjunction = isinstance(condition, Connective) and condition.word == "and"
        clauses = condition.parts if is_conjunction else (condition,)  # type: ignore[union-attr]
        parts = []
        if any(c.key == "1 -1 0 0 =" for c in clauses) and not holds(condition, _at_zero):
            # There is someone, so what holds of each without speaking of them just holds.
            parts += [part for part in _conjuncts(scope) if name.text not in part.free]
            scope = _joined("and", _conjuncts(scope).difference(parts))
        for clause in clauses:
            if clause.key in _FIRST_ORDER:
                are, is_denied = _FIRST_ORDER[clause.key]
                body = _joined("and", [noun, scope if are else _not(scope)])
                some = _exists(name.text, body, self._meter)
                parts.append(_not(some) if is_denied else some)
                continue
            is_size = isinstance(clause, Comparison) and not clause.both
            counted = (noun,) if is_size else (noun, scope)
            free = _NO_NAMES.union(*[one.free for one in counted]) - {name.text}
            # The name matters, since a model sets a threshold by it.
            parts.append(Formula("atom", frozenset(), free, (predicate, clause.key, name, counted)))
        return _joined("and", parts)

    def _value(self, term: Term, place: _Place) -> Term:
        if type(term) is Path and type(term.record) is Variable:
            value = project(place.records[-1 - term.record.index], term.labels)
            if type(value) is not Name:
                raise _UnforeseenError
            return value
        term = with_free(term, lambda index, depth: place.records[-1 - index])
        return marks.unmarked(term, place.values)


def _at_zero(comparison: Comparison) -> Fraction:
    return comparison.constant


def _tag(term: RecordType, label: str) -> str:
    """The variable of the noun phrase that gave a field, which is the same in every scoping."""
    for part in term.parts:
        match part:
            case PType(marks.LET, (Name(text), Path(Variable(0), labels), _)) if labels == (label,):
                return text
    return label


def _atom(head: Hashable, arguments: list[Term]) -> Formula:
    parts = [part for argument in arguments for part in subterms(argument)]
    if any(type(part) is Record for part in parts):
        raise _UnforeseenError
    free = [part.text for part in parts if type(part) is Name and part.text.startswith(_PREFIX)]
    return Formula("atom", frozenset(), frozenset(free), (head, *arguments))


def truth_conditions(term: Term, meter: Meter) -> Hashable:
    """The normal form of a marked type or property. Any other term stands for itself."""
    translator, place = _Translator(meter), _Place((), {}, _NO_NAMES)
    with contextlib.suppress(_UnforeseenError):
        if not isinstance(term, Lambda):
            return translator.closed(term, place)
        if term.domain == PPTY.domain:
            return translator.said_of(term, place.fresh("r"), place)
    return marks.unmarked(term, {})
