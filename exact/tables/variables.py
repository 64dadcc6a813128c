"""Latent variables with priors, and the tables of whatever depends on them."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np
import sympy as sp

from exact.errors import ModelError, quoted
from exact.numbers.formula import balanced, symbols_in
from exact.numbers.side_conditions import SideConditions
from exact.tables import nodes
from exact.tables.axes import axis_of, require_cells
from exact.tables.cells import Array
from exact.tables.distribution import Distribution, distribution_of, values_of
from exact.tables.inputs.functions import first_alike, latents_of
from exact.tables.inputs.reading import Axes, Naming, checked, read_cells, tabulated
from exact.tables.table import Table, axes_of, table_of
from exact.tables.values import Impossible, Values

_SUBJECTS = {"utterance": " of {}", "world": " in {}", "context": " in the context {}"}


def sliced(table: Table, known: Mapping[str, Any]) -> Table:
    return table.at(**{name: value for name, value in known.items() if name in axes_of(table)})


def sparing(function: Callable[..., Any], wanted: Array, otherwise: object) -> Callable[..., Any]:
    """For calls on each cell in turn. `wanted` goes over the last axes, and says which to make."""
    if wanted.all():
        return function
    flags = itertools.cycle(wanted.ravel().tolist())
    return lambda *cell: function(*cell) if next(flags) else otherwise


class Variables:
    """Some axes, of which those with `priors` are the `latents`."""

    def __init__(self, axes: Axes, latents: Collection[str]) -> None:
        self.axes, self._latents = dict(axes), latents
        self.priors: dict[str, Table] = {}
        self._dependent: list[str] = []  # those whose very values depend on others

    def add(self, name: str, prior: Any, parents: list[str]) -> None:
        """`prior` is a table of weights, or a function to weights from some of the `parents`."""
        what, is_dependent = f"the latent {name}", callable(prior)
        prior = self._dependent_prior(name, prior, parents) if is_dependent else prior
        self.axes[name] = axes_of(prior)[name]
        self.priors[name] = self.normalised(self.bound(prior, parents), name, what).named("Pr")
        self._dependent += [name] * is_dependent

    def _dependent_prior(self, name: str, function: Any, parents: list[str]) -> Table:
        what = f"the latent {name}"
        asked, function = latents_of(function, what, 0, parents)

        def weights(*cell: Any) -> dict[Any, Any]:
            if hasattr(found := function(*cell), "items"):
                return dict(found.items())
            return dict.fromkeys(axis_of(found, "its values").values, 1)

        spared = sparing(weights, self.possible(asked), {})
        rows = tabulated(spared, self._some(asked), self._naming(what))
        self.axes[name] = axis = axis_of({value: None for row in rows for value in row}, what)
        cells = (row.get(value, 0) for row in rows for value in axis.values)
        return self.read(lambda *cell: next(cells), f"the weight of {what}", [*asked, name])

    def _some(self, names: Sequence[str]) -> Axes:
        return {name: self.axes[name] for name in names}

    def _naming(self, what: str) -> Naming:
        def part(name: str, position: int) -> str:
            text = quoted(self.axes[name].values[position])
            return _SUBJECTS.get(name, f", with {name}={{}}").format(text)

        return lambda positions: what + "".join(itertools.starmap(part, positions.items()))

    def support(self, table: Table, names: Sequence[str]) -> Array:
        """Where a table of weights is not all 0, over just these axes."""
        axes = self._some(names)
        node = values_of(table * Table(1, **axes)).node
        node = nodes.ordered(nodes.reduced("sum", node, node.axes.keys() - axes.keys()), names)
        return Values(node, SideConditions()).signs().reshape(list(map(len, axes.values()))) != 0  # type: ignore[no-any-return]

    def possible(self, names: Sequence[str], among: Collection[str] | None = None) -> Array:
        """Which values of these axes can occur together, by the priors of the latents `among`."""
        among = self._dependent if among is None else among
        if set(names).isdisjoint(among):
            return np.broadcast_to(True, [len(self.axes[name]) for name in names])
        return self.support(math.prod((self.priors[name] for name in among), start=Table(1)), names)

    def table(
        self, data: Any, what: str, names: list[str], latents: list[str], signed: bool = False
    ) -> Table:
        """Cells over `names`. A function of them also gets those of the `latents` that it names."""
        if callable(data) and not isinstance(data, sp.Basic):
            asked, function = latents_of(data, what, len(names), latents)
            names, data = names + asked, sparing(function, self.possible(asked), 0)
        if not (is_given := isinstance(data, Table)):
            data = self.read(data, what, names, signed)
        for name in axes_of(data).keys() - {*names, *latents}:
            hint = f"here its axes may be {', '.join([*names, *latents])}; use .renamed"
            raise ModelError(f"{what} has the axis {quoted(name)}", hint)
        return self.bound(Table(1, **self._some(names)) * data if is_given else data, latents)

    def read(self, data: Any, what: str, names: list[str], signed: bool = False) -> Table:
        axes, naming, conditions = self._some(names), self._naming(what), SideConditions()
        cells = read_cells(data, axes, naming)
        cells = cells if signed else checked(cells, axes, naming, conditions)
        return table_of(nodes.given(cells, axes), conditions)

    def partition(self, function: Any, what: str, name: str, latents: list[str], new: str) -> Table:
        """1 where a function's answer for `name` is the `new` axis's, and otherwise 0."""
        asked, function = latents_of(function, what, 1, latents)
        axes, wanted = self._some([name, *asked]), self.possible(asked).ravel()
        answers = tabulated(sparing(function, wanted, None), axes, self._naming(what))
        conditions, count = SideConditions(), len(wanted)
        usable = np.where(wanted, np.arange(count), wanted.argmax()).tolist()
        firsts = (first_alike(answers[setting::count], conditions) for setting in usable)
        rows = [np.unique(row, return_inverse=True)[1] for row in firsts]
        cells: Any = np.array(rows).T.reshape(list(map(len, axes.values())))
        for dimension in range(len(asked), 0, -1):  # a latent that makes no difference gets no axis
            if (cells == cells.take([0], dimension)).all():
                cells = cells.take(0, dimension)
                del axes[asked[dimension - 1]]
        require_cells([cells.size, size := int(cells.max()) + 1])
        table = Table(cells[..., None] == np.arange(size), **axes, **{new: range(size)})
        return self.bound(table_of(values_of(table).node, conditions), latents)

    def bound(self, table: Table, latents: Sequence[str]) -> Table:
        """A latent stands for the symbol of its name."""
        values = values_of(table)
        symbols = [*values.symbols, *symbols_in(*values.conditions.gaps())]
        for name in dict.fromkeys(s.name for s in symbols if s.name in self._latents):
            if name not in latents:
                message = f"the symbol {name} is also a latent, which this part cannot depend on"
                raise ModelError(message, "rename one of them")
            axis = self.axes[name]
            cases = [
                Table(np.arange(len(axis)) == at, **{name: axis}) * table.substitute({name: value})
                for at, value in enumerate(axis.values)
            ]
            table = balanced(operator.add, cases)
        return table

    def normalised(self, weights: Table, name: str, what: str) -> Table:
        """Weights that sum to 1 in each setting. With only one, the sum would cancel in the end."""
        totals = values_of(weights.sum(name))
        names = list(totals.node.axes)
        wanted, conditions = self.possible(names), SideConditions()
        if names or not totals.symbols:
            for row in np.argwhere(wanted & (totals.signs().reshape(wanted.shape) == 0)).tolist():
                message = f"{self._naming(what)(dict(zip(names, row)))}: every weight is zero"
                raise ModelError(message, "give at least one a positive weight")
        if names and totals.symbols:
            for total in itertools.compress(totals.exact().values, wanted.ravel()):
                conditions.nonzero(total)
        node = values_of(weights.normalised(name) if names else weights).node
        return table_of(node, conditions | totals.conditions)

    def summed_out(self, table: Table, latents: Sequence[str]) -> Table:
        """The mean over these latents."""
        for name in reversed(latents):
            if name in axes_of(table):
                table = (self.priors[name] * table).sum(name)
        return table

    def agreed(
        self,
        table: Table,
        names: list[str],
        known: dict[str, Any],
        impossible: Impossible,
        finish: Callable[[Distribution], Distribution],
    ) -> Distribution:
        """The one distribution over `names`, if the latents not `known` make no difference."""
        fixed = [name for name in known if name in self.priors]
        pins: Any = [self.axes[n].position(known[n], f"the latent {n} has no value") for n in fixed]
        left = [name for name in axes_of(table) if name not in (*names, *known)]
        wanted = self.possible(fixed + left, self.priors if left else ())[(*pins, ...)]
        rows = np.argwhere(wanted if wanted.any() else ~wanted).tolist()

        def answer(row: list[int]) -> Distribution:
            values = values_of(sliced(table, known))
            weights = nodes.unnormalised(nodes.at(values.node, dict(zip(left, row))))
            return finish(
                distribution_of(nodes.ordered(weights, names), values.conditions, impossible)
            )

        first = answer(rows[0])
        for row in rows[1:]:
            if answer(row) != first:
                name = next(name for name, a, b in zip(left, row, rows[0]) if a != b)
                raise ModelError(f"the answer depends on the latent {name}", f"pass {name}=...")
        return first
