"""Bayesian data analysis: the posterior over a model's parameters, and its evidence."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp

from exact.budget import depth_guarded, guarded_methods
from exact.errors import ExactError, UndefinedError, quoted
from exact.extras import optional
from exact.floats.climbing import Surface
from exact.floats.fitting import Fit, require_level
from exact.floats.likelihood import Likelihood
from exact.floats.quadrature import Integral, integrate
from exact.floats.sampling import sample
from exact.floats.space import FAR, Space
from exact.floats.tasks import tasks_of
from exact.shown import Shown, display
from exact.tables.cells import Array

_METHODS = ("quadrature", "sampler")
_DRAWS, _MOST_FOR_QUADRATURE, _ROUGH_EVIDENCE = 4_000, 3, 0.1


@guarded_methods
class Posterior(Shown):
    """The posterior over the parameters. `method` says how it was found.

    >>> from scipy.stats import uniform
    >>> from exact import floats
    >>> coin = Distribution({"heads": "q", "tails": "1 - q"})
    >>> post = floats.posterior(coin, {"heads": 3, "tails": 1}, {"q": uniform(0, 1)})
    >>> round(post.median("q"), 2), round(post.log_evidence, 2), post.method
    (0.69, -3.0, 'quadrature')
    """

    def __init__(
        self, likelihood: Likelihood, priors: list[Any], method: str, seed: int, steps: int
    ) -> None:
        self._likelihood, self._priors, self.method = likelihood, priors, method
        self._seed, self._steps = seed, steps
        self._space = Space(likelihood.constraints)
        if not priors:
            self._found = Integral(
                np.zeros((1, 0)), np.ones(1), np.zeros(0), likelihood(np.zeros((1, 0)))[0], 0.0
            )
        found = self._integral(likelihood) if priors else self._found
        if found is None or found.log_mass == -np.inf:
            raise likelihood.impossible(self._space.points(self._from_the_prior))
        self._found, self._points = found, self._space.points(found.places)

    @cached_property
    def _from_the_prior(self) -> Array:
        """Coordinates drawn from the priors, within each parameter's own range."""
        shares = np.random.default_rng(self._seed).uniform(size=(len(self._priors), _DRAWS))
        columns = [
            prior.ppf(low + (high - low) * row)
            for prior, row, (low, high) in zip(self._priors, shares, self._shares)
        ]
        return self._space.coordinates(np.array(columns).reshape(-1, _DRAWS).T)

    @cached_property
    def _shares(self) -> list[Array]:
        """Each prior's mass below the two ends of its parameter's range."""
        ranges = (
            Space(self._likelihood.constraints, at).range_of_first()
            for at in range(len(self._priors))
        )
        return [prior.cdf(np.array(ends)) for prior, ends in zip(self._priors, ranges)]

    def _integral(self, log_likelihood: Surface) -> Integral | None:
        def surface(coordinates: Array) -> Array:
            points, logs = self._space.with_volume(coordinates)
            with np.errstate(all="ignore"):
                logs = logs + sum(
                    prior.logpdf(points[:, at]) for at, prior in enumerate(self._priors)
                )
            logs = np.where(np.isfinite(logs) & (abs(coordinates) < FAR).all(1), logs, -np.inf)
            logs[logs > -np.inf] += log_likelihood(points[logs > -np.inf])
            return logs

        inside = self._from_the_prior[(abs(self._from_the_prior) < FAR).all(1)]
        inside = (
            inside
            if len(inside) > 100
            else np.random.default_rng(self._seed).normal(size=(_DRAWS, self._space.size))
        )
        if self.method == "sampler":
            return sample(surface, inside, self._seed, self._steps)
        return integrate(surface, inside.min(0), inside.max(0))

    @cached_property
    def _prior_mass(self) -> tuple[float, float]:
        """The priors are cut down to the side conditions, and so have to be scaled up."""
        constraints = self._likelihood.constraints
        if constraints.curved or any(sum(map(bool, line[:-1])) > 1 for line in constraints.lines):
            found = self._integral(
                lambda points: np.where(self._likelihood.allows(points), 0, -np.inf)
            )
            assert found
            return found.log_mass, found.error
        return sum(math.log(high - low) for low, high in self._shares), 0.0

    @property
    def evidence_error(self) -> float:
        """An estimate of the error in `log_evidence`."""
        return self._found.error + self._prior_mass[1]

    @property
    def log_evidence(self) -> float:
        """The logarithm of the likelihood's mean under the priors."""
        if self.evidence_error > _ROUGH_EVIDENCE:
            message = f"the log evidence did not converge: it is off by {self.evidence_error:.2g}"
            raise UndefinedError(
                message, "the posterior is far from one bell; use fewer parameters"
            )
        return self._found.log_mass - self._prior_mass[0]

    def bayes_factor(self, rival: Posterior) -> float:
        """How many times likelier the data are under this model than under its rival.

        >>> from scipy.stats import uniform
        >>> from exact import floats
        >>> coin, seen = Distribution({"heads": "q", "tails": "1 - q"}), {"heads": 1}
        >>> high, low = (floats.posterior(coin, seen, {"q": uniform(a, 0.5)}) for a in (0.5, 0))
        >>> round(high.bayes_factor(low), 2)
        3.0
        """
        _require_same_data({"one": self, "other": rival}, (Posterior,))
        with np.errstate(over="ignore"):
            return float(np.exp(self.log_evidence - rival.log_evidence))

    @property
    def symbols(self) -> list[sp.Symbol]:
        return list(self._likelihood.symbols)

    def mean(self, symbol: sp.Symbol | str) -> float:
        """The posterior mean of a parameter.

        >>> from scipy.stats import uniform
        >>> from exact import floats
        >>> coin = Distribution({"heads": "q", "tails": "1 - q"})
        >>> round(floats.posterior(coin, {"heads": 2}, {"q": uniform(0, 1)}).mean("q"), 2)
        0.75
        """
        values, weights = self._points[:, self._likelihood.symbol(symbol)], self._found.weights
        masses = abs(values) * weights
        in_tail = (
            masses[weights < weights.max() * 1e-6].sum()
            if self.method == "quadrature"
            else masses.max()
        )
        if in_tail > 0.02 * masses.sum():
            hint = "use its median and interval, or a prior with a lighter tail"
            raise UndefinedError(f"the posterior of {symbol} has too heavy a tail for a mean", hint)
        return float(values @ weights)

    def _quantiles(self, symbol: sp.Symbol | str, *shares: float) -> list[float]:
        values, merged = np.unique(
            self._points[:, self._likelihood.symbol(symbol)], return_inverse=True
        )
        weights, probit = (
            np.bincount(merged, self._found.weights),
            optional("scipy.special", "fit").ndtri,
        )
        below = np.clip(weights.cumsum() - weights / 2, 1e-300, 1 - 1e-16)
        return list(map(float, np.interp(probit(shares), probit(below), values)))

    def median(self, symbol: sp.Symbol | str) -> float:
        """The value with half of the posterior on either side."""
        return self._quantiles(symbol, 0.5)[0]

    def interval(self, symbol: sp.Symbol | str, level: float = 0.95) -> tuple[float, float]:
        """The credible interval that leaves equal tails.

        >>> from scipy.stats import uniform
        >>> from exact import floats
        >>> coin = Distribution({"heads": "q", "tails": "1 - q"})
        >>> post = floats.posterior(coin, {"heads": 3, "tails": 1}, {"q": uniform(0, 1)})
        >>> [round(end, 2) for end in post.interval("q")]
        [0.28, 0.95]
        """
        tail = (1 - require_level(level)) / 2
        low, high = self._quantiles(symbol, tail, 1 - tail)
        return low, high

    def _draws(self, count: int) -> Array:
        random, (places, weights, step, _, _) = np.random.default_rng(self._seed), self._found
        cells = places[random.choice(len(places), count, p=weights)]
        jittered = self._space.points(cells + step * random.uniform(-0.5, 0.5, cells.shape))
        return np.where(
            self._likelihood.allows(jittered)[:, None], jittered, self._space.points(cells)
        )

    def samples(self, count: int = _DRAWS) -> Any:
        """Seeded draws as a pandas frame, with a column for each parameter."""
        if not isinstance(count, int) or count < 1:
            raise ExactError(
                f"cannot give {quoted(count)} samples", "ask for a positive whole number"
            )
        return optional("pandas", "fit").DataFrame(
            self._draws(int(count)), columns=list(map(str, self.symbols))
        )

    def predictions(self) -> Any:
        """A frame of what was observed in each condition, beside the mean prediction."""
        return optional("pandas", "fit").DataFrame(self._likelihood.predictions(self._draws(200)))

    def plot(self) -> Any:
        """Each parameter's posterior beside its prior. It returns a list of matplotlib's axes."""
        return display("pictures.fits").plot_parameters(self, self._priors)

    def plot_predictions(self, axes: Any = None) -> Any:
        """Predictions against data. Returns matplotlib's axes."""
        return display("pictures.fits").plot_predictions(self.predictions(), axes)


