"""QGL's equations 2 to 8, and the two other speakers in common use. These are what `RSA` runs.

Each takes and gives tables. Their axes are "world", "utterance", "context" and any latents.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from exact.tables.table import Table


def literal_listener(true: Table, prior: Table) -> Table:
    """Eq. 2 before its QUD: L0(w | u) ∝ δ[w ∈ ⟦u⟧] · Pr(w)."""
    return (true * prior).normalised("world")


def answer(listener: Table, qud: Table | None) -> Table:
    """The rest of eq. 2: L(Q(w) | u) = Σ_w′ δ[Q(w) = Q(w′)] · L(w′ | u), for each answer Q(w)."""
    return listener if qud is None else (qud * listener).sum("world")


def in_each_world(by_answer: Table, qud: Table | None) -> Table:
    """A table over the answers, read at Q(w)."""
    return by_answer if qud is None else (qud * by_answer).sum("Q(w)")


def speaker(listener: Table, qud: Table | None, prior: Table, alpha: Table, *chosen: str) -> Table:
    """Eq. 3: S(u | w, Q) ∝ Pr(u) · L0(Q(w) | u, Q)^α."""
    return (prior * in_each_world(answer(listener, qud) ** alpha, qud)).normalised(
        "utterance", *chosen
    )


def listener(speaker: Table, prior: Table, *inferred: str) -> Table:
    """Eq. 4: L(w | u, Q) ∝ Pr(w) · S(u | w, Q)."""
    return (prior * speaker).normalised("world", *inferred)


def literal_listener_in_context(true: Table, prior: Table, inside: Table) -> Table:
    """Eq. 5, which is eq. 2 over the worlds w′ ∈ C ∩ ⟦u⟧."""
    return literal_listener(inside * true, prior)


def speaker_in_context(
    listener: Table, qud: Table | None, prior: Table, alpha: Table, inside: Table, *chosen: str
) -> Table:
    """Eq. 6: S(u | w, C, Q) ∝ Pr(u) · L0(Q(w) | u, C, Q)^α, for w ∈ C (reading Q2)."""
    return speaker(listener, qud, prior, alpha, *chosen) * inside


def listener_of_context(
    speaker: Table, prior: Table, context_prior: Table, *inferred: str
) -> Table:
    """Eq. 7: L(w, C | u, Q) ∝ Pr(w) · Pr(C) · S(u | w, C, Q)."""
    return listener(speaker, prior * context_prior, "context", *inferred)


def context_prior(universe: frozenset[Any], observations: Iterable[Table]) -> Table:
    """Eq. 8: Pr(C) ∝ Σ_CG P(CG) · δ[C = ∩CG]. Each observation enters CG independently."""
    prior = Table(1, context=[universe])
    for observation in observations:
        prior = (prior * observation).grouped(
            frozenset.intersection, "context", "seen", context=...
        )
    return prior


def expected_merit(merit: Table, belief: Table) -> Table:
    """For a speaker who is unsure of the world: exp Σ_w Pr(w | what she knows) · utility(u, w)."""
    return (belief * merit.log()).sum("world").exp()
