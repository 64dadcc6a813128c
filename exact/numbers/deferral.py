"""Results that are left for later, since they are long or hold only under some guards."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import NamedTuple, Protocol

import sympy as sp
from flint import arb, fmpq

from exact.numbers.formula import Atom, Formula, Number, is_positive, node, raised


class Assumed(NamedTuple):
    """Values that are right wherever each of the `guards` is positive."""

    values: Sequence[Number]
    guards: frozenset[Formula] = frozenset()


class Source(Hashable, Protocol):
    """A computation that stands in for its results, since they are long or rest on guards."""

    @property
    def symbols(self) -> Collection[sp.Symbol]: ...

    @property
    def is_worked_out(self) -> bool: ...

    def exact(self) -> Assumed: ...

    def enclosure(self, index: int, bits: int) -> arb: ...

    def substituted(self, values: Mapping[sp.Symbol, Number]) -> Sequence[Number]: ...


class Deferred(Atom):
    """One result of a `Source`. Its `expr` only lists the symbols."""

    __slots__ = ("index", "source")
    source: Source
    index: int


def deferred(source: Source, index: int) -> Deferred:
    symbols = sp.Tuple(*source.symbols)
    fields = {"expr": symbols, "constant": not symbols, "lazy": True}
    return node(Deferred, (source, index), (), False, source=source, index=index, **fields)


def positive_guard(value: Number) -> frozenset[Formula]:
    """What must be noted in order to take a number as positive."""
    is_safe = isinstance(value, fmpq) or value.constant or value.firm
    return frozenset([] if is_safe else [value])  # type: ignore[list-item]


def nonzero_guard(value: Number) -> frozenset[Formula]:
    signed = next((side for side in (value, -value) if is_positive(side)), None)
    return positive_guard(raised(value, 2) if signed is None else signed)
