"""The peers' side of each comparison. They are installed by hand, and only for this."""

import json
import runpy
import subprocess
import tempfile
from pathlib import Path

import inputs

HERE = Path(__file__).parent
RULES = {
    "every boy smiles": "fails :- boy(X), \\+ smile(X).  holds :- \\+ fails.",
    "every boy knows some girl": "social(X) :- girl(Y), know(X, Y). "
    " fails :- boy(X), \\+ social(X).  holds :- \\+ fails.",
    # A running difference, which is far cheaper for ProbLog than findall over the boys.
    "most boys smile": """
        lead(0, 0).
        lead(N, D) :- nth(N, X), M is N - 1, lead(M, D), \\+ boy(X).
        lead(N, D) :- nth(N, X), M is N - 1, lead(M, E), boy(X), smile(X), D is E + 1.
        lead(N, D) :- nth(N, X), M is N - 1, lead(M, E), boy(X), \\+ smile(X), D is E - 1.
        anyone :- boy(_).
        holds :- size(N), lead(N, D), D > 0.
        holds :- \\+ anyone.
    """,
}


def problog(sentence, boys, girls):
    from problog import get_evaluatable
    from problog.engine import DefaultEngine
    from problog.program import PrologString

    names, facts = inputs.crowd(boys, girls)
    lines = [f"{chance / 100}::{p}({', '.join(xs)})." for p, xs, chance in facts]
    lines += [f"nth({n}, {x})." for n, x in enumerate(names, 1) if "most" in sentence]
    text = "\n".join([*lines, f"size({boys}).", RULES[sentence], "query(holds)."])
    yield
    program = DefaultEngine().prepare(PrologString(text))
    yield
    yield next(iter(get_evaluatable("sdd").create_from(program).evaluate().values()))


def _family_data(times):
    worlds, meanings, prior, heard = inputs.family(times)
    return {
        "truth": [[int(w in true_in) for w in worlds] for true_in in meanings.values()],
        "prior": list(map(float, prior.values())),
        "weight": list(map(float, inputs.family_contexts(times).values())),
        "answer": [int(w[-1] == "T") for w in worlds],
        "heard": list(meanings).index(heard),
    }


def with_64_bits():
    import jax
    import jax.numpy as jnp
    import memo  # noqa: F401

    jax.config.update("jax_enable_x64", True)
    jnp.zeros(1).block_until_ready()
    return jnp


def _memo_listener(data):
    keys = {"TRUE": "truth", "PRIOR": "prior", "WEIGHT": "weight", "ANSWER": "answer"}
    scope = {name: with_64_bits().array(data[key]) for name, key in keys.items()}
    return runpy.run_path(str(HERE / "family.memo"), scope)["L1"]


def _twice(call):
    """memo's first call, which compiles, is the loading; its second is the work."""
    yield
    call()
    yield
    yield call()


def memo_family(times):
    data = _family_data(times)
    listener = _memo_listener(data)
    yield from _twice(lambda: float(listener(6.0)[data["heard"], 0]))


def memo_dense(size):
    scope = {"TRUE": with_64_bits().array(inputs.graded(size))}
    listener = runpy.run_path(str(HERE / "dense.memo"), scope)["L"]
    yield from _twice(lambda: float(listener(4.0, 2)[0, 0]))


def memo_thresholds(size):
    scope = {"PRIOR": with_64_bits().array(inputs.bell(size))}
    listener = runpy.run_path(str(HERE / "thresholds.memo"), scope)["L1"]
    yield from _twice(lambda: float(listener(4.0)[0, 3 * size // 4]))


def memo_vectorised():
    import jax
    import jax.numpy as jnp

    data = _family_data(2)
    listener = _memo_listener(data)
    run, alphas = (
        jax.jit(jax.vmap(lambda alpha: listener(alpha)[data["heard"]])),
        jnp.linspace(0, 20, 10_000),
    )
    run(alphas).block_until_ready()
    yield
    curves = run(alphas).block_until_ready()
    yield lambda: float(curves[:, 0].mean())


def webppl(times):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "family.wppl"
        data = f"var data = JSON.parse('{json.dumps(_family_data(times))}');\n"
        path.write_text(data + (HERE / "family.wppl").read_text())
        yield
        done = subprocess.run(["webppl", path], capture_output=True, text=True, check=True)
        yield json.loads(next(line for line in done.stdout.splitlines() if line.startswith("{")))


def nltk(count):
    import nltk

    texts = [text.split() for text in inputs.sentences(count)]
    yield
    parser = nltk.FeatureChartParser(
        nltk.grammar.FeatureGrammar.fromstring((HERE / "fragment.fcfg").read_text())
    )
    meanings = [next(parser.parse(words)).label()["SEM"].simplify() for words in texts]
    yield lambda: sum(str(one).count("boy(") for one in meanings)


def sympy(times):
    import sympy as sp

    alpha, theta, epsilon = symbols = sp.symbols("alpha theta epsilon", positive=True)
    worlds, meanings, prior, heard = inputs.family(times)
    yield
    weights = dict.fromkeys(worlds, 0)
    for mask, weight in inputs.family_contexts(times, theta, epsilon).items():
        context = {w for at, w in enumerate(worlds) if mask >> at & 1}
        for world in context & set(meanings[heard]):
            scores = {}
            for said, true_in in meanings.items():
                if world in (left := context & set(true_in)):
                    scores[said] = (
                        sp.Rational(prior[said])
                        * sp.Rational(sum(w[-1] == world[-1] for w in left), len(left)) ** alpha
                    )
            weights[world] += weight * scores[heard] / sp.Add(*scores.values())
    value = weights[worlds[0]] / sp.Add(*weights.values())
    yield lambda: [float(value.subs(dict(zip(symbols, (6, 0.4, 0.05))))), sp.count_ops(value)]
