import io
import math
import pickle
import sys
import threading
import time
from decimal import MIN_ETINY, Decimal
from fractions import Fraction

import pytest
import sympy as sp
from flint import ctx
from oracles.rsa import normalise

from exact import RSA, LazyNumber, Model, Table, digits, progress, prove, substitute
from exact.errors import LimitError
from exact.tables.evaluators import arithmetic

R = sp.Rational
ROWS = [[1, 1, 0], [0, 1, 1], [0, 0, 1]]


def iterated(alpha, depth):
    table = Table(ROWS, u=range(3), w=range(3)).normalised("w")
    for _ in range(depth):
        table = (table**alpha).normalised("u").normalised("w")
    return table.at(u=1).distribution()


def in_fractions(alpha, depth):
    rows = [normalise(dict(enumerate(row))) for row in ROWS]
    for _ in range(depth):
        columns = [normalise({u: rows[u][w] ** alpha for u in range(3)}) for w in range(3)]
        rows = [normalise({w: columns[w][u] for w in range(3)}) for u in range(3)]
    return rows[1]


def test_a_value_is_plain_while_it_is_short_and_lazy_beyond():
    kinds = []
    for depth in (2, 5, 7, 8):
        value, expected = iterated(2, depth)[2], in_fractions(2, depth)[2]
        kinds.append(isinstance(value, LazyNumber))
        assert kinds[-1] == (expected.denominator > 10**3000) != isinstance(value, sp.Rational)
        assert (value.p, value.q) == expected.as_integer_ratio()
        assert value == expected == value and R(expected) == value
    assert kinds == [False, False, True, True]


def test_a_lazy_number_does_arithmetic_and_compares():
    heard, expected = iterated(2, 8), in_fractions(2, 8)
    high, low, x = heard[1], heard[2], sp.Symbol("x")
    assert heard[0] is sp.S.Zero
    assert (
        sum(heard.values()) == 1 and 1 - high == low != high and -low < 0 < low < R(1, 2) < high < 1
    )
    assert 2 * low / high == 2 * expected[2] / expected[1] and abs(-low) ** 2 == expected[2] ** 2
    assert low != expected[2] + Fraction(1, 10**9000) and low < expected[2] + Fraction(1, 10**9000)
    assert float(low) == pytest.approx(float(expected[2]), rel=1e-15) and f"{high:.3f}" == "1.000"
    assert sp.log(low).evalf(10) == pytest.approx(math.log(expected[2]))
    assert substitute(x * low + 1, {x: 2}) == 2 * expected[2] + 1 and "e-" in str(x * low)
    assert sp.Max(low, high) == high == max(heard.values()) and math.floor(high) == 0
    assert pickle.loads(pickle.dumps(low)) == low and prove((low, "<", high))
    assert low.doit() == R(expected[2]) and type(low.doit()) is sp.Rational


def test_far_below_the_smallest_float():
    # The weights are 1 and 2**-α, so the logarithm of the second share is known.
    def share(alpha):
        return (Table([1, 0.5], w="a b".split()) ** alpha).distribution()

    tiny = share(10**6)
    assert tiny.digits(20)["b"] == pytest.approx(
        Decimal(2) ** -(10**6), rel=Decimal("1e-19"), abs=0
    )
    assert "1.0e-301030" in repr(tiny)
    beyond = share(10**20)
    assert beyond.digits()["b"] == digits(beyond["b"]) == Decimal((0, (1,), MIN_ETINY))
    assert "< 1e-" in repr(beyond) and "< 1e-" in repr(beyond["b"]) and beyond["b"] > 0
    with pytest.raises(LimitError):
        beyond["b"].p  # noqa: B018


def test_printing_works_out_no_long_fraction(monkeypatch):
    heights, kept = [], arithmetic.Arithmetic.kept

    def spying(self, cell):
        heights.append(cell.height_bits())
        return kept(self, cell)

    monkeypatch.setattr(arithmetic.Arithmetic, "kept", spying)
    assert "1.0000" in repr(iterated(2, 100))
    assert max(heights) < 40_000


