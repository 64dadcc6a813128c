"""What each object shows, whatever the medium: a page of lines and tables."""

from __future__ import annotations

import functools
import itertools
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import sympy as sp

from exact.display.derivations import marked
from exact.display.labels import label
from exact.errors import UndefinedError
from exact.fragment.language import Fragment
from exact.fragment.trees import Reading, Readings, Tree
from exact.learning.classifier import BayesClassifier
from exact.learning.history import History, ledger_of
from exact.numbers.formula import (
    Formula,
    Number,
    symbols_in,
)
from exact.numbers.results.long_numbers import bounded_text
from exact.numbers.signs import TINIEST, decimals, glimpse
from exact.pragmatics.interpretation import Interpretation
from exact.probability.judgements import Proposition
from exact.probability.model import Model, compiled
from exact.probability.models.writing import model_lines
from exact.rsa.model import RSA
from exact.ttr.notation.printing import Layout, Rows, Word, layout
from exact.ttr.reduction import Derivation, redex_of
from exact.ttr.terms import Term

MOST_ROWS = 30


class Bar(NamedTuple):
    share: float  # for drawing only


class Indented(NamedTuple):
    depth: int
    text: str


class Inline(NamedTuple):
    """A term on one line, without tables."""

    term: Term


class Step(NamedTuple):
    """A line of a derivation."""

    term: Term
    words: Mapping[Term, str] | None

    def layout(self) -> Layout:
        return marked(self.term, redex_of(self.term), self.words)


class Whole(NamedTuple):
    """A formula that gets as many lines as it needs."""

    expr: sp.Expr


class Page(NamedTuple):
    """Each block is a line of text, or a table: a list of rows of cells."""

    blocks: list[str | list[list[Any]]]


def decimal_text(value: Number) -> str:
    """Four places; or two significant digits for what would otherwise look like 0."""
    if symbols_in(value):
        return ""
    try:
        is_deferred = isinstance(value, Formula) and value.lazy
        number = glimpse(value) if is_deferred else decimals([value], 20)[0]
    except UndefinedError:
        return ""
    if number is None:
        return "≈ 0"
    if number.copy_abs() == TINIEST:
        return bounded_text(number)
    return f"{number:.1e}" if number and not 5e-5 <= number.copy_abs() < 1e9 else f"{number:.4f}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def more(total: int, shown: int, what: str) -> list[str]:
    return [f"... and {total - shown:,} more {what}"] if total > shown else []


@functools.singledispatch
def page(value: object) -> Page:
    return value if isinstance(value, Page) else Page([[[value]]])


@page.register
def _derivation(steps: Derivation) -> Page:
    def row(number: int) -> list[Any]:
        return ["→β" if number else "", Step(steps[number], steps._words)]

    if len(steps) <= MOST_ROWS:
        return Page([list(map(row, range(len(steps))))])
    return Page([[*map(row, range(MOST_ROWS - 1)), ["...", ""], row(len(steps) - 1)]])


def _tree_rows(root: Tree) -> Iterator[list[Any]]:
    stack: list[tuple[Tree | str, int]] = [(root, 0)]
    while stack:
        tree, depth = stack.pop()
        if isinstance(tree, str):
            yield [Indented(depth, f'"{tree}"'), ""]
            continue
        names, meaning = [tree.category], tree.meaning
        while (
            len(tree.children) == 1
            and isinstance(only := tree.children[0], Tree)
            and only.term == tree.term
        ):
            tree = only
            names.append(tree.category)
        is_word = all(isinstance(child, str) for child in tree.children)
        yield [Indented(depth, " ".join(names) + f' "{tree.words}"' * is_word), Inline(meaning)]
        stack += [] if is_word else [(child, depth + 1) for child in reversed(tree.children)]


@page.register
def _tree(tree: Tree) -> Page:
    rows = list(itertools.islice(_tree_rows(tree), 2 * MOST_ROWS + 1))
    return Page([rows[: 2 * MOST_ROWS], *["..."] * (len(rows) > 2 * MOST_ROWS)])


@page.register
def _reading(reading: Reading) -> Page:
    return Page([reading.label, [[reading.type]]])


@page.register
def _readings(readings: Readings) -> Page:
    rows = [[str(number), reading.label] for number, reading in enumerate(readings[:10])]
    heading = readings.counted()
    if heading.startswith("more"):
        return Page([heading, rows, "..."])
    return Page([heading, rows, *more(readings.size, len(rows), "readings")])


@page.register
def _fragment(fragment: Fragment) -> Page:
    rows = [row for name, words in fragment.words.items() for row in _listed(name, words)]
    return Page(["A fragment with these words:", rows])


@page.register
def _proposition(proposition: Proposition) -> Page:
    rows = [
        ([Word("sit")], "=", layout(proposition.sit)),
        ([Word("sit-type")], "=", layout(proposition.sit_type)),
    ]
    if proposition.prob is not None:
        rows.append(([Word("prob")], "=", [proposition.prob]))
    return Page([[[Rows(rows)]]])  # type: ignore[arg-type]


@page.register
def _interpretation(function: Interpretation) -> Page:
    kind = "probabilities" if function.situation is None else "propositions"
    return Page([f"A function to {kind}, from", [[function.term]]])


@page.register
def _model(model: Model) -> Page:
    lines = list(itertools.islice(model_lines(compiled(model).contents), MOST_ROWS + 1))
    shown = [line if len(line) <= 200 else line[:200] + " ..." for line in lines[:MOST_ROWS]]
    return Page([*(shown or ["An empty model"]), *["..."] * (len(lines) > MOST_ROWS)])


@page.register
def _history(history: History) -> Page:
    rows = [[Inline(row.sit), Inline(row.sit_type), row.prob] for row in history[:MOST_ROWS]]
    heading = (
        f"A history of {_counted(len(history), 'judgement')} about "
        f"{_counted(int(history.total()), 'situation')}"
    )
    if gaps := len(ledger_of(history).gaps):
        heading += f", and {gaps:,} unobserved"
    return Page([heading, rows, *more(len(history), len(rows), "judgements")])


@page.register
def _classifier(classifier: BayesClassifier) -> Page:
    groups = (getattr(item, "conclusions", item) for item in classifier.evidence)
    evidence = [" / ".join(map(str, group)) for group in groups]
    rows = [*_listed("conclusions", classifier.conclusions), *_listed("evidence", evidence)]
    return Page([f"A Bayes classifier over {len(classifier.history):,} judgements", rows])


def _listed(heading: str, values: Sequence[Any]) -> list[list[Any]]:
    text = ", ".join(map(label, values[:13])) + f", ... ({len(values):,} in all)" * (
        len(values) > 13
    )
    return [["" if at else heading, line] for at, line in enumerate(textwrap.wrap(text, 70))]


@page.register
def _rsa(model: RSA) -> Page:
    rows = [*_listed("worlds", model.worlds), *_listed("utterances", model.utterances)]
    rows += [["context sets", f"{len(model.contexts):,}"]] if model.contexts else []
    rows += [[f"latent {name}", role] for name, role in model.latents.items()]
    return Page(["An RSA model", rows])
