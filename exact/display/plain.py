"""Pages as plain text, with record types as the papers' bracketed tables."""

from __future__ import annotations

import itertools
import re
import textwrap
import unicodedata
from typing import Any

import sympy as sp
from flint import fmpq

from exact.budget import depth_guarded
from exact.display import formulas
from exact.display.derivations import brief
from exact.display.pages import Bar, Indented, Inline, Step, Whole, page
from exact.errors import LimitError, printable
from exact.numbers.results.long_numbers import LazyNumber, LongFormula, summary
from exact.numbers.writing import full_text
from exact.spelling import GREEK
from exact.ttr.notation.printing import Layout, Rows, inline, piece_text
from exact.ttr.terms import Term

Block = list[str]  # lines, of which the middle one lines up with its neighbours
_BAR_WIDTH, _FRACTION_DIGITS, _PAGE_WIDTH = 20, 26, 84
_LARGE_TERM, _DEEP_TERM, _MOST_LINES, _TABLE_WIDTH = 600, 40, 30, 96


def text_width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF")
        for char in text
    )


def _beside(
    blocks: list[Block], gap: str = "", centred: bool = True, widths: list[int] | None = None
) -> Block:
    height = max(map(len, blocks))
    columns = []
    for at, block in enumerate(blocks):
        above = (height - 1) // 2 - (len(block) - 1) // 2 if centred else 0
        width = widths[at] if widths else max(map(text_width, block))
        lines = [""] * above + block + [""] * (height - above - len(block))
        columns.append([line + " " * (width - text_width(line)) for line in lines])
    return [gap.join(parts) for parts in zip(*columns)]


def _table(rows: list[list[Block]], gap: str, centred: bool) -> Block:
    widths = [max(text_width(line) for block in column for line in block) for column in zip(*rows)]
    used = [at for at, width in enumerate(widths) if width]
    return [
        line
        for row in rows
        for line in _beside(
            [row[at] for at in used] or [[""]], gap, centred, [widths[at] for at in used]
        )
    ]


def _laid_out(pieces: Layout) -> Block:
    blocks = []
    for piece in pieces:
        if isinstance(piece, Rows):
            lines = _table(
                [[_laid_out(left), [sign], _laid_out(right)] for left, sign, right in piece.rows],
                " ",
                True,
            )
            edges = ["⎡⎤", *["⎢⎥"] * (len(lines) - 2), "⎣⎦"] if len(lines) > 1 else ["[]"]
            blocks.append([edge[0] + line + edge[1] for line, edge in zip(lines, edges)])
        else:
            blocks.append([number_text(piece) if isinstance(piece, sp.Expr) else piece_text(piece)])
    return _beside(blocks)


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 4] + " ..."


def short_digits(digits: str) -> str:
    return digits if len(digits) <= _FRACTION_DIGITS else f"{digits[:6]}...({len(digits):,} digits)"


def is_long(value: sp.Expr) -> bool:
    return sum(1 for _ in itertools.islice(sp.preorder_traversal(value), 2001)) > 2000


def number_text(value: sp.Expr, width: int = formulas.LINE) -> str:
    """A number or formula, abbreviated if it is long."""
    if value.is_Rational or (isinstance(value, LazyNumber) and isinstance(value.formula, fmpq)):
        return "/".join(map(short_digits, full_text(value).split("/")))
    if isinstance(value, LazyNumber | LongFormula):
        return f"<{summary(value)}>"
    if is_long(value):
        names = ", ".join(sorted(map(str, value.free_symbols))[:8])
        return f"<a long formula in {names or 'constants'}>"
    return _cut(full_text(value, GREEK), width)


def _wrapped(value: sp.Expr) -> Block:
    """A sum broken between its terms."""
    terms = [number_text(term, 400) for term in sp.Add.make_args(value)]
    lines: Block = []
    for term in sorted(terms, key=lambda term: (len(term), term))[:60]:
        signed = f"- {term[1:]}" if term.startswith("-") else f"+ {term}"
        if lines and len(lines[-1]) + len(signed) < _PAGE_WIDTH:
            lines[-1] += f" {signed}"
        else:
            lines += textwrap.wrap(signed if lines else term, _PAGE_WIDTH, subsequent_indent="    ")
    return (
        lines if len(lines) <= _MOST_LINES and len(terms) <= 60 else [*lines[:_MOST_LINES], "+ ..."]
    )


def is_large(term: Term) -> bool:
    return term.size > _LARGE_TERM or term.depth > _DEEP_TERM


def _folded(text: str) -> Block:
    lines = textwrap.wrap(
        re.sub(r" ([:=]) ", "\0\\1\0", _cut(text, 2000)),  # a line does not break in a field
        _TABLE_WIDTH,
        subsequent_indent="  ",
        break_on_hyphens=False,
    )
    return [line.replace("\0", " ") for line in lines]


def _term(term: Term) -> Block:
    """A table; or running text, where a terminal would fold the table's lines into each other."""
    pieces = brief(term)
    if not is_large(term) and text_width((table := _laid_out(pieces))[0]) <= _TABLE_WIDTH:
        return table
    return _folded(inline(pieces))


def _cell(cell: Any) -> Block:
    match cell:
        case Bar(share):
            eighths = round(max(0, min(1, share)) * _BAR_WIDTH * 8)
            return [("█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8].strip()).ljust(_BAR_WIDTH)]
        case Indented(depth, text):
            return ["  " * depth + printable(text)]
        case Inline(term):
            return [_cut(inline(brief(term)), 160)]
        case Step():
            return _folded(inline(cell.layout()))
        case Whole(expr):
            return _wrapped(expr)
        case Rows():
            return _laid_out([cell])
        case Term():
            return _term(cell)
        case sp.Expr():
            return [printable(number_text(cell))]
    return [printable(str(cell))]


def as_text(value: object) -> str:
    """An object as the REPL shows it. It never fails for being too large."""
    try:
        return _page_text(value)
    except LimitError:
        return f"<a {type(value).__name__} too large to show>"


@depth_guarded
def _page_text(value: object) -> str:
    lines = []
    for block in page(value).blocks:
        if isinstance(block, str):
            lines.append(printable(block))
        elif block:
            centred = not any(isinstance(cell, Whole | Step) for cell in block[-1])
            lines += _table([list(map(_cell, row)) for row in block], "  ", centred)
    return "\n".join(line.rstrip() for line in lines)
