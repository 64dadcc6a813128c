"""Range checks. A provable breach is refused; what is undecided becomes a side condition."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import sympy as sp
from flint import fmpq

from exact.errors import ExactError, ModelError, quoted
from exact.numbers.bridge import from_sympy, is_infinity, to_number, to_sympy
from exact.numbers.formula import ONE, ZERO, Atom, Formula, Number, key_of
from exact.numbers.signs import sign
from exact.numbers.substitution import Assignment, substituted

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
        number = described_number(value, what)
        if not (self.at_most(ZERO, number) and self.at_most(number, ONE)):
            per_cent = isinstance(number, fmpq) and 2 <= number <= 100
            raise ModelError(
                f"{what()} is {named(number)}, which is outside [0, 1]",
                f"did you mean {number}%?" if per_cent else "give a value from 0 to 1",
            )
        return number

    def nonzero(self, weight: Number) -> None:
        """Note that a weight was taken not to be 0, so that it may have been cancelled."""
        if isinstance(weight, Formula) and not weight.constant:
            self._open.pop((key_of(ZERO), weight), None)
            self.positive[weight] = None

    def include(self, other: SideConditions) -> None:
        self._open.update(other._open)
        self.positive.update(other.positive)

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
        finite = {key: value for key, value in assignment.items() if not is_infinity(value)}
        for position, gap in enumerate(substituted(self.gaps(), finite)):
            if not remaining.at_most(ZERO, gap) or (position >= weak and gap == 0):
                hint = "for a weight of 0, build the model with that value"
                message = f"these values break {quoted(self.listed()[position])}"
                raise ModelError(message, hint if gap == 0 else "see .conditions for them all")
            if position >= weak:
                remaining.nonzero(gap)
        return remaining


def described_number(value: object, what: Description) -> Number:
    try:
        return to_number(value)
    except ExactError as error:
        error.message = f"{what()}: {error.message}"
        raise


def maximum(values: Iterable[Number]) -> Number:
    """The greatest, or a `Max` of those that cannot be compared."""
    rivals: list[Number] = []
    for value in values:
        if isinstance(value, fmpq) and len(rivals) == 1 and isinstance(rivals[0], fmpq):
            rivals[0] = max(rivals[0], value)
        elif not any(sign(rival - value) in (0, 1) for rival in rivals):
            rivals = [rival for rival in rivals if sign(value - rival) != 1] + [value]
    return rivals[0] if len(rivals) == 1 else from_sympy(sp.Max(*map(to_sympy, rivals)))


def minimum(values: Iterable[Number]) -> Number:
    least = -maximum(-value for value in values)
    flipped = -least
    if isinstance(flipped, Atom) and isinstance(flipped.expr, sp.Max):
        return from_sympy(sp.Min(*(-part for part in flipped.expr.args)))
    return least
