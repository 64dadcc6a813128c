"""Judgements, and the Austinian propositions that record them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy as sp

from exact.shown import Shown
from exact.ttr.terms import Term

Key = tuple[Term, Term]  # an object, and a basic type or ptype


class Judgement(NamedTuple):
    """`object : type`, or its failing. With None for the object: the type has a witness."""

    object: Any
    type: Any
    holds: bool = True

    def __str__(self) -> str:
        if self.object is None:
            return str(self.type) if self.holds else f"¬({self.type})"
        return f"{'' if self.holds else 'not '}{self.object} : {self.type}"

    def __repr__(self) -> str:
        return str(self)


@dataclass(frozen=True, repr=False)
class Proposition(Shown):
    """An Austinian proposition (CDLL §3.1); with a `prob`, a probabilistic one (§3.2)."""

    sit: Term
    sit_type: Term
    prob: sp.Expr | None = None

    def __iter__(self) -> Iterator[Any]:
        return iter((self.sit, self.sit_type, self.prob))
