"""From what a user has to a table's cells: a function, lists, a dict, numpy or pandas."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import sympy as sp

from exact.errors import ExactError, LimitError, ModelError, UnknownNameError, quoted
from exact.numbers.bridge import is_infinity, to_number
from exact.numbers.side_conditions import SideConditions
from exact.progress import progress
from exact.tables.axes import Axis, axis_of, cell_text, require_cells
from exact.tables.cells import Array
from exact.tables.given import Extended, Given, extended
from exact.tables.nodes import Node, given

Axes = dict[str, Axis]
Naming = Callable[[dict[str, int]], str]  # from a cell's positions to its name in a message
_PLAIN = {bool, int, float, np.bool_, np.int32, np.int64, np.float64}
_WHOLE_FLOATS = 2**53


def is_pandas(data: object) -> bool:
    return hasattr(data, "iloc")


def is_unlabelled(index: Any) -> bool:
    """Whether pandas made this index up, so that it may say nothing but the order."""
    is_range = type(index).__name__ == "RangeIndex" and index.name is None
    return is_range and index.tolist() == list(range(len(index)))


def goes_by_order(index: Any, axis: Axis, what: str) -> bool:
    if not is_unlabelled(index) or len(index) != len(axis):
        return False
    positions = list(map(axis.find, range(len(axis))))
    if None not in positions and positions != list(range(len(axis))):
        message = f"{what}: pandas's own index 0, 1, ... could give the order, or name the values"
        raise ModelError(message, "pass .to_numpy() for the order, or give the index a name")
    return True


def read_axes(data: Any, named: Mapping[str, Any]) -> Axes:
    """The axes that keywords give. `...` takes the values from the data's own labels."""
    labels: list[Any] = []
    if is_pandas(data):
        labels = [i.get_level_values(n).unique() for i in data.axes for n in range(i.nlevels)]
        named = named or {index.name: ... for index in labels}
        if not all(isinstance(name, str) for name in named) or len(named) != len(labels):
            hint = "write Table(frame, u=..., w=...) for its rows and then its columns"
            raise ExactError(f"the data has {len(labels)} axes, and each needs a name", hint)
        if {index.name for index in labels} == named.keys():
            named = {index.name: named[index.name] for index in labels}
    elif isinstance(data, Mapping) and any(values is ... for values in named.values()):
        labels = _keys_of(data, len(named))
    is_positional = isinstance(data, list | tuple | np.ndarray)
    for name in (
        name for name in named if is_positional and isinstance(named[name], set | frozenset)
    ):
        raise ExactError(f"the axis {name} is a set, which has no order", "list its values")
    if any(values is ... for values in list(named.values())[len(labels) :]):
        raise ExactError("only a dict or pandas has labels for `...` to take", "list the values")
    return {
        name: axis_of(labels[at] if values is ... else values, f"the axis {name}")
        for at, (name, values) in enumerate(named.items())
    }


def _keys_of(data: Mapping[Any, Any], count: int) -> list[Any]:
    if _is_flat(data, count):
        return [list(dict.fromkeys(column)) for column in zip(*data)]
    rows = [data]
    labels: list[Any] = []
    while len(labels) < count and all(isinstance(row, Mapping) for row in rows):
        labels.append(list({key: None for row in rows for key in row}))
        rows = [inner for row in rows for inner in row.values()]
    return labels


def _is_flat(data: Mapping[Any, Any], count: int) -> bool:
    """Whether each key names a whole cell."""
    is_cell = not any(map(is_row, itertools.islice(data.values(), 1)))
    return (
        count > 1 and is_cell and all(isinstance(key, tuple) and len(key) == count for key in data)
    )


def is_row(value: object) -> bool:
    return (
        isinstance(value, Iterable) and not isinstance(value, str) and getattr(value, "ndim", 1) > 0
    )


def read_cells(data: Any, axes: Axes, naming: Naming | None = None) -> Given:
    reader = _Reader(axes, naming)
    if callable(data) and not isinstance(data, sp.Basic):
        return reader.numbers(reader.called(data))
    if hasattr(data, "filled") and data.mask.any():  # one of numpy's masked arrays
        data = data.astype(float).filled(np.nan)
    if is_pandas(data):
        data = reader.unlabelled(data)
    if isinstance(data, np.ndarray) and data.shape == reader.shape and data.dtype.kind in "biuf":
        return reader.numbers(np.asarray(data).ravel())
    if not is_row(data):
        one = _Reader({}, lambda positions: reader.naming({})).numbers([data])
        return Given(np.broadcast_to(one.array, reader.shape), one.values)
    flat: list[Any] = []
    reader.flatten(data, {}, flat)
    return reader.numbers(flat)


