"""Powers, exponentials and logarithms of exact numbers."""

from __future__ import annotations

import sympy as sp
from flint import fmpq

from exact.errors import UndefinedError
from exact.numbers.formula import (
    ONE,
    ZERO,
    Formula,
    Log,
    Number,
    Power,
    Sum,
    atom,
    factors_of,
    is_positive,
    key_of,
    node,
    product,
    raised,
    require_small_power,
    split_content,
    total,
)

E = atom(sp.E)
# Stands for log 0 in a utility, so that 0 · log 0 is 0 and exp(log 0) is 0.
LOG_ZERO = atom(sp.Symbol("log(0)", real=True))
LOG_ZERO.has_log_zero = True


def power(base: Number, exponent: Number) -> Number:
    """`base ** exponent`, except that a zero stays zero at the exponent 0 too (reading Q8)."""
    if isinstance(base, fmpq):
        if base == 1 or (base == 0 and not is_positive(-exponent)):
            return base
        if base == 0:
            return raised(base, -1)
    if isinstance(exponent, fmpq) and exponent.q == 1:
        return raised(base, int(exponent.p))
    if base is E:
        return exp(exponent)
    if isinstance(base, fmpq):
        return _rational_power(base, exponent)
    content, primitive = split_content(base)
    if content > 0 and is_positive(primitive):
        pieces = [power(content, exponent)]
        for factor, count in factors_of(primitive).items():
            inner, times = _as_power(factor)
            pieces.append(_single_power(inner, times * exponent * count))
        return product(pieces)
    return _power_node(base, exponent)


def _as_power(value: Formula) -> tuple[Number, Number]:
    return (value.base, value.exponent) if isinstance(value, Power) else (value, ONE)


def _single_power(base: Number, exponent: Number) -> Number:
    whole = isinstance(exponent, fmpq) and exponent.q == 1
    plain = whole or isinstance(base, fmpq)
    return power(base, exponent) if plain else _power_node(base, exponent)


def _rational_power(base: fmpq, exponent: Number) -> Number:
    if base < 0:
        raise UndefinedError(
            "a negative number has no real power but a whole one", "check the base's sign"
        )
    if isinstance(exponent, fmpq):
        require_small_power(base, exponent.floor())
        if exponent.q <= base.height_bits():
            degree = int(exponent.q)
            root = fmpq(base.p.root(degree), base.q.root(degree))
            if root**degree == base:
                return raised(root, int(exponent.p))
    return _power_node(base, exponent)


def _power_node(base: Number, exponent: Number) -> Power:
    key = key_of(base), key_of(exponent)
    return node(Power, key, (base, exponent), is_positive(base), base=base, exponent=exponent)


def exp(value: Number) -> Number:
    """The exponential, with exp(c · log x) written as x ** c."""
    terms = value.terms if isinstance(value, Sum) else {value: ONE}
    rest: list[Number] = [value.offset if isinstance(value, Sum) else ZERO]
    pieces = []
    for term, coefficient in terms.items():
        factors = factors_of(term) if isinstance(term, Formula) else {}
        logs = [factor for factor, count in factors.items() if count == 1 and _has_log(factor)]
        if len(logs) == 1:
            pieces.append(power(_antilog(logs[0]), term / logs[0] * coefficient))
        else:
            rest.append(term * coefficient)
    remainder = total(rest)
    if remainder != 0:
        pieces.append(E if remainder == 1 else _power_node(E, remainder))
    return product(pieces)


def _has_log(value: Formula) -> bool:
    if isinstance(value, Sum):
        return any(
            count == 1 and (isinstance(factor, Log) or factor is LOG_ZERO)
            for term in value.terms
            for factor, count in factors_of(term).items()
        )
    return isinstance(value, Log) or value is LOG_ZERO


def _antilog(value: Formula) -> Number:
    if isinstance(value, Log):
        return value.argument
    return ZERO if value is LOG_ZERO else exp(value)


def extended_log(value: Number) -> Number:
    return LOG_ZERO if value == 0 else log(value)


def log(value: Number) -> Number:
    if isinstance(value, fmpq):
        if value <= 0:
            raise UndefinedError("the logarithm of a number that is not positive", "check its sign")
        if value == 1:
            return ZERO
    elif value is E:
        return ONE
    elif isinstance(value, Power) and value.positive:
        return value.exponent * log(value.base)
    positive = isinstance(value, fmpq) and value > 1
    return node(Log, key_of(value), (value,), positive, argument=value)
