"""What a user says about an RSA model, checked and turned into exact numbers."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar, cast

import sympy as sp

from exact.errors import ExactError, ModelError, UnknownNameError, quoted
from exact.numbers.bridge import is_infinity
from exact.numbers.formula import ONE, ZERO, Number, atom, total
from exact.numbers.powers import exp
from exact.numbers.side_conditions import SideConditions, described_number
from exact.rsa.contexts import ContextPrior, cells_of, context_prior, mask_of, members, position_of
from exact.rsa.latents import Dependent, Latents, Setting, described
from exact.tables.distribution import Weights, normalised, weights_of

Value = TypeVar("Value")
Vector = list[Number]  # one number for each world
# Stands for an infinite α until the result is known, whose limit is then taken (reading Q8).
UNBOUNDED = sp.Dummy("α", dummy_index=0, positive=True)


class Sense(NamedTuple):
    """A listener's weights for the worlds after one utterance, and the worlds where it is true."""

    weights: Vector
    truth: int


class Lookup:
    """A mapping that stands where a function may."""

    def __init__(self, table: Mapping[Any, Any], what: str, default: object = None) -> None:
        self._table, self._what, self._default = table, what, default

    def __call__(self, key: Any) -> Any:
        if key not in self._table and self._default is None:
            raise UnknownNameError(f"{self._what} has no entry for {quoted(key)}", "add one")
        return self._table.get(key, self._default)


def _per_level(value: Any, what: str) -> list[Any]:
    if not (levels := list(value) if isinstance(value, list | tuple) else [value]):
        raise ExactError(f"the list for {what} is empty", "give one for each level")
    return levels


