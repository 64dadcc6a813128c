"""A student's homework, with no Python: her own tables, data, histories and claims."""

import json
import math

import pytest

from exact.cli import main

SCALE = "utterance,0,1,2,cost\nnone,1,0,0,0\nsome,0,1,1,0\nall,0,0,1,0\nprior,1,1,2,\n"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(*arguments, **files):
        for name, text in files.items():
            (tmp_path / name.replace("_", ".")).write_bytes(text.encode())
        status, (out, err) = main([*arguments, "--json"]), capsys.readouterr()
        return json.loads(out) if out else (status, err)

    return command


@pytest.mark.parametrize(
    "table",
    [
        SCALE,
        "0,1,Utterance,2\n1,0,none,0\n0,1,some,1\n0,0,all,1\n1,1,prior,2",
        SCALE.replace("prior", "Priors:").replace("cost", "COSTS"),
        "\ufeff" + SCALE.replace(",", ";").replace("\n", "\r\n\r\n"),
        "\t0\t1\t2\nPrior\t25%\t0,25\t1/2\nnone\tTRUE\tfalse\tF\nsome\tno\tyes\t1\nall\t0\t0\t1\n",
    ],
)
def test_a_table_as_people_save_it(run, table):
    # By hand: L0(2 | some) = 2/3, so S1(some | 2) = 2/5, and L1 weighs 1 against 2 · 2/5.
    heard = run("rsa", "Some", "--model", "m.csv", m_csv=table)["posterior"]
    assert [row["exact"] for row in heard] == ["0", "5/9", "4/9"]


def test_each_agent(run):
    agents = run("rsa", "m.csv", "--depth", "2", m_csv=SCALE)
    assert list(agents) == ["L0", "S1", "L1", "S2", "L2"]
    assert agents["S2"][-1] | {"decimal": ""} == {
        "world": "2",
        "utterance": "all",
        "exact": "9/13",  # 1 against L1(2 | some) = 4/9
        "decimal": "",
    }
    said = run("rsa", "--model", "m.csv", "--world", "2", "--alpha", "2")["speaker"]
    assert [row["exact"] for row in said] == ["0", "4/13", "9/13"]
    literal = run("rsa", "some", "--model", "m.csv", "--depth", "0")["posterior"]
    assert literal[2]["exact"] == "2/3"


def test_a_question_and_a_cost(run):
    table = SCALE.replace("all,0,0,1,0", "all,0,0,1,log(3)") + "qud,no,yes,Yes,\n"
    said = run("rsa", "--model", "m.csv", "--world", "2", m_csv=table)["speaker"]
    assert [row["exact"] for row in said] == ["0", "3/4", "1/4"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (SCALE.replace("some,0,1,1", "some,0,x,1"), "line 3, column '1': 'x' is not a truth value"),
        (SCALE.replace("some,0,1,1", "some,,1,1"), "line 3, column '0'"),
        (SCALE.replace("prior,1,1,2", "prior,1,,2"), "line 5, column '1': the cell is empty"),
        (SCALE + "some,1,1,1,0\n", "the row 'some' occurs twice"),
        (SCALE + "Prior,1,1,1,0\n", "occurs twice"),
        (SCALE.replace("0,1,2", "0,1,1"), "worlds, '1' occurs twice"),
        ("world,some,all\n1,1,0\n2,1,1\n", "where a column"),
        (",some,all,prior\n1,1,0,1\n2,1,1,1\n", "where a column"),
        (SCALE.replace("prior", "prior probability"), "looks like the prior"),
        (SCALE.replace("prior", "P(w)"), "looks like the prior"),
        (SCALE.replace("cost", "cots"), "looks like the cost"),
        (SCALE.replace("prior", "weight"), "'2' is not a truth value"),
        (SCALE.replace("prior,1,1", "prior,1,NA"), "the cell is empty"),
        ("utterance,a,b\n", "not a table"),
    ],
)
def test_bad_tables(run, table, message):
    status, error = run("rsa", "m.csv", m_csv=table)
    assert status == 1 and message in error


def test_options_of_another_kind_of_model_are_refused(run):
    assert "--noise is not for" in run("rsa", "m.csv", "--noise", "0", m_csv=SCALE)[1]
    assert "--say is not for" in run("rsa", "--say", "Kim smiles")[1]


def test_fitting(run):
    # S1(all | 2) / S1(some | 2) = (3/2)^α, and the data put that ratio at 4.
    data = "Object;Word;Count\n2;all;40\n2;some;10\n"
    options = "--world", "object", "--utterance", "word"
    found = run("fit", "speaker", "m.csv", "d.csv", *options, m_csv=SCALE, d_csv=data)
    estimate = float(found["parameters"]["alpha"]["estimate"])
    assert estimate == pytest.approx(math.log(4) / math.log(1.5), abs=1e-4)


def test_counting(run):
    history = "p(s1 : Apple) = 1\np(s1 : Green) = .5\np(s2 : Apple) = .5"
    found = run("count", "Green", "f.history", "--given", "Apple", f_history=history)
    assert [value["exact"] for value in found.values()] == ["1/2", "1/4", "1/3"]


def test_claims(run):
    claim = "0 ≤ p * (1 - p) <= 1/4"
    assert run("claim", claim, "--where", "p in [0,1]", "--save", "c.json")["status"] == "proved"
    assert run("check", "c.json")["status"] == "proved"
    refuted = run("claim", "p > 0", "--where", "p ∈ [0; 0,5)")
    assert refuted["counterexample"]["p"]["exact"] == "0"
    assert run("claim", "p > 0", "--where", "p in (0, oo)")["status"] == "proved"
    assert "cannot read the range" in run("claim", "p > 0", "--where", "p in (0,5,1)")[1]
    assert run("claim", "p * p < p", "--where", "0 < p < 1")["status"] == "proved"
    assert run("claim", "p * p < p", "--where", "1 >= p > 0")["counterexample"]["p"]["exact"] == "1"
    assert "two ranges" in run("claim", "p > 0", "--where", "p > 0", "--where", "p < 1")[1]
    assert "exp(x)" in run("claim", "e^x > 1", "--where", "x > 0")[1]
    assert "compares nothing" in run("claim", "p + 1")[1]


def test_choosing_a_reading(run):
    query = "p", "--wide", "every boy doesn't smile", "m.ttr"
    model = "a, b : Ind\nfor x : Ind, s : boy(x)\nfor x : Ind, p(s : smile(x)) = 1/2"
    status, error = run(*query, m_ttr=model)
    assert status == 1 and "1: not > every" in error and "--reading N" in error
    assert [run(*query, "--reading", n)["exact"] for n in "01"] == ["1/4", "3/4"]
    both = run(*query, "--given", query[2], "--reading", "0", "--reading", "1")
    assert both["exact"] == "1/3"
