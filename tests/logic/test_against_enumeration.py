"""Each verdict on a random argument, beside truth conditions that are written independently."""

import itertools
import random
from fractions import Fraction

import pytest
from oracles.sentences import NOUNS, english, is_true, random_sentence

from exact import Fragment, entails

HALF = Fraction(1, 2)


def random_world(draw):
    people, density = ["kim", "sandy", "lee", "pat"][: draw.randint(2, 4)], draw.random()
    facts = {("Ind", a) for a in people}
    for noun in [*NOUNS, ("smile",), ("laugh",)]:
        allowed = [a for a in people if noun[0] != "green" or (*noun[1:], a) in facts]
        facts |= {(*noun, a) for a in allowed if draw.random() < 0.6}
    pairs = itertools.product(("know", "see"), people, people)
    return facts | {fact for fact in pairs if draw.random() < density}, people


def world_of(model):
    """The facts of a countermodel, read from the text of its judgements."""
    facts = set()
    for judgement in model.judgements:
        subject, kind = judgement.split(" : ", 1)
        words = kind.replace("(", " ").replace(",", " ").replace(")", " ").split()
        if kind == "Ind":
            facts.add(("Ind", subject))
        elif words[0] in ("green", "imaginary"):
            facts.add((*(w for w in words if w in ("green", "imaginary", "boy", "girl")), words[1]))
        else:
            facts.add(tuple(words))
    return facts, [fact[1] for fact in facts if fact[0] == "Ind"]


def weakened(sentence, draw):
    """Nearly the same sentence, so that many arguments are valid."""
    if sentence[0] != "plain":
        at = draw.randrange(1, len(sentence))
        return (*sentence[:at], weakened(sentence[at], draw), *sentence[at + 1 :])
    other, at = random_sentence(draw, 0), draw.choice([1, 3] if sentence[3] else [1])
    if isinstance(sentence[at], tuple) and isinstance(other[1], tuple):
        other = None, draw.choice([(other[1][0], sentence[at][1]), (sentence[at][0], other[1][1])])
    return (*sentence[:at], other[1], *sentence[at + 1 :])


@pytest.mark.parametrize("seed", range(4))
def test_the_papers_english(seed):
    draw = random.Random(seed)
    worlds = [random_world(draw) for _ in range(200)]
    for _ in range(8):
        premises = [random_sentence(draw, 1) for _ in range(draw.randint(1, 3))]
        conclusion = weakened(premises[0], draw)

        def refutes(facts, people):
            truths = [is_true(one, facts, people, HALF) for one in (*premises, conclusion)]
            return all(truths[:-1]) and not truths[-1]

        verdict = entails(list(map(english, premises)), english(conclusion))
        if verdict.status == "invalid":
            assert refutes(*world_of(verdict.countermodel)), repr(verdict)
        else:
            assert verdict.status == "valid", repr(verdict)
            assert not any(refutes(*world) for world in worlds), repr(verdict)


CONDITIONS = {
    "both >= 2": lambda both, total: both >= 2,
    "both <= 1": lambda both, total: both <= 1,
    "both = 2": lambda both, total: both == 2,
    "both != total": lambda both, total: both != total,
    "total = 2 and both = 0": lambda both, total: total == 2 and both == 0,
    "total - both < 2": lambda both, total: total - both < 2,
    "2 * both = total": lambda both, total: 2 * both == total,
    "both > 2/3 * total": lambda both, total: 3 * both > 2 * total,
    "not 3 * both >= total + 1": lambda both, total: not 3 * both >= total + 1,
    "total >= 3 or both > 0": lambda both, total: total >= 3 or both > 0,
}


@pytest.mark.parametrize("seed", range(3))
def test_counting_against_every_small_venn_diagram(seed):
    draw, names = random.Random(seed), ["boy", "girl", "smile"]
    counting = Fragment.parse("\n".join(f"quantifier q{n} : {c}" for n, c in enumerate(CONDITIONS)))
    kinds = list(itertools.product((0, 1), repeat=3))
    worlds = [w for n in range(6) for w in itertools.combinations_with_replacement(kinds, n)]
    tests = list(CONDITIONS.values())

    def holds(claim, world):
        quantifier, first, second = claim
        members = [one for one in world if one[first]]
        return tests[quantifier](sum(one[second] for one in members), len(members))

    for _ in range(12):
        *premises, conclusion = claims = [
            (draw.randrange(len(tests)), *draw.sample(range(3), 2)) for _ in range(4)
        ]
        texts = [f"q{q}({names[first]}, {names[second]})" for q, first, second in claims]
        verdict = entails(texts[:-1], texts[-1], counting)
        if verdict.status == "invalid":
            facts, people = world_of(verdict.countermodel)
            world = [[(name, a) in facts for name in names] for a in people]
            assert all(holds(one, world) for one in premises) and not holds(conclusion, world)
        else:
            assert verdict.status == "valid", texts
            models = (w for w in worlds if all(holds(one, w) for one in premises))
            assert all(holds(conclusion, world) for world in models), texts
