"""Formulas as quotients of flint polynomials.

(2/3)**α is x2/x3 for the generators x2 = 2**α and x3 = 3**α. Powers of distinct primes are
algebraically independent, so the quotient is canonical for them. Anything else, such as a root or
a logarithm, is a generator too: a zero numerator then still proves that the value is zero.
"""

from __future__ import annotations

import math
from collections import defaultdict
from typing import TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz

from exact.budget import require
from exact.numbers.formula import (
    ONE,
    Atom,
    Formula,
    Log,
    Number,
    Power,
    Product,
    Sum,
    balanced,
    factors_of,
    product,
    raised,
    total,
)
from exact.numbers.powers import E, log, power

Quotient: TypeAlias = tuple[fmpq_mpoly, fmpq_mpoly]
# base ** (coefficient * monomial), where the monomial may be 1
Piece: TypeAlias = "tuple[Number, Number, fmpq]"

_MAX_DEGREE = 20_000
_MAX_GENERATORS = 600
_SMOOTH_BITS = 32


def _require_terms(count: int) -> None:
    require("polynomial_terms", count, "the expanded formula", "give some symbols a value")


def _prime_powers(value: fmpq) -> list[tuple[fmpq, int]]:
    """A positive rational as powers of primes, and of any cofactor too long to factor."""
    found = []
    for whole, side in ((value.p, 1), (value.q, -1)):
        pairs = [(whole, 1)] if whole.bit_length() > 200 else whole.factor_smooth(_SMOOTH_BITS)
        found += [(fmpq(prime), side * int(count)) for prime, count in pairs]
    return found


def monomials(value: Number) -> list[tuple[Number, fmpq]]:
    """A small formula multiplied out, as pairs of a monomial (or 1) and its coefficient."""
    if isinstance(value, fmpq):
        return [(ONE, value)] if value else []
    if isinstance(value, Sum):
        inner = [(part, c * by) for term, by in value.terms.items() for part, c in monomials(term)]
        return monomials(value.offset) + inner
    for factor, count in factors_of(value).items():
        if isinstance(factor, Sum) and count > 0 and value.size < 60 and count < 5:
            return monomials(total(value / factor * part * by for part, by in monomials(factor)))
    return [(value, ONE)]


def _pieces(formula: Formula) -> list[Piece]:
    if not isinstance(formula, Power):
        return [(E, ONE, ONE)]
    base = formula.base
    bases: list[tuple[Number, int]] = (
        [*_prime_powers(base)] if isinstance(base, fmpq) else [(base, 1)]
    )
    return [
        (root, monomial, by * count)
        for root, count in bases
        for monomial, by in monomials(formula.exponent)
    ]


class Ring:
    """Polynomials in as many `generators` as some given formulas need."""

    def __init__(self, *values: Number) -> None:
        self._order = _outside_generators(values)
        self._pieces = {
            part: _pieces(part) for part in self._order if isinstance(part, Power) or part is E
        }
        rooted = {base for pieces in self._pieces.values() for base, by, _ in pieces if by == 1}
        for part in self._order:
            if isinstance(part, Atom) and part in rooted:  # x is the square of the generator √x
                self._pieces[part] = [(part, ONE, ONE)]
        self._units = self._choose_units()
        self.generators: list[Number] = list(dict.fromkeys(self._needed_generators()))
        if len(self.generators) > _MAX_GENERATORS:
            _require_terms(len(self.generators) ** 2)
        self.context = fmpq_mpoly_ctx.get(("x", max(1, len(self.generators))), "lex")
        self._variable = dict(zip(self.generators, self.context.gens(), strict=False))
        self._one = self.context.constant(1)
        self._quotients: dict[Formula, Quotient] = {}
        for part in self._order:
            self._quotients[part] = self._convert(part)

    def _choose_units(self) -> dict[Piece, fmpq]:
        """For each piece, the coefficient of its generator: 2**α is (2**(α/2))**2 if need be."""
        families = defaultdict(set)
        for pieces in self._pieces.values():
            for base, monomial, by in pieces:
                families[base, monomial].add(by)
        units = {}
        for (base, monomial), coefficients in families.items():
            unit = fmpq(1, balanced(fmpz.lcm, [by.q for by in coefficients]))
            shared = max(map(abs, coefficients)) / unit <= 1000 and unit.q <= 1000
            for by in coefficients:
                units[base, monomial, by] = unit if shared else abs(by)
        return units

    def _generator(self, piece: Piece) -> Number:
        return power(piece[0], piece[1] * self._units[piece])

    def _needed_generators(self) -> list[Number]:
        needed: list[Number] = []
        for part in self._order:
            if part in self._pieces:
                needed += map(self._generator, self._pieces[part])
            elif isinstance(part, Log) and isinstance(part.argument, fmpq):
                needed += [log(prime) for prime, _ in _prime_powers(part.argument)]
            elif isinstance(part, Atom | Log):
                needed.append(part)
        return [generator for generator in needed if isinstance(generator, Formula)]

    def _leaf(self, value: Number) -> Quotient:
        top = self._variable[value] if isinstance(value, Formula) else self.context.constant(value)
        return top, self._one

    def _convert(self, formula: Formula) -> Quotient:
        if formula in self._pieces:
            factors = [
                _raised(self._leaf(self._generator(piece)), int((piece[2] / self._units[piece]).p))
                for piece in self._pieces[formula]
            ]
            return balanced(_multiplied, [self._leaf(ONE), *factors])
        if isinstance(formula, Log) and isinstance(formula.argument, fmpq):
            primes = _prime_powers(formula.argument)
            logs = (self._variable[log(prime)] * count for prime, count in primes)
            return sum(logs, self._one * 0), self._one
        if isinstance(formula, Sum):
            parts = [(self._quotients[term], by) for term, by in formula.terms.items()]
            terms = [(top * by, bottom) for (top, bottom), by in parts]
            return balanced(_added, [self._leaf(formula.offset), *terms])
        if isinstance(formula, Product):
            factors = [_raised(self._quotients[part], by) for part, by in formula.factors.items()]
            return balanced(_multiplied, factors)
        return self._leaf(formula)

    def quotient(self, value: Number) -> Quotient:
        """The numerator and denominator of one of the formulas that this ring was made for."""
        if isinstance(value, fmpq):
            return self._leaf(value)
        top, bottom = self._quotients[value]
        for generator, variable in self._variable.items():
            match generator:
                case Power(base=fmpq() as base, exponent=fmpq() as exponent) if exponent.q <= 1000:
                    relation = variable ** int(exponent.q) - base ** int(exponent.p)
                    top, bottom = top % relation, bottom % relation
        return _reduced(top, bottom)

    def number(self, polynomial: fmpq_mpoly) -> Number:
        """A polynomial of this ring as a formula again."""
        return total(
            product([by, *(raised(g, int(n)) for g, n in zip(self.generators, degrees) if n)])
            for degrees, by in polynomial.terms()
        )

    def factored(self, value: Number) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
        """A rational, and irreducible polynomials with their exponents, whose product is
        `value`.
        """
        top, bottom = self.quotient(value)
        (above, upper), (below, lower) = _factors(top), _factors(bottom)
        return above / below, upper + [(factor, -count) for factor, count in lower]


