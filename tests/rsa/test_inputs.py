"""Input has one meaning, or gets a message that names the cause."""

import csv
import io
import random
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp

from exact import (
    RSA,
    Distribution,
    ExactError,
    Model,
    Table,
    latex,
    smoking,
    substitute,
    worlds_from,
)
from exact.numbers.bridge import to_number

R = sp.Rational


@pytest.mark.parametrize(
    "worlds", [[0, 1], [1, 0, 2], ["a", "b", "c"], [0.0, 1.0], [(0, 1), (1, 1)]]
)
def test_a_truth_table_means_one_thing_in_any_form(worlds):
    draw = random.Random(0)
    for _ in range(6):
        row = [True, *(draw.random() < 0.5 for _ in worlds[1:])]
        draw.shuffle(row)
        labels = pd.Index(worlds, tupleize_cols=False)
        frame = pd.DataFrame([row], ["u"], labels)
        tables = [
            {"u": form}
            for form in (row, tuple(row), np.array(row), frame.loc["u"], frame.loc["u"][::-1])
        ]
        tables += [
            {"u": [w for w, true in zip(worlds, row) if true]},
            frame,
            frame * 1,
            frame.iloc[:, ::-1],
        ]
        models = [RSA(worlds, table) for table in tables] + [RSA(worlds, ["u"], np.array([row]))]
        for model in models:
            assert model.literal("u") == {w: R(true, sum(row)) for w, true in zip(worlds, row)}


def test_pandas_labels_that_could_mean_two_things():
    column = pd.DataFrame({"w": [3, 1, 2, 0]}).query("w > 1")["w"]
    for worlds, meaning in [([1, 0], pd.Series([True, False])), ([0, 1, 2, 3], column)]:
        with pytest.raises(ExactError, match="could"):
            RSA(worlds, {"u": meaning})
    assert RSA([2, 3], {"u": column}).literal("u") == {2: "1/2", 3: "1/2"}
    with pytest.raises(ExactError, match="prior has the axis 'w'"):
        RSA([0, 1], {"u": [0]}, prior=Table([1, 2], w=[0, 1]))


def test_a_list_of_distinct_worlds_stays_one():
    assert RSA([0, 1], {"u": [1, 0]}).literal("u")[0] == R(1, 2)
    assert RSA([False, True], {"u": [True, False]}).literal("u")[False] == R(1, 2)
    assert RSA([0, 1, 2], {"u": pd.Series([1, 2])}).literal("u")[2] == R(1, 2)


@pytest.mark.parametrize(
    "meaning",
    [[1, 0, 1], np.array([0, 0, 1]), [1.0, 0.0, 0.0], pd.Series([1, 0, 1]), [True, False], True],
)
def test_an_ambiguous_row_is_refused(meaning):
    with pytest.raises(ExactError, match="truth values"):
        RSA([0, 1, 2], {"u": meaning})


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (1 - 0.7, "3/10"),
        (1 - 0.9993, "7/10000"),
        (0.1 + 0.2, "3/10"),
        (1 / 3, "1/3"),
        (100 / 3, "100/3"),
        (np.float64(2) / 7, "2/7"),
        (0.3333333, "3333333/10000000"),
        (5e-17, "1/20000000000000000"),
        ("0.30000000000000004", "7500000000000001/25000000000000000"),
    ],
)
def test_the_residue_of_arithmetic_is_read_away(typed, meant):
    assert to_number(typed) == to_number(meant)
    assert Table([typed] * 20 + [n + 0.5 for n in range(20)], w=range(40))[0] == R(meant)


def test_short_decimals_and_fractions_survive_float_arithmetic():
    draw = random.Random(0)
    for _ in range(300):
        a, b = (Fraction(draw.randrange(1, 10**4), 10**4) for _ in range(2))
        top, bottom = draw.randrange(1, 10**4), draw.randrange(1, 10**4)
        floats = [1 - float(a), float(a) * float(b), float(a) + float(b), top / bottom]
        assert list(map(to_number, floats)) == list(
            map(to_number, [1 - a, a * b, a + b, Fraction(top, bottom)])
        )


def test_costs_that_tie_but_for_residue():
    model = RSA([0], {"a": [0], "b": [0]}, cost={"a": 1 - 0.7, "b": 0.3}, alpha=sp.oo)
    assert model.speaker(0) == {"a": "1/2", "b": "1/2"}


def test_a_comma_that_may_mark_thousands():
    for attempt in (
        lambda: Distribution({"a": "1,000", "b": "500"}),
        lambda: smoking(alpha="2,500"),
        lambda: substitute("x", {"x": "12,000"}),
        lambda: Model({"s : A": "1/1,000"}),
    ):
        with pytest.raises(ExactError, match="ambiguous"):
            attempt()
    assert Distribution({"a": "0,125", "b": "1,5"})["a"] == R(1, 13)
    assert Model({"s : A": "1,000"}).p("A") == 1


@pytest.mark.parametrize("second", ["s : A", "s:A", ("s", "A")])
def test_an_open_judgement_is_listed_once(second):
    with pytest.raises(ExactError, match="twice"):
        worlds_from(["s : A", "t : A", second])


def test_wrong_arguments_to_a_distribution():
    even = Distribution(["a", "b"])
    for attempt in (
        lambda: even.marginal(lambda x: [x]),
        lambda: even.given(0),
        lambda: even.marginal(0),
        lambda: even[[1]],
    ):
        with pytest.raises(ExactError):
            attempt()


def test_export_keeps_every_label_as_one_cell_of_text():
    labels = ["a\rb", "a\nb", "\t=1+1", "=1", "@x", "-2+3", 'q",r']
    text = Distribution(labels, name="=1+1").to_csv()
    header, *records = csv.reader(io.StringIO(text, newline=""))
    assert [record[0].lstrip(" ") for record in (header, *records)] == ["=1+1", *labels]
    assert not any(
        cell.startswith(tuple("=+-@\t\r")) for record in (header, *records) for cell in record
    )


@pytest.mark.parametrize("name", ["probability", "decimal"])
def test_export_keeps_a_part_that_is_named_like_our_columns(name):
    even = Distribution(["a", "b"], name=name)
    assert even.rows()[0] == {f"{name}_": "a", "probability": R(1, 2)}
    assert even.to_csv().splitlines()[:2] == [
        f"{name}_,probability,decimal",
        "a,1/2,0.500000000000000",
    ]
    assert even.to_pandas()["decimal"].dtype == np.float64


def test_a_layer_of_ones_own_on_a_built_in_agent():
    model = RSA([0, 1, 2], {"none": [0], "some": [1, 2], "all": [2]}, alpha=2)
    second = (model.listener_table() ** 2).normalised("utterance")
    assert second == model.speaker_table(depth=2)
    assert second.at(world=2).distribution() == {"all": "36/37", "some": "1/37"}
    assert model.literal_table()["some", 1] == R(1, 2)
    heard = smoking().listener_table().at(utterance="John didn't stop smoking").sum("context")
    assert str(heard.digits(4)["TT"]) == "0.5771"
    assert r"L_{1}(w, C \mid u) &\propto" in latex(smoking().listener_table())
