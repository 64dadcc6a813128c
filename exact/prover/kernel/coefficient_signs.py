"""Signs from coefficients, with a box mapped onto the positive orthant. The checker trusts this."""

from __future__ import annotations

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import sympy as sp
from flint import fmpq, fmpq_mpoly

from exact.budget import require
from exact.numbers.enclosures import ball_sign, enclosures, precision, rational_bounds
from exact.numbers.formula import (
    ONE,
    ZERO,
    Atom,
    Formula,
    Log,
    Number,
    Power,
    Product,
    Sum,
    inside_out,
    split_content,
    symbols_in,
)
from exact.numbers.normal_form import Ring, times
from exact.numbers.powers import power
from exact.numbers.rewriting import at_point
from exact.numbers.signs import sign
from exact.prover.boxes import Box, Span, ball_over

_SMALL = 200


class NormalForm(NamedTuple):
    ring: Ring
    top: fmpq_mpoly
    bottom: fmpq_mpoly


@functools.lru_cache(maxsize=256)
def normal_form(value: Formula) -> NormalForm:
    ring = Ring(value)
    return NormalForm(ring, *ring.quotient(value))


def evident_sign(value: Number, box: Box) -> int | None:
    """The strict sign, if it follows from the signs of terms and factors, or of small sums."""
    if isinstance(value, fmpq):
        return sign(value) or None
    found: dict[Formula, int | None] = {}
    for part in inside_out(value):
        result = None
        if part.positive or isinstance(
            part, Power
        ):  # the claim's conditions make each base positive
            result = 1
        elif isinstance(part, Product):
            result = math.prod(
                (found[factor] or 0) ** abs(by) for factor, by in part.factors.items()
            )
        elif isinstance(part, Sum):
            result = _common(
                [part.offset], ((found[term] or 0) * by for term, by in part.terms.items())
            )
        if not result and part.size < _SMALL:
            result = sign(part) if part.constant else coefficient_sign(part, box)
        found[part] = result or None
    return found[value]


def _common(may_be_zero: Iterable[fmpq], others: Iterable[fmpq]) -> int | None:
    signs = {sign(value) for value in may_be_zero if value} | set(map(sign, others))
    return signs.pop() or None if len(signs) == 1 else None


def coefficient_sign(value: Formula, box: Box, ordered: bool = True, lift: int = 0) -> int | None:
    """The strict sign, if the numerator and the denominator each have coefficients of one sign."""
    ring, top, bottom = normal_form(value)
    result = 1
    for polynomial in (bottom, top):
        mapped = onto_orthant(ring, polynomial, box, ordered)
        if mapped is None:
            return None
        for _ in range(lift if polynomial is top else 0):
            mapped = times(mapped, sum(ring.context.gens(), ring.context.constant(0)))
        result *= _common(mapped.coeffs(), ()) or 0
    return result or None


def _span(generator: Number, box: Box, tight: bool) -> Span | None:
    """An open interval that holds all the values of a generator."""
    assert isinstance(generator, Formula)
    if isinstance(generator, Atom) and generator.expr.is_Symbol:
        return box[generator.expr]
    if generator.constant or tight:
        ball = ball_over(generator, box, 64)
        with precision(64):
            is_large, is_small = not abs(ball) < 2**200, not abs(ball) > fmpq(1, 2**200)
            if ball.is_finite() and not is_large and (generator.constant or not is_small):
                return Span(*rational_bounds(ball))
    if span := _rising_span(generator, box):
        return span
    if isinstance(generator, Power):
        growth = (evident_sign(generator.base - 1, box) or 0) * (
            evident_sign(generator.exponent, box) or 0
        )
        return Span(ONE, None) if growth > 0 else Span(ZERO, ONE if growth else None)
    if isinstance(generator, Log) and (side := evident_sign(generator.argument - 1, box)):
        return Span(ZERO, None) if side > 0 else Span(None, ZERO)
    return None


def _rising_span(generator: Formula, box: Box) -> Span | None:
    """log x and a root of x rise with x, so they lie between their values at the ends."""
    is_root = (
        isinstance(generator, Power)
        and isinstance(generator.exponent, fmpq)
        and generator.exponent > 0
    )
    inner = next(iter(generator.parts), None) if is_root or isinstance(generator, Log) else None
    if not (isinstance(inner, Atom) and inner.expr.is_Symbol):
        return None
    ends: list[fmpq | None] = [ZERO if is_root else None, None]
    for side, end in enumerate(box[inner.expr]):
        if end is not None and end > 0:
            value = at_point(generator, {inner.expr: end})
            ends[side] = (
                value
                if isinstance(value, fmpq)
                else rational_bounds(enclosures([value], 128)[0])[side]
            )
    return Span(*ends)


