"""Short ways to write a property: in `green(kim, boy)` the noun stands for its λ-term."""

from __future__ import annotations

from collections.abc import Sequence

from exact.ttr.reduction import normalise
from exact.ttr.signature import Signature
from exact.ttr.terms import (
    IND,
    PPTY,
    Apply,
    Lambda,
    Name,
    Path,
    PType,
    Record,
    RecordType,
    Term,
    Variable,
)
from exact.ttr.traversal import replaced, shifted


def _property_of(predicate: Term) -> Term:
    """`λr : [x : Ind] . [e : F(r.x)]`, for F a name, a ptype less its first argument, or a λ."""
    individual = Path(Variable(1), ("x",))
    inner = shifted(predicate, 2)
    if isinstance(inner, PType):
        body: Term = PType(inner.predicate, (individual, *inner.arguments))
    else:
        body = normalise(Apply(inner, individual))
    return Lambda("r", PPTY.domain, RecordType((("e", body),)))


def said_of(property_: Term, individual: Term) -> Term:
    """The type P([x = a]), in normal form."""
    return normalise(Apply(property_, Record((("x", individual),))))


def as_property(value: Term, expected: Term | None, signature: Signature) -> Term:
    """The value spelt out as a property, if one is `expected` or nothing else could be meant."""
    if expected is not None and expected != PPTY:
        return value
    arities = signature.arities
    match value:
        case Name(text) if text not in signature.names:
            name = signature.spelling(text, "predicate")
            if len(arities.get(name, ())) == 1 or (expected and name not in arities):
                return _property_of(Name(name))
        case PType(name, arguments) if expected or len(arities.get(name, ())) > len(arguments):
            arity = arities.get(name, (IND, PPTY))
            if len(arity) == len(arguments) + 1:
                inner = (as_property(*pair, signature) for pair in zip(arguments, arity[1:]))
                return _property_of(PType(name, tuple(inner)))
        case Lambda(name, domain, RecordType(((_, field),))) if (
            signature.overlapping and domain == PPTY.domain
        ):
            # In a model the label of a property's one field tells nothing, so all have the same.
            return Lambda(name, domain, RecordType((("e", field),)))
        case Lambda(_, domain, _) if expected and domain == IND:
            return _property_of(value)
    return value


def ptype(name: str, values: Sequence[Term], signature: Signature) -> PType:
    arity = signature.arities.get(name, ())
    places = arity if len(arity) == len(values) else (None,) * len(values)
    arguments = tuple([as_property(*pair, signature) for pair in zip(values, places)])
    return PType(name, arguments, signature.quantifiers.get(name))


def spelt_out(term: Term, signature: Signature) -> Term:
    """A term from elsewhere, as it would have been read with this signature."""

    def spell(part: Term, depth: int) -> Term | None:
        if not isinstance(part, PType):
            return None
        values = [
            Name(spelling)
            if isinstance(value, Name)
            and (spelling := signature.spelling(value.text, "object")) != value.text
            else spelt_out(value, signature)
            for value in part.arguments
        ]
        made = ptype(signature.spelling(part.predicate, "predicate"), values, signature)
        return PType(made.predicate, made.arguments, part.condition or made.condition)

    return replaced(term, spell)
