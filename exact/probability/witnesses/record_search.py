"""How to search for a witness of a dependent record type: which fields need a value, and when."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from exact.probability.components import components
from exact.ttr.records import dependencies, flattened, owner
from exact.ttr.terms import Meet, Path, PType, RecordType, Term, Variable
from exact.ttr.traversal import paths_from_binder, segments


class Clue(NamedTuple):
    """A ptype that any witness needs, with the sought value at `position`, `depth` binders in."""

    ptype: PType
    position: int
    depth: int


class Choice(NamedTuple):
    label: str
    type: Term | None  # None where fields depend on one another, as they can in a meet
    clues: list[Clue]
    then: Plan


class Plan(NamedTuple):
    """Three independent kinds of work, given the values chosen so far."""

    judged: list[tuple[str, Term]]
    witnessed: list[Term]  # nothing depends on these, so any witness will do
    choices: list[Choice]


def _needed_ptypes(kind: Term, depth: int) -> Iterator[tuple[PType, int]]:
    stack = [(kind, depth)]
    while stack:
        part, level = stack.pop()
        if isinstance(part, PType) and part.condition is None:
            yield part, level
        elif isinstance(part, RecordType | Meet):
            stack += [(inner, level + isinstance(part, RecordType)) for inner in part.parts]


def clues_for(label: str, valued: set[str], types: Iterable[Term]) -> list[Clue]:
    """Clues to a field of the innermost variable, from types that must all have a witness."""
    found = []
    for ptype, depth in (pair for kind in types for pair in _needed_ptypes(kind, 0)):

        def is_known(argument: Term, depth: int = depth) -> bool:
            if isinstance(argument, Path) and isinstance(argument.record, Variable):
                index = argument.record.index
                return index > depth or (index == depth and bool(owner(argument.labels, valued)))
            return argument.index > depth if isinstance(argument, Variable) else not argument.reach

        unknown = [at for at, argument in enumerate(ptype.arguments) if not is_known(argument)]
        if len(unknown) == 1 and ptype.arguments[unknown[0]] == Path(
            Variable(depth), segments(label)
        ):
            found.append(Clue(ptype, unknown[0], depth))
    return found


def plan_for(record_type: RecordType) -> Plan:
    if any(len(path) > 1 for part in record_type.parts for path in paths_from_binder(part)):
        flat = flattened(record_type)
        assert isinstance(flat, RecordType)
        record_type = flat
    needs = {label: set(found) for label, found in dependencies(record_type).items()}
    return _Planner(dict(record_type.fields), needs).plan(list(needs), set())


class _Planner(NamedTuple):
    types: dict[str, Term]
    needs: dict[str, set[str]]

    def plan(self, pending: list[str], valued: set[str]) -> Plan:
        plan = Plan([], [], [])
        open_needs = {label: self.needs[label] - valued for label in pending}
        for group in components(pending, lambda label: open_needs[label] | ({label} - valued)):
            if len(group) == 1 and not open_needs[label := group[0]]:
                if label in valued:
                    plan.judged.append((label, self.types[label]))
                else:
                    plan.witnessed.append(self.types[label])
                continue
            wanted = functools.reduce(set.union, (open_needs[label] for label in group))
            label = min(
                (name for name in group if name in wanted), key=lambda name: len(open_needs[name])
            )
            clues = clues_for(label, valued, (self.types[name] for name in group))
            kind = None if open_needs[label] else self.types[label]
            rest = [name for name in group if name != label or kind is None]
            plan.choices.append(Choice(label, kind, clues, self.plan(rest, valued | {label})))
        return plan
