"""Reading C5: the clause for "most" compares probabilities of existence, not counts."""

from exact.proofs.reporting import conclude, equal, fails, holds, note

from exact import Model, meaning, printed

model = Model.parse("a, b, c : Ind\ns : boy(a)\ns : boy(b)\ns : boy(c)\ns : smile(a)")
sentence = meaning("most boys smile")

typeset = printed.most(model, sentence)
repaired = model.p(sentence)
note("As typeset:", typeset)
note("Repaired:  ", repaired)

fails("as typeset: it is false if one boy in three smiles", equal(typeset, 0))
holds("repaired: it is false if one boy in three smiles", equal(repaired, 0))
conclude()
