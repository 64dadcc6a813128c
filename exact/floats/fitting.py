"""Fitting symbols to observed counts by maximum likelihood."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp

from exact.errors import ExactError, ModelError, UndefinedError, quoted
from exact.extras import optional
from exact.floats.formulas import Array, Program
from exact.floats.tables import Floats
from exact.numbers.bridge import to_number
from exact.numbers.formula import (
    ZERO,
    Formula,
    Number,
    Sum,
    atom,
    split_content,
    symbols_in,
)
from exact.numbers.substitution import by_symbol
from exact.tables.distribution import Distribution, values_of


@dataclass(frozen=True)
class Fit:
    """Maximum-likelihood `values` for the symbols, as floats."""

    values: dict[sp.Symbol, float]
    log_likelihood: float

    def __getitem__(self, symbol: sp.Symbol | str) -> float:
        return {str(known): value for known, value in self.values.items()}[str(symbol)]


def _bounds(symbol: sp.Symbol, gaps: list[Number], given: Any) -> tuple[float, float]:
    """The range that was given, or else that the assumptions and linear side conditions allow."""
    low, high = 0.0 if symbol.is_nonnegative else -np.inf, np.inf
    for gap in (split_content(gap) for gap in gaps if isinstance(gap, Formula)):
        slope, offset = gap[0], ZERO
        if isinstance(line := gap[1], Sum) and list(line.terms) == [atom(symbol)]:
            slope, offset = gap[0] * line.terms[atom(symbol)], gap[0] * line.offset
        elif line is not atom(symbol):
            continue
        end = float(-offset / slope)
        low, high = (max(low, end), high) if slope > 0 else (low, min(high, end))
    try:
        low, high = (
            own if end is None else float(end) for own, end in zip((low, high), given, strict=True)
        )
    except (TypeError, ValueError):
        low = high
    if not low < high:
        raise ExactError(
            f"the bounds for {symbol} leave no room", "give (low, high), in that order"
        )
    return low, high


def _starts(low: float, high: float) -> list[float]:
    if np.isfinite(low) and np.isfinite(high):
        return [low + (high - low) * share for share in (0.5, 0.15, 0.85)]
    return [low + step if np.isfinite(low) else min(high, 4.0) - step for step in (3.0, 0.5, 12.0)]


def fit(
    data: Any, counts: Mapping[Any, float] | None = None, bounds: Mapping[Any, Any] | None = None
) -> Fit:
    """Fit the symbols of a distribution to observed `counts`; or pass a list of such pairs.

    `bounds` maps a symbol to (low, high). Otherwise its side conditions bound it.
    """
    minimize = optional("scipy.optimize", "fit").minimize
    pairs: list[Any] = [(data, counts)] if isinstance(data, Distribution) else list(data)
    numbers, tallies = [], []
    for distribution, observed in pairs:
        if not isinstance(distribution, Distribution) or not hasattr(observed, "items"):
            raise ExactError(
                "fit needs a distribution and its counts", "pass fit(distribution, {value: count})"
            )
        for value, times in observed.items():
            if not 0 <= times < np.inf:
                raise ModelError(
                    f"the count of {quoted(value)} is {quoted(times)}", "give 0 or more"
                )
            if times and distribution[value] == 0:
                raise ModelError(
                    f"{quoted(value)} was observed, but the model rules it out",
                    "add noise to the model",
                )
            numbers += [to_number(distribution[value])] * bool(times)
            tallies += [float(times)] * bool(times)
    if not (symbols := symbols_in(*numbers)):
        raise ModelError(
            "the counts depend on no symbol, so there is nothing to fit",
            "make a parameter a symbol",
        )
    gaps = [
        gap for distribution, _ in pairs for gap in values_of(distribution).all_conditions().gaps()
    ]
    program, given = Program([*numbers, *gaps]), by_symbol(bounds or {}, symbols, wary=True)
    ranges = [_bounds(symbol, gaps, given.get(symbol, (None, None))) for symbol in symbols]

    def loss(point: Array) -> float:
        arrays = {str(symbol): np.array([value]) for symbol, value in zip(symbols, point)}
        with np.errstate(all="ignore"):
            parts = program.logarithms(arrays, Floats(arrays, (None,)).cells).values
            logs = np.array([np.ravel(part.weight())[0] for part in parts])
        mean = (
            1e6 if np.isnan(logs).any() else -np.dot(tallies, logs[: len(tallies)]) / sum(tallies)
        )
        return float(mean) if mean < 1e6 else 1e6

    grid = itertools.islice(itertools.product(*itertools.starmap(_starts, ranges)), 243)
    inner = [(low + 1e-12, high - 1e-12) for low, high in ranges]
    options = {"ftol": 1e-15, "gtol": 1e-10}
    runs = [
        minimize(loss, start, method="L-BFGS-B", jac="3-point", bounds=inner, options=options)
        for start in sorted(grid, key=loss)[:3]
    ]
    best = min(runs, key=lambda run: run.fun)
    if best.fun >= 1e6:
        raise UndefinedError(
            "no value within the bounds makes the counts possible", "widen the bounds"
        )
    return Fit(dict(zip(symbols, map(float, best.x))), -float(best.fun) * sum(tallies))
