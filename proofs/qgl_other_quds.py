"""QGL, Figure 4: what the listener concludes under other questions."""

import sympy as sp
from exact.proofs.reporting import below, conclude, fails, holds, holds_above
from exact.proofs.scenario import ALL, ALPHA, EPSILON, PAPER, SPEAKERS, THETA, hearing

from exact import substitute

half, nearly_half = sp.Rational(1, 2), sp.Rational(45, 100)
near_above = {"equations": "2.877", "program": "2.774"}

for speaker in SPEAKERS:
    for qud, implied in (("always", "TT"), ("never", "FF")):
        text = f"under QUD-{qud}, {implied} is the likeliest world"
        for options, where in ((PAPER, "at θ = 2/5, ε = 1/20"), ({}, "at all θ and ε")):
            worlds = hearing(speaker, qud=qud, **options).marginal("world")
            leading = [
                below(worlds[world], worlds[implied]) for world in worlds if world != implied
            ]
            (holds if options else fails)(f"{text} {where} ({speaker})", leading, ALL)
        # "Implies" suggests more than a plurality. Only the program's speaker gives that.
        value = hearing(speaker, qud=qud, **PAPER).marginal("world")[implied]
        if speaker == "program":
            holds_above(
                f"under QUD-{qud}, P({implied}) is above 1/2 (program)",
                below(half, value),
                ALPHA,
                "3.094",
            )
        else:
            holds(
                f"under QUD-{qud}, P({implied}) never reaches 1/2 (equations)", below(value, half)
            )

    for qud in ("stop", "change"):
        smoked = hearing(speaker, qud=qud).marginal(lambda world: world[0])["T"]
        holds(f"under QUD-{qud}, P(smoked) is below 1/2 ({speaker})", below(smoked, half), ALL)
        near = below(nearly_half, substitute(smoked, {THETA: "2/5", EPSILON: "1/20"}))
        text = f"under QUD-{qud} it is 'about 50%', above 0.45"
        if qud == "change":
            holds_above(f"{text} ({speaker})", near, ALPHA, near_above[speaker])
        else:
            fails(f"{text}, at the paper's α = 6 ({speaker})", near, {ALPHA: 6})
conclude()
