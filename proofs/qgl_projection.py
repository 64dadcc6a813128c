"""QGL, Figure 1(d): under QUD-now, "John did not stop smoking" implies that he smoked.

For all α > 0 and all θ, ε in (0, 1).
"""

from exact.proofs.reporting import below, conclude, holds
from exact.proofs.scenario import ALL, ALPHA, HEARD, SPEAKERS, hearing

from exact import smoking

for speaker in SPEAKERS:
    worlds = hearing(speaker).marginal("world")
    rivals = [below(worlds[world], worlds["TT"]) for world in ("TF", "FT", "FF")]
    holds(f"TT is strictly the likeliest world ({speaker})", rivals, ALL)

    model = smoking(ALPHA, speaker=speaker)
    settled, still_open = model.speaker("FF", context="-now"), model.speaker("TT", context="+past")
    holds(
        f"it is said less where -now has answered the QUD ({speaker})",
        below(settled[HEARD], still_open[HEARD]),
        ALL,
    )
    choices = [(model.speaker(w, context=c), w) for c in model.contexts for w in sorted(c - {"TF"})]
    simpler = {
        below(said[HEARD], said["John smokes" if w[1] == "T" else "John does not smoke"]): None
        for said, w in choices
    }
    holds(f"a simpler answer is always likelier to be said ({speaker})", list(simpler), ALL)
conclude()
