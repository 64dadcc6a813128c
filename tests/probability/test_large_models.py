import subprocess
import sys

import sympy as sp

from exact import Model

IN_A_SMALL_STACK = """
import os, threading
from fractions import Fraction
from exact import Model

row = "p(s{0} : A | c : C) = 1/2\\np(s{0} : A | not c : C) = 0\\n"
model = Model.parse("p(c : C) = 1/2\\n" + "".join(map(row.format, range(4000))))
found = []
threading.stack_size(256 * 1024)
thread = threading.Thread(target=lambda: found.append(model.p("A")))
thread.start()
thread.join()
assert found == [(1 - Fraction(1, 2**4000)) / 2]
assert threading.stack_size() == 256 * 1024 and "OXIDD_STACK_SIZE" not in os.environ
"""


def test_a_deep_diagram_in_a_thread_with_a_small_stack(monkeypatch):
    monkeypatch.delenv("OXIDD_STACK_SIZE", raising=False)
    subprocess.run([sys.executable, "-c", IN_A_SMALL_STACK], check=True)


def test_a_large_exclusive_group():
    members = [f"s{number} : A" for number in range(24_900)]
    model = Model(dict.fromkeys(members, "1/30000"), exclusive=[members])
    assert model.p("A") == sp.Rational(83, 100)
