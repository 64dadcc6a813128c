"""Parse trees with their meanings, and the lazy list of a sentence's readings."""

from __future__ import annotations

import base64
import html
import itertools
import operator
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, overload

from exact.budget import Meter, depth_guarded
from exact.errors import ArgumentError, LimitError, NoSuchReadingError, quoted
from exact.fragment.features import NONE, Features
from exact.fragment.lexicon import Composition, Entry, Lexicon, gap_bound
from exact.fragment.numerals import counting_to
from exact.fragment.parsing import Forest, Sense
from exact.fragment.words import Word, closed_up, spelt
from exact.shown import Shown, display
from exact.ttr.reduction import Derivation, normalise, reduction_steps, with_words
from exact.ttr.subtyping import equivalent
from exact.ttr.terms import Lambda, Term

TEXT = "Text"  # the category of several sentences
_COMPOSING = 50  # the steps that one composition counts for


@dataclass(frozen=True, repr=False)
class Tree(Shown):
    """A phrase: its category, its daughters (trees, or words as strings), and its λ-term.

    >>> [child.words for child in readings("every boy smiles")[0].tree.children]
    ['every boy', 'smiles']
    """

    category: str
    children: tuple[Tree | str, ...]
    term: Term
    content_words: int
    start: int = field(default=0, compare=False)  # its words, by their numbers in the text
    end: int = field(default=0, compare=False)
    features: Features = field(default=NONE, compare=False)
    _rule: Composition | None = field(default=None, compare=False)
    _in_doubt: bool | None = field(default=None, compare=False)  # whether some parse splits it

    @cached_property
    def daughters(self) -> list[Tree]:
        return [child for child in self.children if isinstance(child, Tree)]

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
        return closed_up(" ".join(item for item in self._walk() if isinstance(item, str)))

    def __str__(self) -> str:
        pieces = (
            "]" if item is None else f" [{item.category}" if isinstance(item, Tree) else f" {item}"
            for item in self._walk()
        )
        return "".join(pieces).lstrip()

    def forest(self, *, meanings: bool = False, any_script: bool = False) -> str:
        r"""LaTeX for the package forest, with each phrase's meaning if you wish.

        >>> readings("Kim smiles")[0].tree.forest().splitlines()[0]
        '\\begin{forest}'
        """
        return str(display("pictures.trees").as_forest(self, meanings, any_script))

    def svg(self) -> str:
        """The tree as a picture.

        >>> readings("Kim smiles")[0].tree.svg().startswith("<svg")
        True
        """
        return str(display("pictures.trees").as_svg(self))

    def _repr_svg_(self) -> str:
        return self.svg()

    def _repr_html_(self) -> str:
        # Notebooks prefer LaTeX to SVG, and HTML to both.
        picture = base64.b64encode(self.svg().encode()).decode()
        return f'<img alt="{html.escape(str(self))}" src="data:image/svg+xml;base64,{picture}">'

    def bracketed(self) -> str:
        """The words, with the round brackets that choose this reading.

        >>> readings("Kim smiles and Sandy laughs or John smokes")[0].tree.bracketed()
        'Kim smiles and (Sandy laughs or John smokes)'
        """
        parts = []
        for child in self.children:
            text = child if isinstance(child, str) else child.bracketed()
            inner = isinstance(child, Tree) and len(self.children) > 1 and child._needs_brackets()
            parts.append(f"({text})" if inner else text)
        return ". ".join(parts) if self.category == TEXT else closed_up(" ".join(parts))

    def _needs_brackets(self) -> bool:
        """Unless we know, its extent may be in doubt if it has a daughter of its own category."""
        if self._in_doubt is not None:
            return self._in_doubt and self.end - self.start > 1
        return len(self.children) > 1 and self.category in [one.category for one in self.daughters]


def demands_of(tree: Tree) -> Iterator[tuple[Tree, Features]]:
    """Each daughter, with what the rule asks of it."""
    return zip(tree.daughters, tree._rule.demands.daughters if tree._rule else ())


def composed(tree: Tree, daughters: Sequence[Term]) -> Term:
    """What a phrase would mean if its daughters meant these."""
    return tree._rule.filled(daughters) if tree._rule else tree.term


@dataclass(frozen=True, repr=False)
class Reading(Shown):
    """One reading: its `tree`, its unreduced `term`, the `steps` from there, and its `type`.

    >>> print(readings("Kim smiles")[0].type)
    [e : smile(kim)]
    """

    tree: Tree

    @property
    def term(self) -> Term:
        return self.tree.term

    @property
    def label(self) -> str:
        """What tells this reading from the others, in a few words.

        >>> [one.label for one in readings("every boy doesn't smile", Fragment.wide())]
        ['every > not', 'not > every']
        """
        return self.tree.bracketed()

    @cached_property
    @depth_guarded
    def steps(self) -> Derivation:
        """Each β-step. A word's meaning is shown as ⟦word⟧ until it is applied.

        >>> readings("Kim smiles")[0].steps
            «(λP : Ppty . P([x = kim]))(⟦smiles⟧)»
        →β  «(λr : [x : Ind] . [e : smile(r.x)])([x = kim])»
        →β  [e : smile(kim)]
        """
        words: dict[Term, str] = {}
        for part in self.tree._walk():
            if isinstance(part, Tree) and not part.daughters and isinstance(part.term, Lambda):
                if part.term.body.parts:  # λP . P is many words' meaning, and short enough
                    words.setdefault(part.term, part.words)
        return with_words(reduction_steps(self.term), words)

    @cached_property
    @depth_guarded
    def type(self) -> Term:
        return normalise(self.term)


