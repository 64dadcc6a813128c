"""Priors over context sets (QGL eq. 8). Inside the engine a set of worlds is a bit mask."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import sympy as sp
from flint import fmpq

from exact.budget import require
from exact.errors import ExactError, ModelError, UnknownNameError, near_matches, quoted
from exact.numbers.bridge import result, same_number
from exact.numbers.formula import ONE, ZERO, Number, total
from exact.numbers.side_conditions import SideConditions
from exact.numbers.signs import is_zero
from exact.shown import Shown
from exact.tables.distribution import weights_of

_ALWAYS_LISTED = 8  # with so few worlds, sets of weight 0 stay in the support


def members(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


def mask_of(chosen: object, positions: Mapping[Any, int], what: str) -> int:
    """The mask for some worlds. One world alone will do for the set of it."""
    if isinstance(chosen, str) or not isinstance(chosen, Iterable):
        chosen = [chosen]
    mask = 0
    for world in chosen:
        mask |= 1 << position_of(world, positions, f"{what}: unknown world")
    return mask


def position_of(value: Any, positions: Mapping[Any, int], what: str) -> int:
    try:
        return positions[value]
    except (KeyError, TypeError):
        if (known := same_number(value, positions)) is not value:
            return positions[known]
        raise UnknownNameError(f"{what} {quoted(value)}", near_matches(value, positions)) from None


class ContextSet(frozenset[Any]):
    """A set of worlds that has a name to be shown by."""

    name = ""

    def __repr__(self) -> str:
        return self.name


class ContextPrior(Shown, Mapping[frozenset[Any], sp.Expr]):
    """A mapping from each context set, a frozenset of worlds, to its prior probability."""

    def __init__(
        self,
        worlds: Sequence[Any],
        weights: dict[int, Number],
        conditions: SideConditions,
        names: Mapping[int, str] | None = None,
    ) -> None:
        self.worlds, self.weights, self.conditions = list(worlds), weights, conditions
        self.names = dict(names or {})
        self._positions = {world: position for position, world in enumerate(worlds)}

    def as_set(self, mask: int) -> frozenset[Any]:
        worlds = frozenset([self.worlds[position] for position in members(mask)])
        if mask not in self.names:
            return worlds
        named = ContextSet(worlds)
        named.name = self.names[mask]
        return named

    def mask(self, context: object) -> int:
        """The mask for a collection of worlds, or for the name of one."""
        by_name = {name: mask for mask, name in self.names.items()}
        if isinstance(context, str) and by_name and context not in self._positions:
            return position_of(
                context.replace("\u2212", "-").lower(), by_name, "unknown context set"
            )
        if not (mask := mask_of(context, self._positions, "context set")):
            raise ModelError("a context set is empty", "put at least one world in it")
        return mask

    def respelt(self, context: object) -> frozenset[Any]:
        return self.as_set(self.mask(context))

    def __getitem__(self, context: frozenset[Any]) -> sp.Expr:
        return result(self.weights.get(self.mask(context), ZERO))

    def __iter__(self) -> Iterator[frozenset[Any]]:
        return map(self.as_set, self.weights)

    def __len__(self) -> int:
        return len(self.weights)


def context_prior(contexts: object, worlds: list[Any], conditions: SideConditions) -> ContextPrior:
    """What a user gave as `contexts`, over these worlds."""
    if isinstance(contexts, ContextPrior) and contexts.worlds == worlds:
        conditions.include(contexts.conditions)
        return contexts
    prior = ContextPrior(worlds, {}, conditions)
    if isinstance(contexts, Iterable) and not isinstance(contexts, Mapping | str):
        contexts = [prior.respelt(context) for context in contexts]
    for context, weight in weights_of(contexts, "contexts", conditions).items():
        mask = prior.mask(context)
        prior.weights[mask] = prior.weights.get(mask, ZERO) + weight
    return prior


def _require_contexts(count: int) -> None:
    instead = "set noise=0, which keeps only the observable sets, or use fewer worlds"
    require("contexts", count, "the number of context sets", instead)


def common_ground(
    worlds: Iterable[Any],
    features: Iterable[Callable[[Any], Any]] | Mapping[str, Callable[[Any], Any]],
    observe: object = 0.4,
    noise: object = 0.05,
) -> ContextPrior:
    """The common-ground prior of QGL eq. 8, for features with any number of values.

    Each feature is observed with probability `observe` (one number, or one for each), and each of
    its values equally often. Observations that no world fits are left out. The result is then
    mixed with the uniform prior on all non-empty sets, which gets the share `noise`.
    """
    conditions = SideConditions()
    universe = list(weights_of(worlds, "worlds", conditions))
    functions = list(features.values() if isinstance(features, Mapping) else features)
    chances = list(observe) if isinstance(observe, list | tuple) else [observe] * len(functions)
    if len(chances) != len(functions) or not all(map(callable, functions)):
        hint = "give a list of functions of a world, and one chance or one for each"
        raise ExactError("the features and their chances of being observed do not fit", hint)
    share = conditions.probability(noise, lambda: "the noise")
    everything = (1 << len(universe)) - 1
    if share != 0:
        _require_contexts(everything)
    observed: dict[int, Number] = {everything: ONE}
    for feature, chance in zip(functions, chances):
        seen = conditions.probability(chance, lambda: "the chance of an observation")
        observed = _after(observed, list(cells_of(map(feature, universe))), seen)
    whole = total(observed.values())
    scale = (1 - share) / (ONE if is_zero(whole - 1) else whole)
    floor = share * fmpq(1, everything)
    listed = share != 0 or len(universe) <= _ALWAYS_LISTED
    weights = dict.fromkeys(range(everything, 0, -1) if listed else (), floor)
    weights.update({mask: weight * scale + floor for mask, weight in observed.items()})
    return ContextPrior(universe, weights, conditions)


def cells_of(answers: Iterable[Any]) -> Iterable[int]:
    """The sets of worlds that give the same answer."""
    cells: dict[Any, int] = {}
    for position, answer in enumerate(answers):
        key = tuple(answer) if isinstance(answer, list) else answer
        cells[key] = cells.get(key, 0) | 1 << position
    return cells.values()


def _after(observed: dict[int, Number], cells: list[int], seen: Number) -> dict[int, Number]:
    updated: dict[int, list[Number]] = {}
    for mask, weight in observed.items():
        updated.setdefault(mask, []).append(weight * (1 - seen))
        for cell in cells:
            if mask & cell:
                updated.setdefault(mask & cell, []).append(weight * seen / len(cells))
        _require_contexts(len(updated))
    return {mask: total(weights) for mask, weights in updated.items()}
