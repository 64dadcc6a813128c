"""QGL's model for other triggers. Only the sentences differ; nothing marks a presupposition.

A world settles the content that might project, what else the trigger says, and under *if* the
consequent. Worlds are equally likely, so before anything is said the content has probability 1/2.
"""

from __future__ import annotations

from typing import NamedTuple

import sympy as sp
from exact.proofs.scenario import ALPHA, PAPER

from exact import Fragment, sentence_rsa, worlds_from

HALF = sp.Rational(1, 2)
BASE = "john, kim : Ind \n past, now : Time"
CONSEQUENT, CONSEQUENT_DENIED = "Kim laughs", "Kim does not laugh"


class Paradigm(NamedTuple):
    judgements: list[str]  # the content, and then the rest
    sentences: dict[str, tuple[str, str]]  # each beside its denial


ATTITUDES = Paradigm(
    ["s : smile(kim)", "s : believe_that(john, [e : smile(kim)])"],
    {
        "content": ("Kim smiles", "Kim does not smile"),
        "rest": ("John thinks that Kim smiles", "John does not think that Kim smiles"),
        "trigger": ("John knows that Kim smiles", "John does not know that Kim smiles"),
    },
)
REPETITION = Paradigm(
    ["s : smoke(john, past)", "s : smoke(john, now)"],
    {
        "content": ("John smoked", "John did not smoke"),
        "rest": ("John smokes", "John does not smoke"),
        "trigger": ("John smokes again", "John does not smoke again"),
    },
)


def belief_in_content(
    paradigm: Paradigm, heard: str, operator: str, qud: str, **settings: object
) -> sp.Expr:
    """P(content) after the sentence `heard`, under the `operator` "not" or "if".

    The `qud` asks whether one of the sentences is true; under *if*, also whether the consequent is.
    """
    judgements, pairs = paradigm.judgements, list(paradigm.sentences.values())
    questions = [paradigm.sentences[qud][0]] if qud != "max" else [pairs[0][0], pairs[1][0]]
    features, said = [pairs[0][0], pairs[1][0]], ["", *(one for pair in pairs for one in pair)]
    utterance = paradigm.sentences[heard][1]
    if operator == "if":
        judgements, features = [*judgements, "s : laugh(kim)"], [*features, CONSEQUENT]
        said += [CONSEQUENT, CONSEQUENT_DENIED, *(f"if {one}, {CONSEQUENT}" for one in said[1:])]
        utterance = f"if {paradigm.sentences[heard][0]}, {CONSEQUENT}"
        questions = [*questions, CONSEQUENT]
    model = sentence_rsa(
        worlds_from(judgements, BASE),
        said,
        fragment=Fragment.wide(),
        qud=questions,
        features=features,
        utterance_prior="content words",
        **{"alpha": ALPHA, **PAPER, **settings},
    )
    return model.listener(utterance).marginal(lambda world: world[0])["T"]
