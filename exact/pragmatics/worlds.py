"""The worlds that come of leaving some judgements open."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy as sp

from exact.budget import depth_guarded, require
from exact.errors import ModelError, listed, quoted
from exact.probability.judgements import Key
from exact.probability.model import Model, compiled
from exact.probability.models.constraints import BrokenRuleError
from exact.probability.models.network import head_of
from exact.probability.models.rules import words_in
from exact.probability.models.statements import Contents, Row, word_of
from exact.probability.revision import add_statements
from exact.probability.rules.adjectives import entailed, subsective_in
from exact.probability.rules.postulates import postulates
from exact.ttr.properties import spelt_out
from exact.ttr.terms import PType


@depth_guarded
def worlds_from(
    judgements: Iterable[Any], base: Model | str = "", *, true: object = 1, false: object = 0
) -> dict[str, Model]:
    """A world for each way to settle some open judgements, named "TT", "TF", ... in their order.

    `base` is what all worlds share. A judgement gets the probability `true` where it holds and
    `false` where it does not, so that perception can be uncertain. A world that a rule of
    `base` forbids is left out. A witness of green(kim, boy) is one of boy(kim) too, unless that
    has judgements of its own.

    >>> base = "rex : Ind \\n every(dog, animal)"
    >>> list(worlds_from(["s : dog(rex)", "s : animal(rex)"], base))
    ['TT', 'FT', 'FF']
    """
    opened = [tuple(j) if isinstance(j, list) else j for j in listed(judgements, "judgements")]
    require(
        "combinations",
        2 ** len(opened) * len(opened),
        "the list of worlds",
        "leave fewer judgements open",
    )
    start = base if isinstance(base, Model) else Model.parse(base)
    supplied, needed = _nouns(opened, start)
    _require_distinct(opened, start.revised(dict.fromkeys(supplied, 1)) if supplied else start)
    # `revised` takes a judgement for an exception to a general row, even to a certain one.
    contents = compiled(start).contents
    certain = [
        rule
        for rule in contents.rules
        if any(isinstance(s, Row) and s.conditions for s in rule.says)
    ]
    overridable = postulates(replace(contents, rules=certain))
    worlds: dict[str, Model] = {}
    broken: BrokenRuleError | None = None
    for letters in itertools.product("TF", repeat=len(opened)):
        holding = {at for at, letter in enumerate(letters) if letter == "T"}
        if any(at in holding and holding.isdisjoint(nouns) for at, nouns in needed):
            continue
        rows = {j: true if at in holding else false for at, j in enumerate(opened)}
        rows |= {key: false if holding.isdisjoint(own) else true for key, own in supplied.items()}
        try:
            world = start.revised(rows)
        except BrokenRuleError as error:
            broken = broken or error
            continue
        if all(world.p(rule) == 1 for rule in overridable):
            worlds["".join(letters)] = world
    if broken and not worlds:
        raise broken
    return worlds


def _nouns(
    judgements: list[Any], base: Model
) -> tuple[dict[Key, list[int]], list[tuple[int, list[int]]]]:
    """Reading C12, by the positions of the open judgements.

    First the judgements of nouns that nothing lists, each with the adjectives that supply it.
    Then each adjective whose noun has only open judgements, with those.
    """
    supplied: dict[Key, list[int]] = {}
    needed = []
    contents, listed_in_base = compiled(base).contents, compiled(base).assembly.network.witnesses
    taken = {word_of(kind) for (_, kind), _ in words_in(contents.rules)}
    taken |= compiled(
        base
    ).vocabulary.signature.names.keys()  # as in green(kim, sandy), which has no noun
    keys = [_key(judgement, base) for judgement in judgements]
    for at, key in enumerate(keys):
        for noun in entailed(key[1], subsective_in(contents)) if key else ():
            if key and isinstance(noun, PType) and head_of(noun) not in listed_in_base:
                if own := [n for n, other in enumerate(keys) if other and other[1] == noun]:
                    needed.append((at, own))
                elif noun.predicate not in taken:
                    supplied.setdefault((key[0], noun), []).append(at)
    return supplied, needed


def _key(judgement: Any, base: Model) -> Key | None:
    """None for a denial, a row with conditions or a general row."""
    contents = Contents(compiled(base).contents.declared.copy())
    add_statements(contents, {judgement: 1}, (), (), None, "")
    rows = [row for row in contents.rows if row.value == 1 and not row.conditions]
    return (
        (rows[0].key[0], spelt_out(rows[0].key[1], compiled(base).vocabulary.signature))
        if rows
        else None
    )


def _require_distinct(judgements: list[Any], model: Model) -> None:
    """A mark for each: one that is lost was overwritten by another way to write the same."""
    marks = [sp.Dummy() for _ in judgements]
    with suppress(BrokenRuleError):
        for judgement, mark in zip(judgements, marks):
            model = model.revised({judgement: mark})
        for judgement, mark in zip(judgements, marks):
            if mark not in model.free_symbols:
                message = f"the judgement {quoted(judgement)} is listed twice"
                raise ModelError(message, "list each once")
