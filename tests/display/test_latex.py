"""LaTeX for any name. KaTeX and MathJax are tried where node finds them, as through NODE_PATH."""

import json
import random
import shutil
import subprocess

import pytest
import sympy as sp

from exact import Distribution, latex, term

RANGES = [(0, 0x500), (0x900, 0x980), (0x1E00, 0x2B00), (0x4E00, 0x4E10), (0x1D6A0, 0x1D6B0)]
CHARACTERS = [chr(code) for bounds in RANGES for code in range(*bounds)] + ["😀", "\ud800"]
RENDERERS = {
    "katex": """
        const katex = require("katex");
        console.warn = () => {};
        const render = (source) => katex.renderToString(source, {strict: false});
    """,
    "mathjax-full": """
        const from = (path) => require("mathjax-full/js/" + path + ".js");
        from("handlers/html").RegisterHTMLHandler(from("adaptors/liteAdaptor").liteAdaptor());
        from("input/tex/ams/AmsConfiguration");
        const formatError = (jax, error) => { throw error; };
        const InputJax = new (from("input/tex").TeX)({packages: ["base", "ams"], formatError});
        const page = from("mathjax").mathjax.document("", {InputJax});
        const render = (source) => page.convert(source, {end: 20});
    """,
}
RENDER_ALL = """
    for (const source of JSON.parse(require("fs").readFileSync(0, "utf8"))) {
        try { render(source); } catch (error) { console.log(source, error.message); }
    }
"""


def specimens():
    draw = random.Random(0)
    names = ["⟦a⟧", "", " ", "lexical", "x_hat", "a__b", "a^b", "[x]", "*", "a'", "\\end{array}"]
    names += ["".join(draw.choices("\\{}[]$&#^_%~'\"` a1é⟦", k=4)) for _ in range(40)]
    for name in names:
        symbol, quoted = sp.Symbol(name), json.dumps(name or "x")
        yield symbol**2 / (1 + symbol)
        yield term(f"[{quoted} : A_{{{quoted}}}_{{b}}′′, c : B′]")
        yield Distribution([name, "other"])
    for start in range(0, len(CHARACTERS), 40):
        yield term(json.dumps("a".join(CHARACTERS[start : start + 40])))


@pytest.mark.parametrize("package", RENDERERS)
def test_browsers_set_any_name(package):
    def node(script, text=""):
        return subprocess.run(["node", "-e", script], input=text, capture_output=True, text=True)

    if not shutil.which("node") or node(f"require.resolve('{package}')").returncode:
        pytest.skip(f"needs node and {package}")
    sources = {latex(one, any_script=kept) for one in specimens() for kept in (False, True)}
    done = node(RENDERERS[package] + RENDER_ALL, json.dumps([r"\nonsense", *sources]))
    assert done.returncode == 0, done.stderr
    assert [line.split()[0] for line in done.stdout.splitlines()] == [r"\nonsense"], done.stdout


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_pdflatex_sets_any_name(tmp_path):
    body = "\n".join(f"\\[ {latex(specimen)} \\]\n" for specimen in specimens())
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    (tmp_path / "page.tex").write_text(f"{preamble}\n{body}\n\\end{{document}}", encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-draftmode", "page.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout[-1500:]
    assert b"Missing character" not in (tmp_path / "page.log").read_bytes()


@pytest.mark.parametrize(
    "name", ["lexical", "that", "radar", "crowbar", "subnorm", "pragmatic", "xprime", "Alpha"]
)
def test_a_symbol_keeps_its_name(name):
    assert latex(sp.Symbol(name)) == name
    assert latex(sp.Symbol(f"p_{name}")) == f"p_{{{name}}}"


def test_greek_names_and_subscripts():
    found = [latex(symbol) for symbol in sp.symbols("alpha theta1 q_Omega")]
    assert found == [r"\alpha", r"\theta_{1}", r"q_{\Omega}"]


def test_a_character_is_never_lost():
    assert latex(term("Männer")) == r"\text{Männer}"
    assert latex(term("猫")) == r"\text{[U+732B]}"
    assert latex(term("猫"), any_script=True) == r"\text{猫}"
