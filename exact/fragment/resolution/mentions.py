"""The noun phrases of a parse, and which of them a pronoun may stand for by grammar alone."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from exact.fragment.features import NONE, Features
from exact.fragment.lexicon import Lexicon
from exact.fragment.resolution.marks import variable
from exact.fragment.trees import Tree, demands_of
from exact.fragment.words import keys_of
from exact.ttr.terms import PPTY, QUANT, Name, Term

PRONOUNS = frozenset({"pronoun", "reflexive"})
_OVER_IF = PRONOUNS.union(
    "universal indefinite definite generic bare proper conjoined disjoined".split()
)
_GIVEN = frozenset({"strong", "definite"})
_COUNTING = [["Det", "Nom"], ["Predet", "Nom"]]
_A_NOUN = ["Article", "Nom"]


@dataclass(eq=False)
class Mention:
    """A noun phrase. Its `position` is that of its head, or of its conjunction."""

    phrase: Tree
    head: Tree
    position: int
    gender: Features
    rivals: list[Mention] = field(default_factory=list)  # what a pronoun here cannot stand for
    members: list[Mention] = field(default_factory=list)
    setting: _Setting = field(default_factory=lambda: _Setting())
    is_whole_noun: bool = False  # it is not a phrase, but all the poets after "some poets"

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
    def is_share(self) -> bool:
        """Whether it counts among poets that are given: "most poets", "two of the poets"."""
        return "of" in self.phrase.children or self.features & _GIVEN == {"strong"}

    @property
    def is_predicate(self) -> bool:
        """Whether it is "a poet" in "Kim is a poet", which "the poet" can take up."""
        return self.phrase.category == "Pred"

    @cached_property
    def whole_noun(self) -> Mention:
        noun = self.phrase.daughters[-1]
        return Mention(noun, self.head, self.phrase.start, self.gender, is_whole_noun=True)

    @property
    def condition(self) -> range:
        """The words of an if-clause that ends its own clause."""
        clause = self.setting.clause
        for predicate in clause.daughters[-1:] if clause else ():
            if predicate.category == "VP" and "if" in predicate.children:
                return range(predicate.daughters[-1].start, predicate.end)
        return range(0)

    @property
    def noun(self) -> str:
        if self.is_whole_noun:
            return f"all {self.phrase.words}"
        return (self.phrase if self.members or self.head.category == "Det" else self.head).words


class _Setting(NamedTuple):
    """The earlier arguments of the same verb or noun, and the noun that a gap stands for."""

    rivals: tuple[Mention, ...] = ()
    binders: tuple[Mention, ...] = ()  # what a reflexive here can stand for
    filler: tuple[Mention, ...] = ()
    clause: Tree | None = None
    is_equated: bool = False  # it follows "be"
    consequent: range = range(0)  # the words after the if-clause in which it stands
    is_under_adverb: bool = False
    is_counted: bool = False  # it follows "two of"


def has_adverb(tree: Tree) -> bool:
    """Whether it is a predicate with an adverb of its own, or of its passive verb."""
    if tree.category not in ("VP", "Pred"):
        return False
    return any(
        (one.daughters[-1] if one.category == "Passive" else one).category == "Manners"
        for one in tree.daughters
    )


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

    @staticmethod
    def is_predicate_noun(tree: Tree) -> bool:
        return tree.category == "Pred" and [one.category for one in tree.daughters] == _A_NOUN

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
            heads = [one for one, asked in demands_of(phrase) if "antecedent" in asked]
            if self._lexicon.categories[phrase.category] == PPTY:
                heads += [one for one in daughters if one.category == phrase.category]
            heads += [one for one in daughters if one.category == "Nouns"]
            heads += [d for d in daughters[::-1] if self._lexicon.categories[d.category] == PPTY]
            phrase = [*heads, *daughters][0]
        return phrase

    def _visit(self, tree: Tree, setting: _Setting) -> _Setting:
        """Note the phrases in a tree, and give the setting for what follows its last daughter."""
        if tree.category == "S":
            rivals = setting.filler * ("gapped" in tree.features)
            setting = _Setting(rivals, (), setting.filler, tree, False, setting.consequent)
        if tree.category == "Pred":
            setting = setting._replace(is_equated=tree.daughters[0].category == "NP")
        if has_adverb(tree):
            setting = setting._replace(is_under_adverb=True)
        if self.is_predicate_noun(tree):
            self.of(tree).setting = setting
        modified: tuple[Mention, ...] = ()
        for daughter, asked in demands_of(tree):
            if "antecedent" in asked:
                modified = (self.of(daughter),)
                self._visit(daughter, setting)
            elif modified:  # a relative clause has its own subject, but a preposition has none
                binders = setting.binders if "site" in asked else modified
                clause = setting.clause if "site" in asked else daughter
                self._visit(daughter, _Setting(modified, binders, modified, clause))
            elif self.is_phrase(daughter, tree):
                setting = self._argument(daughter, tree, setting)
            elif tree.children[0] == "if" and daughter is tree.daughters[0]:
                self._visit(daughter, setting._replace(consequent=range(daughter.end, tree.end)))
            elif daughter.category in ("Vobj", "Passive"):  # it may hold a first object
                setting = self._visit(daughter, setting)
            else:
                self._visit(daughter, setting)
        return setting

    def _argument(self, phrase: Tree, mother: Tree, setting: _Setting) -> _Setting:
        mention = self.of(phrase)
        is_counted = "of" in phrase.children and phrase.category == "NP"
        self._visit(phrase, setting._replace(is_under_adverb=False, is_counted=is_counted))
        mention.setting = setting
        if "genitive" in mention.features:
            return setting
        mention.rivals += setting.rivals
        for rival in setting.rivals if "proper" in mention.features else ():
            rival.rivals.append(mention)  # in "she feeds Kim", she is not Kim
        return setting._replace(
            rivals=(*setting.rivals, mention, *mention.members),
            binders=setting.binders if mother.category == "NP" else (*setting.binders, mention),
        )

    def is_introduced(self, description: Mention) -> bool:
        """Whether another clause speaks of its noun, as in "if Kim has a goat, Kim's goat hums"."""
        return any(
            one.head.term == description.head.term
            and one.setting.clause is not description.setting.clause
            and "definite" not in one.features
            for one in self.listed
        )

    def misreads_condition(self, subject: Mention) -> bool:
        """Whether it is over an if-clause that should narrow its noun, or bring it in.

        "No poet hums if she is small" does not deny a conditional of each poet.
        """
        clause, features = subject.setting.clause, subject.features
        if not (clause and subject.condition and clause.daughters[0] is subject.phrase):
            return False
        if "definite" in features and "singular" in features:
            return self.is_introduced(subject) and not any(
                one.features & PRONOUNS and one.position in subject.condition for one in self.listed
            )
        return "negative" in features or not features & _OVER_IF

    def name_of(self, mention: Mention) -> str:
        """Its noun, with a number if other phrases have the same: "man 2"."""
        alike = [
            one
            for one in self.listed
            if one.noun == mention.noun and not one.is_predicate
            if not (one.is_description and self.antecedents(one))
        ]
        if "proper" in mention.features or len(alike) < 2 or mention not in alike:
            return mention.noun
        return f"{mention.noun} {alike.index(mention) + 1}"

    def antecedents(self, anaphor: Mention) -> list[Mention]:
        """Earlier phrases, the likeliest first. Whether they agree and are in reach is left open.

        "It" looks to the latest, and other pronouns to the earliest, which are often subjects.
        """
        if "reflexive" in anaphor.features:
            return list(anaphor.setting.binders)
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
                and not (mention.is_share and "plural" in anaphor.features)
                and not (mention.is_predicate and anaphor.setting.is_equated)
                and mention.phrase.end <= anaphor.phrase.start
            ]
        earlier = [
            one
            for one in earlier
            if (
                one.head.category != "Det"
                if anaphor.position < one.phrase.end
                else not one.is_predicate
            )
        ]
        if not earlier:  # if she hums, Kim smiles
            later = (one for one in self.listed if one.position in anaphor.setting.consequent)
            return [one for one in later if "proper" in one.features]
        if anaphor.setting.is_counted:
            return [one for mention in earlier for one in self._counted_among(mention, anaphor)]
        return earlier[::-1] if anaphor.gender == {"neuter"} else earlier

    def _counted_among(self, mention: Mention, anaphor: Mention) -> list[Mention]:
        """What "them" can be in "two of them". In "some poets hum but not all of them hum" it is
        all the poets, since nobody counts how many of those who hum do so.
        """
        phrase = mention.phrase
        if (
            [one.category for one in phrase.daughters] not in _COUNTING
            or "plural" not in phrase.daughters[-1].features
            or "definite" in phrase.features
            or sum(phrase.start <= one.position < phrase.end for one in self.listed) > 1
        ):
            return [mention]
        if mention.setting.clause is not anaphor.setting.clause:
            if self._said_of(mention) == self._said_of(anaphor):
                return [mention.whole_noun, mention]
        is_given = "of" in phrase.children or "negative" in phrase.features
        return [mention, mention.whole_noun] if is_given else [mention]

    def _said_of(self, mention: Mention) -> set[Term]:
        """The names and content words in the rest of its clause."""
        found, stack = set(), [mention.setting.clause]
        while stack:
            if (tree := stack.pop()) and tree is not mention.phrase:
                stack += tree.daughters
                if not tree.daughters and (tree.content_words or tree.category == "Nprop"):
                    found.add(tree.term)
        return found
