"""CDLL §2: what follows from T1 ⊑ T2, and p(a : T) ≤ p(T).

Checked for two objects and five pairs of types, with any joint distribution.
"""

from exact.proofs.reporting import at_most, conclude, equal, general, holds

from exact import term

model, region = general(["a : A", "a : B", "b : A", "b : B"], "r = [x = a, y = b]")

for subject, lower, upper in [
    ("a", "(A ∧ B)", "A"),
    ("b", "B", "(A ∨ B)"),
    ("r", "[x : A ∧ B, y : B]", "[x : A ∨ B]"),
    ("[z = r]", "[z : [x : A, y : B]]", "[z : [y : B]]"),
    ("{a ↦ a}", "(A → (A ∧ B))", "(A → B)"),
]:
    assert term(lower).is_subtype(upper)
    small, large = model.p(f"{subject} : {lower}"), model.p(f"{subject} : {upper}")
    laws = [
        equal(model.p(f"{subject} : {upper}", given=f"{subject} : {lower}"), 1),
        equal(model.p(f"{subject} : {lower} ∧ {upper}"), small),
        equal(model.p(f"{subject} : {lower} ∨ {upper}"), large),
        at_most(small, large),
    ]
    holds(f"the subtype laws for {lower} ⊑ {upper} (2 objects)", laws, region)
    holds(f"p(a : T) ≤ p(T) for {upper} (2 objects)", at_most(large, model.p(upper)), region)
conclude()
