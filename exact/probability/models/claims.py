"""Reading the claims in a query or a row: judgements, and `and`, `or` and `not` between them.

The same words join types, so `a : A and B` is one judgement and `a : A and b : B` two. A
judgement's type runs on until the next judgement begins.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from lark import Tree

from exact.errors import ExactError, ParseError, Place
from exact.probability.judgements import Claim, Compound, Judgement
from exact.syntax import Node, Parser
from exact.ttr.notation.reading import Reader
from exact.ttr.signature import Signature
from exact.ttr.terms import TYPE

PARSER = Parser(
    "notation.lark",
    "declaration.lark",
    "model.lark",
    start=["line", "query", "term", "outline", "variables", "general_query"],
)
Items = list[Any]  # the tokens and brackets of one level of an outline


def says_not(node: Node) -> bool:
    """Whether a type has a negation that is not written with the paper's own sign."""
    return any(found.children[0] != "¬" for found in node.find_data("negation"))


def claim(node: Node, reader: Reader, check: bool = False) -> Judgement:
    """A judgement, or a type alone. A `not` before the object denies the whole judgement."""
    subject, kind = node.children
    if kind is None:
        return Judgement(None, reader.checked(subject, TYPE) if check else reader.read(subject))
    holds = True
    while subject.data == "negation":
        holds, subject = not holds, subject.children[1]
    if check:
        return Judgement(reader.checked(subject, None, "object"), reader.checked(kind, TYPE), holds)
    return Judgement(reader.read(subject, "object"), reader.read(kind), holds)


def claims(node: Node | None, reader: Reader, check: bool = False) -> list[Any]:
    return [claim(child, reader, check) for child in node.children] if node else []


def read_claims(
    place: Place,
    end: int | None,
    signature: Signature,
    check: bool,
    hint: str,
    on_not: Callable[[Judgement], None] = lambda judgement: None,
    variables: Sequence[str] = (),
) -> list[list[Claim]]:
    """What is asked and what is given. `on_not` sees each judgement whose type `says_not`."""
    worded: list[Judgement] = []

    def plain(start: int, stop: int | None) -> list[list[Claim]]:
        inner = place.moved(start)
        tree = PARSER.parse(inner, "query", hint, end if stop is None else place.offset + stop)
        sides = [claims(side, Reader(inner, signature, variables), check) for side in tree.children]
        for side, read in zip(tree.children, sides):
            for node, judgement in zip(side.children if side else (), read):
                if node.children[1] is not None and says_not(node.children[1]):
                    worded.append(judgement)
        return sides

    try:
        sides = plain(0, None)
    except ExactError as error:
        try:
            sides = _Outline(place, end, lambda start, stop: plain(start, stop)[0][0]).sides()
        except _NotJoined:
            raise error from None
    for judgement in worded:
        on_not(judgement)
    return sides


class _NotJoined(Exception):
    """The text is at fault, but not for joining judgements."""


class _Outline:
    def __init__(self, place: Place, end: int | None, single: Callable[[int, int], Claim]) -> None:
        self._place, self._end, self._single = place, end, single

    def sides(self) -> list[list[Claim]]:
        try:
            items = PARSER.parse(self._place, "outline", "", self._end).children
        except ParseError:
            raise _NotJoined from None
        if len(sides := _split(items, ("VBAR",))[::2]) > 2:
            raise _NotJoined
        return [*map(self._listed, sides), []][:2]

    def _listed(self, items: Items) -> list[Claim]:
        return [self._claim(part) for part in _split(items, ("COMMA",))[::2]]

    def _claim(self, items: Items) -> Claim:
        pieces = _split(items, ("_AND", "_OR"))
        if not all(pieces):
            raise _NotJoined
        if not _has_judgement(items):
            return self._operand(items)
        options, is_open = [[pieces[0]]], _has_colon(pieces[0])
        for (word,), before, piece in zip(pieces[1::2], pieces[::2], pieces[2::2]):
            if not _has_judgement(piece) and is_open:
                options[-1][-1] = [*options[-1][-1], word, *piece]
                continue
            if not _has_judgement(piece) and not _has_judgement(before):
                message = "this word may join two types, or two claims that each has a witness"
                raise ParseError(message, "add brackets", self._place.moved(word.start_pos))
            if word.type == "_OR":
                options.append([])
            options[-1].append(piece)
            is_open = _has_colon(piece)
        return _joined([_joined(list(map(self._operand, all_)), False) for all_ in options], True)

    def _operand(self, items: Items) -> Claim:
        inner = _inside(items)
        if inner is None or not _has_judgement(inner):
            return self._single(_edge(items[0], 0).start_pos, _edge(items[-1], -1).end_pos)
        if any(_kind(item) == "VBAR" for item in inner):
            raise _NotJoined
        found = _joined(self._listed(inner), False)
        denials = len(items) - 1
        return found._replace(holds=not found.holds) if denials % 2 else found


def _joined(parts: list[Claim], is_join: bool) -> Claim:
    return parts[0] if len(parts) == 1 else Compound(tuple(parts), is_join)


def _kind(item: Any) -> str:
    return str(item.data if isinstance(item, Tree) else item.type)


def _edge(item: Any, side: int) -> Any:
    return item.children[side] if isinstance(item, Tree) else item


def _split(items: Items, kinds: tuple[str, ...]) -> list[Items]:
    """The runs between some signs, with each sign as a run of its own."""
    runs: list[Items] = [[]]
    for item in items:
        if _kind(item) in kinds:
            runs += [[item], []]
        else:
            runs[-1].append(item)
    return runs


def _has_colon(items: Items) -> bool:
    """Whether there is a colon that no λ accounts for."""
    kinds = list(map(_kind, items))
    return kinds.count("COLON") > kinds.count("LAMBDA")


def _inside(items: Items) -> Items | None:
    """What is in the brackets, if these items are one pair of round ones after any `not`s."""
    if items and _kind(items[-1]) == "bracketed" and all(_kind(i) == "NOT" for i in items[:-1]):
        return list(items[-1].children[1].children)
    return None


def _has_judgement(items: Items) -> bool:
    pieces = _split(items, ("_AND", "_OR", "COMMA"))[::2]
    return _has_colon(items) or any(map(_has_judgement, filter(None, map(_inside, pieces))))
