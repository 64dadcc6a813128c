"""The speaker of QGL eq. 6 and its variants: S(u | w, C) ∝ Pr(u) · exp(α · (utility − cost(u))).

The usual utility is log L(Q(w) | u, C), for the listener L one level down. Scores are worked out
for a whole list of context sets at once, since a model may have tens of thousands of them.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeAlias

import sympy as sp
from flint import fmpq

from exact.budget import require
from exact.errors import UndefinedError, quoted
from exact.numbers.formula import ZERO, Number, inside_out, product, total
from exact.numbers.powers import LOG_ZERO, exp, power
from exact.numbers.side_conditions import described_number
from exact.rsa.contexts import members
from exact.rsa.latents import Setting
from exact.rsa.specification import Sense, Specification, Vector, support
from exact.tables.distribution import Distribution

Score: TypeAlias = "Number | int"
_MANY_CONTEXTS = 32
_SHORT_BITS = 1000


class Option:
    """Something that the speaker may say, with the listener's response to it."""

    def __init__(
        self,
        utterance: int,
        chosen: Setting,
        inclination: tuple[Number, Number],
        sense: Sense,
        listener: Callable[[int], Distribution],
        literal: bool,
    ) -> None:
        self.utterance, self.chosen, self.listener = utterance, chosen, listener
        self.prior, self.discount = inclination
        self.weights, self.truth = sense
        self.support = support(sense.weights)
        self._literal = literal
        sizes = [sense.weights[position] for position in members(self.support)]
        # A set's weight is known from its size alone if the listener's worlds weigh the same.
        self._uniform = all(size is sizes[0] or size == sizes[0] for size in sizes)
        self.measure: Callable[[int], Hashable] = int.bit_count if self._uniform else int
        self._masses: dict[int, Number] = {}
        self.listeners: dict[int, Distribution] = {}

    def remaining(self, contexts: Sequence[int]) -> list[int]:
        """The worlds that the listener keeps in each context. Only a literal one is told it."""
        return (
            list(map(self.support.__and__, contexts))
            if self._literal
            else [self.support] * len(contexts)
        )

    def mass(self, mask: int) -> Number:
        if self._uniform:
            return fmpq(mask.bit_count())
        if mask not in self._masses:
            self._masses[mask] = total([self.weights[position] for position in members(mask)])
        return self._masses[mask]


