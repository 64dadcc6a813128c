"""A named table as the equations that define it, read off the expression that is computed."""

from __future__ import annotations

import math
import re
from collections import Counter
from typing import Any

from exact.display.labels import label
from exact.display.typeset import escaped, formula_source, symbol_source
from exact.numbers.bridge import result
from exact.tables.distribution import values_of
from exact.tables.nodes import Node, inside_out
from exact.tables.table import Table

Variables = dict[str, str]  # how each axis is written here
_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_USUAL_LETTERS = {"world": "w", "utterance": "u", "context": "C"}
_DEEPEST = 12


def _word(name: str) -> str:
    """A letter or a Greek name as mathematics, with any digits below it; anything else as text."""
    is_letter = re.fullmatch(r"[A-Za-z]([0-9]*|_[A-Za-z0-9]+)", name)
    source = symbol_source(name)
    return source if is_letter or source.startswith("\\") else f"{{{escaped(name)}}}"


def _bracketed(text: str, level: int, needed: int) -> str:
    return text if level >= needed else rf"\left({text}\right)"


def _constant(node: Node) -> Any:
    """The value of an input that has no axes, and otherwise None."""
    if node.operation != "given" or node.axes:
        return None
    codes, values = node.data.coded
    return values[int(codes)]


def _plain(node: Node) -> Node:
    """Without the steps that an equation does not show."""
    while node.operation in ("weights", "reordered") or (node.operation == "at" and not node.data):
        node = node.inputs[0]
    return node


def _parts(node: Node) -> list[Node]:
    return [_plain(part) for part in node.inputs[: 1 if node.operation == "normalised" else None]]


def _conditioned(node: Node) -> list[str]:
    """The axes that a table is normalised over, which stand before the bar."""
    while node.operation == "named":
        (node,) = _parts(node)
    return (
        [name for name in node.axes if name in node.data] if node.operation == "normalised" else []
    )


def _is_input(node: Node) -> bool:
    while node.operation == "named" and not node.data.is_input:
        (node,) = _parts(node)
    return node.operation in ("given", "named")


