"""A plain term as a quotient of polynomials, whose denominator is not 0 where it is defined."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from exact.prover.kernel import terms as t
from exact.prover.kernel.terms import Term, afford, number, require

Quotient = tuple[fmpq_mpoly, fmpq_mpoly]
Monomial = frozenset[tuple[Term, int]]
_LEAVES = ("exp", "log", "max", "min", "if", "sin", "cos")


@functools.lru_cache(maxsize=4096)
def monomials(term: Term) -> dict[Monomial, fmpq]:
    """An exponent multiplied out."""
    found: dict[Monomial, fmpq] = defaultdict(fmpq)
    if term.op == "number":
        found[frozenset()] = term.value
    elif term.op == "add":
        for monomial, by in (pair for arg in term.args for pair in monomials(arg).items()):
            found[monomial] += by
    elif term.op == "mul" and math.prod([len(monomials(arg)) for arg in term.args]) <= 200:
        left, right = monomials(term.args[0]), monomials(t.mul(*term.args[1:]))
        for one, other in ((one, other) for one in left for other in right):
            counts = dict(one) | {leaf: n + dict(one).get(leaf, 0) for leaf, n in other}
            found[frozenset(p for p in counts.items() if p[1])] += left[one] * right[other]
    elif term.op == "power" and 1 < term.args[1].value < 5:
        return monomials(t.mul(*[term.args[0]] * int(term.args[1].value)))
    else:
        leaf, exponent = term.args if term.op == "power" else (term, t.ONE)
        found[frozenset({(leaf, int(exponent.value))})] = fmpq(1)
    return {monomial: by for monomial, by in found.items() if by}


def _lone_log(monomial: Monomial) -> Term | None:
    leaf, count = next(iter(monomial), (t.ONE, 0))
    return leaf.args[0] if len(monomial) == count == 1 and leaf.op == "log" else None


class Ring:
    """In its `generators` x = 2**α and y = 3**α, the term (2/3)**α has `top` x and `bottom` y."""

    def __init__(self, root: Term) -> None:
        self._order: dict[Term, None] = {}
        self._exponents: dict[Monomial, list[fmpq]] = defaultdict(list)
        self._visit(root)
        rank = {term: at for at, term in enumerate(t.inside_out(root))}
        self._units: dict[tuple[Monomial, fmpq], tuple[Term, fmpq]] = {}
        for monomial, uses in self._exponents.items():
            unit = fmpq(1, math.lcm(*[int(by.q) for by in uses]))
            is_shared = max(*map(abs, uses), fmpq(1)) / unit <= 1000  # 2**α is (2**(α/2))**2
            ordered = sorted(monomial, key=lambda pair: rank.get(pair[0], -1))
            factors = [t.power(leaf, number(n)) for leaf, n in ordered]
            for by in uses:
                size = unit if is_shared else abs(by)
                self._units[monomial, by] = t.node("exp", t.mul(number(size), *factors)), size
        leaves = [p for p in self._order if p.op not in ("number", "add", "mul", "power", "exp")]
        self.generators = list(dict.fromkeys(leaves + [g for g, _ in self._units.values()]))
        afford(len(self.generators) ** 2)
        self.context = fmpq_mpoly_ctx.get(("x", max(1, len(self.generators))), "lex")
        self._variables = dict(zip(self.generators, self.context.gens()))
        self.one = self.context.constant(1)
        self._done: dict[Term, Quotient] = {}
        for part in self._order:
            self._done[part] = self._converted(part)
        top, bottom = self._done[root]
        for (monomial, _), (generator, size) in self._units.items():
            if (base := _lone_log(monomial)) and size.p == 1 and size.q <= 1000:
                above, below = self._done[base]  # a root, to some power, is its base
                if below.is_one() and len(above) == 1 and above.total_degree() <= 1:
                    relation = self._variables[generator] ** int(size.q) - above
                    top, bottom = top % relation, bottom % relation
        self.top, self.bottom = _reduced(top, bottom)
        self._done.clear()

    def _visit(self, root: Term) -> None:
        for term in t.inside_out(root, leaves=_LEAVES):
            if term.op == "exp" and term not in self._order:
                for monomial, by in monomials(term.args[0]).items():
                    if base := _lone_log(monomial):
                        self._visit(base)
                        by -= by.floor()
                    if by:
                        self._exponents[monomial].append(by)
            self._order[term] = None

    def _converted(self, term: Term) -> Quotient:
        if term.op == "number":
            return self.one * term.value, self.one
        if term.op in ("add", "mul"):
            parts = [self._done[arg] for arg in term.args]
            return _in_pairs(_added if term.op == "add" else _multiplied, parts)
        if term.op == "power":
            return _raised(self._done[term.args[0]], int(term.args[1].value))
        if term.op != "exp":
            return self._variables[term], self.one
        parts = [(self.one, self.one)]
        for monomial, by in monomials(term.args[0]).items():
            if base := _lone_log(monomial):
                parts.append(_raised(self._done[base], int(by.floor())))
                by -= by.floor()
            if by:
                generator, size = self._units[monomial, by]
                parts.append(_raised((self._variables[generator], self.one), int(by / size)))
        return _in_pairs(_multiplied, parts)

    def term(self, polynomial: fmpq_mpoly) -> Term:
        summands = []
        for degrees, by in polynomial.terms():
            powers = [t.power(g, number(int(n))) for g, n in zip(self.generators, degrees) if n]
            summands.append(t.mul(number(by), *powers))
        return t.add(*summands)

    @functools.cached_property
    def factors(self) -> tuple[int, list[tuple[Term, int]]]:
        """The sign of a rational, and the powers of monic polynomials that it multiplies."""
        found = []
        for whole, side in ((self.top, 1), (self.bottom, -1)):
            is_hard = len(whole) > 5000 or whole.total_degree() > 150
            _, factors = whole.factor_squarefree() if is_hard else whole.factor()
            monic = [(part / part.leading_coefficient(), side * int(n)) for part, n in factors]
            found += sorted(monic, key=lambda pair: (len(pair[0]), list(pair[0].terms())))
        return t.sign(self.top.leading_coefficient()), [(self.term(p), n) for p, n in found]


ring_of = functools.lru_cache(maxsize=512)(Ring)


def _in_pairs(combine: Callable[[Quotient, Quotient], Quotient], parts: list[Quotient]) -> Quotient:
    while len(parts) > 1:
        parts = [*map(combine, parts[::2], parts[1::2]), *parts[len(parts) & ~1 :]]
    return parts[0]


def times(left: fmpq_mpoly, right: fmpq_mpoly) -> fmpq_mpoly:
    """A product, refused beforehand if it could be too long."""
    if (pairs := len(left) * len(right)) > 100:
        dense = math.prod([int(a + b + 1) for a, b in zip(left.degrees(), right.degrees())])
        afford(max(min(pairs // 4, dense), pairs * (int(left.total_degree()) + 25) // 20_000))
    result = left * right
    bits = result.leading_coefficient().height_bits()
    afford(max(len(result), int(result.total_degree()) * 10, bits // 100))
    return result


def _reduced(top: fmpq_mpoly, bottom: fmpq_mpoly) -> Quotient:
    """In lowest terms, with a monic denominator."""
    require(not bottom.is_zero(), "it divides by zero")
    common = bottom if bottom.is_constant() else top.gcd(bottom)
    common *= (bottom / common).leading_coefficient()
    return top / common, bottom / common


def _added(left: Quotient, right: Quotient) -> Quotient:
    (a, b), (c, d) = left, right
    common = b if b == d else b.gcd(d)
    return _reduced(times(a, d / common) + times(c, b / common), times(b, d / common))


def _multiplied(left: Quotient, right: Quotient) -> Quotient:
    (a, d), (c, b) = _reduced(left[0], right[1]), _reduced(right[0], left[1])
    return times(a, c), times(b, d)


def _raised(base: Quotient, exponent: int) -> Quotient:
    top, bottom = base if exponent >= 0 else _reduced(base[1], base[0])
    result = top**0, bottom**0
    for bit in f"{abs(exponent):b}":
        for above, below in (result, (top, bottom))[: 1 + int(bit)]:  # square, and multiply
            result = times(result[0], above), times(result[1], below)
    return result
