import itertools
import math
import random
import re
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import sympy as sp
from oracles.networks import Node, Writing, binomial, marginal, random_network, worlds

from exact import Model, explain, limits, meaning, substitute
from exact.errors import ExactError, LimitError, ModelError, UndefinedError
from exact.probability.inference import (
    elimination,
    factors,
    few_worlds,
    posteriors,
    weighing,
)

F, R = Fraction, sp.Rational
PUBLISHED = Path(__file__).parents[3] / "shared" / "reference" / "data" / "networks"


@pytest.fixture(params=["default", "pruned", "diagrams"])
def method(request, monkeypatch):
    """Small networks would otherwise never reach the methods that are meant for large ones."""
    if request.param != "default":
        monkeypatch.setattr(few_worlds, "MOST_WORLDS", 0)
        monkeypatch.setattr(weighing, "_MANY_CHILDREN", 2)
    if request.param == "pruned":
        monkeypatch.setattr(posteriors, "_CHEAP", 1)
        monkeypatch.setattr(elimination, "_SMALL", 4)
        monkeypatch.setattr(factors, "_MOST_TERMS", 1)
    if request.param == "diagrams":
        monkeypatch.setattr(posteriors, "_MOST_VARIABLES", 0)
        monkeypatch.setattr(elimination, "_MOST_NODES", 0)


def random_claim(draw, writing, depth):
    """Its text, and its truth as a function of a world."""
    if not depth:
        name = draw.choice(list(writing.network))
        state = draw.choice(writing.network[name].states)
        return writing.claim(name, state), lambda world: world[name] == state
    texts, tests = zip(*(random_claim(draw, writing, draw.randrange(depth)) for _ in range(3)))
    word, join = draw.choice([(" and ", all), (" or ", any)])
    holds = draw.random() < 0.7
    text = f"({'' if holds else 'not '}({word.join(texts)}))"
    return text, lambda world: join(test(world) for test in tests) == holds


def written(draw, size):
    network = random_network(draw, size)
    return Writing(network, [name for name in network if draw.random() < 0.4])


@pytest.mark.parametrize("seed", range(10))
def test_networks_however_written_against_all_worlds(seed, method):
    draw = random.Random(seed)
    writing = written(draw, 6)
    model, listed = Model.parse(writing.text(draw)), worlds(writing.network)
    for depths in [(0, 0, 0), (0, 0, 0), (0, 0), (0,), (1, 0), (2, 1), (0, 1)]:
        (text, test), *given = (random_claim(draw, writing, depth) for depth in depths)
        kept = [(w, weight) for w, weight in listed if all(holds(w) for _, holds in given)]
        conditions = [condition for condition, _ in given]
        if kept:
            expected = sum(weight for w, weight in kept if test(w)) / sum(w for _, w in kept)
            assert model.p(text, given=conditions) == expected
        else:
            with pytest.raises(UndefinedError, match="probability is 0"):
                model.p(text, given=conditions)


@pytest.mark.parametrize("seed", range(3))
def test_symbolic_entries_give_the_formula(seed, method):
    draw = random.Random(seed)
    network = random_network(draw, 7, most_parents=2)
    symbols = sp.symbols("q r")
    for name, symbol in zip(("v1", "v3"), symbols):
        states, _, table = network[name]
        rest = [(1 - symbol) / (len(states) - 1)] * (len(states) - 1)
        table[next(iter(table))] = [symbol, *rest]
    model = Model.parse(Writing(network).text(draw))
    seen = max(marginal(network, "v6", {}).items(), key=lambda pair: pair[1] != 0)[0]
    for name in ("v0", "v3", "v5"):
        weights = marginal(network, name, {"v6": seen})
        for state, found in model.distribution(name, given=f"v6 : {seen}").items():
            point = dict(zip(symbols, (R(2, 7), R(3, 11))))
            expected = sp.S(weights[state]).subs(point) / sp.S(sum(weights.values())).subs(point)
            assert substitute(found, point) == expected


