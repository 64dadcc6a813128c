"""CDLL §2: conjunctive and disjunctive probabilities do not depend on the order.

The paper's recursions, the second as reading C1 repairs it, are run in every order and compared
with the engine. Checked for three judgements with any joint distribution.
"""

import itertools

import sympy as sp
from exact.proofs.reporting import conclude, equal, general, holds

judgements = ["a : A", "b : B", "c : C"]
model, region = general(judgements)

conjunctive, disjunctive, conditional = [], [], []
for order in itertools.permutations(judgements):
    every, some = sp.Integer(1), sp.Integer(0)
    for count, judgement in enumerate(order):
        earlier = list(order[:count])
        every *= model.p(judgement, given=earlier)
        some += (1 - some) * model.p(judgement, given=[f"not {one}" for one in earlier])
    conjunctive.append(equal(every, model.p(judgements)))
    disjunctive.append(equal(some, model.p_any(judgements)))
    first, second, last = order
    chained = model.p(first, given=last) * model.p(second, given=[first, last])
    conditional.append(equal(chained, model.p([first, second], given=last)))

holds("n-ary ∧ is the same in every order (3 judgements)", conjunctive, region)
holds("n-ary ∨ is the same in every order (3 judgements)", disjunctive, region)
holds("the conditional conjunctive recursion (3 judgements)", conditional, region)
holds("the empty ∧ is 1 and the empty ∨ is 0", [equal(model.p([]), 1), equal(model.p_any([]), 0)])
conclude()
