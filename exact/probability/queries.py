"""Reading a question, in any of the forms that it may take."""

from __future__ import annotations

import functools
import itertools
import numbers
import re
from collections.abc import Callable, Container, Iterable, Mapping
from typing import NamedTuple

from exact.errors import ExactError, Place, quoted
from exact.probability import slips
from exact.probability.austinian import austinian
from exact.probability.judgements import Claim, Compound, Judgement, Key, Proposition
from exact.probability.models.claims import PARSER, read_claims, says_not
from exact.probability.models.names import defined
from exact.probability.models.plain_lines import PlainReader
from exact.probability.models.vocabulary import Vocabulary
from exact.syntax import terminals
from exact.text import cleaned
from exact.ttr.checking import Checker
from exact.ttr.operations import as_term
from exact.ttr.properties import spelt_out
from exact.ttr.signature import Role, Signature
from exact.ttr.terms import BUILT_IN, TYPE, Literal, Name, PType, Term
from exact.ttr.traversal import replaced

_HINT = (
    "a query looks like s1 : smile(kim), or a : A | b : B, c : C; for English, "
    "pass meaning('...') and given=, or --given in a command"
)
_WRAPPED = re.compile(rf"\s*{terminals('_P').pattern}(.*[:|(].*|\s*[A-Z¬\[].*)\)\s*", re.DOTALL)
_REMEMBERED = 4096
OnNot = Callable[[Judgement], None]


class Question(NamedTuple):
    asked: list[Claim]
    given: list[Claim]

    def __str__(self) -> str:
        sides = (", ".join(map(str, side)) for side in self if side)
        return f"p({' | '.join(sides)})"


def _parsed(text: str, signature: Signature, check: bool, on_not: OnNot) -> Question:
    place, end = Place(cleaned(text)), None
    wrapped = _WRAPPED.fullmatch(place.text)
    if wrapped and not {"p", "P"} & signature.arities.keys() and _is_balanced(wrapped[1]):
        place, end = place.moved(wrapped.start(1)), wrapped.end(1)
    return Question(*read_claims(place, end, signature, check, _HINT, on_not))


def _is_balanced(text: str) -> bool:
    return all(depth >= 0 for depth in itertools.accumulate((c == "(") - (c == ")") for c in text))


def _in_own_words(term: Term, signature: Signature, role: Role) -> Term:
    """A term from elsewhere, with a model's own spellings and abbreviations."""

    def spell(part: Term, depth: int) -> Term | None:
        if not isinstance(part, Name):
            return part if isinstance(part, PType) else None
        other: Role = "object" if role == "type" else "type"
        return Name(signature.spelling(signature.spelling(part.text, role), other))

    term = replaced(spelt_out(term, signature), spell)
    own = {name: kind for name, kind in signature.abbreviations.items() if name not in BUILT_IN}
    return defined(term, own) if own and role == "type" else term


def unpacked(
    query: object, signature: Signature, check: bool, on_not: OnNot = lambda judgement: None
) -> Question:
    """The judgements in text, a type, a pair (object, type), a proposition, or a list of those."""
    if written := austinian(query, signature):
        query = Judgement(written.sit, written.sit_type)
    if isinstance(query, str):
        return _parsed(query, signature, check, on_not)
    if isinstance(query, Compound):
        return Question([query], [])
    if isinstance(query, Proposition):
        query = Judgement(query.sit, query.sit_type)
    elif isinstance(query, Term):
        query = Judgement(None, query)
    elif type(query) is tuple and len(query) == 2 and not any(map(_is_judgement, query)):
        query = Judgement(*query)
    if isinstance(query, Judgement):

        def read(value: object, expected: Term | None, role: Role) -> Term:
            if isinstance(value, Term):
                value = _in_own_words(value, signature, role)
            return as_term(value, signature, expected, role)

        if query.holds not in (True, False):
            raise ExactError(f"holds is {quoted(query.holds)}", "pass True or False")
        subject = None if query.object is None else read(query.object, None, "object")
        judgement = Judgement(subject, read(query.type, TYPE, "type"), query.holds)
        if subject is not None and is_worded(query.type):
            on_not(judgement)
        return Question([judgement], [])
    if isinstance(query, Mapping):
        query = [_entry(key, value, signature, check) for key, value in query.items()]
    if not isinstance(query, Iterable):
        hint = "pass a judgement, a type or a list of them; a reading has a .type"
        raise ExactError(f"cannot ask about this {type(query).__name__}", hint)
    parts = [unpacked(part, signature, check, on_not) for part in query]
    return Question(
        [j for part in parts for j in part.asked], [j for part in parts for j in part.given]
    )


