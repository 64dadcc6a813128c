"""The pages of distributions, tables and RSA models. None waits for a fraction it will not show."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import fmpq

from exact.display.formulas import Named, is_wide, named
from exact.display.labels import label
from exact.display.pages import MOST_ROWS, Bar, Page, Whole, decimal_text, listing, more, page
from exact.numbers.algebra.simplifying import tidied
from exact.numbers.bridge import result, to_sympy
from exact.numbers.deferral import deferred
from exact.numbers.formula import (
    Formula,
    Number,
    factors_of,
    product,
    raised,
    split_content,
    symbols_in,
)
from exact.numbers.results.carriers import exception
from exact.rsa.model import RSA, Posterior
from exact.tables.distribution import Distribution, values_of
from exact.tables.given import extended
from exact.tables.table import Table
from exact.tables.values import TO_SHOW, Values

_MOST_COLUMNS, _LARGE_JOINT = 8, 5000


def shown_numbers(values: Values, indexes: Sequence[int]) -> list[Number]:
    """Exact values if they come at once, and otherwise deferred ones."""
    found = values.attempt(TO_SHOW)
    return [found.values[index] if found else deferred(values, index) for index in indexes]


def _is_deferred(number: Number) -> bool:
    return isinstance(number, Formula) and number.lazy and number.constant


def _exceptions(values: Values, indexes: Sequence[int]) -> list[str]:
    if not values.symbols or not values.is_worked_out:
        return []
    point = next(filter(None, (exception(deferred(values, index)) for index in indexes)), "")
    return [f"It differs at {point}, for which use substitute."] * bool(point)


def _labels(values: Values, index: int) -> list[str]:
    axes = values.node.axes.values()
    positions = np.unravel_index(index, list(map(len, axes)))
    return [label(axis.values[int(position)]) for axis, position in zip(axes, positions)]


def _common_denominator(numbers: list[Number]) -> Number:
    shared: set[tuple[Formula, int]] | None = None
    for number in (number for number in numbers if number != 0):
        factors = (
            factors_of(split_content(number)[1]).items() if isinstance(number, Formula) else ()
        )
        below = {(factor, count) for factor, count in factors if count < 0 and factor.size > 40}
        shared = below if shared is None else shared & below
    return product(raised(factor, -count) for factor, count in shared or ())


def _long_formulas(
    names: Sequence[str], labels: list[list[str]], numbers: list[Number]
) -> list[Any]:
    """Blocks with the long denominator left out and the parts named; none if neither helps."""
    below = _common_denominator(numbers)
    tidy = [tidied(number * below) for number in numbers]
    found = named(tidy) if below != 1 or any(is_wide(to_sympy(one)) for one in tidy) else None
    if found is None and below == 1:
        return []
    found = found or Named(list(map(to_sympy, tidy)), {})
    rows = [[*parts, Whole(formula)] for parts, formula in zip(labels, found.formulas)]
    if below == 1:
        return [[[*names, ""], *rows], *found.blocks()]
    heading = "Each probability is its weight over the sum of all the weights."
    return [heading, [[*names, "weight"], *rows], *found.blocks()]


@page.register
def _distribution(distribution: Distribution) -> Page:
    names, values, size = distribution.names, values_of(distribution), len(distribution)
    if (
        isinstance(distribution, Posterior)
        and len(names) > 1
        and (size > _LARGE_JOINT or values.symbols)
    ):
        heading = f"A joint distribution over {', '.join(names)}. Its marginal over worlds:"
        return Page([heading, *page(distribution.marginal("world")).blocks])
    indexes, notes = list(range(min(size, MOST_ROWS))), []
    if size > MOST_ROWS:
        if not values.symbols:
            sizes = values.sizes().astype(np.float32)  # so that ties stay in their order
            indexes = [
                at for at in np.argsort(-sizes, kind="stable")[:MOST_ROWS].tolist() if sizes[at]
            ]
        indexes = indexes[: MOST_ROWS // 2]
        notes = more(size, len(indexes), "values" if values.symbols else "values, none likelier")
    numbers, labels = shown_numbers(values, indexes), [_labels(values, index) for index in indexes]
    notes += _exceptions(values, indexes)
    is_symbolic = bool(symbols_in(*numbers))
    if is_symbolic and (blocks := _long_formulas(names, labels, numbers)):
        return Page([*blocks, *notes])
    rows: list[list[Any]] = [[*names, "", "", ""]]
    for parts, number in zip(labels, numbers):
        text = "" if is_symbolic else decimal_text(number)
        bar = Bar(float(text.lstrip("<≈ "))) if text else ""
        rows.append([*parts, bar, text, "" if _is_deferred(number) else result(number)])
    return Page([rows, *notes])


def _cell(number: Number) -> Any:
    if isinstance(cell := extended(number), float):
        return "∞" if cell > 0 else "−∞"
    if isinstance(cell, fmpq) and cell.height_bits() < 14:
        return to_sympy(cell)
    return decimal_text(cell) or result(cell)


@page.register
def _table(table: Table) -> Page:
    return page(values_of(table))


@page.register
def _cells(values: Values) -> Page:
    """The last axis goes across, unless it is the only one."""
    node, names = values.node, list(values.node.axes)
    across = node.axes[names[-1]] if len(names) > 1 else None
    width = len(across) if across else 1
    height, columns = (
        node.size // width,
        range(min(width, 2 if values.symbols and width > 4 else _MOST_COLUMNS)),
    )
    indexes = [
        row * width + column for row in range(min(height, MOST_ROWS * 2 // 3)) for column in columns
    ]
    numbers = shown_numbers(values, indexes)
    numbers = [values.plain(at) if _is_deferred(n) else n for at, n in zip(indexes, numbers)]
    cells, down = map(_cell, numbers), len(names) - bool(across)
    rows: list[list[Any]] = [[*names[:down], ""]] if names else []
    if across:
        corner = f"{names[down - 1]} \\ {names[-1]}"
        rows = [[*names[: down - 1], corner, *(label(across.values[at], 20) for at in columns)]]
    rows += [
        [*_labels(values, index)[:down], *itertools.islice(cells, len(columns))]
        for index in indexes[:: len(columns)]
    ]
    title = [node.data.text] if node.operation == "named" else []
    notes = more(height, len(indexes) // len(columns), "rows") + more(
        width, len(columns), "columns"
    )
    return Page([*title, rows, *notes, *_exceptions(values, indexes)])


@page.register
def _rsa(model: RSA) -> Page:
    rows = [*listing("worlds", model.worlds), *listing("utterances", model.utterances)]
    rows += [["context sets", f"{len(model.contexts):,}"]] if model.contexts else []
    rows += [[f"latent {name}", role] for name, role in model.latents.items()]
    return Page(["An RSA model", rows])
