"""When a situation is of a type, up to flattening and relabelling (CDLL §4.1).

It is when its parts can fill the type's fields, whatever their labels and however they are nested.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from exact.budget import Meter
from exact.learning.joints.events import FALSE, TRUE, Cell, Event, all_of, any_of, denial, least
from exact.probability.components import components
from exact.probability.judgements import Key
from exact.ttr.notation.declarations import PAPER
from exact.ttr.properties import said_of
from exact.ttr.subtyping import (
    Cases,
    Fact,
    Requirements,
    conjuncts,
    disjuncts,
    facts_in,
    requirements,
    subtype,
)
from exact.ttr.terms import (
    BOTTOM,
    IND,
    PPTY,
    RECTYPE,
    TYPE,
    Arrow,
    Complement,
    Join,
    Lambda,
    ListType,
    Meet,
    Name,
    Path,
    PType,
    RecordType,
    Singleton,
    Term,
    Variable,
)
from exact.ttr.traversal import replaced, subterms

_ASKED = Name("\1asked")  # its paths are the fields to be filled
_ANY_WITNESS, _NO_PART = Name("\1witness"), Name("\1none")
_WHAT, _INSTEAD = "the work of matching this type", "use one with fewer fields and joins"
_SOME = PAPER.quantifiers["some"]
Filled = Mapping[Term, Term]


def _is_field(term: Term) -> bool:
    return isinstance(term, Path) and term.record == _ASKED


def _is_structured(kind: Term) -> bool:
    """Whether it is one atom, yet may be a subtype or supertype of another."""
    return isinstance(kind, Arrow | ListType) or kind in (TYPE, RECTYPE)


@functools.lru_cache(maxsize=4096)
def _fields(item: Fact | Cases) -> tuple[Term, ...]:
    terms = (part for fact in facts_in((item,)) for term in fact for part in subterms(term))
    return tuple(dict.fromkeys(filter(_is_field, terms)))


@functools.lru_cache(maxsize=4096)
def _needs(kind: Term) -> Requirements:
    """What a type asks. A field that only witnesses a ptype or a function may be any witness."""
    needed = requirements(_ASKED, kind)
    used = {part for fact in facts_in(needed) for part in subterms(fact.type)}

    def loosened(item: Fact | Cases) -> Iterator[Fact | Cases]:
        if isinstance(item, Cases):
            yield Cases(
                tuple(tuple(n for i in side for n in loosened(i)) for side in item.branches)
            )
        elif not isinstance(item.type, RecordType):  # flattening forgets what is a record
            said = item.type.type if isinstance(item.type, Complement) else item.type
            is_free = _is_field(item.subject) and item.subject not in used
            is_witness = is_free and isinstance(said, PType | Arrow)
            yield Fact(_ANY_WITNESS, item.type) if is_witness else item

    return tuple(new for item in needed for new in loosened(item))


def needs_every_part(kind: Term) -> bool:
    """Whether a part might fill one of the type's fields with no row that shares a name with it."""
    needed = _needs(kind)
    tied = {
        argument
        for item in needed
        if isinstance(item, Fact) and isinstance(item.type, PType)
        for argument in item.type.parts
    }
    return any(
        subject not in tied
        for subject, own in facts_in(needed)
        if own == IND or isinstance(own, Complement | Singleton)
        if own == IND or subject != _ASKED or IND in subterms(own) or _denies_fields(own)
    )


def _negated(types: Iterable[Term]) -> list[Term]:
    return [kind.domain for kind in types if isinstance(kind, Arrow) and kind.codomain == BOTTOM]


def something_with(*properties: Term) -> Term:
    """A type that has a witness just when [τP] ∧ [τQ] ∧ ... has: what "a P is Q" says."""
    individual = Path(Variable(0), ("x",))
    said = [(f"e{at}", said_of(own, individual)) for at, own in enumerate(properties)]
    return RecordType((("x", IND), *said))


def _denies_fields(kind: Term) -> bool:
    """Whether it is, or is a meet or join with, the complement of a type that has fields."""
    if isinstance(kind, Complement):
        return any(isinstance(part, RecordType) for part in subterms(kind))
    return isinstance(kind, Meet | Join) and any(map(_denies_fields, kind.parts))


