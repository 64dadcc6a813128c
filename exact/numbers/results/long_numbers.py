"""sympy nodes for results that are too long for sympy, or that a formula alone would misstate."""

from __future__ import annotations

import operator
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import sympy as sp
from flint import fmpq

from exact.budget import depth_guarded, require
from exact.errors import ExactError, UndefinedError
from exact.numbers.algebra.rewriting import derivative, opened, sources_in
from exact.numbers.algebra.simplifying import tidied
from exact.numbers.bridge import result, to_number, to_sympy
from exact.numbers.enclosures import ROUGH, ball_sign, enclosures
from exact.numbers.expressions import Hook, is_long, rational, written_out
from exact.numbers.formula import Formula, Number, inside_out, raised, symbols_in
from exact.numbers.powers import power
from exact.numbers.results.carriers import NamedNumber, carrying, exception
from exact.numbers.signs import TINIEST, accurate, decimals, glimpse, sign
from exact.numbers.substitution import substitute
from exact.shown import display

_PRINTED_SIZE, _PRINTED_DEPTH = 3_000, 40


def bounded_text(value: Decimal) -> str:
    if value.copy_abs() == TINIEST:
        return f"{'<' if value > 0 else '>'} {value:g}"
    return f"{value:g}"


def worked_out(constant: Number) -> Number:
    return tidied(opened([constant], constants=True).values[0])


def summary(value: LazyNumber | LongFormula) -> str:
    return value._summary()


def _wrapped(value: Number) -> sp.Expr:
    if isinstance(value, fmpq) or value.constant:
        return LazyNumber(value)
    whole = LongFormula(value)
    generic = whole.generic() if value.lazy else None
    if generic is None or is_long(generic) or exception(value):
        return whole
    return carrying(written_out([generic])[0], whole)


Hook.wrapped = _wrapped


class _Node:
    """Holds a `formula` of ours, and prints as its summary in each of sympy's printers."""

    __slots__ = ()
    formula: Number
    is_commutative = True

    def _summary(self) -> str:
        raise NotImplementedError

    def _sympystr(self, printer: Any) -> str:
        return f"<{self._summary()}>"

    _sympyrepr = _sympystr

    def _latex(self, printer: Any) -> str:
        return rf"\langle {display().escaped(self._summary())} \rangle"

    def _pretty(self, printer: Any) -> Any:
        return printer.emptyPrinter(self._sympystr(printer))

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return type(self), (self.formula,)

    def _eval_is_extended_positive(self) -> bool | None:
        found = sign(self.formula)
        return None if found is None else found > 0


@depth_guarded
def _in_full(value: Number) -> sp.Expr:
    if isinstance(value, fmpq):
        return rational(value)
    # sympy's printers and most of its functions go through a shared part each time it occurs.
    instead = "use substitute, digits or exact.floats.vectorise, which take it as it is"
    require("term_size", 8 * value.size, "writing this formula out", instead)
    return written_out([value], evaluate=not value.constant)[0]


def _arithmetic(name: str, combine: Callable[[Number, Number], Number]) -> Any:
    def method(self: LazyNumber, other: object) -> Any:
        number = _constant(other)
        if number is None:
            return getattr(sp.Expr, name)(self, other)
        return result(combine(self.formula, number))

    return method


def _comparison(name: str) -> Any:
    def method(self: LazyNumber, other: object) -> Any:
        number = _constant(other)
        if number is None:
            return getattr(sp.Expr, name)(self, other)
        return sp.true if getattr(operator, name)(_order(self.formula, number), 0) else sp.false

    return method


def _constant(value: object) -> Number | None:
    try:
        number = None if isinstance(value, str) else to_number(value)
    except ExactError:
        return None
    return None if isinstance(number, Formula) and not number.constant else number


def _order(left: Number, right: Number) -> int:
    gap = left - right
    found = ball_sign(enclosures([gap], ROUGH)[0]) or sign(gap)
    if found is None:
        found = sign(opened([gap], constants=True).values[0])  # which may pass a limit, and say so
    if found is None:
        raise UndefinedError("these numbers are too close to tell apart", "compare their digits")
    return found


