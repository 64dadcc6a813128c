"""QGL, Figure 3, and reading Q7: (TT, +past) is the likeliest pair only for α above a threshold."""

from exact.proofs.reporting import below, conclude, holds, holds_above
from exact.proofs.scenario import ALL, ALPHA, MINUS_NOW, PAPER, PLUS_PAST, SPEAKERS, hearing, others

above = {"equations": "2.988", "program": "2.752"}
for speaker in SPEAKERS:
    joint = hearing(speaker, **PAPER)
    leading = [below(other, joint[PLUS_PAST]) for other in others(joint, PLUS_PAST)]
    holds_above(
        f"(TT, +past) alone is the likeliest pair ({speaker})", leading, ALPHA, above[speaker]
    )

    joint = hearing(speaker)
    holds(
        f"(FF, -now) is always less likely than it ({speaker})",
        below(joint[MINUS_NOW], joint[PLUS_PAST]),
        ALL,
    )
conclude()