@pytest.mark.parametrize("seed", range(4))
def test_quantifiers_over_a_network(seed, method):
    draw, people = random.Random(seed), ["a", "b", "c", "d"]
    network = random_network(draw, 9, most_parents=2, most_states=2)
    writing = Writing(network, list(network))
    text = writing.text(draw)
    facts = [(noun, person) for person in people for noun in ("girl", "laugh")]
    for name, (noun, person) in zip(list(network)[1:], facts):
        text = re.sub(rf"{name} : \w+", f"s : {noun}({person})", text)
    model = Model.parse(f"{', '.join(people)} : Ind\n{text}")
    every = most = some = no_girl = 0
    for world, weight in worlds(network):
        truths = [world[name] == network[name].states[0] for name in list(network)[1:]]
        laughs = list(itertools.compress(truths[1::2], truths[::2]))
        some += weight * any(laughs)
        every += weight * (any(laughs) and all(laughs))
        most += weight * (any(laughs) and 2 * sum(laughs) > len(laughs))
        no_girl += weight * (not laughs)
    assert model.p(meaning("most girls laugh")) == most + no_girl
    assert model.p(meaning("every girl laughs"), meaning("some girl laughs")) == every / some
    assert model.p(meaning("most girls laugh"), meaning("some girl laughs")) == most / some


def test_many_individuals_under_a_shared_cause():
    size, cases = 60, {"w : Sun": (F(1, 4), F(4, 5)), "not w : Sun": (F(3, 4), F(1, 2))}
    lines = [", ".join(f"k{n}" for n in range(size)) + " : Ind", "p(w : Sun) = 1/4"]
    for n in range(size):
        lines += [f"p(s : girl(k{n})) = 1/3", f"p(s : laugh(k{n}) | not s : girl(k{n})) = .1"]
        lines += [
            f"p(s : laugh(k{n}) | s : girl(k{n}), {case}) = {laugh}"
            for case, (_, laugh) in cases.items()
        ]
    model = Model.parse("\n".join(lines))
    counts = [
        (girls, k, prior * binomial(size, girls, F(1, 3)) * binomial(girls, k, laugh))
        for prior, laugh in cases.values()
        for girls in range(size + 1)
        for k in range(1, girls + 1)
    ]
    some = sum(weight for _, _, weight in counts)
    for sentence, holds in [
        ("every girl laughs", lambda girls, k: k == girls),
        ("most girls laugh", lambda girls, k: 2 * k > girls),
    ]:
        expected = sum(weight for girls, k, weight in counts if holds(girls, k)) / some
        assert model.p(meaning(sentence), given=meaning("some girl laughs")) == expected


def test_an_adjective_as_a_cause(method):
    """Reading C12 makes green(k, boy) a child of boy(k) that never holds without it."""
    lines = ["k, a, b, c : Ind", "p(s : boy(k)) = 1/2", "p(s : green(k, boy)) = 1/5"]
    for name, chance in zip("abc", (".9", ".6", ".3")):
        lines += [f"p(s : girl({name})) = .5", f"p(s : laugh({name}) | not s : green(k, boy)) = .1"]
        lines += [f"p(s : laugh({name}) | s : green(k, boy)) = {chance}"]
    model = Model.parse("\n".join(lines))
    laughs = {R(1, 5): [R(9, 10), R(6, 10), R(3, 10)], R(4, 5): [R(1, 10)] * 3}
    assert model.p("s : boy(k)", given="s : laugh(a)") == R(18 + 3, 18 + 8)
    expected = sum(
        prior * math.prod(c if holds else 1 - c for c, holds in zip(chances, world)) / 8
        for prior, chances in laughs.items()
        for world in itertools.product([True, False], repeat=3)
        for girls in itertools.product([True, False], repeat=3)
        if not any(girls) or 2 * sum(itertools.compress(world, girls)) > sum(girls)
    )
    assert model.p(meaning("most girls laugh")) == expected


def two_valued(draw, parents):
    cases = itertools.product(["On", "Off"], repeat=len(parents))
    chances = {case: F(draw.randint(1, 9), 10) for case in cases}
    return Node(["On", "Off"], parents, {case: [on, 1 - on] for case, on in chances.items()})


def test_a_chain_with_side_causes_in_any_order():
    draw = random.Random(0)
    network = {"x0": two_valued(draw, [])}
    for n in range(1, 201):
        network[f"side{n}"] = two_valued(draw, [])
        network[f"x{n}"] = two_valued(draw, [f"side{n}", f"x{n - 1}"])
    model = Model.parse(Writing(network, list(network)).text(draw))
    weights = marginal(network, "x0", {"x200": "On", "side7": "Off"})
    found = model.p("x0 : On", given="x200 : On, not side7 : On")
    assert found == weights["On"] / sum(weights.values())


def grid(size):
    draw, network = random.Random(0), {}
    for row, column in itertools.product(range(size), repeat=2):
        parents = [f"g{row - 1}x{column}", f"g{row}x{column - 1}"]
        network[f"g{row}x{column}"] = two_valued(draw, [p for p in parents if p in network])
    return network


