"""The noun phrases of a parse, and which of them a pronoun may stand for by grammar alone."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from exact.fragment.features import NONE, Features
from exact.fragment.lexicon import Lexicon
from exact.fragment.resolution.marks import variable
from exact.fragment.trees import Tree
from exact.fragment.words import keys_of
from exact.ttr.terms import PPTY, QUANT, Name

PRONOUNS = frozenset({"pronoun", "reflexive"})


@dataclass(eq=False)
class Mention:
    """A noun phrase. Its `position` is that of its head, or of its conjunction."""

    phrase: Tree
    head: Tree
    position: int
    gender: Features
    rivals: list[Mention] = field(default_factory=list)  # what a pronoun here cannot stand for
    binders: tuple[Mention, ...] = ()  # what a reflexive here can
    members: list[Mention] = field(default_factory=list)

    @property
    def features(self) -> Features:
        return self.phrase.features

    @cached_property
    def variable(self) -> Name:
        return variable(self.position)

    @property
    def is_description(self) -> bool:
        """Whether it is "the" with a noun."""
        first = self.phrase.daughters[:1]
        return any(one.category == "Det" and "definite" in one.features for one in first)

    @property
    def noun(self) -> str:
        return (self.phrase if self.members else self.head).words


class _Setting(NamedTuple):
    """The earlier arguments of the same verb or noun, and the noun that a gap stands for."""

    rivals: tuple[Mention, ...] = ()
    binders: tuple[Mention, ...] = ()
    filler: tuple[Mention, ...] = ()


class Mentions:
    """`of` finds a mention by its phrase, and `listed` has them in the order of their heads."""

    def __init__(self, tree: Tree, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._by_position: dict[int, Mention] = {}
        self._visit(tree, _Setting())
        self.listed = sorted(self._by_position.values(), key=lambda mention: mention.position)

    def is_phrase(self, daughter: Tree, mother: Tree) -> bool:
        """Whether a daughter is a whole noun phrase, rather than a step towards one."""
        types = self._lexicon.categories
        return types[daughter.category] == QUANT and not (
            len(mother.daughters) == 1 and types.get(mother.category) == QUANT
        )

    def of(self, phrase: Tree) -> Mention:
        head, conjuncts = self._head(phrase), self._conjuncts(phrase)
        position = conjuncts[0].end if conjuncts else head.start
        if position not in self._by_position:
            gender = NONE if conjuncts else self._lexicon.genders.get(keys_of(head.words), NONE)
            mention = self._by_position[position] = Mention(phrase, head, position, gender)
            for conjunct in map(self.of, conjuncts):
                mention.members += conjunct.members or [conjunct]
        return self._by_position[position]

    def _conjuncts(self, phrase: Tree) -> list[Tree]:
        if len(phrase.daughters) == 1 and self._lexicon.categories[phrase.category] == QUANT:
            return self._conjuncts(phrase.daughters[0])
        found = [daughter for daughter in phrase.daughters if daughter.category == "NP"]
        return found if phrase.category == "NP" and len(found) > 1 else []

    def _head(self, phrase: Tree) -> Tree:
        while daughters := phrase.daughters:
            heads = [one for one, asked in phrase.demands if "antecedent" in asked]
            if self._lexicon.categories[phrase.category] == PPTY:
                heads += [one for one in daughters if one.category == phrase.category]
            heads += [d for d in daughters[::-1] if self._lexicon.categories[d.category] == PPTY]
            phrase = [*heads, *daughters][0]
        return phrase

    def _visit(self, tree: Tree, setting: _Setting) -> None:
        if tree.category == "S":
            setting = _Setting(setting.filler * ("gapped" in tree.features), (), setting.filler)
        modified: tuple[Mention, ...] = ()
        for daughter, asked in tree.demands:
            if "antecedent" in asked:
                modified = (self.of(daughter),)
                self._visit(daughter, setting)
            elif modified:  # a relative clause has its own subject, but a preposition has none
                binders = setting.binders if "site" in asked else modified
                self._visit(daughter, _Setting(modified, binders, modified))
            elif self.is_phrase(daughter, tree):
                mention = self.of(daughter)
                self._visit(daughter, setting)
                if "genitive" in mention.features:
                    continue
                mention.binders = setting.binders
                mention.rivals += setting.rivals
                for rival in setting.rivals if "proper" in mention.features else ():
                    rival.rivals.append(mention)  # in "she feeds Kim", she is not Kim
                rivals = (*setting.rivals, mention, *mention.members)
                binders = setting.binders if tree.category == "NP" else (*setting.binders, mention)
                setting = _Setting(rivals, binders, setting.filler)
            else:
                self._visit(daughter, setting)

    def antecedents(self, anaphor: Mention) -> list[Mention]:
        """Earlier phrases, the likeliest first. Whether they agree and are in reach is left open.

        "It" looks to the latest, and other pronouns to the earliest, which are often subjects.
        """
        if "reflexive" in anaphor.features:
            return list(anaphor.binders)
        earlier = [
            mention
            for mention in self.listed
            if mention.position < anaphor.phrase.start and not mention.features & PRONOUNS
        ]
        if anaphor.is_description:
            said = set(keys_of(anaphor.phrase.words)[1:])
            return [
                mention
                for mention in reversed(earlier)
                if not mention.members
                and mention.head.term == anaphor.head.term
                and said <= set(keys_of(mention.phrase.words))
                and mention not in anaphor.rivals
                and mention.phrase.end <= anaphor.phrase.start
            ]
        return earlier[::-1] if anaphor.gender == {"neuter"} else earlier
