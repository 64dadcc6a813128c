"""The readings of a text in the wide fragment, found one by one as they are asked for."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple

from exact.budget import Meter, depth_guarded
from exact.errors import Place
from exact.fragment.lexicon import Lexicon
from exact.fragment.parsing import Forest
from exact.fragment.resolution import marks
from exact.fragment.resolution.anaphora import AnaphoraError, Refusal, Resolver
from exact.fragment.resolution.equivalence import truth_conditions
from exact.fragment.resolution.mentions import PRONOUNS, Mentions
from exact.fragment.resolution.scope import Scoper
from exact.fragment.trees import Reading, Readings, Tree
from exact.fragment.words import Word
from exact.ttr.reduction import normalise
from exact.ttr.terms import Term

_COUNTED = 30  # past this, a message or a label does not wait for the rest
_PARSE_WORK = 40  # the steps that each word of a parse counts for
Span = tuple[int, int]


class _Candidate(NamedTuple):
    parse: Tree
    term: Term
    unreduced: Term | None  # None if pronouns were resolved, which no β-step does
    scope: tuple[str, ...]  # notes such as "every > not"
    pronouns: tuple[str, ...] = ()  # and "it = goat"


class ResolvedReading(Reading):
    """A parse with its scope and its pronouns settled."""

    _candidate: _Candidate
    _label: Callable[[], str]

    def __init__(self, candidate: _Candidate, label: Callable[[], str]) -> None:
        vars(self).update(_candidate=candidate, _label=label)  # a reading is frozen

    @property
    def label(self) -> str:
        return self._label()

    @cached_property
    @depth_guarded
    def type(self) -> Term:
        return marks.unmarked(self._candidate.term, {})

    @cached_property
    @depth_guarded
    def tree(self) -> Tree:
        """The parse. Its parts have the meanings of their words, and its root this reading's."""
        parse, _, unreduced, *_ = self._candidate
        if unreduced is None:
            return dataclasses.replace(parse, term=self.type)
        if normalise(parse.term) == self.type:
            return parse
        return dataclasses.replace(parse, term=marks.unmarked(unreduced, {}))


