"""Runs one case in a fresh process, and reports its time, its answer and its peak memory."""

import importlib
import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent))


class Measure(NamedTuple):
    seconds: float
    answer: object
    megabytes: float
    loading: float


def measure(case, *arguments, repeats=3):
    """The best of a few runs. A case is a generator: imports and inputs, yield, work, yield.

    With a third yield, the first stretch of work is loading, and is timed apart.
    """
    runs = []
    while len(runs) < repeats and sum(run.seconds for run in runs) < 10:
        command = [sys.executable, __file__, case, json.dumps(arguments)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(f"{case}{arguments} failed:\n{done.stderr[-2000:]}")
        runs.append(Measure(*json.loads(done.stdout.splitlines()[-1])))
    return min(runs, key=lambda run: run.seconds + run.loading)


def _run(case, arguments):
    module, name = case.split(".")
    laps, answer = [], None
    for answer in getattr(importlib.import_module(module), name)(*arguments):  # noqa: B007
        laps.append(time.perf_counter())
    seconds = laps[-1] - laps[-2]
    if isinstance(answer, dict):  # a case that runs another program reports that program's time
        seconds, answer = answer["seconds"], answer["answer"]
    peak = max(
        resource.getrusage(who).ru_maxrss
        for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    print(
        json.dumps(
            [seconds, answer() if callable(answer) else answer, peak / 1024, laps[-2] - laps[0]]
        )
    )


if __name__ == "__main__":
    _run(sys.argv[1], json.loads(sys.argv[2]))
