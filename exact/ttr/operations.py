"""The operations on terms as users call them: wherever a term is expected, its notation will do."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from exact.budget import depth_guarded
from exact.errors import ExactError, Place, TypingError, quoted
from exact.text import cleaned
from exact.ttr import records
from exact.ttr.checking import Checker
from exact.ttr.notation import printing
from exact.ttr.notation.declarations import PAPER, PARSER, bare_signature, declared
from exact.ttr.notation.reading import Reader
from exact.ttr.reduction import normalise, reduction_steps
from exact.ttr.signature import Role, Signature
from exact.ttr.subtyping import subtype
from exact.ttr.terms import IND, PPTY, TYPE, Apply, Meet, PType, Term, TermLike
from exact.ttr.traversal import constants, from_program, subterms, to_program

NOTATION_HINT = "types look like smile(kim), A and B, or [x : Ind, c : boy(x)]"
_PAPER_INDIVIDUALS: dict[str, list[Term]] = {"kim": [IND], "sandy": [IND]}


@depth_guarded
def as_term(
    value: object, signature: Signature, expected: Term | None = None, role: Role = "type"
) -> Term:
    """A checked term, from itself or from its notation."""
    if isinstance(value, Term):
        return Checker(signature).require(value, expected)
    if not isinstance(value, str):
        hint = "pass a term or its notation; a reading has a .type"
        raise ExactError(f"expected a term, not {type(value).__name__}", hint)
    place = Place(cleaned(value))
    return Reader(place, signature).checked(
        PARSER.parse(place, "term", NOTATION_HINT), expected, role
    )


@depth_guarded
def term(notation: TermLike, declarations: str = "") -> Term:
    """Read and check a term. It is not reduced.

    The predicates of CDLL §3.1 have their arities, and other constants may be anything.
    `declarations`, such as "predicate green(Ind)", add to the paper's or take their place.

    >>> term("[x : Ind, c : boy(x)]")
    ⎡x : Ind   ⎤
    ⎣c : boy(x)⎦
    """
    if isinstance(notation, Term):
        return notation
    return as_term(notation, _over_the_paper(declared(declarations, Signature())))


def _over_the_paper(signature: Signature) -> Signature:
    signature.names = {**_PAPER_INDIVIDUALS, **signature.names}
    kept = {name: rule for name, rule in PAPER.quantifiers.items() if name not in signature.arities}
    signature.quantifiers.update(kept)
    signature.arities = {**PAPER.arities, **signature.arities}
    return signature


def _with_quantifiers_of(source: TermLike, signature: Signature) -> Signature:
    for part in subterms(source) if isinstance(source, Term) else ():
        if isinstance(part, PType) and part.condition is not None:
            signature.quantifiers[part.predicate] = part.condition
            signature.arities[part.predicate] = (PPTY, PPTY)
    return signature


def _operand(value: TermLike, beside: TermLike, expected: Term | None = None) -> Term:
    """One side of an operation. Its predicates may be a model's, not the paper's.

    In notation, a quantifier means what it does in the term `beside` it.
    """
    if isinstance(value, str):
        try:
            value = as_term(value, _over_the_paper(_with_quantifiers_of(beside, Signature())))
        except TypingError:
            value = as_term(value, _with_quantifiers_of(beside, bare_signature()))
    return normalise(as_term(value, Signature(overlapping=True), expected))


def _sorts_in(sources: Sequence[Term], signature: Signature) -> set[tuple[str, int, str]] | None:
    """What the checker meets in these terms, or None if one does not fit the signature."""
    met = set()
    for source in sources:
        checker = Checker(signature)
        try:
            checker.require(source)
        except TypingError:
            return None
        met |= checker.sorts
    return met


def _as_well_typed_as(sources: Sequence[Term], made: Term) -> Term:
    """Refuse a term that misuses a predicate of the terms from which it was made.

    A term does not record its declarations. So a predicate of the paper has its arity there if
    the sources keep to that, and any other takes the sorts of argument that it took in them.
    """
    arities = {name: PAPER.arities[name] for name in constants(made) & PAPER.arities.keys()}
    signature = Signature(arities=arities)
    if _sorts_in([made], signature) == set():
        return made
    if (met := _sorts_in(sources, signature)) is None:
        loosely = _sorts_in(sources, Signature()) is None  # as in a model, where types overlap
        kept = {
            name: arity
            for name, arity in arities.items()
            if _sorts_in(sources, Signature(arities={name: arity}, overlapping=loosely)) is not None
        }
        signature = Signature(arities=kept, overlapping=loosely)
        met = _sorts_in(sources, signature) or set()
    after = Checker(signature)
    after.require(made)
    places = {(name, position): sort for name, position, sort in sorted(met)}
    for name, position, sort in sorted(after.sorts - met):
        if old := places.get((name, position)):
            raise TypingError(f"{quoted(name)} is said of {old}, and would be said of {sort}")
    return made


@depth_guarded
def applied(function: Term, arguments: Sequence[TermLike]) -> Term:
    for argument in arguments:
        function = Apply(function, _operand(argument, function))
    return normalise(Checker(Signature(names=dict(_PAPER_INDIVIDUALS))).require(function))


normal = depth_guarded(normalise)
steps = depth_guarded(reduction_steps)
written = printing.notation


def pickled(value: Term) -> tuple[Any, ...]:
    return from_program, (to_program(value),)


@depth_guarded
def is_subtype(lower: TermLike, upper: TermLike) -> bool:
    return subtype(_operand(lower, upper, TYPE), _operand(upper, lower, TYPE))


@depth_guarded
def merge(left: Term, right: TermLike) -> Term:
    sides = _operand(left, right, TYPE), _operand(right, left, TYPE)
    with suppress(TypingError):
        return _as_well_typed_as(sides, records.merged(*sides))
    return _as_well_typed_as(sides, Meet(*sides))


@depth_guarded
def asymmetric_merge(left: Term, right: TermLike) -> Term:
    sides = normalise(left), _operand(right, left)
    made = records.overridden(*sides)
    try:
        return _as_well_typed_as(sides, made)
    except TypingError as error:
        raise TypingError(
            f"the merge {quoted(made)} is ill-typed: {error.message}",
            "replace the fields that depend on the changed one as well, or use merge",
        ) from None


def _table(value: Term) -> records.Table:
    if not isinstance(table := normalise(value), records.Table):
        raise TypingError(f"{quoted(value)} has no fields", "use a record or a record type")
    return table


@depth_guarded
def flatten(table: Term) -> Term:
    return records.flattened(_table(table))


@depth_guarded
def unflatten(table: Term) -> Term:
    return records.unflattened(_table(table))


@depth_guarded
def relabel(table: Term, renaming: Mapping[str, str], more: Mapping[str, str]) -> Term:
    if not isinstance(renaming, Mapping):
        raise ExactError(
            f"cannot relabel by {quoted(renaming)}", 'write relabel(x="y") or pass a dict'
        )
    return records.relabelled(_table(table), {**renaming, **more})
