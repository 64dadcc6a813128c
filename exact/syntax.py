"""Lark parsers for the grammars in `exact.grammar`, with errors that a user can act on."""

from __future__ import annotations

import re
from functools import cached_property
from importlib.resources import files
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from exact.errors import ParseError, Place, quoted
from exact.text import LETTER

Node = Tree[Any]


def resource(name: str) -> str:
    return files("exact.grammar").joinpath(name).read_text(encoding="utf-8")


_FILES = "notation.lark", "declaration.lark", "model.lark", "austinian.lark"
_GRAMMAR = "".join(map(resource, _FILES))
_TERMINALS = dict(re.findall(r"^([A-Z_]+)(?:\.\d)?: /(.*)/$", _GRAMMAR, re.MULTILINE))


def terminals(*names: str) -> re.Pattern[str]:
    """What any of some terminals of the grammar matches."""
    return re.compile("|".join(_TERMINALS[name] for name in names).replace("<letter>", LETTER))


def start_of(node: Node | Token) -> int:
    """The offset of a node's first token."""
    while isinstance(node, Tree):
        node = next(child for child in node.children if child is not None)
    return node.start_pos or 0


class Parser:
    """An LALR parser for some grammar files taken together, built when first used."""

    def __init__(self, *grammars: str, start: list[str]) -> None:
        self._grammars, self._start = grammars, start

    @cached_property
    def _lark(self) -> Lark:
        text = "\n".join(map(resource, self._grammars)).replace("<letter>", LETTER)
        return Lark(text, parser="lalr", start=self._start)

    def parse(self, place: Place, start: str, hint: str, end: int | None = None) -> Any:
        """Parse from `place` on. The offsets of tokens count from there."""
        text = place.text[place.offset : end]
        try:
            return self._lark.parse(text, start=start)
        except UnexpectedInput as error:
            offset = error.pos_in_stream or 0
            if not isinstance(error, UnexpectedToken):
                message = f"unexpected character {quoted(text[offset])}"
            elif error.token.type == "$END":
                message, offset = "the text ends too soon", len(text.rstrip())
            else:
                message = f"unexpected {quoted(error.token.value, 20)}"
            for opening, closing in ("()", "[]", "{}"):
                if (
                    text.count(opening) != text.count(closing)
                    and text[offset : offset + 1].isprintable()
                ):
                    hint = f"the brackets {opening} and {closing} do not pair up"
            raise ParseError(message, hint, place.moved(offset)) from None
