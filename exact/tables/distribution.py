"""An exact probability distribution over a finite, ordered support."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import sympy as sp

from exact.budget import guarded_methods
from exact.errors import ExactError, UndefinedError, UnknownNameError, quoted
from exact.numbers.algebra.rewriting import opened
from exact.numbers.bridge import result, to_number, to_sympy
from exact.numbers.formula import ZERO, Number, symbols_in, total
from exact.numbers.powers import extended_log
from exact.numbers.side_conditions import SideConditions, described_number
from exact.numbers.signs import decimals, is_zero, sign
from exact.numbers.substitution import Assignment
from exact.shown import Shown, display
from exact.tables import nodes
from exact.tables.axes import Axis, Respelling, require_axis
from exact.tables.given import Given
from exact.tables.inputs.reading import read_groups, read_weights
from exact.tables.nodes import Node
from exact.tables.outcomes import outcome_type
from exact.tables.values import Impossible, Values
from exact.text import FilePath

_IMPOSSIBLE = Impossible("the condition has probability 0", "condition on something possible")
Kind = TypeVar("Kind", bound="Distribution")


@guarded_methods
class Distribution(Shown, Mapping[Any, sp.Expr]):
    """An immutable mapping from each value of the support, zeros included, to its probability.

    The weights are normalised. A list gives a uniform distribution.

    >>> Distribution({"a": 1, "b": 3})["b"]
    3/4
    """

    _values: Values

    def __init__(self, weights: Mapping[Any, object] | Iterable[Any], name: str = "value") -> None:
        if not isinstance(name, str):
            raise ExactError(f"the name {quoted(name)} is not text", 'write name="colour"')
        conditions = SideConditions()
        node = nodes.normalised(weights_of(weights, name, name, conditions), [name])
        self._values = Values(
            node,
            conditions,
            Impossible(f"{name}: every weight is zero", "give one a positive weight"),
        )

    @cached_property
    def _numbers(self) -> Sequence[Number]:
        return self._values.numbers()

    @cached_property
    def _known(self) -> dict[Any, Any]:
        """Answers to questions that a utility asks again and again."""
        return {}

    def _remembered(self, question: Any, answer: Callable[[], Any]) -> Any:
        if question not in self._known:
            self._known[question] = answer()
        return self._known[question]

    @property
    def _axes(self) -> dict[str, Axis]:
        return self._values.node.axes

    @property
    def names(self) -> tuple[str, ...]:
        """What the values are. With several names, each value is a named tuple."""
        return tuple(self._axes)

    @property
    def conditions(self) -> tuple[sp.Basic, ...]:
        """What the symbols must satisfy."""
        return self._values.all_conditions().listed()

    @property
    def free_symbols(self) -> frozenset[sp.Symbol]:
        return frozenset(self._values.symbols and symbols_in(*self._numbers))

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_"):
            raise AttributeError("a distribution is immutable")
        super().__setattr__(name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return over, (self._values, Distribution)

    def _index(self, value: Any) -> int:
        axes, missing = list(self._axes.values()), "the support has no value"
        if len(axes) == 1:
            return axes[0].position(value, missing)
        if not isinstance(value, tuple) or len(value) != len(axes):
            hint = f"values here are tuples {self.names}; try .marginal('{self.names[0]}') first"
            raise UnknownNameError(f"{missing} {quoted(value)}", hint)
        positions = [axis.position(part, missing) for axis, part in zip(axes, value)]
        return int(np.ravel_multi_index(positions, list(map(len, axes))))

    def __getitem__(self, value: Any) -> sp.Expr:
        index = self._index(value)
        return self._remembered(index, lambda: result(self._numbers[index]))

    def __contains__(self, value: object) -> bool:
        axes = list(self._axes.values())
        parts: Any = (value,) if len(axes) == 1 else value
        try:
            is_whole = isinstance(parts, tuple) and len(parts) == len(axes)
            return is_whole and all(axis.find(part) is not None for axis, part in zip(axes, parts))
        except ExactError:
            return False

    def get(self, value: Any, default: Any = None) -> Any:
        """The probability of a value, or the default if the support does not have it."""
        return self[value] if value in self else default

    def __iter__(self) -> Iterator[Any]:
        columns = [axis.values for axis in self._axes.values()]
        if len(columns) == 1:
            return iter(columns[0])
        return map(outcome_type(self.names)._make, itertools.product(*columns))

    def __len__(self) -> int:
        return self._values.node.size

    def __eq__(self, other: object) -> bool:
        """Equality as functions of the symbols. A value that is left out has probability 0."""
        if not isinstance(other, Mapping):
            return NotImplemented
        ours = numbers_of(self)
        theirs = numbers_of(other) if isinstance(other, Distribution) else other
        try:
            gaps = [to_number(theirs.get(key, 0)) - ours.get(key, ZERO) for key in {*ours, *theirs}]
        except ExactError:
            return False
        return all(map(is_zero, gaps))

    def __hash__(self) -> int:
        return hash(frozenset(itertools.compress(self, self._values.signs())))

    def _name(self, name: str) -> str:
        if name == "world" and len(self.names) == 1:
            return self.names[0]
        require_axis(name, self.names, "nothing is called")
        return name

    def _summed(self, change: Callable[[Node], Node]) -> Distribution:
        """Sums of our probabilities. They are taken before dividing, which keeps formulas short."""
        node = self._values.node
        made = change(nodes.unnormalised(node))
        if nodes.unnormalised(node) is not node:
            made = nodes.normalised(made, list(made.axes))
        return over(Values(made, self._values.conditions, self._values.impossible), Distribution)

    def marginal(self, by: str | Callable[[Any], Any], *more: str) -> Distribution:
        """The distribution of the parts with these names, or of a function's answer.

        A function, such as a QUD, gets the world if there is one, and otherwise the value.

        >>> dict(Distribution(range(1, 7)).marginal(lambda face: face > 4))
        {False: 2/3, True: 1/3}
        """
        if callable(by):
            subject = self._subject()
            groups, axis = read_groups(by, {"value": Axis(list(subject))})
            return subject._summed(
                lambda node: nodes.grouped(node, subject.names, groups, "answer", axis)
            )
        names = tuple(dict.fromkeys(map(self._name, (by, *more))))
        if names == self.names:
            return self
        others = [name for name in self.names if name not in names]
        made: Distribution = self._remembered(
            names,
            lambda: self._summed(
                lambda node: nodes.ordered(nodes.reduced("sum", node, others), names)
            ),
        )
        return made

    def _subject(self) -> Distribution:
        return self.marginal("world") if "world" in self.names else self

    def given(self, test: Callable[[Any], object] | None = None, /, **parts: Any) -> Distribution:
        """Condition on a test, which is called as in `marginal`, and on values of named parts.

        >>> Distribution(range(1, 7)).given(lambda face: face > 4)[6]
        1/2
        """
        masks = []
        if "test" not in self.names:
            test = parts.pop("test", test)
        for name, wanted in parts.items():
            axis = self._axes[name := self._name(name)]
            position = axis.position(wanted, f"{name} has no value")
            masks.append((np.arange(len(axis)) == position, {name: axis}))
        if test is not None:
            if not callable(test):
                raise ExactError(
                    f"the test {quoted(test)} is not a function",
                    f"write .given({self.names[0]}=...)",
                )
            subject = self._subject()
            groups, answers = read_groups(
                lambda value: bool(test(value)), {"value": Axis(list(subject))}
            )
            masks.append((np.array(answers.values)[groups], subject._axes))
        node = nodes.unnormalised(self._values.node)
        for mask, axes in masks:
            cells = Given(mask.reshape(list(map(len, axes.values()))).astype(float))
            node = nodes.combined("times", node, nodes.given(cells, axes))
        return distribution_of(node, self._values.conditions, _IMPOSSIBLE)

    def expectation(self, of: str | Callable[[Any], object] | None = None) -> sp.Expr:
        """The mean of the worlds (or values) themselves, of a named part, or of a function.

        >>> Distribution(range(1, 7)).expectation()
        7/2
        """
        values = self._subject() if of is None else self.marginal(of)
        return values._remembered("mean", values._mean)

    def _mean(self) -> sp.Expr:
        terms = []
        for value, number in zip(self, self._numbers):
            if isinstance(value, str):
                hint = "pass a function from each value to a number"
                raise ExactError(f"cannot average the text {quoted(value)}", hint)
            terms.append(number * described_number(value, lambda: "a value to average"))
        return result(total(terms))

    def log(self, value: Any) -> sp.Expr:
        """The log-probability of a world (or value), for a utility: here 0 · log 0 is 0.

        >>> Distribution({"a": 1, "b": 3}).log("a")
        -log(4)
        """
        subject = self._subject()
        index = subject._index(value)
        return subject._remembered(
            (index,), lambda: to_sympy(extended_log(subject._numbers[index]))
        )

    def modes(self) -> tuple[Any, ...]:
        """The likeliest values, with exact ties.

        >>> Distribution({"a": 2, "b": 1, "c": 2}).modes()
        ('a', 'c')
        """
        values, rivals = list(self), list(range(len(self)))
        if not self._values.symbols:
            sizes = self._values.sizes()
            rivals = np.flatnonzero(sizes > 0.999 * sizes.max()).tolist()
        best = rivals[:1]
        numbers = opened(self._numbers).values if rivals[1:] else ()
        for index in rivals[1:]:
            gap = numbers[index] - numbers[best[0]]
            order = 0 if is_zero(gap) else sign(gap)
            if order is None:
                hint = "substitute values for them, or use prove to compare two probabilities"
                raise UndefinedError("the likeliest value may depend on the symbols", hint)
            best = [index] if order > 0 else best + [index] * (order == 0)
        return tuple(values[index] for index in best)

    def substitute(self, assignment: Assignment) -> Distribution:
        """The distribution at these values of its symbols. `oo` takes the limit.

        >>> Distribution({"a": "q", "b": 1}).substitute({"q": 0.5})["a"]
        1/3
        """
        return over(self._values.at(assignment), Distribution)

    def digits(self, count: int = 15) -> dict[Any, Decimal]:
        """Each probability to `count` certified significant digits.

        >>> Distribution({"a": 1, "b": 2}).digits(4)
        {'a': Decimal('0.3333'), 'b': Decimal('0.6667')}
        """
        return dict(zip(self, self._values.digits(count), strict=True))

    def rows(self) -> list[dict[str, Any]]:
        """One dict for each value: its named parts, and its `probability`.

        >>> Distribution({"a": 1, "b": 3}).rows()
        [{'value': 'a', 'probability': 1/4}, {'value': 'b', 'probability': 3/4}]
        """
        return display("export").rows(self)  # type: ignore[no-any-return]

    def to_csv(self, path: FilePath | None = None) -> str:
        """The rows as CSV, every digit included. With a path, it is written there too.

        >>> print(Distribution({"a": 1, "b": 3}).to_csv(), end="")
        value,probability,decimal
        a,1/4,0.250000000000000
        b,3/4,0.750000000000000
        """
        return str(display("export").as_csv(self, path))

    def to_pandas(self) -> Any:
        """The rows as a pandas frame, with exact probabilities and their decimals."""
        return display("export").as_frame(self)

    def plot(self, axes: Any = None) -> Any:
        """Bars, or a grid for a joint distribution. It returns matplotlib's axes.

        >>> Distribution({"heads": 1, "tails": 3}).plot().figure.savefig("coin.png")
        """
        return display("pictures.plots").plot_distribution(self, axes)

    def plot_against(
        self, symbol: sp.Symbol | str, low: float, high: float, axes: Any = None
    ) -> Any:
        """One curve for each value, as a symbol goes from `low` to `high`.

        >>> axes = Distribution({"heads": "q", "tails": 1}).plot_against("q", 0, 5)
        """
        ends = decimals([described_number(end, lambda: "an end") for end in (low, high)], 17)
        return display("pictures.plots").plot_against(self, symbol, *map(float, ends), axes)


def over(values: Values, kind: type[Kind]) -> Kind:
    """The distribution with these probabilities."""
    made = object.__new__(kind)
    made._values = values
    return made


def as_distribution(
    numbers: Mapping[Any, Number],
    names: tuple[str],
    conditions: SideConditions,
    respell: Respelling | None = None,
) -> Distribution:
    """Probabilities that are checked and sum to 1 already."""
    cells = Given(np.arange(len(numbers)), list(numbers.values()), checked=True)
    node = nodes.given(cells, {names[0]: Axis(list(numbers), respell)})
    return over(Values(node, conditions, _IMPOSSIBLE), Distribution)


def numbers_of(distribution: Distribution) -> dict[Any, Number]:
    """The probabilities in the exact domain."""
    return dict(zip(distribution, distribution._numbers))


def values_of(subject: Any) -> Values:
    """The cells of a distribution or a table, for our own modules."""
    return subject._values  # type: ignore[no-any-return]


def distribution_of(
    weights: Node, conditions: SideConditions, impossible: Impossible
) -> Distribution:
    node = nodes.normalised(weights, list(weights.axes))
    return over(Values(node, conditions, impossible).require_possible(), Distribution)


def weights_of(data: Any, name: str, what: str, conditions: SideConditions) -> Node:
    """Checked weights along an axis. A distribution's stay lazy, and keep their conditions."""
    if not isinstance(data, Distribution):
        return read_weights(data, name, what, conditions)
    conditions.include(data._values.conditions)
    if len(data.names) == 1:
        return nodes.renamed(data._values.node, {data.names[0]: name})
    return nodes.grouped(
        data._values.node, data.names, np.arange(len(data)), name, Axis(list(data))
    )
