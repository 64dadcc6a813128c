"""Tables in floats, each with a sound bound on its error. Zeros are exact unless it says otherwise.

Whatever this cannot vouch for, such as an underflow or a sign lost in cancelling, is `Unsure`.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from flint import arb

from exact.numbers.enclosures import enclosures
from exact.numbers.formula import Formula
from exact.numbers.residue import meant
from exact.tables.axes import require_cells
from exact.tables.cells import Array, Cells, Names, Unsure, as_matrices, side_by_side
from exact.tables.given import Given
from exact.tables.nodes import Node
from exact.tables.sieve import may_have_residue

ROUNDING = 2.0**-52  # twice one rounding, which leaves room for second-order terms
LIBRARY = (
    5 * ROUNDING
)  # numpy's exp, log and power are taken to be within 4 units in the last place
_SLACK = 1.01  # e**x − 1 < 1.01 x, for the small x that are let through
_WIDEST, _LOG_RANGE, _WHOLE = 1e-4, 650.0, 2.0**53
_LEAST, _MOST = math.exp(-_LOG_RANGE), math.exp(_LOG_RANGE)


@dataclass(frozen=True, eq=False)
class Estimate(Cells):
    """Each true value is `array · exp(±relative) ± absolute`. With neither, it is a whole number.

    Every finite cell but 0 has a size from `low` to `high`. An infinite cell is truly infinite.
    """

    relative: float
    absolute: float
    low: float
    high: float
    signed: bool
    infinite: bool

    def __post_init__(self) -> None:
        if not self.relative < _WIDEST or not self.absolute < _MOST:
            raise Unsure

    @property
    def is_exact(self) -> bool:
        return not self.relative and not self.absolute

    @property
    def error(self) -> float:
        """A bound on the absolute error."""
        return self.absolute + _SLACK * self.relative * self.high

    def measured(self) -> Estimate:
        return _measured(self.array, self.axes, self.relative, self.absolute)

    def with_sure_signs(self) -> Estimate:
        """The same with a relative error alone."""
        if not self.absolute:
            return self
        tight = self.measured()
        if not self.array.all():
            raise Unsure
        return replace(
            tight, relative=tight.relative + 2 * tight.absolute / tight.low, absolute=0.0
        )


def _measured(array: Array, axes: Names, relative: float, absolute: float = 0.0) -> Estimate:
    array = np.asarray(array)
    least, most = float(array.min()), float(array.max())
    infinite = math.isinf(least) or math.isinf(most)
    sizes = np.abs(array) if least < 0 else array
    high = float(sizes.max(where=np.isfinite(array), initial=0)) if infinite else max(most, -least)
    low = least if least > 0 else float(np.where(sizes > 0, sizes, _MOST).min())
    if math.isnan(most) or low < _LEAST or high > _MOST:
        raise Unsure
    return Estimate(array, axes, relative, absolute, min(low, _MOST), high, least < 0, infinite)


def _in_range(left: Estimate, right: Estimate, terms: int = 1) -> tuple[Estimate, Estimate]:
    """Two factors, none of whose products can overflow or underflow."""
    if left.infinite or right.infinite:
        left, right = (
            one.with_sure_signs() if other.infinite else one
            for one, other in ((left, right), (right, left))
        )
    for _ in range(2):
        if left.low * right.low >= _LEAST and left.high * right.high * terms <= _MOST:
            return left, right
        left, right = left.measured(), right.measured()
    raise Unsure


def _finite(array: Array) -> Array:
    return np.where(np.isinf(array), 0, array)


class BoundedFloats:
    def memory(self, node: Node) -> dict[Any, Any]:
        return node.known.setdefault("floats", {})  # type: ignore[no-any-return]

    def read(self, cells: Given, axes: Names) -> Estimate:
        if cells.values is None:
            array = cells.array
            if np.array_equal(array, np.round(array)):
                return _measured(
                    array, axes, 0.0 if np.abs(_finite(array)).max() < _WHOLE else ROUNDING
                )
            array = array.flatten()
            if (doubtful := may_have_residue(array)).any():
                distinct, codes = np.unique(array[doubtful], return_inverse=True)
                array[doubtful] = np.array(
                    [float(meant(x)) if math.isfinite(x) else x for x in distinct.tolist()]
                )[codes]
            return _measured(array.reshape(cells.array.shape), axes, ROUNDING)
        formulas = [value for value in cells.values if isinstance(value, Formula)]
        balls = dict(zip(formulas, enclosures(formulas, 128)))
        floats, is_exact = [], not formulas
        for value in cells.values:
            if isinstance(value, float):
                floats.append(value)
                continue
            ball = balls[value] if isinstance(value, Formula) else None
            if ball is not None and not (ball.is_finite() and ball.rel_accuracy_bits() > 60):
                raise Unsure
            floats.append(_as_float(value if ball is None else ball))
            is_exact = is_exact and value.q == 1 and abs(floats[-1]) < _WHOLE  # type: ignore[union-attr]
        return _measured(np.array(floats)[cells.array], axes, 0.0 if is_exact else 2 * ROUNDING)

    def times(self, left: Estimate, right: Estimate) -> Estimate:
        left, right = _in_range(left, right)
        a, b, axes = side_by_side(left, right)
        array, high = np.asarray(a * b), left.high * right.high
        if infinite := left.infinite or right.infinite:
            array = np.where(np.isnan(array), 0, array)  # 0 · ∞
        is_exact = left.is_exact and right.is_exact and high < _WHOLE
        relative = 0.0 if is_exact else left.relative + right.relative + ROUNDING
        absolute = _SLACK * (
            left.absolute * (right.high + right.absolute) + right.absolute * left.high
        )
        low = min(left.low * right.low, _MOST)
        return Estimate(
            array, axes, relative, absolute, low, high, left.signed or right.signed, infinite
        )

    def sum_of_products(
        self, left: Estimate, right: Estimate, summed: Collection[Hashable]
    ) -> Estimate:
        terms = math.prod(left.lengths[name] for name in summed)
        left, right = _in_range(left, right, terms)
        a, b, axes, shape = as_matrices(left, right, summed)
        high = left.high * right.high * terms
        is_exact = left.is_exact and right.is_exact and high < _WHOLE
        relative = 0.0 if is_exact else left.relative + right.relative + terms * ROUNDING
        if not any(one.signed or one.infinite or one.absolute for one in (left, right)):
            low = min(left.low * right.low, _MOST)
            return Estimate((a @ b).reshape(shape), axes, relative, 0.0, low, high, False, False)
        x, y = _finite(a), _finite(b)
        array = x @ y
        absolute = _SLACK * (
            relative * float((np.abs(x) @ np.abs(y)).max())
            + left.absolute * (float(np.abs(y).sum(1).max()) + terms * right.absolute)
            + right.absolute * float(np.abs(x).sum(2).max())
        )
        if left.infinite or right.infinite:
            # Count the infinite products, and then their signs, which must all agree.
            p, q, r, s = np.sign(a - x), np.sign(b), np.sign(x), np.sign(b - y)
            count, balance = np.abs(p) @ np.abs(q) + np.abs(r) @ np.abs(s), p @ q + r @ s
            array = np.where(
                count == 0, array, np.where(count == abs(balance), balance * np.inf, np.nan)
            )
        return _settled(array.reshape(shape), axes, 0.0, absolute)

    def plus(self, left: Estimate, right: Estimate) -> Estimate:
        a, b, axes = side_by_side(left, right)
        if left.is_exact and right.is_exact and left.high + right.high < _WHOLE:
            return _measured(a + b, axes, 0.0)
        if left.signed or right.signed:
            return _settled(a + b, axes, ROUNDING, left.measured().error + right.measured().error)
        return _measured(
            a + b,
            axes,
            max(left.relative, right.relative) + ROUNDING,
            left.absolute + right.absolute,
        )

    def power(self, base: Estimate, exponent: Estimate) -> Estimate:
        base = base.with_sure_signs().measured()
        a, b, axes = side_by_side(base, exponent)
        if exponent.signed or exponent.absolute:
            exponent = exponent.measured()
            if not (a.all() or (not exponent.signed and not exponent.with_sure_signs().absolute)):
                raise Unsure
        logs = max(abs(math.log(base.low)), abs(math.log(base.high))) if base.high else 0.0
        if (
            base.infinite
            or exponent.infinite
            or logs * exponent.high > _LOG_RANGE
            or (base.signed and not exponent.is_exact)
        ):
            raise Unsure
        if exponent.is_exact and not b.any():
            return _measured(
                np.broadcast_to(a != 0, np.broadcast_shapes(a.shape, b.shape)) * 1.0, axes, 0.0
            )
        # numpy is slow on a base of 0, and has 0**0 as 1.
        is_zero = a == 0
        array = np.power(a + is_zero, b) * ~is_zero
        relative = _SLACK * (
            (exponent.high + exponent.error) * base.relative + exponent.error * logs
        )
        return _measured(array, axes, relative + LIBRARY)

    def inverse(self, cells: Estimate, lenient: bool) -> Estimate:
        cells = cells.with_sure_signs()
        if cells.infinite or not (lenient or cells.array.all()):
            raise Unsure
        array = np.divide(1, cells.array, out=np.zeros(cells.array.shape), where=cells.array != 0)
        return _measured(array, cells.axes, cells.relative + ROUNDING)

    def exp(self, cells: Estimate) -> Estimate:
        cells = cells.measured()
        if cells.high > _LOG_RANGE:
            raise Unsure
        return _measured(np.exp(cells.array), cells.axes, cells.error + LIBRARY)

    def log(self, cells: Estimate) -> Estimate:
        cells = cells.with_sure_signs()
        return _measured(np.log(cells.array), cells.axes, LIBRARY, cells.relative)

    def weights(self, cells: Estimate) -> Estimate:
        cells = cells.with_sure_signs().measured()
        if cells.signed or cells.infinite:
            raise Unsure
        return cells

    def max(self, cells: Estimate, names: Collection[Hashable]) -> Estimate:
        kept = tuple(name for name in cells.axes if name not in names)
        array = cells.array.max(tuple(map(cells.axes.index, names)))
        return _measured(array, kept, cells.relative, cells.absolute)

    def grouped(
        self, cells: Estimate, names: Names, groups: Array, new: str, length: int
    ) -> Estimate:
        kept = [name for name in cells.axes if name not in names]
        require_cells(shape := (length, *(cells.lengths[name] for name in kept)))
        rows = cells.stacked(names, kept)
        sums = np.zeros((length + 1, rows.shape[1]))  # the last row takes what goes nowhere
        np.add.at(sums, groups, rows)
        terms = int(np.bincount(groups + 1).max())
        relative, absolute = cells.relative + terms * ROUNDING, terms * cells.absolute
        if cells.signed:
            relative, absolute = 0.0, absolute + _SLACK * relative * terms * cells.high
        return _settled(sums[:-1].reshape(shape), (new, *kept), relative, absolute)


def _as_float(value: Any) -> float:
    if value == 0:
        return 0.0
    value = value if isinstance(value, arb) else _quotient(value)
    if not _LEAST < abs(value) < _MOST:
        raise Unsure
    return float(value)


def _quotient(fraction: Any) -> float:
    try:
        return int(fraction.p) / int(fraction.q)  # which Python rounds correctly
    except OverflowError:
        raise Unsure from None


def _settled(array: Array, axes: Names, relative: float, absolute: float) -> Estimate:
    """Weights that are far from 0 go back to a relative error, which a later 0 leaves exact."""
    found = _measured(array, axes, relative or (ROUNDING if absolute else 0.0), absolute)
    if not found.signed and absolute < 1e-11 * found.low and found.array.all():
        return found.with_sure_signs()
    return found
