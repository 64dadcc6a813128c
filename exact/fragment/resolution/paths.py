"""Which antecedents are within a pronoun's reach, and the paths that lead to them.

A field of a record type can depend on the fields before it, however deep they lie. Nothing leads
into a negation, a join or a quantifier's properties, so what stands there is out of reach.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from exact.errors import quoted
from exact.fragment.resolution import marks
from exact.fragment.resolution.mentions import Mention
from exact.ttr.counting import holds
from exact.ttr.notation.declarations import PAPER
from exact.ttr.reduction import normalise
from exact.ttr.terms import (
    PPTY,
    REC,
    Apply,
    Arrow,
    Join,
    Lambda,
    Name,
    Path,
    PType,
    RecordType,
    Term,
    Variable,
    negation,
)
from exact.ttr.traversal import instantiate, rebuilt, shifted


class Reach(NamedTuple):
    """How an antecedent is reached."""

    quantifier: PType | None = None  # it is all those whom this counts
    donkey: PType | None = None  # it lies in the first property of this, and we in the second


def counts(quantifier: PType, both: Fraction | int, total: Fraction | int) -> bool:
    """Whether its condition holds of these counts, at a threshold of 1/2."""
    assert quantifier.condition is not None
    return holds(
        quantifier.condition,
        lambda part: part.both * both + (part.total + part.threshold / 2) * total + part.constant,
    )


def _may_count_none(quantifier: PType) -> bool:
    """True of "no", "few" and "not every", which may leave nobody for "they" to be."""
    return counts(quantifier, 0, 2)


class Survey:
    """What each pronoun of a term can reach, and what hides the rest."""

    def __init__(self, term: Term) -> None:
        self.reach: dict[Term, dict[Term, Reach]] = {}
        self.barriers: dict[Term, str] = {}
        self.constants: dict[Term, Term] = {}
        self._distributed: list[Term] = []  # what is said anew of each of several
        self._offered(term, {})

    def _offered(self, term: Term, visible: Mapping[Term, Reach]) -> dict[Term, Reach]:
        """The antecedents that a term offers to what follows it."""
        before = len(self._distributed)
        match term:
            case PType(marks.LET | marks.LOCAL as mark, (name, value, body)):
                if isinstance(value, Name):
                    self.constants[name] = value
                found = self._offered(body, {**visible, name: Reach()})
                return {name: Reach(), **found} if mark == marks.LET else found
            case PType(marks.PRONOUN, (name, Lambda(_, _, body))):
                earlier = self.reach.get(name, visible)
                self.reach[name] = {key: visible[key] for key in earlier if key in visible}
                return self._offered(body, visible)
            case PType(_, (Lambda(_, _, first), Lambda(_, _, second) as scope)) if term.condition:
                host = marks.bound_by(scope)
                found = self._offered(first, visible)
                donkeys = {name: how._replace(donkey=term) for name, how in found.items() if host}
                del self._distributed[before:]
                said = self._offered(second, {**visible, **donkeys})
                self._distributed[before:] = [*self._distributed[before:], *said] if host else []
                found.update(said)
                self._hide(found, f"the scope of {quoted(term.predicate.replace('_', ' '))}")
                return {host: Reach(term)} if host and not _may_count_none(term) else {}
            case RecordType():
                found, times = {}, Counter[Term]()
                for part in term.parts:
                    before = len(self._distributed)
                    new = self._offered(part, {**visible, **found} if found else visible)
                    found.update(new)
                    times.update({*new, *self._distributed[before:]})
                self._hide([n for n in found if times[n] > 1], "each part of a conjunction anew")
                return {name: how for name, how in found.items() if times[name] == 1}
        kinds = {Arrow: "a negation or conditional", Join: "a disjunction"}
        for part in term.parts:
            inner = part.body if isinstance(part, Lambda) else part
            self._hide(self._offered(inner, visible), kinds.get(type(term), "an embedded clause"))
        del self._distributed[before:]
        return {}

    def _hide(self, names: Sequence[Term] | Mapping[Term, Reach], barrier: str) -> None:
        self.barriers.update(dict.fromkeys(names, barrier))


def _restricted(restrictor: Term, scope: Term, strength: str = "weak") -> Term:
    """λr . [restr : R(r), e : S(r)], in which S can depend on a witness of R.

    The strong reading asks S of every such witness: λr . [e : ¬[restr : R(r), e : ¬S(r)]].
    """
    is_strong = strength == "strong"
    depth = 2 + is_strong
    first, second = (Apply(shifted(one, depth), Variable(depth - 1)) for one in (restrictor, scope))
    body = RecordType((("restr", first), ("e", negation(second) if is_strong else second)))
    if is_strong:
        body = RecordType((("e", negation(body)),))
    return normalise(Lambda("r", PPTY.domain, body))


def _of_every(noun: Term, property_: Term) -> Term:
    every = PType("every", (noun, property_), PAPER.quantifiers["every"])
    return RecordType((("e", shifted(every, 1)),))


class HiddenError(Exception):
    """An antecedent turns out to lie in what is said of each of several."""

    def __init__(self, antecedent: Mention) -> None:
        self.antecedent = antecedent


def _whole(name: Name) -> Name:
    """The variable for the record type in which a plural indefinite introduced this one."""
    return Name(f"{name.text} whole")


class Writer:
    """Puts its antecedent for each pronoun: a name, a path, or every one of some set.

    After "some poets hum", "they" is the x of every witness of that type. A donkey pronoun is not
    so `maximal`, since its quantifier has a strong and a weak reading.
    """

    def __init__(
        self,
        chosen: Mapping[Mention, Mention],
        strengths: Mapping[Term, str],
        names: Mapping[Term, Term],
        maximal: Collection[Mention],
        plurals: Collection[Term],
    ) -> None:
        self._chosen = {anaphor.variable: antecedent for anaphor, antecedent in chosen.items()}
        self._wanted = {
            one.variable for first in chosen.values() for one in first.members or [first]
        }
        self._strengths, self._names, self._plurals = strengths, names, plurals
        self._maximal = {anaphor.variable for anaphor in maximal}

    def resolved(
        self, term: Term, values: marks.Values, depth: int
    ) -> tuple[Term, dict[Term, Term]]:
        """The term, and the antecedents that it offers, under one more binder for its witness."""
        match term:
            case Name():
                return marks.unmarked(term, values, depth), {}
            case PType(marks.LET | marks.LOCAL as mark, (name, value, body)):
                value = marks.unmarked(value, values, depth)
                body, found = self.resolved(body, {**values, name: (value, depth)}, depth)
                if mark == marks.LET and name in self._wanted:
                    found = {name: shifted(value, 1), **found}
                return PType(mark, (name, value, body)), found
            case PType(marks.PRONOUN, (Name() as name, property_)):
                antecedent = self._chosen[name]
                said = self._said_of(antecedent, property_, name in self._maximal, values, depth)
                said, found = self.resolved(normalise(said), values, depth)
                is_group = antecedent.members and antecedent.variable not in values
                return said, {} if is_group else found
            case PType(marks.EACH, (whole,)):
                whole, found = self.resolved(whole, values, depth)
                return whole, found | {_whole(one): REC for one in self._wanted if one in found}
            case PType(_, (restrictor, scope)) if term.condition and marks.bound_by(scope):
                return self._quantified(term, restrictor, scope, values, depth)
            case RecordType(fields):
                return self._record_type(fields, dict(values), depth + 1)
        parts = [
            self.resolved(part, values, depth + (position >= term.first_bound))[0]
            for position, part in enumerate(term.parts)
        ]
        return rebuilt(term, parts), {}

    def _record_type(
        self, fields: Sequence[tuple[str, Term]], values: dict[Term, tuple[Term, int]], depth: int
    ) -> tuple[Term, dict[Term, Term]]:
        made, found, times = [], {}, Counter[Term]()
        for label, field in fields:
            field, new = self.resolved(field, values, depth)
            made.append((label, field))
            times.update(new.keys())
            for name, value in new.items():
                found[name] = instantiate(value, Path(Variable(0), (label,)))
                values[name] = found[name], depth
        whole = RecordType(tuple(made))
        found = {name: found[name] for name in found if times[name] == 1}
        if self._maximal and any(marks.introduced(part) in self._plurals for part in whole.parts):
            found |= {_whole(one): shifted(whole, 1) for one in self._wanted if one in found}
        return whole, found

    def _quantified(
        self, term: PType, restrictor: Term, scope: Term, values: marks.Values, depth: int
    ) -> tuple[Term, dict[Term, Term]]:
        host = marks.bound_by(scope)
        assert isinstance(host, Name)
        if host in self._strengths:
            scope = _restricted(restrictor, scope, self._strengths[host])
            scope = normalise(marks.naming(host, scope))
        parts = [self.resolved(part, values, depth)[0] for part in (restrictor, scope)]
        counted = shifted(_restricted(parts[0], parts[1]), 1) if host in self._wanted else None
        return rebuilt(term, parts), {host: counted} if counted else {}

    def _said_of(
        self, antecedent: Mention, property_: Term, maximal: bool, values: marks.Values, depth: int
    ) -> Term:
        name = antecedent.variable
        if antecedent.is_whole_noun:
            return _of_every(antecedent.phrase.meaning, property_)
        if name in self._names:
            return marks.applied(property_, self._names[name])
        if name not in values and name in self._chosen:
            return self._said_of(self._chosen[name], property_, maximal, values, depth)
        if name not in values:
            if not antecedent.members:
                raise HiddenError(antecedent)
            each = (
                self._said_of(one, property_, maximal, values, depth) for one in antecedent.members
            )
            return RecordType(tuple((f"e{n}", shifted(one, 1)) for n, one in enumerate(each, 1)))
        if maximal and _whole(name) in values:
            if (whole := marks.value_of(_whole(name), values, depth)) != REC:
                self._chosen[_whole(name)] = antecedent
                said = PType(marks.PRONOUN, (_whole(name), property_))
                fields = ("cond", PType(marks.EACH, (whole,))), ("e", negation(said))
                failure = RecordType(tuple((label, shifted(one, 2)) for label, one in fields))
                return RecordType((("e", negation(failure)),))
        value = marks.value_of(name, values, depth)
        if isinstance(value, Lambda):
            return _of_every(value, property_)
        return marks.applied(property_, value)
