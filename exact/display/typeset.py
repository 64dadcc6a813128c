"""Pages as LaTeX for math mode, for KaTeX, MathJax and pdflatex (with amsmath and amssymb)."""

from __future__ import annotations

import itertools
import re
import unicodedata
from typing import Any

import sympy as sp
from sympy.printing.latex import LatexPrinter

from exact.budget import depth_guarded
from exact.display.derivations import CLOSE_REDEX, OPEN_REDEX, brief
from exact.display.pages import Bar, Indented, Inline, Step, Whole, page
from exact.display.plain import is_large, is_long, number_text, short_digits
from exact.errors import printable
from exact.numbers.writing import full_text
from exact.ttr.notation.printing import END_SUBSCRIPT, Layout, Rows, Word
from exact.ttr.terms import Term

_GREEK = {
    char: unicodedata.name(char).split()[-1].lower().replace("lamda", "lambda")
    for char in "αβγδεζηθικλμνξπρστυφχψω"
}
_GREEK |= {char: _GREEK[char.lower()].title() for char in "ΓΔΘΛΞΠΣΦΨΩ"}
_COMMANDS = {*_GREEK.values(), "varepsilon", "vartheta", "varphi", "varrho", "varsigma", "ell"}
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
    "⟦": r"{[\![}",
    "⟧": r"{]\!]}",
    "∀": r"\forall ",
    "∃": r"\exists ",
    "∈": r"\in ",
    "∅": r"\emptyset ",
    "ς": r"\varsigma ",
    **{char: f"\\{name} " for char, name in _GREEK.items()},
    # TeX has no commands for the Greek letters that look like Latin ones.
    **{char: rf"\text{{{twin}}}" for char, twin in zip("οΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "oABEZHIKMNOPTYX")},
}
# KaTeX refuses loose accents and many mathematical signs in text; the rest here are invisible.
_BEYOND_KATEX = re.compile(
    "[\u0300-\u036f\u2028-\u202e\u203c\u2066-\u2069\u2100-\u2aff\U0001d400-\U0001d7ff]"
)
# All but the characters that pdflatex sets with its default fonts.
_BEYOND_PDFLATEX = re.compile(
    "[^\n -~¡-ª®-º¼-ÏÑ-Ýß-ïñ-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİ-ķĹ-ľŁ-ňŌ-ťŨ-űŴ-žǍ-ǔȘ-țḍḥḷṃṅṇṛṣṭẞ‐-—‖‘’“”†‡•…]"
)
_SPECIAL = re.compile(f"([{re.escape(''.join(_SYMBOLS))}])")
_PUNCTUATION = {"_{": "_{", END_SUBSCRIPT: "}", " . ": r"\,.\,", "List": r"\text{List}"}
_PUNCTUATION |= {OPEN_REDEX: r"\underline{", CLOSE_REDEX: "}"}
_SUBSCRIPTED = re.compile(r"([A-Za-z]+)(?:([0-9]+)|_([A-Za-z0-9]+))?")
_NEEDS_ROOM = re.compile(r"\\frac|\\underline")
_LINE = 55


def _code_point(match: re.Match[str]) -> str:
    return f"[U+{ord(match[0]):04X}]"


def escaped(text: str) -> str:
    """Any text, set upright. Nothing in it can act as a command."""
    pieces = _SPECIAL.split(printable(text).replace("\n", " "))
    return "".join(
        _SYMBOLS.get(piece) or rf"\text{{{_BEYOND_KATEX.sub(_code_point, piece)}}}"
        for piece in pieces
        if piece
    )


def symbol_source(name: str) -> str:
    """Not left to sympy, which reads the end of `lexical` or `normbar` as a style or an accent."""
    if not (match := _SUBSCRIPTED.fullmatch(name)):
        return f"{{{escaped(name)}}}"
    base, *below = ("\\" * (part in _COMMANDS) + part for part in match.groups() if part)
    return f"{base}_{{{below[0]}}}" if below else base


class _Printer(LatexPrinter):  # type: ignore[misc]
    def _print(self, expr: Any, **settings: Any) -> str:
        if isinstance(expr, sp.Symbol):
            return symbol_source(expr.name)
        if isinstance(expr, sp.Rational) and max(abs(expr.p), expr.q) > 10**20:
            parts = [escaped(short_digits(part)) for part in full_text(expr).split("/")]
            return r"\frac{{{}}}{{{}}}".format(*parts) if len(parts) > 1 else parts[0]
        return str(super()._print(expr, **settings))


def formula_source(value: sp.Expr) -> str:
    return escaped(number_text(value)) if is_long(value) else str(_Printer().doprint(value))


def _array(rows: list[list[str]], columns: str) -> str:
    body = " & ".join(rows[0])
    for above, row in itertools.pairwise(rows):
        # The braces keep a row that starts with [ from being an argument.
        gap = "[1ex]" if any(map(_NEEDS_ROOM.search, (*above, *row))) else "{}"
        body += f" \\\\{gap}\n" + " & ".join(row)
    return f"\\begin{{array}}{{{columns}}}\n{body}\n\\end{{array}}"


def _laid_out(pieces: Layout, tables: bool) -> str:
    text = []
    for before, piece in itertools.pairwise(["", *pieces]):
        if before == END_SUBSCRIPT and piece == "_{":
            text.append("{}")  # TeX allows one subscript to a base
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
            text.append(formula_source(piece))
        else:
            text.append(
                _PUNCTUATION.get(piece) or "".join(_SYMBOLS.get(char, char) for char in piece)
            )
    return "".join(text)


def _term(term: Term, tables: bool) -> str:
    if is_large(term):
        return escaped(str(term)[:300] + " ...")
    return _laid_out(brief(term), tables)


def _wrapped(value: sp.Expr) -> str:
    terms = sorted(sp.Add.make_args(value), key=lambda term: len(number_text(term, 400)))
    lines, room = [""], _LINE
    for position, term in enumerate(terms[:60]):
        if (room := room - len(number_text(term, 400)) // 2) < 0:
            lines.append("")
            room = _LINE - len(number_text(term, 400)) // 2
        lines[-1] += (
            "" if not position or term.could_extract_minus_sign() else " {} + "
        ) + formula_source(term)
    lines[-1] += r" + \cdots" * (len(terms) > 60)
    rows = [[rf"\displaystyle {line}"] for line in lines if line]
    return _array(rows, "l") if len(rows) > 1 else rows[0][0]


def cell_source(cell: Any) -> str:
    match cell:
        case Bar(share):
            return rf"\rule{{{8 * max(0, min(1, share)):.2f}em}}{{1.4ex}}"
        case Indented(depth, text):
            return r"\quad " * depth + escaped(text)
        case Inline(term):
            return _term(term, tables=False)
        case Step(term) if is_large(term):
            return _term(term, tables=False)
        case Step():
            return _laid_out(cell.layout(), tables=True)
        case Whole(expr):
            return _wrapped(expr)
        case Rows():
            return _laid_out([cell], tables=True)
        case Term():
            return _term(cell, tables=True)
        case sp.Expr():
            return formula_source(cell)
    return {"→β": r"\rightarrow_\beta", "=": "="}.get(str(cell)) or escaped(str(cell))


@depth_guarded
def page_source(value: object) -> str:
    parts = []
    for block in page(value).blocks:
        if isinstance(block, str):
            parts.append(escaped(block))
        elif block:
            rows = [list(map(cell_source, row)) for row in block]
            parts.append(
                rows[0][0] if len(rows) == len(rows[0]) == 1 else _array(rows, "l" * len(rows[0]))
            )
    return parts[0] if len(parts) == 1 else _array([[part] for part in parts], "l")


def for_pdflatex(source: str) -> str:
    return _BEYOND_PDFLATEX.sub(_code_point, source)
