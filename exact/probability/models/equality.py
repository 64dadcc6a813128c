"""When two models say the same, whatever the order of their lines or the names of variables."""

from __future__ import annotations

from typing import NamedTuple

from exact.numbers.formula import Number
from exact.numbers.signs import is_zero
from exact.probability.models.statements import Contents, Group, Row


class Identity(NamedTuple):
    rows: dict[object, Number]
    rest: tuple[object, ...]

    def is_same(self, other: Identity) -> bool:
        if self.rest != other.rest or self.rows.keys() != other.rows.keys():
            return False
        pairs = ((value, other.rows[key]) for key, value in self.rows.items())
        return all(ours == theirs or is_zero(ours - theirs) for ours, theirs in pairs)


def identity(contents: Contents, *declared: object) -> Identity:
    rows: dict[object, Number] = {
        (row.key, frozenset(row.conditions)): row.value for row in contents.rows
    }
    certainties: set[object] = {frozenset(group.keys) for group in contents.groups}
    rank = 0  # of two general exceptions, the later wins
    for rule in contents.rules:
        rank += rule.is_exception
        for said in rule.says:
            if isinstance(said, Row):
                given = frozenset(said.conditions)
                rows[rule.domains, rank * rule.is_exception, said.key, given] = said.value
            else:
                parts = frozenset(said.keys) if isinstance(said, Group) else said[:2]
                certainties.add((rule.domains, parts))
    return Identity(
        rows, (certainties, contents.exceptions if contents.rules else set(), *declared)
    )
