"""A model as our own modules use it: checked, and answering in the exact domain."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from flint import fmpq

from exact.budget import depth_guarded, require
from exact.collection import uncollected
from exact.errors import ExactError, raise_all
from exact.numbers.formula import ONE, ZERO, Number
from exact.numbers.signs import is_zero
from exact.probability import queries, slips
from exact.probability.answering import Work, answer
from exact.probability.events.circuit import FALSE, TRUE, Event
from exact.probability.judgements import Claim, Judgement, Key, judgements_in
from exact.probability.models.constraints import ANY_SITUATION, BrokenRuleError
from exact.probability.models.equality import Identity, identity
from exact.probability.models.rules import words_in
from exact.probability.models.statements import (
    DEFAULT_THRESHOLD,
    Contents,
    Row,
    Rule,
    heading,
    overlap,
    word_of,
)
from exact.probability.models.vocabulary import SITUATION, Vocabulary
from exact.probability.rules.adjectives import intersections, subsective_in
from exact.probability.rules.application import apply_rules
from exact.probability.validation import Assembly
from exact.ttr.signature import Signature
from exact.ttr.traversal import constants


class Compiled:
    """`contents` is in normal form, with its rules as written. `assembly` has them written out."""

    @depth_guarded
    @uncollected()
    def __init__(self, contents: Contents, errors: list[ExactError]) -> None:
        self.vocabulary = vocabulary = Vocabulary(contents, errors)
        rows, groups, rules = vocabulary.rows, vocabulary.groups, vocabulary.rules
        if contents.intersective:
            vocabulary.rules = [*rules, *intersections(contents, vocabulary)]
        if has_rules := bool(contents.rules or vocabulary.rules):
            raise_all(errors)
            apply_rules(vocabulary, contents.fixed_threshold)
        self.assembly = Assembly(contents, vocabulary, errors)
        if has_rules:  # a general line is at fault once, not for each individual
            faults = {isinstance(e, BrokenRuleError) or (e.line, type(e)): e for e in errors[::-1]}
            errors = list(faults.values())
        raise_all(errors)
        definitions: Any = {name: (term, None) for name, term in vocabulary.definitions.items()}
        self.contents = replace(
            contents,
            definitions=definitions,
            rows=rows if has_rules else self.assembly.rows,
            groups=groups,
            rules=rules,
            exceptions=vocabulary.exceptions,
            meets=vocabulary.meets,
        )

    @depth_guarded
    @uncollected()
    def with_rows(self, added: Contents) -> Compiled | None:
        """The model with some more rows, checking only the part that they can bear on.

        None if more than rows was added, or if they need the whole model to be checked.
        """
        network, rows = self.assembly.network, added.rows
        if self.vocabulary.rules or network.entailed:
            return None
        if replace(added, rows=self.contents.rows) != self.contents:
            return None
        heads: dict[Key, list[Row]] = {}
        for row in rows:
            heads.setdefault(row.key, []).append(row)
        parents = {key for row in rows for key, _ in row.conditions} - heads.keys()
        vocabulary = self.vocabulary.knowing([key for key in heads if key not in network.slots])
        if not vocabulary or not parents <= network.slots.keys():
            return None
        touched = [network.slots[key][0] for key in (*heads, *parents) if key in network.slots]
        old = [row for one in {*touched, *network.dependent} for t in one.tables for row in t.rows]
        lost = {id(o) for o in old if any(overlap(o, new) for new in heads.get(o.key, ()))}
        again = set(map(id, old))
        kept = [row for row in self.contents.rows if id(row) not in lost]
        vocabulary.rows = [r for r in kept if id(r) in again or type(r.value) is not fmpq] + rows
        errors: list[ExactError] = []
        made = Compiled.__new__(Compiled)
        made.vocabulary, made.assembly = vocabulary, Assembly(added, vocabulary, errors, network)
        if errors:
            return None
        kept += [row for row in made.assembly.rows if id(row) not in again and row.key in heads]
        vocabulary.rows = made.assembly.rows = kept
        made.contents = replace(self.contents, rows=kept)
        return made

    @cached_property
    def _listed(self) -> queries.ListedQuestions:
        return queries.ListedQuestions(self.vocabulary.signature, self.assembly.network.slots)

    def question(
        self, query: object, given: object = None, signature: Signature | None = None
    ) -> queries.Question:
        """A query, read and checked."""
        return self._listed.question(query, given) or queries.question(
            query, given, signature or self.vocabulary.signature, self.vocabulary
        )

    @depth_guarded
    def weight(self, question: queries.Question, any_of: bool = False) -> Number:
        return answer(self.assembly, question, any_of)

    def work(self) -> Work:
        """A fresh circuit over this model."""
        return Work(self.assembly, {})

    def worlds(self) -> Iterator[tuple[Contents, str, Number]]:
        """Each world of CDLL §1.1 that can occur, with its label and its probability."""
        work = self.work()
        keys = [key for key in self.assembly.network.slots if key[0] is not ANY_SITUATION]
        events = {key: work.grounder.listed(key) for key in keys}
        # A world keeps the rules, and overrides every row that they give.
        common = replace(
            self.contents, groups=[], exceptions={*keys} if self.contents.rules else set()
        )
        unsure = [key for key, event in events.items() if abs(event) != TRUE]
        branches: dict[tuple[Event, ...], Number] = {(): ONE}
        for key in unsure:
            longer = ((*branch, sign * events[key]) for branch in branches for sign in (1, -1))
            branches = {
                branch: weight
                for branch in longer
                if not is_zero(weight := work.weigher.joint(branch))
            }
            require(
                "combinations",
                len(branches) * len(events) // 4,
                "the list of worlds",
                "use .p, which lists none",
            )
        for branch, weight in branches.items():
            rows = [
                Row(key, (), ZERO if event == FALSE or -event in branch else ONE)
                for key, event in events.items()
            ]
            label = ", ".join(heading(key) for key in unsure if events[key] in branch) or "none"
            yield replace(common, rows=rows), label, weight

    @cached_property
    def identity(self) -> Identity:
        contents, declared = self.contents, self.contents.declared
        return identity(
            contents,
            {
                name: value
                for name, value in self.assembly.thresholds.items()
                if value != DEFAULT_THRESHOLD
            },
            self.vocabulary.definitions,
            (subsective_in(contents), set(contents.intersective)),
            {
                name
                for name, types in self.vocabulary.signature.names.items()
                if types == [SITUATION]
            },
            (self.vocabulary.signature.arities, declared.quantifiers, self.assembly.network.types),
        )

    def notes(self, claim: Claim) -> Iterator[str]:
        """Why parts of a claim cannot hold, whatever the probabilities."""
        for subject, kind, _ in judgements_in([claim]):
            for part in slips.meets_in(kind) if subject is None else [kind]:
                note = slips.wrong_kind(Judgement(subject, part), self.vocabulary.signature)
                if note and self.is_impossible(Judgement(subject, part)):
                    yield note

    def postulates_about(self, question: queries.Question) -> list[Rule]:
        """The rules about those words of a question whose witnesses postulates supply."""
        parts = (part for side in question for part in judgements_in(side))
        words = {word for part in parts for word in constants(part.type)}
        words &= {word_of(kind) for _, kind in self.vocabulary.constraints.derived}
        return [
            rule
            for rule in self.contents.rules
            if any(word_of(kind) in words for (_, kind), _ in words_in([rule]))
        ]

    def is_impossible(self, claim: Claim) -> bool:
        return bool(self.weight(queries.Question([claim], [])) == 0)
