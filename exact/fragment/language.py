"""A fragment of a language, from its text to the meanings of its sentences."""

from __future__ import annotations

import functools
from typing import Any

from exact.budget import depth_guarded, require
from exact.errors import AmbiguityError, ExactError, Place, quoted
from exact.fragment import lexicon as lexicons
from exact.fragment.parsing import SentenceParser
from exact.fragment.trees import Reading, Readings, are_equivalent
from exact.fragment.words import words_in
from exact.shown import Shown
from exact.text import FilePath, cleaned, read_file
from exact.ttr.operations import as_term
from exact.ttr.terms import Term, TermLike

_LISTED = 8


class Fragment(Shown):
    """Words and rules. `Fragment()` is the built-in one, which has both papers' sentences."""

    def __init__(self) -> None:
        self._lexicon = lexicons.built_in()

    @staticmethod
    def _of(lexicon: lexicons.Lexicon) -> Fragment:
        made = Fragment.__new__(Fragment)
        made._lexicon = lexicon
        return made

    def __reduce__(self) -> tuple[Any, ...]:
        return Fragment._of, (self._lexicon,)

    @staticmethod
    @depth_guarded
    def parse(text: str, *, english: bool = True, file: str = "") -> Fragment:
        """The built-in fragment with more entries; with `english=False`, those entries alone."""
        base = lexicons.built_in() if english else lexicons.empty()
        return Fragment._of(lexicons.extended(base, text, file))

    @staticmethod
    def load(path: FilePath, *, english: bool = True) -> Fragment:
        return Fragment.parse(read_file(path), english=english, file=str(path))

    @depth_guarded
    def extended(self, text: str, *, file: str = "") -> Fragment:
        """A new fragment with these entries as well."""
        return Fragment._of(lexicons.extended(self._lexicon, text, file))

    @functools.cached_property
    def _parser(self) -> SentenceParser:
        return SentenceParser(self._lexicon)

    @property
    def categories(self) -> dict[str, Term]:
        """Each category with the type of its meanings."""
        return dict(self._lexicon.categories)

    @property
    def words(self) -> dict[str, list[str]]:
        """The words of each lexical category."""
        found: dict[str, list[str]] = {}
        for keys, senses in self._lexicon.entries.items():
            for category, _ in senses:
                found.setdefault(category, []).append(" ".join(keys).replace(" 's", "'s"))
        for keys, doubt in self._lexicon.doubts.items():
            if (word := " ".join(keys)) not in found.setdefault(doubt.category, []):
                found[doubt.category].append(word)
        return found

    @depth_guarded
    def readings(self, phrase: str, category: str = "S") -> Readings:
        place = Place(cleaned(phrase))
        words = words_in(place.text)
        require("words", len(words), "the length of this sentence", "split it into shorter ones")
        words = list(map(self._parser.known, words))
        forest = self._parser.forest(words, self._lexicon.category(category), place)
        return Readings(forest, words, self._lexicon)

    @depth_guarded
    def reading(self, phrase: str, category: str = "S") -> Reading:
        """The one reading of a phrase, or the first of equivalent ones. An error lists others."""
        found = self.readings(phrase, category)
        if found.size == 1 or are_equivalent(found):
            return found[0]
        shown = found[:_LISTED]
        texts = [reading.tree.bracketed() for reading in shown]
        if len(set(texts)) < len(texts):
            texts = [f"{text}    {quoted(one.type, 200)}" for text, one in zip(texts, shown)]
        listing = "".join(f"\n  {number}: {text}" for number, text in enumerate(texts))
        raise AmbiguityError(
            f"{quoted(phrase)} has {found.size:,} readings:{listing}"
            + "\n  ..." * (found.size > _LISTED),
            "choose one with round brackets, or take readings(...)[i].type",
        )

    def meaning(self, phrase: str, category: str = "S") -> Term:
        return self.reading(phrase, category).type

    def term(self, notation: TermLike) -> Term:
        """Read a term with this fragment's predicates and quantifiers."""
        return as_term(notation, self._lexicon.signature.copy(closed=False))


@functools.cache
def _built_in() -> Fragment:
    return Fragment()


def chosen(fragment: Fragment | None) -> Fragment:
    if fragment is None:
        return _built_in()
    if not isinstance(fragment, Fragment):
        hint = "make one with Fragment.parse(text) or Fragment.load(path)"
        raise ExactError(f"{quoted(fragment)} is not a fragment", hint)
    return fragment


def readings(phrase: str, fragment: Fragment | None = None, *, category: str = "S") -> Readings:
    """All the readings of a sentence, or of a phrase of another `category`."""
    return chosen(fragment).readings(phrase, category)


def meaning(phrase: str, fragment: Fragment | None = None, *, category: str = "S") -> Term:
    """The record type that a sentence means (CDLL §3.1). An ambiguous one is an error."""
    return chosen(fragment).meaning(phrase, category)
