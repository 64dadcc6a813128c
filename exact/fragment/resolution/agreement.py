"""Keeping the parses whose features agree; and if none does, naming the clash."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Sequence

from exact.budget import Meter
from exact.errors import ParseError, Place, quoted
from exact.fragment.features import EXPLICIT, GAPPED, NONE, Clash, Features, combined
from exact.fragment.lexicon import Composition, Lexicon
from exact.fragment.parsing import Forest, Sense, Way
from exact.fragment.words import Word, spelt

_GAP_COST = 100  # a missing object or conjunction is the last explanation to try
_PAUSED = frozenset({","})
_CONTRASTED = frozenset({"contrasted"})
_NAMES = {
    "base": "a base form",
    "finite": "a finite form",
    "participle": "a past participle",
    "gerund": "an -ing form",
    "main": "a main verb",
    "auxiliary": "an auxiliary",
}
_HINTS = {
    "number": "make both singular or both plural; a singular noun needs a determiner",
    "case": "a subject is he, she or they; an object is him, her, them or a reflexive",
    "form": "a subject takes a finite verb, do the base form, have a participle, "
    "and be an -ing form or a transitive verb's participle",
    "strength": "'there is' takes determiners such as a, some, no and three",
    "tense": "a habit has only the times past and now: say smokes, smoked or has never smoked",
    "distribution": "say what each one is, as in 'Kim and Sandy are poets'",
    "contrast": "give each part its own verb, as in 'will not be small but will be green'",
    "complement": "repeat the verb or preposition, as in 'not near Kim but near Sandy'",
    "kind": "join phrases with 'and' or 'or'; 'all of' takes a plural such as 'the poets'",
}

# What it costs to overlook a phrase's clashes, and the first of them with its rule's daughters.
Excuse = tuple[int, tuple[Clash, Sequence[Forest]] | None]


class Agreement:
    """The parses of one sentence, which starts at word number `first` of its text."""

    def __init__(self, lexicon: Lexicon, words: list[Word], first: int, place: Place) -> None:
        self._lexicon, self._words, self._first, self._place = lexicon, words, first, place
        self._meter = Meter("steps", "the work of parsing", "add brackets or split the sentence")
        self._combined = functools.cache(functools.partial(combined, table=lexicon.features))
        self._sorted: dict[int, list[Forest]] = {}
        self._excused: dict[int, dict[Features, Excuse]] = {}

    def checked(self, forest: Forest) -> Forest:
        whole = [part for part in self._by_features(forest) if not part.features & GAPPED]
        if not whole:
            raise self._complaint(forest)
        ways = [way for part in whole for way in part.ways]
        return whole[0]._replace(size=sum(part.size for part in whole), ways=ways)

    def _entry_features(self, forest: Forest, sense: Sense) -> Features:
        keys = tuple([word.key for word in self._words[forest.start : forest.end]])
        return self._lexicon.entries[keys][sense.position].features

    def _by_features(self, forest: Forest) -> list[Forest]:
        """The parses that agree inside, in one forest for each set of features."""
        if id(forest) not in self._sorted:
            found: dict[Features, list[Way]] = {}
            for step, _, parts in forest.ways:
                if isinstance(step, Sense):
                    found.setdefault(self._entry_features(forest, step), []).append((step, 1, ()))
                    continue
                for chosen in itertools.product(*map(self._by_features, parts)):
                    self._meter.spend(4)
                    features, clashes = self._mother(step, [part.features for part in chosen])
                    pause = _pause(step, chosen)
                    if not clashes and pause is not None:
                        size = math.prod([part.size for part in chosen])
                        found.setdefault(features - _PAUSED | pause, []).append(
                            (step, size, chosen)
                        )
            start, end = self._first + forest.start, self._first + forest.end
            self._sorted[id(forest)] = [
                Forest(sum([way[1] for way in ways]), start, end, ways, features)
                for features, ways in found.items()
            ]
        return self._sorted[id(forest)]

    def _mother(
        self, step: Composition | None, daughters: Sequence[Features]
    ) -> tuple[Features, list[Clash]]:
        if step is None:
            return daughters[0] - _CONTRASTED, []  # "not (small but green)" shows its scope
        return self._combined(step.demands, tuple(daughters))

    def _excuses(self, forest: Forest) -> dict[Features, Excuse]:
        """For each set of features, the parse that has the fewest and plainest clashes."""
        if id(forest) in self._excused:
            return self._excused[id(forest)]
        ranks = {feature: 10 + rank for rank, feature in enumerate(self._lexicon.features)}
        best = self._excused[id(forest)] = {}
        for step, _, parts in forest.ways:
            if isinstance(step, Sense):
                best[self._entry_features(forest, step)] = 0, None
                continue
            for chosen in itertools.product(*[self._excuses(part).items() for part in parts]):
                self._meter.spend(4)
                features, clashes = self._mother(step, [own for own, _ in chosen])
                cost = sum(
                    _GAP_COST if clash.feature in ("gap", "kind") else ranks[clash.feature]
                    for clash in clashes
                )
                cost += sum(inner for _, (inner, _) in chosen)
                causes = [cause for _, (_, cause) in chosen if cause]
                causes += [(clash, parts) for clash in clashes]
                if features not in best or cost < best[features][0]:
                    best[features] = cost, next(iter(causes), None)
        return best

    def _complaint(self, forest: Forest) -> ParseError:
        excuses = [
            (cost + _GAP_COST * bool(features & GAPPED), cause)
            for features, (cost, cause) in self._excuses(forest).items()
        ]
        cause = min(excuses, key=lambda excuse: excuse[0])[1]
        clash, parts = cause or (Clash("gap", 0, GAPPED, NONE), [forest])
        part = parts[clash.daughter]
        hint = _HINTS.get(clash.feature, "put it another way")
        if clash.feature == "gap" and clash.values:
            message, hint = f"{self._quoted(part)} lacks an object", "add one"
        elif clash.feature == "contrast":
            message = f"the negation before {self._quoted(part)} cannot cover the whole of it"
        elif clash.feature == "complement":
            message = f"{self._quoted(part)} could be an object, or be said of the subject"
        elif "collective" in clash.wanted:
            message = f"{self._quoted(part)} would be said of a group, and there are no groups"
        elif not clash.values or clash.wanted <= EXPLICIT or clash.feature == "nouns":
            message = f"{self._quoted(part)} cannot come here"
        elif clash.sister is None:
            message = (
                f"{self._quoted(part)} is {_either(clash.values)}, "
                f"but here it must be {_either(clash.wanted)}"
            )
        else:
            message = (
                f"{self._quoted(parts[clash.sister])} is {_either(clash.wanted)}, "
                f"but {self._quoted(part)} is {_either(clash.values)}: "
                f"they do not agree in {clash.feature}"
            )
        return ParseError(message, hint, self._place.moved(self._words[part.start].offset))

    def _quoted(self, part: Forest) -> str:
        return quoted(spelt(self._words[part.start : part.end]))


def _pause(step: Composition | None, parts: Sequence[Forest]) -> Features | None:
    """Marks "A, or B". It is None for "C and (A, or B)", since a comma binds less tightly."""
    if step is None:
        return NONE
    mother, (first, *rest) = step.production
    if len(rest) < 2 or not first.text == rest[-1].text == mother:
        return NONE
    if rest[0].text == ",":
        return _PAUSED if len(rest) > 2 else NONE
    return None if any(part.features & _PAUSED for part in parts) else NONE


def _either(values: Features) -> str:
    return " or ".join(_NAMES.get(value, value) for value in sorted(values))
