"""An RSA model as users build and question it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar, cast

import sympy as sp

from exact.budget import guarded_methods, require
from exact.errors import (
    ExactError,
    ModelError,
    UndefinedError,
    UnknownNameError,
    near_matches,
    quoted,
)
from exact.numbers.bridge import is_infinity
from exact.numbers.side_conditions import SideConditions
from exact.rsa.agents import EACH, UNBOUNDED, Context, Tower
from exact.rsa.latents import declared
from exact.shown import Shown
from exact.tables.axes import Axis, Respelling, axis_of
from exact.tables.distribution import Distribution, over, values_of
from exact.tables.inputs.functions import looked_up
from exact.tables.inputs.truth_rows import degrees
from exact.tables.subsets import Contexts, context_weights
from exact.tables.table import Table, axes_of, weights_table
from exact.tables.values import Impossible
from exact.tables.variables import sliced

Argument = Mapping[Any, Any] | Callable[..., Any] | None
Result = TypeVar("Result", Table, Distribution)
_NO_WORLD: Any = type("NoWorld", (), {"__repr__": lambda self: "..."})()


class Posterior(Distribution):
    """A pragmatic listener's beliefs."""

    _reasons: tuple[Any, Table, Table]  # for `explain`: what was said, his prior, and the speaker


