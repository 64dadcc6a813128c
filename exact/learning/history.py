"""A history 𝔍 of probabilistic Austinian propositions, and the counts over it (CDLL §4.1, §4.3)."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, overload

import sympy as sp
from flint import fmpq

from exact.budget import depth_guarded
from exact.errors import (
    ExactError,
    ModelError,
    Place,
    UnknownNameError,
    listed,
    near_matches,
    quoted,
    raise_all,
)
from exact.learning.counts import Counts
from exact.learning.degrees import is_empty
from exact.learning.derivation import derived_model
from exact.learning.rows import (
    Entry,
    HistoryText,
    Situation,
    as_object,
    history_lines,
    listed_rows,
    situation_of,
    triple,
)
from exact.learning.type_classes import Catalogue
from exact.numbers.bridge import result, to_number, to_sympy
from exact.numbers.formula import ONE, ZERO, Number, balanced, total
from exact.numbers.side_conditions import SideConditions, maximum, named
from exact.numbers.signs import is_zero
from exact.numbers.substitution import Assignment, substituted
from exact.numbers.writing import require_writable
from exact.probability.judgements import Proposition
from exact.probability.model import Model
from exact.shown import Shown
from exact.text import FilePath, read_file, write_file
from exact.ttr.subtyping import subtype
from exact.ttr.terms import Meet, Term, TermLike
from exact.ttr.traversal import constants

_TOTALS = ("situations", "probabilities")
_MOST_ERRORS = 50


class History(Shown, Sequence[Proposition]):
    """Rows (situation, type, probability). It grows by `append`, and its counts keep up.

    `exclusive` lists groups of types of which no situation is of two.
    """

    def __init__(
        self, rows: Iterable[Any] = (), exclusive: Iterable[Iterable[TermLike]] = ()
    ) -> None:
        self._catalogue, self._conditions = Catalogue(), SideConditions()
        self._entries: list[Entry] = []
        self._classes: dict[int, tuple[Term, int, bool]] = {}
        self._mass: Number | None = None
        groups = listed(exclusive, "exclusive")
        if any(isinstance(group, str | Term) for group in groups):
            groups = [groups]
        self.exclusive = tuple(tuple(map(self._catalogue.read, group)) for group in groups)
        self._counts = Counts(self._catalogue, self.exclusive, self._conditions)
        self._rivals = [
            [self._counts.gauge(member) for member in group] for group in self.exclusive
        ]
        self.extend(rows)
        self.refuse_slips([member for group in self.exclusive for member in group])

    @staticmethod
    @depth_guarded
    def parse(text: str, file: str = "") -> History:
        read = HistoryText(text, file)
        history = History((), read.groups)
        history._extend(read.rows, read.places, read.errors)
        return history

    @staticmethod
    def load(path: FilePath) -> History:
        return History.parse(read_file(path), str(path))

    def __str__(self) -> str:
        """The text of a history file that loads equal to this history."""
        return "".join(line + "\n" for line in history_lines(self._entries, self.exclusive))

    def save(self, path: FilePath) -> None:
        """Write the history to a file. A failure leaves any old file whole."""
        require_writable(entry.value for entry in self._entries)
        write_file(path, str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return History, ([(as_object(row[0]), *row[1:]) for row in self._entries], self.exclusive)

    def append(self, *row: Any) -> None:
        """Add one row, given whole or as three arguments; or the set of rows that a
        classifier gave.
        """
        if len(row) == 1 and isinstance(row[0], set | frozenset):
            self.extend(sorted(row[0], key=lambda proposition: str(triple(proposition)[1])))
        else:
            self.extend([row[0] if len(row) == 1 else row])

    @depth_guarded
    def extend(self, rows: Iterable[Any]) -> None:
        """Add rows: all of them, or none if one is bad."""
        self._extend(listed_rows(rows), None, [])

    def _entry(self, row: Any, conditions: SideConditions) -> tuple[Entry, int]:
        situation, written, probability = triple(row)
        kind = self._catalogue.read(written)
        if id(kind) not in self._classes:
            self._classes[id(kind)] = (
                kind,
                self._catalogue.class_of(kind),
                is_empty(kind, self.exclusive),
            )
        _, number, empty = self._classes[id(kind)]
        value = to_number(probability)
        if not (isinstance(value, fmpq) and 0 <= value <= 1):
            conditions.probability(value, lambda: "the probability")
        if empty and value != 0:
            raise ModelError(
                f"nothing can be of the type {quoted(kind)}",
                "it joins types that exclude each other",
            )
        return Entry(situation_of(situation), kind, value), number

    def _extend(
        self, rows: Iterable[Any], places: list[Place] | None, errors: list[ExactError]
    ) -> None:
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
                    self._counts.judged.get(entry.situation, {})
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
        raise_all(errors)
        self._counts.update(changed)
        self._entries += entries
        self._conditions.include(conditions)
        if self._mass is not None:
            self._mass += total([entry.value for entry in entries])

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

    def read(self, type_: TermLike) -> Term:
        """For our own modules: a type in the history's spelling."""
        return self._catalogue.respelt(self._catalogue.read(type_))

    @depth_guarded
    def refuse_slips(self, types: list[Term]) -> None:
        """For our own modules: a type that was never seen counts as 0, which would hide a slip."""
        meant = {name for kind in types for name in constants(kind)}
        for name, near in (slip for kind in types for slip in self._catalogue.slips(kind, meant)):
            hint = f"did you mean {quoted(near)}? If not, add a row for it with probability 0"
            raise UnknownNameError(f"the history has nothing about {quoted(name)}", hint)

    @depth_guarded
    def weight(self, kind: Term) -> Number:
        """For our own modules: ‖T‖, counted when first needed and kept up to date from then on."""
        return self._counts.of(kind)

    def count(self, type_: TermLike) -> sp.Expr:
        """‖T‖: the sum over the situations of the degree to which each is of the type."""
        return result(self.weight(self.read(type_)))

    def about(self, type_: TermLike) -> list[Proposition]:
        """𝔍_T: the propositions whose type is a subtype of this one."""
        kind = self.read(type_)
        fits = {recorded: subtype(recorded, kind) for recorded, _, _ in self._classes.values()}
        return [_proposition(entry) for entry in self._entries if fits[entry.type]]

    def _total(self, over: str) -> Number:
        if over not in _TOTALS:
            raise UnknownNameError(f"cannot total over {quoted(over)}", near_matches(over, _TOTALS))
        if over == "situations":
            return fmpq(len(self._counts.judged))
        if self._mass is None:
            self._mass = total([entry.value for entry in self._entries])
        return self._mass

    def total(self, over: str = "situations") -> sp.Expr:
        """Σ(𝔍): the number of situations; or with "probabilities", their sum (footnote 17)."""
        return result(self._total(over))

    def prior(self, type_: TermLike, over: str = "situations") -> sp.Expr:
        """‖T‖ / Σ(𝔍), and 0 for an empty history."""
        return result(ratio(self.weight(self.read(type_)), self._total(over)))

    def conditional(self, type_: TermLike, given: TermLike | Sequence[TermLike]) -> sp.Expr:
        """‖T1 ∧ T2‖ / ‖T2‖, and 0 if T2 was never seen. A list of types stands for their meet."""
        parts = [given] if isinstance(given, Term) else listed(given, "given")
        if not parts:
            return self.prior(type_)
        condition = balanced(Meet, [self.read(part) for part in parts])
        both, whole = self.weight(Meet(self.read(type_), condition)), self.weight(condition)
        if not self._conditions.at_most(both, whole):
            message = (
                f"the judgements make {quoted(type_)} with "
                f"{quoted(condition)} likelier than the latter alone"
            )
            raise ModelError(message, "they contradict each other; correct one of them")
        return result(ratio(both, whole))

    @depth_guarded
    def model(
        self,
        combine: str = "max",
        weights: Sequence[object] | Callable[[Proposition], object] | None = None,
    ) -> Model:
        """The model of §4.2. Repeated judgements are combined by "max", "mean" or "weighted" mean.

        `weights` has one number for each row, or is a function of a proposition.
        """
        shares = list(map(weights, self)) if callable(weights) else listed(weights, "weights")
        return derived_model(
            self._entries, self.exclusive, combine, None if weights is None else shares
        )

    @property
    def conditions(self) -> tuple[sp.Basic, ...]:
        """What the symbols must satisfy."""
        return self._conditions.listed()

    @property
    def side_conditions(self) -> SideConditions:
        return self._conditions

    def substitute(self, assignment: Assignment) -> History:
        values = substituted([entry.value for entry in self._entries], assignment)
        return History(
            [(as_object(row[0]), row[1], value) for row, value in zip(self._entries, values)],
            self.exclusive,
        )

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Proposition]:
        return map(_proposition, self._entries[:])

    @overload
    def __getitem__(self, index: int) -> Proposition: ...
    @overload
    def __getitem__(self, index: slice) -> list[Proposition]: ...
    def __getitem__(self, index: Any) -> Any:
        chosen = self._entries[index]
        return list(map(_proposition, chosen)) if isinstance(index, slice) else _proposition(chosen)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, History):
            return NotImplemented
        return (len(self), self.exclusive) == (len(other), other.exclusive) and all(
            ours[:2] == theirs[:2] and is_zero(ours.value - theirs.value)
            for ours, theirs in zip(self._entries, other._entries)
        )


def ratio(top: Number, bottom: Number) -> Number:
    """A quotient with the paper's value of 0 for an empty denominator."""
    return ZERO if is_zero(bottom) else top / bottom


def _proposition(entry: Entry) -> Proposition:
    return Proposition(as_object(entry.situation), entry.type, to_sympy(entry.value))


def _naming(error: ExactError, position: int, row: object) -> ExactError:
    shown = (
        ""
        if row is None
        else f", {quoted(tuple(map(str, row)) if type(row) is tuple else row)[1:-1]}"
    )
    error.message = f"row {position + 1}{shown}: {error.message}"
    return error
