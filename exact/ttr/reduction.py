"""β-reduction: to the normal form at once, or step by step."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType

from exact.budget import Meter
from exact.shown import Shown
from exact.ttr.terms import Apply, Graph, Lambda, Name, Path, PType, Term
from exact.ttr.traversal import instantiate, project, rebuilt


def _meter() -> Meter:
    return Meter("steps", "the work of β-reduction", "use a smaller term")


def _contracted(term: Term) -> Term | None:
    """The result of the redex at the root, if there is one."""
    match term:
        case Apply(Lambda() as function, argument):
            return instantiate(function.body, argument)
        case Apply(Graph(pairs), argument):
            return dict(pairs).get(argument)
        case Apply(Name(text), argument):
            return PType(text, (argument,))
        case Path(record, labels):
            value = project(record, labels)
            return None if value == term else value
    return None


def normalise(term: Term, meter: Meter | None = None) -> Term:
    while not term.is_normal:
        meter = meter or _meter()
        meter.spend(2)
        if not all(part.is_normal for part in term.parts):
            parts = []
            for part in term.parts:
                parts.append(normalise(part, meter))
            term = rebuilt(term, parts)
        contracted = _contracted(term)
        if contracted is None:
            break
        term = contracted
    return term


def _step(term: Term) -> Term | None:
    if term.is_normal:
        return None
    if (contracted := _contracted(term)) is not None:
        return contracted
    for position, part in enumerate(term.parts):
        if (stepped := _step(part)) is not None:
            return rebuilt(term, [*term.parts[:position], stepped, *term.parts[position + 1 :]])
    return None


def redex_of(term: Term) -> Term | None:
    """The part that the next step contracts."""
    if term.is_normal:
        return None
    if _contracted(term) is not None:
        return term
    return next(filter(None, map(redex_of, term.parts)), None)


class Derivation(Shown, tuple[Term, ...]):
    """A term, then the term after each β-step. It shows each redex between « and ».

    >>> term("(λx : Ind . smile(x))(kim)").steps()
        «(λx : Ind . smile(x))(kim)»
    →β  smile(kim)
    """

    _words: Mapping[Term, str] | None = MappingProxyType({})  # None if nothing is abbreviated

    def full(self) -> Derivation:
        """The same steps, shown with no abbreviation."""
        return with_words(self, None)


def with_words(steps: Derivation, words: Mapping[Term, str] | None) -> Derivation:
    made = Derivation(steps)
    made._words = words
    return made


def reduction_steps(term: Term) -> Derivation:
    """The term, then each result of contracting the leftmost, outermost redex."""
    steps, meter = [term], _meter()
    while (stepped := _step(steps[-1])) is not None:
        meter.spend(stepped.depth + 10)
        steps.append(stepped)
    return Derivation(steps)
