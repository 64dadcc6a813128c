"""Reading C11: the posterior keeps just one combination of the evidence."""

from exact.proofs.reporting import conclude, equal, fails, holds, note

from exact import BayesClassifier, History, printed

history = History([("s1", "C ∧ E", 1), ("s2", "C", 1)])
evidence = {"E": "1/2"}

typeset = printed.posterior(history, "C", evidence)
repaired = BayesClassifier(history, ["C"], ["E"]).classify(evidence)["C"]
note("As typeset:", typeset)
note("Repaired:  ", repaired)

fails("as typeset: a conclusion that always held is certain", equal(typeset, 1))
holds("repaired: a conclusion that always held is certain", equal(repaired, 1))
conclude()
