"""Short names for worlds, utterances and other values that users choose."""

from __future__ import annotations

from exact.errors import quoted
from exact.probability.model import Model
from exact.rsa.contexts import ContextSet

GREEK = {"alpha": "α", "beta": "β", "epsilon": "ε", "phi": "φ", "theta": "θ"}


def symbol_label(symbol: object) -> str:
    return GREEK.get(str(symbol), str(symbol))


def label(value: object, width: int = 60) -> str:
    if isinstance(value, ContextSet):
        return value.name
    if isinstance(value, frozenset):
        value = "{" + ", ".join(sorted(label(member, width) for member in value)) + "}"
    elif isinstance(value, Model):
        value = value.label or "; ".join(value.lines())
    return quoted(value, width)[1:-1].replace("\n", " ") or "(silence)"


def spreadsheet_label(value: object) -> object:
    """A CSV cell. A spreadsheet would run text such as +past as a formula, so it gets a space."""
    if isinstance(value, int | float):
        return value
    text = "" if isinstance(value, str) and not value else label(value, 10**6)
    return f" {text}" if text.startswith(("=", "+", "-", "@")) else text