class ResolvedReadings(Readings):
    """Equivalent readings come once, so `size` has to find them all."""

    def __init__(self, forest: Forest, words: list[Word], lexicon: Lexicon, place: Place) -> None:
        super().__init__(forest, words, lexicon)
        self._place = place
        self._found: list[_Candidate] = []
        self._rest: Iterator[_Candidate] | None = None
        self._labels: list[str] = []
        self._shared: dict[int, frozenset[Span]] = {}
        self.reaches(0)

    def __reduce__(self) -> tuple[Any, ...]:
        return ResolvedReadings, (self._forest, self._words, self._lexicon, self._place)

    @property
    def size(self) -> int:
        self._find(None)
        return len(self._found)

    def _counted_to(self, count: int) -> int:
        self._find(count)
        return len(self._found)

    def counted(self) -> str:
        return f"more than {_COUNTED} readings" if self.reaches(_COUNTED) else super().counted()

    def _reading(self, index: int) -> Reading:
        return ResolvedReading(self._found[index], partial(self._label, index))

    def _label(self, index: int) -> str:
        """A reading's notes, less those on which all the readings agree, if they are few."""
        is_few = not self.reaches(_COUNTED)
        while len(self._labels) <= index:
            own = self._found[len(self._labels)]
            others = [one for one in self._found if one is not own] if is_few else []
            words = own.parse.bracketed()
            is_same = is_few and all(one.parse.bracketed() == words for one in others)
            scope = [
                note
                for note in own.scope
                if not (others and all(note in one.scope for one in others))
            ]
            parts = [words * ("(" in words and not is_same), ", ".join([*scope, *own.pronouns])]
            self._labels.append(": ".join(filter(None, parts)) or words)
        twins = self._labels[:index].count(self._labels[index])
        return self._labels[index] + f" ({twins + 1})" * bool(twins)

    def are_equivalent(self) -> bool:
        return not self.reaches(1)

    @depth_guarded
    def _find(self, count: int | None) -> None:
        while count is None or len(self._found) < count:
            # A search that was refused or interrupted starts again, under the limits of the day.
            rest = self._rest or itertools.islice(self._distinct(), len(self._found), None)
            self._rest = None
            found = next(rest, None)
            self._found += [found] if found else []
            self._rest = rest
            if found is None:
                return

    def _distinct(self) -> Iterator[_Candidate]:
        instead = "take readings(...)[i] for a small i, add round brackets, or split the text"
        meter = Meter("steps", "the work of listing the readings", instead)
        seen: set[Hashable] = set()
        candidates = self._candidates(meter)
        first = next(candidates)
        for candidate in itertools.chain([first], candidates):
            if candidate is not first:  # so that a lone reading is never compared
                seen = seen or {truth_conditions(first.term, meter)}
                if (conditions := truth_conditions(candidate.term, meter)) in seen:
                    continue
                seen.add(conditions)
            yield candidate

    def _candidates(self, meter: Meter) -> Iterator[_Candidate]:
        refusals: list[Refusal] = []
        is_empty = True
        for index in range(self._forest.size):
            meter.spend(_PARSE_WORK * len(self._words))
            for candidate in self._of_parse(
                self._tree(self._forest, index, self._forest), refusals, meter
            ):
                is_empty = False
                yield candidate
        if is_empty:
            anaphor, message, hint = refusals[0]
            raise AnaphoraError(
                message, hint, self._place.moved(self._words[anaphor.phrase.start].offset)
            )

    def _of_parse(self, parse: Tree, refusals: list[Refusal], meter: Meter) -> Iterator[_Candidate]:
        """As in "a goat ... the goat", a definite is an anaphor wherever it can be."""
        mentions = Mentions(parse, self._lexicon)
        if any(map(mentions.misreads_condition, mentions.listed)):
            return  # another parse has the if-clause outside
        anaphors = [
            one
            for one in mentions.listed
            if one.features & PRONOUNS or (one.is_description and mentions.antecedents(one))
        ]
        while True:
            failed, is_empty = list[Refusal](), True
            for scoping in Scoper(self._lexicon, mentions, anaphors, meter).scopings(parse):
                if not anaphors:
                    is_empty = False
                    yield _Candidate(parse, scoping.term, scoping.unreduced, scoping.notes)
                    continue
                resolver = Resolver(scoping, mentions, anaphors, meter)
                for term, notes in resolver.resolutions():
                    is_empty = False
                    yield _Candidate(parse, term, None, scoping.notes, notes)
                failed += filter(None, [resolver.refusal])
            definites = [refusal.anaphor for refusal in failed if refusal.anaphor.is_description]
            if not is_empty or not definites:
                # The scoping that got furthest has the best reason.
                refusals += sorted(failed, key=lambda refusal: -refusal.anaphor.position)[:1]
                return
            anaphors = [one for one in anaphors if one is not definites[-1]]

    def _is_in_doubt(self, forest: Forest, within: Forest) -> bool:
        alike = self._by_span[within.start, within.end].values()
        return any((forest.start, forest.end) not in self._shared_spans(one) for one in alike)

    @cached_property
    def _by_span(self) -> dict[Span, dict[int, Forest]]:
        """The phrases over each stretch of words. They differ in category or features."""
        found: dict[Span, dict[int, Forest]] = {}
        stack = [self._forest]
        while stack:
            forest = stack.pop()
            if id(forest) not in (alike := found.setdefault((forest.start, forest.end), {})):
                alike[id(forest)] = forest
                stack += [part for way in forest.ways for part in way[2]]
        return found

    def _shared_spans(self, forest: Forest) -> frozenset[Span]:
        """The stretches of words that are a phrase in every parse, and so need no brackets."""
        if id(forest) not in self._shared:
            each = [
                frozenset[Span]().union(*map(self._shared_spans, way[2])) for way in forest.ways
            ]
            self._shared[id(forest)] = frozenset.intersection(*each) | {(forest.start, forest.end)}
        return self._shared[id(forest)]
