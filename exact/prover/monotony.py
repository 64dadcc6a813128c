"""Monotonicity in one parameter."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import sympy as sp

from exact.errors import ExactError, UnknownNameError, near_matches, quoted
from exact.prover.claims import Monotone, one_for_each_name, side_of
from exact.prover.proving import SECONDS, prove
from exact.prover.verdict import Verdict

_DIRECTIONS = {"increasing": True, "decreasing": False}


def symbol_called(name: object, symbols: Sequence[sp.Symbol]) -> sp.Symbol:
    for symbol in symbols:
        if str(symbol) == str(name):
            return symbol
    raise UnknownNameError(f"there is no symbol {quoted(name)} here", near_matches(name, symbols))


def monotone(
    value: object,
    symbol: sp.Symbol | str,
    where: Mapping[Any, Any] | None = None,
    direction: str = "increasing",
    *,
    seconds: float = SECONDS,
) -> Verdict:
    """Prove that a value never falls (or never rises) as a symbol grows, by its derivative's sign.

    A counterexample is a point at which the derivative has the other sign.

    >>> monotone("2^alpha / (2^alpha + 1)", "alpha").status
    'proved'
    """
    if direction not in _DIRECTIONS:
        raise UnknownNameError(
            f"unknown direction {quoted(direction)}", near_matches(direction, _DIRECTIONS)
        )
    variable = symbol_called(symbol, one_for_each_name(side_of(value).symbols))
    if variable.is_integer:
        raise ExactError(
            f"{variable} is an integer, so there is no derivative",
            "compare the values at n and n + 1",
        )
    return prove(Monotone(value, variable, _DIRECTIONS[direction]), where, seconds=seconds)
