"""Runs the notebooks under docs/, and has KaTeX set all their mathematics.

pip install nbclient ipykernel && npm install --prefix DIR katex
NODE_PATH=DIR/node_modules python tests/notebooks.py
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from traitlets.config import Config

KATEX = """
for (const source of JSON.parse(require("fs").readFileSync(0, "utf8")))
    require("katex").renderToString(source, {displayMode: true, strict: "ignore"});
"""


def formulas(cell):
    if cell.cell_type == "markdown":
        yield from re.findall(r"\$([^$]+)\$", cell.source)
    for output in cell.get("outputs", ()):
        assert output.get("name") != "stderr", output.text
        if source := output.get("data", {}).get("text/latex"):
            yield source.strip("$")


# The kernel is the first `python` on the path.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
paths = sorted((Path(__file__).parents[1] / "docs").glob("*.ipynb"))
assert paths
for path in paths:
    with tempfile.TemporaryDirectory() as folder:
        sockets = Config({"KernelManager": {"transport": "ipc", "ip": f"{folder}/kernel"}})
        notebook = NotebookClient(nbformat.read(path, 4), timeout=120, config=sockets).execute()
    sources = [source for cell in notebook.cells for source in formulas(cell)]
    assert any(r"\displaystyle" in source for source in sources)
    subprocess.run(["node", "-e", KATEX], input=json.dumps(sources), text=True, check=True)
    print(f"{path.name}: ran, and KaTeX set its {len(sources)} formulas")
