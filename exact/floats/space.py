"""The parameters' values that the side conditions allow, as the image of all of ℝⁿ.

Each parameter in turn is squeezed into the interval that the earlier ones leave it. So an optimiser
or a sampler needs no constraints, and an edge of a simplex is where a coordinate is infinite.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from fractions import Fraction

import numpy as np

from exact.budget import require
from exact.errors import ExactError
from exact.numbers.formula import Atom, Formula, Number, Sum, factors_of, split_content, symbols_in
from exact.tables.cells import Array

Line = tuple[
    Fraction, ...
]  # a coefficient for each parameter and then a constant, whose sum is ≥ 0
_WIDE = 100
FAR = 30.0  # a coordinate beyond this is as good as infinite


class Constraints:
    """Side conditions as linear inequalities, and those that are `curved`."""

    def __init__(self, names: list[str], gaps: Iterable[Number]) -> None:
        self.names = names
        self.lines: list[Line] = []
        self.curved: list[Number] = []
        for gap in dict.fromkeys(gaps):
            if isinstance(gap, Formula) and set(map(str, symbols_in(gap))) <= set(names):
                lines = self._lines(gap)
                self.lines += lines or []
                self.curved += [gap] * (lines is None)

    def _line(self, value: Number) -> Line | None:
        found = [Fraction(0)] * (len(self.names) + 1)
        terms = value.terms if isinstance(value, Sum) else {value: 1}
        for term, by in terms.items():
            if not (isinstance(term, Atom) and term.expr.is_Symbol):
                return None
            found[self.names.index(str(term.expr))] += Fraction(str(by))
        found[-1] = Fraction(str(value.offset if isinstance(value, Sum) else 0))
        return tuple(found)

    def _lines(self, gap: Formula) -> list[Line] | None:
        if line := self._line(gap):
            return [line]
        content, primitive = split_content(gap)
        odd = [
            factor
            for factor, count in factors_of(primitive).items()
            if count % 2 and not factor.positive
        ]
        lines = [line for line in map(self._line, odd) if line]
        if content < 0 or len(lines) != len(odd) or len(lines) > 2:
            return None
        if len(lines) < 2:
            return lines
        # θ(1 − θ): two factors whose scaled sum is a positive constant are not both negative.
        first, second = lines
        ratio = next((-a / b for a, b in zip(first[:-1], second) if b), Fraction(0))
        both = [a + ratio * b for a, b in zip(first, second)]
        return lines if ratio > 0 and not any(both[:-1]) and both[-1] > 0 else None

    def bound(self, position: int, low: float, high: float) -> None:
        for side, end in ((1, low), (-1, high)):
            if np.isfinite(end):
                unit = [Fraction(side * (at == position)) for at in range(len(self.names))]
                self.lines.append((*unit, -side * Fraction(repr(float(end)))))


def _between(low: Array, high: Array, z: Array) -> tuple[Array, Array]:
    """The logistic map onto an interval, and the logarithm of its slope."""
    width, up, down = np.maximum(high - low, 0), np.logaddexp(0, -z), np.logaddexp(0, z)
    inside = np.where(z < 0, low + width * np.exp(-up), high - width * np.exp(-down))
    return inside, np.log(width) - up - down


class Space:
    """Coordinates for the parameters. `first` is the one whose interval depends on no other."""

    def __init__(self, constraints: Constraints, first: int = 0) -> None:
        self.size = len(constraints.names)
        self.order = sorted(range(self.size), key=lambda at: at != first)
        self._ends: dict[int, list[Array]] = {}
        lines = set(constraints.lines)
        for at in reversed(self.order):  # Fourier–Motzkin elimination
            sides = [
                {tuple(x / abs(line[at]) for x in line) for line in lines if line[at] * side > 0}
                for side in (1, -1)
            ]
            self._ends[at] = [
                np.array(list(side), float).reshape(-1, self.size + 1) for side in sides
            ]
            require(
                "combinations", len(sides[0]) * len(sides[1]), "the side conditions", "use fewer"
            )
            lines = {line for line in lines if not line[at]}
            for below, above in itertools.product(*sides):
                lines.add(both := tuple(a + b for a, b in zip(below, above)))
                if not any(both[:-1]) and both[-1] <= 0:
                    hint = "give (low, high), in that order, within what the model allows"
                    raise ExactError(f"the bounds for {constraints.names[at]} leave no room", hint)

    def _intervals(self, points: Array) -> Iterator[tuple[int, Array | None, Array | None]]:
        """Each parameter's ends, given the earlier ones in `points`, filled in meanwhile."""
        for done, at in enumerate(self.order):
            earlier = self.order[:done]
            below, above = (
                points[:, earlier] @ side[:, earlier].T + side[:, -1] for side in self._ends[at]
            )
            yield at, -below.min(1) if below.size else None, above.min(1) if above.size else None

    def _is_wide(self, at: int) -> bool:
        """Bounds such as ±10⁶ say little of where a value lies, so magnitudes share the room."""
        return bool(sum(side[:, -1].min() for side in self._ends[at]) > _WIDE)

    def points(self, coordinates: Array) -> Array:
        return self.with_volume(coordinates)[0]

    def with_volume(self, coordinates: Array) -> tuple[Array, Array]:
        """The parameters' values, and the logarithm of the Jacobian."""
        points, volume = np.zeros(coordinates.shape), np.zeros(len(coordinates))
        with np.errstate(all="ignore"):
            for at, low, high in self._intervals(points):
                z = coordinates[:, at]
                if low is not None and high is not None and self._is_wide(at):
                    warped, logs = _between(np.arcsinh(low), np.arcsinh(high), z)
                    inner = np.clip(np.sinh(warped), low, high)
                    points[:, at] = np.where(np.isinf(z), np.where(z < 0, low, high), inner)
                    volume += logs + np.log(np.cosh(warped))
                elif low is not None and high is not None:
                    points[:, at], logs = _between(low, high, z)
                    volume += logs
                elif low is None and high is None:
                    points[:, at] = np.sinh(np.clip(z, -FAR, FAR))
                    volume += np.log(np.cosh(z))
                else:
                    end, side = (high, -1) if low is None else (low, 1)
                    points[:, at] = end + side * np.exp(np.minimum(side * z, FAR))
                    volume += side * z
        return points, volume

    def coordinates(self, points: Array) -> Array:
        """The inverse of `points`. A value outside its interval goes to the end of it."""
        found = np.zeros(points.shape)
        with np.errstate(all="ignore"):
            for at, low, high in self._intervals(points):
                x = points[:, at]
                if low is not None and high is not None and self._is_wide(at):
                    x, low, high = map(np.arcsinh, (x, low, high))
                found[:, at] = np.arcsinh(x) * (low is None and high is None)
                found[:, at] += 0 if low is None else np.log(np.maximum(x - low, 0))
                found[:, at] -= 0 if high is None else np.log(np.maximum(high - x, 0))
        return np.clip(np.nan_to_num(found), -FAR, FAR)

    def range_of_first(self) -> tuple[float, float]:
        _, low, high = next(self._intervals(np.zeros((1, self.size))))
        return -np.inf if low is None else float(low[0]) + 0.0, np.inf if high is None else float(
            high[0]
        )
