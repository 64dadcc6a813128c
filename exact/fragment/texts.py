"""The sentences of a text in the wide fragment, with their commas, contractions and numerals."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from exact.errors import ParseError, Place
from exact.fragment.lexicon import Lexicon
from exact.fragment.numerals import ANY_NUMERAL, LONGEST, may_start_numeral, value_of
from exact.fragment.words import Word

_LONGEST_ENTRY = 6  # words, for an entry with a full stop or a numeral in it
_BEFORE_NUMERAL = ("least", "most", "exactly", "than")
_RELATIVE = ("who", "whom", "whose", "which")
_BEFORE_NOT = {"wo": "will", "ca": "can"}
_SUFFIXES = {"'re": "are", "'ve": "have", "'ll": "will", "nt": "not", "not": "not"}
_DECIMAL = re.compile(r"\d+\.\d")
_CONTRACTED = re.compile(r"(.+)('re|'ve|'ll)|(are|was|were|had|wo)(nt)|(can)(not)")


def sentences_in(text: str, words: list[Word], lexicon: Lexicon) -> list[list[Word]]:
    """The words of each sentence. A comma is a word here."""
    for word in words:
        if word.key == ANY_NUMERAL or _DECIMAL.match(text, word.offset):
            message, hint = "this is not a whole number", "write one such as 3 or three"
            raise ParseError(message, hint, Place(text, word.offset))
    words = list(_with_numerals(text, list(_spelt_out(words, lexicon)), lexicon))
    sentences: list[list[Word]] = [words[:1]]
    for position, (last, word) in enumerate(itertools.pairwise(words)):
        end = last.offset + len(last.text)
        between = text[end : word.offset]
        if between not in ("", " ") and not _in_entry(words, position, position + 2, lexicon):
            if re.search("[.;!?…]", between):
                sentences.append([])
                if word.key in ("and", "but"):  # sentences are conjoined anyway
                    continue
            elif "," in between:
                if word.key in _RELATIVE:
                    message = "a relative clause between commas is a side remark, which has no rule"
                    hint = "make it a sentence of its own; without commas it narrows its noun"
                    raise ParseError(message, hint, Place(text, word.offset))
                sentences[-1].append(Word(",", ",", end + between.index(",")))
            elif between == "' " and last.key.endswith("s") and not re.search(r"(?<!\w)'\w", text):
                sentences[-1].append(Word("'s", "'s", end))  # the poets' goats
        sentences[-1].append(word)
    return sentences


def _in_entry(words: list[Word], start: int, end: int, lexicon: Lexicon) -> bool:
    """Whether some words lie within one entry, as in Dr. Who or Apollo 13."""
    return any(
        tuple([word.key for word in words[first:last]]) in lexicon.entries
        for first in range(max(0, end - _LONGEST_ENTRY), start + 1)
        for last in range(end, min(len(words), first + _LONGEST_ENTRY) + 1)
    )


def _spelt_out(words: list[Word], lexicon: Lexicon) -> Iterator[Word]:
    for word in words:
        if (word.key,) in lexicon.entries:
            yield word
        elif match := _CONTRACTED.fullmatch(word.key):
            stem, suffix = filter(None, match.groups())
            yield Word(_BEFORE_NOT.get(stem, stem), word.text[: len(stem)], word.offset)
            yield Word(_SUFFIXES[suffix], _SUFFIXES[suffix], word.offset + len(stem))
        elif word.key in _BEFORE_NOT:
            yield Word(_BEFORE_NOT[word.key], _BEFORE_NOT[word.key], word.offset)
        else:
            yield word


def _with_numerals(text: str, words: list[Word], lexicon: Lexicon) -> Iterator[Word]:
    start = 0
    while start < len(words):
        word = words[start]
        end, value = _numeral_at(text, words, start)
        # The word "zero" means none, but after "exactly" or "than" it counts as others do.
        counts = value == 0 and start and words[start - 1].key in _BEFORE_NUMERAL
        if value is None or (_in_entry(words, start, end, lexicon) and not counts):
            yield word
        else:
            said = text[word.offset : words[end - 1].offset + len(words[end - 1].text)]
            yield Word("one" if value == 1 else ANY_NUMERAL, said, word.offset, value)
        start = end


def _numeral_at(text: str, words: list[Word], start: int) -> tuple[int, int | None]:
    """Where the longest numeral from here ends, and its value."""
    if may_start_numeral(words[start].key):
        for end in range(min(len(words), start + LONGEST), start, -1):
            said = text[words[start].offset : words[end - 1].offset + len(words[end - 1].text)]
            if re.fullmatch("[0-9]{1,3}(,[0-9]{3})+", said):
                said = said.replace(",", "")
            if (value := value_of(said.lower().split())) is not None:
                return end, value
    return start + 1, None
