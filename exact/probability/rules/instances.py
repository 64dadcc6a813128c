"""The values of a rule's variables for which its premises may hold.

Only those are listed, so that a rule about pairs costs as much as the pairs that are related.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from exact.budget import Meter
from exact.errors import ExactError
from exact.probability.judgements import Key
from exact.probability.models.constraints import ANY_SITUATION
from exact.probability.models.statements import word_of
from exact.probability.rules.normal_form import Atom
from exact.probability.rules.sources import Source
from exact.probability.witnesses.candidates import Values, closed_by
from exact.ttr.terms import PType, Term, Variable

_STEPS_FOR_AN_INSTANCE = 4
Fact = tuple[Term, ...]  # an object, and the arguments of the ptype that it may be of


class _Pattern(NamedTuple):
    table: Hashable
    places: list[tuple[int, int | Term]]  # a position in a fact, and the variable or value there


def _pattern(atom: Atom, table: Hashable, binds: bool = False) -> _Pattern:
    """It may fit too much: which situation witnesses a premise is looked at later."""
    subject = atom.subject if binds or not isinstance(atom.type, PType) else None
    places: list[tuple[int, int | Term]] = [
        (position, -1 - term.index if isinstance(term, Variable) else term)
        for position, term in enumerate([subject, *atom.type.parts])
        if term and (isinstance(term, Variable) or not term.reach)
    ]
    return _Pattern(table, places)


class Search:
    """Fills in the instances of some sources, whose heads may in turn be premises."""

    def __init__(self, sources: list[Source], listed: Iterable[Key]) -> None:
        self._meter = Meter("steps", "the number of cases of the rules", "use fewer individuals")
        self._facts: dict[Hashable, dict[Fact, None]] = {}
        self._indexes: dict[Hashable, dict[tuple[int, ...], dict[Fact, list[Fact]]]] = {}
        self._news: list[tuple[Hashable, Fact]] = []
        self._definitions: dict[str, set[int]] = {}
        self._patterns = {source: self._patterns_of(source) for source in sources}
        self._waiting: dict[Hashable, list[tuple[Source, _Pattern]]] = {}
        for source, patterns in self._patterns.items():
            for pattern in patterns:
                self._waiting.setdefault(pattern.table, []).append((source, pattern))
        for key in listed:
            self._learn(key, None)

    def run(self) -> None:
        self._refuse_large_products()
        self._news.clear()
        for source, patterns in self._patterns.items():
            self._extend(source, patterns, {})
        for table, fact in self._news:
            for source, pattern in self._waiting[table]:
                if (values := _matched(pattern, fact, {})) is not None:
                    others = [other for other in self._patterns[source] if other is not pattern]
                    self._extend(source, others, values)

    def _patterns_of(self, source: Source) -> list[_Pattern]:
        patterns = [_pattern(atom, atom.word, binds=True) for atom in source.clause.variables]
        patterns += [_pattern(atom, atom.word) for atom in source.clause.premises]
        if source.unpacks:
            atom = source.clause.premises[0]
            self._definitions.setdefault(atom.word, set()).add(id(source.rule))
            patterns.append(_pattern(atom, (atom.word, id(source.rule))))
        return patterns

    def _refuse_large_products(self) -> None:
        meter = Meter(self._meter.name, self._meter.what, self._meter.instead)
        for source, patterns in self._patterns.items():
            if all(len(pattern.places) == 1 for pattern in patterns) and not source.clause.premises:
                size = math.prod(len(self._facts.get(pattern.table, ())) for pattern in patterns)
                try:
                    meter.spend(size * (_STEPS_FOR_AN_INSTANCE + 1))
                except ExactError as error:
                    raise error.at(source.rule.place) from None

    def _learn(self, key: Key, source: Source | None) -> None:
        word, fact = word_of(key[1]), (key[0], *key[1].parts)
        own = id(source.rule) if source and source.defines else None
        others = ((word, rule) for rule in self._definitions.get(word, ()) if rule != own)
        for table in (word, *others):
            if table in self._waiting and fact not in (facts := self._facts.setdefault(table, {})):
                facts[fact] = None
                self._news.append((table, fact))
                for positions, index in self._indexes.get(table, {}).items():
                    index.setdefault(tuple([fact[at] for at in positions]), []).append(fact)

    def _extend(self, source: Source, patterns: list[_Pattern], values: dict[int, Term]) -> None:
        try:
            found = list(self._completions(patterns, values))
        except ExactError as error:
            raise error.at(source.rule.place) from None
        head, places = source.clause.head, range(-len(source.clause.variables), 0)
        for chosen in found:
            if (instance := tuple(map(chosen.__getitem__, places))) not in source.instances:
                key = source.instances[instance] = head and key_at(head, instance)
                if key:
                    self._learn(key, source)

    def _completions(
        self, patterns: list[_Pattern], values: dict[int, Term]
    ) -> Iterator[dict[int, Term]]:
        if not patterns:
            self._meter.spend(_STEPS_FOR_AN_INSTANCE)
            yield values
            return
        options = [self._fitting(pattern, values) for pattern in patterns]
        best = min(range(len(patterns)), key=lambda at: len(options[at]))
        rest = patterns[:best] + patterns[best + 1 :]
        self._meter.spend(len(options[best]))
        for fact in options[best]:
            if (more := _matched(patterns[best], fact, values)) is not None:
                yield from self._completions(rest, more)

    def _fitting(self, pattern: _Pattern, values: dict[int, Term]) -> list[Fact]:
        """The facts that agree with what is known, by an index that is made when first needed."""
        known = {
            position: values[place] if isinstance(place, int) else place
            for position, place in pattern.places
            if not isinstance(place, int) or place in values
        }
        indexes, positions = self._indexes.setdefault(pattern.table, {}), tuple(known)
        if (index := indexes.get(positions)) is None:
            index = indexes[positions] = {}
            for fact in self._facts.get(pattern.table, ()):
                index.setdefault(tuple([fact[at] for at in positions]), []).append(fact)
        return index.get(tuple(known.values()), [])


def _matched(pattern: _Pattern, fact: Fact, values: dict[int, Term]) -> dict[int, Term] | None:
    values = dict(values)
    for position, place in pattern.places:
        wanted = values.setdefault(place, fact[position]) if isinstance(place, int) else place
        if wanted is not fact[position] and wanted != fact[position]:
            return None
    return values


def key_at(atom: Atom | Key, values: Values) -> Key:
    subject, kind = atom
    return closed_by(subject, values) if subject else ANY_SITUATION, closed_by(kind, values)
