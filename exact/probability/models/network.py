"""A model's judgements as random variables, with their conditional tables."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from flint import fmpq

from exact.numbers.formula import ZERO, Number, total
from exact.probability.judgements import Key
from exact.probability.models.statements import Row
from exact.ttr.terms import Name, PType, Term

_ROUNDING = fmpq(1, 10_000)


def is_nearly_one(mass: fmpq) -> bool:
    """Whether a sum differs from 1 by no more than published tables do, which are rounded."""
    return abs(mass - 1) <= _ROUNDING


class Table:
    """The rows for one judgement."""

    __slots__ = ("by_values", "key", "parents", "rows")

    def __init__(self, rows: list[Row]) -> None:
        self.key, self.rows = rows[0].key, rows
        self.parents: tuple[Key, ...] = ()
        self.by_values: dict[tuple[bool | None, ...], Row] = {}
        if len(rows) > 1 or rows[0].conditions:
            self.parents = tuple({key: None for row in rows for key, _ in row.conditions})
            for row in rows:
                self.by_values[tuple(map(dict(row.conditions).get, self.parents))] = row

    @property
    def is_full(self) -> bool:
        """Whether there is a row for each combination of the parents, and no other."""
        size = 2 ** len(self.parents)
        return len(self.rows) == size and all(None not in values for values in self.by_values)

    def row(self, truth: Mapping[Key, bool]) -> Row | None:
        if not self.parents:
            return self.rows[0]
        exact = self.by_values.get(tuple([truth[parent] for parent in self.parents]))
        fitting = (
            row for row in self.rows if all(truth[k] == holds for k, holds in row.conditions)
        )
        return exact or next(fitting, None)


class Variable:
    """Which, if any, of some exclusive judgements holds. Most variables have just one."""

    __slots__ = ("parents", "tables")

    def __init__(self, tables: list[Table]) -> None:
        self.tables = tables
        self.parents = tables[0].parents
        if len(tables) > 1:
            self.parents = tuple({key: None for table in tables for key in table.parents})

    def weights(self, truth: Mapping[Key, bool]) -> list[Number]:
        """The probability of each judgement given the parents, and last that of none."""
        rows = [table.row(truth) for table in self.tables]
        values = [row.value if row else ZERO for row in rows]  # only the impossible has no row
        return [*values, 1 - total(values)]


Head = tuple[str, tuple[Term, ...]]


def head_of(kind: Term) -> Head:
    """A key for a basic type or ptype that is quicker to make than the term itself."""
    if isinstance(kind, PType):
        return kind.predicate, kind.arguments
    assert isinstance(kind, Name)
    return kind.text, ()


@dataclass
class Network:
    slots: dict[Key, tuple[Variable, int]] = field(default_factory=dict)
    witnesses: dict[Head, dict[Term, tuple[Variable, int]]] = field(default_factory=dict)
    entailed: dict[Key, Term] = field(default_factory=dict)  # reading C12: green(a, P) needs P(a)
    objects: dict[Term, None] = field(default_factory=dict)
    types: set[str] = field(default_factory=set)
    _indexes: dict[tuple[str, int], dict[tuple[Term, ...], list[Term]]] = field(
        default_factory=dict
    )
    _arguments: dict[str, list[tuple[Term, ...]]] = field(default_factory=dict)

    def add(self, variable: Variable) -> None:
        for position, table in enumerate(variable.tables):
            subject, kind = table.key
            self.slots[table.key] = slot = variable, position
            listed = self.witnesses.get(head := head_of(kind))
            if listed is None:
                listed = self.witnesses[head] = {}
                self._arguments.setdefault(head[0], []).append(head[1])
            listed[subject] = slot

    def about(self, subject: Term) -> list[Variable]:
        """The variables that judge an object."""
        slots = (listed.get(subject) for listed in self.witnesses.values())
        return list({slot[0]: None for slot in slots if slot})

    def fillers(self, predicate: str, position: int, others: tuple[Term, ...]) -> list[Term]:
        """What stands at one place of the listed ptypes that have these other arguments."""
        index = self._indexes.get((predicate, position))
        if index is None:
            index = {}
            for arguments in self._arguments.get(predicate, ()):
                if len(arguments) > position:
                    rest = arguments[:position] + arguments[position + 1 :]
                    index.setdefault(rest, []).append(arguments[position])
            self._indexes[predicate, position] = index
        return index.get(others, [])
