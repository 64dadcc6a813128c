"""Bayesian networks as plain tables: the ways to write one, and answers by listing all worlds."""

import itertools
import math
from fractions import Fraction
from typing import NamedTuple


class Node(NamedTuple):
    states: list
    parents: list
    table: dict  # from the parents' states to the probability of each state


def random_network(draw, size, most_parents=3, most_states=3):
    network = {}
    for name in (f"v{number}" for number in range(size)):
        states = draw.sample(["Low", "Mid", "High", "Top"], draw.randint(2, most_states))
        parents = draw.sample(list(network), min(len(network), draw.randint(0, most_parents)))
        table = {}
        for case in itertools.product(*(network[parent].states for parent in parents)):
            weights = [draw.choice([0, 1, 2, 3, 5]) for _ in states]
            weights[draw.randrange(len(states))] += 1
            table[case] = [Fraction(weight, sum(weights)) for weight in weights]
        network[name] = Node(states, parents, table)
    return network


def worlds(network):
    """Each possible assignment, with its probability. Parents must come first."""
    found = [({}, 1)]
    for name, (states, parents, table) in network.items():
        found = [
            ({**world, name: state}, weight * chance)
            for world, weight in found
            for state, chance in zip(states, table[tuple(map(world.get, parents))])
            if chance
        ]
    return found


def marginal(network, name, evidence):
    """Weights for one variable with the evidence, by a forward pass that forgets what it can."""
    needed, rows = {name, *evidence}, {(): 1}
    for other in reversed(network):
        needed.update(network[other].parents if other in needed else ())
    order = [other for other in network if other in needed]
    for at, current in enumerate(order):
        later = {name}.union(*(network[other].parents for other in order[at + 1 :]))
        (states, parents, table), before, rows = network[current], rows, {}
        for known, weight in before.items():
            for state, chance in zip(states, table[tuple(map(dict(known).get, parents))]):
                if evidence.get(current, state) == state:
                    kept = tuple(pair for pair in (*known, (current, state)) if pair[0] in later)
                    rows[kept] = rows.get(kept, 0) + weight * chance
    return {state: weight for ((_, state),), weight in rows.items()}


class Writing:
    """A model file. The variables in `short` have their last state left out."""

    def __init__(self, network, short=(), number=str):
        self.network, self.short, self.number = network, short, number

    def listed(self, name):
        states = self.network[name].states
        return states[:-1] if name in self.short else states

    def conditions(self, name, state, by_denial=False):
        if state in self.listed(name) and not (by_denial and name not in self.short):
            return [f"{name} : {state}"]
        return [f"not {name} : {other}" for other in self.listed(name) if other != state]

    def claim(self, name, state):
        return f"({' and '.join(self.conditions(name, state))})"

    def text(self, draw=None):
        """With `draw`, lines and conditions are shuffled, and some states are named by denial."""
        lines = []
        for name, (_, parents, table) in self.network.items():
            for case, chances in table.items():
                for state, chance in zip(self.listed(name), chances):
                    given = [
                        condition
                        for pair in zip(parents, case)
                        for condition in self.conditions(*pair, draw and draw.random() < 0.2)
                    ]
                    given = ", ".join(draw.sample(given, len(given)) if draw else given)
                    heading = f"{name} : {state}{' | ' * bool(given)}{given}"
                    lines.append(f"p({heading}) = {self.number(chance)}")
            if len(members := [f"{name} : {state}" for state in self.listed(name)]) > 1:
                lines.append(f"exclusive {', '.join(members)}")
        return "\n".join(draw.sample(lines, len(lines)) if draw else lines) + "\n"


def binomial(size, count, chance):
    return math.comb(size, count) * chance**count * (1 - chance) ** (size - count)
