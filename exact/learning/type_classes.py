"""The types that a history records, sorted into classes of equivalent ones."""

from __future__ import annotations

import difflib
import string
from collections.abc import Iterator

from exact.errors import ModelError, UnknownNameError, quoted
from exact.probability.models.vocabulary import twin_key
from exact.spelling import folded
from exact.ttr.notation.declarations import bare_signature
from exact.ttr.operations import as_term
from exact.ttr.properties import spelt_out
from exact.ttr.reduction import normalise
from exact.ttr.subtyping import equivalent
from exact.ttr.terms import (
    TYPE,
    Arrow,
    Complement,
    Join,
    Lambda,
    Name,
    PType,
    RecordType,
    Singleton,
    Term,
)
from exact.ttr.traversal import constants, replaced, subterms


def features(kind: Term) -> frozenset[str]:
    """Types with no feature in common have no bearing on each other."""
    has_record = any(isinstance(part, RecordType) for part in subterms(kind))
    return frozenset(constants(kind) | ({"[]"} if has_record else set()))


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
    """A class is a number, and `types[number]` is the first of its types that was seen."""

    def __init__(self) -> None:
        self.types: list[Term] = []
        self.by_feature: dict[str, list[int]] = {}
        self._signature = bare_signature()
        self._read: dict[object, Term] = {}
        self._classes: dict[Term, int] = {}
        self._by_features: dict[frozenset[str], list[int]] = {}
        self._irregular: list[int] = []
        self._spellings: dict[tuple[str, str], list[str]] = {}
        self._names_learnt = 0
        self._undeclared: set[str] = set()  # predicates of two properties, with no condition
        self.has_negations = False

    def extent(self) -> tuple[int, int]:
        """It grows whenever the catalogue learns something."""
        return len(self._classes), self._names_learnt

    def read(self, value: object) -> Term:
        if not isinstance(value, str | Term) or value not in self._read:
            spelt = spelt_out(value, self._signature) if isinstance(value, Term) else value
            self._read[value] = normalise(as_term(spelt, self._signature, TYPE))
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
        for name in sorted(constants(kind) - self.by_feature.keys()):
            others = {folded(other): other for other in self.by_feature if other not in meant}
            close = difflib.get_close_matches(own := folded(name), others, 1, 0.8)
            for near in close or [other for other in others if typos and _is_typo(own, other)]:
                is_numbered = own != near and own.rstrip(string.digits) == near.rstrip(
                    string.digits
                )
                if not is_numbered and (own != near or len(own) > 1):
                    yield name, others[near]

    def class_of(self, kind: Term) -> int:
        if kind not in self._classes:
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
            self._classes[kind] = self._classify(kind)
        return self._classes[kind]

    def _classify(self, kind: Term) -> int:
        own = features(kind)
        # Equivalent types have the same features, unless a join or a singleton absorbs one.
        is_irregular = any(isinstance(part, Join | Singleton) for part in subterms(kind))
        similar = [*self._by_features.get(own, ()), *self._irregular]
        for number in self.sharing(own) if is_irregular else similar:
            if equivalent(kind, self.types[number]):
                return number
        number = len(self.types)
        self.types.append(kind)
        (self._irregular if is_irregular else self._by_features.setdefault(own, [])).append(number)
        for feature in own:
            self.by_feature.setdefault(feature, []).append(number)
        return number

    def sharing(self, wanted: frozenset[str]) -> set[int]:
        return {number for feature in wanted for number in self.by_feature.get(feature, ())}
