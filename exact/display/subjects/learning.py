"""The pages of histories and classifiers."""

from __future__ import annotations

from exact.display.pages import (
    MOST_ROWS,
    Inline,
    Page,
    counted,
    listing,
    more,
    page,
)
from exact.learning.classifier import BayesClassifier
from exact.learning.history import History, ledger_of


@page.register
def _history(history: History) -> Page:
    rows = [[Inline(row.sit), Inline(row.sit_type), row.prob] for row in history[:MOST_ROWS]]
    heading = (
        f"A history of {counted(len(history), 'judgement')} about "
        f"{counted(int(history.total()), 'situation')}"
    )
    if gaps := len(ledger_of(history).gaps):
        heading += f", and {gaps:,} unobserved"
    return Page([heading, rows, *more(len(history), len(rows), "judgements")])


@page.register
def _classifier(classifier: BayesClassifier) -> Page:
    groups = (getattr(item, "conclusions", item) for item in classifier.evidence)
    evidence = [" / ".join(map(str, group)) for group in groups]
    rows = [*listing("conclusions", classifier.conclusions), *listing("evidence", evidence)]
    return Page([f"A Bayes classifier over {len(classifier.history):,} judgements", rows])