def _entry(key: object, value: object, signature: Signature, check: bool) -> object:
    """In a dict, an object may have its type beside it, and a claim whether it holds."""
    if isinstance(value, str | Term) and not _is_judgement(key):
        return Judgement(key, value)
    if value is False:
        return Compound(tuple(unpacked(key, signature, check).asked), False, False)
    return key


def is_worded(kind: object) -> bool:
    """Whether a type that has been read was given as text with a `not` in it."""
    if not isinstance(kind, str) or not ("not" in kind.lower() or "~" in kind):
        return False
    return says_not(PARSER.parse(Place(cleaned(kind)), "term", _HINT))


def _is_judgement(part: object) -> bool:
    """A tuple of two judgements is a list of them, not one pair of an object and a type."""
    if isinstance(part, str):
        return ":" in re.sub(r"\[.*\]|\(.*\)|[λ\\].*", "", part)
    return isinstance(part, tuple | Proposition)


class ListedQuestions:
    """Reads a question that only names judgements of a model, which then need no checking."""

    def __init__(self, signature: Signature, listed: Container[Key]) -> None:
        self._plain, self._listed = PlainReader(signature, _REMEMBERED), listed
        self._claims = functools.lru_cache(_REMEMBERED)(self._read)

    def question(self, query: object, given: object) -> Question | None:
        head, bar, rest = query.partition("|") if isinstance(query, str) else (query, "", "")
        asked, first, second = map(self._side, (head, rest if bar else None, given))
        if asked is None or first is None or second is None or query is None:
            return None
        return Question(asked, first + second)

    def _side(self, side: object) -> list[Claim] | None:
        claims: list[Claim] = []
        for part in [] if side is None else side if type(side) is list else [side]:
            is_pair = type(part) is tuple and [*map(type, part)] == [str, str]
            if not (isinstance(part, str) or is_pair) or not (found := self._claims(part)):
                return None
            claims += found
        return claims

    def _read(self, part: str | tuple[str, str]) -> list[Claim]:
        if isinstance(part, str):
            found = self._plain.conditions(cleaned(part)) or ()
        else:
            found = ((key, True),) if (key := self._plain.key(cleaned(":".join(part)))) else ()
        is_listed = all(key in self._listed for key, _ in found)
        return [Judgement(*key, holds) for key, holds in found] if is_listed else []


def question(
    query: object, given: object, signature: Signature, vocabulary: Vocabulary
) -> Question:
    def resolved(claim: Claim) -> Claim:
        if isinstance(claim, Compound):
            return claim._replace(parts=tuple(map(resolved, claim.parts)))
        subject, kind, holds = claim
        if (new_kind := defined(kind, vocabulary.definitions)) is not kind:
            Checker(signature).require(new_kind, TYPE)
        if isinstance(subject, Literal) and not vocabulary.is_number(subject, signature):
            subject = Name(str(subject))  # a history's situations may be numbered
        if subject is not None:
            subject = Checker(signature).require(defined(subject, vocabulary.definitions))
        judgement = Judgement(subject, new_kind, holds)
        slips.refuse_unknown_names(judgement, signature, vocabulary)
        slips.refuse_hiding_labels(new_kind, signature)
        return judgement

    def on_not(judgement: Judgement) -> None:
        subject, kind, _ = resolved(judgement)
        slips.refuse_negated_objects(subject, kind)  # type: ignore[arg-type]

    asked, conditions = unpacked(query, signature, True, on_not)
    for value in given.values() if isinstance(given, Mapping) else ():
        if isinstance(value, numbers.Real) and not isinstance(value, bool) and value != 1:
            hint = "write True or False; to change a probability, use revised"
            raise ExactError(f"a condition holds or fails, and cannot be {quoted(value)}", hint)
    if given is not None:
        extra = unpacked(given, signature, True, on_not)
        conditions = [*conditions, *extra.asked, *extra.given]
    return Question(list(map(resolved, asked)), list(map(resolved, conditions)))
