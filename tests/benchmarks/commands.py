"""Each command on a small input, from the start of its process to the end."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FILES = {
    "m.ttr": "kim : Ind\np(s : smile(kim)) = .5",
    "h.history": "p(s : Apple) = .5",
    "m.csv": "utterance,1,2\nsome,1,1\nall,0,1",
    "d.csv": "world,utterance\n2,all\n2,all\n2,all\n2,some",
}
COMMANDS = [
    ["--help"],
    ["parse", "a boy smiles"],
    ["p", "Kim smiles", "m.ttr"],
    ["entails", "--wide", "every boy smiles", "Kim is a boy", "Kim smiles"],
    ["count", "Apple", "h.history"],
    ["rsa", "--model", "m.csv"],
    ["rsa"],
    ["claim", "x * x >= 0"],
    ["fit", "speaker", "m.csv", "d.csv"],
]


def seconds(arguments, folder):
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    start = time.perf_counter()
    command = [sys.executable, "-m", "exact", *arguments]
    subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    return time.perf_counter() - start


if __name__ == "__main__":
    print("| command | time |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, text in FILES.items():
            (Path(folder) / name).write_text(text)
        for arguments in COMMANDS:
            best = min(seconds(arguments, folder) for _ in range(5))
            print(f"| `exact {' '.join(a for a in arguments if ' ' not in a)}` | {best:.2f} s |")
