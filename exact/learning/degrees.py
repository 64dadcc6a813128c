"""The degree to which one situation is of a type, given the judgements recorded for it.

Readings C8 and C9: it is the largest product over any set of its judgements whose meet is a
subtype of T, capped by any recorded supertype of T. Joins follow by inclusion-exclusion.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from exact.budget import Meter, require
from exact.learning.rows import Groups
from exact.learning.type_classes import Catalogue, features
from exact.numbers.formula import ZERO, Number, product, total
from exact.numbers.side_conditions import maximum, minimum
from exact.probability.models.network import head_of
from exact.ttr.subtyping import Fact, requirements, subtype
from exact.ttr.terms import BOTTOM, TYPE, Join, Meet, Name, PType, RecordType, Term
from exact.ttr.traversal import rebuilt

Judged = Mapping[int, Number]  # for one situation: from a class of types to its probability
_WHAT, _INSTEAD = (
    "the work of counting this type",
    "use fewer joins, or fewer overlapping judgements",
)


class Recipe(NamedTuple):
    """How to get the degree from any situation with a given set of judgements."""

    covers: list[tuple[int, ...]]
    caps: list[int]
    sums: list[list[tuple[int, Recipe]]]  # inclusion-exclusion, for the join and its sub-joins

    def degree(self, judged: Judged) -> Number:
        if len(self.covers) == 1 and not self.sums:
            best = judged[self.covers[0][0]]
            for number in self.covers[0][1:]:
                best = best * judged[number]
        else:
            options = [product([judged[number] for number in cover]) for cover in self.covers]
            options += [
                total([part.degree(judged) * sign for sign, part in terms]) for terms in self.sums
            ]
            best = maximum(options) if options else ZERO
        return minimum([best, *(judged[number] for number in self.caps)]) if self.caps else best


def _alternatives(kind: Term) -> list[Term]:
    """Types without joins whose join is this type."""
    if isinstance(kind, Join):
        return [*_alternatives(kind.left), *_alternatives(kind.right)]
    if not isinstance(kind, Meet | RecordType):
        return [kind]
    options = [_alternatives(part) for part in kind.parts]
    require("combinations", 100 * math.prod(map(len, options)), _WHAT, _INSTEAD)
    return [rebuilt(kind, parts) for parts in itertools.product(*options)]


def is_empty(kind: Term, exclusive: Groups) -> bool:
    """Whether a type without joins asks for ⊥, or for two types that exclude each other."""
    return subtype(kind, BOTTOM) or any(
        sum(subtype(kind, member) for member in group) > 1 for group in exclusive
    )


class Gauge:
    """Measures one type in any situation."""

    def __init__(self, kind: Term, catalogue: Catalogue, exclusive: Groups) -> None:
        self.type, self._catalogue, self._exclusive = kind, catalogue, exclusive
        self.features = features(kind)
        self.relevant = catalogue.sharing(self.features)
        self._seen = len(catalogue.types)
        self._recipes: dict[frozenset[int], Recipe] = {}
        options = [option for option in _alternatives(kind) if not is_empty(option, exclusive)]
        self._options: list[Term] = []
        for option in sorted(options, key=str) if len(options) > 1 else options:
            if not any(subtype(option, kept) for kept in self._options):
                self._options = [kept for kept in self._options if not subtype(kept, option)] + [
                    option
                ]
        self.has_joins = len(self._options) > 1

    def catch_up(self) -> None:
        """Take note of the classes that the history has gained."""
        types = self._catalogue.types
        self.relevant.update(
            n for n in range(self._seen, len(types)) if features(types[n]) & self.features
        )
        self._seen = len(types)

    def needed_features(self) -> list[str]:
        """Features without which a situation's degree is 0."""
        facts = [item.type for item in requirements(Name(""), self.type) if isinstance(item, Fact)]
        return [
            head_of(kind)[0] for kind in facts if isinstance(kind, PType | Name) and kind != TYPE
        ]

    def degree(self, judged: Judged) -> Number:
        profile = frozenset(judged.keys() & self.relevant)
        recipe = self._recipes.get(profile)
        if recipe is None:
            recipe = self._recipes[profile] = self._recipe(sorted(profile))
        return recipe.degree(judged)

    def _recipe(self, numbers: list[int]) -> Recipe:
        if not self._options:
            return Recipe([], [], [])
        meter = Meter("steps", _WHAT, _INSTEAD)
        if not self.has_joins:
            return self._plain(self._options[0], numbers, meter)
        whole = self._plain(functools.reduce(Join, self._options), numbers, meter)
        if len(whole.covers) == 1 and self._is_recorded(whole.covers[0]):
            return whole
        meets = dict(self._meets(numbers, meter))
        # Judgements with nothing in common are independent, and then the whole join is the largest.
        owned = [features(self._catalogue.types[number]) for number in numbers]
        is_simple = all(len(own) == 1 for own in owned) and len(set(owned)) == len(owned)
        indexes = range(len(self._options))
        sizes = [len(indexes)] if is_simple else range(1, len(indexes) + 1)
        sums = []
        for chosen in itertools.chain.from_iterable(
            itertools.combinations(indexes, size) for size in sizes
        ):
            meter.spend(10 * len(meets) + 10)
            sums.append(
                [
                    (len(some) % 2 * 2 - 1, part)
                    for some, part in meets.items()
                    if set(some) <= set(chosen)
                ]
            )
        return Recipe([] if is_simple else whole.covers, whole.caps, sums)

    def _is_recorded(self, cover: tuple[int, ...]) -> bool:
        return len(cover) == 1 and subtype(self.type, self._catalogue.types[cover[0]])

    def _meets(self, numbers: list[int], meter: Meter) -> Iterator[tuple[tuple[int, ...], Recipe]]:
        """Each meet of alternatives that can have a positive degree."""
        stack: list[tuple[tuple[int, ...], Term]] = [
            ((at,), option) for at, option in enumerate(self._options)
        ]
        while stack:
            chosen, kind = stack.pop()
            meter.spend(20)
            if (
                not is_empty(kind, self._exclusive)
                and (recipe := self._plain(kind, numbers, meter)).covers
            ):
                yield chosen, recipe
                later = range(chosen[-1] + 1, len(self._options))
                stack += [((*chosen, at), Meet(kind, self._options[at])) for at in later]

    def _plain(self, kind: Term, numbers: list[int], meter: Meter) -> Recipe:
        types = self._catalogue.types
        caps = [number for number in numbers if subtype(kind, types[number], meter)]
        for number in caps:
            if subtype(types[number], kind, meter):  # recorded itself, so nothing can raise it
                return Recipe([(number,)], [other for other in caps if other != number], [])

        def covers(chosen: Sequence[int]) -> bool:
            return bool(chosen) and subtype([types[number] for number in chosen], kind, meter)

        found: list[tuple[int, ...]] = []
        stack: list[tuple[tuple[int, ...], int]] = [((), 0)]
        while stack:
            chosen, start = stack.pop()
            if covers(chosen):
                found.append(chosen)
            elif covers([*chosen, *numbers[start:]]):
                stack.append((chosen, start + 1))
                if not subtype([types[number] for number in chosen], types[numbers[start]], meter):
                    stack.append(((*chosen, numbers[start]), start + 1))
        least = [cover for cover in found if not any(set(other) < set(cover) for other in found)]
        # A product of probabilities is never above one of its own factors.
        return Recipe(
            least, [number for number in caps if not all(number in cover for cover in least)], []
        )
