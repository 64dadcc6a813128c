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
from exact.numbers.algebra.rewriting import opened, sources_in
from exact.numbers.algebra.simplifying import tidied
from exact.numbers.bridge import from_sympy
from exact.numbers.deferral import Deferred, Source
from exact.numbers.enclosures import ball_sign, enclosures
from exact.numbers.formula import Number, inside_out, symbols_in
from exact.numbers.substitution import substituted
from exact.shown import display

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

    def __repr__(self) -> str:
        return text if len(text := str(self)) <= 400 else str(display().as_text(self))

    def _repr_latex_(self) -> str:
        return str(display().for_notebook(self))

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return carrying, (self.plain, self.whole)

    __add__, __radd__ = _operator("add"), _operator("add", True)
    __sub__, __rsub__ = _operator("sub"), _operator("sub", True)
    __mul__, __rmul__ = _operator("mul"), _operator("mul", True)
    __truediv__, __rtruediv__ = _operator("truediv"), _operator("truediv", True)
    __neg__ = _operator("neg")


class NamedNumber(sp.Number):  # type: ignore[misc]
    """Like π, a name for a constant. sympy leaves arithmetic and `Rational == this` to us."""

    __slots__ = ()
    is_Number, is_NumberSymbol, is_real = False, True, True

    # A `Number` takes itself for a coefficient, on which sympy would do arithmetic of its own.
    as_coeff_Mul, as_coeff_mul = sp.Expr.as_coeff_Mul, sp.Expr.as_coeff_mul
    as_coeff_Add, as_coeff_add = sp.Expr.as_coeff_Add, sp.Expr.as_coeff_add

    def could_extract_minus_sign(self) -> bool:
        return False

    def sort_key(self, order: object = None) -> Any:
        return (2, 0, type(self).__name__), (1, self._hashable_content()), (), sp.S.One

    def approximation_interval(self, kind: type) -> None:
        return None

    def _as_mpf_val(self, bits: int) -> Any:
        return self._eval_evalf(bits)._mpf_


def _delegated(name: str) -> Any:
    return lambda self, *arguments, **options: getattr(self.plain, name)(*arguments, **options)


class _Fraction(_Carrier, NamedNumber):
    """A true `Rational` would lose its guards in 1/2 − this, which sympy works out unasked."""

    __slots__ = ("plain", "whole")
    p, q = (property(operator.attrgetter(f"plain.{name}")) for name in "pq")
    __lt__, __le__, __gt__, __ge__ = map(_delegated, ("__lt__", "__le__", "__gt__", "__ge__"))
    __float__, __format__, floor, ceiling = map(
        _delegated, ("__float__", "__format__", "floor", "ceiling")
    )
    doit, _hashable_content = map(_delegated, ("doit", "as_numer_denom"))
    __pow__, __rpow__ = _operator("pow"), _operator("pow", True)

    def _eval_evalf(self, bits: int) -> sp.Expr:
        return sp.Float(self.plain, precision=bits)

    def _eval_is_extended_positive(self) -> bool:
        return bool(self.plain > 0)

    def _eval_is_rational(self) -> bool:
        return True

    def _sympystr(self, printer: Any) -> Any:
        return printer._print(self.plain)

    _sympyrepr = _latex = _pretty = _pythoncode = _numpycode = _mpmathcode = _lambdacode = _sympystr


@functools.cache
def _carrier_type(kind: type) -> type:
    return type(kind.__name__, (_Carrier, kind), {"__slots__": ("plain", "whole")})


def carrying(plain: sp.Expr, whole: sp.Expr) -> sp.Expr:
    """A copy of `plain` that knows `whole`, which is the same wherever its guards hold."""
    if plain.is_Rational and plain != 0:
        fraction = sp.Expr.__new__(_Fraction)
        fraction.plain, fraction.whole = plain, whole
        return fraction
    kind: Any = sp.Integer if plain.is_Rational else type(plain)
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


def without_spent_symbols(value: Number) -> Number:
    """The constant that a value is wherever it is defined, if its symbols have all cancelled."""
    if not all(source.is_worked_out for source in sources_in(value)):
        return value
    generic = tidied(opened([value]).values[0])
    return value if symbols_in(generic) or exception(value) else generic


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
