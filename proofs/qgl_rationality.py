"""QGL, on Figure 3: P(TT) "increases with a higher α". It does at the paper's θ and ε, not
at all.
"""

import sympy as sp
from exact.proofs.reporting import below, conclude, equal, holds, holds_above, report
from exact.proofs.scenario import ALPHA, PAPER, SPEAKERS, hearing

from exact import limit, monotone, substitute

limits = {"equations": sp.Rational(781, 1277), "program": sp.Rational(264, 269)}
above = {"equations": "2.906", "program": "2.497"}
for speaker in SPEAKERS:
    value = hearing(speaker, **PAPER).marginal("world")["TT"]
    report(f"P(TT) rises with α at θ = 2/5, ε = 1/20 ({speaker})", monotone(value, ALPHA))
    holds(
        f"its limit is {limits[speaker]} ({speaker})", equal(limit(value, ALPHA), limits[speaker])
    )
    holds_above(
        f"it is above 1/2 ({speaker})", below(sp.Rational(1, 2), value), ALPHA, above[speaker]
    )

value = hearing("equations", observe="9/10", noise="1/100").marginal("world")["TT"]
at_16, at_17 = (substitute(value, {ALPHA: alpha}) for alpha in (16, 17))
holds("at θ = 9/10, ε = 1/100 it falls from α = 16 to 17 (equations)", below(at_17, at_16))
report("so it rises with α there too (equations)", monotone(value, ALPHA), "refuted")
conclude()
