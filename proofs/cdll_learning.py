"""CDLL §4: the smiling boys, and the model that they give. Checked on the paper's five
situations.
"""

import sympy as sp
from exact.proofs.reporting import conclude, equal, holds

from exact import History, meaning

boy, smile = "[x : Ind, c_boy : boy(x)]", "[x : Ind, c_smile : smile(x)]"
rows = [(f"s{number}", boy, "0.7") for number in range(1, 6)]
rows += [(name, f"{boy} ∧ {smile}", p) for name, p in [("s1", "0.6"), ("s3", "0.6"), ("s4", "0.5")]]
history = History(rows)

holds(
    "p(smile | boy) = 1.7 / 3.5, which is .486",
    equal(history.conditional(smile, boy), sp.Rational(17, 35)),
)
model = history.model()
holds("the derived model gives each row back", [equal(model.p(row), row.prob) for row in history])
holds(
    '"a boy smiles" is 1 − .4 × .4 × .5 in it',
    equal(model.p(meaning("a boy smiles")), sp.Rational(23, 25)),
)
conclude()
