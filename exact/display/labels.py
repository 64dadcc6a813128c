"""Short names for worlds, utterances and other values that users choose."""

from __future__ import annotations

from exact.errors import quoted
from exact.shown import Shown
from exact.spelling import GREEK


def symbol_label(symbol: object) -> str:
    return GREEK.get(str(symbol), str(symbol))


def label(value: object, width: int = 60) -> str:
    if isinstance(value, frozenset):
        if name := getattr(value, "name", ""):  # a context set's
            return name
        value = "{" + ", ".join(sorted(label(member, width) for member in value)) + "}"
    elif isinstance(value, Shown) and hasattr(value, "label"):  # a world or a reading
        value = value.label or "; ".join(str(value).splitlines())
    return quoted(value, width)[1:-1].replace("\n", " ") or "(silence)"
