"""Beyond QGL: does "John does not smoke again" suggest that he smoked?

*Again* says that he smoked and that he smokes. The past projects if its probability rises above
its prior of 1/2. For all α > 0, at θ = 2/5 and ε = 1/20.
"""

from exact.proofs.reporting import below, conclude, holds, holds_above
from exact.proofs.scenario import ALPHA
from exact.proofs.triggers import HALF, REPETITION, belief_in_content


def smoked(qud: str) -> object:
    return belief_in_content(REPETITION, "trigger", "not", qud)


holds_above(
    "it projects when the QUD is whether he smokes", below(HALF, smoked("rest")), ALPHA, "3.142"
)
holds("it never does when the QUD is whether he smoked", below(smoked("content"), HALF))
holds("nor when the QUD is whether he smokes again", below(smoked("trigger"), HALF))
holds("nor, unlike 'know', when the QUD is everything", below(smoked("max"), HALF))
conclude()
