"""Reading C2: an infinite ∧ or ∨ is given as the limit of its terms."""

import itertools

import sympy as sp
from exact.proofs.reporting import at_most, conclude, equal, fails, general, holds, note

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
holds("repaired: in that example the chance is 0", equal(repaired, 0))

# The limit is over prefixes, and a longer prefix is never likelier than a shorter one.
judgements = [f"toss{number} : Heads" for number in range(4)]
coins, region = general(judgements)
prefixes = list(itertools.pairwise(judgements[:length] for length in range(5)))
holds(
    "repaired: ∧ falls and ∨ rises along the prefixes (4 judgements, any joint)",
    [at_most(coins.p(longer), coins.p(shorter)) for shorter, longer in prefixes]
    + [at_most(coins.p_any(shorter), coins.p_any(longer)) for shorter, longer in prefixes],
    region,
)
conclude()
