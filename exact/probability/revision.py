"""Building and revising the contents of a model from Python values."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from exact.budget import depth_guarded
from exact.collection import uncollected
from exact.errors import ExactError, listed, quoted, raise_all
from exact.numbers.formula import ONE
from exact.numbers.side_conditions import described_probability
from exact.probability import queries
from exact.probability.judgements import Key
from exact.probability.models.reading import ModelReader, group_of, row_of
from exact.probability.models.statements import Contents, Row, Rule, overlap, remainder, word_of
from exact.probability.models.vocabulary import Vocabulary
from exact.ttr.terms import IND, Name, Term, Variable
from exact.ttr.traversal import with_free


@depth_guarded
@uncollected()
def add_statements(
    contents: Contents,
    judgements: Mapping[Any, object] | None,
    individuals: Iterable[str],
    exclusive: Iterable[object],
    thresholds: Mapping[str, object] | None,
    declarations: str,
) -> list[ExactError]:
    """Add to some contents, and return the faults found in the declarations."""
    if not hasattr(judgements or {}, "items"):
        hint = "pass a dict from judgements to probabilities, or use Model.parse for text"
        raise ExactError(f"cannot make a model from {quoted(judgements, 30)}", hint)
    if not hasattr(thresholds or {}, "items"):
        raise ExactError(
            f"thresholds is {quoted(thresholds)}", 'pass a dict, such as {"most": 0.6}'
        )
    names = listed(
        individuals.replace(",", " ").split() if isinstance(individuals, str) else individuals,
        "individuals",
    )
    names = [unicodedata.normalize("NFC", str(name)) for name in names]  # as a file will have them
    for name in names:
        contents.reserve(name)
    reader = ModelReader(contents)
    reader.read(declarations)
    contents.rows += [Row((Name(name), IND), (), ONE) for name in names]
    for query, value in (judgements or {}).items():
        number = described_probability(value, lambda: quoted(query))  # noqa: B023
        if row := reader.row(query, number):
            contents.rows.append(row)
        elif rule := reader.general_row(query, number):
            reader.add(rule)
        else:
            asked, given = queries.unpacked(query, contents.declared, False)
            contents.rows.append(row_of(asked, given, number, None))
    for subject, _ in (row.key for row in contents.rows):
        if isinstance(subject, Name) and subject.text in contents.declared.abbreviations:
            contents.reserve(subject.text)
    groups = [
        queries.unpacked(members, contents.declared, False).asked
        for members in listed(exclusive, "exclusive")
    ]
    if groups and all(len(members) == 1 for members in groups):  # one group, given flat
        groups = [[members[0] for members in groups]]
    contents.groups += [group_of(members, None) for members in groups]
    for name, value in (thresholds or {}).items():
        contents.thresholds[name] = described_probability(value, lambda: "a threshold"), None
    return reader.errors


@depth_guarded
@uncollected()
def supersede(old: Contents, contents: Contents) -> None:
    """Put back the old lines, less any row that a new one overlaps.

    A general row that is overlapped only in part stays, and the new row is an exception to it.
    """
    if not (old.rows or old.rules):
        return
    both = replace(contents, rows=[*old.rows, *contents.rows], rules=[*old.rules, *contents.rules])
    errors: list[ExactError] = []
    vocabulary = Vocabulary(both, errors)
    raise_all(errors)
    rows, rules = vocabulary.rows[len(old.rows) :], vocabulary.rules[len(old.rules) :]
    newer: dict[Key, list[Row]] = {}
    for row in rows:
        newer.setdefault(row.key, []).append(row)
    general = [(rule.domains, row) for rule in rules for row in _rows_in(rule)]
    listed = {row.key for row in vocabulary.rows} if general else set()

    def is_overlapped(row: Row) -> bool:
        instances = (_instance(new, domains, row.key, listed) for domains, new in general)
        return any(overlap(row, new) for new in newer.get(row.key, ())) or _is_covered(
            row, filter(None, instances)
        )

    def is_replaced(rule: Rule) -> bool:
        alike = [new for domains, new in general if domains == rule.domains]
        own = _rows_in(rule)
        return bool(own) and all(_is_covered(row, alike) for row in own)

    kept = [rule for rule in vocabulary.rules[: len(old.rules)] if not is_replaced(rule)]
    patterns = [(rule.domains, row) for rule in kept for row in _rows_in(rule)]
    contents.exceptions = vocabulary.exceptions | {
        key for key in newer if any(_instance(row, domains, key, None) for domains, row in patterns)
    }
    for at, rule in enumerate(rules):
        if any(_may_meet(new, row) for new in _rows_in(rule) for _, row in patterns):
            rules[at] = rule._replace(is_exception=True)
    contents.rows = [r for r in vocabulary.rows[: len(old.rows)] if not is_overlapped(r)] + rows
    contents.exceptions &= {row.key for row in contents.rows}
    contents.rules, contents.meets = [*kept, *rules], vocabulary.meets


def _is_covered(row: Row, others: Iterable[Row]) -> bool:
    return not remainder(row.conditions, (o.conditions for o in others if o.key == row.key))


def _rows_in(rule: Rule) -> list[Row]:
    return [said for said in rule.says if isinstance(said, Row)]


def _places(key: Key) -> tuple[Term, ...]:
    return key[0], *key[1].parts


def _may_meet(first: Row, second: Row) -> bool:
    """Whether two general rows may be about one judgement in one case."""
    if word_of(first.key[1]) != word_of(second.key[1]):
        return False
    if first.key == second.key:
        return overlap(first, second)
    pairs = zip(_places(first.key), _places(second.key))
    return all(left.reach or right.reach or left == right for left, right in pairs)


def _instance(row: Row, domains: tuple[Term, ...], key: Key, listed: set[Key] | None) -> Row | None:
    """A general row as it is for one judgement; with `listed`, only if its variables reach that."""
    if word_of(row.key[1]) != word_of(key[1]):
        return None
    pairs = zip(_places(row.key), _places(key))
    known = {place.index: value for place, value in pairs if isinstance(place, Variable)}
    values = tuple(known.get(index, IND) for index in reversed(range(len(domains))))

    def closed(pattern: Key) -> Key:
        return _filled(pattern[0], values), _filled(pattern[1], values)

    members = ((values[-1 - at], _filled(domains[-1 - at], values[: -1 - at])) for at in known)
    if closed(row.key) != key or not (listed is None or listed.issuperset(members)):
        return None
    return Row(key, tuple((closed(parent), holds) for parent, holds in row.conditions), row.value)


def _filled(term: Term, values: tuple[Term, ...]) -> Term:
    return with_free(term, lambda index, depth: values[-1 - index])
