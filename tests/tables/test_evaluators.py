"""Each evaluator against an oracle that works cell by cell."""

import math
import operator
import random
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, ctx, fmpq
from oracles import tables as oracle

from exact import ExactError, Table, digits
from exact.numbers.residue import meant
from exact.tables.cells import Unsure
from exact.tables.distribution import values_of
from exact.tables.evaluators import coded, planner
from exact.tables.evaluators.bounded_floats import LIBRARY, BoundedFloats
from exact.tables.sieve import may_have_residue

POOLS = [
    ["0", "1"],
    ["0", "1", "2", "1/3", "0.7"],
    ["0.25", "0.3", "0.123456789012", "5"],
    ["1", "1.000000001", "0.999999999999"],  # which cancel
    ["1e-200", "1e-150", "1", "0"],  # which underflow
    ["-1", "-0.3", "2", "0.3"],
]
EXPONENTS = ["0", "1", "2", "4.7", "0.5", "-1", "60", "1000.5"]


def rational(text):
    return fmpq(*Fraction(text).as_integer_ratio())


def expression(draw, depth):
    """The same random expression as a table, and for the oracle."""
    if not depth:
        names, pool = draw.sample(list(oracle.AXES), draw.choice([1, 2, 2, 3])), draw.choice(POOLS)
        texts = oracle.Cells(names, lambda at: draw.choice(pool))
        form = draw.choice([str, lambda text: float(Fraction(text))])
        axes = {name: oracle.AXES[name] for name in names}
        return Table(lambda *at: form(texts(dict(zip(names, at)))), **axes), texts.mapped(rational)
    table, cells = expression(draw, depth - 1)
    name = draw.choice(cells.axes) if cells.axes else None
    match draw.choice("*****++-/^^elnnnssmag" if name else "*+-e"):
        case "^":
            exponent = draw.choice(EXPONENTS)
            return table ** float(exponent), cells.mapped(
                lambda x: oracle.power(x, rational(exponent))
            )
        case "e":
            return table.exp(), cells.mapped(oracle.exp)
        case "l":
            return table.log(), cells.mapped(oracle.log)
        case "n":
            return table.normalised(name), cells.normalised(name)
        case "s":
            return table.sum(name), cells.folded(oracle.plus, name)
        case "g":
            return table.grouped(lambda value: value % 2, name, odd=...).sum("odd"), cells.folded(
                oracle.plus, name
            )
        case "m":
            return table.max(name), cells.folded(oracle.greater, name)
        case "a":
            return table.at(**{name: 1}), oracle.Cells(
                set(cells.axes) - {name}, lambda at: cells({**at, name: 1})
            )
        case sign:
            other, theirs = expression(draw, draw.randrange(depth))
            ours = {"*": operator.mul, "+": operator.add, "-": operator.sub, "/": operator.truediv}[
                sign
            ]
            if sign in "-/":
                theirs = theirs.mapped(operator.neg if sign == "-" else oracle.inverse)
            return ours(table, other), cells.paired(
                oracle.times if sign in "*/" else oracle.plus, theirs
            )


def cases(seed, count):
    draw = random.Random(seed)
    while count:
        try:
            with ctx.workprec(4000):
                table, cells = expression(draw, draw.randint(1, 5))
            sizes = [
                abs(x) for x in cells.cells.values() if not isinstance(x, float) and oracle.sign(x)
            ]
        except (oracle.Undefined, oracle.TooClose):
            continue
        if all(arb(x).rel_accuracy_bits() > 50 and abs(arb(x).log()) < 10**9 for x in sizes):
            count -= 1
            keys = np.ndindex(*map(len, table.axes.values()))
            yield table, [cells(dict(zip(table.axes, key))) for key in keys]


@pytest.fixture(params=["as is", "as if large"])
def size(request, monkeypatch):
    """Small tables take the paths of large ones too: factors, limbs and halves."""
    if request.param == "as if large":
        monkeypatch.setattr(planner, "_SMALL", 0)
        monkeypatch.setattr(coded, "_MANY_PRODUCTS", 0)
        monkeypatch.setattr(coded, "_CHUNK", 8)


