"""Reading C4: the clause for "every" says only "no P, or some Q"."""

from exact.proofs.reporting import conclude, equal, fails, holds, note

from exact import Model, meaning, printed

model = Model.parse("kim, sandy : Ind\ns1 : boy(kim)\ns2 : smile(sandy)")
sentence = meaning("every boy smiles")

typeset = printed.every(model, sentence)
repaired = model.p(sentence)
note("As typeset:", typeset)
note("Repaired:  ", repaired)

fails("as typeset: it is false if the one boy does not smile", equal(typeset, 0))
holds("repaired: it is false if the one boy does not smile", equal(repaired, 0))
conclude()
