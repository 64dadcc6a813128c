"""Conjunctive and disjunctive probabilities of an infinite sequence (CDLL §2, reading C2)."""

from __future__ import annotations

from collections.abc import Callable
from numbers import Integral
from typing import Any, SupportsInt

import sympy as sp
from flint import arb, fmpq

from exact.budget import depth_guarded, require
from exact.errors import ExactError, ModelError, UndefinedError, quoted
from exact.numbers.algebra.rewriting import opened
from exact.numbers.bridge import result, to_number, to_sympy
from exact.numbers.enclosures import enclosures, precision
from exact.numbers.formula import Formula, Number, symbols_in
from exact.numbers.side_conditions import SideConditions
from exact.numbers.substitution import require_symbol, substituted
from exact.probability.sequences.later_terms import Geometric, Later
from exact.probability.sequences.rational_products import RationalTerm
from exact.prover.formulas import Formulas, value_of
from exact.prover.kernel.terms import POSITIVE, Term, conditions
from exact.prover.proving import prove
from exact.prover.search.values import sign_at, value_at
from exact.prover.translation import Translation

_CHECKED_TERMS = 50


@depth_guarded
def conjunctive_limit(term: object, index: sp.Symbol | str, start: int = 0) -> sp.Expr:
    """The probability that every judgement holds: the limit over ever longer prefixes.

    `term` is the probability of judgement number `index`, given that the earlier ones hold. With
    no closed form, the answer is an exact `InfiniteProduct`, whose digits are certified.

    >>> conjunctive_limit("1 - 1/n^2", "n", start=2)
    1/2
    """
    return _product(*_sequence(term, index, start))


@depth_guarded
def disjunctive_limit(term: object, index: sp.Symbol | str, start: int = 0) -> sp.Expr:
    """The probability that some judgement holds. `term` is given that the earlier ones fail.

    >>> disjunctive_limit("1/n^2", "n", start=2)
    1/2
    """
    number, symbol, first = _sequence(term, index, start)
    return 1 - _product(1 - number, symbol, first)


def _sequence(term: object, index: object, start: SupportsInt) -> tuple[Number, sp.Symbol, int]:
    if not isinstance(start, Integral):
        raise ExactError(f"the sequence cannot start at {quoted(start)}", "start at a whole number")
    require_symbol(index)
    if isinstance(index, str) and not index.isidentifier():
        raise ExactError(f"the index is {quoted(index)}", "give the term, then its index's name")
    symbol = sp.Symbol(str(index), integer=True)
    (number,) = substituted(opened([to_number(term)]).values, {index: symbol})
    _require_defined(Translation().side(term), number, symbol, int(start))
    return number, symbol, int(start)


def _require_defined(written: Term, number: Number, index: sp.Symbol, start: int) -> None:
    """What has cancelled, as in (n − 5)/(n − 5), still has to be defined."""
    kept, checked = conditions(Translation().number(number)), range(start, start + _CHECKED_TERMS)
    for goal in conditions(written):
        if goal in kept or symbols_in(value := Formulas([index]).of(goal.term)) != [index]:
            continue
        for position in checked:
            is_met = sign_at(value, {index: fmpq(position)}) in goal.allowed
            point = {str(index): fmpq(position)}
            if not is_met and (len(written.symbols) > 1 or value_of(written, point) is None):
                raise _undefined(position)
        relation = ">" if goal.allowed == POSITIVE else "!="
        if not Later(index, checked[-1]).prove([(value, relation, 0)]):
            message = f"cannot show that each term after number {checked[-1]} is defined"
            raise UndefinedError(message, "cancel its common factors yourself")


def _product(term: Number, index: sp.Symbol, start: int) -> sp.Expr:
    symbols, checked = symbols_in(term), range(start, start + _CHECKED_TERMS)
    if symbols not in ([], [index]):
        return _with_parameters(term, index, checked)
    sides = [_checked_sign(term, index, position) for position in checked]
    if isinstance(term, fmpq) or not symbols:
        return sp.Integer(sign_at(1 - term, {}) == 0)
    later = Later(index, checked[-1])
    in_range = later.prove([(term, ">=", 0), (term, "<=", 1)])
    if in_range.counterexample:
        raise _outside(in_range.counterexample[index])
    if 0 in sides:
        return sp.Integer(0)
    if not in_range:
        message = f"cannot show that each term after number {later.last} is in [0, 1]"
        raise UndefinedError(message, "write the term with powers, exp and log alone")
    if rational := RationalTerm.of(term, index):
        if rational.is_product_zero(start):
            return sp.Integer(0)
        closed = rational.closed_form(start)
        return InfiniteProduct(term, index, start, rational) if closed is None else result(closed)
    if later.diverges(1 - term):  # a product is at most exp(−Σ (1 − term))
        return sp.Integer(0)
    if geometric := later.geometric_bound(term):
        return InfiniteProduct(term, index, start, geometric)
    raise UndefinedError(
        "cannot certify the value of this infinite product",
        "use terms that are rational in the index, or that near their limit geometrically",
    )


