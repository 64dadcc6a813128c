"""What a command has to say, as text, LaTeX or JSON."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sympy as sp

from exact.display import as_text, latex
from exact.display.pages import Page, decimal_text
from exact.errors import UndefinedError, printable
from exact.numbers.bridge import to_number
from exact.numbers.substitution import digits
from exact.numbers.writing import full_text


@dataclass
class Report:
    """`items` are headings and objects to show; `data` makes the JSON."""

    items: list[Any]
    data: Callable[[], Any] = dict
    status: int = 0
    note: str = ""

    def rendered(self, kind: str) -> str:
        if kind == "json":
            return json.dumps(self.data(), indent=2)
        if kind in ("latex", "xelatex"):
            shown = (item for item in self.items if not isinstance(item, str))
            sources = (latex(item, any_script=kind == "xelatex") for item in shown)
            return "\n".join(f"\\[\n{source}\n\\]" for source in sources)
        return "\n".join(
            printable(item) if isinstance(item, str) else as_text(item) for item in self.items
        )


def equation(value: sp.Expr, name: str = "") -> Page:
    """A value beside its decimal, with ≈ where that is rounded."""
    cells: list[Any] = [name, value]
    if (text := decimal_text(to_number(value))) and not value.is_Integer:
        is_exact = to_number(text) == to_number(value)
        cells += ["=", text.rstrip("0")] if is_exact and "e" not in text else ["≈", text]
    return Page([[cells]])


def count_data(count: int) -> int | str:
    """A count is a string where a reader that holds numbers as floats would round it."""
    return count if count < 2**53 else str(count)


def number_data(value: sp.Expr) -> dict[str, str | None]:
    """Both forms are strings, so that no reader of the JSON rounds them unawares."""
    try:
        decimal = str(digits(value))
    except UndefinedError:
        decimal = None
    return {"exact": full_text(value), "decimal": decimal}
