"""The plots of fits and of posteriors over parameters."""

from __future__ import annotations

from typing import Any

import numpy as np

from exact.display.pictures.plots import COLOUR, new_axes, plot_text
from exact.extras import optional
from exact.floats import Posterior


def plot_predictions(frame: Any, axes: Any = None) -> Any:
    """A point for each response in each condition. A perfect model has them all on the diagonal."""
    axes = new_axes(axes, 4.6, 4.2)
    ends = frame[["observed", "predicted"]].to_numpy()
    axes.plot([ends.min(), ends.max()], [ends.min(), ends.max()], color="0.7", zorder=0)
    names = [plot_text(one) * (one != ()) for one in frame["condition"]]
    by_task = len(set(names)) > 8 or frame["task"].max() > 1
    groups = frame.groupby(
        [f"task {n}" for n in frame["task"]] if by_task else np.array(names), sort=False
    )
    marks = {
        name: axes.scatter(
            some["predicted"],
            some["observed"],
            15 + 45 * some["trials"] / frame["trials"].max(),
            alpha=0.7,
        )
        for name, some in groups
    }
    if len(marks) > 1:
        axes.legend(marks.values(), marks.keys(), frameon=False)
    axes.set(xlabel="predicted", ylabel="observed")
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def plot_parameters(posterior: Posterior, priors: list[Any]) -> list[Any]:
    columns, samples = min(len(priors), 3) or 1, posterior.samples(20_000)
    rows = -(-len(priors) // columns) or 1
    figure = optional("matplotlib.pyplot", "plot").figure(
        figsize=(3.4 * columns, 2.8 * rows), layout="constrained"
    )
    for number, (symbol, prior) in enumerate(zip(posterior.symbols, priors), 1):
        axes, ends = figure.add_subplot(rows, columns, number), posterior.interval(symbol, 0.998)
        axes.hist(
            samples[str(symbol)], 40, range=ends, density=True, color=COLOUR, label="posterior"
        )
        axes.plot(
            grid := np.linspace(*ends, 200),
            prior.pdf(grid),
            color="0.3",
            linestyle=":",
            label="prior",
        )
        axes.axvspan(*posterior.interval(symbol), color="0.92", zorder=0, label="95%")
        axes.set(xlabel=plot_text(symbol), yticks=[])
        axes.spines[["top", "right", "left"]].set_visible(False)
    for axes in figure.axes[:1]:
        axes.legend(frameon=False, fontsize=8)
    return list(figure.axes)
