"""All that a history works out from its rows. It can be made again from them at any time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from flint import fmpq

from exact.budget import depth_guarded
from exact.errors import ExactError, ModelError, Place, quoted, raise_all
from exact.learning.catalogue import Catalogue, slip_error
from exact.learning.counts import Counts
from exact.learning.rows import UNOBSERVED, Entry, Gap, Groups, Situation, situation_of, triple
from exact.numbers.formula import ONE, Number, balanced, total
from exact.numbers.side_conditions import SideConditions, described_probability, maximum, named
from exact.probability.austinian import austinian
from exact.probability.queries import is_worded
from exact.probability.slips import refuse_negated_objects
from exact.ttr.terms import IND, REC, Meet, Name, RecordType, Term
from exact.ttr.traversal import constants, subterms

_MOST_ERRORS = 50


class Ledger:
    """`size` is the number of rows that it stands for, and None while it is being changed.

    So one that was left halfway, by an error or an interrupt, is never taken for whole.
    """

    def __init__(self, exclusive: Groups) -> None:
        self.catalogue = Catalogue(exclusive)
        self.counts = Counts(self.catalogue, exclusive)
        self.entries: list[Entry] = []
        self.gaps: list[Gap] = []
        self.mass: Number | None = None
        self.size: int | None = 0
        self._conditions = SideConditions()
        self._of_joints: dict[Situation, SideConditions | None] = {}  # those with symbols
        self._known: dict[int, tuple[Term, int, bool]] = {}
        self._rivalries: dict[int, list[tuple[int, Term]]] = {}

    def read(self, type_: object) -> Term:
        """A type in the history's spelling."""
        if austinian(type_, self.catalogue.signature):
            raise ExactError("this is a proposition, not a type", "ask for it with history.p")
        kind = self.catalogue.respelt(self.catalogue.read(type_))
        if is_worded(type_) and not self.catalogue.has_negations:
            refuse_negated_objects(Name("s"), kind)
        return kind

    @depth_guarded
    def refuse_slips(self, types: Sequence[Term]) -> None:
        """A type that was never seen counts as 0, which would hide a slip."""
        meant = {name for kind in types for name in constants(kind)}
        for kind in types:
            for name, near in self.catalogue.slips(kind, meant):
                raise slip_error(name, near)

    @depth_guarded
    def count(self, *types: Term, observing: Term = REC) -> Number:
        """‖T1 ∧ T2 ∧ ...‖, over the situations in which `observing` is not unobserved."""
        parts = list(map(_apart, types, range(len(types)))) if len(types) > 1 else types
        return self.counts.of(balanced(Meet, parts) if types else REC, observing)

    def conditions(self) -> SideConditions:
        conditions = SideConditions()
        conditions.include(self._conditions)
        for situation, own in self._of_joints.items():
            if own is None:
                own = self._of_joints[situation] = self.counts.conditions(situation)
            conditions.include(own)
        return conditions

    def _entry(self, row: Any, conditions: SideConditions) -> tuple[Entry | Gap, int]:
        situation, written, probability = triple(row, self.catalogue.signature)
        kind = self.catalogue.read(written)
        if id(kind) not in self._known:
            number, rivalries = self.catalogue.number_of(kind), self.catalogue.rivalries(kind)
            if rivalries:
                self._rivalries[number] = rivalries
            self._known[id(kind)] = kind, number, rivalries is None
        _, number, empty = self._known[id(kind)]
        if isinstance(probability, str) and probability.strip() == UNOBSERVED:
            return Gap(situation_of(situation), kind), number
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
    ) -> list[Entry | Gap]:
        """Take in some rows, and give them back as they were read. The caller then sets `size`."""
        size, learnt, self.size = self.size, self.catalogue.extent(), None
        read, conditions = [], SideConditions()
        changed: dict[Situation, dict[int, Number]] = {}
        unobserved: dict[Situation, list[Term]] = {}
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
            read.append(entry)
            judged = changed.get(entry.situation)
            if judged is None:
                judged = changed[entry.situation] = dict(
                    self.counts.judged.get(entry.situation, {})
                )
            if isinstance(entry, Gap):
                unobserved.setdefault(entry.situation, []).append(entry.type)
            elif number in judged:
                judged[number] = maximum([judged[number], entry.value])
            else:
                judged[number] = entry.value
        for situation, judged in changed.items() if self._rivalries and not errors else ():
            if error_found := self._overfull(situation, judged):
                last = max(at for at, entry in enumerate(read) if entry.situation == situation)
                errors.append(
                    error_found.at(places[last]) if places else _naming(error_found, last, None)
                )
                if len(errors) >= _MOST_ERRORS:
                    break
        if errors and self.catalogue.extent() == learnt:
            self.size = size  # the refused rows have left no trace
        raise_all(errors)
        self.counts.update(changed, unobserved)
        self._conditions.include(conditions)
        self._note(read)
        return read

    def _note(self, read: list[Entry | Gap]) -> None:
        entries = [entry for entry in read if isinstance(entry, Entry)]
        self.entries += entries
        if len(entries) < len(read):
            self.gaps += [entry for entry in read if isinstance(entry, Gap)]
        for situation, _, value in entries:
            if not isinstance(value, fmpq) or situation in self._of_joints:
                self._of_joints[situation] = None
        if self.mass is not None:
            self.mass += total([entry.value for entry in entries])

    def _overfull(self, situation: Situation, judged: dict[int, Number]) -> ExactError | None:
        """The commonest way to leave no joint is refused at once."""
        groups: dict[int, dict[Term, Number]] = {}
        for number, value in judged.items():
            for position, member in self._rivalries.get(number, ()):
                own = groups.setdefault(position, {})
                own[member] = maximum([own[member], value]) if member in own else value
        for own in groups.values():
            if len(own) > 1 and not SideConditions().at_most(mass := total(own.values()), ONE):
                names = ", ".join(map(str, own))
                message = f"the exclusive types {names} sum to {named(mass)} in {quoted(situation)}"
                return ModelError(message, "lower them so that they sum to 1 at most")
        return None


def _apart(kind: Term, position: int) -> Term:
    """A sentence's meaning keeps its individuals to itself, though every sentence calls them x."""
    is_sentence = isinstance(kind, RecordType) and any(type(p) is RecordType for p in kind.parts)
    return RecordType(((f"\1{position}", kind),)) if is_sentence and IND in subterms(kind) else kind


def _naming(error: ExactError, position: int, row: object) -> ExactError:
    shown = (
        ""
        if row is None
        else f", {quoted(tuple(map(str, row)) if type(row) is tuple else row)[1:-1]}"
    )
    error.message = f"row {position + 1}{shown}: {error.message}"
    return error