class LazyNumber(_Node, NamedNumber):
    """An exact number that is too long to write out, such as a fraction of over 3,000 digits.

    It prints as a decimal, does arithmetic and compares exactly. `p` and `q` are its numerator and
    denominator, and `doit()` is the plain sympy number; they are worked out when asked for.

    >>> value = 1 - substitute("1 - 1/x^9100", {"x": 3})
    >>> value < 1e-300, value.p, value.q == 3**9100
    (True, 1, True)
    """

    __slots__ = ("formula",)
    _op_priority = 11.0

    def __new__(cls, formula: Number) -> Any:
        made = sp.Expr.__new__(cls)
        made.formula = formula
        return made

    def _fraction(self) -> fmpq:
        if not isinstance(value := worked_out(self.formula), fmpq):
            hint = "use digits, or doit() for its formula"
            raise UndefinedError("this number is not known to be a fraction", hint)
        return value

    @property
    def p(self) -> int:
        return int(self._fraction().p)

    @property
    def q(self) -> int:
        return int(self._fraction().q)

    def doit(self, **hints: object) -> sp.Expr:
        return _in_full(worked_out(self.formula))

    def _summary(self) -> str:
        value = self.formula
        is_deferred = isinstance(value, Formula) and value.lazy
        number = glimpse(value) if is_deferred else decimals([value], 12)[0]
        text = "≈ 0" if number is None else bounded_text(number)
        if isinstance(value, Formula):
            return f"{text}, exact on demand"
        if value.q == 1:
            return f"{text}, a whole number"
        return f"{text}, a fraction of about {value.height_bits() * 30103 // 100000:,} digits"

    __add__ = _arithmetic("__add__", lambda a, b: a + b)
    __radd__ = _arithmetic("__radd__", lambda a, b: b + a)
    __sub__ = _arithmetic("__sub__", lambda a, b: a - b)
    __rsub__ = _arithmetic("__rsub__", lambda a, b: b - a)
    __mul__ = _arithmetic("__mul__", lambda a, b: a * b)
    __rmul__ = _arithmetic("__rmul__", lambda a, b: b * a)
    __truediv__ = _arithmetic("__truediv__", lambda a, b: a * raised(b, -1))
    __rtruediv__ = _arithmetic("__rtruediv__", lambda a, b: b * raised(a, -1))
    __pow__ = _arithmetic("__pow__", power)
    __rpow__ = _arithmetic("__rpow__", lambda a, b: power(b, a))
    __lt__, __le__, __gt__, __ge__ = map(_comparison, ("__lt__", "__le__", "__gt__", "__ge__"))

    def __neg__(self) -> Any:
        return LazyNumber(-self.formula)

    def __abs__(self) -> Any:
        return -self if self < 0 else self

    def __eq__(self, other: object) -> bool:
        number = _constant(other)
        return number is not None and _order(self.formula, number) == 0

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        value = self.formula
        return hash(rational(value)) if isinstance(value, fmpq) else value.serial

    def __bool__(self) -> bool:
        return self != 0

    def __float__(self) -> float:
        return float(decimals([self.formula], 17)[0])

    def __format__(self, style: str) -> str:
        if not style:
            return str(self)
        (value,) = decimals([self.formula], 30)
        return (
            bounded_text(value)
            if value.copy_abs() == TINIEST and "f" not in style
            else format(value, style)
        )

    def _hashable_content(self) -> tuple[Any, ...]:
        value = self.formula
        return (0, value.p, value.q) if isinstance(value, fmpq) else (value.serial, 0, 0)

    def _eval_evalf(self, bits: int) -> sp.Expr:
        (ball,) = accurate([self.formula], bits + 4)
        mantissa, exponent = map(int, ball.mid().man_exp())
        return sp.Float(mantissa, precision=bits) * sp.Float(2, precision=bits) ** exponent

    def _eval_is_rational(self) -> bool | None:
        return isinstance(self.formula, fmpq) or None

    def _eval_is_extended_negative(self) -> bool | None:
        return (-self).is_extended_positive  # type: ignore[no-any-return]

    def _pythoncode(self, printer: Any) -> str:
        return repr(float(self))

    _numpycode = _mpmathcode = _lambdacode = _pythoncode

    def floor(self) -> sp.Integer:
        whole = sp.floor(self.evalf(30)) if abs(self) < 10**20 else sp.floor(self.doit())
        return whole - 1 if self < whole else whole + 1 if self >= whole + 1 else whole

    def ceiling(self) -> sp.Integer:
        return -(-self).floor()


class LongFormula(_Node, sp.Expr):  # type: ignore[misc]
    """An exact formula kept in shared form. Its arguments are its symbols; `doit` writes it out."""

    __slots__ = ("formula",)
    formula: Formula
    is_Function = True  # or sympy's solvers take it for a constant, and find no roots

    def __new__(cls, formula: Formula) -> Any:
        made = sp.Expr.__new__(cls, *symbols_in(formula))
        made.formula = formula
        return made

    @property
    def func(self) -> Callable[..., sp.Expr]:
        def rebuilt(*values: sp.Expr) -> sp.Expr:
            changes = {old: new for old, new in zip(self.args, values, strict=True) if old != new}
            return substitute(self, changes) if changes else self

        return rebuilt

    def _hashable_content(self) -> tuple[int]:
        return (self.formula.serial,)

    def generic(self) -> Number | None:
        """The formula that holds where no guard is 0, if it has been worked out."""
        if not all(
            source.is_worked_out or not source.symbols for source in sources_in(self.formula)
        ):
            return None
        return tidied(opened([self.formula]).values[0]) if self.formula.lazy else self.formula

    def _summary(self) -> str:
        generic, names = self.generic(), ", ".join(map(str, self.args[:8]))
        if generic is None:
            return f"a long formula in {names}"
        if not is_long(generic) and (point := exception(self.formula)):
            return f"{to_sympy(generic)}, but not at {point}"
        return f"a formula of {sum(1 for _ in inside_out(generic)):,} parts in {names}"

    def _sympystr(self, printer: Any) -> str:
        generic = self.generic()
        is_printed = isinstance(generic, Formula) and generic.size <= _PRINTED_SIZE
        if is_printed and generic.depth <= _PRINTED_DEPTH and not exception(self.formula):  # type: ignore[union-attr]
            return self._pythoncode(printer)
        return super()._sympystr(printer)

    def __repr__(self) -> str:
        """With named parts, where it is long and they make it fit a page."""
        shown = str(display().as_text(self))
        return str(self) if shown == f"<{self._summary()}>" else shown

    def _repr_latex_(self) -> str:
        return str(display().for_notebook(self))

    def doit(self, **hints: object) -> sp.Expr:
        (value,), guards = opened([self.formula])
        written = _in_full(tidied(value) if self.formula.lazy else value)
        if not exception(self.formula):
            return written
        tests = [sp.Gt(_in_full(tidied(guard)), 0, evaluate=False) for guard in guards]
        return sp.Piecewise((written, sp.And(*tests)))

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        return to_sympy(derivative(self.formula, symbol))

    def _eval_is_real(self) -> bool | None:
        return self.formula.positive or None

    def _pythoncode(self, printer: Any) -> str:
        return f"({printer._print(self.doit())})"

    _numpycode = _mpmathcode = _lambdacode = _pythoncode
