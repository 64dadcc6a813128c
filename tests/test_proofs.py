import subprocess
import sys
from pathlib import Path

import pytest
import sympy as sp
from exact.proofs import reporting
from exact.proofs.reporting import run_scripts, script_names


@pytest.mark.parametrize("name", script_names())
def test_each_verdict_is_the_expected_one(name):
    findings = run_scripts([name])
    assert findings
    assert [found for found in findings if not found.is_as_expected] == []


def test_a_script_runs_alone():
    script = Path(__file__).parents[1] / "proofs" / "cdll_c01_disjunction.py"
    done = subprocess.run([sys.executable, script], capture_output=True, check=True)
    assert b"553/500" in done.stdout


@pytest.mark.parametrize(
    ("stated", "is_right"), [("1.585", True), ("1.59", True), ("1.584", False), ("1.586", False)]
)
def test_a_threshold_is_checked_from_both_sides(monkeypatch, stated, is_right):
    alpha, outcomes = sp.Symbol("alpha", positive=True), []
    monkeypatch.setattr(reporting, "note", lambda *_: None)
    monkeypatch.setattr(
        reporting,
        "report",
        lambda _, verdict, expected="proved": outcomes.append(verdict.status == expected),
    )
    reporting.holds_above("", (2**alpha, ">", 3), alpha, stated)  # log2(3) is 1.58496...
    assert outcomes and all(outcomes) == is_right