class Facts:
    """The atoms of one situation, and its parts that are certainly individuals."""

    def __init__(
        self,
        subject: Term,
        atoms: Iterable[Key],
        individuals: Iterable[Term],
        counts_for: Callable[[Term, Term], bool],
    ) -> None:
        self._subject, self._counts_for = subject, counts_for
        self._subjects: dict[Term, dict[Term, None]] = {}
        self._ptypes: dict[str, list[PType]] = {}
        self._individuals = dict.fromkeys(individuals)
        self.structured: list[Key] = []
        for part, kind in atoms:
            self._subjects.setdefault(kind, {})[part] = None
            if isinstance(kind, PType):
                self._ptypes.setdefault(kind.predicate, []).append(kind)
                self._individuals.update({a: None for a in kind.parts if type(a) in (Name, Path)})
            elif _is_structured(kind):
                self.structured.append((part, kind))

    def event(self, kind: Term) -> Event:
        self._meter = Meter("steps", _WHAT, _INSTEAD)
        return self._meet(conjuncts(kind))

    def _meet(self, parts: list[Term]) -> Event:
        """S ∧ T′ is S without S ∧ T, so that counts add up even where S has several matches."""
        self._meter.spend(len(parts))
        for at, part in enumerate(parts):
            if isinstance(part, Join) and _denies_fields(part):
                rest = parts[:at] + parts[at + 1 :]
                return any_of(self._meet([*rest, *conjuncts(side)]) for side in disjuncts(part))
        kept = [part for part in parts if not _denies_fields(part)]
        denied = [[*kept, *conjuncts(*part.parts)] for part in parts if _denies_fields(part)]
        whole = self._filled(_needs(functools.reduce(Meet, kept)), {}) if kept else TRUE
        return all_of([whole, *(denial(self._meet(both)) for both in denied)])

    def _filled(self, needed: Requirements, filled: Filled) -> Event:
        """That the fields which are still open can be filled."""

        def still_open(item: Fact | Cases) -> list[Term]:
            return [field for field in _fields(item) if field not in filled]

        def satisfied(items: list[Fact | Cases]) -> Event:
            self._meter.spend(len(items))
            first = items[0]
            if len(items) == 1 and isinstance(first, Cases):
                return any_of(self._filled(branch, filled) for branch in first.branches)
            if isinstance(first, Fact) and not still_open(first):
                return self._holds(*(self._value(term, filled) for term in first))
            choices = (
                (field, self._options(field, item, filled))
                for item in items
                for field in still_open(item)
            )
            field, options = min(choices, key=lambda choice: len(choice[1]))
            return any_of(self._filled(tuple(items), {**filled, field: part}) for part in options)

        return all_of(map(satisfied, components(needed, still_open)))

    def _value(self, term: Term, filled: Filled) -> Term:
        values = {**filled, _ASKED: self._subject}
        return replaced(term, lambda part, depth: values.get(part))

    @functools.cached_property
    def _parts(self) -> list[Term]:
        found = {part: None for parts in self._subjects.values() for part in parts}
        return [part for part in {**found, **self._individuals} if part != self._subject]

    def _options(self, field: Term, item: Fact | Cases, filled: Filled) -> Collection[Term]:
        """The parts that might fill a field, as far as one requirement tells."""
        match item:
            case Fact(_, PType(predicate, arguments) as kind) if field in arguments:
                at, own = arguments.index(field), self._ptypes.get(predicate, ())
                return {
                    other.parts[at]: None for other in own if len(other.parts) == len(kind.parts)
                }
            case Fact(subject, Name() as kind) if subject == field and not _is_structured(kind):
                found = {
                    **self._subjects.get(kind, {}),
                    **(self._individuals if kind == IND else {}),
                }
                return [part for part in found if part != self._subject]
            case Fact(subject, Singleton(_, value)) if subject == field:
                if all(part in filled for part in subterms(value) if _is_field(part)):
                    return {self._value(value, filled): None, **dict.fromkeys(self._parts)}
        return [*self._parts, _NO_PART]

    def _holds(self, subject: Term, kind: Term) -> Event:
        if subject == _NO_PART:
            return FALSE
        if isinstance(kind, Complement):
            return denial(self._filled(requirements(subject, kind.type), {}))
        if isinstance(kind, RecordType) or (isinstance(kind, Singleton) and kind.value == subject):
            return TRUE
        if kind == PPTY and isinstance(subject, Lambda):  # the noun of green(a, P)
            return TRUE
        if _is_structured(kind):
            return any_of(map(all_of, self.covers(subject, kind)))
        recorded = self._subjects.get(kind, {})
        if not recorded and isinstance(kind, PType) and kind.condition == _SOME:
            return self._filled(_needs(something_with(*kind.arguments)), {})
        if subject == _ANY_WITNESS:
            return any_of((witness, kind) for witness in recorded)
        if subject in recorded:
            return subject, kind
        return TRUE if kind == IND and subject in self._individuals else FALSE

    def covers(self, subject: Term, kind: Term, without: Key | None = None) -> Collection[Cell]:
        """The least sets of atoms about one part whose meet is a subtype of a type."""
        meter = Meter("steps", _WHAT, _INSTEAD)

        def is_enough(atoms: list[Key]) -> bool:
            types = [own for _, own in atoms]
            if types and subtype(types, kind, meter):
                return True
            # Inside a negation too, labels make no difference.
            pairs = itertools.product(_negated([kind]), _negated(types))
            return any(itertools.starmap(self._counts_for, pairs))

        found: list[Cell] = []
        usable = [a for a in self.structured if subject in (a[0], _ANY_WITNESS) and a != without]
        stack: list[tuple[list[Key], list[Key]]] = [
            ([], atoms) for atoms in components(usable, lambda atom: atom[:1])
        ]
        while stack:
            chosen, rest = stack.pop()
            if is_enough(chosen):
                found.append(frozenset(chosen))
            elif is_enough(chosen + rest):
                stack += [(chosen, rest[1:]), (chosen + rest[:1], rest[1:])]
        return least(found)
