"""Boolean events over independent blocks, compiled once and then weighed for many situations."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from exact.budget import Meter, require
from exact.numbers.formula import ONE, ZERO, Number, product, total
from exact.probability.components import components

Event: TypeAlias = Hashable  # All, Not, or anything else as a leaf
Cell: TypeAlias = frozenset[Any]  # the leaves that hold
Cases: TypeAlias = frozenset[Cell]  # true in a cell that includes one of these
NOTHING: Cell = frozenset()


@dataclass(frozen=True)
class All:
    parts: tuple[Event, ...]


@dataclass(frozen=True)
class Not:
    event: Event


TRUE = All(())
FALSE = Not(TRUE)


def denial(event: Event) -> Event:
    return event.event if isinstance(event, Not) else Not(event)


def all_of(events: Iterable[Event]) -> Event:
    parts: dict[Event, None] = {}
    for event in events:
        if event == FALSE:
            return FALSE
        parts.update(dict.fromkeys(event.parts if isinstance(event, All) else [event]))
    return next(iter(parts)) if len(parts) == 1 else All(tuple(parts))


def any_of(events: Iterable[Event]) -> Event:
    return denial(all_of(map(denial, events)))


def leaves(event: Event) -> Iterator[Any]:
    if isinstance(event, All):
        for part in event.parts:
            yield from leaves(part)
    else:
        yield from leaves(event.event) if isinstance(event, Not) else [event]


def rewritten(event: Event, leaf: Callable[[Any], Event]) -> Event:
    if isinstance(event, All):
        return all_of(rewritten(part, leaf) for part in event.parts)
    return denial(rewritten(event.event, leaf)) if isinstance(event, Not) else leaf(event)


def least(cells: Iterable[Cell]) -> Cases:
    found = set(cells)
    return frozenset(cell for cell in found if not any(other < cell for other in found))


def cases_of(event: Event, holds: bool = True) -> Cases:
    """The least sets of leaves that make an event true, whatever the others are."""
    if isinstance(event, Not):
        return cases_of(event.event, not holds)
    if not isinstance(event, All):
        return frozenset([frozenset([event])] if holds else [])
    options = [cases_of(part, holds) for part in event.parts]
    if not holds:
        return least(itertools.chain(*options))
    found = frozenset([NOTHING])
    for cases in options:
        require("combinations", 100 * len(found) * len(cases), "this type's joins", "use fewer")
        found = least(cell | other for cell in found for other in cases)
    return found


class Program:
    """The steps to the probability of an event. Just one cell of each block holds."""

    def __init__(self, event: Event, blocks: Sequence[Sequence[Cell]]) -> None:
        self._steps: list[tuple[str, int, list[Any]]] = []
        homes = {leaf: at for at, cells in enumerate(blocks) for cell in cells for leaf in cell}
        meter = Meter("steps", "the work of counting this type", "use fewer joins")
        done: dict[Event, int] = {FALSE: 0, TRUE: 1}

        def compiled(event: Event) -> int:
            if event not in done:
                self._steps.append(step(event))
                done[event] = len(self._steps) + 1
            return done[event]

        def step(event: Event) -> tuple[str, int, list[Any]]:
            if isinstance(event, Not):
                return "not", compiled(event.event), []
            parts = event.parts if isinstance(event, All) else (event,)
            groups = components(parts, lambda part: map(homes.get, leaves(part)))
            if len(groups) > 1:
                return "all", 0, [compiled(all_of(group)) for group in groups]
            uses = Counter(map(homes.__getitem__, leaves(event)))
            ((block, _),), used = uses.most_common(1), frozenset(leaves(event))
            alike: dict[Cell, list[int]] = {}
            for position, cell in enumerate(blocks[block]):
                alike.setdefault(cell & used, []).append(position)
            meter.spend(len(alike) * (uses.total() + 5))
            rests = [(at, _given(event, homes, block, cell)) for cell, at in alike.items()]
            return "sum", block, [(at, compiled(rest)) for at, rest in rests if rest != FALSE]

        # A leaf that is in no cell never holds.
        self._last = compiled(rewritten(event, lambda leaf: leaf if leaf in homes else FALSE))

    def weight(self, weights: Sequence[Sequence[Number]]) -> Number:
        """The probability, from that of each cell of each block."""
        values: list[Number] = [ZERO, ONE]
        for operation, source, parts in self._steps:
            if operation == "not":
                values.append(1 - values[source])
            elif operation == "all":
                values.append(product([values[part] for part in parts]))
            else:
                own = weights[source].__getitem__
                values.append(total([total(map(own, at)) * values[rest] for at, rest in parts]))
        return values[self._last]


def _given(event: Event, homes: Mapping[Any, int], block: int, cell: Cell) -> Event:
    return rewritten(
        event, lambda leaf: leaf if homes[leaf] != block else TRUE if leaf in cell else FALSE
    )
