"""Arithmetic on single cells, with ±∞: exactly, or in balls wherever a fraction would be long."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

import sympy as sp
from flint import arb, fmpq

from exact.budget import Meter, require
from exact.errors import UndefinedError
from exact.numbers import powers
from exact.numbers.algebra.rewriting import opened
from exact.numbers.deferral import nonzero_guard, positive_guard
from exact.numbers.enclosures import ball_sign, enclosures
from exact.numbers.expressions import extremum
from exact.numbers.formula import ONE, ZERO, Formula, key_of, raised, total
from exact.numbers.side_conditions import named
from exact.numbers.signs import is_zero, sign
from exact.tables.cells import BadCell, Unsure
from exact.tables.given import Extended, log_zero_weight

Cell: TypeAlias = Any  # a rational, a formula or a ball; or a float, which is then ±∞
_WORK_PER_STEP = 12  # a unit of work is about one operation on short fractions
_SHORT_BITS = 256


class Arithmetic:
    """Exact. `guards` gathers what has been taken to be positive."""

    def __init__(self, instead: str = "ask for digits, which need no fraction") -> None:
        self.guards: set[Formula] = set()
        self.key: Hashable = "exact"
        self._instead = instead
        self.meter = Meter("steps", "the work on this table", instead)
        self.meter.left *= _WORK_PER_STEP

    def read(self, values: list[Extended]) -> list[Cell]:
        weights = [log_zero_weight(value) for value in values]
        finite = [
            value for value, k in zip(values, weights) if isinstance(value, Formula) and k == 0
        ]
        found = opened(finite, constants=True)
        self.guards |= found.guards
        new: dict[Formula, Cell] = dict(zip(finite, found.values))
        return [
            new[value]
            if k == 0 and isinstance(value, Formula)
            else value
            if k == 0
            else self.times(k, -math.inf)
            for value, k in zip(values, weights)
        ]

    def kept(self, cell: Cell) -> tuple[Hashable, Cell]:
        """A new cell as it is stored, after a key that equal cells share."""
        if isinstance(cell, fmpq):
            if (bits := cell.height_bits()) > 600:
                require("digits", bits * 3 // 10, "the exact fraction", self._instead)
                self.meter.spend(int((bits / 600) ** 1.5))
            return key_of(cell), cell
        self.meter.spend(10 if isinstance(cell, float) else 10 + 2 * len(cell.parts))
        return cell, cell

    def sign(self, cell: Cell) -> int:
        """A formula that does not show its sign is taken as positive, under a guard."""
        if isinstance(cell, float):
            return 1 if cell > 0 else -1
        if (found := sign(cell)) is None:
            if cell.constant:
                raise UndefinedError(f"cannot tell the sign of {named(cell)}", "simplify it")
            found = 0 if is_zero(cell) else 1
        self.guards |= positive_guard(cell * found)
        return found

    def times(self, left: Cell, right: Cell) -> Cell:
        if isinstance(left, float) or isinstance(right, float):
            side = self.sign(left) * self.sign(right)
            return side * math.inf if side else ZERO
        return left * right

    def total(self, cells: Sequence[Cell]) -> Cell:
        self.meter.spend(len(cells))
        if infinite := {cell for cell in cells if isinstance(cell, float)}:
            if len(infinite) > 1:
                raise BadCell(
                    "is ∞ − ∞", "multiply the logarithms by weights that are 0 there first"
                )
            return infinite.pop()
        return self._finite_total(cells)

    def _finite_total(self, cells: Sequence[Cell]) -> Cell:
        if len(cells) > 100 and all(isinstance(cell, fmpq) for cell in cells):
            cells = sorted(cells, key=fmpq.denom)  # so that equal denominators meet first
        return total(cells)

    def inverse(self, cell: Cell, lenient: bool) -> Cell:
        if isinstance(cell, float):
            if lenient:
                raise BadCell("has an infinite sum", "make α a symbol, and take the limit")
            return ZERO
        if self.sign(cell) if lenient else self._is_nonzero(cell):
            return 1 / cell
        if lenient:
            return ZERO
        raise BadCell(
            "is a division by zero", "use .normalised, which leaves a row of zeros as it is"
        )

    def _is_nonzero(self, cell: Cell) -> bool:
        self.guards |= nonzero_guard(cell)
        return not is_zero(cell)

    def power(self, base: Cell, exponent: Cell) -> Cell:
        if isinstance(base, float) or isinstance(exponent, float):
            raise BadCell("is a power with ∞ in it", "make α a symbol, and take the limit")
        if isinstance(base, fmpq) and base == 0:
            is_open = isinstance(exponent, Formula) and sign(exponent) is None
            if not is_open and self._plain_sign(exponent) < 0:
                raise BadCell("is 0 to a negative power", "keep the exponent at 0 or more")
            return ZERO
        if isinstance(exponent, fmpq) and exponent.q == 1:
            if exponent <= 0 and not self._is_nonzero(base):
                return self.power(ZERO, exponent)
            return ONE if exponent == 0 else self._whole_power(base, int(exponent.p))
        if (side := self.sign(base)) < 0:
            raise BadCell("is a power of a negative number", "only a whole power of one is real")
        return self._real_power(base, exponent) if side else self.power(ZERO, exponent)

    def _plain_sign(self, cell: Cell) -> int:
        return sign(cell) or 0

    def _whole_power(self, base: Cell, exponent: int) -> Cell:
        return raised(base, exponent)

    def _real_power(self, base: Cell, exponent: Cell) -> Cell:
        return powers.power(base, exponent)

    def exp(self, cell: Cell) -> Cell:
        if isinstance(cell, float):
            return cell if cell > 0 else ZERO
        return ONE if isinstance(cell, fmpq) and cell == 0 else self._exp(cell)

    def _exp(self, cell: Cell) -> Cell:
        return powers.exp(cell)

    def log(self, cell: Cell) -> Cell:
        if (side := self.sign(cell)) < 0:
            raise BadCell("is the logarithm of a negative number", "check its sign")
        if isinstance(cell, float) or not side:
            return cell if side else -math.inf
        return ZERO if isinstance(cell, fmpq) and cell == 1 else self._log(cell)

    def _log(self, cell: Cell) -> Cell:
        return powers.log(cell)

    def weight(self, cell: Cell) -> Cell:
        if isinstance(cell, float):
            raise BadCell("is an infinite weight", "make α a symbol, and take the limit")
        if self._plain_sign(cell) < 0:
            shown = f": {cell.str(6, radius=False) if isinstance(cell, arb) else named(cell)}"
            raise BadCell(f"is a negative weight{shown}", "give it 0 or more")
        return cell

    def max(self, cells: Sequence[Cell]) -> Cell:
        self.meter.spend(len(cells))
        finite = [cell for cell in cells if not isinstance(cell, float)]
        infinite = max((cell for cell in cells if isinstance(cell, float)), default=-math.inf)
        return infinite if infinite > 0 or not finite else self._max(finite)

    def _max(self, cells: list[Cell]) -> Cell:
        return extremum(sp.Max, cells)


class BallArithmetic(Arithmetic):
    """Short fractions stay exact, so that 1 − 1 is 0 and a tie is a tie. Use under `precision`."""

    def __init__(self, bits: int) -> None:
        super().__init__("ask for fewer digits, or use a smaller model")
        self.key = self._bits = bits
        self.meter.left *= 4

    def read(self, values: list[Extended]) -> list[Cell]:
        formulas = [value for value in values if isinstance(value, Formula)]
        balls = dict(zip(formulas, enclosures(formulas, self._bits)))
        return [balls[value] if isinstance(value, Formula) else value for value in values]

    def kept(self, cell: Cell) -> tuple[Hashable, Cell]:
        if isinstance(cell, fmpq):
            if cell.height_bits() <= _SHORT_BITS:
                return key_of(cell), cell
            cell = arb(cell)
        if isinstance(cell, float):
            return cell, cell
        if not cell.is_finite():
            raise Unsure
        if self._bits > 1000:
            self.meter.spend(self._bits // 500)
        return self.kept(ZERO) if cell.is_zero() else (id(cell), cell)

    def sign(self, cell: Cell) -> int:
        if not isinstance(cell, arb):
            return 1 if cell > 0 else -1 if cell < 0 else 0
        if (found := ball_sign(cell)) is None:
            raise Unsure
        return found

    _plain_sign = sign

    def _is_nonzero(self, cell: Cell) -> bool:
        return bool(self.sign(cell))

    def _finite_total(self, cells: Sequence[Cell]) -> Cell:
        return sum(cells, ZERO if len(cells) < 20 else arb(0))

    def _whole_power(self, base: Cell, exponent: int) -> Cell:
        is_short = isinstance(base, fmpq) and base.height_bits() * abs(exponent) <= _SHORT_BITS
        return base**exponent if is_short or isinstance(base, arb) else arb(base) ** exponent

    def _real_power(self, base: Cell, exponent: Cell) -> Cell:
        if self.sign(base) and isinstance(base, fmpq) and base == 1:
            return base
        return self._exp(self._log(base) * exponent)

    def _exp(self, cell: Cell) -> Cell:
        self.meter.spend(self._bits // 50)
        return arb(cell).exp()

    def _log(self, cell: Cell) -> Cell:
        return arb(cell).log()

    def _max(self, cells: list[Cell]) -> Cell:
        best = max(cells, key=lambda cell: arb(cell).mid())
        for cell in cells:
            if cell is not best and not cell <= best:
                best = arb(best).max(cell)
        return best
