"""sympy expressions for results that are too long for sympy to print or to evaluate in time."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy as sp
from flint import fmpq

from exact.budget import depth_guarded, require
from exact.errors import UndefinedError
from exact.numbers.bridge import to_sympy, written_out
from exact.numbers.formula import Formula, Number, inside_out, symbols_in
from exact.numbers.rewriting import derivative
from exact.numbers.signs import decimals, sign
from exact.numbers.substitution import substitute

_PRINTED_SIZE, _PRINTED_DEPTH = 3_000, 40


class _Abbreviated:
    """Prints as its `summary` in each of sympy's printers."""

    __slots__ = ()

    def summary(self) -> str:
        raise NotImplementedError

    def _sympystr(self, printer: Any) -> str:
        return f"<{self.summary()}>"

    _sympyrepr = _sympystr

    def _latex(self, printer: Any) -> str:
        from exact.shown import display

        return rf"\langle {display().escaped(self.summary())} \rangle"

    def _pretty(self, printer: Any) -> Any:
        return printer.emptyPrinter(self._sympystr(printer))


class LongRational(_Abbreviated, sp.Rational):  # type: ignore[misc]
    """Equal to the plain `Rational`, but printable: Python will not write out 4,300 digits."""

    __slots__ = ()

    def summary(self) -> str:
        (value,) = decimals([fmpq(self.p, self.q)], 12)
        digits = max(abs(self.p), self.q).bit_length() * 30103 // 100000
        return f"{value:g}, a fraction of about {digits:,} digits"

    def __hash__(self) -> int:
        return hash(sp.Rational.from_coprime_ints(self.p, self.q))

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return long_rational, (self.p, self.q)


class LongInteger(_Abbreviated, sp.Integer):  # type: ignore[misc]
    """The same for a whole number."""

    __slots__ = ()

    def summary(self) -> str:
        (value,) = decimals([fmpq(self.p)], 12)
        return f"{value:g}, a whole number"

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return long_rational, (self.p, 1)


def long_rational(top: int, bottom: int) -> sp.Rational:
    made = sp.Expr.__new__(LongInteger if bottom == 1 else LongRational)
    made.p = top
    if bottom != 1:  # an Integer's q is fixed by its class
        made.q = bottom
    return made


class LongFormula(_Abbreviated, sp.Expr):  # type: ignore[misc]
    """An exact formula kept in shared form. Its arguments are its symbols; `doit` writes it out."""

    __slots__ = ("formula",)
    formula: Formula
    is_commutative = True

    def __new__(cls, formula: Number) -> Any:
        made = sp.Expr.__new__(cls, *symbols_in(formula))
        made.formula = formula
        return made

    @property
    def func(self) -> Callable[..., sp.Expr]:
        return lambda *values: substitute(self, dict(zip(self.args, values, strict=True)))

    def _hashable_content(self) -> tuple[int]:
        return (self.formula.serial,)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return LongFormula, (self.formula,)

    def summary(self) -> str:
        parts = sum(1 for _ in inside_out(self.formula))
        if self.args:
            return f"a formula of {parts:,} parts in {', '.join(map(str, self.args[:8]))}"
        return f"{decimals([self.formula], 12)[0]:g}, a formula of {parts:,} parts"

    def _sympystr(self, printer: Any) -> str:
        if (
            self.args
            and self.formula.size <= _PRINTED_SIZE
            and self.formula.depth <= _PRINTED_DEPTH
        ):
            return self._pythoncode(printer)
        return super()._sympystr(printer)

    @depth_guarded
    def doit(self, **hints: object) -> sp.Expr:
        # sympy's printers and most of its functions go through a shared part each time it occurs.
        instead = "use substitute, digits or exact.floats.vectorise, which take it as it is"
        require("term_size", 8 * self.formula.size, "writing this formula out", instead)
        return written_out([self.formula])[0]

    def _eval_evalf(self, bits: int) -> sp.Expr | None:
        try:
            (value,) = decimals([self.formula], bits * 31 // 100 + 3)
        except UndefinedError:
            return None
        return sp.Float(str(value), precision=bits)

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        return to_sympy(derivative(self.formula, symbol))

    def _eval_is_real(self) -> bool | None:
        return True if self.formula.constant or self.formula.positive else None

    def _eval_is_extended_positive(self) -> bool | None:
        found = sign(self.formula)
        return None if found is None else found > 0

    def _pythoncode(self, printer: Any) -> str:
        return f"({printer._print(self.doit())})"

    _numpycode = _mpmathcode = _lambdacode = _pythoncode
