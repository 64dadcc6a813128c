"""Maximum likelihood: the estimates, what kind of optimum they are, and profile intervals."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping
from statistics import NormalDist
from typing import Any

import numpy as np
import sympy as sp

from exact.errors import ExactError, UndefinedError, quoted
from exact.extras import optional
from exact.floats.climbing import Summit, climb, crawl, highest, is_peak, scattered, tolerance
from exact.floats.data import real
from exact.floats.likelihood import Likelihood
from exact.floats.space import FAR, Space
from exact.floats.tasks import Task, tasks_of
from exact.numbers.bridge import is_infinity
from exact.shown import Shown, display
from exact.tables.cells import Array

_ROUNDS = 5


class _Higher(Exception):
    """A place has turned up that is higher than the supposed optimum."""

    def __init__(self, point: Array) -> None:
        self.point = point


def require_level(level: object) -> float:
    if not 0 < (share := real(level)) < 1:
        raise ExactError(f"the level is {quoted(level)}", "give a share, such as 0.95")
    return share


class Fit(Shown):
    """Maximum-likelihood `values`, as floats. `notes` name any that is infinite or on a bound."""

    def __init__(self, likelihood: Likelihood) -> None:
        self._likelihood, self._space = likelihood, Space(likelihood.constraints)
        self.notes: list[str] = []
        summit = self._first_summit()
        for _ in range(_ROUNDS):
            try:
                self._settle(summit)
                return
            except _Higher as higher:
                summit = climb(self._surface, self._space.coordinates(higher.point[None])[0])
        raise UndefinedError("the optimiser did not converge", "give bounds, or fewer parameters")

    def _surface(self, coordinates: Array) -> Array:
        return self._likelihood(self._space.points(coordinates))

    def _first_summit(self) -> Summit:
        size = self._space.size
        self._surface(scattered(size, 1))  # which tells how many points come cheaply
        count = max(8 + 12 * size, min(self._likelihood.pace // 4, 120 * size, 400))
        for starts in (scattered(size, count), scattered(size, 1000, 12.0)):
            if (heights := self._surface(starts)).max() > -np.inf:
                self._starts = starts[np.argsort(-heights)[:4]]
                return highest(self._surface, starts, heights)
        raise self._likelihood.impossible(self._space.points(scattered(size, 16)))

    def _settle(self, summit: Summit) -> None:
        is_regular = not len(summit.place) or is_peak(self._surface, summit)
        if not is_regular:
            others = [climb(self._surface, start) for start in self._starts]
            summit = max(summit, *others, key=lambda one: one.height)
            if not summit.is_settled or self._likelihood.constraints.curved:
                summit = crawl(self._surface, summit)
            if not summit.is_settled:
                raise _Higher(self._space.points(summit.place[None])[0])
        self.log_likelihood, self._point = summit.height, self._space.points(summit.place[None])[0]
        estimates = self._point if is_regular else self._at_the_ends(summit.place)
        self.values: dict[sp.Symbol, float] = dict(
            zip(self._likelihood.symbols, estimates.tolist())
        )

    def _at_the_ends(self, place: Array) -> Array:
        """Move each estimate to an end that is as good; refuse one that could be anywhere."""
        symbols, level = (
            self._likelihood.symbols,
            self.log_likelihood - tolerance(self.log_likelihood),
        )

        def is_level(at: int, coordinate: float) -> bool:
            return bool(
                self._surface(np.where(np.arange(len(place)) == at, coordinate, place)[None])[0]
                >= level
            )

        loose, infinite, edges = [], {}, []
        for at, symbol in enumerate(symbols):
            ends = Space(self._likelihood.constraints, at).range_of_first()
            if self._is_loose(at, *ends):
                sides = [
                    side
                    for side in (-1, 1)
                    if is_level(at, place[at] + side * (10 + max(0, -side * place[at])))
                ]
                if len(sides) == 1 and math.isinf(ends[sides[0] > 0]):
                    infinite[at] = ends[sides[0] > 0]
                else:
                    loose.append(symbol)
                continue
            for side in (-np.inf, np.inf):
                moved = np.where(np.arange(len(place)) == at, side, place)
                if abs(self._space.points(moved[None])[0, at]) < math.exp(FAR - 1) and is_level(
                    at, side
                ):
                    place = moved
                    edges.append(at)
                    break
        if loose:
            names = " and ".join(map(str, [*loose, *(symbols[at] for at in infinite)]))
            hint = "give one a value, add a condition that tells them apart, or use posterior"
            raise UndefinedError(
                f"the data do not fix {names}: other values fit just as well", hint
            )
        self._point = self._space.points(place[None])[0]
        self.notes = [f"{symbols[at]} is on a bound, at {self._point[at]:.6g}" for at in edges]
        self.notes += [
            f"the likelihood rises without end as {symbols[at]} goes to {end}"
            for at, end in infinite.items()
        ]
        return np.array([infinite.get(at, value) for at, value in enumerate(self._point)])

    def _is_loose(self, at: int, low: float, high: float) -> bool:
        value, slack = self._point[at], tolerance(self.log_likelihood)
        step = 0.03 * (high - low) if math.isfinite(high - low) else 0.1 * max(abs(value), 1)
        found = False
        for other in (other for other in (value - step, value + step) if low < other < high):
            height, point = self._profile(at, other, self._point)
            if height > self.log_likelihood + 10 * slack:
                raise _Higher(point)
            found |= height >= self.log_likelihood - slack
        return found

    def _profile(self, at: int, value: float, near: Array) -> tuple[float, Array]:
        """The greatest log-likelihood with one parameter held at a value, and where it is."""
        space = Space(self._likelihood.constraints, at)
        start = space.coordinates(np.where(np.arange(len(near)) == at, value, near)[None])[0]

        def points(others: Array) -> Array:
            return space.points(np.insert(others, at, start[at], axis=1))

        def surface(others: Array) -> Array:
            return self._likelihood(points(others))

        warm = np.delete(start, at)
        best = climb(surface, warm)
        if len(warm) and (
            best.height == -np.inf or not best.is_settled or abs(best.place).max() > 4
        ):
            starts = scattered(len(warm), 12 * len(warm))  # it may be stuck where all is flat
            best = max(
                best, climb(surface, starts[surface(starts).argmax()]), key=lambda one: one.height
            )
        return best.height, points(best.place[None])[0]

    def __getitem__(self, symbol: sp.Symbol | str) -> float:
        return list(self.values.values())[self._likelihood.symbol(symbol)]

    @property
    def aic(self) -> float:
        return 2 * len(self.values) - 2 * self.log_likelihood

    def interval(self, symbol: sp.Symbol | str, level: float = 0.95) -> tuple[float, float]:
        """The profile interval: the values that a likelihood-ratio test at this level keeps."""
        at, drop = (
            self._likelihood.symbol(symbol),
            NormalDist().inv_cdf((1 + require_level(level)) / 2),
        )
        space, near = Space(self._likelihood.constraints, at), [self._point]

        def value(coordinate: float) -> float:
            return float(space.points(np.full((1, space.size), coordinate))[0, at])

        @functools.cache
        def excess(coordinate: float) -> float:
            """In standard deviations, so that it is nearly linear."""
            height, near[0] = self._profile(at, value(coordinate), near[0])
            return math.sqrt(2 * min(max(self.log_likelihood - height, 0), 1e6)) - drop

        def end(side: int) -> float:
            inside, step, near[0] = (
                float(space.coordinates(self._point[None])[0, at]),
                0.2,
                self._point,
            )
            while side * inside < FAR:
                outside = side * min(side * inside + step, FAR)
                if excess(outside) > 0:
                    if excess(inside) > 0:
                        return value(inside)
                    return value(
                        optional("scipy.optimize", "fit").brentq(excess, inside, outside, xtol=1e-6)
                    )
                inside, step = outside, step * 2
            return space.range_of_first()[side > 0]

        return end(-1), end(1)

    def predictions(self) -> Any:
        """A frame of what was observed in each condition, beside what the estimates predict."""
        return optional("pandas", "fit").DataFrame(self._likelihood.predictions(self._point[None]))

    def plot(self, axes: Any = None) -> Any:
        """The predictions against the data. It returns matplotlib's axes."""
        return display().plot_predictions(self.predictions(), axes)