class Readings(Shown, Sequence[Reading]):
    """The readings of a phrase, each built when asked for. `size` counts them, however many.

    >>> found = readings("Kim smiles and Sandy laughs or John smokes")
    >>> found.size, found[1].label
    (2, '(Kim smiles and Sandy laughs) or John smokes')
    """

    def __init__(self, forest: Forest, words: list[Word], lexicon: Lexicon) -> None:
        self._forest, self._words, self._lexicon = forest, words, lexicon

    @property
    def size(self) -> int:
        return self._forest.size

    def reaches(self, index: int) -> bool:
        """Whether there is a reading of this number, without counting the rest.

        >>> readings("every boy sees a girl", Fragment.wide()).reaches(1)
        True
        """
        return 0 <= _number(index) < self._counted_to(index + 1)

    def _counted_to(self, count: int) -> int:
        """The number of readings, though counting may stop at `count`."""
        return self.size

    def counted(self) -> str:
        """How many readings there are, in words, and soon.

        >>> readings("every boy sees a girl", Fragment.wide()).counted()
        '2 readings'
        """
        return f"{self.size:,} reading{'s' * (self.size != 1)}"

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
            for end in (index.start, index.stop, index.step):
                _number(0 if end is None else end)
            if index.step == 0:
                raise ArgumentError("a slice's step cannot be 0", "leave it out")
            ends = index.start or 0, -1 if index.stop is None else index.stop
            is_early = min(*ends, index.step or 0) >= 0 and self.reaches(max(ends) - 1)
            size = max(ends) if is_early else self.size
            return [self[position] for position in range(*index.indices(size))]
        position = _number(index)
        position += self.size if position < 0 else 0
        if position < 0 or not self.reaches(position):
            raise NoSuchReadingError(
                f"there is no reading {index}", f"there are {self.size}, from 0 on"
            )
        return self._reading(position)

    def _reading(self, index: int) -> Reading:
        return Reading(self._tree(self._forest, index, self._forest))

    def _is_in_doubt(self, forest: Forest, within: Forest) -> bool | None:
        return None

    def _tree(self, forest: Forest, index: int, within: Forest) -> Tree:
        """A parse by its number. `within` is the nearest phrase round it whose extent is sure."""
        for step, size, parts in forest.ways:  # noqa: B007
            if index < size:
                break
            index -= size
        where = forest.start, forest.end, forest.features
        doubt = self._is_in_doubt(forest, within)
        if isinstance(step, Sense):
            words = self._words[forest.start : forest.end]
            category, meaning, _ = self._entry(forest, step)
            for number in [word.number for word in words if word.number is not None]:
                meaning = counting_to(number, meaning)
            content = int(category in self._lexicon.content)
            return Tree(category, (spelt(words),), meaning, content, *where, None, doubt)
        trees = []
        for part in parts:
            index, own = divmod(index, part.size)
            trees.append(self._tree(part, own, forest if doubt else within))
        if step is None:
            return trees[0] if doubt is None else replace(trees[0], _in_doubt=True)
        production, _, demands = step
        term = step.filled(
            [
                gap_bound(tree.term) if "gapped" in asked else tree.term
                for tree, asked in zip(trees, demands.daughters)
            ]
        )
        remaining = iter(trees)
        children = [text if is_word else next(remaining) for text, is_word in production.daughters]
        content = sum([tree.content_words for tree in trees])
        return Tree(production.mother, tuple(children), term, content, *where, step, doubt)

    def _entry(self, forest: Forest, sense: Sense) -> Entry:
        keys = tuple([word.key for word in self._words[forest.start : forest.end]])
        return self._lexicon.entries[keys][sense.position]

    def _meanings(self, forest: Forest, done: dict[int, set[Term]], meter: Meter) -> set[Term]:
        """The distinct meanings, found part by part: readings that agree do not multiply."""
        if id(forest) not in done:
            found = set()
            for step, _, parts in forest.ways:
                if isinstance(step, Sense):
                    found.add(normalise(self._entry(forest, step).meaning))
                    continue
                options = [self._meanings(part, done, meter) for part in parts]
                for chosen in itertools.product(*options):
                    meter.spend(_COMPOSING)
                    made = chosen[0] if step is None else step.filled(chosen)
                    found.add(normalise(made, meter))
            done[id(forest)] = found
        return done[id(forest)]

    def are_equivalent(self) -> bool:
        """Whether all the readings mean the same, so that any will do.

        >>> readings("Kim smiles and Sandy laughs or John smokes").are_equivalent()
        False
        """
        if self.size == 1:
            return True
        instead = "choose one with round brackets"
        meter = Meter("steps", "the work of comparing the readings", instead)
        first = self[0].type
        # Nearly every real ambiguity shows in a few readings, however many there are.
        samples = {1, self.size // 3, self.size // 2, self.size - 1}
        if not all(_alike(first, self[index].type, meter) for index in samples):
            return False
        return all(_alike(first, other, meter) for other in self._meanings(self._forest, {}, meter))


def _number(index: Any) -> int:
    try:
        return operator.index(index)
    except TypeError:
        hint = "readings are numbered from 0; print them to see each number with its label"
        raise ArgumentError(f"{quoted(index)} is not the number of a reading", hint) from None


def _alike(left: Term, right: Term, meter: Meter) -> bool:
    """Whether two meanings are equivalent types, or functions that give such."""
    while isinstance(left, Lambda) and isinstance(right, Lambda) and left.domain == right.domain:
        left, right = left.body, right.body
    return equivalent(left, right, meter)
