"""Pronouns: which antecedents are within reach, and the paths that lead to them.

A field of a record type can depend on the fields before it, however deep they lie. Nothing leads
into a negation, a join or a quantifier's properties, so what stands there is out of reach.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from exact.budget import Meter
from exact.errors import quoted
from exact.fragment.features import NONE, Features, common
from exact.fragment.resolution import marks
from exact.fragment.resolution.mentions import Mention, Mentions
from exact.fragment.resolution.scope import Scoping
from exact.ttr.counting import Condition, comparisons, holds
from exact.ttr.notation.declarations import PAPER
from exact.ttr.reduction import normalise
from exact.ttr.terms import (
    PPTY,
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

_CO_ARGUMENT = "which is another argument of the same word (that takes a reflexive)"
_NUMBERS = frozenset({"singular", "plural"})


class Reach(NamedTuple):
    """How an antecedent is reached."""

    quantifier: PType | None = None  # it is all those whom this counts
    donkey: PType | None = None  # it lies in the first property of this, and we in the second


class Refusal(NamedTuple):
    anaphor: Mention
    message: str
    hint: str


def _counts(quantifier: PType, both: Fraction | int, total: Fraction | int) -> bool:
    assert quantifier.condition is not None
    return holds(
        quantifier.condition,
        lambda part: part.both * both + (part.total + part.threshold / 2) * total + part.constant,
    )


def _may_count_some(quantifier: PType) -> bool:
    """False of "no" and "neither", which leave nobody for "they" to be."""
    assert quantifier.condition is not None
    bounds = {abs(part.constant) for part in comparisons(quantifier.condition)}
    sizes = {bound + more for bound in bounds for more in (0, 1)} - {0}
    return any(_counts(quantifier, n, total) for n in sizes for total in (n, n + 1, 100 * n))


def _is_proportional(condition: Condition | None) -> bool:
    return condition is not None and any(c.total or c.threshold for c in comparisons(condition))


class _Survey:
    """What each pronoun of a term can reach, and what hides the rest."""

    def __init__(self, term: Term) -> None:
        self.reach: dict[Term, dict[Term, Reach]] = {}
        self.barriers: dict[Term, str] = {}
        self.constants: dict[Term, Term] = {}
        self._offered(term, {})

    def _offered(self, term: Term, visible: Mapping[Term, Reach]) -> dict[Term, Reach]:
        """The antecedents that a term offers to what follows it."""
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
                found.update(self._offered(second, {**visible, **donkeys}))
                self._hide(found, f"the scope of {quoted(term.predicate.replace('_', ' '))}")
                return {host: Reach(term)} if host and _may_count_some(term) else {}
            case RecordType():
                found, times = {}, Counter[Term]()
                for part in term.parts:
                    new = self._offered(part, {**visible, **found} if found else visible)
                    found.update(new)
                    times.update(new.keys())
                self._hide([n for n in found if times[n] > 1], "each part of a conjunction anew")
                return {name: how for name, how in found.items() if times[name] == 1}
        kinds = {Arrow: "a negation or conditional", Join: "a disjunction"}
        for part in term.parts:
            inner = part.body if isinstance(part, Lambda) else part
            self._hide(self._offered(inner, visible), kinds.get(type(term), "an embedded clause"))
        return {}

    def _hide(self, names: Sequence[Term] | Mapping[Term, Reach], barrier: str) -> None:
        self.barriers.update(dict.fromkeys(names, barrier))


class Resolver:
    """The ways to resolve the anaphors of one scoping. If there is none, `refusal` says why."""

    def __init__(
        self, scoping: Scoping, mentions: Mentions, anaphors: Sequence[Mention], meter: Meter
    ) -> None:
        meter.spend(scoping.term.size)
        self._scoping, self._mentions, self._meter = scoping, mentions, meter
        self._survey = _Survey(scoping.term)
        self._anaphors = [one for one in anaphors if one.variable in self._survey.reach]
        self._names: dict[Term, Mention] = {}
        for mention in mentions.listed:
            if "proper" in mention.features:
                self._names.setdefault(mention.phrase.term, mention)
        self.refusal: Refusal | None = None

    def resolutions(self) -> Iterator[tuple[Term, tuple[str, ...]]]:
        """Each term without pronouns, with notes such as "it = goat"."""
        options = []
        for anaphor in self._anaphors:
            options.append(self._options(anaphor))
            if not options[-1]:
                return
        for chosen in self._assignments(options, {}, {}):
            notes = [
                f"{anaphor.phrase.words.lower()} = {self._referent(anaphor, chosen).noun}"
                for anaphor in chosen
                if "pronoun" in anaphor.features
            ]
            hosts = self._donkey_strengths(chosen)
            for strengths in itertools.product(*hosts.values()):
                self._meter.spend(4 * self._scoping.term.size)
                writer = _Writer(chosen, dict(zip(hosts, strengths)), self._name_values())
                named = [one for one, both in zip(strengths, hosts.values()) if len(both) > 1]
                yield writer.resolved(self._scoping.term, {}, 0)[0], (*notes, *named)

    def _name_values(self) -> dict[Term, Term]:
        proper = {one.variable for one in self._mentions.listed if "proper" in one.features}
        return {name: value for name, value in self._survey.constants.items() if name in proper}

    def _options(self, anaphor: Mention) -> list[Mention]:
        candidates = self._mentions.antecedents(anaphor)
        self._meter.spend(len(candidates))
        if "pronoun" in anaphor.features:  # a name is one antecedent, however often it is said
            candidates = [one for one in candidates if self._referent(one, {}) is one]
        obstacles = {one: self._obstacle(anaphor, one) for one in candidates}
        found = [one for one in candidates if obstacles[one] is None]
        if not found:
            said = quoted(anaphor.phrase.words)
            reasons = sorted(filter(None, obstacles.values()), key=lambda reason: reason[0])
            message = f"{said} has nothing before it to stand for"
            if reasons:
                best = [reason for rank, reason in reasons[:2] if rank == reasons[0][0]]
                message = f"{said} cannot stand for " + "; nor for ".join(best)
            hint = "introduce its antecedent with a name, 'a' or 'some', outside any negation"
            self.refusal = Refusal(anaphor, message, hint)
        return found

    def _obstacle(self, anaphor: Mention, antecedent: Mention) -> tuple[int, str] | None:
        """Why not this antecedent. The reason that says most has the lowest number."""
        said, number = quoted(antecedent.phrase.words), anaphor.features & _NUMBERS
        how = self._reach(anaphor, antecedent)
        if antecedent.gender and not common(anaphor.gender, antecedent.gender):
            return 2, f"{said}, which is {' or '.join(sorted(antecedent.gender))}"
        is_set = how is not None and how.quantifier is not None
        if not common(number, antecedent.features & _NUMBERS):
            if not (is_set and "plural" in number):
                return 2, f"{said}, which is {' '.join(_NUMBERS - number)}"
        if "pronoun" in anaphor.features and antecedent in anaphor.rivals:
            return 1, f"{said}, {_CO_ARGUMENT}"
        for phrase, negative, clause_end in self._scoping.raised:
            if phrase.start <= antecedent.position < phrase.end and anaphor.position >= clause_end:
                if not antecedent.features & {"proper", "definite"}:
                    return 0, f"{said}, which stands after {quoted(negative)}"
        if how is None and not self._is_group(anaphor, antecedent):
            barrier = self._survey.barriers.get(antecedent.variable, "a narrower scope")
            return 0, f"{said}, which is inside {barrier}, where no path leads"
        if how and how.quantifier and "singular" in number and _counts(how.quantifier, 0, 0):
            return 1, f"{said}, which picks out no one individual"
        return None

    def _reach(self, anaphor: Mention, antecedent: Mention) -> Reach | None:
        if "proper" in antecedent.features and antecedent.variable in self._survey.constants:
            return Reach()
        if antecedent in self._anaphors and "singular" in antecedent.features:
            return Reach()  # a reflexive reaches whatever its subject does
        return self._survey.reach[anaphor.variable].get(antecedent.variable)

    def _is_group(self, anaphor: Mention, antecedent: Mention) -> bool:
        """Whether "they" can be each member of "Kim and a poet"."""
        members = antecedent.members if "conjoined" in antecedent.features else []
        return bool(members) and all(self._reach(anaphor, member) for member in members)

    def _referent(self, mention: Mention, chosen: Mapping[Mention, Mention]) -> Mention:
        while mention in chosen:
            mention = chosen[mention]
        return self._names[mention.phrase.term] if "proper" in mention.features else mention

    def _assignments(
        self,
        options: list[list[Mention]],
        chosen: dict[Mention, Mention],
        genders: dict[Mention, Features],
    ) -> Iterator[dict[Mention, Mention]]:
        """A pronoun is not another argument of its verb, and nobody is both "she" and "it"."""
        if len(chosen) == len(options):
            yield chosen
            return
        anaphor = self._anaphors[len(chosen)]
        rivals = [] if "reflexive" in anaphor.features else anaphor.rivals
        taken = {self._referent(rival, chosen) for rival in rivals}
        for antecedent in options[len(chosen)]:
            self._meter.spend(5)
            referent = self._referent(antecedent, chosen)
            gender = genders.get(referent, NONE)
            said = (
                f"{quoted(anaphor.phrase.words)} cannot stand for {quoted(referent.phrase.words)}"
            )
            if referent in taken:
                refusal = Refusal(anaphor, f"{said}, {_CO_ARGUMENT}", "use a reflexive for that")
            elif gender and not common(gender, anaphor.gender):
                message = f"{said}, for which a pronoun of another gender stands"
                refusal = Refusal(anaphor, message, "use one gender for it")
            else:
                narrowed = {**genders, referent: common(gender, anaphor.gender)}
                yield from self._assignments(options, {**chosen, anaphor: antecedent}, narrowed)
                continue
            self.refusal = self.refusal or refusal

    def _donkey_strengths(self, chosen: Mapping[Mention, Mention]) -> dict[Term, tuple[str, ...]]:
        """For each quantifier whose first property must be reached, the readings to give."""
        found: dict[Term, tuple[str, ...]] = {}
        for anaphor, antecedent in chosen.items():
            for one in [antecedent] if self._reach(anaphor, antecedent) else antecedent.members:
                how = self._reach(anaphor, one)
                if how and how.donkey and (host := marks.bound_by(how.donkey.arguments[1])):
                    if how.quantifier or "definite" in one.features:  # there is just one to choose
                        found.setdefault(host, ("weak",))
                    elif _is_proportional(how.donkey.condition):
                        found[host] = "strong", "weak"
                    else:
                        found[host] = "weak", "strong"
        return found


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


class _Writer:
    """Puts its antecedent for each pronoun: a name, a path, or every one of some set."""

    def __init__(
        self,
        chosen: Mapping[Mention, Mention],
        strengths: Mapping[Term, str],
        names: Mapping[Term, Term],
    ) -> None:
        self._chosen = {anaphor.variable: antecedent for anaphor, antecedent in chosen.items()}
        self._wanted = {
            one.variable for first in chosen.values() for one in (first, *first.members)
        }
        self._strengths, self._names = strengths, names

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
                said = self._said_of(self._chosen[name], property_, values, depth)
                return self.resolved(normalise(said), values, depth)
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
        return RecordType(tuple(made)), {name: found[name] for name in found if times[name] == 1}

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
        self, antecedent: Mention, property_: Term, values: marks.Values, depth: int
    ) -> Term:
        name = antecedent.variable
        if name in self._names:
            return marks.applied(property_, self._names[name])
        if name not in values and name in self._chosen:
            return self._said_of(self._chosen[name], property_, values, depth)
        if name not in values:
            each = (self._said_of(one, property_, values, depth) for one in antecedent.members)
            return RecordType(tuple((f"e{n}", shifted(one, 1)) for n, one in enumerate(each, 1)))
        value = marks.value_of(name, values, depth)
        if not isinstance(value, Lambda):
            return marks.applied(property_, value)
        every = PType("every", (value, property_), PAPER.quantifiers["every"])
        return RecordType((("e", shifted(every, 1)),))
