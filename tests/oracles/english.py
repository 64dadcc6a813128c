"""Truth conditions for English, over sets, and probabilities by listing every world."""

import itertools
import math
from fractions import Fraction

# Each determiner: its words, whether its noun is plural, and its truth by the two counts.
DETERMINERS = {
    "every": (False, lambda both, total: both == total),
    "each": (False, lambda both, total: both == total),
    "all": (True, lambda both, total: both == total),
    "all the": (True, lambda both, total: both == total),
    "not every": (False, lambda both, total: both != total),
    "a": (False, lambda both, total: both != 0),
    "some": (True, lambda both, total: both != 0),
    "no": (False, lambda both, total: both == 0),
    "none of the": (True, lambda both, total: both == 0),
    "both": (True, lambda both, total: (both, total) == (2, 2)),
    "the three": (True, lambda both, total: (both, total) == (3, 3)),
    "neither": (False, lambda both, total: (both, total) == (0, 2)),
    "most": (True, lambda both, total: not total or both > total - both),
    "most of the": (True, lambda both, total: not total or both > total - both),
    "many": (True, lambda both, total: both >= 2 and both > total - both),
    "few": (True, lambda both, total: both <= 2),
    "a few": (True, lambda both, total: both >= 2),
    "several": (True, lambda both, total: both >= 3),
    "two": (True, lambda both, total: both >= 2),
    "at least 3": (True, lambda both, total: both >= 3),
    "at most one": (False, lambda both, total: both <= 1),
    "at most two": (True, lambda both, total: both <= 2),
    "exactly one": (False, lambda both, total: both == 1),
    "exactly 2": (True, lambda both, total: both == 2),
    "more than two": (True, lambda both, total: both >= 3),
    "fewer than two": (True, lambda both, total: both <= 1),
}


class World:
    """`world.keep(a, b)` is a fact's truth, and `world.poets` lists a noun's individuals."""

    def __init__(self, individuals, facts):
        self.everyone, self._facts = individuals, facts

    def __getattr__(self, name):
        if name.endswith("s"):
            return [one for one in self.everyone if (name[:-1], one) in self._facts]
        return lambda *arguments: (name.rstrip("_"), *arguments) in self._facts


def counted(determiner, individuals, test):
    return DETERMINERS[determiner][1](sum(map(bool, map(test, individuals))), len(individuals))


def scoped(order, core, world, **bound):
    """Operators, outermost first: "not", or a determiner with a noun that names its variable."""
    if not order:
        return core(world, **bound)
    if order[0] == "not":
        return not scoped(order[1:], core, world, **bound)
    determiner, noun = order[0]
    return counted(
        determiner,
        getattr(world, noun + "s"),
        lambda one: scoped(order[1:], core, world, **bound, **{noun: one}),
    )


def weighted_worlds(individuals, chances):
    sure = {fact for fact, chance in chances.items() if chance == 1}
    unsure = [fact for fact, chance in chances.items() if 0 < chance < 1]
    for values in itertools.product([True, False], repeat=len(unsure)):
        weight = math.prod(chances[f] if v else 1 - chances[f] for f, v in zip(unsure, values))
        yield World(individuals, sure | set(itertools.compress(unsure, values))), weight


def probability(truth, worlds):
    return sum((weight for world, weight in worlds if truth(world)), Fraction(0))


def model_text(individuals, chances):
    rows = [f"p(s : {name}({', '.join(rest)})) = {p}" for (name, *rest), p in chances.items()]
    return "\n".join([f"{', '.join(individuals)} : Ind", *rows])
