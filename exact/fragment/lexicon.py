"""The contents of a fragment: categories, words and rules."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import NamedTuple

from exact.errors import ParseError, UnknownNameError, near_matches, quoted
from exact.fragment.features import NONE, Demands, Features
from exact.fragment.words import keys_of
from exact.spelling import folded
from exact.ttr.signature import Signature
from exact.ttr.terms import PPTY, Lambda, Name, Path, Term, Variable
from exact.ttr.traversal import replaced, with_free

Keys = tuple[str, ...]
_GAP = Name("_gap")


class Entry(NamedTuple):
    category: str
    meaning: Term
    features: Features = NONE


class Daughter(NamedTuple):
    text: str
    is_word: bool = False


class Production(NamedTuple):
    mother: str
    daughters: tuple[Daughter, ...]

    @property
    def categories(self) -> list[str]:
        """The daughters that are not words."""
        return [daughter.text for daughter in self.daughters if not daughter.is_word]


class Composition(NamedTuple):
    """A rule in one of its meanings.

    The template has a free variable for each daughter that is a category. The last one's is 0.
    """

    production: Production
    template: Term
    demands: Demands

    def filled(self, daughters: Sequence[Term]) -> Term:
        return with_free(self.template, lambda index, depth: daughters[-1 - index])


def gap_bound(clause: Term) -> Term:
    """A clause that lacks an object, as a property of that object."""
    body = replaced(
        clause, lambda part, depth: Path(Variable(depth), ("x",)) if part == _GAP else None
    )
    return Lambda("r", PPTY.domain, body)


class Rule(NamedTuple):
    meanings: tuple[Composition, ...] = ()
    is_connective: bool = False


class Doubt(NamedTuple):
    """Why a listed form is refused when it is used."""

    category: str
    message: str
    hint: str


@dataclass
class Lexicon:
    signature: Signature
    is_wide: bool = False  # words are inflected, features checked, scope and pronouns resolved
    categories: dict[str, Term] = field(default_factory=dict)
    content: set[str] = field(default_factory=set)
    entries: dict[Keys, tuple[Entry, ...]] = field(default_factory=dict)
    rules: dict[Production, Rule] = field(default_factory=dict)
    doubts: dict[Keys, Doubt] = field(default_factory=dict)
    features: dict[str, Features] = field(default_factory=dict)  # each with its values
    genders: dict[Keys, Features] = field(default_factory=dict)

    def copy(self) -> Lexicon:
        parts = [copy.copy(getattr(self, part.name)) for part in fields(self)[1:]]
        return Lexicon(self.signature.copy(), *parts)

    def known_category(self, name: str) -> str | None:
        # In capitals Maß is MASS, while İ beside i may be a second category.
        for fold in (lambda text: (folded(text), text.casefold()), folded, str.casefold):
            wanted = fold(name.replace("'", "bar"))
            for known in self.categories:
                if fold(known) == wanted:
                    return known
        return None

    def category(self, name: str) -> str:
        if name in self.categories:
            return name
        if known := self.known_category(name):
            return known
        hint = near_matches(name, self.categories, f"declare it: category {name} : Ppty")
        raise UnknownNameError(f"unknown category {quoted(name)}", hint)

    def enter(self, form: str, entry: Entry) -> None:
        senses = self.entries.get(keys := word_keys(form), ())
        if entry not in senses:
            self.entries[keys] = (*senses, entry)


def word_keys(form: str) -> Keys:
    keys = keys_of(form)
    if not keys or {"(", ")"} & set(keys):
        raise ParseError(f"{quoted(form)} cannot be a word", "use letters, and no round brackets")
    return keys
