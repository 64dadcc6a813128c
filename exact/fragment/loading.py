"""Reading a fragment's categories, words and rules from text, and checking their types."""

from __future__ import annotations

import functools
import re
from collections import Counter
from collections.abc import Callable, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any

from lark import Lark

from exact.collection import uncollected
from exact.errors import (
    ExactError,
    ParseError,
    Place,
    TypingError,
    UnknownNameError,
    near_matches,
    quoted,
    raise_all,
)
from exact.fragment.features import MARKS, NONE, Demands, Features
from exact.fragment.lexicon import (
    Composition,
    Daughter,
    Entry,
    Lexicon,
    Production,
    Rule,
    word_keys,
)
from exact.fragment.short_lines import GENDERS, WIDE_KINDS, enter_gender, enter_short, inflected
from exact.spelling import folded
from exact.syntax import Node, resource
from exact.text import statements, unquoted
from exact.ttr.checking import Checker, IllTyped
from exact.ttr.notation import declarations
from exact.ttr.notation.declarations import PAPER, PARSER
from exact.ttr.notation.reading import Reader
from exact.ttr.reduction import normalise
from exact.ttr.terms import PPTY, TYPE, Apply, Term, Variable

_HINT = (
    "a line looks like noun dog, or N dog, dogs = λr : [x : Ind] . [e : dog(r.x)], or NP -> Det N"
)
QUESTIONS = {"polar": "polarquestion", "wh": "whquestion", "count": "countquestion"}
_CONTINUED = "[,=."
_DECLARING = "basic_types abbreviation predicates quantifier constants categories feature".split()


def empty() -> Lexicon:
    return Lexicon(PAPER.copy(closed=True))


@functools.cache
def built_in() -> Lexicon:
    """The rules of english.lark with the words of both papers."""
    lexicon = extended(empty(), resource("cdll.lexicon") + resource("qgl.lexicon"))
    return _Loader(lexicon).with_grammar("english", "s")


@functools.cache
@uncollected()
def wide() -> Lexicon:
    """The rules of wide.lark with the words of wide.lexicon."""
    lexicon = extended(Lexicon(PAPER.copy(closed=True), is_wide=True), resource("wide.lexicon"))
    return _Loader(lexicon).with_grammar("wide", "s", *QUESTIONS.values())


def with_questions(base: Lexicon) -> Lexicon:
    """The papers' fragment with the rules of questions.lark too."""
    lines = "category PolarQuestion : RecType\ncategory WhQuestion, CountQuestion : Ppty"
    return _Loader(extended(base, lines)).with_grammar("questions", *QUESTIONS.values())


def extended(base: Lexicon, text: str, file: str = "") -> Lexicon:
    if not isinstance(text, str):
        hint = "pass lines such as 'noun dog' in one string; Fragment.load takes a file"
        raise ExactError(f"expected a fragment's text, not {type(text).__name__}", hint)
    loader = _Loader(base.copy())
    loader.read(text, file)
    return loader.lexicon


def _name(category: Node) -> str:
    return "".join([part for part in category.children if isinstance(part, str)])


