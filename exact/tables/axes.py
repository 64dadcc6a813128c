"""An axis: the values, in order, that one variable of a table takes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from exact.budget import require
from exact.errors import ExactError, ModelError, UnknownNameError, near_matches, quoted
from exact.numbers.bridge import number_key

Respelling = Callable[[Any], Any]


class Axis:
    """`respell` goes from another way to write a value to the value itself."""

    def __init__(self, values: Sequence[Any], respell: Respelling | None = None) -> None:
        self._values, self._respell = values, respell

    @property
    def values(self) -> Sequence[Any]:
        return self._values

    def __len__(self) -> int:
        return len(self._values)

    @cached_property
    def positions(self) -> dict[Any, int]:
        return {value: position for position, value in enumerate(self._values)}

    @cached_property
    def _by_number(self) -> dict[Hashable, int]:
        return {number_key(value): at for value, at in reversed(self.positions.items())}

    def find(self, value: Any) -> int | None:
        try:
            if (found := self.positions.get(value)) is not None:
                return found
        except TypeError:
            value = frozenset(value) if isinstance(value, set) else value
        try:
            if self._respell:
                return self.positions.get(self._respell(value))
            key = number_key(value)
            return self.positions.get(value) if key is None else self._by_number.get(key)
        except TypeError:
            return None

    def position(self, value: Any, unknown: str) -> int:
        if (found := self.find(value)) is None:
            some = self.values[:1000]
            alike = [
                one for one in some if isinstance(one, str | int) and quoted(one) == quoted(value)
            ]
            hint = f"write {alike[0]!r}, not {value!r}" if alike else near_matches(value, some)
            raise UnknownNameError(f"{unknown} {quoted(value)}", hint)
        return found

    def known(self, value: Any, unknown: str) -> Any:
        """A value as this axis lists it."""
        return self.values[self.position(value, unknown)]

    def order_of(self, other: Axis, name: str) -> list[int] | None:
        """Where each of our values is on another axis of the same name; None if in our order."""
        if other is self or list(other.values) == list(self.values):
            return None
        found = list(map(other.find, self.values))
        if len(self) == len(other) == len(set(found)) and None not in found:
            return [position for position in found if position is not None]
        ours = [value for value, position in zip(self.values, found) if position is None]
        theirs = [value for value in other.values if self.find(value) is None]
        sides = [
            f"only the {side} has {_some(own)}"
            for side, own in (("first", ours), ("second", theirs))
            if own
        ]
        raise ModelError(
            f"two axes called {quoted(name)} differ: {', and '.join(sides)}",
            "give both the same values (1 is not '1'); if they are different variables, rename one",
        )


def _some(values: list[Any]) -> str:
    more = f" and {len(values) - 5:,} more" * (len(values) > 5)
    return ", ".join(quoted(repr(value), 30)[1:-1] for value in values[:5]) + more


def axis_of(values: object, what: str) -> Axis:
    if isinstance(values, Axis):
        return values
    if isinstance(values, str) or not isinstance(values, Iterable) or hasattr(values, "columns"):
        raise ExactError(f"{what}: {quoted(values)} is no list of values", "pass a list or a dict")
    if isinstance(values, range):
        require_cells([(values.stop - values.start) // values.step])
    axis = Axis(values.tolist() if hasattr(values, "tolist") else list(values))
    try:
        is_distinct = len(axis.positions) == len(axis)
    except TypeError as error:
        hint = "use tuples, named tuples or frozensets in place of lists, dicts and sets"
        raise ExactError(f"{what}: a value is not hashable ({error})", hint) from None
    if not is_distinct:
        ((twice, _),) = Counter(axis.values).most_common(1)
        raise ModelError(f"{what}: {quoted(twice)} is listed twice", "list each value once")
    if not len(axis):
        raise ModelError(f"{what}: there are none", "give at least one value")
    if any(isinstance(value, float) and value != value for value in axis.values):
        raise ModelError(f"{what}: one value is NaN", "drop the missing values")
    return axis


def require_axis(name: object, axes: Collection[str], unknown: str) -> None:
    if isinstance(name, list | tuple | set):
        raise UnknownNameError(
            f"{unknown} {quoted(name)}", "give each name as an argument of its own"
        )
    if not isinstance(name, str) or name not in axes:
        raise UnknownNameError(
            f"{unknown} {quoted(name)}", near_matches(name, axes) or "there are none"
        )


def require_cells(lengths: Iterable[int]) -> int:
    size = 1
    for length in lengths:
        size *= length
    instead = "use fewer values, or sum an axis out sooner"
    require("cells", size, f"a table of {size:,} cells", instead)
    return size


def cell_text(axes: Mapping[str, Axis], positions: Mapping[Any, int]) -> str:
    """How a message names a cell."""
    parts = [
        f"{name}={quoted(axes[name].values[positions[name]], 40)}"
        for name in axes
        if name in positions
    ]
    return f"the cell {', '.join(parts)}" if parts else "the table's one cell"
