"""QGL, Figures 1(b) and 2(a): a uniform prior on context sets, with QUD-max."""

import sympy as sp
from exact.proofs.reporting import below, conclude, equal, holds
from exact.proofs.scenario import (
    ALL,
    ALPHA,
    CHANGE,
    MINUS_NOW,
    PLUS_PAST,
    SPEAKERS,
    hearing,
    others,
)

for speaker in SPEAKERS:
    joint = hearing(speaker, contexts="uniform", qud="max")
    worlds = joint.marginal("world")
    holds(
        f"TT ties with FF, and FT is less likely ({speaker})",
        [equal(worlds["TT"], worlds["FF"]), below(worlds["FT"], worlds["TT"])],
        ALL,
    )

    leaders = [equal(joint[PLUS_PAST], joint[MINUS_NOW]), below(joint[CHANGE], joint[PLUS_PAST])]
    rest = [below(other, joint[CHANGE]) for other in others(joint, PLUS_PAST, MINUS_NOW, CHANGE)]
    holds(
        f"the likeliest pairs are (TT, +past) = (FF, -now) > (FT, change) ({speaker})",
        leaders + rest,
        ALL,
    )

    gap = worlds["TT"] - worlds["FT"]
    holds(
        f"'almost uniform': at α = 6 the worlds are within 0.15 ({speaker})",
        below(gap, sp.Rational(15, 100)),
        {ALPHA: 6},
    )
conclude()
