"""Substituting into any result gives what the model with those numbers gives, or is refused."""

import itertools
import pickle
import random

import pytest
import sympy as sp

from exact import (
    RSA,
    BayesClassifier,
    Distribution,
    ExactError,
    History,
    Latent,
    Model,
    Table,
    common_ground,
    digits,
    limit,
    prove,
    sentence_rsa,
    substitute,
    worlds_from,
)
from exact.floats import vectorise

R = sp.Rational
p, q, x, y = sp.symbols("p q x y")
a = sp.Symbol("a", positive=True)
HALF = R(1, 2)


def rsa_model(seed, p, q):
    draw = random.Random(seed)

    def weight():
        return draw.choice([1, 1, 1, 2, p, 1 - p, q])

    worlds, said = range(3), "uvw"
    options = {
        "alpha": draw.choice([1, 2, 0, 2 * q, sp.oo]),
        "utterance_prior": {u: weight() for u in said},
        "cost": {"u": draw.choice([0, 0, q])},
        "qud": draw.choice([None, {0: 0, 1: 0, 2: 1}]),
        "truthful": draw.random() < 0.6,
        "sees_world": draw.random() < 0.8,
        "latents": {
            "z": Latent({0: weight(), 1: weight()}, draw.choice(["inferred", "summed", "chosen"]))
        },
        "contexts": draw.choice(
            [None, None, {frozenset(worlds): weight(), frozenset([0, 1]): weight()}]
        ),
        "utility": draw.choice([None, None, lambda u, w, L: p * L.log(w) + L[0]]),
    }
    true = {key: draw.choice([0, 1, 1, p, q]) for key in itertools.product(said, worlds, (0, 1))}
    depth = 1 if options["alpha"] is sp.oo else draw.choice([1, 1, 2])
    model = RSA({w: weight() for w in worlds}, list(said), lambda u, w, z: true[u, w, z], **options)
    return model.listener("u", depth=depth).marginal("world")


def conditional(seed, p, q):
    draw = random.Random(seed)
    model = Model({f"s : {name}": draw.choice([p, q, 1 - p, p * q, HALF]) for name in "ABC"})
    return {
        0: model.p(draw.choice(["A", "A and B"]), given=draw.choice(["B", "A or C", "B and C"]))
    }


def classified(seed, p, q):
    draw = random.Random(seed)
    history = History(
        (f"s{n}", kind, draw.choice([p, q, 1 - q, 0, 1])) for n in range(2) for kind in "ABE"
    )
    if seed % 2:
        return {0: history.conditional("E", given="A")}
    return BayesClassifier(history, ["A", "B"], ["E"]).classify({"E": draw.choice([1, HALF, p])})


def outcome(attempt):
    try:
        return attempt()
    except ExactError:
        return None


@pytest.mark.parametrize(
    ("build", "seeds"),
    [
        *((rsa_model, range(n, n + 10)) for n in (0, 10, 20)),
        (conditional, range(12)),
        (classified, range(16)),
    ],
)
def test_a_formula_agrees_with_the_numeric_model(build, seeds):
    answered = possible = 0
    for seed in seeds:
        if (symbolic := outcome(lambda: build(seed, p, q))) is None:
            continue
        for point in [(0, 0), (0, HALF), (1, 0), (1, 1), (HALF, 0), (HALF, HALF)]:
            numeric, values = outcome(lambda: build(seed, *point)), dict(zip((p, q), point))
            routes = [
                lambda: {key: substitute(symbolic[key], values) for key in list(symbolic)[:1]}
            ]
            routes += [lambda: symbolic.substitute(values)] * isinstance(symbolic, Distribution)
            for found in map(outcome, routes):
                possible += numeric is not None
                if found is not None:
                    assert numeric is not None, (seed, point)
                    assert all(
                        abs(digits(found[k], 20) - digits(numeric[k], 20)) < 1e-18 for k in found
                    ), (seed, point)
                    answered += 1
    assert answered > 0.95 * possible > 20


def graded(alpha=1):
    return RSA([0, 1], {"a": [0, 1], "b": {0: "p"}}, alpha=alpha).listener("a")


def test_a_weight_of_zero_is_an_ordinary_case():
    summed = Latent({0: 1 - p, 1: p}, "summed")
    model = RSA(
        [0, 1], ["a", "b"], lambda u, w, z: u == "a" or (w == 0 and z), latents={"z": summed}
    )
    assert model.listener("a").substitute({p: 0}) == {0: HALF, 1: HALF}
    value = graded()[0]
    assert (
        substitute(value, {"p": 0})
        == HALF
        == value.subs(p, 0)
        == substitute(sp.sqrt(value) ** 2, {p: 0})
    )
    assert substitute(value, {"p": 0.3}) == R(1, 4)
    assert substitute(pickle.loads(pickle.dumps(1 - value)), {p: 0}) == HALF
    assert repr(value) == "<1/4, but not at p = 0>" and "at p = 0" in repr(graded())
    assert vectorise(value, p)([0, 0.3]).tolist() == pytest.approx([0.5, 0.25])
    for sharp in (limit(graded(a)[0], a), limit(graded(a), a)[0], graded(sp.oo)[0]):
        assert [substitute(sharp, {p: at}) for at in (0, 1)] == [HALF, 0]


