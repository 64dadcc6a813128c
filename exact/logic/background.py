"""What all the models under discussion share: words, general rules and thresholds."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq

from exact.errors import ModelError, UnknownNameError, near_matches, quoted
from exact.probability.model import Model, compiled
from exact.probability.models.rules import words_in
from exact.probability.models.statements import DEFAULT_THRESHOLD, Contents, Row, as_fraction
from exact.probability.rules.adjectives import subsective_in
from exact.probability.rules.postulates import postulates, read_postulates
from exact.spelling import folded
from exact.ttr.counting import comparisons
from exact.ttr.signature import Signature
from exact.ttr.terms import IND, Name, PType, Singleton, Term
from exact.ttr.traversal import replaced

_NEARLY = 0.85  # barks is a slip for bark, but a postulate may bring words of its own


class Background(NamedTuple):
    signature: Signature
    postulates: Sequence[Term]
    thresholds: Mapping[str, Fraction]
    subsective: Collection[str]
    intersective: Collection[str]

    def threshold(self, quantifier: str) -> Fraction:
        return self.thresholds.get(quantifier, as_fraction(DEFAULT_THRESHOLD))


def background_of(source: object, signature: Signature) -> Background:
    """From some lines, each of which has to count; or from whatever counts in a model."""
    contents = compiled(source).contents if isinstance(source, Model) else read_postulates(source)
    if not isinstance(source, Model):
        _require_general(contents, signature)
    thresholds = {}
    for name, (value, place) in contents.thresholds.items():
        if not isinstance(value, fmpq):
            raise ModelError(f"the threshold of {name} is not a fraction", "give it one", place)
        thresholds[name] = as_fraction(value)
    rules = [respelt(rule, signature) for rule in postulates(contents)]
    return Background(signature, rules, thresholds, subsective_in(contents), contents.intersective)


def _require_general(contents: Contents, signature: Signature) -> None:
    known = {folded(name) for name in [*signature.arities, *contents.declared.arities]}
    for row in contents.rows:
        if row.place and row.key[1] != IND:
            raise ModelError("this line is no general rule", "make it a premise", row.place)
    for rule in contents.rules:
        is_graded = any(isinstance(said, Row) and said.value not in (0, 1) for said in rule.says)
        if rule.is_exception or is_graded:
            hint = (
                "write what holds without fail, as in: for x : Ind, bird(x) ∧ ¬penguin(x) → fly(x)"
            )
            raise ModelError("a postulate has no exceptions", hint, rule.place)
    for (_, kind), place in words_in(contents.rules):
        if isinstance(kind, PType) and folded(name := kind.predicate) not in known:
            if difflib.get_close_matches(folded(name), known, cutoff=_NEARLY):
                hint = near_matches(name, known, "declare it with a predicate line")
                raise UnknownNameError(f"the fragment has no predicate {quoted(name)}", hint, place)
    quantifiers = {**signature.quantifiers, **contents.declared.quantifiers}
    graded = [q for q, rule in quantifiers.items() if any(c.threshold for c in comparisons(rule))]
    for name, (_, place) in contents.thresholds.items():
        if name not in graded:
            message = f"no quantifier {quoted(name)} has a threshold"
            raise UnknownNameError(message, near_matches(name, graded), place)


def respelt(kind: Term, signature: Signature) -> Term:
    """With the fragment's own letter case for names and predicates, as a model would read it."""
    objects, predicates = (
        {folded(name): name for name in signature.known(role)} for role in ("object", "predicate")
    )

    def value(term: Term) -> Term:
        if isinstance(term, Name) and term.text not in signature.names:
            return Name(objects.get(folded(term.text), term.text))
        return replaced(term, spell)

    def spell(part: Term, depth: int) -> Term | None:
        if isinstance(part, Singleton):
            return Singleton(replaced(part.type, spell), value(part.value))
        if not isinstance(part, PType):
            return None
        name = part.predicate
        name = name if name in signature.arities else predicates.get(folded(name), name)
        return replace(part, predicate=name, arguments=tuple(map(value, part.arguments)))

    return replaced(kind, spell)
