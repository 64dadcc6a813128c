"""Features such as number, and what a rule asks of them.

A phrase has a set of values. Where it has none of some feature's, any will do.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

Features = frozenset[str]
NONE: Features = frozenset()

# What a rule may say of a daughter besides features. docs/english.md explains each.
MARKS = frozenset({"head", "antecedent", "island", "site", "closed", "gapped", "whole", "gap"})
GAPPED = frozenset({"gapped"})
# A phrase has one of these values only if it says so.
EXPLICIT = frozenset(
    "conjoined disjoined indefinite definite generic pronoun pooled collective".split()
)


class Demands(NamedTuple):
    """What stands in square brackets after a rule's mother, and after each of its categories."""

    mother: Features
    daughters: tuple[Features, ...]

    @property
    def head(self) -> int:
        """The daughter whose features the mother takes over: the first, unless one is marked."""
        return next((at for at, asked in enumerate(self.daughters) if "head" in asked), 0)


class Clash(NamedTuple):
    """A daughter whose values of a feature are not those `wanted` by a sister, or by the rule."""

    feature: str
    daughter: int
    values: Features
    wanted: Features
    sister: int | None = None


def combined(
    demands: Demands, daughters: Sequence[Features], table: Mapping[str, Features]
) -> tuple[Features, list[Clash]]:
    """The features of a rule's mother, and whatever clashes among its daughters."""
    clashes: list[Clash] = []
    mother = daughters[demands.head] - GAPPED if daughters else NONE
    for feature, every in table.items():
        shared, source = NONE, None
        for position, (asked, own) in enumerate(zip(demands.daughters, daughters)):
            values, wanted = own & every, asked & every
            if wanted and not values & wanted and (values or wanted <= EXPLICIT):
                clashes.append(Clash(feature, position, values, wanted))
            elif feature in asked and (values := common(values, wanted)):
                if not common(shared, values):
                    clashes.append(Clash(feature, position, values, shared, source))
                else:
                    shared, source = common(shared, values), position
        if given := demands.mother & every or shared:
            mother = mother - every | given
    return mother | _gap(demands, daughters, clashes), clashes


def common(one: Features, other: Features) -> Features:
    """The values that both allow."""
    return one & other if one and other else one or other


def _gap(demands: Demands, daughters: Sequence[Features], clashes: list[Clash]) -> Features:
    """A missing object is passed up until a rule binds it. Conjuncts must miss theirs together."""
    gaps = [own & GAPPED for own in daughters]
    passed = demands.mother & GAPPED
    for position, (asked, gap) in enumerate(zip(demands.daughters, gaps)):
        if "gapped" in asked:
            fits = bool(gap)
        elif "gap" in asked:
            fits, passed = gap == gaps[0], gap
        else:
            fits, passed = not (gap and (passed or "whole" in asked)), passed or gap
        if not fits:
            lacking = 0 if "gap" in asked and not gap else position
            clashes.append(Clash("gap", lacking, gaps[lacking], GAPPED - gaps[lacking]))
    return passed
