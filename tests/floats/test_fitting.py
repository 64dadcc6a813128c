"""Expected values are closed forms, or come from programs in plain numpy."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from oracles import fits as oracle
from scipy import optimize, special, stats

from exact import RSA, Distribution, ExactError, Latent, Table, smoking
from exact.floats import choices, compare, fit, ratings, vectorise
from exact.floats.climbing import climb

p, q, r, x = sp.symbols("p q r x")
ALPHA = sp.Symbol("alpha", positive=True)
COIN, THREE = Distribution({0: p, 1: 1 - p}), Distribution({0: p, 1: q, 2: 1 - p - q})
RATINGS = Path(__file__).parents[3] / "shared" / "reference" / "data" / "projection_ratings.csv"


def game(uniform):
    model = RSA(
        oracle.SALIENCE,
        ["blue", "green", "circle", "square"],
        meaning=lambda u, w: u in w,
        alpha=ALPHA,
        cost={"blue": "c", "green": "c"},
        literal_prior=(lambda w: 1) if uniform else None,
    )
    said = [(model.speaker(w), counts) for w, counts in oracle.PRODUCTION.items()]
    return said + [(model.listener(u), counts) for u, counts in oracle.COMPREHENSION.items()]


@pytest.mark.parametrize(
    ("uniform", "alpha", "cost", "log_likelihood"),
    [
        (True, 2.649005843656562, 0.15655339142100522, -434.8336480791041),
        (False, 2.2328824496844417, 0.3007471567079303, -525.4923964520058),
    ],
)
def test_qing_and_franke(uniform, alpha, cost, log_likelihood):
    best = fit(game(uniform))
    assert (best[ALPHA], best["c"]) == pytest.approx((alpha, cost), rel=1e-5)
    assert best.log_likelihood == pytest.approx(log_likelihood, abs=1e-7)
    assert best.aic == pytest.approx(4 - 2 * log_likelihood) and not best.notes
    for end in best.interval(ALPHA):
        profile = optimize.minimize_scalar(lambda c: -oracle.game(end, c, uniform))
        assert log_likelihood + profile.fun == pytest.approx(stats.chi2.ppf(0.95, 1) / 2, abs=1e-4)


def test_the_edges_of_a_simplex():
    best = fit(THREE, {0: 70, 1: 30, 2: 0})
    assert (best[p], best[q]) == pytest.approx((0.7, 0.3), abs=1e-6)
    assert "on a bound" in best.notes[0]
    assert best.interval(p) == pytest.approx(fit(COIN, {0: 70, 1: 30}).interval(p), abs=1e-5)
    assert list(fit(THREE, {2: 5}).values.values()) == [0, 0]
    four = Distribution({0: p, 1: q, 2: r, 3: 1 - p - q - r})
    for counts in ([1, 0, 3, 4], [5, 0, 0, 0], [1, 2, 3, 10**6]):
        found = fit(four, dict(enumerate(counts)))
        assert list(found.values.values()) == pytest.approx(
            np.array(counts[:3]) / sum(counts), rel=1e-3, abs=1e-9
        )


def test_an_estimate_near_a_bound():
    best = fit(COIN, {0: 1, 1: 10**7 - 1})
    assert best[p] == pytest.approx(1e-7, rel=1e-3) and not best.notes
    assert fit(COIN, {1: 20}).interval(p) == pytest.approx(
        (0, 1 - math.exp(-stats.chi2.ppf(0.95, 1) / 40))
    )


def test_a_curved_side_condition():
    best = fit(Distribution({0: p**2, 1: 1 - p**2}), {0: 9}, {p: (0, None)})
    assert best[p] == pytest.approx(1, abs=1e-5)
    pairs = Distribution({0: p**2, 1: 2 * p * (1 - p), 2: (1 - p) ** 2})
    assert fit(pairs, {0: 9})[p] == 1 and fit(pairs, {0: 1, 1: 2, 2: 7})[p] == pytest.approx(
        0.2, abs=1e-5
    )


def test_an_optimum_at_infinity():
    best = fit(RSA([0, 1], {"a": [0, 1], "b": [1]}, alpha=p).speaker(1), {"b": 10})
    low, high = best.interval(p)
    assert best[p] == high == math.inf and "without end" in repr(best)
    assert 10 * math.log(1 + 2**-low) == pytest.approx(stats.chi2.ppf(0.95, 1) / 2, abs=1e-4)
    assert fit(Distribution({0: p, 1: 1}), {0: 3})[p] == math.inf
    assert fit(Distribution({0: sp.exp(p), 1: 1}), {1: 3})[p] == -math.inf


@pytest.mark.parametrize(
    "weights", [{0: p, 1: q}, {0: p * q, 1: 1 - p * q}, {0: p + q, 1: 1}, {0: p * q, 1: q}]
)
@pytest.mark.parametrize("scale", [1, 10**6])
def test_parameters_that_the_data_do_not_fix(weights, scale):
    with pytest.raises(ExactError, match="do not fix"):
        fit(Distribution(weights), {0: scale, 1: 3 * scale})


def test_the_higher_of_two_peaks():
    bump = sp.exp(-4 * (x - 5) ** 2) / 2 + sp.exp(-((x + 1) ** 2)) / 3
    assert fit(Distribution({0: bump, 1: 1 - bump}), {0: 9, 1: 1})[x] == pytest.approx(5, abs=1e-3)


def test_an_impossible_response_and_a_lapse_rate():
    heard = smoking(ALPHA).listener("John did not stop smoking").marginal("world")
    with pytest.raises(ExactError, match=r"'TF' was observed(.|\n)*lapse"):
        fit(heard, {"TT": 55, "TF": 2, "FT": 28, "FF": 15})
    assert fit(Distribution({0: p, 1: 1 - p, 2: 0}), {0: 60, 1: 35, 2: 5}, lapse="e")[
        "e"
    ] == pytest.approx(0.15, abs=1e-5)


def test_symbols_of_one_name_are_one_parameter():
    twin = sp.Symbol("p", positive=True)
    best = fit([(COIN, {0: 1, 1: 3}), (Distribution({0: twin, 1: 1 - twin}), {0: 3, 1: 1})])
    assert list(best.values.values()) == pytest.approx([0.5], abs=1e-6)


def test_bounds_and_counts_as_people_give_them():
    assert fit([(COIN, {0: 1, 1: 3})], {p: (0.5, 1)})[p] == 0.5
    for counts in ({"0": "1", " 1": "3,0"}, pd.Series([1, 1, 0, 1]).value_counts(), [1, 1, 0, 1]):
        assert fit(COIN, counts)[p] == pytest.approx(0.25, abs=1e-6)
    for attempt, named in [
        (lambda: fit(COIN, {0: 1}, {p: (2, 3)}), "no room"),
        (lambda: fit(COIN, {0: 1}, {"z": (0, 1)}), "no parameter 'z'"),
        (lambda: fit(COIN, {0: -1}), "negative"),
        (lambda: fit(COIN, {0: 0}), "no observations"),
        (lambda: fit(COIN), "no data"),
        (lambda: fit(Distribution({"some": p, "all": 1}), {"smoe": 1}), "did you mean 'some'"),
    ]:
        with pytest.raises(ExactError, match=named):
            attempt()


def trials():
    rows = [
        (w, u)
        for w, counts in oracle.PRODUCTION.items()
        for u, n in counts.items()
        for _ in range(n)
    ]
    return pd.DataFrame(rows, columns=["world", "said"])


def test_every_form_of_a_task_gives_one_fit(tmp_path):
    model = RSA(
        list(oracle.SALIENCE), ["blue", "green", "circle", "square"], lambda u, w: u in w, ALPHA
    )
    frame, expected = trials(), fit([(model.speaker(w), n) for w, n in oracle.PRODUCTION.items()])
    frame.to_csv(tmp_path / "plain.csv")
    messy = "Study 1\r\n\r\n" + frame.rename(columns=str.title).to_csv(
        sep=";", index=False
    ).replace(";blue", "; Blue ")
    (tmp_path / "messy.csv").write_text(messy + "\n;\n", encoding="utf-8-sig")
    for task in (
        choices(model.speaker, frame, "said", "world"),
        choices(
            {w: model.speaker(w) for w in model.worlds}, frame.to_dict("list"), "said", "world"
        ),
        choices(model.speaker_table(), tmp_path / "plain.csv", "said", "world"),
        choices(
            model.speaker_table().renamed(world="w"),
            str(tmp_path / "messy.csv"),
            "said",
            {"w": "world"},
        ),
        choices(model.speaker, frame.value_counts().reset_index(), "said", "world", count="count"),
    ):
        best = fit(task)
        assert (best[ALPHA], best.log_likelihood) == pytest.approx(
            (expected[ALPHA], expected.log_likelihood)
        )
    row = best.predictions().set_index(["condition", "response"]).loc["blue_circle", "circle"]
    assert (row["observed"], row["predicted"]) == pytest.approx(
        (135 / 144, 1 / (1 + 2 ** -best[ALPHA]))
    )


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (
            "u,w\n1,some\n2,smoe\n",
            "line 3, column 'w': the model has no response 'smoe'\n  hint: did you mean 'some'",
        ),
        ("u,w\n1,NA\n", "line 2, column 'w': the value is missing"),
        ("u,answer\n1,some\n", "no column 'w'"),
        ("u,w\n1,5,some\n", "line 2: there are 3 cells"),
        ('u,w\n1,"some\n', "line 2"),
        ('u,w\n"hm,all\n2,some\n5",some\n', "has rows inside it"),
        ("u,w\n", "no rows"),
        ("", "empty"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(text, named, tmp_path):
    (tmp_path / "data.csv").write_text(text)
    with pytest.raises(ExactError) as caught:
        choices(Distribution({"some": p, "all": 1}), tmp_path / "data.csv", "w")
    assert named in str(caught.value)


def know(prior):
    model = RSA(
        oracle.WORLDS,
        oracle.TRUE_IN,
        alpha=ALPHA,
        cost=lambda u: 1 if u.endswith("bare") else 2,
        contexts=oracle.CONTEXTS,
        latents={"q": Latent(["BEL", "CC"])},
        qud=lambda w, q: w[q == "CC"],
        prior=lambda w: prior if w[1] == "1" else 1 - prior,
        literal_prior=lambda w: 1,
    )
    return lambda verb: model.listener(f"not {verb}").marginal(lambda w: w[1])["1"]


def simulated_ratings():
    random = np.random.default_rng(0)
    verbs, priors = random.choice(["know", "think"], 200), random.integers(0, 101, 200) / 100
    noisy = oracle.projection(3, verbs, priors) + random.normal(0, 0.2, 200)
    return pd.DataFrame({"short_trigger": verbs, "prior": priors, "projective": noisy.clip(0, 1)})


@pytest.mark.parametrize("source", ["simulated", "public"])
@pytest.mark.parametrize("noise", ["normal", "censored", "truncated"])
def test_ratings_with_each_raters_own_prior(source, noise):
    if source == "public" and not RATINGS.exists():
        pytest.skip("needs the public ratings")
    data = RATINGS if source == "public" else simulated_ratings()
    best = fit(
        ratings(know(p), data, "projective", "short_trigger", noise=noise, columns={p: "prior"})
    )
    frame = pd.read_csv(data) if source == "public" else data
    alpha, sigma, log_likelihood = oracle.fit_ratings(frame, noise)
    assert best.log_likelihood == pytest.approx(log_likelihood, abs=1e-5)
    assert (min(best[ALPHA], 50), best["sigma"]) == pytest.approx(
        (alpha, sigma), rel=1e-3, abs=1e-4
    )


def test_beta_noise_and_a_slider_of_another_scale():
    values = np.random.default_rng(0).beta(6, 14, 50)
    a, b, _, _ = stats.beta.fit(values, floc=0, fscale=1)
    best = fit(ratings(p, {"y": 100 * values}, "y", noise="beta", scale=(0, 100)))
    assert (best[p], best["sigma"]) == pytest.approx((a / (a + b), (a + b) ** -0.5), rel=1e-4)
    for attempt, named in [
        (lambda: ratings(p, {"y": [50]}, "y", noise="normal"), "scale="),
        (lambda: ratings(p, {"y": [1]}, "y", noise="beta"), "censored"),
        (lambda: ratings(COIN, {"y": [1]}, "y", noise="normal"), "single number"),
        (lambda: fit(choices(THREE, {"y": [0, 1], "p": [0.5, -1]}, "y", columns=[p])), "row 1"),
    ]:
        with pytest.raises(ExactError, match=named):
            attempt()


def test_profile_intervals_cover_the_truth():
    random, truth = np.random.default_rng(1), {"alpha": 2.0, "c": 0.3}
    said = RSA(
        range(3), {"a": [0, 1, 2], "b": [1, 2], "c": [2]}, alpha=ALPHA, cost={"c": "c"}
    ).speaker(2)
    weights = np.array([1 / 3, 1 / 2, math.exp(-0.3)]) ** 2
    covered = 0
    for counts in random.multinomial(300, weights / weights.sum(), 60):
        best = fit(said, dict(zip("abc", counts)))
        covered += sum(
            low < value < high
            for name, value in truth.items()
            for low, high in [best.interval(name)]
        )
    assert 108 <= covered <= 119  # of 120, where 114 is expected


def test_a_table_of_models_and_a_plot():
    fits = {"salient": fit(game(False)), "uniform": fit(game(True))}
    table = compare(fits)
    assert list(table.index) == ["uniform", "salient"]
    assert table["ΔAIC"]["salient"] == pytest.approx(2 * (525.4923964520058 - 434.8336480791041))
    points = np.vstack([one.get_offsets() for one in fits["uniform"].plot().collections])
    assert len(points) == 18 and np.corrcoef(points.T)[0, 1] > 0.95
    with pytest.raises(ExactError, match="same data"):
        compare({"one": fit(COIN, {0: 3, 1: 4}), "other": fit(COIN, {0: 5, 1: 2})})


def test_vectorise_knows_any_function_and_keeps_its_digits():
    assert vectorise(sp.erf(x), x)([0, 1]) == pytest.approx([0, math.erf(1)])
    assert vectorise(sp.exp(x) - 1, x)(1e-17) == pytest.approx(1e-17, abs=0)
    assert vectorise(sp.log(1 + x), x)([1e-20, 1]) == pytest.approx([1e-20, math.log(2)], abs=0)
    assert vectorise(x**2 - 2 * x + 1, x)(1 + 2**-30) == pytest.approx(2**-60, rel=1e-6, abs=0)
    assert vectorise(sp.Max(x, 1) + sp.Piecewise((1, x < 2), (0, True)))([0, 3]).tolist() == [2, 3]


@pytest.mark.parametrize("alpha", [0, 0.5, 4, 3000])
def test_a_large_table_in_floats_agrees_with_its_certified_digits(alpha):
    true = Table(lambda u, w, t: u == 0 or w >= t, u=range(2), w=range(60), t=range(60))
    prior, cost = Table(lambda w: 1 + w % 7, w=range(60)), Table([0, x], u=range(2))
    speaker = (ALPHA * ((true * prior).normalised("w").log() - cost)).exp().normalised("u")
    table = (speaker * prior).sum("t").normalised("w").grouped(lambda w: w // 20, "w", third=...)
    curves = vectorise(table, ALPHA, x)(alpha, [0, 0.5])
    for key, digits in table.substitute({ALPHA: alpha, x: 0.5}).digits(12).items():
        assert curves[key][1] == pytest.approx(float(digits), rel=1e-9, abs=0)


def logistic(utility):
    return Distribution({True: sp.exp(utility), False: 1})


@pytest.mark.parametrize(("seed", "mean", "spread"), [(3, 175, 8), (0, 2000, 5), (1, 5e4, 2e4)])
def test_a_threshold_on_a_column_in_its_own_units(seed, mean, spread):
    random = np.random.RandomState(seed)
    z = random.randn(200)
    said = random.rand(200) < special.expit(2 * z)
    data = {"x": mean + spread * z, "said": said}

    def loss(slope, offset):  # in standard units, where it is easy
        return np.logaddexp(0, np.where(said, -1, 1) * (slope * z + offset)).sum()

    least = optimize.minimize(lambda point: loss(*point), [0, 0]).fun
    for utility in (p * (x - q), p * x + q):
        best = fit(choices(logistic(utility), data, "said", columns=[x]))
        assert best.log_likelihood == pytest.approx(-least, abs=1e-5)
        for end in best.interval(p):
            profile = optimize.minimize_scalar(lambda offset: loss(end * spread, offset)).fun
            assert profile - least == pytest.approx(stats.chi2.ppf(0.95, 1) / 2, abs=1e-3)


@pytest.mark.parametrize("bounds", [(-1e7, 1e7), (0, 1e9)])
def test_wide_bounds_change_nothing(bounds):
    ends = fit(logistic(x), {True: 80, False: 20}, {x: bounds}).interval(x)
    drops = 80 * np.log(0.8 / special.expit(ends)) + 20 * np.log(0.2 / (1 - special.expit(ends)))
    assert drops == pytest.approx([stats.chi2.ppf(0.95, 1) / 2] * 2, abs=1e-3)


def test_a_profile_follows_a_narrowing_ridge():
    """The first task fixes α(q − 1) alone. The second bounds α from below, but not from above."""
    sure = Distribution({True: 3 - sp.exp(-ALPHA), False: 1 + sp.exp(-ALPHA)})
    tasks = [(logistic(ALPHA * (q - 1)), {True: 80, False: 20}), (sure, {True: 70, False: 30})]
    assert fit(tasks).interval(ALPHA)[1] == math.inf


def test_a_second_peak_and_a_likelihood_with_no_top():
    assert "another peak" in fit(logistic(x**2), {True: 80, False: 20}).notes[0]
    with pytest.raises(ExactError, match="do not fix"):
        fit(logistic(ALPHA), {True: 80, False: 20}, lapse="e")
    for noise, rating in [("normal", 1), ("censored", 0.5), ("beta", 0.5)]:
        with pytest.raises(ExactError, match="matches every rating"):
            fit(ratings(p, {"y": [rating] * 5}, "y", noise=noise))


def test_a_climb_to_a_bound_stops_once_rounding_is_all_that_is_left():
    calls = []

    def surface(places):  # it nears its top, −20,000, as the first coordinate falls
        calls.append(places)
        return -20_000 - 50 * np.exp(places[:, 0]) - 300 * np.log(np.cosh(places[:, 1] - 1))

    summit = climb(surface, np.zeros(2))
    assert summit.is_settled and summit.height == pytest.approx(-20_000, abs=1e-6)
    assert len(calls) < 40
