"""Reading C9: two types that were judged apart have a meet that counts for nothing."""

from exact.proofs.reporting import conclude, equal, fails, holds, note

from exact import History, printed

history = History([("s", "Apple", 1), ("s", "Green", 1)])

typeset = printed.count(history, "Apple ∧ Green")
repaired = history.count("Apple ∧ Green")
note("As typeset:", typeset)
note("Repaired:  ", repaired)

fails("as typeset: a certain apple that is certainly green is a green apple", equal(typeset, 1))
holds("repaired: a certain apple that is certainly green is a green apple", equal(repaired, 1))
conclude()
