"""The vocabulary of a model: gathered from its judgements, and then used to check them."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from exact.errors import ExactError, ModelError, Place, TypingError, UnknownNameError, quoted
from exact.probability.judgements import Key
from exact.probability.models.constraints import Constraints
from exact.probability.models.names import Definitions, defined, spelt_like, twin_key
from exact.probability.models.rules import (
    SOMEONE,
    changed_rule,
    is_atomic,
    require_atomic,
    sides_of,
    situations_in,
    with_atomic_keys,
    words_in,
)
from exact.probability.models.statements import Conditions, Contents, Group, Row, Rule
from exact.ttr.checking import Checker
from exact.ttr.notation.declarations import PAPER
from exact.ttr.properties import spelt_out
from exact.ttr.signature import Signature
from exact.ttr.terms import (
    BOTTOM,
    IND,
    PPTY,
    TYPE,
    Apply,
    Lambda,
    Literal,
    Meet,
    Name,
    Path,
    PType,
    Term,
)
from exact.ttr.traversal import constants, replaced, subterms

SITUATION = Name("situation")  # the type that a signature gives to one with no judgement


def _own_paths_only(name: str, term: Term) -> set[str]:
    """A record may name its parts by their paths, as in s = [x = s.x], but not hold itself."""
    parts = list(subterms(term))
    paths = sum(isinstance(part, Path) and part.record == Name(name) for part in parts)
    return {name} if parts.count(Name(name)) == paths else set()


def _located(error: ExactError, place: Place | None) -> ExactError:
    """Point at the name that the message quotes, if the line has it."""
    if place and (name := re.search("'(.+?)'", error.message)):
        found = re.search(rf"(?<!\w){re.escape(name[1])}(?!\w)", place.text)
        return error.at(place.moved(found.start()) if found else place)
    return error.at(place)


def _is_flat(key: Key) -> bool:
    """Whether a judgement is made of names alone."""
    for part in key[1].parts:
        if type(part) is not Name:
            return False
    return type(key[0]) is Name


class Vocabulary:
    """`rows`, `groups` and `rules` are those of the contents, in normal form and well typed."""

    def __init__(self, contents: Contents, errors: list[ExactError]) -> None:
        self._errors = errors
        self.declared = contents.declared
        self.signature = contents.declared.copy()
        self.definitions = self._definitions(contents)
        self.rows, self.groups = contents.rows, contents.groups
        self.rules, self.meets = contents.rules, list(contents.meets)
        self._split_meets()
        self._each_key(lambda key: require_atomic(self._defined(key)), self._needs_no_defining)
        self._each_rule(lambda rule: with_atomic_keys(changed_rule(rule, self._spelt_out)))
        self._gather(contents.situations)
        self.signature.closed = True
        self._each_key(self._checked, self.is_plainly_typed)
        self._each_rule(lambda rule: changed_rule(rule, self._normal))
        self.meets = list(dict.fromkeys(self._well_typed(self.meets)))
        self.exceptions = set(self._well_typed(contents.exceptions))
        self.constraints = Constraints()
        for name, (_, place) in contents.definitions.items():
            try:
                self.definitions[name] = self._normal(self.definitions.get(name, BOTTOM))
            except ExactError as error:
                errors.append(_located(error, place))

    @cached_property
    def inner_names(self) -> set[str]:
        """Names that are known only as parts of the listed judgements."""
        nested = (row.key for row in self.rows if not _is_flat(row.key))
        return {name for key in nested for term in key for name in constants(term)}

    @cached_property
    def _numbers(self) -> set[Term]:
        return {row.key[0] for row in self.rows if isinstance(row.key[0], Literal)}

    def knowing(self, keys: list[Key]) -> Vocabulary | None:
        """A copy that has some more judgements; None if they would change what its words mean."""
        made = copy.copy(self)
        if keys:
            made.signature = self.signature.copy()
        names = made.signature.names
        for subject, kind in keys:
            if not self.is_plainly_typed((subject, kind)) or not isinstance(subject, Name):
                return None
            known = [own for own in names.get(subject.text, ()) if own != SITUATION]
            is_type = not isinstance(kind, Name) or names.get(kind.text, [IND])[0] == TYPE
            if not is_type or BOTTOM in known:
                return None
            names[subject.text] = [*known, kind]
        return made

    def is_number(self, numeral: Literal, signature: Signature) -> bool:
        """Whether a numeral stands for itself here, rather than being a name."""
        is_name = str(numeral) in signature.names or not self._numbers
        return numeral in self._numbers or not is_name

    def _definitions(self, contents: Contents) -> Definitions:
        given = contents.definitions
        uses = {
            name: (constants(term) & given.keys()) - _own_paths_only(name, term)
            for name, (term, _) in given.items()
        }
        done: Definitions = {}
        try:
            for name in TopologicalSorter(uses).static_order():
                done[name] = defined(given[name][0], done)
        except CycleError as error:
            names = error.args[1]
            message = f"the definitions go round in a circle: {', '.join(names)}"
            self._errors.append(ModelError(message, "spell one of them out", given[names[0]][1]))
        return {name: done[name] for name in given if name in done}

    def _each_key(self, change: Callable[[Key], Key], is_settled: Callable[[Key], bool]) -> None:
        """Rows that share a key or their conditions still do so afterwards."""
        keys: dict[int, Key] = {}
        cases: dict[int, Conditions] = {id(()): ()}

        def changed(key: Key) -> Key:
            return keys.get(id(key)) or keys.setdefault(
                id(key), key if is_settled(key) else change(key)
            )

        rows, groups = [], []
        items: list[Row | Group] = [*self.rows, *self.groups]
        for item in items:
            try:
                if isinstance(item, Group):
                    groups.append(Group(tuple(map(changed, item.keys)), item.place))
                    continue
                old, given, value, place = item
                if not given and is_settled(old):
                    rows.append(item)
                    continue
                key = keys.get(id(old)) or changed(old)
                if (case := cases.get(id(given))) is None:
                    is_same = all(changed(parent) is parent for parent, _ in given)
                    case = given if is_same else tuple([(changed(k), holds) for k, holds in given])
                    cases[id(given)] = case
                rows.append(item if key is old and case is given else Row(key, case, value, place))
            except ExactError as error:
                self._errors.append(_located(error, item.place))
        self.rows, self.groups = rows, groups

    def _each_rule(self, change: Callable[[Rule], Rule]) -> None:
        rules = []
        for rule in self.rules:
            try:
                rules.append(change(rule))
            except ExactError as error:
                self._errors.append(_located(error, rule.place))
        self.rules = rules

    def _needs_no_defining(self, key: Key) -> bool:
        return not self.definitions and _is_flat(key) and (key[1] is IND or is_atomic(key[1]))

    def _defined(self, key: Key) -> Key:
        if self.definitions or not _is_flat(key):
            return defined(key[0], self.definitions), defined(key[1], self.definitions)
        return key

    def _spelt_out(self, term: Term, expected: Term | None, domains: Sequence[Term]) -> Term:
        return defined(term, self.definitions)

    def _well_typed(self, keys: Iterable[Key]) -> Iterator[Key]:
        for key in keys:
            with suppress(ExactError):  # the fault is reported at the key's row
                yield self._checked(self._defined(key))

    def _split_meets(self) -> None:
        """A certain `a : A ∧ B` is a row for each side, even if a name stands for the meet."""
        if not any(type(row.key[1]) is Meet for row in self.rows) and not self.definitions:
            return
        rows = []
        for row in self.rows:
            with suppress(ExactError):  # the fault is reported with those of the other keys
                if type((key := self._defined(row.key))[1]) is Meet:
                    self.meets.append(key)
                    row = row._replace(key=key)
            rows += sides_of(row)
        self.rows = rows

    def _gather(self, situations: dict[str, Place | None]) -> None:
        names, arities = self.signature.names, self.signature.arities
        first_use: dict[str, Place | None] = {}
        mentioned: dict[str, list[tuple[Term, ...]]] = {}
        listed: dict[str, list[Term]] = {}
        firsts = {id(row.key): row for row in self.rows[::-1]}
        uses = [(row.key, row.place) for row in self.rows if firsts[id(row.key)] is row]
        individuals: set[Term] = set()
        for (subject, kind), place in [*uses, *words_in(self.rules)]:
            if type(subject) is Name:
                listed.setdefault(subject.text, []).append(kind)
            if type(kind) is Name:
                first_use.setdefault(kind.text, place)
                if kind.text == "Ind":
                    individuals.add(subject)
                else:
                    names.setdefault(kind.text, [TYPE])
            elif type(kind) is PType and kind.predicate not in arities:
                if kind.predicate not in mentioned:
                    first_use.setdefault(kind.predicate, place)
                    mentioned[kind.predicate] = []
                mentioned[kind.predicate].append(kind.arguments)
        names.update(
            listed | {name: names[name] + listed[name] for name in names if name in listed}
        )
        names.update({name: [BOTTOM] for name in self.definitions})
        for name, place in situations.items():
            if TYPE in names.setdefault(name, [SITUATION]):
                message = f"{quoted(name)} is a type here, so it cannot be a situation"
                self._errors.append(_located(ModelError(message, "rename one of the two"), place))
        for name in situations_in(self.rules):
            names.setdefault(name, [SITUATION])
        self._individuals = {one for one in individuals if type(one) is Name}
        self._infer_arities(mentioned, individuals | {SOMEONE})
        self._individual_places = {
            name: len(arity) for name, arity in arities.items() if {*arity} == {IND}
        }
        self._refuse_case_twins(first_use)

    def _infer_arities(
        self, mentioned: dict[str, list[tuple[Term, ...]]], individuals: set[Term]
    ) -> None:
        names, arities = self.signature.names, self.signature.arities
        paper = PAPER.arities
        columns = {
            name: [{own[at] for own in uses if at < len(own)} for at in range(len(uses[0]))]
            for name, uses in mentioned.items()
        }
        for name, seen in columns.items():
            arities[name] = tuple(IND if column <= individuals else None for column in seen)
        for name, seen in columns.items():
            for position, column in enumerate(seen):
                if arities[name][position] is None and all(map(self._is_property, column)):
                    arities[name] = (
                        *arities[name][:position],
                        PPTY,
                        *arities[name][position + 1 :],
                    )
                    # The paper's own nouns and adjectives need no judgement of their own here.
                    for inner in {word for value in column for word in constants(value)}:
                        if inner in paper and inner not in names:
                            arities.setdefault(inner, paper[inner])

    def _is_property(self, value: Term) -> bool:
        if isinstance(value, Lambda):
            return value.domain in (IND, PPTY.domain)
        if isinstance(value, Name) and value.text in self.signature.names:
            return False
        name, count = (value.text, 0) if isinstance(value, Name) else (None, 0)
        if isinstance(value, PType):
            name, count = value.predicate, len(value.arguments)
        arity = self.signature.arities.get(name or "") or PAPER.arities.get(name or "")
        return arity is not None and len(arity) == count + 1

    def _refuse_case_twins(self, first_use: dict[str, Place | None]) -> None:
        declared = [*self.declared.arities, *self.declared.names]

        def caseless(name: str) -> tuple[object, ...]:
            return name in self.signature.arities, *twin_key(name)

        seen = {caseless(name): name for name in declared}
        for name, place in first_use.items():
            twin = seen.setdefault(caseless(name), name)
            if twin != name and name not in declared and len(name) > 1:
                message = f"{quoted(name)} differs from {quoted(twin)} only in letter case"
                hint = "spell them alike; or, if they are two things, declare both"
                self._errors.append(_located(ModelError(message, hint), place))

    def _checked(self, key: Key) -> Key:
        subject, kind = key
        if self.is_plainly_typed(key):
            return key
        made = self._normal(subject), self._normal(kind, TYPE)
        if any(isinstance(part, Apply) for part in subterms(made[0])):
            raise TypingError(f"{quoted(subject)} has no value", "apply it within its domain")
        return made

    def is_plainly_typed(self, key: Key) -> bool:
        """Whether a name is judged to be of a known basic type, or of a ptype of individuals."""
        subject, kind = key
        if type(subject) is not Name:
            return False
        if type(kind) is not PType:
            return type(kind) is Name and (kind.text == "Ind" or kind.text in self.signature.names)
        places = self._individual_places.get(kind.predicate)
        return places == len(kind.parts) and self._individuals.issuperset(kind.parts)

    def _normal(
        self, term: Term, expected: Term | None = None, domains: Sequence[Term] = ()
    ) -> Term:
        signature = self.signature
        try:
            return Checker(signature, domains).require(spelt_out(term, signature), expected)
        except UnknownNameError:
            if all(map(str.isascii, [*constants(term), *signature.names, *signature.arities])):
                raise
            respelt = spelt_out(self._respelt(term), signature)
            return Checker(signature, domains).require(respelt, expected)

    def _respelt(self, term: Term) -> Term:
        known = {*self.signature.names, *self.signature.arities}

        def usual(name: str) -> str:
            found = [] if name in known else spelt_like(name, known)
            return found[0] if len(found) == 1 else name

        def spell(part: Term, depth: int) -> Term | None:
            if isinstance(part, PType):
                arguments = tuple(map(self._respelt, part.arguments))
                return PType(usual(part.predicate), arguments, part.condition)
            return Name(usual(part.text)) if isinstance(part, Name) else None

        return replaced(term, spell)
