"""An exact probability distribution over a finite, ordered support."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from decimal import Decimal
from functools import cached_property
from typing import Any

import sympy as sp
from flint import fmpq

from exact.errors import (
    ExactError,
    ModelError,
    UndefinedError,
    UnknownNameError,
    near_matches,
    quoted,
)
from exact.extras import optional
from exact.numbers.bridge import all_to_sympy, result, same_number, to_number, to_sympy
from exact.numbers.formula import Number, symbols_in, total
from exact.numbers.powers import LOG_ZERO, log
from exact.numbers.side_conditions import SideConditions, described_number
from exact.numbers.signs import decimals, is_zero, sign
from exact.numbers.simplifying import tidied
from exact.numbers.substitution import Assignment, by_symbol, require_digit_count, substituted
from exact.numbers.writing import full_text
from exact.shown import Shown, display
from exact.tables.outcomes import outcome
from exact.text import FilePath, write_file

Weights = dict[Any, Number]
Respelling = Callable[[Any], Hashable]


def weights_of(values: object, what: str, conditions: SideConditions) -> Weights:
    """Checked weights, from values that weigh the same or a mapping from value to weight."""
    if isinstance(values, Distribution):
        conditions.include(values._conditions)
        return values.numbers
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise ExactError(f"{what}: {quoted(values)} is no collection", "pass a list or a dict")
    pairs = values.items() if hasattr(values, "items") else ((value, 1) for value in values)
    weights: Weights = {}
    for value, weight in pairs:
        try:
            repeated = value in weights
        except TypeError:
            hint = "use tuples, named tuples or frozensets in place of lists, dicts and sets"
            raise ExactError(f"{what}: {quoted(value)} is not hashable", hint) from None
        if repeated:
            raise ModelError(f"{what}: {quoted(value)} is listed twice", "list each value once")
        weights[value] = conditions.weight(
            weight,
            lambda: f"{what}: the weight of {quoted(value)}",  # noqa: B023
        )
    if all(weight == 0 for weight in weights.values()):
        problem = "every weight is zero" if weights else "there are none"
        raise ModelError(f"{what}: {problem}", "give at least one value a positive weight")
    return weights


def normalised(weights: Mapping[Any, Number], impossible: Callable[[], ExactError]) -> Weights:
    whole = total(weights.values())
    if is_zero(whole):
        raise impossible()
    return {value: weight / whole for value, weight in weights.items()}


def _impossible() -> ExactError:
    return UndefinedError("the condition has probability 0", "condition on something possible")


class Distribution(Shown, Mapping[Any, sp.Expr]):
    """An immutable mapping from each value of the support, zeros included, to its probability.

    `Distribution({"a": 1, "b": 3})` normalises the weights; a list gives a uniform distribution.
    """

    def __init__(self, weights: Mapping[Any, object] | Iterable[Any], name: str = "value") -> None:
        conditions = SideConditions()
        self._start((name,), conditions, None)
        self._numbers = normalised(weights_of(weights, name, conditions), _impossible)

    def _start(
        self, names: tuple[str, ...], conditions: SideConditions, respell: Respelling | None
    ) -> None:
        self._names, self._conditions, self._respell = names, conditions, respell
        self._marginals: dict[tuple[str, ...], Distribution] = {}

    @staticmethod
    def of(
        numbers: Weights,
        names: tuple[str, ...],
        conditions: SideConditions,
        respell: Respelling | None = None,
    ) -> Distribution:
        """For our own modules: probabilities that are checked and sum to 1 already."""
        made = Distribution.__new__(Distribution)
        made._start(names, conditions, respell)
        made._numbers = numbers
        return made

    @property
    def numbers(self) -> Weights:
        """For our own modules: the probabilities in the exact domain."""
        return self._numbers

    @property
    def names(self) -> tuple[str, ...]:
        """What the values are. With several names, each value is a named tuple."""
        return self._names

    @property
    def conditions(self) -> tuple[sp.Basic, ...]:
        """What the symbols must satisfy."""
        return self._conditions.listed()

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_"):
            raise AttributeError("a distribution is immutable")
        super().__setattr__(name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return Distribution.of, (self.numbers, self._names, self._conditions, self._respell)

    @cached_property
    def _exprs(self) -> dict[Any, sp.Expr]:
        values = [tidied(number) for number in self.numbers.values()]
        return dict(zip(self.numbers, all_to_sympy(values), strict=True))

    def _key(self, value: Any) -> Any:
        if isinstance(value, Hashable) and value in self.numbers:
            return value
        spelling = self._respell(value) if self._respell else same_number(value, self.numbers)
        if isinstance(spelling, Hashable) and spelling in self.numbers:
            return spelling
        hint = near_matches(value, list(self.numbers)[:1000])
        if len(self._names) > 1:
            hint = f"values here are tuples {self._names}; try .marginal('{self._names[0]}') first"
        raise UnknownNameError(f"{quoted(value)} is not in the support", hint)

    def number(self, value: Any) -> Number:
        """For our own modules: one probability in the exact domain."""
        return self.numbers[self._key(value)]

    def __getitem__(self, value: Any) -> sp.Expr:
        key = self._key(value)
        return self._exprs[key] if len(self) <= 16 else result(self.numbers[key])

    def __iter__(self) -> Iterator[Any]:
        return iter(self.numbers)

    def __len__(self) -> int:
        return len(self.numbers)

    def __eq__(self, other: object) -> bool:
        """Equality as functions of the symbols. A value that is left out has probability 0."""
        if not isinstance(other, Mapping):
            return NotImplemented
        ours = self.numbers
        theirs = other.numbers if isinstance(other, Distribution) else other
        try:
            gaps = [to_number(theirs.get(key, 0)) - ours.get(key, 0) for key in {*ours, *theirs}]
        except ExactError:
            return False
        return all(map(is_zero, gaps))

    def __hash__(self) -> int:
        return hash(frozenset(key for key, number in self.numbers.items() if not is_zero(number)))

    def _reader(self, names: tuple[str, ...]) -> Callable[[Any], Any]:
        """The function from a value to its parts with these names."""
        if names == self._names or (names == ("world",) and len(self._names) == 1):
            return lambda value: value
        for name in names:
            if name not in self._names:
                raise UnknownNameError(
                    f"nothing is called {quoted(name)}", near_matches(name, self._names)
                )
        positions = [self._names.index(name) for name in names]
        if len(positions) == 1:
            return lambda value: value[positions[0]]
        return lambda value: outcome(names, [value[position] for position in positions])

    def _grouped(self, read: Callable[[Any], Any], names: tuple[str, ...]) -> Distribution:
        groups: dict[Any, list[Number]] = {}
        for value, number in self.numbers.items():
            groups.setdefault(read(value), []).append(number)
        return Distribution.of(
            {value: total(group) for value, group in groups.items()}, names, self._conditions
        )

    def _marginal(self, names: tuple[str, ...]) -> Distribution:
        return self._grouped(self._reader(names), names)

    def marginal(self, by: str | Callable[[Any], Any], *more: str) -> Distribution:
        """The distribution of the parts with these names, or of a function's answer.

        A function, such as a QUD, gets the world if there is one, and otherwise the value.
        """
        if callable(by):
            return self._subject()._grouped(by, ("answer",))
        names = (by, *more)
        if len(self._names) == 1:
            self._reader(names)  # refuses an unknown name
            return self
        if names not in self._marginals:
            self._marginals[names] = self._marginal(names)
        return self._marginals[names]

    def _subject(self) -> Distribution:
        return self.marginal("world") if "world" in self._names else self

    def given(self, test: Callable[[Any], object] | None = None, **parts: Any) -> Distribution:
        """Condition on a test, which is called as in `marginal`, and on values of named parts."""
        tests = [self._equals(name, wanted) for name, wanted in parts.items()]
        if test is not None:
            read = self._reader(("world",) if "world" in self._names else self._names)
            tests.append(lambda value: test(read(value)))
        kept = {
            value: number if all(passes(value) for passes in tests) else fmpq(0)
            for value, number in self.numbers.items()
        }
        return self._with(normalised(kept, _impossible), self._conditions)

    def _equals(self, name: str, wanted: Any) -> Callable[[Any], object]:
        read = self._reader((name,))
        key = self.marginal(name)._key(frozenset(wanted) if isinstance(wanted, set) else wanted)
        return lambda value: read(value) == key

    def _with(self, numbers: Weights, conditions: SideConditions) -> Distribution:
        return Distribution.of(numbers, self._names, conditions, self._respell)

    def expectation(self, of: str | Callable[[Any], object] | None = None) -> sp.Expr:
        """The mean of the worlds (or values) themselves, of a named part, or of a function."""
        terms = []
        for value, number in (self._subject() if of is None else self.marginal(of)).numbers.items():
            if isinstance(value, str):
                hint = "pass a function from each value to a number"
                raise ExactError(f"cannot average the text {quoted(value)}", hint)
            terms.append(number * described_number(value, lambda: "a value to average"))
        return result(total(terms))

    def log(self, value: Any) -> sp.Expr:
        """The log-probability of a world (or value), for a utility: here 0 · log 0 is 0."""
        number = self._subject().number(value)
        return to_sympy(LOG_ZERO if number == 0 else log(number))

    def modes(self) -> tuple[Any, ...]:
        """The likeliest values, with exact ties."""
        best: list[Any] = []
        for value, number in self.numbers.items():
            gap = number - self.numbers[best[0]] if best else fmpq(1)
            order = 0 if is_zero(gap) else sign(gap)
            if order is None:
                hint = "substitute values for them, or use prove to compare two probabilities"
                raise UndefinedError("the likeliest value may depend on the symbols", hint)
            if order > 0:
                best.clear()
            if order >= 0:
                best.append(value)
        return tuple(best)

    def substitute(self, assignment: Assignment) -> Distribution:
        """The distribution at these values of its symbols. `oo` takes the limit."""
        by_symbol(assignment, symbols_in(*self.numbers.values(), *self._conditions.gaps()), True)
        remaining = self._conditions.substituted(assignment)
        numbers = substituted(list(self.numbers.values()), assignment)
        return self._with(dict(zip(self.numbers, numbers, strict=True)), remaining)

    @property
    def side_conditions(self) -> SideConditions:
        """For our own modules: the conditions in the exact domain."""
        return self._conditions

    @property
    def free_symbols(self) -> frozenset[sp.Symbol]:
        return frozenset(symbols_in(*self.numbers.values()))

    def digits(self, count: int = 15) -> dict[Any, Decimal]:
        """Each probability to `count` certified significant digits."""
        require_digit_count(count)
        return dict(zip(self.numbers, decimals(list(self.numbers.values()), count), strict=True))

    def rows(self) -> list[dict[str, Any]]:
        """One dict for each value: its named parts, and its `probability`."""
        joint = len(self._names) > 1
        return [
            {**dict(zip(self._names, value if joint else [value], strict=True)), "probability": p}
            for value, p in self._exprs.items()
        ]

    def _rows_with_decimals(self) -> list[dict[str, Any]]:
        if self.free_symbols:
            return self.rows()
        pairs = zip(self.rows(), self.digits().values(), strict=True)
        return [{**row, "decimal": decimal} for row, decimal in pairs]

    def to_csv(self, path: FilePath | None = None) -> str:
        """The rows as CSV, every digit included. With a path, it is written there too."""
        rows, stream = self._rows_with_decimals(), io.StringIO()
        writer = csv.DictWriter(stream, rows[0], lineterminator="\n")
        writer.writeheader()
        for row in rows:
            labels = {name: display().spreadsheet_label(row[name]) for name in self._names}
            writer.writerow({**row, **labels, "probability": full_text(row["probability"])})
        if path is not None:
            write_file(path, stream.getvalue())
        return stream.getvalue()

    def to_pandas(self) -> Any:
        """The rows as a pandas frame, with exact probabilities and their decimals."""
        return optional("pandas").DataFrame(self._rows_with_decimals())

    def plot(self, axes: Any = None) -> Any:
        """Bars, or a grid for a joint distribution. It returns matplotlib's axes."""
        return display().plot_distribution(self, axes)

    def plot_against(
        self, symbol: sp.Symbol | str, low: float, high: float, axes: Any = None
    ) -> Any:
        """One curve for each value, as a symbol goes from `low` to `high`."""
        return display().plot_against(self, symbol, low, high, axes)
