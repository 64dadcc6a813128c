"""The counts ‖T‖ = Σ_s p(s : T): each made when first needed, then kept up to date (CDLL §4.3)."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping
from contextlib import suppress

from flint import fmpq

from exact.errors import ExactError
from exact.learning.catalogue import Catalogue, slip_error
from exact.learning.derivation import no_joint_error
from exact.learning.joints.atoms import ANY_NAME, Atoms, spelt_alike, with_values
from exact.learning.joints.degrees import Degree, Joint, Judged
from exact.learning.joints.knots import Assumptions, NoJoint
from exact.learning.joints.matching import needs_every_part
from exact.learning.rows import Entry, Groups, Situation
from exact.learning.unobserved import Topics, overlap, topics
from exact.numbers.formula import Number, total
from exact.numbers.side_conditions import SideConditions
from exact.ttr.subtyping import Fact, requirements
from exact.ttr.terms import IND, REC, TYPE, Name, PType, Term
from exact.ttr.traversal import constants, subterms

Situations = Mapping[Situation, dict[int, Number]]
Gaps = Mapping[Situation, Topics]
_Shape = tuple[Term | None, frozenset[int]]  # a record, or None for a bare name; and its types
_Member = tuple[set[str], list[tuple[str, str]]]  # the names that may mean it, and its slips


class _Gauge:
    """What a count keeps, so that the next situation costs little."""

    def __init__(self, kind: Term, about: Topics) -> None:
        self.type, self.topics, self.names = spelt_alike(kind), about, constants(kind)
        self.needs_all = needs_every_part(self.type)
        self.degrees: dict[_Shape, Degree] = {}
        self.relevant: tuple[int, set[int]] = -1, set()  # with the catalogue's size at the time


class Counts:
    """`judged` has, for each situation, the probability of each type recorded for it."""

    def __init__(self, catalogue: Catalogue, exclusive: Groups) -> None:
        self._catalogue, self._exclusive = catalogue, exclusive
        self.judged: dict[Situation, dict[int, Number]] = {}
        self.gaps: dict[Situation, Topics] = {}
        self._with_gaps: set[str] = set()
        self._slips: tuple[int, list[list[_Member]]] = 0, []
        self._situations_of: dict[int, list[Situation]] = {}
        self._joints: dict[_Shape, Joint] = {}
        self._outlines: dict[Term, tuple[set[str], Term]] = {}
        self._counts: dict[tuple[Term, Topics], tuple[_Gauge, Number]] = {}

    def of(self, kind: Term, observing: Term = REC) -> Number:
        """‖T‖, over the situations in which nothing about it or `observing` is unobserved."""
        more = frozenset(topic for topic in topics(observing) if topic[0] in self._with_gaps)
        if kind == REC and not more:
            return fmpq(len(self.judged))
        if (kind, more) not in self._counts:
            self.refuse_misspelt_groups(kind)
            gauge = _Gauge(kind, topics(kind) | more)
            self._counts[kind, more] = gauge, self._sum(gauge, self._candidates(kind), self.gaps)
        return self._counts[kind, more][1]

    def degree(self, situation: Situation, kind: Term) -> Number:
        """p(s : T)."""
        self.refuse_misspelt_groups(kind)
        return self._sum(_Gauge(kind, frozenset()), {situation: self.judged[situation]}, {})

    def _candidates(self, kind: Term) -> Situations:
        """Only situations with the rarest of the names that a type needs can be of it."""
        columns, options = self._situations_of, []
        for item in requirements(ANY_NAME, kind):
            if isinstance(item, Fact) and item.type not in (IND, TYPE):
                match item.type:
                    case Name(name) | PType(name, _, None):
                        numbers = self._catalogue.by_name.get(name, ())
                        options.append([columns.get(number, []) for number in numbers])
        if not options:
            return self.judged
        rarest = min(options, key=lambda lists: sum(map(len, lists)))
        return {situation: self.judged[situation] for situation in itertools.chain(*rarest)}

    def _sum(self, gauge: _Gauge, situations: Situations, gaps: Gaps) -> Number:
        catalogue, degrees = self._catalogue, []
        if gauge.relevant[0] != len(catalogue.types):
            gauge.relevant = len(catalogue.types), catalogue.related(gauge.names)
        relevant, irregular = gauge.relevant[1], catalogue.irregular
        for situation, judged in situations.items():
            if gaps and situation in gaps and overlap(gaps[situation], gauge.topics):
                continue
            is_whole = gauge.needs_all or (irregular and not judged.keys().isdisjoint(irregular))
            shape = (
                None if isinstance(situation, str) else self._outline(situation, gauge.names),
                frozenset(judged if is_whole else judged.keys() & relevant),
            )
            if (degree := gauge.degrees.get(shape)) is None:
                joint = self._joint(shape)
                degree = gauge.degrees[shape] = Degree(joint, joint.facts.event(gauge.type))
            try:
                degrees.append(degree(judged))
            except NoJoint as failure:
                numbers = self._joint(shape).numbers
                at_fault = sorted(number for row in failure.rows for number in numbers[row])
                rows = [Entry(situation, catalogue.types[n], judged[n]) for n in at_fault]
                raise no_joint_error(rows) from None
        return total(degrees)

    def _outline(self, record: Term, asked: set[str]) -> Term:
        """A record without the names that no type mentions, so that many share one joint."""

        def without(names: set[str]) -> Term:
            parts = (part for part in subterms(record) if isinstance(part, Name))
            found = dict.fromkeys(part for part in parts if part.text in names)
            return with_values(record, {part: Name(f"\1{at}") for at, part in enumerate(found)})

        if record not in self._outlines:
            self._outlines[record] = (names := constants(record)), without(names)
        names, bare = self._outlines[record]
        unsaid = {name for name in names - asked if not self._catalogue.mentions(name)}
        return bare if unsaid == names else without(unsaid)

    def _joint(self, shape: _Shape) -> Joint:
        if shape not in self._joints:
            numbers = sorted(shape[1])
            types = [self._catalogue.types[number] for number in numbers]
            atoms = Atoms(shape[0] or ANY_NAME, types, self._catalogue.groups_about(types))
            self._joints[shape] = Joint(atoms, numbers)
        return self._joints[shape]

    def conditions(self, situation: Situation) -> SideConditions:
        """What the symbols in a situation's rows must satisfy for its joint to be right."""
        judged: Judged = self.judged[situation]
        record = None if isinstance(situation, str) else self._outline(situation, set())
        assumed = Assumptions()
        with suppress(ExactError):  # a fault is reported when a count needs these rows
            joint = self._joint((record, frozenset(judged)))
            for knot in (knot for knot in joint.knots if not knot.is_one_coin):
                with suppress(ExactError):
                    if knot.coins(values := joint.values(knot, judged), assumed) is None:
                        knot.weights(values, assumed)
        return assumed

    def update(self, changed: Situations, unobserved: Mapping[Situation, Iterable[Term]]) -> None:
        """Take in all that is now recorded of some situations, and their new empty cells."""
        before = {s: self.judged[s] for s in changed if s in self.judged}
        gaps = {}
        for situation in changed if unobserved or self.gaps else ():
            missing = self.gaps.get(situation, frozenset())
            if missing := missing.union(*map(topics, unobserved.get(situation, ()))):
                seen = (topics(self._catalogue.types[number]) for number in changed[situation])
                gaps[situation] = missing.difference(*seen)
        counts = {}
        for key, (gauge, count) in self._counts.items():
            with suppress(ExactError):  # it is counted anew, and the fault reported, when asked for
                self.refuse_misspelt_groups(key[0])
                change = self._sum(gauge, changed, gaps)
                if before:
                    change -= self._sum(gauge, before, self.gaps)
                counts[key] = gauge, count + change
        self._counts = counts
        for situation, judged in changed.items():
            for number in judged.keys() - before.get(situation, {}).keys():
                self._situations_of.setdefault(number, []).append(situation)
        self.judged.update(changed)
        self.gaps.update(gaps)
        self._with_gaps.update(name for missing in gaps.values() for name, _ in missing)

    def refuse_misspelt_groups(self, kind: Term | None) -> None:
        """A misspelt member would leave its group without effect. None asks about every type."""
        for members in self._misspelt():
            used = None if kind is None else constants(kind)
            touched = [slips for names, slips in members if used is None or names & used]
            for name, near in itertools.chain(*touched) if len(touched) > 1 else ():
                raise slip_error(name, near, ", which it declares exclusive")

    def _misspelt(self) -> list[list[_Member]]:
        """The groups with a member that was never recorded, but nearly was."""
        size = len(self._catalogue.by_name)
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
