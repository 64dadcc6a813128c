"""Published Bayesian networks beside pgmpy, each side from its own text. It needs pgmpy.

The queries are every marginal, and one posterior given three of the network's last effects.
`python networks.py alarm water` runs some; `--posteriors` asks for every variable's posterior.
"""

import gzip
import itertools
import json
import math
import re
import sys
import tempfile
from decimal import Decimal
from importlib.resources import files
from pathlib import Path

from harness import measure

from oracles.networks import Node, Writing  # isort: skip  (it needs the path that harness sets)

NETWORKS = "asia sachs child alarm insurance hepar2 win95pts hailfinder water barley mildew".split()


def _questions(folder):
    return json.loads((Path(folder) / "questions.json").read_text())


def theirs(folder):
    from pgmpy.inference import VariableElimination
    from pgmpy.readwrite import BIFReader

    text, questions = (Path(folder) / "network.bif").read_text(), _questions(folder)
    yield
    engine = VariableElimination(BIFReader(string=text).get_model())
    yield
    found = [
        engine.query([question["variable"]], question["evidence"], show_progress=False)
        for question in questions
    ]
    yield [value for factor in found for value in factor.values.tolist()]


def ours(folder, by_values):
    from exact import Model

    text, questions = (Path(folder) / "network.ttr").read_text(), _questions(folder)
    yield
    model = Model.parse(text)
    yield
    found = []
    for question in questions:
        if by_values:
            found += [model.p(claim, question["given"]) for claim in question["claims"]]
        else:
            found += model.distribution(question["claims"][0], question["given"]).values()
    yield lambda: [value.p / value.q for value in found]


def _plain(name, prefix):
    return prefix + re.sub(r"\W", lambda sign: f"x{ord(sign[0])}", name)


def _summing_to_one(column):
    """The published decimals, with what rounding left over put on the largest."""
    chances = [Decimal(repr(chance)) for chance in column]
    chances[chances.index(max(chances))] += 1 - sum(chances)
    return chances


def prepare(name, folder, all_posteriors):
    """Write both texts and the questions. In a process of its own, which keeps the others small."""
    from pgmpy.readwrite import BIFReader

    from exact import Model

    yield
    packed = files("pgmpy.utils") / "example_models" / f"{name}.bif.gz"
    (Path(folder) / "network.bif").write_bytes(text := gzip.decompress(packed.read_bytes()))
    network, nodes = BIFReader(string=text.decode()).get_model(), {}
    tables = {table.variable: table for table in network.get_cpds()}
    # One spelling for each state, since a model takes HIGH beside High for a slip.
    states = {v: [_plain(s.lower(), "S") for s in t.state_names[v]] for v, t in tables.items()}
    for variable, table in tables.items():
        parents = table.variables[1:]
        cases = itertools.product(*map(states.get, parents))
        columns = map(_summing_to_one, table.get_values().T.tolist())
        names = [_plain(parent, "v") for parent in parents]
        nodes[_plain(variable, "v")] = Node(states[variable], names, dict(zip(cases, columns)))
    (Path(folder) / "network.ttr").write_text(Writing(nodes, number="{:f}".format).text())

    def claim(variable, state):
        at = tables[variable].state_names[variable].index(state)
        return f"{_plain(variable, 'v')} : {states[variable][at]}"

    sample = network.simulate(1, seed=0, show_progress=False).iloc[0]
    evidence = {leaf: str(sample[leaf]) for leaf in sorted(network.get_leaves())[-3:]}
    hidden = [v for v in tables if v not in evidence] if all_posteriors else network.get_roots()[:1]
    questions = [
        {
            "variable": variable,
            "evidence": given,
            "claims": [claim(variable, state) for state in tables[variable].state_names[variable]],
            "given": ", ".join(itertools.starmap(claim, given.items())) or None,
        }
        for variable, given in [*((v, {}) for v in tables), *((v, evidence) for v in hidden)]
    ]
    (Path(folder) / "questions.json").write_text(json.dumps(questions))
    taken = Model.from_pgmpy(network)
    assert Model.parse(str(taken)) == taken
    marginals = [value.p / value.q for v in tables for value in taken.distribution(v).values()]
    yield [len(tables), sum(table.values.size for table in tables.values()), marginals]


def main(arguments):
    print(
        "| network | variables | rows | pgmpy: load, queries | ours: load, `distribution`, `p` "
        "| ratio in all | ratio of queries: `distribution`, `p` | memory |\n" + "|---" * 8 + "|"
    )
    for name in [word for word in arguments if word in NETWORKS] or NETWORKS:
        with tempfile.TemporaryDirectory() as folder:
            made = measure("networks.prepare", name, folder, "--posteriors" in arguments, repeats=1)
            peer = measure("networks.theirs", folder)
            whole, each = (measure("networks.ours", folder, flag) for flag in (False, True))
        variables, rows, marginals = made.answer
        assert len(whole.answer) == len(each.answer) == len(peer.answer)
        for answers in (whole.answer, each.answer, marginals):
            if not all(math.isclose(a, b, abs_tol=1e-5) for a, b in zip(answers, peer.answer)):
                sys.exit(f"{name}: we and pgmpy disagree")
        print(
            f"| {name} | {variables} | {rows:,} | {peer.loading:.2g} s, {peer.seconds:.2g} s "
            f"| {each.loading:.2g} s, {whole.seconds:.2g} s, {each.seconds:.2g} s "
            f"| {(peer.loading + peer.seconds) / (each.loading + each.seconds):.1f}× "
            f"| {peer.seconds / whole.seconds:.1f}×, {peer.seconds / each.seconds:.1f}× "
            f"| {max(each.megabytes, whole.megabytes):.0f} MB |",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:])
