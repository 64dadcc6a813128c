"""CDLL §2, Remark and Corollary: p(¬T) = 1 − p(T), p(T ∨ ¬T) = 1, p(¬¬T) = p(T).

Checked for three objects that may be of type T, and then for five shapes of type, with any
joint distribution.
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
holds(
    "only the empty function adds to p(T → ⊥) (3 objects)",
    equal(sum(clauses.values()), clauses[()]),
    region,
)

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

# The corollaries, for types of each shape. T and ¬T never both have a witness.
model, region = general(["a : A", "a : B", "b : A", "s : boy(a)"], "a, b : Ind")
for subject, kind in [
    ("a", "A"),
    ("a", "(A ∧ B)"),
    ("a", "(A ∨ B)"),
    ("[x = a, c = s]", "[x : Ind ∧ A, c : boy(x)]"),
    ("{a ↦ a}", "(A → B)"),
]:
    some, none, either = model.p(kind), model.p(f"¬{kind}"), model.p(f"{kind} ∨ ¬{kind}")
    laws = [equal(none, 1 - some), equal(either - none, some), equal(either, 1)]
    holds(f"p(¬T) = 1 − p(T) and p(T ∨ ¬T) = 1, for {kind} (2 objects)", laws, region)
    holds(f"p(¬¬T) = p(T), for {kind} (2 objects)", equal(model.p(f"¬¬{kind}"), some), region)
    holds(
        f"p(s : T′) = 1 − p(s : T), for {kind} (2 objects)",
        equal(model.p(f"{subject} : {kind}′"), 1 - model.p(f"{subject} : {kind}")),
        region,
    )
conclude()
