"""The steps of a proof. Each bounds the signs that a plain term has wherever it is defined."""

import itertools
import re
from typing import Any

from flint import ctx, fmpq, fmpz

from exact.prover.kernel import coefficients
from exact.prover.kernel import terms as t
from exact.prover.kernel.coefficients import evident_signs, product_signs, rational_signs, sum_signs
from exact.prover.kernel.enclosures import ball_signs, balls, dominant_signs, taylor_signs
from exact.prover.kernel.polynomials import Ring, ring_of
from exact.prover.kernel.terms import ANY, NULL, POSITIVE, Box, Signs, Term, require

Step = list[Any]  # the name of a rule, and what it needs
_TESTS = {"max": ">=", "min": "<=", "if": ""}
_RATIONAL = re.compile(r"(-?[0-9]{1,3000000})(?:/([1-9][0-9]{0,3000000}))?")


def rational(text: object) -> fmpq:
    if not (match := isinstance(text, str) and _RATIONAL.fullmatch(text)):
        raise t.Refused('a number is not written as "7" or "-7/10"')
    return fmpq(fmpz(match[1]), fmpz(match[2] or 1))


def signs(term: Term, box: Box, step: Step) -> Signs:
    t.afford()
    if step == ["any"]:
        return ANY
    term, box = t.settled(term, box)
    match step:
        case ["evident"]:
            return evident_signs(term, box)
        case ["zero"]:
            return NULL if ring_of(term).top.is_zero() else ANY
        case ["ball", bits]:
            return ball_signs(balls([term], box, bits)[0].whole)
        case ["coefficients", bool(ordered), int(lift)] if 0 <= lift <= 50:
            return coefficients.coefficient_signs(term, box, ordered, lift)
        case ["taylor" | "dominance" as rule, int(bits)] if len(box) == 1 and 32 <= bits <= 2**15:
            ((low, high),) = box.values()
            with ctx.workprec(bits):
                if low is not None and high is not None and rule == "taylor":
                    return taylor_signs(term, low, high, bits)
                return ANY if low is None or low < 0 else dominant_signs(term, low, bits)
        case ["factors", list(steps)]:
            side, factors = ring_of(term).factors
            own = [(signs(f, box, s), count) for (f, count), s in zip(factors, steps, strict=True)]
            return product_signs([(frozenset({side}), 1), *own])
        case ["terms", list(kept), list(steps)]:
            parts = zip(coefficients.coefficients_in(term, box, kept), steps, strict=True)
            return sum_signs([signs(part, box, inner) for part, inner in parts])
        case ["pairs", list(pairs)]:
            return _paired_signs(term, box, pairs)
        case ["exp", int(scale), inner] if scale > 0:
            return signs(t.minus(t.exp(t.mul(t.number(scale), term)), t.ONE), box, inner)
        case ["split", name, text, below, at, above]:
            (low, high), cut = box[name], rational(text)
            require((low is None or low < cut) and (high is None or cut < high), "a cut is outside")
            found = signs(term, {**box, name: (low, cut)}, below)
            found |= signs(term, {**box, name: (cut, cut)}, at)
            return found | signs(term, {**box, name: (cut, high)}, above)
        case ["slope", name, bool(from_low), at_end, slope]:
            face, inward = slope_from(term, box, name, from_low)
            return sum_signs([signs(term, face, at_end), signs(inward, box, slope)])
        case ["move", name, origin, bool(upward), inner]:
            return signs(*moved(term, box, name, rational(origin), upward), inner)
        case ["cases", test, list(steps)]:
            return _case_signs(term, box, test, steps)
    raise t.Refused("a step is malformed, or does not apply")


def slope_from(term: Term, box: Box, name: str, from_low: bool) -> tuple[Box, Term]:
    """An end of the box, and the derivative away from it. The term is continuous up to the end."""
    end = box[name][0 if from_low else 1]
    require(end is not None, "a slope starts at infinity")
    face = {**box, name: (end, end)}
    for (part, allowed, _), place in itertools.product(t.conditions(term), (box, face)):
        require(evident_signs(*t.settled(part, place)) <= allowed, "a slope may be undefined")
    return face, t.mul(t.ONE if from_low else t.MINUS, t.derivative(term, name))


def moved(term: Term, box: Box, name: str, origin: fmpq, upward: bool) -> tuple[Term, Box]:
    """The symbol now stands for the distance from `origin`."""
    side = 1 if upward else -1
    low, high = [None if end is None else (end - origin) * side for end in box[name]][::side]
    put = {t.symbol(name): t.add(t.number(origin), t.mul(t.number(side), t.symbol(name)))}
    return t.plain(term, put=put)[0], {**box, name: (low, high)}


def log_ratio(ring: Ring, above: Any, below: Any) -> Term:
    """The log of one monomial over another, where each generator is positive."""
    counts = [t.number(a - b) for a, b in zip(above, below)]
    return t.add(*map(t.mul, counts, map(t.log, ring.generators)))


def _paired_signs(term: Term, box: Box, pairs: list[Any]) -> Signs:
    """Take out weight · (one monomial − another), again and again. Logs compare as they do."""
    ring = ring_of(term)
    require(ring.bottom.is_one(), "the term has a denominator")
    require(all(evident_signs(g, box) == POSITIVE for g in ring.generators), "a log is undefined")
    monomials, left, found = ring.top.monoms(), ring.top.coeffs(), []
    for one, other, text, inner in pairs:
        require((weight := rational(text)) > 0, "a weight is not positive")
        left[one] -= weight
        left[other] += weight
        found.append(signs(log_ratio(ring, monomials[one], monomials[other]), box, inner))
    return sum_signs([*found, rational_signs(left)])


def cases(term: Term) -> tuple[Term, dict[int, Term]]:
    """The gap that the first max, min or if tests, and the term for each sign of that gap."""
    choice = next((part for part in t.inside_out(term, leaves=["if"]) if part.op in _TESTS), term)
    require(choice.op in _TESTS, "the term has no cases")
    pair, found = choice.args[:2], {}
    alike = [p for p in t.inside_out(term) if p.op in _TESTS and {*p.args[:2]} == {*pair}]
    for side in (-1, 0, 1):
        put = {}
        for part in alike:  # at a tie, max and min may take either branch
            own = (side if part.op == "if" else side or 1) * (1 if part.args[:2] == pair else -1)
            put[part] = part.args[-2 if own in t.RELATIONS[part.value or _TESTS[part.op]] else -1]
        (found[side],) = t.plain(term, put=put)
    return t.minus(*pair), found


def _case_signs(term: Term, box: Box, test: Step, steps: list[Any]) -> Signs:
    """In each case that can arise, the term is a multiple of the gap, plus a rest."""
    gap, branches = cases(term)
    possible, found = signs(gap, box, test), frozenset[int]()
    for (side, branch), (text, inner) in zip(branches.items(), steps, strict=True):
        if side in possible:
            rest = t.minus(branch, t.mul(t.number(multiple := rational(text)), gap))
            found |= sum_signs([rational_signs([multiple * side]), signs(rest, box, inner)])
    return found
