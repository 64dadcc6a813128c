"""The commands themselves."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable
from importlib import import_module
from typing import Any

import sympy as sp

from exact import printed
from exact.cli.reports import Report, count_data, number_data
from exact.display import explain
from exact.display.figures import draw_figures
from exact.display.labels import label
from exact.display.pages import Page, decimal_text
from exact.errors import ExactError, ParseError, UndefinedError, UnknownNameError
from exact.fragment.language import Fragment, readings
from exact.numbers.bridge import to_number
from exact.numbers.substitution import digits
from exact.pragmatics.projection import HEARD, smoking
from exact.pragmatics.sentences import is_notation
from exact.probability.model import Model
from exact.prover.certificates import Certificate
from exact.text import decoded, read_file

_PAPER_MODEL = {"s1 : smile(kim)": "0.7", "s2 : smile(kim)": "0.3", "s3 : smile(kim)": "0.4"}


def _equation(value: sp.Expr, name: str = "") -> Page:
    """A value beside its decimal, with ≈ where that is rounded."""
    cells: list[Any] = [name, value]
    if (text := decimal_text(to_number(value))) and not value.is_Integer:
        is_exact = to_number(text) == to_number(value)
        cells += ["=", text.rstrip("0")] if is_exact and "e" not in text else ["≈", text]
    return Page([[cells]])


def demo(options: Namespace) -> Report:
    reading = readings("a boy smiles")[0]
    model = Model(_PAPER_MODEL, individuals=["kim"])
    value = model.p(kind := readings("Kim smiles")[0].type)
    numeric = smoking().listener(HEARD).marginal("world")
    symbolic = (
        smoking(*sp.symbols("alpha theta epsilon", positive=True)).listener(HEARD).marginal("world")
    )
    return Report(
        [
            '1. From "a boy smiles" to its record type\n',
            reading.steps,
            '\n2. The probability of "Kim smiles"\n',
            model,
            f"\np({kind}) = {value} = {digits(value).normalize()}",
            f'\n3. What a listener concludes from "{HEARD}"',
            "   A world says whether he smoked, and whether he smokes.\n",
            numeric,
            "\n4. The same in closed form: rationality α, chance of an observation θ, noise ε\n",
            symbolic,
        ]
    )


def _fragment(options: Namespace) -> Fragment:
    fragment = Fragment.parse("", english=not options.no_english)
    for path in options.fragment:
        fragment = fragment.extended(read_file(path), file=path)
    return fragment


def parse(options: Namespace) -> Report:
    sentence = " ".join(options.sentence)
    found = _fragment(options).readings(sentence, options.category)
    shown = found[: max(1, options.readings)]
    items: list[Any] = []
    for number, reading in enumerate(shown):
        heading = f"Reading {number + 1} of {found.size:,}: {reading.tree.bracketed()}"
        items += [
            "\n" * bool(number) + heading,
            "\nTree",
            reading.tree,
            "\nSteps",
            reading.steps,
            "\nType",
            reading.type,
        ]

    def data() -> dict[str, Any]:
        described = [
            {
                "tree": str(one.tree),
                "term": str(one.term),
                "steps": list(map(str, one.steps)),
                "type": str(one.type),
            }
            for one in shown
        ]
        return {"sentence": sentence, "count": count_data(found.size), "readings": described}

    left_out = found.size - len(shown)
    return Report(
        items, data, note=f"{left_out:,} more readings; see them with --readings N" * bool(left_out)
    )


def _query(text: str, fragment: Fragment, model: Model) -> Any:
    """A sentence's meaning; or the text itself, if it is notation."""
    if is_notation(text):
        return text
    try:
        return fragment.meaning(text)
    except (ParseError, UnknownNameError) as complaint:
        try:
            model.question(text)
        except ExactError as error:
            raise (
                complaint if isinstance(error, ParseError) or " " in text.strip() else error
            ) from None
        return text


def _model(path: str) -> Model:
    if path != "-":
        return Model.load(path)
    return Model.parse(decoded(sys.stdin.buffer.read(), "standard input"), "standard input")


def p(options: Namespace) -> Report:
    if options.query.endswith(".ttr") and not options.model.endswith(".ttr"):
        options.query, options.model = options.model, options.query
    model, fragment = _model(options.model), _fragment(options)
    query = _query(options.query, fragment, model)
    given = [_query(text, fragment, model) for text in options.given] or None
    value = model.p(query, given)
    items: list[Any] = [explain(model, query, given) if options.explain else _equation(value)]
    typeset, note = None, (model.why_zero(query) or "") if value == 0 else ""
    if options.printed:
        try:
            typeset = None if given else printed.probability(model, query)
            note = note if typeset else "no typeset formula differs from the default for this query"
        except UndefinedError as error:
            note = error.message
    items += [_equation(typeset[1], f"as typeset ({typeset[0]}):")] if typeset else []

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


def rsa(options: Namespace) -> Report:
    names = ("alpha", "observe", "noise", "qud", "contexts", "speaker")
    settings = {name: getattr(options, name) for name in names}
    posterior = smoking(**settings).listener(options.utterance)
    shown = posterior if options.over == "joint" else posterior.marginal(options.over)

    def data() -> dict[str, Any]:
        rows = [
            {**{name: label(row[name]) for name in shown.names}, **number_data(row["probability"])}
            for row in shown.rows()
        ]
        return {"utterance": options.utterance, **settings, "posterior": rows}

    return Report([explain(posterior) if options.explain else shown], data)


def prove(options: Namespace) -> Report:
    findings = import_module("exact.proofs.reporting").run_scripts(options.name)
    rows = [
        [found.script, "ok" if found.is_as_expected else "FAILED", found.status, found.claim]
        for found in findings
    ]
    failures = sum(not found.is_as_expected for found in findings)
    summary = f"\n{len(findings) - failures} of {len(findings)} verdicts are as expected"

    def data() -> list[dict[str, Any]]:
        return [
            {
                "script": f.script,
                "claim": f.claim,
                "status": f.status,
                "expected": f.expected,
                "seconds": f.seconds,
            }
            for f in findings
        ]

    return Report(
        [Page([[["script", "check", "verdict", "claim"], *rows]]), summary],
        data,
        status=int(failures > 0),
    )


def check(options: Namespace) -> Report:
    lines = Certificate.load(options.file).statement(options.seconds).split("\n")
    return Report(["Proved:", *lines], lambda: {"status": "proved", "statement": lines})


def figures(options: Namespace) -> Report:
    return Report(
        [str(path) for path in draw_figures(options.folder, options.speaker, options.suffix)]
    )


COMMANDS: dict[str, Callable[[Namespace], Report]] = {
    command.__name__: command for command in (demo, parse, p, rsa, prove, check, figures)
}
