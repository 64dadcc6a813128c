"""The types that a history records, sorted into classes of equivalent ones."""

from __future__ import annotations

from exact.errors import ModelError, quoted
from exact.ttr.declarations import bare_signature
from exact.ttr.operations import as_term
from exact.ttr.reduction import normalise
from exact.ttr.subtyping import equivalent
from exact.ttr.terms import TYPE, Join, Name, PType, RecordType, Singleton, Term
from exact.ttr.traversal import constants, replaced, subterms


def features(kind: Term) -> frozenset[str]:
    """Types with no feature in common have no bearing on each other."""
    has_record = any(isinstance(part, RecordType) for part in subterms(kind))
    return frozenset(constants(kind) | ({"[]"} if has_record else set()))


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
        self._spellings: dict[tuple[type, str], str] = {}

    def read(self, value: object) -> Term:
        if not isinstance(value, str | Term) or value not in self._read:
            kind = normalise(as_term(value, self._signature, TYPE))
            self._read[value] = kind
        return self._read[value]

    def respelt(self, kind: Term) -> Term:
        """A type with its basic types and predicates in the letter case that the history uses."""

        def spell(part: Term, depth: int) -> Term | None:
            if not isinstance(part, Name | PType):
                return None
            name = part.text if isinstance(part, Name) else part.predicate
            known = self._spellings.get((type(part), name.casefold()), name)
            if isinstance(part, PType) and known != name:
                return PType(known, part.arguments, part.condition)
            return Name(known) if known != name else part

        return replaced(kind, spell)

    def class_of(self, kind: Term) -> int:
        if kind not in self._classes:
            if (usual := self.respelt(kind)) != kind:
                message = f"{quoted(kind)} differs from {quoted(usual)} only in letter case"
                raise ModelError(message, "spell them alike")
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
        for part in subterms(kind) if not isinstance(kind, PType) else [kind]:
            name = (
                part.predicate
                if isinstance(part, PType)
                else part.text
                if part is kind and isinstance(part, Name)
                else ""
            )
            if len(name) > 1:
                self._spellings.setdefault((type(part), name.casefold()), name)
        return number

    def sharing(self, wanted: frozenset[str]) -> set[int]:
        return {number for feature in wanted for number in self.by_feature.get(feature, ())}
