"""The integral of a density on ℝⁿ for small n, on a lattice that is kept only where the mass is."""

from __future__ import annotations

import itertools
from typing import NamedTuple

import numpy as np

from exact.errors import UndefinedError
from exact.floats.climbing import Surface
from exact.floats.space import FAR
from exact.tables.cells import Array

_NEGLIGIBLE = 18.0  # so far below the greatest log-density, a cell is not followed further
_FIRST_CELLS = {1: 400, 2: 32, 3: 12}
_CELLS_PER_DEVIATION = {1: 40.0, 2: 6.0, 3: 2.5}
_REACH = {1: 64, 2: 2, 3: 1}  # a call costs more than a few spare cells
_MOST_CELLS, _SETTLED = 400_000, 2e-3


class Integral(NamedTuple):
    """Places with their shares of the mass, each standing for a cell of size `step`."""

    places: Array
    weights: Array
    step: Array
    log_mass: float
    error: float


def not_converged(why: str) -> UndefinedError:
    return UndefinedError(
        f"the posterior did not converge: {why}", "use narrower priors, or fewer parameters"
    )


class _Lattice:
    def __init__(self, surface: Surface, origin: Array, step: Array, cells: Array) -> None:
        self._surface, self.origin, self.step = surface, origin, step
        self._strides = (2 ** (62 // len(step))) ** np.arange(len(step))
        self.cells, self.logs, self._keys = cells[:0], np.zeros(0), np.zeros(0, np.int64)
        self.moves = np.vstack([np.eye(len(step), dtype=int), -np.eye(len(step), dtype=int)])
        leaps = np.vstack([self.moves * (n + 1) for n in range(_REACH[len(step)])])
        while len(cells):  # spread until every cell that matters has all its neighbours
            before = len(self.cells)
            self._add(cells)
            edge = self.cells[before:][self.logs[before:] > self.logs.max() - _NEGLIGIBLE]
            cells = (edge[:, None] + leaps).reshape(-1, len(step))
            cells = cells[(self.find(cells) < 0) & (abs(origin + cells * step) < FAR).all(1)]

    def _add(self, cells: Array) -> None:
        keys, firsts = np.unique(cells @ self._strides, return_index=True)
        if len(self.cells) + len(keys) > _MOST_CELLS or abs(cells).max() >= 2 ** (
            62 // len(self.step) - 1
        ):
            raise not_converged("its mass is spread too thinly for quadrature")
        self.cells, self._keys = np.vstack([self.cells, cells[firsts]]), np.append(self._keys, keys)
        self.logs = np.append(self.logs, self._surface(self.origin + cells[firsts] * self.step))
        self._order = np.argsort(self._keys, kind="stable")

    def find(self, cells: Array) -> Array:
        """The position of each cell, or -1."""
        keys = cells @ self._strides
        found = self._order[np.searchsorted(self._keys, keys, sorter=self._order) % len(self._keys)]
        return np.where(self._keys[found] == keys, found, -1)


def integrate(surface: Surface, low: Array, high: Array) -> Integral | None:
    """Search from the box between two corners. None if the density is 0 wherever it was tried."""
    size, previous = len(low), np.inf
    count = _FIRST_CELLS[size]
    origin, step = low, (high - low) / (count - 1)
    cells = np.array(list(itertools.product(range(count), repeat=size)))
    while np.isfinite(top := (lattice := _Lattice(surface, origin, step, cells)).logs.max()):
        cells, logs = lattice.cells, lattice.logs
        weights = np.exp(logs - top)
        log_mass = float(top + np.log(weights.sum()) + np.log(step).sum())
        weights /= weights.sum()
        beside = np.array([lattice.find(cells + move) for move in lattice.moves])
        with np.errstate(invalid="ignore"):
            rises = np.where(beside < 0, 0, np.nan_to_num(logs[beside] - logs, posinf=0, neginf=0))
        roughness = (np.minimum(abs(rises), 1e3) ** 2 @ weights).reshape(2, size).mean(0)
        deviations = np.sqrt(weights @ (cells - weights @ cells) ** 2)
        is_coarse = (roughness > 0.5) | (deviations < _CELLS_PER_DEVIATION[size])
        if not is_coarse.any() and abs(log_mass - previous) < _SETTLED:
            places, kept = origin + cells * step, weights > 0
            if weights[(abs(places) > FAR - 2).any(1)].sum() > 1e-4:
                raise not_converged("much of its mass is at an end of a parameter's range")
            return Integral(places[kept], weights[kept], step, log_mass, abs(log_mass - previous))
        # A lower peak may yet prove to be a narrow and high one, so it is followed too.
        peaks = np.flatnonzero((rises <= 0).all(0) & (beside >= 0).all(0) & np.isfinite(logs))
        followed = logs > top - _NEGLIGIBLE
        followed[peaks[np.argsort(-logs[peaks])[:20]]] = True
        parts = 1 + (is_coarse if is_coarse.any() else ~is_coarse)
        centre = cells[logs.argmax()]
        origin, step, previous = origin + step * (centre - (parts - 1) / 4), step / parts, log_mass
        offsets = np.array(list(itertools.product(*map(range, parts))))
        cells = ((cells[followed] - centre)[:, None] * parts + offsets).reshape(-1, size)
    if top > 0:
        raise not_converged("its density is infinite somewhere")
    return None
