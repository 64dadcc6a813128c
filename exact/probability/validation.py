"""From rows to a network, refusing whatever would not make one joint distribution."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from graphlib import CycleError, TopologicalSorter

from flint import fmpq

from exact.errors import ExactError, ModelError, Place, UnknownNameError, near_matches, quoted
from exact.numbers.formula import Number
from exact.numbers.side_conditions import SideConditions
from exact.numbers.signs import is_zero
from exact.probability.clauses import Grounder
from exact.probability.dependence import Dependence, two_values, value_place
from exact.probability.inference.posteriors import Posteriors
from exact.probability.judgements import Key
from exact.probability.models.network import ALWAYS, Case, Network, Table, Variable
from exact.probability.models.statements import (
    Conditions,
    Contents,
    Group,
    Row,
    heading,
    lines_of,
)
from exact.probability.models.vocabulary import SITUATION, Vocabulary
from exact.probability.rules.adjectives import as_spelt, noun_of, subsective_in
from exact.ttr.counting import comparisons
from exact.ttr.terms import IND, REC, TYPE, Graph, Listing, Name, PType, Record


class Assembly:
    """Builds `network`, and adds to `errors` each fault that it can find.

    With a `base`, the vocabulary's rows take the place of that network's for their judgements.
    """

    def __init__(
        self,
        contents: Contents,
        vocabulary: Vocabulary,
        errors: list[ExactError],
        base: Network | None = None,
    ) -> None:
        self._errors, self._vocabulary = errors, vocabulary
        self._fixed_threshold = contents.fixed_threshold
        self.conditions = SideConditions()
        self._cases = {frozenset(ALWAYS.conditions): ALWAYS}
        self._cases_by_id: dict[int, Case] = {}  # since terms are slow to hash
        self.thresholds: dict[str, Number] = {}
        for name, (value, place) in contents.thresholds.items():
            self._attempt(place, self._threshold, name, value)
        tables = self._tables(vocabulary.rows)
        self.network = base.without(tables) if base else Network()
        self.posteriors = Posteriors(self.network)
        self.rows = [row for table in tables.values() for row in table.rows]
        if errors:
            return  # a line that was lost would make sound tables look incomplete
        self._variables(tables)
        if base:
            self.network.objects = base.objects | {subject: None for subject, _ in tables}
        else:
            self._objects(tables)
        self._entailments(contents)
        if not errors:
            self._attempt(None, self._check_dependent)

    def _attempt(
        self, place: Place | None, step: Callable[..., object], *arguments: object
    ) -> None:
        try:
            step(*arguments)
        except ExactError as error:
            self._errors.append(error.at(place))

    def _threshold(self, name: str, value: Number) -> None:
        self.thresholds[name] = self.conditions.probability(
            value, lambda: f"the threshold of {name}"
        )
        known = self._vocabulary.signature.quantifiers
        if name not in known or not any(part.threshold for part in comparisons(known[name])):
            hint = f"declare it first, as in: quantifier {name} : both > threshold * total"
            raise UnknownNameError(
                f"no quantifier {quoted(name)} has a threshold", near_matches(name, ["most"], hint)
            )

    def _tables(self, rows: list[Row]) -> dict[Key, Table]:
        tables: dict[Key, Table] = {}
        longer: dict[Key, list[Row]] = {}
        for row in rows:
            if not (isinstance(row.value, fmpq) and 0 <= row.value <= 1):
                self._attempt(
                    value_place(row.place), self.conditions.probability, row.value, row.__str__
                )
            table = tables.setdefault(row.key, alone := Table(row.key, [row]))
            if table is not alone:
                table.rows.append(row)
            if table is not alone or row.conditions:
                longer[row.key] = table.rows
        return tables | {key: self._distinct(listed) for key, listed in longer.items()}

    def _distinct(self, rows: list[Row]) -> Table:
        seen: dict[Case, Row] = {}
        for row in rows:
            first = seen.setdefault(
                self._cases_by_id.get(id(row.conditions)) or self._case(row), row
            )
            if first is not row and not is_zero(first.value - row.value):
                self._errors.append(two_values(first, row))
        return Table(rows[0].key, list(seen.values()), tuple(seen))

    def _case(self, row: Row) -> Case:
        conditions: Conditions = row.conditions
        case = self._cases.setdefault(distinct := frozenset(conditions), Case(conditions))
        if len(dict(distinct)) < len(distinct):
            message = f"{row} is conditioned on a judgement and on its failing"
            self._errors.append(ModelError(message, "remove one of the two", row.place))
        else:
            self._cases_by_id[id(conditions)] = case
        return case

    def _variables(self, tables: dict[Key, Table]) -> None:
        network = self.network
        parents = {key for case in self._cases.values() for key, _ in case.conditions}
        suspect = [] if parents <= tables.keys() else self.rows
        mentions: list[tuple[Key, Row | Group]] = [
            *((key, row) for row in suspect for key, _ in row.conditions),
            *((key, group) for group in self._vocabulary.groups for key in group.keys),
        ]
        for key, item in mentions:
            if key not in tables:
                hint = near_matches(
                    heading(key), map(heading, itertools.islice(tables, 2000)), "give it one"
                )
                message = f"{quoted(heading(key))} has no probability of its own"
                self._errors.append(UnknownNameError(message, hint, item.place))
        self._groups: dict[Key, Group] = {}
        for group in [] if self._errors else self._vocabulary.groups:
            self._enter_group(group)
        for key, table in tables.items():
            if not (self._groups and key in self._groups):
                network.add(Variable([table]))
            elif key not in network.slots:
                network.add(Variable([tables[member] for member in self._groups[key].keys]))

    def _objects(self, tables: dict[Key, Table]) -> None:
        network, signature = self.network, self._vocabulary.signature
        mentioned = (part for _, parts in network.witnesses for part in parts)
        compound = [*self._vocabulary.definitions.values(), *mentioned]
        network.objects = {key[0]: None for key in tables}
        network.objects.update(
            {part: None for part in compound if isinstance(part, Record | Graph | Listing)}
        )
        # Only a name with no judgement, or one that is a type too, can be of these kinds.
        others = {
            name: types
            for name, types in signature.names.items()
            if type(types[0]) is not PType and types[0] is not IND
        }
        network.objects.update({Name(name): None for name in others if others[name] == [SITUATION]})
        network.types = {name for name, types in others.items() if types[0] == TYPE}
        network.types |= {"⊥", *signature.abbreviations}

    def _enter_group(self, group: Group) -> None:
        """A group may be stated again, but may not overlap another."""
        earlier = {id(old): (key, old) for key in group.keys if (old := self._groups.get(key))}
        for key, first in earlier.values():
            if set(first.keys) != set(group.keys):
                lines = lines_of(first, group)
                message = f"{quoted(heading(key))} is in two exclusive groups{lines}"
                hint = "make them one group, or say with tables what excludes what"
                self._errors.append(ModelError(message, hint, group.place))
        for key in group.keys:
            self._groups.setdefault(key, group)

    def _entailments(self, contents: Contents) -> None:
        signature, network = self._vocabulary.signature, self.network
        places = dict.fromkeys(subsective_in(contents)) | contents.subsective
        subsective = as_spelt(places | contents.intersective, signature, self._errors)
        network.intersective = as_spelt(contents.intersective, signature, [])
        for key in network.slots if subsective else ():
            if isinstance(kind := key[1], PType) and kind.predicate in subsective:
                network.entailed[key] = noun_of(kind)
        network.constraints = constraints = self._vocabulary.constraints
        for key in constraints.keys():
            network.entailed.setdefault(key, REC)  # which always has a witness

    def _check_dependent(self) -> None:
        """Check tables and groups, and scale the coins of adjectives, each after those it needs."""
        network = self.network
        probe = Grounder(network, self._fixed_threshold)
        needs: dict[Variable, list[Variable]] = {}
        for key, (variable, _) in network.slots.items():
            if (
                variable.parents
                or len(variable.tables) > 1
                or (network.entailed and key in network.entailed)
            ):
                if variable not in needs:
                    needs[variable] = [network.slots[parent][0] for parent in variable.parents]
                if key in network.entailed:
                    needs[variable] += [
                        leaf.variable for leaf in probe.circuit.leaves(probe.bounds(key))
                    ]
        try:
            order = list(TopologicalSorter(needs).static_order())
        except CycleError as error:
            tables = [table for variable in error.args[1][1:] for table in variable.tables]
            rows = [row for table in tables for row in table.rows]
            circle = ", ".join(quoted(heading(table.key)) for table in tables[:8])
            message = (
                f"these judgements depend on one another in a cycle: {circle}{lines_of(*rows)}"
            )
            raise ModelError(message, "let dependence run one way only", rows[0].place) from None
        network.dependent = order
        dependence = Dependence(network, self._fixed_threshold, self.conditions, self._errors)
        faulty: set[Variable] = set()  # below one of these, what can happen is not known
        for variable in filter(needs.__contains__, order):
            first, count = variable.tables[0], len(self._errors)
            group = self._groups.get(first.key)
            if is_known := faulty.isdisjoint(needs[variable]):
                self._attempt((group or first.rows[0]).place, dependence.settle, variable, group)
            if not is_known or len(self._errors) > count:
                faulty.add(variable)
