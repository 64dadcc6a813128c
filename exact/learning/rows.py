"""The rows of a history: from Python values, and to and from a text file."""

from __future__ import annotations

import functools
import itertools
import numbers
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from exact.errors import ExactError, ParseError, Place, quoted
from exact.numbers.bridge import to_sympy
from exact.numbers.formula import ONE, Number, symbols_in
from exact.numbers.numerals import read_number
from exact.numbers.writing import number_text
from exact.probability.austinian import Austinian, austinian, is_austinian, read_austinian
from exact.probability.judgements import Judgement, Proposition
from exact.probability.models.claims import PARSER, claims
from exact.probability.models.reading import read_symbol, symbol_lines
from exact.probability.queries import unpacked
from exact.syntax import Node, terminals
from exact.text import cleaned, statements, unquoted
from exact.ttr.counting import condition_text
from exact.ttr.notation.declarations import PAPER, bare_signature, declare
from exact.ttr.notation.printing import name_text
from exact.ttr.notation.reading import Reader
from exact.ttr.operations import as_term
from exact.ttr.reduction import normalise
from exact.ttr.signature import Role, Signature
from exact.ttr.terms import BUILT_IN, PPTY, TYPE, Literal, Name, Path, PType, Record, Term
from exact.ttr.traversal import constants, subterms

Situation = str | Term  # a bare name, or a record
Groups = Sequence[Sequence[Term]]
UNOBSERVED = "?"
_HINT = "a line looks like p(s1 : Apple) = 0.9, or exclusive Green, Red"
_COLUMNS = (
    ("situation", "sit"),
    ("type", "sit_type", "sit-type"),
    ("probability", "prob", "p"),
)
# The usual lines, in which any word names a situation. A type is parsed once, however often.
_WORD = rf"(?!{terminals('NOT').pattern})\w+"
_VALUE = r'(?=\S)(?:[^="]|"[^"]*")+'
_GRADED = re.compile(rf" *{terminals('_P').pattern} *({_WORD}) *:(.+)\) *= *({_VALUE})", re.DOTALL)
_DECLARATION = terminals("_SYMBOL", "_QUANTIFIER")
_CERTAIN = re.compile(rf" *({_WORD}(?: *, *\w+)*) *:(.+)", re.DOTALL)


class Entry(NamedTuple):
    situation: Situation
    type: Term
    value: Number


class Gap(NamedTuple):
    """That nobody saw whether a situation is of a type."""

    situation: Situation
    type: Term


def situation_of(value: object) -> Situation:
    if isinstance(value, str):
        value = (value if value.isascii() and value.isprintable() else cleaned(value)).strip()
        if value.startswith("["):
            value = normalise(as_term(value, Signature(), role="object"))
    if isinstance(value, Name):
        return value.text
    if isinstance(value, Literal | Path | numbers.Integral):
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


def names_probabilities(columns: Iterable[Any]) -> bool:
    headings = [str(column).strip().lower() for column in columns]
    return _by_name(headings) is not None or not set(headings).isdisjoint(_COLUMNS[2][:2])


def listed_rows(rows: Any) -> Iterable[Any]:
    if hasattr(rows, "itertuples"):  # a pandas frame, which would give its column names
        columns = _by_name(rows.columns) or list(rows.columns)
        return zip(*(rows[column].to_numpy() for column in columns))
    if isinstance(rows, str) or not isinstance(rows, Iterable):
        raise ExactError(f"{quoted(rows)} is not a list of rows", "for a file, use History.load")
    return rows


def triple(row: Any, signature: Signature) -> tuple[Any, ...]:
    if type(row) is not tuple:
        if (
            written := row
            if isinstance(row, Proposition | Austinian)
            else austinian(row, signature)
        ):
            return written.sit, written.sit_type, ONE if written.prob is None else written.prob
        if hasattr(row, "keys") and (keys := _by_name(row.keys())):
            return tuple(row[key] for key in keys)
        row = tuple(row) if isinstance(row, Iterable) and not isinstance(row, str | Mapping) else ()
    if len(row) != 3:
        raise ExactError(
            "it does not have three parts",
            "give a list of rows (situation, type, probability), or use History.from_frame",
        )
    return row  # type: ignore[no-any-return]


def judgement_in(query: object, signature: Signature) -> Judgement:
    if written := query if isinstance(query, Proposition) else austinian(query, signature):
        return Judgement(written.sit, written.sit_type)
    if type(query) is tuple and len(query) == 2:
        return Judgement(*query)
    match unpacked(query, signature, False):
        case [Judgement(subject) as judgement], [] if subject is not None:
            return judgement
    hint = "write s1 : Apple; for a type alone, use count or prior"
    raise ExactError(f"{quoted(query)} is not one judgement about a situation", hint)


def as_row(row: Entry | Gap) -> tuple[Term, Term, Number | str]:
    return as_object(row.situation), row.type, row.value if isinstance(row, Entry) else UNOBSERVED


def as_proposition(entry: Entry) -> Proposition:
    return Proposition(as_object(entry.situation), entry.type, to_sympy(entry.value))


