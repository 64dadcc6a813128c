"""The common-ground prior: what goes into QGL's eq. 8, and the noise that is added to it."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from exact.budget import depth_guarded, require
from exact.errors import ExactError, listed
from exact.numbers.side_conditions import SideConditions
from exact.rsa import equations
from exact.tables.distribution import Distribution, over, values_of
from exact.tables.inputs.functions import first_alike
from exact.tables.inputs.reading import tabulated
from exact.tables.subsets import all_contexts, listed_contexts
from exact.tables.table import axes_of, weights_table
from exact.tables.values import Impossible, Values

_ALWAYS_LISTED = 8  # with so few worlds, sets of weight 0 stay in the support
_TOO_MANY = "the number of context sets", "set noise=0 for the observable sets, or use fewer worlds"


@depth_guarded
def common_ground(
    worlds: Iterable[Any],
    features: Iterable[Callable[[Any], Any]] | Mapping[str, Callable[[Any], Any]],
    observe: object = 0.4,
    noise: object = 0.05,
) -> Distribution:
    """The common-ground prior of QGL eq. 8, for features with any number of values.

    Each feature is observed with probability `observe` (one number, or one for each), and each of
    its values equally often. Observations that no world fits are left out. The result is then
    mixed with the uniform prior on all non-empty sets, which gets the share `noise`.

    >>> prior = common_ground([0, 1, 2], [lambda w: w > 0], observe=0.4, noise=0)
    >>> prior[{1, 2}]
    1/5
    """
    axis, conditions = axes_of(weights_table(worlds, "w", "worlds"))["w"], SideConditions()
    universe, count = frozenset(axis.values), 2 ** len(axis) - 1
    functions = listed(features.values() if isinstance(features, Mapping) else features, "features")
    chances = list(observe) if isinstance(observe, list | tuple) else [observe] * len(functions)
    if len(chances) != len(functions) or not all(map(callable, functions)):
        hint = "give a list of functions of a world, and one chance or one for each"
        raise ExactError("the features and their chances of being observed do not fit", hint)
    share = conditions.probability(noise, lambda: "the noise")
    is_listed = share != 0 or len(axis) <= _ALWAYS_LISTED
    require("contexts", count * is_listed, *_TOO_MANY)
    observations, sets = [], {universe}
    for feature, chance in zip(functions, chances):
        seen = conditions.probability(chance, lambda: "the chance of an observation")
        firsts = first_alike(tabulated(feature, {"world": axis}), conditions)
        cells = [frozenset(itertools.compress(axis.values, firsts == at)) for at in set(firsts)]
        if len(cells) > 1:
            weights = {universe: 1 - seen, **dict.fromkeys(cells, seen / len(cells))}
            observations.append(weights_table(weights, "seen", "observations"))
            sets |= {one & cell for one in sets for cell in cells}
            require("contexts", len(sets), *_TOO_MANY)
    observed = equations.context_prior(universe, observations)
    found = filter(None, observed.axes["context"])
    contexts = all_contexts(axis) if is_listed else listed_contexts(axis, found)
    observed = observed.grouped(lambda worlds: worlds or None, context=contexts)
    observed = observed.normalised() if frozenset() in sets else observed
    mix = weights_table({"kept": 1 - share, "floor": share / count}, "part", "the noise")
    prior = values_of(mix.at(part="kept") * observed + mix.at(part="floor")).node
    impossible = Impossible("no observation fits any world", "check the features")
    return over(Values(prior, conditions, impossible), Distribution)
