"""Pronouns: choosing an antecedent for each, or saying why there is none."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from exact.budget import Meter
from exact.errors import ParseError, quoted
from exact.fragment.features import NONE, Features, common
from exact.fragment.resolution import marks
from exact.fragment.resolution.mentions import Mention, Mentions
from exact.fragment.resolution.paths import HiddenError, Reach, Survey, Writer, counts
from exact.fragment.resolution.scope import Scoping
from exact.ttr.counting import Condition, comparisons
from exact.ttr.terms import (
    Term,
)

_CO_ARGUMENT = "which is another argument of the same word (that takes a reflexive)"
_HINTS = [  # by the rank of an obstacle
    "introduce its antecedent with a name, 'a' or 'some', outside any negation; "
    "or say it in a relative clause",
    "use a name or a description; a reflexive for the same argument; 'they' for several",
    "use a pronoun that agrees with its antecedent",
]
_NUMBERS = frozenset({"singular", "plural"})


class AnaphoraError(ParseError):
    """A text that parses, but has a pronoun with no antecedent in reach."""


class Refusal(NamedTuple):
    anaphor: Mention
    message: str
    hint: str


def _is_proportional(condition: Condition | None) -> bool:
    return condition is not None and any(c.total or c.threshold for c in comparisons(condition))


class Resolver:
    """The ways to resolve the anaphors of one scoping. If there is none, `refusal` says why."""

    def __init__(
        self, scoping: Scoping, mentions: Mentions, anaphors: Sequence[Mention], meter: Meter
    ) -> None:
        meter.spend(scoping.term.size)
        self._scoping, self._mentions, self._meter = scoping, mentions, meter
        self._survey = Survey(scoping.term)
        self._anaphors = [one for one in anaphors if one.variable in self._survey.reach]
        self._names: dict[Term, Mention] = {}
        for mention in mentions.listed:
            if "proper" in mention.features:
                self._names.setdefault(mention.phrase.term, mention)
        self._out_of_reach: dict[Mention, str] = {}
        self.refusal: Refusal | None = None

    def resolutions(self) -> Iterator[tuple[Term, tuple[str, ...]]]:
        """Each term without pronouns, with notes such as "it = goat"."""
        options, name_of = [], self._mentions.name_of
        for anaphor in self._anaphors:
            options.append(self._options(anaphor))
            if not options[-1]:
                return
        for chosen in self._assignments(options, {}, {}):
            bound = {one for anaphor, one in chosen.items() if anaphor.position in one.condition}
            if not bound.issuperset(self._scoping.binding):
                continue
            notes = [
                f"{anaphor.phrase.words.lower()} = {name_of(self._referent(anaphor, chosen))}"
                for anaphor in chosen
                if "pronoun" in anaphor.features
            ]
            hosts = self._donkey_strengths(chosen)
            for strengths in itertools.product(*hosts.values()):
                self._meter.spend(4 * self._scoping.term.size)
                named = [one for one, both in zip(strengths, hosts.values()) if len(both) > 1]
                if term := self._written(chosen, dict(zip(hosts, strengths))):
                    yield term, (*notes, *named)

    def _written(self, chosen: dict[Mention, Mention], strengths: dict[Term, str]) -> Term | None:
        maximal = [
            anaphor
            for anaphor, antecedent in chosen.items()
            if "plural" in anaphor.features & antecedent.features
            and not (self._reach(anaphor, antecedent) or Reach()).donkey
        ]
        listed = self._mentions.listed
        plurals = {one.variable for one in listed if "plural" in one.features and not one.members}
        writer = Writer(chosen, strengths, self._name_values(), maximal, plurals)
        try:
            return writer.resolved(self._scoping.term, {}, 0)[0]
        except HiddenError as error:
            hidden = error.antecedent
            anaphor = next(key for key, one in chosen.items() if hidden in (one, *one.members))
            message = (
                f"{quoted(anaphor.phrase.words)} cannot stand for {quoted(hidden.phrase.words)}, "
                "which is inside the scope of a plural, where no path leads"
            )
            self.refusal = Refusal(anaphor, message, _HINTS[0])
            return None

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
        for rank, reason in filter(None, obstacles.values()):
            if rank == 0:
                self._out_of_reach[anaphor] = reason
        if not found:
            said = quoted(anaphor.phrase.words)
            reasons = sorted(filter(None, obstacles.values()), key=lambda reason: reason[0])
            message = f"{said} has nothing before it to stand for"
            if reasons:
                best = [reason for rank, reason in reasons[:2] if rank == reasons[0][0]]
                message = f"{said} cannot stand for " + "; nor for ".join(best)
            self.refusal = Refusal(anaphor, message, _HINTS[reasons[0][0] if reasons else 0])
        return found

    def _obstacle(self, anaphor: Mention, antecedent: Mention) -> tuple[int, str] | None:
        """Why not this antecedent. The reason that says most has the lowest number."""
        said, number = quoted(antecedent.phrase.words), anaphor.features & _NUMBERS
        how = self._reach(anaphor, antecedent)
        if antecedent.gender and not common(anaphor.gender, antecedent.gender):
            return 2, f"{said}, which is {' or '.join(sorted(antecedent.gender))}"
        is_set = how is not None and how.quantifier is not None
        if not common(number, antecedent.features & _NUMBERS):
            is_anyone = antecedent.head.category == "Qpro" and "neuter" not in antecedent.gender
            if not ((is_set or is_anyone) and "plural" in number):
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
        if how and how.quantifier and "singular" in number:
            if any(counts(how.quantifier, 0, total) for total in range(3)):
                return 1, f"{said}, which picks out no one individual"
        return None

    def _reach(self, anaphor: Mention, antecedent: Mention) -> Reach | None:
        if "proper" in antecedent.features and antecedent.variable in self._survey.constants:
            return Reach()
        if antecedent.is_whole_noun:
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
            if referent in taken and anaphor in self._out_of_reach:
                message = f"{said}, {_CO_ARGUMENT}; nor for {self._out_of_reach[anaphor]}"
                refusal = Refusal(anaphor, message, _HINTS[0])
            elif referent in taken:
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
                    if how.quantifier or "definite" in one.features or one.is_predicate:
                        found.setdefault(host, ("weak",))  # there is just one to choose
                    elif _is_proportional(how.donkey.condition):
                        found[host] = "strong", "weak"
                    else:
                        found[host] = "weak", "strong"
        return found
