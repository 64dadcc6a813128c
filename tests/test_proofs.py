import subprocess
import sys
from pathlib import Path

import pytest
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
