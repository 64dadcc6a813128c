"""Why: how a probability arose from a model's judgements, and why a listener prefers a world."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from exact.budget import depth_guarded
from exact.display.derivations import brief
from exact.display.pages import Indented, Page, decimal_text, page
from exact.display.preferences import preference
from exact.errors import ExactError, UndefinedError, quoted
from exact.numbers.bridge import result
from exact.numbers.formula import Number
from exact.probability.answering import Work
from exact.probability.events.circuit import TRUE, Count, Event, Leaf
from exact.probability.judgements import judgements_in
from exact.probability.model import Model, compiled
from exact.probability.models.statements import heading, lines_of
from exact.probability.queries import Question
from exact.shown import Shown
from exact.tables.distribution import Distribution
from exact.ttr.notation.printing import inline

_MOST_PARTS, _MOST_LEVELS = 5, 3


@dataclass(frozen=True, repr=False)
class Explanation(Shown):
    _page: Page


@page.register
def _explanation(explanation: Explanation) -> Page:
    return explanation._page


@depth_guarded
def explain(subject: Model | Distribution, query: Any = None, given: Any = None) -> Explanation:
    """`explain(model, query)` for a probability; `explain(posterior)` for an RSA listener.

    >>> explain(Model({"a : A": 0.5, "b : A": 0.2}), "A")
    p(A)  =  0.6000  3/5
    at least one of these 2, independent
      a : A                               0.5000  1/2
      b : A                               0.2000  1/5
    """
    if isinstance(subject, Model) and query is not None:
        return Explanation(_probability(subject, query, given))
    if reasons := preference(subject):
        return Explanation(reasons)
    hint = (
        "write explain(model, query), or explain(rsa.listener(utterance)) before taking a marginal"
    )
    raise ExactError(f"cannot explain this {type(subject).__name__}", hint)


def _cells(value: Number) -> list[Any]:
    return [decimal_text(value), result(value)]


def _heading(question: Question) -> str:
    text = str(question)
    for judgement in judgements_in([*question.asked, *question.given]):
        text = text.replace(str(judgement.type), inline(brief(judgement.type)))
    return quoted(text, 150)[1:-1]


def _probability(model: Model, query: Any, given: Any) -> Page:
    question = compiled(model).question(query, given)
    blocks: list[Any] = [[[_heading(question), "=", *_cells(compiled(model).weight(question))]]]
    if note := model.why_zero(query):
        return Page([*blocks, note])
    notes = list(
        {note: None for side in question for claim in side for note in compiled(model).notes(claim)}
    )
    work = compiled(model).work()
    circuit = work.grounder.circuit
    try:
        asked, condition = (circuit.all_of(map(work.grounder.event, side)) for side in question)
    except UndefinedError:
        return Page([*blocks, "The cases depend on the threshold; give it a value to see one."])

    def rows(event: Event) -> list[list[Any]]:
        if notes and abs(event) == TRUE:
            return [["settled for the reason below", *_cells(work.weigher.weight(event))]]
        return list(_event_rows(work, event))

    if question.given:
        both = circuit.all_of([asked, condition])
        blocks += ["It is the probability of both,", rows(both), "over that of the condition,"]
    rules = compiled(model).postulates_about(question)[:_MOST_PARTS]
    cited = [f"Under the rule {quoted(rule, 150)}{lines_of(rule)}." for rule in rules]
    parts = rows(condition if question.given else asked)
    if not question.given:
        parts[0][1:] = "", ""  # its value is the answer, which the heading has
    return Page([*blocks, parts, *notes, *cited])


def _event_rows(work: Work, event: Event, depth: int = 0) -> Iterator[list[Any]]:
    circuit, cells = work.grounder.circuit, _cells(work.weigher.weight(event))
    node, parts = circuit.nodes[abs(event)], list(circuit.parts[abs(event)])
    if abs(event) == TRUE:
        text = (
            "the certain judgements settle it"
            if event > 0
            else "no listed judgements can make it true"
        )
    elif isinstance(node, Leaf):
        table = node.variable.tables[node.position]
        text = (
            f"{'not ' * (event < 0)}{quoted(heading(table.key), 80)[1:-1]}{lines_of(*table.rows)}"
        )
        if table.key in work.grounder.network.constraints.breaches:
            text += ", where the rules leave it open"
        elif table.key in work.grounder.network.entailed:
            text += ", given what it entails"
        if parents := {work.grounder.network.slots[key][0]: None for key in table.parents}:
            names = [
                "the group of " * (len(parent.tables) > 1) + heading(parent.tables[0].key)
                for parent in parents
            ]
            text += f", which depends on {', '.join(names[:3])}{', ...' * (len(names) > 3)}"
    elif isinstance(node, Count):
        text = (
            f"the count over {len(node.pairs)} individuals {'fits' if event > 0 else 'fails'}, from"
        )
    else:
        # Not all of them is at least one of their failings.
        parts = parts if event > 0 else [-part for part in parts]
        kind = "independent" if work.weigher.are_independent(event) else "which share judgements"
        text = f"{'all' if event > 0 else 'at least one'} of these {len(parts)}, {kind}"
    yield [Indented(depth, text), *cells]
    shown = parts[:_MOST_PARTS] if depth < _MOST_LEVELS else []
    for part in shown:
        yield from _event_rows(work, part, depth + 1)
    if len(parts) > len(shown):
        yield [Indented(depth + 1, "..."), "", ""]
