"""Every example that `help()` shows is run, and every public name has one."""

import ast
import contextlib
import doctest
import inspect
import io

import pytest
from manual import ROOT, run_python

import exact


def docstrings():
    for path in sorted((ROOT / "exact").rglob("*.py")):
        source = path.read_text(encoding="utf-8")
        for node in ast.walk(ast.parse(source)) if ">>>" in source else ():
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                if ">>>" in (text := ast.get_docstring(node) or ""):
                    name = f"{path.parent.name}/{path.stem}.{getattr(node, 'name', '')}"
                    yield pytest.param(text, id=name)


@pytest.mark.parametrize("text", list(docstrings()))
def test_an_example_gives_what_it_shows(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scope = {}
    exec("from exact import *\nimport sympy as sp", scope)
    for example in doctest.DocTestParser().get_examples(text):
        if example.options.get(doctest.SKIP):
            continue
        with contextlib.redirect_stdout(io.StringIO()) as output:
            run_python(example.source, scope)
        assert output.getvalue() == example.want.replace("<BLANKLINE>", ""), example.source


def test_every_public_name_has_an_example():
    lacking = {
        name
        for module in (exact, exact.floats)
        for name in module.__all__
        if ">>>" not in (inspect.getdoc(getattr(module, name)) or "")
    }
    assert not lacking
