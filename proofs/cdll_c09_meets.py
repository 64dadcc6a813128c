"""Reading C9: two types that were judged apart have a meet that counts for nothing."""

import sympy as sp
from exact.proofs.reporting import conclude, equal, fails, holds, note

from exact import History, printed

history = History([("s", "Apple", 1), ("s", "Green", 1)])

typeset = printed.count(history, "Apple ∧ Green")
repaired = history.count("Apple ∧ Green")
note("As typeset:", typeset)
note("Repaired:  ", repaired)

fails("as typeset: a certain apple that is certainly green is a green apple", equal(typeset, 1))

a1, a2, g1, g2 = symbols = sp.symbols("a1 a2 g1 g2")
history = History(
    [("s1", "Apple", a1), ("s1", "Green", g1), ("s2", "Apple", a2), ("s2", "Green", g2)]
)
meet, join = history.count("Apple ∧ Green"), history.count("Apple ∨ Green")
region = dict.fromkeys(symbols, (0, 1))
holds(
    "repaired: each situation gives its product (2 situations)",
    equal(meet, a1 * g1 + a2 * g2),
    region,
)
holds(
    "repaired: counts obey inclusion-exclusion (2 situations)",
    equal(join, history.count("Apple") + history.count("Green") - meet),
    region,
)
# The typeset sum gives the sides of a join nothing, which breaks §2's own rule for joins.
history = History([("s", "Apple ∨ Green", "0.6")])
types = "Apple ∨ Green", "Apple", "Green", "Apple ∧ Green"
join, apple, green, meet = (printed.count(history, kind) for kind in types)
fails("as typeset: a recorded join obeys inclusion-exclusion", equal(join, apple + green - meet))
join, apple, green, meet = map(history.count, types)
holds("repaired: a recorded join obeys inclusion-exclusion", equal(join, apple + green - meet))
conclude()
