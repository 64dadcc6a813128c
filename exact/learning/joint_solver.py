"""A joint distribution over a few judgements that gives some formulas their probabilities."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from flint import fmpq

from exact.budget import require
from exact.errors import ModelError
from exact.learning.simplex import nonnegative_solution
from exact.numbers.formula import ONE, ZERO, Number, total
from exact.numbers.side_conditions import SideConditions, named
from exact.numbers.signs import is_zero
from exact.numbers.simplifying import tidied
from exact.probability.judgements import Key
from exact.probability.models.statements import Row, heading

Cell = frozenset[Key]  # the judgements that hold
Formula = frozenset[Cell]  # true in a cell that includes one of these
Joint = dict[Cell, Number]
_WHAT, _INSTEAD = "the joint table of one situation", "record fewer overlapping types for it"


class Constraint(NamedTuple):
    formula: Formula
    value: Number

    def keys(self) -> Cell:
        return frozenset().union(*self.formula)

    def __str__(self) -> str:
        options = sorted(", ".join(sorted(map(heading, some))) for some in self.formula)
        return f"p({' or '.join(options)}) = {named(self.value)}"

    def holds(self, cell: Cell) -> bool:
        return any(some <= cell for some in self.formula)


def rows_for(constraints: list[Constraint]) -> list[Row]:
    """The rows of a model that meets some connected constraints."""
    if len(constraints) == 1 and len(keys := constraints[0].keys()) == 1:
        return [Row(next(iter(keys)), (), constraints[0].value)]
    ordered = sorted(constraints, key=lambda constraint: len(constraint.keys()))
    order = list(
        {key: None for constraint in ordered for key in sorted(constraint.keys(), key=_noun_first)}
    )
    joint = _row_by_row(ordered) or _by_linear_programming(ordered, order)
    return [row for at, key in enumerate(order) for row in _table(joint, key, order[:at])]


def _noun_first(key: Key) -> tuple[int, str]:
    """An adjective's judgement must come after that of the noun which it entails."""
    return key[1].size, heading(key)


def _row_by_row(constraints: list[Constraint]) -> Joint | None:
    """A row fixes the probability of its new judgements given those recorded before it."""
    joint: Joint = {frozenset(): ONE}
    placed: Cell = frozenset()
    for constraint in constraints:
        if len(constraint.formula) > 1:
            return None
        keys = constraint.keys()
        known, new = keys & placed, keys - placed
        mass = total(weight for cell, weight in joint.items() if known <= cell)
        if new and is_zero(mass) and not is_zero(constraint.value):
            return None
        if new and not is_zero(mass):
            chance = constraint.value / mass
            for cell, weight in [pair for pair in joint.items() if known <= pair[0]]:
                joint[cell], joint[cell | new] = weight * (1 - chance), weight * chance
        elif not new and not is_zero(excess := constraint.value - mass):
            joint = _shifted(joint, keys, excess)
        placed |= keys
        require("combinations", 16 * len(joint), _WHAT, _INSTEAD)
    conditions = SideConditions()
    return joint if all(conditions.at_most(ZERO, weight) for weight in joint.values()) else None


def _shifted(joint: Joint, keys: Cell, excess: Number) -> Joint:
    """Change the probability of one conjunction, and of none that lacks one of its judgements."""
    require("combinations", 16 * 2 ** len(keys), _WHAT, _INSTEAD)
    outside: Joint = {}
    for cell, weight in joint.items():
        outside[cell - keys] = outside.get(cell - keys, ZERO) + weight
    shifted = dict(joint)
    for (rest, share), inside in itertools.product(outside.items(), list(_subsets(list(keys)))):
        change = excess * share * (-1) ** (len(keys) - len(inside))
        shifted[rest | inside] = shifted.get(rest | inside, ZERO) + change
    return shifted


def _subsets(keys: list[Key]) -> Iterator[Cell]:
    for size in range(len(keys) + 1):
        yield from map(frozenset, itertools.combinations(keys, size))


def _by_linear_programming(constraints: list[Constraint], order: list[Key]) -> Joint:
    """A joint that fits, and is even over the cells that no constraint tells apart."""
    listed = "; ".join(map(str, constraints[:8]))
    equations = [*constraints, Constraint(frozenset({frozenset()}), ONE)]
    values = [equation.value for equation in equations if isinstance(equation.value, fmpq)]
    if len(values) < len(equations):
        raise ModelError(f"cannot fit a model with symbols to: {listed}", "substitute values first")
    require("combinations", 64 * 2 ** len(order), _WHAT, _INSTEAD)
    alike: dict[tuple[int, ...], list[Cell]] = {}
    for cell in _subsets(order):
        alike.setdefault(tuple(int(equation.holds(cell)) for equation in equations), []).append(
            cell
        )
    matrix = [list(row) for row in zip(*alike)]
    if (weights := nonnegative_solution(matrix, values)) is None:
        hint = "these judgements contradict each other"
        raise ModelError(f"no model gives all of: {listed}", hint)
    return {
        cell: weight / len(cells)
        for cells, weight in zip(alike.values(), weights)
        for cell in cells
    }


def _conditionals(joint: Joint, key: Key, parents: Cell) -> dict[Cell, Number]:
    masses: dict[Cell, list[tuple[Number, bool]]] = {}
    for cell, weight in joint.items():
        masses.setdefault(cell & parents, []).append((weight, key in cell))
    return {
        case: tidied(total(weight for weight, holds in parts if holds) / whole)
        for case, parts in masses.items()
        if not is_zero(whole := total(weight for weight, _ in parts))
    }


def _table(joint: Joint, key: Key, earlier: list[Key]) -> Iterator[Row]:
    """The table of one judgement, given as few of the earlier ones as tell the same."""
    parents = frozenset(earlier)
    full = table = _conditionals(joint, key, parents)
    for parent in earlier:
        fewer = _conditionals(joint, key, kept := parents - {parent})
        if all(is_zero(chance - fewer[case & kept]) for case, chance in full.items()):
            parents, table = kept, fewer
    ordered = [parent for parent in earlier if parent in parents]
    for case in _subsets(ordered):
        yield Row(key, tuple((parent, parent in case) for parent in ordered), table.get(case, ZERO))
