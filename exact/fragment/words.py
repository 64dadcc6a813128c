"""Splitting a sentence into words, whatever its case, contractions and punctuation."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from exact.spelling import folded
from exact.text import LETTER, cleaned

_WORD = re.compile(
    rf"""(?P<stem>{LETTER}+?(?=n't\b)|\b(?:do|does|did|has|have|is)(?=nt\b))(?P<negation>n'?t)
       | 's(?!{LETTER}) | {LETTER}+(?:(?:-|'(?!s\b)){LETTER}+)* | [^\s.,;:!?…"'¿¡。«»]""",
    re.VERBOSE | re.IGNORECASE,
)


class Word(NamedTuple):
    key: str  # what the lexicon knows it by
    text: str
    offset: int
    number: int | None = None  # the value of a numeral


def words_in(text: str) -> list[Word]:
    """The words of some cleaned text. Round brackets count as words."""
    found = []
    for match in _WORD.finditer(text):
        word = match["stem"] or match[0]
        found.append(Word(folded(word), word, match.start()))
        if match["stem"]:
            found.append(Word("not", "not", match.start("negation")))
    return found


def spelt(words: Sequence[Word]) -> str:
    return closed_up(" ".join([word.text for word in words]))


def closed_up(text: str) -> str:
    return text.replace(" 's", "'s").replace(" ,", ",")


def keys_of(text: str) -> tuple[str, ...]:
    return tuple(word.key for word in words_in(cleaned(text)))
