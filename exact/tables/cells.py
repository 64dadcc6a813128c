"""What every evaluator shares: an array with named axes, and lining two of them up."""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from exact.tables.axes import require_cells

Array: TypeAlias = "np.ndarray[Any, Any]"
Names: TypeAlias = tuple[Hashable, ...]


class Unsure(Exception):
    """This evaluator cannot tell; a more exact one has to."""


class BadCell(Exception):
    def __init__(
        self, problem: str, hint: str, positions: Mapping[Hashable, int] | None = None
    ) -> None:
        self.problem, self.hint, self.positions = problem, hint, dict(positions or {})


@dataclass(frozen=True, eq=False)
class Cells:
    array: Array
    axes: Names

    @property
    def lengths(self) -> dict[Hashable, int]:
        return dict(zip(self.axes, self.array.shape))

    def at(self, pins: Mapping[Any, int]) -> Self:
        if pins.keys().isdisjoint(self.axes):
            return self
        index = tuple(pins.get(name, slice(None)) for name in self.axes)
        axes = tuple(name for name in self.axes if name not in pins)
        return replace(self, array=self.array[(*index, ...)], axes=axes)

    def renamed(self, names: Mapping[Any, Hashable]) -> Self:
        return replace(self, axes=tuple(names.get(name, name) for name in self.axes))

    def taken(self, name: Hashable, positions: Sequence[int] | Array) -> Self:
        return replace(self, array=self.array.take(positions, self.axes.index(name)))

    def laid(self, axes: Sequence[Hashable]) -> Array:
        """The array in the order of these axes, with length 1 for those that it lacks."""
        ours = self.array.transpose([self.axes.index(name) for name in axes if name in self.axes])
        return ours[(*(slice(None) if name in self.axes else None for name in axes), ...)]

    def stacked(self, *groups: Sequence[Hashable]) -> Array:
        """The array with each group of axes run together into one."""
        lengths = self.lengths
        shape = [math.prod(lengths[name] for name in group) for group in groups]
        return self.laid([name for group in groups for name in group]).reshape(shape)


def side_by_side(left: Cells, right: Cells) -> tuple[Array, Array, Names]:
    """Both arrays, ready to broadcast. The larger keeps its order in memory."""
    first, second = (left, right) if left.array.size >= right.array.size else (right, left)
    axes = (*(name for name in second.axes if name not in first.axes), *first.axes)
    require_cells((left.lengths | right.lengths).values())
    return left.laid(axes), right.laid(axes), axes


class Matrices(NamedTuple):
    """Stacks of matrices whose products are a sum of products, with the result's axes and shape."""

    left: Array
    right: Array
    axes: Names
    shape: tuple[int, ...]


def as_matrices(left: Cells, right: Cells, summed: Collection[Hashable]) -> Matrices:
    larger = left if left.array.size >= right.array.size else right
    inner = [name for name in larger.axes if name in summed]
    shared = [
        name
        for name in larger.axes
        if name in left.axes and name in right.axes and name not in summed
    ]
    rows = [name for name in left.axes if name not in right.axes]
    columns = [name for name in right.axes if name not in left.axes]
    axes, lengths = (*shared, *rows, *columns), left.lengths | right.lengths
    require_cells(shape := tuple(lengths[name] for name in axes))
    return Matrices(
        left.stacked(shared, rows, inner), right.stacked(shared, inner, columns), axes, shape
    )
