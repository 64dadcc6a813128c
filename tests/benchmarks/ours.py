"""Our side of each comparison, and the cases that have a target but no peer."""

from operator import itemgetter

import inputs
import sympy as sp

from exact import (
    RSA,
    BayesClassifier,
    History,
    Model,
    Table,
    common_ground,
    digits,
    meaning,
    smoking,
    substitute,
)

SYMBOLS = sp.symbols("alpha theta epsilon", positive=True)
HEARD = "John did not stop smoking"


def family_listener(times, alpha=6, observe=0.4, noise=0.05):
    worlds, meanings, prior, heard = inputs.family(times)
    contexts = common_ground(worlds, [itemgetter(at) for at in range(times)], observe, noise)
    model = RSA(
        worlds, meanings, alpha=alpha, utterance_prior=prior, qud=itemgetter(-1), contexts=contexts
    )
    return model.listener(heard).marginal("world")


def family_posterior(times, *parameters, **named):
    return dict(family_listener(times, *parameters, **named))["T" * times]


def family(times):
    yield
    value = family_posterior(times)
    top, bottom = value.p, value.q
    yield lambda: top / bottom


def family_digits(times):
    yield
    yield float(family_listener(times).digits(8)["T" * times])


def dense(size, depth=2, count=8):
    meanings = inputs.graded(size)
    yield
    model = RSA(range(size), range(size), meaning=meanings, alpha=4)
    yield float(model.listener(0, depth=depth).digits(count)[0])


def dense_tables(size):
    meanings = inputs.graded(size)
    yield
    listener = Table(meanings, u=range(size), w=range(size)).normalised("w")
    for _ in range(2):
        listener = (listener**4).normalised("u").normalised("w")
    yield float(listener.at(u=0).distribution().digits(8)[0])


def _adjective(u, w, high, low):
    return w >= high if u == "tall" else w <= low if u == "short" else True


def thresholds(size):
    prior, degrees = inputs.bell(size), range(size)
    yield
    model = RSA(
        dict(enumerate(prior)),
        ["tall", "short", ""],
        meaning=_adjective,
        alpha=4,
        cost={"tall": 1, "short": 1},
        latents={"high": degrees, "low": degrees},
    )
    yield float(model.listener("tall").marginal("world").digits(8)[3 * size // 4])


def thresholds_tables(size):
    prior, degrees, words = inputs.bell(size), range(size), ["tall", "short", ""]
    yield
    true, prior = (
        Table(_adjective, u=words, w=degrees, high=degrees, low=degrees),
        Table(prior, w=degrees),
    )
    utility = (true * prior).normalised("w").log() - Table([1, 1, 0], u=words)
    listener = ((4 * utility).exp().normalised("u") * prior).at(u="tall").sum("high", "low")
    yield float(listener.distribution().digits(8)[3 * size // 4])


def one_threshold(size):
    prior = inputs.bell(size)
    yield
    model = RSA(
        dict(enumerate(prior)),
        ["tall", ""],
        meaning=lambda u, w, t: not u or w >= t,
        alpha=4.7,
        cost={"tall": 0.3},
        latents={"t": range(size)},
    )
    yield float(model.listener("tall").marginal("world").digits(8)[3 * size // 4])


def symbolic_family(times):
    yield
    value = family_posterior(times, *SYMBOLS)
    yield lambda: [
        float(substitute(value, dict(zip(SYMBOLS, (6, 0.4, 0.05))))),
        sp.count_ops(value.doit()),
    ]


def quantified(sentence, boys, girls):
    text, kind = inputs.model_text(*inputs.crowd(boys, girls)), meaning(sentence)
    yield
    model = Model.parse(text)
    yield
    value = model.p(kind)
    yield lambda: float(digits(value))


def parsing(count):
    texts = inputs.sentences(count)
    yield
    meanings = [meaning(text) for text in texts]
    yield lambda: sum(str(one).count("boy(") for one in meanings)


def vectorised():
    import numpy as np

    from exact.floats import vectorise

    run, alphas = (
        vectorise(smoking(SYMBOLS[0]).listener(HEARD).marginal("world")),
        np.linspace(0, 20, 10_000),
    )
    run(alphas)
    yield
    curves = run(alphas)
    yield lambda: float(curves["TT"].mean())


def symbolic_posterior():
    yield
    yield len(smoking(*SYMBOLS).listener(HEARD).marginal("world")["TT"].free_symbols)


def published(name):
    from gallery import largest_error

    yield
    yield largest_error(name)


def proofs():
    from exact.proofs.reporting import run_scripts

    yield
    yield max(found.seconds for found in run_scripts() if found.script.startswith("qgl"))


def _first_classification(history):
    classifier = BayesClassifier(history, ["A0", "B0"], [[f"A{n}", f"B{n}"] for n in range(1, 10)])
    return classifier.classify([f"A{n}" for n in range(1, 10)])["A0"]


def learning(count, from_text=False):
    rows = inputs.observations(count)
    text = "\n".join("p({} : {}) = {}".format(*row) for row in rows)
    yield
    yield float(_first_classification(History.parse(text) if from_text else History(rows)))


def appending(count):
    _first_classification(history := History(inputs.observations(count)))
    yield
    for situation, kind, chance in inputs.observations(1000):
        history.append(f"new {situation}", kind, chance)
    yield len(history)


def evidence(types, graded):
    names = [f"E{n}" for n in range(types)]
    rows = [
        (f"s{s}", name, (1 + (7 * s + 3 * n * s + n) % 9) / 10)
        for s in range(20)
        for n, name in enumerate(names)
    ]
    history = History(rows + [(f"s{s}", "AB"[s % 2], 1) for s in range(20)])
    yield
    value = BayesClassifier(history, ["A", "B"], names).classify(
        dict.fromkeys(names, 0.8 if graded else 1)
    )["A"]
    yield lambda: float(digits(value))
