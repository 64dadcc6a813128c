"""The examples in the README and under docs/, and how to run each kind."""

import contextlib
import io
import re
import shlex
from pathlib import Path

from exact import ExactError
from exact.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n)?```(\w+)\n(.*?)```", re.DOTALL)


def run_python(source, scope):
    try:
        exec(compile(source + "\n", "<manual>", "single"), scope)
    except ExactError as error:
        print(f"{type(error).__name__}: {error}")


def replayed(file, language, body, scope):
    """Run a block in the current folder, and return it with the output that it gives now."""
    if file:
        Path(file).write_text(body, encoding="utf-8")
    elif language == "python":
        exec(body, scope)
    if language not in ("pycon", "console"):
        return body
    output = io.StringIO()
    with contextlib.redirect_stdout(output):
        for entry in re.findall(r"^(?:>>>|\$) .*\n(?:\.\.\. .*\n)*", body, re.MULTILINE):
            print(entry, end="")
            if language == "console":
                assert main(shlex.split(entry)[2:]) == 0
            else:
                run_python(re.sub(r"^.{4}", "", entry, flags=re.MULTILINE), scope)
    return output.getvalue()
