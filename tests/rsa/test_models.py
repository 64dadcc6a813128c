import math
import pickle
import random
from fractions import Fraction
from operator import itemgetter

import pytest
import sympy as sp
from oracles import rsa as oracle

from exact import RSA, ExactError, Latent, common_ground, digits, substitute
from exact.errors import LimitError

R = sp.Rational
ALPHA = sp.Symbol("alpha", positive=True)
SCALE = {"some": [1, 2], "all": [2], "none": [0]}


def random_model(draw, size):
    worlds = {w: draw.choice([1, 1, 2, 3, 0] if w else [1]) for w in range(size)}
    meanings = {"": dict.fromkeys(worlds, 1)}
    for said in "abcd":
        meanings[said] = {w: draw.choice([0, 1, 1, Fraction(1, 3)]) for w in worlds}
    prior = {said: draw.choice([1, Fraction(1, 2), Fraction(1, 4)]) for said in meanings}
    contexts = {some: draw.choice([1, 1, 2, 5]) for some in oracle.subsets(list(worlds))}
    answers = {w: draw.randrange(3) for w in worlds}
    return worlds, meanings, prior, contexts, answers


@pytest.mark.parametrize("seed", range(24))
def test_random_models_against_the_equations(seed):
    draw = random.Random(seed)
    worlds, meanings, prior, contexts, answers = random_model(draw, 3 if seed % 4 else 6)
    alpha, truthful = draw.choice([0, 1, 3]), draw.random() < 0.5
    options = {"utterance_prior": prior, "qud": answers, "truthful": truthful, "contexts": contexts}
    model, symbolic = (
        RSA(worlds, meanings, alpha=alpha, **options),
        RSA(worlds, meanings, alpha=ALPHA, **options),
    )
    rest = worlds, meanings, alpha, prior, answers.get, truthful
    for said in ("", "a"):
        expected = oracle.listener(said, contexts, *rest)
        if any(expected.values()):
            posterior = model.listener(said)
            assert dict(posterior) == expected
            for world, value in posterior.marginal("world").items():
                assert value == sum(p for (w, _), p in expected.items() if w == world)
            assert symbolic.listener(said).marginal("world").substitute(
                {ALPHA: alpha}
            ) == posterior.marginal("world")
    assert dict(model.speaker(0, context={0, 1})) == oracle.speaker(0, {0, 1}, *rest)


def test_deeper_levels_with_their_own_alphas():
    worlds, meanings, prior, _, _ = random_model(random.Random(1), 4)
    model = RSA(worlds, meanings, alpha=[1, 2, 3], utterance_prior=prior)
    listeners = {
        u: oracle.normalise({w: worlds[w] * meanings[u][w] for w in worlds}) for u in meanings
    }
    for depth, alpha in enumerate([1, 2, 3, 3], 1):
        speakers = {
            w: oracle.normalise({u: prior[u] * listeners[u][w] ** alpha for u in meanings})
            for w in worlds
        }
        listeners = {
            u: oracle.normalise({w: worlds[w] * speakers[w][u] for w in worlds}) for u in meanings
        }
        assert dict(model.speaker(0, depth=depth)) == speakers[0]
        assert dict(model.listener("a", depth=depth)) == listeners["a"]


@pytest.mark.parametrize(("times", "expected"), [(3, "0.309816814861"), (4, "0.161155275234")])
def test_the_family(times, expected):
    worlds, meanings, prior, heard = oracle.family(times)
    contexts = common_ground(worlds, [itemgetter(at) for at in range(times)])
    model = RSA(
        worlds, meanings, alpha=6, utterance_prior=prior, qud=itemgetter(-1), contexts=contexts
    )
    assert str(digits(model.listener(heard).marginal("world")["T" * times], 12)) == expected


def test_common_ground_for_any_features():
    worlds = [(colour, size) for colour in "rgb" for size in (1, 2)][:5]
    features = [itemgetter(0), itemgetter(1)]
    assert dict(common_ground(worlds, features, 0.3, 0.1)) == oracle.common_ground(
        worlds, features, Fraction(3, 10), Fraction(1, 10)
    )
    many = oracle.family(5)[0]
    assert len(common_ground(many, [itemgetter(at) for at in range(5)], noise=0)) == 3**5
    with pytest.raises(LimitError, match="noise=0"):
        common_ground(many, [itemgetter(0)])


def test_costs_stay_exact():
    cost = sp.Symbol("c")
    value = RSA([0, 1, 2], SCALE, alpha=ALPHA, cost={"all": cost}).speaker(2)["all"]
    assert sp.simplify(value - sp.exp(-ALPHA * cost) / (sp.exp(-ALPHA * cost) + 2**-ALPHA)) == 0
    assert str(digits(substitute(value, {ALPHA: 1, cost: 1}), 40)) == str(
        (2 / (2 + sp.E)).evalf(40)
    )
    assert RSA([0, 1, 2], SCALE, alpha=sp.oo, cost={"all": 1}).speaker(2)["some"] == 1
    assert RSA([0, 1, 2], SCALE, alpha=sp.oo, cost={"all": sp.log(2)}).speaker(2)["some"] == R(1, 2)


