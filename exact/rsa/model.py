"""An RSA model as users build and question it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from flint import fmpq

from exact.budget import depth_guarded, require
from exact.errors import ExactError, ModelError, UndefinedError, quoted
from exact.numbers.formula import ZERO, Number
from exact.rsa.contexts import position_of
from exact.rsa.latents import Setting, described
from exact.rsa.levels import Tower, literal_listener
from exact.rsa.listeners import concluded
from exact.rsa.speakers import Speaker
from exact.rsa.specification import Specification
from exact.shown import Shown
from exact.tables.distribution import Distribution, Respelling
from exact.tables.outcomes import outcome

Table = Mapping[Any, Any] | Callable[..., Any] | None
_NO_WORLD: Any = type("NoWorld", (), {"__repr__": lambda self: "..."})()


class RSA(Shown):
    """A Rational Speech Act model. Any number in it may be a symbol.

    worlds: values, or a mapping from value to prior weight.
    utterances: a mapping to the worlds where each is true (or to their weights), or plain values
        with `meaning(u, w, **latents)`, which gives a truth value or a weight.
    alpha: rationality; a list gives one for each level, the last serving from there on.
    utterance_prior, cost: S ∝ prior(u) · exp(α · (utility − cost(u))).
    qud: from a world to its answer. truthful: the speaker says only what is true.
    contexts: from a frozenset of worlds to its weight, or `common_ground(...)`.
    latents: from a name to values, weights or a `Latent`.
    prior, literal_prior: `prior(w, **latents)`; the second is for the literal listener alone.
    utility: `utility(u, w, listener, **latents)` in place of log L(w | u); or one for each level.
    sees_world: if False, the speaker knows only the latents, and maximises expected utility.
    """

    _respell: Respelling | None = None  # from another way to write an utterance to the utterance

    def __init__(
        self,
        worlds: Iterable[Any],
        utterances: Iterable[Any],
        meaning: Callable[..., Any] | None = None,
        alpha: Any = 1,
        utterance_prior: Table = None,
        cost: Table = None,
        qud: Table = None,
        truthful: bool = True,
        contexts: Iterable[Any] | None = None,
        latents: Mapping[str, Any] | None = None,
        prior: Table = None,
        *,
        literal_prior: Table = None,
        utility: Any = None,
        sees_world: bool = True,
    ) -> None:
        options = {
            "meaning": meaning,
            "alpha": alpha,
            "utterance_prior": utterance_prior,
            "cost": cost,
            "qud": qud,
            "truthful": truthful,
            "contexts": contexts,
            "latents": latents,
            "prior": prior,
            "literal_prior": literal_prior,
            "utility": utility,
            "sees_world": sees_world,
        }
        self._model = Specification(worlds, utterances, options)
        self._tower = Tower(self._model)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name != "_tower"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _tower=Tower(state["_model"]))

    @property
    def worlds(self) -> tuple[Any, ...]:
        return tuple(self._model.worlds)

    @property
    def utterances(self) -> tuple[Any, ...]:
        return tuple(self._model.utterances)

    @property
    def latents(self) -> dict[str, str]:
        """The role of each latent."""
        return dict(self._model.latents.roles)

    @property
    def contexts(self) -> Mapping[Any, Any]:
        """The prior over context sets; empty if the model has none."""
        return self._model.contexts if self._model.infers_context else {}

    def _utterance(self, utterance: Any) -> int:
        if self._respell and utterance not in self._model.utterances:
            utterance = self._respell(utterance)
        return position_of(utterance, self._model.utterance_positions, "unknown utterance")

    def _mask(self, context: object) -> int | None:
        return None if context is None else self._model.contexts.mask(context)

    def _checked(self, latents: Setting, roles: tuple[str, ...], depth: int = 1) -> Setting:
        if not isinstance(depth, int) or depth < 1:
            raise ExactError(f"the depth is {quoted(depth)}", "give 1 or more; .literal is depth 0")
        require("nesting", 2 * depth, "the depth of recursion", "use fewer levels")
        return self._model.latents.checked(latents, roles)

    @depth_guarded
    def literal(self, utterance: Any, context: object = None, **latents: Any) -> Distribution:
        """L0: the distribution over worlds of a listener who takes the utterance literally."""
        model, roles = self._model, ("given", "inferred", "chosen")
        position, mask = self._utterance(utterance), self._mask(context) or model.everything
        latents = self._checked(latents, roles)
        return self._agreed(
            latents,
            [
                (
                    setting,
                    literal_listener(
                        model, position, model.senses(setting)[position].weights, mask
                    ),
                )
                for setting, weights in model.spread(roles, latents)
                if any(weight != 0 for weight in weights) or setting == latents
            ],
        )

    @depth_guarded
    def speaker(
        self, world: Any = _NO_WORLD, context: object = None, depth: int = 1, **latents: Any
    ) -> Distribution:
        """S1, or with `depth` a higher speaker: the distribution over utterances."""
        model, mask = self._model, self._mask(context)
        latents = self._checked(latents, ("given", "inferred"), depth)
        if world is _NO_WORLD and model.sees_world:
            raise ExactError("the speaker needs a world", "pass it first: model.speaker(world)")
        position = (
            0 if world is _NO_WORLD else position_of(world, model.world_positions, "unknown world")
        )
        own = mask or model.everything
        if world is not _NO_WORLD and not own >> position & 1:
            raise UndefinedError(
                f"the world {quoted(world)} is not in this context set", "choose one that is"
            )
        self._climb(depth, latents, mask)
        branches = self._tower.branches(depth, latents, mask, own)
        answers = [
            (setting, self._choice(speaker, position, setting, depth))
            for setting, _, speaker in branches
            if speaker
        ]
        return self._agreed(latents, answers)

    def _choice(self, speaker: Speaker, world: int, setting: Setting, depth: int) -> Distribution:
        model, scores = self._model, speaker.scores(world)
        names = ("utterance", *(model.latents.named("chosen") if depth == 1 else ()))
        weights: dict[Any, Number] = dict.fromkeys(
            model.utterances if len(names) == 1 else (), ZERO
        )
        for index, option in enumerate(speaker.options):
            said = model.utterances[option.utterance]
            score = scores.get(index, [ZERO])[0]
            key = outcome(names, [said, *option.chosen.values()]) if len(names) > 1 else said
            weights[key] = fmpq(score) if isinstance(score, int) else score

        def speechless() -> ExactError:
            where = f" in {quoted(model.worlds[world])}" * model.sees_world + described(setting)
            return UndefinedError(
                f"the speaker has nothing to say{where}", "add an utterance that is true there"
            )

        return Distribution.of(
            concluded(model, weights, speechless), names, model.conditions, self._respell
        )

    @depth_guarded
    def listener(
        self, utterance: Any, context: object = None, depth: int = 1, **latents: Any
    ) -> Distribution:
        """L1, or with `depth` a higher listener: over the world and all else that he infers."""
        position, mask = self._utterance(utterance), self._mask(context)
        latents = self._checked(latents, ("given", "inferred"), depth)
        for name in self._model.latents.named("given"):
            if name not in latents:
                raise ModelError(
                    f"the latent {name} is given, but has no value", f"pass {name}=..."
                )
        self._climb(depth, latents, mask)
        posterior = self._tower.listener(depth, position, latents, mask, True)
        if not posterior.is_possible:
            raise posterior.impossible()
        return posterior

    def _climb(self, depth: int, latents: Setting, mask: int | None) -> None:
        """Work out the lower levels from the bottom, so that a deep tower needs no deep stack."""
        if not self._model.latents.roles:
            for level in range(1, depth):
                self._tower.listener(level, 0, latents, mask, False)

    def _agreed(
        self, supplied: Setting, answers: list[tuple[Setting, Distribution]]
    ) -> Distribution:
        """The one answer, if the latents that were left out make no difference."""
        if not answers:
            raise UndefinedError(
                f"this setting has probability 0{described(supplied)}", "choose another"
            )
        first_setting, first = answers[0]
        for setting, answer in answers[1:]:
            if answer != first:
                names = [name for name in setting if setting[name] != first_setting[name]]
                raise ModelError(
                    f"the answer depends on the latent {names[0]}", f"pass {names[0]}=..."
                )
        return first
