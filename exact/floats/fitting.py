"""Maximum likelihood: the estimates, what kind of optimum they are, and profile intervals."""

from __future__ import annotations

import math
from collections.abc import Mapping
from statistics import NormalDist
from typing import Any

import numpy as np
import sympy as sp

from exact.budget import depth_guarded, guarded_methods
from exact.errors import ExactError, UndefinedError, quoted
from exact.extras import optional
from exact.floats.climbing import (
    Summit,
    climb,
    crawl,
    highest,
    is_peak,
    scattered,
    summits_from,
    tolerance,
)
from exact.floats.data import real
from exact.floats.likelihood import Likelihood
from exact.floats.space import FAR, Space
from exact.floats.tasks import Task, tasks_of
from exact.numbers.bridge import is_infinity
from exact.shown import Shown, display
from exact.tables.cells import Array

_ROUNDS, _PROFILE_STEPS = 5, 300


class _Higher(Exception):
    """A place has turned up that is higher than the supposed optimum."""

    def __init__(self, point: Array) -> None:
        self.point = point


def require_level(level: object) -> float:
    if not 0 < (share := real(level)) < 1:
        raise ExactError(f"the level is {quoted(level)}", "give a share, such as 0.95")
    return share


@guarded_methods
class Fit(Shown):
    """Maximum-likelihood `values`, as floats. `notes` name any that is infinite or on a bound.

    >>> from exact import floats
    >>> coin = Distribution({"heads": "q", "tails": "1 - q"})
    >>> best = floats.fit(coin, {"heads": 30, "tails": 10})
    >>> round(best["q"], 3), round(best.aic, 2), best.notes
    (0.75, 46.99, [])
    """

    def __init__(self, likelihood: Likelihood) -> None:
        self._likelihood, self._space = likelihood, Space(likelihood.constraints)
        self.notes: list[str] = []
        self._intervals: dict[tuple[int, float], tuple[float, float]] = {}
        summit, *rivals = self._first_summits()
        for _ in range(_ROUNDS):
            try:
                self._settle(summit)
                self.notes += filter(None, map(self._rival_note, rivals))
                return
            except _Higher as higher:
                summit = climb(self._surface, self._space.coordinates(higher.point[None])[0])
        raise UndefinedError("the optimiser did not converge", "give bounds, or fewer parameters")

    def _surface(self, coordinates: Array) -> Array:
        return self._likelihood(self._space.points(coordinates))

    def _first_summits(self) -> list[Summit]:
        size = self._space.size
        self._surface(scattered(size, 1))  # which tells how many points come cheaply
        count = max(8 + 12 * size, min(self._likelihood.pace // 4, 120 * size, 400))
        for starts in (scattered(size, count), scattered(size, 1000, 12.0)):
            if (heights := self._surface(starts)).max() > -np.inf:
                others = starts[heights > -np.inf][: 4 + 2 * size]  # the best is climbed at once
                self._starts = np.vstack([starts[np.argsort(-heights)[1:3]], others])
                return summits_from(self._surface, starts, heights)
        raise self._likelihood.impossible(self._space.points(scattered(size, 16)))

    def _settle(self, summit: Summit) -> None:
        is_regular = not len(summit.place) or is_peak(self._surface, summit)
        if not is_regular:  # it may have followed a ridge that leads away from the peak
            opposite = -np.clip(summit.place, -8, 8)  # where that ridge comes back from infinity
            others = [climb(self._surface, start) for start in (*self._starts, opposite)]
            summit = highest([summit, *others])
            self._starts = self._starts[:0]
            self._likelihood.require_scatter(self._space.points(summit.place[None])[0])
            if not summit.is_settled or self._likelihood.constraints.curved:
                summit = crawl(self._surface, summit)
            if not summit.is_settled:
                raise _Higher(self._space.points(summit.place[None])[0])
        self.log_likelihood, self._point = summit.height, self._space.points(summit.place[None])[0]
        self._likelihood.require_scatter(self._point)
        estimates = self._point if is_regular else self._at_the_ends(summit.place)
        self.values: dict[sp.Symbol, float] = dict(
            zip(self._likelihood.symbols, estimates.tolist())
        )

    def _rival_note(self, rival: Summit) -> str | None:
        between = (rival.place + self._space.coordinates(self._point[None])[0]) / 2
        if rival.height < self.log_likelihood - 2 or not is_peak(self._surface, rival):
            return None
        if self._surface(between[None])[0] > rival.height - 1e-3:
            return None
        values = zip(self._likelihood.symbols, self._space.points(rival.place[None])[0])
        place = ", ".join(f"{symbol} = {value:.4g}" for symbol, value in values)
        return f"another peak is about as high, at {place}; the intervals may leave it out"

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
            height, point = self._profile(at, other, self._point[None])
            if height > self.log_likelihood + 10 * slack:
                raise _Higher(point)
            found |= height >= self.log_likelihood - slack
        return found

    def _profile(
        self, at: int, value: float, guesses: Array, enough: float = math.inf
    ) -> tuple[float, Array]:
        """The greatest log-likelihood with one parameter held at a value, and where it is."""
        space = Space(self._likelihood.constraints, at)
        starts = space.coordinates(np.where(np.arange(space.size) == at, value, guesses))
        held, starts = starts[0, at], np.delete(starts, at, axis=1)

        def points(others: Array) -> Array:
            return space.points(np.insert(others, at, held, axis=1))

        def surface(others: Array) -> Array:
            return self._likelihood(points(others))

        def best_from(some: Array) -> Summit:
            return climb(surface, some[surface(some).argmax() if len(some) > 1 else 0])

        best = best_from(starts)
        if (
            len(best.place)
            and best.height < enough
            and (best.height == -np.inf or not best.is_settled or abs(best.place).max() > 4)
        ):  # it may be stuck where all is flat
            fresh = best_from(scattered(space.size - 1, 12 * (space.size - 1)))
            best = max(best, fresh, key=lambda one: one.height)
        return best.height, points(best.place[None])[0]

    def __getitem__(self, symbol: sp.Symbol | str) -> float:
        return list(self.values.values())[self._likelihood.symbol(symbol)]

    @property
    def aic(self) -> float:
        return 2 * len(self.values) - 2 * self.log_likelihood

    def interval(self, symbol: sp.Symbol | str, level: float = 0.95) -> tuple[float, float]:
        """The profile interval: the values that a likelihood-ratio test at this level keeps.

        >>> from exact import floats
        >>> coin = Distribution({"heads": "q", "tails": "1 - q"})
        >>> best = floats.fit(coin, {"heads": 30, "tails": 10})
        >>> [round(end, 2) for end in best.interval("q")]
        [0.6, 0.87]
        """
        at = self._likelihood.symbol(symbol)
        drop = NormalDist().inv_cdf((1 + require_level(level)) / 2)
        if (at, drop) not in self._intervals:  # a notebook shows a fit in two forms
            low, high = (self._end_of_profile(at, side, drop) for side in (-1, 1))
            self._intervals[at, drop] = low, high
        return self._intervals[at, drop]

    def _end_of_profile(self, at: int, side: int, drop: float) -> float:
        """Follow the ridge outwards by secants, until it has dropped so many standard deviations.

        A step that lands too low may only have left the ridge, so it never closes a bracket.
        """
        space, step = Space(self._likelihood.constraints, at), 0.1
        before = inside = self._point
        well_inside = self.log_likelihood - (0.99 * drop) ** 2 / 2
        edge = space.range_of_first()[side > 0]
        place, depth, last_step = float(space.coordinates(inside[None])[0, at]), 0.0, step
        for _ in range(_PROFILE_STEPS):
            is_far = math.isinf(edge) and side * inside[at] > 1e7 * max(abs(self._point[at]), 1)
            if is_far or side * place >= FAR:
                return edge
            value = float(space.points(np.full((1, space.size), place + side * step))[0, at])
            guesses = _onwards(before, inside, at, value, step / last_step)
            height, point = self._profile(at, value, guesses, well_inside)
            found = math.sqrt(2 * min(max(self.log_likelihood - height, 0), 1e6))
            if abs(found - drop) < 1e-6 or step < 1e-10:
                return value
            share = (drop - depth) / max(found - depth, 1e-12)
            if found > drop:
                step *= max(share, 0.1)
            else:
                before, inside, place, depth = inside, point, place + side * step, found
                last_step, step = step, min(step * min(share - 1, 3), 4)
        message = f"the profile of {self._likelihood.symbols[at]} did not converge"
        raise UndefinedError(message, "give bounds, or use posterior")

    def predictions(self) -> Any:
        """A frame of what was observed in each condition, beside what the estimates predict."""
        return optional("pandas", "fit").DataFrame(self._likelihood.predictions(self._point[None]))

    def plot(self, axes: Any = None) -> Any:
        """The predictions against the data. It returns matplotlib's axes."""
        return display("pictures.fits").plot_predictions(self.predictions(), axes)


def _onwards(before: Array, last: Array, at: int, value: float, ratio: float) -> Array:
    """Where a ridge may go next: nowhere, in a straight line, or by the same factors."""
    with np.errstate(all="ignore"):
        straight = last + (last - before) * (value - last[at]) / (last[at] - before[at])
        guesses = np.array([last, straight, last * (last / before) ** ratio])
    return np.where(np.isfinite(guesses), guesses, last)


def _end(value: Any, side: int) -> float:
    if value is None:
        return side * math.inf
    if is_infinity(value) or is_infinity(str(value).removeprefix("-")):
        return -math.inf if str(value).startswith("-") else math.inf
    return real(value)


@depth_guarded
def fit(
    data: Any, counts: Any = None, bounds: Mapping[Any, Any] | None = None, *, lapse: Any = None
) -> Fit:
    """Fit a model's symbols by maximum likelihood, within its side conditions.

    data: a distribution, with its `counts`; a task from `choices` or `ratings`; or a list of tasks
        and of such pairs, which share their parameters.
    bounds: from a symbol to (low, high), either of which may be None.
    lapse: the chance that a choice is a guess, as a number or a symbol.

    >>> from exact import floats
    >>> coin = Distribution({"heads": "q", "tails": "1 - q"})
    >>> round(floats.fit(coin, {"heads": 30, "tails": 10})["q"], 3)
    0.75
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
