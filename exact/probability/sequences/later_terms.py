"""What the prover can show of all later terms of a sequence. Floats only guess what to prove."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import sympy as sp
from flint import arb, fmpq

from exact.numbers.algebra.normal_form import expanded
from exact.numbers.algebra.rewriting import derivative
from exact.numbers.enclosures import enclosures, precision
from exact.numbers.formula import ONE, Number, atom, product, symbols_in
from exact.numbers.powers import log, power
from exact.probability.sequences.rational_products import powers_in
from exact.prover.proving import prove
from exact.prover.verdict import Verdict

_SECONDS = 2
_RATIOS = (fmpq(1, 2), fmpq(2, 3), fmpq(9, 10), fmpq(99, 100), fmpq(999, 1000))
_STEPS = [2**k for k in range(15)]
_MOST_BITS = 1000


class Geometric(NamedTuple):
    """After term number `last`, the size of the log of term n is at most `scale · ratio**n`."""

    scale: int
    ratio: fmpq
    last: int

    def tail_start(self, bits: int) -> int:
        needed = bits + int((self.scale / (1 - self.ratio)).ceil()).bit_length()
        return max(self.last + 1, math.ceil(needed / -math.log2(float(self.ratio))))

    def log_tail(self, first: int, bits: int) -> arb:
        with precision(bits):
            return arb(0, (self.scale * arb(self.ratio) ** first / (1 - self.ratio)).upper())


class Later(NamedTuple):
    """The terms after number `last`."""

    symbol: sp.Symbol
    last: int

    def prove(self, claims: list[tuple[Number, str, Number | int]]) -> Verdict:
        return prove(claims, {self.symbol: (self.last, None)}, seconds=_SECONDS)

    def _bits(self, value: Number, step: int) -> float:
        """About log₂ of the size of a value, so many steps on."""
        with precision(512):
            (ball,) = enclosures([value], 512, {self.symbol: arb(self.last + step)})
            return float(ball.abs_upper().log().mid()) / math.log(2)

    def diverges(self, shortfall: Number) -> bool:
        """Whether the sum is infinite, by comparison with that of 1/n or of 1/(n log n)."""
        index = atom(self.symbol) + max(0, 2 - self.last)
        for scaled in (shortfall * index, shortfall * index * log(index)):
            near, far = self._bits(scaled, 10**6), self._bits(scaled, 10**60)
            least = min(self._bits(scaled, 1), near)
            if far > near - 1 and least > -_MOST_BITS:
                if self.prove([(scaled, ">", fmpq(1, 2 ** math.ceil(4 - min(least, 0))))]):
                    return True
        return False

    def _log_bounds(self, term: Number) -> Iterator[Number]:
        """Formulas whose sizes sum to at least that of the term's log."""
        plain, others = [], []
        for base, exponent in powers_in(term):
            is_whole = isinstance(exponent, fmpq) and exponent.q == 1
            if is_whole or not symbols_in(base, derivative(exponent, self.symbol)):
                plain.append(power(base, exponent))
            else:
                others.append((base, exponent))
        for base, exponent in [(product(plain), ONE), *others]:
            if symbols_in(base):  # log b lies from (b − 1)/b to b − 1
                yield from (exponent * (base - 1), exponent * (base - 1) / base)
            else:
                yield exponent * log(base)

    def geometric_bound(self, term: Number) -> Geometric | None:
        bounds = [expanded(bound) for bound in self._log_bounds(term) if bound != 0]
        sizes = [max(self._bits(bound, step) for bound in bounds) for step in _STEPS]
        slope = (sizes[-1] - sizes[-2]) / _STEPS[-2]
        ratio = next((r for r in _RATIOS if math.log2(float(r)) > 0.9 * slope), None)
        if ratio is None:
            return None
        rate = math.log2(float(ratio))
        excess = max(0, *(size - rate * (self.last + step) for size, step in zip(sizes, _STEPS)))
        if not excess < _MOST_BITS:
            return None
        scale = 2 ** math.ceil(1.1 * excess + 4)
        most = power(ratio, atom(self.symbol)) * scale
        if self.prove([(bound * side, "<", most) for bound in bounds for side in (1, -1)]):
            return Geometric(scale * len(bounds), ratio, self.last)
        return None
