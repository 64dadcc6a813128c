"""Scope by storage: a quantifier or negation is set aside, and then applied at its clause.

They are applied in every order, the order of the words first.
"""

from __future__ import annotations

import copy
import itertools
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from exact.budget import Meter
from exact.fragment.features import Features
from exact.fragment.lexicon import Lexicon, gap_bound
from exact.fragment.resolution import marks
from exact.fragment.resolution.mentions import PRONOUNS, Mention, Mentions, has_adverb
from exact.fragment.resolution.operators import (
    Freedom,
    Operator,
    Raised,
    choices,
    order_note,
    orders,
    raised_in,
    word_of,
)
from exact.fragment.trees import TEXT, Tree, composed, demands_of
from exact.ttr.reduction import normalise
from exact.ttr.terms import (
    PPTY,
    QUANT,
    RECTYPE,
    Apply,
    Lambda,
    PType,
    RecordType,
    Term,
    Variable,
    negation,
)
from exact.ttr.traversal import subterms

_NOT = Lambda("T", RECTYPE, RecordType((("e", negation(Variable(1))),)))
_UNCHANGED = Lambda("P", PPTY, Variable(0))
# From "a poet" to "any poet": λQ . λP . [e : ¬Q(λr . [e : ¬P(r)])]
_FAILS = Lambda("r", PPTY.domain, Apply(_NOT, Apply(Variable(1), Variable(0))))
_ANY = Lambda("Q", QUANT, Lambda("P", PPTY, Apply(_NOT, Apply(Variable(1), _FAILS))))
_IN_PLACE = frozenset({"proper", "bare", "reflexive"})
_BARE = frozenset({"bare"})
_WORK = 50  # the steps that applying a rule or an operator counts for, besides its reduction

_Applied = dict[tuple[int, ...], tuple[Term, Term]]  # by the positions of some operators


class Scoping(NamedTuple):
    """One way to read a phrase, less the operators that are still in its `store`."""

    term: Term
    unreduced: Term
    store: tuple[Operator, ...] = ()
    notes: tuple[str, ...] = ()
    raised: tuple[Raised, ...] = ()
    kept: tuple[Operator, ...] = ()  # those that were applied inside a noun's modifier
    binding: tuple[Mention, ...] = ()  # phrases that a pronoun in their if-clause must take up


