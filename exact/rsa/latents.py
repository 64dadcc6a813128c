"""Latent variables, and the user's functions that depend on them."""

from __future__ import annotations

import inspect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from exact.budget import require
from exact.errors import ExactError, ModelError, UnknownNameError, near_matches, quoted
from exact.numbers.bridge import same_number
from exact.numbers.formula import ONE, Number
from exact.numbers.side_conditions import SideConditions
from exact.tables.distribution import Weights, normalised, weights_of

Setting = dict[str, Any]
ROLES = ("inferred", "given", "summed", "chosen")
_RESERVED = ("world", "context", "utterance", "depth", "probability", "decimal")


@dataclass(frozen=True)
class Latent:
    """A latent variable: its values, and who settles it.

    `values` is a list, a dict of weights, or a function to either from `world` and earlier latents.
    The `role` is "inferred" by the listener, "given" in each question, "summed" out in the literal
    listener, or "chosen" by the speaker along with the utterance.
    """

    values: Any
    role: str = "inferred"


class Dependent:
    """A user's function. It is passed just the latents that it names, or all for `**latents`."""

    def __init__(self, function: Any, what: str, positional: int, latents: Sequence[str]) -> None:
        if not callable(function):
            raise ExactError(f"{what} is {quoted(function)}, not a function", "pass a function")
        self._function = function
        try:
            parameters = list(inspect.signature(function).parameters.values())
        except (TypeError, ValueError):  # some built-in functions have no signature
            self.names: tuple[str, ...] = ()
            return
        kinds = {parameter.kind for parameter in parameters}
        named = [p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
        if len(named) < positional and inspect.Parameter.VAR_POSITIONAL not in kinds:
            raise ExactError(
                f"{what} takes too few arguments",
                f"it is passed {positional}, then latents by name",
            )
        for parameter in named[positional:]:
            if parameter.name not in latents and parameter.default is parameter.empty:
                hint = near_matches(parameter.name, latents, "list it in latents=")
                raise UnknownNameError(
                    f"{what} asks for the unknown latent '{parameter.name}'", hint
                )
        asked = [parameter.name for parameter in named[positional:]]
        # operator.itemgetter and the like report (*args, **kwargs), and take no keywords.
        takes_all = inspect.Parameter.VAR_KEYWORD in kinds and (
            named or inspect.isfunction(function)
        )
        self.names = tuple(name for name in latents if takes_all or name in asked)

    def key(self, setting: Setting) -> tuple[Any, ...]:
        return tuple([setting[name] for name in self.names])

    def __call__(self, setting: Setting, *arguments: Any) -> Any:
        return self._function(*arguments, **{name: setting[name] for name in self.names})


def described(setting: Setting) -> str:
    return "".join(f", with {name}={quoted(value)}" for name, value in setting.items())


class Latents:
    def __init__(self, given: Mapping[str, object] | None, conditions: SideConditions) -> None:
        if not isinstance(given or {}, Mapping):
            raise ExactError("latents is not a dict", "pass {name: values or weights}")
        self._conditions = conditions
        self.roles: dict[str, str] = {}
        self._priors: dict[str, Weights | Dependent] = {}
        for name, value in (given or {}).items():
            latent = value if isinstance(value, Latent) else Latent(value)
            if not isinstance(name, str) or not name.isidentifier() or name in _RESERVED:
                raise ModelError(f"a latent cannot be called {quoted(name)}", "choose another name")
            if latent.role not in ROLES:
                raise UnknownNameError(
                    f"unknown role {quoted(latent.role)}", near_matches(latent.role, ROLES)
                )
            if not callable(latent.values):
                self._priors[name] = self._weights(name, latent.values)
            elif latent.role in ("inferred", "summed"):
                earlier = (
                    self.named("given", "inferred")
                    if latent.role == "inferred"
                    else list(self.roles)
                )
                self._priors[name] = Dependent(
                    latent.values, f"the latent {name}", 0, ["world", *earlier]
                )
            else:
                raise ModelError(
                    f"the {latent.role} latent {name} cannot be a function", "list its values"
                )
            self.roles[name] = latent.role

    def named(self, *roles: str) -> list[str]:
        return [name for name, role in self.roles.items() if role in roles]

    def _weights(self, name: str, values: object) -> Weights:
        what = f"the latent {name}"
        return normalised(
            weights_of(values, what, self._conditions),
            lambda: ModelError(f"{what}: every weight is zero"),
        )

    def checked(self, supplied: Setting, roles: Sequence[str]) -> Setting:
        """The values that a question supplies, each as the model lists it."""
        setting = dict(supplied)
        for name, value in supplied.items():
            if name not in self.roles:
                raise UnknownNameError(
                    f"unknown latent '{name}'",
                    near_matches(name, self.roles) or "this model has none",
                )
            if self.roles[name] not in roles:
                raise ModelError(
                    f"the latent {name} is {self.roles[name]}, so it cannot be set here",
                    "leave it out",
                )
            prior = self._priors[name]
            if isinstance(prior, dict):
                setting[name] = same_number(value, prior)
                if setting[name] not in list(prior):
                    message = f"the latent {name} has no value {quoted(value)}"
                    raise UnknownNameError(message, near_matches(value, prior))
        return setting

    def depend_on_world(self, names: Sequence[str]) -> bool:
        priors = [self._priors[name] for name in names]
        return any(isinstance(prior, Dependent) and "world" in prior.names for prior in priors)

    def settings(
        self, names: Sequence[str], start: Setting, world: Any = None
    ) -> Iterator[tuple[Setting, Number]]:
        """Each way to give these latents values, with its weight. Those in `start` stay as
        they are.
        """
        partial: list[tuple[Setting, Number]] = [(start, ONE)]
        for name in names:
            longer = []
            for setting, weight in partial:
                prior = self._priors[name]
                if isinstance(prior, Dependent):
                    if weight == 0:
                        continue
                    prior = self._weights(name, prior({**setting, "world": world}))
                for value, chance in prior.items():
                    if name not in start or start[name] == value:
                        factor = ONE if self.roles[name] == "given" else chance
                        longer.append(({**setting, name: value}, weight * factor))
                require("combinations", len(longer), "the number of settings", "use fewer latents")
            partial = longer
        return iter(partial)
