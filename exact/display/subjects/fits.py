"""The pages of fits and of posteriors over parameters."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from exact.display.pages import Page, page
from exact.errors import UndefinedError
from exact.floats import Fit, Posterior


def _range(ends: tuple[float, float]) -> str:
    return "{:.4g} to {:.4g}".format(*ends).replace("inf", "∞")


@page.register
def _fit(fit: Fit) -> Page:
    rows = [
        [s, f"{value:.4g}".replace("inf", "∞"), _range(fit.interval(s))]
        for s, value in fit.values.items()
    ]
    table = [["parameter", "estimate", "95% profile interval"], *rows] if rows else []
    summary = f"log-likelihood {fit.log_likelihood:z.2f}, AIC {fit.aic:.2f}"
    return Page([table, summary, *(f"Note: {note}." for note in fit.notes)])


@page.register
def _posterior(posterior: Posterior) -> Page:
    rows: list[list[Any]] = [["parameter", "mean", "95% credible interval"]]
    for symbol in posterior.symbols:
        rows.append([symbol, "none", _range(posterior.interval(symbol))])
        with suppress(UndefinedError):
            rows[-1][1] = f"{posterior.mean(symbol):.4g}"
    try:
        return Page([rows, f"log evidence {posterior.log_evidence:z.2f}, by {posterior.method}"])
    except UndefinedError as error:
        return Page([rows, f"Note: {error.message}."])
