"""Infinite products of terms exp(r(n)) · ∏ p(n)^e(n), with polynomials p and rational r and e.

The log of such a term is a series in 1/n with rational coefficients, which settles whether the
product is 0, and bounds its tail to any precision.
"""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

import sympy as sp
from flint import arb, fmpq, fmpq_mpoly, fmpq_poly

from exact.numbers.algebra.normal_form import Ring
from exact.numbers.bridge import from_sympy
from exact.numbers.enclosures import precision
from exact.numbers.formula import ONE, ZERO, Number, Power, atom, factors_of, product, split_content
from exact.numbers.powers import E, log, power
from exact.numbers.signs import vanishes

Monic = tuple[fmpq, ...]  # an irreducible polynomial's coefficients, the constant first
Ratio = tuple[fmpq_poly, fmpq_poly]
_LONGEST_SHIFT = 10_000
_HIGHEST_DEGREE = 200
_MARGIN = 16  # the tail starts this many times further out than the series needs


class _OtherForm(Exception):
    pass


def powers_in(term: Number) -> list[tuple[Number, Number]]:
    """A term as pairs of a base and an exponent."""
    if isinstance(term, fmpq):
        return [(term, ONE)]
    content, primitive = split_content(term)
    return [(content, ONE)] + [
        (part.base, part.exponent * count) if isinstance(part, Power) else (part, fmpq(count))
        for part, count in factors_of(primitive).items()
    ]


def _ratio(value: Number, index: sp.Symbol) -> Ratio:
    def univariate(polynomial: fmpq_mpoly) -> fmpq_poly:
        if (degree := int(polynomial.total_degree())) > _HIGHEST_DEGREE:
            raise _OtherForm
        terms = polynomial.to_dict()
        return fmpq_poly([terms.get((k,), ZERO) for k in range(degree + 1)])

    ring = Ring(value)
    if ring.generators not in ([], [atom(index)]):
        raise _OtherForm
    top, bottom = ring.quotient(value)
    return univariate(top), univariate(bottom)


def _root_bound(polynomial: fmpq_poly) -> int:
    """No complex root is larger than this (Fujiwara)."""
    lead, *others = reversed(polynomial.coeffs())
    sizes = (int(abs(other / lead).ceil().root(k)) + 1 for k, other in enumerate(others, 1))
    return 2 * max(sizes, default=1)


class RationalTerm(NamedTuple):
    rest: Ratio  # r(n)
    exponents: dict[Monic, Ratio]

    @staticmethod
    def of(term: Number, index: sp.Symbol) -> RationalTerm | None:
        """The term's size in this form, if it has one in which each power of n cancels."""
        rest: Number = ZERO
        exponents: dict[Monic, Number] = defaultdict(fmpq)
        try:
            for base, exponent in powers_in(term):
                if base is E:
                    rest += exponent
                    continue
                for polynomial, side in zip(_ratio(base, index), (1, -1)):
                    rest += exponent * side * log(abs(polynomial.leading_coefficient()))
                    for factor, count in polynomial.factor()[1]:
                        monic = factor / factor.leading_coefficient()
                        exponents[tuple(monic.coeffs())] += exponent * side * count
            if not vanishes(sum((e * (len(p) - 1) for p, e in exponents.items()), ZERO)):
                return None
            ratios = {p: _ratio(e, index) for p, e in exponents.items()}
            return RationalTerm(_ratio(ZERO if vanishes(rest) else rest, index), ratios)
        except _OtherForm:
            return None

    def _series(self, order: int) -> fmpq_poly:
        """n**order times the log of the term, without its negative powers of n."""
        top, bottom = self.rest
        series = top.left_shift(order) // bottom
        for monic, (top, bottom) in self.exponents.items():
            # If p′/p is Σ s(k) / n**(k + 1), then log(p / n**degree) is −Σ s(k) / (k · n**k).
            polynomial, depth = fmpq_poly(list(monic)), order + max(top.degree(), 0)
            sums = polynomial.derivative().left_shift(depth + 1) // polynomial
            logs = fmpq_poly([-sums[at] / (depth - at) for at in range(depth)])
            series += (top * logs // bottom).right_shift(depth - order)
        return series

    def is_product_zero(self, start: int) -> bool:
        """For terms in [0, 1]: if one is 0, or their logs fall no faster than 1/n."""
        roots = (-p[0] for p, (top, _) in self.exponents.items() if len(p) == 2 and top)
        return any(root.q == 1 and root >= start for root in roots) or bool(self._series(1))

    def closed_form(self, start: int) -> Number | None:
        """The product, if each factor cancels against shifts of itself or leaves Γ(1/2) or Γ(1)."""
        is_constant = all(part.degree() < 1 for pair in self.exponents.values() for part in pair)
        if self.rest[0] or not is_constant:
            return None
        families: dict[Monic, dict[int, fmpq]] = defaultdict(dict)
        for monic, (top, bottom) in self.exponents.items():
            shift = int((monic[-2] / (len(monic) - 1)).floor())
            unshifted = fmpq_poly(list(monic))(fmpq_poly([-shift, 1]))
            families[tuple(unshifted.coeffs())][shift + start] = top[0] / bottom[0]
        pieces = []
        for monic, members in families.items():
            # Each member gives q(first) · q(first + 1) · ..., and is measured against the anchor's.
            polynomial, anchor = fmpq_poly(list(monic)), min(members)
            if excess := sum(members.values(), ZERO):
                if monic not in ((ZERO, ONE), (ONE / 2, ONE)):
                    return None
                anchor = 0 if monic[0] else 1
                pieces.append(power(from_sympy(sp.pi) if monic[0] else ONE, -excess / 2))
            for first, exponent in members.items():
                if abs(first - anchor) > _LONGEST_SHIFT:
                    return None
                between = product(abs(polynomial(at)) for at in range(*sorted((first, anchor))))
                pieces.append(power(between, exponent if first < anchor else -exponent))
        return product(pieces)

    def _radius(self) -> int:
        ratios = [self.rest, *self.exponents.values()]
        polynomials = [*(fmpq_poly(list(p)) for p in self.exponents), *(b for _, b in ratios)]
        return 2 * max(map(_root_bound, polynomials))

    def tail_start(self, bits: int) -> int:
        return _MARGIN * self._radius()

    def log_tail(self, first: int, bits: int) -> arb:
        """The sum of the logs from `first` on: Hurwitz's ζ, and Cauchy's bound on the rest."""
        radius = self._radius()

        def size(ratio: Ratio) -> fmpq:  # on the circle, where each root is at most half way out
            top, bottom = ratio
            above = fmpq_poly([abs(coefficient) for coefficient in top.coeffs()])(radius)
            return fmpq(
                above / abs(bottom.leading_coefficient()) / fmpq(radius, 2) ** bottom.degree()
            )

        most = sum((size(e) * len(p) for p, e in self.exponents.items()), size(self.rest))
        error = 4 * most * first
        order = (bits + int(error.ceil()).bit_length()) // 4 + 2
        series = self._series(order)
        with precision(bits + order * first.bit_length()):
            terms = (series[order - k] * arb(k).zeta(arb(first)) for k in range(2, order + 1))
            return sum(terms, arb(0, arb(error / _MARGIN ** (order + 1)).upper()))
