"""Reading a question, and making sure that a slip in it cannot become a silent 0."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable
from typing import NamedTuple

from exact.errors import ExactError, Place, quoted
from exact.probability.judgements import Judgement, Proposition
from exact.probability.models.reading import PARSER, claims
from exact.probability.models.vocabulary import Definitions, defined
from exact.text import cleaned
from exact.ttr.checking import Checker, unknown
from exact.ttr.notation.reading import Reader
from exact.ttr.operations import as_term
from exact.ttr.properties import spelt_out
from exact.ttr.signature import Role, Signature
from exact.ttr.subtyping import conjuncts, facts_in, requirements
from exact.ttr.terms import (
    BOTTOM,
    TYPE,
    Arrow,
    Complement,
    Graph,
    Lambda,
    Listing,
    ListType,
    Meet,
    Name,
    Path,
    PType,
    Record,
    RecordType,
    Term,
)

_HINT = (
    "a query looks like s1 : smile(kim), or a : A | b : B, c : C; for English, "
    "pass meaning('...') and given=, or --given in a command"
)
_WRAPPED = re.compile(r"\s*[pP]r?\s*\((.*[:|(].*|\s*[A-Z¬\[].*)\)\s*", re.DOTALL)


class Question(NamedTuple):
    asked: list[Judgement]
    given: list[Judgement]

    def __str__(self) -> str:
        sides = (", ".join(map(str, side)) for side in self if side)
        return f"p({' | '.join(sides)})"


def parsed_claims(text: str, signature: Signature, check: bool) -> Question:
    place, end = Place(cleaned(text)), None
    wrapped = _WRAPPED.fullmatch(place.text)
    if wrapped and not {"p", "P"} & signature.arities.keys() and _is_balanced(wrapped[1]):
        place, end = place.moved(wrapped.start(1)), wrapped.end(1)
    node, reader = PARSER.parse(place, "query", _HINT, end), Reader(place, signature)
    return Question(*(claims(side, reader, check) for side in node.children))


def _is_balanced(text: str) -> bool:
    return all(depth >= 0 for depth in itertools.accumulate((c == "(") - (c == ")") for c in text))


def unpacked(query: object, signature: Signature, check: bool) -> Question:
    """The judgements in text, a type, a pair (object, type), a proposition, or a list of those."""
    if isinstance(query, str):
        return parsed_claims(query, signature, check)
    if isinstance(query, Proposition):
        query = Judgement(query.sit, query.sit_type)
    elif isinstance(query, Term):
        query = Judgement(None, query)
    elif type(query) is tuple and len(query) == 2 and not any(map(_is_judgement, query)):
        query = Judgement(*query)
    if isinstance(query, Judgement):

        def read(value: object, expected: Term | None, role: Role) -> Term:
            if isinstance(value, Term):
                value = spelt_out(value, signature)
            return as_term(value, signature, expected, role)

        subject = None if query.object is None else read(query.object, None, "object")
        return Question([Judgement(subject, read(query.type, TYPE, "type"), query.holds)], [])
    if not isinstance(query, Iterable):
        hint = "pass a judgement, a type or a list of them; a reading has a .type"
        raise ExactError(f"cannot ask about a {type(query).__name__}", hint)
    parts = [unpacked(part, signature, check) for part in query]
    return Question(
        [j for part in parts for j in part.asked], [j for part in parts for j in part.given]
    )


def _is_judgement(part: object) -> bool:
    """A tuple of two judgements is a list of them, not one pair of an object and a type."""
    if isinstance(part, str):
        return ":" in re.sub(r"\[.*\]|\(.*\)|[λ\\].*", "", part)
    return isinstance(part, tuple | Proposition)


def question(
    query: object, given: object, signature: Signature, definitions: Definitions
) -> Question:
    asked, conditions = unpacked(query, signature, True)
    if given is not None:
        extra = unpacked(given, signature, True)
        conditions = [*conditions, *extra.asked, *extra.given]

    def resolved(judgement: Judgement) -> Judgement:
        subject, kind, holds = judgement
        new_kind = defined(kind, definitions)
        if new_kind is not kind:
            Checker(signature).require(new_kind, TYPE)
        if subject is not None:
            subject = Checker(signature).require(defined(subject, definitions))
            _require_known_objects(subject, new_kind, signature)
        return Judgement(subject, new_kind, holds)

    return Question(list(map(resolved, asked)), list(map(resolved, conditions)))


def _require_known_objects(subject: Term, kind: Term, signature: Signature) -> None:
    """Only a situation may be unknown: §3.2 gives it probability 0 for every listed ptype."""
    for judged, wanted in facts_in(requirements(subject, kind)):
        if isinstance(wanted, Complement):
            _require_known_objects(judged, wanted.type, signature)
        elif not isinstance(wanted, PType):
            parts = judged.parts if isinstance(judged, Graph | Listing | Path) else [judged]
            for name in (part.text for part in parts if isinstance(part, Name)):
                if name not in signature.names and name not in (*signature.abbreviations, "⊥"):
                    raise unknown(name, "object", signature)


def wrong_kind(judgement: Judgement, signature: Signature) -> str | None:
    """Why a judgement cannot hold whatever the probabilities, with the query that was meant."""
    subject, kind, _ = judgement
    if isinstance(kind, Meet):
        sides = conjuncts(kind)
        if subject is None:
            return (
                "A meet needs one witness for all its sides. For each to have its own, "
                f"ask for {', '.join(map(str, sides))}."
            )
        notes = (wrong_kind(Judgement(subject, side), signature) for side in sides)
        return next(filter(None, notes), None)
    if subject is None:
        return None
    name, whole = (
        quoted(subject),
        f"For the probability that it has a witness, ask for {kind} alone.",
    )
    if isinstance(kind, RecordType) and not isinstance(subject, Record):
        fields = ", ".join(
            f"{label} = {subject if len(kind.fields) == 1 else '...'}" for label, _ in kind.fields
        )
        return (
            f"{name} is not a record, so it is of no record type. "
            f"Did you mean [{fields}] : {kind}? {whole}"
        )
    if isinstance(kind, RecordType) and isinstance(subject, Record):
        missing = [label for label, _ in kind.fields if label not in dict(subject.fields)]
        return f"{name} has no field {quoted(missing[0])}. {whole}" if missing else None
    if isinstance(kind, Arrow) and not isinstance(subject, Graph | Lambda):
        if kind.codomain == BOTTOM:
            denial = Judgement(subject, kind.domain, False)
            return (
                f"A witness of a negation is a function, and {name} is not one. "
                f"Did you mean {denial}? {whole}"
            )
        return f"{name} is not a function, which is written {{a ↦ b}} or with λ. {whole}"
    if isinstance(kind, ListType) and not isinstance(subject, Listing):
        return f"{name} is not a list, which is written ⟨a, b⟩."
    if (
        isinstance(subject, Name)
        and subject.text not in signature.names
        and isinstance(kind, PType)
    ):
        return None if kind.condition else f"{name} is in no judgement of the model. {whole}"
    return None
