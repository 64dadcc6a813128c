"""Merging, flattening and relabelling of records and record types (Cooper 2012, CDLL §3.1)."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from exact.errors import TypingError, UnknownNameError, near_matches, quoted
from exact.ttr.subtyping import subtype
from exact.ttr.terms import Fields, Meet, Path, Record, RecordType, Term, Variable
from exact.ttr.traversal import (
    Labels,
    instantiate,
    paths_from_binder,
    project,
    replaced,
    segments,
    shifted,
)

Table = Record | RecordType


def require_distinct(labels: Sequence[str]) -> None:
    seen: set[str] = set()
    for label in labels:
        if label in seen:
            raise TypingError(f"the label {quoted(label)} occurs twice", "rename one of them")
        seen.add(label)
    if clash := _clash(labels):
        raise TypingError("the labels '{}' and '{}' clash".format(*clash), "rename one of them")


def _clash(labels: Sequence[str]) -> tuple[str, str] | None:
    """Two labels such as f and f.g, between which a path could not choose."""
    known = set(labels)
    for label in labels:
        if "." in label and (shorter := owner(segments(label)[:-1], known)):
            return shorter, label
    return None


def owner(path: Labels, labels: Mapping[str, object] | set[str]) -> str | None:
    """The label of the field into which a path leads."""
    prefixes = (".".join(path[:length]) for length in range(1, len(path) + 1))
    return next((prefix for prefix in prefixes if prefix in labels), None)


def dependencies(record_type: RecordType) -> dict[str, list[str]]:
    """For each label, the labels on which its type depends."""
    labels = dict(record_type.fields)
    return {
        label: [found for path in paths_from_binder(field) if (found := owner(path, labels))]
        for label, field in record_type.fields
    }


def _cycle(record_type: RecordType) -> list[str]:
    try:
        if any(part.reach for part in record_type.parts):
            TopologicalSorter(dependencies(record_type)).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []


def require_well_founded(record_type: RecordType) -> RecordType:
    if cycle := _cycle(record_type):
        message = f"the fields {', '.join(map(quoted, cycle[1:]))} depend on one another"
        raise TypingError(message, "a field may depend only on fields that do not depend on it")
    return record_type


def unwrapped(kind: Term) -> Term:
    """A closed type without the record types of one field around it, which change no
    probability.
    """
    while isinstance(kind, RecordType) and len(kind.parts) == 1:
        kind = kind.parts[0]
    return kind


def united(left: Fields, right: Fields, combine: Callable[[Term, Term], Term]) -> Fields:
    fields = dict(left)
    for label, field in right:
        fields[label] = combine(fields[label], field) if label in fields else field
    return tuple(fields.items())


def merged(left: Term, right: Term) -> Term:
    if isinstance(left, RecordType) and isinstance(right, RecordType):
        both = RecordType(united(left.fields, right.fields, merged))
        return Meet(left, right) if _clash(list(dict(both.fields))) or _cycle(both) else both
    return left if subtype(left, right) else right if subtype(right, left) else Meet(left, right)


def overridden(left: Term, right: Term) -> Term:
    if isinstance(left, RecordType) and isinstance(right, RecordType):
        fields = united(left.fields, right.fields, overridden)
        require_distinct(list(dict(fields)))
        return require_well_founded(RecordType(fields))
    if isinstance(left, Record) and isinstance(right, Record):
        return Record(united(left.fields, right.fields, overridden))
    return right


def flattened(table: Table) -> Table:
    """A field that another uses as a whole stays nested, since no path could stand for it."""
    is_type = isinstance(table, RecordType)
    fields = table.fields
    while True:
        used = {path for _, field in fields if is_type for path in paths_from_binder(field)}
        opened: list[tuple[str, Term]] = []
        for label, field in fields:
            nested = isinstance(field, Table) and type(field) is type(table) and field.fields
            if not nested or segments(label) in used:
                opened.append((label, field))
                continue
            here = Path(Variable(0), segments(label))
            for inner, part in nested:
                opened.append((f"{label}.{inner}", instantiate(part, here) if is_type else part))
        if tuple(opened) == fields:
            return type(table)(fields)
        fields = tuple(opened)


def _with_paths(field: Term, index: int, move: Callable[[Labels, int], Term | None]) -> Term:
    """Redirect the paths that start from the variable `index`."""

    def redirect(part: Term, depth: int) -> Term | None:
        if isinstance(part, Path) and part.record == Variable(depth + index):
            return move(part.labels, depth)
        return None if part.reach > depth else part

    return replaced(field, redirect)


def unflattened(table: Table) -> Table:
    groups: dict[str, list[tuple[str, Term]]] = {}
    for label, field in table.fields:
        first, _, rest = label.partition(".")
        groups.setdefault(first, []).append((rest, field))
    fields = []
    for first, members in groups.items():
        if not members[0][0]:
            fields.append((first, members[0][1]))
            continue
        if isinstance(table, RecordType):
            members = [(rest, _moved_into(first, field)) for rest, field in members]
        fields.append((first, unflattened(type(table)(tuple(members)))))
    made = type(table)(tuple(fields))
    return require_well_founded(made) if isinstance(made, RecordType) else made


def _moved_into(label: str, field: Term) -> Term:
    def inward(path: Labels, depth: int) -> Term | None:
        return project(Variable(depth), path[1:]) if path[0] == label else None

    return _with_paths(shifted(field, 1), 1, inward)


def relabelled(table: Table, renaming: Mapping[str, str]) -> Table:
    labels = dict(table.fields)
    for old, new in renaming.items():
        if not isinstance(new, str) or not all(segments(new)):
            raise TypingError(f"{quoted(new)} cannot be a label", "give a name as a string")
        if old not in labels:
            if old in dict((flat := flattened(table)).fields):
                return unflattened(relabelled(flat, renaming))
            raise UnknownNameError(f"there is no label {quoted(old)}", near_matches(old, labels))
    require_distinct([renaming.get(label, label) for label in labels])

    def renamed(path: Labels, depth: int) -> Term | None:
        old = owner(path, renaming)
        if old is None:
            return None
        return Path(Variable(depth), segments(renaming[old]) + path[len(segments(old)) :])

    return type(table)(
        tuple(
            (renaming.get(label, label), _with_paths(field, 0, renamed))
            for label, field in labels.items()
        )
    )
