"""Tables in plain floats, at many values of their symbols at once. Weights are logarithms."""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from exact.floats.formulas import Logarithm, Program
from exact.numbers.formula import Number
from exact.numbers.powers import LOG_ZERO
from exact.tables.axes import require_cells
from exact.tables.cells import Array, Cells, Names, as_matrices, side_by_side
from exact.tables.evaluators.planner import evaluated
from exact.tables.given import Given
from exact.tables.nodes import Node

_ROUNDED_AWAY = -1e-12  # a weight this little below 0 is 0
_programs: WeakKeyDictionary[Given, Program] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Reals(Cells):
    """If `is_log`, the array has the logarithms of cells that are not negative."""

    is_log: bool

    def linear(self) -> Reals:
        return Reals(np.exp(self.array), self.axes, False) if self.is_log else self

    def logs(self) -> Reals:
        if self.is_log:
            return self
        return Reals(
            np.log(np.where((self.array < 0) & (self.array > _ROUNDED_AWAY), 0, self.array)),
            self.axes,
            True,
        )


def _product(left: Array, right: Array) -> Array:
    """With 0 · ∞ as 0."""
    found = left * right
    return np.where((left == 0) | (right == 0), 0, found) if np.isnan(found).any() else found


def _log_sum(logs: Array, dimensions: tuple[int, ...]) -> Array:
    top = np.maximum(logs.max(dimensions, keepdims=True), -1e300)
    return np.log(np.exp(logs - top).sum(dimensions)) + top.squeeze(dimensions)  # type: ignore[no-any-return]


