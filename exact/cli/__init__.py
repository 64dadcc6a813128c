"""The `exact` command. Nothing heavy is imported until a command has been chosen."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from exact.budget import limits
from exact.cli.arguments import parser
from exact.cli.terminal import write
from exact.collection import imported
from exact.errors import ExactError
from exact.progress import progress

if TYPE_CHECKING:
    from exact.cli.reports import Report

_BAD_INPUT, _INTERRUPTED, _PIPE_CLOSED = 1, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Exit codes: 0, 1 for bad input or a failed proof, 2 for bad usage, 130 after Ctrl-C."""
    try:
        options = parser().parse_args(argv)
        with progress(lambda: f"working on {options.command}"), limits(**dict(options.limit)):
            module = imported(f"exact.cli.{options.module}")
            report: Report = getattr(module, options.command)(options)
            text = report.rendered(options.format)
        write(sys.stdout, text)
        if report.note:
            write(sys.stderr, report.note)
        return report.status
    except ExactError as error:
        write(sys.stderr, f"exact: {error}")
        return _BAD_INPUT
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(
            os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno()
        )  # or the last flush complains
        return _PIPE_CLOSED
