"""Results as numpy functions of their symbols."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import sympy as sp

from exact.budget import depth_guarded
from exact.errors import ExactError, UndefinedError, quoted
from exact.floats.formulas import Array, Program, is_short
from exact.floats.tables import Floats
from exact.numbers.bridge import to_number
from exact.numbers.deferral import deferred
from exact.numbers.formula import Number, symbols_in
from exact.numbers.signs import decimals
from exact.numbers.substitution import require_symbol, substituted
from exact.progress import progress
from exact.tables.distribution import Distribution, values_of
from exact.tables.given import extended
from exact.tables.table import Table, keys_of

POINT = ("point",)  # the axis along which the symbols' values vary; no table's axis has this name
_CELLS_AT_ONCE = 300_000


def in_batches(count: int, work: Callable[[slice], int], pace: int = 8) -> int:
    """Go through some points, `pace` at a time, and give the pace that suits.

    `work` gives the number of cells in its largest array.
    """
    done = 0
    with progress(lambda: f"{count:,} points", lambda: done / count):
        while done < count:
            size = min(pace, count - done)
            cells = work(slice(done, done + size))
            done, pace = done + size, max(1, min(size * _CELLS_AT_ONCE // cells, 20_000))
    return pace


@depth_guarded
def vectorise(value: Any, *symbols: sp.Symbol | str) -> Callable[..., Any]:
    """A numpy function of the symbols, in the order given (or else by name).

    For a distribution or a table it returns a dict from each value to its array.

    >>> from exact import floats
    >>> floats.vectorise("1 / (1 + 2^alpha)", "alpha")([0, 2])
    array([0.5, 0.2])
    """
    keys, gaps = None, []
    for symbol in symbols:
        require_symbol(symbol)
    if isinstance(value, Distribution | Table) and values_of(value).node.axes:
        cells = values_of(value)
        keys, gaps = (
            list(value if isinstance(value, Distribution) else keys_of(cells.node)),
            cells.all_conditions(quickly=True).gaps(),
        )
        numbers = list(cells.numbers())
        numbers = numbers if is_short(numbers) else [deferred(cells, at) for at in range(len(keys))]
    else:
        numbers = [to_number(value)]
    present = [str(symbol) for symbol in symbols_in(*numbers)]
    names = list(map(str, symbols)) or list(dict.fromkeys(present))
    if missing := [name for name in present if name not in names]:
        raise ExactError(
            f"the symbol {quoted(missing[0])} has no value", "list it, or substitute a value first"
        )
    gaps += [to_number(symbol) for symbol in symbols_in(*numbers) if symbol.is_nonnegative]
    program, conditions = (
        Program(numbers),
        Program([gap for gap in gaps if {*map(str, symbols_in(gap))} <= {*names}]),
    )

    def function(*values: Any, **by_name: Any) -> Any:
        given = {**dict(zip(names, values)), **by_name}
        if len(values) + len(by_name) != len(names) or given.keys() != set(names):
            raise ExactError("the arguments do not match the symbols", f"pass {', '.join(names)}")
        try:
            arrays = np.broadcast_arrays(*(np.asarray(given[name], dtype=float) for name in names))
        except (TypeError, ValueError) as error:
            raise ExactError(str(error), "pass numbers, or arrays of matching shapes") from None
        shape = arrays[0].shape if names else ()
        found = _evaluated(
            numbers, program, conditions, dict(zip(names, map(np.ravel, arrays))), math.prod(shape)
        )
        results = [row.reshape(shape)[()] for row in found]
        return results[0] if keys is None else dict(zip(keys, results))

    return function


def _evaluated(
    numbers: Sequence[Number],
    program: Program,
    conditions: Program,
    arrays: Mapping[str, Array],
    count: int,
) -> Array:
    results, is_doubtful = np.empty((len(numbers), count)), np.empty(count, bool)

    def work(some: slice) -> int:
        batch = {name: array[some] for name, array in arrays.items()}
        floats = Floats(batch, (POINT,))
        if any(
            np.isnan(gap.weight()).any()
            for gap in conditions.logarithms(batch, floats.cells).values
        ):
            raise UndefinedError(
                "the formula is undefined at some of these values", "keep each within its range"
            )
        values, is_doubtful[some] = program.logarithms(batch, floats.cells)
        for row, value in zip(results, values):
            row[some] = value.linear()
        return floats.largest

    with np.errstate(all="ignore"):
        in_batches(count, work)
    doubtful = np.flatnonzero(is_doubtful | ~np.isfinite(results).all(0))
    with progress(lambda: f"{len(doubtful):,} points need exact arithmetic"):
        for at in doubtful:
            results[:, at] = _exactly(
                numbers, {name: float(array[at]) for name, array in arrays.items()}, results[:, at]
            )
    return results


def _exactly(numbers: Sequence[Number], point: dict[str, float], rough: Array) -> list[float]:
    where = ", ".join(f"{name} = {value:g}" for name, value in point.items())
    try:
        exact = {name: Decimal(repr(value)) for name, value in point.items()}
        cells = [extended(cell) for cell in substituted(numbers, exact)]
    except ExactError as error:
        raise UndefinedError(
            f"the formula is undefined at {where}: {error.message}", "keep each within its range"
        ) from None
    try:
        return [
            cell if isinstance(cell, float) else float(decimals([cell], 17)[0]) for cell in cells
        ]
    except UndefinedError:  # it has a function that only floats can evaluate
        if np.isnan(rough).any():
            raise UndefinedError(
                f"the formula is undefined at {where}", "keep each within its range"
            ) from None
        return list(rough)
