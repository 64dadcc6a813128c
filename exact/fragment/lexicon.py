"""The contents of a fragment: categories, words and rules, read from text and type-checked."""

from __future__ import annotations

import copy
import functools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from lark import Lark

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
from exact.fragment.inflection import is_form_of, is_out_of_place, with_s
from exact.fragment.words import keys_of, words_in
from exact.spelling import folded
from exact.syntax import Node, resource
from exact.text import cleaned, statements, unquoted
from exact.ttr.checking import Checker, IllTyped
from exact.ttr.notation import declarations
from exact.ttr.notation.declarations import PAPER, PARSER
from exact.ttr.notation.reading import Reader
from exact.ttr.reduction import normalise
from exact.ttr.signature import Signature
from exact.ttr.terms import IND, TYPE, Apply, Name, PType, Term, Variable
from exact.ttr.traversal import replaced

_HINT = (
    "a line looks like noun dog, or N dog, dogs = λr : [x : Ind] . [e : dog(r.x)], or NP -> Det N"
)
_ORDER = ["basic_types", "abbreviation", "predicates", "quantifier", "constants", "categories"]
# A short entry copies a built-in word, and puts its own constant for that word's.
_PATTERNS = {
    "noun": ("boy", ["N"]),
    "verb": ("smile", ["Vi"]),
    "intransitive": ("smile", ["Vi"]),
    "transitive": ("know", ["Vt"]),
    "name": ("kim", ["Nprop"]),
    "habit": ("smoke", ["Vbare", "Vpres", "Vpast", "Ving", "Vpast"]),
}
_INTERSECTIVE = "λP : Ppty . λr : [x : Ind] . [restr : P(r), e : boy(r.x)]"


class Daughter(NamedTuple):
    text: str
    is_word: bool = False


class Production(NamedTuple):
    mother: str
    daughters: tuple[Daughter, ...]


class Rule(NamedTuple):
    """A template for each reading, with a free variable for each daughter that is a category.

    The last daughter's is 0.
    """

    templates: tuple[Term, ...] = ()
    is_connective: bool = False


class Doubt(NamedTuple):
    """Why a listed form is refused when it is used."""

    category: str
    message: str
    hint: str


@dataclass
class Lexicon:
    signature: Signature
    categories: dict[str, Term] = field(default_factory=dict)
    content: set[str] = field(default_factory=set)
    entries: dict[tuple[str, ...], tuple[tuple[str, Term], ...]] = field(default_factory=dict)
    rules: dict[Production, Rule] = field(default_factory=dict)
    doubts: dict[tuple[str, ...], Doubt] = field(default_factory=dict)

    def category(self, name: str) -> str:
        for fold in (folded, str.casefold):  # in capitals, Maß is MASS
            wanted = fold(name.replace("'", "bar"))
            for known in self.categories:
                if fold(known) == wanted:
                    return known
        hint = near_matches(name, self.categories, f"declare it: category {name} : Ppty")
        raise UnknownNameError(f"unknown category {quoted(name)}", hint)


def empty() -> Lexicon:
    return Lexicon(PAPER.copy(closed=True))


@functools.cache
def built_in() -> Lexicon:
    """The rules of english.lark with the words of both papers."""
    loader = _Loader(empty())
    loader.read(resource("cdll.lexicon") + resource("qgl.lexicon"), "")
    grammar = Lark(resource("english.lark"), lexer="basic", start="s")
    words = {terminal.name: terminal.pattern.value for terminal in grammar.terminals}
    lexicon = loader.lexicon
    lines = (place.text.split(" = ", 1) for place in statements(resource("english.compositions")))
    compositions = {name: Place(text) for name, text in lines}
    for rule in grammar.rules:
        daughters = tuple(
            Daughter(words[part.name], True)
            if part.name in words
            else Daughter(lexicon.category(part.name))
            for part in rule.expansion
        )
        production = Production(lexicon.category(rule.origin.name), daughters)
        place = compositions[rule.alias] if rule.alias else Place("")
        node = PARSER.parse(place, "term", _HINT) if rule.alias else None
        is_connective = daughters[0] == daughters[-1] == Daughter(production.mother)
        lexicon.rules[production] = Rule((loader.template(production, node, place),), is_connective)
    return lexicon


