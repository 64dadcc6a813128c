"""What the ptype of an adjective entails (reading C12).

A subsective adjective's green(a, P) entails P(a). If it is intersective too, then green(a, P)
holds just when P(a) does and `a` is a green thing.
"""

from __future__ import annotations

import functools
from collections.abc import Collection, Iterator, Mapping

from exact.errors import ExactError, ModelError, Place, quoted
from exact.probability.models.names import spelt_like
from exact.probability.models.network import THING
from exact.probability.models.rules import terms_in
from exact.probability.models.statements import Contents, Postulate, Rule
from exact.probability.models.vocabulary import Vocabulary
from exact.spelling import folded
from exact.syntax import resource
from exact.text import statements
from exact.ttr.notation.declarations import PAPER
from exact.ttr.properties import as_property, said_of
from exact.ttr.records import unwrapped
from exact.ttr.signature import Signature
from exact.ttr.terms import IND, PPTY, Arrow, Meet, PType, Term, Variable
from exact.ttr.traversal import shifted, subterms


@functools.cache
def paper_subsective() -> frozenset[str]:
    return frozenset(line.text for line in statements(resource("subsective.signature")))


def subsective_in(contents: Contents) -> set[str]:
    return {*paper_subsective(), *contents.subsective, *contents.intersective}


def is_subsective(kind: Term, adjectives: Collection[str] = ()) -> bool:
    """Whether it is the ptype of one of these adjectives, or of a subsective one of the paper's."""
    if not (isinstance(kind, PType) and len(kind.parts) == 2):
        return False
    return kind.predicate in adjectives or folded(kind.predicate) in paper_subsective()


def noun_of(kind: Term) -> Term:
    """P(a), for green(a, P)."""
    individual, noun = kind.parts
    return said_of(as_property(noun, PPTY, PAPER), individual)


def entailed(kind: Term, adjectives: Collection[str] = ()) -> Iterator[Term]:
    """The nouns inside a ptype, outermost first: green(a, boy) and boy(a) for a green green boy."""
    while is_subsective(kind, adjectives):
        yield (kind := unwrapped(noun_of(kind)))


def as_spelt(
    names: Mapping[str, Place | None], signature: Signature, errors: list[ExactError]
) -> set[str]:
    """The adjectives of a model that some names stand for."""
    adjectives = [
        name
        for name, arity in signature.arities.items()
        if arity[1:] == (PPTY,) and name not in signature.quantifiers
    ]
    meant = {name: spelt_like(name, adjectives) for name in names}
    for name, place in names.items():
        if place and not meant[name]:
            message = f"{quoted(name)} is not an adjective of this model"
            errors.append(ModelError(message, f"declare it: predicate {name}(Ind, Ppty)", place))
    return {adjective for found in meant.values() for adjective in found}


def intersections(contents: Contents, vocabulary: Vocabulary) -> Iterator[Rule]:
    """The postulates for each noun that the model's own lines give an intersective adjective."""
    names = as_spelt(contents.intersective, vocabulary.signature, [])
    nouns: dict[tuple[str, Term], Place | None] = {}
    for term, place in terms_in(vocabulary.rows, vocabulary.groups, vocabulary.rules):
        for part in subterms(term) if term.depth > 1 else ():
            if isinstance(part, PType) and part.predicate in names and part.parts[1] != THING:
                nouns.setdefault((part.predicate, part.parts[1]), place)
    for (name, noun), place in nouns.items():
        if noun.reach:
            message = f"the noun of the intersective {quoted(name)} depends on a variable"
            raise ModelError(message, "move that part of the noun out, after a ∧", place)
        whole = PType(name, (Variable(0), noun))
        sides = Meet(PType(name, (Variable(0), THING)), noun_of(whole))
        says = [Arrow("_", a, shifted(b, 1)) for a, b in ((sides, whole), (whole, sides))]
        postulates = tuple(Postulate(kind, None, place) for kind in says)
        yield Rule(f"intersective {name}", (IND,), postulates, place)
