"""The cells of one table, each found by the cheapest sound route: floats, balls, then fractions."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Context, Decimal
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from flint import arb, fmpq

from exact.budget import limit, limits
from exact.errors import ExactError, LimitError, UndefinedError
from exact.numbers.algebra.rewriting import opened
from exact.numbers.deferral import Assumed, deferred, positive_guard
from exact.numbers.enclosures import ROUGH, ball_sign, precision
from exact.numbers.formula import ONE, ZERO, Number, symbols_in
from exact.numbers.powers import LOG_ZERO
from exact.numbers.results.carriers import without_spent_symbols
from exact.numbers.side_conditions import SideConditions
from exact.numbers.signs import decimals
from exact.numbers.substitution import (
    Assignment,
    by_symbol,
    finite_part,
    require_digit_count,
    substituted,
)
from exact.tables import nodes
from exact.tables.cells import Array, Cells, Unsure
from exact.tables.evaluators.arithmetic import Arithmetic, BallArithmetic
from exact.tables.evaluators.bounded_floats import BoundedFloats, Estimate
from exact.tables.evaluators.coded import Coded, CodedCells
from exact.tables.evaluators.planner import evaluated
from exact.tables.given import Given, extended
from exact.tables.nodes import Node


class Patience(NamedTuple):
    """How far to go for exact values before they are left for later."""

    steps: int
    digits: int


TO_SHOW, TO_RETURN = Patience(4_000, 3_000), Patience(40_000, 12_000)
_FOR_FORMULAS = Patience(200_000, 12_000)


_PRECISIONS = (128, 512, 2048, 8192, 32768)


class Impossible(NamedTuple):
    """What to say of a distribution all of whose weights are 0."""

    message: str
    hint: str


class Values:
    """The cells of `node`, in the order of its axes. −∞ is `LOG_ZERO`."""

    def __init__(
        self, node: Node, conditions: SideConditions, impossible: Impossible | None = None
    ) -> None:
        self.node, self.conditions, self.impossible = node, conditions, impossible
        self.symbols = tuple(sorted(node.symbols | set(symbols_in(*conditions.positive)), key=str))
        self._exact: Assumed | None = None
        self._balls: dict[int, tuple[Array, list[Any]] | None] = {}
        self._given_up: set[Patience] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        return Values, (self.node, self.conditions, self.impossible)

    def _flat(self, cells: Cells) -> Array:
        return cells.laid(list(self.node.axes)).ravel()

    # Floats

    def _in_floats(self, node: Node) -> tuple[Array, Estimate] | None:
        try:
            with np.errstate(all="ignore"):
                found = evaluated(node, BoundedFloats())
        except Unsure:
            return None
        return self._flat(found), found

    @cached_property
    def _estimate(self) -> tuple[Array, Estimate] | None:
        return self._in_floats(self.node)

    @cached_property
    def _quick_signs(self) -> Array | None:
        if self.node.symbols:
            return None
        found = self._estimate or self._in_floats(nodes.levelled(self.node))
        if not found or found[1].absolute:
            return None
        return np.asarray(np.sign(found[0]) * (1 + np.isinf(found[0])), int)

    def digits(self, count: int) -> list[Decimal]:
        require_digit_count(count)
        if self.symbols:
            return decimals(list(map(without_spent_symbols, self.numbers())), count)
        if count < 14 and self._estimate:
            array, found = self._estimate
            with suppress(Unsure):
                # Twelve digits first, so that a tie, such as 1/8 to two digits, goes one way.
                if found.with_sure_signs().relative + 5e-13 < 0.4 * 10.0**-count:
                    rounded = Context(prec=count).create_decimal
                    return [
                        rounded(f"{cell:.12e}") if cell else Decimal(0) for cell in array.tolist()
                    ]
        signs = self.signs()
        finite = np.flatnonzero(abs(signs) == 1).tolist()
        digits = dict(zip(finite, decimals([deferred(self, at) for at in finite], count)))
        return [
            digits.get(at) or Decimal("Infinity" if side else 0).copy_sign(side)
            for at, side in enumerate(signs.tolist())
        ]

    def sizes(self) -> Array:
        """Floats that are good enough to sort and to draw the cells by."""
        if (
            not self.symbols
            and self._estimate
            and self._estimate[1].error < 1e-6 * self._estimate[1].high
        ):
            return self._estimate[0]
        return np.array(self.digits(6), float)

    # Balls

    def _in_balls(self, bits: int) -> tuple[Array, list[Any]] | None:
        bits = -(-bits // 128) * 128  # few precisions, so that they are shared
        bits = min(
            (known for known, found in self._balls.items() if known >= bits and found), default=bits
        )
        if bits not in self._balls:
            try:
                with precision(bits):
                    found = evaluated(self.node, CodedCells(BallArithmetic(bits)))
                    self._balls[bits] = self._flat(found), list(map(arb, found.values))
            except Unsure:
                self._balls[bits] = None
                for node in nodes.inside_out(self.node):
                    node.known.pop(bits, None)
        return self._balls[bits]

    def enclosure(self, index: int, bits: int) -> arb:
        if bits <= ROUGH:
            if self._estimate is None:
                return arb.nan()
            cell, found = float(self._estimate[0][index]), self._estimate[1]
            return (
                arb(cell)
                if math.isinf(cell)
                else arb(cell, 1.01 * (found.relative * abs(cell) + found.absolute))
            )
        balls = self._in_balls(bits)
        return arb.nan() if balls is None else balls[1][balls[0][index]]

    def signs(self) -> Array:
        """Each cell's sign, with ±2 for ±∞. A formula that is not always 0 counts as 1."""
        if self._quick_signs is not None:
            return self._quick_signs
        for balls in map(self._in_balls, () if self.node.symbols else _PRECISIONS):
            if balls and all(ball_sign(ball) is not None for ball in balls[1]):
                signs = [(ball_sign(ball) or 0) * (2 - ball.is_finite()) for ball in balls[1]]
                return np.take(signs, balls[0])
        arithmetic = Arithmetic()
        found = evaluated(self.node, CodedCells(arithmetic))
        signs = [arithmetic.sign(cell) * (1 + isinstance(cell, float)) for cell in found.values]
        return np.take(signs, self._flat(found))

    # Fractions and formulas

    @property
    def is_worked_out(self) -> bool:
        return self._exact is not None

    def exact(self) -> Assumed:
        if self._exact is None:
            instead = (
                "substitute values first"
                if self.symbols
                else "ask for digits, which need no fraction"
            )
            found: Coded = evaluated(self.node, CodedCells(Arithmetic(instead)))
            cells = [
                LOG_ZERO * (-1 if cell > 0 else 1) if isinstance(cell, float) else cell
                for cell in found.values
            ]
            numbers = [cells[code] for code in self._flat(found).tolist()]
            if self.impossible and all(number == 0 for number in numbers):
                raise UndefinedError(*self.impossible)
            needed = opened(list(self.conditions.positive))
            self._exact = Assumed(
                numbers, found.guards.union(needed.guards, *map(positive_guard, needed.values))
            )
        return self._exact

    def attempt(self, patience: Patience = TO_RETURN) -> Assumed | None:
        """The exact values, if they come quickly and are short."""
        return self._within(_FOR_FORMULAS if self.symbols else patience)

    def _within(self, patience: Patience) -> Assumed | None:
        if self._exact is None and patience not in self._given_up:
            wanted = {**patience._asdict(), "power_digits": patience.digits}
            try:
                with limits(**{name: min(most, limit(name)) for name, most in wanted.items()}):
                    self.exact()
            except LimitError:
                self._given_up.add(patience)
        return self._exact

    def numbers(self, patience: Patience = TO_RETURN) -> Sequence[Number]:
        """Each cell exactly. One that is long, or that rests on guards, is deferred."""
        found = self.attempt(patience)
        if found and not found.guards:
            return found.values
        if self.symbols:
            return [deferred(self, index) for index in range(self.node.size)]
        numbers = list(map(self.plain, range(self.node.size)))
        is_certain = self.impossible and sum(number != 0 for number in numbers) == 1
        return [ONE if is_certain and number != 0 else number for number in numbers]

    def plain(self, index: int) -> Number:
        """A deferred cell, unless it is plainly 0 or infinite."""
        if self._quick_signs is not None and abs(side := self._quick_signs[index]) < 2:
            return deferred(self, index) if side else ZERO
        balls = (self.enclosure(index, bits) for bits in (ROUGH, *_PRECISIONS))
        ball = next((ball for ball in balls if not ball.is_nan()), arb.nan())
        if ball.is_nan() or (ball.is_finite() and not ball.is_zero()):
            return deferred(self, index)
        return ZERO if ball.is_zero() else LOG_ZERO * (-1 if ball > 0 else 1)

    # Other values of the symbols

    def require_possible(self) -> Values:
        assert self.impossible
        if self.node.symbols:
            with suppress(ExactError):  # one point is far cheaper than the formulas
                point = {symbol: fmpq(1, 8 + 4 * at) for at, symbol in enumerate(self.symbols)}
                if Values(nodes.substituted(self.node, point), SideConditions()).signs().any():
                    return self
            self.attempt()
        elif not Values(self._total(), SideConditions()).signs().any():
            raise UndefinedError(*self.impossible)
        return self

    def _total(self) -> Node:
        if self.node.operation == "normalised":
            return self.node.inputs[1]
        return nodes.reduced("sum", self.node, list(self.node.axes))

    def all_conditions(self, quickly: bool = False) -> SideConditions:
        """Ours, and that no weight is negative; if `quickly`, only those that come at once."""
        found = SideConditions()
        found.include(self.conditions)
        for node in nodes.inside_out(self.node, lambda node: node.symbols):
            if node.operation == "weights":
                weights = Values(node, SideConditions())
                cells = weights._within(TO_SHOW) if quickly else weights.exact()
                for cell in dict.fromkeys(cells.values if cells else ()):
                    found.at_most(ZERO, cell)
        return found

    def at(self, assignment: Assignment) -> Values:
        """The same table with these values put into its inputs; then the limit for each `oo`."""
        given = by_symbol(
            assignment, [*{*self.symbols, *symbols_in(*self.conditions.gaps())}], wary=True
        )
        finite = finite_part(given)
        found = Values(
            nodes.substituted(self.node, finite),
            self.conditions.substituted(finite),
            self.impossible,
        )
        if growing := {symbol: sp.oo for symbol in given if symbol not in finite}:
            conditions = found.all_conditions().substituted(growing)
            cells = [extended(cell) for cell in substituted(found.numbers(), growing)]
            codes = np.arange(len(cells)).reshape([len(axis) for axis in self.node.axes.values()])
            node = nodes.given(Given(codes, cells, self.node.nonnegative), self.node.axes)
            found = Values(node, conditions, self.impossible)
        return found.require_possible() if self.impossible else found

    def substituted(self, values: Mapping[sp.Symbol, Number]) -> Sequence[Number]:
        return self.at(values).numbers()
