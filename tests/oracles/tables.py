"""Tables as dicts, cell by cell, in flint: fractions where they serve, or narrow balls."""

import itertools
import math

from flint import arb, fmpq

AXES = {"u": range(3), "w": range(4), "z": range(2)}


class Undefined(Exception):
    pass


class TooClose(Exception):
    """A ball holds 0, so the oracle does not know."""


def sign(x):
    if isinstance(x, arb) and x.contains(0) and not x.is_zero():
        raise TooClose
    return 1 if x > 0 else -1 if x < 0 else 0


def plus(x, y):
    if infinite := {one for one in (x, y) if isinstance(one, float)}:
        if len(infinite) > 1:
            raise Undefined
        return infinite.pop()
    return x + y


def times(x, y):
    if isinstance(x, float) or isinstance(y, float):
        return side * math.inf if (side := sign(x) * sign(y)) else fmpq(0)
    return x * y


def inverse(x):
    if not sign(x):
        raise Undefined
    return fmpq(0) if isinstance(x, float) else 1 / x


def power(x, y):
    if isinstance(x, float) or (not sign(x) and y < 0) or (sign(x) < 0 and y.q != 1):
        raise Undefined
    if not sign(x):
        return fmpq(0)
    return (arb(x) if abs(y) > 9 else x) ** int(y.p) if y.q == 1 else arb(x) ** arb(y)


def exp(x):
    return (x if x > 0 else fmpq(0)) if isinstance(x, float) else arb(x).exp()


def log(x):
    if sign(x) < 0:
        raise Undefined
    return -math.inf if not sign(x) else x if isinstance(x, float) else arb(x).log()


def greater(x, y):
    if (
        isinstance(x, arb) != isinstance(y, arb)
        and not isinstance(x, float)
        and not isinstance(y, float)
    ):
        x, y = arb(x), arb(y)
    if isinstance(x, float) or isinstance(y, float):
        return x if x == math.inf or y == -math.inf else y
    return x.max(y) if isinstance(x, arb) else max(x, y)


class Cells:
    def __init__(self, axes, cell):
        self.axes = sorted(axes)
        keys = itertools.product(*(AXES[name] for name in self.axes))
        self.cells = {key: cell(dict(zip(self.axes, key))) for key in keys}

    def __call__(self, at):
        return self.cells[tuple(at[name] for name in self.axes)]

    def mapped(self, function):
        return Cells(self.axes, lambda at: function(self(at)))

    def paired(self, function, other):
        return Cells({*self.axes, *other.axes}, lambda at: function(self(at), other(at)))

    def folded(self, function, name):
        def cell(at):
            first, *rest = (self({**at, name: value}) for value in AXES[name])
            for one in rest:
                first = function(first, one)
            return first

        return Cells(set(self.axes) - {name}, cell)

    def normalised(self, name):
        if any(isinstance(x, float) or sign(x) < 0 for x in self.cells.values()):
            raise Undefined
        return self.paired(
            lambda x, whole: x / whole if sign(whole) else x, self.folded(plus, name)
        )
