"""What the prover answers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import sympy as sp

from exact.prover.certificates import Certificate
from exact.shown import Shown


@dataclass(frozen=True, repr=False, eq=False)
class Verdict(Shown):
    """True only if proved. It then has a checked `certificate`; if refuted, a `counterexample`.

    >>> verdict = prove(("2^alpha", ">", 1), {"alpha": (0, None)})
    >>> verdict.status, bool(verdict), verdict.certificate.check()
    ('proved', True, True)
    """

    status: Literal["proved", "refuted", "unknown"]
    claims: tuple[Any, ...]
    region: dict[sp.Symbol, Any]
    reason: str = ""
    certificate: Certificate | None = None
    counterexample: dict[sp.Symbol, sp.Expr] | None = None
    refutation: Certificate | None = None  # which shows that the claim fails there

    def __bool__(self) -> bool:
        return self.status == "proved"
