"""The relations in a claim, with their sides as they were written."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import sympy as sp

from exact.errors import ExactError, quoted
from exact.prover.kernel.terms import RELATIONS

_SPELLINGS = {"=": "==", "≠": "!=", "≥": ">=", "≤": "<="}
TRIPLE_HINT = 'write it as a triple, such as (left, ">", right), which sympy never sees'


class Comparison(NamedTuple):
    """A relation between two sides, which are kept as they were written."""

    left: Any
    operator: str
    right: Any


class Monotone(NamedTuple):
    """The claim that a value never falls (or never rises) as a symbol grows."""

    value: Any
    symbol: sp.Symbol
    rising: bool


def conjuncts(claim: Any) -> list[Any]:
    """The relations in a claim. sympy's own true and false are kept as they are."""
    if isinstance(claim, bool) or getattr(claim, "dtype", None) == "bool":
        hint = f'{TRIPLE_HINT}; a == b compares shapes, unlike (a, "==", b) and sp.Eq(a, b)'
        raise ExactError(f"the claim is Python's {claim}, with nothing left to prove", hint)
    if isinstance(claim, Monotone) or is_decided(claim):
        return [claim]
    if isinstance(claim, sp.Rel):
        return [Comparison(claim.lhs, claim.rel_op, claim.rhs)]
    if isinstance(claim, list | tuple) and len(claim) == 3 and isinstance(claim[1], str):
        operator = _SPELLINGS.get(claim[1].strip(), claim[1].strip())
        if operator not in RELATIONS:
            hint = f"put one of {', '.join(RELATIONS)} between the sides"
            raise ExactError(f"{quoted(claim[1])} is not a relation", hint)
        return [Comparison(claim[0], operator, claim[2])]
    if isinstance(claim, sp.And | list | tuple):
        if not (parts := claim.args if isinstance(claim, sp.And) else claim):
            raise ExactError("there is no claim in this list", "put at least one in it")
        return [relation for part in parts for relation in conjuncts(part)]
    hint = 'write (a, "<", b), a < b or sp.Eq(a, b), and join claims in a list'
    raise ExactError(f"{quoted(claim)} is not a claim that can be proved here", hint)


def is_decided(relation: Any) -> bool:
    """Whether sympy has put its own verdict in the place of a relation."""
    return relation is sp.true or relation is sp.false


def relations_in(claim: Any) -> tuple[Any, ...]:
    """The conjuncts, for a question that has no answer "unknown"."""
    for decided in filter(is_decided, relations := conjuncts(claim)):
        raise ExactError(f"sympy has reduced the claim to {decided}, unchecked", TRIPLE_HINT)
    return tuple(relations)


def one_for_each_name(symbols: Iterable[sp.Symbol]) -> list[sp.Symbol]:
    """The plain `q` of a text or a file is the `q` with assumptions that it stands beside."""
    named: dict[str, sp.Symbol] = {}
    for symbol in sorted(set(symbols), key=str):
        plain = sp.Symbol(name := str(symbol))
        if named.get(name, plain) == plain:
            named[name] = symbol
        elif symbol != plain:
            raise ExactError(f"two different symbols are called {quoted(name)}", "use one of them")
    return list(named.values())
