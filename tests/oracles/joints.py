"""Joint distributions over a few basic types, by enumeration."""

import itertools
from fractions import Fraction

import sympy as sp

NAMES = "ABCD"
CELLS = [frozenset(some) for n in range(5) for some in itertools.combinations(NAMES, n)]


def random_type(draw, depth, complements=False):
    """A name, or (connective, left, right), or ("'", type)."""
    if depth == 0 or draw.random() < 0.25:
        return draw.choice(NAMES)
    if complements and draw.random() < 0.3:
        return "'", random_type(draw, depth - 1, True)
    sides = (random_type(draw, depth - 1, complements) for _ in range(2))
    return draw.choice(["and", "and", "or"]), *sides


def written(kind, names=NAMES, step=1):
    if isinstance(kind, str):
        return names[NAMES.index(kind)]
    parts = [written(part, names, step) for part in kind[1:]][::step]
    return f"({parts[0]})'" if kind[0] == "'" else f"({parts[0]} {kind[0]} {parts[1]})"


def extension(kind):
    if isinstance(kind, str):
        return frozenset(cell for cell in CELLS if kind in cell)
    first, *rest = map(extension, kind[1:])
    if not rest:
        return frozenset(CELLS) - first
    return first & rest[0] if kind[0] == "and" else first | rest[0]


def random_joint(draw, exclusive=""):
    allowed = [cell for cell in CELLS if len(cell & set(exclusive)) < 2]
    weights = {cell: draw.choice([0, 0, 1, 2, 9]) + (not cell) for cell in allowed}
    return {cell: Fraction(weight, sum(weights.values())) for cell, weight in weights.items()}


def chance(joint, kind):
    return sum((joint.get(cell, 0) for cell in extension(kind)), Fraction(0))


def nearest(columns, start, sums):
    """The least Σ p²/q among the solutions p ≥ 0, by trying each set of weights that are not 0."""
    best = None
    for kept in itertools.product((0, 1), repeat=len(columns)):
        matrix, scale = sp.Matrix(columns).T, sp.diag(*(q * k for q, k in zip(start, kept)))
        try:
            solution, free = (matrix * scale * matrix.T).gauss_jordan_solve(sp.Matrix(sums))
        except ValueError:
            continue
        weights = list(scale * matrix.T * solution.subs(dict.fromkeys(free, 0)))
        cost = sum(p * p / q for p, q in zip(weights, start))
        if min(weights) >= 0 and (best is None or cost < best[0]):
            best = cost, weights
    return best and best[1]
