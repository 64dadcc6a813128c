"""The operations on terms as users call them: wherever a term is expected, its notation will do."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from exact.budget import depth_guarded
from exact.errors import ExactError, Place, TypingError, quoted
from exact.text import cleaned
from exact.ttr import records
from exact.ttr.checking import Checker
from exact.ttr.notation.declarations import PAPER, PARSER, bare_signature, declared
from exact.ttr.notation.reading import Reader
from exact.ttr.reduction import normalise, reduction_steps
from exact.ttr.signature import Role, Signature
from exact.ttr.subtyping import subtype
from exact.ttr.terms import IND, TYPE, Apply, Term, TermLike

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


def term(notation: TermLike, declarations: str = "") -> Term:
    """Read and check a term. It is not reduced.

    The predicates of CDLL §3.1 have their arities, and other constants may be anything.
    `declarations`, such as "predicate green(Ind)", add to the paper's or take their place.
    """
    if isinstance(notation, Term):
        return notation
    signature = declared(declarations, Signature())
    signature.names = {**_PAPER_INDIVIDUALS, **signature.names}
    kept = {name: rule for name, rule in PAPER.quantifiers.items() if name not in signature.arities}
    signature.quantifiers.update(kept)
    signature.arities = {**PAPER.arities, **signature.arities}
    return as_term(notation, signature)


def _operand(value: TermLike, expected: Term | None = None) -> Term:
    """The other side of an operation. Its predicates may be a model's, not the paper's."""
    if isinstance(value, str):
        try:
            value = term(value)
        except TypingError:
            value = as_term(value, bare_signature())
    return normalise(as_term(value, Signature(overlapping=True), expected))


@depth_guarded
def applied(function: Term, arguments: Sequence[TermLike]) -> Term:
    for argument in arguments:
        function = Apply(function, _operand(argument))
    return normalise(Checker(Signature(names=dict(_PAPER_INDIVIDUALS))).require(function))


normal = depth_guarded(normalise)
steps = depth_guarded(reduction_steps)


@depth_guarded
def is_subtype(lower: TermLike, upper: TermLike) -> bool:
    return subtype(_operand(lower, TYPE), _operand(upper, TYPE))


@depth_guarded
def merge(left: Term, right: TermLike) -> Term:
    return records.merged(_operand(left, TYPE), _operand(right, TYPE))


@depth_guarded
def asymmetric_merge(left: Term, right: TermLike) -> Term:
    return _operand(records.overridden(normalise(left), _operand(right)))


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
