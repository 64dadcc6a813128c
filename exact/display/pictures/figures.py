"""QGL's Figures 1 to 4, drawn from our own results."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from exact.display.pictures.plots import plot_distribution
from exact.errors import ExactError, quoted
from exact.extras import optional
from exact.pragmatics.projection import HEARD, QUDS, smoking
from exact.text import FilePath

Panels = list[tuple[str, dict[str, Any]]]
_STANDARD = ("No CG + QUD max", {"contexts": None, "qud": "max"})
_UNIFORM = ("Uniform CS + QUD max", {"contexts": "uniform", "qud": "max"})
_OBSERVED = ("CG prior + QUD max", {"qud": "max"})
_NOW = ("CG prior + QUD now", {"qud": "now"})
# For each figure: its panels, how many go in a row, and whether they show the joint.
_FIGURES: list[tuple[Panels, int, bool]] = [
    ([_STANDARD, _UNIFORM, _OBSERVED, _NOW], 2, False),
    ([_UNIFORM, _OBSERVED], 1, True),
    ([_NOW], 1, True),
    ([(f"QUD {name}", {"qud": name}) for name in QUDS], 4, False),
]


def draw_figures(folder: FilePath, speaker: str = "equations", suffix: str = "png") -> list[Path]:
    """Write the four figures into a folder, and return their paths."""
    figure_type = optional("matplotlib.figure", "plot").Figure
    paths = []
    for number, (panels, columns, joint) in enumerate(_FIGURES, 1):
        rows = len(panels) // columns
        size = (10, 0.4 + 3.4 * rows) if joint else (3.6 * columns, 0.4 + 2.3 * rows)
        figure = figure_type(figsize=size, layout="constrained")
        figure.suptitle(f'After "{HEARD}" (α = 6, speaker: {speaker})')
        grid = figure.subplots(rows, columns, squeeze=False).flat
        for letter, (title, options), axes in zip("abcdefgh", panels, grid):
            posterior = smoking(speaker=speaker, **options).listener(HEARD)
            plot_distribution(posterior if joint else posterior.marginal("world"), axes)
            axes.set_title(f"({letter}) {title}" if len(panels) > 1 else title, fontsize=10)
        paths.append(Path(folder) / f"figure{number}-{speaker}.{suffix}")
        try:
            Path(folder).mkdir(parents=True, exist_ok=True)
            figure.savefig(paths[-1], dpi=130)
        except OSError as error:
            raise ExactError(
                f"cannot write into {quoted(folder, 200)}: {error.strerror}",
                "choose another folder",
            ) from None
    return paths
