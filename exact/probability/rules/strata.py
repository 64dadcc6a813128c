"""The order in which rules are applied, and the circles among them that mean nothing."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from exact.errors import ModelError
from exact.probability.judgements import Key
from exact.probability.models.statements import Row, lines_of, word_of
from exact.probability.rules.sources import Source
from exact.probability.witnesses.candidates import Values
from exact.ttr.terms import IND
from exact.ttr.traversal import constants


def _needs(source: Source) -> set[str]:
    atoms = [*source.clause.variables, *source.clause.premises]
    return {atom.word for atom in atoms if atom.type != IND} | _tested(source)


def _tested(source: Source) -> set[str]:
    return {word for test in source.clause.tests for word in constants(test)}


def _circles(rules: Mapping[str, Sequence[Source]]) -> Iterator[tuple[list[str], bool]]:
    """Words that depend on one another, after those that they need; and whether any do."""
    needs = {word: set().union(*map(_needs, rules[word])) & rules.keys() for word in rules}
    reach: dict[str, set[str]] = {}
    for word in rules:
        found, pending = set[str](), [word]
        while pending:
            pending += (new := needs[pending.pop()] - found)
            found |= new
        reach[word] = found
    together: dict[frozenset[str], list[str]] = {}
    for word in rules:
        together.setdefault(frozenset(reach[word] | {word}), []).append(word)
    for _, words in sorted(together.items(), key=lambda item: len(item[0])):
        yield words, words[0] in reach[words[0]]


def _circular(words: list[str], sources: list[Source], hint: str) -> ModelError:
    rules = [source.rule for source in sources if _needs(source) & {*words}]
    message = f"the rules for {', '.join(words[:8])} go round in a circle{lines_of(*rules)}"
    return ModelError(message, hint, rules[0].place)


def strata(
    derived: Mapping[Key, Sequence[tuple[Source, Values]]],
) -> Iterator[tuple[list[Key], bool]]:
    """The derived judgements in batches, and whether a batch depends on itself."""
    keys: dict[str, list[Key]] = {}
    rules: dict[str, dict[Source, None]] = {}
    for key, instances in derived.items():
        keys.setdefault(word := word_of(key[1]), []).append(key)
        rules.setdefault(word, {}).update({source: None for source, _ in instances})
    for words, is_recursive in _circles({word: [*found] for word, found in rules.items()}):
        sources = [source for word in words for source in rules[word]]
        if any(_tested(source) & {*words} for source in sources):
            raise _circular(words, sources, "no word may depend on itself under a not or a count")
        yield [key for word in words for key in keys[word]], is_recursive


def require_a_start(sources: list[Source], stated: set[str]) -> None:
    """Tables for words that only depend on one another are a cyclic definition."""
    rows: dict[str, list[Source]] = {}
    for source in sources:
        if source.clause.head:
            rows.setdefault(source.clause.head.word, []).append(source)
    for words, is_recursive in _circles(rows):
        found = [source for word in words for source in rows[word]]
        tables = [source.said for source in found if isinstance(source.said, Row)]
        is_closed = len(tables) == len(found) and all(_needs(one) & {*words} for one in found)
        is_idle = len(words) > 1 or any(row.key in dict(row.conditions) for row in tables)
        if is_recursive and is_closed and is_idle and not stated & {*words}:
            raise _circular(words, found, "give one of them a probability of its own")
