"""Parsing with a lexicon's rules, and the packed forest in which readings are counted."""

from __future__ import annotations

import functools
import math
from typing import NamedTuple

from exact.budget import Meter
from exact.errors import ParseError, Place, UnknownNameError, near_matches, quoted
from exact.fragment.chart import Chart, Grammar, Phrase, StuckError
from exact.fragment.features import NONE, Features
from exact.fragment.lexicon import Composition, Daughter, Lexicon, Production
from exact.fragment.words import Word

_TIMED = ("Vchange", "Adv", "Again")


class Sense(NamedTuple):
    """The entry at this position among those of some words."""

    position: int


Step = Composition | Sense | None  # None is a pair of brackets
Way = tuple[Step, int, tuple["Forest", ...]]  # a step, its number of parses, and its daughters


class Forest(NamedTuple):
    """All the parses of some words in one category, with shared parts stored once."""

    size: int
    start: int
    end: int
    ways: list[Way]
    features: Features = NONE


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
            kind = key if key in spelt else tuple(one.category for one in lexicon.entries[key,])
            self._terminals[key] = classes.setdefault(kind, f"T{len(classes)}")
        self._symbols = {name: f"c{number}" for number, name in enumerate(lexicon.categories)}
        self._steps: dict[str, list[Step]] = {}
        self._grammar = functools.cache(self._build)
        self._forest = functools.lru_cache(maxsize=512)(self._parse)

    def _expansions(self) -> dict[tuple[str, tuple[str, ...], Production | Sense], None]:
        found: dict[tuple[str, tuple[str, ...], Production | Sense], None] = {}
        for production in self._lexicon.rules:
            symbols = tuple(map(self._symbol, production.daughters))
            found[self._symbols[production.mother], symbols, production] = None
        for keys, senses in self._lexicon.entries.items():
            for position, (category, *_) in enumerate(senses):
                terminals = tuple(self._terminals[key] for key in keys)
                found[self._symbols[category], terminals, Sense(position)] = None
        return found

    def _symbol(self, daughter: Daughter) -> str:
        return (self._terminals if daughter.is_word else self._symbols)[daughter.text]

    def _build(self, brackets: bool) -> Grammar:
        """Each expansion has a name, so that a variant of a category can leave it out."""
        choices: dict[str, list[str]] = {symbol: [] for symbol in self._symbols.values()}
        daughters, unary, connectives = {}, set(), []
        for number, (mother, symbols, step) in enumerate(self._expansions()):
            self._steps[name := f"r{number}"] = (
                [*self._lexicon.rules[step].meanings] if isinstance(step, Production) else [step]
            )
            choices[mother].append(name)
            if isinstance(step, Production) and self._lexicon.rules[step].is_connective:
                # Reading C13: a repeated connective nests to the right only.
                connectives.append((mother, name))
                symbols = (f"{mother}_{name}", *symbols[1:])
            elif symbols[0] in choices and len(symbols) == 1:
                unary.add(name)
            daughters[name] = symbols
        for mother in list(choices) if brackets else []:
            # Brackets go round the lowest of a chain of categories, or they would be ambiguous.
            self._steps[name := f"b{mother}"] = [None]
            choices[mother].append(name)
            choices[f"{mother}_in"] = [inner for inner in choices[mother] if inner not in unary]
            daughters[name] = self._terminals["("], f"{mother}_in", self._terminals[")"]
        for mother, name in connectives:
            choices[f"{mother}_{name}"] = [other for other in choices[mother] if other != name]
        return Grammar(daughters, choices)

    def _parse(self, terminals: tuple[str, ...], category: str) -> Forest:
        grammar, start = self._grammar(self._terminals["("] in terminals), self._symbols[category]
        meter = Meter("steps", "the work of parsing", "add brackets or split the sentence")
        return self._packed(Chart(grammar, terminals, start, meter), (start, 0, len(terminals)))

    def _packed(self, chart: Chart, root: Phrase) -> Forest:
        done: dict[Phrase, Forest] = {}
        options: dict[Phrase, list[tuple[str, tuple[Phrase, ...]]]] = {}
        stack = [root]
        while stack:
            if (phrase := stack[-1]) not in options:
                options[phrase] = chart.ways(phrase)
                stack += [part for _, parts in options[phrase] for part in parts]
            elif stack.pop() not in done:
                options[phrase].sort(key=lambda way: ([part[2] for part in way[1]], way[0]))
                ways: list[Way] = []
                for name, daughters in options[phrase]:
                    parts = tuple([done[daughter] for daughter in daughters])
                    size = math.prod([part.size for part in parts])
                    ways += [(step, size, parts) for step in self._steps[name]]
                done[phrase] = Forest(sum([way[1] for way in ways]), *phrase[1:], ways)
        return done[root]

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
        except StuckError as error:
            self._refuse_doubtful(words, place)
            raise self._unparsable(error, words, category, place) from None

    def _refuse_doubtful(self, words: list[Word], place: Place) -> None:
        keys = tuple([word.key for word in words])
        for form, (category, message, hint) in self._lexicon.doubts.items():
            if all(one.category != category for one in self._lexicon.entries.get(form, ())):
                for start, word in enumerate(words):
                    if keys[start : start + len(form)] == form:
                        raise UnknownNameError(message, hint, place.moved(word.offset)) from None

    def _unparsable(
        self, error: StuckError, words: list[Word], category: str, place: Place
    ) -> ParseError:
        examples = {name: key for key, name in reversed(self._terminals.items()) if key != "("}
        expected = sorted({examples[name] for name in error.expected if name in examples})
        if self._lexicon.is_wide:
            expected = [key for key in expected if key[0].isalpha()]
        hint = (
            f"here there could be a word like: {', '.join(expected[:12])}"
            if expected
            else "stop before it"
        )
        near = words[max(0, error.position - 1) : error.position + 1]
        senses = (one for word in near for one in self._lexicon.entries.get((word.key,), ()))
        if self._lexicon.is_wide and any(one.category in _TIMED for one in senses):
            hint = (
                "stop, start, again, always and never need a verb like smoke, and take it alone: "
                "declare yours with a line such as habit hum, in place of verb hum"
            )
        if error.position < len(words):
            word = words[error.position]
            return ParseError(
                f"{quoted(word.text)} cannot come here", hint, place.moved(word.offset)
            )
        kind = "sentence" if category == "S" else category
        message = f"the {kind} ends too soon" if words else f"there is no {kind} here"
        end = len(place.text.rstrip())
        if words and self._lexicon.is_wide:  # the text may go on
            end = words[-1].offset + len(words[-1].text)
        return ParseError(message, hint, place.moved(end))
