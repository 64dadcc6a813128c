"""The pragmatic listener of QGL eq. 7: L(w, C | u) ∝ Pr(w) · Pr(C) · [w ∈ C] · S(u | w, C)."""

from __future__ import annotations

import functools
import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from flint import fmpq

from exact.budget import require
from exact.errors import ExactError, UndefinedError, quoted
from exact.numbers.asymptotics import limits_at_infinity
from exact.numbers.formula import ZERO, Number, key_of, total
from exact.rsa.latents import Setting
from exact.rsa.speakers import Score, Speaker
from exact.rsa.specification import UNBOUNDED, Specification, Vector
from exact.tables.distribution import Distribution, Weights, normalised
from exact.tables.long_sums import over_one_denominator
from exact.tables.outcomes import outcome_type

Fractions = dict[int, int]  # from each denominator to its numerator


class Contexts:
    """The context sets in play, with what the listener asks of them again and again."""

    def __init__(self, weights: dict[int, Number]) -> None:
        self.listed = list(weights)
        self.masks = [mask for mask, weight in weights.items() if weight != 0]
        by_identity = {id(weight): weight for weight in weights.values()}
        self.weights = list({key_of(weight): weight for weight in by_identity.values()}.values())
        classes = {key_of(weight): position for position, weight in enumerate(self.weights)}
        position_of = {
            identity: classes[key_of(weight)] for identity, weight in by_identity.items()
        }
        self.classes = [position_of[id(weights[mask])] for mask in self.masks]
        self._holding: dict[int, list[int]] = {}
        # Each weight is a whole multiple of a unit. Rational weights share one.
        rational = [weight for weight in self.weights if isinstance(weight, fmpq)]
        self.units: list[Number] = list(self.weights)
        self.multiples = [(position, 1) for position in range(len(self.weights))]
        if len(rational) == len(self.weights):
            self.units = [unit := functools.reduce(fmpq.gcd, rational)]
            self.multiples = [(0, int((weight / unit).p)) for weight in rational]

    def holding(self, world: int) -> list[int]:
        """For each context set, something true if the world is in it (reading Q2)."""
        if world not in self._holding:
            self._holding[world] = list(map((1 << world).__and__, self.masks))
        return self._holding[world]


class Branch(NamedTuple):
    """One setting of the latents: Pr(setting, w) for each world, and the speaker, if it can
    occur.
    """

    setting: Setting
    prior: Vector
    speaker: Speaker | None


def _ratio(score: Score, whole: Score) -> Number:
    return (fmpq(score) if isinstance(score, int) else score) / whole


def concluded(
    model: Specification,
    weights: Weights,
    impossible: Callable[[], ExactError],
    finish: bool = True,
) -> Weights:
    """Normalise; and when a user is to `finish` with them, let an infinite α grow."""
    numbers = normalised(weights, impossible)
    if finish and model.is_unbounded:
        return dict(zip(numbers, limits_at_infinity(list(numbers.values()), UNBOUNDED)))
    return numbers