def _factors(polynomial: fmpq_mpoly) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
    # flint cannot be interrupted, and full factoring is slow at high degree.
    if len(polynomial) > 5000 or polynomial.total_degree() > 150:
        content, factors = polynomial.factor_squarefree()
    else:
        content, factors = polynomial.factor()
    return content, [(factor, int(count)) for factor, count in factors]


def _outside_generators(values: tuple[Number, ...]) -> list[Formula]:
    """The formulas to convert, parts first. Those inside a generator are left alone."""
    found: set[Formula] = set()
    stack = [value for value in values if isinstance(value, Formula)]
    while stack:
        if (formula := stack.pop()) not in found:
            found.add(formula)
            if isinstance(formula, Sum | Product):
                stack += formula.parts
    return sorted(found, key=lambda formula: formula.serial)


def times(left: fmpq_mpoly, right: fmpq_mpoly) -> fmpq_mpoly:
    """A product, refused beforehand if it could be too long."""
    pairs = len(left) * len(right)
    if pairs > 100:
        degrees = zip(left.degrees(), right.degrees(), strict=True)
        dense = math.prod(int(a + b + 1) for a, b in degrees)
        _require_terms(max(min(pairs // 4, dense), pairs // 2000))
    result = left * right
    _require_terms(len(result))
    return result


def _reduced(top: fmpq_mpoly, bottom: fmpq_mpoly) -> Quotient:
    if bottom.is_zero():
        raised(fmpq(0), -1)
    if bottom.is_one():
        return top, bottom
    common = top.gcd(bottom)
    common *= (bottom / common).leading_coefficient()
    return top / common, bottom / common


def _added(left: Quotient, right: Quotient) -> Quotient:
    (a, b), (c, d) = left, right
    if b == d:
        return _reduced(a + c, b)
    common = b.gcd(d)
    return _reduced(times(a, d / common) + times(c, b / common), times(b, d / common))


def _multiplied(left: Quotient, right: Quotient) -> Quotient:
    (a, d), (c, b) = _reduced(left[0], right[1]), _reduced(right[0], left[1])
    return times(a, c), times(b, d)


def _raised(quotient: Quotient, exponent: int) -> Quotient:
    top, bottom = quotient if exponent > 0 else _reduced(quotient[1], quotient[0])
    if (count := abs(exponent)) == 1:
        return top, bottom
    degree = int(max(top.total_degree(), bottom.total_degree(), 1)) * count
    _require_terms(degree * (1 if degree <= _MAX_DEGREE else 10))
    if len(top) == len(bottom) == 1:
        return top**count, bottom**count
    half = _raised((top, bottom), count // 2)
    top_squared, bottom_squared = times(half[0], half[0]), times(half[1], half[1])
    if count % 2:
        return times(top_squared, top), times(bottom_squared, bottom)
    return top_squared, bottom_squared


def expanded(value: Number) -> Number:
    """One multiplied-out polynomial over another."""
    ring = Ring(value)
    top, bottom = ring.quotient(value)
    return ring.number(top) / ring.number(bottom)
