"""Two likelihoods in plain numpy: Qing & Franke's reference game, and projection from "know"."""

import itertools

import numpy as np
from scipy import optimize, stats

# Qing & Franke 2015, as given in the appendix of Probabilistic language understanding.
SALIENCE = {"blue_circle": 71, "green_square": 139, "blue_square": 30}
PRODUCTION = {
    "blue_circle": {"blue": 9, "circle": 135},
    "green_square": {"green": 119, "square": 25},
    "blue_square": {"blue": 63, "square": 81},
}
COMPREHENSION = {
    "blue": {"blue_circle": 65, "blue_square": 115},
    "square": {"green_square": 117, "blue_square": 62},
}


def normalised(array, axis):
    total = array.sum(axis, keepdims=True)
    return array / np.where(total > 0, total, 1)


def game(alpha, cost, uniform):
    words, things = ["blue", "green", "circle", "square"], list(SALIENCE)
    true, salience = (
        np.array([[u in w for w in things] for u in words]),
        np.array([*SALIENCE.values()]),
    )
    literal = normalised(true * (1.0 if uniform else salience), 1)
    speaker = normalised(
        true * (literal * np.exp(-np.array([[cost], [cost], [0], [0]]))) ** alpha, 0
    )
    listener = normalised(speaker * salience, 1)
    cells = [(speaker, u, w, n) for w, row in PRODUCTION.items() for u, n in row.items()]
    cells += [(listener, u, w, n) for u, row in COMPREHENSION.items() for w, n in row.items()]
    return sum(n * np.log(agent[words.index(u), things.index(w)]) for agent, u, w, n in cells)


WORLDS = ["11", "10", "01", "00"]
TRUE_IN = {"know": {"11"}, "think": {"11", "10"}, "bare": {"11", "01"}}
TRUE_IN |= {f"not {u}": set(WORLDS) - some for u, some in TRUE_IN.items()}
CONTEXTS = {frozenset(some): 0.333 for n in (2, 3) for some in itertools.combinations(WORLDS, n)}
CONTEXTS |= {frozenset(w for w in WORLDS if w[at] == d): 11.733 for at in (0, 1) for d in "01"}
CONTEXTS |= {frozenset([w]): 4.133 for w in WORLDS} | {frozenset(WORLDS): 34.533}


def projection(alpha, verbs, priors):
    """The chance of the complement after "not know" or "not think", with either QUD as likely."""
    true = np.array([[w in some for w in WORLDS] for some in TRUE_IN.values()])
    inside = np.array([[w in context for w in WORLDS] for context in CONTEXTS])
    cost = np.array([1 if u.endswith("bare") else 2 for u in TRUE_IN])[:, None]
    literal, said = normalised(1.0 * inside[:, None] * true, 2), 0
    for part in (0, 1):
        mass = literal @ np.array([[v[part] == w[part] for w in WORLDS] for v in WORLDS])
        speaker = normalised(true * (mass > 0) * (mass * np.exp(-cost)) ** alpha, 1)
        said = said + np.einsum("c,cw,cuw->uw", np.array([*CONTEXTS.values()]), inside, speaker)
    rows = said[[list(TRUE_IN).index(f"not {verb}") for verb in verbs]]
    yes, no = rows[:, [0, 2]].sum(1) * priors, rows[:, [1, 3]].sum(1) * (1 - np.array(priors))
    return np.array(yes / (yes + no))


def fit_ratings(frame, noise):
    verbs, priors, y = (frame[name].to_numpy() for name in ("short_trigger", "prior", "projective"))

    def loss(point):
        mean, sigma = projection(point[0], verbs, priors), point[1]
        if noise == "truncated":
            return -stats.truncnorm.logpdf(y, -mean / sigma, (1 - mean) / sigma, mean, sigma).sum()
        logs = stats.norm.logpdf(y, mean, sigma)
        if noise == "censored":
            logs = np.where(y == 0, stats.norm.logcdf(0, mean, sigma), logs)
            logs = np.where(y == 1, stats.norm.logsf(1, mean, sigma), logs)
        return -logs.sum()

    options = {"xatol": 1e-6, "fatol": 1e-9}
    run = optimize.minimize(
        loss, [2, 0.3], method="Nelder-Mead", bounds=[(0, 50), (0.01, 5)], options=options
    )
    return *run.x, -run.fun
