"""How every object shows itself: as text, as LaTeX and as a plot."""

from __future__ import annotations

from typing import Any

from exact.display.explanations import explain
from exact.display.labels import spreadsheet_label
from exact.display.plain import as_text
from exact.display.plots import plot_against, plot_distribution
from exact.display.typeset import as_latex, escaped

__all__ = [
    "as_latex",
    "as_text",
    "escaped",
    "explain",
    "for_notebook",
    "latex",
    "plot_against",
    "plot_distribution",
    "spreadsheet_label",
]


def latex(value: Any) -> str:
    """LaTeX for math mode, for any of our objects or a number. It needs amsmath and amssymb."""
    return as_latex(value)


def for_notebook(value: Any) -> str:
    return rf"$\displaystyle {as_latex(value)}$"
