"""CDLL §1.2 and §2: the equations for meets and joins, and the laws that they sustain.

Checked for one object and three basic types, with any joint distribution.
"""

import sympy as sp
from exact.proofs.reporting import at_most, conclude, equal, general, holds

model, region = general(["a : A", "a : B", "a : C"])
A, B = "(A ∨ C)", "(B ∨ C)"  # two types that share a judgement


def p(kind: str, given: str | None = None) -> sp.Expr:
    return model.p(f"a : {kind}", given and f"a : {given}")


for text, left, right in [
    ("p(a : T1 ∧ T2) = p(a : T1) p(a : T2 | a : T1)", p(f"{A} ∧ {B}"), p(A) * p(B, A)),
    ("inclusion-exclusion", p(f"{A} ∨ {B}"), p(A) + p(B) - p(f"{A} ∧ {B}")),
    ("∧ is commutative", p(A) * p(B, A), p(B) * p(A, B)),
    ("∨ is commutative", p(f"{A} ∨ {B}"), p(f"{B} ∨ {A}")),
    ("∧ is idempotent", p(f"{A} ∧ {A}"), p(A)),
    ("∨ is idempotent", p(f"{A} ∨ {A}"), p(A)),
]:
    holds(f"{text} (3 basic types)", equal(left, right), region)
holds("p(a : T1 ∧ T2) ≤ p(a : T1) (3 basic types)", at_most(p(f"{A} ∧ {B}"), p(A)), region)
holds("p(a : T1) ≤ p(a : T1 ∨ T2) (3 basic types)", at_most(p(A), p(f"{A} ∨ {B}")), region)
conclude()
