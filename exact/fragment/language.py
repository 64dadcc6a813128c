"""A fragment of a language, from its text to the meanings of its sentences."""

from __future__ import annotations

import functools
import math
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from exact.budget import depth_guarded, guarded_methods, require
from exact.errors import AmbiguityError, ExactError, ParseError, Place, UnknownNameError, quoted
from exact.fragment import loading
from exact.fragment.features import NONE, Demands
from exact.fragment.lexicon import Composition, Daughter, Lexicon, Production
from exact.fragment.numerals import declare_numbered
from exact.fragment.parsing import Forest, SentenceParser
from exact.fragment.resolution.agreement import Agreement
from exact.fragment.resolution.listing import ResolvedReadings
from exact.fragment.texts import sentences_in
from exact.fragment.trees import TEXT, Reading, Readings
from exact.fragment.words import Word, closed_up, keys_of, words_in
from exact.shown import Shown
from exact.syntax import resource
from exact.text import FilePath, cleaned, read_file
from exact.ttr.operations import as_term
from exact.ttr.signature import Signature
from exact.ttr.terms import RecordType, Term, TermLike, Variable

_LISTED = 8


@dataclass(frozen=True)
class Question:
    """What a question asks: whether a type has a witness, who has a property, or how many do.

    `kind` is "polar", "wh" or "count", and `term` is the type or the property.

    >>> Fragment().question("Who smiles?")
    Question(kind='wh', term=λr : [x : Ind] . [e : smile(r.x)])
    """

    kind: str
    term: Term

    def __repr__(self) -> str:
        return f"Question(kind={self.kind!r}, term={self.term})"


