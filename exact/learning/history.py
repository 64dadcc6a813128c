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
)
from exact.learning.derivation import derived_model
from exact.learning.ledger import Ledger
from exact.learning.rows import (
    Entry,
    Groups,
    HistoryText,
    as_object,
    history_lines,
    listed_rows,
    require_readable,
    triple,
)
from exact.learning.type_classes import Catalogue, slip_error
from exact.numbers.bridge import result, to_sympy
from exact.numbers.formula import ZERO, Number, balanced, total
from exact.numbers.side_conditions import SideConditions
from exact.numbers.signs import is_zero
from exact.numbers.substitution import Assignment, quotients, substituted
from exact.numbers.writing import require_writable
from exact.probability.judgements import Proposition
from exact.probability.model import Model
from exact.probability.queries import is_worded
from exact.probability.slips import refuse_negated_objects
from exact.shown import Shown
from exact.text import FilePath, read_file, write_file
from exact.ttr.subtyping import subtype
from exact.ttr.terms import Meet, Name, Term, TermLike
from exact.ttr.traversal import constants

_TOTALS = ("situations", "probabilities")


class History(Shown, Sequence[Proposition]):
    """Rows (situation, type, probability). It grows by `append`, and its counts keep up.

    `exclusive` lists groups of types of which no situation is of two.
    """

    def __init__(
        self, rows: Iterable[Any] = (), exclusive: Iterable[Iterable[TermLike]] = ()
    ) -> None:
        groups = listed(exclusive, "exclusive")
        if any(isinstance(group, str | Term) for group in groups):
            groups = [groups]
        members = (
            listed([group] if isinstance(group, Term) else group, "a group") for group in groups
        )
        self.exclusive = tuple(tuple(map(Catalogue().read, group)) for group in members if group)
        self._entries: list[Entry] = []
        self._kept = Ledger(self.exclusive)
        self.extend(rows)
        self.refuse_slips([member for group in self.exclusive for member in group])

    @property
    def _ledger(self) -> Ledger:
        """The rows are added in one step, and all else follows them."""
        if self._kept.size != len(self._entries):
            ledger = Ledger(self.exclusive)
            ledger.size = len(ledger.add(list(map(_row, self._entries)), None, []))
            self._kept = ledger
        return self._kept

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
        require_readable(self._entries, self.exclusive)
        write_file(path, str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return _grown, (list(map(_row, self._entries)), self.exclusive)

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
        self._extend(list(listed_rows(rows)), None, [])

    def _extend(
        self, rows: list[Any], places: list[Place] | None, errors: list[ExactError]
    ) -> None:
        ledger = self._ledger
        self._entries.extend(ledger.add(rows, places, errors))
        ledger.size = len(self._entries)

    def read(self, type_: TermLike) -> Term:
        """For our own modules: a type in the history's spelling."""
        catalogue = self._ledger.catalogue
        kind = catalogue.respelt(catalogue.read(type_))
        if is_worded(type_) and not catalogue.has_negations:
            refuse_negated_objects(Name("s"), kind)
        return kind

    @depth_guarded
    def refuse_slips(self, types: list[Term]) -> None:
        """For our own modules: a type that was never seen counts as 0, which would hide a slip."""
        meant = {name for kind in types for name in constants(kind)}
        for kind in types:
            for name, near in self._ledger.catalogue.slips(kind, meant):
                raise slip_error(name, near)

    @depth_guarded
    def weight(self, kind: Term) -> Number:
        """For our own modules: ‖T‖, counted when first needed and kept up to date from then on."""
        return self._ledger.counts.of(kind)

    def count(self, type_: TermLike) -> sp.Expr:
        """‖T‖: the sum over the situations of the degree to which each is of the type."""
        return result(self.weight(self.read(type_)))

    def about(self, type_: TermLike) -> list[Proposition]:
        """𝔍_T: the propositions whose type is a subtype of this one."""
        kind = self.read(type_)
        recorded = self._ledger.classes.values()
        fits = {other: subtype(other, kind) for other, _, _ in recorded}
        return [_proposition(entry) for entry in self._entries if fits[entry.type]]

    def _total(self, over: str) -> Number:
        if over not in _TOTALS:
            raise UnknownNameError(f"cannot total over {quoted(over)}", near_matches(over, _TOTALS))
        ledger = self._ledger
        if over == "situations":
            return fmpq(len(ledger.counts.judged))
        if ledger.mass is None:
            ledger.mass = total([entry.value for entry in self._entries])
        return ledger.mass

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
        if not self.side_conditions.at_most(both, whole):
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
        self._ledger.counts.refuse_misspelt_groups(None)
        shares = list(map(weights, self)) if callable(weights) else listed(weights, "weights")
        return derived_model(
            self._entries, self.exclusive, combine, None if weights is None else shares
        )

    @property
    def conditions(self) -> tuple[sp.Basic, ...]:
        """What the symbols must satisfy."""
        return self.side_conditions.listed()

    @property
    def side_conditions(self) -> SideConditions:
        return self._ledger.conditions

    def substitute(self, assignment: Assignment) -> History:
        values = substituted([entry.value for entry in self._entries], assignment)
        return _grown(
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
    return quotients([top], bottom, ZERO)[0]


def _row(entry: Entry) -> tuple[Term, Term, Number]:
    return as_object(entry.situation), entry.type, entry.value


def _grown(rows: list[Any], exclusive: Groups) -> History:
    """A history as `extend` would have made it, for which its groups need not be recorded yet."""
    history = History((), exclusive)
    history.extend(rows)
    return history


def _proposition(entry: Entry) -> Proposition:
    return Proposition(as_object(entry.situation), entry.type, to_sympy(entry.value))
