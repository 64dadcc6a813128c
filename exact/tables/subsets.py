"""An axis whose values are sets of another's values, as context sets are sets of worlds."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from exact.errors import ModelError, UnknownNameError, near_matches, quoted
from exact.tables.axes import Axis
from exact.tables.inputs.reading import is_row
from exact.tables.table import Table, axes_of, weights_table


class ContextSet(frozenset[Any]):
    """A set of worlds that has a name to be shown by."""

    name = ""

    def __repr__(self) -> str:
        return self.name


class Contexts(Axis):
    """`inside` has a row for each set. The sets themselves are made only when they are shown."""

    def __init__(self, worlds: Axis, inside: Any) -> None:
        self.worlds, self.inside = worlds, inside
        self.names: dict[frozenset[Any], str] = {}

    def __len__(self) -> int:
        return len(self.inside)

    @cached_property
    def values(self) -> Sequence[Any]:
        sets = [
            frozenset(itertools.compress(self.worlds.values, row)) for row in self.inside.tolist()
        ]
        for at, worlds in enumerate(sets if self.names else ()):
            sets[at] = named = ContextSet(worlds)
            named.name = self.names[worlds]
        return sets

    def row(self, context: Any) -> Any:
        """Which worlds are in a collection of them, or in the set of this name."""
        if isinstance(context, str) and self.names and self.worlds.find(context) is None:
            by_name = {name: worlds for worlds, name in self.names.items()}
            if (name := context.replace("\u2212", "-").lower()) not in by_name:
                raise UnknownNameError(
                    f"unknown context set {quoted(context)}", near_matches(name, by_name)
                )
            context = by_name[name]
        if isinstance(context, int | float):
            hint = f"write context=[{context}] for that one world, or depth={context} for a depth"
            raise ModelError(f"the context set {quoted(context)} is a number", hint)
        if isinstance(context, str) or not isinstance(context, Iterable):
            context = [context]
        row = np.zeros(len(self.worlds), bool)
        row[[self.worlds.position(world, "context set: unknown world") for world in context]] = True
        if not row.any():
            raise ModelError("a context set is empty", "put at least one world in it")
        return row

    @cached_property
    def _by_row(self) -> dict[bytes, int]:
        packed = np.packbits(self.inside, 1)
        return dict(zip(packed.view(f"V{packed.shape[1]}").ravel().tolist(), range(len(self))))

    def find(self, value: Any) -> int | None:
        return self._by_row.get(np.packbits(self.row(value)).tobytes())


def all_contexts(worlds: Axis) -> Contexts:
    masks = np.arange(2 ** len(worlds) - 1, 0, -1)
    return Contexts(worlds, (masks[:, None] >> np.arange(len(worlds))) % 2 == 1)


def listed_contexts(worlds: Axis, sets: Iterable[Any]) -> Contexts:
    rows = dict.fromkeys(Contexts(worlds, ()).row(one).tobytes() for one in sets)
    return Contexts(worlds, np.frombuffer(b"".join(rows), bool).reshape(-1, len(worlds)))


def context_weights(contexts: Any, worlds: Axis) -> Table:
    """What a user gave as `contexts`, over these worlds."""
    if isinstance(contexts, Iterable) and not isinstance(contexts, Mapping | str):
        contexts = [frozenset(one if is_row(one) else [one]) for one in contexts]
    weights = weights_table(contexts, "context", "contexts")
    sets = axes_of(weights)["context"]
    if isinstance(sets, Contexts) and sets.worlds.values == worlds.values:
        return weights
    return weights.grouped(lambda one: one, context=listed_contexts(worlds, sets.values))
