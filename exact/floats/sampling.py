"""A density in many dimensions: emcee for the draws, and importance sampling for the mass."""

from __future__ import annotations

import numpy as np

from exact.errors import UndefinedError
from exact.extras import optional
from exact.floats.climbing import Surface
from exact.floats.quadrature import Integral
from exact.progress import progress
from exact.tables.cells import Array

_STRETCH = 250  # steps between looks at the chains
_TIMES_OVER = 50  # emcee's rule: a chain is this many times as long as its memory
_PROPOSALS = 20_000


def sample(surface: Surface, starts: Array, seed: int, steps: int) -> Integral | None:
    """Start from the best of some draws from the prior. None if the density is 0 at nearly all."""
    emcee, random = optional("emcee", "fit"), np.random.RandomState(seed)
    size = starts.shape[1]
    walkers, heights = max(64, 4 * size), surface(starts)
    if not np.isfinite(heights[best := np.argsort(-heights)[:walkers]]).all():
        return None
    moves = [
        (emcee.moves.DEMove(), 0.8),
        (emcee.moves.DEMove(gamma0=1.0), 0.1),
        (emcee.moves.StretchMove(), 0.1),
    ]
    sampler = emcee.EnsembleSampler(walkers, size, surface, moves=moves, vectorize=True)
    state, goal = emcee.State(starts[best], random_state=random.get_state()), steps
    with progress(
        lambda: f"sampling, {sampler.iteration:,} steps", lambda: sampler.iteration / goal
    ):
        for _ in range(2):  # a walker that is left far below the rest joins them
            state = sampler.run_mcmc(state, _STRETCH, store=False)
            is_lost = state.log_prob < np.median(state.log_prob) - 15 - size
            found = state.coords[random.choice(np.flatnonzero(~is_lost), is_lost.sum())]
            state.coords[is_lost], state.log_prob = found + 1e-6 * random.randn(*found.shape), None
        while True:
            state = sampler.run_mcmc(
                state,
                min(max(_STRETCH, sampler.iteration // 4), steps - sampler.iteration),
                skip_initial_state_check=True,
            )
            chain = sampler.get_chain(discard=sampler.iteration // 5)
            with np.errstate(all="ignore"):
                memory = np.nan_to_num(
                    emcee.autocorr.integrated_time(chain, tol=0), nan=steps
                ).max()
                apart = (chain.mean(0).var(0) / chain.var(0).mean(0)).max()
            if len(chain) > _TIMES_OVER * max(memory, 2) and apart < 0.1:
                break
            if sampler.iteration >= steps:
                raise UndefinedError(
                    f"the sampler did not converge in {steps:,} steps: its chains forget the past "
                    f"in about {memory:,.0f}, and need {_TIMES_OVER} times that to agree",
                    "raise steps=, narrow the priors, or drop a parameter that the data do not fix",
                )
            goal = min(steps, max(sampler.iteration + _STRETCH, 1.25 * _TIMES_OVER * memory))
    draws = chain[:: max(1, int(memory / 4))].reshape(-1, size)
    return Integral(
        draws,
        np.full(len(draws), 1 / len(draws)),
        np.zeros(size),
        *_log_mass(surface, draws, random),
    )


def _log_mass(surface: Surface, draws: Array, random: np.random.RandomState) -> tuple[float, float]:
    """With its standard error. The proposal has the draws' shape, and heavier tails."""
    shape = np.atleast_2d(np.cov(draws.T))
    proposal = optional("scipy.stats", "fit").multivariate_t(
        draws.mean(0), shape, df=4, seed=random
    )
    places = proposal.rvs(_PROPOSALS).reshape(_PROPOSALS, -1)
    logs = surface(places) - proposal.logpdf(places)
    ratios = np.exp(logs - logs.max())
    return float(logs.max() + np.log(ratios.mean())), float(
        ratios.std() / ratios.mean() / np.sqrt(_PROPOSALS)
    )