def test_a_utility_whose_logarithm_loses_its_weight():
    words = {"awful": ["bad"], "great": ["good"]}
    model = RSA(
        ["bad", "good"], words, truthful=False, utility=lambda u, w, L: p * L.log(w) + L["good"]
    )
    said = model.speaker("bad")
    assert sp.simplify(said.substitute({p: 0})["great"] - sp.E / (1 + sp.E)) == 0
    assert prove((said["great"], "==", 0), {p: (0, 1)})
    assert prove((said["great"], "==", 0), {p: [0, 1]}).counterexample == {p: 0}


def test_a_condition_that_becomes_impossible():
    given = Distribution({0: p, 1: 1 - p}).given(value=0)
    for result in (
        given,
        given[0],
        given[1],
        1 - given[0],
        Model({"s : A": q, "s : B": p}).p("A", given="B"),
    ):
        with pytest.raises(ExactError, match="probability 0"):
            substitute(result, {p: 0})
    assert prove((given[0], ">", 0), {p: [0, 1]}).status == "unknown"


def test_everyday_closed_forms_are_plain_sympy():
    model = RSA({0: p, 1: 1 - p}, {"a": [0, 1], "b": [1]})
    value, expected = model.speaker(1)["a"], (1 - p) / (2 - p)
    assert (
        value == expected == value and hash(value) == hash(expected) and str(value) == str(expected)
    )
    assert sp.cancel(value - expected) == 0 == sp.simplify(expected / value - 1)
    assert sp.solve(value - R(1, 3), p) == [HALF] and value.diff(p) == expected.diff(p)
    assert sp.latex(value) == sp.latex(expected) and sp.lambdify(p, value)(0) == 0.5
    assert pickle.loads(pickle.dumps(value)) == expected and model.literal("b")[1] == 1
    assert prove((model.listener("a")[0], ">=", p), {p: [0, 1]})
    with pytest.raises(ExactError, match="nothing to say"):
        substitute(value, {p: 1})


def test_a_latent_stands_for_the_symbol_of_its_name():
    worlds = worlds_from(["s : smile(b)"], "b : Ind\ns : boy(b)\nthreshold most = t")
    for qud in (None, "most boys smile"):
        model = sentence_rsa(worlds, ["", "most boys smile"], latents={"t": [0, 1]}, qud=qud)
        assert model.listener("most boys smile").marginal("t") == {0: 1, 1: 0}
    sharp = RSA([0, 1], {"a": [0, 1], "b": [1]}, alpha="k", latents={"k": [1, 2]})
    assert sharp.speaker(1, k=2)["b"] == R(4, 5)


def test_a_threshold_that_is_a_symbol():
    boys = "a, b : Ind\ns : boy(a)\ns : boy(b)\nthreshold most = t"
    heard = sentence_rsa(
        worlds_from(["s : smile(a)", "s : smile(b)"], boys), ["", "most boys smile"]
    ).listener("most boys smile")
    assert heard.substitute({"t": 0.5}) == {"TT": 1}
    assert substitute(heard["TT"], {"t": 0.4}) == R(1, 3)


def test_answers_to_a_question_that_become_one():
    model = RSA([0, 1], {"a": [0, 1], "b": [1]}, qud={0: p, 1: q})
    assert model.speaker(1).substitute({p: 0, q: 1})["b"] == R(2, 3)
    with pytest.raises(ExactError):
        substitute(model.speaker(1)["b"], {p: 1, q: 1})


def test_limits_are_joint_or_refused():
    for value in (x / (x + y), x * y / (x**2 + y**2), Distribution({0: x, 1: y})):
        with pytest.raises(ExactError, match="however"):
            substitute(value, {x: sp.oo, y: sp.oo})
    assert substitute(x / (x + 1) + 2**-y, {x: sp.oo, y: sp.oo}) == 1
    assert substitute(limit(y / (y + sp.exp(-x)), x), {y: 0}) == 0
    with pytest.raises(ExactError, match="break"):
        limit(common_ground([0, 1], [bool], noise=x), x)


def test_sympy_does_not_compare_for_us():
    tiny = R(1, 10**50)
    assert substitute(sp.Gt(sp.log(1 + x), 0), {x: tiny}) is sp.true
    assert substitute(sp.Max(sp.log(1 + x), 0), {x: tiny}) == sp.log(1 + tiny)
    assert Table([sp.log(1 + tiny), 0], w=[0, 1]).max().value == sp.log(1 + tiny)


def test_solving_a_long_formula_does_not_miss_its_roots():
    value = Model({f"s{i} : A": x / (i + 1) for i in range(500)}).p("A")
    with pytest.raises((ExactError, NotImplementedError)):
        sp.solve(value - 1, x)


def test_a_constant_keeps_its_condition_in_arithmetic():
    model = Model({"s : A": HALF, "t : B": q})
    value = model.p("A", given="B")
    assert value == HALF == value and (str(value), value.q, digits(value, 2)) == ("1/2", 2, 0.5)
    assert 0 < value < 1 and float(value) == 0.5 and sp.simplify(2 * value * x - x) == 0
    for made in (
        HALF - value,
        sp.S.One / value,
        sp.Integer(3) * value,
        value**2,
        sp.log(value),
        sp.sqrt(value),
    ):
        assert prove((made, "<", 9), {q: (0, 1)}) and not prove((made, "<", 9), {q: [0, 1]})
        with pytest.raises(ExactError):
            substitute(made, {q: 0})


def test_a_greek_letter_and_its_name_are_one_symbol_unless_both_occur():
    assert substitute("2^alpha", {"α": 3}) == 8 == substitute("2^α", {"alpha": 3})
    assert substitute("alpha - α", {"α": 3}) == sp.Symbol("alpha") - 3
