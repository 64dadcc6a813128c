"""Range checks. A provable breach is refused; what is undecided becomes a side condition."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import sympy as sp
from flint import fmpq

from exact.errors import ExactError, ModelError, quoted
from exact.numbers.algebra.rewriting import opened
from exact.numbers.asymptotics import leading_coefficient
from exact.numbers.bridge import to_number, to_sympy
from exact.numbers.expressions import extremum
from exact.numbers.formula import ONE, ZERO, Formula, Number, key_of, symbols_in
from exact.numbers.signs import sign
from exact.numbers.substitution import Assignment, by_symbol, finite_part, substituted

Description = Callable[[], str]


def _decided_sign(value: Number) -> int | None:
    found = sign(value)
    if found is None and isinstance(value, Formula) and value.size < 50:
        expr = to_sympy(value)
        return -1 if expr.is_negative else 1 if expr.is_nonnegative else None
    return found


def named(value: Number) -> str:
    return quoted(to_sympy(value))[1:-1]


class SideConditions:
    """The inequalities that symbols must satisfy for some model to make sense."""

    def __init__(self) -> None:
        self._open: dict[tuple[object, object], tuple[Number, Number]] = {}
        self.positive: dict[Formula, None] = {}

    def at_most(self, low: Number, high: Number) -> bool:
        """False if `low <= high` provably fails. If undecided, it is noted and taken as true."""
        if isinstance(low, fmpq) and isinstance(high, fmpq):
            return low <= high
        key = key_of(low), key_of(high)
        if key not in self._open:
            found = _decided_sign(high - low)
            if found is not None:
                return found >= 0
            self._open[key] = low, high
        return True

    def weight(self, value: object, what: Description) -> Number:
        """A number that may not be negative. `what` names it, if it has to be refused."""
        number = described_number(value, what)
        if not self.at_most(ZERO, number):
            raise ModelError(f"{what()} is negative: {named(number)}", "give it 0 or more")
        return number

    def probability(self, value: object, what: Description) -> Number:
        number = described_probability(value, what)
        if not (self.at_most(ZERO, number) and self.at_most(number, ONE)):
            per_cent = isinstance(number, fmpq) and 2 <= number <= 100
            raise ModelError(
                f"{what()} is {named(number)}, which is outside [0, 1]",
                f"did you mean {number}%?" if per_cent else "give a value from 0 to 1",
            )
        return number

    def nonzero(self, weight: Number) -> None:
        """Note that a weight, which is not negative, has to be above 0."""
        if isinstance(weight, Formula) and not weight.constant and not weight.firm:
            self._open.pop((key_of(ZERO), weight), None)
            self.positive[weight] = None

    def include(self, other: SideConditions) -> None:
        self._open.update(other._open)
        self.positive.update(other.positive)

    def __bool__(self) -> bool:
        return bool(self._open or self.positive)

    def __or__(self, other: SideConditions) -> SideConditions:
        if not other or other is self:
            return self
        both = SideConditions()
        both.include(self)
        both.include(other)
        return both

    def listed(self) -> tuple[sp.Basic, ...]:
        pairs = self._open.values()
        return (
            *(sp.Le(to_sympy(low), to_sympy(high), evaluate=False) for low, high in pairs),
            *(sp.Lt(0, to_sympy(weight), evaluate=False) for weight in self.positive),
        )

    def gaps(self) -> list[Number]:
        """Everything that may not be negative."""
        return [*(high - low for low, high in self._open.values()), *self.positive]

    def substituted(self, assignment: Assignment) -> SideConditions:
        """What is left of the conditions at some values, which must not break one."""
        remaining, weak = SideConditions(), len(self._open)
        given = by_symbol(assignment, symbols_in(*self.gaps()))
        finite = finite_part(given)
        for position, gap in enumerate(substituted(self.gaps(), finite)):
            for symbol in given.keys() - finite.keys():
                gap = leading_coefficient(opened([gap]).values[0], symbol)
            if not remaining.at_most(ZERO, gap) or (position >= weak and gap == 0):
                message = f"these values break {quoted(self.listed()[position])}"
                raise ModelError(message, "see .conditions for them all")
            if position >= weak:
                remaining.nonzero(gap)
        return remaining


def described_number(value: object, what: Description) -> Number:
    try:
        return to_number(value)
    except ExactError as error:
        error.message = f"{what()}: {error.message}"
        raise


def described_probability(value: object, what: Description) -> Number:
    if isinstance(value, str) and value.replace(",", "", 1).strip(" %").isdecimal():
        value = value.replace(",", ".")  # no probability is in the thousands
    return described_number(value, what)


def maximum(values: Iterable[Number]) -> Number:
    return extremum(sp.Max, list(values))


def minimum(values: Iterable[Number]) -> Number:
    return extremum(sp.Min, list(values))
