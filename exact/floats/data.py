"""Data as experimenters have it: a frame or a CSV file, with a named column for each variable."""

from __future__ import annotations

import csv
import io
import math
import os
import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from flint import fmpq

from exact.errors import ExactError, ParseError, UnknownNameError, near_matches, quoted
from exact.numbers.bridge import to_number
from exact.spelling import folded
from exact.tables.axes import Axis
from exact.tables.inputs.reading import is_row
from exact.text import cleaned, read_file

Read = TypeVar("Read")
_MISSING = ("na", "n/a", "nan", "none", "null", "<na>", "#n/a")
_HEADER_LINES = 30


def _key(value: object) -> str:
    return folded(" ".join(cleaned(str(value)).split()))


class Trials:
    """The columns that are wanted. A cell of a file is text until it is asked for as something."""

    def __init__(self, data: Any, wanted: Sequence[str]) -> None:
        self._is_text = isinstance(data, str | os.PathLike)
        if self._is_text:
            header, rows = csv_rows(read_file(data), wanted, str(data))
            self._places = [f"{data}, line {line}" for line in rows]
            columns = dict(zip(range(len(header)), map(list, zip(*rows.values()))))
        elif hasattr(data, "items") and all(is_row(column) for _, column in data.items()):
            header = list(data.keys())
            columns = {at: list(column) for at, (_, column) in enumerate(data.items())}
            labels = getattr(data, "index", range(max(map(len, columns.values()), default=0)))
            self._places = [f"row {label}" for label in labels]
        else:
            raise ExactError(
                f"the data is a {type(data).__name__}",
                "after the model, pass a pandas frame, a dict of columns, or a CSV file's path",
            )
        positions = {name: _column(header, name) for name in wanted}
        if not self._places:
            raise ExactError(
                "the data has no rows", "check the file, or the filter that made the frame"
            )
        self._columns = {name: columns[at] for name, at in positions.items()}
        if any(len(column) != len(self) for column in self._columns.values()):
            raise ExactError("the columns differ in length", "give each a cell for every trial")

    def __len__(self) -> int:
        return len(self._places)

    def place(self, row: int) -> str:
        return self._places[row]

    def read(
        self, name: str, reader: Callable[[Any], Read], rows: Sequence[int] | None = None
    ) -> list[Read]:
        """A column through a function, with the place of any cell that it refuses."""
        column, found, known = self._columns[name], [], {}
        for row in range(len(self)) if rows is None else rows:
            cell = column[row]
            try:
                if (key := (type(cell), str(cell))) not in known:
                    known[key] = reader(cell)
            except ExactError as error:
                if _key(cell) in ("", *_MISSING):
                    error.message, error.hint = (
                        "the value is missing",
                        "fill it in, or drop the row",
                    )
                error.message = f"{self.place(row)}, column {quoted(name)}: {error.message}"
                error.place = None
                raise
            found.append(known[key])
        return found

    def values(self, name: str) -> list[Any]:
        """A column as a user's function should see it: numbers if it has nothing else."""
        cells = self.read(name, lambda cell: _present(cell, self._is_text))
        if self._is_text and all(re.fullmatch(r"-?(0|[1-9]\d*)([.,]\d+)?", cell) for cell in cells):
            return [int(x) if x.is_integer() else x for x in self.read(name, real)]
        return cells


def _present(cell: Any, is_text: bool) -> Any:
    if not isinstance(cell, str) and _key(cell) in _MISSING:
        raise ExactError("the value is missing")
    return cleaned(cell).strip() if is_text else cell


def _column(header: Sequence[Any], name: str) -> int:
    found = [at for at, one in enumerate(header) if one == name]
    found = found or [at for at, one in enumerate(header) if _key(one) == _key(name)]
    if len(found) > 1:
        raise ExactError(f"two columns are called {quoted(name)}", "rename one of them")
    if not found:
        raise UnknownNameError(f"the data has no column {quoted(name)}", near_matches(name, header))
    return found[0]


