"""The rows of a history: from Python values, and to and from a text file."""

from __future__ import annotations

import functools
import numbers
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from exact.errors import ExactError, ParseError, Place, quoted
from exact.numbers.formula import ONE, Number, symbols_in
from exact.numbers.numerals import read_number
from exact.numbers.writing import number_text
from exact.probability.models.reading import PARSER, claims, read_symbol, symbol_lines
from exact.text import cleaned, statements
from exact.ttr.notation.declarations import bare_signature
from exact.ttr.notation.printing import name_text
from exact.ttr.notation.reading import Reader
from exact.ttr.operations import as_term
from exact.ttr.reduction import normalise
from exact.ttr.signature import Signature
from exact.ttr.terms import Literal, Name, Record, Term

Situation = str | Term  # a bare name, or a record
_HINT = "a line looks like p(s1 : Apple) = 0.9, or exclusive Green, Red"
_COLUMNS = (
    ("situation", "sit"),
    ("type", "sit_type", "sit-type"),
    ("probability", "prob", "p"),
)
# The usual line. Its type is parsed once, however often it comes.
_ROW = re.compile(r" *[pP]\( *(?!(?i:not)\b)(\w+) *: *([^|=]+|\[[^|]+\])\) *= *(\S[^=]*)")


class Entry(NamedTuple):
    situation: Situation
    type: Term
    value: Number


def situation_of(value: object) -> Situation:
    if isinstance(value, str):
        value = (value if value.isascii() and value.isprintable() else cleaned(value)).strip()
        if value.startswith("["):
            value = normalise(as_term(value, Signature(), role="object"))
    if isinstance(value, Name):
        return value.text
    if isinstance(value, Literal | numbers.Integral):
        return str(value)
    if isinstance(value, Record) or (isinstance(value, str) and value):
        return value
    raise ExactError(
        f"{quoted(value)} is not a situation", "give a name, such as 's1', or a record"
    )


def as_object(situation: Situation) -> Term:
    return Name(situation) if isinstance(situation, str) else situation


def _by_name(keys: Iterable[Any]) -> list[Any] | None:
    """The keys for situation, type and probability, if all three are among these."""
    spelt = {str(key).strip().lower(): key for key in keys}
    found = [next((spelt[name] for name in names if name in spelt), None) for names in _COLUMNS]
    return None if None in found else found


def listed_rows(rows: Any) -> Iterable[Any]:
    if hasattr(rows, "itertuples"):  # a pandas frame, which would give its column names
        columns = _by_name(rows.columns) or list(rows.columns)
        return zip(*(rows[column].to_numpy() for column in columns))
    if isinstance(rows, str) or not isinstance(rows, Iterable):
        raise ExactError(f"{quoted(rows)} is not a list of rows", "for a file, use History.load")
    return rows


def triple(row: Any) -> tuple[Any, ...]:
    if type(row) is not tuple:
        if hasattr(row, "keys") and (keys := _by_name(row.keys())):
            return tuple(row[key] for key in keys)
        row = tuple(row) if isinstance(row, Iterable) and not isinstance(row, str | Mapping) else ()
    if len(row) != 3:
        raise ExactError("it does not have three parts", "give (situation, type, probability)")
    return row  # type: ignore[no-any-return]


def history_lines(entries: list[Entry], exclusive: Iterable[Iterable[Term]]) -> Iterator[str]:
    yield from symbol_lines(symbols_in(*(entry.value for entry in entries)))
    for group in exclusive:
        yield f"exclusive {', '.join(map(str, group))}"
    text = functools.cache(str)
    for situation, kind, value in entries:
        subject = name_text(situation) if isinstance(situation, str) else situation
        yield f"p({subject} : {text(kind)}) = {number_text(value)}"


class HistoryText:
    """The rows, their `places` and the exclusive `groups` in the text of a history file."""

    def __init__(self, text: str, file: str) -> None:
        self.rows: list[tuple[Any, ...]] = []
        self.places: list[Place] = []
        self.groups: list[list[Term]] = []
        self.errors: list[ExactError] = []
        self._symbols: dict[str, Any] = {}
        self._types: dict[str, Term] = {}
        self._numbers: dict[str, Number] = {}
        places = list(statements(text, file, continued="[,"))
        for place in sorted(places, key=lambda place: place.text.lstrip()[:7].lower() != "symbol "):
            try:
                self._read(place)
            except ExactError as error:
                self.errors.append(error.at(place))

    def _add(self, subject: object, kind: Term, place: Place, offset: int | None) -> None:
        text = "1" if offset is None else place.text[offset:]
        if text not in self._numbers:
            self._numbers[text] = (
                ONE if offset is None else read_number(place.moved(offset), self._symbols)
            )
        self.rows.append((subject, kind, self._numbers[text]))
        self.places.append(place)

    def _read(self, place: Place) -> None:
        match = _ROW.fullmatch(place.text)
        if match and match[2] in self._types:
            self._add(match[1], self._types[match[2]], place, match.start(3))
            return
        node, reader = PARSER.parse(place, "line", _HINT), Reader(place, bare_signature())
        match node.data, node.children:
            case "symbol", parts:
                symbol = read_symbol(*parts)
                self._symbols[symbol.name] = symbol
            case "exclusive", (members,):
                listed = claims(members, reader, True)
                if any(member.object is not None for member in listed):
                    raise ParseError("a history declares types exclusive, not judgements", _HINT)
                self.groups.append([member.type for member in listed])
            case "certain", (*subjects, kind):
                for subject in subjects:
                    self._add(reader.read(subject, "object"), reader.checked(kind), place, None)
            case "probability", (query, value):
                (subject, kind, holds), *more = claims(query.children[0], reader, True)
                if more or query.children[1] or subject is None or not holds:
                    raise ParseError("a history records one plain judgement to a line", _HINT)
                self._add(subject, kind, place, value.start_pos)
                if match:
                    self._types[match[2]] = kind
            case _:
                raise ParseError("this line does not belong in a history", _HINT)
