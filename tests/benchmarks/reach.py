"""How many of a modeller's claims the prover decides: `python reach.py FIRST_SEED COUNT`.

Each seed draws a small game and a claim about it. A claim counts if it holds at 3,000 sampled
points, by the plain RSA below.
"""

import itertools
import random
import sys
import time
from collections import Counter

import numpy as np
import sympy as sp

from exact import RSA, monotone, prove

ALPHA, COST, PRIOR = sp.symbols("alpha c p", positive=True)
WHERE = {ALPHA: (0, sp.oo), COST: (0, sp.oo), PRIOR: (0, 1)}
GAMES = {
    "some, all": [[1, 1], [0, 1]],
    "none, some, all": [[1, 0, 0, 0], [0, 1, 1, 1], [0, 0, 0, 1]],
    "some, most, all": [[1, 1, 1], [0, 1, 1], [0, 0, 1]],
    "blue, green, square, circle": [[1, 1, 0], [0, 0, 1], [1, 0, 1], [0, 1, 0]],
    "glasses, hat": [[0, 1, 1], [0, 0, 1], [1, 0, 0]],
    "or, and": [[1, 1, 1], [0, 0, 1]],
    "a, b, or, and": [[1, 0, 1], [0, 1, 1], [1, 1, 1], [0, 0, 1]],
}


def listeners(truth, costly, favoured, alpha, cost, prior):
    """L1 and L2 at many points, each indexed by point, utterance and world."""
    truth = np.array(truth, np.longdouble)
    weights = np.stack([prior if w == favoured else 1 - prior for w in range(truth.shape[1])], 1)
    costs = np.stack([cost * (u == costly) for u in range(len(truth))], 1)
    found, speaker = [], truth[None]
    for _ in range(3):
        listener = speaker * weights[:, None, :]
        found.append(listener := listener / listener.sum(2, keepdims=True))
        speaker = (listener * np.exp(-costs)[:, :, None]) ** alpha[:, None, None]
        speaker = speaker / speaker.sum(1, keepdims=True)
    return found


def claim_for(seed):
    """A description, and a function that tries the claim; or None if sampling does not back it."""
    draw, points = random.Random(seed), np.random.default_rng(seed)
    name = draw.choice(list(GAMES))
    truth = GAMES[name]
    free = draw.sample([ALPHA, COST, PRIOR], draw.randint(1, 3))
    fixed = {ALPHA: draw.choice([1, 2, 3]), COST: draw.choice([0, 0, 1])}
    fixed[PRIOR] = draw.choice([sp.Rational(1, 2), sp.Rational(1, 2), sp.Rational(1, 3)])
    sampled = {
        ALPHA: np.exp(points.uniform(-4, 3, 3000)),
        COST: np.exp(points.uniform(-4, 2, 3000)),
        PRIOR: 1 / (1 + np.exp(points.uniform(-6, 6, 3000))),
    }
    at = {s: np.longdouble(sampled[s] if s in free else [float(fixed[s])] * 3000) for s in WHERE}
    costly, favoured = draw.randrange(len(truth)), draw.randrange(len(truth[0]))
    said = draw.choice([u for u, row in enumerate(truth) if sum(row) > 1])
    world, rival = draw.sample([w for w, true in enumerate(truth[said]) if true], 2)
    kind, depth = draw.choice(["beats", "deeper", "grows"]), draw.choice([1, 2])
    moving = draw.choice(free)
    with np.errstate(all="ignore"):
        heard = [one[:, said] for one in listeners(truth, costly, favoured, *at.values())]
        moved = listeners(truth, costly, favoured, *{**at, moving: at[moving] * 1.001}.values())
    gap = {
        "beats": heard[depth][:, world] - heard[depth][:, rival],
        "deeper": heard[2][:, world] - heard[1][:, world],
        "grows": moved[depth][:, said, world] - heard[depth][:, world],
    }[kind]
    gap = gap[np.isfinite(gap)]
    if gap.min() < -1e-16 or np.median(gap) < 1e-10:
        return None

    def attempt(seconds):
        alpha, cost, prior = (s if s in free else fixed[s] for s in WHERE)
        model = RSA(
            {w: prior if w == favoured else 1 - prior for w in range(len(truth[0]))},
            {f"u{u}": [w for w, true in enumerate(row) if true] for u, row in enumerate(truth)},
            alpha=alpha,
            cost={f"u{costly}": cost},
        )
        first, second = (model.listener(f"u{said}", depth=level) for level in (1, 2))
        own = second if depth == 2 else first
        if kind == "grows":
            return monotone(own[world], moving, WHERE, seconds=seconds)
        pair = (own[world], own[rival]) if kind == "beats" else (second[world], first[world])
        return prove((pair[0], ">", pair[1]), WHERE, seconds=seconds)

    what = {"beats": f"L{depth} beats", "deeper": "L2 beats L1", "grows": f"L{depth} grows"}[kind]
    symbols = ", ".join(sorted(map(str, free)))
    return what, f"{name}; in {symbols}" + f"; with {moving}" * (kind == "grows"), attempt


def main(first=0, count=100):
    claims = ((seed, claim_for(seed)) for seed in itertools.count(first))
    tried, decided = Counter(), Counter()
    for seed, (what, game, attempt) in itertools.islice((c for c in claims if c[1]), count):
        start = time.perf_counter()
        verdict = attempt(2)
        seconds = time.perf_counter() - start
        tried[what] += 1
        decided[what] += verdict.status != "unknown" and seconds < 2
        if verdict.status != "proved" or seconds > 1:
            print(f"{seed}: {verdict.status} in {seconds:.1f} s: {what}; {game}", flush=True)
    for what in sorted(tried):
        print(f"{what}: {decided[what]} of {tried[what]}")
    print(f"decided within 2 s: {decided.total()} of {tried.total()}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