def csv_rows(text: str, wanted: Sequence[str], file: str) -> tuple[list[str], dict[int, list[str]]]:
    """The header is the first line that has the wanted columns, which also tells the separator."""
    text, keys = text.removeprefix("\ufeff"), set(map(_key, wanted))
    start = text.splitlines()[:_HEADER_LINES]
    candidates = [
        (len(keys & set(map(_key, cells))), len(cells), -line, separator)
        for separator in ",;\t|"
        for line, one in enumerate(start, 1)
        for cells in csv.reader([one[:100_000]], delimiter=separator, skipinitialspace=True)
    ]
    best = max(candidates, key=lambda one: (one[0], min(one[1], 2), one[2], one[1]), default=None)
    if best is None:
        raise ExactError(
            f"{quoted(file, 200)} is empty", "it needs a header and a row for each trial"
        )
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=best[3], skipinitialspace=True, strict=True
    )
    try:
        numbered = ((reader.line_num, row) for row in reader)
        rows = {line: row for line, row in numbered if line >= -best[2] and "".join(row).strip()}
    except csv.Error as error:
        raise ParseError(f"{file}, line {reader.line_num}: {error}", "check its quotes") from None
    header = rows.pop(min(rows), []) if rows else []
    width = max((at + 1 for at, name in enumerate(header) if name.strip()), default=0)
    for line, row in rows.items():
        for inner in (cell.split("\n")[1:-1] for cell in row if "\n" in cell):
            if inner and all(one.count(best[3]) == width - 1 > 0 for one in inner):
                message = f"{file}, line {line}: a quoted cell that ends here has rows inside it"
                raise ParseError(message, "remove the stray quotes")
        if len(row) < width or "".join(row[len(header) :]).strip():
            message = f"{file}, line {line}: there are {len(row)} cells, and the header has {width}"
            raise ParseError(message, f"put quotes around any cell that has {best[3]!r} in it")
    return header[:width], {line: row for line, row in rows.items() if row != header}


def real(cell: Any) -> float:
    """A number, which may be text with a decimal comma or a per cent sign."""
    with suppress(TypeError, ValueError):
        if math.isfinite(number := float(cell)):
            return number
    is_numeral = not isinstance(cell, str) or re.fullmatch(r"[-−+0-9.,/%eE\s]*\d[\s%]*", cell)
    if not is_numeral or not isinstance(exact := to_number(cell), fmpq):
        raise ExactError(f"{quoted(cell)} is not a number", "write one such as 0.7")
    return float(exact)


def locator(axis: Axis, unknown: str) -> Callable[[Any], int]:
    """Finds a value on an axis, though a file has made it text or changed its case or spacing."""
    by_text: dict[str, list[int]] = {}

    def locate(value: Any) -> int:
        with suppress(ExactError):
            if (found := axis.find(value)) is not None:
                return found
        if not by_text:
            for position, known in enumerate(axis.values):
                by_text.setdefault(_key(known), []).append(position)
        alike = by_text.get(_key(value), [])
        alike = [at for at in alike if str(axis.values[at]) == str(value).strip()] or alike
        if len(alike) == 1 and (isinstance(value, str) or _key(value) not in _MISSING):
            return alike[0]
        with suppress(ExactError):
            if isinstance(value, str) and (found := axis.find(real(value))) is not None:
                return found
        return axis.position(value, unknown)

    return locate


def named_columns(columns: Any) -> dict[Any, str]:
    """From each variable to its column, which may have been left to have the variable's name."""
    if isinstance(columns, Mapping):
        return dict(columns)
    names = [] if columns is None else list(columns) if is_row(columns) else [columns]
    if not all(isinstance(name, Hashable) for name in names):
        raise ExactError(
            f"{quoted(columns)} does not name columns", "give a name, or a list of them"
        )
    return {name: str(name) for name in names}
