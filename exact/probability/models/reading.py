"""Reading model files, and the judgements in queries."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import sympy as sp

from exact.errors import ExactError, ModelError, ParseError, Place, near_matches, quoted
from exact.numbers.formula import ONE, Number
from exact.numbers.numerals import read_number
from exact.probability.judgements import Claim, Compound, Judgement, Key
from exact.probability.models.claims import PARSER, claim, claims, read_claims
from exact.probability.models.plain_lines import PlainReader
from exact.probability.models.rules import HINT, is_atomic, read_variables, with_value
from exact.probability.models.statements import Contents, Figure, Group, Postulate, Row, Rule
from exact.syntax import Node, start_of, terminals
from exact.text import cleaned, statements, unquoted
from exact.ttr.notation import declarations
from exact.ttr.notation.printing import name_text
from exact.ttr.notation.reading import Reader
from exact.ttr.terms import TYPE, Arrow, Join, Meet, Name, Path, PType, RecordType

LINE_HINT = "a line looks like kim : Ind, or s0 : boy(kim), or p(s1 : smile(kim)) = 0.7"

_DECLARATION = terminals("_PREDICATE", "_QUANTIFIER", "_TYPE", "_SYMBOL", "_SITUATION")
_P, _EXCLUSIVE, _FOR = terminals("_P"), terminals("_EXCLUSIVE"), terminals("_FOR")
_EXCEPT = terminals("_EXCEPT")
# The grammar of a line takes `and` to join types, so a row that joins judgements is cut up first.
_JOINED_ROW = re.compile(
    rf"\s*(?P<except>(?:{_EXCEPT.pattern})\s*)?(?P<variables>(?:{_FOR.pattern}).*?,\s*)?"
    rf"(?:{_P.pattern})(?P<claims>.*)\)\s*=\s*(?P<value>\S.*)",
    re.DOTALL,
)
_POSTULATES = ("postulate", "implication")
_CLAIMS = (Arrow, Join, Meet, RecordType, PType)
# Of all that sympy can assume, being zero settles all but two.
_ASSUMPTIONS = {*sp.Symbol("x", zero=True).assumptions0, "polar", "antihermitian"}


def key_of(judgement: Judgement) -> Key:
    if judgement.object is None and judgement.type.reach:
        hint = "name a situation, as in s : dog(x); or write a postulate, as in dog(x) → animal(x)"
        raise ModelError("this line has a type where a judgement is needed", hint)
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
        self._plain = PlainReader(contents.declared)

    def read(self, text: str, file: str = "") -> None:
        """Declarations come first, wherever they stand, as other lines depend on them."""
        first: list[Place] = []
        later: list[Place] = []
        for place in statements(text, file, continued="[,"):
            (first if _DECLARATION.match(place.text.lstrip()) else later).append(place)
        for count, place in enumerate([*first, *later]):
            try:
                if count < len(first) or not self._read_plain(place):
                    self._read_line(place)
            except ExactError as error:
                self.errors.append(error.at(place))
        self._plain.forget()

    def row(self, heading: object, value: Number, place: Place | None = None) -> Row | None:
        """The row for `a : A | b : B` made of plain names, or None for anything else."""
        if not isinstance(heading, str):
            return None
        head, bar, given = heading.partition("|")
        key, conditions = (
            self._plain.key(head.strip()),
            self._plain.conditions(given) if bar else (),
        )
        return None if key is None or conditions is None else Row(key, conditions, value, place)

    def general_row(self, heading: object, value: Number) -> Rule | None:
        """The rule for a heading that starts with `for` or `except`, with or without `p(...)`."""
        text = cleaned(heading).strip() if isinstance(heading, str) else ""
        if text and value == 1 and (rule := self._certain_rule(text)):
            return rule
        if not (_FOR.match(text) or _EXCEPT.match(text)):
            return None
        if not _JOINED_ROW.fullmatch(f"{text} = 0"):
            start = len(text) - len(_one_line(text))
            if _FOR.match(text, start):
                (query,) = PARSER.parse(Place(text, start), "general_query", HINT).children
                start += start_of(query.children[0].children[-1])
            text = f"{text[:start]}p({text[start:]})"
        return with_value(_unplaced(self._rule(Place(f"{text} = 0"))), value)

    def _certain_rule(self, text: str) -> Rule | None:
        with suppress(ParseError):
            typings, node, _ = _parsed(Place(text))
            kind = getattr(node, "data", None)
            if kind in _POSTULATES or (typings and kind in ("certain", "exclusive")):
                return _unplaced(self._rule(Place(text)))
        return None

    def _read_plain(self, place: Place) -> bool:
        text = place.text.lstrip()
        if opening := _P.match(text):
            heading, _, value = text.partition("=")
            heading, value = heading.rstrip(), value.lstrip()
            known = self._numbers.get(value)
            row = self.row(heading[opening.end() : -1], ONE if known is None else known, place)
            if not (row and value and heading[-1] == ")"):
                return False
            if known is None:
                row = row._replace(value=self._number(place, len(place.text) - len(value)))
            self.contents.rows.append(row)
        elif opening := _EXCLUSIVE.match(text):
            if not (members := self._plain.conditions(text[opening.end() :])):
                return False
            listed: list[Claim] = [Judgement(*key, holds) for key, holds in members]
            self.contents.groups.append(group_of(listed, place))
        elif keys := self._plain.keys(text):
            self.contents.rows += [Row(key, (), ONE, place) for key in keys]
        else:
            return False
        return True

    def _read_line(self, place: Place) -> None:
        self.add(self._rule(place))

    def add(self, rule: Rule) -> None:
        contents = self.contents
        if rule.is_exception and not (rule.says and all(type(s) is Row for s in rule.says)):
            raise ModelError("only a row can be an exception", "remove the 'except'")
        for said in rule.says:
            if rule.domains or isinstance(said, Postulate):
                contents.rules.append(rule)
                break
            if isinstance(said, Group):
                contents.groups.append(said)
            else:
                contents.rows.append(said)
                contents.exceptions.update([said.key] * rule.is_exception)

    def _rule(self, place: Place) -> Rule:
        """What a line says. One that only declares something is taken in, and says nothing."""
        typings, node, is_exception = _parsed(place)
        names, domains = read_variables(typings, place, self.contents.declared)
        reader, figure = Reader(place, self.contents.declared, names), None
        says: Sequence[Row | Group | Postulate] = []
        if isinstance(node, re.Match) or node.data == "probability":
            heads, given, offset = _sides(node, reader, names)
            value = self._number(place, offset)
            says = [row_of(heads, given, value, place)]
            figure = Figure(_one_line(place.text[:offset].rstrip()[:-1]), value, heads[0].holds)
        elif node.data in ("certain", "exclusive", *_POSTULATES):
            says = getattr(self, f"_{node.data}")(reader, *node.children)
        else:
            for token in node.scan_values(lambda token: token in names):
                message = f"a declaration cannot depend on the variable {quoted(token)}"
                raise ModelError(message, "remove the 'for', or write a definition with ↔")
            self._declare(node, place)
        return Rule(_one_line(place.text), domains, tuple(says), place, is_exception, figure)

    def _declare(self, node: Any, place: Place) -> None:
        contents, parts = self.contents, node.children
        match node.data:
            case "symbol":
                symbol = read_symbol(*parts)
                self._symbols[symbol.name] = symbol
            case "situations":
                for name in map(unquoted, parts):
                    contents.reserve(name)
                    contents.situations[name] = place
            case "definition":
                value = Reader(place, contents.declared).read(parts[1], "object")
                _enter(contents.definitions, parts[0], value, place)
            case "threshold":
                name, known = parts[0], contents.declared.quantifiers
                name = name if name in known or name.lower() not in known else name.lower()
                _enter(contents.thresholds, name, self._number(place, parts[1].start_pos), place)
            case "subsective" | "intersective":
                getattr(contents, node.data).update(dict.fromkeys(map(unquoted, parts), place))
            case _:
                declarations.declare(node, place, contents.declared)

    def _number(self, place: Place, offset: int) -> Number:
        if (text := place.text[offset:]) not in self._numbers:
            self._numbers[text] = read_number(place.moved(offset), self._symbols)
        return self._numbers[text]

    def _certain(self, reader: Reader, *parts: Node) -> list[Row]:
        rows = []
        for subject in parts[:-1]:
            judgement = claim(Node("claim", [subject, parts[-1]]), reader)
            if judgement.type == TYPE and isinstance(judgement.object, Name):
                self.contents.declared.names[judgement.object.text] = [TYPE]
            else:
                rows.append(row_of([judgement], [], ONE, reader.place))
        return rows

    def _exclusive(self, reader: Reader, members: Node) -> list[Group]:
        return [group_of(claims(members, reader), reader.place)]

    def _implication(self, reader: Reader, *sides: Node) -> list[Postulate]:
        return [Postulate(reader.read(Node("arrow", list(sides))), None, reader.place)]

    def _postulate(self, reader: Reader, left: Node, right: Node | None) -> list[Postulate]:
        kind = reader.read(left)
        is_claim = isinstance(kind, _CLAIMS) and (kind.reach or not is_atomic(kind))
        if right is None and not is_claim:
            hint = "for a file, use Model.load" if isinstance(kind, Path) else LINE_HINT
            raise ParseError("this line is neither a judgement nor a postulate", hint)
        return [Postulate(kind, None if right is None else reader.read(right), reader.place)]


def _unplaced(rule: Rule) -> Rule:
    return rule._replace(says=tuple(said._replace(place=None) for said in rule.says), place=None)


def _one_line(text: str) -> str:
    """A rule's text, without any `except`."""
    text = " ".join(map(str.strip, text.split("\n")))
    return text[prefix.end() :].lstrip() if (prefix := _EXCEPT.match(text)) else text


