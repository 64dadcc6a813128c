"""Parse trees with their meanings, and the lazy list of a sentence's readings."""

from __future__ import annotations

import itertools
import operator
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, overload

from exact.budget import Meter, depth_guarded
from exact.errors import LimitError, NoSuchReadingError
from exact.fragment.lexicon import Lexicon
from exact.fragment.parsing import Composition, Forest, Sense
from exact.fragment.words import Word
from exact.shown import Shown
from exact.ttr.reduction import Derivation, normalise, reduction_steps
from exact.ttr.subtyping import equivalent
from exact.ttr.terms import Lambda, Term
from exact.ttr.traversal import with_free

_COMPOSING = 50  # the steps that one composition counts for


@dataclass(frozen=True, repr=False)
class Tree(Shown):
    """A phrase: its category, its daughters (trees, or words as strings), and its λ-term."""

    category: str
    children: tuple[Tree | str, ...]
    term: Term
    content_words: int

    @property
    def meaning(self) -> Term:
        return self.term.normal()

    def _walk(self) -> Iterator[Tree | str | None]:
        """Trees and words in order, with None where a tree ends."""
        stack: list[Tree | str | None] = [self]
        while stack:
            yield (item := stack.pop())
            if isinstance(item, Tree):
                stack += [None, *reversed(item.children)]

    @property
    def words(self) -> str:
        return " ".join(item for item in self._walk() if isinstance(item, str))

    def __str__(self) -> str:
        pieces = (
            "]" if item is None else f" [{item.category}" if isinstance(item, Tree) else f" {item}"
            for item in self._walk()
        )
        return "".join(pieces).lstrip()

    def bracketed(self) -> str:
        """The words, with the round brackets that choose this reading."""
        parts = []
        for child in self.children:
            text = child if isinstance(child, str) else child.bracketed()
            inner = isinstance(child, Tree) and len(self.children) > 1 and child._is_recursive()
            parts.append(f"({text})" if inner else text)
        return " ".join(parts)

    def _is_recursive(self) -> bool:
        """Whether it has a daughter of its own category, so that its extent may be in doubt."""
        inner = [child.category for child in self.children if isinstance(child, Tree)]
        return len(self.children) > 1 and self.category in inner


@dataclass(frozen=True, repr=False)
class Reading(Shown):
    """One reading: its `tree`, its unreduced `term`, the `steps` from there, and its `type`."""

    tree: Tree

    @property
    def term(self) -> Term:
        return self.tree.term

    @cached_property
    @depth_guarded
    def steps(self) -> Derivation:
        return reduction_steps(self.term)

    @cached_property
    @depth_guarded
    def type(self) -> Term:
        return normalise(self.term)


class Readings(Shown, Sequence[Reading]):
    """The readings of a phrase, each built when asked for. `size` counts them, however many."""

    def __init__(self, forest: Forest, words: list[Word], lexicon: Lexicon) -> None:
        self._forest, self._words, self._lexicon = forest, words, lexicon
        self.size = forest.size

    def __len__(self) -> int:
        if self.size > sys.maxsize:
            raise LimitError("there are more readings than len() can count", "use .size")
        return self.size

    def __bool__(self) -> bool:
        return True

    @overload
    def __getitem__(self, index: int) -> Reading: ...
    @overload
    def __getitem__(self, index: slice) -> list[Reading]: ...
    @depth_guarded
    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[position] for position in range(*index.indices(self.size))]
        if not -self.size <= operator.index(index) < self.size:
            raise NoSuchReadingError(
                f"there is no reading {index}", f"there are {self.size}, from 0 on"
            )
        return Reading(self._tree(self._forest, index % self.size))

    def _tree(self, forest: Forest, index: int) -> Tree:
        for step, size, parts in forest.ways:  # noqa: B007
            if index < size:
                break
            index -= size
        if isinstance(step, Sense):
            words = self._words[forest.start : forest.end]
            category, meaning = self._entry(forest, step)
            text = " ".join([word.text for word in words]).replace(" 's", "'s")
            return Tree(category, (text,), meaning, int(category in self._lexicon.content))
        trees = []
        for part in parts:
            index, own = divmod(index, part.size)
            trees.append(self._tree(part, own))
        return trees[0] if step is None else self._composed(step, trees)

    def _entry(self, forest: Forest, sense: Sense) -> tuple[str, Term]:
        keys = tuple([word.key for word in self._words[forest.start : forest.end]])
        return self._lexicon.entries[keys][sense.position]

    def _composed(self, step: Composition, trees: list[Tree]) -> Tree:
        production, template = step
        term = _filled(template, [tree.term for tree in trees])
        remaining = iter(trees)
        children = [text if is_word else next(remaining) for text, is_word in production.daughters]
        content = sum([tree.content_words for tree in trees])
        return Tree(production.mother, tuple(children), term, content)

    def _meanings(self, forest: Forest, done: dict[int, set[Term]], meter: Meter) -> set[Term]:
        """The distinct meanings, found part by part: readings that agree do not multiply."""
        if id(forest) not in done:
            found = set()
            for step, _, parts in forest.ways:
                if isinstance(step, Sense):
                    found.add(normalise(self._entry(forest, step)[1]))
                    continue
                options = [self._meanings(part, done, meter) for part in parts]
                for chosen in itertools.product(*options):
                    meter.spend(_COMPOSING)
                    made = chosen[0] if step is None else _filled(step.template, chosen)
                    found.add(normalise(made, meter))
            done[id(forest)] = found
        return done[id(forest)]


def _filled(template: Term, daughters: Sequence[Term]) -> Term:
    return with_free(template, lambda index, depth: daughters[-1 - index])


def _alike(left: Term, right: Term, meter: Meter) -> bool:
    """Whether two meanings are equivalent types, or functions that give such."""
    while isinstance(left, Lambda) and isinstance(right, Lambda) and left.domain == right.domain:
        left, right = left.body, right.body
    return equivalent(left, right, meter)


def are_equivalent(readings: Readings) -> bool:
    """Whether all the readings mean the same, so that any will do."""
    meter = Meter("steps", "the work of comparing the readings", "choose one with round brackets")
    first = readings[0].type
    # Nearly every real ambiguity shows in a few readings, however many there are.
    samples = {1, readings.size // 3, readings.size // 2, readings.size - 1}
    if not all(_alike(first, readings[index % readings.size].type, meter) for index in samples):
        return False
    return all(
        _alike(first, other, meter) for other in readings._meanings(readings._forest, {}, meter)
    )
