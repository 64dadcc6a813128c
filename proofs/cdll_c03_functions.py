"""Reading C3: the two factors of p(f : T1 → T2) need not be independent."""

import sympy as sp
from exact.proofs.reporting import anywhere, conclude, equal, fails, general, holds, note

from exact import Model, printed

# Exactly one of two flashes is lightning, so f is well typed just when a is the one.
model = Model(
    {"a : Lightning": "1/2", "b : Lightning": "1/2", "e : Thunder": 1},
    exclusive=[["a : Lightning", "b : Lightning"]],
)
judgement = "{a ↦ e} : Lightning → Thunder"

typeset = printed.function(model, judgement)
repaired = model.p(judgement)
note("As typeset:", typeset)
note("Repaired:  ", repaired)

fails(
    "as typeset: it is the probability that a is the lightning",
    equal(typeset, model.p("a : Lightning")),
)

# f is well typed when a is lightning, e is thunder, and f leaves no lightning out.
storm, region = general(["a : Lightning", "e : Thunder", "b : Lightning"])
p, p1, p11 = sp.symbols("p p1 p11")
holds(
    "repaired: the second factor is conditional on the first (3 judgements, any joint)",
    equal(storm.p(judgement), p * p1 * (1 - p11)),
    region,
)
apart = Model({"a : Lightning": "x", "b : Lightning": "y", "e : Thunder": "z"})
holds(
    "the two agree on independent judgements (3 judgements)",
    equal(apart.p(judgement), printed.function(apart, judgement)),
    anywhere(apart),
)
conclude()
