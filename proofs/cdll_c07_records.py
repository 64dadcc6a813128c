"""Reading C7: the third clause for records conditions on the arguments."""

import itertools

import sympy as sp
from exact.proofs.reporting import at_most, conclude, equal, fails, general, holds, note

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

model, region = general(["a : Ind", "s : boy(a)", "b : Ind", "t : know(a, b)"])
record = "[x = a, c = s, y = b, k = t]"
fields = ["x : Ind", "c : boy(x)", "y : Ind", "k : know(x, y)"]
values = [model.p(f"{record} : [{', '.join(fields[:count])}]") for count in range(1, 5)]
steps = list(zip(itertools.pairwise(values), sp.symbols("p1 p11 p111")))
holds(
    "repaired: each field multiplies by its chance given those before (4 fields, any joint)",
    [equal(longer, shorter * given) for (shorter, longer), given in steps],
    region,
)
holds(
    "repaired: a subtype is no likelier than its supertype (4 fields, any joint)",
    [at_most(longer, shorter) for (shorter, longer), _ in steps],
    region,
)
conclude()
