"""Tables cell by cell, exactly or in balls. Equal cells share a code, and are worked out once."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpq

from exact.numbers.formula import Formula
from exact.tables.axes import require_cells
from exact.tables.cells import Array, BadCell, Cells, Names, as_matrices, side_by_side
from exact.tables.evaluators.arithmetic import Arithmetic, Cell
from exact.tables.given import Given
from exact.tables.nodes import Node

_CELLS_PER_WORK = 40
_CHUNK = 4_000_000
_MANY_PRODUCTS, _SHORT_BITS = 5_000, 1_000


@dataclass(frozen=True, eq=False)
class Coded(Cells):
    """`array` holds positions in `values`. They are right wherever the `guards` are positive."""

    values: list[Cell]
    guards: frozenset[Formula]


def distinct(keys: Array, bound: int) -> tuple[Array, Array]:
    """The distinct keys, which are below `bound`, and the position of each key among them."""
    if bound > 8 * keys.size + 10_000:
        found, positions = np.unique(keys, return_inverse=True)
        return found, positions.reshape(keys.shape)
    is_used = np.zeros(bound, bool)
    is_used[keys] = True
    return np.flatnonzero(is_used), np.asarray((np.cumsum(is_used, dtype=np.int32) - 1)[keys])


def _distinct_rows(rows: Array) -> tuple[Array, Array]:
    """Equal rows are found by a hash, and then compared in full."""
    if len(rows) < 20:
        return rows, np.arange(len(rows))
    salt = np.frombuffer(random.Random(0).randbytes(8 * rows.shape[1]), np.int64)
    hashes, positions = np.unique(np.einsum("ij,j->i", rows, salt), return_inverse=True)
    found = np.empty((len(hashes), rows.shape[1]), rows.dtype)
    found[positions] = rows
    return (
        (found, positions)
        if np.array_equal(found[positions], rows)
        else (rows, np.arange(len(rows)))
    )


class CodedCells:
    def __init__(self, arithmetic: Arithmetic) -> None:
        self._arithmetic = arithmetic

    def memory(self, node: Node) -> dict[Any, Any]:
        return node.known.setdefault(self._arithmetic.key, {})  # type: ignore[no-any-return]

    def _spend(self, cells: int) -> None:
        self._arithmetic.meter.spend(cells // _CELLS_PER_WORK)

    def _made(self, cells: Iterable[Cell], codes: Array, axes: Names, *inputs: Coded) -> Coded:
        """The table with the nth of `cells` wherever `codes` has n."""
        known: dict[Hashable, int] = {}
        values: list[Cell] = []
        recoded: list[int] = []
        try:
            for key, cell in map(self._arithmetic.kept, cells):
                recoded.append(known.setdefault(key, len(values)))
                if recoded[-1] == len(values):
                    values.append(cell)
        except BadCell as bad:
            bad.positions = dict(zip(axes, np.argwhere(codes == len(recoded))[0].tolist()))
            raise
        guards = frozenset(self._arithmetic.guards).union(*(one.guards for one in inputs))
        self._arithmetic.guards.clear()
        array = codes if len(values) == len(recoded) else np.array(recoded, np.int32)[codes]
        return Coded(np.asarray(array), axes, values, guards)

    def _mapped(self, function: Callable[[Cell], Cell], cells: Coded) -> Coded:
        self._spend(cells.array.size)
        used, codes = distinct(cells.array, len(cells.values))
        self._arithmetic.meter.spend(len(used))
        return self._made(
            (function(cells.values[at]) for at in used.tolist()), codes, cells.axes, cells
        )

    def _paired(self, function: Callable[[Cell, Cell], Cell], left: Coded, right: Coded) -> Coded:
        a, b, axes = side_by_side(left, right)
        self._spend(math.prod(np.broadcast_shapes(a.shape, b.shape)))
        width = len(right.values)
        kind: Any = np.int32 if len(left.values) * width < 2**31 else np.int64
        pairs, codes = distinct(
            np.asarray(a.astype(kind) * kind(width) + b.astype(kind)), len(left.values) * width
        )
        self._arithmetic.meter.spend(len(pairs))
        firsts = map(left.values.__getitem__, (pairs // width).tolist())
        seconds = map(right.values.__getitem__, (pairs % width).tolist())
        return self._made(map(function, firsts, seconds), codes, axes, left, right)

    def read(self, cells: Given, axes: Names) -> Coded:
        self._spend(cells.array.size)
        codes, values = cells.coded
        used, codes = distinct(codes, len(values))
        self._arithmetic.meter.spend(2 * len(used))
        return self._made(self._arithmetic.read([values[at] for at in used.tolist()]), codes, axes)

    def times(self, left: Coded, right: Coded) -> Coded:
        return self._paired(self._arithmetic.times, left, right)

    def plus(self, left: Coded, right: Coded) -> Coded:
        return self._paired(lambda *pair: self._arithmetic.total(pair), left, right)

    def power(self, base: Coded, exponent: Coded) -> Coded:
        return self._paired(self._arithmetic.power, base, exponent)

    def inverse(self, cells: Coded, lenient: bool) -> Coded:
        return self._mapped(lambda cell: self._arithmetic.inverse(cell, lenient), cells)

    def exp(self, cells: Coded) -> Coded:
        return self._mapped(self._arithmetic.exp, cells)

    def log(self, cells: Coded) -> Coded:
        return self._mapped(self._arithmetic.log, cells)

    def weights(self, cells: Coded) -> Coded:
        return self._mapped(self._arithmetic.weight, cells)

    def max(self, cells: Coded, names: Collection[Hashable]) -> Coded:
        kept = tuple(name for name in cells.axes if name not in names)
        rows, codes = _distinct_rows(np.sort(cells.stacked(kept, list(names))))
        found = (
            self._arithmetic.max([cells.values[at] for at in dict.fromkeys(row)])
            for row in rows.tolist()
        )
        return self._made(found, codes.reshape([cells.lengths[name] for name in kept]), kept, cells)

    def _sums(
        self, cells: Coded, codes: Array, owners: Array, count: int
    ) -> tuple[Iterable[Cell], Array]:
        """Each of `count` owners sums its cells. It gives the distinct sums, and whose they are."""
        width, times = len(cells.values), self._arithmetic.times
        is_term = np.array([not (isinstance(cell, fmpq) and cell == 0) for cell in cells.values])[
            codes
        ]
        keys, repeats = np.unique((owners * np.int64(width) + codes)[is_term], return_counts=True)
        terms = list(zip((keys % width).tolist(), repeats.tolist()))
        ends = np.searchsorted(keys // width, np.arange(count + 1)).tolist()
        sums: dict[tuple[tuple[int, int], ...], int] = {}
        found = [sums.setdefault(tuple(terms[a:b]), len(sums)) for a, b in itertools.pairwise(ends)]
        totals = (
            self._arithmetic.total(
                [cells.values[at] if n == 1 else times(cells.values[at], fmpq(n)) for at, n in row]
            )
            for row in sums
        )
        return totals, np.array(found)

    def grouped(self, cells: Coded, names: Names, groups: Array, new: str, length: int) -> Coded:
        kept = [name for name in cells.axes if name not in names]
        size = require_cells(shape := (length, *(cells.lengths[name] for name in kept)))
        self._spend(cells.array.size * 4 + size * 10)
        rows = cells.stacked(names, kept)[groups >= 0]
        owners = groups[groups >= 0, None] * rows.shape[1] + np.arange(rows.shape[1])
        totals, codes = self._sums(cells, rows, owners, size)
        return self._made(totals, codes.reshape(shape), (new, *kept), cells)

    def sum_of_products(self, left: Coded, right: Coded, summed: Collection[Hashable]) -> Coded:
        lengths = left.lengths | right.lengths
        if math.prod(lengths.values()) > _MANY_PRODUCTS and (
            found := self._in_integers(left, right, summed)
        ):
            return found
        kept = tuple(name for name in lengths if name not in summed)
        require_cells(shape := [lengths[name] for name in kept])
        if math.prod(lengths.values()) > _CHUNK and math.prod(shape) > 1:
            return self._in_parts(left, right, summed, max(kept, key=lengths.__getitem__))
        products = self.times(left, right)
        self._spend(products.array.size * 2)
        rows, codes = _distinct_rows(np.sort(products.stacked(kept, list(summed))))
        totals, positions = self._sums(products, rows, np.arange(len(rows))[:, None], len(rows))
        return self._made(totals, positions[codes].reshape(shape), kept, products)

    def _in_parts(
        self, left: Coded, right: Coded, summed: Collection[Hashable], name: Hashable
    ) -> Coded:
        """So that the products are never all in memory at once."""
        lengths, meter = left.lengths | right.lengths, self._arithmetic.meter
        count, start = min(lengths[name], math.prod(lengths.values()) // _CHUNK + 1), meter.left
        parts: list[Coded] = []
        values: list[Cell] = []
        codes = []
        for some in np.array_split(np.arange(lengths[name]), count):
            a, b = (one.taken(name, some) if name in one.axes else one for one in (left, right))
            parts.append(part := self.sum_of_products(a, b, summed))
            codes.append(part.laid(parts[0].axes) + len(values))
            values += part.values
            to_come = (start - meter.left) * (count - len(parts)) // len(parts)
            if to_come > meter.left:  # the parts are alike, so this is refused now
                meter.spend(to_come)
        axes = parts[0].axes
        return self._made(values, np.concatenate(codes, axes.index(name)), axes, *parts)

    def _in_integers(self, left: Coded, right: Coded, summed: Collection[Hashable]) -> Coded | None:
        """Short fractions over one denominator are whole numbers, which floats multiply exactly.

        One side has to be small; the other is cut into as many limbs as it needs.
        """
        sides = [_over_one_denominator(one.values) for one in (left, right)]
        if sides[0] is None or sides[1] is None:
            return None
        if _bits(sides[0][0]) > _bits(sides[1][0]):
            left, right, sides = right, left, sides[::-1]
        (small, below), (large, under) = sides  # type: ignore[misc]
        a, b, axes, shape = as_matrices(left, right, summed)
        limb = 52 - _bits(small) - a.shape[2].bit_length()
        if limb < 8:
            return None
        shifts = range(0, _bits(large) or 1, limb)
        self._spend(len(shifts) * (a.size + b.size + 2 * math.prod(shape)) // 2)
        require_cells([len(shifts) // 4, *shape])
        factor, columns = (
            np.array(small, float)[a],
            np.empty((math.prod(shape), len(shifts)), np.int64),
        )
        for at, shift in enumerate(shifts):
            limbs = [math.copysign((abs(n) >> shift) % 2**limb, -(n < 0)) for n in large]
            columns[:, at] = (factor @ np.array(limbs)[b]).ravel()
        if len(shifts) == 1 and columns.min() >= 0:
            sums, codes = distinct(columns[:, 0], int(columns.max()) + 1)
            sums = sums[:, None]
        else:
            sums, codes = _distinct_rows(columns)
        self._arithmetic.meter.spend(len(sums) * len(shifts))
        found = (
            fmpq(sum(map(int.__lshift__, row, shifts)), below * under) for row in sums.tolist()
        )
        return self._made(found, codes.reshape(shape), axes, left, right)


def _bits(numbers: Sequence[int]) -> int:
    return max(map(int.bit_length, numbers))


def _over_one_denominator(values: list[Cell]) -> tuple[list[int], int] | None:
    bottom = 1
    for value in values:
        if not isinstance(value, fmpq) or value.height_bits() > _SHORT_BITS:
            return None
        if (bottom := math.lcm(bottom, int(value.q))).bit_length() > _SHORT_BITS:
            return None
    return [int(value.p) * (bottom // int(value.q)) for value in values], bottom
