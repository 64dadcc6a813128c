"""A history 𝔍 of probabilistic Austinian propositions, and the counts over it (CDLL §4.1, §4.3)."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, SupportsIndex, overload

import sympy as sp

from exact.budget import guarded_methods
from exact.collection import uncollected
from exact.errors import (
    ExactError,
    Place,
    UndefinedError,
    UnknownNameError,
    listed,
    near_matches,
    quoted,
)
from exact.learning.catalogue import Catalogue
from exact.learning.derivation import derived_model
from exact.learning.frames import WideFrame, is_wide
from exact.learning.joints.atoms import counts_for
from exact.learning.ledger import Ledger
from exact.learning.rows import (
    Entry,
    Gap,
    Groups,
    HistoryText,
    as_proposition,
    as_row,
    history_lines,
    judgement_in,
    listed_rows,
    require_readable,
    situation_of,
    triple,
)
from exact.learning.unobserved import overlap, topics
from exact.numbers.bridge import result
from exact.numbers.formula import ZERO, Number, total
from exact.numbers.signs import is_zero
from exact.numbers.substitution import Assignment, quotients, substituted
from exact.numbers.writing import require_writable
from exact.probability.judgements import Proposition
from exact.probability.model import Model
from exact.shown import Shown
from exact.text import FilePath, read_file, write_file
from exact.ttr.terms import REC, Complement, Term, TermLike

_TOTALS = ("situations", "probabilities")


@guarded_methods
class History(Shown, Sequence[Proposition]):
    """Rows (situation, type, probability). It grows by `append`, and its counts keep up.

    `exclusive` lists groups of types of which no situation is of two.

    >>> history = History([("s1", "Apple", 0.9), ("s1", "Green", 0.5), ("s2", "Apple", 0.1)])
    >>> history.count("Apple"), history.prior("Apple"), history.conditional("Green", given="Apple")
    (1, 1/2, 9/20)
    >>> history.model().p("s1 : Apple ∧ Green")
    9/20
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
        if is_wide(rows):
            rows = WideFrame(rows)
        if isinstance(rows, WideFrame):
            self.exclusive += tuple(group for group in rows.groups if group not in self.exclusive)
        self._rows: list[Entry | Gap] = []
        self._kept = Ledger(self.exclusive)
        self.extend(rows)
        self._ledger.refuse_slips([member for group in self.exclusive for member in group])

    @property
    def _ledger(self) -> Ledger:
        """The rows are added in one step, and all else follows them."""
        if self._kept.size != len(self._rows):
            ledger = Ledger(self.exclusive)
            ledger.size = len(ledger.add(list(map(as_row, self._rows)), None, []))
            self._kept = ledger
        return self._kept

    @property
    def _entries(self) -> list[Entry]:
        return self._ledger.entries

    @staticmethod
    def from_frame(
        frame: Any, situation: object = None, exclusive: Iterable[Iterable[TermLike]] = ()
    ) -> History:
        """A history from one row for each situation, and one column for each feature.

        `frame` is a pandas frame, a list of dicts, or a dict from situations to dicts. `situation`
        is the column of their names. An empty cell is unobserved.

        >>> seen = [{"fruit": "Apple", "Ripe": 0.5}, {"fruit": "Apple", "Ripe": None}]
        >>> History.from_frame(seen).conditional("Ripe", given="Apple")
        1/2
        """
        return History(WideFrame(frame, situation), exclusive)

    @staticmethod
    def parse(text: str, file: str = "") -> History:
        """Read the text of a history file.

        >>> History.parse("p(s1 : Apple) = 0.9").count("Apple")
        9/10
        """
        read = HistoryText(text, file)
        history = History((), read.groups)
        history._extend(read.rows, read.places, read.errors)
        return history

    @staticmethod
    def load(path: FilePath) -> History:
        """Read a history file.

        >>> History([("s", "Apple", 0.5)]).save("a.history")
        >>> History.load("a.history").count("Apple")
        1/2
        """
        return History.parse(read_file(path), str(path))

    def __str__(self) -> str:
        """The text of a history file that loads equal to this history."""
        return "".join(line + "\n" for line in history_lines(self._rows, self.exclusive))

    def save(self, path: FilePath) -> None:
        """Write the history to a file. A failure leaves any old file whole.

        >>> History([("s1", "Apple", 0.9)]).save("fruit.history")
        >>> len(History.load("fruit.history"))
        1
        """
        require_writable(entry.value for entry in self._entries)
        require_readable(self._rows, self.exclusive)
        write_file(path, str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return _grown, (list(map(as_row, self._rows)), self.exclusive)

    def append(self, *row: Any) -> None:
        """Add one row, given whole or as three arguments; or the set of rows that a classifier
        gave.

        >>> seen = History()
        >>> seen.append("s1", "Apple", 0.9)
        >>> seen.count("Apple")
        9/10
        """
        if len(row) == 1 and isinstance(row[0], set | frozenset):
            signature = self._ledger.catalogue.signature
            self.extend(sorted(row[0], key=lambda item: str(triple(item, signature)[1])))
        else:
            self.extend([row[0] if len(row) == 1 else row])

    def extend(self, rows: Iterable[Any]) -> None:
        """Add rows: all of them, or none if one is bad.

        >>> seen = History()
        >>> seen.extend([("s1", "Apple", 0.9), ("s2", "Pear", 1)])
        >>> seen.total()
        2
        """
        if is_wide(rows):
            self._refuse_misfit(rows := WideFrame(rows))
        self._extend(list(listed_rows(rows)), None, [])

    def _refuse_misfit(self, frame: WideFrame) -> None:
        hint = "join the frames, and read them with History.from_frame"
        for group in frame.groups:
            if not any(set(group) <= set(own) for own in self.exclusive):
                names = ", ".join(map(str, group))
                raise ExactError(f"this history does not declare {names} exclusive", hint)
        for name in frame.names:
            if str(name).isdecimal() and name in self._ledger.counts.judged:
                raise ExactError(f"this history has a situation numbered {name} already", hint)

    def _extend(
        self, rows: list[Any], places: list[Place] | None, errors: list[ExactError]
    ) -> None:
        ledger = self._ledger
        with uncollected():
            self._rows.extend(ledger.add(rows, places, errors))
        ledger.size = len(self._rows)

    def count(self, type_: TermLike) -> sp.Expr:
        """‖T‖: the sum over the situations of p(s : T), up to flattening and relabelling.

        >>> seen = History([("s", "[x : Ind, c : boy(x), e : smile(x)]", 0.7)])
        >>> seen.count(meaning("a boy smiles"))
        7/10
        """
        return result(self._ledger.count(self._ledger.read(type_)))

    def p(self, query: object) -> sp.Expr:
        """p(s : T) for one situation, given a judgement, a pair or an Austinian proposition.

        >>> history = History([("s1", "Apple", 0.5), ("s1", "Green", 0.8)])
        >>> history.p("[sit = s1, sit-type = Apple ∧ Green]")
        2/5
        """
        ledger = self._ledger
        subject, written, holds = judgement_in(query, ledger.catalogue.signature)
        situation, kind = situation_of(subject), ledger.read(written)
        if situation not in ledger.counts.judged:
            hint = near_matches(situation, ledger.counts.judged, "add a row for it")
            raise UnknownNameError(f"unknown situation {quoted(situation)}", hint)
        if overlap(ledger.counts.gaps.get(situation, frozenset()), topics(kind)):
            message = f"whether {quoted(situation)} is of the type {quoted(kind)} is unobserved"
            raise UndefinedError(message, "a BayesClassifier can infer it from what was observed")
        return result(ledger.counts.degree(situation, kind if holds else Complement(kind)))

    def about(self, type_: TermLike) -> list[Proposition]:
        """𝔍_T: the propositions whose type is a subtype of this one, up to relabelling.

        >>> seen = History([("s1", "Apple ∧ Red", 1), ("s2", "Apple", 0.5)])
        >>> [row.prob for row in seen.about("Apple")]
        [1, 1/2]
        """
        kind = self._ledger.read(type_)
        fits = {other: counts_for(other, kind) for other in self._ledger.catalogue.types}
        return [as_proposition(entry) for entry in self._entries if fits[entry.type]]

    def _total(self, over: str, observing: Term = REC) -> Number:
        if over not in _TOTALS:
            raise UnknownNameError(f"cannot total over {quoted(over)}", near_matches(over, _TOTALS))
        ledger = self._ledger
        if over == "situations":
            return ledger.count(observing=observing)
        if ledger.mass is None:
            ledger.mass = total([entry.value for entry in self._entries])
        blind = {s for s, gaps in ledger.counts.gaps.items() if overlap(gaps, topics(observing))}
        if not blind:
            return ledger.mass
        return total([entry.value for entry in self._entries if entry.situation not in blind])

    def total(self, over: str = "situations") -> sp.Expr:
        """Σ(𝔍): the number of situations; or with "probabilities", their sum (footnote 17)."""
        return result(self._total(over))

    def prior(self, type_: TermLike, over: str = "situations") -> sp.Expr:
        """‖T‖ / Σ(𝔍), over the situations where T is not unobserved; 0 if there are none.

        >>> seen = History([("s1", "Apple ∧ Red", 1), ("s2", "Apple", 0.5)])
        >>> seen.prior("Apple")
        3/4
        """
        kind = self._ledger.read(type_)
        return result(ratio(self._ledger.count(kind), self._total(over, kind)))

    def conditional(self, type_: TermLike, given: TermLike | Sequence[TermLike]) -> sp.Expr:
        """‖T1 ∧ T2‖ / ‖T2‖, and 0 if T2 was never seen. A list of types stands for their meet.

        >>> seen = History([("s1", "Apple ∧ Red", 1), ("s2", "Apple", 0.5)])
        >>> seen.conditional("Red", given="Apple")
        2/3
        """
        ledger = self._ledger
        parts = map(ledger.read, [given] if isinstance(given, Term) else listed(given, "given"))
        kind, *condition = ledger.read(type_), *parts
        both, whole = ledger.count(*condition, kind), ledger.count(*condition, observing=kind)
        return result(ratio(both, whole))

    def model(
        self,
        combine: str = "max",
        weights: Sequence[object] | Callable[[Proposition], object] | None = None,
    ) -> Model:
        """The model of §4.2. Repeated judgements are combined by "max", "mean" or "weighted" mean.

        `weights` has one number for each row, or is a function of a proposition.

        >>> History([("s", "Apple", 0.9), ("s", "Apple", 0.5)]).model("mean").p("s : Apple")
        7/10
        """
        self._ledger.counts.refuse_misspelt_groups(None)
        shares = list(map(weights, self)) if callable(weights) else listed(weights, "weights")
        return derived_model(
            self._entries, self._ledger.catalogue, combine, None if weights is None else shares
        )

    @property
    def conditions(self) -> tuple[sp.Basic, ...]:
        """What the symbols must satisfy."""
        return self._ledger.conditions().listed()

    def substitute(self, assignment: Assignment) -> History:
        """The history at these values of its symbols."""
        values = substituted([entry.value for entry in self._entries], assignment)
        rows = [row._replace(value=value) for row, value in zip(self._entries, values)]
        return _grown([*map(as_row, rows), *map(as_row, self._ledger.gaps)], self.exclusive)

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Proposition]:
        return map(as_proposition, self._entries[:])

    @overload
    def __getitem__(self, index: int) -> Proposition: ...
    @overload
    def __getitem__(self, index: slice) -> list[Proposition]: ...
    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(map(as_proposition, self._entries[index]))
        if not isinstance(index, SupportsIndex):
            hint = "for one situation's probability, write history.p('s1 : Apple')"
            raise ExactError(f"rows go by number, not by {quoted(index)}", hint)
        return as_proposition(self._entries[index])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, History):
            return NotImplemented
        if (len(self), self.exclusive) != (len(other), other.exclusive):
            return False
        return set(self._ledger.gaps) == set(other._ledger.gaps) and all(
            ours[:2] == theirs[:2] and is_zero(ours.value - theirs.value)
            for ours, theirs in zip(self._entries, other._entries)
        )


def ratio(top: Number, bottom: Number) -> Number:
    """A quotient with the paper's value of 0 for an empty denominator."""
    return quotients([top], bottom, ZERO)[0]


def ledger_of(history: History) -> Ledger:
    """What the classifier and the typeset formulas read, in the exact domain."""
    if not isinstance(history, History):
        raise ExactError(
            f"this {type(history).__name__} is not a history", "make one with History(rows)"
        )
    return history._ledger


def _grown(rows: list[Any], exclusive: Groups) -> History:
    """A history as `extend` would have made it, for which its groups need not be recorded yet."""
    history = History((), exclusive)
    history.extend(rows)
    return history
