"""Reading C11: the posterior keeps just one combination of the evidence."""

import sympy as sp
from exact.proofs.reporting import at_most, conclude, equal, fails, holds, note

from exact import BayesClassifier, History, printed

history = History([("s1", "C ∧ E", 1), ("s2", "C", 1)])
evidence = {"E": "1/2"}

typeset = printed.posterior(history, "C", evidence)
repaired = BayesClassifier(history, ["C"], ["E"]).classify(evidence)["C"]
note("As typeset:", typeset)
note("Repaired:  ", repaired)

fails("as typeset: a conclusion that always held is certain", equal(typeset, 1))

# In general: E is observed with probability q, after a C and a D that were E to any degree.
c, d, q = symbols = sp.symbols("c d q")
history = History([("s1", "C", 1), ("s1", "E", c), ("s2", "D", 1), ("s2", "E", d)])
posterior = BayesClassifier(history, ["C", "D"], ["E"]).classify({"E": q})
if_so, if_not = c / (c + d), (1 - c) / (2 - c - d)
region = dict.fromkeys(symbols, (0, 1))
holds(
    "repaired: it sums over E and its absence (2 situations)",
    equal(posterior["C"], q * if_so + (1 - q) * if_not),
    region,
)
holds(
    "repaired: κ gives a distribution (2 situations)",
    [
        equal(posterior["D"], 1 - posterior["C"]),
        at_most(0, posterior["C"]),
        at_most(0, posterior["D"]),
    ],
    region,
)
conclude()
