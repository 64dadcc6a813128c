"""Reading C12: a green boy is said to be a boy, but nothing makes him one."""

import sympy as sp
from exact.proofs.reporting import anywhere, conclude, equal, fails, holds, note

from exact import Model, printed

model = Model({"s1 : boy(kim)": "1/2", "s2 : green(kim, boy)": "1/5"}, individuals=["kim"])

typeset = printed.adjective(model, "green(kim, boy)")
repaired = model.p("boy(kim)", given="green(kim, boy)")
note("As typeset:", typeset)
note("Repaired:  ", repaired)

fails("as typeset: a green boy is a boy", equal(typeset, 1))

# In general: he is a boy with b, and a green one with any share g of that.
b, g, c = sp.symbols("b g c")
for text, rows, boy in [
    ("one witness", {}, b),
    (
        "two, which depend on each other",
        {"s3 : boy(kim) | s1 : boy(kim)": 0, "s3 : boy(kim) | not s1 : boy(kim)": c},
        b + (1 - b) * c,
    ),
]:
    model = Model(
        {"s1 : boy(kim)": b, "s2 : green(kim, boy)": g * boy, **rows}, individuals=["kim"]
    )
    holds(
        f"repaired: a green boy is a boy, and as likely as stated ({text})",
        [
            equal(model.p(["green(kim, boy)", "boy(kim)"]), g * boy),
            equal(model.p("green(kim, boy)"), g * boy),
        ],
        anywhere(model),
    )
conclude()
