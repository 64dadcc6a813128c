"""All that a history works out from its rows. It can be made again from them at any time."""

from __future__ import annotations

from typing import Any

from flint import fmpq

from exact.errors import ExactError, ModelError, Place, quoted, raise_all
from exact.learning.counts import Counts
from exact.learning.degrees import is_empty
from exact.learning.rows import Entry, Groups, Situation, situation_of, triple
from exact.learning.type_classes import Catalogue
from exact.numbers.formula import ONE, Number, total
from exact.numbers.side_conditions import SideConditions, described_probability, maximum, named
from exact.ttr.terms import Arrow, Name, Term
from exact.ttr.traversal import replaced

_MOST_ERRORS = 50


class Ledger:
    """`size` is the number of rows that it stands for, and None while it is being changed.

    So one that was left halfway, by an error or an interrupt, is never taken for whole.
    """

    def __init__(self, exclusive: Groups) -> None:
        self._exclusive = [list(map(_atomised, group)) for group in exclusive]
        self.catalogue, self.conditions = Catalogue(), SideConditions()
        self.counts = Counts(self.catalogue, exclusive, self.conditions)
        self.classes: dict[int, tuple[Term, int, bool]] = {}
        self.mass: Number | None = None
        self._rivals = [list(map(self.counts.gauge, group)) for group in exclusive]
        self.size: int | None = 0

    def _entry(self, row: Any, conditions: SideConditions) -> tuple[Entry, int]:
        situation, written, probability = triple(row)
        kind = self.catalogue.read(written)
        if id(kind) not in self.classes:
            self.classes[id(kind)] = (
                kind,
                self.catalogue.class_of(kind),
                is_empty(_atomised(kind), self._exclusive),
            )
        _, number, empty = self.classes[id(kind)]
        value = described_probability(probability, lambda: "the probability")
        if not (isinstance(value, fmpq) and 0 <= value <= 1):
            conditions.probability(value, lambda: "the probability")
        if empty and value != 0:
            raise ModelError(
                f"nothing can be of the type {quoted(kind)}",
                "it joins types that exclude each other",
            )
        return Entry(situation_of(situation), kind, value), number

    def add(
        self, rows: list[Any], places: list[Place] | None, errors: list[ExactError]
    ) -> list[Entry]:
        """Take in some rows, and give them back as entries. The caller then sets `size`."""
        size, learnt, self.size = self.size, self.catalogue.extent(), None
        entries, conditions = [], SideConditions()
        changed: dict[Situation, dict[int, Number]] = {}
        for position, row in enumerate(rows):
            try:
                entry, number = self._entry(row, conditions)
            except ExactError as error:
                errors.append(
                    error.at(places[position]) if places else _naming(error, position, row)
                )
                if len(errors) >= _MOST_ERRORS and not places:
                    break
                continue
            entries.append(entry)
            judged = changed.get(entry.situation)
            if judged is None:
                judged = changed[entry.situation] = dict(
                    self.counts.judged.get(entry.situation, {})
                )
            judged[number] = (
                maximum([judged[number], entry.value]) if number in judged else entry.value
            )
        for situation, judged in changed.items() if self._rivals and not errors else ():
            if error_found := self._overfull(situation, judged, conditions):
                last = max(at for at, entry in enumerate(entries) if entry.situation == situation)
                errors.append(
                    error_found.at(places[last]) if places else _naming(error_found, last, None)
                )
                if len(errors) >= _MOST_ERRORS:
                    break
        if errors and self.catalogue.extent() == learnt:
            self.size = size  # the refused rows have left no trace
        raise_all(errors)
        self.counts.update(changed)
        self.conditions.include(conditions)
        if self.mass is not None:
            self.mass += total([entry.value for entry in entries])
        return entries

    def _overfull(
        self, situation: Situation, judged: dict[int, Number], conditions: SideConditions
    ) -> ExactError | None:
        for gauges in self._rivals:
            for gauge in gauges:
                gauge.catch_up()
            if not conditions.at_most(
                mass := total([gauge.degree(judged) for gauge in gauges]), ONE
            ):
                names = ", ".join(str(gauge.type) for gauge in gauges)
                message = f"the exclusive types {names} sum to {named(mass)} in {quoted(situation)}"
                return ModelError(message, "lower them so that they sum to 1 at most")
        return None


def _atomised(kind: Term) -> Term:
    """A row is not refused for what follows from inside its negations and function types."""
    return replaced(
        kind, lambda part, depth: Name(str(hash(part))) if type(part) is Arrow else None
    )


def _naming(error: ExactError, position: int, row: object) -> ExactError:
    shown = (
        ""
        if row is None
        else f", {quoted(tuple(map(str, row)) if type(row) is tuple else row)[1:-1]}"
    )
    error.message = f"row {position + 1}{shown}: {error.message}"
    return error
