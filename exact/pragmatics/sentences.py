"""RSA over parsed sentences: a world is a TTR model, and a meaning is a probability in it."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import sympy as sp
from flint import fmpq

from exact.budget import require
from exact.errors import ExactError, ModelError, quoted
from exact.fragment.language import Fragment, chosen, meaning
from exact.fragment.words import keys_of
from exact.numbers.bridge import result
from exact.numbers.formula import ONE, Number
from exact.numbers.substitution import substitute
from exact.probability.model import Model
from exact.probability.models.vocabulary import pooled
from exact.rsa.contexts import common_ground
from exact.rsa.model import RSA
from exact.text import is_notation
from exact.ttr.terms import Term

CONTENT_WORDS = "content words"


def worlds_from(
    judgements: Iterable[Any], base: Model | str = "", *, true: object = 1, false: object = 0
) -> dict[str, Model]:
    """A world for each way to settle some open judgements, named "TT", "TF", ... in their order.

    `base` is what all worlds share. A judgement gets the probability `true` where it holds and
    `false` where it does not, so that perception can be uncertain.
    """
    listed = [judgements] if isinstance(judgements, str) else list(judgements)
    require(
        "combinations",
        2 ** len(listed) * len(listed),
        "the list of worlds",
        "leave fewer judgements open",
    )
    start = base if isinstance(base, Model) else Model.parse(base)
    # A mark for each judgement: one that is lost was overwritten by another way to write the same.
    marked, marks = start, [sp.Dummy() for _ in listed]
    for judgement, mark in zip(listed, marks):
        marked = marked.revised({judgement: mark})
    for judgement, mark in zip(listed, marks):
        if mark not in marked.free_symbols:
            raise ModelError(f"the judgement {quoted(judgement)} is listed twice", "list each once")
    return {
        "".join(letters): start.revised(
            {j: true if letter == "T" else false for j, letter in zip(listed, letters)}
        )
        for letters in itertools.product("TF", repeat=len(listed))
    }


class Scene:
    """Some worlds with their vocabulary pooled, in which sentences can be evaluated."""

    def __init__(self, worlds: Mapping[Any, Model], fragment: Fragment | None) -> None:
        for world in worlds.values():
            if not isinstance(world, Model):
                raise ExactError(
                    f"the world {quoted(world)} is not a Model",
                    "make worlds with worlds_from or Model",
                )
        self._worlds, self._fragment = worlds, chosen(fragment)
        self._signature = pooled(model.signature for model in worlds.values())

    def degrees(self, sentence: str | Term) -> dict[Any, Number]:
        """The probability of a sentence or type in each world. Silence is true everywhere."""
        if isinstance(sentence, str) and not keys_of(sentence):
            return dict.fromkeys(self._worlds, ONE)
        return self._probabilities(
            self._fragment.meaning(sentence) if isinstance(sentence, str) else sentence
        )

    def _probabilities(self, query: object) -> dict[Any, Number]:
        return {
            name: model.weight(model.question(query, None, self._signature))
            for name, model in self._worlds.items()
        }

    def answers(self, questions: Any) -> dict[Any, tuple[sp.Expr, ...]]:
        """Each world's answer to a question, given as a sentence, a type or a list of them."""
        columns = []
        for question in questions if isinstance(questions, list | tuple) else [questions]:
            is_query = isinstance(question, str) and is_notation(question)
            columns.append(self._probabilities(question) if is_query else self.degrees(question))
        return {name: tuple(result(column[name]) for column in columns) for name in self._worlds}

    def brevity(self, sentence: str | Term) -> fmpq:
        """Pr(u) ∝ 2^−(content words) (QGL eq. 1, reading Q1)."""
        if not isinstance(sentence, str):
            raise ExactError(
                f"the type {quoted(sentence)} has no words to count",
                "give utterance_prior as a dict",
            )
        return fmpq(
            1,
            2 ** (self._fragment.reading(sentence).tree.content_words if keys_of(sentence) else 0),
        )


def _respelt(
    spellings: dict[tuple[str, ...], str], fragment: Fragment | None, utterance: Any
) -> Any:
    if not isinstance(utterance, str):
        return utterance
    if (keys := keys_of(utterance)) in spellings:
        return spellings[keys]
    with suppress(ExactError):
        kind = meaning(utterance, fragment)
        alike = [
            said for words, said in spellings.items() if words and meaning(said, fragment) == kind
        ]
        return alike[0] if len(alike) == 1 else utterance
    return utterance


def _answer_with(answers: dict[Any, Any], bound: set[str], /, world: Any, **latents: Any) -> Any:
    """A latent stands for the symbol of its name, in the answers to a question too."""
    values = {name: latents[name] for name in bound & latents.keys()}
    return tuple(substitute(part, values) for part in answers[world])


class SentenceRSA(RSA):
    """An RSA model that knows its sentences however they are typed, and by their meanings."""

    def __init__(
        self, worlds: Any, meanings: Any, fragment: Fragment | None = None, **options: Any
    ) -> None:
        spellings = {keys_of(said): said for said in meanings if isinstance(said, str)}
        self._respell = functools.partial(_respelt, spellings, fragment)
        super().__init__(worlds, meanings, **options)


def sentence_rsa(
    worlds: Iterable[Any],
    sentences: Iterable[Any],
    *,
    fragment: Fragment | None = None,
    qud: Any = None,
    features: Iterable[Any] | None = None,
    observe: object = 0.4,
    noise: object = 0.05,
    **options: Any,
) -> RSA:
    """An RSA model whose worlds are TTR models and whose utterances are sentences.

    worlds: a mapping from names to models, a list of models, or a mapping from models to weights.
    sentences: a list, where "" is silence; or a mapping from labels to sentences or types.
    qud: a sentence, a type or a list of them; or a function or mapping, as for `RSA`.
    features: sentences or types that may have been observed; they give a common-ground prior.
    options: those of `RSA`. `utterance_prior="content words"` gives QGL's eq. 1.
    """
    if isinstance(worlds, Mapping) and not any(isinstance(key, Model) for key in worlds):
        models, worlds = dict(worlds), list(worlds)
    else:
        worlds = worlds if isinstance(worlds, Mapping) else list(worlds)
        models = {world: world for world in worlds}
    if isinstance(sentences, str):
        raise ExactError("the sentences are one string", "pass a list of sentences")
    scene = Scene(models, fragment)
    labelled = (
        dict(sentences) if isinstance(sentences, Mapping) else {said: said for said in sentences}
    )
    if isinstance(qud, str | Term | list | tuple):
        qud = scene.answers(qud)
        names = {str(s) for answer in qud.values() for part in answer for s in part.free_symbols}
        if bound := names & {*(options.get("latents") or ())}:
            qud = functools.partial(_answer_with, qud, bound)
    if features is not None:
        functions = [scene.answers(feature).__getitem__ for feature in features]
        options["contexts"] = common_ground(list(models), functions, observe, noise)
    if options.get("utterance_prior") == CONTENT_WORDS:
        options["utterance_prior"] = {
            label: scene.brevity(said) for label, said in labelled.items()
        }
    return SentenceRSA(
        worlds,
        {label: scene.degrees(said) for label, said in labelled.items()},
        qud=qud,
        fragment=fragment,
        **options,
    )