def _types(entries: Sequence[Entry | Gap], exclusive: Groups) -> dict[Term, None]:
    return dict.fromkeys(itertools.chain((entry.type for entry in entries), *exclusive))


def _signature_for(types: Iterable[Term]) -> Signature:
    """The paper's quantifiers, and any others that these types bring along."""
    signature = bare_signature()
    for part in (part for kind in types for part in subterms(kind)):
        if isinstance(part, PType) and part.condition is not None:
            signature.quantifiers.setdefault(part.predicate, part.condition)
            signature.arities[part.predicate] = PPTY, PPTY
    return signature


def require_readable(entries: Sequence[Entry | Gap], exclusive: Groups) -> None:
    """Refuse to save a term that would not be read back as itself."""
    signature = _signature_for(types := _types(entries, exclusive))
    records = {entry.situation: None for entry in entries if isinstance(entry.situation, Term)}
    unusual = (record for record in records if record.depth > 1 or _has_built_in_name(record))
    for term in itertools.chain(types, unusual):
        try:
            role: Role = "type" if term in types else "object"
            is_same = normalise(as_term(str(term), signature, role=role)) == term
        except ExactError:
            is_same = False
        if not is_same:
            message = f"cannot save {quoted(term)}, as it would not load as itself"
            raise ExactError(message, "give each quantifier and each type a name of its own")


def _has_built_in_name(term: Term) -> bool:
    return not constants(term).isdisjoint(BUILT_IN)


def history_lines(entries: Sequence[Entry | Gap], exclusive: Groups) -> Iterator[str]:
    yield from symbol_lines(symbols_in(*(row.value for row in entries if isinstance(row, Entry))))
    for name, condition in _signature_for(_types(entries, exclusive)).quantifiers.items():
        if name not in PAPER.quantifiers:
            yield f"quantifier {name_text(name)} : {condition_text(condition)}"
    for group in exclusive:
        yield f"exclusive {', '.join(map(str, group))}"
    text = functools.cache(str)
    for situation, kind, *value in entries:
        subject = name_text(situation) if isinstance(situation, str) else situation
        yield f"p({subject} : {text(kind)}) = {number_text(*value) if value else UNOBSERVED}"


def _subject(node: Node, reader: Reader, read: Term | None = None) -> Term:
    """A name is the situation's own, even one such as Rec that is short for a type."""
    if node.data == "name" and len(node.children) == 1:
        return Name(unquoted(str(node.children[0])))
    return read or reader.read(node, "object")


class HistoryText:
    """The rows, their `places` and the exclusive `groups` in the text of a history file."""

    def __init__(self, text: str, file: str) -> None:
        self.rows: list[tuple[Any, ...]] = []
        self.places: list[Place] = []
        self.groups: list[list[Term]] = []
        self.errors: list[ExactError] = []
        self._symbols: dict[str, Any] = {}
        self._types: dict[str, Term] = {}
        self._numbers: dict[str, Number | str] = {UNOBSERVED: UNOBSERVED}
        self._signature = bare_signature()
        places = list(statements(text, file, continued="[,"))
        for place in sorted(places, key=lambda place: not _DECLARATION.match(place.text.lstrip())):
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

    def _read_usual(self, match: re.Match[str], place: Place) -> None:
        if (kind := self._types.get(match[2])) is None:
            inner = place.moved(match.start(2))
            node = PARSER.parse(inner, "term", _HINT, match.end(2))
            kind = self._types[match[2]] = Reader(inner, self._signature).checked(node, TYPE)
        for name in match[1].split(","):
            self._add(name, kind, place, match.start(3) if match.re is _GRADED else None)

    def _read(self, place: Place) -> None:
        if match := _GRADED.fullmatch(place.text) or _CERTAIN.fullmatch(place.text):
            try:
                self._read_usual(match, place)
                return
            except ParseError:  # the grammar can say more, unless it would stop at the name
                if match[1][0].isdigit():
                    raise
        if is_austinian(place.text):
            self.rows.append(
                triple(read_austinian(place, self._signature, self._symbols), self._signature)
            )
            self.places.append(place)
            return
        node, reader = PARSER.parse(place, "line", _HINT), Reader(place, self._signature)
        match node.data, node.children:
            case "symbol", parts:
                symbol = read_symbol(*parts)
                self._symbols[symbol.name] = symbol
            case "quantifier", _:
                declare(node, place, self._signature)
            case "exclusive", (members,):
                listed = claims(members, reader, True)
                if any(member.object is not None for member in listed):
                    raise ParseError("a history declares types exclusive, not judgements", _HINT)
                self.groups.append([member.type for member in listed])
            case "certain", (*subjects, kind):
                for subject in subjects:
                    self._add(_subject(subject, reader), reader.checked(kind), place, None)
            case "probability", (query, value):
                (subject, kind, holds), *more = claims(query.children[0], reader, True)
                if more or query.children[1] or subject is None or not holds:
                    raise ParseError("a history records one plain judgement to a line", _HINT)
                written = query.children[0].children[0].children[0]
                self._add(_subject(written, reader, subject), kind, place, value.start_pos)
            case _:
                hint = _HINT if " " in place.text else "for a file, use History.load"
                raise ParseError("this line does not belong in a history", hint)