def _chains(ring: Ring, box: Box) -> list[tuple[Number, list[tuple[int, Number]]]]:
    """The generators b**m with b > 1, m > 0 and one m, by rising base, with a lower bound on m."""
    groups = defaultdict(list)
    for index, generator in enumerate(ring.generators):
        if isinstance(generator, Power) and isinstance(generator.exponent, Formula):
            scale, exponent = split_content(generator.exponent)
            if not symbols_in(generator.base) and evident_sign(exponent, box) == 1:
                groups[exponent].append((index, power(generator.base, scale)))
    chains: list[tuple[Number, list[tuple[int, Number]]]] = []
    for exponent, links in groups.items():
        links.sort(key=lambda link: enclosures([link[1]], 64)[0].mid())
        bases = [ONE, *(base for _, base in links)]
        if all(ball_sign(enclosures([b - a], 64)[0]) == 1 for a, b in itertools.pairwise(bases)):
            low = (
                box[exponent.expr].low
                if isinstance(exponent, Atom) and exponent.expr.is_Symbol
                else None
            )
            chains.append((fmpq(min(int(low.floor()), 40)) if low else ZERO, links))
    return chains


def _at_most(value: Number) -> fmpq:
    return value if isinstance(value, fmpq) else rational_bounds(enclosures([value], 64)[0])[0]


def onto_orthant(
    ring: Ring, polynomial: fmpq_mpoly, box: Box, ordered: bool, kept: frozenset[int] = frozenset()
) -> fmpq_mpoly | None:
    """A polynomial that has, on the positive orthant, every sign that this one has on the box.

    The generators at the indexes in `kept` stay as they are.
    """
    variables, degrees = list(ring.context.gens()), [int(degree) for degree in polynomial.degrees()]
    images, bounded = list(variables), []
    done = set(kept)
    for low, links in _chains(ring, box) if ordered else []:
        previous = ring.context.constant(1)
        previous_base: Number = ONE
        for index, base in (link for link in links if degrees[link[0]] > 0 and link[0] not in kept):
            # b**m > (b/a)**low · a**m for each m > low.
            previous = images[index] = (
                previous * _at_most(power(base / previous_base, low)) + variables[index]
            )
            previous_base = base
            done.add(index)
    for index, generator in enumerate(ring.generators):
        if index in done or degrees[index] <= 0:
            continue
        span = _span(generator, box, not ordered)
        if span is None or span.is_point or (span.low is None and span.high is None):
            return None
        if span.low is not None and span.high is not None:
            images[index] = variables[index] * (span.high - span.low) + span.low
            bounded.append(index)
        elif span.low is not None:
            images[index] = variables[index] + span.low
        elif span.high is not None:
            images[index] = span.high - variables[index]
    moved = [
        degrees[index] + 1
        for index, image in enumerate(images)
        if index in bounded or image != variables[index]
    ]
    require(
        "polynomial_terms", math.prod(moved), "the mapped polynomial", "give some symbols a value"
    )
    mapped = polynomial.compose(*images)
    if not bounded:
        return mapped
    # t in (0, 1) is 1/(1 + s) for s in (0, ∞): reverse the powers of t, then shift.
    flipped = {
        tuple(
            degrees[at] - n if at in bounded else n for at, n in enumerate(exponents)
        ): coefficient
        for exponents, coefficient in mapped.terms()
    }
    shifted = [variable + (index in bounded) for index, variable in enumerate(variables)]
    return ring.context.from_dict(flipped).compose(*shifted)


def coefficients_in(value: Formula, box: Box, symbol: sp.Symbol) -> list[Number] | None:
    """Functions of one symbol, of which `value` is a combination with positive weights."""
    ring, top, bottom = normal_form(value)
    if not bottom.is_one():
        return None
    kept = frozenset(
        at for at, generator in enumerate(ring.generators) if set(symbols_in(generator)) <= {symbol}
    )
    mapped = onto_orthant(ring, top, box, True, kept)
    if mapped is None:
        return None
    groups: dict[tuple[int, ...], dict[tuple[int, ...], fmpq]] = defaultdict(dict)
    for exponents, coefficient in mapped.terms():
        outer = tuple(int(n) for at, n in enumerate(exponents) if at not in kept)
        groups[outer][tuple(int(n) * (at in kept) for at, n in enumerate(exponents))] = coefficient
    polynomials = [ring.context.from_dict(group) for group in groups.values()]
    return list(dict.fromkeys(ring.number(p / abs(p.leading_coefficient())) for p in polynomials))
