"""The log-likelihood of some tasks, at many values of their shared parameters at once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import sympy as sp

from exact.errors import (
    ExactError,
    ModelError,
    UndefinedError,
    UnknownNameError,
    near_matches,
    quoted,
)
from exact.floats.formulas import Logarithm, Program, is_short
from exact.floats.functions import POINT, in_batches
from exact.floats.noise import NOISE
from exact.floats.space import Constraints
from exact.floats.tables import Floats
from exact.floats.tasks import Block, Task
from exact.numbers.formula import Number, atom, symbols_in
from exact.numbers.side_conditions import SideConditions, named
from exact.tables.cells import Array
from exact.tables.distribution import values_of
from exact.tables.table import Table

_BATCH = POINT, ("setting",)


class Likelihood:
    """Symbols of one name are one parameter, which keeps to the assumptions of them all."""

    def __init__(self, tasks: list[Task]) -> None:
        self.tasks, self.pace = tasks, 8
        self.size = sum(float(block.count.sum()) for task in tasks for block in task.blocks)
        if not self.size:
            raise ModelError("there are no observations", "give at least one a count above 0")
        found: dict[str, sp.Symbol] = {}
        gaps: list[Number] = []
        for task in tasks:
            symbols, own = _symbols_and_gaps(task)
            found = {str(s): s for s in symbols if str(s) not in task.columns} | found
            for gap in own:
                if (names := set(map(str, symbols_in(gap)))) <= task.columns.keys():
                    _require_in_range(task, gap)
                elif names.isdisjoint(task.columns):
                    gaps.append(gap)
        self.symbols = [found[name] for name in sorted(found)]
        for symbol in (symbol for symbol in self.symbols if symbol.is_integer):
            raise ExactError(
                f"{symbol} is an integer", "fit the model for each of its values, and compare"
            )
        self.constraints = Constraints(sorted(found), gaps)
        self._curved = Program(self.constraints.curved)

    def symbol(self, name: object) -> int:
        names = list(map(str, self.symbols))
        if str(name) not in names:
            raise UnknownNameError(
                f"there is no parameter {quoted(name)}", near_matches(name, names)
            )
        return names.index(str(name))

    def tallies(self) -> list[float]:
        """How often each response was given, sorted. No way of modelling the data changes this."""
        totals: defaultdict[object, float] = defaultdict(float)
        for block in (block for task in self.tasks for block in task.blocks):
            for response, count in zip(block.response.tolist(), block.count.tolist()):
                totals[block.options.values[response] if block.options else (response,)] += count
        return sorted(filter(None, totals.values()))

    def _evaluators(self, points: Array) -> Iterator[tuple[Task, Floats]]:
        arrays = {str(symbol): points[:, at, None] for at, symbol in enumerate(self.symbols)}
        shared = Floats(arrays, _BATCH)
        for task in self.tasks:
            columns = {name: values[None, :] for name, values in task.columns.items()}
            yield task, Floats(arrays | columns, _BATCH) if columns else shared

    def allows(self, points: Array) -> Array:
        """Whether each point meets the side conditions that are not linear."""
        allowed = np.ones(len(points), bool)
        if self.constraints.curved:
            arrays = {str(symbol): points[:, at] for at, symbol in enumerate(self.symbols)}
            with np.errstate(all="ignore"):
                for gap in self._curved.logarithms(arrays, Floats(arrays, (POINT,)).cells).values:
                    allowed &= ~np.isnan(gap.weight())
        return allowed

    def __call__(self, points: Array) -> Array:
        """It is −∞ wherever the model is undefined."""
        totals = np.zeros(len(points))
        if not len(points):
            return totals

        def work(some: slice) -> int:
            largest = 1
            for task, floats in self._evaluators(points[some]):
                for block in task.blocks:
                    logs = _log_chances(task, block, floats)
                    totals[some] += logs[:, block.count > 0] @ block.count[block.count > 0]
                    largest = max(largest, floats.largest, logs.size)
            return largest

        with np.errstate(all="ignore"):
            self.pace = in_batches(len(points), work, self.pace)
        return np.where(np.isfinite(totals) & self.allows(points), totals, -np.inf)

    def require_scatter(self, point: Array) -> None:
        """If the model can match every rating, the likelihood has no top as the noise shrinks."""
        with np.errstate(all="ignore"):
            for task, floats in self._evaluators(point[None]):
                node = None if task.spread is None else values_of(task.spread).node
                if node and node.symbols and floats.cells(node).linear().max() < 1e-5:
                    message = "the model matches every rating, so the noise has no best size"
                    raise UndefinedError(message, "give it one, such as spread=0.1")

    def impossible(self, points: Array) -> ExactError:
        """Why the data are impossible at all of these points."""
        with np.errstate(all="ignore"):
            for task, floats in self._evaluators(points[:16]):
                for block in task.blocks:
                    is_zero = (_log_chances(task, block, floats) == -np.inf).all(0) & (
                        block.count > 0
                    )
                    for at in np.flatnonzero(is_zero).tolist():
                        said = (
                            block.options.values[block.response[at]]
                            if block.options
                            else block.response[at]
                        )
                        where = "".join(
                            f" for {quoted(part)}" for part in block.labels[block.condition[at]]
                        )
                        where += f" ({task.places[block.setting[at]]})" * bool(task.columns)
                        hint = (
                            'allow for guessing with lapse="lapse", or a number such as lapse=0.01'
                        )
                        message = f"{quoted(said)} was observed{where}, but the model rules it out"
                        return ModelError(
                            message, hint if block.options else 'use noise="censored"'
                        )
        hint = "widen any bounds or priors, and check the scale of any column"
        return UndefinedError("no value of the parameters makes the data possible", hint)

    def predictions(self, points: Array) -> list[dict[str, Any]]:
        """What was observed, beside the mean prediction over some points."""
        rows = []
        with np.errstate(all="ignore"):
            for number, (task, floats) in enumerate(self._evaluators(points), 1):
                for block in task.blocks:
                    predicted = _cells(task, block, floats).linear().mean(0)
                    rows += [{"task": number, **row} for row in _compared(task, block, predicted)]
        return rows


def _symbols_and_gaps(task: Task) -> tuple[list[sp.Symbol], list[Number]]:
    tables: list[Table] = [block.table for block in task.blocks]
    conditions, symbols = SideConditions(), set[sp.Symbol]()
    for values in map(values_of, tables if task.spread is None else [*tables, task.spread]):
        conditions.include(values.all_conditions(quickly=True))
        symbols |= values.node.symbols
    for name in task.columns.keys() - set(map(str, symbols)):
        raise UnknownNameError(
            f"the model has no symbol {quoted(name)} for its column", near_matches(name, symbols)
        )
    gaps = [gap for gap in conditions.gaps() if is_short([gap])]
    gaps += [atom(symbol) for symbol in symbols if symbol.is_nonnegative]
    gaps += [-atom(symbol) for symbol in symbols if symbol.is_nonpositive]
    return sorted(symbols, key=sp.default_sort_key), gaps


def _require_in_range(task: Task, gap: Number) -> None:
    with np.errstate(all="ignore"):
        (found,), _ = Program([gap]).logarithms(task.columns, Floats(task.columns, (POINT,)).cells)
        for setting in np.flatnonzero(np.isnan(found.weight())).tolist():
            values = ", ".join(
                f"{name} = {column[setting]:g}" for name, column in task.columns.items()
            )
            message = f"{task.places[setting]}: the model needs {named(gap)} ≥ 0, but {values}"
            raise ModelError(message, "check the column's scale")


def _cells(task: Task, block: Block, floats: Floats) -> Logarithm:
    """The predictions by point, setting, condition and option."""
    size, sign, _ = floats.cells(values_of(block.table).node)
    shape = len(size), len(task.places), size.shape[2]
    options = len(block.options or [0])
    size, sign = (
        np.broadcast_to(one, shape).reshape(*shape[:2], -1, options) for one in (size, sign)
    )
    return Logarithm(size, sign)


def _log_chances(task: Task, block: Block, floats: Floats) -> Array:
    """By point and entry."""
    size, sign, _ = _cells(task, block, floats)
    index = slice(None), block.setting, block.condition, block.response if block.options else 0
    found = Logarithm(size[index], sign[index])
    if task.spread is None:
        return found.weight()  # type: ignore[no-any-return]
    spread = floats.cells(values_of(task.spread).node).linear()[..., 0]
    spread = spread[:, block.setting] if spread.shape[1] > 1 else spread
    return NOISE[task.noise](block.response, found.linear(), spread)


def _compared(task: Task, block: Block, predicted: Array) -> Iterator[dict[str, Any]]:
    low, high = task.scale
    for condition, label in block.labels.items():
        here, name = block.condition == condition, label[0] if len(label) == 1 else label
        if block.options is None:
            for setting in np.unique(block.setting[here]).tolist():
                found = block.response[here & (block.setting == setting)]
                columns = {symbol: values[setting] for symbol, values in task.columns.items()}
                observed, mean = (
                    low + (high - low) * x for x in (found.mean(), predicted[setting, condition, 0])
                )
                yield {
                    **columns,
                    "condition": name,
                    "trials": len(found),
                    "observed": observed,
                    "predicted": mean,
                }
        elif trials := block.count[here].sum():
            shares = (
                np.bincount(block.response[here], block.count[here], len(block.options)) / trials
            )
            means = block.count[here] @ predicted[block.setting[here], condition] / trials
            for response, observed, mean in zip(block.options.values, shares, means):
                yield {
                    "condition": name,
                    "response": response,
                    "trials": trials,
                    "observed": observed,
                    "predicted": mean,
                }
