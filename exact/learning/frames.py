"""Wide frames: one row for each situation or object, and one column for each of its features."""

from __future__ import annotations

import numbers
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import sympy as sp

from exact.errors import ExactError, ModelError, UnknownNameError, near_matches, quoted
from exact.learning.rows import UNOBSERVED, names_probabilities, situation_of
from exact.numbers.formula import ONE, ZERO, Number
from exact.numbers.side_conditions import SideConditions
from exact.spelling import folded
from exact.text import cleaned
from exact.ttr.notation.declarations import bare_signature
from exact.ttr.operations import as_term
from exact.ttr.terms import BUILT_IN, TYPE, Name, Term

_NAME_COLUMNS = ("situation", "sit", "scene", "object", "id", "name", "unnamed: 0")
_EMPTY = frozenset({"", "?", "-", "na", "n/a", "#n/a", "nan", "null"})
_TRUTHS = {
    **dict.fromkeys(("true", "yes", "t", "y"), ONE),
    **dict.fromkeys(("false", "no", "f", "n"), ZERO),
}
_TAKEN = {*BUILT_IN, *bare_signature().quantifiers}
_NUMERAL = re.compile(r"[-+]?[.,]?\d[\d.,/ ]*([eE][-+]?\d+)? *%?")


def is_frame(value: object) -> bool:
    return hasattr(value, "itertuples")


def is_wide(rows: Any) -> bool:
    """Whether this is a frame that cannot be one of situations, types and probabilities."""
    if not is_frame(rows) or not len(rows.columns) or names_probabilities(rows.columns):
        return False
    if len(rows.columns) != 3:
        return True
    return not all(isinstance(kind, str | Term) or is_empty(kind) for kind in rows.iloc[:20, 1])


def named_rows(frame: Any, column: object = None) -> dict[Any, Any]:
    """Each row of a frame, of a list or of a dict, by its name. A frame's empty cell is None."""
    if is_frame(frame):
        for twice in frame.columns[frame.columns.duplicated()]:
            raise ExactError(f"the column {quoted(twice)} occurs twice", "rename one of the two")
        # A float32 would change its digits on the way to a Python float.
        columns = [
            [None if gap else cell for cell, gap in zip(own.array, own.isna())]
            for _, own in frame.items()
        ]
        names, rows = list(frame.index), [dict(zip(frame.columns, row)) for row in zip(*columns)]
    elif hasattr(frame, "items"):
        names, rows = list(frame.keys()), [row for _, row in frame.items()]
    elif isinstance(frame, Iterable) and not isinstance(frame, str):
        names = list(range(len(rows := list(frame))))
    else:
        raise ExactError(f"{quoted(frame)} is not a frame", "for a file, use pandas.read_csv")
    headings = list(rows[0]) if rows and isinstance(rows[0], Mapping) else []
    if column is None and not isinstance(frame, Mapping):
        spelt = {_text(heading).lower(): heading for heading in headings}
        column = next((spelt[name] for name in _NAME_COLUMNS if name in spelt), None)
    if column is not None and rows:
        if column not in headings:
            raise UnknownNameError(
                f"there is no column {quoted(column)}", near_matches(column, headings)
            )
        rows = [row for row in rows if not all(map(is_empty, row.values()))]
        names = [row.get(column) for row in rows]
        rows = [{key: cell for key, cell in row.items() if key != column} for row in rows]
    names = [int(name) if isinstance(name, float) and name.is_integer() else name for name in names]
    for name, times in Counter(names).items():
        if name is None or times > 1:
            what = "no name" if name is None else f"the name {quoted(name)}"
            message = f"{times} row{'s have' if times > 1 else ' has'} {what}"
            raise ExactError(message, "give each its own, as with frame.reset_index(drop=True)")
    return dict(zip(names, rows))


def _text(value: object) -> str:
    whole = isinstance(value, float) and value.is_integer()
    return " ".join(cleaned(str(int(value) if whole else value)).split())  # type: ignore[call-overload]


def is_empty(cell: Any) -> bool:
    if isinstance(cell, str):
        return cell.strip().lower() in _EMPTY
    return (
        cell is None
        or (isinstance(cell, float | np.floating) and cell != cell)
        or type(cell).__name__ == "NAType"  # pandas need not be installed
    )


def _is_word(cell: object) -> bool:
    """Whether a cell names a category, and is neither a number nor a yes or no."""
    if isinstance(cell, str):
        return not (folded(cell := _text(cell)) in _TRUTHS or _NUMERAL.fullmatch(cell))
    return not isinstance(cell, numbers.Number | np.bool_ | sp.Expr)


def _chance(cell: Any, column: object, name: object) -> Number:
    """A cell that is not a word, as a probability."""
    if isinstance(cell, str) and (truth := _TRUTHS.get(folded(_text(cell)))) is not None:
        return truth
    try:
        return SideConditions().probability(cell, lambda: f"{quoted(column)} of {quoted(name)}")
    except ModelError as error:
        error.hint = (
            "a column of numbers holds probabilities. Divide percentages by 100, put measurements "
            'into bins with pandas.cut, mark codes with .astype("category"), or pass situation= '
            "for a column of names"
        )
        raise


