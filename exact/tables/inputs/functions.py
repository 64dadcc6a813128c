"""Users' functions of some variables: which they ask for, and which of their answers are alike."""

from __future__ import annotations

import inspect
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import sympy as sp

from exact.errors import ExactError, UnknownNameError, near_matches, quoted
from exact.numbers.bridge import to_number
from exact.numbers.formula import raised, total
from exact.numbers.side_conditions import SideConditions
from exact.tables.axes import Axis


def first_alike(answers: Sequence[Any], conditions: SideConditions) -> Any:
    """For each answer, the position of the first that equals it. Formulas have to stay apart."""
    firsts: dict[Any, int] = {}
    try:
        found = [
            firsts.setdefault(tuple(one) if isinstance(one, list) else one, at)
            for at, one in enumerate(answers)
        ]
    except TypeError as error:
        raise ExactError(
            f"an answer is not hashable ({error})", "return a tuple or a frozenset"
        ) from None
    vectors = [one if isinstance(one, tuple) else (one,) for one in firsts]
    if any(isinstance(part, sp.Expr) and part.free_symbols for one in vectors for part in one):
        for first, second in itertools.combinations(vectors, 2):
            gaps = [to_number(a) - to_number(b) for a, b in zip(first, second) if a != b]
            conditions.nonzero(total(raised(gap, 2) for gap in gaps))
    return np.array(found)


def latents_of(
    function: Any, what: str, positional: int, latents: Sequence[str]
) -> tuple[list[str], Any]:
    """The latents that a function names, or all for `**latents`; and it, taking them in order."""
    if not callable(function):
        raise ExactError(f"{what} is {quoted(function)}, not a function", "pass a function")
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):  # some built-in functions have no signature
        return [], function
    kinds = {parameter.kind for parameter in parameters}
    named = [p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
    if len(named) < positional and inspect.Parameter.VAR_POSITIONAL not in kinds:
        raise ExactError(
            f"{what} takes too few arguments", f"it is passed {positional}, then latents by name"
        )
    for parameter in named[positional:]:
        if parameter.name not in latents and parameter.default is parameter.empty:
            hint = near_matches(parameter.name, latents, "list it in latents=")
            raise UnknownNameError(f"{what} asks for the unknown latent '{parameter.name}'", hint)
    asked = [parameter.name for parameter in named[positional:] if parameter.name in latents]
    # operator.itemgetter and the like report (*args, **kwargs), and take no keywords.
    if inspect.Parameter.VAR_KEYWORD in kinds and (named or inspect.isfunction(function)):
        asked = list(latents)
    in_order = [p.name for p in named[positional:] if p.kind is p.POSITIONAL_OR_KEYWORD]
    if asked == in_order[: len(asked)]:
        return asked, function
    return asked, lambda *cell: function(*cell[:positional], **dict(zip(asked, cell[positional:])))


def looked_up(data: Any, what: str, axis: Axis, default: object = None) -> Any:
    """A dict or a series, as a function of the axis's values."""
    if not hasattr(data, "items"):
        return data
    found = {axis.known(key, f"{what} mentions the unknown"): value for key, value in data.items()}
    for value in axis.values:
        if found.setdefault(value, default) is None and value not in data.keys():
            raise UnknownNameError(f"{what} has no entry for {quoted(value)}", "add one")
    return found.__getitem__
