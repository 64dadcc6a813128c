"""Slips in a query that would otherwise become a silent 0."""

from __future__ import annotations

from collections.abc import Iterator

from exact.errors import TypingError, UnknownNameError, near_matches, quoted
from exact.probability.judgements import Judgement
from exact.probability.models.vocabulary import SITUATION, Vocabulary
from exact.ttr.signature import Signature
from exact.ttr.subtyping import Fact, conjuncts, facts_in, requirements, subtype
from exact.ttr.terms import (
    BOTTOM,
    REC,
    Arrow,
    Complement,
    Graph,
    Join,
    Lambda,
    Listing,
    ListType,
    Meet,
    Name,
    Path,
    PType,
    Record,
    RecordType,
    Singleton,
    Term,
    Variable,
    negation,
)
from exact.ttr.traversal import instantiate, subterms


class NotAFunctionError(TypingError):
    """`not T` said of an object that cannot witness ¬T."""


def _facts(subject: Term, kind: Term) -> Iterator[Fact]:
    """Each part of an object that a type judges, with the type that it is judged to be of."""
    for fact in facts_in(requirements(subject, kind)):
        match fact:
            case _, Complement(inner):
                yield from _facts(fact.subject, inner)
            case Listing(items), ListType(element):
                yield from (found for item in items for found in _facts(item, element))
            case Graph(pairs), Arrow(_, domain, codomain):
                for argument, value in pairs:
                    yield from _facts(argument, domain)
                    yield from _facts(value, instantiate(codomain, argument))
            case _:
                yield fact


def refuse_unknown_names(
    judgement: Judgement, signature: Signature, vocabulary: Vocabulary
) -> None:
    """§3.2 gives 0 to a situation that is not of a type. A name never seen is a slip instead."""
    subject, kind, _ = judgement
    places = [] if subject is None else list(_facts(subject, kind))
    # A record may have further fields, on which nothing depends.
    places = [fact for fact in places if not isinstance(fact.subject, Record) or fact.type != REC]
    for term, wanted in [*places, Fact(kind, REC)]:
        for name in (part.text for part in subterms(term) if isinstance(part, Name)):
            is_known = name in signature.names or name in signature.abbreviations
            if not (is_known or name == BOTTOM.text or name in vocabulary.inner_names):
                raise _unknown(name, isinstance(wanted, PType), signature)


def _unknown(name: str, is_situation: bool, signature: Signature) -> UnknownNameError:
    line = f"situation {Name(name)}"
    declare = (
        f"declare it with the line: {line}"
        if is_situation
        else f"declare it with a line such as: {Name(name)} : Ind, or: {line}"
    )
    message = f"unknown {'situation' if is_situation else 'object'} {quoted(name)}"
    return UnknownNameError(message, near_matches(name, signature.known("object"), declare))


def negated_objects(subject: Term, kind: Term) -> Iterator[Fact]:
    """Each part that is judged to be of some ¬T, though it is no function; with that T."""
    for part, wanted in _facts(subject, kind):
        if isinstance(wanted, Arrow) and wanted.codomain == BOTTOM:
            if not isinstance(part, Graph | Lambda) and part in subterms(subject):
                yield Fact(part, wanted.domain)


def refuse_negated_objects(subject: Term, kind: Term) -> None:
    """`s : not C` reads as "s is not a C", but ¬C is the type of functions from C to ⊥."""
    for part, denied in negated_objects(subject, kind):
        raise NotAFunctionError(
            f"'not' makes a type of functions, and {quoted(part)} is never a function",
            f"if you mean {Judgement(part, denied, False)}, write the complement "
            f"{Complement(denied)}; if you do mean the type of functions, write {negation(denied)}",
        )


def refuse_hiding_labels(term: Term, signature: Signature, binders: tuple[Term, ...] = ()) -> None:
    """In `[kim : A, e : smile(kim)]` the second kim is the field, which was hardly meant."""
    uses: list[tuple[Term, Term | None]] = []
    if isinstance(term, PType) and term.reach:
        uses = list(zip(term.arguments, signature.arities.get(term.predicate, ())))
    elif isinstance(term, Singleton):
        uses = [(term.value, term.type)]
    for value, needed in uses:
        name, own = _binding(value, binders)
        if needed is None or own is None or not (hidden := signature.names.get(name)):
            continue
        if subtype(hidden, needed) and not (subtype(own, needed) or subtype(hidden, own)):
            raise TypingError(
                f"the label {quoted(name)} hides the individual of that name, "
                f"and its type does not fit where {quoted(needed)} is needed",
                f"give the field another label, or write ⇑{Name(name)} for the individual",
            )
    for position, part in enumerate(term.parts):
        if part.parts:
            inner = (*binders, term) if position >= term.first_bound else binders
            refuse_hiding_labels(part, signature, inner)


def _binding(value: Term, binders: tuple[Term, ...]) -> tuple[str, Term | None]:
    """The name by which a label or variable was written, and its type."""
    match value:
        case Path(Variable(index), (label,)) if isinstance(
            owner := binders[-1 - index], RecordType
        ):
            return label, dict(owner.fields).get(label)
        case Variable(index) if isinstance(owner := binders[-1 - index], Lambda | Arrow):
            return owner.name, owner.domain
    return "", None


def meets_in(kind: Term) -> Iterator[Meet]:
    """The meets on whose having a witness it depends whether this type has one."""
    if isinstance(kind, Meet):
        if not kind.reach:
            yield kind
    elif isinstance(kind, Arrow | Join | RecordType):
        for part in kind.parts:
            yield from meets_in(part)


def wrong_kind(judgement: Judgement, signature: Signature) -> str | None:
    """Why a judgement cannot hold whatever the probabilities, with the query that was meant."""
    subject, kind, _ = judgement
    if isinstance(kind, Meet):
        sides = conjuncts(kind)
        if subject is None:
            fields = ", ".join(f"e{number} : {side}" for number, side in enumerate(sides, 1))
            every = "both" if len(sides) == 2 else "all these"
            return (
                f"A meet needs one witness for all its sides: one object of {every} types. "
                f"For each to have its own, ask for {', '.join(map(str, sides))}; "
                f"or, inside another type, for [{fields}]."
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
    if isinstance(subject, Name) and signature.names.get(subject.text) == [SITUATION]:
        return f"{name} is in no judgement of the model. {whole}"
    return None
