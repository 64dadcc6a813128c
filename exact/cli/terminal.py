"""Writing to a terminal or a pipe."""

from __future__ import annotations

import codecs
from typing import TextIO

# The keyboard forms of the notation, and stand-ins for what is only drawn.
_ASCII = str.maketrans(
    {
        **dict(zip("λ⇑′⟨⟩−█⎡⎢⎣⎤⎥⎦·", "\\^'<>-#[[[]]]*")),
        **dict.fromkeys("▏▎▍▌▋▊▉", " "),
        "«": "<<",
        "»": ">>",
        "⟦": "[[",
        "⟧": "]]",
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