def test_sizes_that_papers_use():
    scale = RSA(range(3), {u: dict(enumerate(row)) for u, row in enumerate(ROWS)}, alpha=2)
    assert scale.listener(1, depth=10).digits(12) == iterated(2, 10).digits(12)
    assert scale.listener(1, depth=300).modes() == (1,)
    assert scale.listener(1, depth=60).to_csv().splitlines()[2] == "1,,1.00000000000000"


def test_a_long_fraction_prints_after_arithmetic():
    value = 1 - Model({"s : A": "1/3^9100"}).p("A")
    assert str(value) == "<1.00000000000, a fraction of about 4,342 digits>"
    assert (value.p, value.q) == (3**9100 - 1, 3**9100)


def test_roots_of_high_degree_do_not_reach_sympy():
    value = RSA([0, 1], {"a": [0, 1], "b": [1]}, alpha=1.23).listener("a", depth=2)[1]
    assert str(digits(value, 6)) == "0.123568" and 0 < value < 1 - value


def test_an_interrupt_leaves_a_table_whole(monkeypatch):
    heard, times = iterated(2, 4), arithmetic.Arithmetic.times
    for stop in range(0, 40, 3):
        calls = iter(range(stop))

        def interrupted(*arguments):
            if next(calls, None) is None:
                raise KeyboardInterrupt
            return times(*arguments)

        heard = iterated(2, 4)
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(arithmetic.Arithmetic, "times", interrupted)
            heard[1]
        assert dict(heard) == in_fractions(2, 4)


def test_long_work_on_a_terminal_shows_progress(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    def slow(w):
        deadline = time.monotonic() + 20
        while w and "Ctrl-C" not in sys.stderr.getvalue() and time.monotonic() < deadline:
            time.sleep(0.01)
        return 1

    monkeypatch.setattr(sys, "stderr", Terminal())
    monkeypatch.setattr(progress, "_PATIENCE", 0.05)
    monkeypatch.setenv("TERM", "xterm")
    Table(slow, w=[0, 1])
    assert "of 2 cells; Ctrl-C stops it" in sys.stderr.getvalue()


def test_threads_do_not_share_a_precision():
    before, found, interval = ctx.prec, {}, sys.getswitchinterval()

    def ask(count):
        found[count] = {digits(sp.exp(R(1, 3)) + sp.log(7), count) for _ in range(300)}

    threads = [threading.Thread(target=ask, args=(count,)) for count in (5, 60, 300)]
    sys.setswitchinterval(1e-6)
    try:
        [thread.start() for thread in threads]
        [thread.join() for thread in threads]
    finally:
        sys.setswitchinterval(interval)
    assert ctx.prec == before
    assert found == {
        n: {Decimal(str((sp.exp(R(1, 3)) + sp.log(7)).evalf(n)))} for n in (5, 60, 300)
    }


def test_logarithms_of_cells_that_are_very_near_0_or_1():
    tiny = (Table([1, 0.5], w=[0, 1]) ** 10**20).distribution()[1]
    assert float(-2 * sp.log(tiny)) == pytest.approx(2e20 * math.log(2)) and "<" in f"{tiny:.3e}"
    near = Table([1, "1/10^9000"], w=[0, 1]).normalised()
    assert near.log().digits(4)[0] == Decimal("-1e-9000")
    nearer = (Table([1, 0.5], w=[0, 1]) ** 10**9).normalised()
    assert "≈ 0" in repr(nearer.log()) and "≈ 0" in repr(1 - nearer[0])
    assert digits((Table([3, 1, "1e-200"], w=range(3)).normalised() ** 4.7 + 2)[2], 5) == 2


def test_which_weights_are_zero_is_told_without_balls(monkeypatch):
    monkeypatch.setattr(arithmetic.BallArithmetic, "read", None)
    heard = iterated(10**6, 3)  # far below the smallest float, and far too long to write out
    assert heard[0] is sp.S.Zero and all(isinstance(heard[w], LazyNumber) for w in (1, 2))