class Floats:
    """`arrays` has each symbol's values by its name. Their dimensions are the `batch` axes.

    An undefined cell is NaN. Use it with numpy's warnings off.
    """

    def __init__(self, arrays: Mapping[str, Array], batch: Names) -> None:
        self._arrays, self._batch = arrays, batch
        self._memory: dict[Node, dict[Any, Any]] = {}
        self.largest = 1

    def cells(self, node: Node) -> Logarithm:
        """The batch's dimensions, and then one for all the cells."""
        found = evaluated(node, self)
        array = found.laid([*self._batch, *node.axes])
        array = array.reshape(*array.shape[: len(self._batch)], -1)
        return (
            Logarithm(array, 1)
            if found.is_log
            else Logarithm(np.log(np.abs(array)), np.sign(array))
        )

    def memory(self, node: Node) -> dict[Any, Any]:
        return (
            self._memory.setdefault(node, {})
            if node.symbols
            else node.known.setdefault("plain floats", {})
        )

    def _made(self, array: Array, axes: Names, is_log: bool) -> Reals:
        self.largest = max(self.largest, array.size)
        return Reals(np.asarray(array), axes, is_log)

    def read(self, cells: Given, axes: Names) -> Reals:
        if cells.values is None:
            found = Reals(cells.array, axes, False)
            return found.logs() if cells.nonnegative and axes else found
        if cells not in _programs:
            _programs[cells] = Program([_finite(value) for value in cells.values])
        parts = _programs[cells].logarithms(self._arrays, self.cells).values
        is_log = cells.nonnegative and bool(axes)
        columns = np.broadcast_arrays(
            *(part.weight() if is_log else part.linear() for part in parts)
        )
        array = np.stack(columns, -1)
        batch = tuple(name for name, length in zip(self._batch, array.shape[:-1]) if length > 1)
        require_cells([array.size // len(parts), cells.array.size])
        array = array.reshape([*(length for length in array.shape[:-1] if length > 1), -1])
        return self._made(array[..., cells.array], (*batch, *axes), is_log)

    def _alike(self, left: Reals, right: Reals) -> tuple[Reals, Reals]:
        """Both as logarithms if one is and the other can be; and otherwise neither."""
        if any(one.is_log for one in (left, right)) and all(
            one.is_log or not (one.array < 0).any() for one in (left, right)
        ):
            return left.logs(), right.logs()
        return left.linear(), right.linear()

    def times(self, left: Reals, right: Reals) -> Reals:
        left, right = self._alike(left, right)
        a, b, axes = side_by_side(left, right)
        return self._made(a + b if left.is_log else _product(a, b), axes, left.is_log)

    def plus(self, left: Reals, right: Reals) -> Reals:
        left, right = self._alike(left, right)
        a, b, axes = side_by_side(left, right)
        return self._made(np.logaddexp(a, b) if left.is_log else a + b, axes, left.is_log)

    def sum_of_products(self, left: Reals, right: Reals, summed: Collection[Hashable]) -> Reals:
        left, right = self._alike(left, right)
        if math.prod((left.lengths | right.lengths).values()) > 4 * max(
            left.array.size, right.array.size
        ):
            if (found := self._by_matrices(left, right, summed)) is not None:
                return found
        if (
            right.is_log and not right.array.any() and set(right.axes) <= set(left.axes)
        ):  # a plain sum
            terms = left
        else:
            terms = self.times(left, right)
        dimensions = tuple(map(terms.axes.index, summed))
        array = _log_sum(terms.array, dimensions) if terms.is_log else terms.array.sum(dimensions)
        return self._made(
            array, tuple(name for name in terms.axes if name not in summed), terms.is_log
        )

    def _by_matrices(self, left: Reals, right: Reals, summed: Collection[Hashable]) -> Reals | None:
        """None if a term that matters may have underflowed, or is infinite."""
        a, b, axes, shape = as_matrices(left, right, summed)
        if not left.is_log:
            array = a @ b
            return (
                self._made(array.reshape(shape), axes, False) if np.isfinite(array).all() else None
            )
        above, below = (
            np.maximum(one.max(at, keepdims=True), -1e300) for one, at in ((a, 2), (b, 1))
        )
        array = np.exp(a - above) @ np.exp(b - below)
        if (small := array < 1e-250).any() and ((a > -np.inf) * 1.0 @ (b > -np.inf))[small].any():
            return None
        return self._made((np.log(array) + above + below).reshape(shape), axes, True)

    def power(self, base: Reals, exponent: Reals) -> Reals:
        is_log = base.is_log or not (base.array < _ROUNDED_AWAY).any()
        a, b, axes = side_by_side(base.logs() if is_log else base, exponent.linear())
        array, zero = (a * b, -np.inf) if is_log else (np.power(a, b), 0.0)
        if not b.min() > 0:
            array = np.where(a == zero, np.where(b < 0, np.nan, zero), array)
        return self._made(array, axes, is_log)

    def inverse(self, cells: Reals, lenient: bool) -> Reals:
        if cells.is_log or lenient:
            logs = cells.logs().array
            return Reals(
                np.where(logs == -np.inf, -np.inf if lenient else np.nan, -logs), cells.axes, True
            )
        return Reals(np.where(cells.array == 0, np.nan, 1 / cells.array), cells.axes, False)

    def exp(self, cells: Reals) -> Reals:
        return Reals(cells.linear().array, cells.axes, True)

    def log(self, cells: Reals) -> Reals:
        return Reals(cells.logs().array, cells.axes, False)

    def weights(self, cells: Reals) -> Reals:
        return cells.logs()

    def max(self, cells: Reals, names: Collection[Hashable]) -> Reals:
        kept = tuple(name for name in cells.axes if name not in names)
        return self._made(cells.array.max(tuple(map(cells.axes.index, names))), kept, cells.is_log)

    def grouped(self, cells: Reals, names: Names, groups: Array, new: str, length: int) -> Reals:
        kept = [name for name in cells.axes if name not in names]
        require_cells(shape := (length, *(cells.lengths[name] for name in kept)))
        rows = cells.stacked(names, kept)
        sums = np.full((length + 1, rows.shape[1]), -np.inf if cells.is_log else 0.0)
        (np.logaddexp if cells.is_log else np.add).at(sums, groups, rows)
        return self._made(sums[:-1].reshape(shape), (new, *kept), cells.is_log)


def _finite(value: Number | float) -> Number:
    return LOG_ZERO * (-1 if value > 0 else 1) if isinstance(value, float) else value
