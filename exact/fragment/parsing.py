"""Lark's Earley parser over a lexicon, and the packed forest in which readings are counted."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any, NamedTuple

from lark import Lark, Token, UnexpectedInput
from lark.lexer import Lexer
from lark.parsers.earley_forest import SymbolNode

from exact.budget import Meter
from exact.errors import ParseError, Place, UnknownNameError, near_matches, quoted
from exact.fragment.lexicon import Daughter, Lexicon, Production
from exact.fragment.words import Word
from exact.ttr.terms import Term


class Sense(NamedTuple):
    """The entry at this position among those of some words."""

    position: int


class Composition(NamedTuple):
    """A rule in one of its meanings."""

    production: Production
    template: Term


Step = Composition | Sense | None  # None is a pair of brackets


class Forest(NamedTuple):
    """All the parses of some words in one category, with shared parts stored once."""

    size: int
    start: int
    end: int
    ways: list[tuple[Step, int, tuple[Forest, ...]]]  # each with its number of parses


class _Terminals(Lexer):
    """Hands Lark the terminals that we have looked up already."""

    def __init__(self, configuration: Any) -> None:
        pass

    def lex(self, names: Any) -> Iterator[Token]:  # type: ignore[override]
        return (Token(name, name, start_pos=position) for position, name in enumerate(names))


_meter: ContextVar[Meter] = ContextVar("parsing")


class _MeteredNode(SymbolNode):
    """Counts Lark's work, which is cubic in the length of an ambiguous sentence.

    Lark has no public hook for this, so pyproject.toml pins its version.
    """

    def add_family(self, *family: Any) -> None:
        _meter.get().spend(2)
        super().add_family(*family)  # type: ignore[no-untyped-call]


class SentenceParser:
    """Words that the grammar cannot tell apart share a terminal, so one forest serves them all."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        spelt = {
            daughter.text
            for _, daughters in lexicon.rules
            for daughter in daughters
            if daughter.is_word
        }
        spelt |= {key for keys in lexicon.entries if len(keys) > 1 for key in keys} | {"(", ")"}
        classes: dict[object, str] = {}
        self._terminals = {}
        for key in [*sorted(spelt), *(keys[0] for keys in lexicon.entries)]:
            kind = key if key in spelt else tuple(name for name, _ in lexicon.entries[key,])
            self._terminals[key] = classes.setdefault(kind, f"T{len(classes)}")
        self._symbols = {name: f"c{number}" for number, name in enumerate(lexicon.categories)}
        self._steps: dict[str, list[Step]] = {}
        self._lark = functools.cache(self._build)
        self._forest = functools.lru_cache(maxsize=512)(self._parse)

    def _expansions(self) -> dict[tuple[str, tuple[str, ...], Production | Sense], None]:
        found: dict[tuple[str, tuple[str, ...], Production | Sense], None] = {}
        for production in self._lexicon.rules:
            symbols = tuple(map(self._symbol, production.daughters))
            found[self._symbols[production.mother], symbols, production] = None
        for keys, senses in self._lexicon.entries.items():
            for position, (category, _) in enumerate(senses):
                terminals = tuple(self._terminals[key] for key in keys)
                found[self._symbols[category], terminals, Sense(position)] = None
        return found

    def _symbol(self, daughter: Daughter) -> str:
        return (self._terminals if daughter.is_word else self._symbols)[daughter.text]

    def _build(self, start: str, brackets: bool) -> Lark:
        """Each expansion is a rule of its own, so that a variant of a category can leave it out."""
        choices: dict[str, list[str]] = {symbol: [] for symbol in self._symbols.values()}
        lines, unary, connectives = [], set(), []
        for number, (mother, symbols, step) in enumerate(self._expansions()):
            self._steps[name := f"r{number}"] = (
                [Composition(step, template) for template in self._lexicon.rules[step].templates]
                if isinstance(step, Production)
                else [step]
            )
            choices[mother].append(name)
            if isinstance(step, Production) and self._lexicon.rules[step].is_connective:
                # Reading C13: a repeated connective nests to the right only.
                connectives.append((mother, name))
                symbols = (f"{mother}_{name}", *symbols[1:])
            elif symbols[0] in choices and len(symbols) == 1:
                unary.add(name)
            lines.append(f"{name}: {' '.join(symbols)}")
        for mother in list(choices) if brackets else []:
            # Brackets go round the lowest of a chain of categories, or they would be ambiguous.
            self._steps[name := f"b{mother}"] = [None]
            choices[mother].append(name)
            choices[f"{mother}_in"] = [inner for inner in choices[mother] if inner not in unary]
            lines.append(f"{name}: {self._terminals['(']} {mother}_in {self._terminals[')']}")
        for mother, name in connectives:
            choices[f"{mother}_{name}"] = [other for other in choices[mother] if other != name]
        lines += [
            f"{symbol}: {' | '.join(names) or 'NOTHING'}" for symbol, names in choices.items()
        ]
        lines.append(f"%declare NOTHING {' '.join(dict.fromkeys(self._terminals.values()))}")
        lark = Lark(
            "\n".join(lines),
            lexer=_Terminals,
            ambiguity="forest",
            start=start,
            priority=None,
            ordered_sets=False,
        )
        lark.parser.parser.SymbolNode = _MeteredNode
        return lark

    def _parse(self, terminals: tuple[str, ...], category: str) -> Forest:
        lark = self._lark(self._symbols[category], self._terminals["("] in terminals)
        _meter.set(Meter("steps", "the work of parsing", "add brackets or split the sentence"))
        return _Packer(self._steps).pack(lark.parse(terminals))

    def known(self, word: Word) -> Word:
        """The word under the key of an entry, if capitals hide that: STRASSE is Straße."""
        if word.key in self._terminals:
            return word
        keys = [key for key in self._terminals if word.text in (key.upper(), key.capitalize())]
        return word._replace(key=keys[0]) if len(keys) == 1 else word

    def forest(self, words: list[Word], category: str, place: Place) -> Forest:
        for word in words:
            if word.key not in self._terminals:
                self._refuse_doubtful(words, place)
                known = [key for key in self._terminals if key not in "()"]
                hint = near_matches(word.key, known, "add it in a fragment of your own")
                message = f"unknown word {quoted(word.text)}"
                raise UnknownNameError(message, hint, place.moved(word.offset))
        try:
            return self._forest(tuple([self._terminals[word.key] for word in words]), category)
        except UnexpectedInput as error:
            self._refuse_doubtful(words, place)
            raise self._unparsable(error, words, category, place) from None

    def _refuse_doubtful(self, words: list[Word], place: Place) -> None:
        keys = tuple([word.key for word in words])
        for form, (category, message, hint) in self._lexicon.doubts.items():
            if category not in dict(self._lexicon.entries.get(form, ())):
                for start, word in enumerate(words):
                    if keys[start : start + len(form)] == form:
                        raise UnknownNameError(message, hint, place.moved(word.offset)) from None

    def _unparsable(self, error: Any, words: list[Word], category: str, place: Place) -> ParseError:
        examples = {name: key for key, name in reversed(self._terminals.items()) if key != "("}
        expected = sorted({examples[name] for name in error.expected if name in examples})
        hint = (
            f"here there could be a word like: {', '.join(expected[:12])}"
            if expected
            else "stop before it"
        )
        if error.token.type in examples or error.token.type == self._terminals["("]:
            word = words[error.token.start_pos]
            return ParseError(
                f"{quoted(word.text)} cannot come here", hint, place.moved(word.offset)
            )
        kind = "sentence" if category == "S" else category
        message = f"the {kind} ends too soon" if words else f"there is no {kind} here"
        return ParseError(message, hint, place.moved(len(place.text.rstrip())))


