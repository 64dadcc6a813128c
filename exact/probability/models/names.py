"""What a name stands for: another spelling, a definition, or a word of several models."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from exact.errors import TypingError, quoted
from exact.spelling import folded
from exact.ttr.reduction import normalise
from exact.ttr.signature import Signature
from exact.ttr.terms import (
    BUILT_IN,
    Apply,
    Name,
    PType,
    Term,
)
from exact.ttr.traversal import replaced

Definitions = dict[str, Term]


def spelt_like(name: str, known: Collection[str]) -> list[str]:
    """The names that one in a model's file may stand for. WEISS is how Weiß is set in capitals."""
    alike = [other for other in known if folded(other) == folded(name)]
    return alike or [other for other in known if other.casefold() == name.casefold()]


def twin_key(name: str) -> tuple[str, str]:
    """Alike for names that a file may not both use. İz beside iz, or Maße beside Masse, it may."""
    return folded(name), name.casefold()


def defined(term: Term, definitions: Definitions) -> Term:
    """A normal term with each named record, function or type put for its name."""

    def value(part: Term, depth: int) -> Term | None:
        if isinstance(part, PType) and part.predicate in definitions:
            result = definitions[part.predicate]
            for argument in part.arguments:
                result = Apply(result, replaced(argument, value))
            return result
        return definitions.get(part.text) if isinstance(part, Name) else None

    return normalise(replaced(term, value) if definitions else term)


def pooled(signatures: Iterable[Signature]) -> Signature:
    """One vocabulary for several models, so that a word known in one is known in all."""
    pool = Signature(closed=True, overlapping=True)
    for signature in signatures:
        for name, types in signature.names.items():
            pool.names[name] = list(dict.fromkeys([*pool.names.get(name, ()), *types]))
        for name, arity in signature.arities.items():
            old = pool.arities.setdefault(name, arity)
            if len(old) != len(arity):
                message = (
                    f"{quoted(name)} takes {len(old)} arguments in one model, "
                    f"{len(arity)} in another"
                )
                raise TypingError(message, "give it one arity")
            pool.arities[name] = tuple(a if a == b else None for a, b in zip(old, arity))
        pool.quantifiers.update(signature.quantifiers)
        pool.abbreviations.update(signature.abbreviations)
    for name in BUILT_IN.keys() & pool.names.keys():
        if BUILT_IN[name] != Name(name):  # see Contents.reserve
            del pool.abbreviations[name]
    return pool