@guarded_methods
class Fragment(Shown):
    """Words and rules. `Fragment()` is the built-in one, which has both papers' sentences.

    >>> print(Fragment().extended("name Fido\\nverb bark").meaning("Fido barks"))
    [e : bark(fido)]
    """

    def __init__(self) -> None:
        self._lexicon = loading.built_in()

    @staticmethod
    def _of(lexicon: Lexicon) -> Fragment:
        made = Fragment.__new__(Fragment)
        made._lexicon = lexicon
        return made

    @staticmethod
    @functools.cache
    def wide() -> Fragment:
        """More of English: determiners, relative clauses, agreement, scope and pronouns.

        >>> wide = Fragment.wide().extended("noun poet\\nverb hum")
        >>> print(wide.meaning("Kim is a poet who doesn't hum"))
        [restr : [e : poet(kim)], e : [e : ¬[e : hum(kim)]]]
        """
        return Fragment._of(loading.wide())

    def __reduce__(self) -> tuple[Any, ...]:
        return Fragment._of, (self._lexicon,)

    @staticmethod
    def parse(text: str, *, english: bool = True, wide: bool = False, file: str = "") -> Fragment:
        """The built-in or `wide` fragment with more entries; with `english=False`, those alone.

        >>> print(Fragment.parse("verb hum", wide=True).meaning("Kim hummed"))
        [e : hum(kim)]
        """
        if wide and not english:
            raise ExactError("the wide fragment is English", "leave out english=False or wide=True")
        base = loading.wide() if wide else loading.built_in() if english else loading.empty()
        return Fragment._of(loading.extended(base, text, file))

    @staticmethod
    def load(path: FilePath, *, english: bool = True, wide: bool = False) -> Fragment:
        """Like `parse`, with the text of a file.

        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "mine.fragment")
        ...     _ = path.write_text("verb hum")
        ...     print(Fragment.load(path).meaning("Kim hums"))
        [e : hum(kim)]
        """
        return Fragment.parse(read_file(path), english=english, wide=wide, file=str(path))

    def extended(self, text: str, *, file: str = "") -> Fragment:
        """A new fragment with these entries as well.

        >>> print(Fragment().extended("name Fido").meaning("Fido smiles"))
        [e : smile(fido)]
        """
        return Fragment._of(loading.extended(self._lexicon, text, file))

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
            categories = [sense.category for sense in senses]
            for category in dict.fromkeys(categories) if self._lexicon.is_wide else categories:
                found.setdefault(category, []).append(closed_up(" ".join(keys)))
        for keys, doubt in self._lexicon.doubts.items():
            if (word := " ".join(keys)) not in found.setdefault(doubt.category, []):
                found[doubt.category].append(word)
        return found

    def readings(self, phrase: str, category: str = "S") -> Readings:
        """All the readings of a sentence, or of a phrase of another category.

        >>> Fragment.wide().readings("every boy sees a girl")
        2 readings
        0  every > a
        1  a > every
        """
        place = Place(_text_of(phrase))
        if not isinstance(category, str):
            hint = "name one, such as 'NP'; Fragment().categories lists them"
            raise ExactError(f"{quoted(category)} is not a category", hint)
        try:
            return self._readings(place, category)
        except (ParseError, UnknownNameError) as error:
            if category == "S":
                error.hint = self._way_out(place.text, error) or error.hint
            raise

    def _way_out(self, text: str, error: ExactError) -> str:
        """A hint for a refused sentence that is a question, or wider English."""
        if "?" in text:
            with suppress(ExactError):
                self.question(text)
                return "this is a question, which has no truth value: use Fragment.question"
        if not self._lexicon.is_wide and "Vchange" in self._lexicon.categories and _is_wider(error):
            with suppress(ExactError):
                Fragment.wide()._readings(Place(text), "S")
                return "the wide fragment has this: use Fragment.wide(), or --wide in a command"
        return ""

    def _readings(self, place: Place, category: str) -> Readings:
        words = words_in(place.text)
        require("words", len(words), "the length of this sentence", "split it into shorter ones")
        words = list(map(self._parser.known, words))
        category = self._lexicon.category(category)
        if not self._lexicon.is_wide:
            return Readings(self._parser.forest(words, category, place), words, self._lexicon)
        sentences = sentences_in(place.text, words, self._lexicon)
        if category != "S":
            sentences = [[word for sentence in sentences for word in sentence]]
        words, forests = [], []
        for sentence in sentences:
            forest, used = self._sentence(sentence, category, len(words), place)
            forests.append(forest)
            words += used
        return ResolvedReadings(_joined(forests), words, self._lexicon, place)

    def _sentence(
        self, words: list[Word], category: str, first: int, place: Place
    ) -> tuple[Forest, list[Word]]:
        """A sentence's parses and its words. Commas count only if the grammar can use them all."""

        def parsed(words: list[Word]) -> tuple[Forest, list[Word]]:
            forest = self._parser.forest(words, category, place)
            return Agreement(self._lexicon, words, first, place).checked(forest), words

        plain = [word for word in words if word.key != ","]
        if len(plain) == len(words):
            return parsed(words)
        try:
            return parsed(words)
        except ParseError as error:
            with suppress(ParseError):
                return parsed(plain)
            if error.message.startswith("','"):
                return parsed(plain)
            raise

    def reading(self, phrase: str, category: str = "S") -> Reading:
        """The one reading of a phrase, or the first of equivalent ones. An error lists others.

        >>> print(Fragment().reading("Kim smiles").tree)
        [S [NP [Nprop Kim]] [VP [Vi smiles]]]
        """
        found = self.readings(phrase, category)
        if found.are_equivalent():
            return found[0]
        shown = found[:_LISTED]
        texts = [reading.label for reading in shown]
        if len(set(texts)) < len(texts):
            texts = [f"{text}    {quoted(one.type, 200)}" for text, one in zip(texts, shown)]
        listing = "".join(f"\n  {number}: {text}" for number, text in enumerate(texts))
        raise AmbiguityError(
            f"{quoted(phrase)} has {found.counted()}:{listing}"
            + "\n  ..." * found.reaches(_LISTED),
            "take readings(...)[i].type; round brackets choose among parses, but not scopes"
            if self._lexicon.is_wide
            else "choose one with round brackets, or take readings(...)[i].type",
        )

    def meaning(self, phrase: str, category: str = "S") -> Term:
        """The record type that a sentence means, or the λ-term of another category's phrase.

        >>> print(Fragment().meaning("boy", "N"))
        λr : [x : Ind] . [e : boy(r.x)]
        """
        return self.reading(phrase, category).type

    @functools.cached_property
    def _asking(self) -> Fragment:
        return (
            self if self._lexicon.is_wide else Fragment._of(loading.with_questions(self._lexicon))
        )

    def question(self, text: str) -> Question:
        """What a question asks. An ambiguous one is an error.

        >>> Fragment().question("Does John smoke?")
        Question(kind='polar', term=[e : smoke(john, now)])
        """
        try:
            fragment = self._asking
        except ExactError:
            hint = "questions need the categories of Fragment() or Fragment.wide()"
            raise ExactError("this fragment has no questions", hint) from None
        errors = []
        for kind, category in loading.QUESTIONS.items():
            try:
                return Question(kind, fragment.meaning(text, category))
            except ParseError as error:
                errors.append(error)
        raise max(errors, key=lambda one: one.place.offset if one.place else 0)

    def term(self, notation: TermLike) -> Term:
        """Read a term with this fragment's predicates and quantifiers.

        >>> Fragment.wide().term("no(boy, smile)")
        no(boy, smile)
        """
        signature = signature_of(self)
        if self._lexicon.is_wide and isinstance(notation, str):
            declare_numbered(notation, signature)
        return as_term(notation, signature)


