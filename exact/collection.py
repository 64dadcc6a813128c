"""Pausing Python's garbage collector."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType


@contextmanager
def uncollected() -> Iterator[None]:
    """Imports and rows make no garbage, and the search for some would slow them by up to a half."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def imported(name: str) -> ModuleType:
    """A module. Its objects will stay, so they go straight to the oldest generation."""
    if name in sys.modules:
        return import_module(name)
    with uncollected():
        module = import_module(name)
        if not gc.get_freeze_count():  # or else the user has frozen objects of her own
            gc.freeze()
            gc.unfreeze()
    return module