class _Writer:
    def __init__(self, root: Node) -> None:
        self._order = list(dict.fromkeys(map(_plain, inside_out(root))))
        used = {root}
        for node in reversed(self._order):
            used.update(_parts(node) if node in used and not _is_input(node) else ())
        self._order = [node for node in self._order if node in used]
        axes = {name for node in self._order for name in node.axes}
        short = {name: letter for name, letter in _USUAL_LETTERS.items() if letter not in axes}
        self._letters = {
            name: "a" if name == "Q(w)" and "a" not in axes else _word(short.get(name, name))
            for name in axes
        }
        self._names: dict[Node, str] = {}
        self._choose_names()

    def _choose_names(self) -> None:
        """Users' names; and ours for inputs, inner distributions, and what is shared or deep."""
        uses = Counter(part for node in self._order for part in _parts(node))
        bodies = {_parts(node)[0] for node in self._order if node.operation == "named"}
        taken: dict[tuple[str, frozenset[str]], list[object]] = {}
        depths: dict[Node, int] = {}
        for node in self._order:
            depths[node] = 1 + max((depths.get(part, 0) for part in _parts(node)), default=0)
            stands_alone = node.operation in ("given", "normalised") and node not in bodies
            if node.operation == "named":
                namesakes = taken.setdefault((node.data.text, frozenset(node.axes)), [])
                namesakes += [node.data] * (node.data not in namesakes)
                number = namesakes.index(node.data) + 1
                self._names[node] = _word(node.data.text) + f"^{{({number})}}" * (number > 1)
            elif _constant(node) is None and (
                stands_alone or uses[node] > 1 or depths[node] > _DEEPEST
            ):
                others = taken.setdefault(("", frozenset()), [])
                others.append(node)
                self._names[node] = rf"\mathcal{{T}}_{{{len(others)}}}"
            depths[node] *= node not in self._names

    def equations(self) -> list[str]:
        lines = []
        for node in (node for node in self._order if node in self._names):
            variables = {name: self._letters[name] for name in node.axes}
            body = _parts(node)[0] if node.operation == "named" else node
            if _is_input(node):
                lines += [f"{self._head(node, variables)} & \\quad {escaped('is given')}"] * (
                    node is self._order[-1]
                )
            elif body.operation == "normalised" and (body is node or body not in self._names):
                weights, _ = self._term(_parts(body)[0], variables)
                lines.append(rf"{self._head(node, variables)} &\propto {weights}")
            else:
                write = self._definition if body is node else self._term
                lines.append(f"{self._head(node, variables)} &= {write(body, variables)[0]}")
        return list(dict.fromkeys(lines))

    def _head(self, node: Node, variables: Variables) -> str:
        before = _conditioned(node)
        sides = [
            ", ".join(variables[name] for name in side)
            for side in (before, [n for n in node.axes if n not in before])
            if side
        ]
        return self._names[node] + ("(" + r" \mid ".join(sides) + ")") * bool(sides)

    def _term(self, node: Node, variables: Variables, needed: int = _SUM) -> tuple[str, int]:
        if node in self._names:
            return self._head(node, variables), _ATOM
        text, level = self._definition(node, variables)
        return _bracketed(text, level, needed), max(level, _ATOM * (level < needed))

    def _bound(self, names: Any, variables: Variables) -> tuple[Variables, str]:
        """Variables for these axes, with primes on any that is in use."""
        inner = dict(variables)
        for name in names:
            letter = self._letters[name]
            while letter in variables.values():
                letter += "'"
            inner[name] = letter
        return inner, ", ".join(inner[name] for name in names)

    def _definition(self, node: Node, variables: Variables) -> tuple[str, int]:
        def term(part: Node, needed: int = _SUM, within: Variables = variables) -> str:
            return self._term(part, within, needed)[0]

        parts = _parts(node)
        match node.operation:
            case "given":
                return _number(_constant(node))
            case "times" if _constant(parts[0]) == -1:
                return f"-{term(parts[1], _PRODUCT)}", _SUM
            case "times" if parts[1].operation == "inverse" and parts[1] not in self._names:
                return rf"\frac{{{term(parts[0])}}}{{{term(_parts(parts[1])[0])}}}", _POWER
            case "times":
                return r" \cdot ".join(
                    term(part, _PRODUCT) for part in parts if _constant(part) != 1
                ) or "1", _PRODUCT
            case "plus":
                right = term(parts[1])
                return f"{term(parts[0])} {right if right.startswith('-') else f'+ {right}'}", _SUM
            case "power" if _constant(parts[1]) == 0:
                return rf"\delta\left[{term(parts[0])} \neq 0\right]", _ATOM
            case "power":
                return f"{{{term(parts[0], _ATOM)}}}^{{{term(parts[1])}}}", _POWER
            case "inverse":
                return rf"\frac{{1}}{{{term(parts[0])}}}", _POWER
            case "exp" | "log":
                return rf"\{node.operation}\left({term(parts[0])}\right)", _PRODUCT
            case "sum" | "max":
                inner, names = self._bound(
                    [name for name in parts[0].axes if name in node.data], variables
                )
                return rf"\{node.operation}_{{{names}}} {term(parts[0], _PRODUCT, inner)}", _SUM
            case "grouped":
                inner, names = self._bound(node.data[0], variables)
                below = rf"{names} \,\mapsto\, {variables[node.data[2]]}"
                return rf"\sum_{{{below}}} {term(parts[0], _PRODUCT, inner)}", _SUM
            case "at":
                values = {
                    name: escaped(label(parts[0].axes[name].values[at]))
                    for name, at in node.data.items()
                }
                return self._term(parts[0], variables | values)
        assert node.operation == "renamed"
        outer = {
            f" {name}": letter for name, letter in variables.items()
        }  # their letters stay in use
        return self._term(
            parts[0], outer | {name: variables[node.data.get(name, name)] for name in parts[0].axes}
        )


def _number(value: Any) -> tuple[str, int]:
    if isinstance(value, float):
        return (r"\infty", _ATOM) if value == math.inf else (r"-\infty", _SUM)
    expr = result(value)
    source = formula_source(expr)
    is_simple = expr.is_Symbol or (expr.is_Integer and expr >= 0)
    return source, _SUM if expr.is_Add or source.startswith(
        "-"
    ) else _ATOM if is_simple else _PRODUCT


def equations_of(table: object) -> str | None:
    """The equations that define a table, if it is one and has a name."""
    if not isinstance(table, Table) or (node := values_of(table).node).operation != "named":
        return None
    return "\\begin{aligned}\n" + " \\\\\n".join(_Writer(node).equations()) + "\n\\end{aligned}"
