"""The worlds that come of leaving some judgements open."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import sympy as sp

from exact.budget import require
from exact.errors import ModelError, listed, quoted
from exact.probability.model import Model
from exact.probability.models.constraints import BrokenRuleError


def worlds_from(
    judgements: Iterable[Any], base: Model | str = "", *, true: object = 1, false: object = 0
) -> dict[str, Model]:
    """A world for each way to settle some open judgements, named "TT", "TF", ... in their order.

    `base` is what all worlds share. A judgement gets the probability `true` where it holds and
    `false` where it does not, so that perception can be uncertain. A world that a rule of
    `base` forbids is left out.

    >>> base = "rex : Ind \\n every(dog, animal)"
    >>> list(worlds_from(["s : dog(rex)", "s : animal(rex)"], base))
    ['TT', 'FT', 'FF']
    """
    opened = listed(judgements, "judgements")
    require(
        "combinations",
        2 ** len(opened) * len(opened),
        "the list of worlds",
        "leave fewer judgements open",
    )
    start = base if isinstance(base, Model) else Model.parse(base)
    _require_distinct(opened, start)
    worlds, broken = {}, None
    for letters in itertools.product("TF", repeat=len(opened)):
        rows = {j: true if letter == "T" else false for j, letter in zip(opened, letters)}
        try:
            worlds["".join(letters)] = start.revised(rows)
        except BrokenRuleError as error:
            broken = error
    if broken and not worlds:
        raise broken
    return worlds


def _require_distinct(judgements: list[Any], model: Model) -> None:
    """A mark for each: one that is lost was overwritten by another way to write the same."""
    marks = [sp.Dummy() for _ in judgements]
    with suppress(BrokenRuleError):
        for judgement, mark in zip(judgements, marks):
            model = model.revised({judgement: mark})
        for judgement, mark in zip(judgements, marks):
            if mark not in model.free_symbols:
                message = f"the judgement {quoted(judgement)} is listed twice"
                raise ModelError(message, "list each once")