def test_an_intractable_network_is_refused_before_any_arithmetic(monkeypatch):
    network = grid(7)
    model = Model.parse(Writing(network, list(network)).text())
    assert model.p("g6x6 : On") == marginal(network, "g6x6", {})["On"]
    with limits(cells=500):
        assert model.p("g1x1 : On") == marginal(network, "g1x1", {})["On"]
        for module in (elimination, posteriors):
            monkeypatch.delattr(module, "contracted")
        for query in ("g6x6 : On", "g6x6 : On or g5x6 : On"):
            with pytest.raises(LimitError, match=r"summing out.*cells=500"):
                model.p(query)


def test_wide_tables_multiply_as_matrices():
    draw, states = random.Random(0), [f"S{n}" for n in range(14)]

    def node(*parents):
        cases = itertools.product(states, repeat=len(parents))
        rows = {case: [draw.randint(1, 9) for _ in states] for case in cases}
        return Node(states, parents, {c: [F(w, sum(row)) for w in row] for c, row in rows.items()})

    network = {"a": node(), "b": node("a"), "c": node("a"), "d": node("b"), "e": node("c", "d")}
    model = Model.from_pgmpy(stand_in(network))
    assert model.distribution("e") == marginal(network, "e", {})


def test_a_few_rows_over_many_parents():
    size = 30
    lines = ["p(a0 : A) = 1/2"]
    for n in range(1, size):
        earlier = [f"a{k} : A" for k in range(n)]
        lines += [f"p(a{n} : A | {judgement}) = 0" for judgement in earlier]
        lines += [f"p(a{n} : A | not {', not '.join(earlier)}) = 1/2"]
    assert Model.parse("\n".join(lines)).p("A") == 1 - R(1, 2**size)


WEATHER = """p(w : Sun) = {}
p(w : Rain) = .3
p(w : Snow) = .2
exclusive w : Sun, w : Rain, w : Snow
p(m : Glad | w : Sun) = 1
p(m : Glad | w : Rain) = .25
p(m : Sad | w : Rain) = {}
p(m : Glad | w : Snow) = .5
p(m : Sad | w : Snow) = .5
exclusive m : Glad, m : Sad
"""


def test_a_row_of_zero_may_be_left_out_only_where_nothing_is_left():
    assert Model.parse(WEATHER.format(0.5, 0.75)).p("m : Sad") == R(13, 40)
    with pytest.raises(ModelError, match=r"add p\(m : Sad \| w : Sun\)"):
        Model.parse(WEATHER.format(0.5, 0.75).replace("Sun) = 1", "Sun) = .9"))


def test_a_group_that_was_rounded_down_needs_no_rows_for_the_sliver():
    model = Model.parse(WEATHER.format(0.49999, 0.75))
    assert model.p("w : Sun") == R(49999, 100000)
    assert model.distribution("m") == {"Glad": "0.67499", "Sad": "0.325", None: "0.00001"}
    with pytest.raises(ModelError, match="not w : Sun, not w : Rain, not w : Snow"):
        Model.parse(WEATHER.format(0.49, 0.75))


def test_a_group_above_one_says_which_row_and_by_how_much():
    words = "sums to 1.0000001 given w : Rain, above 1 by 0.0000001 (lines 6, 7, 10)"
    with pytest.raises(ModelError, match=re.escape(words)):
        Model.parse(WEATHER.format(0.5, 0.7500001))


@pytest.mark.parametrize("seed", range(8))
def test_a_row_is_needed_just_when_its_case_can_happen(seed):
    draw = random.Random(seed)
    network = random_network(draw, 5)
    listed = worlds(network)
    for _, parents, table in network.values():
        for case in table.keys() - {tuple(map(world.get, parents)) for world, _ in listed}:
            del table[case]
    writing = Writing(network, ["v0", "v2"])
    state = network["v4"].states[0]
    expected = sum(weight for world, weight in listed if world["v4"] == state)
    assert Model.parse(writing.text(draw)).p(f"v4 : {state}") == expected
    table = max((node.table for node in network.values()), key=len)
    if len(table) > 1:
        del table[draw.choice(list(table))]
        with pytest.raises(ExactError, match="incomplete"):
            Model.parse(writing.text(draw))