def _end(value: Any, side: int) -> float:
    if value is None or is_infinity(value) or is_infinity(str(value).removeprefix("-")):
        return (
            side * math.inf
            if value is None
            else -math.inf
            if str(value).startswith("-")
            else math.inf
        )
    return real(value)


def fit(
    data: Any, counts: Any = None, bounds: Mapping[Any, Any] | None = None, *, lapse: Any = None
) -> Fit:
    """Fit a model's symbols by maximum likelihood, within its side conditions.

    data: a distribution, with its `counts`; a task from `choices` or `ratings`; or a list of tasks
        and of such pairs, which share their parameters.
    bounds: from a symbol to (low, high), either of which may be None.
    lapse: the chance that a choice is a guess, as a number or a symbol.
    """
    if isinstance(data, Task | list | tuple) and counts is not None:
        if bounds is not None:
            raise ExactError("this data has its counts already", "leave the second argument out")
        counts, bounds = None, counts
    likelihood = Likelihood(tasks_of(data, counts, lapse))
    if not isinstance(bounds or {}, Mapping):
        raise ExactError("the bounds are not a dict", "write {alpha: (0, 20)}")
    for symbol, ends in (bounds or {}).items():
        at = likelihood.symbol(symbol)
        if not isinstance(ends, tuple | list) or len(ends) != 2:
            raise ExactError(f"the bounds for {symbol} are {quoted(ends)}", "give (low, high)")
        likelihood.constraints.bound(at, _end(ends[0], -1), _end(ends[1], 1))
    return Fit(likelihood)
