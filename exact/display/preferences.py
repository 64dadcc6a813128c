"""Why a listener prefers a world."""

from __future__ import annotations

from typing import Any

from exact.display.labels import label
from exact.display.pages import MOST_ROWS, Page, decimal_text
from exact.errors import quoted
from exact.numbers.bridge import result
from exact.numbers.formula import Number
from exact.rsa.listeners import Posterior


def _short(value: Number) -> Any:
    return decimal_text(value) or result(value)


def preference(posterior: object) -> Page | None:
    """None for anything but a pragmatic listener's beliefs."""
    if not isinstance(posterior, Posterior):
        return None
    worlds, reasons = posterior.marginal("world"), posterior.reasons()
    hidden = posterior.names[1:] if posterior.size <= 5000 and not worlds.free_symbols else ()
    order = (
        list(worlds)
        if worlds.free_symbols
        else sorted(worlds, key=worlds.digits().__getitem__, reverse=True)
    )
    rows: list[list[Any]] = [
        [
            "world",
            "prior",
            "speaker says it",
            "posterior",
            f"likeliest {', '.join(hidden)}" * bool(hidden),
        ]
    ]
    for world in order[:MOST_ROWS]:
        note = ""
        if hidden and worlds.number(world) != 0:
            inner = posterior.given(world=world).marginal(*hidden)
            best = inner.modes()[0]
            names = ", ".join(map(label, best if len(hidden) > 1 else [best]))
            note = f"{names} ({decimal_text(inner.number(best))})"
        rows.append(
            [label(world), *map(_short, reasons[world]), _short(worlds.number(world)), note]
        )
    heading_text = (
        f"After {quoted(label(posterior.utterance))}, each posterior is in proportion to the prior"
    )
    return Page([heading_text, "times the chance that the speaker says this in that world.", rows])
