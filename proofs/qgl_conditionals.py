"""Beyond QGL: does a trigger's content project from the antecedent of "if ..., Kim laughs"?

Each QUD also asks whether Kim laughs. These are numbers, at θ = 2/5, ε = 1/20 and the paper's
α = 6 unless another is given: with 255 context sets, claims for all α are beyond the prover.
"""

from exact.proofs.reporting import below, conclude, fails, holds
from exact.proofs.triggers import ATTITUDES, HALF, REPETITION, belief_in_content

for word, paradigm in (("know", ATTITUDES), ("again", REPETITION)):
    for qud, question, alpha, check in (
        ("rest", "the rest of its meaning", 6, holds),
        ("rest", "the rest of its meaning, at α = 1", 1, fails),
        ("content", "the content", 6, fails),
        ("trigger", "the antecedent", 6, fails),
    ):
        belief = belief_in_content(paradigm, "trigger", "if", qud, alpha=alpha)
        check(f"'{word}' projects when the QUD is {question}", below(HALF, belief))

belief = belief_in_content(ATTITUDES, "rest", "if", "rest", alpha=6)
fails("'think' projects when the QUD is what he thinks", below(HALF, belief))
conclude()
