"""Reading C6: p(f : ¬T) is said to be 0 or 1, but the proof that follows uses 1 − p(T)."""

from exact.proofs.reporting import conclude, equal, fails, holds, note

from exact import Model, printed

model = Model({"a : T": "0.3"})

typeset = printed.negation(model, "T")
repaired = model.p("{} : ¬T")
note("As typeset:", typeset)
note("Repaired:  ", repaired)

fails("as typeset: p(f : ¬T) = 1 − p(T)", equal(typeset, 1 - model.p("T")))
holds("repaired: p(f : ¬T) = 1 − p(T)", equal(repaired, 1 - model.p("T")))
conclude()
