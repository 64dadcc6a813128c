"""Tables over named axes, with which any agent can be written as its equation."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp

from exact.budget import guarded_methods
from exact.errors import ExactError, quoted
from exact.extras import optional
from exact.numbers.bridge import result
from exact.numbers.formula import Number
from exact.numbers.side_conditions import SideConditions
from exact.numbers.signs import is_zero
from exact.numbers.substitution import Assignment
from exact.shown import Shown
from exact.tables import nodes
from exact.tables.axes import Axis, require_axis
from exact.tables.distribution import Distribution, distribution_of, weights_of
from exact.tables.given import extended
from exact.tables.inputs.reading import is_row, read_axes, read_cells, read_groups
from exact.tables.nodes import Node
from exact.tables.values import Impossible, Values


@guarded_methods
class Table(Shown):
    """Numbers or formulas over named axes. Arithmetic lines the axes up by name, and is lazy.

    The keywords name the axes and give their values. The cells come from a function, which takes
    the values by position; or from nested lists, a dict, numpy, pandas, or one number for all.

    >>> true = Table(lambda u, w: w >= u, u=[1, 2], w=[1, 2])
    >>> literal = true.normalised("w")
    >>> literal.normalised("u").at(u=1).distribution()[1]
    3/4
    """

    __array_ufunc__ = None  # so that a numpy number on the left leaves the arithmetic to us
    _values: Values

    def __new__(cls, cells: Any, /, **axes: Any) -> Table:
        if isinstance(cells, Table) and not axes:
            return cells
        found = read_axes(cells, axes)
        conditions = (
            cells._values.conditions if isinstance(cells, Distribution) else SideConditions()
        )
        return table_of(nodes.given(read_cells(cells, found), found), conditions)

    def __reduce__(self) -> tuple[Any, ...]:
        return table_of, (self._node, self._values.conditions)

    @property
    def _node(self) -> Node:
        return self._values.node

    def _with(self, node: Node) -> Table:
        return table_of(node, self._values.conditions)

    def _known(self, names: Sequence[str]) -> Sequence[str]:
        """The axes with these names, or all of them if none is named."""
        for name in names:
            require_axis(name, self._node.axes, "there is no axis")
        return list(dict.fromkeys(names or self._node.axes))

    def _combined(self, operation: nodes.Operation, other: object) -> Table:
        right = _operand(other)
        node = nodes.combined(operation, self._node, right._node)
        return table_of(node, self._values.conditions | right._values.conditions)

    def __add__(self, other: object) -> Table:
        return self._combined("plus", other)

    def __sub__(self, other: object) -> Table:
        return self + -_operand(other)

    def __mul__(self, other: object) -> Table:
        return self._combined("times", other)

    def __truediv__(self, other: object) -> Table:
        divisor = _operand(other)
        return self * divisor._with(nodes.applied("inverse", divisor._node))

    def __pow__(self, other: object) -> Table:
        return self._combined("power", other)

    def __neg__(self) -> Table:
        return Table(-1) * self

    def __radd__(self, other: object) -> Table:
        return _operand(other) + self

    def __rsub__(self, other: object) -> Table:
        return _operand(other) - self

    def __rmul__(self, other: object) -> Table:
        return _operand(other) * self

    def __rtruediv__(self, other: object) -> Table:
        return _operand(other) / self

    def __rpow__(self, other: object) -> Table:
        return _operand(other) ** self

    def exp(self) -> Table:
        """The exponential of each cell.

        >>> (-Table([0, 1], u=["short", "long"])).exp()["long"]
        exp(-1)
        """
        return self._with(nodes.applied("exp", self._node))

    def log(self) -> Table:
        """The natural logarithm. log 0 is −∞, exp(−∞) is 0, and 0 · log 0 is 0.

        >>> Table([0, 1], w=[1, 2]).log()[1]
        -oo
        """
        return self._with(nodes.applied("log", self._node))

    def sum(self, *axes: str) -> Table:
        """The sum over these axes, or over all.

        >>> table = Table([[1, 3], [2, 2]], u=["a", "b"], w=[1, 2])
        >>> table.sum("u")[2]
        5
        """
        return self._with(nodes.reduced("sum", self._node, self._known(axes)))

    def max(self, *axes: str) -> Table:
        """The greatest cell along these axes, or along all.

        >>> table = Table([[1, 3], [2, 2]], u=["a", "b"], w=[1, 2])
        >>> table.max("u")[2]
        3
        """
        return self._with(nodes.reduced("max", self._node, self._known(axes)))

    def min(self, *axes: str) -> Table:
        """The least cell along these axes, or along all.

        >>> table = Table([[1, 3], [2, 2]], u=["a", "b"], w=[1, 2])
        >>> table.min("u")[2]
        2
        """
        return -(-self).max(*axes)

    def normalised(self, *axes: str) -> Table:
        """Scaled to sum to 1 over these axes, or over all. A row of zeros stays zeros.

        >>> table = Table([[1, 3], [2, 2]], u=["a", "b"], w=[1, 2])
        >>> table.normalised("w")["a", 2]
        3/4
        """
        return self._with(nodes.normalised(self._node, self._known(axes)))

    def grouped(self, function: Callable[..., Any], /, *axes: str, **new: Any) -> Table:
        """Sums over the cells on which a function of these axes agrees, along one new axis.

        `listener.grouped(qud, "w", answer=...)` takes the answers that occur. If the new axis's
        values are listed instead, a cell whose answer is None is left out.

        >>> Table([1, 2, 4], w=[0, 1, 2]).grouped(lambda w: w > 0, "w", some=...)[True]
        6
        """
        names = self._known(axes)
        if (
            len(new) != 1
            or not callable(function)
            or new.keys() & (self._node.axes.keys() - set(names))
        ):
            raise ExactError(
                "grouping needs a function and one new axis", 'write .grouped(f, "w", answer=...)'
            )
        ((name, values),) = new.items()
        groups, axis = read_groups(function, {one: self._node.axes[one] for one in names}, values)
        return self._with(nodes.grouped(self._node, names, groups, name, axis))

    def renamed(self, /, **names: str) -> Table:
        """`renamed(old="new")`. Two axes may swap their names.

        >>> Table(1, w=[1, 2]).renamed(w="world").axes
        {'world': (1, 2)}
        """
        self._known(list(names))
        if not all(isinstance(name, str) for name in names.values()):
            raise ExactError("an axis's new name is not text", 'write .renamed(old="new")')
        return self._with(nodes.renamed(self._node, names))

    def at(self, /, **values: Any) -> Table:
        """The slice in which these axes have these values.

        >>> table = Table([[1, 3], [2, 2]], u=["a", "b"], w=[1, 2])
        >>> table.at(u="a")[2]
        3
        """
        self._known(list(values))
        axes = self._node.axes
        pins = {
            name: axes[name].position(value, f"the axis {name} has no value")
            for name, value in values.items()
        }
        return self._with(nodes.at(self._node, pins))

    def named(self, name: str) -> Table:
        r"""The same table with a name. Its `latex` is then the equations that define it.

        >>> print(latex((2 * Table([1, 3], w=[1, 2]).named("P")).named("Q")))
        \begin{aligned}
        Q(w) &= 2 \cdot P(w)
        \end{aligned}
        """
        if not isinstance(name, str) or not name.strip():
            raise ExactError(
                f"a table cannot be called {quoted(name)}", 'give it text, such as "L0"'
            )
        return self._with(nodes.applied("named", self._node, nodes.Name(name)))

    def distribution(self) -> Distribution:
        """The cells in proportion: over the values of the one axis, or over named tuples.

        >>> dict(Table([1, 3], w=["rain", "sun"]).distribution())
        {'rain': 1/4, 'sun': 3/4}
        """
        if not self._node.axes:
            raise ExactError("this table has no axis left", "its one cell is .value")
        where = nodes.slice_text(self._node)
        impossible = Impossible(
            f"every weight is 0{where}, so there is no distribution", "choose another row"
        )
        return distribution_of(nodes.unnormalised(self._node), self._values.conditions, impossible)

    def substitute(self, assignment: Assignment) -> Table:
        """The table at these values of its symbols. `oo` takes the limit.

        >>> Table(["q", "1 - q"], w=[1, 2]).substitute({"q": 0.4})[2]
        3/5
        """
        found = self._values.at(assignment)
        return table_of(found.node, found.conditions)

    @property
    def axes(self) -> dict[str, tuple[Any, ...]]:
        return {name: tuple(axis.values) for name, axis in self._node.axes.items()}

    @property
    def free_symbols(self) -> frozenset[sp.Symbol]:
        return self._node.symbols

    @cached_property
    def _numbers(self) -> Sequence[Number]:
        return self._values.numbers()

    def _nested(self, cells: Sequence[Any]) -> Any:
        array = np.fromiter(cells, object, len(cells))
        return array.reshape([len(axis) for axis in self._node.axes.values()])

    def __getitem__(self, values: Any) -> sp.Expr:
        """One cell, exactly: `table[u, w]`, in the order of `axes`."""
        names = list(self._node.axes)
        parts = (values,) if len(names) == 1 else values
        if not isinstance(parts, tuple) or len(parts) != len(names):
            raise ExactError(
                f"a cell needs a value for each of {', '.join(names)}", "use .at for a slice"
            )
        return as_sympy(self.at(**dict(zip(names, parts)))._numbers[0])

    __iter__ = None

    def digits(self, count: int = 15) -> Any:
        """Each cell to `count` certified digits, in a dict from its values, as for `table[...]`.

        >>> Table([1, 2], w=["a", "b"]).normalised().digits(4)
        {'a': Decimal('0.3333'), 'b': Decimal('0.6667')}
        """
        found: list[Decimal] = self._values.digits(count)
        return dict(zip(keys_of(self._node), found)) if self._node.axes else found[0]

    def to_pandas(self, digits: int | None = None) -> Any:
        """A frame for two axes, and otherwise a series: exact, or with `digits` in floats.

        >>> table = Table([[1, 3], [2, 2]], u=["a", "b"], w=[1, 2])
        >>> table.to_pandas().loc["a", 2]
        3
        """
        pandas = optional("pandas", "fit")
        cells = self._nested(
            list(map(as_sympy, self._numbers)) if digits is None else self._values.digits(digits)
        )
        cells = cells if digits is None else cells.astype(float)
        labels = [
            pandas.Index(values, name=name, tupleize_cols=False)
            for name, values in self.axes.items()
        ]
        if len(labels) == 2:
            return pandas.DataFrame(cells, *labels)
        index = (
            pandas.MultiIndex.from_product(labels) if len(labels) > 2 else next(iter(labels), None)
        )
        return pandas.Series(cells.ravel(), index)

    def __eq__(self, other: object) -> bool:
        """Whether the axes are the same, and every cell is exactly equal."""
        try:
            theirs = _operand(other)._node
            if theirs.axes.keys() != self._node.axes.keys():
                return False
            lined_up = nodes.combined("plus", self._node, theirs).inputs[1]
        except ExactError:
            return False
        cells = self._with(nodes.ordered(lined_up, list(self._node.axes)))._numbers
        return self is other or all(is_zero(a - b) for a, b in zip(self._numbers, cells))

    def __hash__(self) -> int:
        return hash(frozenset(self._node.axes))

    def __bool__(self) -> bool:
        raise ExactError("a table is neither true nor false", "take a cell, as table[u, w]")


class OneCell(Table):
    """A table with no axis left. It also serves wherever a number does."""

    @property
    def value(self) -> sp.Expr:
        return as_sympy(self._numbers[0])

    def _sympy_(self) -> sp.Expr:
        return self.value

    def __float__(self) -> float:
        return float(self.digits(17))

    def __format__(self, style: str) -> str:
        return format(self.digits(30), style) if style else repr(self)

    def __bool__(self) -> bool:
        return bool(self.value != 0)

    def __hash__(self) -> int:
        return hash(self.value)

    def __lt__(self, other: Any) -> Any:
        return self.value < other

    def __le__(self, other: Any) -> Any:
        return self.value <= other

    def __gt__(self, other: Any) -> Any:
        return self.value > other

    def __ge__(self, other: Any) -> Any:
        return self.value >= other


def table_of(node: Node, conditions: SideConditions) -> Table:
    made = object.__new__(Table if node.axes else OneCell)
    made._values = Values(node, conditions)
    return made


def as_input(table: Table, name: str) -> Table:
    """Named, and taken as given in any equations."""
    return table._with(nodes.applied("named", table._node, nodes.Name(name, is_input=True)))


def axes_of(table: Table) -> dict[str, Axis]:
    return table._node.axes


def weights_table(data: Any, axis: str, what: str) -> Table:
    """Checked weights along one axis, from a list, a mapping or a distribution."""
    conditions = SideConditions()
    return table_of(weights_of(data, axis, what, conditions), conditions)


def keys_of(node: Node) -> Any:
    columns = [axis.values for axis in node.axes.values()]
    return columns[0] if len(columns) == 1 else itertools.product(*columns)


def as_sympy(number: Number) -> sp.Expr:
    cell = extended(number)
    return (sp.oo if cell > 0 else -sp.oo) if isinstance(cell, float) else result(cell)


def _operand(value: object) -> Table:
    if isinstance(value, Table):
        return value
    if is_row(value) or (callable(value) and not isinstance(value, sp.Basic)):
        hint = "make it a table first, naming its axes: Table(cells, w=worlds)"
        raise ExactError(f"a table cannot be combined with a {type(value).__name__}", hint)
    return Table(value)
