"""The counting condition of a quantifier Q(P, R), such as `both > threshold * total`.

`total` counts the individuals with property P, and `both` those among them with R too.
"""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

from exact.errors import ParseError, Place, near_matches, quoted
from exact.syntax import Node

RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
_SPELLINGS = {"≤": "<=", "≥": ">=", "≠": "!=", "==": "="}
_MIRRORED = str.maketrans("<>", "><")
_MONOMIALS = [("both",), ("total",), ("threshold", "total"), ()]


@dataclass(frozen=True)
class Comparison:
    """both·b + total·t + threshold·θ·t + constant, compared with 0."""

    both: Fraction
    total: Fraction
    threshold: Fraction
    constant: Fraction
    relation: str

    @property
    def coefficients(self) -> tuple[Fraction, ...]:
        return self.both, self.total, self.threshold, self.constant

    @cached_property
    def key(self) -> str:
        """What `==` on terms compares. It is the same for `2 * both > total` and its mirror."""
        scale = next(filter(None, self.coefficients), Fraction(1))
        relation = self.relation if scale > 0 else self.relation.translate(_MIRRORED)
        return " ".join([*(str(by / scale) for by in self.coefficients), relation])


@dataclass(frozen=True)
class Connective:
    word: str
    parts: tuple[Condition, ...]

    @cached_property
    def key(self) -> str:
        return f"{self.word}({', '.join(sorted(part.key for part in self.parts))})"


Condition: TypeAlias = Comparison | Connective


def holds(condition: Condition, measure: Callable[[Comparison], Fraction]) -> bool:
    """The truth of a condition, given the value of each comparison's left side."""
    if isinstance(condition, Comparison):
        return RELATIONS[condition.relation](measure(condition), 0)
    results = (holds(part, measure) for part in condition.parts)
    if condition.word == "and":
        return all(results)
    return any(results) == (condition.word == "or")


def comparisons(condition: Condition) -> Iterator[Comparison]:
    if isinstance(condition, Comparison):
        yield condition
    else:
        for part in condition.parts:
            yield from comparisons(part)


def condition_text(condition: Condition) -> str:
    if isinstance(condition, Connective):
        parts = [f"({condition_text(part)})" for part in condition.parts]
        return f"not {parts[0]}" if condition.word == "not" else f" {condition.word} ".join(parts)
    terms = list(zip(condition.coefficients, _MONOMIALS, strict=True))

    def side(sign: int) -> str:
        kept = [(abs(by), names) for by, names in terms if by * sign > 0]
        products = [names if by == 1 and names else (str(by), *names) for by, names in kept]
        return " + ".join(map(" * ".join, products)) or "0"

    return f"{side(1)} {condition.relation} {side(-1)}"


def read_condition(node: Node, place: Place) -> Condition:
    if node.data == "comparison":
        sides, relations = node.children[::2], node.children[1::2]
        links = zip(sides, relations, sides[1:], strict=False)
        chain = tuple(_comparison(*link, place) for link in links)
        return chain[0] if len(chain) == 1 else Connective("and", chain)
    word = {"condition": "or", "conjunct": "and", "denial": "not"}[node.data]
    parts = (part for part in node.children if not isinstance(part, str))
    return Connective(word, tuple(read_condition(part, place) for part in parts))


def _comparison(left: Node, relation: Any, right: Node, place: Place) -> Comparison:
    sums: dict[tuple[str, ...], Fraction] = defaultdict(Fraction)
    for side, amount in ((1, left), (-1, right)):
        signs = ["+", *amount.children[1::2]]
        for sign, summand in zip(signs, amount.children[::2], strict=True):
            names, by = _summand(summand, place)
            sums[names] += by * side * (1 if sign == "+" else -1)
    both, total, threshold, constant = (sums.pop(names, Fraction(0)) for names in _MONOMIALS)
    if sums or (threshold and (both + threshold or total or constant)):
        raise ParseError(
            "a counting condition must be linear in both and total",
            "write both > 2/3 * total for a proportion, or both > threshold * total",
            place.moved(relation.start_pos),
        )
    return Comparison(both, total, threshold, constant, _SPELLINGS.get(relation, str(relation)))


def _summand(node: Node, place: Place) -> tuple[tuple[str, ...], Fraction]:
    names, by, dividing = [], Fraction(1), False
    tokens: list[Any] = node.children
    for token in tokens:
        here = place.moved(token.start_pos)
        if token.type == "COUNT":
            number = Fraction(token.replace(",", ".").rstrip("% ")) / (100 if "%" in token else 1)
            if dividing and not number:
                raise ParseError("division by zero", "divide by another number", here)
            by = by / number if dividing else by * number
        elif token.type == "COUNTED":
            if token.lower() not in ("both", "total", "threshold"):
                hint = near_matches(token, ["both", "total", "threshold"])
                raise ParseError(f"a condition cannot count {quoted(token)}", hint, here)
            names += [token.lower()] + ["divisor"] * dividing
        dividing = token == "/"
    return tuple(sorted(names)), by
