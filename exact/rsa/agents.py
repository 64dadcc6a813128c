"""The tower of agents: which tables go into each equation, level by level."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np
import sympy as sp

from exact.numbers.bridge import is_infinity
from exact.numbers.side_conditions import SideConditions
from exact.rsa import equations
from exact.rsa.latents import ROLES
from exact.tables import nodes
from exact.tables.distribution import Distribution, over, values_of
from exact.tables.inputs.functions import latents_of
from exact.tables.table import Table, as_input, axes_of
from exact.tables.values import Values
from exact.tables.variables import Variables, sparing

# Stands for an infinite α until the result is known, whose limit is then taken (reading Q8).
UNBOUNDED = sp.Dummy("α", dummy_index=1, positive=True)
EACH = "each"
# Which worlds are in the context set; or EACH set in turn; or None, if none is in play.
Context = tuple[bool, ...] | str | None
Fixed = frozenset[str]  # latents that are common knowledge. They stay axes, to be sliced.


class Tower:
    """The agents of one model, with the values of any `given` latents that a question supplies."""

    def __init__(self, arguments: dict[str, Any], given: dict[str, Any]) -> None:
        self._arguments, self._latents = arguments, arguments["latents"]
        self.variables = variables = Variables(arguments["axes"], self._latents)
        self._all, self._outer = self.named(*ROLES), self.named("given", "inferred")
        for name, latent in self._latents.items():
            parents = [n for n in variables.priors if latent.role == "summed" or n in self._outer]
            prior = Table(1, **{name: [given[name]]}) if name in given else latent.values
            variables.add(name, prior, ["world", *parents])
        axes = ["utterance", "world"]
        self._true = variables.table(arguments["meaning"], "the meaning", axes, self._all)
        self._true = self._true.named("true")
        self._prior = self._literal_prior = self._weights("prior", "world", arguments["worlds"])
        if arguments["literal_prior"] is not None:
            self._literal_prior = self._weights("literal_prior", "world")
        self._utterance_prior = self._weights("utterance_prior", "utterance")
        self._cost = self._qud = None
        if (cost := arguments["cost"]) is not None:
            self._cost = variables.table(cost, "cost", axes[:1], self._outer, True).named("cost")
        if (qud := arguments["qud"]) is not None:
            self._qud = variables.partition(qud, "qud", "world", self._outer, "Q(w)").named("δ")
        inferred = (variables.priors[name] for name in self.named("inferred"))
        marginal = variables.summed_out(self._prior, self.named("chosen", "summed"))
        self._joint_prior = math.prod(inferred, start=marginal)
        self._context_prior = self._each_context = Table(1)
        if sets := arguments["axes"].get("context"):
            prior = variables.bound(arguments["contexts"], self._outer)
            self._context_prior = as_input(variables.normalised(prior, "context", "contexts"), "Pr")
            self._each_context = Table(sets.inside, context=sets, world=sets.worlds).named("inside")
        self.literal, self._speaker = functools.cache(self._literal), functools.cache(self._level)
        self._listeners: dict[tuple[int, Fixed, Context], Table] = {}

    def named(self, *roles: str) -> list[str]:
        return [name for name, latent in self._latents.items() if latent.role in roles]

    def _weights(self, what: str, axis: str, start: Table | None = None) -> Table:
        variables, latents = self.variables, self._all if axis == "world" else self._outer
        ones = Table(1, **{axis: variables.axes[axis]})
        weights = ones if start is None else variables.bound(start, latents)
        if (data := self._arguments[what]) is not None:
            own = variables.table(data, what, [axis], latents)
            weights = own if start is None else weights * own
        return variables.normalised(weights, axis, what).named("Pr")

    def _of_level(self, what: str, level: int) -> Any:
        return self._arguments[what][min(level, len(self._arguments[what])) - 1]

    def _inside(self, context: Context) -> Table:
        if isinstance(context, tuple):
            return Table(np.array(context), world=self.variables.axes["world"]).named("inside")
        return self._each_context if context else Table(1)

    def expectations(self, context: Context) -> Table:
        """The listener's weights before he hears anything."""
        prior = self._joint_prior * self._inside(context) if context else self._joint_prior
        return prior * self._context_prior if context == EACH else prior

    def _literal(self, context: Context) -> Table:
        true, prior = self._true, self._literal_prior
        if summed := self.named("summed"):
            true, prior = self.variables.summed_out(true * prior, summed), Table(1)
        if not context:
            return equations.literal_listener(true, prior).named("L0")
        return equations.literal_listener_in_context(true, prior, self._inside(context)).named("L0")

    def inferred(self, level: int, fixed: Fixed, context: Context) -> list[str]:
        latents = self.named("inferred", *["chosen"] * (level == 1))
        return ["context"] * (context == EACH) + [name for name in latents if name not in fixed]

    def _private(self, level: int) -> set[str]:
        """The latents that this speaker keeps from the listener whom she has in mind."""
        inferred, utility = set(self.named("inferred")), self._of_level("utility", level)
        if not self._arguments["sees_world"]:
            return inferred
        return inferred & {*latents_of(utility, "utility", 3, self._outer)[0]} if utility else set()

    def listener(self, level: int, fixed: Fixed, context: Context) -> Table:
        wanted = [(level, fixed, context)]
        while wanted[-1][0] > 1 and wanted[-1] not in self._listeners:
            above, common, _ = wanted[-1]
            wanted.append((above - 1, common - self._private(above), context))
        # From the bottom, so that a deep tower needs no deep stack.
        for key in (key for key in reversed(wanted) if key not in self._listeners):
            speaker, latents = self.speaker(*key, context), self.inferred(*key[:2], None)
            if context == EACH:
                priors = self._joint_prior, self._context_prior
                made = equations.listener_of_context(speaker, *priors, *latents)
            else:
                made = equations.listener(speaker, self.expectations(context), *latents)
            self._listeners[key] = made.named(f"L{key[0]}")
        return self._listeners[level, fixed, context]

    def speaker(self, level: int, fixed: Fixed, context: Context, own: Context) -> Table:
        """She takes the context set `own` for granted. Her listener is told `context`."""
        return self._speaker(level, *((frozenset(), None) if level == 1 else (fixed, context)), own)

    def _level(self, level: int, fixed: Fixed, context: Context, own: Context) -> Table:
        variables, chosen = self.variables, self.named("chosen") * (level == 1)
        if level == 1:
            below, inferred, unknown = self.literal(own), [], self.named("summed")
        else:  # her listener has summed out all that he infers
            key = level - 1, fixed - self._private(level), context
            below, inferred = self.listener(*key), self.inferred(*key)
            known = {*fixed, *self._private(level), *self.named("given")}
            unknown = [name for name in self._all if name not in known]
        alpha = self._of_level("alpha", level)
        alpha = variables.table(
            UNBOUNDED if is_infinity(alpha) else alpha, "alpha", [], self._outer
        )
        prior = math.prod((variables.priors[name] for name in chosen), start=self._utterance_prior)
        prior = prior if self._cost is None else prior * (-self._cost).exp() ** alpha
        true = variables.summed_out(self._true, unknown) ** 0
        true = true if self._arguments["truthful"] else Table(1)
        qud = None if self._qud is None or axes_of(self._qud).keys() & {*unknown} else self._qud
        merit, inside = below.sum(*inferred) if inferred else below, self._inside(own)
        sees_world = self._arguments["sees_world"]
        belief = inside if sees_world else (self._joint_prior * inside).normalised("world")
        if utility := self._of_level("utility", level):
            heard = merit.sum("world") ** 0
            utilities = self._utilities(utility, below, ["world", *inferred], heard * true * belief)
            merit, qud = utilities.exp() * heard, None
        if not sees_world:
            merit = equations.in_each_world(equations.answer(merit, qud), qud) * true
            merit, qud, true = equations.expected_merit(merit, belief), None, belief.sum("world")
        inputs = merit, qud, prior * true, alpha
        if own == EACH:
            return equations.speaker_in_context(*inputs, inside, *chosen).named(f"S{level}")
        return equations.speaker(*inputs, *chosen).named(f"S{level}")

    def _utilities(self, utility: Any, below: Table, beliefs: list[str], needed: Table) -> Table:
        """The user's utility, asked only where it is `needed`, of the listener in that setting."""
        variables, told = self.variables, [name for name in axes_of(below) if name not in beliefs]
        asked, function = latents_of(utility, "utility", 3, self._outer)
        names = [name for name in dict.fromkeys(["utterance", "world", *told]) if name not in asked]
        wanted = variables.support(needed, names := names + asked) & variables.possible(asked)

        @functools.cache
        def listener(*values: Any) -> Distribution:
            weights = nodes.unnormalised(values_of(below.at(**dict(zip(told, values)))).node)
            node = nodes.normalised(nodes.ordered(weights, beliefs), beliefs)
            return over(Values(node, SideConditions()), Distribution)

        def value(*cell: Any) -> Any:
            at = dict(zip(names, cell))
            return function(*cell[:2], listener(*map(at.get, told)), *map(at.get, asked))

        table = variables.read(sparing(value, wanted, -math.inf), "the utility", names, True)
        return variables.bound(table, self._outer).named("U")