class Scoper:
    """The scopings of one parse. `anaphors` are the phrases that will get an antecedent."""

    def __init__(
        self, lexicon: Lexicon, mentions: Mentions, anaphors: Collection[Mention], meter: Meter
    ) -> None:
        self._types, self._mentions = lexicon.categories, mentions
        self._anaphors, self._meter = anaphors, meter

    def scopings(self, tree: Tree) -> Iterator[Scoping]:
        kind = self._types.get(tree.category, RECTYPE)
        if kind not in (RECTYPE, PPTY):  # there is no clause at which to apply anything
            return self._composed(tree, stores=False)
        return self._retrieved(self._composed(tree), tree, frozenset({"closed"}))

    def _composed(self, tree: Tree, stores: bool = True) -> Iterator[Scoping]:
        if not tree.daughters:
            if stores and tree.category == "Vneg":
                denial = Operator(tree, None, "negation", _NOT, _NOT)
                yield Scoping(_UNCHANGED, _UNCHANGED, (denial,))
            else:
                yield Scoping(normalise(tree.term), tree.term)
            return
        streams = [self._daughter(*pair, tree, stores) for pair in demands_of(tree)]
        for parts in _combinations(streams):
            self._meter.spend(_WORK)
            terms, unreduced = self._arguments(tree, parts)
            term = composed(tree, terms)
            if self._anaphors and self._mentions.is_predicate_noun(tree):
                term = marks.naming(self._mentions.of(tree).variable, term)
            yield Scoping(
                normalise(term, self._meter),
                composed(tree, unreduced),
                tuple([operator for part in parts for operator in part.store]),
                (*_floated(tree, parts[-1:]), *[note for part in parts for note in part.notes]),
                tuple([phrase for part in parts for phrase in part.raised]),
                tuple([operator for part in parts for operator in part.kept]),
                tuple([mention for part in parts for mention in part.binding]),
            )

    def _arguments(self, tree: Tree, parts: Sequence[Scoping]) -> tuple[list[Term], list[Term]]:
        """The daughters' meanings, with gaps bound and a modified noun within a pronoun's reach."""
        terms, unreduced, noun = [], [], None
        for (daughter, asked), part in zip(demands_of(tree), parts):
            term, written = part.term, part.unreduced
            if "gapped" in asked:
                term, written = gap_bound(term), gap_bound(written)
            if noun and self._anaphors:
                term = marks.naming(noun.variable, term, marks.LOCAL)
            if "antecedent" in asked:
                noun = self._mentions.of(daughter)
            terms.append(term)
            unreduced.append(written)
        return terms, unreduced

    def _daughter(
        self, tree: Tree, asked: Features, mother: Tree, stores: bool
    ) -> Iterator[Scoping]:
        kind, found = self._types[tree.category], self._composed(tree, stores)
        if has_adverb(tree):
            found = self._retrieved(found, tree, _BARE)
        if mother.category == TEXT:
            return self._retrieved(found, tree, frozenset({"closed"}))
        if self._mentions.is_phrase(tree, mother):
            stays = "island" in asked
            return (
                scoping
                for inner in found
                for scoping in self._phrase(inner, self._mentions.of(tree), mother, stays, stores)
            )
        if kind == RECTYPE:
            return self._retrieved(found, tree, asked | {"island"})
        if kind == PPTY and asked & {"island", "site", "closed"}:
            return self._retrieved(found, tree, asked)
        return found

    def _phrase(
        self, inner: Scoping, mention: Mention, mother: Tree, stays: bool, stores: bool
    ) -> Iterator[Scoping]:
        """A noun phrase in its place, or in the store with its variable in its place."""
        name, features = mention.variable, mention.features
        if mention in self._anaphors:
            pronoun = Lambda("P", PPTY, PType(marks.PRONOUN, (name, Variable(0))))
            inner = Scoping(pronoun, inner.unreduced)
        freedom = self._freedom(mention, inner)
        operator = Operator(
            mention.phrase,
            mention,
            freedom,
            inner.term,
            inner.unreduced,
            tuple([nested.position for nested in inner.store]),
        )
        notes = (
            *inner.notes,
            *(note for one in inner.kept for note in order_note([operator, one])),
        )
        inner = inner._replace(notes=notes, kept=())
        is_pronoun = mention in self._anaphors and "singular" in features
        stays = (stays and freedom != "given") or not stores or is_pronoun
        stays = stays or bool(features & _IN_PLACE and not self._must_move(mention, mother))
        if stays and not mention.members:  # there is a goat in every barn
            outer = (note for one in inner.store for note in order_note([one, operator]))
            inner = inner._replace(notes=(*notes, *outer))
        if stays or (freedom != "given" and self._is_opaque(mother)):
            marked = Lambda("P", PPTY, Apply(inner.term, marks.naming(name, Variable(0))))
            is_plain = "proper" in features and not self._anaphors
            placed = inner if is_plain else inner._replace(term=normalise(marked, self._meter))
            yield (
                placed
                if stays
                else placed._replace(notes=(*notes, f"{word_of(operator)} in place"))
            )
        if not stays:
            trace = Lambda("P", PPTY, marks.applied(Variable(0), name))
            stored = inner._replace(term=trace, unreduced=trace)
            if self._may_bind_condition(mention):
                yield self._binding(stored, operator, mention)
            yield stored._replace(store=(*inner.store, operator))

    def _may_bind_condition(self, mention: Mention) -> bool:
        """Whether it is like "a poet" in "a poet hums if she is small"."""
        return bool(mention.features & {"indefinite", "universal"}) and any(
            one.position in mention.condition and mention in self._mentions.antecedents(one)
            for one in self._anaphors
        )

    def _binding(self, stored: Scoping, operator: Operator, mention: Mention) -> Scoping:
        """The phrase over a later if-clause. An indefinite then means "any"."""
        operator = operator._replace(covers=mention.condition.stop)
        if "indefinite" in mention.features:
            operator = operator._replace(
                term=normalise(Apply(_ANY, operator.term)),
                unreduced=Apply(_ANY, operator.unreduced),
            )
            stored = stored._replace(notes=(*stored.notes, f"any {mention.noun}"))
        return stored._replace(store=(*stored.store, operator), binding=(*stored.binding, mention))

    def _must_move(self, mention: Mention, mother: Tree) -> bool:
        """A bare noun leaves its place to bind a pronoun, or to stay out of an adverb's argument.

        In "poets fed their goats" the subject has to outscope the object.
        """
        if "bare" not in mention.features:
            return False
        inside = (mention.phrase.end <= one.position < mother.end for one in self._anaphors)
        return any(inside) if mother.category == "S" else mention.setting.is_under_adverb

    def _freedom(self, mention: Mention, inner: Scoping) -> Freedom:
        if not mention.features & {"definite", "generic", *PRONOUNS}:
            return "free"
        if "plural" in mention.features or "generic" in mention.features:
            return "plural"
        phrase = mention.phrase
        depends = any(operator.freedom != "given" for operator in inner.store) or any(
            phrase.start <= anaphor.position < phrase.end for anaphor in self._anaphors
        )
        return "single" if depends or self._mentions.is_introduced(mention) else "given"

    def _is_opaque(self, mother: Tree) -> bool:
        """Whether a verb takes the quantifier itself as its argument, as "seek" does."""
        return any(
            isinstance(part, PType) and any(type(one) is Variable for one in part.arguments)
            for word in mother.daughters
            if word.category in ("Vt", "Vobj", "Vd", "P") and not word.daughters[1:]
            for part in subterms(word.term)
        )

    def _retrieved(
        self, found: Iterator[Scoping], tree: Tree, asked: Features
    ) -> Iterator[Scoping]:
        is_property = self._types.get(tree.category) == PPTY
        for scoping in found:
            for applied in choices([one for one in scoping.store if one.covers <= tree.end], asked):
                if not applied:
                    yield scoping
                    continue
                positions = {operator.position for operator in applied}
                passed = tuple([one for one in scoping.store if one.position not in positions])
                term, unreduced = scoping.term, scoping.unreduced
                if is_property:
                    term, unreduced = (Apply(one, Variable(0)) for one in (term, unreduced))
                done: _Applied = {(): (normalise(term, self._meter), unreduced)}
                for order in orders([], applied, self._meter):
                    term, unreduced = self._applied(order, done)
                    if is_property:
                        term, unreduced = (
                            Lambda("r", PPTY.domain, one) for one in (term, unreduced)
                        )
                    yield Scoping(
                        term,
                        unreduced,
                        passed,
                        (*order_note(order), *scoping.notes),
                        (*scoping.raised, *raised_in(order, tree)),
                        () if asked & {"island", "closed"} else (*order[:1],),
                        scoping.binding,
                    )

    def _applied(self, order: list[Operator], done: _Applied) -> tuple[Term, Term]:
        """The operators, outermost first, round `done[()]`. Orders that end alike share work."""
        positions = tuple([operator.position for operator in order])
        if positions not in done:
            self._meter.spend(_WORK)
            first, bodies = order[0], self._applied(order[1:], done)
            if mention := first.mention:
                term, unreduced = (marks.abstracted(mention.variable, body) for body in bodies)
            else:
                term, unreduced = bodies
            done[positions] = (
                normalise(Apply(first.term, term), self._meter),
                Apply(first.unreduced, unreduced),
            )
        return done[positions]


def _combinations(streams: list[Iterator[Scoping]]) -> Iterator[tuple[Scoping, ...]]:
    """Like itertools.product, but it reads no more of a stream than has been asked for."""
    replayable = [itertools.tee(stream, 1)[0] for stream in streams]

    def after(chosen: tuple[Scoping, ...]) -> Iterator[tuple[Scoping, ...]]:
        if len(chosen) == len(replayable):
            yield chosen
        else:
            for item in copy.copy(replayable[len(chosen)]):
                yield from after((*chosen, item))

    return after(())


def _floated(tree: Tree, predicates: Sequence[Scoping]) -> Iterator[str]:
    """The notes "all > a" and "a > all", for "the poets all keep a goat"."""
    if tree.category == "Floated":
        word = tree.daughters[-2].words.lower()
        for part in predicates:
            yield from (f"{word} > {word_of(one)}" for one in part.kept)
            yield from (f"{word_of(one)} > {word}" for one in part.store if one.freedom == "free")