class Specification:
    def __init__(self, worlds: Any, utterances: Any, options: Mapping[str, Any]) -> None:
        self.conditions = conditions = SideConditions()
        weights = self._weights(worlds, "worlds")
        self.worlds, self._world_weights = list(weights), list(weights.values())
        self.world_positions = {world: position for position, world in enumerate(self.worlds)}
        self.everything = (1 << len(self.worlds)) - 1
        self.latents = Latents(options["latents"], conditions)
        keys = list(utterances) if isinstance(utterances, Mapping) else utterances
        self.utterances = list(weights_of(keys, "utterances", conditions))
        self.utterance_positions = {u: position for position, u in enumerate(self.utterances)}
        self._cache: dict[tuple[Any, ...], Any] = {}
        self._meaning = self._function(options["meaning"], "meaning", 2)
        if isinstance(utterances, Mapping) == bool(self._meaning):
            hint = (
                "pass utterances as a dict to the worlds where each is true, "
                "or as a list with meaning="
            )
            raise ModelError("the meanings must be given in exactly one way", hint)
        if not self._meaning:
            self._cache["truths",] = [self._truths_from(*entry) for entry in utterances.items()]
        self._prior = self._table(options["prior"], "prior", self.world_positions)
        self._literal_prior = self._table(
            options["literal_prior"], "literal_prior", self.world_positions
        )
        self._qud = self._table(options["qud"], "qud", self.world_positions, outer=True)
        self._utterance_prior = self._table(
            options["utterance_prior"], "utterance_prior", self.utterance_positions, outer=True
        )
        self._cost = self._table(
            options["cost"], "cost", self.utterance_positions, outer=True, default=0
        )
        self._utilities = [
            self._function(u, "utility", 3, outer=True)
            for u in _per_level(options["utility"], "utility")
        ]
        self._alphas = [
            atom(UNBOUNDED) if is_infinity(alpha) else conditions.weight(alpha, lambda: "alpha")
            for alpha in _per_level(options["alpha"], "alpha")
        ]
        self.truthful, self.sees_world = bool(options["truthful"]), bool(options["sees_world"])
        self.infers_context = options["contexts"] is not None
        self.contexts = (
            context_prior(options["contexts"], self.worlds, conditions)
            if self.infers_context
            else ContextPrior(self.worlds, {self.everything: ONE}, conditions)
        )
        if not self.latents.roles:  # with nothing left open, a fault can be reported at once
            self.senses({})
            self.inclinations({})
            self.cells({})

    def _weights(self, values: object, what: str) -> Weights:
        weights = weights_of(values, what, self.conditions)
        for weight in weights.values():
            self.conditions.nonzero(weight)
        return weights

    def _function(
        self, value: Any, what: str, positional: int, outer: bool = False
    ) -> Dependent | None:
        names = self.latents.named("given", "inferred") if outer else list(self.latents.roles)
        return None if value is None else Dependent(value, what, positional, names)

    def _table(
        self,
        value: Any,
        what: str,
        positions: Mapping[Any, int],
        outer: bool = False,
        default: object = None,
    ) -> Dependent | None:
        if isinstance(value, Mapping):
            for key in value:
                position_of(key, positions, f"{what} mentions the unknown")
            value = Lookup(value, what, default)
        return self._function(value, what, 1, outer)

    def _cached(
        self,
        name: Hashable,
        function: Dependent | None,
        setting: Setting,
        make: Callable[[], Value],
    ) -> Value:
        key = (name, *(function.key(setting) if function else ()))
        if key not in self._cache:
            self._cache[key] = make()
        return cast(Value, self._cache[key])

    def alpha(self, level: int) -> Number:
        return self._alphas[min(level, len(self._alphas)) - 1]

    @property
    def is_unbounded(self) -> bool:
        return any(alpha is atom(UNBOUNDED) for alpha in self._alphas)

    def utility(self, level: int) -> Dependent | None:
        return self._utilities[min(level, len(self._utilities)) - 1]

    def _degree(self, value: object, utterance: Any, world: Any) -> Number:
        if value is True or value is False:
            return ONE if value else ZERO
        degree = self.conditions.weight(
            value, lambda: f"the meaning of {quoted(utterance)} in {quoted(world)}"
        )
        self.conditions.nonzero(degree)
        return degree

    def _truths_from(self, utterance: Any, meaning: Any) -> Vector:
        if callable(meaning):
            return [self._degree(meaning(world), utterance, world) for world in self.worlds]
        vector: Vector = [ZERO] * len(self.worlds)
        for position in members(
            mask_of(meaning, self.world_positions, f"the meaning of {quoted(utterance)}")
        ):
            world = self.worlds[position]
            vector[position] = (
                self._degree(meaning[world], utterance, world)
                if isinstance(meaning, Mapping)
                else ONE
            )
        return vector

    def _truths(self, setting: Setting) -> list[Vector]:
        def make() -> list[Vector]:
            assert self._meaning
            return [
                [self._degree(self._meaning(setting, u, w), u, w) for w in self.worlds]
                for u in self.utterances
            ]

        return self._cached("truths", self._meaning, setting, make)

    def _world_prior(self, setting: Setting, literal: bool = False) -> Vector:
        """Pr(w), normalised for this setting of the latents."""
        own = literal and self._literal_prior is not None
        name, function = ("literal_prior", self._literal_prior) if own else ("prior", self._prior)

        def make() -> Vector:
            weights = dict(
                zip(self.worlds, [ONE] * len(self.worlds) if own else self._world_weights)
            )
            what = name + described(
                {key: setting[key] for key in function.names} if function else {}
            )
            if function:
                factors = self._weights({w: function(setting, w) for w in self.worlds}, what)
                weights = {world: weight * factors[world] for world, weight in weights.items()}
            hint = "give at least one world a positive weight"
            return list(
                normalised(
                    weights, lambda: ModelError(f"{what}: every weight is zero", hint)
                ).values()
            )

        return self._cached(name, function, setting, make)

    def spread(self, roles: Iterable[str], start: Setting) -> list[tuple[Setting, Vector]]:
        """Each setting of the latents with these roles, with its weight in each world."""
        names = self.latents.named(*roles)
        size = len(self.worlds)
        if not self.latents.depend_on_world(names):
            return [
                (setting, [weight] * size)
                for setting, weight in self.latents.settings(names, start)
            ]
        found: dict[tuple[Any, ...], tuple[Setting, Vector]] = {}
        for position, world in enumerate(self.worlds):
            for setting, weight in self.latents.settings(names, start, world):
                key = tuple(setting[name] for name in names)
                found.setdefault(key, (setting, [ZERO] * size))[1][position] = weight
        return list(found.values())

    def prior_given(self, setting: Setting) -> Vector:
        """The listener's prior over worlds, averaged over the latents that he does not hold
        fixed.
        """
        parts = [
            [a * b for a, b in zip(weights, self._world_prior(inner))]
            for inner, weights in self.spread(("chosen", "summed"), setting)
            if any(weight != 0 for weight in weights)
        ]
        return parts[0] if len(parts) == 1 else list(map(total, zip(*parts)))

    def senses(self, setting: Setting) -> list[Sense]:
        """For each utterance, Σ_z Pr(z) · Pr(w) · ⟦u⟧(w) over the summed latents z (QGL eq. 2)."""
        return self._cached(
            ("senses", *setting.items()), None, setting, lambda: self._senses(setting)
        )

    def _senses(self, setting: Setting) -> list[Sense]:
        layers = []
        for inner, weights in self.spread(("summed",), setting):
            if any(weight != 0 for weight in weights):
                prior = [a * b for a, b in zip(weights, self._world_prior(inner, literal=True))]
                layers.append(
                    [(weigh(prior, truths), support(truths)) for truths in self._truths(inner)]
                )
        senses = []
        for parts in zip(*layers):
            vector = (
                parts[0][0]
                if len(parts) == 1
                else list(map(total, zip(*(part[0] for part in parts))))
            )
            senses.append(Sense(vector, functools.reduce(int.__or__, (part[1] for part in parts))))
        return senses

    def cells(self, setting: Setting) -> tuple[int, ...]:
        """For each world, the worlds that answer the QUD as it does."""

        def make() -> tuple[int, ...]:
            answers = (
                [self._qud(setting, world) for world in self.worlds]
                if self._qud
                else range(len(self.worlds))
            )
            by_world = {position: cell for cell in cells_of(answers) for position in members(cell)}
            return tuple(by_world[position] for position in range(len(self.worlds)))

        return self._cached("qud", self._qud, setting, make)

    def inclinations(self, setting: Setting) -> list[tuple[Number, Number]]:
        """For each utterance, its prior weight and exp(−cost)."""

        def priors() -> Vector:
            function = self._utterance_prior
            table = {u: function(setting, u) if function else 1 for u in self.utterances}
            return list(self._weights(table, "utterance_prior").values())

        def discount(utterance: Any) -> Number:
            cost = self._cost(setting, utterance) if self._cost else 0
            return (
                ZERO
                if is_infinity(cost)
                else exp(-described_number(cost, lambda: f"the cost of {quoted(utterance)}"))
            )

        discounts = self._cached(
            "cost", self._cost, setting, lambda: list(map(discount, self.utterances))
        )
        return list(
            zip(self._cached("utterance_prior", self._utterance_prior, setting, priors), discounts)
        )


def weigh(prior: Vector, truths: Vector) -> Vector:
    return [
        weight if truth is ONE else ZERO if truth is ZERO else weight * truth
        for weight, truth in zip(prior, truths)
    ]


def support(vector: Vector) -> int:
    return sum(
        [
            1 << position
            for position, weight in enumerate(vector)
            if weight is not ZERO and weight != 0
        ]
    )
