"""The numbers we compute with: flint's rationals, and shared unexpanded formulas over them.

Equal formulas are one object. Building one collects like terms and cancels like factors, and does
nothing else, so it costs time linear in its parts. An algorithm written with `+`, `*`, `total` and
`product` therefore runs on rationals and on symbols alike.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias, TypeVar
from weakref import WeakValueDictionary

import sympy as sp
from flint import fmpq, fmpz

from exact.budget import require
from exact.errors import UndefinedError

Number: TypeAlias = "fmpq | Formula"
Item = TypeVar("Item")
Kind = TypeVar("Kind", bound="Formula")

ZERO, ONE = fmpq(0), fmpq(1)
_interned: WeakValueDictionary[object, Any] = WeakValueDictionary()
_serials = itertools.count()
_LONG_SUM = 32


class Formula:
    """A number that is not plainly rational. `size` counts nodes as if nothing were shared."""

    __slots__ = (
        "__weakref__",
        "constant",
        "depth",
        "firm",
        "has_log_zero",
        "lazy",
        "parts",
        "positive",
        "serial",
        "size",
    )
    parts: tuple[Formula, ...]
    positive: bool
    firm: bool  # positive even where a positive symbol is given the value 0, as 1 + 2**α is
    has_log_zero: bool
    lazy: bool  # some part is `Deferred`
    constant: bool
    serial: int
    size: int
    depth: int

    def __add__(self, other: Number | int) -> Number:
        return total((self, other))

    def __sub__(self, other: Number | int) -> Number:
        return total((self, -other))

    def __rsub__(self, other: Number | int) -> Number:
        return total((other, -self))

    def __neg__(self) -> Number:
        return scaled(self, -ONE)

    def __mul__(self, other: Number | int) -> Number:
        return product((self, other)) if isinstance(other, Formula) else scaled(self, fmpq(other))

    def __truediv__(self, other: Number | int) -> Number:
        return self * raised(other if isinstance(other, Formula) else fmpq(other), -1)

    def __rtruediv__(self, other: Number | int) -> Number:
        return raised(self, -1) * other

    __radd__ = __add__
    __rmul__ = __mul__


class Atom(Formula):
    """A symbol, the constant e, or a sympy expression that we do not look into, such as `Max`."""

    __slots__ = ("expr",)
    expr: sp.Expr


class Sum(Formula):
    __slots__ = ("offset", "terms")
    offset: fmpq
    terms: dict[Formula, fmpq]


class Product(Formula):
    """Factors with whole exponents. A rational multiple of it is a `Sum` with one term."""

    __slots__ = ("factors",)
    factors: dict[Formula, int]


class Power(Formula):
    """A power whose exponent is not a whole number."""

    __slots__ = ("base", "exponent")
    base: Number
    exponent: Number


class Log(Formula):
    __slots__ = ("argument",)
    argument: Number


def node(
    kind: type[Kind], key: Hashable, parts: Iterable[Number], positive: bool, **fields: object
) -> Kind:
    made: Kind | None = _interned.get((kind, key))
    if made is None:
        made = kind()
        inner = made.parts = tuple([part for part in parts if isinstance(part, Formula)])
        made.positive, made.serial = positive, next(_serials)
        made.constant = all(part.constant for part in inner)
        made.lazy = made.has_log_zero = False
        for part in inner:
            made.lazy |= part.lazy
            made.has_log_zero |= part.has_log_zero
        made.size = 1 + sum([part.size + 1 for part in inner])
        made.depth = 1 + max([part.depth for part in inner], default=0)
        for name, value in fields.items():
            setattr(made, name, value)
        made.firm = positive and (made.constant or _is_firm(made))
        made = _interned.setdefault((kind, key), made)  # another thread may have made it too
    return made


def _is_firm(positive: Formula) -> bool:
    match positive:
        case Sum():
            return positive.offset > 0 or any(term.firm for term in positive.terms)
        case Product():
            return all(factor.firm for factor in positive.factors)
        case Power():
            return isinstance(positive.base, fmpq) or positive.base.firm
    return False


def atom(expr: sp.Expr) -> Atom:
    positive = bool(expr.is_Atom and expr.is_positive)
    return node(Atom, expr, (), positive, expr=expr, constant=not expr.free_symbols)


def is_positive(value: Number) -> bool:
    """Positive by its very shape. False means only that the shape does not tell."""
    return value.positive if isinstance(value, Formula) else value > 0


def key_of(value: Number) -> Hashable:
    """A dictionary key for a number. flint hashes a rational slowly, by way of `Fraction`."""
    return value if isinstance(value, Formula) else (int(value.p), int(value.q))


def _in_pairs(combine: Callable[[Item, Item], Item], items: Sequence[Item]) -> list[Item]:
    return [*map(combine, items[::2], items[1::2]), *items[len(items) & ~1 :]]


def balanced(combine: Callable[[Item, Item], Item], items: Sequence[Item]) -> Item:
    """Fold in pairs, so that big operands meet only near the root."""
    while len(items) > 1:
        items = _in_pairs(combine, items)
    return items[0]


def _fold_rationals(combine: Callable[[fmpq, fmpq], fmpq], values: list[fmpq]) -> fmpq:
    while len(values) > 1:
        values = _in_pairs(combine, values)
        if (bits := values[0].height_bits()) > 100_000:
            # The result is at most as long as all that is left, and seldom under a quarter of it.
            digits = max(bits, bits * len(values) // 4) * 3 // 10
            require(
                "digits", digits, "the exact fraction", "use shorter numbers or a smaller model"
            )
    return values[0]


def _sum(offset: fmpq, terms: dict[Formula, fmpq]) -> Number:
    if not terms:
        return offset
    if len(terms) == 1 and not offset:
        ((term, coefficient),) = terms.items()
        if coefficient == 1:
            return term
    key = key_of(offset), frozenset(zip(terms, map(key_of, terms.values()), strict=True))
    positive = offset >= 0 and all(term.positive and by > 0 for term, by in terms.items())
    return node(Sum, key, terms, positive, offset=offset, terms=terms)


def scaled(value: Formula, factor: fmpq) -> Number:
    if not factor:
        return ZERO
    if factor == 1:
        return value
    # Multiplying a long sum out at each step would make a recurrence quadratic.
    if isinstance(value, Sum) and len(value.terms) <= _LONG_SUM:
        return _multiplied_out(value, factor)
    return _sum(ZERO, {value: factor})


def _multiplied_out(value: Sum, factor: fmpq) -> Number:
    return _sum(value.offset * factor, {term: by * factor for term, by in value.terms.items()})


def total(values: Iterable[Number | int]) -> Number:
    rationals = []
    terms: dict[Formula, fmpq] = {}
    for value in values:
        if isinstance(value, fmpq):
            rationals.append(value)
        elif isinstance(value, Sum):
            rationals.append(value.offset)
            for term, coefficient in value.terms.items():
                terms[term] = terms.get(term, ZERO) + coefficient
        elif isinstance(value, Formula):
            terms[value] = terms.get(value, ZERO) + 1
        else:
            rationals.append(fmpq(value))
    offset = _fold_rationals(fmpq.__add__, rationals) if rationals else ZERO
    return _sum(offset, {term: by for term, by in terms.items() if by}) if terms else offset


def split_content(value: Formula) -> tuple[fmpq, Formula]:
    """A rational times a formula with coprime whole coefficients, so that multiples cancel."""
    if not isinstance(value, Sum):
        return ONE, value
    if len(value.terms) == 1 and not value.offset:
        ((term, coefficient),) = value.terms.items()
        inner, primitive = split_content(term)
        return coefficient * inner, primitive
    content = abs(value.offset)
    for coefficient in value.terms.values():
        content = content.gcd(coefficient)
    reduced = value if content == 1 else _multiplied_out(value, 1 / content)
    assert isinstance(reduced, Formula)
    return content, reduced


def factors_of(value: Formula) -> dict[Formula, int]:
    return value.factors if isinstance(value, Product) else {value: 1}


def _product(factors: dict[Formula, int], coefficient: fmpq) -> Number:
    whole = []
    for factor, count in list(factors.items()):
        if count and isinstance(factor, Power) and isinstance(factor.exponent, fmpq):
            exponent = factor.exponent * count
            if exponent.q == 1:
                whole.append(raised(factor.base, int(exponent.p)))
                count = 0
        if not count:
            del factors[factor]
    result: Number = coefficient
    if len(factors) == 1 and 1 in factors.values():
        result = scaled(next(iter(factors)), coefficient)
    elif factors:
        positive = all(factor.positive for factor in factors)
        made = node(Product, frozenset(factors.items()), factors, positive, factors=factors)
        result = scaled(made, coefficient)
    return product([result, *whole]) if whole else result


def product(values: Iterable[Number]) -> Number:
    rationals = []
    factors: dict[Formula, int] = {}
    for value in values:
        if isinstance(value, Formula):
            content, primitive = split_content(value)
            rationals.append(content)
            for factor, count in factors_of(primitive).items():
                factors[factor] = factors.get(factor, 0) + count
        else:
            rationals.append(value)
    coefficient = _fold_rationals(fmpq.__mul__, rationals) if rationals else ONE
    return _product(factors, coefficient) if factors else coefficient


def require_small_power(base: fmpq, exponent: int | fmpz) -> None:
    if (count := abs(int(exponent))) > 1 and abs(base) not in (0, 1):
        digits = count * base.height_bits() * 3 // 10
        require(
            "power_digits",
            digits,
            "this power",
            "ask for digits, or use a smaller exponent or depth",
        )


def raised(value: Number, exponent: int) -> Number:
    if isinstance(value, Formula):
        content, primitive = split_content(value)
        factors = {factor: count * exponent for factor, count in factors_of(primitive).items()}
        return _product(factors, _raised_rational(content, exponent))
    return _raised_rational(value, exponent)


def _raised_rational(value: fmpq, exponent: int) -> fmpq:
    if not value and exponent < 0:
        raise UndefinedError("division by zero", "choose values at which no denominator is 0")
    if abs(value) in (0, 1) and exponent:
        return value if exponent % 2 else abs(value)
    require_small_power(value, exponent)
    return value**exponent


def inside_out(*roots: Number) -> Iterator[Formula]:
    """Every distinct formula under the roots, each after its parts. It does not recurse."""
    seen = set()
    stack = [(root, False) for root in roots if isinstance(root, Formula)]
    while stack:
        formula, ready = stack.pop()
        if ready:
            yield formula
        elif formula not in seen:
            seen.add(formula)
            stack.append((formula, True))
            stack.extend([(part, False) for part in formula.parts if part not in seen])


def folded(
    values: Sequence[Number],
    of_rational: Callable[[fmpq], Item],
    step: Callable[[Formula, Callable[[Number], Item]], Item],
) -> list[Item]:
    """What `step` makes of each value, given what it has made of the parts. Each is done once."""
    done: dict[Formula, Item] = {}

    def made_of(value: Number) -> Item:
        return done[value] if isinstance(value, Formula) else of_rational(value)

    for formula in inside_out(*values):
        done[formula] = step(formula, made_of)
    return list(map(made_of, values))


def symbols_in(*values: Number) -> list[sp.Symbol]:
    varying = [value for value in values if isinstance(value, Formula) and not value.constant]
    atoms = [part for part in inside_out(*varying) if isinstance(part, Atom)]
    return sorted({symbol for part in atoms for symbol in part.expr.free_symbols}, key=str)
