"""The commands that take a sentence or a type: `parse`, `p`, `entails` and `count`."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

import exact
from exact.cli.inputs import fragment_of, model_of, query_of
from exact.cli.reports import Report, count_data, equation, number_data
from exact.errors import UndefinedError
from exact.probability.model import compiled


def parse(options: Namespace) -> Report:
    sentence = " ".join(options.sentence)
    found = fragment_of(options).readings(sentence, options.category)
    shown = found[: max(1, options.readings)]
    items: list[Any] = [found.counted()]
    for number, reading in enumerate(shown):
        heading = f"Reading {number}: {reading.label}"
        items += [
            "\n" + heading,
            "\nTree",
            reading.tree,
            "\nSteps",
            reading.steps.full() if options.full else reading.steps,
            "\nType",
            reading.type,
        ]

    def data() -> dict[str, Any]:
        described = [
            {
                "label": one.label,
                "tree": str(one.tree),
                "term": str(one.term),
                "steps": list(map(str, one.steps)),
                "type": str(one.type),
            }
            for one in shown
        ]
        return {"sentence": sentence, "count": count_data(found.size), "readings": described}

    if options.format == "forest":
        items = [reading.tree.forest() for reading in shown]
    note = "there are more readings; see them with --readings N" * found.reaches(len(shown))
    return Report(items, data, note=note)


def p(options: Namespace) -> Report:
    if options.query.lower().endswith(".ttr") and not options.model.lower().endswith(".ttr"):
        options.query, options.model = options.model, options.query
    model, fragment = model_of(options.model), fragment_of(options)
    chosen = iter(options.reading)
    query = query_of(options.query, fragment, compiled(model).question, chosen)
    given = [
        query_of(text, fragment, compiled(model).question, chosen) for text in options.given
    ] or None
    value = model.p(query, given)
    items: list[Any] = [exact.explain(model, query, given) if options.explain else equation(value)]
    typeset, note = None, (model.why_zero(query) or "") if value == 0 else ""
    if options.printed:
        try:
            typeset = None if given else exact.printed.probability(model, query)
            note = note if typeset else "no typeset formula differs from the default for this query"
        except UndefinedError as error:
            note = error.message
    items += [equation(typeset[1], f"as typeset ({typeset[0]}):")] if typeset else []

    def data() -> dict[str, Any]:
        extra = (
            {"printed": typeset and {"reading": typeset[0], **number_data(typeset[1])}}
            if options.printed
            else {}
        )
        explanation = {"explanation": repr(items[0])} if options.explain else {}
        return {
            **explanation,
            "query": options.query,
            "given": options.given,
            **number_data(value),
            **extra,
        }

    return Report(items, data, note=note)


def entails(options: Namespace) -> Report:
    verdict = exact.entails(
        options.premise,
        options.conclusion,
        fragment_of(options),
        postulates=model_of(options.postulates) if options.postulates else (),
        first_readings=options.first_readings,
        seconds=options.seconds,
    )
    data = {
        "premises": options.premise,
        "conclusion": options.conclusion,
        "status": verdict.status,
        "method": verdict.method,
        "reason": verdict.reason,
        "countermodel": None if verdict.countermodel is None else str(verdict.countermodel),
    }
    return Report([verdict], lambda: data)


def count(options: Namespace) -> Report:
    history, fragment = exact.History.load(options.history), fragment_of(options)
    chosen = iter(options.reading)
    query = query_of(options.query, fragment, history.count, chosen)
    values = {"count": history.count(query), "prior": history.prior(query)}
    if options.given is not None:
        given = query_of(options.given, fragment, history.count, chosen)
        values["conditional"] = history.conditional(query, given=given)
    return Report(
        [equation(value, name) for name, value in values.items()],
        lambda: {name: number_data(value) for name, value in values.items()},
    )