@guarded_methods
class RSA(Shown):
    """A Rational Speech Act model. Any number in it may be a symbol.

    worlds: values, or a mapping from value to prior weight.
    utterances: a mapping to the worlds where each is true (or to their weights), a data frame, or
        plain values with `meaning(u, w, **latents)`, which gives a truth value or a weight.
    alpha: rationality; a list gives one for each level, the last serving from there on.
    utterance_prior, cost: S ∝ prior(u) · exp(α · (utility − cost(u))).
    qud: from a world to its answer. truthful: the speaker says only what is true.
    contexts: from a frozenset of worlds to its weight, or `common_ground(...)`.
    latents: from a name to values, weights or a `Latent`.
    prior, literal_prior: `prior(w, **latents)`; the second is for the literal listener alone.
    utility: `utility(u, w, listener, **latents)` in place of log L(w | u); or one for each level.
    sees_world: if False, the speaker knows only the latents, and maximises expected utility.

    >>> model = RSA([1, 2, 3], {"some": [1, 2, 3], "all": [3]})
    >>> dict(model.listener("some"))
    {1: 4/9, 2: 4/9, 3: 1/9}
    """

    _respell: Respelling | None = None  # from another way to write an utterance to the utterance

    def __init__(
        self,
        worlds: Iterable[Any],
        utterances: Iterable[Any],
        meaning: Any = None,
        alpha: Any = 1,
        utterance_prior: Argument = None,
        cost: Argument = None,
        qud: Argument = None,
        truthful: bool = True,
        contexts: Iterable[Any] | None = None,
        latents: Mapping[str, Any] | None = None,
        prior: Argument = None,
        *,
        literal_prior: Argument = None,
        utility: Any = None,
        sees_world: bool = True,
    ) -> None:
        if hasattr(utterances, "items") == (meaning is not None):
            hint = "pass utterances as a dict to where each is true, or as a list with meaning="
            raise ModelError("the meanings must be given in exactly one way", hint)
        weights, rows = weights_table(worlds, "world", "worlds"), cast(Any, utterances)
        labels = rows.index if hasattr(rows, "iloc") else rows
        world, said = (
            axes_of(weights)["world"],
            Axis(axis_of(labels, "utterances").values, self._respell),
        )
        if meaning is None and not hasattr(meaning := rows, "columns"):
            meaning = [
                degrees(row, world, f"the meaning of {quoted(u)}") for u, row in rows.items()
            ]
        sets = None if contexts is None else context_weights(contexts, world)
        self._axes = {"utterance": said, "world": world, **({} if sets is None else axes_of(sets))}
        self._arguments: dict[str, Any] = {
            "axes": self._axes,
            "latents": declared(latents or {}),
            "worlds": weights,
            "meaning": meaning,
            "alpha": _per_level(alpha, "alpha"),
            "utility": _per_level(utility, "utility"),
            "utterance_prior": looked_up(utterance_prior, "utterance_prior", said),
            "cost": looked_up(cost, "cost", said, default=0),
            "qud": looked_up(qud, "qud", world),
            "prior": looked_up(prior, "prior", world),
            "literal_prior": looked_up(literal_prior, "literal_prior", world),
            "contexts": sets,
            "truthful": _flag(truthful, "truthful"),
            "sees_world": _flag(sees_world, "sees_world"),
        }
        for one in self._arguments["alpha"]:
            SideConditions().weight(1 if is_infinity(one) else one, lambda: "alpha")
        self._towers: dict[Any, Tower] = {}
        if "given" not in self.latents.values():  # so that a fault is reported at once
            self._tower({})

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_towers": {}}

    @property
    def worlds(self) -> tuple[Any, ...]:
        return tuple(self._axes["world"].values)

    @property
    def utterances(self) -> tuple[Any, ...]:
        return tuple(self._axes["utterance"].values)

    @property
    def latents(self) -> dict[str, str]:
        """The role of each latent."""
        return {name: latent.role for name, latent in self._arguments["latents"].items()}

    @property
    def contexts(self) -> Mapping[Any, Any]:
        """The prior over context sets; empty if the model has none."""
        return {} if (sets := self._arguments["contexts"]) is None else sets.distribution()

    def _tower(self, supplied: dict[str, Any], depth: int = 1, *also: str) -> Tower:
        if not isinstance(depth, int) or depth < 1:
            raise ExactError(f"the depth is {quoted(depth)}", "give 1 or more; .literal is depth 0")
        require("levels", depth, "the depth of recursion", "use fewer levels")
        given = {}
        for name, value in supplied.items():
            if name not in self.latents:
                otherwise = "list it in latents=, or pass it to RSA if it is part of the model"
                hint = near_matches(
                    name, [*self.latents, *{"context", "depth"} - {name}], otherwise
                )
                raise UnknownNameError(f"unknown latent {quoted(name)}", hint)
            if (role := self.latents[name]) == "given":
                axis = axes_of(self._arguments["latents"][name].values)[name]
                given[name] = axis.known(value, f"the latent {name} has no value")
            elif role not in ("inferred", *also):
                raise ModelError(
                    f"the latent {name} is {role}, and is not set here", "leave it out"
                )
        if (key := frozenset(given.items())) not in self._towers:
            self._towers[key] = Tower(self._arguments, given)
        return self._towers[key]

    def _context(self, context: object, otherwise: Context = EACH) -> Context:
        if context is None:
            return otherwise if "context" in self._axes else None
        sets: Any = self._axes.get("context") or Contexts(self._axes["world"], ())
        return tuple(sets.row(context).tolist())

    def _heard(self, utterance: Any, latents: dict[str, Any]) -> dict[str, Any]:
        return {
            "utterance": self._axes["utterance"].known(utterance, "unknown utterance"),
            **latents,
        }

    def literal(self, utterance: Any, context: object = None, **latents: Any) -> Distribution:
        """L0: the distribution over worlds of a listener who takes the utterance literally.

        >>> model = RSA([1, 2, 3], {"some": [1, 2, 3], "all": [3]})
        >>> model.literal("some")[3]
        1/3
        """
        tower, known = self._tower(latents, 1, "chosen"), self._heard(utterance, latents)
        where = "possible world" if context is None else "world of this context set"
        problem = f"{quoted(utterance)} is true in no {where}"
        impossible = Impossible(problem, "the literal listener has nothing to believe")
        table = tower.literal(self._context(context, None))
        return tower.variables.agreed(table, ["world"], known, impossible, finished)

    def speaker(
        self, world: Any = _NO_WORLD, context: object = None, depth: int = 1, **latents: Any
    ) -> Distribution:
        """S1, or with `depth` a higher speaker: the distribution over utterances.

        >>> model = RSA([1, 2, 3], {"some": [1, 2, 3], "all": [3]})
        >>> model.speaker(3)["all"]
        3/4
        """
        tower, own, known = self._tower(latents, depth), self._context(context, None), dict(latents)
        if world is not _NO_WORLD:
            known["world"] = self._axes["world"].known(world, "unknown world")
            if own and not own[self.worlds.index(known["world"])]:
                problem = f"the world {quoted(world)} is not in this context set"
                raise UndefinedError(problem, "choose one that is")
        elif self._arguments["sees_world"]:
            raise ExactError("the speaker needs a world", "pass it first: model.speaker(world)")
        problem = "the speaker has nothing to say" + f" in {quoted(world)}" * ("world" in known)
        problem += "".join(f", with {name}={quoted(value)}" for name, value in latents.items())
        impossible = Impossible(problem, "add an utterance that is true there")
        table = tower.speaker(depth, frozenset(latents), self._context(context), own)
        names = ["utterance", *tower.named("chosen") * (depth == 1)]
        return tower.variables.agreed(table, names, known, impossible, finished)

    def listener(
        self, utterance: Any, context: object = None, depth: int = 1, **latents: Any
    ) -> Distribution:
        """L1, or with `depth` a higher listener: over the world and all else that he infers.

        >>> model = RSA([1, 2, 3], {"some": [1, 2, 3], "all": [3]})
        >>> model.listener("some")[3], model.listener("some", depth=2)[3]
        (1/9, 1/21)
        """
        tower, known = self._tower(latents, depth), self._heard(utterance, latents)
        for name in set(tower.named("given")) - latents.keys():
            raise ModelError(f"the latent {name} is given, but has no value", f"pass {name}=...")
        key = depth, frozenset(latents), self._context(context)
        problem = f"no speaker would say {quoted(utterance)}, so it has no posterior"
        impossible = Impossible(problem, "it is true in no possible world, or has no prior weight")
        names = ["world", *tower.inferred(*key)]
        found = tower.variables.agreed(tower.listener(*key), names, known, impossible, finished)
        prior, speaker = tower.expectations(key[2]), tower.speaker(*key, key[2])
        posterior = over(values_of(found), Posterior)
        posterior._reasons = known["utterance"], sliced(prior, known), sliced(speaker, known)
        return posterior

    def literal_table(self) -> Table:
        """L0 as a table, with the axes "utterance", "world", and whatever else it depends on.

        >>> model = RSA([1, 2, 3], {"some": [1, 2, 3], "all": [3]})
        >>> model.literal_table().at(utterance="some")[3]
        1/3
        """
        return self._tower({}).literal(self._context(None))

    def speaker_table(self, depth: int = 1) -> Table:
        """S1 or a higher speaker as a table. It sums to 1 over "utterance" and what she chooses.

        >>> model = RSA([1, 2, 3], {"some": [1, 2, 3], "all": [3]})
        >>> model.speaker_table().at(world=3)["all"]
        3/4
        """
        context = self._context(None)
        return finished(self._tower({}, depth).speaker(depth, frozenset(), context, context))

    def listener_table(self, depth: int = 1) -> Table:
        """L1 or a higher listener as a table. It sums to 1 over "world" and what he infers.

        >>> model = RSA([1, 2, 3], {"some": [1, 2, 3], "all": [3]})
        >>> model.listener_table().at(utterance="some")[3]
        1/9
        """
        return finished(self._tower({}, depth).listener(depth, frozenset(), self._context(None)))


def _flag(value: object, what: str) -> bool:
    if isinstance(value, str):  # "no" would count as true
        raise ExactError(f"{what} is the text {quoted(value)}", "give True or False")
    return bool(value)


def _per_level(value: Any, what: str) -> list[Any]:
    if not (levels := list(value) if isinstance(value, list | tuple) else [value]):
        raise ExactError(f"the list for {what} is empty", "give one for each level")
    return levels


def finished(result: Result) -> Result:
    """With an infinite α left to grow."""
    is_unbounded = UNBOUNDED in values_of(result).symbols
    return result.substitute({UNBOUNDED: sp.oo}) if is_unbounded else result
