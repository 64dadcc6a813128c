import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from exact.proofs import reporting

from exact import readings
from exact.cli import demo, main

DATA = Path(__file__).parents[1] / "data"
MODEL, LEXICON = str(DATA / "format1.ttr"), str(DATA / "format1.lexicon")


@pytest.fixture
def run(capsys):
    return lambda *arguments: (main(arguments), *capsys.readouterr())


def process(*arguments, **environment):
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, capture_output=True, env={**os.environ, **environment}, check=False
    )


def test_the_demo_without_unicode():
    done = process("-m", "exact", "demo", PYTHONIOENCODING="ascii")
    assert (done.returncode, done.stderr) == (0, b"")
    for shown in (b"[e : boy(^x)]", b"437/500 = 0.874", b"0.5771", b"####", b"4**alpha"):
        assert shown in done.stdout
    assert b"\\u" not in done.stdout


def test_help_does_not_import_sympy():
    done = process("-X", "importtime", "-m", "exact", "--help")
    assert b"figures" in done.stdout
    assert b"sympy" not in done.stderr


def test_parse(run):
    status, out, _ = run(
        "parse", "Kim smiles and Kim laughs or Fido barks", "--json", "--fragment", LEXICON
    )
    data = json.loads(out)
    assert (status, data["count"]) == (0, 2)
    assert data["readings"][1]["steps"][-1] == data["readings"][1]["type"]
    assert r"\text{smile}(\text{kim})" in run("parse", "Kim", "smiles", "--latex")[1]


def test_a_vast_count_keeps_every_digit_in_json(run):
    sentence = " ".join(["Kim smiles and Kim laughs or"] * 20) + " Kim smiles"
    out = run("parse", sentence, "--json", "--readings", "1")[1]
    count = json.loads(out, parse_int=float)["count"]  # as JavaScript reads it
    assert int(count) == readings(sentence).size > 2**53


def test_xelatex_keeps_any_script(run, tmp_path):
    (path := tmp_path / "ru.lexicon").write_text("name Жук", encoding="utf-8")
    arguments = "parse", "Жук smiles", "--fragment", str(path)
    assert r"\text{жук}" in run(*arguments, "--xelatex")[1]
    assert run(*arguments, "--latex")[1].isascii()


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["Kim smiles"], "1 - 3*q/10"),
        (["Thunder"], "99/1000"),
        (["Heads or Tails"], "1"),
        (["a : Lightning", "--given", "e : Thunder"], "10/11"),
        (["no boy laughs", "--fragment", LEXICON], "1"),
    ],
)
def test_p(run, arguments, expected):
    assert (
        json.loads(run("p", arguments[0], MODEL, *arguments[1:], "--json")[1])["exact"] == expected
    )


def test_p_beside_the_typeset_formula(run, tmp_path):
    (path := tmp_path / "m.ttr").write_text("kim, sandy : Ind\ns : boy(kim)\ns : smile(sandy)")
    data = json.loads(run("p", "every boy smiles", str(path), "--printed", "--json")[1])
    assert (data["exact"], data["printed"]["reading"], data["printed"]["exact"]) == ("0", "C4", "1")
    assert "not a record" in run("p", "s : [e : boy(kim)]", str(path))[2]


def test_rsa(run):
    assert (
        json.loads(run("rsa", "--alpha", "oo", "--json")[1])["posterior"][0]["exact"] == "781/1277"
    )
    assert "0.7628" in run("rsa", "--speaker", "program", "--observe", "0,4", "--noise", "5%")[1]
    assert "+past" in run("rsa", "--over", "context", "--alpha", "a")[1]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["parse", "Kim smils"], "did you mean 'smiles'"),
        (["p", "Kim smils", MODEL], "did you mean 'smiles'"),
        (["p", "Thundr", MODEL], "did you mean 'Thunder'"),
        (["p", "Thunder", "missing.ttr"], "cannot read"),
        (["rsa", "--noise", "2"], "outside"),
        (["rsa", "--limit", "contexts=3"], "contexts=3"),
        (["prove", "nothing"], "no proof is called"),
    ],
)
def test_bad_input(run, arguments, words):
    status, out, err = run(*arguments)
    assert (status, out) == (1, "")
    assert words in err


def test_bad_usage_and_interruption(run, monkeypatch, capsys):
    with pytest.raises(SystemExit, match="2"):
        run("rsa", "--nonsense")
    assert "unrecognized arguments" in capsys.readouterr().err

    def interrupted(options):
        raise KeyboardInterrupt

    monkeypatch.setattr(demo, "demo", interrupted)
    assert run("demo") == (130, "", "")


def test_a_failed_proof_fails_the_command(run, monkeypatch):
    real = reporting.prove
    monkeypatch.setattr(reporting, "prove", lambda claim, where: real(claim.negated, where))
    status, out, _ = run("prove", "c1")
    assert (status, out.count("FAILED")) == (1, 2)


def test_figures(run, tmp_path):
    assert run("figures", str(tmp_path / "new"), "--speaker", "program")[0] == 0
    assert [path.read_bytes()[1:4] for path in (tmp_path / "new").iterdir()] == [b"PNG"] * 4
