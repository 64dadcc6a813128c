"""Weighing by cases. Once the few shared units are fixed, all other parts are independent.

Each node gets a table of its probability for every combination of the shared units below it. A
combination is a bit mask.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

from exact.budget import limit
from exact.numbers.formula import ONE, ZERO, Number, balanced, total
from exact.probability.events.circuit import Count, Event
from exact.probability.events.tallies import accepted_weight
from exact.probability.inference.shared_parts import Region

_MOST_SHARED = 24


class _Table(NamedTuple):
    mask: int
    weights: dict[int, Number]


def _submasks(mask: int) -> list[int]:
    found = [0]
    while mask:
        bit = mask & -mask
        found += [earlier | bit for earlier in found]
        mask ^= bit
    return found


class Cases:
    def __init__(self, region: Region, unit_weight: Callable[[Event], Number]) -> None:
        self._region, self._unit_weight = region, unit_weight
        self._tables: dict[Event, _Table] = {}
        self.cost = sys.maxsize
        if region.linked or len(region.shared) > _MOST_SHARED:
            return
        masks = {unit: 1 << position for position, unit in enumerate(region.shared)}
        self.cost = len(region.events) << len(region.shared)
        for number in region.inner:
            parts, mask = region.circuit.parts[number], 0
            counts = isinstance(region.circuit.nodes[number], Count)
            for part in parts:
                mask |= masks.get(abs(part), 0)
                self.cost += 1 << mask.bit_count()
            self.cost += (5 * len(parts) << mask.bit_count()) * counts
            masks[number] = mask

    @property
    def is_feasible(self) -> bool:
        return self.cost <= 3 * limit("states")

    def weight(self) -> Number:
        region, tables = self._region, self._tables
        priors = []
        for position, unit in enumerate(region.shared):
            bit, chance = 1 << position, self._unit_weight(unit)
            tables[unit] = _Table(bit, {0: ZERO, bit: ONE})
            priors.append(_Table(bit, {0: 1 - chance, bit: chance}))
        for number in region.inner:
            node = region.circuit.nodes[number]
            if isinstance(node, Count):
                tables[number] = self._counted(node)
            else:
                tables[number] = _product(
                    [self._table(part) for part in region.circuit.parts[number]]
                )
        parts = [_product(priors), *map(self._table, region.events)]
        return total(_product(parts).weights.values())

    def _table(self, event: Event) -> _Table:
        table = self._tables.get(abs(event))
        if table is None:
            return _Table(0, {0: self._unit_weight(event)})
        if event > 0:
            return table
        return _Table(table.mask, {case: 1 - weight for case, weight in table.weights.items()})

    def _counted(self, count: Count) -> _Table:
        pairs = [(self._table(restrictor), self._table(scope)) for restrictor, scope in count.pairs]
        mask = 0
        for restrictor, scope in pairs:
            mask |= restrictor.mask | scope.mask
        weights = {}
        for case in _submasks(mask):
            chances = []
            for restrictor, scope in pairs:
                inside = restrictor.weights[case & restrictor.mask]
                both = inside * scope.weights[case & scope.mask]
                chances.append((1 - inside, both, inside - both))
            weights[case] = accepted_weight(count.tally, chances)
        return _Table(mask, weights)


def _product(tables: Sequence[_Table]) -> _Table:
    return balanced(_times, tables) if tables else _Table(0, {0: ONE})


def _times(left: _Table, right: _Table) -> _Table:
    (first, ours), (second, theirs) = left, right
    mask = first | second
    cases = ours if mask == first else theirs if mask == second else _submasks(mask)
    return _Table(mask, {case: ours[case & first] * theirs[case & second] for case in cases})
