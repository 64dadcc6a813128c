"""Packages that only some features need."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from exact.errors import ExactError


def optional(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        command = f'pip install ".[all]" in the checkout, or ".[{extra}]" for just this'
        raise ExactError(
            f"this needs {package}, which is not installed", f"run {command}"
        ) from None
