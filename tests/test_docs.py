import re
import tomllib

import pytest
from exact.proofs.reporting import script_names
from manual import BLOCK, PAGES, ROOT, replayed

import exact
from exact.budget import DEFAULTS


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_examples_and_links(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, scope = path.read_text(encoding="utf-8"), {}
    for file, language, body in BLOCK.findall(text):
        assert replayed(file, language, body, scope) == body
    for target in re.findall(r"\]\(([\w/]+\.\w+)", text):
        assert (path.parent / target).exists()


def test_the_reference_pages_are_complete():
    assert [name for name in exact.__all__ if f"`{name}" not in page("api.md")] == []
    assert all(getattr(exact, name) for name in exact.__all__)
    assert set(re.findall(r"`((?:cdll|qgl)_\w+)`", page("claims.md"))) == set(script_names())
    assert all(f"| `{name}` | {value:,} |" in page("limits.md") for name, value in DEFAULTS.items())


def test_every_package_is_shipped():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    folders = {path.parent.relative_to(ROOT) for path in (ROOT / "exact").rglob("*.py")}
    assert {".".join(folder.parts) for folder in folders} <= {
        *settings["tool"]["setuptools"]["packages"]
    }
