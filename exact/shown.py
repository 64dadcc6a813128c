"""The one hook through which objects reach `exact.display`."""

from __future__ import annotations

from importlib import import_module
from types import ModuleType
from typing import Any


def display(part: str = "") -> ModuleType:
    return import_module(f"exact.display.{part}".rstrip("."))


class Shown:
    """An object that shows itself at the REPL, in a notebook and in LaTeX."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(display().as_text(self))

    def latex(self) -> str:
        """LaTeX for math mode. It needs the packages amsmath and amssymb."""
        return str(display().latex(self))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        for number, line in enumerate(repr(self).split("\n")):
            if number:
                printer.break_()
            printer.text(line)

    def _repr_latex_(self) -> str:
        return str(display().for_notebook(self))