@depth_guarded
def posterior(
    data: Any,
    counts: Any = None,
    priors: Mapping[Any, Any] | None = None,
    *,
    lapse: Any = None,
    method: str | None = None,
    seed: int = 0,
    steps: int = 20_000,
) -> Posterior:
    """The posterior over a model's symbols. `data`, `counts` and `lapse` are as for `fit`.

    priors: from each symbol to a continuous distribution of scipy.stats, such as `uniform(0, 20)`.
    method: "quadrature", the default for up to three parameters; or "sampler", which takes at most
        `steps`, and is repeatable by its `seed`.

    >>> from scipy.stats import uniform
    >>> from exact import floats
    >>> coin = Distribution({"heads": "q", "tails": "1 - q"})
    >>> post = floats.posterior(coin, {"heads": 3, "tails": 1}, {"q": uniform(0, 1)})
    >>> round(post.mean("q"), 3)
    0.667
    """
    if priors is None and not isinstance(data, Mapping):
        counts, priors = None, counts
    likelihood = Likelihood(tasks_of(data, counts, lapse))
    if not isinstance(priors or {}, Mapping):
        raise ExactError("the priors are not a dict", "write {alpha: scipy.stats.uniform(0, 20)}")
    given = {likelihood.symbol(symbol): prior for symbol, prior in (priors or {}).items()}
    for at, symbol in enumerate(likelihood.symbols):
        if not all(hasattr(given.get(at), name) for name in ("logpdf", "ppf", "cdf", "dist")):
            hint = "give a continuous one with its parameters, such as scipy.stats.uniform(0, 20)"
            raise ExactError(f"{symbol} has no prior{' of scipy.stats' * (at in given)}", hint)
        if np.ndim(ends := given[at].support()) != 1 or np.isnan(ends).any():
            raise ExactError(
                f"the prior for {symbol} is not one distribution", "check its parameters"
            )
        likelihood.constraints.bound(at, *ends)
    method = method or _METHODS[len(given) > _MOST_FOR_QUADRATURE]
    if method not in _METHODS[len(given) > _MOST_FOR_QUADRATURE :]:
        raise ExactError(
            f"the method {quoted(method)} does not serve here",
            'use "sampler"; or for up to three parameters, "quadrature"',
        )
    if not (isinstance(seed, int) and isinstance(steps, int) and 0 <= seed < 2**32 and steps >= 10):
        raise ExactError(
            "the seed or the number of steps is out of range",
            "give whole numbers, such as seed=1, steps=50_000",
        )
    return Posterior(likelihood, [given[at] for at in sorted(given)], method, seed, steps)


