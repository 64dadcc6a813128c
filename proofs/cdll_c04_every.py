"""Reading C4: the clause for "every" says only "no P, or some Q"."""

from exact.proofs.reporting import at_most, chance, conclude, equal, fails, general, holds, note

from exact import Model, meaning, printed

model = Model.parse("kim, sandy : Ind\ns1 : boy(kim)\ns2 : smile(sandy)")
sentence = meaning("every boy smiles")

typeset = printed.every(model, sentence)
repaired = model.p(sentence)
note("As typeset:", typeset)
note("Repaired:  ", repaired)

fails("as typeset: it is false if the one boy does not smile", equal(typeset, 0))

# In general, add up the cases in which each boy is a smiler.
people = ["kim", "sandy"]
judgements = [f"s : {word}({name})" for name in people for word in ("boy", "smile")]
model, region = general(judgements, "kim, sandy : Ind")
included = chance(4, lambda boy1, smile1, boy2, smile2: boy1 <= smile1 and boy2 <= smile2)
holds(
    "repaired: it is the chance of inclusion (2 individuals, any joint)",
    equal(model.p(sentence), included),
    region,
)
holds(
    "the typeset value is never below it (2 individuals, any joint)",
    at_most(model.p(sentence), printed.every(model, sentence)),
    region,
)
conclude()
