"""Making each variable's rows one conditional distribution, or saying why they are not one."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq

from exact.errors import ExactError, LimitError, ModelError, Place, quoted
from exact.numbers.formula import ONE, ZERO, Number, total
from exact.numbers.side_conditions import SideConditions, named
from exact.numbers.signs import decimals, is_zero
from exact.probability.clauses import Grounder
from exact.probability.events.circuit import Event
from exact.probability.inference.weighing import Weigher
from exact.probability.models.case_trees import Entry, Path, conditions_of, grow
from exact.probability.models.constraints import BrokenRuleError
from exact.probability.models.network import Network, Table, Variable, is_nearly_one
from exact.probability.models.statements import Group, Row, conditions_text, heading, lines_of
from exact.probability.rules.calibration import coin


class _Fault(NamedTuple):
    """Something that is an error unless its case cannot happen."""

    path: Path
    error: Callable[[], ExactError]


class Dependence:
    """Settles the variables of a network. Each must come after those that it depends on."""

    def __init__(
        self,
        network: Network,
        threshold: Callable[[str, int], Fraction],
        conditions: SideConditions,
        errors: list[ExactError],
    ) -> None:
        self._network, self._conditions, self._errors = network, conditions, errors
        self._grounder = Grounder(network, threshold)
        self._circuit = self._grounder.circuit
        self._weigher = Weigher(self._circuit, self._grounder.listed)

    def settle(self, variable: Variable, group: Group | None) -> None:
        """Rows may leave out parents, or cases that cannot happen, but not clash or leave gaps."""
        network, leaves = self._network, _Leaves(variable, group)
        grow(variable, network, leaves.weights)
        self._refuse(leaves.faults)
        if network.entailed and any(table.key in network.entailed for table in variable.tables):
            variable.tables = [
                table._replace(rows=list(map(self._coin, table.rows)))
                if table.key in network.entailed
                else table
                for table in variable.tables
            ]
            grow(variable, network, (leaves := _Leaves(variable, group)).weights)
        self._refuse(leaves.excesses)
        for mass, fault in leaves.symbolic_sums:
            if self._is_possible([fault]) and not self._conditions.at_most(mass, ONE):
                raise fault.error()
        variable.states, variable.is_exhaustive = tuple(sorted(leaves.states)), leaves.are_whole

    def _refuse(self, faults: Sequence[_Fault]) -> None:
        """Raise the first fault whose case can happen."""
        if faults and self._is_possible(faults[:1]):
            raise faults[0].error()
        if len(faults) > 1 and self._is_possible(faults[1:]):
            middle = (len(faults) + 1) // 2
            self._refuse(faults[1:middle])
            self._refuse(faults[middle:])

    def _is_possible(self, faults: Sequence[_Fault]) -> bool:
        try:
            event = self._circuit.any_of([self._event(fault.path) for fault in faults])
            return not is_zero(self._weigher.weight(event))
        except LimitError:
            return True  # the fault says more than the limit would

    def _event(self, path: Path) -> Event:
        return self._circuit.all_of(map(self._weigher.ancestry.in_states, path, path.values()))

    def _coin(self, row: Row) -> Row:
        try:
            return coin(row, self._grounder, self._weigher, self._conditions)
        except ModelError as error:
            self._errors.append(error.at(value_place(row.place)))
            return row


class _Leaves:
    """Makes the leaves of one variable's tree, and notes what is amiss in them."""

    def __init__(self, variable: Variable, group: Group | None) -> None:
        self._tables, self._group = variable.tables, group
        self.faults: list[_Fault] = []
        self.excesses: list[_Fault] = []
        self.symbolic_sums: list[tuple[Number, _Fault]] = []
        self.states: set[int] = set()
        self.are_whole = group is not None

    def weights(self, path: Path, entries: list[Entry]) -> list[Number]:
        rows: dict[int, Row] = {}
        weights: list[Number] = [ZERO] * len(self._tables)
        for position, row in entries:
            first = rows.setdefault(position, row)
            weights[position] = first.value
            if first is not row and not is_zero(first.value - row.value):
                self.faults.append(_Fault(path, functools.partial(two_values, first, row)))
        mass = total(weights) if self._group else weights[0]
        rest = ZERO if self._group and is_zero(1 - mass) else 1 - mass
        is_rounded = isinstance(mass, fmpq) and is_nearly_one(mass)
        if self._group and rest != 0:
            excess = _Fault(path, functools.partial(_excess, mass, rows, self._group))
            if not isinstance(mass, fmpq):
                self.symbolic_sums.append((mass, excess))
            elif mass > 1:
                self.excesses.append(excess)
        if len(rows) == len(weights) or rest == 0:  # then the rows that are left out can only be 0
            self.are_whole &= rest == 0 or is_rounded
        elif not self._is_rounding(path, rows):
            return [ZERO] * (len(weights) + 1)
        weights.append(rest)
        if len(self.states) < len(weights):
            self.states.update([state for state, weight in enumerate(weights) if weight])
        return weights

    def _is_rounding(self, path: Path, rows: dict[int, Row]) -> bool:
        """Note a gap, but for the sliver of it in which a group that was rounded down is empty."""
        listed = {
            cause: tuple([state for state in states if state < len(cause.tables)])
            if isinstance(cause, Variable) and cause.is_exhaustive
            else states
            for cause, states in path.items()
        }
        if all(listed.values()):
            table = next(table for at, table in enumerate(self._tables) if at not in rows)
            self.faults.append(_Fault(listed, functools.partial(_gap, table, listed)))
        return listed != path


def value_place(place: Place | None) -> Place | None:
    if place is None or "=" not in place.text:
        return place
    return place.moved(len(place.text) - len(place.text.rpartition("=")[2].lstrip()))


def two_values(first: Row, second: Row) -> ModelError:
    if first.place and second.place and first.place.line > second.place.line:
        first, second = second, first
    values = f"{named(first.value)} and {named(second.value)}"
    message = f"{quoted(heading(first.key))} has two values, {values}{lines_of(first, second)}"
    return ModelError(message, "keep one of them, or make their conditions exclusive", second.place)


def _gap(table: Table, path: Path) -> ModelError:
    return ModelError(
        f"the table for {quoted(heading(table.key))} is incomplete{lines_of(*table.rows)}",
        f"add p({heading(table.key, conditions_of(path))}) = ...",
        table.rows[0].place,
    )


def _excess(mass: Number, rows: dict[int, Row], group: Group) -> ModelError:
    case = tuple({condition: None for row in rows.values() for condition in row.conditions})
    given = f" given {conditions_text(case)}" if case else ""
    message = (
        f"this exclusive group sums to {_as_typed(mass)}{given}, "
        f"above 1 by {_as_typed(mass - 1)}{lines_of(*rows.values(), group)}"
    )
    is_rounded = isinstance(mass, fmpq) and is_nearly_one(mass)
    hint = "if they were rounded, take that much off one" if is_rounded else "lower them"
    return BrokenRuleError(message, hint, group.place)


def _as_typed(value: Number) -> str:
    """A decimal where that is exact, since tables are written so."""
    if isinstance(value, fmpq) and 0 < value < 10**4 and 10**20 % value.q == 0:
        return f"{decimals([value], 24)[0].normalize():f}"
    return named(value)
