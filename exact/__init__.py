"""Exact probabilistic semantics and pragmatics: probabilistic TTR and Rational Speech Acts."""

from __future__ import annotations

from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

from exact.collection import imported

# In a checkout, exact.grammar and exact.proofs are found in the installed copy.
__path__ = extend_path(__path__, __name__)
__version__ = "0.2.0"

if TYPE_CHECKING:
    from exact import floats, printed  # noqa: F401
    from exact.budget import limits
    from exact.display import latex
    from exact.display.explanations import explain
    from exact.errors import ExactError
    from exact.fragment.language import Fragment, meaning, readings
    from exact.learning.classifier import BayesClassifier
    from exact.learning.history import History
    from exact.learning.perception import perceive
    from exact.logic.entailment import entails
    from exact.numbers.results.long_numbers import LazyNumber
    from exact.numbers.substitution import digits, limit, substitute
    from exact.pragmatics.interpretation import interpret
    from exact.pragmatics.projection import smoking
    from exact.pragmatics.sentences import sentence_rsa
    from exact.pragmatics.worlds import worlds_from
    from exact.probability.judgements import Judgement, Proposition
    from exact.probability.model import Model
    from exact.probability.sequences.limits import conjunctive_limit, disjunctive_limit
    from exact.prover.certificates import Certificate
    from exact.prover.extremes import greatest, least
    from exact.prover.maps import region
    from exact.prover.monotony import monotone
    from exact.prover.proving import prove
    from exact.prover.roots import thresholds
    from exact.prover.verdict import Verdict
    from exact.rsa.contexts import common_ground
    from exact.rsa.latents import Latent
    from exact.rsa.model import RSA
    from exact.tables.distribution import Distribution
    from exact.tables.table import Table
    from exact.ttr.operations import term
    from exact.ttr.terms import Term

# Each name is imported on first use, so that `exact --help` need not load sympy.
_HOMES = {
    "tables.distribution": ["Distribution"],
    "tables.table": ["Table"],
    "numbers.results.long_numbers": ["LazyNumber"],
    "prover.certificates": ["Certificate"],
    "prover.extremes": ["greatest", "least"],
    "prover.maps": ["region"],
    "prover.monotony": ["monotone"],
    "prover.proving": ["prove"],
    "prover.roots": ["thresholds"],
    "prover.verdict": ["Verdict"],
    "numbers.substitution": ["digits", "limit", "substitute"],
    "budget": ["limits"],
    "display": ["latex"],
    "display.explanations": ["explain"],
    "errors": ["ExactError"],
    "fragment.language": ["Fragment", "meaning", "readings"],
    "learning.classifier": ["BayesClassifier"],
    "learning.history": ["History"],
    "learning.perception": ["perceive"],
    "logic.entailment": ["entails"],
    "pragmatics.interpretation": ["interpret"],
    "pragmatics.projection": ["smoking"],
    "pragmatics.sentences": ["sentence_rsa"],
    "pragmatics.worlds": ["worlds_from"],
    "probability.judgements": ["Judgement", "Proposition"],
    "probability.model": ["Model"],
    "probability.sequences.limits": ["conjunctive_limit", "disjunctive_limit"],
    "rsa.contexts": ["common_ground"],
    "rsa.latents": ["Latent"],
    "rsa.model": ["RSA"],
    "ttr.operations": ["term"],
    "ttr.terms": ["Term"],
}
_SUBMODULES = ("errors", "floats", "printed")

__all__ = [
    "RSA",
    "BayesClassifier",
    "Certificate",
    "Distribution",
    "ExactError",
    "Fragment",
    "History",
    "Judgement",
    "Latent",
    "LazyNumber",
    "Model",
    "Proposition",
    "Table",
    "Term",
    "Verdict",
    "common_ground",
    "conjunctive_limit",
    "digits",
    "disjunctive_limit",
    "entails",
    "explain",
    "greatest",
    "interpret",
    "latex",
    "least",
    "limit",
    "limits",
    "meaning",
    "monotone",
    "perceive",
    "prove",
    "readings",
    "region",
    "sentence_rsa",
    "smoking",
    "substitute",
    "term",
    "thresholds",
    "worlds_from",
]


def __dir__() -> list[str]:
    return [*__all__, *_SUBMODULES]


if not TYPE_CHECKING:  # a type checker would otherwise accept any name

    def __getattr__(name: str) -> Any:
        if name in _SUBMODULES:
            return imported(f"exact.{name}")
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(imported(f"exact.{home}"), name)
                return globals()[name]
        raise AttributeError(f"module 'exact' has no attribute '{name}'")
