"""Formulas that carry what they assume, so that `substitute` gives the model's own answer.

After cancelling, p/p is 1, and nothing in it says that the model fails at p = 0. A carrier is that
short formula in all that sympy does with it, and has the whole computation as its `formula`.
"""

from __future__ import annotations

import functools
import itertools
import operator
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

import sympy as sp
from flint import fmpq
from sympy.core.singleton import Singleton

from exact.errors import ExactError
from exact.numbers.bridge import from_sympy
from exact.numbers.enclosures import ball_sign, enclosures
from exact.numbers.formula import Deferred, Number, Source, inside_out
from exact.numbers.rewriting import sources_in
from exact.numbers.substitution import substituted

_MOST_PROBED = 12
_exceptions: WeakKeyDictionary[Source, dict[int, str]] = WeakKeyDictionary()


def _operator(name: str, reflected: bool = False) -> Any:
    def method(*operands: Any) -> Any:
        if not all(isinstance(part, sp.Expr | int | float) for part in operands):
            return getattr(operands[0].plain, f"__{'r' * reflected}{name}__")(*operands[1:])
        ordered = operands[::-1] if reflected else operands
        plain, whole = (
            getattr(operator, name)(*(getattr(part, side, part) for part in ordered))
            for side in ("plain", "whole")
        )
        return carrying(plain, whole)

    return method


class _Carrier:
    __slots__ = ()
    plain: sp.Expr
    whole: sp.Expr
    _op_priority = 10.5

    @property
    def formula(self) -> Number:
        return from_sympy(self.whole)

    @property
    def func(self) -> Any:
        return self.plain.func

    def __eq__(self, other: object) -> bool:
        return bool(self.plain == getattr(other, "plain", other))

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.plain)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return carrying, (self.plain, self.whole)

    __add__, __radd__ = _operator("add"), _operator("add", True)
    __sub__, __rsub__ = _operator("sub"), _operator("sub", True)
    __mul__, __rmul__ = _operator("mul"), _operator("mul", True)
    __truediv__, __rtruediv__ = _operator("truediv"), _operator("truediv", True)
    __neg__ = _operator("neg")


@functools.cache
def _carrier_type(kind: type) -> type:
    return type(kind.__name__, (_Carrier, kind), {"__slots__": ("plain", "whole")})


def carrying(plain: sp.Expr, whole: sp.Expr) -> sp.Expr:
    """A copy of `plain` that knows `whole`, which is the same wherever its guards hold."""
    kind: Any = (
        sp.Integer if plain.is_Integer else sp.Rational if plain.is_Rational else type(plain)
    )
    if isinstance(kind, Singleton) or hasattr(plain, "formula") or plain.is_Float:
        return whole
    made: Any = object.__new__(_carrier_type(kind))
    for base in kind.__mro__:
        for slot in vars(base).get("__slots__", ()):
            with suppress(AttributeError):  # a slot may be empty, or fixed by the class
                setattr(made, slot, getattr(plain, slot))
    made.plain, made.whole = plain, whole
    return made


def exception(value: Number) -> str:
    """A place where a value is defined, but is not its generic formula; "" if none is found.

    This decides only how the value is shown. Either way it carries its whole computation.
    """
    for source in sources_in(value):
        if source.symbols and source not in _exceptions:
            _exceptions[source] = _probed(source)
    parts = (part for part in inside_out(value) if isinstance(part, Deferred) and not part.constant)
    return next(filter(None, (_exceptions[part.source].get(part.index) for part in parts)), "")


def _probed(source: Source) -> dict[int, str]:
    """Try 0 and 1 for each symbol in turn, with the others at values that mean nothing."""
    generic, guards = source.exact()
    symbols, found = list(source.symbols)[:_MOST_PROBED], {}
    usual = {symbol: fmpq(1, 8 + 4 * at) for at, symbol in enumerate(source.symbols)}
    for symbol, end in itertools.product(symbols, (1, 0)):
        point = {**usual, symbol: fmpq(end)}
        balls = enclosures(list(guards), 64, dict(zip(point, enclosures(list(point.values()), 64))))
        if all(ball > 0 for ball in balls) or (symbol.is_positive and not end):
            continue
        with suppress(ExactError):
            for index, actual in enumerate(source.substituted(point)):
                with suppress(ExactError):
                    gap = substituted([generic[index]], point)[0] - actual
                    if ball_sign(enclosures([gap], 128)[0]):
                        found[index] = f"{symbol} = {end}"
    return found
