"""What sentences and questions come to in each of some worlds."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import sympy as sp
from flint import fmpq

from exact.errors import ExactError, ParseError, UnknownNameError, quoted
from exact.fragment.language import Fragment, Question, chosen
from exact.fragment.senses import senses
from exact.fragment.trees import Reading, Readings
from exact.fragment.words import keys_of
from exact.numbers.bridge import result
from exact.numbers.formula import ONE, Number, total
from exact.probability.judgements import Judgement
from exact.probability.model import Model, compiled
from exact.probability.models.names import pooled
from exact.text import is_notation
from exact.ttr.properties import said_of
from exact.ttr.terms import IND, Name, Term

Degrees = dict[Any, Number]
Sentence = str | Term | Reading | Readings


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
        self._signature = pooled(compiled(model).vocabulary.signature for model in worlds.values())

    def degrees(self, sentence: Sentence) -> dict[str, Degrees]:
        """For each reading, its probability in each world. Silence is true everywhere."""
        if isinstance(sentence, str) and not keys_of(sentence):
            return {"": dict.fromkeys(self._worlds, ONE)}
        found = self._fragment.readings(sentence) if isinstance(sentence, str) else sentence
        kinds = senses(found) if isinstance(found, Reading | Readings) else {"": found}
        return {label: self._probabilities(kind) for label, kind in kinds.items()}

    def _probabilities(self, query: object) -> Degrees:
        return {
            name: compiled(model).weight(compiled(model).question(query, None, self._signature))
            for name, model in self._worlds.items()
        }

    def answers(self, questions: Any) -> dict[Any, tuple[sp.Expr, ...]]:
        """Each world's answer to a question, a sentence or a type; or to a list of them at once."""
        asked = questions if isinstance(questions, list | tuple) else [questions]
        columns = [column for question in asked for column in self._columns(question)]
        return {name: tuple(result(column[name]) for column in columns) for name in self._worlds}

    def _columns(self, question: object) -> list[Degrees]:
        if isinstance(question, str) and not is_notation(question):
            if not keys_of(question):
                return []
            question = self._read(question)
        if not isinstance(asked := question, Question):
            return [self._probabilities(asked.type if isinstance(asked, Reading) else asked)]
        if asked.kind == "polar":
            return [self._probabilities(asked.term)]
        individuals = [Name(name) for name, types in self._signature.names.items() if IND in types]
        each = [
            self._probabilities([Judgement(one, IND), said_of(asked.term, one)])
            for one in individuals
        ]
        if asked.kind == "wh":
            return each
        return [{name: total(column[name] for column in each) for name in self._worlds}]

    def _read(self, question: str) -> Question:
        """A statement stands for the question whether it is true."""
        try:
            return Question("polar", self._fragment.meaning(question))
        except (ParseError, UnknownNameError) as complaint:
            try:
                return self._fragment.question(question)
            except (ParseError, UnknownNameError) as error:
                raise max(complaint, error, key=lambda one: one.column or 0) from None

    def brevity(self, sentence: Sentence) -> fmpq:
        """Pr(u) ∝ 2^−(content words) (QGL eq. 1, reading Q1)."""
        if isinstance(sentence, str):
            if not keys_of(sentence):
                return fmpq(1)
            sentence = self._fragment.readings(sentence)
        if not isinstance(sentence, Reading | Readings):
            raise ExactError(
                f"the type {quoted(sentence)} has no words to count",
                "give utterance_prior as a dict",
            )
        reading = sentence if isinstance(sentence, Reading) else sentence[0]
        return fmpq(1, 2**reading.tree.content_words)
