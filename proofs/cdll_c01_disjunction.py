"""Reading C1: the n-ary ∨ subtracts the running conjunction."""

import sympy as sp
from exact.proofs.reporting import conclude, equal, fails, holds, note

from exact import Model, printed

situations = {"s1 : T": "0.7", "s2 : T": "0.3", "s3 : T": "0.4"}
model = Model(situations)

typeset = printed.disjunctive(model, situations)
repaired = model.p_any(situations)
note("As typeset:", typeset)
note("Repaired:  ", repaired)

fails("as typeset: the paper's example comes to .874", equal(typeset, sp.Rational(874, 1000)))
holds("repaired: the paper's example comes to .874", equal(repaired, sp.Rational(874, 1000)))
conclude()