def _sides(row: Any, reader: Reader, variables: list[str]) -> tuple[list[Claim], list[Claim], int]:
    """What a row is about, what it is conditioned on, and where its value starts."""
    if isinstance(row, re.Match):
        inside, end = reader.place.moved(row.start("claims")), row.end("claims")
        sides = read_claims(inside, end, reader.signature, False, LINE_HINT, variables=variables)
        return sides[0], sides[1], row.start("value")
    query, value = row.children
    return claims(query.children[0], reader), claims(query.children[1], reader), value.start_pos


def _parsed(place: Place) -> tuple[list[Node], Any, bool]:
    """A line's variables, its statement, and whether it is an exception."""
    try:
        node = PARSER.parse(place, "line", HINT if _FOR.match(place.text.lstrip()) else LINE_HINT)
    except ParseError:
        if not (match := _JOINED_ROW.fullmatch(place.text)):
            raise
        start, end = match.span("variables")
        padded = Place(" " * start + place.text[start:], 0, place.first_line, place.file)
        typings = PARSER.parse(padded, "variables", HINT, end).children if end > 0 else []
        return typings, match, bool(match["except"])
    if is_exception := node.data == "exception":
        (node,) = node.children
    *typings, node = node.children if node.data == "general" else [node]
    return typings, node, is_exception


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
