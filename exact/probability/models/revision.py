"""Building and revising the contents of a model from Python values."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from exact.budget import depth_guarded
from exact.errors import ExactError, listed, quoted, raise_all
from exact.numbers.formula import ONE
from exact.numbers.side_conditions import described_probability
from exact.probability import queries
from exact.probability.models.reading import ModelReader, group_of, row_of
from exact.probability.models.statements import Contents, Row
from exact.probability.models.vocabulary import Vocabulary
from exact.ttr.terms import IND, Name


@depth_guarded
def revise(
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
    old, contents.rows = contents.rows, []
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
        contents.rows.append(
            reader.row(query, number)
            or row_of(*queries.unpacked(query, contents.declared, False), number, None)
        )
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
    if old:
        contents.rows = _superseding(old, contents)
    return reader.errors


def _superseding(old: list[Row], contents: Contents) -> list[Row]:
    """The old rows and then the new, less any old row that a new one overlaps."""
    both = replace(contents, rows=[*old, *contents.rows])
    errors: list[ExactError] = []
    rows = Vocabulary(both, errors).rows
    raise_all(errors)
    newer: dict[object, list[Row]] = {}
    for row in rows[len(old) :]:
        newer.setdefault(row.key, []).append(row)

    def is_overlapped(row: Row) -> bool:
        unions = ({*row.conditions, *new.conditions} for new in newer.get(row.key, ()))
        return any(len(dict(union)) == len(union) for union in unions)

    return [row for row in rows[: len(old)] if not is_overlapped(row)] + rows[len(old) :]
