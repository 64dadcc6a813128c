"""A table as an expression. Building one checks its axes, and computes nothing."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
import sympy as sp

from exact.errors import ExactError, LimitError, quoted
from exact.numbers.formula import Number
from exact.tables.axes import Axis
from exact.tables.cells import Array
from exact.tables.given import Given

Operation: TypeAlias = Literal[
    "given", "times", "plus", "power", "exp", "log", "inverse", "sum", "max", "grouped",
    "weights", "normalised", "at", "renamed", "reordered", "named",
]  # fmt: skip
REARRANGING = ("at", "renamed", "reordered", "named")  # these leave each cell as it is
_MOST_AXES = 30  # numpy has room for 32, and fitting needs one


class Node:
    """An operation on its inputs. `known` holds what evaluators have found for it."""

    __slots__ = ("axes", "data", "inputs", "known", "nonnegative", "operation", "symbols")

    def __init__(
        self, operation: Operation, inputs: Sequence[Node], axes: dict[str, Axis], data: Any = None
    ) -> None:
        if len(axes) > _MOST_AXES:
            raise LimitError(f"a table has at most {_MOST_AXES} axes", "sum some out sooner")
        self.operation, self.inputs, self.axes, self.data = operation, tuple(inputs), axes, data
        self.known: dict[Any, Any] = {}
        self.symbols: frozenset[sp.Symbol] = (
            data.symbols
            if operation == "given"
            else frozenset().union(*(node.symbols for node in inputs))
        )
        self.nonnegative: bool  # and finite, for all values of the symbols that are allowed
        match operation:
            case "given":
                self.nonnegative = data.nonnegative
            case "exp" | "weights":
                self.nonnegative = True
            case "power":
                self.nonnegative = inputs[0].nonnegative
            case _:
                self.nonnegative = operation != "log" and all(node.nonnegative for node in inputs)

    @property
    def size(self) -> int:
        return math.prod(map(len, self.axes.values()))

    def with_inputs(self, inputs: Sequence[Node]) -> Node:
        return Node(self.operation, inputs, self.axes, self.data)

    def __reduce__(self) -> tuple[Any, ...]:
        order = {node: position for position, node in enumerate(inside_out(self))}
        steps = [(n.operation, [order[part] for part in n.inputs], n.axes, n.data) for n in order]
        return _from_steps, (steps,)  # flat, since pickle would recurse through a deep tower


def _from_steps(steps: list[Any]) -> Node:
    made: list[Node] = []
    for operation, inputs, axes, data in steps:
        made.append(Node(operation, [made[position] for position in inputs], axes, data))
    return made[-1]


def inside_out(root: Node, enter: Callable[[Node], object] = lambda node: True) -> Iterator[Node]:
    """Each node to `enter`, after its inputs. It does not recurse."""
    seen, stack = set(), [(root, False)]
    while stack:
        node, ready = stack.pop()
        if ready:
            yield node
        elif node not in seen and enter(node):
            seen.add(node)
            stack += [(node, True), *((part, False) for part in node.inputs)]


@dataclass(frozen=True, eq=False)
class Name:
    """Two tables may have one text for a name, and copies of one table have the same `Name`."""

    text: str
    is_input: bool = False


def slice_text(node: Node) -> str:
    """Which slice a table is, for a message."""
    parts = []
    while node.operation in REARRANGING:
        axes = node.inputs[0].axes
        if node.operation == "at":
            parts += [f"{name}={quoted(axes[name].values[at])}" for name, at in node.data.items()]
        (node,) = node.inputs
    return f" at {', '.join(parts)}" if parts else ""


def given(cells: Given, axes: dict[str, Axis]) -> Node:
    return Node("given", (), axes, cells)


def combined(operation: Operation, left: Node, right: Node) -> Node:
    for name in left.axes.keys() & right.axes.keys():
        if order := left.axes[name].order_of(right.axes[name], name):
            right = taken(right, name, order, left.axes[name])
    return Node(operation, (left, right), {**left.axes, **right.axes, **left.axes})


def taken(node: Node, name: str, positions: Sequence[int], axis: Axis) -> Node:
    """The table along a new axis of the same name, whose values are at these positions."""
    return Node("reordered", (node,), {**node.axes, name: axis}, (name, positions))


def applied(operation: Operation, node: Node, data: Any = None) -> Node:
    return Node(operation, (node,), node.axes, data)


def _without(node: Node, names: Collection[str]) -> dict[str, Axis]:
    return {name: axis for name, axis in node.axes.items() if name not in names}


def reduced(operation: Operation, node: Node, names: Collection[str]) -> Node:
    return Node(operation, (node,), _without(node, names), frozenset(names)) if names else node


def grouped(node: Node, names: Sequence[str], groups: Array, new: str, axis: Axis) -> Node:
    """Sums along a new axis. `groups` says where on it each cell of `names` goes; -1 is nowhere."""
    return Node(
        "grouped", (node,), {**_without(node, names), new: axis}, (tuple(names), groups, new)
    )


def at(node: Node, pins: dict[str, int]) -> Node:
    return Node("at", (node,), _without(node, pins), pins) if pins else node


def ordered(node: Node, names: Sequence[str]) -> Node:
    return Node("at", (node,), {name: node.axes[name] for name in names}, {})


def renamed(node: Node, names: Mapping[str, str]) -> Node:
    axes = {names.get(name, name): axis for name, axis in node.axes.items()}
    if len(axes) < len(node.axes):
        twice = next(
            new for new in names.values() if [names.get(n, n) for n in node.axes].count(new) > 1
        )
        raise ExactError(f"two axes would be called {quoted(twice)}", "choose a name that is free")
    return Node("renamed", (node,), axes, dict(names))


def normalised(node: Node, names: Collection[str]) -> Node:
    """Each row over its sum. The inverse is lenient: a row of zeros stays zeros."""
    weights = as_weights(node)
    inverse = applied("inverse", reduced("sum", weights, names), "lenient")
    return Node("normalised", (weights, inverse), node.axes, frozenset(names))


def as_weights(node: Node) -> Node:
    """The table, checked not to be negative. Of a product, each symbolic input is checked alone."""
    if node.nonnegative:
        return node
    doubtful = list(inside_out(node, lambda part: not part.nonnegative))
    if not all(
        part.operation in ("times", *REARRANGING)
        or (part.operation == "given" and part.data.may_be_weights)
        for part in doubtful
    ):
        return applied("weights", node)
    return _rebuilt(doubtful, lambda leaf: applied("weights", leaf))


def unnormalised(root: Node) -> Node:
    """A multiple of the table, without a last division that is the same in all its cells."""
    node, varying, above = root, set(root.axes), []
    while node.operation in ("sum", *REARRANGING):
        if node.operation == "renamed":
            varying = {name for name in node.inputs[0].axes if node.data.get(name, name) in varying}
        varying |= node.data if node.operation == "sum" else set()
        above.append(node)
        (node,) = node.inputs
    if node.operation != "normalised" or not varying <= node.data:
        return root
    node = node.inputs[0]
    for step in reversed(above):
        node = step.with_inputs([node])
    return node


def levelled(root: Node) -> Node:
    """A table with the same zeros, and x**0 for each weight x**α, which could underflow."""

    def is_of_weights(node: Node) -> bool:
        is_new = "levelled" not in node.known and node.operation != "exp"
        return is_new and node.nonnegative and all(part.nonnegative for part in node.inputs)

    for node in inside_out(root, is_of_weights):
        inputs = [part.known.get("levelled", part) for part in node.inputs]
        if node.operation == "power":
            inputs[1] = combined("times", given(Given(np.zeros(())), {}), inputs[1])
        if tuple(inputs) != node.inputs:
            node.known["levelled"] = node.with_inputs(inputs)
    found: Node = root.known.get("levelled", root)
    return found


def _rebuilt(nodes: list[Node], new_leaf: Callable[[Node], Node], differs: bool = False) -> Node:
    made: dict[Node, Node] = {}
    for node in nodes:
        inputs = [made.get(part, part) for part in node.inputs]
        made[node] = node.with_inputs(inputs) if inputs else new_leaf(node)
        if differs and node.operation == "named":
            made[node].data = replace(node.data)
    return made[nodes[-1]]


def substituted(root: Node, values: Mapping[sp.Symbol, Number]) -> Node:
    """The same expression, over inputs that have these values put in."""
    affected = list(inside_out(root, lambda node: node.symbols & values.keys()))
    if not affected:
        return root
    inputs = Given.substituted([node.data for node in affected if not node.inputs], values)
    return _rebuilt(affected, lambda leaf: given(inputs[leaf.data], leaf.axes), True)
