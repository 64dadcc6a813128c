"""The symbols and regions that the scripts on QGL share."""

from __future__ import annotations

from typing import Any

import sympy as sp

from exact import Distribution, smoking
from exact.pragmatics.projection import HEARD, SPEAKERS

__all__ = [
    "ALL",
    "ALPHA",
    "CHANGE",
    "EPSILON",
    "HEARD",
    "MINUS_NOW",
    "PAPER",
    "PLUS_PAST",
    "SPEAKERS",
    "THETA",
    "hearing",
    "others",
]

ALPHA, THETA, EPSILON = sp.symbols("alpha theta epsilon", positive=True)
ALL = {ALPHA: (0, sp.oo), THETA: (0, 1), EPSILON: (0, 1)}
PAPER = {"observe": sp.Rational(2, 5), "noise": sp.Rational(1, 20)}


def hearing(speaker: str, **options: Any) -> Distribution:
    """The listener after "John did not stop smoking". A parameter left out is a symbol."""
    settings = {"alpha": ALPHA, "observe": THETA, "noise": EPSILON, **options}
    return smoking(speaker=speaker, **settings).listener(HEARD)


def others(joint: Distribution, *left_out: tuple[str, frozenset[str]]) -> list[sp.Expr]:
    """The distinct probabilities of all other pairs of a world and a context set."""
    return list({p: None for pair, p in joint.items() if pair not in left_out and p != 0})


PLUS_PAST = "TT", frozenset({"TT", "TF"})
MINUS_NOW = "FF", frozenset({"TF", "FF"})
CHANGE = "FT", frozenset({"TF", "FT"})