def _column_type(column: object) -> Term:
    if isinstance(column, Term):
        return column
    if re.match(r"\[|\w+\(", text := _text(column)):
        return as_term(text, bare_signature(), TYPE)
    return Name(f"is_{text}" if text in _TAKEN else text)


def _qualified(column: object, value: str) -> str:
    return f"{_text(column)}_{value}"


def evidence_in(
    features: Mapping[Any, Any], known: Iterable[Term], name: object
) -> dict[Any, tuple[Term, Number]]:
    """What each cell of a row says of some types, which are named as `WideFrame` names them."""
    types = {folded(kind.text) if isinstance(kind, Name) else kind: kind for kind in known}
    found = {}
    for column, cell in features.items():
        if is_empty(cell):
            continue
        own = _column_type(column)
        kind = types.get(folded(own.text) if isinstance(own, Name) else own)
        long, short = folded(_qualified(column, _text(cell))), folded(_text(cell))
        if kind is not None and not _is_word(cell):
            found[column] = kind, _chance(cell, column, name)
        elif value := types.get(long) or (types.get(short) if isinstance(cell, str) else None):
            found[column] = value, ONE
    return found


class WideFrame:
    """The rows of a history, and in `groups` the values of each column of categories."""

    def __init__(self, frame: Any, situation: object = None) -> None:
        if is_frame(frame) and names_probabilities(frame.columns):
            message = "this frame has a column of probabilities, so its rows are judgements"
            raise ExactError(message, "read it with History(frame), or rename the column")
        table = named_rows(frame, situation)
        if not all(isinstance(row, Mapping) for row in table.values()):
            hint = "pass a pandas frame, a list of dicts, or a dict from situations to dicts"
            raise ExactError("these rows do not name their columns", hint)
        self.names = list(map(situation_of, table))
        columns = {
            column: [None if is_empty(cell := row.get(column)) else cell for row in table.values()]
            for column in {column: None for row in table.values() for column in row}
        }
        marked = set(frame.select_dtypes("category")) if is_frame(frame) else set()
        values = {
            column: spellings
            for column, cells in columns.items()
            if (spellings := self._categories(column, cells, column in marked))
        }
        uses = Counter(value for own in values.values() for value in own)
        uses.update(folded(_text(column)) for column in columns.keys() - values.keys())
        uses.update(map(folded, _TAKEN))
        self.groups: list[tuple[Term, ...]] = []
        self._cells: list[list[list[tuple[Term, Number | str]]]] = []
        for column, cells in columns.items():
            if own := values.get(column):
                is_plain = all(uses[value] == 1 and value[0].isalpha() for value in own)
                texts = {v: own[v] if is_plain else _qualified(column, own[v]) for v in sorted(own)}
                self._add_categories({value: Name(text) for value, text in texts.items()}, cells)
            else:
                kind = _column_type(column)
                chances = [
                    UNOBSERVED if cell is None else _chance(cell, column, name)
                    for name, cell in zip(self.names, cells)
                ]
                self._cells.append([[(kind, chance)] for chance in chances])

    def _categories(self, column: object, cells: list[Any], is_marked: bool) -> dict[str, str]:
        """The spelling of each value, if this is a column of categories."""
        try:
            distinct = {cell: _is_word(cell) for cell in dict.fromkeys(cells) if cell is not None}
        except TypeError:
            message = f"the column {quoted(column)} has a collection in a cell"
            raise ExactError(message, "give each feature a column of its own") from None
        figures = [
            cell
            for cell, is_word in distinct.items()
            if not is_word and folded(_text(cell)) not in _TRUTHS
        ]
        word = next((cell for cell, is_word in distinct.items() if is_word), None)
        if word is None and not (is_marked and figures):
            return {}
        if figures and not is_marked:
            message = (
                f"the column {quoted(column)} has both {quoted(word)} and {quoted(figures[0])}"
            )
            raise ExactError(message, 'correct one, or mark categories with .astype("category")')
        return {folded(text): text for text in sorted(map(_text, distinct), reverse=True)}

    def _add_categories(self, types: dict[str, Term], cells: list[Any]) -> None:
        if len(types) > 1:
            self.groups.append(tuple(types.values()))
        said: dict[Any, list[tuple[Term, Number | str]]] = {
            cell: [(types[folded(_text(cell))], ONE)] for cell in set(cells) - {None}
        }
        said[None] = [(kind, UNOBSERVED) for kind in types.values()]
        self._cells.append([said[cell] for cell in cells])

    def __iter__(self) -> Iterator[tuple[Any, Term, Number | str]]:
        for name, *cells in zip(self.names, *self._cells):
            yield from ((name, kind, chance) for cell in cells for kind, chance in cell)
