"""Judgements, and the Austinian propositions that record them."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import sympy as sp

from exact.budget import guarded_methods
from exact.errors import ExactError, quoted
from exact.numbers.bridge import result
from exact.numbers.side_conditions import SideConditions
from exact.shown import Shown
from exact.text import cleaned
from exact.ttr.notation.declarations import bare_signature
from exact.ttr.operations import as_term
from exact.ttr.terms import TYPE, Name, Path, Term

Key = tuple[Term, Term]  # an object, and a basic type or ptype


@guarded_methods
class Judgement(NamedTuple):
    """`object : type`, or its failing. With None for the object: the type has a witness.

    >>> Model({"a : A": 0.2}).p(Judgement("a", "A", holds=False))
    4/5
    """

    object: Any
    type: Any
    holds: bool = True

    def __str__(self) -> str:
        if self.object is None:
            return str(self.type) if self.holds else f"¬({self.type})"
        return f"{'' if self.holds else 'not '}{self.object} : {self.type}"

    def __repr__(self) -> str:
        return str(self)


class Compound(NamedTuple):
    """That all of some claims hold, or with `is_join` that one does; or the failing of that."""

    parts: tuple[Claim, ...]
    is_join: bool
    holds: bool = True

    def __str__(self) -> str:
        text = (" or " if self.is_join else " and ").join(f"({part})" for part in self.parts)
        return text if self.holds else f"not ({text})"


Claim: TypeAlias = Judgement | Compound


def judgements_in(claims: Iterable[Claim]) -> Iterator[Judgement]:
    for claim in claims:
        yield from judgements_in(claim.parts) if isinstance(claim, Compound) else [claim]


@guarded_methods
@dataclass(frozen=True, repr=False, init=False)
class Proposition(Shown):
    """An Austinian proposition (CDLL §3.1); with a `prob`, a probabilistic one (§3.2).

    It takes its parts as a history's row does, and keeps them as terms and an exact number.

    >>> History([Proposition("s1", "smile(kim)", 0.7)]).count("smile(kim)")
    7/10
    """

    sit: Term
    sit_type: Term
    prob: sp.Expr | None = None

    def __init__(self, sit: Term | str, sit_type: Term | str, prob: object = None) -> None:
        if not isinstance(sit_type, Term):
            sit_type = as_term(sit_type, bare_signature(), TYPE)
        if prob is not None and not _is_exact(prob):
            prob = result(SideConditions().probability(prob, lambda: "the probability"))
        self.__dict__.update(sit=_situation(sit), sit_type=sit_type, prob=prob)

    def __iter__(self) -> Iterator[Any]:
        return iter((self.sit, self.sit_type, self.prob))


def _is_exact(prob: object) -> bool:
    if isinstance(prob, sp.Rational):
        return bool(0 <= prob.p <= prob.q)
    return isinstance(prob, sp.Expr) and not prob.is_Number and not prob.has(sp.Float)


def _situation(value: object) -> Term:
    """Text is a name, unless it is the notation of a record, a function, a list or a path."""
    if isinstance(value, Term):
        return value
    if not isinstance(value, str | numbers.Integral) or not (text := cleaned(str(value)).strip()):
        hint = "give a name, such as 's1', or a record"
        raise ExactError(f"{quoted(value)} is not a situation", hint)
    if text[0] in '[{⟨<("':
        return as_term(text, bare_signature(), role="object")
    if "." in text:
        with suppress(ExactError):
            path = as_term(text, bare_signature(), role="object")
            if isinstance(path, Path) and str(path) == text:
                return path
    return Name(text)
