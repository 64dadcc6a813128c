"""Plots. They need the `plot` extra, and only the drawing uses floats."""

from __future__ import annotations

from typing import Any

import numpy as np
import sympy as sp

from exact.display.labels import label
from exact.errors import ExactError, quoted
from exact.extras import optional
from exact.floats import vectorise
from exact.tables.distribution import Distribution, values_of

COLOUR = "#33658a"


def checked_axes(axes: Any) -> Any:
    if not hasattr(axes, "set_xlabel"):
        hint = "pass one from plt.subplots(), or leave it out"
        raise ExactError(f"{quoted(axes)} is not matplotlib's axes", hint)
    return axes


def new_axes(axes: Any, width: float, height: float) -> Any:
    if axes is not None:
        return checked_axes(axes)
    return optional("matplotlib.pyplot", "plot").subplots(
        figsize=(width, height), layout="constrained"
    )[1]


def plot_text(value: object) -> str:
    return label(value).replace("$", r"\$")  # matplotlib would read $...$ as a formula


def plot_distribution(distribution: Distribution, axes: Any = None) -> Any:
    """Bars for one variable; for a joint distribution, a grid of its first two."""
    if len(distribution.names) > 1:
        return _grid(distribution.marginal(*distribution.names[:2]), axes)
    heights = values_of(distribution).sizes().tolist()
    axes = new_axes(axes, 5, min(20, 1 + 0.4 * len(heights)))
    bars = axes.barh(range(len(heights)), heights, color=COLOUR)
    axes.bar_label(bars, fmt="%.3f", padding=3)
    axes.set_yticks(range(len(heights)), [plot_text(value) for value in distribution])
    axes.set(xlim=(0, 1.15), ylim=(len(heights) - 0.5, -0.5), xticks=[0, 0.25, 0.5, 0.75, 1])
    axes.set(xlabel="probability", ylabel=plot_text(distribution.names[0]))
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _grid(joint: Distribution, axes: Any) -> Any:
    rows, columns = (axis.values for axis in values_of(joint).node.axes.values())
    cells = values_of(joint).sizes().reshape(len(rows), -1).tolist()
    axes = new_axes(axes, min(24, 2 + 0.55 * len(columns)), min(20, 1.8 + 0.45 * len(rows)))
    axes.imshow(cells, cmap="Blues", vmin=0, aspect="auto")
    top = max(map(max, cells))
    for y, row in enumerate(cells if len(joint) <= 400 else []):
        for x, cell in enumerate(row):
            text = "" if not cell else f"{cell:.3f}".lstrip("0") if cell >= 0.0005 else "<.001"
            axes.text(
                x,
                y,
                text,
                ha="center",
                va="center",
                fontsize=8,
                color="white" if cell > 0.6 * top else "black",
            )
    axes.set_xticks(range(len(columns)), map(plot_text, columns), rotation=45, ha="right")
    axes.set_yticks(range(len(rows)), map(plot_text, rows))
    axes.set(ylabel=plot_text(joint.names[0]), xlabel=plot_text(joint.names[1]))
    return axes


def plot_against(
    distribution: Distribution, symbol: sp.Symbol | str, low: float, high: float, axes: Any = None
) -> Any:
    """One curve for each value, as a symbol goes from `low` to `high`."""
    if len(distribution.names) > 1:
        raise ExactError(
            "this distribution is joint", f"plot its .marginal('{distribution.names[0]}')"
        )
    grid = np.linspace(float(low), float(high), 400)
    curves = vectorise(distribution, symbol)(grid)
    axes = new_axes(axes, 6, 3.6)
    lines = [axes.plot(grid, curve)[0] for curve in curves.values()]
    axes.legend(
        lines,
        [plot_text(value) for value in curves],
        title=plot_text(distribution.names[0]),
        frameon=False,
    )
    axes.set(xlabel=plot_text(symbol), ylabel="probability", ylim=(-0.02, 1.02))
    axes.spines[["top", "right"]].set_visible(False)
    return axes
