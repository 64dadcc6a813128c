"""The type checker. A constant of unknown type gets the type ⊥, so it fits anywhere."""

from __future__ import annotations

from collections.abc import Sequence

from exact.errors import ExactError, TypingError, UnknownNameError, near_matches, quoted
from exact.ttr.records import merged, require_distinct
from exact.ttr.reduction import normalise
from exact.ttr.signature import Role, Signature
from exact.ttr.subtyping import conjuncts, subtype
from exact.ttr.terms import (
    BOTTOM,
    IND,
    RECTYPE,
    TYPE,
    Apply,
    Arrow,
    Graph,
    Join,
    Lambda,
    Listing,
    ListType,
    Literal,
    Name,
    Path,
    PType,
    Record,
    RecordType,
    Singleton,
    Term,
    Variable,
)
from exact.ttr.traversal import Labels, field_at, instantiate, project, segments, shifted

_NUMBER = Name("Number")
_DECLARE = {
    "predicate": "declare it with its arity, as in predicate {}(Ind), or as a quantifier",
    "type": "declare it with the line: type {}",
    "object": "declare it with a line such as: {} : {}",
}


class IllTyped(Exception):
    """An error, with the `trail` of terms that enclose it, innermost first."""

    def __init__(self, error: ExactError, *trail: Term) -> None:
        self.error, self.trail = error, list(trail)


def unknown(
    name: str, role: Role, signature: Signature, needed: Term | None = None
) -> UnknownNameError:
    kind = {"predicate": "predicate", "type": "basic type", "object": "individual"}[role]
    if not isinstance(needed, Name):
        needed = IND
    elif role == "object" and needed != IND:
        kind = "object"
    hint = near_matches(name, signature.known(role), _DECLARE[role].format(Name(name), needed))
    return UnknownNameError(f"unknown {kind} {quoted(name)}", hint)


