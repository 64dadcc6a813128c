"""A distribution as rows, as CSV and as a pandas frame."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable
from typing import Any

from exact.display.labels import label
from exact.errors import LimitError
from exact.extras import optional
from exact.numbers.writing import full_text
from exact.tables.distribution import Distribution
from exact.text import FilePath, write_file

_OUR_COLUMNS = ("probability", "decimal")
_FORMULA_STARTS = tuple("=+-@\t\r＝＋－＠")


def _columns(distribution: Distribution) -> list[str]:
    """The names of the parts, with `_` after any that one of our columns has."""
    columns: list[str] = []
    for name in distribution.names:
        while name in (*_OUR_COLUMNS, *columns):
            name += "_"
        columns.append(name)
    return columns


def rows(distribution: Distribution) -> list[dict[str, Any]]:
    columns = _columns(distribution)
    return [
        {**dict(zip(columns, value if len(columns) > 1 else [value])), "probability": probability}
        for value, probability in distribution.items()
    ]


def _decimals(distribution: Distribution) -> dict[str, list[Any]]:
    return {} if distribution.free_symbols else {"decimal": list(distribution.digits().values())}


def as_frame(distribution: Distribution) -> Any:
    floats = {name: list(map(float, column)) for name, column in _decimals(distribution).items()}
    return optional("pandas", "fit").DataFrame(rows(distribution)).assign(**floats)


def _text(value: object) -> object:
    """A spreadsheet would run text such as +past as a formula, so it gets a space in front."""
    if isinstance(value, int | float):
        return value
    text = value if isinstance(value, str) else label(value, 10**6)
    return f" {text}" if text.startswith(_FORMULA_STARTS) else text


def _line(cells: Iterable[object]) -> str:
    # The writer quotes a line end only if it is part of its own, so we leave it both.
    csv.writer(stream := io.StringIO()).writerow(cells)
    return stream.getvalue().removesuffix("\r\n") + "\n"


def as_csv(distribution: Distribution, path: FilePath | None) -> str:
    table, decimals = rows(distribution), _decimals(distribution)
    try:
        exact = [full_text(row["probability"]) for row in table]
    except LimitError:
        if not decimals:
            raise
        exact = [""] * len(table)
    lines = [_line(map(_text, [*table[0], *decimals]))]
    for row, text, *decimal in zip(table, exact, *decimals.values()):
        lines.append(_line([*map(_text, {**row, "probability": text}.values()), *decimal]))
    if path is not None:
        write_file(path, "".join(lines))
    return "".join(lines)
