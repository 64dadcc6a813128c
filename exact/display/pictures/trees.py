"""A parse tree as a picture, and as LaTeX for the package forest."""

from __future__ import annotations

import html
import re
from typing import NamedTuple

from exact.budget import depth_guarded
from exact.display.pages import Inline
from exact.display.plain import text_width
from exact.display.typeset import cell_source, escaped, for_pdflatex
from exact.errors import printable
from exact.fragment.trees import Tree

_LETTER, _GAP, _ROW = 8.5, 14, 42  # in pixels, for a fixed-width font of 14


@depth_guarded
def as_forest(tree: Tree, meanings: bool, any_script: bool) -> str:
    def node(part: Tree | str, depth: int) -> str:
        if isinstance(part, str):
            return f"[{{${escaped(part)}$}}]"
        label, style = f"${escaped(part.category)}$", ""
        if meanings:
            label, style = rf"{label}\\${cell_source(Inline(part.meaning))}$", ", align=center"
        indent = "\n" + "  " * (depth + 1) if len(part.children) > 1 else " "
        return f"[{{{label}}}{style}{''.join(indent + node(c, depth + 1) for c in part.children)}]"

    source = f"\\begin{{forest}}\n{node(tree, 0)}\n\\end{{forest}}"
    return source if any_script else for_pdflatex(source)


class _Placed(NamedTuple):
    middle: float
    right: float
    depth: int  # of its deepest word


@depth_guarded
def as_svg(tree: Tree) -> str:
    shapes: list[str] = []

    def place(part: Tree | str, left: float, depth: int) -> _Placed:
        """Words go from left to right, and each phrase above the middle of its daughters."""
        text = printable(part if isinstance(part, str) else part.category)
        text = re.sub("[\ufffe\uffff]", "\ufffd", text)  # which XML does not allow
        width, top = text_width(text) * _LETTER + _GAP, depth * _ROW
        found = _Placed(left + width / 2, left + width, depth)
        if isinstance(part, Tree):
            below: list[_Placed] = []
            for child in part.children:
                below.append(place(child, below[-1].right if below else left, depth + 1))
            middle = max(found.middle, (below[0].middle + below[-1].middle) / 2)
            right = max(below[-1].right, middle + width / 2)
            found = _Placed(middle, right, max(child.depth for child in below))
            for placed in below:
                path = f"M{middle:.0f} {top + 22}L{placed.middle:.0f} {top + _ROW + 2}"
                shapes.append(f'<path d="{path}" stroke="black"/>')
        style = ' font-style="italic"' * isinstance(part, str)
        shapes.append(
            f'<text x="{found.middle:.0f}" y="{top + 16}"{style}>{html.escape(text)}</text>'
        )
        return found

    whole = place(tree, 0, 0)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{whole.right:.0f}" '
        f'height="{whole.depth * _ROW + 26}" font-family="monospace" font-size="14" '
        f'text-anchor="middle"><rect width="100%" height="100%" fill="white"/>'
        f"{''.join(shapes)}</svg>"
    )
