"""What a model says, before it is checked: the same whether it came from text or from Python."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq

from exact.budget import require
from exact.errors import ModelError, Place, quoted
from exact.numbers.formula import Number
from exact.probability.judgements import Judgement, Key
from exact.ttr.notation.declarations import bare_signature
from exact.ttr.signature import Signature
from exact.ttr.terms import BUILT_IN, Name, PType, Term

Conditions = tuple[tuple[Key, bool], ...]
DEFAULT_THRESHOLD = fmpq(1, 2)


def as_fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


class Row(NamedTuple):
    """p(key | conditions) = value."""

    key: Key
    conditions: Conditions
    value: Number
    place: Place | None = None

    def __str__(self) -> str:
        return f"p({heading(self.key, self.conditions)})"


class Group(NamedTuple):
    """Judgements of which at most one holds."""

    keys: tuple[Key, ...]
    place: Place | None = None


class Postulate(NamedTuple):
    """That a type has a witness; or that it has one just when another has."""

    type: Term
    just_when: Term | None = None
    place: Place | None = None


class Figure(NamedTuple):
    """The probability in a general row as it is written, which may be that of a denial."""

    heading: str
    value: Number
    holds: bool


class Rule(NamedTuple):
    """A line that is kept as written. What it says holds for all values of its variables."""

    text: str
    domains: tuple[Term, ...]  # the types of the variables, outermost first
    says: tuple[Row | Group | Postulate, ...]
    place: Place | None = None
    is_exception: bool = False
    figure: Figure | None = None

    def __str__(self) -> str:
        return "except " * self.is_exception + self.text


@dataclass
class Contents:
    declared: Signature = field(default_factory=bare_signature)
    definitions: dict[str, tuple[Term, Place | None]] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    thresholds: dict[str, tuple[Number, Place | None]] = field(default_factory=dict)
    subsective: dict[str, Place | None] = field(default_factory=dict)
    intersective: dict[str, Place | None] = field(default_factory=dict)
    situations: dict[str, Place | None] = field(default_factory=dict)
    rules: list[Rule] = field(default_factory=list)
    exceptions: set[Key] = field(default_factory=set)  # their rows override the general ones
    meets: list[Key] = field(default_factory=list)  # certain, and split among the rows

    def reserve(self, name: str) -> None:
        """Keep a name for an object. One such as Rec then stops being short for a type."""
        meaning = self.declared.abbreviations.get(name, Name(name))
        if meaning != Name(name):
            if name not in BUILT_IN:
                message = f"{quoted(name)} is short for a type, so it cannot name an object"
                raise ModelError(message, "rename one of the two")
            del self.declared.abbreviations[name]
            if name == "Rec":  # Sit is the same type, and would be written as Rec
                self.declared.abbreviations.pop("Sit", None)
            self.situations.setdefault(name, None)

    def threshold(self, quantifier: str) -> Number:
        return (
            self.thresholds[quantifier][0] if quantifier in self.thresholds else DEFAULT_THRESHOLD
        )

    def fixed_threshold(self, quantifier: str, size: int = 0) -> Fraction:
        """The same for any number of individuals. A rule or a noun cannot wait for its value."""
        if not isinstance(value := self.threshold(quantifier), fmpq):
            message = f"this needs the threshold of {quantifier}, which is not a fraction"
            raise ModelError(message, "give it a value", self.thresholds[quantifier][1])
        return as_fraction(value)

    def numbers(self) -> list[Number]:
        """Every number that is written in the model."""
        thresholds = (value for value, _ in self.thresholds.values())
        general = (rule.figure.value for rule in self.rules if rule.figure)
        return [*thresholds, *general, *(row.value for row in self.rows)]

    def copy(self) -> Contents:
        return Contents(
            self.declared.copy(),
            dict(self.definitions),
            list(self.rows),
            list(self.groups),
            dict(self.thresholds),
            dict(self.subsective),
            dict(self.intersective),
            dict(self.situations),
            list(self.rules),
            set(self.exceptions),
            list(self.meets),
        )


def word_of(kind: Term) -> str:
    return kind.predicate if isinstance(kind, PType) else getattr(kind, "text", "")


def overlap(first: Row, second: Row) -> bool:
    """Whether the conditions of two rows can be met together."""
    both = {*first.conditions, *second.conditions}
    return len(dict(both)) == len(both)


def remainder(case: Conditions, taken: Iterable[Conditions]) -> list[Conditions]:
    """The disjoint parts of a case that lie in none of some others."""
    parts = [case]
    for other in taken:
        parts = [piece for part in parts for piece in _outside(part, other)]
        require(
            "steps", len(parts), "the size of this table", "give its exceptions fewer conditions"
        )
    return parts


def _outside(case: Conditions, other: Conditions) -> list[Conditions]:
    if any((key, not holds) in case for key, holds in other):
        return [case]
    more = [condition for condition in dict.fromkeys(other) if condition not in case]
    return [(*case, *more[:at], (key, not holds)) for at, (key, holds) in enumerate(more)]


def conditions_text(conditions: Conditions) -> str:
    return ", ".join(str(Judgement(*key, holds)) for key, holds in conditions)


def heading(key: Key, conditions: Conditions = ()) -> str:
    return f"{Judgement(*key)}" + (f" | {conditions_text(conditions)}" if conditions else "")


def lines_of(*items: Row | Group | Rule) -> str:
    """` (lines 3, 4)`, or nothing for what did not come from a file."""
    numbers = sorted({item.place.line for item in items if item.place})
    listed = ", ".join(map(str, numbers[:20])) + ", ..." * (len(numbers) > 20)
    return f" (line{'s' * (len(numbers) > 1)} {listed})" if numbers else ""
