"""Bounds on plain terms: by balls, by open intervals, and for sums of exponentials."""

import functools
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from flint import arb, arb_poly, ctx, fmpq

from exact.prover.kernel import terms as t
from exact.prover.kernel.polynomials import ring_of
from exact.prover.kernel.terms import Box, Signs, Span, Term

_NAN, _ORDER = arb.nan(), 8
_parts = functools.lru_cache(maxsize=64)(t.inside_out)


class Jet(NamedTuple):
    """Balls for a term all over a box and at its centre, and for its slopes all over the box."""

    whole: arb
    centre: arb
    slopes: list[arb]


def ball_signs(ball: arb) -> Signs:
    return t.NULL if ball.is_zero() else frozenset({t.sign(ball)}) - t.NULL or t.ANY


def _raised(ball: arb, exponent: int) -> arb:
    if exponent > 0 and ball.contains(0):  # arb's own power gives up here
        return arb(0, (ball.abs_upper() ** exponent).upper())
    return ball**exponent


def _ball(term: Term, args: list[arb]) -> arb:
    """It is finite only if the term is defined at every point."""
    if term.op == "if":
        found, wanted = ball_signs(args[0] - args[1]), t.RELATIONS[term.value]
        taken = [args[2]] * bool(found & wanted) + [args[3]] * bool(found - wanted)
        args = [*args[:2], *taken]
    if term.op == "symbol" or not all(map(arb.is_finite, args)):  # a symbol without bounds
        return _NAN
    if term.op == "add":
        return sum(args[1:], args[0])
    if term.op == "mul":
        return math.prod(args[1:], start=args[0])
    if term.op == "power":
        return _raised(args[0], int(term.args[1].value))
    if term.op in ("number", "pi"):
        return arb.pi() if term.op == "pi" else arb(term.value)
    if term.op == "if":
        return args[2].union(args[-1])
    ball: arb = getattr(arb, term.op)(*args)  # exp, log, sin, cos, max or min
    return ball


def _partials(term: Term, args: list[arb], whole: arb) -> list[arb]:
    """Balls for the derivative of an operation in each of its arguments."""
    if term.op == "add":
        return [arb(1)] * len(args)
    if term.op == "mul":
        t.afford(len(args) ** 2)
        return [math.prod(args[:i] + args[i + 1 :], start=arb(1)) for i in range(len(args))]
    if term.op == "power":
        return [args[1] * _raised(args[0], int(term.args[1].value) - 1), arb(0)]
    return [1 / arg if term.op == "log" else whole if term.op == "exp" else _NAN for arg in args]


def balls(terms: Sequence[Term], box: Box, bits: int) -> list[Jet]:
    """Over the closure of a box. The mean value theorem narrows the ball of each part."""
    t.require(type(bits) is int and 32 <= bits <= 2**15, "a precision is out of range")
    wide = [name for name, (low, high) in box.items() if low is None or low != high]
    done: dict[Term, Jet] = {}
    with ctx.workprec(bits):
        finite = {name: (a, b) for name, (a, b) in box.items() if a is not None and b is not None}
        reaches = defaultdict(arb.nan, {n: arb(0, (b - a) / 2) for n, (a, b) in finite.items()})
        for name, (a, b) in finite.items():
            at, slopes = arb((a + b) / 2), [arb(int(name == other)) for other in wide]
            done[t.symbol(name)] = Jet(at + reaches[name], at, slopes)
        for term in (part for part in _parts(*terms) if part not in done):
            centre = _ball(term, [done[arg].centre for arg in term.args])
            if term.symbols.isdisjoint(wide):
                done[term] = Jet(centre, centre, [])
                continue
            whole = _ball(term, args := [done[arg].whole for arg in term.args])
            slopes = [arb(0)] * len(wide)
            for arg, partial in zip(term.args, _partials(term, args, whole)):
                for at_name, slope in enumerate(done[arg].slopes):
                    slopes[at_name] += partial * slope
            narrow = sum([slope * reaches[name] for slope, name in zip(slopes, wide)], centre)
            if whole.is_finite() and narrow.is_finite():
                whole = whole.intersection(narrow)
            done[term] = Jet(whole, centre, slopes)
    return [done[term] for term in terms]


def _image(term: Term, end: fmpq | None, side: int) -> fmpq | None:
    """A bound on exp or log at an end of an interval: from below if `side` is −1."""
    if term.op == "exp" and (end is None or abs(end) > 200):
        is_far = end is None or t.sign(end) == side
        return (None if side > 0 else fmpq(0)) if is_far else fmpq(2) ** (-200 * side)
    if end is None or (term.op == "log" and end <= 0):
        return None
    with ctx.workprec(64):
        ball = arb(end).exp() if term.op == "exp" else arb(end).log()
    return ball.mid().fmpq() + side * 2 * ball.rad().fmpq()


def _product(left: Span, right: Span) -> Span:
    corners = []  # each as a pair: −1, 0 or 1 times infinity, and a finite part
    for a, a_side in zip(left, (-1, 1)):
        for b, b_side in zip(right, (-1, 1)):
            far = (a_side if a is None else t.sign(a)) * (b_side if b is None else t.sign(b))
            corners.append((far, fmpq(0)) if a is None or b is None else (0, a * b))
    (below, low), (above, high) = min(corners), max(corners)
    return None if below else low, None if above else high


