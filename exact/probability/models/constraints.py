"""What a model's postulates come to for its own objects: formulas over its judgements.

A formula is a number that names a node, and its negative is its denial. 1 is true.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from exact.errors import ModelError
from exact.probability.judgements import Key
from exact.probability.models.statements import Conditions, Row, Rule
from exact.ttr.counting import Condition
from exact.ttr.terms import Name


class _Supplied(Name):
    """A name that no file can spell."""


# The witness that a postulate supplies. Any situation stands for it, as for a quantified ptype.
ANY_SITUATION = _Supplied("any situation")


class BrokenRuleError(ModelError):
    """Judgements that a postulate or an exclusive group does not allow."""


class Holds(NamedTuple):
    key: Key


class AllOf(NamedTuple):
    parts: tuple[int, ...]


class Counted(NamedTuple):
    pairs: list[tuple[int, int]]
    condition: Condition
    threshold: Fraction


class Breach(NamedTuple):
    """A way for a rule to fail. `sources` lists that rule, and then the lines that lead to it."""

    formula: int
    sources: Callable[[], list[Row | Rule]]


@dataclass
class Constraints:
    nodes: dict[int, Holds | AllOf | Counted] = field(default_factory=dict)
    derived: dict[Key, int] = field(default_factory=dict)  # it holds just when the formula does
    breaches: dict[Key, list[Breach]] = field(default_factory=dict)  # it must prevent these
    unstated: set[tuple[Key, Conditions]] = field(default_factory=set)  # rows that no line gives

    def keys(self) -> list[Key]:
        return [*self.derived, *self.breaches]
