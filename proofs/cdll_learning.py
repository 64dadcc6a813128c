"""CDLL §4: the smiling boys, and the model that they give. Checked on the paper's five
situations, and on two with symbols.
"""

import sympy as sp
from exact.proofs.reporting import at_most, conclude, equal, holds

from exact import History, meaning

boy, smile = "[x : Ind, c_boy : boy(x)]", "[x : Ind, c_smile : smile(x)]"
rows = [(f"s{number}", boy, "0.7") for number in range(1, 6)]
rows += [(name, f"{boy} ∧ {smile}", p) for name, p in [("s1", "0.6"), ("s3", "0.6"), ("s4", "0.5")]]
history = History(rows)

holds(
    "p(smile | boy) = 1.7 / 3.5, which is .486",
    equal(history.conditional(smile, boy), sp.Rational(17, 35)),
)
holds(
    'the rows count for "a boy smiles", up to flattening and relabelling',
    equal(history.conditional(meaning("a boy smiles"), boy), sp.Rational(17, 35)),
)
model = history.model()
holds(
    '"a boy smiles" is 1 − .4 × .4 × .5 in the derived model',
    equal(model.p(meaning("a boy smiles")), sp.Rational(23, 25)),
)

# The same with symbols: situation n is a boy with bn, and one who smiles with kn.
b1, b2, k1, k2 = symbols = sp.symbols("b1 b2 k1 k2")
region = dict.fromkeys(symbols, (0, 1))
history = History(
    row
    for name, b, k in [("s1", b1, k1), ("s2", b2, k2)]
    for row in [(name, boy, b), (name, smile, k)]
)
conditional = history.conditional(smile, boy)
holds(
    "priors and conditionals are ratios of counts (2 situations)",
    [equal(history.prior(boy), (b1 + b2) / 2), equal(conditional, (b1 * k1 + b2 * k2) / (b1 + b2))],
    region,
)
holds("a conditional is at most 1 (2 situations)", at_most(conditional, 1), region)
model = history.model()
holds(
    "the derived model gives each row back (2 situations)",
    [equal(model.p(row), row.prob) for row in history],
    region,
)
holds(
    '"a boy smiles" is the chance that either does (2 situations)',
    equal(model.p(meaning("a boy smiles")), 1 - (1 - b1 * k1) * (1 - b2 * k2)),
    region,
)
conclude()
