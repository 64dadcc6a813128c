"""Reading C2: an infinite ∧ or ∨ is given as the limit of its terms."""

import sympy as sp
from exact.proofs.reporting import at_most, conclude, fails, holds, note

from exact import conjunctive_limit, printed

half, index = sp.Rational(1, 2), sp.Symbol("i")

typeset = printed.infinite(half, index)
repaired = conjunctive_limit(half, index)
note("As typeset:", typeset)
note("Repaired:  ", repaired)

fails(
    "as typeset: endless fair coins are no likelier all heads than two are",
    at_most(typeset, half**2),
)
holds(
    "repaired: endless fair coins are no likelier all heads than two are",
    at_most(repaired, half**2),
)
conclude()
