"""Showing on a terminal that long work is going on."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_PATIENCE = 1.5
_showing = threading.Lock()


@contextmanager
def progress(status: Callable[[], str], share: Callable[[], float] | None = None) -> Iterator[None]:
    """Once work has lasted a while, show its `status`, the time taken, and the `share` done."""
    if not (sys.stderr and sys.stderr.isatty() and _showing.acquire(blocking=False)):
        yield
        return
    done = threading.Event()
    thread = threading.Thread(target=_show, args=(status, share, done), daemon=True)
    try:
        thread.start()
        yield
    finally:
        done.set()
        _showing.release()
        if thread.is_alive():
            thread.join()


def _show(
    status: Callable[[], str], share: Callable[[], float] | None, done: threading.Event
) -> None:
    if done.wait(_PATIENCE):
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = (
        BarColumn(12),
        "exact: {task.description}; Ctrl-C stops it",
        TimeElapsedColumn(),
    )
    with Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task = bar.add_task(status(), total=1 if share else None)
        while not done.wait(0.2):
            bar.update(task, description=status(), completed=share() if share else 0)
