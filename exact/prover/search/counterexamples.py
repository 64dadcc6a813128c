"""Trying a claim at single points. This can refute it, and never prove it."""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping
from contextlib import suppress

from flint import fmpq

from exact.prover.boxes import Box, Span
from exact.prover.kernel import terms as t
from exact.prover.kernel.checker import Claim, Fact, Region, goals_of
from exact.prover.kernel.enclosures import balls
from exact.prover.kernel.polynomials import ring_of
from exact.prover.kernel.rules import Step, cases, signs
from exact.prover.kernel.terms import Goal, Refused, Term

Point = dict[str, Term]  # of constants, which are nearly always rational
_EXACT_STEPS: list[Step] = [["ball", 128], ["ball", 2048], ["zero"], ["ball", 16384]]


def constant_step(term: Term, allowed: t.Signs, depth: int = 30) -> Step | None:
    """A step that puts the sign of a constant among those allowed."""
    for step in [["evident"]] if term.op == "number" else _EXACT_STEPS:
        with suppress(Refused):
            if len(found := signs(term, {}, step)) == 1:
                return step if found <= allowed else None
    return _by_constant_cases(term, allowed, depth) if depth else None


def _by_constant_cases(term: Term, allowed: t.Signs, depth: int) -> Step | None:
    try:
        gap, branches = cases(term)
    except Refused:
        return None
    for side, branch in branches.items():
        if test := constant_step(gap, frozenset({side}), depth - 1):
            inner = constant_step(branch, allowed, depth - 1)
            return inner and [
                "cases",
                test,
                [["0", inner if s == side else ["any"]] for s in branches],
            ]
    return None


def sign_at(term: Term, point: Mapping[str, Term]) -> int | None:
    """The sign at a point; None if it cannot be told, as is usual where it is undefined."""
    with suppress(Refused):
        if all(value.op == "number" for value in point.values()):
            box = {name: (value.value, value.value) for name, value in point.items()}
            height = max((value.value.height_bits() for value in point.values()), default=0)
            for bits in (128, min(1024 + 4 * height, 2**15)):
                if side := t.sign(ball := balls([term], box, bits)[0].whole):
                    return side
            if not ball.is_finite() or (height > 12 and ball.rad() > 2**-100):
                return None
        (constant,) = t.plain(term, put={t.symbol(name): value for name, value in point.items()})
        if constant_step(constant, t.NULL):
            return 0
        return t.sign(balls([constant], {}, 1024)[0].whole) or None
    return None


def centre(box: Box) -> Point:
    return {name: t.number(span.middle()) for name, span in box.items()}


def samples(box: Box, count: int, pace: int = 20) -> Iterator[Point]:
    """The centre, and then seeded points that go further and further toward the ends."""
    yield centre(box)
    draw = random.Random(0)
    for number in range(count):
        yield {name: t.number(_drawn(span, draw, 3 + number // pace)) for name, span in box.items()}


def _drawn(span: Span, draw: random.Random, depth: int) -> fmpq:
    leaning = draw.choice((0.05, 0.5, 0.95))
    for _ in range(draw.randint(0, min(depth, 40))):
        middle = span.middle()
        span = Span(span.low, middle) if draw.random() < leaning else Span(middle, span.high)
    return span.middle()


def exact_roots(factor: Term) -> Iterator[Point]:
    """The points where a linear or quadratic polynomial in one symbol is zero."""
    ring = ring_of(factor)
    if [generator.op for generator in ring.generators] != ["symbol"] or ring.top.total_degree() > 2:
        return
    name = ring.generators[0].value
    c, b, a = (ring.top.to_dict().get((degree,), fmpq(0)) for degree in range(3))
    if not a and b:
        yield {name: t.number(-c / b)}
    elif a and (square := b * b - 4 * a * c) >= 0:
        root = t.power(t.number(square), t.number(fmpq(1, 2))) if square else t.ZERO
        for side in (1, -1):
            yield {name: t.add(t.number(-b / (2 * a)), t.mul(t.number(side / (2 * a)), root))}


def refutation(claim: Claim, box: Box, point: Point) -> Fact | None:
    """The fact that the claim is defined and false at a point, if the point is in the box."""
    for name, span in box.items():
        for end, inward in zip(span, (1, -1)):
            side = frozenset({0 if span.is_point else inward})
            if end is not None and not constant_step(t.minus(point[name], t.number(end)), side):
                return None
    place = {name: (at.value, at.value) for name, at in point.items() if at.op == "number"}
    roots = {t.symbol(name): at for name, at in point.items() if name not in place}
    own = tuple((_with(roots, a), relation, _with(roots, b)) for a, relation, b in claim)
    if any(relation not in t.RELATIONS and b in roots for _, relation, b in claim):
        return None  # a trend needs its symbol
    main, needed = ([(t.settled(a, place)[0], ok) for a, ok, _ in goals] for goals in goals_of(own))
    against = [constant_step(term, t.ANY - allowed) for term, allowed in main]
    steps = [constant_step(*goal) for goal in needed]
    if not (any(against) and all(steps)):
        return None
    region: Region = {name: [span] for name, span in place.items()}
    return Fact(own, "false", region, [[step or ["any"] for step in against] + steps])


def _with(roots: Mapping[Term, Term], side: Term) -> Term:
    """A region has rational ends, so an irrational value goes into the claim itself."""
    new = dict(roots)
    for term in t.inside_out(side) if roots else ():
        new.setdefault(term, t.node(term.op, *[new[arg] for arg in term.args], value=term.value))
    return new.get(side, side)


def fails_at(main: list[Goal], point: Point) -> bool:
    return any(sign_at(goal.term, point) not in (None, *goal.allowed) for goal in main)
