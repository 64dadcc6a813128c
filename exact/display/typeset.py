"""Pages as LaTeX for math mode, which pdflatex (with amsmath and amssymb) and MathJax both set."""

from __future__ import annotations

import itertools
import re
import unicodedata
from typing import Any

import sympy as sp
from sympy.printing.latex import LatexPrinter

from exact.budget import depth_guarded
from exact.display.pages import Bar, Indented, Inline, Whole, page
from exact.display.plain import is_large, is_long, number_text, short_digits
from exact.errors import printable
from exact.numbers.writing import full_text
from exact.ttr.notation.printing import END_SUBSCRIPT, Layout, Rows, Word, layout
from exact.ttr.terms import Term

_SYMBOLS = {
    **{char: f"\\{char}" for char in "_%&#${}"},
    **{char: f"{{{char}}}" for char in "<>|"},
    "\\": r"\backslash ",
    "~": r"{\sim}",
    "^": r"\hat{\ }",
    '"': "{''}",
    "`": "{'}",
    "′": "{'}",
    "¬": r"\neg ",
    "∧": r"\wedge ",
    "∨": r"\vee ",
    "→": r"\rightarrow ",
    "↦": r"\mapsto ",
    "⇑": r"{\Uparrow}",
    "⊥": r"\bot ",
    "⟨": r"\langle ",
    "⟩": r"\rangle ",
    "∞": r"\infty ",
    "≤": r"\leq ",
    "≥": r"\geq ",
    "≠": r"\neq ",
    "≈": r"\approx ",
    "⊑": r"\sqsubseteq ",
    "−": "{-}",
    **{
        char: f"\\{unicodedata.name(char).split()[-1].lower().replace('lamda', 'lambda')} "
        for char in "αβγδεζηθικλμνξπρστυφχψω"
    },
    **{
        char: f"\\{unicodedata.name(char).split()[-1].title().replace('Lamda', 'Lambda')} "
        for char in "ΓΔΘΛΞΠΣΦΨΩ"
    },
}
_SPECIAL = re.compile(f"([{re.escape(''.join(_SYMBOLS))}])")
_PUNCTUATION = {"_{": "_{", END_SUBSCRIPT: "}", " . ": r"\,.\,", "List": r"\text{List}"}
_SAFE_SYMBOL = re.compile(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)?")
_LINE = 75


def escaped(text: str) -> str:
    """Any text, set upright. Nothing in it can act as a command."""
    pieces = _SPECIAL.split(printable(text).replace("\n", " "))
    return "".join(
        _SYMBOLS.get(piece) or (rf"\text{{{piece}}}" if piece else "") for piece in pieces
    )


class _Printer(LatexPrinter):  # type: ignore[misc]
    def _print(self, expr: Any, **settings: Any) -> str:
        if isinstance(expr, sp.Symbol) and not _SAFE_SYMBOL.fullmatch(expr.name):
            return f"{{{escaped(expr.name)}}}"
        if isinstance(expr, sp.Rational) and max(abs(expr.p), expr.q) > 10**20:
            parts = [escaped(short_digits(part)) for part in full_text(expr).split("/")]
            return r"\frac{{{}}}{{{}}}".format(*parts) if len(parts) > 1 else parts[0]
        return str(super()._print(expr, **settings))


def _formula(value: sp.Expr) -> str:
    return escaped(number_text(value)) if is_long(value) else str(_Printer().doprint(value))


def _array(rows: list[list[str]], columns: str) -> str:
    body = " & ".join(rows[0])
    for above, row in itertools.pairwise(rows):
        # Fractions need room. The braces keep a row that starts with [ from being an argument.
        gap = "[1ex]" if any("\\frac" in cell for cell in (*above, *row)) else "{}"
        body += f" \\\\{gap}\n" + " & ".join(row)
    return f"\\begin{{array}}{{{columns}}}\n{body}\n\\end{{array}}"


def _laid_out(pieces: Layout, tables: bool) -> str:
    text = []
    for piece in pieces:
        if isinstance(piece, Rows):
            rows = [
                [_laid_out(left, tables), sign, _laid_out(right, tables)]
                for left, sign, right in piece.rows
            ]
            inner = (
                _array(rows, "lcl")
                if tables and len(rows) > 1
                else ",\\ ".join(map(" ".join, rows))
            )
            text.append(rf"\left[{inner}\right]")
        elif isinstance(piece, Word):
            text.append(escaped(piece.text))
        elif isinstance(piece, sp.Expr):
            text.append(_formula(piece))
        else:
            text.append(
                _PUNCTUATION.get(piece) or "".join(_SYMBOLS.get(char, char) for char in piece)
            )
    return "".join(text)


def _term(term: Term, tables: bool) -> str:
    if is_large(term):
        return escaped(str(term)[:300] + " ...")
    return _laid_out(layout(term), tables)


def _wrapped(value: sp.Expr) -> str:
    terms = sorted(sp.Add.make_args(value), key=lambda term: len(number_text(term, 400)))
    lines, room = [""], _LINE
    for position, term in enumerate(terms[:20]):
        if (room := room - len(number_text(term, 400)) // 2) < 0:
            lines.append("")
            room = _LINE - len(number_text(term, 400)) // 2
        lines[-1] += (
            "" if not position or term.could_extract_minus_sign() else " {} + "
        ) + _formula(term)
    lines[-1] += r" + \cdots" * (len(terms) > 20)
    return _array([[rf"\displaystyle {line}"] for line in lines], "l")


def _cell(cell: Any) -> str:
    match cell:
        case Bar(share):
            return rf"\rule{{{8 * max(0, min(1, share)):.2f}em}}{{1.4ex}}"
        case Indented(depth, text):
            return r"\quad " * depth + escaped(text)
        case Inline(term):
            return _term(term, tables=False)
        case Whole(expr):
            return _wrapped(expr)
        case Rows():
            return _laid_out([cell], tables=True)
        case Term():
            return _term(cell, tables=True)
        case sp.Expr():
            return _formula(cell)
    return r"\rightarrow_\beta" if cell == "→β" else escaped(str(cell))


@depth_guarded
def as_latex(value: object) -> str:
    parts = []
    for block in page(value).blocks:
        if isinstance(block, str):
            parts.append(escaped(block))
        elif block:
            rows = [list(map(_cell, row)) for row in block]
            parts.append(
                rows[0][0] if len(rows) == len(rows[0]) == 1 else _array(rows, "l" * len(rows[0]))
            )
    return parts[0] if len(parts) == 1 else _array([[part] for part in parts], "l")
