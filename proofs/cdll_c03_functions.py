"""Reading C3: the two factors of p(f : T1 → T2) need not be independent."""

from exact.proofs.reporting import conclude, equal, fails, holds, note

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
holds(
    "repaired: it is the probability that a is the lightning",
    equal(repaired, model.p("a : Lightning")),
)
conclude()
