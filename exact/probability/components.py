"""Splitting things into groups that have nothing in common."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def components(
    items: Sequence[Item], links: Callable[[Item], Iterable[Hashable]]
) -> list[list[Item]]:
    """The smallest groups such that two items with a link in common are together, in order."""
    leaders = list(range(len(items)))

    def leader(position: int) -> int:
        while leaders[position] != position:
            leaders[position] = leaders[leaders[position]]
            position = leaders[position]
        return position

    first: dict[Hashable, int] = {}
    for position, item in enumerate(items):
        for link in links(item):
            if (earlier := first.setdefault(link, position)) != position:
                leaders[leader(position)] = leader(earlier)
    groups: dict[int, list[Item]] = {}
    for position, item in enumerate(items):
        groups.setdefault(leader(position), []).append(item)
    return list(groups.values())
