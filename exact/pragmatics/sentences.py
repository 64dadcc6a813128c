"""RSA over parsed sentences: a world is a TTR model, and a meaning is a probability in it."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from exact.budget import depth_guarded
from exact.errors import ExactError, UnknownNameError, listed, near_matches, quoted
from exact.fragment.language import Fragment, Question, readings
from exact.fragment.senses import senses
from exact.fragment.trees import Reading
from exact.fragment.words import keys_of
from exact.numbers.formula import ZERO
from exact.numbers.substitution import substitute
from exact.pragmatics.scenes import Degrees, Scene, Sentence
from exact.probability.model import Model
from exact.rsa.contexts import common_ground
from exact.rsa.latents import Latent
from exact.rsa.model import RSA
from exact.tables.table import Table
from exact.ttr.terms import Term

CONTENT_WORDS = "content words"


def _respelt(
    spellings: dict[tuple[str, ...], Any], fragment: Fragment | None, utterance: Any
) -> Any:
    if not isinstance(utterance, str):
        return utterance
    if (keys := keys_of(utterance)) in spellings:
        return spellings[keys]

    def meanings(said: str | Reading) -> list[Term]:
        return list(senses(readings(said, fragment) if isinstance(said, str) else said).values())

    with suppress(ExactError):
        own = meanings(utterance)
        alike = [said for words, said in spellings.items() if words and meanings(said) == own]
        return alike[0] if len(alike) == 1 else utterance
    return utterance


def _answer(answers: dict[Any, Any], bound: set[str], /, world: Any, **latents: Any) -> Any:
    """A latent stands for the symbol of its name, in the answers to a question too."""
    values = {name: latents[name] for name in bound & latents.keys()}
    return tuple(
        substitute(part, values)
        for part in answers[None if None in answers else latents["qud"]][world]
    )


class SentenceRSA(RSA):
    """An RSA model that knows its sentences however they are typed, and by their meanings."""

    def __init__(
        self, worlds: Any, said: Any, fragment: Fragment | None = None, **options: Any
    ) -> None:
        chosen = [one for one in said if isinstance(one, Reading)]
        texts = [keys_of(one.tree.words) for one in chosen]
        spellings: dict[tuple[str, ...], Any]
        spellings = {keys: one for keys, one in zip(texts, chosen) if texts.count(keys) == 1}
        spellings |= {keys_of(one): one for one in said if isinstance(one, str)}
        self._respell = functools.partial(_respelt, spellings, fragment)
        super().__init__(worlds, said, **options)


@depth_guarded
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
        The reading of an ambiguous one is a latent, called "reading".
    qud: a question, a sentence, a type or a list of them; a `Latent` of several, called "qud"; or
        a function or mapping, as for `RSA`.
    features: sentences or types that may have been observed; they give a common-ground prior.
    options: those of `RSA`. `utterance_prior="content words"` gives QGL's eq. 1.

    >>> worlds = worlds_from(["s : smile(kim)", "s : smile(sandy)"], "kim, sandy : Ind")
    >>> said = ["", "Kim smiles", "Kim smiles or Sandy smiles"]
    >>> sentence_rsa(worlds, said, qud="Who smiles?").listener("Kim smiles")["TF"]
    1/2
    """
    if isinstance(worlds, Model):
        raise ExactError("the worlds are one model", "pass model.worlds(), or worlds_from(...)")
    if isinstance(worlds, Mapping) and not any(isinstance(key, Model) for key in worlds):
        models, worlds = dict(worlds), list(worlds)
    else:
        worlds = worlds if isinstance(worlds, Mapping) else listed(worlds, "worlds")
        models = {world: world for world in worlds}
    scene = Scene(models, fragment)
    labelled = _labelled(sentences)
    if not isinstance(given := options.pop("latents", None) or {}, Mapping):
        raise ExactError("latents is not a dict", "pass {name: values or weights}")
    latents = dict(given)
    degrees = {label: scene.degrees(said) for label, said in labelled.items()}
    meanings = _meanings(degrees, list(models), latents)
    qud = _qud(qud, scene, latents)
    if features is not None:
        functions = [scene.answers(feature).__getitem__ for feature in listed(features, "features")]
        options["contexts"] = common_ground(list(models), functions, observe, noise)
    if options.get("utterance_prior") == CONTENT_WORDS:
        options["utterance_prior"] = {
            label: scene.brevity(said) for label, said in labelled.items()
        }
    return SentenceRSA(worlds, **meanings, qud=qud, latents=latents, fragment=fragment, **options)


def _labelled(sentences: Any) -> dict[Any, Sentence]:
    if isinstance(sentences, str):
        raise ExactError("the sentences are one string", "pass a list of sentences")
    labels = listed(sentences, "sentences")
    said = list(sentences.values()) if isinstance(sentences, Mapping) else labels
    for one in said:
        if not isinstance(one, Sentence):
            hint = "pass a sentence, a reading or a type"
            raise ExactError(f"{quoted(one)} cannot be said", hint)
    return dict(zip(labels, said))


def _meanings(
    degrees: dict[Any, dict[str, Degrees]], worlds: list[Any], latents: dict[str, Any]
) -> dict[str, Any]:
    """The utterances and their meanings. Each ambiguous one adds a latent of its own."""
    ambiguous = [label for label, found in degrees.items() if len(found) > 1]
    plain = {label: next(iter(found.values())) for label, found in degrees.items()}
    if not ambiguous:
        return {"said": plain}
    names = ["reading" + str(number) * (len(ambiguous) > 1) for number in range(len(ambiguous))]
    for name in latents.keys() - {*names}:
        if re.fullmatch(r"readings?\d*", str(name)):
            theirs = (f"{name} for {quoted(label)}" for name, label in zip(names, ambiguous))
            raise UnknownNameError(f"no sentence has the latent {name}", f"use {', '.join(theirs)}")
    for label in ambiguous:
        plain[label] = dict.fromkeys(worlds, ZERO)
    table = Table([list(row.values()) for row in plain.values()], utterance=[*plain], world=worlds)
    for name, label in zip(names, ambiguous):
        found = degrees[label]
        values = _values(latents.setdefault(name, list(found)), name)
        for value in values:
            if value not in found:
                message = f"{quoted(label)} has no reading {quoted(value)}"
                raise UnknownNameError(message, near_matches(None, found))
        rows = Table([list(found[v].values()) for v in values], **{name: values}, world=worlds)
        table += Table([one == label for one in plain], utterance=[*plain]) * rows
    return {"said": list(plain), "meaning": table}


def _values(latent: Any, name: str) -> list[Any]:
    return listed(latent.values if isinstance(latent, Latent) else latent, f"the latent {name}")


def _qud(qud: Any, scene: Scene, latents: dict[str, Any]) -> Any:
    """From a world to its answer. Several questions add a latent."""
    if isinstance(qud, Latent):
        if latents.setdefault("qud", qud) is not qud:
            raise ExactError("there are two latents called qud", "rename the one in latents=")
        answers = {question: scene.answers(question) for question in _values(qud, "qud")}
    elif isinstance(qud, str | Term | Reading | Question | list | tuple):
        answers = {None: scene.answers(qud)}
    elif isinstance(qud, Mapping) and any(str(key).endswith("?") for key in qud):
        raise ExactError("the qud is a dict of questions", "to weigh them, pass Latent({...})")
    else:
        return qud
    parts = {part for each in answers.values() for answer in each.values() for part in answer}
    bound = {str(symbol) for part in parts for symbol in part.free_symbols} & latents.keys()
    return (
        functools.partial(_answer, answers, bound)
        if bound or None not in answers
        else answers[None]
    )