class Posterior(Distribution):
    """A listener's beliefs. The joint table is worked out only when it is asked for."""

    def __init__(
        self,
        model: Specification,
        utterance: int,
        branches: list[Branch],
        contexts: Contexts,
        inferred: list[str],
        finish: bool,
    ) -> None:
        self._model, self._utterance, self._branches = model, utterance, branches
        self._contexts, self._finish = contexts, finish
        self._start(("world", *inferred), model.conditions, None)
        self._cells: dict[tuple[int, int, int | None], Number] = {}
        self._weigh()

    @property
    def is_possible(self) -> bool:
        return any(weight != 0 for weight in self._cells.values())

    def impossible(self) -> ExactError:
        return UndefinedError(
            f"no speaker would say {quoted(self._model.utterances[self._utterance])}, "
            "so it has no posterior",
            "it is false in every possible world, or has no prior weight",
        )

    def _ways(self, branch: Branch) -> list[int | None]:
        """The speaker's options that say this utterance: several, if she also chooses latents."""
        options = branch.speaker.options if branch.speaker else []
        return [at for at, option in enumerate(options) if option.utterance == self._utterance] or [
            None
        ]

    def _scores(
        self, branch: Branch, world: int, option: int | None
    ) -> Iterator[tuple[Score, Score, int]]:
        """In each context that holds the world: the option's score, all scores, and the
        context's class.
        """
        speaker, holding = branch.speaker, self._contexts.holding(world)
        if speaker is None or branch.prior[world] == 0 or option is None:
            return iter(())
        if (column := speaker.scores(world).get(option)) is None:
            return iter(())
        classes = itertools.compress(self._contexts.classes, holding)
        return zip(itertools.compress(column, holding), speaker.totals(world, holding), classes)

    def _terms(
        self, branch: Branch, world: int, option: int | None
    ) -> tuple[list[Fractions], Number]:
        """Σ_C Pr(C) · S(u | w, C): its fractions of whole numbers for each unit, and the rest."""
        scores, contexts = self._scores(branch, world, option), self._contexts
        counted = (
            Counter(scores).items() if len(contexts.masks) > 1 else [(one, 1) for one in scores]
        )
        by_unit: list[Fractions] = [{} for _ in contexts.units]
        others: dict[tuple[Any, Any], list[Number]] = {}
        for (score, whole, kind), count in counted:
            if type(score) is int and type(whole) is int:
                if score:
                    unit, multiple = contexts.multiples[kind]
                    by_unit[unit][whole] = by_unit[unit].get(whole, 0) + score * count * multiple
            elif score != 0:
                others.setdefault((score, whole), []).append(contexts.weights[kind] * count)
        return by_unit, total([total(parts) * _ratio(*pair) for pair, parts in others.items()])

    def _weigh(self) -> None:
        """Fill `_cells` with Pr(setting, w) · Σ_C Pr(C) · S(u | w, C), all times `_scale`."""
        for index, branch in enumerate(self._branches):
            cells = list(itertools.product(range(len(self._model.worlds)), self._ways(branch)))
            terms = [self._terms(branch, *cell) for cell in cells]
            sums = [fractions for by_unit, _ in terms for fractions in by_unit]
            bottom, tops = over_one_denominator(sums) if any(sums) else (1, [])
            if not index:
                self._scale = fmpq(bottom)  # dividing it out would cost a gcd for each cell
            units = [unit * (self._scale / bottom) for unit in self._contexts.units]
            numerators = iter(tops)
            for (world, option), (_, rest) in zip(cells, terms):
                weight = total(
                    [
                        rest * self._scale,
                        *(unit * top for unit, top in zip(units, map(fmpq, numerators))),
                    ]
                )
                self._cells[index, world, option] = weight * branch.prior[world]

    def _parts(self, index: int, world: int, option: int | None) -> Setting:
        setting, _, speaker = self._branches[index]
        chosen = speaker.options[option].chosen if speaker and option is not None else {}
        return {**setting, **chosen, "world": self._model.worlds[world]}

    def _conclude(self, groups: dict[Any, list[Number]]) -> Weights:
        weights = {value: total(parts) for value, parts in groups.items()}
        return concluded(self._model, weights, self.impossible, self._finish)

    def _table(self, names: tuple[str, ...]) -> Weights:
        """The distribution of some of the parts, summed before it is normalised."""
        make = outcome_type(names)._make if len(names) > 1 else lambda parts: parts[0]
        groups: dict[Any, list[Number]] = {}
        if "context" in names:
            size = len(self._cells) * len(self._contexts.listed)
            require(
                "states",
                size,
                "the joint table",
                "ask for .marginal('world'), which does not list it",
            )
            sets = {mask: self._model.contexts.as_set(mask) for mask in self._contexts.listed}
        for cell in sorted(self._cells, key=lambda cell: cell[1] if names[0] == "world" else 0):
            parts = self._parts(*cell)
            if not parts.keys() >= set(names) - {"context"}:
                continue  # an impossible setting, in which nothing was chosen
            if "context" not in names:
                groups.setdefault(make([parts[name] for name in names]), []).append(
                    self._cells[cell]
                )
                continue
            by_context = self._by_context(*cell)
            for mask, parts["context"] in sets.items():
                groups.setdefault(make([parts[name] for name in names]), []).append(
                    by_context.get(mask, ZERO)
                )
        return self._conclude(groups)

    def _by_context(self, index: int, world: int, option: int | None) -> dict[int, Number]:
        branch, contexts = self._branches[index], self._contexts
        masks = itertools.compress(contexts.masks, contexts.holding(world))
        return {
            mask: _ratio(score, whole) * contexts.weights[kind] * branch.prior[world]
            for mask, (score, whole, kind) in zip(masks, self._scores(branch, world, option))
            if score != 0
        }

    @cached_property
    def _numbers(self) -> Weights:  # type: ignore[override]
        return self._table(self.names)

    def _marginal(self, names: tuple[str, ...]) -> Distribution:
        self._reader(names)
        respell = self._model.contexts.respelt if names == ("context",) else None
        return Distribution.of(self._table(names), names, self._conditions, respell)

    @property
    def utterance(self) -> Any:
        return self._model.utterances[self._utterance]

    @property
    def size(self) -> int:
        """About how many rows the joint table has, without making it."""
        return len(self._cells) * (len(self._contexts.listed) if "context" in self.names else 1)

    def reasons(self) -> dict[Any, tuple[Number, Number]]:
        """For each world: its prior here, and the chance that the speaker says this in it."""
        contexts, priors, weights = self._contexts, {}, {}
        for position, world in enumerate(self._model.worlds):
            counts = Counter(itertools.compress(contexts.classes, contexts.holding(position)))
            held = total(contexts.weights[kind] * count for kind, count in counts.items())
            priors[world] = total(branch.prior[position] for branch in self._branches) * held
            weights[world] = total(
                weight for cell, weight in self._cells.items() if cell[1] == position
            )
        chances = [
            weights[world] / self._scale / prior if prior != 0 else ZERO
            for world, prior in priors.items()
        ]
        if self._model.is_unbounded:
            chances = limits_at_infinity(chances, UNBOUNDED)
        return dict(zip(priors, zip(normalised(priors, self.impossible).values(), chances)))
