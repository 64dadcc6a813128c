"""Reading C10: Bayes' rule divides by the product of the priors of the evidence."""

from exact.proofs.reporting import at_most, conclude, fails, holds, note

from exact import BayesClassifier, History, printed

history = History([("s1", "C ∧ E1 ∧ E2", 1), ("s2", "D", 1)])
classifier = BayesClassifier(history, ["C", "D"], ["E1", "E2"])

typeset = printed.bayes_rule(history, "C", ["E1", "E2"])
repaired = classifier.classify(["E1", "E2"])["C"]
note("As typeset:", typeset)
note("Repaired:  ", repaired)

fails("as typeset: the posterior is at most 1", at_most(typeset, 1))
holds("repaired: the posterior is at most 1", at_most(repaired, 1))
conclude()
