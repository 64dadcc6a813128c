"""QGL, Figure 1(a): standard RSA does not project. For all α > 0."""

import sympy as sp
from exact.proofs.reporting import below, conclude, equal, holds
from exact.proofs.scenario import ALL, ALPHA, HEARD, SPEAKERS, hearing

from exact import smoking

for speaker in SPEAKERS:
    worlds = hearing(speaker, contexts=None, qud="max")
    thirds = [equal(worlds[world], sp.Rational(1, 3)) for world in ("TT", "FT", "FF")]
    holds(f"standard RSA is uniform on three worlds ({speaker})", thirds, ALL)

    said = smoking(ALPHA, contexts=None, qud="max", speaker=speaker).speaker("TT")
    holds(
        f"in TT she would rather say 'has always smoked' ({speaker})",
        below(said[HEARD], said["John has always smoked"]),
        ALL,
    )
conclude()
