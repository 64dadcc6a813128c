"""Fitting α and a cost for n degrees, from building the model to the estimates, with two peers."""

import math
import runpy
import sys

from harness import HERE, measure

import inputs  # isort: skip  (it needs the path that harness sets)


def _data(size):
    import sympy as sp

    from exact import RSA

    model = RSA(
        dict(enumerate(inputs.bell(size))),
        ["tall", ""],
        meaning=lambda u, w, t: not u or w >= t,
        alpha=sp.Symbol("alpha"),
        cost={"tall": sp.Symbol("c")},
        latents={"t": range(size)},
    )
    return [model.listener(said).marginal("world") for said in model.utterances]


def ours(size, bayesian=False):
    from scipy import optimize, stats  # noqa: F401

    from exact import RSA, floats  # noqa: F401

    counts = [dict(enumerate(row)) for row in inputs.heights_heard(size)]
    yield
    data = list(zip(_data(size), counts))
    if bayesian:
        priors = {"alpha": stats.uniform(0, 20), "c": stats.norm(0, 3)}
        yield floats.posterior(data, priors=priors).log_evidence
    else:
        yield floats.fit(data).log_likelihood


def by_hand(size):
    import numpy as np
    from scipy import optimize

    counts, prior = np.array(inputs.heights_heard(size)), np.array(inputs.bell(size))
    yield

    def loss(point):
        return -(counts * np.log(inputs.degree_listener(*point, prior))).sum()

    yield -optimize.minimize(loss, [1, 0], method="L-BFGS-B", bounds=[(0.01, 50), (-9, 9)]).fun


def memo(size):
    import jax
    import numpy as np
    from rivals import with_64_bits
    from scipy import optimize

    jnp = with_64_bits()
    counts, prior = jnp.array(inputs.heights_heard(size)), jnp.array(inputs.bell(size))
    yield
    listener = runpy.run_path(str(HERE / "degrees.memo"), {"PRIOR": prior})["L1"]
    both = jax.jit(jax.value_and_grad(lambda x: -(counts * jnp.log(listener(x[0], x[1]))).sum()))
    bounds = [(0.01, 50), (-9, 9)]
    yield -optimize.minimize(
        lambda x: tuple(map(np.array, both(x))),
        [1.0, 0.0],
        jac=True,
        method="L-BFGS-B",
        bounds=bounds,
    ).fun


def projection(path):
    from oracles import fits
    from scipy import optimize  # noqa: F401

    from exact import RSA, floats

    yield
    model = RSA(
        fits.WORLDS,
        fits.TRUE_IN,
        alpha="alpha",
        cost=lambda u: 1 if u.endswith("bare") else 2,
        contexts=fits.CONTEXTS,
        latents={"q": [0, 1]},
        qud=lambda w, q: w[q],
        prior=lambda w: "prior" if w[1] == "1" else "1 - prior",
        literal_prior=lambda w: 1,
    )

    def rating(verb):
        return model.listener(f"not {verb}").marginal(lambda w: w[1])["1"]

    task = floats.ratings(
        rating, path, "projective", "short_trigger", noise="normal", columns=["prior"]
    )
    yield floats.fit(task).log_likelihood


def _row(work, found, peer="", theirs=None, target=""):
    ratio = f"{theirs.seconds:.3g} s | {theirs.seconds / found.seconds:.2g}×" if theirs else " | "
    print(
        f"| {work} | {found.seconds:.3g} s | {found.megabytes:.0f} MB",
        f"| {peer} | {ratio} | {target} |",
        flush=True,
    )


if __name__ == "__main__":
    print("| work | ours | memory | peer | its time | ratio | target |\n" + "|---" * 7 + "|")
    for size in (50, 20, 200):
        found = measure("fitting.ours", size)
        for peer, name, target in (("by_hand", "numpy by hand", "0.5×"), ("memo", "memo", "2×")):
            theirs = measure(f"fitting.{peer}", size)
            if not math.isclose(found.answer, theirs.answer, abs_tol=1e-3):
                sys.exit(f"we reach {found.answer}, and {name} reaches {theirs.answer}")
            _row(f"fit, {size} degrees", found, name, theirs, target * (size == 50))
    _row("posterior and evidence, 50 degrees", measure("fitting.ours", 50, True), target="5 s")
    for path in sys.argv[1:]:
        _row(
            "572 ratings, each with its own prior",
            measure("fitting.projection", path),
            target="2 s",
        )
