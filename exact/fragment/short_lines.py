"""Lines such as `noun dog`, which give a word its forms, its meaning and its predicate."""

from __future__ import annotations

import functools
from collections.abc import Iterator

from exact.errors import ParseError, Place, TypingError, UnknownNameError, near_matches, quoted
from exact.fragment.features import NONE, Features
from exact.fragment.inflection import conjugated, is_form_of, is_out_of_place, plurals, with_s
from exact.fragment.lexicon import Doubt, Entry, Lexicon, word_keys
from exact.fragment.words import words_in
from exact.spelling import folded
from exact.syntax import resource
from exact.text import cleaned, statements
from exact.ttr.checking import Checker
from exact.ttr.notation.declarations import PARSER
from exact.ttr.notation.reading import Reader
from exact.ttr.signature import Signature
from exact.ttr.terms import IND, Name, PType, Term, Variable
from exact.ttr.traversal import replaced, subterms

# These are no keywords, so a file may have categories of the same names.
WIDE_KINDS = ("ditransitive", "preposition", "adverb", "mass")
GENDERS = {
    "masculine": frozenset({"masculine"}),
    "feminine": frozenset({"feminine"}),
    "neuter": frozenset({"neuter"}),
    "personal": frozenset({"masculine", "feminine"}),
}
_UNINFLECTED = {
    "name": NONE,
    "adjective": frozenset({"habitual"}),
    "preposition": NONE,
    "adverb": NONE,
    "mass": frozenset({"singular", "mass"}),
}
_HABIT = ["Vbare", "Vpres", "Vpast", "Ving", "Vpast"]
# The features of drink, drinks, drank, drinking and drunk.
_VERB_FORMS = [
    ["base", "finite plural present habitual"],
    ["finite singular present habitual"],
    ["finite past episodic"],
    ["gerund"],
    ["participle past"],
]


@functools.cache
def _patterns() -> dict[str, list[Entry]]:
    found: dict[str, list[Entry]] = {}
    for place in statements(resource("short.compositions"), continued="."):
        kind, category, meaning = PARSER.parse(place, "composition", "").children
        entry = Entry(str(category.children[0]), Reader(place, Signature()).read(meaning))
        found.setdefault(str(kind), []).append(entry)
    return found


def enter_short(
    lexicon: Lexicon, kind: str, forms: list[str], constant: str | None, place: Place
) -> None:
    if len(forms) > 1 and not constant and kind in _UNINFLECTED:
        for form in forms:  # these have no other forms, so this is a list
            enter_short(lexicon, kind, [form], None, place)
        return
    if kind == "habit" and len(forms) not in (4, 5) and not lexicon.is_wide:
        hint = "write habit drink, drinks, drank, drinking, drunk; the last may be left out"
        raise ParseError("a habit needs its forms", hint)
    patterns = _patterns()[kind][: None if lexicon.is_wide else 1]
    arity = _arity(patterns[0].meaning)
    name = constant or _constant_for(forms[0], arity, lexicon.signature)
    doubts = {} if constant else _doubts(kind, forms, name, place)
    _declare(name, arity, lexicon.signature)

    def renamed(part: Term, depth: int) -> Term | None:
        if isinstance(part, PType):
            return PType(name, part.arguments)
        return Name(name) if part == Name("word") else None

    for category, pattern, _ in patterns:
        meaning = replaced(pattern, renamed)
        names = _HABIT if kind == "habit" and not lexicon.is_wide else [category]
        categories = [lexicon.category(one) for one in names[: max(2, len(forms))]]
        for one in categories:
            Checker(lexicon.signature).require(meaning, lexicon.categories[one])
        for position, doubt in doubts.items():
            doubted = categories[position % len(categories)]
            lexicon.doubts[word_keys(forms[position])] = Doubt(doubted, *doubt)
        if lexicon.is_wide:
            sure = [form for position, form in enumerate(forms) if position not in doubts]
            for form, features in inflected(kind, sure):
                lexicon.enter(form, Entry(categories[0], meaning, features))
            continue
        for position, form in enumerate(_with_s_form(kind, forms)):
            entry = Entry(categories[position % len(categories)], meaning)
            if position not in doubts:
                lexicon.enter(form, entry)
            if entry.category == "Vpres":
                lexicon.enter(forms[0], entry)


