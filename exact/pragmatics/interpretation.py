"""The interpretations of CDLL §3, all from the one lexicon."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from exact.budget import depth_guarded
from exact.errors import ExactError, ParseError, UnknownNameError, quoted
from exact.fragment.language import Fragment, chosen
from exact.probability.judgements import Judgement, Proposition
from exact.probability.model import Model
from exact.shown import Shown
from exact.ttr.operations import as_term
from exact.ttr.signature import Signature
from exact.ttr.terms import PPTY, Lambda, Name, Path, Record, Term, TermLike


@dataclass(frozen=True, repr=False)
class Interpretation(Shown):
    """A phrase's meaning as a function. Call it on categorical arguments until it is a sentence's.

    An argument is a term, its notation, or English. An individual `a` will do for `[x = a]`.
    """

    term: Lambda
    model: Model | None
    situation: TermLike | None
    fragment: Fragment

    def __call__(self, *arguments: TermLike) -> Any:
        term: Term = self.term
        for argument in arguments:
            term = term(self._argument(argument, term.domain if isinstance(term, Lambda) else None))
        return _finished(term, self.model, self.situation, self.fragment)

    def _argument(self, argument: TermLike, domain: Term | None) -> Term:
        if isinstance(argument, str):
            fitting = [name for name, kind in self.fragment.categories.items() if kind == domain]
            english = _first_meaning(argument, fitting, self.fragment)
            argument = english if isinstance(english, Term) else self.fragment.term(argument)
        if isinstance(argument, Name | Path) and domain == PPTY.domain:
            return Record((("x", argument),))
        return argument


def _first_meaning(
    phrase: str, categories: list[str], fragment: Fragment
) -> Term | ExactError | None:
    """The meaning in the first category that fits, or else the first complaint."""
    complaint = None
    for category in categories:
        try:
            return fragment.meaning(phrase, category)
        except (ParseError, UnknownNameError) as error:
            complaint = complaint or error
    return complaint


def _finished(
    term: Term, model: Model | None, situation: TermLike | None, fragment: Fragment
) -> Any:
    if isinstance(term, Lambda) and (model is not None or situation is not None):
        return Interpretation(term, model, situation, fragment)
    if situation is None:
        return term if model is None else model.p(term)
    sit = as_term(situation, Signature(), role="object")
    return Proposition(sit, term, None if model is None else model.p(Judgement(sit, term)))


@depth_guarded
def interpret(
    phrase: str,
    model: Model | None = None,
    situation: TermLike | None = None,
    *,
    fragment: Fragment | None = None,
    category: str | None = None,
) -> Any:
    """Interpret a sentence or any other phrase.

    Alone it gives the categorical meaning ⟦α⟧; with a model, the probability ⟦α⟧p; with a
    situation, the Austinian proposition; with both, the probabilistic one, whose `prob` is
    p(s : ⟦α⟧). A phrase that is not a sentence gives a function to the same.

    >>> interpret("Kim smiles", Model({"s : smile(kim)": 0.7}, individuals=["kim"]))
    7/10
    """
    if model is not None and not isinstance(model, Model):
        raise ExactError(f"{quoted(model)} is not a model", "make one with Model.parse(text)")
    language = chosen(fragment)
    found = _first_meaning(phrase, [category] if category else list(language.categories), language)
    if not isinstance(found, Term):
        raise found or ParseError("this fragment has no categories", "declare some")
    return _finished(found, model, situation, language)
