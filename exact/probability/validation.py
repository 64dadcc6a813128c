"""From rows to a network, refusing whatever would not make one joint distribution."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter

from flint import fmpq

from exact.budget import require
from exact.errors import ExactError, ModelError, Place, UnknownNameError, near_matches, quoted
from exact.numbers.formula import ONE, ZERO, Number, total
from exact.numbers.side_conditions import SideConditions, named
from exact.numbers.signs import is_zero
from exact.probability.clauses import Grounder
from exact.probability.events.circuit import Event
from exact.probability.inference.weighing import Weigher
from exact.probability.judgements import Key
from exact.probability.models.network import Network, Table, Variable
from exact.probability.models.statements import (
    Conditions,
    Contents,
    Group,
    Row,
    conditions_text,
    heading,
    lines_of,
)
from exact.probability.models.vocabulary import SITUATION, Vocabulary, spelt_like
from exact.ttr.counting import comparisons
from exact.ttr.properties import said_of
from exact.ttr.terms import PPTY, TYPE, Graph, Listing, Name, PType, Record, Term

DEFAULT_THRESHOLD = fmpq(1, 2)


def as_fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def _value_place(place: Place | None) -> Place | None:
    if place is None or "=" not in place.text:
        return place
    return place.moved(len(place.text) - len(place.text.rpartition("=")[2].lstrip()))


class Assembly:
    """Builds `network`, and adds to `errors` each fault that it can find."""

    def __init__(
        self, contents: Contents, vocabulary: Vocabulary, errors: list[ExactError]
    ) -> None:
        self._errors, self._vocabulary = errors, vocabulary
        self.conditions = SideConditions()
        self.network = Network()
        self.thresholds: dict[str, Number] = {}
        for name, (value, place) in contents.thresholds.items():
            self._attempt(place, self._threshold, name, value)
        tables = self._tables(vocabulary.rows)
        self.rows = [row for table in tables.values() for row in table.rows]
        if errors:
            return  # a line that was lost would make sound tables look incomplete
        self._variables(tables)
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
        by_key: dict[Key, list[Row]] = {}
        for row in rows:
            if not (isinstance(row.value, fmpq) and 0 <= row.value <= 1):
                self._attempt(
                    _value_place(row.place), self.conditions.probability, row.value, row.__str__
                )
            by_key.setdefault(row.key, []).append(row)
        for key, listed in by_key.items():
            if len(listed) > 1 or listed[0].conditions:
                by_key[key] = self._distinct(listed)
        return {key: Table(listed) for key, listed in by_key.items()}

    def _distinct(self, rows: list[Row]) -> list[Row]:
        seen: dict[frozenset[tuple[Key, bool]], Row] = {}
        for row in rows:
            first = seen.setdefault(conditions := frozenset(row.conditions), row)
            if len(dict(conditions)) < len(conditions):
                message = f"{row} is conditioned on a judgement and on its failing"
                self._errors.append(ModelError(message, "remove one of the two", row.place))
            elif first is not row and not is_zero(first.value - row.value):
                self._errors.append(_two_values(first, row))
        return list(seen.values())

    def _variables(self, tables: dict[Key, Table]) -> None:
        network, signature = self.network, self._vocabulary.signature
        mentions: list[tuple[Key, Row | Group]] = [
            *((key, row) for row in self.rows for key, _ in row.conditions),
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
        mentioned = (part for _, parts in network.witnesses for part in parts)
        compound = [*self._vocabulary.definitions.values(), *mentioned]
        network.objects = {key[0]: None for key in tables}
        network.objects.update(
            {part: None for part in compound if isinstance(part, Record | Graph | Listing)}
        )
        network.objects.update(
            {Name(name): None for name, types in signature.names.items() if types == [SITUATION]}
        )
        network.types = {name for name, types in signature.names.items() if types[0] == TYPE}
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
        signature = self._vocabulary.signature
        adjectives = [
            name
            for name, arity in signature.arities.items()
            if arity[1:] == (PPTY,) and name not in signature.quantifiers
        ]
        subsective = set(spelt_like("green", adjectives))
        for name, place in contents.subsective.items():
            subsective.update(meant := spelt_like(name, adjectives))
            if not meant:
                message = f"{quoted(name)} is not an adjective of this model"
                self._errors.append(
                    ModelError(message, f"declare it: predicate {name}(Ind, Ppty)", place)
                )
        for key in self.network.slots if subsective else ():
            if isinstance(kind := key[1], PType) and kind.predicate in subsective:
                individual, property_ = kind.arguments
                self.network.entailed[key] = said_of(property_, individual)

    def _fixed_threshold(self, name: str, size: int) -> Fraction:
        value = self.thresholds.get(name, DEFAULT_THRESHOLD)
        if not isinstance(value, fmpq):
            raise ModelError(
                f"an adjective's property uses {name}, whose threshold is a symbol",
                "give it a value",
            )
        return as_fraction(value)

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
                found = needs.setdefault(
                    variable, [network.slots[parent][0] for parent in variable.parents]
                )
                if key in network.entailed:
                    event = probe.has_witness(network.entailed[key])
                    found += [leaf.variable for leaf in probe.circuit.leaves([event])]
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
        for variable in filter(needs.__contains__, order):
            for position, table in enumerate(variable.tables):
                if not table.is_full:
                    self._attempt(table.rows[0].place, self._check_table, table)
                if table.key in network.entailed:
                    variable.tables[position] = Table([self._coin(row) for row in table.rows])
            if len(variable.tables) > 1:
                group = self._groups[variable.tables[0].key]
                self._attempt(group.place, self._check_group, variable, group)

    def _chance(
        self, *conditions: Conditions, none_of: Sequence[Row] = (), witness: Term | None = None
    ) -> Number:
        grounder = Grounder(self.network, self._fixed_threshold)

        def event(parts: Conditions) -> Event:
            return grounder.circuit.all_of(
                grounder.listed(key) * (1 if holds else -1) for key, holds in parts
            )

        events = [*map(event, conditions), *(-event(row.conditions) for row in none_of)]
        events += [grounder.has_witness(witness)] if witness else []
        return Weigher(grounder.circuit, grounder.listed).joint(events)

    def _check_table(self, table: Table) -> None:
        """Rows may leave out parents, or cases that cannot happen, but not overlap or leave
        gaps.
        """
        partial = [row for values, row in table.by_values.items() if None in values]
        for first, second in itertools.product(partial, table.rows):
            both = {*first.conditions, *second.conditions}
            if len(dict(both)) == len(both) and not is_zero(first.value - second.value):
                if not is_zero(self._chance(first.conditions, second.conditions)):
                    raise _two_values(first, second)
        if is_zero(self._chance(none_of=table.rows)):
            return
        gap: Conditions = ()
        for parent in table.parents:
            possible = not is_zero(self._chance((*gap, (parent, True)), none_of=table.rows))
            gap = (*gap, (parent, possible))
        raise ModelError(
            f"the table for {quoted(heading(table.key))} is incomplete{lines_of(*table.rows)}",
            f"add p({heading(table.key, gap)}) = ...",
        )

    def _coin(self, row: Row) -> Row:
        """Reading C12: green(a, P) is "P(a) has a witness" and a coin of weight p / p(P(a))."""
        entailed = self.network.entailed[row.key]
        whole = self._chance(row.conditions)
        if is_zero(whole):
            return row._replace(value=ZERO)
        ceiling = self._chance(row.conditions, witness=entailed) / whole
        if not self.conditions.at_most(row.value, ceiling):
            message = (
                f"{row} is {named(row.value)}, but it entails {entailed}, "
                f"whose probability is only {named(ceiling)}"
            )
            self._errors.append(
                ModelError(message, "lower it, or raise the noun's", _value_place(row.place))
            )
        return row._replace(value=ZERO if is_zero(ceiling) else row.value / ceiling)

    def _check_group(self, variable: Variable, group: Group) -> None:
        parents = variable.parents
        require("combinations", 2 ** len(parents), "this group's table", "give it fewer parents")
        for values in itertools.product((True, False), repeat=len(parents)):
            case = tuple(zip(parents, values))
            rows = [row for table in variable.tables if (row := table.row(dict(case)))]
            mass = total(row.value for row in rows)
            possible = (isinstance(mass, fmpq) and mass <= 1) or not is_zero(self._chance(case))
            if possible and not self.conditions.at_most(mass, ONE):
                given = f" given {conditions_text(case)}" if case else ""
                message = (
                    f"this exclusive group sums to {named(mass)}{given}, "
                    f"above 1{lines_of(*rows, group)}"
                )
                raise ModelError(message, "lower its probabilities")


def _two_values(first: Row, second: Row) -> ModelError:
    values = f"{named(first.value)} and {named(second.value)}"
    message = f"{quoted(heading(first.key))} has two values, {values}{lines_of(first, second)}"
    return ModelError(message, "keep one of them, or make their conditions exclusive", second.place)
