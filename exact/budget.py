"""Limits on size and work, so that an intractable question is refused and never hangs."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import MappingProxyType
from typing import Any, ParamSpec, TypeVar

from exact.errors import (
    ArgumentError,
    ExactError,
    LimitError,
    UnknownNameError,
    near_matches,
    quoted,
)

DEFAULTS: Mapping[str, int] = MappingProxyType(
    {
        "nesting": 200,
        "term_size": 200_000,
        "words": 1_000,
        "steps": 1_000_000,
        "states": 1_000_000,
        "power_digits": 200_000,
        "digits": 3_000_000,
        "polynomial_terms": 200_000,
        "levels": 2_000,
        "cells": 50_000_000,
        "contexts": 70_000,
        "combinations": 70_000,
    }
)
_current: ContextVar[Mapping[str, int]] = ContextVar("limits", default=DEFAULTS)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Class = TypeVar("Class", bound=type)


@contextmanager
def limits(**changes: int) -> Iterator[None]:
    """Change limits inside a `with` block: `with limits(steps=10**7): ...`.

    >>> with limits(words=5000):
    ...     readings("Kim smiles").size
    1
    """
    for name, value in changes.items():
        if name not in DEFAULTS:
            raise UnknownNameError(f"no limit is called '{name}'", near_matches(name, DEFAULTS))
        if not isinstance(value, int) or value < 1:
            raise ExactError(f"the limit '{name}' is {quoted(value)}", "give a positive integer")
    token = _current.set({**_current.get(), **changes})
    try:
        yield
    finally:
        _current.reset(token)


def limit(name: str) -> int:
    return _current.get()[name]


def exceeded(name: str, what: str, instead: str) -> LimitError:
    return LimitError(
        f"{what} passes the limit {name}={limit(name):,}",
        f"{instead}; or raise the limit with `with exact.limits({name}=...):` "
        f"(in a command, --limit {name}=...)",
    )


def require(name: str, amount: int, what: str, instead: str) -> None:
    if amount > limit(name):
        raise exceeded(name, what, instead)


def too_deep() -> LimitError:
    return exceeded("nesting", "the depth of nesting", "split it into shallower parts")


class Meter:
    """Counts the work of one job against a limit."""

    __slots__ = ("instead", "left", "name", "what")

    def __init__(self, name: str, what: str, instead: str) -> None:
        self.name, self.what, self.instead = name, what, instead
        self.left = limit(name)

    def spend(self, amount: int = 1) -> None:
        self.left -= amount
        if self.left < 0:
            raise exceeded(self.name, self.what, self.instead)


def _misfit(
    function: Callable[..., Any], keywords: Collection[str], error: TypeError
) -> ExactError:
    """Python's complaint that a call does not fit a function, with the way to call it."""
    name = function.__qualname__.removesuffix(".__init__").removesuffix(".__new__")
    parameters = inspect.signature(function).parameters.values()
    own = [one for one in parameters if one.name not in ("self", "cls")]
    shown = inspect.Signature([one.replace(annotation=one.empty) for one in own])
    usage = f"call it as {name}{shown}"
    if all(one.kind is not one.VAR_KEYWORD for one in own):
        known = [one.name for one in own if one.kind is not one.VAR_POSITIONAL]
        for keyword in (keyword for keyword in keywords if keyword not in known):
            hint = near_matches(keyword, known, usage)
            return ArgumentError(f"{name} has no argument {quoted(keyword)}", hint)
    if " takes " in str(error):  # Python's count would take in `self`
        return ArgumentError(f"{name} was given too many arguments without a keyword", usage)
    return ArgumentError(str(error).replace(function.__qualname__, name), usage)


def depth_guarded(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Report as ours a call that does not fit, and Python's own stack limit."""

    @functools.wraps(function)
    def guarded(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return function(*args, **kwargs)
        except RecursionError:  # a caller may have used most of the stack
            raise LimitError(
                "the depth of nesting passes Python's recursion limit",
                "split it into shallower parts; or raise Python's recursion limit",
            ) from None
        except TypeError as error:
            if error.__traceback__ and error.__traceback__.tb_next:  # it came from inside
                raise
            raise _misfit(function, kwargs, error) from None

    return guarded


def guarded_methods(kind: Class) -> Class:
    """`depth_guarded` for the constructor and each public method of a class."""
    for name, member in list(vars(kind).items()):
        function = getattr(member, "__func__", member)
        is_public = name in ("__init__", "__new__") or not name.startswith("_")
        if is_public and inspect.isfunction(function) and not hasattr(function, "__wrapped__"):
            guarded = depth_guarded(function)
            setattr(kind, name, guarded if function is member else type(member)(guarded))
    return kind
