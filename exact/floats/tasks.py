"""A task joins a model's predictions to people's responses: choices, or ratings on a slider."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from exact.budget import depth_guarded
from exact.errors import ExactError, ModelError, UnknownNameError, near_matches, quoted
from exact.floats.data import Trials, locator, named_columns, real
from exact.floats.noise import NOISE
from exact.numbers.side_conditions import SideConditions
from exact.tables import nodes
from exact.tables.axes import Axis
from exact.tables.cells import Array
from exact.tables.distribution import Distribution, values_of
from exact.tables.table import Table, axes_of, table_of, weights_table


@dataclass(frozen=True)
class Block:
    """Trials that one table predicts. It has an axis for each condition, and then `options`.

    Each entry has a `condition` (a row of the table), a `setting` (of the symbols that are
    columns), a `response` (a position among the options, or a rating) and a `count`.
    """

    table: Table
    options: Axis | None
    labels: Mapping[int, tuple[Any, ...]]
    condition: Array
    setting: Array
    response: Array
    count: Array


@dataclass(frozen=True, repr=False)
class Task:
    blocks: list[Block]
    columns: Mapping[str, Array] = field(
        default_factory=dict
    )  # each symbol's value in each setting
    places: Sequence[str] = ("",)  # where each setting first occurs
    noise: str = ""
    spread: Table | None = None
    scale: tuple[float, float] = (0.0, 1.0)

    def __repr__(self) -> str:
        count = sum(block.count.sum() for block in self.blocks)
        return f"A task of {count:,.0f} {'ratings' if self.noise else 'choices'}"


def _count(cell: Any) -> float:
    if (count := real(cell)) < 0:
        raise ModelError(f"the count {quoted(cell)} is negative", "give 0 or more")
    return count


def _options(distribution: Any) -> tuple[Table, Axis]:
    distribution = distribution.distribution() if isinstance(distribution, Table) else distribution
    if not isinstance(distribution, Distribution):
        hint = "give a distribution, such as model.listener(u).marginal('world')"
        raise ExactError(f"the prediction is a {type(distribution).__name__}", hint)
    table = weights_table(distribution, "response", "the prediction")
    return table, axes_of(table)["response"]


def _tallied(responses: Any) -> list[tuple[Any, int]]:
    try:
        return list(Counter(responses).items())
    except TypeError as error:
        raise ExactError(f"a response is not hashable ({error})", "pass {value: count}") from None


def counted(distribution: Any, counts: Any) -> Task:
    """One distribution, with a count for each response or a list of the responses themselves."""
    table, options = _options(distribution)
    if not hasattr(counts, "items") and not isinstance(counts, list | tuple | np.ndarray):
        raise ExactError(
            "a distribution needs its counts", "pass fit(distribution, {value: count})"
        )
    if hasattr(counts, "columns"):
        raise ExactError("the counts are a frame", "pass choices(model, frame, response=...) alone")
    pairs = list(counts.items()) if hasattr(counts, "items") else _tallied(counts)
    locate = locator(options, "the model has no response")
    responses = np.array([locate(value) for value, _ in pairs], int)
    tallies, zeros = np.array([_count(count) for _, count in pairs]), np.zeros(len(pairs), int)
    return Task([Block(table, options, {0: ()}, zeros, zeros, responses, tallies)])


def _conditions(
    model: Any, trials: Trials, conditions: dict[Any, str]
) -> Iterator[tuple[Any, dict[int, tuple[Any, ...]], Array, Array]]:
    """Each prediction, with the names of its rows, its trials, and the row for each of those."""
    everyone = np.arange(len(trials))
    if isinstance(model, Table):
        model.sum(*conditions)  # refuses an unknown axis
        axes = [axes_of(model)[name] for name in conditions]
        found = [
            trials.read(column, locator(axis, "the model has no condition"))
            for axis, column in zip(axes, conditions.values())
        ]
        rows = np.ravel_multi_index(found, list(map(len, axes))) if axes else everyone * 0
        labels = {
            row: tuple(axis.values[at] for axis, at in zip(axes, cell))
            for row, *cell in zip(rows.tolist(), *found)
        }
        yield model, labels, everyone, rows
        return
    if not conditions:
        yield model, {0: ()}, everyone, everyone * 0
        return
    if isinstance(model, Distribution) or not (callable(model) or isinstance(model, Mapping)):
        raise ExactError(
            "with conditions, the model has to depend on them", "pass a table, a function or a dict"
        )
    groups: dict[tuple[Any, ...], list[int]] = {}
    for trial, label in enumerate(zip(*map(trials.values, conditions.values()))):
        groups.setdefault(label, []).append(trial)
    if isinstance(model, Mapping):
        known, locate = (
            list(model.values()),
            locator(Axis(list(model)), "the model has no condition"),
        )
        model = lambda *label: known[locate(label if len(label) > 1 else label[0])]  # noqa: E731
    for label, some in groups.items():
        try:
            yield model(*label), {0: label}, np.array(some), np.zeros(len(some), int)
        except ExactError as error:
            error.message = f"{trials.place(some[0])}: {error.message}"
            raise
        except TypeError as error:
            message = f"{trials.place(some[0])}: the model's function raised TypeError: {error}"
            hint = f"it is called with {', '.join(conditions.values())}, in that order"
            raise ExactError(message, hint) from error


def _settings(trials: Trials, columns: dict[Any, str]) -> tuple[Task, Array]:
    """A task with no blocks yet, and the setting of each trial."""
    values = np.array([trials.read(column, real) for column in columns.values()]).reshape(
        -1, len(trials)
    )
    if not columns:
        return Task([]), np.zeros(len(trials), int)
    distinct, firsts, settings = np.unique(values, axis=1, return_index=True, return_inverse=True)
    return Task(
        [], dict(zip(map(str, columns), distinct)), list(map(trials.place, firsts))
    ), settings.ravel()


def _in_order(table: Table, conditions: Sequence[str], *last: str) -> Table:
    values = values_of(table)
    return table_of(nodes.ordered(values.node, [*conditions, *last]), values.conditions)


@depth_guarded
def choices(
    model: Any,
    data: Any,
    response: str,
    condition: Any = None,
    *,
    columns: Any = None,
    count: str | None = None,
) -> Task:
    """Trials on which people chose one response.

    model: a table with an axis for each condition and one for the response; a function or a dict
        from the conditions' values to a distribution; or, with no condition, one distribution.
    data: a pandas frame, or the path of a CSV file. response, count: the names of its columns.
    condition: a column's name or a list of them; for a table also a dict from axes to columns.
    columns: a dict from symbols to the columns that give their values on each trial.

    >>> from exact import floats
    >>> coin = Distribution({"heads": "q", "tails": "1 - q"})
    >>> task = floats.choices(coin, {"side": ["heads", "heads", "tails"]}, response="side")
    >>> round(floats.fit(task)["q"], 3)
    0.667
    """
    conditions, symbols = named_columns(condition), named_columns(columns)
    trials = Trials(
        data, [response, *conditions.values(), *symbols.values(), *[count or ""] * bool(count)]
    )
    task, settings = _settings(trials, symbols)
    counts = np.array(trials.read(count, _count)) if count else np.ones(len(trials))
    for predicted, labels, some, rows in _conditions(model, trials, conditions):
        if isinstance(predicted, Table):
            given = list(conditions) if predicted is model else []
            left = [name for name in axes_of(predicted) if name not in given]
            if len(left) != 1:
                message = f"beside its conditions the table has {len(left)} axes, not 1"
                raise ExactError(
                    message, f"its axes are {', '.join(predicted.axes)}; sum any other out"
                )
            table, options = (
                _in_order(predicted.normalised(*left), given, *left),
                axes_of(predicted)[left[0]],
            )
        else:
            table, options = _options(predicted)
        responses = trials.read(
            response, locator(options, "the model has no response"), some.tolist()
        )
        entries, merged = np.unique([rows, settings[some], responses], axis=1, return_inverse=True)
        task.blocks.append(
            Block(
                table,
                options,
                labels,
                entries[0],
                entries[1],
                entries[2],
                np.bincount(merged.ravel(), counts[some]),
            )
        )
    return task


@depth_guarded
def ratings(
    model: Any,
    data: Any,
    response: str,
    condition: Any = None,
    *,
    noise: str,
    spread: Any = "sigma",
    columns: Any = None,
    scale: tuple[float, float] = (0, 1),
) -> Task:
    """Trials on which people set a slider. The model predicts a number from 0 to 1.

    noise: "normal", "censored", "truncated" or "beta". spread: its size, a number or a symbol.
    scale: the slider's ends. The rest is as for `choices`, with no axis for the response.

    >>> from exact import floats
    >>> task = floats.ratings("q", {"slider": [0.2, 0.3, 0.7]}, "slider", noise="normal")
    >>> round(floats.fit(task)["q"], 3)
    0.4
    """
    if noise not in list(NOISE):
        raise UnknownNameError(f"unknown noise {quoted(noise)}", near_matches(noise, NOISE))
    conditions, symbols = named_columns(condition), named_columns(columns)
    trials = Trials(data, [response, *conditions.values(), *symbols.values()])
    task, settings = _settings(trials, symbols)
    if not isinstance(scale, tuple | list) or len(scale) != 2 or real(scale[0]) >= real(scale[1]):
        raise ExactError(f"the scale is {quoted(scale)}", "give (low, high)")
    low, high = map(real, scale)

    def rating(cell: Any) -> float:
        if not 0 <= (share := (real(cell) - low) / (high - low)) <= 1:
            raise ModelError(
                f"the rating {quoted(cell)} is not from {low:g} to {high:g}",
                "give the slider's ends as scale=",
            )
        if noise == "beta" and share in (0, 1):
            raise ModelError("beta noise cannot give an end of the slider", 'use noise="censored"')
        return share

    responses = np.array(trials.read(response, rating))
    for predicted, labels, some, rows in _conditions(model, trials, conditions):
        given = list(conditions) if predicted is model else []
        if isinstance(predicted, Distribution) or axes_of(table := Table(predicted)).keys() - {
            *given
        }:
            hint = "predict one for each condition, such as listener[world] or table.at(w=world)"
            raise ExactError("the prediction for a rating is not a single number", hint)
        task.blocks.append(
            Block(
                _in_order(table, given),
                None,
                labels,
                rows,
                settings[some],
                responses[some],
                np.ones(len(some)),
            )
        )
    return replace(
        task,
        noise=noise,
        spread=weights_table({0: spread}, "one", "the spread").sum(),
        scale=(low, high),
    )


def tasks_of(data: Any, counts: Any, lapse: Any) -> list[Task]:
    """What `fit` and `posterior` take: a task, a distribution and its counts, or a list of such."""
    items = (
        data
        if isinstance(data, list | tuple) and counts is None
        else [data if counts is None else (data, counts)]
    )
    if len(items) == 2 and isinstance(items[0], Distribution | Table):
        items = [items]
    tasks = []
    for item in items:
        if not isinstance(item, Task) and not (isinstance(item, list | tuple) and len(item) == 2):
            hint = "pass a distribution and {value: count}, choices(...), ratings(...), or a list"
            raise ExactError("there is no data for this model", hint)
        tasks.append(item if isinstance(item, Task) else counted(*item))
    if lapse is not None and all(task.noise for task in tasks):
        raise ExactError("a lapse rate is for choices", "leave it out; ratings have their noise")
    return (
        tasks
        if lapse is None
        else [task if task.noise else _lapsing(task, lapse) for task in tasks]
    )


def _lapsing(task: Task, lapse: Any) -> Task:
    """With this chance, a response is a guess among all the options."""
    rate = SideConditions().probability(lapse, lambda: "the lapse rate")
    shares = weights_table({"guess": rate, "answer": 1 - rate}, "kind", "the lapse rate")
    blocks = []
    for block in task.blocks:
        *_, (name, options) = axes_of(block.table).items()
        guess = block.table.sum(name) * (shares.at(kind="guess") / len(options))
        blocks.append(replace(block, table=block.table * shares.at(kind="answer") + guess))
    return replace(task, blocks=blocks)
