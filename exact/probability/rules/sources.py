"""The clauses of each rule, with what is to be done for each of their instances."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from exact.errors import ExactError
from exact.numbers.formula import ONE
from exact.probability.judgements import Key
from exact.probability.models.statements import Group, Postulate, Row, Rule
from exact.probability.rules.normal_form import Atom, Clause, clauses_of
from exact.probability.rules.postulates import Implication, defined_by, implications
from exact.probability.witnesses.candidates import Values
from exact.ttr.terms import BOTTOM, IND, Singleton, Variable


@dataclass(eq=False)
class Source:
    rule: Rule
    said: Row | Group | Postulate
    clause: Clause
    is_postulate: bool = False  # otherwise each instance is only a row, or a group
    defines: bool = False  # it goes from a definition to the word that is defined
    unpacks: bool = False  # it goes back from that word, so is needed only if other lines give it
    instances: dict[Values, Key | None] = field(default_factory=dict)  # each with its head

    @cached_property
    def has_only_individuals(self) -> bool:
        return all(domain == IND for domain in self.rule.domains)


def sources_of(rule: Rule) -> list[Source]:
    try:
        return [source for said in rule.says for source in _sources(said, rule)]
    except ExactError as error:
        raise error.at(rule.place) from None


def _sources(said: Row | Group | Postulate, rule: Rule) -> Iterator[Source]:
    if isinstance(said, Row):
        yield _of_row(said, rule)
    elif isinstance(said, Group):
        for subject, kind in said.keys:
            (clause,) = clauses_of(rule.domains, Implication((Singleton(kind, subject),), BOTTOM))
            yield Source(rule, said, clause)
    else:
        word, meaning = defined_by(said) or (said.type, said.just_when)
        is_definition = bool(defined_by(said)) and all(
            Variable(index) in word.parts for index in range(len(rule.domains))
        )
        for is_back, implication in enumerate(implications(Postulate(word, meaning))):
            for clause in clauses_of(rule.domains, implication):
                unpacks = is_definition and bool(is_back)
                yield Source(rule, said, clause, True, is_definition and not is_back, unpacks)


def _of_row(row: Row, rule: Rule) -> Source:
    """A certain row with a condition is a postulate. So is `for x : Dog, x : Animal`."""
    is_restricted = any(domain != IND for domain in rule.domains)
    is_certain = row.value == 1 or row.value == 0
    is_postulate = is_certain and not rule.is_exception
    is_postulate &= bool(row.conditions) or (is_restricted and row.value == 1)
    (implication,) = implications(row if is_postulate else row._replace(value=ONE))
    (clause,) = clauses_of(rule.domains, implication)
    return Source(rule, row, clause._replace(head=clause.head and Atom(*row.key)), is_postulate)
