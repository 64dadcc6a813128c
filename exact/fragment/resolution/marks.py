"""Marks that stand in a meaning until its reading is finished, to tie it to its noun phrases.

Each noun phrase has a variable, which is a name that nobody can type. So a clause with its
quantifiers taken out is a closed term, and putting them back in any order costs little.
"""

from __future__ import annotations

from collections.abc import Mapping

from exact.ttr.terms import PPTY, Apply, Lambda, Name, Path, PType, Record, Term, Variable
from exact.ttr.traversal import rebuilt, shifted

LET = "\0let"  # LET(variable, individual, T) is T with that individual for the variable
LOCAL = "\0local"  # the same, for the noun that a relative clause modifies
PRONOUN = "\0pronoun"  # PRONOUN(variable, P) says P of an antecedent that is yet to be chosen
EACH = "\0each"  # EACH(T) is T, whose plural phrases now stand for one individual each
BINDERS = (LET, LOCAL)

# The value of each variable, with the number of binders under which it was written.
Values = Mapping[Term, tuple[Term, int]]


def variable(position: int) -> Name:
    return Name(f"\0{position}")


def applied(property_: Term, individual: Term) -> Term:
    return Apply(property_, Record((("x", individual),)))


def abstracted(name: Name, body: Term, mark: str = LET) -> Term:
    """λr . body, with r.x for the variable."""
    return _binder(name, shifted(body, 1), mark)


def naming(name: Name, property_: Term, mark: str = LET) -> Term:
    """A property, inside which the variable stands for whoever has it."""
    return _binder(name, Apply(shifted(property_, 1), Variable(0)), mark)


def _binder(name: Name, body: Term, mark: str) -> Term:
    return Lambda("r", PPTY.domain, PType(mark, (name, Path(Variable(0), ("x",)), body)))


def bound_by(property_: Term) -> Term | None:
    """The variable that a property binds, if it is one of those above."""
    match property_:
        case Lambda(_, _, PType(mark, (name, Path(Variable(0), ("x",)), _))) if mark in BINDERS:
            return name
    return None


def introduced(field: Term) -> Term | None:
    """The variable that a field of a record type binds to an earlier field, if any."""
    match field:
        case PType(mark, (name, Path(Variable(0), (_,)), _)) if mark == LET:
            return name
    return None


def value_of(name: Term, values: Values, depth: int) -> Term:
    value, written_at = values[name]
    return shifted(value, depth - written_at)


def unmarked(term: Term, values: Values, depth: int = 0) -> Term:
    """The term with its value for each variable, and no marks."""
    if type(term) is Name:
        return value_of(term, values, depth) if term in values else term
    if type(term) is PType and term.predicate in BINDERS:
        name, value, body = term.arguments
        return unmarked(body, {**values, name: (unmarked(value, values, depth), depth)}, depth)
    parts, changed = [], False
    for position, part in enumerate(term.parts):
        parts.append(unmarked(part, values, depth + (position >= term.first_bound)))
        changed = changed or parts[-1] is not part
    return rebuilt(term, parts) if changed else term