def _with_s_form(kind: str, forms: list[str]) -> list[str]:
    if len(forms) > 1 or kind in _UNINFLECTED:
        return forms
    first, space, rest = (word := folded(forms[0])).partition(" ")
    return [*forms, with_s(word) if kind == "noun" else with_s(first) + space + rest]


def inflected(kind: str, given: list[str]) -> Iterator[tuple[str, Features]]:
    """Each form of a word with its features. Those that are given replace the usual ones."""
    if kind in _UNINFLECTED:
        yield from ((form, _UNINFLECTED[kind]) for form in given)
        return
    forms = [" ".join(word_keys(form)) for form in given]
    s_forms = plurals if kind == "noun" else lambda verb: conjugated(verb)[1]
    if len(forms) > 1 and forms[0] in s_forms(forms[1]):  # as in `verb barks, bark`
        forms[:2] = forms[1], forms[0]
    if kind == "noun":
        yield forms[0], frozenset({"singular", "count"})
        yield from ((form, frozenset({"plural", "count"})) for form in forms[1:] or s_forms(*forms))
        return
    for spellings, uses in zip(_verb_forms(*forms), _VERB_FORMS):
        yield from ((form, frozenset(["main", *use.split()])) for form in spellings for use in uses)


def _verb_forms(verb: str, *given: str) -> list[list[str]]:
    base, third, past, ing, participle = usual = conjugated(verb)
    if len(given) >= 3 and given[2].partition(" ")[0].endswith("ing"):
        return [base, *([form] for form in given[:3]), [*given[3:]] or [given[1], *participle]]
    pasts = []
    for form in given:
        if any(form in spellings for spellings in usual):
            continue
        if form.partition(" ")[0].endswith("s"):
            third = [form]
        elif form.partition(" ")[0].endswith("ing"):
            ing = [form]
        else:
            pasts.append(form)
    return [base, third, pasts[:1] or past, ing, pasts[-1:] or participle]


def enter_gender(lexicon: Lexicon, gender: str, words: list[str]) -> None:
    for word in words:
        if (keys := word_keys(word)) not in lexicon.entries:
            hint = near_matches(word, map(" ".join, lexicon.entries), f"add a line: noun {word}")
            raise UnknownNameError(f"unknown word {quoted(word)}", hint)
        narrowed = lexicon.genders.get(keys, GENDERS[gender]) & GENDERS[gender]
        lexicon.genders[keys] = narrowed or lexicon.genders[keys] | GENDERS[gender]


def _arity(pattern: Term) -> tuple[Term, ...] | None:
    """None for a name. An argument that is not a path is that of the outermost λ."""
    for part in subterms(pattern):
        if isinstance(part, PType):
            return tuple(
                pattern.parts[0] if type(one) is Variable else IND for one in part.arguments
            )
    return None


def _constant_for(form: str, arity: tuple[Term, ...] | None, signature: Signature) -> str:
    constant = "_".join(word_keys(form))
    if not form.isascii():  # other lines may call the predicate of `noun Straße` strasse
        plain = "_".join([word.text.casefold() for word in words_in(cleaned(form))])
        if arity and signature.arities.get(constant, arity) != arity:
            return plain  # İpek keeps its dot, beside an ipek of another arity
        signature.aliases[plain] = constant
    return constant


def _declare(constant: str, arity: tuple[Term, ...] | None, signature: Signature) -> None:
    if arity is None:
        signature.names.setdefault(constant, [IND])
    elif signature.arities.setdefault(constant, arity) != arity:
        message = f"the predicate {quoted(constant)} has another arity already"
        raise TypingError(message, f"give this word its own: end the line with = {constant}2")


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
