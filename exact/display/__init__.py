"""How every object shows itself: as text, as LaTeX and as a plot.

Each part is imported when it is first needed, so that showing a term does not load the prover.
"""

from __future__ import annotations

from typing import Any

from exact.budget import depth_guarded
from exact.display import plain, typeset
from exact.display.typeset import escaped
from exact.shown import display

__all__ = ["as_text", "escaped", "for_notebook", "latex"]

# From the package that defines a class to the module that has its page.
_SUBJECTS = {
    "floats": "fits",
    "fragment": "language",
    "learning": "learning",
    "logic": "entailments",
    "pragmatics": "models",
    "probability": "models",
    "prover": "verdicts",
    "rsa": "tables",
    "tables": "tables",
    "ttr": "language",
}


def _with_page(value: object) -> object:
    for kind in type(value).__mro__:
        top, package, *_ = *kind.__module__.split("."), ""
        if top == "exact" and package in _SUBJECTS:
            display(f"subjects.{_SUBJECTS[package]}")
    return value


def as_text(value: object) -> str:
    return plain.as_text(_with_page(value))


@depth_guarded
def latex(value: Any, *, any_script: bool = False) -> str:
    r"""LaTeX for math mode, for any of our objects or a number. It needs amsmath and amssymb.

    A named table gives the equations that define it. A character that pdflatex lacks is written as
    its code point, unless `any_script` is set.

    >>> print(latex(meaning("Kim smiles")))
    \left[\text{e} : \text{smile}(\text{kim})\right]
    """
    source = display("equations").equations_of(value) or typeset.page_source(_with_page(value))
    return source if any_script else typeset.for_pdflatex(source)


def for_notebook(value: Any) -> str:
    return rf"$\displaystyle {typeset.page_source(_with_page(value))}$"
