"""What each object shows, whatever the medium: a page of lines and tables."""

from __future__ import annotations

import functools
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import sympy as sp

from exact.display.derivations import marked
from exact.display.labels import label
from exact.errors import UndefinedError
from exact.numbers.formula import (
    Formula,
    Number,
    symbols_in,
)
from exact.numbers.results.long_numbers import bounded_text
from exact.numbers.signs import TINIEST, decimals, glimpse
from exact.ttr.notation.printing import Layout
from exact.ttr.reduction import redex_of
from exact.ttr.terms import Term

MOST_ROWS = 30


class Bar(NamedTuple):
    share: float  # for drawing only


class Indented(NamedTuple):
    depth: int
    text: str


class Inline(NamedTuple):
    """A term on one line, without tables."""

    term: Term


class Step(NamedTuple):
    """A line of a derivation."""

    term: Term
    words: Mapping[Term, str] | None

    def layout(self) -> Layout:
        return marked(self.term, redex_of(self.term), self.words)


class Whole(NamedTuple):
    """A formula that gets as many lines as it needs."""

    expr: sp.Expr


class Page(NamedTuple):
    """Each block is a line of text, or a table: a list of rows of cells."""

    blocks: list[str | list[list[Any]]]


def decimal_text(value: Number) -> str:
    """Four places; or two significant digits for what would otherwise look like 0."""
    if symbols_in(value):
        return ""
    try:
        is_deferred = isinstance(value, Formula) and value.lazy
        number = glimpse(value) if is_deferred else decimals([value], 20)[0]
    except UndefinedError:
        return ""
    if number is None:
        return "≈ 0"
    if number.copy_abs() == TINIEST:
        return bounded_text(number)
    return f"{number:.1e}" if number and not 5e-5 <= number.copy_abs() < 1e9 else f"{number:.4f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def more(total: int, shown: int, what: str) -> list[str]:
    return [f"... and {total - shown:,} more {what}"] if total > shown else []


@functools.singledispatch
def page(value: object) -> Page:
    return value if isinstance(value, Page) else Page([[[value]]])


def listing(heading: str, values: Sequence[Any]) -> list[list[Any]]:
    text = ", ".join(map(label, values[:13])) + f", ... ({len(values):,} in all)" * (
        len(values) > 13
    )
    return [["" if at else heading, line] for at, line in enumerate(textwrap.wrap(text, 70))]
