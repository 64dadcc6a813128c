"""Tables over a few variables, in whole numbers, and their products and sums."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Container, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat

from exact.numbers.formula import ONE, ZERO, Formula, Number, Sum, product, total
from exact.probability.models.network import Variable

Cells: TypeAlias = np.ndarray[Any, Any]
Evidence: TypeAlias = Mapping[Any, Sequence[int]]  # the states that are left to some variables

_MOST_TERMS = 16
_FORMULA_EFFORT = 200  # an operation on formulas, in operations on whole numbers


@dataclass(eq=False)
class Terms:
    """An axis that is never summed: along it lie the coefficients of a table's symbolic terms.

    A probability is linear in each table, so a few symbols need no arithmetic on formulas.
    """

    terms: list[Number]


class Factor(NamedTuple):
    """The table `cells / scale`. A common denominator spares each operation a gcd."""

    axes: tuple[Hashable, ...]
    cells: Cells
    scale: int = 1
    has_formulas: bool = False


class Layout:
    """Some numbers in an array, and the ways to hold them in a factor."""

    def __init__(self, numbers: list[Number], shape: Sequence[int]) -> None:
        self._numbers, self._shape = numbers, shape
        formulas = [number for number in numbers if type(number) is not fmpq]
        terms = {term: None for formula in formulas for term in _coefficients(formula)}
        self.terms = Terms([ONE, *terms])

    @cached_property
    def _whole(self) -> tuple[Cells, int]:
        numbers: list[Any] = self._numbers
        terms = self.terms.terms[1:]
        if terms:
            numbers = [part for number in numbers for part in _along(number, terms)]
        tops, scale = fmpq_mat(1, len(numbers), numbers).numer_denom()
        shape = [*self._shape, len(terms) + 1] if terms else self._shape
        return _array(map(int, tops.entries()), shape), int(scale)

    def factor(self, axes: tuple[Hashable, ...], by_terms: bool) -> Factor:
        if len(self.terms.terms) == 1:
            return Factor(axes, *self._whole)
        if by_terms:
            return Factor((*axes, self.terms), *self._whole)
        return Factor(axes, _array(self._numbers, self._shape), 1, True)


def _coefficients(number: Number) -> Mapping[Formula, fmpq]:
    if isinstance(number, fmpq):
        return {}
    return number.terms if isinstance(number, Sum) else {number: ONE}


def _along(number: Number, terms: list[Any]) -> list[Number]:
    offset = number if isinstance(number, fmpq) else getattr(number, "offset", ZERO)
    return [offset, *map(_coefficients(number).get, terms, itertools.repeat(ZERO))]


def _array(values: Iterable[object], shape: Sequence[int]) -> Cells:
    return np.fromiter(values, object, math.prod(shape)).reshape(shape)


_layouts: WeakKeyDictionary[Variable, Layout] = WeakKeyDictionary()


def can_be_laid_out(variable: Variable) -> bool:
    """Not if it has few rows for very many combinations of its parents."""
    combinations = math.prod([len(cause.states) for cause in variable.causes])
    return combinations <= 4096 + 16 * variable.case_count


def layout_of(variable: Variable) -> Layout:
    """p(variable | causes), with an axis for each cause and then one for the variable."""
    if (layout := _layouts.get(variable)) is None:
        causes, states = variable.causes, variable.states
        numbers: list[Number] = []
        for case in itertools.product(*[cause.states for cause in causes]):
            numbers += map(variable.weights(dict(zip(causes, case))).__getitem__, states)
        shape = [len(axis.states) for axis in (*causes, variable)]
        layout = _layouts[variable] = Layout(numbers, shape)
    return layout


def goes_by_terms(layouts: Iterable[Layout]) -> bool:
    return math.prod([len(layout.terms.terms) for layout in layouts]) <= _MOST_TERMS


def restricted(factor: Factor, evidence: Evidence) -> Factor:
    """A factor with only the states that are left, and no axis that has just one."""
    axes, cells = list(factor.axes), factor.cells
    for at in reversed(range(len(axes))):
        if (states := evidence.get(axis := axes[at])) is not None:
            cells = cells.take([axis.states.index(state) for state in states], at)  # type: ignore[attr-defined]
        if cells.shape[at] == 1:
            cells = cells.squeeze(at)
            del axes[at]
    return Factor(tuple(axes), cells, factor.scale, factor.has_formulas)


def effort(factors: Sequence[Factor]) -> tuple[int, int]:
    """How many plain cells one cell of a product of these is worth, in time and in memory."""
    if any(factor.has_formulas for factor in factors):
        return _FORMULA_EFFORT, _FORMULA_EFFORT
    terms = [axis for factor in factors for axis in factor.axes if type(axis) is Terms]
    copies = math.prod([len(axis.terms) for axis in terms])
    bits = sum([factor.scale.bit_length() for factor in factors])
    return copies * (1 + bits // 2000), copies * (8 + bits // 100)


def contracted(factors: list[Factor], kept: Container[Hashable]) -> Factor:
    """The product of some factors, summed over each axis that is not to be kept."""
    if len(factors) > 2:
        uses = Counter([axis for factor in factors for axis in factor.axes])
        factors = sorted(factors, key=lambda factor: -factor.cells.size)
    while len(factors) > 2:
        first = factors.pop()
        nearest = range(len(factors) - 1, max(-1, len(factors) - 7), -1)
        second = factors.pop(min(nearest, key=lambda at: _joint_size(first, factors[at])))
        uses.subtract(first.axes + second.axes)
        needed = {axis for axis in first.axes + second.axes if uses[axis] or axis in kept}
        both = _paired(first, second, needed)
        uses.update(both.axes)
        # Among equals it goes last, so that long numbers meet only at the end.
        is_crowded = len(factors) > 6 and both.cells.size <= factors[-6].cells.size
        factors.insert(0 if is_crowded else len(factors), both)
    if len(factors) == 2:
        return _paired(factors[0], factors[1], kept)
    return _summed(factors[0], kept, ()) if factors else Factor((), np.array(1, object))


def _joint_size(first: Factor, second: Factor) -> int:
    added = [size for axis, size in zip(first.axes, first.cells.shape) if axis not in second.axes]
    return int(second.cells.size * math.prod(added))


def _summed(factor: Factor, kept: Container[Hashable], shared: Sequence[Hashable]) -> Factor:
    gone = [
        at
        for at, axis in enumerate(factor.axes)
        if axis not in kept and axis not in shared and type(axis) is not Terms
    ]
    if not gone:
        return factor
    axes = tuple([axis for at, axis in enumerate(factor.axes) if at not in gone])
    cells = factor.cells.sum(tuple(gone), keepdims=True).squeeze(tuple(gone))
    return Factor(axes, cells, factor.scale, factor.has_formulas)


def _paired(first: Factor, second: Factor, kept: Container[Hashable]) -> Factor:
    """As a product of matrices, one for each combination of the axes that both have and keep."""
    first, second = _summed(first, kept, second.axes), _summed(second, kept, first.axes)
    sizes = dict(zip(first.axes + second.axes, first.cells.shape + second.cells.shape))
    batch = [axis for axis in first.axes if axis in second.axes and axis in kept]
    inner = [axis for axis in first.axes if axis in second.axes and axis not in kept]
    rows = [axis for axis in first.axes if axis not in second.axes]
    columns = [axis for axis in second.axes if axis not in first.axes]
    count, depth = (
        math.prod(map(sizes.__getitem__, batch)),
        math.prod(map(sizes.__getitem__, inner)),
    )
    left = first.cells.transpose([*map(first.axes.index, batch + rows + inner)])
    right = second.cells.transpose([*map(second.axes.index, batch + inner + columns)])
    has_formulas = first.has_formulas or second.has_formulas
    multiply = np.matmul if has_formulas else _whole_products
    cells = multiply(left.reshape(count, -1, depth), right.reshape(count, depth, -1))
    axes = (*batch, *rows, *columns)
    shape = [*map(sizes.__getitem__, axes)]
    return Factor(axes, cells.reshape(shape), first.scale * second.scale, has_formulas)


def _whole_products(left: Cells, right: Cells) -> Cells:
    """flint multiplies far faster than numpy's objects, but each cell is slow to hand over."""
    (count, rows, depth), columns = left.shape, right.shape[2]
    if rows * depth * columns < 100 + 3 * (rows * depth + depth * columns + rows * columns):
        return left @ right
    products = (
        fmpz_mat(rows, depth, ours.ravel().tolist())
        * fmpz_mat(depth, columns, theirs.ravel().tolist())
        for ours, theirs in zip(left, right)
    )
    entries = itertools.chain.from_iterable(matrix.entries() for matrix in products)
    return _array(map(int, entries), (count, rows, columns))


def numbers_in(factor: Factor) -> list[Number]:
    """The values of a factor that has at most one axis besides its terms."""
    terms = [axis for axis in factor.axes if isinstance(axis, Terms)]
    if not terms and not factor.has_formulas:
        return [fmpq(cell, factor.scale) for cell in factor.cells.flat]
    monomials = list(map(product, itertools.product(*[axis.terms for axis in terms])))
    order = sorted(range(len(factor.axes)), key=lambda at: factor.axes[at] in terms)
    unit = fmpq(1, factor.scale)
    return [
        total([monomial * (cell * unit) for monomial, cell in zip(monomials, row)])
        for row in factor.cells.transpose(order).reshape(-1, len(monomials))
    ]