def _with_parameters(term: Number, index: sp.Symbol, checked: range) -> sp.Expr:
    for position in checked:
        (value,) = substituted([term], {index: position})
        SideConditions().probability(value, lambda: f"term {position}")  # noqa: B023
    if isinstance(term, Formula) and index in symbols_in(term):
        return InfiniteProduct(term, index, checked[0], None)
    if prove((term, "<", 1), seconds=1):
        return sp.Integer(0)
    return sp.Piecewise((1, sp.Eq(result(term), 1, evaluate=False)), (0, True))


def _outside(position: object) -> ModelError:
    return ModelError(f"term {position} is outside [0, 1]", "give a probability for every index")


def _undefined(position: int) -> UndefinedError:
    message = f"term {position} is undefined, or cannot be evaluated"
    return UndefinedError(message, "use powers, exp and log, and give the first index as start=")


def _checked_sign(term: Number, index: sp.Symbol, position: int) -> int | None:
    point: dict[sp.Symbol, Number] = {index: fmpq(position)}
    sides = [sign_at(value, point) for value in (term, 1 - term)]
    if -1 in sides:
        raise _outside(position)
    if None in sides:
        raise _undefined(position)
    return sides[0]


class InfiniteProduct(sp.Expr):  # type: ignore[misc]
    """A product with a bound on its tail; or with parameters, and then it waits for their values.

    sympy's own `Product` would be evaluated by extrapolation, which can be wrong.
    """

    __slots__ = ("index", "start", "tail", "term")
    term: Formula
    index: sp.Symbol
    start: int
    tail: RationalTerm | Geometric | None
    is_commutative = True

    def __new__(
        cls, term: Formula, index: sp.Symbol, start: int, tail: RationalTerm | Geometric | None
    ) -> Any:
        made = sp.Expr.__new__(cls, *(symbol for symbol in symbols_in(term) if symbol != index))
        made.term, made.index, made.start, made.tail = term, index, start, tail
        if tail:
            made._prefix(tail, 64)  # refuse now what could never be evaluated
        return made

    @property
    def func(self) -> Callable[..., sp.Expr]:
        return self._with_values

    def _with_values(self, *values: sp.Expr) -> sp.Expr:
        if values == self.args:
            return self
        if str(self.index) in map(str, symbols_in(*map(to_number, values))):
            raise ExactError(f"{self.index} is the index of this product", "use another symbol")
        (term,) = substituted([self.term], dict(zip(self.args, values, strict=True)))
        return _product(term, self.index, self.start)

    def _hashable_content(self) -> tuple[int, str, int]:
        return self.term.serial, str(self.index), self.start

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return _product, (self.term, self.index, self.start)

    def _prefix(self, tail: RationalTerm | Geometric, bits: int) -> range:
        end = max(self.start, tail.tail_start(bits))
        work = (end - self.start) * (10 + bits // 100) + bits**2 // 2
        require("steps", work, "evaluating this infinite product", "ask for fewer digits")
        return range(self.start, end)

    def enclosure(self, bits: int) -> arb:
        """A ball that is sure to hold the value. It is not finite while there are parameters."""
        if self.tail is None:
            return arb.nan()
        prefix = self._prefix(self.tail, bits)
        with precision(working := bits + 32 + prefix.stop.bit_length()):
            whole = self.tail.log_tail(prefix.stop, working).exp()
            for position in prefix:
                (ball,) = enclosures([self.term], working, {self.index: arb(position)})
                if not ball.is_finite():  # as for a root of 0
                    value = value_at(self.term, {self.index: fmpq(position)})
                    (ball,) = enclosures([value], working)
                whole *= ball
            return whole

    def _eval_evalf(self, bits: int) -> sp.Expr | None:
        for extra in (16, 128, 512):
            if (ball := self.enclosure(bits + extra)).rel_accuracy_bits() > bits:
                top, shift = ball.mid().man_exp()
                return sp.Float(int(top), precision=bits) * sp.Float(2, precision=bits) ** int(
                    shift
                )
        return None

    def _eval_is_extended_positive(self) -> bool | None:
        return True if self.tail else None

    def _eval_is_finite(self) -> bool:
        return True

    def _sympystr(self, printer: Any) -> Any:
        return printer._print(sp.Product(to_sympy(self.term), (self.index, self.start, sp.oo)))

    _latex = _pretty = _sympystr
