"""What is known about constants: the types of names, and the arities of predicates."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from exact.spelling import folded
from exact.ttr.counting import Condition
from exact.ttr.terms import BUILT_IN, TYPE, Term

Role = Literal["object", "type", "predicate"]


@dataclass
class Signature:
    """Its owner fills it in while reading declarations, and then leaves it alone."""

    names: dict[str, list[Term]] = field(default_factory=dict)
    arities: dict[str, tuple[Term | None, ...]] = field(default_factory=dict)  # None: any type
    quantifiers: dict[str, Condition] = field(default_factory=dict)
    abbreviations: dict[str, Term] = field(default_factory=lambda: dict(BUILT_IN))
    aliases: dict[str, str] = field(default_factory=dict)  # other spellings of constants
    closed: bool = False  # a constant that is not listed is an error
    overlapping: bool = False  # one object may be of several basic types, as in a model

    def copy(self, *, closed: bool | None = None) -> Signature:
        return replace(
            self,
            names=dict(self.names),
            arities=dict(self.arities),
            quantifiers=dict(self.quantifiers),
            abbreviations=dict(self.abbreviations),
            aliases=dict(self.aliases),
            closed=self.closed if closed is None else closed,
        )

    def known(self, role: Role) -> list[str]:
        if role == "predicate":
            return list(self.arities)
        wanted = role == "type"
        listed = [name for name, types in self.names.items() if (TYPE in types) == wanted]
        return [*listed, *self.abbreviations] if wanted else listed

    @cached_property
    def _by_folded_case(self) -> dict[tuple[Role, str], list[str]]:
        table: dict[tuple[Role, str], list[str]] = {}
        roles: tuple[Role, ...] = ("object", "type", "predicate")
        for role in roles:
            for name in self.known(role):
                table.setdefault((role, folded(name)), []).append(name)
        return table

    def spelling(self, name: str, role: Role) -> str:
        """The known name that this one spells in another letter case, or the name itself."""
        if name in self.names or name in self.arities or name in self.abbreviations:
            return name
        if name in self.aliases:
            return self.aliases[name]
        if role == "type" and folded(name) == "ind":
            return "Ind"
        matches = self._by_folded_case.get((role, folded(name)), []) if self.overlapping else []
        return matches[0] if len(matches) == 1 and self.closed else name
