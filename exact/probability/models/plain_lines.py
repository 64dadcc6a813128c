"""Judgements made of names alone, which fill large files, read without a parse tree.

Text is cut at its punctuation, and each piece must be a name by the grammar's own terminals.
Whatever is not so plain gives None, and is left to the parser.
"""

from __future__ import annotations

import functools
import re

from exact.probability.judgements import Key
from exact.probability.models.statements import Conditions
from exact.syntax import terminals
from exact.ttr.signature import Signature
from exact.ttr.terms import IND, Name, PType, Term

_NOT = terminals("NOT")
_KEYWORD = terminals("LAMBDA", "NOT", "_AND", "_OR", "BOTTOM")
_NAME = re.compile(f"(?!{_KEYWORD.pattern})(?:{terminals('NAME').pattern})")


class PlainReader:
    """Equal texts give one object, so that later steps can remember their work by identity."""

    def __init__(self, declared: Signature, remembered: int | None = None) -> None:
        self._declared, cached = declared, functools.lru_cache(remembered)
        self._name = cached(self._read_name)
        self._type = cached(self._read_type)
        self._condition = cached(self._read_condition)
        self.conditions = cached(self._read_conditions)
        self.key = cached(self._read_key)

    def forget(self) -> None:
        """Free what was read now. Left to the garbage collector, that would cost a search."""
        for cached in self._name, self._type, self._condition, self.conditions, self.key:
            cached.cache_clear()

    def keys(self, text: str) -> list[Key] | None:
        """`a, b : T`."""
        subjects, _, kind = text.partition(":")
        names, read = self._names(subjects), self._type(kind.strip())
        return [(name, read) for name in names] if names and read else None

    def _read_key(self, text: str) -> Key | None:
        subject, _, kind = text.partition(":")
        name, read = self._name(subject.strip()), self._type(kind.strip())
        return (name, read) if name and read else None

    def _read_condition(self, text: str) -> tuple[Key, bool] | None:
        denial = _NOT.match(text := text.strip())
        key = self.key(text[denial.end() :].lstrip() if denial else text)
        return key and (key, not denial)

    def _read_conditions(self, text: str) -> Conditions | None:
        """`a : A, not b : B`."""
        pieces = text.split(",")
        if "(" in text:
            pieces, parts = [], pieces
            for part in parts:
                is_open = pieces and "(" in pieces[-1] and ")" not in pieces[-1]
                pieces.append(f"{pieces.pop()},{part}" if is_open else part)
        found = tuple(filter(None, map(self._condition, pieces)))
        return found if len(found) == len(pieces) else None

    def _read_type(self, text: str) -> Term | None:
        word, bracket, rest = text.partition("(")
        name = self._name(word.rstrip())
        if not (bracket and name):
            return name
        arguments = self._names(rest[:-1]) if rest.endswith(")") and name is not IND else None
        return PType(name.text, arguments) if arguments else None

    def _names(self, text: str) -> tuple[Name, ...] | None:
        if "," not in text:
            return (name,) if (name := self._name(text.strip())) else None
        found = tuple(filter(None, map(self._name, map(str.strip, text.split(",")))))
        return found if len(found) > text.count(",") else None

    def _read_name(self, text: str) -> Name | None:
        """A name that stands for itself, whatever its place in a judgement."""
        if not _NAME.fullmatch(text) or "\\" in text:
            return None
        name, declared = text.strip('"') if text.isprintable() else "", self._declared
        if name == "Ind":
            return IND if name in declared.abbreviations else None
        if name in declared.abbreviations or name in declared.quantifiers or name in ("", "List"):
            return None
        if name.startswith("Ind_") or name.casefold() == "ind":
            return None
        return Name(name)
