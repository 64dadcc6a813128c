"""The types that a history records: how they are spelt, and which bear on which."""

from __future__ import annotations

import difflib
import re
import string
from collections.abc import Iterable, Iterator, Sequence

from exact.errors import ModelError, ParseError, UnknownNameError, quoted
from exact.probability.models.names import twin_key
from exact.spelling import folded
from exact.ttr.notation.declarations import bare_signature
from exact.ttr.operations import as_term
from exact.ttr.properties import spelt_out
from exact.ttr.reduction import normalise
from exact.ttr.subtyping import subtype
from exact.ttr.terms import (
    BOTTOM,
    IND,
    TYPE,
    Arrow,
    Complement,
    Lambda,
    Name,
    PType,
    Singleton,
    Term,
)
from exact.ttr.traversal import constants, replaced, subterms


def _names(kind: Term) -> set[str]:
    return constants(kind) - {IND.text}


def _atomised(kind: Term) -> Term:
    """A row is not refused for what follows from inside its negations and function types."""
    return replaced(
        kind, lambda part, depth: Name(str(hash(part))) if type(part) is Arrow else None
    )


def slip_error(name: str, near: str, where: str = "") -> UnknownNameError:
    hint = f"did you mean {quoted(near)}? If not, add a row for it with probability 0"
    return UnknownNameError(f"the history has nothing about {quoted(name)}{where}", hint)


def _is_typo(first: str, second: str) -> bool:
    """One letter changed, or two swapped, which in a short name leaves too little to match."""
    changed = [pair for pair in zip(first, second) if pair[0] != pair[1]]
    is_swap = len(changed) == 2 and changed[0] == changed[1][::-1]
    return len(first) == len(second) > 2 and (len(changed) == 1 or is_swap)


def _is_bare_quantifier(ptype: PType) -> bool:
    return not ptype.condition and list(map(type, ptype.arguments)) == [Lambda, Lambda]