def _is_wider(error: ExactError) -> bool:
    """Whether to load the wide fragment for a hint. Callers try notation and phrases here too."""
    rest = keys_of(error.place.text[error.place.offset :]) if error.place else ()
    if isinstance(error, UnknownNameError):
        return bool(rest) and rest[0] in re.findall("[a-z]{2,}", resource("wide.lexicon"))
    return bool(rest) and error.column != 1


def _text_of(phrase: object) -> str:
    if isinstance(phrase, list | tuple):
        hint = "join sentences into one string with full stops, or take them one at a time"
        raise ExactError(f"expected a sentence, not a {type(phrase).__name__}", hint)
    if not isinstance(phrase, str):
        hint = "pass its words in a string, such as 'Kim smiles'; a fragment comes after them"
        raise ExactError(f"expected a sentence, not {type(phrase).__name__}", hint)
    return cleaned(phrase)


def _joined(sentences: list[Forest]) -> Forest:
    """Several sentences mean [e1 : S1, e2 : S2, ...], so each can depend on those before it."""
    if (count := len(sentences)) == 1:
        return sentences[0]
    template = RecordType(tuple((f"e{at + 1}", Variable(count - at)) for at in range(count)))
    production = Production(TEXT, (Daughter("S"),) * count)
    rule = Composition(production, template, Demands(NONE, (NONE,) * count))
    size = math.prod(sentence.size for sentence in sentences)
    return Forest(size, 0, sentences[-1].end, [(rule, size, tuple(sentences))])


@functools.cache
def _built_in() -> Fragment:
    return Fragment()


def signature_of(fragment: Fragment) -> Signature:
    """Its names and predicates, with others allowed."""
    return fragment._lexicon.signature.copy(closed=False)


def chosen(fragment: Fragment | None) -> Fragment:
    if fragment is None:
        return _built_in()
    if not isinstance(fragment, Fragment):
        hint = "pass Fragment.wide(), Fragment.parse(text) or Fragment.load(path)"
        raise ExactError(f"{quoted(fragment)} is not a fragment", hint)
    return fragment


@depth_guarded
def readings(phrase: str, fragment: Fragment | None = None, *, category: str = "S") -> Readings:
    """All the readings of a sentence, or of a phrase of another `category`.

    >>> readings("Kim smiles and Sandy laughs or John smokes")
    2 readings
    0  Kim smiles and (Sandy laughs or John smokes)
    1  (Kim smiles and Sandy laughs) or John smokes
    """
    return chosen(fragment).readings(phrase, category)


@depth_guarded
def meaning(phrase: str, fragment: Fragment | None = None, *, category: str = "S") -> Term:
    """The record type that a sentence means (CDLL §3.1). An ambiguous one is an error.

    >>> print(meaning("Kim smiles"))
    [e : smile(kim)]
    """
    return chosen(fragment).meaning(phrase, category)
