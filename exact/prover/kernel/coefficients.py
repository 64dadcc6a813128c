"""Signs from the shape of a term, and from coefficients once a box is mapped onto the orthant."""

import functools
import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from weakref import WeakKeyDictionary

from flint import fmpq, fmpq_mpoly

from exact.prover.kernel import terms as t
from exact.prover.kernel.enclosures import ball_signs, balls, interval, rate_and_rest
from exact.prover.kernel.polynomials import Ring, ring_of, times
from exact.prover.kernel.terms import ANY, NULL, POSITIVE, Box, Signs, Span, Term

_known_on = functools.lru_cache(maxsize=64)(lambda box: WeakKeyDictionary[Term, Signs]())


def sum_signs(parts: Iterable[Signs]) -> Signs:
    found = NULL
    for part in parts:
        pairs = [(a, b) for a in found for b in part]
        found = ANY if any(a * b < 0 for a, b in pairs) else frozenset(a or b for a, b in pairs)
    return found


def product_signs(parts: Iterable[tuple[Signs, int]]) -> Signs:
    """Of a product of whole powers. Where it is defined, what it divides by is not 0."""
    found = POSITIVE
    for part, count in parts:
        own = part - NULL if count < 0 else part
        found = frozenset(a * b ** (2 - count % 2) for a in found for b in own)
    return found


def rational_signs(values: Iterable[fmpq]) -> Signs:
    return sum_signs(frozenset({side}) for side in set(map(t.sign, values)))


def evident_signs(root: Term, box: Box) -> Signs:
    """From the signs of terms and factors; and, for a small part, from its coefficients."""
    known = _known_on(tuple(box.items()))
    for term in (part for part in t.inside_out(root, leaves=["exp"]) if part not in known):
        args, found = [known.get(arg, ANY) for arg in term.args], ANY
        if term.op in ("number", "exp"):
            found = POSITIVE if term.op == "exp" else rational_signs([term.value])
        elif term.op == "symbol":
            low, high = box[term.value]
            found = POSITIVE if low is not None and low >= 0 else ANY
            found = t.NEGATIVE if high is not None and high <= 0 else found
        elif term.op == "add":
            found = sum_signs(args)
        elif term.op in ("mul", "power"):
            counts = [int(term.args[1].value)] if term.op == "power" else [1] * len(args)
            found = product_signs(zip(args, counts))
        elif term.op in ("max", "min"):
            best = max if term.op == "max" else min
            found = frozenset(best(a, b) for a in args[0] for b in args[1])
        if len(found) > 1 and not term.symbols:
            found &= ball_signs(balls([term], {}, 128)[0].whole)
        elif len(found) > 1 and term.size < 150 and term.op in ("add", "log"):
            gap = term if term.op == "add" else t.minus(term.args[0], t.ONE)
            with suppress(t.Refused):
                found &= coefficient_signs(gap, box)
            t.afford()
        known[term] = found
    return known[root]


def coefficient_signs(term: Term, box: Box, ordered: bool = True, lift: int = 0) -> Signs:
    """`lift` first multiplies by that power of the sum of the positive variables (Pólya)."""
    ring = ring_of(term)
    top, bottom = (onto_orthant(ring, part, box, ordered) for part in (ring.top, ring.bottom))
    top = functools.reduce(times, [sum(ring.context.gens(), ring.one * 0)] * lift, top)
    return product_signs((rational_signs(part.coeffs()), 1) for part in (top, bottom))


def _span(generator: Term, box: Box) -> Span:
    low, high = interval(generator, box)
    if generator.op in ("exp", "log") and generator.symbols:
        # exp x is on the same side of 1 as x is of 0, and the other way round for log.
        pivot = fmpq(generator.op == "exp")
        side = evident_signs(generator.args[0] if pivot else t.add(*generator.args, t.MINUS), box)
        low = pivot if side == POSITIVE and (low is None or low < pivot) else low
        high = pivot if side == t.NEGATIVE and (high is None or high > pivot) else high
    t.require((low, high) != (None, None), "a symbol or function has no bound")
    return low, high


def onto_orthant(
    ring: Ring, polynomial: fmpq_mpoly, box: Box, ordered: bool, kept: Collection[int] = ()
) -> fmpq_mpoly:
    """On the positive orthant it has each sign that it had on the box. `kept` generators stay."""
    variables, degrees = ring.context.gens(), [int(degree) for degree in polynomial.degrees()]
    images, bounded = list(variables), []
    moving = {at: g for at, g in enumerate(ring.generators) if degrees[at] > 0 and at not in kept}
    chains = defaultdict(list)  # if `ordered`, each rises from the last, as in 1 < 2**α < 3**α
    for at, generator in moving.items():
        if ordered and generator.op == "exp" and generator.symbols:
            rate, rest = rate_and_rest(generator)
            chains[rest].append((balls([rate], {}, 64)[0].whole.mid(), at, rate))
    for rest, links in chains.items():
        below, slower = ring.one, t.ZERO
        for _, at, rate in sorted(links):
            least, most = interval(t.exp(t.mul(t.minus(rate, slower), rest)), box)
            if len(links) > 1 and least is not None and 1 <= least != most:
                below, slower = below * least + variables[at], rate
                images[at] = below
                del moving[at]
    for at, generator in moving.items():
        low, high = _span(generator, box)
        if low is not None and high is not None:
            images[at] = variables[at] * (high - low) + low
            bounded.append(at)
        else:
            images[at] = variables[at] + low if low is not None else (high or 0) - variables[at]
    grown = [n + 1 for at, n in enumerate(degrees) if at in bounded or images[at] != variables[at]]
    t.afford(max(math.prod(grown) * (1 + len(polynomial) // 200), max(grown, default=0) ** 2))
    mapped = polynomial.compose(*images)
    if not bounded:
        return mapped
    # x in (0, 1) is 1/(1 + s) for s in (0, ∞): reverse the powers of x, and then shift.
    flipped = {
        tuple([degrees[at] - n if at in bounded else n for at, n in enumerate(exponents)]): by
        for exponents, by in mapped.terms()
    }
    shifted = [variable + int(at in bounded) for at, variable in enumerate(variables)]
    return ring.context.from_dict(flipped).compose(*shifted)


def coefficients_in(term: Term, box: Box, kept: Collection[int]) -> list[Term]:
    """Polynomials in the `kept` generators, of which the term is a sum with positive weights."""
    ring = ring_of(term)
    t.require(ring.bottom.is_one(), "the term has a denominator")
    groups: dict[tuple[int, ...], dict[tuple[int, ...], fmpq]] = defaultdict(dict)
    for exponents, by in onto_orthant(ring, ring.top, box, True, kept).terms():
        outer = tuple([int(n) for at, n in enumerate(exponents) if at not in kept])
        groups[outer][tuple([int(n) * (at in kept) for at, n in enumerate(exponents)])] = by
    parts = map(ring.context.from_dict, groups.values())
    return list(dict.fromkeys(ring.term(part / abs(part.leading_coefficient())) for part in parts))