def read_groups(function: Callable[..., Any], axes: Axes, values: Any = ...) -> tuple[Array, Axis]:
    """Each cell's place on the axis of a function's answers, and that axis."""
    answers = tabulated(function, axes)
    if values is not ...:
        axis = axis_of(values, "the new axis")
        places = [
            -1 if one is None else axis.position(one, "the new axis has no value")
            for one in answers
        ]
        return np.array(places), axis
    try:
        axis = Axis(list(dict.fromkeys(answers)))
    except TypeError as error:
        hint = "return a tuple or a frozenset in place of a list or a set"
        raise ExactError(f"the function's answer is not hashable ({error})", hint) from None
    return np.array([axis.positions[answer] for answer in answers]), axis


def read_weights(data: Any, name: str, what: str, conditions: SideConditions) -> Node:
    """Checked weights, from values that weigh the same or a mapping from value to weight."""
    is_weighted = hasattr(data, "items") and not hasattr(data, "columns")
    axes = {name: axis_of(data.keys() if is_weighted else data, what)}

    def naming(positions: dict[str, int]) -> str:
        return f"{what}: the weight of {quoted(axes[name].values[positions[name]])}"

    cells = read_cells([weight for _, weight in data.items()] if is_weighted else 1, axes, naming)
    if not any(cells.coded[1]) if cells.values else not cells.array.any():
        raise ModelError(
            f"{what}: every weight is zero", "give at least one value a positive weight"
        )
    return given(checked(cells, axes, naming, conditions), axes)


def checked(cells: Given, axes: Axes, naming: Naming, conditions: SideConditions) -> Given:
    """The cells as weights. A negative one is an error, and a doubtful one a side condition."""
    if cells.nonnegative:
        return cells
    codes, values = cells.coded
    for code, value in enumerate(values):

        def what(code: int = code) -> str:
            return naming(dict(zip(axes, np.argwhere(codes == code)[0].tolist())))

        conditions.weight(value, what)
    return Given(codes, values, checked=True)


def tabulated(function: Callable[..., Any], axes: Axes, naming: Naming | None = None) -> list[Any]:
    """A function's answer for each cell, whatever they are."""
    return _Reader(axes, naming).called(function)


