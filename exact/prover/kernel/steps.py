"""The steps of a certificate. Each says how to bound the sign of a formula on a box."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import sympy as sp
from flint import fmpq

from exact.numbers.formula import Number


@dataclass(frozen=True)
class Identity:
    """The normal form is zero."""


@dataclass(frozen=True)
class Evident:
    """Every term has one sign, and every factor a known sign."""


@dataclass(frozen=True)
class Enclosure:
    """A ball around all its values does not hold 0."""

    bits: int


@dataclass(frozen=True)
class Coefficients:
    """With the box mapped onto the positive orthant, all coefficients have one sign.

    `ordered` uses 1 < 2**α < 3**α; `lift` first multiplies by that power of the variables' sum.
    """

    ordered: bool = True
    lift: int = 0


@dataclass(frozen=True)
class Taylor:
    """A sum of exponentials in one symbol stays near its Taylor polynomial, which is far from 0."""

    bits: int


@dataclass(frozen=True)
class Dominance:
    """In a sum of exponentials, the faster terms outweigh the slower from the lower end on."""

    bits: int


@dataclass(frozen=True)
class Terms:
    """Like `Coefficients`, but each coefficient is a function of `symbol` with a proof of
    its own.
    """

    symbol: sp.Symbol
    parts: tuple[Step, ...]


@dataclass(frozen=True)
class Factors:
    """The formula is `content` times these powers. A square may go without a step."""

    content: fmpq
    factors: tuple[tuple[Number, int, Step | None], ...]


@dataclass(frozen=True)
class Split:
    symbol: sp.Symbol
    point: fmpq
    below: Step
    at: Step
    above: Step


@dataclass(frozen=True)
class Slope:
    """The formula starts at one end on the right side of 0, and moves away from it."""

    symbol: sp.Symbol
    from_low: bool
    at_end: Step
    derivative: Step


@dataclass(frozen=True)
class Move:
    """The same in a new symbol: the distance from `origin`, upward or downward."""

    symbol: sp.Symbol
    origin: fmpq
    upward: bool
    moved: Step


Step: TypeAlias = (
    Identity
    | Evident
    | Enclosure
    | Coefficients
    | Taylor
    | Dominance
    | Terms
    | Factors
    | Split
    | Slope
    | Move
)


def all_steps(step: Step) -> Iterator[Step]:
    stack = [step]
    while stack:
        yield (found := stack.pop())
        match found:
            case Terms():
                stack += found.parts
            case Factors():
                stack += [inner for _, _, inner in found.factors if inner]
            case Split():
                stack += [found.below, found.at, found.above]
            case Slope():
                stack += [found.at_end, found.derivative]
            case Move():
                stack.append(found.moved)
