"""From a term to its layout: the pieces that plain text, tables and LaTeX all set."""

from __future__ import annotations

import functools
import itertools
import re
from typing import NamedTuple, TypeAlias

from exact.budget import depth_guarded
from exact.errors import printable
from exact.syntax import terminals
from exact.text import cleaned, in_quotes
from exact.ttr.notation.scope import Frame, resolve
from exact.ttr.terms import (
    BOTTOM,
    PPTY,
    QUANT,
    Apply,
    Arrow,
    Complement,
    Graph,
    Join,
    Lambda,
    Listing,
    ListType,
    Literal,
    Meet,
    Name,
    Path,
    PType,
    Record,
    RecordType,
    Singleton,
    Term,
    Variable,
)
from exact.ttr.traversal import Labels, constants, paths_from_binder, segments, subterms

_KEYWORD = terminals("LAMBDA", "NOT", "_AND", "_OR", "BOTTOM").pattern
_PLAIN = re.compile(rf'(?!{_KEYWORD}|List\Z|Ind_|")(?:{terminals("NAME").pattern})(?<!_)')
END_SUBSCRIPT = "_}"  # a closing brace that LaTeX does not show
_LOOSEST, _JOIN, _MEET, _NEGATION, _TIGHTEST = range(5)


class Word(NamedTuple):
    """A name that a user chose. Any other string in a layout is our own punctuation."""

    text: str
    is_name: bool = True  # or else a word of English, which needs no quotes


class Rows(NamedTuple):
    """The fields of a record or record type: what stands left of the sign, the sign, the rest."""

    rows: list[tuple[Layout, str, Layout]]


Layout: TypeAlias = list[str | Word | Rows]


@functools.lru_cache(maxsize=4096)
def name_text(name: str) -> str:
    return name if _PLAIN.fullmatch(name) and cleaned(name) == name else in_quotes(name)


def piece_text(piece: str | Word) -> str:
    if isinstance(piece, Word):
        return name_text(piece.text) if piece.is_name else printable(piece.text)
    return "}" if piece == END_SUBSCRIPT else piece


def inline(pieces: Layout) -> str:
    text = []
    for piece in pieces:
        if isinstance(piece, Rows):
            fields = [f"{inline(left)} {sign} {inline(right)}" for left, sign, right in piece.rows]
            text.append(f"[{', '.join(fields)}]")
        else:
            text.append(piece_text(piece))
    return "".join(text)


@depth_guarded
def notation(term: Term) -> str:
    return inline(layout(term))


def layout(term: Term) -> Layout:
    return Printer(term).layout(term, _LOOSEST)


def _dotted(labels: Labels) -> Layout:
    pieces: Layout = [piece for label in labels for piece in (".", Word(label))]
    return pieces[1:]


def _listed(opening: str, items: list[Layout], closing: str) -> Layout:
    return [opening, *[piece for item in items for piece in (", ", *item)][1:], closing]


