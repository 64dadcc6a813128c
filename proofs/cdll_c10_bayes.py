"""Reading C10: Bayes' rule divides by the product of the priors of the evidence."""

import sympy as sp
from exact.proofs.reporting import at_most, conclude, equal, fails, holds, note

from exact import BayesClassifier, History, printed

history = History([("s1", "C ∧ E1 ∧ E2", 1), ("s2", "D", 1)])
classifier = BayesClassifier(history, ["C", "D"], ["E1", "E2"])

typeset = printed.bayes_rule(history, "C", ["E1", "E2"])
repaired = classifier.classify(["E1", "E2"])["C"]
note("As typeset:", typeset)
note("Repaired:  ", repaired)

fails("as typeset: the posterior is at most 1", at_most(typeset, 1))

# In general: two situations, each C or D, in which E1 and E2 go together to any degree.
c1, c2, x1, x2, y1, y2 = symbols = sp.symbols("c1 c2 x1 x2 y1 y2")
history = History(
    (situation, kind, degree)
    for situation, c, x, y in [("s1", c1, x1, y1), ("s2", c2, x2, y2)]
    for kind, degree in [("C", c), ("D", 1 - c), ("E1", x), ("E2", y)]
)
posterior = BayesClassifier(history, ["C", "D"], ["E1", "E2"]).classify(["E1", "E2"])
# prior · p(E1 | ·) · p(E2 | ·), from the counts
for_c, for_d = (
    (u * x1 + v * x2) * (u * y1 + v * y2) / (2 * (u + v)) for u, v in [(c1, c2), (1 - c1, 1 - c2)]
)
region = dict.fromkeys(symbols, (0, 1))
holds(
    "repaired: it is Bayes' rule, normalised (2 situations)",
    [equal(posterior["C"], for_c / (for_c + for_d)), equal(posterior["D"], 1 - posterior["C"])],
    region,
)
holds("repaired: the posterior is at most 1 (2 situations)", at_most(posterior["C"], 1), region)
conclude()
