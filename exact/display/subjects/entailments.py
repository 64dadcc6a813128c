"""An entailment as an argument: premises, conclusion, verdict, and any countermodel."""

from __future__ import annotations

from typing import Any

from exact.display.pages import Inline, Page, page
from exact.display.subjects.models import model_page
from exact.logic.entailment import Entailment, Statement


def _row(role: str, statement: Statement) -> list[Any]:
    given, (first, *others), is_chosen = statement
    which = f"(reading 0 of {1 + len(others)}: {first})" if others else f"({first})" * is_chosen
    return [role, given if isinstance(given, str) else Inline(given), which]


@page.register
def _entailment(verdict: Entailment) -> Page:
    *premises, conclusion = verdict._statements
    rows = [*(_row("premise", premise) for premise in premises), _row("conclusion", conclusion)]
    method = f", by {verdict.method}" * (verdict.status == "valid")
    blocks: list[Any] = [rows, f"{verdict.status}{method}: {verdict.reason}"]
    if verdict.countermodel is not None:
        blocks += model_page(verdict.countermodel).blocks
    return Page(blocks)
