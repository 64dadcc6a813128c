"""A model's judgements as random variables, with their conditional tables."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

from flint import fmpq

from exact.numbers.formula import Number
from exact.probability.judgements import Key
from exact.probability.models.constraints import Constraints
from exact.probability.models.statements import Conditions, Row
from exact.ttr.terms import IND, PPTY, Lambda, Name, PType, RecordType, Term

THING = Lambda("r", PPTY.domain, RecordType((("e", IND),)))  # the property that everything has
_ROUNDING = fmpq(1, 10_000)


def is_nearly_one(mass: fmpq) -> bool:
    """Whether a sum differs from 1 by no more than published tables do, which are rounded."""
    return abs(mass - 1) <= _ROUNDING


@dataclass(eq=False, slots=True)
class Case:
    """The conditions of a row. Rows with the same ones, in any order, share one of these."""

    conditions: Conditions


ALWAYS = Case(())


class Table(NamedTuple):
    """The rows for one judgement, and the case of each."""

    key: Key
    rows: list[Row]
    cases: Sequence[Case] = (ALWAYS,)

    @property
    def parents(self) -> tuple[Key, ...]:
        return tuple({key: None for case in self.cases for key, _ in case.conditions})


class Adjective(NamedTuple):
    """A parent that is an event and no variable: an adjective (reading C12), or under a rule."""

    key: Key
    states: tuple[int, ...] = (0, 1)


class Split(NamedTuple):
    """A choice of rows by the state of one cause."""

    cause: Cause
    branches: dict[int | None, Tree]  # under None, that for each state that no row names


class Variable:
    """Which, if any, of some exclusive judgements holds. Most variables have just one.

    Its state is the position of that judgement, or one past the last if none holds.
    """

    causes: tuple[Cause, ...] = ()  # those of its parents that make a difference
    case_count = 1  # the leaves of its tree
    is_exhaustive = False  # a group of which one judgement always holds, but for rounding

    def __init__(self, tables: list[Table]) -> None:
        self.tables = tables
        self.parents: tuple[Key, ...] = ()
        if len(tables) > 1 or tables[0].cases != (ALWAYS,):
            cases = {case: None for table in tables for case in table.cases}
            self.parents = tuple({key: None for case in cases for key, _ in case.conditions})

    @cached_property
    def tree(self) -> Tree:
        """Validation sets this, and `states`, for all but a lone judgement with no parent."""
        value = self.tables[0].rows[0].value
        return [value, 1 - value]

    @cached_property
    def states(self) -> tuple[int, ...]:
        """Those that have a probability above 0 in some case."""
        return tuple([state for state, weight in enumerate(self.weights({})) if weight != 0])

    def weights(self, given: Mapping[Cause, int]) -> list[Number]:
        """The probability of each state, given those of the causes."""
        tree = self.tree
        while isinstance(tree, Split):
            tree = tree.branches.get(given[tree.cause]) or tree.branches[None]
        return tree


Cause: TypeAlias = Variable | Adjective
Tree: TypeAlias = Split | list[Number]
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
    intersective: set[str] = field(default_factory=set)
    constraints: Constraints = field(default_factory=Constraints)  # their keys are in `entailed`
    objects: dict[Term, None] = field(default_factory=dict)
    types: set[str] = field(default_factory=set)
    dependent: list[Variable] = field(default_factory=list)  # with their causes, which come first
    _indexes: dict[tuple[str, int], dict[tuple[Term, ...], list[Term]]] = field(
        default_factory=dict
    )

    def add(self, variable: Variable) -> None:
        for position, (key, _, _) in enumerate(variable.tables):
            self.slots[key] = slot = variable, position
            self.witnesses.setdefault(head_of(key[1]), {})[key[0]] = slot

    def without(self, keys: Collection[Key]) -> Network:
        """A copy to which these judgements can be added anew."""
        made = replace(self, slots=dict(self.slots), witnesses=dict(self.witnesses), _indexes={})
        for head in {head_of(kind) for _, kind in keys}:
            made.witnesses[head] = dict(self.witnesses.get(head, {}))
        for key in keys:
            made.slots.pop(key, None)
        return made

    @cached_property
    def _arguments(self) -> dict[str, list[tuple[Term, ...]]]:
        found: dict[str, list[tuple[Term, ...]]] = {}
        for predicate, arguments in self.witnesses:
            found.setdefault(predicate, []).append(arguments)
        return found

    def stand_in(self, head: Head) -> Head:
        """An intersective green(a, P) that is not listed has its witnesses from green(a, THING)."""
        if head[0] in self.intersective and head[1] and head not in self.witnesses:
            return head[0], (head[1][0], THING)
        return head

    @cached_property
    def _properties(self) -> list[Term]:
        listed = (part for _, arguments in self.witnesses for part in arguments)
        return list({part: None for part in listed if isinstance(part, Lambda)})

    def about(self, subject: Term) -> list[Variable]:
        """The variables that judge an object."""
        return list(self._by_object.get(subject, ()))

    @cached_property
    def _by_object(self) -> dict[Term, dict[Variable, None]]:
        found: dict[Term, dict[Variable, None]] = {}
        for (subject, _), (variable, _) in self.slots.items():
            found.setdefault(subject, {})[variable] = None
        return found

    def fillers(self, predicate: str, position: int, others: tuple[Term, ...]) -> list[Term]:
        """What stands at one place of the listed ptypes that have these other arguments."""
        if predicate in self.intersective:
            if position:
                return self._properties
            others = (THING,)
        index = self._indexes.get((predicate, position))
        if index is None:
            index = {}
            for arguments in self._arguments.get(predicate, ()):
                if len(arguments) > position:
                    rest = arguments[:position] + arguments[position + 1 :]
                    index.setdefault(rest, []).append(arguments[position])
            self._indexes[predicate, position] = index
        return index.get(others, [])
