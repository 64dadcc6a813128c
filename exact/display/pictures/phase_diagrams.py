"""The map of where a claim holds. It needs the `plot` extra."""

from __future__ import annotations

from typing import Any

import sympy as sp

from exact.display.labels import symbol_label
from exact.display.pictures.plots import checked_axes
from exact.errors import ExactError
from exact.extras import optional
from exact.prover.maps import Region, facts_of

_COLOURS = {"holds": "#33658a", "fails": "#f2c57c", "undecided": "#ffffff"}
_SLICES = 4


def plot_region(region: Region, axes: Any = None) -> Any:
    """A strip for one symbol, and a plane for two. For three, planes at some values of the last."""
    symbols = list(region.box)
    count = _SLICES if len(symbols) == 3 else 1
    if axes is None:
        size = {1: (6, 1.6), 2: (5.5, 4.2), 3: (11, 3.2)}[len(symbols)]
        pyplot = optional("matplotlib.pyplot", "plot")
        axes = pyplot.subplots(1, count, figsize=size, layout="constrained", sharey=True)[1]
    if count > 1 and not hasattr(axes, "__len__"):
        raise ExactError("a map in three symbols is drawn in slices", "pass a list of axes")
    panels = list(map(checked_axes, axes if count > 1 else [axes]))
    for number, panel in enumerate(panels):
        facts = facts_of(region)
        if count > 1:
            last = region.box[symbols[2]]
            level = last.inf + last.measure * sp.Rational(2 * number + 1, 2 * len(panels))
            spans = (_ends(fact.region[str(symbols[2])]) for fact in facts)
            height = float(level)
            facts = [fact for fact, (low, high) in zip(facts, spans) if low <= height < high]
            panel.set_title(f"{_name(symbols[2])} = {height:g}", fontsize=10)
        _draw(panel, region, facts, symbols[:2])
    patch = optional("matplotlib.patches", "plot").Patch
    keys = [patch(fc=colour, ec="grey", label=text) for text, colour in _COLOURS.items()]
    panels[-1].legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return axes


def _name(symbol: sp.Symbol) -> str:
    return symbol_label(symbol).replace("$", r"\$")  # matplotlib would read $...$ as a formula


def _ends(spans: list[Any]) -> tuple[float, float]:
    return float(spans[0][0]), float(spans[0][1])


def _draw(axes: Any, region: Region, facts: list[Any], symbols: list[sp.Symbol]) -> None:
    corners, colours = [], []
    for fact in facts:
        (left, right), (low, high), *_ = [*(_ends(fact.region[str(s)]) for s in symbols), (0, 1)]
        corners.append([(left, low), (right, low), (right, high), (left, high)])
        colours.append(_COLOURS["holds" if fact.truth == "true" else "fails"])
    polygons = optional("matplotlib.collections", "plot").PolyCollection
    axes.add_collection(polygons(corners, facecolors=colours, linewidths=0, antialiased=False))
    limits = [(float(region.box[s].inf), float(region.box[s].sup)) for s in symbols]
    axes.set(xlim=limits[0], xlabel=_name(symbols[0]))
    if len(symbols) == 1:
        axes.set(ylim=(0, 1), yticks=[])
    else:
        axes.set(ylim=limits[1], ylabel=_name(symbols[1]))
