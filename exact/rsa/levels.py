"""The tower of agents: each reasons about the one below."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from exact.errors import UndefinedError, UnknownNameError, quoted
from exact.numbers.formula import ONE, ZERO
from exact.rsa.latents import Setting, described
from exact.rsa.listeners import Branch, Contexts, Posterior
from exact.rsa.speakers import Option, Speaker
from exact.rsa.specification import Sense, Specification, Vector
from exact.tables.distribution import Distribution, normalised

Frozen = tuple[tuple[str, Any], ...]


def literal_listener(
    model: Specification, utterance: int, weights: Vector, context: int
) -> Distribution:
    """L0(w | u, C) ∝ Pr(w) · ⟦u⟧(w) · [w ∈ C] (QGL eq. 5)."""

    def impossible() -> UndefinedError:
        where = "possible world" if context == model.everything else "world of this context set"
        message = f"{quoted(model.utterances[utterance])} is true in no {where}"
        return UndefinedError(message, "the literal listener has nothing to believe")

    kept = {
        world: weights[at] if context >> at & 1 else ZERO for at, world in enumerate(model.worlds)
    }
    return Distribution.of(normalised(kept, impossible), ("world",), model.conditions)


class Tower:
    """The agents of one model. A `context` of None means that the listener infers it."""

    def __init__(self, model: Specification) -> None:
        self._model = model
        self._contexts = functools.cache(self._make_contexts)
        self._branches = functools.cache(self._make_branches)
        self._across = functools.cache(self._make_across)
        self._posteriors = functools.cache(self._make_posterior)

    def _make_contexts(self, context: int | None) -> Contexts:
        return Contexts(self._model.contexts.weights if context is None else {context: ONE})

    def listener(
        self, level: int, utterance: int, fixed: Setting, context: int | None, finish: bool
    ) -> Posterior:
        return self._posteriors(level, utterance, _frozen(fixed), context, finish)

    def _make_posterior(
        self, level: int, utterance: int, fixed: Frozen, context: int | None, finish: bool
    ) -> Posterior:
        model = self._model
        latents = model.latents.named("inferred", *["chosen"] * (level == 1))
        inferred = ["context"] * (context is None and model.infers_context)
        inferred += [name for name in latents if name not in dict(fixed)]
        branches = self._branches(level, fixed, context, context)
        return Posterior(model, utterance, branches, self._contexts(context), inferred, finish)

    def branches(self, level: int, fixed: Setting, context: int | None, own: int) -> list[Branch]:
        """The speaker in each setting, when she herself takes the context set `own` for granted."""
        return self._branches(level, _frozen(fixed), context, own)

    def _make_branches(
        self, level: int, frozen: Frozen, context: int | None, own: int | None
    ) -> list[Branch]:
        model, fixed = self._model, dict(frozen)
        spread = model.spread(("given", "inferred"), fixed)
        if not spread:
            raise UnknownNameError(
                f"the latents cannot take these values{described(fixed)}", "check each value"
            )
        branches = []
        for setting, weights in spread:
            if all(weight == 0 for weight in weights):
                branches.append(Branch(setting, weights, None))
                continue
            prior = [a * b for a, b in zip(weights, model.prior_given(setting))]
            if level == 1:
                options, cells = self._literal_options(setting), model.cells(setting)
            else:
                options, cells = self._higher_options(level, setting, fixed, context)
            belief = None if model.sees_world else prior
            speaker = Speaker(
                model, level, setting, options, cells, belief, self._contexts(own).masks
            )
            branches.append(Branch(setting, prior, speaker))
        return branches

    def _literal_options(self, setting: Setting) -> list[Option]:
        model, options = self._model, []
        names, inclinations = model.latents.named("chosen"), model.inclinations(setting)
        for full, weight in model.latents.settings(names, setting):
            chosen = {name: full[name] for name in names}
            for utterance, sense in enumerate(model.senses(full)):
                prior, discount = inclinations[utterance]
                listener = functools.partial(literal_listener, model, utterance, sense.weights)
                options.append(
                    Option(utterance, chosen, (prior * weight, discount), sense, listener, True)
                )
        return sorted(options, key=lambda option: option.utterance)

    def _higher_options(
        self, level: int, setting: Setting, fixed: Setting, context: int | None
    ) -> tuple[list[Option], tuple[int, ...]]:
        """Above level 1 the speaker addresses a listener who has summed out all that he infers."""
        model, utility = self._model, self._model.utility(level)
        inferred = model.latents.named("inferred")
        private = {
            name for name in inferred if not model.sees_world or (utility and name in utility.names)
        }
        common = {name: value for name, value in fixed.items() if name not in private}
        known = {name: value for name, value in setting.items() if name in private or name in fixed}
        truths, cells = self._across(_frozen(known))
        options = []
        for utterance, inclination in enumerate(model.inclinations(setting)):
            below = self.listener(level - 1, utterance, common, context, False)
            if below.is_possible:
                sense = Sense(list(below.marginal("world").numbers.values()), truths[utterance])
                options.append(Option(utterance, {}, inclination, sense, _constant(below), False))
        return options, cells

    def _make_across(self, known: Frozen) -> tuple[list[int], tuple[int, ...]]:
        """Where each utterance can be true, and the QUD if it is settled, over the open latents."""
        model = self._model
        truths, partitions = [0] * len(model.utterances), set()
        for setting, weights in model.spread(("given", "inferred", "chosen"), dict(known)):
            if any(weight != 0 for weight in weights):
                truths = [
                    truth | sense.truth for truth, sense in zip(truths, model.senses(setting))
                ]
                partitions.add(model.cells(setting))
        finest = tuple(1 << world for world in range(len(model.worlds)))
        return truths, partitions.pop() if len(partitions) == 1 else finest


def _frozen(setting: Setting) -> Frozen:
    return tuple(sorted(setting.items(), key=lambda item: item[0]))


def _constant(listener: Distribution) -> Callable[[int], Distribution]:
    return lambda remaining: listener