class _Loader:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.signature = lexicon, lexicon.signature

    def with_grammar(self, name: str, *starts: str) -> Lexicon:
        """Add the rules of a Lark file, with the meanings of the named ones."""
        grammar = Lark(resource(f"{name}.lark"), lexer="basic", start=list(starts))
        words = {terminal.name: terminal.pattern.value for terminal in grammar.terminals}
        lines: dict[str, list[tuple[list[Any], Place]]] = {"": [([None], Place(""))]}
        for place in statements(resource(f"{name}.compositions"), continued=_CONTINUED):
            alias, *parts = PARSER.parse(place, "composition", _HINT).children
            lines.setdefault(alias, []).append((parts, place))
        for rule in grammar.rules:
            daughters = tuple(
                Daughter(words[part.name], True)
                if part.name in words
                else Daughter(self.lexicon.category(part.name))
                for part in rule.expansion
            )
            production = Production(self.lexicon.category(rule.origin.name), daughters)
            meanings = []
            for (*nodes, meaning), place in lines[rule.alias or ""]:
                said = {_name(node): self._features(node) for node in nodes}
                asked = [said.get(name, NONE) for name in _numbered(production.categories)]
                demands = Demands(said.get("Mother", NONE), tuple(asked))
                meanings.append(self._composition(production, demands, meaning, place))
            is_connective = daughters[0] == daughters[-1] == Daughter(production.mother)
            self.lexicon.rules[production] = Rule(tuple(meanings), is_connective)
        return self.lexicon

    def read(self, text: str, file: str) -> None:
        errors, parsed = [], []
        for place in statements(text, file, continued=_CONTINUED):
            try:
                parsed.append((PARSER.parse(place, "entry", _HINT), place))
            except ExactError as error:
                if re.search(r"\w'\w", place.text):
                    error.hint = 'put a word with an apostrophe in double quotes: name "O\'Brien"'
                errors.append(error)
        declaring = [pair for kind in _DECLARING for pair in parsed if pair[0].data == kind]
        errors += self._entered(declaring)
        rest = [(self._sorted_out(n), place) for n, place in parsed if n.data not in _DECLARING]
        # A word with İ comes late, to give way to the same word with i.
        rest.sort(key=lambda pair: "İ" in pair[1].text and pair[0].data == "short_word")
        rest.sort(key=lambda pair: {"short_word": 0, "gender": 2}.get(pair[0].data, 1))
        raise_all(errors + self._entered(rest))

    def _sorted_out(self, node: Node) -> Node:
        """`preposition near` is read as a word of some category, until there is none so called."""
        if node.data == "word" and not self.lexicon.known_category(_name(node.children[0])):
            kind, (*forms, meaning) = _name(node.children[0]).lower(), node.children[1:]
            if kind in WIDE_KINDS and (meaning is None or meaning.data == "name"):
                return Node("short_word", [kind, *forms, meaning and meaning.children[-1]])
            if kind in GENDERS and meaning is None:
                return Node("gender", [kind, *forms])
        return node

    def _entered(self, lines: list[tuple[Node, Place]]) -> list[ExactError]:
        errors = []
        for node, place in lines:
            try:
                if node.data in declarations.KINDS:
                    declarations.declare(node, place, self.signature)
                else:
                    getattr(self, f"_{node.data}")(Reader(place, self.signature), *node.children)
            except ExactError as error:
                errors.append(error.at(place))
        return errors

    def _require_wide(self, what: str) -> None:
        if not self.lexicon.is_wide:
            hint = "put this on top of Fragment.wide()"
            raise ParseError(f"only the wide fragment has {what}", hint)

    def _category(self, reader: Reader, node: Node) -> str:
        try:
            return self.lexicon.category(_name(node))
        except ExactError as error:
            raise error.at(reader.place_of(node)) from None

    def _features(self, category: Node, *more: str) -> Features:
        if isinstance(brackets := category.children[-1], str):
            return NONE
        self._require_wide("features")
        table = self.lexicon.features
        known = MARKS.union(table, more, *table.values())
        found = frozenset(str(token).lower() for token in brackets.children[1:])
        for name in sorted(found - known):
            hint = near_matches(name, sorted(known))
            raise UnknownNameError(f"unknown feature {quoted(name)}", hint)
        return found

    def _feature(self, reader: Reader, keyword: Node, name: str, *values: str) -> None:
        if _name(keyword).lower() != "feature":
            raise ParseError("unexpected ':'", _HINT)
        self._require_wide("features")
        table, new = self.lexicon.features, frozenset(value.lower() for value in values)
        own = table.get(name.lower(), NONE)
        for value in sorted((new - own) & MARKS.union(table, *table.values())):
            raise TypingError(f"{quoted(value)} has a use already", "choose another name")
        table[name.lower()] = own | new

    def _constants(self, reader: Reader, *parts: Any) -> None:
        kind = normalise(reader.checked(parts[-1], TYPE))
        for name in map(unquoted, parts[:-1]):
            self.signature.names[name] = [*self.signature.names.get(name, ()), kind]

    def _categories(self, reader: Reader, *parts: Node) -> None:
        kind = normalise(reader.checked(parts[-1], TYPE))
        categories = self.lexicon.categories
        for node in parts[:-1]:
            name = _name(node).replace("'", "bar")
            for known, its_kind in categories.items():
                if folded(known) == folded(name):
                    if its_kind == kind or known.casefold() == name.casefold():
                        name = known
            if (old := categories.setdefault(name, kind)) != kind:
                message = f"the category {name} has the type {quoted(old)} already"
                raise TypingError(message, "choose another name", reader.place_of(node))

    def _content(self, reader: Reader, *nodes: Node) -> None:
        self.lexicon.content.update(self._category(reader, node) for node in nodes)

    def _word(self, reader: Reader, node: Node, *parts: Any) -> None:
        if parts[-1] is None:
            kinds = ["noun", "verb", "transitive", "adjective", "name", "habit", *WIDE_KINDS]
            hint = near_matches(_name(node), [*kinds, *GENDERS], _HINT)
            end = reader.place.moved(len(reader.place.text))
            raise ParseError("the text ends too soon", hint, end)
        category = self._category(reader, node)
        meaning = reader.checked(parts[-1], self.lexicon.categories[category], "object")
        features = self._features(node, "inflected")
        for word in map(unquoted, parts[:-1]):
            kind = "noun" if category == "N" else "verb"
            for form, own in inflected(kind, [word]) if "inflected" in features else [(word, NONE)]:
                self.lexicon.enter(form, Entry(category, meaning, features - {"inflected"} | own))

    def _short_word(self, reader: Reader, keyword: str, *parts: Any) -> None:
        if (kind := keyword.lower()) in WIDE_KINDS:
            self._require_wide(f"{kind} lines")
        forms, constant = list(map(unquoted, parts[:-1])), parts[-1] and unquoted(parts[-1])
        enter_short(self.lexicon, kind, forms, constant, reader.place)

    def _gender(self, reader: Reader, gender: str, *words: str) -> None:
        self._require_wide("gender")
        enter_gender(self.lexicon, gender, list(map(unquoted, words)))

    def _rule(self, reader: Reader, connective: str | None, mother: Node, *parts: Any) -> None:
        daughters: list[Daughter] = []
        asked = []
        for node in parts[:-1]:
            if node.children[0].startswith('"'):
                daughters += [Daughter(key, True) for key in word_keys(unquoted(node.children[0]))]
            else:
                daughters.append(Daughter(self._category(reader, node)))
                # A rule may embed its daughters, so their quantifiers must be free to stay there.
                asked.append(self._features(node) | {"site"})
        production = Production(self._category(reader, mother), tuple(daughters))
        if connective and (len(daughters) < 3 or daughters[0] != Daughter(production.mother)):
            raise ParseError("this rule is not a connective", 'one looks like S -> S "and" S')
        demands = Demands(self._features(mother), tuple(asked))
        new = self._composition(production, demands, parts[-1], reader.place)
        _require_no_loop([*self.lexicon.rules, production])
        meanings, was_connective = self.lexicon.rules.get(production, Rule())
        known = [(normalise(old.template), old.demands) for old in meanings]
        if not self.lexicon.is_wide:
            known = [(template, demands) for template, _ in known]
        if (normalise(new.template), demands) not in known:
            meanings += (new,)
        self.lexicon.rules[production] = Rule(meanings, was_connective or bool(connective))

    def _composition(
        self, production: Production, demands: Demands, meaning: Node | None, place: Place
    ) -> Composition:
        context = [
            PPTY if "gapped" in asked else self.lexicon.categories[name]
            for name, asked in zip(production.categories, demands.daughters)
        ]
        if meaning is None:
            return Composition(production, self._application(production, context), demands)
        reader = Reader(place, self.signature, list(_numbered(production.categories)))
        expected = self.lexicon.categories[production.mother]
        template = reader.checked(meaning, expected, "object", context)
        return Composition(production, template, demands)

    def _application(self, production: Production, context: list[Term]) -> Term:
        """The composition of a rule that gives none: function application, as the types allow."""
        types = self.lexicon.categories
        parts: list[Term] = [Variable(index) for index in reversed(range(len(context)))]
        nestings: list[Callable[[], Term]] = [
            lambda: functools.reduce(lambda inner, outer: Apply(outer, inner), parts[::-1]),
            lambda: functools.reduce(Apply, parts),
            lambda: functools.reduce(Apply, parts[::-1]),
        ]
        for nesting in nestings if parts else []:
            try:
                Checker(self.signature, context).check(made := nesting(), types[production.mother])
            except IllTyped:
                continue
            return made
        raise TypingError(
            f"no application of the daughters has the type of {production.mother}, "
            f"{quoted(types[production.mother])}",
            "end the rule with its composition, such as = Vt(NP)",
        )


def _numbered(names: list[str]) -> Iterator[str]:
    """S S becomes S1 S2."""
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield f"{name}{seen[name]}" if names.count(name) > 1 else name


def _require_no_loop(productions: list[Production]) -> None:
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for mother, daughters in productions:
        if len(daughters) == 1 and not daughters[0].is_word:
            sorter.add(mother, daughters[0].text)
    try:
        sorter.prepare()
    except CycleError as error:
        message = f"the rules go round in a circle: {' <- '.join(error.args[1])}"
        raise ParseError(message, "it would give endless readings; remove one rule") from None
