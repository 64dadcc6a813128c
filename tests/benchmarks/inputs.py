"""Seeded inputs that we and the peers both get."""

import itertools
import math
import random
from fractions import Fraction

from oracles.rsa import family

__all__ = [
    "bell",
    "crowd",
    "family",
    "family_contexts",
    "graded",
    "model_text",
    "observations",
    "sentences",
]


def graded(size):
    """A degree of truth for each utterance in each world, as floats with all their digits."""
    draw = random.Random(0)
    return [[draw.random() for _ in range(size)] for _ in range(size)]


def bell(size):
    """The normal density, up to a constant, at evenly spaced points from -3 to 3."""
    return [math.exp(-((6 * at / (size - 1) - 3) ** 2) / 2) for at in range(size)]


def crowd(boys, girls=0, certain=False):
    """Facts (predicate, arguments, per cent) for quantified sentences."""
    draw = random.Random(0)
    names = [f"b{i}" for i in range(boys)], [f"g{j}" for j in range(girls)]
    facts = [
        (noun, (x,), 100 if certain else draw.randint(1, 99))
        for noun, xs in zip(("boy", "girl"), names)
        for x in xs
    ]
    if girls:
        facts += [("know", pair, draw.randint(1, 99)) for pair in itertools.product(*names)]
    else:
        facts += [("smile", (x,), draw.randint(50, 99)) for x in names[0]]
    return names[0] + names[1], facts


def model_text(names, facts):
    lines = (
        f"p(s{n} : {p}({', '.join(xs)})) = {chance / 100}"
        for n, (p, xs, chance) in enumerate(facts)
    )
    return "\n".join([f"{', '.join(names)} : Ind", *lines])


def family_contexts(times, observe=Fraction(2, 5), noise=Fraction(1, 20)):
    """The weight of each context set, by its bit mask over the worlds."""
    worlds = family(times)[0]
    weights = dict.fromkeys(range(1, 2 ** len(worlds)), noise / (2 ** len(worlds) - 1))
    for seen in itertools.product("TF?", repeat=times):
        mask = sum(
            1 << at for at, w in enumerate(worlds) if all(s in ("?", x) for s, x in zip(seen, w))
        )
        unseen = seen.count("?")
        weights[mask] += (1 - noise) * (1 - observe) ** unseen * (observe / 2) ** (times - unseen)
    return weights


def sentences(count):
    """Different unambiguous sentences, of one or two clauses."""
    draw, found = random.Random(0), {}

    def phrase():
        if draw.random() < 0.3:
            return draw.choice(["Kim", "Sandy"])
        adjectives = draw.choices(["green", "imaginary"], k=draw.choice([0, 0, 1, 2]))
        return " ".join(
            [draw.choice(["a", "some", "every", "most"]), *adjectives, draw.choice(["boy", "girl"])]
        )

    def clause():
        verb = draw.choice(["smiles", "laughs", "knows", "sees"])
        return f"{phrase()} {verb}" + (f" {phrase()}" if verb in ("knows", "sees") else "")

    while len(found) < count:
        last = "it's not true that " * (draw.random() < 0.2) + clause()
        found[
            f"{clause()} {draw.choice(['and', 'or'])} {last}" if draw.random() < 0.4 else last
        ] = None
    return list(found)


def observations(count):
    """Rows over 20 types: two conclusions and nine pairs of evidence."""
    draw, rows = random.Random(0), []
    for situation, pair in itertools.product(range(count // 20), range(10)):
        chance = draw.randint(1, 99)
        rows += [
            (f"s{situation}", f"A{pair}", chance / 100),
            (f"s{situation}", f"B{pair}", (100 - chance) / 100),
        ]
    return rows


def heights_heard(size):
    """Counts of the degree that "tall" and silence are taken to mean, at α = 3 and a cost of 1."""
    import numpy as np

    listener = degree_listener(3, 1, np.array(bell(size)))
    return [np.random.default_rng(0).multinomial(500, row).tolist() for row in listener]


def degree_listener(alpha, cost, prior):
    """As a modeller would write it in numpy. The axes are utterance, threshold and degree."""
    import numpy as np

    degrees = np.arange(len(prior))
    true = np.stack([degrees >= degrees[:, None], np.ones((len(prior),) * 2, bool)])
    literal = true * prior / (true * prior).sum(2, keepdims=True)
    score = literal**alpha * np.exp(-alpha * np.array([cost, 0]))[:, None, None]
    listener = (score / score.sum(0) * prior).sum(1)
    return listener / listener.sum(1, keepdims=True)