class Speaker:
    """One level's speaker, for one setting of the latents and a fixed list of context sets."""

    def __init__(
        self,
        model: Specification,
        level: int,
        setting: Setting,
        options: list[Option],
        cells: tuple[int, ...],
        belief: Vector | None,
        contexts: list[int],
    ) -> None:
        self._model, self._setting, self._cells, self._belief = model, setting, cells, belief
        self.options, self.contexts = options, contexts
        self._alpha, self._utility = model.alpha(level), model.utility(level)
        self._remaining: dict[int, list[int]] = {}
        self._columns: dict[int, dict[int, list[Score]]] = {}
        self._totals: dict[Hashable, list[Score]] = {}

    def _sayable(self, worlds: int) -> list[int]:
        """The options that may be said in at least one of some worlds."""
        anything = not self._model.truthful or self._belief is not None
        return [
            index
            for index, option in enumerate(self.options)
            if option.prior != 0 and (anything or option.truth & worlds)
        ]

    def _state(self, world: int) -> int:
        """The worlds in which the speaker has the same scores as in this one."""
        if self._belief is not None:
            return self._model.everything
        return 1 << world if self._utility else self._cells[world]

    def scores(self, world: int) -> dict[int, list[Score]]:
        """For each option that may be said, its score in each context, up to a common factor."""
        state = self._state(world)
        if state not in self._columns:
            self._columns[state] = self._score_all(world, self._sayable(state))
        columns = self._columns[state]
        return (
            columns
            if state == 1 << world
            else {index: columns[index] for index in self._sayable(1 << world)}
        )

    def totals(self, world: int, wanted: Sequence[int]) -> list[Score]:
        """The sum of the scores in each context that is `wanted`: those that hold the world."""
        if world not in self._totals:
            columns = list(self.scores(world).values())
            rows = itertools.compress(zip(*columns), wanted)
            whole = all(type(column[0]) is int for column in columns)
            self._totals[world] = list(map(sum if whole else total, rows))
        return self._totals[world]

    def _score_all(self, world: int, indexes: list[int]) -> dict[int, list[Score]]:
        keys: dict[int, list[int]] = {}
        tables: dict[int, dict[int, Any]] = {}
        for index in indexes:
            option = self.options[index]
            if self._belief is not None:
                keys[index] = self.contexts
                tables[index] = {
                    context: self._believed(option, context) for context in self.contexts
                }
                continue
            if index not in self._remaining:
                self._remaining[index] = option.remaining(self.contexts)
            keys[index] = self._remaining[index]
            tables[index] = self._known(option, world, dict.fromkeys(keys[index]))
        if len(self.contexts) > _MANY_CONTEXTS and not _to_whole_numbers(list(tables.values())):
            work = len(self.contexts) * len(self.options) * len(self._model.worlds) // 4
            instead = "use a small whole α with even priors, or fewer context sets"
            require("steps", work, "the work of summing these scores", instead)
        return {index: list(map(tables[index].__getitem__, keys[index])) for index in indexes}

    def _known(self, option: Option, world: int, keys: dict[int, None]) -> dict[int, Number]:
        """The score in a known world, for each set of worlds that the listener may be left with."""
        if self._utility or len(keys) == 1:
            return {key: self._score(option, self._merit(option, world, key)) for key in keys}
        measure, cell = option.measure, self._cells[world]
        sizes = list(zip(map(measure, map(cell.__and__, keys)), map(measure, keys)))
        alike = dict(zip(sizes, keys))
        scores = {
            size: self._score(option, self._merit(option, world, key))
            for size, key in alike.items()
        }
        return dict(zip(keys, map(scores.__getitem__, sizes)))

    def _believed(self, option: Option, context: int) -> Number:
        """The score by expected utility, for a speaker who is unsure of the world."""
        assert self._belief is not None
        possible = support(self._belief) & context
        if not possible or (self._model.truthful and possible & ~option.truth):
            return ZERO
        (key,) = option.remaining([context])
        whole = total(self._belief[world] for world in members(possible))
        merits = (
            power(self._merit(option, w, key), self._belief[w] / whole) for w in members(possible)
        )
        return self._score(option, product(merits))

    def _score(self, option: Option, merit: Number) -> Number:
        return power(merit * option.discount, self._alpha) * option.prior

    def _merit(self, option: Option, world: int, remaining: int) -> Number:
        """exp(utility), which is 0 for a utility of −∞."""
        if not remaining:
            return ZERO
        if not self._utility:
            return option.mass(remaining & self._cells[world]) / option.mass(remaining)
        utterance, state = self._model.utterances[option.utterance], self._model.worlds[world]
        if remaining not in option.listeners:
            option.listeners[remaining] = option.listener(remaining)
        value = self._utility(self._setting, utterance, state, option.listeners[remaining])
        return _exponential(value, lambda: f"the utility of {quoted(utterance)} in {quoted(state)}")


def _exponential(utility: object, what: Callable[[], str]) -> Number:
    hint = "write listener.log(w) for a log-probability, and give it a weight that is not negative"
    if utility is sp.zoo or utility is -sp.oo or utility == -math.inf:
        return ZERO  # sympy's log(0) is zoo
    if utility is sp.nan:
        raise UndefinedError(f"{what()} is not a number", hint)
    number = described_number(utility, what)
    try:
        merit = exp(number)
    except UndefinedError:
        raise UndefinedError(f"{what()} is infinite", hint) from None
    if _holds_log_zero(merit):
        raise UndefinedError(f"{what()} is not linear in log 0", hint)
    return merit


def _holds_log_zero(merit: Number) -> bool:
    # The listener's own probabilities, which are large, never hold it.
    return not isinstance(merit, fmpq) and not merit.constant and LOG_ZERO in inside_out(merit)


def _to_whole_numbers(tables: list[dict[int, Any]]) -> bool:
    """If the scores are short rationals, scale them to integers, which add and hash far faster."""
    distinct: dict[int, Any] = {}
    for table in tables:
        distinct.update(zip(map(id, table.values()), table.values()))
    scale = 1
    for score in distinct.values():
        if (
            not isinstance(score, fmpq)
            or (scale := math.lcm(scale, int(score.q))).bit_length() > _SHORT_BITS
        ):
            return False
    whole = {identity: int((score * scale).p) for identity, score in distinct.items()}
    for table in tables:
        table.update(list(zip(table, map(whole.__getitem__, map(id, table.values())))))
    return True