def interval(root: Term, box: Box) -> Span:
    """An open interval that holds the term wherever it is defined in an open box; or its value."""
    done: dict[Term, Span] = {}
    for term in t.inside_out(root):
        args = [done[arg] for arg in term.args]
        found: Any = (None, None)
        if term.op in ("number", "symbol"):
            found = box[term.value] if term.op == "symbol" else (term.value, term.value)
        elif term.op == "add":
            found = tuple(None if None in ends else sum(ends, fmpq(0)) for ends in zip(*args))
        elif term.op == "mul":
            found = functools.reduce(_product, args)
        elif term.op == "power" and 0 < term.args[1].value < 9:
            found = functools.reduce(_product, args[:1] * int(term.args[1].value))
        elif term.op in ("exp", "log"):
            found = _image(term, args[0][0], -1), _image(term, args[0][1], 1)
        elif term.op == "pi":
            found = fmpq(31415, 10**4), fmpq(31416, 10**4)
        done[term] = (None, None) if any(e and e.height_bits() > 10**4 for e in found) else found
    return done[root]


def rate_and_rest(generator: Term) -> tuple[Term, Term]:
    """The exponent of exp(r · m), as the constant r and the rest."""
    factors = generator.args[0].args if generator.args[0].op == "mul" else generator.args
    rate = t.mul(*[factor for factor in factors if not factor.symbols])
    return rate, t.mul(*[factor for factor in factors if factor.symbols])


@functools.lru_cache(maxsize=64)
def _summands(term: Term, bits: int) -> list[tuple[arb, int, arb, tuple[int, ...]]]:
    """Each c, k, r in Σ c · x**k · exp(r·x), and a key for r; fastest first, up to a factor > 0."""
    ring, sums = ring_of(term), defaultdict[tuple[tuple[int, ...], int], arb](arb)
    rates, constants, plain = {}, {}, []
    for at, generator in enumerate(ring.generators):
        if generator.op == "exp" and rate_and_rest(generator)[1].op == "symbol":
            rates[at] = balls(rate_and_rest(generator)[:1], {}, bits)[0].whole
        elif generator.op == "symbol":
            plain.append(at)
        else:  # which is not finite unless it is constant
            constants[at] = balls([generator], {}, bits)[0].whole
    divisors = {at for at, degree in enumerate(ring.bottom.degrees()) if degree}
    t.require(len(ring.bottom) == 1 and divisors <= rates.keys(), "the term has a denominator")
    for powers, by in ring.top.terms():
        key = tuple([int(powers[at]) for at in rates]), sum([int(powers[at]) for at in plain])
        sums[key] += math.prod([c ** powers[at] for at, c in constants.items()], start=arb(by))
    rate = {key: sum([n * r for n, r in zip(key, rates.values())], arb(0)) for key, _ in sums}
    found = [(by, degree, rate[key], key) for (key, degree), by in sums.items()]
    return sorted(found, key=lambda summand: (summand[2].mid(), summand[1]), reverse=True)


def dominant_signs(term: Term, low: fmpq, bits: int) -> Signs:
    """From low >= 0 on. If each summand shrinks against the one before, sum by parts (Abel)."""
    running, found, summands = arb(0), set(), _summands(term, bits)
    for before, (by, degree, rate, key) in zip(summands[:1] + summands, summands):
        above, gap, family = before[1], before[2] - rate, before[3]
        if key != family and not (gap > 0 and (degree <= above or gap * low > degree - above)):
            return t.ANY
        running += by * arb(low) ** degree * (rate * low).exp()
        found.add(t.sign(running))
    return frozenset(found) if found in ({1}, {-1}) else t.ANY


def taylor_signs(term: Term, low: fmpq, high: fmpq, bits: int) -> Signs:
    """Expand around the middle, after dividing by the exponential of the largest summand there."""
    middle, radius = arb((low + high) / 2), arb((high - low) / 2)
    summands = [(by * (rate * middle).exp(), k, rate) for by, k, rate, _ in _summands(term, bits)]
    shift = max(summands, key=lambda one: abs(one[0]).mid(), default=[middle] * 3)[2].mid()
    series: dict[int, list[arb]] = defaultdict(lambda: [arb(0)] * _ORDER)
    for size, degree, rate in summands:  # in h, where x = middle + radius · h and |h| <= 1
        step, sums = (rate - shift) * radius, series[degree]
        for order in range(_ORDER):
            sums[order] += size
            size *= step / (order + 1)
        sums[0] += arb(0, (abs(size) * abs(step).exp()).abs_upper())  # Lagrange's bound
    parts = [arb_poly(sums) * arb_poly([middle, radius]) ** k for k, sums in series.items()]
    first, *others = sum(parts, arb_poly([])).coeffs() or [arb(0)]
    return ball_signs(first + arb(0, sum(map(abs, others), arb(0)).abs_upper()))