@pytest.mark.parametrize("seed", range(4))
def test_the_error_bound_holds(seed, size):
    vouched = 0
    for table, expected in cases(seed, 150):
        try:
            with np.errstate(all="ignore"):
                found = planner.evaluated(values_of(table).node, BoundedFloats())
        except Unsure:
            continue
        vouched += 1
        with ctx.workprec(4000):
            for cell, true in zip(found.laid(list(table.axes)).ravel().tolist(), expected):
                if isinstance(true, float):
                    assert cell == true
                else:
                    allowed = abs(arb(cell)) * arb(found.relative).expm1() + found.absolute
                    assert not abs(true - arb(cell)) > allowed
    assert vouched > 75


@pytest.mark.parametrize("seed", range(10, 13))
def test_digits_and_exact_cells_are_right(seed, size):
    for number, (table, expected) in enumerate(cases(seed, 60)):
        count = (8, 30)[number % 2]
        found = table.digits(count)
        found = list(found.values()) if table.axes else [found]
        first = table[(0,) * len(table.axes) if len(table.axes) != 1 else 0]
        if not isinstance(expected[0], float):
            found, expected = [*found, digits(first, count)], [*expected, expected[0]]
        with ctx.workprec(4000):
            for cell, true in zip(found, expected, strict=True):
                if isinstance(true, float) or not oracle.sign(true):
                    assert cell == (true if isinstance(true, float) else 0)
                else:
                    assert abs(arb(str(cell)) - true) < arb(10) ** (cell.adjusted() + 1 - count)


@pytest.mark.parametrize(
    ("ours", "theirs", "low", "high"),
    [
        (np.exp, arb.exp, -650, 650),
        (np.exp, arb.exp, -1, 1),
        (np.log, arb.log, 0, 2),
        (np.log, arb.log, 0, 1e200),
        (lambda x: np.power(x, 4.7), lambda x: x ** arb(4.7), 0, 1),
        (lambda x: np.power(np.full(len(x), 0.37), x), lambda x: arb(0.37) ** x, 0, 600),
    ],
)
def test_numpy_is_as_accurate_as_the_bound_assumes(ours, theirs, low, high):
    points = np.random.default_rng(0).uniform(low, high, 3000)
    with ctx.workprec(200):
        for point, value in zip(points.tolist(), ours(points).tolist()):
            assert abs(theirs(arb(point)) - value) < 4 * math.ulp(value) <= LIBRARY * abs(value)


def test_the_sieve_for_residue_misses_nothing():
    draw = random.Random(0)
    near = [
        draw.randint(1, 10**k) / draw.randint(1, 10**4) for k in (0, 2, 4, 7) for _ in range(1500)
    ]
    near += [round(draw.random(), draw.randint(1, 8)) for _ in range(2000)]
    floats = [
        side * (x + draw.randint(-4, 4) * 1e-16 * max(x, 1)) for x in near for side in (1, -1)
    ]
    floats += [draw.random() * 10.0 ** draw.randint(-20, 20) for _ in range(2000)]
    changed = np.array([meant(x) != Fraction(repr(x)) for x in floats])
    doubtful = may_have_residue(np.array(floats))
    assert changed.sum() > 5000 and doubtful[changed].all()
    assert not may_have_residue(np.array([draw.random() for _ in range(2000)])).any()


@pytest.mark.parametrize(
    ("make", "named"),
    [
        (lambda t: 1 / t, "w='b' is a division by zero"),
        (lambda t: t**-1, "w='b' is 0 to a negative power"),
        (lambda t: (t - 1).log(), "w='b' is the logarithm of a negative"),
        (lambda t: (t - 1) ** 0.5, "w='b' is a power of a negative"),
        (lambda t: t.log() - t.log(), "w='b' is ∞ − ∞"),
        (lambda t: (t - 1).normalised("w"), "w='b' is a negative weight: -1"),
        (lambda t: (-t.log()).exp().normalised("w"), "infinite"),
    ],
)
def test_an_undefined_cell_is_named_by_every_route(make, named):
    for ask in (lambda t: t.digits(5), lambda t: t.digits(40), lambda t: t["b"], repr):
        with pytest.raises(ExactError) as caught:
            ask(make(Table([2, 0], w="a b".split())))
        assert named in str(caught.value)
