"""CDLL §2: conjunctive and disjunctive probabilities do not depend on the order.

The paper's recursions, the second as reading C1 repairs it, are run in every order and compared
with the engine. Checked for three judgements of basic types, and three of complex types that
share parts, with any joint distribution.
"""

import itertools

from exact.proofs.reporting import conclude, equal, general, holds

for shape, basic, judgements in [
    ("3 basic types", ["a : A", "b : B", "c : C"], ["a : A", "b : B", "c : C"]),
    (
        "a record type, a join and a meet",
        ["a : A", "a : B", "b : B", "b : C"],
        ["[x = a, y = b] : [x : A, y : B]", "b : B ∨ C", "a : A ∧ B"],
    ),
]:
    model, region = general(basic)
    conjunctive, disjunctive, conditional = [], [], []
    for order in itertools.permutations(judgements):
        every, some = model.p([]), model.p_any([])  # the recursions start from the empty ∧ and ∨
        for count, judgement in enumerate(order):
            earlier = list(order[:count])
            every *= model.p(judgement, given=earlier)
            some += (1 - some) * model.p(judgement, given=[f"not {one}" for one in earlier])
        conjunctive.append(equal(every, model.p(judgements)))
        disjunctive.append(equal(some, model.p_any(judgements)))
        first, second, last = order
        chained = model.p(first, given=last) * model.p(second, given=[first, last])
        conditional.append(equal(chained, model.p([first, second], given=last)))

    holds(f"n-ary ∧ is the same in every order ({shape})", conjunctive, region)
    holds(f"n-ary ∨ is the same in every order ({shape})", disjunctive, region)
    holds(f"the conditional conjunctive recursion ({shape})", conditional, region)
conclude()
