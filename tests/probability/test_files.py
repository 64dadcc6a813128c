import pickle
import unicodedata
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import sympy as sp

from exact import ExactError, Model, meaning, substitute
from exact.errors import ManyErrors, ModelError, UndefinedError, UnknownNameError

R = sp.Rational
STORED = Path(__file__).parents[1] / "data" / "format1.ttr"
PLAIN = "kim, zoë : Ind\np(s1 : smile(zoë)) = 0.7\np(s2 : smile(kim)) = 1 - q\n"


def test_a_stored_file_opens_whole(tmp_path):
    model = Model.load(STORED)
    assert model.p("a : Lightning | e : Thunder") == R(10, 11)
    assert model.p("d : Heads or Tails") == 1
    assert model.p("r1 : [x : Ind, c : boy(x)]") == 1
    assert model.p("s3 : green(kim, boy)") == R(1, 5)
    assert model.p("no(boy, laugh)") == 1
    assert model.p("s4 : red(kim, boy)") == sp.Symbol("r", positive=True)
    assert model.p("f : Storm") == R(9, 100)
    assert model.threshold() == R(2, 3)
    model.save(tmp_path / "copy.ttr")
    assert Model.load(tmp_path / "copy.ttr") == model == pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + PLAIN,
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", "  # note\n\n  "),
        PLAIN.replace(" ", "\t"),
        PLAIN.replace(" ", "\u00a0"),
        PLAIN.replace(" ", ""),
        PLAIN.replace("-", "\u2212"),
        PLAIN.replace("p(", "P("),
        PLAIN.replace("p(", "p ( "),
        PLAIN.replace("Ind", "IND"),
        unicodedata.normalize("NFD", PLAIN),
        *(
            PLAIN.replace("0.7", form)
            for form in (".7", "0,7", "7/10", "70%", "70 %", "7e-1", "7 / 10")
        ),
    ],
)
def test_input_as_people_type_it(text, tmp_path):
    (tmp_path / "m.ttr").write_bytes(text.encode())
    model = Model.load(tmp_path / "m.ttr")
    assert model.p("smile(zoë)") == R(7, 10)
    assert model.p(meaning("Kim smiles")) == 1 - sp.Symbol("q")


def test_the_shortcut_reads_what_the_grammar_reads():
    lines = ["a, b : Ind", "s : know(a, b)", "p(t : know(b, a)) = 1/3", "p(a : A) = 0.2"]
    bracketed = [
        line.replace(": ", ": (").replace(") =", ")) =") + ")" * ("=" not in line) for line in lines
    ]
    assert Model.parse("\n".join(lines)) == Model.parse("\n".join(bracketed))


@pytest.mark.parametrize("name", ["beta", "S", "N", "E", "I", "pi", "lambda", "θ"])
def test_every_name_is_a_plain_symbol(name):
    assert Model.parse(f"p(a : A) = {name}").p("A") == sp.Symbol(name)


@pytest.mark.parametrize(
    "value",
    [0.4, "2/5", Fraction(2, 5), Decimal("0.4"), np.float32(0.4), np.float64(0.4), sp.Float(0.4)],
)
def test_python_numbers(value):
    assert Model({("a", "A"): value}).p("A") == R(2, 5)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("p(a : A) = 3/2", 1, "outside"),
        ("\np(a : A) = 70", 2, "70%"),
        ("p(a : A) = -0.1", 1, "outside"),
        ("p(a : A) = 1/0", 1, "zero"),
        ("p(a : A) = nan", 1, "finite"),
        ("p(a : A) = __import__('os')", 1, "unexpected"),
        ("p(a : A) = 9**9**9", 1, "power_digits"),
        ("p(a : A = 1", 1, "pair up"),
        ("p(a : A and B) = .5", 1, "basic types and ptypes"),
        ("p(A) = 1", 1, "not a judgement"),
        ("kim : Ind\ns : boy(kmi)", 2, "'kim'"),
        ("kim : Ind\ns : boy(kim)\nt : boy(kim, kim)", 3, "takes 1 argument"),
        ("kim : Ind\ns : boy(kim)\nt : Boy(kim)", 3, "letter case"),
        ("p(a : A) = .5\np(a : A) = .6", 2, "lines 1, 2"),
        ("p(a : A) = .5\np(b : B | a : A) = .6", 2, "not a : A"),
        ("p(b : B | a : A) = .6\nb : A", 1, "no probability of its own"),
        ("p(a : A) = .5\np(b : B) = .5\np(b : B | a : A) = .6", 3, "lines 2, 3"),
        ("p(a : A | a : A) = 1\np(a : A | not a : A) = 0", 1, "cycle"),
        ("p(a : A) = .5\np(a : B) = .6\nexclusive a : A, a : B", 3, "lines 1, 2, 3"),
        ("p(a : A) = q\np(a : B) = 1.1 - q\nexclusive a : A, a : B", 3, "above 1"),
        ("k : Ind\np(s : boy(k)) = .2\np(t : green(k, boy)) = .3", 3, "entails"),
        ("threshold most = 2", 1, "outside"),
        ("threshold mots = .5", 1, "'most'"),
        ("r = [x = s]\ns = [y = r]", 1, "circle"),
    ],
)
def test_bad_lines(text, line, words):
    with pytest.raises(ExactError) as caught:
        Model.parse(text)
    assert caught.value.line == line
    assert words in str(caught.value)
    assert caught.value.hint
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_every_bad_line_is_reported():
    with pytest.raises(ManyErrors) as caught:
        Model.parse("kim : Ind\np(a : A) = 2\nwhat?\ns : boy(kym)\np(b : B) = .5")
    assert [(error.line, error.column) for error in caught.value.errors] == [
        (2, 12),
        (3, 5),
        (4, 9),
    ]