class Checker:
    def __init__(self, signature: Signature, context: Sequence[Term] = ()) -> None:
        self.signature = signature
        self._context = list(context)
        self._counts: dict[str, int] = {}
        # For predicates of no known arity: the sort of thing met in each argument place.
        self.sorts: set[tuple[str, int, str]] = set()

    def require(self, term: Term, expected: Term | None = None) -> Term:
        """Check a term that did not come from text, and give it back."""
        try:
            self.check(term, expected)
        except IllTyped as failure:
            raise failure.error from None
        return term

    def check(self, term: Term, expected: Term | None, loosely: bool = False) -> Term:
        """The type of a term, which must fit the `expected` one."""
        try:
            actual = self._infer(term)
            if expected is not None and not self._fits(term, actual, expected, loosely):
                raise IllTyped(_mismatch(term, actual, expected))
        except IllTyped as failure:
            failure.trail.append(term)
            raise
        return actual

    def _infer(self, term: Term) -> Term:
        match term:
            case Name():
                return self._type_of_name(term)
            case Variable(index):
                return shifted(self._context[-1 - index], index + 1)
            case Literal():
                return _NUMBER
            case PType():
                return self._ptype(term)
            case Path(record, labels):
                return self._field_type(record, self.check(record, None), labels)
            case Lambda(name, domain, body) | Arrow(name, domain, body):
                self.check(domain, TYPE)
                self._context.append(domain := normalise(domain))
                inner = self.check(body, TYPE if isinstance(term, Arrow) else None)
                self._context.pop()
                return TYPE if isinstance(term, Arrow) else Arrow(name, domain, inner)
            case Apply(function, argument):
                return self._result(self.check(function, None), argument)
            case RecordType():
                self._context.append(term)
                for part in term.parts:
                    self.check(part, TYPE)
                self._context.pop()
                return RECTYPE
            case Record(fields):
                require_distinct([label for label, _ in fields])
                return RecordType(
                    tuple([(label, shifted(self.check(value, None), 1)) for label, value in fields])
                )
            case Singleton(base, value):
                self.check(base, TYPE)
                self.check(value, None)
                self._require_known(value, "object")
                return TYPE
            case Listing() | Graph():
                for part in term.parts:
                    self.check(part, None)
                return ListType(BOTTOM) if isinstance(term, Listing) else BOTTOM
        for part in term.parts:
            self.check(part, TYPE)
        return TYPE

    def _type_of_name(self, name: Name) -> Term:
        if name == BOTTOM or name.text in self.signature.abbreviations:
            return TYPE
        types = self.signature.names.get(name.text)
        return BOTTOM if not types else IND if IND in types else types[0]

    def _require_known(self, term: Term, role: Role, needed: Term | None = None) -> None:
        if isinstance(term, Name) and term.text not in self.signature.names:
            if term == BOTTOM or term.text in self.signature.abbreviations:
                return
            if role == "type" and term.text in self.signature.arities:
                message = f"the predicate {quoted(term)} has no arguments"
                raise IllTyped(TypingError(message, f"give it some, as in {term}(x)"), term)
            if self.signature.closed:
                raise IllTyped(unknown(term.text, role, self.signature, needed), term)

    def _ptype(self, term: PType) -> Term:
        name, count = term.predicate, len(term.arguments)
        arity = self.signature.arities.get(name)
        if arity is None and term.condition is None:
            if TYPE in self.signature.names.get(name, ()):
                hint = f"for a predicate write s : {name}(a), not a : {name}"
                raise IllTyped(
                    TypingError(f"{quoted(name)} is a basic type here, not a predicate", hint)
                )
            if name in self.signature.names:
                kind = self._type_of_name(Name(name))
                for argument in term.arguments:
                    kind = self._result(kind, argument)
                return kind
            if self.signature.closed:
                raise IllTyped(unknown(name, "predicate", self.signature))
        places = arity or (None,) * self._counts.setdefault(name, count)
        if len(places) != count:
            form = ", ".join(str(place or "...") for place in places)
            message = f"{quoted(name)} takes {len(places)} argument{'s' * (len(places) > 1)}"
            raise IllTyped(TypingError(f"{message}, not {count}", f"its arity is {name}({form})"))
        for position, (argument, expected) in enumerate(zip(term.arguments, places, strict=True)):
            actual = self.check(argument, expected, loosely=self.signature.overlapping)
            if arity is None and actual != BOTTOM:
                self.sorts.add((name, position, _sort(actual)))
            self._require_known(argument, "object")
        return TYPE if arity or term.condition else BOTTOM

    def _result(self, function: Term, argument: Term) -> Term:
        arrow = next((part for part in conjuncts(function) if isinstance(part, Arrow)), None)
        if arrow is None:
            if function != BOTTOM:
                message = f"something of type {quoted(function)} is applied to an argument"
                raise IllTyped(TypingError(message, "only a function takes arguments"))
            self.check(argument, None)
            return BOTTOM
        self.check(argument, arrow.domain, loosely=self.signature.overlapping)
        return normalise(instantiate(arrow.codomain, argument))

    def _field_type(self, record: Term, kind: Term, labels: Labels) -> Term:
        if not labels or kind == BOTTOM:
            return kind
        found: list[Term] = []
        for part in conjuncts(normalise(kind)):
            if isinstance(part, Join):
                found.append(Join(*(self._field_type(record, side, labels) for side in part.parts)))
            elif isinstance(part, RecordType) and (field := field_at(part.fields, labels)):
                inner = project(record, labels[: len(labels) - len(field[1])])
                try:
                    found.append(self._field_type(inner, instantiate(field[0], record), field[1]))
                except IllTyped:
                    continue  # another side of the meet may have the rest of the path
        if not found:
            message = f"something of type {quoted(kind)} has no field {quoted('.'.join(labels))}"
            raise IllTyped(TypingError(message, "a path may use only the labels in the type"))
        return found[0] if len(found) == 1 else merged(*found[:2])

    def _fits(self, term: Term, actual: Term, expected: Term, loosely: bool = False) -> bool:
        if isinstance(term, Name):
            self._require_known(term, "type" if expected in (TYPE, RECTYPE) else "object", expected)
        if actual == expected or (actual == RECTYPE and expected == TYPE):
            return True
        match term, expected:
            case Record(values), RecordType(fields):
                for label, kind in fields:
                    if field_at(values, segments(label)) is None:
                        return False
                    self.check(project(term, segments(label)), normalise(instantiate(kind, term)))
                return True
            case Record(), Name():
                return False
            case Listing(items), ListType(element):
                return all(self.check(item, element) for item in items)
            case _, Singleton(base, value) if normalise(term) == value:
                return self._fits(term, actual, base)
            case Name(text), _ if types := self.signature.names.get(text):
                return subtype(types, expected)
        actual = normalise(actual)
        if loosely and _of_plain_objects(actual) and _of_plain_objects(expected):
            return True  # whether such types overlap is up to the model
        return subtype(actual, expected)


def _of_plain_objects(kind: Term) -> bool:
    if isinstance(kind, Name):
        return kind not in (TYPE, RECTYPE)
    if isinstance(kind, Singleton):
        return _of_plain_objects(kind.type)
    return not isinstance(kind, RecordType | Arrow | ListType) and (
        isinstance(kind, PType) or any(map(_of_plain_objects, kind.parts))
    )


def _sort(kind: Term) -> str:
    while isinstance(kind, Singleton):
        kind = kind.type
    if _of_plain_objects(kind):
        return "an object"
    sorts = {RecordType: "a record", Arrow: "a function", ListType: "a list", Name: "a type"}
    return sorts.get(type(kind)) or _sort(kind.parts[0] if kind.parts else IND)


def _mismatch(term: Term, actual: Term, expected: Term) -> TypingError:
    subject = "this term" if term.reach else quoted(term)
    if isinstance(actual, RecordType) and isinstance(expected, RecordType):
        for label, _ in expected.fields:
            if field_at(actual.fields, segments(label)) is None:
                return TypingError(
                    f"the field {quoted(label)} is missing from {subject}",
                    f"something of type {quoted(expected)} is needed here",
                )
    # The type of a record or list would show ⊥ for each constant that is not declared.
    what = _sort(actual) if isinstance(term, Record | Listing) else f"of type {quoted(actual)}"
    if expected == TYPE:
        return TypingError(
            f"{subject} is {what}, so it is not itself a type",
            "put a type here, such as Ind, smile(kim) or [x : Ind]",
        )
    return TypingError(
        f"{subject} is {what}, where {quoted(expected)} is needed",
        f"put something of type {quoted(expected)} here",
    )
