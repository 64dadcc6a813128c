"""The order of work, which every evaluator shares.

A slice is pushed down to the inputs. A product that would be larger than all its factors stays a
list of them, so that a sum over it can be taken a pair at a time, and is never laid out whole.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Collection, Hashable
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from exact.errors import ModelError, UndefinedError
from exact.progress import progress
from exact.tables.axes import cell_text
from exact.tables.cells import Array, BadCell, Cells, Names
from exact.tables.given import Given
from exact.tables.nodes import Node

Found = TypeVar("Found", bound=Cells)
Pins = dict[str, int]
_SMALL = 50_000


class Evaluator(Protocol[Found]):
    def memory(self, node: Node) -> dict[Any, Any]:
        """Where this evaluator keeps what it has found for a node."""

    def read(self, cells: Given, axes: Names) -> Found: ...
    def times(self, left: Found, right: Found) -> Found: ...
    def sum_of_products(self, left: Found, right: Found, summed: Collection[Hashable]) -> Found: ...
    def plus(self, left: Found, right: Found) -> Found: ...
    def power(self, base: Found, exponent: Found) -> Found: ...
    def inverse(self, cells: Found, lenient: bool) -> Found: ...
    def exp(self, cells: Found) -> Found: ...
    def log(self, cells: Found) -> Found: ...
    def weights(self, cells: Found) -> Found: ...
    def max(self, cells: Found, names: Collection[Hashable]) -> Found: ...
    def grouped(
        self, cells: Found, names: Names, groups: Array, new: str, length: int
    ) -> Found: ...


@dataclass
class _Factors(Generic[Found]):
    """A product, still to be summed over its `hidden` axes."""

    parts: list[Found]
    hidden: frozenset[Hashable] = frozenset()

    def apart(self, names: Collection[Hashable] = ()) -> _Factors[Found]:
        """The same, with these axes hidden too, and under names that nothing else has."""
        fresh = {name: object() for name in (*self.hidden, *names)}
        parts = [part.renamed(fresh) for part in self.parts] if fresh else self.parts
        return _Factors(parts, frozenset(fresh.values()))

    @property
    def is_compact(self) -> bool:
        size = _size(self.parts, self.hidden)
        return size <= _SMALL or size <= max(part.array.size for part in self.parts)


def _size(parts: Collection[Cells], without: Collection[Hashable]) -> int:
    lengths = {name: n for part in parts for name, n in zip(part.axes, part.array.shape)}
    return math.prod(n for name, n in lengths.items() if name not in without)


def evaluated(root: Node, evaluator: Evaluator[Found]) -> Found:
    plan = _Plan(evaluator)
    with progress(lambda: f"{plan.steps:,} steps"):
        return plan.run(root)


def _needs(node: Node, pins: Pins) -> list[tuple[Node, Pins]]:
    match node.operation:
        case "at":
            pins = {**pins, **node.data}
        case "renamed":
            old = {new: name for name, new in node.data.items()}
            pins = {old.get(name, name): position for name, position in pins.items()}
        case "reordered" if (name := node.data[0]) in pins:
            pins = {**pins, name: node.data[1][pins[name]]}
        case "grouped":
            pins = {name: position for name, position in pins.items() if name != node.data[2]}
    return [
        (part, {name: at for name, at in pins.items() if name in part.axes}) for part in node.inputs
    ]


class _Plan(Generic[Found]):
    def __init__(self, evaluator: Evaluator[Found]) -> None:
        self._evaluator, self.steps = evaluator, 0
        self._large_slices: dict[Any, _Factors[Found]] = {}  # not worth their memory afterwards

    def run(self, root: Node) -> Found:
        stack: list[tuple[Node, Pins]] = [] if self._known(root, {}) else [(root, {})]
        while stack:
            node, pins = stack[-1]
            if pins and not node.inputs:  # an input is read once, whole
                stack[-1] = node, {}
                continue
            needs = _needs(node, pins)
            inputs = [self._known(*need) for need in needs]
            if missing := [need for need, found in zip(needs, inputs) if found is None]:
                # The wider need goes first: the other may then be a slice of what it has found.
                stack.append(min(missing, key=lambda need: len(need[1])))
                continue
            try:
                found = self._step(node, pins, [one for one in inputs if one])
                if found.is_compact or node is root:
                    self._whole(found)
            except BadCell as bad:
                kind = ModelError if node.operation == "weights" else UndefinedError
                cell = cell_text(node.axes, {**pins, **bad.positions})
                raise kind(f"{cell} {bad.problem}", bad.hint) from None
            key = frozenset(pins.items())
            if pins and any(part.array.size > _SMALL for part in found.parts):
                self._large_slices[node, key] = found
            else:
                self._evaluator.memory(node)[key] = found
            self.steps += 1
            stack.pop()
        result = self._known(root, {})
        assert result
        return self._whole(result)

    def _known(self, node: Node, pins: Pins) -> _Factors[Found] | None:
        memory, key = self._evaluator.memory(node), frozenset(pins.items())
        if found := memory.get(key) or self._large_slices.get((node, key)):
            return found
        for wider in [frozenset(), *(key - {pin} for pin in key)] if pins else ():
            if found := memory.get(wider) or self._large_slices.get((node, wider)):
                return _Factors([part.at(pins) for part in found.parts], found.hidden)
        return None

    def _step(self, node: Node, pins: Pins, inputs: list[_Factors[Found]]) -> _Factors[Found]:
        evaluator = self._evaluator
        match node.operation, inputs:
            case "given", _:
                return _Factors([evaluator.read(node.data, tuple(node.axes))])
            case "times" | "normalised", _:
                left, right = (one.apart() for one in inputs)
                return _Factors(left.parts + right.parts, left.hidden | right.hidden)
            case "sum", [one]:
                return one.apart(node.data)
            case "renamed", [one]:
                return _Factors([part.renamed(node.data) for part in one.parts], one.hidden)
            case "at" | "named", [one]:
                return one
            case "weights", [one] if node.inputs[0].nonnegative and not node.symbols:
                return one
            case "reordered", [one]:
                name, order = node.data
                return _Factors(
                    [p.taken(name, order) if name in p.axes else p for p in one.parts], one.hidden
                )
            case "power", [base, exponent] if len(base.parts) > 1 and _splits(node, base):
                whole = self._whole(exponent)
                return _Factors([evaluator.power(part, whole) for part in base.parts])
        first, *rest = map(self._whole, inputs)
        match node.operation:
            case "inverse":
                found = evaluator.inverse(first, node.data == "lenient")
            case "max":
                found = evaluator.max(first, node.data)
            case "grouped":
                names, groups, new = node.data
                found = evaluator.grouped(first, names, groups, new, len(node.axes[new])).at(pins)
            case operation:
                found = getattr(evaluator, operation)(first, *rest)
        return _Factors([found])

    def _whole(self, factors: _Factors[Found]) -> Found:
        """Multiply out, each time taking the pair that leaves the fewest cells."""
        parts, hidden, evaluator = list(factors.parts), factors.hidden, self._evaluator

        def closed(*some: Found) -> list[Hashable]:
            """The hidden axes that no other factor has."""
            others = {
                name for part in parts if not any(part is one for one in some) for name in part.axes
            }
            return [name for name in some[0].axes if name in hidden and name not in others]

        def growth(pair: tuple[int, int]) -> int:
            left, right = parts[pair[0]], parts[pair[1]]
            return _size((left, right), closed(left, right)) - left.array.size - right.array.size

        for position, part in enumerate(parts if hidden else ()):
            if alone := tuple(closed(part)):
                ones = Given(np.ones([part.lengths[name] for name in alone]))
                parts[position] = evaluator.sum_of_products(
                    part, evaluator.read(ones, alone), alone
                )
        while len(parts) > 1:
            pairs = list(itertools.combinations(range(len(parts)), 2))
            first, second = min(pairs, key=growth) if len(pairs) > 1 else pairs[0]
            left, right = parts[first], parts[second]
            summed = closed(left, right) if hidden else None
            parts[first] = (
                evaluator.sum_of_products(left, right, summed)
                if summed
                else evaluator.times(left, right)
            )
            del parts[second]
        factors.parts, factors.hidden = parts, frozenset()
        return parts[0]


def _splits(power: Node, base: _Factors[Any]) -> bool:
    """Whether (a · b)**x may be taken as a**x · b**x."""
    return power.nonnegative and not base.hidden and not power.inputs[1].axes