def test_files_that_cannot_be_read(tmp_path):
    for encoding in ("latin-1", "utf-16"):
        (tmp_path / "m.ttr").write_bytes(PLAIN.encode(encoding))
        with pytest.raises(ExactError, match="not UTF-8"):
            Model.load(tmp_path / "m.ttr")
    with pytest.raises(ExactError, match="cannot read"):
        Model.load(tmp_path / "missing.ttr")


@pytest.mark.parametrize(
    ("query", "offer"),
    [
        ("smiel(kim)", "smile"),
        ("smile(kmi)", "kim"),
        ("kmi : Ind", "kim"),
        ("a : Lightening", "Lightning"),
        ("[x = kmi] : [x : Ind]", "kim"),
        ("every(boys, smile)", "boy"),
        ("r2 : [x : Ind]", "r2 : Ind"),
    ],
)
def test_a_slip_is_never_a_silent_zero(query, offer):
    with pytest.raises(UnknownNameError, match=offer):
        Model.load(STORED).p(query)


def test_other_case_in_a_query():
    assert Model.load(STORED).p("S1 : Smile(Kim)") == R(7, 10)
    assert Model.parse("Kim : Ind\np(s : Smile(Kim)) = .3").p(meaning("Kim smiles")) == R(3, 10)


def test_conditioning_on_the_impossible_names_lines():
    model = Model.parse("p(d : H) = .5\np(d : T) = .5\nexclusive d : H, d : T")
    with pytest.raises(UndefinedError, match="lines 1, 2"):
        model.p("d : H", given=["d : H", "d : T"])


def test_rows_may_leave_out_the_impossible():
    coin = "p(d : H) = .5\np(d : T) = .5\nexclusive d : H, d : T\n"
    assert Model.parse(coin + "p(w : W | d : H) = .2\np(w : W | d : T) = .6").p("W") == R(2, 5)


def test_an_adjective_entails_its_noun():
    model = Model.parse(
        "k : Ind\np(s : boy(k)) = b\np(t : green(k, boy)) = g\np(u : imaginary(k, boy)) = .9"
    )
    b, g = sp.symbols("b g")
    assert model.p("green(k, boy)") == g
    assert model.p("boy(k)", given="green(k, boy)") == 1
    assert model.p("boy(k)", given="imaginary(k, boy)") == b
    assert sp.Le(g, b) in model.conditions
    with pytest.raises(ModelError):
        substitute(model, {b: 0.1, g: 0.2})


def test_revising_leaves_the_old_model_alone():
    old = Model({"a : A": 0.5, "b : B": 0.5})
    new = old.revised({"b : B | a : A": 1, "b : B | not a : A": 0})
    assert (old.p("a : A, b : B"), new.p("a : A, b : B")) == (R(1, 4), R(1, 2))
    assert new.revised({"b : B | a : A": 0.5}).p("B") == R(1, 4)
    assert new.revised({"b : B": 0.5}) == old
    with pytest.raises(AttributeError):
        old.label = "x"


def test_the_wrong_kind_of_object():
    model = Model.load(STORED)
    assert "[e = s1] : [e : smile(kim)]" in model.why_zero("s1 : [e : smile(kim)]")
    assert "not s1 : smile(kim)" in model.why_zero("s1 : not smile(kim)")
    assert model.why_zero("s0 : smile(kim)") is None


def test_a_categorical_model():
    model = Model.categorical(
        {"Ind": ["kim", "sandy"]}, {"boy(kim)": ["s1"], "smile(kim)": ["s2"], "laugh(kim)": []}
    )
    assert model.holds(meaning("every boy smiles"))
    assert not model.holds(meaning("a boy laughs"))
    assert list(map(str, model.witnesses("[x : Ind, c : boy(x)]"))) == ["[x = kim, c = s1]"]


def test_a_flat_list_is_one_exclusive_group():
    assert Model({"d : H": 0.5, "d : T": 0.5}, exclusive=["d : H", "d : T"]).p("H or T") == 1


@pytest.mark.parametrize(
    "written", ["Green(kim, boy)", "green(kim, λr : [x : Ind] . [c : boy(r.x)])"]
)
def test_an_adjective_however_it_is_written(written):
    model = Model.parse(f"kim : Ind\np(s : boy(kim)) = .5\np(s : {written}) = .4\ns : smile(kim)")
    assert model.p(meaning("a green boy smiles")) == R(2, 5)
    assert model.p("boy(kim)", given="green(kim, boy)") == 1


@pytest.mark.parametrize(
    "text", ["p(a : A) = q²", "type T = [x : T]", "r = [x = r]", "a : A\nexclusive a : A"]
)
def test_what_only_looks_like_a_model(text):
    with pytest.raises(ExactError):
        Model.parse(text)


def test_why_a_meet_is_zero():
    model = Model.load(STORED)
    assert "smile(kim), boy(kim)" in model.why_zero("smile(kim) and boy(kim)")
    assert "not d : Tails" in model.why_zero("d : Heads and not Tails")
    assert model.why_zero("Heads and Heads") is None