def tall(role):
    return RSA(
        [1, 2, 3],
        ["tall", ""],
        meaning=lambda u, w, cut: not u or w >= cut,
        latents={"cut": Latent({2: 1, 3: 3}, role)},
    )


def test_the_four_roles_of_a_latent():
    assert tall("summed").literal("tall") == {2: R(1, 5), 3: R(4, 5)}
    assert tall("given").listener("tall", cut=2) == {2: R(1, 2), 3: R(1, 2)}
    # S(tall) is 3/5 for the low cut and 3/4 for the high one.
    assert tall("inferred").listener("tall").marginal("cut") == oracle.normalise(
        {2: Fraction(6, 5), 3: Fraction(9, 4)}
    )
    weights = {("tall", 2): Fraction(1, 2), ("tall", 3): 3, ("", 2): Fraction(1, 3), ("", 3): 1}
    assert tall("chosen").speaker(3) == oracle.normalise(weights)
    assert tall("inferred").listener("tall", cut=2) == tall("given").listener("tall", cut=2)


def test_a_prior_is_normalised_for_each_setting():
    model = RSA([0, 1], {"": [0, 1]}, latents={"k": [1, 9]}, prior=lambda w, k: k**w)
    assert model.listener("").marginal("k") == {1: R(1, 2), 9: R(1, 2)}


def test_log_zero_in_a_utility():
    def utility(u, w, listener, weight):
        return weight * listener.log(w) + listener.expectation()

    model = RSA([0, 1, 2], SCALE, utility=utility, latents={"weight": [0, 1]}, truthful=False)
    assert model.speaker(0, weight=1)["none"] == 1
    assert float(model.speaker(0, weight=0)["all"]) == pytest.approx(
        math.e**2 / (1 + math.e**1.5 + math.e**2)
    )
    assert RSA([0, 1, 2], SCALE, utility=lambda u, w, L: sp.log(L[w]), truthful=False).listener(
        "some"
    ) == {1: "3/4", 2: "1/4"}


@pytest.mark.parametrize(
    ("attempt", "named"),
    [
        (lambda: RSA({0: 1, 1: -1, 2: 1}, SCALE), "'1' is negative"),
        (lambda: RSA({0: 0, 1: 0, 2: 0}, SCALE), "worlds: every weight is zero"),
        (lambda: RSA([0, 1, 2], SCALE, utterance_prior=lambda u: 0), "utterance_prior"),
        (lambda: RSA([0, 1, 2], SCALE, prior=lambda w: 0), "prior"),
        (lambda: RSA([0, 1, 2], SCALE, alpha=-1), "alpha"),
        (lambda: RSA([0, 1, 2], SCALE, alpha=float("nan")), "alpha"),
        (lambda: RSA([0, 1, 2], SCALE, alpha=10**12).listener("some")[1].p, "power_digits"),
        (lambda: RSA([0, 1], SCALE), "unknown world '2'"),
        (lambda: RSA([0, 0], {"a": [0]}), "twice"),
        (lambda: RSA([[0]], {"a": []}), "hashable"),
        (lambda: RSA([0, 1, 2], SCALE, cost={"al": 1}), "'all'"),
        (lambda: RSA([0], ["a"], meaning=lambda u, w: None), "meaning of 'a'"),
        (lambda: RSA([0], ["a"], meaning=lambda u, w, x: 1), "latent 'x'"),
        (lambda: RSA([0, 1, 2], SCALE).listener("smoe"), "'some'"),
        (lambda: RSA([0, 1, 2], SCALE).listener("some", x=1), "latent 'x'"),
        (lambda: RSA([0, 1, 2], SCALE).listener("some", depth=0), "depth"),
        (lambda: RSA([0, 1, 2], SCALE).literal("all", context={0}), "'all' is true in no"),
        (
            lambda: RSA([0, 1, 2], SCALE | {"never": []}).listener("never"),
            "no speaker would say 'never'",
        ),
        (lambda: RSA([0, 1, 2, 3], SCALE).speaker(3), "nothing to say in '3'"),
        (lambda: tall("given").listener("tall"), "cut"),
        (lambda: tall("inferred").literal("tall"), "depends on the latent cut"),
        (lambda: tall("inferred").listener("tall", cut=7), "no value '7'"),
        (lambda: common_ground([0, 1], [bool], observe=2), "outside"),
    ],
)
def test_errors_name_the_item(attempt, named):
    with pytest.raises(ExactError) as caught:
        attempt()
    assert named in str(caught.value)


def test_posteriors_pickle():
    posterior = tall("inferred").listener("tall")
    copy = pickle.loads(pickle.dumps(posterior))
    assert copy == posterior
    assert next(iter(copy)).cut == 2
