"""CDLL §1.2 and §2: the equations for meets and joins, and the laws that they sustain.

Checked for four shapes of type over three judgements, with any joint distribution.
"""

import sympy as sp
from exact.proofs.reporting import at_most, conclude, equal, general, holds

# An object, two types for it, and the judgements that they rest on.
shapes = {
    "ptypes": ("s", "boy(k)", "smile(k)", ["k : Ind", "s : boy(k)", "s : smile(k)"]),
    "joins that share a side": ("a", "(A ∨ C)", "(B ∨ C)", ["a : A", "a : B", "a : C"]),
    "dependent record types": (
        "[x = k, c = s]",
        "[x : Ind, c : boy(x)]",
        "[x : Ind, c : smile(x)]",
        ["k : Ind", "s : boy(k)", "s : smile(k)"],
    ),
    "function types": ("{a ↦ b}", "(A → B)", "(A → C)", ["a : A", "b : B", "b : C"]),
}
laws: dict[str, list[sp.Rel]] = {}
for subject, t1, t2, judgements in shapes.values():
    model, region = general(judgements)  # the symbols, and so the region, are the same for each
    first, second = f"{subject} : {t1}", f"{subject} : {t2}"
    p1, p2 = model.p(first), model.p(second)
    meet, join = model.p(f"{first} ∧ {t2}"), model.p(f"{first} ∨ {t2}")
    for text, claim in {
        "p(a : T1 ∧ T2) = p(a : T1) p(a : T2 | a : T1)": equal(meet, p1 * model.p(second, first)),
        "inclusion-exclusion": equal(join, p1 + p2 - meet),
        "∧ is commutative": equal(meet, p2 * model.p(first, second)),
        "∨ is commutative": equal(join, model.p(f"{second} ∨ {t1}")),
        "∧ is idempotent": equal(model.p(f"{first} ∧ {t1}"), p1),
        "∨ is idempotent": equal(model.p(f"{first} ∨ {t1}"), p1),
        "p(a : T1 ∧ T2) ≤ p(a : T1)": at_most(meet, p1),
        "p(a : T1) ≤ p(a : T1 ∨ T2)": at_most(p1, join),
    }.items():
        laws.setdefault(text, []).append(claim)

for text, claims in laws.items():
    holds(f"{text} ({len(shapes)} shapes of type)", claims, region)
conclude()
