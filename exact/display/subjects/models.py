"""The pages of models, propositions and interpretations."""

from __future__ import annotations

import itertools

from exact.display.pages import (
    MOST_ROWS,
    Page,
    page,
)
from exact.pragmatics.interpretation import Interpretation
from exact.probability.judgements import Proposition
from exact.probability.model import Model, compiled
from exact.probability.models.writing import model_lines
from exact.ttr.notation.printing import Rows, Word, layout


@page.register
def _proposition(proposition: Proposition) -> Page:
    rows = [
        ([Word("sit")], "=", layout(proposition.sit)),
        ([Word("sit-type")], "=", layout(proposition.sit_type)),
    ]
    if proposition.prob is not None:
        rows.append(([Word("prob")], "=", [proposition.prob]))
    return Page([[[Rows(rows)]]])  # type: ignore[arg-type]


@page.register
def _interpretation(function: Interpretation) -> Page:
    kind = "probabilities" if function.situation is None else "propositions"
    return Page([f"A function to {kind}, from", [[function.term]]])


@page.register
def model_page(model: Model) -> Page:
    lines = list(itertools.islice(model_lines(compiled(model).contents), MOST_ROWS + 1))
    shown = [line if len(line) <= 200 else line[:200] + " ..." for line in lines[:MOST_ROWS]]
    return Page([*(shown or ["An empty model"]), *["..."] * (len(lines) > MOST_ROWS)])
