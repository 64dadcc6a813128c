"""QGL, Figures 1(c) and 2(b): the common-ground prior, with QUD-max."""

import sympy as sp
from exact.proofs.reporting import below, conclude, equal, holds, holds_above
from exact.proofs.scenario import (
    ALL,
    ALPHA,
    CHANGE,
    EPSILON,
    MINUS_NOW,
    PAPER,
    PLUS_PAST,
    SPEAKERS,
    THETA,
    hearing,
    others,
)

from exact import smoking

prior = smoking(observe=THETA, noise=EPSILON).contexts
holds(
    "+past and -past-now have higher priors than change",
    [below(prior["change"], prior[name]) for name in ("+past", "-past-now")],
    ALL,
)
holds("-now has the prior of +past", equal(prior["-now"], prior["+past"]), ALL)

unlikely_above = {"equations": "4.846", "program": "5.258"}
leading_above = {"equations": "1.640", "program": "1.752"}
for speaker in SPEAKERS:
    joint = hearing(speaker, qud="max")
    worlds = joint.marginal("world")
    holds(f"TT and FF tie ({speaker})", equal(worlds["TT"], worlds["FF"]), ALL)
    holds(f"FT is less likely than they are ({speaker})", below(worlds["FT"], worlds["TT"]), ALL)
    pairs = [equal(joint[PLUS_PAST], joint[MINUS_NOW]), below(joint[CHANGE], joint[PLUS_PAST])]
    holds(f"(TT, +past) = (FF, -now) > (FT, change) ({speaker})", pairs, ALL)

    # The rest needs the paper's θ and ε, and a large enough α.
    joint = hearing(speaker, qud="max", **PAPER)
    unlikely = below(joint.marginal("world")["FT"], sp.Rational(1, 10))
    holds_above(
        f"FT is 'very unlikely', below 1/10 ({speaker})", unlikely, ALPHA, unlikely_above[speaker]
    )
    leading = [below(other, joint[MINUS_NOW]) for other in others(joint, PLUS_PAST, MINUS_NOW)]
    holds_above(
        f"those two pairs are the likeliest ({speaker})", leading, ALPHA, leading_above[speaker]
    )
conclude()
