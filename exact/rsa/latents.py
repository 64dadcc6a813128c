"""Latent variables, and who settles each."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from exact.budget import guarded_methods
from exact.errors import ExactError, ModelError, UnknownNameError, near_matches, quoted
from exact.tables.table import weights_table

ROLES = ("inferred", "given", "summed", "chosen")
_RESERVED = ("world", "context", "utterance", "depth", "probability", "decimal")


@guarded_methods
@dataclass(frozen=True)
class Latent:
    """A latent variable: its values, and who settles it.

    `values` is a list, a dict of weights, or a function to either from `world` and earlier latents.
    The `role` is "inferred" by the listener, "given" in each question, "summed" out in the literal
    listener, or "chosen" by the speaker along with the utterance.

    >>> true = lambda u, height, theta: u == "" or height > theta
    >>> model = RSA([1, 2, 3], ["tall", ""], true, latents={"theta": Latent([1, 2], "given")})
    >>> model.listener("tall", theta=2)[3]
    1
    """

    values: Any
    role: str = "inferred"


def declared(latents: object) -> dict[str, Latent]:
    """Checked, and with listed values as a table of their weights."""
    if not isinstance(latents, Mapping):
        raise ExactError("latents is not a dict", "pass {name: values or weights}")
    found = {}
    for name, value in latents.items():
        values, role = (
            (value.values, value.role) if isinstance(value, Latent) else (value, ROLES[0])
        )
        if not isinstance(name, str) or not name.isidentifier() or name in _RESERVED:
            raise ModelError(f"a latent cannot be called {quoted(name)}", "choose another name")
        if role not in ROLES:
            raise UnknownNameError(f"unknown role {quoted(role)}", near_matches(role, ROLES))
        if not callable(values):
            values = weights_table(values, name, f"the latent {name}")
        elif role not in ("inferred", "summed"):
            raise ModelError(f"the {role} latent {name} cannot be a function", "list its values")
        found[name] = Latent(values, role)
    return found
