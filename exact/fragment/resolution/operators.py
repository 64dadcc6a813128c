"""Quantifiers and negations that wait for their scope, and the orders in which they may apply."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from exact.budget import Meter
from exact.fragment.features import Features
from exact.fragment.resolution.mentions import PRONOUNS, Mention
from exact.fragment.trees import Tree
from exact.ttr.terms import Term

# free: goes anywhere. plural: "the poets" keeps below earlier phrases, and out of a negation just
# above it. single: "her goat" also keeps above later ones. given: "the goat" goes to the top.
Freedom = Literal["negation", "free", "plural", "single", "given"]


class Operator(NamedTuple):
    phrase: Tree
    mention: Mention | None  # None for a negation
    freedom: Freedom
    term: Term
    unreduced: Term
    needs: tuple[int, ...] = ()  # the operators taken out of it, which must outscope it
    covers: int = 0  # the phrase at which it applies must go on to this word

    @property
    def position(self) -> int:
        return self.mention.position if self.mention else self.phrase.start


class Raised(NamedTuple):
    """A phrase that outscopes an earlier negative word. After its clause it is no antecedent."""

    phrase: Tree
    negative: str
    clause_end: int


def choices(store: Sequence[Operator], asked: Features) -> Iterator[list[Operator]]:
    """The operators to apply here. A site lets quantifiers pass, and an island only definites."""
    if "bare" in asked:  # just outside an adverb
        yield [one for one in store if "bare" in one.phrase.features]
        return
    local = [one for one in store if one.freedom != "given" or "closed" in asked]
    free = [one.position for one in local if one.freedom == "free"]
    for count in range(1 + (0 if asked & {"island", "closed"} else len(free))):
        for passed in itertools.combinations(free, count):
            applied = [one for one in local if one.position not in passed]
            needed = {need for one in local if one.position in passed for need in one.needs}
            if not any(one.position in needed for one in applied):
                yield sorted(applied, key=lambda one: (one.phrase.start, one.phrase.end))


def orders(outer: list[Operator], rest: list[Operator], meter: Meter) -> Iterator[list[Operator]]:
    if not rest:
        yield outer
        return
    waiting = {operator.position for operator in rest}
    ready = [operator for operator in rest if waiting.isdisjoint(operator.needs)]
    for first in [operator for operator in ready if operator.freedom == "given"][:1] or ready:
        meter.spend()
        others = [operator for operator in rest if operator is not first]
        if _may_precede(first, others, outer):
            yield from orders([*outer, first], others, meter)


def _may_precede(first: Operator, others: list[Operator], outer: list[Operator]) -> bool:
    if first.freedom == "given":
        return True
    if (
        outer
        and _are_indefinite([outer[-1], first])
        and first.phrase.start < outer[-1].phrase.start
    ):
        return False  # the other way round says the same
    earlier = [one for one in others if one.phrase.end <= first.phrase.start]
    if first.freedom in ("plural", "single"):
        if any(one.mention for one in earlier) or _is_denied(first, outer):
            return False
    return not any(one.freedom == "single" for one in earlier)


def _is_denied(phrase: Operator, outer: list[Operator]) -> bool:
    """Whether it would be under a negative word, without an earlier phrase that takes it there."""
    for one in reversed(outer):
        if one.mention and one.phrase.start < phrase.phrase.end:
            return False
        if one.freedom == "negation" or "negative" in one.phrase.features:
            return True
    return False


def _are_indefinite(operators: list[Operator]) -> bool:
    return all("indefinite" in operator.phrase.features for operator in operators)


def word_of(operator: Operator) -> str:
    """The determiner, or else the whole phrase."""
    phrase = operator.phrase
    first = phrase.daughters[0] if phrase.daughters else phrase
    words = (first if first.category in ("Det", "Predet", "Qpro") else phrase).words
    return words if first.category == "NP" and not first.features & PRONOUNS else words.lower()


def order_note(order: list[Operator]) -> tuple[str, ...]:
    """A note such as "every > not", if there is an order to speak of."""
    shown = [one for one in order if one.freedom not in ("given", "single")]
    shown = [one for one in shown if not one.phrase.features >= {"pronoun", "genitive"}]
    if all(one.phrase.features & PRONOUNS or not one.mention for one in shown):
        return ()
    words = list(map(word_of, shown))
    names = [
        f"{word} {one.mention.noun}"
        if words.count(word) > 1 and one.mention and one.mention.noun.lower() != word
        else word
        for one, word in zip(shown, words)
    ]
    if len(set(names)) < len(names):  # number them in the order of the words
        places = sorted(one.position for one in shown)
        names = [f"{name} {places.index(one.position) + 1}" for one, name in zip(shown, names)]
    return (" > ".join(names),) if len(names) > 1 and not _are_indefinite(shown) else ()


def raised_in(order: list[Operator], clause: Tree) -> Iterator[Raised]:
    for outer, inner in itertools.combinations(order, 2):
        is_earlier = inner.phrase.start < outer.phrase.start
        if outer.freedom == "free" and is_earlier and "negative" in inner.phrase.features:
            yield Raised(outer.phrase, word_of(inner), clause.end)
