"""Orders in which a decision diagram may take the units and variables of a region."""

from __future__ import annotations

import heapq
from collections import Counter
from typing import TypeAlias

from exact.probability.events.circuit import Event, Leaf
from exact.probability.inference.shared_parts import Region
from exact.probability.models.network import Variable

Step: TypeAlias = Event | Variable
_NARROW = 6


def orders(region: Region) -> list[list[Step]]:
    """Left to right, which puts what is shared first; and with close neighbours kept together."""
    units = set(region.units)
    ends = [
        number
        for number in region.walk
        if number in units or (number in region.inner and not region.circuit.parts[number])
    ]
    found = [_with_ancestors(region, order) for order in (ends, _clustered(region, ends))]
    return found[:1] if found[0] == found[1] else found


def _clustered(region: Region, ends: list[Event]) -> list[Event]:
    """Join the parts of the smallest nodes first."""
    sizes = dict.fromkeys(ends, 1)
    clusters = {number: [number] for number in ends}
    member = {number: number for number in ends}
    joints = [number for number in region.inner if number not in sizes]
    for number in joints:
        sizes[number] = sum(sizes[abs(part)] for part in region.circuit.parts[number])
    groups = [(n, region.circuit.parts[n]) for n in sorted(joints, key=sizes.__getitem__)]
    for number, parts in [*groups, (0, region.events)]:
        member[number] = member[abs(parts[0])]
        joined = clusters[member[number]]
        for part in parts:
            if (other := clusters[member[abs(part)]]) is not joined:
                if len(other) > len(joined):
                    joined, other = other, joined
                joined += other
                clusters.update(dict.fromkeys(other, joined))
    return clusters[member[0]]


def _with_ancestors(region: Region, ends: list[Event]) -> list[Step]:
    steps: dict[Step, None] = {}
    for number in ends:
        node = region.circuit.nodes[number]
        if isinstance(node, Leaf) and node.variable in region.linked:
            for variable in region.ancestry.parents_first(node.variable, steps):  # type: ignore[arg-type]
                steps[variable] = None
        else:
            steps[number] = None
    order = list(steps)
    if _width(region, order) <= _NARROW:
        return order
    return min(order, _thrifty(region, order), key=lambda candidate: _width(region, candidate))


def _parents(region: Region, step: Step) -> list[Variable]:
    return region.ancestry.parents(step) if isinstance(step, Variable) else []


def last_uses(region: Region, order: list[Step]) -> dict[Variable, int]:
    """For each parent, the position of its last child."""
    return {parent: at for at, step in enumerate(order) for parent in _parents(region, step)}


def _width(region: Region, order: list[Step]) -> int:
    """The most variables whose values must be remembered at one time."""
    last = last_uses(region, order)
    ending = Counter(last.values())
    live = widest = 0
    for position, step in enumerate(order):
        live += (step in last) - ending[position]
        widest = max(widest, live)
    return widest


def _thrifty(region: Region, order: list[Step]) -> list[Step]:
    """Take next whatever lets the most be forgotten, and of those the longest waiting."""
    rank = {step: position for position, step in enumerate(order)}
    children: dict[Step, set[Step]] = {step: set() for step in order}
    for step in order:
        for parent in _parents(region, step):
            children[parent].add(step)
    waiting = {step: len(_parents(region, step)) for step in order}
    placed: dict[Step, None] = {}
    ready: list[tuple[int, int, int]] = []

    def offer(step: Step) -> None:
        parents = _parents(region, step)
        growth = bool(children[step]) - sum(len(children[parent]) == 1 for parent in parents)
        heapq.heappush(ready, (growth if parents else 2, len(placed), rank[step]))

    for step in order:
        if not waiting[step]:
            offer(step)
    while ready:
        if (step := order[heapq.heappop(ready)[2]]) in placed:
            continue
        placed[step] = None
        for parent in _parents(region, step):
            children[parent].remove(step)
            if len(children[parent]) == 1 and not waiting[only := next(iter(children[parent]))]:
                offer(only)
        for child in sorted(children[step], key=rank.__getitem__):
            waiting[child] -= 1
            if not waiting[child]:
                offer(child)
    return list(placed)
