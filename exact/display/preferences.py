"""Why a listener prefers a world."""

from __future__ import annotations

from typing import Any

from exact.display.labels import label
from exact.display.pages import MOST_ROWS, Page, decimal_text
from exact.display.subjects.tables import shown_numbers
from exact.errors import quoted
from exact.numbers.bridge import result
from exact.rsa.model import Posterior, finished
from exact.tables.distribution import values_of
from exact.tables.table import Table, axes_of


def _over_worlds(table: Table) -> Table:
    others = axes_of(table).keys() - {"world"}
    return finished(table.sum(*others) if others else table)


def _reasons(posterior: Posterior) -> tuple[Any, Table, Table]:
    """What was said; and for each world its prior, and the chance that she says this in it."""
    said, prior, speaker = posterior._reasons
    others = axes_of(prior).keys() - {"world"}
    given_world = prior.normalised(*others) if others else prior**0
    return said, _over_worlds(prior.normalised()), _over_worlds(given_world * speaker)


def preference(posterior: object) -> Page | None:
    """None for anything but a pragmatic listener's beliefs."""
    if not isinstance(posterior, Posterior):
        return None
    worlds, (utterance, *columns) = posterior.marginal("world"), _reasons(posterior)
    names, is_symbolic = list(worlds), bool(worlds.free_symbols)
    hidden = posterior.names[1:] if len(posterior) <= 5000 and not is_symbolic else ()
    digits = [0] * len(names) if is_symbolic else list(worlds.digits(6).values())
    order = sorted(range(len(names)), key=digits.__getitem__, reverse=True)[:MOST_ROWS]
    likeliest = f"likeliest {', '.join(hidden)}" * bool(hidden)
    rows: list[list[Any]] = [["world", "prior", "speaker says it", "posterior", likeliest]]
    for at, *numbers in zip(
        order, *(shown_numbers(values_of(one), order) for one in (*columns, worlds))
    ):
        note = ""
        if hidden and digits[at]:
            inner = posterior.given(world=names[at]).marginal(*hidden)
            best = inner.modes()[0]
            parts = ", ".join(map(label, best if len(hidden) > 1 else [best]))
            note = f"{parts} ({inner.digits(10)[best]:.4f})"
        rows.append([label(names[at]), *(decimal_text(n) or result(n) for n in numbers), note])
    heading = f"After {quoted(label(utterance))}, each posterior is in proportion to the prior"
    return Page([heading, "times the chance that the speaker says this in that world.", rows])
