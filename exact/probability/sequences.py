"""Conjunctive and disjunctive probabilities of an infinite sequence (CDLL §2, reading C2)."""

from __future__ import annotations

import sympy as sp

from exact.errors import ExactError, ModelError, quoted
from exact.numbers.bridge import result, to_number
from exact.numbers.formula import Number, symbols_in
from exact.numbers.side_conditions import SideConditions
from exact.numbers.substitution import substituted
from exact.prover.proving import prove

_CHECKED_TERMS = 50


def conjunctive_limit(term: object, index: sp.Symbol | str, start: int = 0) -> sp.Expr:
    """The probability that every judgement holds: the limit over ever longer prefixes.

    `term` is the probability of judgement number `index`, given that the earlier ones hold. If
    sympy finds no closed form, the answer is an exact, unevaluated `Product`.
    """
    return _product(_checked(term, index, start), str(index), start)


def disjunctive_limit(term: object, index: sp.Symbol | str, start: int = 0) -> sp.Expr:
    """The probability that some judgement holds. `term` is given that the earlier ones fail."""
    return 1 - _product(1 - _checked(term, index, start), str(index), start)


def _checked(term: object, index: sp.Symbol | str, start: int) -> Number:
    if not isinstance(start, int):
        raise ExactError(f"the sequence cannot start at {quoted(start)}", "start at a whole number")
    number, conditions = to_number(term), SideConditions()
    for position in range(start, start + _CHECKED_TERMS):
        (value,) = substituted([number], {index: position})
        conditions.probability(value, lambda: f"term {position}")  # noqa: B023
    if [str(symbol) for symbol in symbols_in(number)] == [str(index)]:
        later = sp.Symbol(str(index), integer=True)
        expr = result(substituted([number], {index: later})[0])
        verdict = prove(
            [expr >= 0, expr <= 1], {later: (start + _CHECKED_TERMS - 1, sp.oo)}, seconds=2
        )
        if verdict.counterexample:
            message = f"term {verdict.counterexample[later]} is outside [0, 1]"
            raise ModelError(message, "give a probability for every index")
    return number


def _product(term: Number, name: str, start: int) -> sp.Expr:
    index, last = (sp.Dummy(letter, integer=True, positive=True) for letter in (name, "n"))
    factor = result(substituted([term], {name: index + start - 1})[0])
    if factor == 1 or any(
        factor.subs(index, position) == 0 for position in range(1, _CHECKED_TERMS)
    ):
        return sp.Integer(factor == 1)
    if index not in factor.free_symbols:
        return sp.Piecewise((1, sp.Eq(factor, 1)), (0, True))
    whole = sp.Product(factor, (index, 1, sp.oo))
    try:
        # A product of probabilities is 0 when the sum of their shortfalls diverges.
        if (
            factor.free_symbols == {index}
            and not sp.Sum(sp.together(1 - factor), (index, 1, sp.oo)).is_convergent()
        ):
            return sp.Integer(0)
        prefix = sp.product(sp.factor(factor), (index, 1, last))
        found = (
            None
            if prefix.has(sp.Product)
            else sp.limit(sp.gammasimp(prefix.rewrite(sp.gamma)), last, sp.oo)
        )
    except (NotImplementedError, ValueError, TypeError):
        return whole
    return whole if found is None or found.has(sp.Limit, sp.nan, sp.zoo, sp.oo, sp.I) else found
