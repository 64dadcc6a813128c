"""CDLL §3.2: "Kim smiles" has the probability .874. Checked for three independent situations."""

import sympy as sp
from exact.proofs.reporting import conclude, equal, holds

from exact import Model, meaning, substitute

p1, p2, p3 = sp.symbols("p1 p2 p3")
model = Model(
    {"s1 : smile(kim)": p1, "s2 : smile(kim)": p2, "s3 : smile(kim)": p3}, individuals=["kim"]
)
value = model.p(meaning("Kim smiles"))

first_two = p1 + p2 - p1 * p2
holds(
    "the paper's working, with symbols (3 situations)",
    equal(value, first_two + p3 - p3 * first_two),
)
at_the_example = substitute(value, {p1: "0.7", p2: "0.3", p3: "0.4"})
holds("at .7, .3, .4 it is .874", equal(at_the_example, sp.Rational(874, 1000)))
conclude()
