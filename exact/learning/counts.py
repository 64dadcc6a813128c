"""The counts ‖T‖ of a history: each made when first needed, and then kept up to date (CDLL
§4.3).
"""

from __future__ import annotations

import itertools

from flint import fmpq

from exact.errors import (
    ExactError,
    ModelError,
    UndefinedError,
    quoted,
)
from exact.learning.degrees import Gauge
from exact.learning.rows import Groups, Situation
from exact.learning.type_classes import Catalogue, slip_error
from exact.numbers.formula import ONE, Number, balanced, total
from exact.numbers.side_conditions import SideConditions, named
from exact.ttr.subtyping import conjuncts
from exact.ttr.terms import Complement, Meet, Term
from exact.ttr.traversal import constants, subterms

Situations = dict[Situation, dict[int, Number]]
_Member = tuple[set[str], list[tuple[str, str]]]  # the names that may mean it, and its slips


class Counts:
    """`judged` has, for each situation, the probability of each class of types recorded for it."""

    def __init__(self, catalogue: Catalogue, exclusive: Groups, conditions: SideConditions) -> None:
        self._catalogue, self._exclusive, self._conditions = catalogue, exclusive, conditions
        self.judged: Situations = {}
        self._slips: tuple[int, list[list[_Member]]] = 0, []
        self._situations_of: dict[int, list[Situation]] = {}
        self._counts: dict[Term, tuple[Gauge, Number]] = {}

    def gauge(self, kind: Term) -> Gauge:
        return Gauge(kind, self._catalogue, self._exclusive)

    def of(self, kind: Term) -> Number:
        if kind not in self._counts:
            self.refuse_misspelt_groups(kind)
            if any(isinstance(part, Complement) for part in subterms(kind)):
                return self._by_subtraction(kind)
            gauge, columns = self.gauge(kind), self._situations_of
            # Only situations with the rarest of the needed features can have a degree above 0.
            options = [self._catalogue.by_feature.get(name, []) for name in gauge.needed_features()]
            classes = min(
                options or [list(gauge.relevant)],
                key=lambda some: sum(len(columns.get(number, ())) for number in some),
            )
            situations = {s: self.judged[s] for number in classes for s in columns.get(number, ())}
            self._counts[kind] = gauge, self._sum(gauge, situations)
        return self._counts[kind][1]

    def refuse_misspelt_groups(self, kind: Term | None) -> None:
        """A misspelt member would leave its group without effect. None asks about every type."""
        for members in self._misspelt():
            used = None if kind is None else constants(kind)
            touched = [slips for names, slips in members if used is None or names & used]
            for name, near in itertools.chain(*touched) if len(touched) > 1 else ():
                raise slip_error(name, near, ", which it declares exclusive")

    def _misspelt(self) -> list[list[_Member]]:
        """The groups with a member that was never recorded, but nearly was."""
        size = len(self._catalogue.by_feature)
        if self._slips[0] != size:
            groups = []
            for group in self._exclusive:
                meant = {name for member in group for name in constants(member)}
                shared = meant.intersection(*map(constants, group))
                slips = [dict(self._catalogue.slips(member, meant, typos=True)) for member in group]
                if any(slips):
                    groups.append(
                        [
                            ({*constants(member) - shared, *own.values()}, list(own.items()))
                            for member, own in zip(group, slips)
                        ]
                    )
            self._slips = size, groups
        return self._slips[1]

    def _by_subtraction(self, kind: Term) -> Number:
        """‖S ∧ T′‖ = ‖S‖ − ‖S ∧ T‖."""
        parts = conjuncts(kind)
        complement = next((part for part in parts if isinstance(part, Complement)), None)
        if complement is None:
            message = f"cannot count {quoted(kind)}, which has a complement inside it"
            raise UndefinedError(message, "count meets such as A ∧ B′, and add them up")
        rest = [part for part in parts if part is not complement]
        whole = self.of(balanced(Meet, rest)) if rest else fmpq(len(self.judged))
        return whole - self.of(balanced(Meet, [*rest, complement.type]))

    def update(self, changed: Situations) -> None:
        """Take in the new judgements of some situations."""
        before = {
            situation: self.judged[situation] for situation in changed if situation in self.judged
        }
        counts = {}
        for kind, (gauge, count) in self._counts.items():
            try:
                self.refuse_misspelt_groups(kind)
                gauge.catch_up()
                counts[kind] = gauge, count + self._sum(gauge, changed) - self._sum(gauge, before)
            except ExactError:
                continue  # it is counted anew, and the fault reported, when it is next asked for
        self._counts = counts
        for situation, judged in changed.items():
            for number in judged.keys() - before.get(situation, {}).keys():
                self._situations_of.setdefault(number, []).append(situation)
        self.judged.update(changed)

    def _sum(self, gauge: Gauge, situations: Situations) -> Number:
        degrees = []
        for situation, judged in situations.items():
            degrees.append(degree := gauge.degree(judged))
            if gauge.has_joins and not self._conditions.at_most(degree, ONE):
                raise ModelError(
                    f"{quoted(situation)} would be of the type {quoted(gauge.type)} "
                    f"to the degree {named(degree)}",
                    "its judgements contradict each other; correct one of them",
                )
        return total(degrees)
