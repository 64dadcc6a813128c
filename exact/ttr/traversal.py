"""Going through a term: rebuilding, shifting and substituting."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields as dataclass_fields
from typing import Any

from exact.ttr.terms import (
    Arrow,
    Fields,
    Graph,
    Lambda,
    Listing,
    Name,
    Path,
    PType,
    Record,
    RecordType,
    Term,
    Variable,
)

Labels = tuple[str, ...]


def field_at(fields: Fields, labels: Labels) -> tuple[Term, Labels] | None:
    """The field with which a path starts, and the rest of the path. A label may be dotted."""
    for label, value in fields:
        if label == labels[0]:
            return value, labels[1:]
        if "." in label and labels[: label.count(".") + 1] == segments(label):
            return value, labels[label.count(".") + 1 :]
    return None


def segments(label: str) -> Labels:
    return tuple(label.split("."))


def project(record: Term, labels: Labels) -> Term:
    """A path, followed as far as the record is known."""
    while labels and isinstance(record, Record) and (found := field_at(record.fields, labels)):
        record, labels = found
    if not labels:
        return record
    if isinstance(record, Path):
        return Path(record.record, record.labels + labels)
    return Path(record, labels)


def rebuilt(term: Term, parts: Sequence[Term]) -> Term:
    """The same construction on other parts."""
    match term:
        case PType():
            return PType(term.predicate, tuple(parts), term.condition)
        case RecordType() | Record():
            return type(term)(tuple([(old[0], new) for old, new in zip(term.fields, parts)]))
        case Path():
            return project(parts[0], term.labels)
        case Lambda() | Arrow():
            return type(term)(term.name, *parts)
        case Listing():
            return Listing(tuple(parts))
        case Graph():
            return Graph(tuple(zip(parts[::2], parts[1::2], strict=True)))
    return type(term)(*parts) if parts else term


def with_free(term: Term, replace: Callable[[int, int], Term], depth: int = 0) -> Term:
    """Put `replace(index, depth)` for each free variable. The index counts from outside `term`."""
    if term.reach <= depth:
        return term
    if isinstance(term, Variable):
        return replace(term.index - depth, depth)
    parts = []
    for position, part in enumerate(term.parts):
        parts.append(with_free(part, replace, depth + (position >= term.first_bound)))
    return rebuilt(term, parts)


def shifted(term: Term, distance: int) -> Term:
    """The term as seen from under `distance` more binders."""
    if not (distance and term.reach):
        return term
    return with_free(term, lambda index, depth: Variable(index + depth + distance))


def instantiate(body: Term, value: Term) -> Term:
    """The body of a binder with a value for its variable."""
    return with_free(
        body, lambda index, depth: Variable(index + depth - 1) if index else shifted(value, depth)
    )


def replaced(term: Term, replace: Callable[[Term, int], Term | None], depth: int = 0) -> Term:
    """Replace the outermost subterms for which `replace(subterm, depth)` gives a term."""
    if (new := replace(term, depth)) is not None:
        return new
    parts, changed = [], False
    for position, part in enumerate(term.parts):
        parts.append(replaced(part, replace, depth + (position >= term.first_bound)))
        changed = changed or parts[-1] is not part
    return rebuilt(term, parts) if changed else term


def subterms(term: Term) -> Iterator[Term]:
    stack = [term]
    while stack:
        yield (found := stack.pop())
        stack += reversed(found.parts)


def constants(term: Term) -> set[str]:
    """The names and predicates in a term."""
    return {
        part.text if isinstance(part, Name) else part.predicate
        for part in subterms(term)
        if isinstance(part, Name | PType)
    }


def paths_from_binder(body: Term) -> list[Labels]:
    """How the body of a binder uses its variable: `()` stands for the variable as a whole."""
    found, stack = [], [(body, 0)]
    while stack:
        term, depth = stack.pop()
        if term.reach <= depth:
            continue
        root, labels = (term.record, term.labels) if isinstance(term, Path) else (term, ())
        if isinstance(root, Variable):
            if root.index == depth:
                found.append(labels)
        else:
            for position, part in enumerate(term.parts):
                stack.append((part, depth + (position >= term.first_bound)))
    return found


class _Slot(int):
    """In a stored term, the position of a part."""


def _mapped(value: Any, kind: type, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, kind):
        return change(value)
    return tuple(_mapped(item, kind, change) for item in value) if type(value) is tuple else value


def to_program(term: Term) -> list[tuple[Any, ...]]:
    """A flat list for pickling, which would otherwise recurse several times for each level."""
    order = list(subterms(term))[::-1]
    slots: dict[int, _Slot] = {}
    for position, part in enumerate(order):
        slots.setdefault(id(part), _Slot(position))
    program = []
    for part in order:
        values = tuple(getattr(part, field.name) for field in dataclass_fields(part))  # type: ignore[arg-type]
        program.append((type(part), _mapped(values, Term, lambda inner: slots[id(inner)])))
    return program


def from_program(program: list[tuple[Any, ...]]) -> Term:
    made: list[Term] = []
    for kind, values in program:
        made.append(kind(*_mapped(values, _Slot, made.__getitem__)))
    return made[-1]
