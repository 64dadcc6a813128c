"""Reading C5: the clause for "most" compares probabilities of existence, not counts."""

import sympy as sp
from exact.proofs.reporting import chance, conclude, equal, fails, general, holds, note

from exact import Model, meaning, printed

model = Model.parse("a, b, c : Ind\ns : boy(a)\ns : boy(b)\ns : boy(c)\ns : smile(a)")
sentence = meaning("most boys smile")

typeset = printed.most(model, sentence)
repaired = model.p(sentence)
note("As typeset:", typeset)
note("Repaired:  ", repaired)

fails("as typeset: it is false if one boy in three smiles", equal(typeset, 0))

# In general, add up the cases in which over θ of the boys smile. Only a is surely a boy.
judgements = ["s : boy(b)", "s : boy(c)", "s : smile(a)", "s : smile(b)", "s : smile(c)"]
for theta in (sp.Rational(1, 3), sp.Rational(1, 2), sp.Rational(2, 3)):
    model, region = general(judgements, f"a, b, c : Ind\ns : boy(a)\nthreshold most = {theta}")

    def passes(boy_b: int, boy_c: int, a: int, b: int, c: int, theta: sp.Expr = theta) -> bool:
        return bool(a + boy_b * b + boy_c * c > theta * (1 + boy_b + boy_c))

    holds(
        f"repaired: it is the chance that over {theta} of them do (3 individuals, any joint)",
        equal(model.p(sentence), chance(5, passes)),
        region,
    )
conclude()
