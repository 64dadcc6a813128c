"""Reading model files, and the judgements in queries."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Iterator
from typing import Any

import sympy as sp

from exact.errors import ExactError, ModelError, ParseError, Place, near_matches, quoted
from exact.numbers.formula import ONE, ZERO, Number
from exact.numbers.numerals import read_number
from exact.probability.judgements import Claim, Compound, Judgement, Key
from exact.probability.models.claims import PARSER, claim, claims, read_claims
from exact.probability.models.statements import Contents, Group, Row
from exact.syntax import Node
from exact.text import statements, unquoted
from exact.ttr.notation import declarations
from exact.ttr.notation.printing import name_text
from exact.ttr.notation.reading import Reader
from exact.ttr.terms import IND, TYPE, Name, PType, Term

LINE_HINT = "a line looks like kim : Ind, or s0 : boy(kim), or p(s1 : smile(kim)) = 0.7"

# Most lines of a large model have these two shapes, and Lark takes ten times as long over them.
_NAME = r"[A-Za-z]\w*"
_NAMES = rf"{_NAME}(?: *, *{_NAME})*"
_SIMPLE = rf"(?P<objects>{_NAMES}) *: *(?P<head>{_NAME})(?:\( *(?P<arguments>{_NAMES}) *\))?"
_CERTAIN = re.compile(rf" *{_SIMPLE}", re.ASCII)
_GRADED = re.compile(rf" *[pP]\( *{_SIMPLE} *\) *= *(?P<value>\S.*)", re.ASCII)
_ROW = re.compile(r" *[pP]r? *\((.*)\) *= *(\S.*)", re.DOTALL)
_SPECIAL = re.compile(r"(?:(?i:not|and|or|ind)|Bot|BOT|List)\Z|Ind_|.*_\Z")
# Of all that sympy can assume, being zero settles all but two.
_ASSUMPTIONS = {*sp.Symbol("x", zero=True).assumptions0, "polar", "antihermitian"}


def key_of(judgement: Judgement) -> Key:
    if judgement.object is None:
        raise ModelError(
            f"{quoted(judgement.type)} is a type, not a judgement",
            f"say what is of that type, as in s1 : {quoted(judgement.type)[1:-1]}",
        )
    return judgement.object, judgement.type


def _conjuncts(listed: Iterable[Claim]) -> Iterator[Judgement]:
    for part in listed:
        if isinstance(part, Judgement):
            yield part
        elif part.holds and not part.is_join:
            yield from _conjuncts(part.parts)
        else:
            message = f"a row cannot be conditioned on {quoted(part)}"
            raise ModelError(message, "give a row for each case, with commas between its parts")


def row_of(heads: list[Claim], given: list[Claim], value: Number, place: Place | None) -> Row:
    if len(heads) != 1 or isinstance(heads[0], Compound):
        hint = "give a table: p(a : A), then p(b : B | a : A) and p(b : B | not a : A)"
        raise ModelError("a line gives the probability of one judgement", hint)
    conditions = tuple((key_of(condition), condition.holds) for condition in _conjuncts(given))
    return Row(key_of(heads[0]), conditions, value if heads[0].holds else 1 - value, place)


def group_of(listed: list[Claim], place: Place | None) -> Group:
    members = [member for member in listed if isinstance(member, Judgement)]
    if len(members) < len(listed):
        raise ModelError("an exclusive group lists single judgements", "put commas between them")
    if not all(member.holds for member in members):
        raise ModelError("an exclusive group cannot hold a denial", "remove the 'not'")
    if len(keys := tuple(dict.fromkeys(map(key_of, members)))) < 2:
        raise ModelError("an exclusive group needs two judgements", "list them with commas between")
    return Group(keys, place)


def read_symbol(name: str, *assumptions: Node) -> sp.Symbol:
    facts = {}
    for node in assumptions:
        denied, word = node.children
        if str(word).lower() not in _ASSUMPTIONS:
            raise ParseError(f"unknown assumption {quoted(word)}", near_matches(word, _ASSUMPTIONS))
        facts[str(word).lower()] = denied is None
    try:
        return sp.Symbol(unquoted(name), **facts)
    except ValueError:
        raise ParseError("these assumptions contradict each other", "keep fewer") from None


class ModelReader:
    """Adds the statements of a text to some contents. Each bad line goes to `errors`."""

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.errors: list[ExactError] = []
        self._symbols: dict[str, sp.Symbol] = {}
        self._numbers: dict[str, Number] = {}
        self._name = functools.cache(self._plain_name)

    def read(self, text: str, file: str = "") -> None:
        parsed: list[tuple[Place, Any]] = []
        for place in statements(text, file, continued="[,"):
            try:
                node = _GRADED.fullmatch(place.text) or _CERTAIN.fullmatch(place.text)
                node = node or _parsed(place)
                if not self._declaration(node, place):
                    parsed.append((place, node))
            except ExactError as error:
                self.errors.append(error.at(place))
        for place, node in parsed:
            try:
                if isinstance(node, re.Match) and node.re is _ROW:
                    self._joined_row(node, place)
                elif not (isinstance(node, re.Match) and self._simple(node, place)):
                    if isinstance(node, re.Match):
                        node = PARSER.parse(place, "line", LINE_HINT)
                    reader = Reader(place, self.contents.declared)
                    getattr(self, f"_{node.data}")(reader, *node.children)
            except ExactError as error:
                self.errors.append(error.at(place))

    def _declaration(self, node: Any, place: Place) -> bool:
        """Take in what other lines depend on, wherever it stands."""
        kind = getattr(node, "data", None)
        if kind in declarations.KINDS:
            declarations.declare(node, place, self.contents.declared)
        elif kind == "symbol":
            symbol = read_symbol(*node.children)
            self._symbols[symbol.name] = symbol
        elif kind == "situations":
            for name in map(unquoted, node.children):
                self.contents.reserve(name)
                self.contents.situations[name] = place
        return kind in declarations.KINDS or kind in ("symbol", "situations")

    def _plain_name(self, text: str) -> Term | None:
        declared = self.contents.declared
        if text != "Ind" and (_SPECIAL.match(text) or text in declared.abbreviations):
            return None
        return None if text in declared.quantifiers else IND if text == "Ind" else Name(text)

    def _names(self, text: str) -> list[Any]:
        return [self._name(name.strip()) for name in text.split(",")]

    def _simple_keys(self, match: re.Match[str]) -> list[Key]:
        """The judgements of a simple line; none if some name in it needs the full grammar."""
        objects, kind = self._names(match["objects"]), self._name(match["head"])
        arguments = self._names(match["arguments"]) if match["arguments"] else []
        if not (kind and all(objects) and all(arguments)) or (arguments and match["head"] == "Ind"):
            return []
        if arguments:
            kind = PType(match["head"], tuple(arguments))
        return [(subject, kind) for subject in objects]

    def _simple(self, match: re.Match[str], place: Place) -> bool:
        keys, graded = self._simple_keys(match), match.re is _GRADED
        if not keys or (graded and len(keys) > 1):
            return False
        value = self._number(place, match.start("value")) if graded else ONE
        self.contents.rows += [Row(key, (), value, place) for key in keys]
        return True

    def row(self, judgement: object, value: Number) -> Row | None:
        """The row for one simple judgement given as text, or None for anything else."""
        match = _CERTAIN.fullmatch(judgement) if isinstance(judgement, str) else None
        keys = self._simple_keys(match) if match else []
        return Row(keys[0], (), value) if len(keys) == 1 else None

    def _number(self, place: Place, offset: int) -> Number:
        if (text := place.text[offset:]) not in self._numbers:
            self._numbers[text] = read_number(place.moved(offset), self._symbols)
        return self._numbers[text]

    def _probability(self, reader: Reader, query: Node, value: Any) -> None:
        heads, given = (claims(side, reader) for side in query.children)
        number = self._number(reader.place, value.start_pos)
        self.contents.rows.append(row_of(heads, given, number, reader.place))

    def _joined_row(self, match: re.Match[str], place: Place) -> None:
        inside, declared = place.moved(match.start(1)), self.contents.declared
        heads, given = read_claims(inside, match.end(1), declared, False, LINE_HINT)
        self.contents.rows.append(row_of(heads, given, self._number(place, match.start(2)), place))

    def _certain(self, reader: Reader, *parts: Node) -> None:
        for subject in parts[:-1]:
            judgement = claim(Node("claim", [subject, parts[-1]]), reader)
            if judgement.type == TYPE and isinstance(judgement.object, Name):
                self.contents.declared.names[judgement.object.text] = [TYPE]
            else:
                value = ONE if judgement.holds else ZERO
                self.contents.rows.append(Row(key_of(judgement), (), value, reader.place))

    def _definition(self, reader: Reader, name: str, value: Node) -> None:
        _enter(self.contents.definitions, name, reader.read(value, "object"), reader.place)

    def _exclusive(self, reader: Reader, members: Node) -> None:
        self.contents.groups.append(group_of(claims(members, reader), reader.place))

    def _threshold(self, reader: Reader, name: str, value: Any) -> None:
        quantifiers = self.contents.declared.quantifiers
        name = name if name in quantifiers or name.lower() not in quantifiers else name.lower()
        number = self._number(reader.place, value.start_pos)
        _enter(self.contents.thresholds, name, number, reader.place)

    def _subsective(self, reader: Reader, *names: str) -> None:
        self.contents.subsective.update(dict.fromkeys(map(unquoted, names), reader.place))


def _parsed(place: Place) -> Any:
    """A line's tree; or its parts, if it may be a row whose conditions are joined by `and`."""
    try:
        return PARSER.parse(place, "line", LINE_HINT)
    except ParseError:
        if match := _ROW.fullmatch(place.text):
            return match
        raise


def _enter(table: dict[str, Any], token: str, value: object, place: Place) -> None:
    old, old_place = table.setdefault(name := unquoted(token), (value, place))
    if old != value:
        where = f" (lines {old_place.line}, {place.line})" if old_place else ""
        raise ModelError(f"{quoted(name)} is given two values{where}", "keep one of them")


def symbol_lines(symbols: list[sp.Symbol]) -> Iterator[str]:
    """The `symbol` lines that give symbols their assumptions back."""
    for symbol in symbols:
        facts = dict(sorted(symbol.assumptions0.items()))
        for word in list(facts):
            fewer = {other: value for other, value in facts.items() if other != word}
            if sp.Symbol(symbol.name, **fewer) == symbol:
                facts = fewer
        if facts:
            listed = ", ".join(word if value else f"not {word}" for word, value in facts.items())
            yield f"symbol {name_text(symbol.name)} : {listed}"
