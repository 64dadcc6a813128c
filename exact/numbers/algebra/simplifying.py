"""Making a result easier to read, at a cost that stays small."""

from __future__ import annotations

from collections.abc import Iterator

from flint import fmpq

from exact.budget import limits
from exact.errors import LimitError
from exact.numbers.algebra.exponents import with_positive_exponents
from exact.numbers.algebra.normal_form import Ring
from exact.numbers.formula import (
    ONE,
    Formula,
    Number,
    Product,
    Sum,
    factors_of,
    inside_out,
    product,
    raised,
    split_content,
    total,
)

_FACTORED_SIZE = 300
_READ_SIZE = 3_000  # a longer formula is not printed as it stands
_COLLECTED_SIZE = 30_000
_DEEP = 100


def tidied(value: Number) -> Number:
    if isinstance(value, fmpq) or not 1 < value.size <= _COLLECTED_SIZE or value.depth > _DEEP:
        return value
    if value.lazy:  # it is tidied when it is opened
        return value
    short = _shortened(value)
    return with_positive_exponents(short) if value.size <= _READ_SIZE else short


def _shortened(value: Formula) -> Number:
    if value.size <= _FACTORED_SIZE and (factored := _factored(value)) is not value:
        return factored
    content, primitive = split_content(value)
    factors = factors_of(primitive).items()
    return product([content, *(raised(_collected(factor), count) for factor, count in factors)])


def _terms_of(term: Formula, scale: fmpq) -> Iterator[tuple[Number, fmpq]]:
    """A multiple of a long sum is kept whole while computing; here it is opened."""
    if isinstance(term, Sum):
        yield term.offset, scale
        for inner, coefficient in term.terms.items():
            yield from _terms_of(inner, scale * coefficient)
    else:
        yield term, scale


def _collected(value: Formula) -> Number:
    """A sum with the fractions that have one denominator taken together."""
    if not isinstance(value, Sum):
        return value
    numerators: dict[frozenset[tuple[Formula, int]], list[Number]] = {}
    flat = total(part * by for part, by in _terms_of(value, ONE))
    if not isinstance(flat, Sum):
        return flat
    for term, coefficient in flat.terms.items():
        below = [
            pair for pair in factors_of(term).items() if pair[1] < 0 and isinstance(pair[0], Sum)
        ]
        numerator = product(
            [term, coefficient, *(raised(factor, -count) for factor, count in below)]
        )
        numerators.setdefault(frozenset(below), []).append(numerator)
    fractions = (
        product([total(parts), *(raised(factor, count) for factor, count in below)])
        for below, parts in numerators.items()
    )
    return total([flat.offset, *fractions])


def _factored(value: Formula) -> Number:
    """The factored normal form, where that is shorter or has no denominator."""
    try:
        with limits(polynomial_terms=100):
            ring = Ring(value)
            content, factors = ring.factored(value)
    except LimitError:
        return value
    result: Number = content
    for polynomial, count in factors:
        factor = ring.number(polynomial)
        if isinstance(factor, Sum) and factor.offset < 0:  # 1 - q reads better than -(q - 1)
            factor, result = -factor, result * raised(-ONE, count)
        result *= raised(factor, count)
    if isinstance(result, fmpq) or result.size < value.size:
        return result
    return result if _divides(value) and not _divides(result) else value


def _divides(value: Formula) -> bool:
    parts = inside_out(value)
    return any(isinstance(part, Product) and min(part.factors.values()) < 0 for part in parts)
