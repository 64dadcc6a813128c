"""General rows and groups, written out for a model's own objects."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator

from exact.budget import Meter
from exact.numbers.formula import ZERO
from exact.probability.judgements import Key
from exact.probability.models.constraints import ANY_SITUATION
from exact.probability.models.statements import (
    Conditions,
    Group,
    Row,
    Rule,
    overlap,
    remainder,
    word_of,
)
from exact.probability.models.vocabulary import Vocabulary
from exact.probability.rules.instances import Search, key_at
from exact.probability.rules.postulates import is_of_any_situation
from exact.probability.rules.sources import Source, sources_of
from exact.probability.rules.strata import require_a_start
from exact.probability.witnesses.candidates import Values, closed_by
from exact.ttr.terms import IND, Term

Instance = tuple[Source, Values]
Exclusion = tuple[list[list[Key]], Rule]  # at most one of the lists has a judgement that holds


class Expansion:
    """A judgement with a row is stated. One that only postulates give is derived."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._meter = Meter("steps", "the size of the rules' tables", "give them fewer conditions")
        self._sources = [source for rule in vocabulary.rules for source in sources_of(rule)]
        require_a_start(self._sources, {word_of(row.key[1]) for row in vocabulary.rows})
        Search(self._sources, [row.key for row in vocabulary.rows if row.value != 0]).run()
        self.stated: dict[Key, list[Row]] = {}
        for row in vocabulary.rows:
            self.stated.setdefault(row.key, []).append(row)
        self.derived: dict[Key, list[Instance]] = {}
        self.demands: list[Instance] = []  # postulates that the stated judgements must meet
        self.unstated: set[tuple[Key, Conditions]] = set()
        self.exclusions: list[Exclusion] = []
        self.witnesses: dict[Term, list[Key]] = {}
        self._exceptions = vocabulary.exceptions

        general, certain = self._general_rows()
        for key in general:
            self.stated.setdefault(key, [])
        for key in self.stated:
            self.witnesses.setdefault(key[1], []).append(key)
        self._derive(certain, general)
        self._heads = {source.clause.head.word for source in self._sources if source.clause.head}
        for row in vocabulary.rows:
            if row.conditions:
                self._redirect(row)
        self.groups = [g._replace(keys=tuple(map(self._meant, g.keys))) for g in vocabulary.groups]
        self._write(general)
        self._general_groups()

    def truth(self, key: Key) -> bool | None:
        """Whether a judgement holds, if a row of its own makes that certain."""
        rows = self.stated.get(key)
        if rows and not rows[0].conditions and (key, ()) not in self.unstated:
            return True if rows[0].value == 1 else False if rows[0].value == 0 else None
        return None

    def _general_rows(
        self,
    ) -> tuple[dict[Key, list[tuple[Row, Instance]]], list[tuple[Row, Instance]]]:
        """The rows, with exceptions first; apart from them, those that are postulates."""
        general: dict[Key, list[tuple[Row, Instance]]] = {}
        certain = []
        overriding = {key: [*self.stated.get(key, ())] for key in self._exceptions}
        exceptions = [source for source in self._sources[::-1] if source.rule.is_exception]
        for source in [*exceptions, *(s for s in self._sources if not s.rule.is_exception)]:
            if not isinstance(said := source.said, Row):
                continue
            made = []
            for values, head in source.instances.items():
                given = tuple([(key_at(key, values), holds) for key, holds in said.conditions])
                row = Row(head or key_at(said.key, values), given, said.value, said.place)
                others = overriding.get(row.key, ())
                if source.is_postulate and not any(overlap(row, other) for other in others):
                    certain.append((row, (source, values)))
                else:
                    general.setdefault(row.key, []).append((row, (source, values)))
                    made.append(row)
            for row in made if source.rule.is_exception else ():
                overriding.setdefault(row.key, []).append(row)
        return general, certain

    def _derive(
        self, certain: list[tuple[Row, Instance]], general: dict[Key, list[tuple[Row, Instance]]]
    ) -> None:
        """A postulate gives its head a witness, unless rows give the head a probability."""
        for row, instance in certain:
            table = [*self.stated.get(row.key, ()), *(old for old, _ in general.get(row.key, ()))]
            if any(other.conditions for other in table):
                general.setdefault(row.key, []).append((row, instance))
                named = [row.key, *dict(row.conditions)]
                if all(self.witnesses.get(key[1]) == [key] for key in named):
                    continue  # the table says it all
            self._conclude(row.key if row.value == 1 else None, instance)
        others = (s for s in self._sources if s.is_postulate and not isinstance(s.said, Row))
        for source in others:
            for values, head in source.instances.items():
                if head and head[0] is ANY_SITUATION and head[1] in self.witnesses:
                    head = min(self.witnesses[head[1]], key=self._stated_first)
                self._conclude(head, (source, values))

    def _stated_first(self, key: Key) -> tuple[bool, str]:
        return key not in self.stated, getattr(key[0], "text", "")

    def _conclude(self, head: Key | None, instance: Instance) -> None:
        if head is None or head in self.stated:
            self.demands.append(instance)
            return
        if head not in self.derived:
            self.witnesses.setdefault(head[1], []).append(head)
        self.derived.setdefault(head, []).append(instance)

    def standing_for(self, key: Key, is_any: bool) -> list[Key]:
        """A judgement that is not listed may be met by another witness of its type."""
        listed = self.witnesses.get(key[1], [])
        if key in self.stated or key in self.derived:
            return [key]
        return [other for other in listed if is_any or other[0] is ANY_SITUATION]

    def _meant(self, key: Key) -> Key:
        """A particular line may mention what the rules could have given, and did not."""
        if key[1] not in self.witnesses and word_of(key[1]) in self._heads:
            self.stated[key], self.witnesses[key[1]] = [Row(key, (), ZERO)], [key]
        return [*self.standing_for(key, False), key][0]

    def _redirect(self, row: Row) -> None:
        given = tuple((self._meant(key), holds) for key, holds in row.conditions)
        if given != row.conditions:
            rows = self.stated[row.key]
            rows[rows.index(row)] = row._replace(conditions=given)

    def _write(self, general: dict[Key, list[tuple[Row, Instance]]]) -> None:
        """Rows without conditions go first, as they may settle the conditions of the others."""
        tables = []
        for key, made in general.items():
            rows = self.stated[key]
            first, (source, _) = made[0]
            if key in self._exceptions:
                is_plain, made = not any(row.conditions for row in rows) and bool(rows), []
            elif source.rule.is_exception:
                is_plain, made = not first.conditions and source.has_only_individuals, made[:1]
            else:
                is_plain = all(not r.conditions and s.has_only_individuals for r, (s, _) in made)
            if is_plain:
                rows += [row for row, _ in made]
            else:
                tables.append(key)
        for key in tables:
            rows = list(self.stated[key])
            taken = [row.conditions for row in rows if key in self._exceptions]
            for row, (source, values) in general[key]:
                cases = list(self._cases(row, source, values))
                parts = [part for case in cases for part in remainder(case, taken)]
                rows += [row._replace(conditions=part) for part in parts]
                taken += cases if source.rule.is_exception else []
            for gap in self._gaps([row.conditions for row in rows]):
                self.unstated.add((key, gap))
                rows.append(Row(key, gap, ZERO, rows[0].place if rows else None))
            self.stated[key] = rows

    def _cases(self, row: Row, source: Source, values: Values) -> Iterator[Conditions]:
        """The disjoint ways to meet a row's conditions, leaving out what is certain."""
        said = source.said
        assert isinstance(said, Row)
        members = (key_at(atom, values) for atom in source.clause.variables if atom.type != IND)
        ways: list[list[Conditions]] = [[((key, True),)] for key in members]
        for (key, holds), (written, _) in zip(row.conditions, said.conditions):
            keys = self.standing_for(key, is_of_any_situation(written, said))
            none = tuple((other, False) for other in sorted(keys, key=self._stated_first))
            first = [(*none[:count], (other, True)) for count, (other, _) in enumerate(none)]
            ways.append(first if holds else [none])
        for chosen in itertools.product(*ways):
            self._meter.spend()
            case = dict.fromkeys(itertools.chain(*chosen))
            truths = [self._truth_of_parent(key) for key, _ in case]
            if len(dict(case.keys())) == len(case):
                if all(truth in (None, holds) for truth, (_, holds) in zip(truths, case)):
                    yield tuple([part for part, truth in zip(case, truths) if truth is None])

    def _truth_of_parent(self, key: Key) -> bool | None:
        return self.truth(key) if key in self.stated or key in self.derived else False

    def _gaps(self, cases: list[Conditions]) -> Iterator[Conditions]:
        """The cases that no row covers."""
        self._meter.spend(len(cases))
        if not cases:
            yield ()
        elif shortest := min(cases, key=len):
            parent = shortest[0][0]
            for part in (parent, True), (parent, False):
                fitting = (case for case in cases if (parent, not part[1]) not in case)
                rest = [tuple([other for other in case if other != part]) for case in fitting]
                yield from ((part, *gap) for gap in self._gaps(rest))

    def _general_groups(self) -> None:
        """A group is one variable if it overlaps no other. Otherwise it is kept as a postulate."""
        instances: dict[tuple[Group, Values], Rule] = {}
        for source in self._sources:
            if isinstance(source.said, Group):
                instances.update(
                    {(source.said, values): source.rule for values in source.instances}
                )
        found = [(self._members(*instance), rule) for instance, rule in instances.items()]
        shapes = [frozenset(itertools.chain(*members)) for members, _ in found]
        distinct = {*shapes, *(frozenset(group.keys) for group in self.groups)}
        uses = Counter(key for shape in distinct if len(shape) > 1 for key in shape)
        for (members, rule), shape in zip(found, shapes):
            keys = tuple(itertools.chain(*members))
            is_one_each = len(members) == len(keys) == len(shape)
            if is_one_each and len(keys) > 1 and all(uses[key] == 1 for key in keys):
                self.groups.append(Group(keys, rule.place))
            elif len(members) > 1:
                self.exclusions.append((members, rule))

    def _members(self, group: Group, values: Values) -> list[list[Key]]:
        """For each member that may hold, the judgements that stand for it."""
        found = [
            self.witnesses.get(closed_by(key[1], values))
            if is_of_any_situation(key, group)
            else self.standing_for(key_at(key, values), False)
            for key in group.keys
        ]
        return list(filter(None, found))

    def rows(self, bound: Iterable[Key]) -> list[Row]:
        """A derived judgement has no chance of its own: its formula alone makes it hold."""
        tables = {**self.stated, **{key: self._apart(self.stated[key]) for key in bound}}
        derived = (
            Row(key, (), ZERO, found[0][0].rule.place) for key, found in self.derived.items()
        )
        return [*itertools.chain(*tables.values()), *derived]

    def _apart(self, rows: list[Row]) -> list[Row]:
        """Rows that agree may overlap; but under a postulate each case needs its own coin."""
        done: list[Row] = []
        pending = rows[::-1]
        while pending:
            row = pending.pop()
            self._meter.spend(len(rows) // 8 + 1)
            alike = (o for o in rows if o is not row and o.value == row.value and overlap(o, row))
            own = dict(row.conditions)
            unsettled = [key for other in alike for key, _ in other.conditions if key not in own]
            if row.value == 0 or row.value == 1 or not unsettled:
                done.append(row)
            else:
                cases = ((*row.conditions, (unsettled[0], holds)) for holds in (False, True))
                pending += [row._replace(conditions=case) for case in cases]
        return done
