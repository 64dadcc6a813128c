"""The cells of an input. Plain numbers stay floats until their exact values are wanted."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from typing import TypeAlias

import numpy as np
import sympy as sp
from flint import fmpq

from exact.errors import UndefinedError
from exact.numbers.algebra.rewriting import at_point, derivative
from exact.numbers.bridge import to_number
from exact.numbers.enclosures import ROUGH, ball_sign, enclosures
from exact.numbers.formula import ZERO, Formula, Number, symbols_in
from exact.numbers.powers import LOG_ZERO, extended_log
from exact.numbers.signs import sign
from exact.numbers.substitution import substituted
from exact.tables.cells import Array
from exact.tables.sieve import may_have_residue

Extended: TypeAlias = "Number | float"  # the only floats are ±∞


def log_zero_weight(value: Extended) -> Number:
    """The k in a formula that is k · log 0 plus something finite."""
    if not isinstance(value, Formula) or not value.has_log_zero:
        return ZERO
    weight = derivative(value, LOG_ZERO.expr)
    if isinstance(weight, Formula) and weight.has_log_zero:
        hint = "write listener.log(w) for a log-probability, and only add it up or scale it"
        raise UndefinedError("this is not linear in log 0", hint)
    return weight


def extended(value: Number) -> Extended:
    """A multiple of log 0 as the infinity that it is, once its sign is fixed."""
    if not isinstance(value, Formula) or not value.has_log_zero:
        return value
    weight = log_zero_weight(value)
    if symbols_in(weight):
        return value
    side = sign(weight)
    return -side * math.inf if side else at_point(value, {LOG_ZERO.expr: ZERO})


class Given:
    """`array` has floats; or, if there are `values`, the position of each cell's value."""

    def __init__(
        self, array: Array, values: list[Extended] | None = None, checked: bool = False
    ) -> None:
        self.array, self.values = array, values
        self._checked = checked  # side conditions keep its formulas from being negative

    @cached_property
    def symbols(self) -> frozenset[sp.Symbol]:
        formulas = [value for value in self.values or () if isinstance(value, Formula)]
        return frozenset(symbols_in(*formulas)) - {LOG_ZERO.expr}

    @cached_property
    def _signs(self) -> set[int | None]:
        if self.values is None:
            return {1 if self.array.min() >= 0 and self.array.max() < math.inf else -1}
        formulas = [value for value in self.values if isinstance(value, Formula)]
        others = [value for value in self.values if not isinstance(value, Formula)]
        if any(value < 0 or isinstance(value, float) for value in others) or any(
            one.has_log_zero for one in formulas
        ):
            return {-1}
        doubtful = [one for one in formulas if not one.positive]
        constants = [one for one in doubtful if one.constant]
        bits = ROUGH if any(one.lazy for one in constants) else 64
        return {
            *map(ball_sign, enclosures(constants, bits)),
            *(sign(one) for one in doubtful if not one.constant),
        }

    @property
    def nonnegative(self) -> bool:
        return -1 not in self._signs and (self._checked or None not in self._signs)

    @property
    def may_be_weights(self) -> bool:
        return bool(self.symbols) and -1 not in self._signs

    @cached_property
    def coded(self) -> tuple[Array, list[Extended]]:
        if self.values is not None:
            return self.array, self.values
        distinct, codes = np.unique(self.array, return_inverse=True)
        doubtful = may_have_residue(distinct).tolist() if len(distinct) > 8 else [True] * 8
        values = list(map(_exact, distinct.tolist(), doubtful))
        return codes.reshape(self.array.shape), values

    @staticmethod
    def substituted(
        inputs: Sequence[Given], values: Mapping[sp.Symbol, Number]
    ) -> dict[Given, Given]:
        """All at once, so that what their formulas share is worked out once."""
        formulas = [value for one in inputs for value in one.coded[1] if isinstance(value, Formula)]
        new = dict(zip(formulas, map(extended, substituted(formulas, values, extended_log))))
        return {
            one: Given(
                one.array,
                [new[v] if isinstance(v, Formula) else v for v in one.coded[1]],
                one._checked,
            )
            for one in inputs
        }


def _exact(value: float, is_doubtful: bool) -> Extended:
    if math.isinf(value):
        return value
    return to_number(value) if is_doubtful else fmpq(*Decimal(repr(value)).as_integer_ratio())
