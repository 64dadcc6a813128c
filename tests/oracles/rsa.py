"""QGL's equations 5 to 8, term by term, in fractions."""

import itertools
from fractions import Fraction


def normalise(weights):
    whole = sum(weights.values())
    return {key: Fraction(weight) / whole if whole else 0 for key, weight in weights.items()}


def speaker(world, context, worlds, meanings, alpha, prior, qud, truthful=True):
    scores = {}
    for said, degrees in meanings.items():
        literal = normalise({w: worlds[w] * degrees.get(w, 0) for w in context})
        answer = sum(p for w, p in literal.items() if qud(w) == qud(world))
        allowed = answer and (degrees.get(world, 0) or not truthful)
        scores[said] = prior[said] * answer**alpha if allowed else 0
    return normalise(scores)


def listener(said, contexts, worlds, *rest):
    return normalise(
        {
            (w, context): worlds[w] * weight * speaker(w, context, worlds, *rest)[said]
            if w in context
            else 0
            for context, weight in contexts.items()
            for w in worlds
        }
    )


def subsets(worlds):
    sizes = range(1, len(worlds) + 1)
    return [frozenset(some) for size in sizes for some in itertools.combinations(worlds, size)]


def common_ground(worlds, features, observe, noise):
    options = []
    for feature in features:
        values = {feature(w) for w in worlds}
        cells = [({w for w in worlds if feature(w) == v}, observe / len(values)) for v in values]
        options.append([(set(worlds), 1 - observe), *cells])
    weights = dict.fromkeys(subsets(worlds), 0)
    for observations in itertools.product(*options):
        context, weight = frozenset(worlds), 1
        for cell, chance in observations:
            context, weight = context & cell, weight * chance
        if context:
            weights[context] += weight
    return {c: (1 - noise) * p + noise / len(weights) for c, p in normalise(weights).items()}


def family(times):
    """Worlds, meanings, priors and the heard utterance, for `times` true-or-false times."""
    worlds = ["".join(letters) for letters in itertools.product("TF", repeat=times)]
    meanings, prior = {"": worlds}, {"": Fraction(1)}
    patterns = [(at, "T") for at in range(times)]
    patterns += [(at, pair) for at in range(times - 1) for pair in ("TT", "TF", "FT", "FF")]
    for at, pattern in patterns:
        for negated in (False, True):
            name = f"{'not ' * negated}{pattern}@{at}"
            meanings[name] = [w for w in worlds if w.startswith(pattern, at) != negated]
            prior[name] = Fraction(1, 2 ** len(pattern))
    return worlds, meanings, prior, f"not TF@{times - 2}"
