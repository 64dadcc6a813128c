"""When two spellings are one name."""

from __future__ import annotations

import unicodedata

GREEK = {"alpha": "α", "beta": "β", "epsilon": "ε", "phi": "φ", "theta": "θ"}


def folded(name: str) -> str:
    """A name without its letter case: İpek is ipek, but Maße is not Masse.

    `str.casefold` alone writes ß as ss, and leaves the dot of İ behind as an accent.
    """
    if name.isascii():
        return name.lower()
    pieces = unicodedata.normalize("NFC", name).replace("ẞ", "ß").split("ß")
    caseless = "ß".join([piece.casefold() for piece in pieces])
    return unicodedata.normalize("NFC", caseless.replace("i\u0307", "i"))
