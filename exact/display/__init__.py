"""How every object shows itself: as text, as LaTeX and as a plot."""

from __future__ import annotations

from typing import Any

from exact.display.equations import equations_of
from exact.display.explanations import explain
from exact.display.export import as_csv, as_frame, rows
from exact.display.pictures.fits import plot_parameters, plot_predictions
from exact.display.pictures.phase_diagrams import plot_region
from exact.display.pictures.plots import plot_against, plot_distribution
from exact.display.plain import as_text
from exact.display.typeset import escaped, for_pdflatex, page_source
from exact.tables.distribution import values_of
from exact.tables.table import Table

__all__ = [
    "as_csv",
    "as_frame",
    "as_text",
    "escaped",
    "explain",
    "for_notebook",
    "latex",
    "plot_against",
    "plot_distribution",
    "plot_parameters",
    "plot_predictions",
    "plot_region",
    "rows",
]


def latex(value: Any, *, any_script: bool = False) -> str:
    """LaTeX for math mode, for any of our objects or a number. It needs amsmath and amssymb.

    A named table gives the equations that define it. A character that pdflatex lacks is written as
    its code point, unless `any_script` is set.
    """
    is_named = isinstance(value, Table) and values_of(value).node.operation == "named"
    source = equations_of(values_of(value).node) if is_named else page_source(value)
    return source if any_script else for_pdflatex(source)


def for_notebook(value: Any) -> str:
    return rf"$\displaystyle {page_source(value)}$"
