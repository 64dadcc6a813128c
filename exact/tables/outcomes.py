"""Named tuples for the values of a joint distribution."""

from __future__ import annotations

import functools
from collections import namedtuple
from collections.abc import Iterable
from typing import Any


@functools.cache
def outcome_type(names: tuple[str, ...]) -> Any:
    def reduce(self: tuple[Any, ...]) -> tuple[Any, ...]:
        return outcome, (names, tuple(self))

    base = namedtuple("Outcome", names, rename=True)  # type: ignore[misc]
    # Pickle cannot find a class that is made on demand, so it is told how to make the value.
    return type("Outcome", (base,), {"__slots__": (), "__reduce__": reduce})


def outcome(names: tuple[str, ...], parts: Iterable[Any]) -> Any:
    return outcome_type(names)._make(parts)
