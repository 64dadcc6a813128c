import csv
import io
import shutil
import subprocess

import pytest
import sympy as sp

from exact import (
    RSA,
    BayesClassifier,
    Distribution,
    ExactError,
    Fragment,
    History,
    Model,
    Table,
    explain,
    interpret,
    latex,
    meaning,
    prove,
    readings,
    smoking,
    term,
    thresholds,
)

HEARD = "John did not stop smoking"
ODD = "a_b%c&d#e$f{g}~^\\input"
X = sp.Symbol("x", positive=True)


def specimens():
    model = Model.parse("kim : Ind\np(s_1 : smile(kim)) = 70%\np(s2 : smile(kim)) = q_1")
    history = History([(ODD, "A", 0.5), ("s", "[x : Ind, c : boy(x)]", 1)])
    reading = readings("a boy smiles")[0]
    return [
        meaning("a boy knows a girl"),
        term('["100%" : "R&D", f = a : Ind, g : (y : A′) → ¬List(B_{y}), h : p({a ↦ ⟨b⟩})]'),
        reading,
        reading.tree,
        readings("Kim smiles")[0].steps,
        readings("Kim smiles and Kim laughs or Sandy smiles"),
        Fragment.parse("noun dog"),
        model,
        explain(model, meaning("Kim smiles")),
        interpret("Kim smiles", model, "[e = s_1]"),
        interpret("smiles", model),
        history,
        BayesClassifier(history, ["A", "B"], ["C"]),
        smoking(),
        Table(lambda u, w: X**w, **{ODD: [ODD, ""], "w": [0, 1]}).log(),
        smoking().contexts,
        smoking().listener(HEARD).marginal("world"),
        smoking("alpha").listener(HEARD),
        explain(smoking().listener(HEARD)),
        Distribution({ODD: sp.Symbol(ODD), "[x]": 1, "": 2}),
        prove(2**X > 1 + X * sp.log(2)),
        prove(2**X > 3),
        thresholds(2**X > 3, X)[0],
    ]


def test_everything_shows_itself():
    for specimen in specimens():
        assert "object at" not in repr(specimen)
        assert specimen._repr_latex_() == f"$\\displaystyle {latex(specimen, any_script=True)}$"
        assert "\\input" not in specimen.latex()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(tmp_path):
    body = "\n".join(f"\\[ {latex(specimen)} \\]" for specimen in specimens())
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    (tmp_path / "page.tex").write_text(f"{preamble}\n{body}\n\\end{{document}}", encoding="utf-8")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "page.tex"],
        cwd=tmp_path,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )
    assert done.returncode == 0, done.stdout[-1500:]


def test_a_record_type_is_a_bracketed_table():
    assert (
        repr(term("[x : Ind, long : [e : boy(x)]]"))
        == "⎡x    : Ind          ⎤\n⎣long : [e : boy(⇑x)]⎦"
    )


def test_long_things_are_abbreviated():
    for huge in (
        smoking(alpha=3000).listener(HEARD),
        meaning(" and ".join(["a boy smiles"] * 60)),
        Distribution(range(5000)),
        Model({f"s{n} : A": 0.5 for n in range(5000)}),
        RSA([0, 1], {"a": [0], "": [0, 1]}, alpha=X).listener("", depth=30),
    ):
        assert len(repr(huge)) < 4000
        assert len(huge.latex()) < 8000


def test_control_characters_never_reach_the_terminal():
    assert "\x1b" not in repr(Distribution(["\x1b[2J"])) + repr(History([("\x1b[2J", "A", 1)]))
    with pytest.raises(ExactError) as caught:
        Model.parse("p(a : A) = \x1b[2J")
    assert "\x1b" not in str(caught.value)


def test_an_explanation_names_the_judgements():
    model = Model.parse("a, b : Ind\ns : boy(a)\np(s : boy(b)) = 1/4\np(s : smile(a)) = 1/2")
    text = repr(explain(model, meaning("most boys smile"), given="not s : boy(b)"))
    assert "not s : boy(b) (line 3)" in text and "1/2" in text


def test_a_listeners_reasons_multiply_to_the_posterior():
    posterior = RSA({0: 1, 1: 3}, {"a": [0], "": [0, 1]}).listener("")
    rows = [line.split() for line in repr(explain(posterior)).splitlines()[3:]]
    assert rows == [["1", "0.7500", "1.0000", "0.9375"], ["0", "0.2500", "0.2000", "0.0625"]]


def test_export(tmp_path):
    joint = smoking().listener(HEARD)
    rows = list(csv.DictReader(io.StringIO(joint.to_csv(tmp_path / "joint.csv"))))
    assert sum(sp.Rational(row["probability"]) for row in rows) == 1
    assert " +past" in {row["context"] for row in rows}
    assert (tmp_path / "joint.csv").read_text().startswith("world,context,probability,decimal\n")
    assert (
        list(joint.to_pandas()["probability"])
        == [row["probability"] for row in joint.rows()]
        == list(joint.values())
    )


def test_plots():
    posterior = smoking().listener(HEARD)
    assert [round(bar.get_width(), 4) for bar in posterior.marginal("world").plot().patches] == [
        0.5771,
        0,
        0.2686,
        0.1544,
    ]
    assert {"+past", "change", "-now"} <= {
        text.get_text() for text in posterior.plot().get_xticklabels()
    }
    curve = smoking(X).listener(HEARD).marginal("world").plot_against(X, 0, 6).lines[0]
    assert curve.get_ydata()[[0, -1]] == pytest.approx([1 / 3, 0.5771], abs=1e-4)
    Distribution(["$\\nonsense$"]).plot().figure.canvas.draw()
