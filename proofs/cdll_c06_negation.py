"""Reading C6: p(f : ¬T) is said to be 0 or 1, but the proof that follows uses 1 − p(T)."""

from exact.proofs.reporting import conclude, equal, fails, general, holds, note

from exact import Model, printed

model = Model({"a : T": "0.3"})

typeset = printed.negation(model, "T")
repaired = model.p("{} : ¬T")
note("As typeset:", typeset)
note("Repaired:  ", repaired)

fails("as typeset: p(f : ¬T) = 1 − p(T)", equal(typeset, 1 - model.p("T")))

model, region = general(["a : A", "a : B", "b : A", "b : B"])
for kind in ("A", "(A ∧ B)", "(A ∨ B)", "[x : A, y : B]"):
    holds(
        f"repaired: p(f : ¬T) = 1 − p(T) for {kind} (2 objects, any joint)",
        equal(model.p(f"{{}} : ¬{kind}"), 1 - model.p(kind)),
        region,
    )
conclude()