class Catalogue:
    """`types[number]` is a recorded type. One that is `irregular` may bear on any other."""

    def __init__(self, exclusive: Sequence[Sequence[Term]] = ()) -> None:
        self.types: list[Term] = []
        self.irregular: set[int] = set()
        self.by_name: dict[str, list[int]] = {}
        self.signature = bare_signature()
        self._read: dict[object, Term] = {}
        self._numbers: dict[Term, int] = {}
        self._families: dict[str, set[str]] = {}  # names that types and groups tie together
        self._members: dict[str, list[tuple[int, Term]]] = {}
        for position, group in enumerate(exclusive):
            self._relate({name for member in group for name in _names(member)})
            for member in group:
                for name in _names(member) or [""]:
                    self._members.setdefault(name, []).append((position, member))
        self._spellings: dict[tuple[str, str], list[str]] = {}
        self._names_learnt = 0
        self._undeclared: set[str] = set()  # predicates of two properties, with no condition
        self.has_negations = False

    def extent(self) -> tuple[int, int]:
        """It grows whenever the catalogue learns something."""
        return len(self._numbers), self._names_learnt

    def read(self, value: object) -> Term:
        if not isinstance(value, str | Term) or value not in self._read:
            spelt = spelt_out(value, self.signature) if isinstance(value, Term) else value
            try:
                self._read[value] = normalise(as_term(spelt, self.signature, TYPE))
            except ParseError as error:
                if isinstance(value, str) and value in self.by_name:  # such as a frame's `dark red`
                    return Name(value)
                if isinstance(value, str) and re.fullmatch(r"[\w' ]+\.?", value):
                    error.hint = "for English, pass meaning('...')"
                raise
        return replaced(self._read[value], self._bare) if self._undeclared else self._read[value]

    def _bare(self, part: Term, depth: int) -> Term | None:
        """Format 1 saved no quantifier's condition, so there a name alone stands for it."""
        if isinstance(part, PType) and part.condition and part.predicate in self._undeclared:
            return PType(part.predicate, tuple(replaced(a, self._bare) for a in part.arguments))
        return None

    def respelt(self, kind: Term, learn: bool = False) -> Term:
        """A type with its names in the letter case that the history first used for them."""

        def usual(role: str, name: str) -> str:
            known = self._spellings.get(key := (role, folded(name)), [])
            if not learn or name in known:
                return known[0] if len(known) == 1 else name
            for twin in (other for other in known if twin_key(other) == twin_key(name)):
                return twin
            if len(name) > 1:
                self._spellings[key] = [*known, name]
                self._names_learnt += 1
            return name

        def spell(part: Term, depth: int) -> Term | None:
            if isinstance(part, PType):
                values = [
                    Name(usual("object", a.text)) if isinstance(a, Name) else self.respelt(a, learn)
                    for a in part.arguments
                ]
                return PType(usual("predicate", part.predicate), tuple(values), part.condition)
            return Name(usual("type", part.text)) if isinstance(part, Name) else None

        return replaced(kind, spell)

    def slips(self, kind: Term, meant: set[str], typos: bool = False) -> Iterator[tuple[str, str]]:
        """Each name in a type that was never recorded, with a recorded one that it nearly is."""
        for name in sorted(constants(kind) - self.by_name.keys()):
            others = {folded(other): other for other in self.by_name if other not in meant}
            close = difflib.get_close_matches(own := folded(name), others, 1, 0.8)
            for near in close or [other for other in others if typos and _is_typo(own, other)]:
                is_numbered = own != near and own.rstrip(string.digits) == near.rstrip(
                    string.digits
                )
                if not is_numbered and (own != near or len(own) > 1):
                    yield name, others[near]

    def number_of(self, kind: Term) -> int:
        if kind not in self._numbers:
            if any(isinstance(part, Complement) for part in subterms(kind)):
                raise ModelError(
                    f"{quoted(kind)} has a complement", "record T with 1 − p for T′ with p"
                )
            if (usual := self.respelt(kind, learn=True)) != kind:
                message = f"{quoted(kind)} differs from {quoted(usual)} only in letter case"
                raise ModelError(message, "spell them alike")
            self.has_negations |= any(isinstance(part, Arrow) for part in subterms(kind))
            self._undeclared |= {
                part.predicate
                for part in subterms(kind)
                if isinstance(part, PType) and _is_bare_quantifier(part)
            }
            self._numbers[kind] = number = len(self.types)
            self.types.append(kind)
            for name in constants(kind):
                self.by_name.setdefault(name, []).append(number)
            self._relate(_names(kind))
            if not _names(kind) or any(isinstance(part, Singleton) for part in subterms(kind)):
                self.irregular.add(number)
        return self._numbers[kind]

    def _relate(self, names: set[str]) -> None:
        families = [self._families.setdefault(name, {name}) for name in names]
        largest = max(families, key=len, default=set())
        for family in families:
            if family is not largest:
                largest |= family
                self._families.update(dict.fromkeys(family, largest))

    def mentions(self, name: str) -> bool:
        return name in self._families

    def related(self, names: set[str]) -> set[int]:
        """The types whose rows may have a part in the joint of anything with these names."""
        families = {id(own): own for name in names if (own := self._families.get(name))}
        tied = (name for family in families.values() for name in family)
        return {number for name in tied for number in self.by_name.get(name, ())}

    def _members_about(self, types: Iterable[Term]) -> dict[int, dict[Term, None]]:
        groups: dict[int, dict[Term, None]] = {}
        for name in sorted({""}.union(*map(_names, types))) if self._members else ():
            for position, member in self._members.get(name, ()):
                groups.setdefault(position, {})[member] = None
        return groups

    def groups_about(self, types: Iterable[Term]) -> list[list[Term]]:
        """The exclusive groups, less the members that have nothing to do with these types."""
        return [list(group) for group in self._members_about(types).values() if len(group) > 1]

    def rivalries(self, kind: Term) -> list[tuple[int, Term]] | None:
        """The members of groups of which a type is a subtype; None if it can have no witness."""
        found = [
            (position, member)
            for position, group in self._members_about([kind]).items()
            for member in group
            if subtype(_atomised(kind), _atomised(member))
        ]
        is_empty = len(dict(found)) < len(found) or subtype(_atomised(kind), BOTTOM)
        return None if is_empty else found
