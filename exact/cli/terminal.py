"""Writing to a terminal or a pipe, and showing that work is going on."""

from __future__ import annotations

import codecs
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

_PATIENCE = 1.5
# The keyboard forms of the notation, and stand-ins for what is only drawn.
_ASCII = str.maketrans(
    {
        **dict(zip("λ⇑′⟨⟩−█⎡⎢⎣⎤⎥⎦·", "\\^'<>-#[[[]]]*")),
        **dict.fromkeys("▏▎▍▌▋▊▉", " "),
        "∧": "and",
        "∨": "or",
        "¬": "not ",
        "→": "->",
        "↦": "=>",
        "⊥": "Bot",
        "⊑": "<:",
        "α": "alpha",
        "θ": "theta",
        "ε": "epsilon",
        "φ": "phi",
        "β": "beta",
        "∞": "oo",
        "≤": "<=",
        "≥": ">=",
        "≠": "!=",
        "≈": "~",
        "§": "section ",
        "‖": "||",
    }
)


def write(stream: TextIO, text: str) -> None:
    encoding = codecs.lookup(stream.encoding or "utf-8").name
    if not encoding.startswith("utf"):
        text = text.replace("→β", "->").translate(_ASCII)
    stream.write(text.encode(encoding, "backslashreplace").decode(encoding) + "\n")
    stream.flush()


@contextmanager
def progress(command: str) -> Iterator[None]:
    """On a terminal, show a spinner and the time taken once work has lasted a while."""
    done = threading.Event()

    def show() -> None:
        if done.wait(_PATIENCE):
            return
        from rich.console import Console
        from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

        columns = (
            SpinnerColumn("line"),
            f"exact {command}: working; Ctrl-C stops it",
            TimeElapsedColumn(),
        )
        with Progress(
            *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
        ) as bar:
            bar.add_task(command, total=None)
            done.wait()

    thread = threading.Thread(target=show, daemon=True)
    if sys.stderr.isatty():
        thread.start()
    try:
        yield
    finally:
        done.set()
        if thread.is_alive():
            thread.join()
