"""Every error that a user can cause: what went wrong, where, and how to mend it."""

from __future__ import annotations

import difflib
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

_EXCERPT_RADIUS = 50


def printable(text: str) -> str:
    """Spell out control characters, so that a user's text cannot drive the terminal."""
    return "".join(
        ascii(char)[1:-1] if char != "\n" and unicodedata.category(char) in ("Cc", "Cs") else char
        for char in text
    )


def quoted(item: object, width: int = 70) -> str:
    """A user's value as a message names it."""
    try:
        text = str(item)
    except ValueError:  # Python will not write out a very long integer
        text = "a very long number"
    return f"'{text}'" if len(text) <= width else f"'{text[:width]}...'"


def near_matches(name: object, known: Iterable[object], otherwise: str = "") -> str:
    """A hint that offers the known names closest to a wrong one."""
    spelling = {str(item).casefold(): item for item in known}
    close = difflib.get_close_matches(quoted(name)[1:-1].casefold(), spelling, n=3)
    if close:
        offer = " or ".join(quoted(spelling[match]) for match in close)
        return f"did you mean {offer}?" + (f" If not, {otherwise}" if otherwise else "")
    if otherwise or not spelling:
        return otherwise
    listed = [quoted(item) for item in list(spelling.values())[:13]]
    return "choose from " + ", ".join(listed) + (", ..." if len(spelling) > len(listed) else "")


@dataclass(frozen=True, slots=True)
class Place:
    """A point in a user's text, which may be one statement out of a longer file."""

    text: str
    offset: int = 0
    first_line: int = 1
    file: str = ""

    def moved(self, distance: int) -> Place:
        return Place(self.text, self.offset + distance, self.first_line, self.file)

    @property
    def line(self) -> int:
        return self.first_line + self.text.count("\n", 0, self.offset)

    @property
    def column(self) -> int:
        return self.offset - self.text.rfind("\n", 0, self.offset)

    def excerpt(self) -> str:
        row = self.text.split("\n")[self.line - self.first_line]
        at = self.column - 1
        before = printable(row[max(0, at - _EXCERPT_RADIUS) : at])
        width = sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in before)
        return f"    {before}{printable(row[at : at + _EXCERPT_RADIUS])}\n    {' ' * width}^"


class ExactError(Exception):
    """The base of every error in a user's input. It has a `message`, a `hint` and a `place`.

    >>> try:
    ...     meaning("Kim smilez")
    ... except ExactError as error:
    ...     print(error.message, error.column)
    unknown word 'smilez' 5
    """

    def __init__(self, message: str, hint: str = "", place: Place | None = None) -> None:
        super().__init__(message)
        self.message, self.hint, self.place = message, hint, place

    @property
    def line(self) -> int | None:
        return self.place.line if self.place else None

    @property
    def column(self) -> int | None:
        return self.place.column if self.place else None

    def at(self, place: Place | None) -> Self:
        """Say where the error is, unless a more exact place is known already."""
        self.place = self.place or place
        return self

    def __str__(self) -> str:
        text = self.message
        if place := self.place:
            file = f"{place.file}, " if place.file else ""
            text = f"{file}line {place.line}, column {place.column}: {text}\n{place.excerpt()}"
        return printable(text + (f"\n  hint: {self.hint}" if self.hint else ""))

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of our own frames, which tell a user nothing.
        return [f"{type(self).__name__}: {self}"]

    def __reduce__(self) -> tuple[Any, ...]:
        return Exception.__new__, (type(self), *self.args), self.__dict__


class ParseError(ExactError):
    """Text that does not fit its grammar."""


class TypingError(ExactError):
    """An ill-typed term."""


class ArgumentError(ExactError, TypeError):
    """A call with an unknown keyword, or with too few or too many arguments."""


class UnknownNameError(ExactError, KeyError):
    """A word, predicate, individual, utterance or key that is not known here."""


class NoSuchReadingError(ExactError, IndexError):
    """A reading that a sentence does not have."""


class AmbiguityError(ExactError):
    """A sentence with several readings, where one was needed."""


class ModelError(ExactError):
    """Numbers or declarations that do not make up a probability model."""


class UndefinedError(ExactError):
    """A question with no answer, such as a probability given the impossible."""


class LimitError(ExactError):
    """Work that would pass one of the limits that `exact.limits` sets."""


class ManyErrors(ExactError):
    """All the bad lines of one file, in `errors`."""

    def __init__(self, errors: Sequence[ExactError]) -> None:
        super().__init__(f"{len(errors)} errors", errors[0].hint, errors[0].place)
        self.errors = tuple(errors)

    def __str__(self) -> str:
        return "\n".join([self.message, *map(str, self.errors)])


def listed(items: Any, what: str) -> list[Any]:
    """An argument that should be a collection. None is an empty one, and a string is one item."""
    if isinstance(items, str):
        return [items]
    if items is not None and not isinstance(items, Iterable):
        raise ExactError(f"{what} is {quoted(items)}, not a collection", "pass a list")
    return [] if items is None else list(items)


def raise_all(errors: Iterable[ExactError]) -> None:
    """Raise whatever was collected, in the order of the lines."""
    ordered = sorted(errors, key=lambda error: error.line or 0)
    if ordered:
        raise ordered[0] if len(ordered) == 1 else ManyErrors(ordered)
