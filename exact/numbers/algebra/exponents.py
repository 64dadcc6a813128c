"""Clearing negative exponents from denominators: 1/(1 + 2/2**α) is 2**α/(2**α + 2)."""

from __future__ import annotations

import functools
import math
from collections import Counter
from typing import TypeAlias

from flint import fmpq, fmpz

from exact.numbers.formula import (
    Formula,
    Number,
    Power,
    Product,
    Sum,
    factors_of,
    inside_out,
    product,
    raised,
    split_content,
    total,
)
from exact.numbers.powers import E, power

# How often each base ** exponent is a factor. A base is a prime or a positive formula.
Powers: TypeAlias = "Counter[tuple[int | Formula, Formula]]"
_FACTORED_BITS, _MOST_TIMES = 40, 4


def _is_movable(factor: Formula) -> bool:
    """exp(-α·c) is not: that is how papers write a cost."""
    if not isinstance(factor, Power) or isinstance(factor.exponent, fmpq) or factor.base is E:
        return False
    base = factor.base
    return base.height_bits() <= _FACTORED_BITS if isinstance(base, fmpq) else base.positive


def _split(term: Number) -> tuple[Number, Powers]:
    """A term without its powers, and those."""
    powers: Powers = Counter()
    if isinstance(term, fmpq):
        return term, powers
    content, primitive = split_content(term)
    rest: list[Number] = [content]
    for factor, count in factors_of(primitive).items():
        if not _is_movable(factor):
            rest.append(raised(factor, count))
            continue
        assert isinstance(factor, Power) and isinstance(factor.exponent, Formula)
        times, exponent = split_content(factor.exponent)
        if times.q != 1 or abs(times) > _MOST_TIMES:  # 2**(2α) is 4**α, but 2**(50α) stays
            times, exponent = times / abs(times), exponent * abs(times)  # type: ignore[assignment]
        count *= int(times.p)
        if isinstance(factor.base, Formula):
            powers[factor.base, exponent] += count
            continue
        for whole, side in ((factor.base.p, count), (factor.base.q, -count)):
            for prime, multiplicity in fmpz(whole).factor():
                powers[int(prime), exponent] += side * multiplicity
    return product(rest), powers


def _joined(rest: Number, powers: Powers) -> Number:
    """The other way, with one whole base above the line and one below: 2**α · 3**α is 6**α."""
    factors = [rest]
    wholes: dict[tuple[Formula, int], list[int]] = {}
    for (base, exponent), count in powers.items():
        if isinstance(base, Formula):
            factors.append(raised(power(base, exponent), count))
        elif count:
            wholes.setdefault((exponent, 1 if count > 0 else -1), []).append(base ** abs(count))
    for (exponent, side), bases in wholes.items():
        factors.append(raised(power(fmpq(math.prod(bases)), exponent), side))
    return product(factors)


def _is_fraction(term: Formula) -> bool:
    return any(count < 0 and isinstance(part, Sum) for part, count in factors_of(term).items())


def _cleared(value: Number) -> Number:
    """A sum as the powers that its terms have in common, times what is left of it."""
    if not isinstance(value, Sum):
        return value
    terms = [_split(term * by) for term, by in value.terms.items()]
    terms += [_split(value.offset)] * bool(value.offset)
    keys = {key: None for _, powers in terms for key in powers}
    common: Powers = Counter({key: min(powers[key] for _, powers in terms) for key in keys})
    if any(map(_is_fraction, value.terms)):  # each fraction would get longer, so only cancel
        common = +common
    elif not -common:
        return value
    for key in [key for key in common if isinstance(key[0], Formula)]:
        # Multiplying through by (p + q)**α pays only if it spares a term (p + q)**(-α).
        if not any(rest == 1 and not +powers and powers[key] for rest, powers in terms):
            common[key] = max(common[key], 0)
    if not any(common.values()):
        return value
    for _, powers in terms:
        powers.subtract(common)
    return _joined(total(_joined(*term) for term in terms), common)


def with_positive_exponents(value: Number) -> Number:
    """The same number, with each sum that is a factor or a base multiplied through."""
    done: dict[Formula, Number] = {}

    @functools.cache
    def cleared(factor: Formula) -> Number:
        return _cleared(done.get(factor, factor))

    for part in inside_out(value):
        if not _is_movable(part) and not any(inner in done for inner in part.parts):
            continue
        match part:
            case Sum():
                terms = (done.get(term, term) * by for term, by in part.terms.items())
                done[part] = total([part.offset, *terms])
            case Product():
                factors = (raised(cleared(factor), n) for factor, n in part.factors.items())
                done[part] = _joined(*_split(product(factors)))
            case Power(base=Formula() as base) if base in done and base.positive:
                done[part] = _joined(*_split(power(cleared(base), part.exponent)))
            case _:
                done[part] = part
    return done.get(value, value) if isinstance(value, Formula) else value
