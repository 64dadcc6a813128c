"""Expected values are conjugate closed forms, or sums over a plain numpy grid."""

import numpy as np
import pytest
import sympy as sp
from oracles import fits as oracle
from scipy import special, stats

from exact import RSA, Distribution, ExactError
from exact.floats import compare, posterior, ratings

p, q = sp.symbols("p q")
COIN = Distribution({0: p, 1: 1 - p})


@pytest.mark.parametrize(("heads", "tails"), [(7, 3), (0, 5), (1, 10**7), (500_000, 499_000)])
@pytest.mark.parametrize(("a", "b"), [(1, 1), (0.5, 0.5), (30, 2)])
def test_a_coin(heads, tails, a, b):
    found, true = (
        posterior(COIN, {0: heads, 1: tails}, {p: stats.beta(a, b)}),
        stats.beta(a + heads, b + tails),
    )
    assert found.mean(p) == pytest.approx(true.mean(), rel=1e-4)
    assert found.interval(p) == pytest.approx(true.interval(0.95), abs=2e-3 * true.std())
    assert found.log_evidence == pytest.approx(
        special.betaln(a + heads, b + tails) - special.betaln(a, b), abs=1e-4
    )


@pytest.mark.parametrize("counts", [[70, 30, 0], [4, 0, 9, 2], [40, 25, 3, 12, 20]])
def test_a_simplex_with_priors_cut_down_to_it(counts):
    symbols = sp.symbols(f"p:{len(counts) - 1}")
    model = Distribution(dict(enumerate([*symbols, 1 - sum(symbols)])))
    found = posterior(model, dict(enumerate(counts)), dict.fromkeys(symbols, stats.uniform()))
    shapes = np.array(counts) + 1
    assert found.method == ("sampler" if len(symbols) > 3 else "quadrature")
    evidence = (
        special.gammaln(shapes).sum() - special.gammaln(shapes.sum()) + special.gammaln(len(counts))
    )
    assert found.log_evidence == pytest.approx(evidence, abs=0.03 if len(symbols) > 3 else 2e-3)
    for symbol, shape in zip(symbols, shapes):
        true = stats.beta(shape, shapes.sum() - shape)
        assert found.mean(symbol) == pytest.approx(true.mean(), abs=0.06 * true.std())
        assert found.interval(symbol) == pytest.approx(true.interval(0.95), abs=0.2 * true.std())


def game(uniform):
    words, literal_prior = ["blue", "green", "circle", "square"], (lambda w: 1) if uniform else None
    model = RSA(
        oracle.SALIENCE,
        words,
        lambda u, w: u in w,
        "alpha",
        cost={"blue": "c", "green": "c"},
        literal_prior=literal_prior,
    )
    data = [(model.speaker(w), counts) for w, counts in oracle.PRODUCTION.items()]
    data += [(model.listener(u), counts) for u, counts in oracle.COMPREHENSION.items()]
    return posterior(data, priors={"alpha": stats.uniform(0, 20), "c": stats.norm(0, 1)})


def test_the_reference_game_against_a_grid():
    alphas, costs = np.linspace(1.4, 4.2, 57), np.linspace(-0.15, 0.45, 41)
    logs = np.array([[oracle.game(a, c, True) for c in costs] for a in alphas]) + stats.norm.logpdf(
        costs
    )
    found, rival = game(True), game(False)
    assert found.log_evidence == pytest.approx(
        special.logsumexp(logs) + np.log(0.05 * 0.015 / 20), abs=1e-4
    )
    assert found.mean("alpha") == pytest.approx(special.softmax(logs).sum(1) @ alphas, abs=1e-4)
    samples = found.samples()
    assert list(samples) == ["alpha", "c"] and samples.equals(found.samples())
    assert samples["c"].quantile([0.025, 0.975]).tolist() == pytest.approx(
        found.interval("c"), abs=0.01
    )
    table = compare({"salient": rival, "uniform": found})
    assert table["Bayes factor"].tolist() == pytest.approx([1, rival.bayes_factor(found)], abs=0)
    assert 85 < np.log(found.bayes_factor(rival)) < 95
    assert [axes.get_xlabel() for axes in found.plot()] == ["alpha", "c"]
    assert found.plot_predictions().collections


def test_two_peaks_and_a_ridge():
    both = posterior(Distribution({0: p**2, 1: 1}), {0: 4000, 1: 1000}, {p: stats.norm(0, 3)})
    assert both.mean(p) == pytest.approx(0, abs=1e-3) and both.interval(p, 0.5) == pytest.approx(
        (-2, 2), abs=0.01
    )
    ridge = posterior(
        Distribution({0: p, 1: q}), {0: 100, 1: 300}, {p: stats.expon(), q: stats.expon()}
    )
    assert ridge.mean(p) == pytest.approx(2 * 101 / 402, rel=1e-3)
    assert ridge.log_evidence == pytest.approx(special.betaln(101, 301), abs=1e-3)


def test_ratings_and_a_prior_that_the_model_cuts():
    y = np.random.default_rng(0).normal(0.5, 0.1, 20)
    found = posterior(
        ratings(p, {"y": y}, "y", noise="normal", spread=0.1), priors={p: stats.norm(0, 1)}
    )
    assert found.mean(p) == pytest.approx(y.sum() / 0.01 / (20 / 0.01 + 1), rel=1e-6)
    assert posterior(COIN, {0: 1}, {p: stats.uniform(-1, 4)}).log_evidence == pytest.approx(
        np.log(0.5), abs=1e-5
    )


def test_the_sampler_is_seeded_and_agrees():
    def run(seed):
        return posterior(COIN, {0: 7, 1: 3}, {p: stats.uniform()}, method="sampler", seed=seed)

    first = run(1)
    assert first.mean(p) == run(1).mean(p) == pytest.approx(2 / 3, abs=0.01)
    assert first.log_evidence == pytest.approx(special.betaln(8, 4), abs=4 * first.evidence_error)


def test_failure_is_reported():
    sure = RSA([0, 1], {"a": [0, 1], "b": [1]}, alpha=p).speaker(1)
    heavy = posterior(sure, {"b": 10}, {p: stats.halfcauchy()})
    assert "none" in repr(heavy) and heavy.median(p) > 3
    for attempt, named in [
        (lambda: heavy.mean(p), "too heavy a tail"),
        (
            lambda: posterior(COIN, {0: 7}, {p: stats.uniform()}, method="sampler", steps=50),
            "did not converge in 50",
        ),
        (lambda: posterior(COIN, {0: 7}, {}), "p has no prior"),
        (lambda: posterior(COIN, {0: 7}, {p: stats.poisson(1)}), "continuous"),
        (lambda: posterior(COIN, {0: 7}, {p: stats.uniform(2, 1)}), "no room"),
        (
            lambda: posterior(Distribution({0: p, 1: 0, 2: 1}), {1: 1}, {p: stats.expon()}),
            "rules it out",
        ),
    ]:
        with pytest.raises(ExactError, match=named):
            attempt()


def test_credible_intervals_cover_the_truth():
    random, prior, covered = np.random.default_rng(2), stats.uniform(0, 5), 0
    said = RSA([0, 1], {"a": [0, 1], "b": [1]}, alpha=p).speaker(1)
    for alpha in prior.rvs(200, random):
        count = random.binomial(100, 1 / (1 + 2**-alpha))
        low, high = posterior(said, {"b": count, "a": 100 - count}, {p: prior}).interval(p)
        covered += low < alpha < high
    assert 182 <= covered <= 197  # of 200, where 190 is expected
