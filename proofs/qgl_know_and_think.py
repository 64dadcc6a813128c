"""Beyond QGL: does "John does not know that Kim smiles" suggest that she smiles?

*Think* is an atom of belief, and *know* is that belief and its content. The content projects if
its probability rises above its prior of 1/2. For all α > 0, at θ = 2/5 and ε = 1/20.
"""

from exact.proofs.reporting import below, conclude, holds, holds_above
from exact.proofs.scenario import ALPHA
from exact.proofs.triggers import ATTITUDES, HALF, belief_in_content


def after(heard: str, qud: str) -> object:
    return belief_in_content(ATTITUDES, heard, "not", qud)


text = "'not know' projects when the QUD is"
holds_above(f"{text} what he thinks", below(HALF, after("trigger", "rest")), ALPHA, "3.045")
holds_above(f"{text} everything", below(HALF, after("trigger", "max")), ALPHA, "6.172")
holds("it never does when the QUD is the content", below(after("trigger", "content"), HALF))
holds("nor when the QUD is whether he knows", below(after("trigger", "trigger"), HALF))

holds(
    "'not think' never projects when the QUD is what he thinks", below(after("rest", "rest"), HALF)
)
# Not what one hopes: where the content is false, she would sooner have said just that.
holds("but always does when the QUD is whether he knows", below(HALF, after("rest", "trigger")))
conclude()
