"""The highest point of a function on ℝⁿ that takes many points at once, and if it is a peak."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from exact.extras import optional
from exact.tables.cells import Array

Surface = Callable[[Array], Array]
_STEP, _CLIFF, _NARROW, _FLAT = 1e-4, 1e30, 1e3, 0.1


class Summit(NamedTuple):
    height: float
    place: Array
    is_settled: bool = True  # by the optimiser's own status


def tolerance(height: float) -> float:
    """Log-likelihoods that are this close are level."""
    return 1e-6 + 1e-11 * abs(height)


def scattered(size: int, count: int, reach: float = 3.0) -> Array:
    """The origin, and points spread evenly around it, by an additive recurrence."""
    ratio = 2.0
    for _ in range(20):
        ratio = (1 + ratio) ** (1 / (size + 1))
    steps = ratio ** -np.arange(1.0, size + 1)
    return ((0.5 + np.arange(count)[:, None] * steps) % 1 - 0.5) * 2 * reach  # type: ignore[no-any-return]


def _differences(surface: Surface, place: Array, steps: Array) -> tuple[float, Array, Array]:
    """Per step, along each row of `steps`, from one call. A cliff counts as level."""
    size = len(place)
    rows, columns = np.triu_indices(size, 1)
    moves = np.vstack([steps, steps[rows] + steps[columns]])
    found = surface(place + np.vstack([np.zeros(size), moves, -moves]))
    if not (height := found[0]) > -_CLIFF:
        return -_CLIFF, np.zeros(size), np.eye(size) * 1e-9
    ahead, behind = np.where(found[1:] > -_CLIFF, found[1:] - height, 0).reshape(2, -1)
    bends = -(ahead + behind)
    curvature = np.diag(bends[:size])
    curvature[rows, columns] = curvature[columns, rows] = (
        bends[size:] - bends[rows] - bends[columns]
    ) / 2
    return height, (ahead - behind)[:size] / 2, curvature


def _shape(surface: Surface, place: Array, step: float, guess: Array) -> tuple[float, Array, Array]:
    """The height, the slope and the downward curvature, given a guess at the last.

    Steps across a narrow ridge are shortened, so that they stay on its crest. Those along a flat
    are lengthened, or rounding would swamp the curvature.
    """
    for _ in range(4):
        sizes, directions = np.linalg.eigh(guess)
        scales = np.clip(abs(sizes) / _FLAT, 1e-3, 1) + abs(sizes) / _NARROW
        lengths = np.maximum(step / np.sqrt(scales), 1e-12)
        height, slope, bends = _differences(surface, place, (directions * lengths).T)
        back = directions / lengths
        guess = back @ bends @ back.T
        if abs(bends).max() < 100 * _NARROW * step**2 + 1e-9 * abs(height):
            break
    return height, back @ slope, guess


def _gain(height: float, slope: Array, curvature: Array) -> float:
    """What is left to climb, if the surface is the bowl that it looks to be."""
    sizes, directions = np.linalg.eigh(curvature)
    rounding = 1e-12 + 1e-10 * abs(height)  # a smaller curvature cannot be measured
    return float(((slope @ directions) ** 2 / np.maximum(sizes, rounding)).sum() / 2)


def climb(surface: Surface, start: Array) -> Summit:
    """By Newton's steps within a trust region."""
    if not len(start):
        return Summit(float(surface(start[None])[0]), start)
    last = [np.eye(len(start))]

    @functools.cache
    def shape(*place: float) -> tuple[float, Array, Array]:
        height, slope, curvature = _shape(surface, np.array(place), _STEP, last[0])
        last[0] = curvature
        is_done = _gain(height, slope, curvature) < tolerance(height) / 1000
        return -height, -slope * (not is_done), curvature

    run = optional("scipy.optimize", "fit").minimize(
        lambda place: shape(*place)[:2],
        start,
        method="trust-exact",
        jac=True,
        hess=lambda place: shape(*place)[2],
        options={"gtol": 1e-8, "max_trust_radius": 4, "maxiter": 200},
    )
    return Summit(-np.inf if run.fun >= _CLIFF else -float(run.fun), run.x, bool(run.success))


def crawl(surface: Surface, summit: Summit) -> Summit:
    """Go on with no gradient, which serves at a kink and along a curved edge."""
    size = len(summit.place)
    options = {
        "initial_simplex": summit.place + 0.3 * np.vstack([np.zeros(size), np.eye(size)]),
        "xatol": np.inf,
        "fatol": tolerance(summit.height) / 1000,
        "maxfev": 1500 * size,
    }

    def loss(place: Array) -> float:
        return min(-float(surface(place[None])[0]), _CLIFF)

    run = optional("scipy.optimize", "fit").minimize(
        loss, summit.place, method="Nelder-Mead", options=options
    )
    return Summit(-float(run.fun), run.x, bool(run.success))


def summits_from(surface: Surface, starts: Array, heights: Array) -> list[Summit]:
    """Climb from the best start, and from others that a valley parts from what has been found."""
    size = starts.shape[1]
    distances = np.linalg.norm(starts[:, None] - starts, axis=2)
    nearest = np.argsort(distances, axis=1)[:, : 2 * size + 1]
    is_local_best = (heights >= heights[nearest].max(1)) & (heights > -np.inf)
    order = [at for at in np.argsort(-heights) if is_local_best[at]][:12]
    summits: list[Summit] = []
    while order and len(summits) < 6:
        summits.append(climb(surface, starts[order.pop(0)]))
        shares = np.array([0.1, 0.5])[:, None, None]
        between = starts[order] * (1 - shares) + np.clip(summits[-1].place, -6, 6) * shares
        lowest = surface(between.reshape(2 * len(order), size)).reshape(2, len(order)).min(0)
        order = [at for at, low in zip(order, lowest) if low < heights[at] - tolerance(heights[at])]
    return sorted(summits, key=lambda summit: -summit.height)


def highest(summits: list[Summit]) -> Summit:
    """Of those that are level, the most central: far out, a level ridge looks like a rising one."""
    top = max(summit.height for summit in summits)
    level = [summit for summit in summits if summit.height >= top - tolerance(top) / 100]
    return min(level, key=lambda summit: float(np.linalg.norm(summit.place)))


def is_peak(surface: Surface, summit: Summit) -> bool:
    """Whether the optimiser has settled where the surface curves down in every direction."""
    _, _, curvature = _shape(surface, summit.place, 10 * _STEP, np.eye(len(summit.place)))
    own = curvature.diagonal()
    if not summit.is_settled or own.min() < 1e-2 + 1e-8 * abs(summit.height):
        return False
    return bool(np.linalg.eigvalsh(curvature / np.sqrt(np.outer(own, own))).min() > 1e-4)