class _Packer:
    """Turns Lark's binary forest into ours, counting as it goes."""

    def __init__(self, steps: dict[str, list[Step]]) -> None:
        self._steps = steps
        self._sequences: dict[int, list[tuple[SymbolNode, ...]]] = {}

    def _daughters(self, node: Any) -> list[tuple[SymbolNode, ...]]:
        """Each way to divide a rule's words among its daughters."""
        if not isinstance(node, SymbolNode):
            return [()]
        if id(node) not in self._sequences:
            found = [
                (*left, packed.right) if isinstance(packed.right, SymbolNode) else left
                for packed in node.children
                for left in self._daughters(packed.left)
            ]
            _meter.get().spend(len(found))
            self._sequences[id(node)] = found
        return self._sequences[id(node)]

    def pack(self, root: Any) -> Forest:
        done: dict[int, Forest] = {}
        stack = [root]
        while stack:
            node = stack[-1]
            if id(node) in done:
                stack.pop()
                continue
            options = [
                (rule.s.name, daughters)
                for (rule,) in self._daughters(node)
                for daughters in self._daughters(rule)
            ]
            if waiting := [d for _, daughters in options for d in daughters if id(d) not in done]:
                stack += waiting
                continue
            options.sort(key=lambda option: ([part.end for part in option[1]], option[0]))
            ways = []
            for name, daughters in options:
                parts = tuple([done[id(daughter)] for daughter in daughters])
                size = math.prod([part.size for part in parts])
                for step in self._steps[name]:
                    ways.append((step, size, parts))
            done[id(node)] = Forest(sum([way[1] for way in ways]), node.start, node.end, ways)
        return done[id(root)]
