"""How a rating scatters around a prediction: the log-density of each, on a slider from 0 to 1."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from exact.extras import optional
from exact.tables.cells import Array


def normal(rating: Array, mean: Array, spread: Array) -> Array:
    return -(((rating - mean) / spread) ** 2) / 2 - np.log(spread * np.sqrt(2 * np.pi))  # type: ignore[no-any-return]


def censored(rating: Array, mean: Array, spread: Array) -> Array:
    """Normal noise, with all that falls beyond an end given as that end."""
    below = optional("scipy.special", "fit").log_ndtr
    beyond = below(np.where(rating == 0, -mean, mean - 1) / spread)
    return np.where((rating == 0) | (rating == 1), beyond, normal(rating, mean, spread))


def truncated(rating: Array, mean: Array, spread: Array) -> Array:
    """Normal noise, drawn again until it falls on the slider."""
    erf, width = optional("scipy.special", "fit").erf, spread * np.sqrt(2)
    return normal(rating, mean, spread) - np.log((erf((1 - mean) / width) + erf(mean / width)) / 2)  # type: ignore[no-any-return]


def beta(rating: Array, mean: Array, spread: Array) -> Array:
    """Beta noise with this mean, whose two shapes sum to 1 / spread²."""
    a, b = mean / spread**2, (1 - mean) / spread**2
    density = (a - 1) * np.log(rating) + (b - 1) * np.log1p(-rating)
    return np.where(
        (a > 0) & (b > 0), density - optional("scipy.special", "fit").betaln(a, b), -np.inf
    )


NOISE: dict[str, Callable[[Array, Array, Array], Array]] = {
    kind.__name__: kind for kind in (normal, censored, truncated, beta)
}
