"""What oxidd needs of the process: one manager, and a stack as deep as its diagrams."""

from __future__ import annotations

import functools
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from exact.errors import LimitError

Result = TypeVar("Result")

# oxidd recurses on its caller's stack, about 120 bytes for each level, and checks nothing.
MAX_LEVELS = 25_000
_LEVELS_ON_ANY_STACK = 100
_STACK_BYTES = 32 << 20
_CAPACITY = 1 << 23
_lock = threading.RLock()


@functools.cache
def _manager() -> Any:
    """One for the whole process. Its worker thread is idle, yet by default reserves 1 GiB."""
    from oxidd.bdd import BDDManager

    is_chosen = "OXIDD_STACK_SIZE" in os.environ
    try:
        os.environ.setdefault("OXIDD_STACK_SIZE", str(_STACK_BYTES))
        return BDDManager(_CAPACITY, 1 << 20, 1)
    finally:
        if not is_chosen:
            os.environ.pop("OXIDD_STACK_SIZE", None)


def with_manager(job: Callable[[Any], Result], levels: int, stop: Callable[[], None]) -> Result:
    """Do a job on diagrams of so many levels. `stop` makes it end soon, after an interrupt."""
    with _lock:
        if levels <= _LEVELS_ON_ANY_STACK:
            return job(_manager())
        manager = _manager()
        with ThreadPoolExecutor(1) as worker:
            usual = threading.stack_size(_STACK_BYTES)
            try:
                try:
                    outcome = worker.submit(job, manager)
                except RuntimeError:
                    message = "cannot start a thread for the decision diagram"
                    raise LimitError(message, "allow the process more threads or memory") from None
                finally:
                    threading.stack_size(usual)
                return outcome.result()
            finally:
                stop()
