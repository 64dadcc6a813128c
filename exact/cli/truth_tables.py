"""An RSA model from a spreadsheet: a row for each utterance, and a column for each world."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from flint import fmpq

from exact.errors import ExactError, ParseError, quoted
from exact.floats.data import csv_rows
from exact.numbers.bridge import result, to_number
from exact.rsa.model import RSA
from exact.spelling import folded
from exact.text import cleaned, read_file

_TRUTH = {"true": 1, "t": 1, "yes": 1, "false": 0, "f": 0, "no": 0}


def _truth(cell: str) -> object:
    """No symbols here, since a tick or a slip would be taken for one."""
    if folded(cell) in _TRUTH:
        return _TRUTH[folded(cell)]
    if not any(map(str.isdigit, cell)) or not (
        isinstance(number := to_number(cell), fmpq) and number <= 1
    ):
        raise ParseError(
            f"{quoted(cell)} is not a truth value", "write 1, 0 or a degree such as 0.9"
        )
    return result(number)


def _number(cell: str) -> object:
    if folded(cell) in ("", "na", "n/a", "nan"):
        raise ParseError("the cell is empty", "give a number, or a name for a parameter")
    return result(to_number(cell))


def _answer(cell: str) -> object:
    if not cell:
        raise ParseError("the cell is empty", "give this world's answer to the question")
    return folded(cell)


_OTHER_ROWS = {"prior": _number, "qud": _answer}
_OUR_WORDS = ("prior", "qud", "cost")


def _name(cell: str) -> str:
    name = " ".join(cleaned(cell).split())
    word = folded(name).rstrip(": ").removesuffix("s")
    return word if word in _OUR_WORDS else name


def _refuse_near_misses(names: list[str], path: str) -> None:
    """A prior or cost under another heading would pass for an utterance or a world."""
    for name in names:
        words = re.findall(r"\w+", folded(name))
        for ours in _OUR_WORDS:
            is_like = len(words) < 3 and any(
                sorted(w) in (sorted(ours), sorted(ours + "s")) for w in words
            )
            if name != ours and (is_like or (ours == "prior" and re.match(r"(?i)pr?\(", name))):
                hint = f"write just {ours} if it is that, and otherwise another name"
                raise ParseError(f"{path}: {quoted(name)} looks like the {ours}", hint)


def rsa_from(path: str, alpha: object) -> RSA:
    """The rows "prior" and "qud", and the column "cost", may be left out."""
    if path.lower().endswith((".xlsx", ".xls", ".ods", ".numbers", ".ttr")):
        raise ParseError(f"{quoted(path, 200)} is not a CSV table", "save a spreadsheet as CSV")
    header, rows = csv_rows(read_file(path), ["utterance"], path)
    header = list(map(_name, header))
    first = next((at for at, name in enumerate(header) if folded(name) == "utterance"), 0)
    costs = [at for at, name in enumerate(header) if at != first and name == "cost"]
    columns = [at for at in range(len(header)) if at not in (first, *costs[:1])]
    worlds = [header[at] for at in columns]
    if not worlds or not rows or not all(worlds):
        hint = "start it with a line such as: utterance, w1, w2"
        raise ParseError(f"{quoted(path, 200)} is not a table of utterances and worlds", hint)

    def read(line: int, at: int, reader: Callable[[str], object]) -> object:
        try:
            return reader(cleaned(rows[line][at]).strip())
        except ExactError as error:
            error.message = f"{path}, line {line}, column {quoted(header[at])}: {error.message}"
            error.place = None
            raise

    names = {line: _name(row[first]) for line, row in rows.items()}
    _refuse_near_misses([*worlds, *names.values()], path)
    if (
        folded(header[first]) in ("world", "worlds", "state", "states")
        or {*_OUR_WORDS} & {*worlds}
        or "cost" in names.values()
    ):
        hint = "give each utterance, the prior and the qud a row; each world and the cost a column"
        raise ParseError(
            f"{quoted(path, 200)} has a row where a column should be, or the reverse", hint
        )
    _require_distinct(worlds, f"{path}: on the first line, which names the worlds,")
    _require_distinct(list(names.values()), f"{path}: the row")
    options: dict[str, Any] = {"worlds": worlds, "utterances": {}, "cost": {} if costs else None}
    for line, name in names.items():
        reader = _OTHER_ROWS.get(name, _truth)
        cells = {header[at]: read(line, at, reader) for at in columns}
        if reader is not _truth:
            options["qud" if reader is _answer else "worlds"] = cells
            continue
        options["utterances"][name] = cells
        if costs:
            options["cost"][name] = read(line, costs[0], lambda cell: _number(cell or "0"))
    return RSA(alpha=alpha, **options)


def _require_distinct(names: list[str], what: str) -> None:
    seen: set[str] = set()
    for name in names:
        if name in seen:
            raise ParseError(f"{what} {quoted(name)} occurs twice", "give each its own name")
        seen.add(name)