def _require_same_data(models: Any, kinds: tuple[type, ...]) -> None:
    if (
        not isinstance(models, Mapping)
        or not models
        or not all(isinstance(one, kinds) for one in models.values())
    ):
        hint = 'pass {"name": result, ...}, with results of floats.fit or floats.posterior'
        raise ExactError("these are not models that can be compared", hint)
    first, *others = (model._likelihood.tallies() for model in models.values())
    if any(len(other) != len(first) or not np.allclose(other, first, 1e-9) for other in others):
        listed = ", ".join(
            f"{quoted(name)} has {model._likelihood.size:g} trials"
            for name, model in models.items()
        )
        raise ExactError(
            f"these models were not given the same data: {listed}", "fit each to all of it"
        )


@depth_guarded
def compare(models: Mapping[str, Fit | Posterior]) -> Any:
    """A frame with a row for each model, the best first: AIC for fits, evidence for posteriors.

    >>> from exact import floats
    >>> counts, fair = {"heads": 30, "tails": 10}, Distribution(["heads", "tails"])
    >>> bent = Distribution({"heads": "q", "tails": "1 - q"})
    >>> fits = {"fair": floats.fit(fair, counts), "bent": floats.fit(bent, counts)}
    >>> list(floats.compare(fits).index)
    ['bent', 'fair']
    """
    _require_same_data(models, (Fit, Posterior))
    rows = [
        {"parameters": len(model.values), "log-likelihood": model.log_likelihood, "AIC": model.aic}
        if isinstance(model, Fit)
        else {"parameters": len(model.symbols), "log evidence": model.log_evidence}
        for model in models.values()
    ]
    frame = optional("pandas", "fit").DataFrame(rows, list(models))
    if "log evidence" in frame:
        frame["Bayes factor"] = np.exp(frame["log evidence"] - frame["log evidence"].max())
        frame = frame.sort_values("log evidence", ascending=False, kind="stable")
    if "AIC" in frame:
        frame.insert(frame.columns.get_loc("AIC") + 1, "ΔAIC", frame["AIC"] - frame["AIC"].min())
        frame = frame.sort_values("AIC", kind="stable")
    return frame