def extended(base: Lexicon, text: str, file: str = "") -> Lexicon:
    parts = (base.categories, base.content, base.entries, base.rules, base.doubts)
    loader = _Loader(Lexicon(base.signature.copy(), *map(copy.copy, parts)))  # type: ignore[arg-type]
    loader.read(text, file)
    return loader.lexicon


class _Loader:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.signature = lexicon, lexicon.signature

    def read(self, text: str, file: str) -> None:
        errors, parsed = [], []
        for place in statements(text, file, continued="[,=."):
            try:
                parsed.append((PARSER.parse(place, "entry", _HINT), place))
            except ExactError as error:
                errors.append(error)
        order = {kind: rank for rank, kind in enumerate([*_ORDER, "short_word"])}
        for node, place in sorted(parsed, key=lambda pair: order.get(pair[0].data, len(order))):
            try:
                if node.data in declarations.KINDS:
                    declarations.declare(node, place, self.signature)
                else:
                    getattr(self, f"_{node.data}")(Reader(place, self.signature), *node.children)
            except ExactError as error:
                errors.append(error.at(place))
        raise_all(errors)

    def _category(self, reader: Reader, node: Node) -> str:
        try:
            return self.lexicon.category("".join(map(str, node.children)))
        except ExactError as error:
            raise error.at(reader.place_of(node)) from None

    def _constants(self, reader: Reader, *parts: Any) -> None:
        kind = normalise(reader.checked(parts[-1], TYPE))
        for name in map(unquoted, parts[:-1]):
            self.signature.names[name] = [*self.signature.names.get(name, ()), kind]

    def _categories(self, reader: Reader, *parts: Node) -> None:
        kind = normalise(reader.checked(parts[-1], TYPE))
        for node in parts[:-1]:
            name = "".join(map(str, node.children)).replace("'", "bar")
            name = next((c for c in self.lexicon.categories if folded(c) == folded(name)), name)
            if (old := self.lexicon.categories.setdefault(name, kind)) != kind:
                message = f"the category {name} has the type {quoted(old)} already"
                raise TypingError(message, "choose another name", reader.place_of(node))

    def _content(self, reader: Reader, *nodes: Node) -> None:
        self.lexicon.content.update(self._category(reader, node) for node in nodes)

    def _word(self, reader: Reader, node: Node, *parts: Any) -> None:
        category = self._category(reader, node)
        meaning = reader.checked(parts[-1], self.lexicon.categories[category], "object")
        self._enter(category, [unquoted(form) for form in parts[:-1]], meaning)

    def _enter(self, category: str, forms: Sequence[str], meaning: Term) -> None:
        for form in forms:
            senses = self.lexicon.entries.get(key := _word_keys(form), ())
            if (category, meaning) not in senses:
                self.lexicon.entries[key] = (*senses, (category, meaning))

    def _short_word(self, reader: Reader, keyword: str, *parts: Any) -> None:
        kind, forms = keyword.lower(), [unquoted(form) for form in parts[:-1]]
        if len(forms) > 1 and not parts[-1] and kind in ("name", "adjective"):
            for form in parts[:-1]:  # these have no other forms, so this is a list
                self._short_word(reader, keyword, form, None)
            return
        constant = unquoted(parts[-1]) if parts[-1] else self._constant_for(forms[0])
        model, categories = _PATTERNS.get(kind, ("boy", ["Adj"]))
        if kind == "habit" and len(forms) not in (4, 5):
            hint = "write habit drink, drinks, drank, drinking, drunk; the last may be left out"
            raise ParseError("a habit needs its forms", hint)
        doubts = {} if parts[-1] else _doubts(kind, forms, constant, reader.place)
        if len(forms) == 1 and kind not in ("name", "adjective"):
            first, space, rest = (word := folded(forms[0])).partition(" ")
            forms.append(with_s(word) if kind == "noun" else with_s(first) + space + rest)
        self._declare_like(model, constant)

        def renamed(part: Term, depth: int) -> Term | None:
            if isinstance(part, PType) and part.predicate == model:
                return PType(constant, part.arguments)
            return Name(constant) if part == Name(model) else None

        if kind == "adjective":
            pattern = reader.read(PARSER.parse(Place(_INTERSECTIVE), "term", _HINT))
        else:
            pattern = dict(built_in().entries[model,])[categories[0]]
        meaning = replaced(pattern, renamed)
        for position, form in enumerate(forms):
            category = self.lexicon.category(categories[position % len(categories)])
            Checker(self.signature).require(meaning, self.lexicon.categories[category])
            if position in doubts:
                self.lexicon.doubts[_word_keys(form)] = Doubt(category, *doubts[position])
            else:
                self._enter(category, [form], meaning)
            if category == "Vpres":
                self._enter(category, forms[:1], meaning)

    def _constant_for(self, form: str) -> str:
        constant = "_".join(_word_keys(form))
        if not form.isascii():  # other lines may call the predicate of `noun Straße` strasse
            plain = "_".join([word.text.casefold() for word in words_in(cleaned(form))])
            self.signature.aliases[plain] = constant
        return constant

    def _declare_like(self, model: str, constant: str) -> None:
        arity = built_in().signature.arities.get(model)
        if arity is None:
            self.signature.names.setdefault(constant, [IND])
        elif self.signature.arities.setdefault(constant, arity) != arity:
            message = f"the predicate {quoted(constant)} has another arity already"
            raise TypingError(message, f"give this word its own: end the line with = {constant}2")

    def _rule(self, reader: Reader, connective: str | None, mother: Node, *parts: Any) -> None:
        daughters: list[Daughter] = []
        for node in parts[:-1]:
            if node.children[0].startswith('"'):
                daughters += [Daughter(key, True) for key in _word_keys(unquoted(node.children[0]))]
            else:
                daughters.append(Daughter(self._category(reader, node)))
        production = Production(self._category(reader, mother), tuple(daughters))
        if connective and (len(daughters) < 3 or daughters[0] != Daughter(production.mother)):
            raise ParseError("this rule is not a connective", 'one looks like S -> S "and" S')
        template = self.template(production, parts[-1], reader.place)
        _require_no_loop([*self.lexicon.rules, production])
        templates, was_connective = self.lexicon.rules.get(production, Rule())
        if normalise(template) not in map(normalise, templates):
            templates += (template,)
        self.lexicon.rules[production] = Rule(templates, was_connective or bool(connective))

    def template(self, production: Production, composition: Node | None, place: Place) -> Term:
        if composition is None:
            return self._application(production)
        names = [daughter.text for daughter in production.daughters if not daughter.is_word]
        reader = Reader(place, self.signature, list(_numbered(names)))
        context = [self.lexicon.categories[name] for name in names]
        expected = self.lexicon.categories[production.mother]
        return reader.checked(composition, expected, "object", context)

    def _application(self, production: Production) -> Term:
        """The composition of a rule that gives none: function application, as the types allow."""
        types = self.lexicon.categories
        context = [
            types[daughter.text] for daughter in production.daughters if not daughter.is_word
        ]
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