class Printer:
    def __init__(self, whole: Term) -> None:
        self._whole = whole
        self._frames: list[Frame] = []

    @functools.cached_property
    def _taken(self) -> set[str]:
        """Names that a bound variable must not have, lest it hide something."""
        tables = (part for part in subterms(self._whole) if isinstance(part, RecordType))
        labels = {segments(label)[0] for table in tables for label, _ in table.fields}
        return labels | constants(self._whole) | {"Rec", "Ppty", "Quant"}

    def layout(self, term: Term, needed: int) -> Layout:
        level = _TIGHTEST
        pieces: Layout
        match term:
            case Name(text):
                pieces = ["⊥"] if term == BOTTOM else self._constant((text,))
            case Literal(value):
                pieces = [str(value)]
            case Variable(index):
                pieces = self._bound(index, ())
            case Path(Variable(index), labels):
                pieces = self._bound(index, labels)
            case Path(Name(text), labels):
                pieces = self._constant((text, *labels))
            case Path(record, labels):
                pieces = [*self.layout(record, _TIGHTEST), ".", *_dotted(labels)]
            case PType(predicate, arguments):
                pieces = [
                    *self._constant((predicate,), applied=True),
                    *self._items("(", arguments, ")"),
                ]
            case Apply(function, argument):
                pieces = [*self._function(function), "(", *self.layout(argument, _LOOSEST), ")"]
            case RecordType(()):
                pieces = self._constant(("Rec",))
            case Record(()):
                pieces = ["[=]"]
            case Record() | RecordType():
                pieces = [self._rows(term)]
            case Arrow() if term in (PPTY, QUANT):
                pieces = self._constant(("Ppty" if term == PPTY else "Quant",))
            case Arrow(_, domain, codomain) if codomain == BOTTOM:
                level, pieces = _NEGATION, ["¬", *self.layout(domain, _NEGATION)]
            case Lambda() | Arrow():
                level, pieces = _LOOSEST, self._binder(term)
            case Meet(left, right) | Join(left, right):
                level, sign = (_MEET, " ∧ ") if isinstance(term, Meet) else (_JOIN, " ∨ ")
                pieces = [*self.layout(left, level + 1), sign, *self.layout(right, level)]
            case Complement(inner):
                pieces = [*self.layout(inner, _TIGHTEST), "′"]
            case Singleton(base, value):
                pieces = [
                    *self.layout(base, _TIGHTEST),
                    "_{",
                    *self.layout(value, _LOOSEST),
                    END_SUBSCRIPT,
                ]
            case ListType(element):
                pieces = ["List", *self._items("(", (element,), ")")]
            case Listing(items):
                pieces = self._items("⟨", items, "⟩")
            case Graph(pairs):
                links: list[Layout] = [
                    [*self.layout(argument, _TIGHTEST), " ↦ ", *self.layout(value, _LOOSEST)]
                    for argument, value in pairs
                ]
                pieces = _listed("{", links, "}")
        return pieces if level >= needed else ["(", *pieces, ")"]

    def _items(self, opening: str, items: tuple[Term, ...], closing: str) -> Layout:
        return _listed(opening, [self.layout(item, _LOOSEST) for item in items], closing)

    def _constant(self, path: Labels, applied: bool = False) -> Layout:
        """A constant, with enough ⇑ to get past any label that hides it."""
        ups = 0
        while resolve(self._frames, path, ups, applied) is not None:
            ups += 1
        return [*["⇑"] * ups, *_dotted(path)]

    def _bound(self, index: int, labels: Labels) -> Layout:
        ups = 0
        for frame in reversed(self._frames):
            if frame.binds and not index:
                if frame.variable is not None:
                    return _dotted((frame.variable, *labels))
                return [*["⇑"] * ups, *_dotted(labels)]
            index -= frame.binds
            ups += frame.variable is None
        return _dotted(labels) or ["_"]  # part of an open term, in an error message

    def _function(self, function: Term) -> Layout:
        pieces = self.layout(function, _TIGHTEST)
        words = [piece.text for piece in pieces if isinstance(piece, Word)]
        if isinstance(function, Name | Path) and len(words) == 1:
            # A bare name before a bracket would be read as a predicate.
            if resolve(self._frames, (words[0],), pieces.count("⇑"), applied=True) != function:
                return ["(", *pieces, ")"]
        return pieces

    def _binder(self, term: Lambda | Arrow) -> Layout:
        domain, body = term.parts
        named = isinstance(term, Lambda) or bool(paths_from_binder(body))
        in_use = {frame.variable for frame in self._frames}
        stem = term.name.rstrip("0123456789") or "x"
        names = itertools.chain([term.name], (f"{stem}{count}" for count in itertools.count(1)))
        name = next(n for n in names if n not in in_use and n not in self._taken) if named else ""
        left = self.layout(domain, _JOIN)
        self._frames.append(Frame(variable=name))
        right = self.layout(body, _LOOSEST)
        self._frames.pop()
        if isinstance(term, Arrow):
            return (
                ["(", Word(name), " : ", *left, ") → ", *right] if named else [*left, " → ", *right]
            )
        if "." in left:
            left = ["(", *left, ")"]
        sign = "λ " if re.match("[ά-ώ]{2}", name) else "λ"
        return [sign, Word(name), " : ", *left, " . ", *right]

    def _rows(self, table: Record | RecordType) -> Rows:
        is_type = isinstance(table, RecordType)
        functions = {label: _holds_function(field) for label, field in table.fields}
        frame = Frame(labels=functions if is_type else None)
        self._frames.append(frame)
        rows = []
        for frame.current, field in table.fields:
            left = _dotted(segments(frame.current))
            if is_type and isinstance(field, Singleton):
                left, field = [*left, " = ", *self.layout(field.value, _JOIN)], field.type
            rows.append((left, ":" if is_type else "=", self.layout(field, _LOOSEST)))
        self._frames.pop()
        return Rows(rows)


def _holds_function(field: Term) -> bool:
    kind = field.type if isinstance(field, Singleton) else field
    return isinstance(kind, Arrow) and kind.codomain != BOTTOM
