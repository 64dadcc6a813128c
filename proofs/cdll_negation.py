"""CDLL §2, Remark and Corollary: p(¬T) = 1 − p(T), p(T ∨ ¬T) = 1, p(¬¬T) = p(T).

Checked for three objects that may be of type T, with any joint distribution.
"""

import itertools

import sympy as sp
from exact.proofs.reporting import conclude, equal, general, holds, note

objects = ["a", "b", "c"]
model, region = general([f"{name} : T" for name in objects])

# ¬T is T → ⊥. Take each domain that a function could have, and apply the function-type clause.
clauses = {}
for size in range(len(objects) + 1):
    for domain in itertools.combinations(objects, size):
        inside = [judgement for a in domain for judgement in (f"{a} : T", f"{a} : ⊥")]
        outside = [f"{a} : T" for a in objects if a not in domain]
        clauses[domain] = model.p(inside) * (1 - model.p_any(outside))
others = [equal(clause, 0) for domain, clause in clauses.items() if domain]
holds("only the empty function can be of type T → ⊥ (3 objects)", others)

# So p(¬T) is the clause for the empty function. p(T) is written out by the chain rule.
p, p0, p00 = sp.symbols("p p0 p00")
some_witness = p + (1 - p) * p0 + (1 - p) * (1 - p0) * p00
derived = clauses[()]
note("The clause for the empty function gives", derived)
holds(
    "p(¬T) = 1 − p(T), from the function-type clause (3 objects)",
    equal(derived, 1 - some_witness),
    region,
)
holds(
    "the engine agrees on p(T) and p(¬T) (3 objects)",
    [equal(model.p("T"), some_witness), equal(model.p("¬T"), derived)],
    region,
)
holds(
    "p(T ∨ ¬T) = 1 (3 objects)",
    [equal(model.p("T ∨ ¬T"), 1), equal(model.p("T") + derived, 1)],
    region,
)
holds("p(¬¬T) = p(T) (3 objects)", equal(model.p("¬¬T"), some_witness), region)
holds(
    "p(s : T) + p(s : T′) = 1 (3 objects)", equal(model.p("b : T") + model.p("b : T′"), 1), region
)
conclude()
