"""`exact demo`: both papers in four steps."""

from __future__ import annotations

from argparse import Namespace

import sympy as sp

from exact.cli.reports import Report
from exact.fragment.language import readings
from exact.numbers.substitution import digits
from exact.pragmatics.projection import HEARD, smoking
from exact.probability.model import Model

_PAPER_MODEL = {"s1 : smile(kim)": "0.7", "s2 : smile(kim)": "0.3", "s3 : smile(kim)": "0.4"}


def demo(options: Namespace) -> Report:
    reading = readings("a boy smiles")[0]
    model = Model(_PAPER_MODEL, individuals=["kim"])
    value = model.p(kind := readings("Kim smiles")[0].type)
    numeric = smoking().listener(HEARD).marginal("world")
    symbolic = (
        smoking(*sp.symbols("alpha theta epsilon", positive=True)).listener(HEARD).marginal("world")
    )
    return Report(
        [
            '1. From "a boy smiles" to its record type\n',
            reading.steps,
            '\n2. The probability of "Kim smiles"\n',
            model,
            f"\np({kind}) = {value} = {digits(value).normalize()}",
            f'\n3. What a listener concludes from "{HEARD}"',
            "   A world says whether he smoked, and whether he smokes.\n",
            numeric,
            "\n4. The same in closed form: rationality α, chance of an observation θ, noise ε\n",
            symbolic,
        ]
    )
