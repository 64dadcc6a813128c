"""One row of a truth table, which may be a test, a dict, a row of truth values or a list."""

from __future__ import annotations

import itertools
import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np

from exact.errors import ModelError, quoted
from exact.tables.axes import Axis
from exact.tables.inputs.reading import goes_by_order, is_pandas, is_row, is_unlabelled, tabulated


def degrees(meaning: Any, worlds: Axis, what: str) -> list[Any]:
    """An utterance's degree of truth in each world."""
    if callable(meaning):
        return tabulated(
            meaning, {"world": worlds}, lambda at: f"{what} in {quoted(worlds.values[at['world']])}"
        )
    if is_pandas(meaning) and _is_by_world(meaning, worlds, what):
        meaning = dict(meaning.items())
    unknown = f"{what}: unknown world"
    if not isinstance(meaning, Mapping):
        is_one = _is_one_world(meaning, worlds)
        items = [meaning] if is_one else list(meaning)
        if _is_truth_row(items, worlds, what, not (is_one or isinstance(meaning, set | frozenset))):
            return items
        meaning = {worlds.known(world, unknown): True for world in items}
    elif not meaning.keys() <= worlds.positions.keys():
        meaning = {worlds.known(world, unknown): degree for world, degree in meaning.items()}
    return list(map(meaning.get, worlds.values, itertools.repeat(False)))


def _is_one_world(meaning: Any, worlds: Axis) -> bool:
    if not isinstance(meaning, tuple) or set(map(_kind, meaning)) == {bool}:
        return not is_row(meaning)
    return worlds.find(meaning) is not None and None in map(worlds.find, meaning)


def _ambiguous(what: str) -> ModelError:
    hint = "list the worlds where it is true, or give True or False for each, or a dict of degrees"
    return ModelError(f"{what} could be a list of worlds or a row of truth values", hint)


def _is_by_world(series: Any, worlds: Axis, what: str) -> bool:
    """Whether a series is a degree for each of its labels, and not just a list."""
    are_worlds = series.dtype != bool and None not in map(worlds.find, series)
    is_whole = len(series) == len(worlds) and None not in map(worlds.find, series.index)
    if goes_by_order(series.index, worlds, what) or is_unlabelled(series.index):
        if is_whole and are_worlds:
            raise _ambiguous(what)
        return is_whole
    if not (are_worlds and series.is_unique):
        return True
    if None not in map(worlds.find, series.index) and set(series) != set(series.index):
        raise _ambiguous(what)
    return False


def _is_truth_row(items: list[Any], worlds: Axis, what: str, is_ordered: bool) -> bool:
    kinds = set(map(_kind, items))
    if not kinds or not kinds <= {bool, int, float}:
        return False
    is_own = kinds <= set(map(_kind, worlds.values))
    if is_own and len(set(items)) == len(items):
        return False
    fits = is_ordered and len(items) == len(worlds) and all(0 <= item <= 1 for item in items)
    if fits and kinds == {bool}:
        return True
    if bool in kinds and not is_own and not fits:
        raise ModelError(
            f"{what} has truth values for {len(items)} worlds, of {len(worlds)}",
            "give one for each, in a list",
        )
    if fits:
        raise _ambiguous(what)
    return False


def _kind(value: object) -> type:
    if isinstance(value, bool | np.bool_):
        return bool
    return (
        int
        if isinstance(value, numbers.Integral)
        else float
        if isinstance(value, numbers.Real)
        else object
    )
