"""Monotonicity in one parameter."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import sympy as sp

from exact.budget import depth_guarded
from exact.errors import (
    ExactError,
    LimitError,
    UndefinedError,
    UnknownNameError,
    near_matches,
    quoted,
)
from exact.numbers.bridge import to_number
from exact.numbers.formula import symbols_in
from exact.numbers.substitution import require_symbol
from exact.prover.claims import Monotone, one_for_each_name
from exact.prover.kernel.terms import Refused
from exact.prover.proving import SECONDS, prove
from exact.prover.translation import Translation
from exact.prover.verdict import Verdict

_DIRECTIONS = {"increasing": True, "decreasing": False}


def symbol_called(name: object, symbols: Sequence[sp.Symbol]) -> sp.Symbol:
    require_symbol(name)
    for symbol in symbols:
        if str(symbol) == str(name):
            return symbol
    hint = near_matches(name, symbols) or "pass a formula that has it"
    raise UnknownNameError(f"there is no symbol {quoted(name)} here", hint)


@depth_guarded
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
    if direction not in list(_DIRECTIONS):
        raise UnknownNameError(
            f"unknown direction {quoted(direction)}", near_matches(direction, _DIRECTIONS)
        )
    left, translation = symbols_in(to_number(value)), Translation()
    with suppress(LimitError, Refused, UndefinedError):  # which `prove` gives as its reason
        translation.side(value)  # it keeps the symbols that cancel
    variable = symbol_called(symbol, one_for_each_name([*left, *translation.symbols]))
    if variable.is_integer:
        raise ExactError(
            f"{variable} is an integer, so there is no derivative",
            "compare the values at n and n + 1",
        )
    return prove(Monotone(value, variable, _DIRECTIONS[direction]), where, seconds=seconds)