def _doubts(kind: str, forms: list[str], constant: str, place: Place) -> dict[int, tuple[str, str]]:
    """A message and a hint for each later form that may be a slip, by its position."""
    first, found = forms[0], {}
    where = f"line {place.line} of {place.file or 'the fragment'}"
    vouch = f"end the line with = {Name(constant)}"
    for position, form in enumerate(forms[1:], 1):
        if not is_form_of(first, form, is_noun=kind == "noun"):
            hint = f"give each word a line; if they are forms of one, {vouch}"
            message = f"{quoted(first)} and {quoted(form)} do not look like forms of one word"
            if folded(form)[:1] != folded(first)[:1]:  # plainly a list of words, so say so now
                raise ParseError(message, hint)
            found[position] = f"{message} ({where})", hint
        elif kind == "habit" and is_out_of_place(first, form, position):
            hint = f"the order is drink, drinks, drank, drinking, drunk; if it is right, {vouch}"
            found[position] = f"{quoted(form)} stands in the place of another form ({where})", hint
    return found


def _word_keys(form: str) -> tuple[str, ...]:
    keys = keys_of(form)
    if not keys or {"(", ")"} & set(keys):
        raise ParseError(f"{quoted(form)} cannot be a word", "use letters, and no round brackets")
    return keys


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
