"""Reading C7: the third clause for records conditions on the arguments."""

from exact.proofs.reporting import at_most, conclude, fails, holds, note

from exact import Model, printed

model = Model({"a : Ind": "1/2", "s : boy(a)": "4/5"})
judgement = "[x = a, c = s] : [x : Ind, c : boy(x)]"

typeset = printed.record(model, judgement)
repaired = model.p(judgement)
note("As typeset:", typeset)
note("Repaired:  ", repaired)

fails(
    "as typeset: a subtype is no likelier than its supertype",
    at_most(typeset, model.p("[x = a, c = s] : [x : Ind]")),
)
holds(
    "repaired: a subtype is no likelier than its supertype",
    at_most(repaired, model.p("[x = a, c = s] : [x : Ind]")),
)
conclude()