class _Reader:
    def __init__(self, axes: Axes, naming: Naming | None) -> None:
        self.axes, self.naming = axes, naming or (lambda positions: cell_text(axes, positions))
        self.shape = tuple(map(len, axes.values()))
        self.size = require_cells(self.shape)

    def name(self, index: int) -> str:
        return self.naming(dict(zip(self.axes, map(int, np.unravel_index(index, self.shape)))))

    def called(self, function: Callable[..., Any]) -> list[Any]:
        found: list[Any] = []
        cells = itertools.product(*(axis.values for axis in self.axes.values()))
        try:
            with progress(lambda: f"{len(found):,} of {self.size:,} cells"):
                found.extend(itertools.starmap(function, cells))
        except LimitError:
            raise
        except ExactError as error:
            error.message = f"{self.name(len(found))}: {error.message}"
            raise
        except Exception as error:  # whatever the user's function raises
            message = (
                f"{self.name(len(found))}: the function raised {type(error).__name__}: {error}"
            )
            raise ExactError(
                message, f"it is called with {', '.join(self.axes)}, in that order"
            ) from error
        if len(found) < self.size:  # a StopIteration from the function ends the loop silently
            raise ExactError(f"{self.name(len(found))}: the function raised StopIteration")
        return found

    def unlabelled(self, data: Any) -> Any:
        """A frame or series as an array in the order of our axes, or as a dict of its cells."""
        if any(index.has_duplicates for index in data.axes):
            twice = next(
                index[index.duplicated()][0] for index in data.axes if index.has_duplicates
            )
            raise ModelError(f"the label {quoted(twice)} is listed twice", "list each value once")
        if len(data.axes) != len(self.axes):
            cells = (
                data
                if data.ndim == 1
                else data.stack(list(range(data.columns.nlevels)), future_stack=True)
            )
            return dict(cells.items())
        array = data.to_numpy()
        for dimension, (index, (name, axis)) in enumerate(zip(data.axes, self.axes.items())):
            if goes_by_order(index, axis, f"the axis {name}"):
                continue
            if order := axis.order_of(Axis(index.tolist()), name):
                array = array.take(order, dimension)
        return array

    def flatten(self, data: Any, above: dict[str, int], flat: list[Any]) -> None:
        names = list(self.axes)[len(above) :]
        where = f" in {cell_text(self.axes, above).replace('the cell', 'the row')}" * bool(above)
        if not names:
            raise ExactError(
                "the data has more dimensions than there are axes", "name each with a keyword"
            )
        axis = self.axes[names[0]]
        if isinstance(data, Mapping) and _is_flat(data, len(names)):
            cells = Axis(list(itertools.product(*(self.axes[name].values for name in names))))
            flat += _by_key(data, cells, ", ".join(names), where)
            return
        if isinstance(data, set | frozenset) or not is_row(data):
            raise ExactError(
                f"{quoted(data)}{where} is not a row for the axis {names[0]}",
                "give a list or a dict",
            )
        if is_pandas(data) and not goes_by_order(data.index, axis, f"the axis {names[0]}"):
            data = dict(data.items())
        rows = _by_key(data, axis, names[0], where) if isinstance(data, Mapping) else list(data)
        if len(rows) != len(axis):
            raise ModelError(
                f"there are {len(rows):,} entries{where}, "
                f"but the axis {names[0]} has {len(axis):,} values",
                "give one for each value",
            )
        if len(names) == 1:
            flat += rows
        else:
            for position, row in enumerate(rows):
                self.flatten(row, {**above, names[0]: position}, flat)

    def numbers(self, flat: Sequence[Any] | Array) -> Given:
        if isinstance(flat, np.ndarray) or set(map(type, flat)) <= _PLAIN:
            floats = _as_floats(flat)
            if floats is not None:
                if (missing := np.isnan(floats)).any():
                    raise ModelError(
                        f"{self.name(int(missing.argmax()))} is NaN", "give it a number"
                    )
                return Given(floats.reshape(self.shape))
            flat = flat.tolist() if isinstance(flat, np.ndarray) else flat
        codes: dict[int, int] = {}
        values: list[Extended] = []
        for index, cell in enumerate(flat):
            if id(cell) not in codes:
                codes[id(cell)] = len(values)
                try:
                    values.append(extended_number(cell))
                except ExactError as error:
                    error.message = f"{self.name(index)}: {error.message}"
                    raise
        return Given(
            np.array(list(map(codes.__getitem__, map(id, flat)))).reshape(self.shape), values
        )


def _by_key(data: Mapping[Any, Any], axis: Axis, name: str, where: str) -> list[Any]:
    if not data.keys() <= axis.positions.keys():
        unknown = f"the axis {name}{where} has no value"
        data = {axis.known(key, unknown): row for key, row in data.items()}
    try:
        return [data[value] for value in axis.values]
    except KeyError as error:
        message = f"there is no entry for {name}={quoted(error.args[0])}{where}"
        raise UnknownNameError(
            message, "add one; a collections.defaultdict fills in the rest"
        ) from None


def _as_floats(flat: Sequence[Any] | Array) -> Array | None:
    """None if a float would not hold some whole number."""
    if isinstance(flat, np.ndarray) and flat.dtype.kind == "f":
        # A shorter float means the decimal that it prints as, too.
        return (flat if flat.itemsize == 8 else flat.astype(str)).astype(float)
    try:
        floats = np.array(flat, dtype=float)
    except OverflowError:
        return None
    return None if (np.abs(floats[np.isfinite(floats)]) >= _WHOLE_FLOATS).any() else floats


def extended_number(value: object) -> Extended:
    if is_infinity(value):
        return math.inf
    # sympy's log(0) is zoo.
    if value is sp.zoo or value is -sp.oo or (isinstance(value, float) and value == -math.inf):
        return -math.inf
    return extended(to_number(value))
