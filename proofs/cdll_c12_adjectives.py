"""Reading C12: a green boy is said to be a boy, but nothing makes him one."""

from exact.proofs.reporting import conclude, equal, fails, holds, note

from exact import Model, printed

model = Model({"s1 : boy(kim)": "1/2", "s2 : green(kim, boy)": "1/5"}, individuals=["kim"])

typeset = printed.adjective(model, "green(kim, boy)")
repaired = model.p("boy(kim)", given="green(kim, boy)")
note("As typeset:", typeset)
note("Repaired:  ", repaired)

fails("as typeset: a green boy is a boy", equal(typeset, 1))
holds("repaired: a green boy is a boy", equal(repaired, 1))
conclude()
