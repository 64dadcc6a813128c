"""Our side of each comparison, and the cases that have a target but no peer."""

from operator import itemgetter

import inputs
import sympy as sp

from exact import (
    RSA,
    BayesClassifier,
    History,
    Model,
    common_ground,
    digits,
    meaning,
    smoking,
    substitute,
)

SYMBOLS = sp.symbols("alpha theta epsilon", positive=True)
HEARD = "John did not stop smoking"


def family_posterior(times, alpha=6, observe=0.4, noise=0.05):
    worlds, meanings, prior, heard = inputs.family(times)
    contexts = common_ground(worlds, [itemgetter(at) for at in range(times)], observe, noise)
    model = RSA(
        worlds, meanings, alpha=alpha, utterance_prior=prior, qud=itemgetter(-1), contexts=contexts
    )
    return dict(model.listener(heard).marginal("world"))[worlds[0]]


def family(times):
    yield
    value = family_posterior(times)
    yield lambda: float(digits(value))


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
