"""The commands for RSA: `rsa`, `fit` and `figures`."""

from __future__ import annotations

import itertools
import re
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

import exact
from exact.cli.inputs import fragment_of, model_of
from exact.cli.reports import Report, number_data
from exact.cli.truth_tables import rsa_from
from exact.display.labels import label
from exact.display.pictures.figures import draw_figures
from exact.errors import ExactError, quoted
from exact.floats.data import csv_rows, locator
from exact.fragment.words import keys_of
from exact.pragmatics.projection import HEARD, smoking
from exact.pragmatics.sentences import sentence_rsa
from exact.rsa.model import RSA
from exact.spelling import folded
from exact.tables.axes import Axis
from exact.tables.distribution import Distribution
from exact.tables.table import Table
from exact.text import read_file

_QGL = {
    "alpha": "6",
    "observe": "2/5",
    "noise": "1/20",
    "qud": "now",
    "contexts": "observed",
    "speaker": "equations",
}


def _refuse(options: Namespace, names: list[str], model: str) -> None:
    for name in names:
        if getattr(options, name):
            raise ExactError(f"--{name} is not for {model}", "leave it out; see exact rsa --help")


def _own_model(options: Namespace) -> RSA:
    _refuse(options, ["observe", "noise", "contexts", "speaker"], "a model of your own")
    if not options.say and options.model.endswith(".ttr"):
        raise ExactError("the speaker has no sentences", "give each with --say")
    if not options.say:
        _refuse(options, ["qud", "fragment", "wide"], "a table; for a model file, give --say")
        return rsa_from(options.model, options.alpha)
    if options.utterance is not None and keys_of(options.utterance) not in map(
        keys_of, options.say
    ):
        raise ExactError(f"the speaker cannot say {quoted(options.utterance)}", "add it with --say")
    return sentence_rsa(
        model_of(options.model).worlds(),
        options.say,
        fragment=fragment_of(options),
        qud=options.qud,
        alpha=options.alpha,
    )


def _require_depth(agent: str, depth: int) -> None:
    if depth < (agent == "speaker"):
        raise ExactError(f"there is no {agent} at depth {depth}", "give --depth 1 or more")


def _agent(model: RSA, agent: str, depth: int) -> Table:
    if not depth:
        return model.literal_table()
    return model.speaker_table(depth) if agent == "speaker" else model.listener_table(depth)


def _named(text: str, values: Sequence[Any], what: str) -> Any:
    """The value that prints as this text, in whatever letter case."""
    return values[locator(Axis(list(map(label, values))), f"unknown {what}")(text)]


def _rows(shown: Distribution) -> list[dict[str, Any]]:
    return [
        {**{name: label(row[name]) for name in shown.names}, **number_data(row["probability"])}
        for row in shown.rows()
    ]


def _every_agent(model: RSA, depth: int) -> Report:
    """Each row sums to 1."""
    heard, seen = Table(1, utterance=model.utterances), Table(1, world=model.worlds)
    tables = {"L0": heard * model.literal_table()}
    for level in range(1, depth + 1):
        tables[f"S{level}"] = seen * model.speaker_table(level)
        tables[f"L{level}"] = heard * model.listener_table(level)

    def data() -> dict[str, Any]:
        return {name: _cells(table) for name, table in tables.items()}

    return Report([item for name, table in tables.items() for item in ("", name, table)][1:], data)


def _cells(table: Table) -> list[dict[str, Any]]:
    cells = itertools.product(*table.axes.values())
    return [{**dict(zip(table.axes, map(label, at))), **number_data(table[at])} for at in cells]


def rsa(options: Namespace) -> Report:
    _require_depth("listener" if options.world is None else "speaker", options.depth)
    if options.model is None and (options.utterance or "").endswith((".csv", ".ttr")):
        options.model, options.utterance = options.utterance, None
    if options.model is None:
        _refuse(options, ["say", "fragment", "wide"], "QGL's model; give yours with --model")
        settings = {name: getattr(options, name) or value for name, value in _QGL.items()}
        model, heard = (
            smoking(**settings),
            HEARD if options.utterance is None else options.utterance,
        )
    else:
        options.alpha = options.alpha or "1"
        settings = {"model": options.model, "alpha": options.alpha}
        model, heard = _own_model(options), options.utterance
    if options.world is not None:
        if options.utterance is not None:
            raise ExactError("there is both an utterance and a --world", "give one of them")
        world = _named(options.world, model.worlds, "world")
        said = model.speaker(world, depth=options.depth)
        return Report([said], lambda: {"world": label(world), **settings, "speaker": _rows(said)})
    if heard is None:
        _refuse(options, ["explain"], "a table of agents; give an utterance")
        return _every_agent(model, options.depth)
    if options.model and not options.say:
        heard = _named(heard, model.utterances, "utterance")
    belief = model.listener(heard, depth=options.depth) if options.depth else model.literal(heard)
    shown = belief if options.over == "joint" else belief.marginal(options.over)
    return Report(
        [exact.explain(belief) if options.explain else shown],
        lambda: {"utterance": heard, **settings, "posterior": _rows(shown)},
    )


def fit(options: Namespace) -> Report:
    _require_depth(options.agent, options.depth)
    table = _agent(rsa_from(options.model, options.alpha), options.agent, options.depth)
    columns = {"world": options.world, "utterance": options.utterance}
    response = columns.pop("utterance" if options.agent == "speaker" else "world")
    header, _ = csv_rows(read_file(options.data), [response, *columns.values()], options.data)
    count = options.count or next(
        (name for name in header if folded(name.strip()) == "count"), None
    )
    task = exact.floats.choices(table, options.data, response, columns, count=count)
    try:
        best = exact.floats.fit(task, lapse=options.lapse)
    except ExactError as error:
        error.hint = re.sub(r'lapse="?([\w.]+)"?', r"--lapse \1", error.hint)
        raise

    def data() -> dict[str, Any]:
        # As text, since JSON has no number for an infinite estimate.
        estimates = {
            str(symbol): {"estimate": str(value), "interval": list(map(str, best.interval(symbol)))}
            for symbol, value in best.values.items()
        }
        fitness = {"log_likelihood": best.log_likelihood, "aic": best.aic}
        return {"parameters": estimates, **fitness, "notes": best.notes}

    return Report([repr(task), best], data)


def figures(options: Namespace) -> Report:
    return Report(
        [str(path) for path in draw_figures(options.folder, options.speaker, options.suffix)]
    )
