"""Signs of Σ c · x**k · exp(r·x) in one symbol x, by ball arithmetic. The checker trusts this."""

from __future__ import annotations

import functools
import math
from collections import defaultdict
from typing import NamedTuple

import sympy as sp
from flint import arb, arb_poly, fmpq

from exact.numbers.enclosures import ball_sign, enclosures, precision
from exact.numbers.formula import Formula, Power, atom, symbols_in
from exact.numbers.powers import log
from exact.prover.boxes import Span
from exact.prover.kernel.coefficient_signs import normal_form

_ORDER = 8


class Summand(NamedTuple):
    coefficient: arb
    degree: int
    rate: arb
    family: tuple[int, ...]  # equal families have exactly equal rates


@functools.lru_cache(maxsize=64)
def _summands(value: Formula, symbol: sp.Symbol, bits: int) -> list[Summand] | None:
    """The formula's terms by falling rate, up to a positive factor; None if it has another form."""
    ring, top, bottom = normal_form(value)
    variable = atom(symbol)
    constants, rates, plain = {}, {}, None
    for index, generator in enumerate(ring.generators):
        if generator is variable:
            plain = index
        elif not symbols_in(generator):
            constants[index] = enclosures([generator], bits)[0]
        elif isinstance(generator, Power) and not symbols_in(
            generator.base, generator.exponent / variable
        ):
            rates[index] = enclosures([log(generator.base) * generator.exponent / variable], bits)[
                0
            ]
        else:
            return None
    if len(bottom) > 1 or any(n and at not in rates for at, n in enumerate(bottom.degrees())):
        return None
    sums: dict[tuple[tuple[int, ...], int], arb] = defaultdict(arb)
    with precision(bits):
        for exponents, coefficient in top.terms():
            key = (
                tuple([int(exponents[at]) for at in rates]),
                0 if plain is None else int(exponents[plain]),
            )
            factors = (ball ** exponents[at] for at, ball in constants.items() if exponents[at])
            sums[key] += math.prod(factors, start=arb(coefficient / bottom.leading_coefficient()))
        found = [
            Summand(
                coefficient,
                degree,
                sum((n * rate for n, rate in zip(family, rates.values())), arb(0)),
                family,
            )
            for (family, degree), coefficient in sums.items()
        ]
        return sorted(found, key=lambda term: (term.rate.mid(), term.degree), reverse=True)


def dominant_sign(value: Formula, symbol: sp.Symbol, span: Span, bits: int) -> int | None:
    """Abel summation: if each term shrinks relative to the one before, partial sums keep
    their sign.
    """
    terms = _summands(value, symbol, bits)
    if not terms or span.low is None or span.low < 0:
        return None
    with precision(bits):
        low, running, signs = arb(span.low), arb(0), set()
        for before, term in zip([terms[0], *terms], terms):
            gap = before.rate - term.rate
            if before.family == term.family:
                shrinks = term.degree <= before.degree
            else:
                shrinks = gap > 0 and (
                    term.degree <= before.degree or gap * low > term.degree - before.degree
                )
            running += term.coefficient * low**term.degree * (term.rate * low).exp()
            signs.add(ball_sign(running) if shrinks else None)
            if len(signs) > 1:
                return None
    return signs.pop() or None


def taylor_sign(value: Formula, symbol: sp.Symbol, span: Span, bits: int) -> int | None:
    """Expand around the middle, after dividing by the exponential of the largest term there."""
    terms = _summands(value, symbol, bits)
    if not terms or span.low is None or span.high is None:
        return None
    with precision(bits):
        middle, radius = arb((span.low + span.high) / 2), arb((span.high - span.low) / 2)
        sizes = [term.coefficient * (term.rate * middle).exp() for term in terms]
        shift = max(zip(sizes, terms), key=lambda pair: abs(pair[0]).mid())[1].rate.mid()
        moments: dict[int, list[arb]] = defaultdict(lambda: [arb(0)] * (_ORDER + 1))
        for size, term in zip(sizes, terms):
            step, sums = (term.rate - shift) * radius, moments[term.degree]
            for order in range(_ORDER):
                sums[order] += size
                size *= step
            sums[_ORDER] += abs(size) * abs(step).exp()
        whole = arb_poly([])  # in h, where x = middle + radius · h and |h| <= 1
        for degree, sums in moments.items():
            series = [moment / fmpq(math.factorial(order)) for order, moment in enumerate(sums)]
            rest = arb(0, series.pop().abs_upper())  # Lagrange's bound
            series[0] += rest
            whole += arb_poly(series) * arb_poly([middle, radius]) ** degree
        first, *others = whole.coeffs() or [arb(0)]
        return ball_sign(first + arb(0, sum(map(abs, others), arb(0)).abs_upper())) or None