def test_naming_a_variable():
    model = Model.parse(
        WEATHER.format(0.5, 0.75) + "p(s : Wet) = q\np(s : Cold) = .1\n"
        "p(a : Win) = .2\np(b : Win) = .8\nexclusive a : Win, b : Win"
    )
    expected = {"Sun": 0, "Rain": R(9, 13), "Snow": R(4, 13)}
    for name in ("w", "W", "w : Rain", ("w", "Snow")):
        assert model.distribution(name, given="m : Sad") == expected
    assert model.distribution("s : Wet") == {"Wet": "q", None: "1 - q"}
    assert model.distribution("a : Win") == {"a": 0.2, "b": 0.8}
    for name, words in [
        ("s", "2 variables"),
        ("z", "unknown"),
        (None, "not a"),
        ("w : Sad", "not a"),
    ]:
        with pytest.raises(ExactError, match=words):
            model.distribution(name)
    assert "depends on the group of w : Sun" in repr(explain(model, "m : Sad"))


def stand_in(network):
    """What we use of a DiscreteBayesianNetwork and its TabularCPDs."""
    tables = [
        SimpleNamespace(
            variable=name,
            variables=[name, *parents],
            state_names={other: network[other].states for other in (name, *parents)},
            get_values=np.array([table[case] for case in cases], float).transpose,
        )
        for name, (_, parents, table) in network.items()
        for cases in [itertools.product(*(network[parent].states for parent in parents))]
    ]
    return SimpleNamespace(get_cpds=lambda: tables, nodes=lambda: list(network))


def test_pgmpys_names_and_rounded_rows_survive_a_file(tmp_path):
    network = {
        "Type": Node([0, 1], [], {(): [0.25, 0.75]}),
        "a b": Node(["Ind", "not", "x"], ["Type"], {(0,): [0.33333] * 3, (1,): [0, 0.50001, 0.5]}),
        "x": Node(["TRUE", "True", "<5", "every"], [], {(): [0.25] * 4}),
        3: Node(["only"], [], {(): [1]}),
    }
    model = Model.from_pgmpy(stand_in(network))
    assert model.distribution("a b")["not"] == R(1, 12) + R(3, 4) * R(50001, 100001)
    assert model.distribution("Type_", given='"a b" : Ind_')[0] == 1
    assert model.p('"a b" : x', given="x : True") == R(1, 12) + R(3, 4) * R(50000, 100001)
    model.save(tmp_path / "network.ttr")
    assert Model.load(tmp_path / "network.ttr") == model


@pytest.mark.parametrize(
    ("network", "words"),
    [
        (stand_in({"a": Node(["A", "B"], [], {(): [0.5, 0.499]})}), "sum to 999/1000"),
        (stand_in({"a": Node(["A", "B"], [], {(): [1.5, -0.5]})}), "outside"),
        (stand_in({"a": Node(["A", "B"], [], {(): [math.nan, 1]})}), "table of 'a'"),
        (stand_in({"a": Node([1, "1"], [], {(): [0.5, 0.5]})}), "name of their own"),
        (SimpleNamespace(get_cpds=list, nodes=lambda: ["a"]), "no table"),
        ("alarm.bif", "BIFReader"),
    ],
)
def test_bad_networks_of_pgmpys(network, words):
    with pytest.raises(ExactError, match=words):
        Model.from_pgmpy(network)


def published(name):
    text, network = (PUBLISHED / f"{name}.bif").read_text(), {}
    states = dict(re.findall(r"variable (\S+) \{\s*type discrete \[ \d+ \] \{ (.*?) \}", text))
    for name, parents, body in re.findall(r"probability \( (\S+)(?: \| (.*?))? \) \{([^}]*)", text):
        rows = re.findall(r"(?:\((.*)\)|table) (.*);", body)
        table = {tuple(case.split(", ") if case else ()): row.split(", ") for case, row in rows}
        network[name] = Node(
            states[name].split(", "), parents.split(", ") if parents else [], table
        )
    return network


@pytest.mark.skipif(not PUBLISHED.exists(), reason="the published networks are not here")
@pytest.mark.parametrize(
    ("name", "query", "given", "pgmpy_says"),
    [
        ("alarm", "HYPOVOLEMIA : TRUE", "BP : LOW, CVP : HIGH, HRBP : HIGH", 0.83769136),
        ("child", "Disease : TGA", "XrayReport : Plethoric, GruntingReport : no", 0.70125804),
        ("hepar2", "Cirrhosis : absent", "jaundice : present, ascites : present", 0.91993590),
        ("insurance", "Age : Adolescent", "PropCost : Million, DrivHist : Many", 0.33089303),
        ("sachs", "PKC : LOW", "Akt : HIGH, P38 : LOW", 0.91895007),
    ],
)
def test_published_networks(name, query, given, pgmpy_says):
    model = Model.from_pgmpy(stand_in(published(name)))
    assert float(model.p(query, given)) == pytest.approx(pgmpy_says, abs=1e-6)
