"""The forms of an English word, and whether one word can be a form of another in any language."""

from __future__ import annotations

import functools
import re
import unicodedata
from collections.abc import Iterator

from exact.fragment.words import keys_of
from exact.syntax import resource
from exact.text import statements

_VOWELS = re.compile("[aeiouy]{0,2}")
# Endings of number, case and person in some languages that use the Latin alphabet.
_NOUN_ENDINGS = frozenset(
    "s es os as is us um on x n en nen er ern ar or se eren lar ler ok ek ak owie uri".split()
)
_VERB_ENDINGS = frozenset(
    "s es as is n en an on t et it at st est te ten er ar ir re are ere ire ent ant unt ons ez "
    "amos emos imos iamo ano ono iyor uyor mek mak".split()
)

_PREFIXES = ["", *"be for fore mis out over re un under up with".split()]


@functools.cache
def _irregular() -> dict[tuple[str, str], list[str]]:
    lines = (place.text.split() for place in statements(resource("english.forms")))
    table: dict[tuple[str, str], list[str]] = {}
    for kind, ending, *forms in lines:
        table.setdefault((kind, ending), []).extend(forms)
    return table


def _irregular_forms(word: str, kind: str) -> Iterator[str]:
    """A compound goes as its last part does: firemen, understood."""
    for cut in range(len(word)):
        for ending in _irregular().get((kind, word[cut:]), ()):
            yield from (word[:cut] + variant for variant in ending.split("/"))


def with_s(word: str) -> str:
    """The regular English plural, or third person singular."""
    if re.search("[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh", "go")) else "s")


def _s_forms(word: str) -> set[str]:
    more = {word + "es", word + word[-1:] + "es"} if word.endswith(("o", "s", "z")) else set()
    return {with_s(word), word + "s", *more}


def _stems(verb: str) -> set[str]:
    """What stands before -ed and -ing: hop(p), smil, panick."""
    return {verb, verb.removesuffix("e"), verb + verb[-1:], re.sub("c$", "ck", verb)}


def _ing_forms(verb: str) -> set[str]:
    return {stem + "ing" for stem in (*_stems(verb), re.sub("ie$", "y", verb))}


def _past_forms(verb: str) -> set[str]:
    regular = {stem + "ed" for stem in (*_stems(verb), re.sub("y$", "i", verb))}
    return regular | set(_irregular_forms(verb, "past"))


def plurals(noun: str) -> list[str]:
    """The plural of an English noun, in each of its spellings."""
    if head := re.match("(.+?)([- ](?:in|of)[- ].+)", noun):
        return [form + head[2] for form in plurals(head[1])]
    last = re.split("[- ]", noun)[-1]
    for ending in (last, *(f"-{last[cut:]}" for cut in range(len(last)))):
        for forms in _irregular().get(("noun", ending), ()):
            stem = noun.removesuffix(ending.lstrip("-"))
            return [stem + form for form in forms.split("/")]
    return [noun + "s", noun + "es"] if re.search("[^aeiou]o$", noun) else [with_s(noun)]


def _regular_stems(verb: str) -> list[str]:
    """Doubling goes by stress, which spelling shows only in a word of one syllable."""
    if re.search("[aeiou]c$", verb):
        return [verb + "k"]
    if not re.search("(^|[^aeiou]|qu)[aeiou][b-df-hj-np-tvz]$", verb):
        return [verb]
    is_short = len(re.findall("[aeiouy]+", verb.lstrip("y"))) == 1
    return [verb + verb[-1]] if is_short else [verb, verb + verb[-1]]


def _irregular_pasts(verb: str) -> list[list[str]]:
    for prefix in _PREFIXES:
        if verb.startswith(prefix) and (row := _irregular().get(("past", verb[len(prefix) :]))):
            return [[prefix + form for form in forms.split("/")] for forms in (row[0], row[-1])]
    return []


def conjugated(verb: str) -> list[list[str]]:
    """The spellings of each form of an English verb: drink, drinks, drank, drinking, drunk."""
    verb, space, rest = verb.partition(" ")
    stems = _regular_stems(verb)
    third = _irregular().get(("present", verb)) or [
        verb + "es" if re.search("[^aeiou]o$", verb) else with_s(verb)
    ]
    regular = [re.sub("e$", "", re.sub("(?<=[^aeiou])y$", "i", stem)) + "ed" for stem in stems]
    past, participle = _irregular_pasts(verb) or (regular, regular)
    ing = [re.sub("(?<=.[^eoy])e$", "", re.sub("ie$", "y", stem)) + "ing" for stem in stems]
    return [
        [form + space + rest for form in forms] for forms in ([verb], third, past, ing, participle)
    ]


def _english_forms(word: str, is_noun: bool) -> set[str]:
    if is_noun:
        return {word, *_s_forms(word), *_irregular_forms(word, "plural"), *plurals(word)}
    present = _irregular().get(("present", word), ())
    return {word, *_s_forms(word), *present, *_past_forms(word), *_ing_forms(word)}


def _unaccented(word: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word)).replace("ß", "ss")


def _share_a_stem(first: str, later: str, is_noun: bool) -> bool:
    """Whether they differ only in an ending: Mann and Männer, but not car and carpet."""
    first, later = _unaccented(first), _unaccented(later)
    shared = next(cut for cut in range(len(first), -1, -1) if later.startswith(first[:cut]))
    if shared and not first[:shared].isascii():  # no list of endings, so go by their length
        return 2 * shared >= len(first) >= len(later) - 3 and len(first) - shared <= 2
    endings = _NOUN_ENDINGS if is_noun else _VERB_ENDINGS
    return any(
        all(word[cut:] in endings or _VOWELS.fullmatch(word[cut:]) for word in (first, later))
        for cut in range(max(2, min(3, len(first))), shared + 1)
    )


def _is_form(first: str, later: str, is_noun: bool) -> bool:
    if _share_a_stem(first, later, is_noun):
        return True
    bases = {first, later, first[:-1], first[:-2]} - {""}  # the first may be `barks`
    return any({first, later} <= _english_forms(base, is_noun) for base in bases)


def _pairs(first: str, later: str) -> list[tuple[str, str]]:
    """The words in which two forms differ: look and looks, for "look at" and "looks at"."""
    ones, others = (re.split("[- ]", " ".join(keys_of(form))) for form in (first, later))
    if len(ones) != len(others):
        ones, others = ["".join(ones)], ["".join(others)]
    return [(one, other) for one, other in zip(ones, others) if one != other]


def is_form_of(first: str, later: str, *, is_noun: bool) -> bool:
    return later == first + "s" or all(_is_form(*pair, is_noun) for pair in _pairs(first, later))


def is_out_of_place(first: str, later: str, position: int) -> bool:
    """Whether a form has another place in the order drink, drinks, drank, drinking, drunk."""
    for verb, form in _pairs(first, later):
        past = _past_forms(verb)
        places = [set(), _s_forms(verb), past, _ing_forms(verb), past]
        if form not in places[position] and any(form in place for place in places):
            return True
    return False
