"""Does this follow from that?"""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple

from flint import fmpq

from exact.budget import depth_guarded
from exact.errors import AmbiguityError, ExactError, LimitError, listed, quoted
from exact.fragment.language import Fragment, chosen
from exact.fragment.trees import Reading, Readings
from exact.logic.arguments import Argument, Background
from exact.logic.deciding import Decision, Method, Status, decided
from exact.logic.solver import Clock
from exact.numbers.side_conditions import described_probability
from exact.probability.model import Model
from exact.shown import Shown
from exact.text import is_notation
from exact.ttr.checking import Checker
from exact.ttr.terms import TYPE, Join, Term

_MOST_READINGS = 64


class Statement(NamedTuple):
    """A premise or conclusion as it was given, with its meanings. The first is the one in use."""

    given: str | Term
    meanings: list[Term]
    labels: list[str]

    @property
    def somehow(self) -> Term:
        return functools.reduce(Join, self.meanings)


@dataclass(frozen=True, repr=False, eq=False)
class Entailment(Shown):
    """What `entails` found. It is true only if its `status` is "valid".

    `method` is "subtyping", "z3" or "countermodel", and None for "unknown". `reason` says more.
    """

    status: Status
    method: Method | None
    reason: str
    countermodel: Model | None
    _statements: tuple[Statement, ...]

    def __bool__(self) -> bool:
        return self.status == "valid"


@depth_guarded
def entails(
    premises: Any,
    conclusion: Any,
    fragment: Fragment | None = None,
    *,
    postulates: Any = (),
    thresholds: Mapping[str, object] | None = None,
    seconds: float = 10,
) -> Entailment:
    """Whether the conclusion is true in every finite model in which the premises are.

    Each is a sentence, a reading, or a type. `postulates` are general rules, as lines of a model
    file. `thresholds` replaces the 1/2 of a quantifier such as *most*.

    >>> entails(["every boy smiles", "a boy laughs"], "some boys smile").status
    'valid'
    >>> verdict = entails("every boy smiles", "some boys smile")
    >>> verdict.status, verdict.countermodel.holds(meaning("every boy smiles"))
    ('invalid', True)
    """
    if not isinstance(seconds, Real) or not 0 < seconds < math.inf:
        raise ExactError(f"seconds is {quoted(seconds)}", "give a positive number")
    language, clock = chosen(fragment), Clock(float(seconds))
    is_one = isinstance(premises, Term | Reading | Readings)
    given = [
        _statement(one, language)
        for one in ([premises] if is_one else listed(premises, "premises"))
    ]
    wanted = _statement(conclusion, language)
    background = Background(language._lexicon.signature, [], _thresholds(thresholds), {"green"})
    first = Argument([one.meanings[0] for one in given], wanted.meanings[0], background)
    decision = decided(first, clock)
    if decision.status == "valid" and any(len(one.meanings) > 1 for one in given):
        decision = _however_read(decision, given, wanted, background, clock)
    return Entailment(*decision, (*given, wanted))


def _however_read(
    first: Decision, given: list[Statement], wanted: Statement, background: Background, clock: Clock
) -> Decision:
    """An argument is not called valid if another reading of its premises would undo it."""
    found = decided(Argument([one.somehow for one in given], wanted.somehow, background), clock)
    if found.status == "unknown":
        return found._replace(
            reason=f"it is valid on the first readings; on others, {found.reason}"
        )
    if (model := found.countermodel) is None:
        return first
    culprit = next(one for one in given if not model.holds(one.meanings[0]))
    number = next(at for at, meaning in enumerate(culprit.meanings) if model.holds(meaning))
    raise AmbiguityError(
        f"this follows on the first reading of {quoted(culprit.given)} ({culprit.labels[0]}), "
        f"but not on another ({culprit.labels[number]})",
        "choose one: pass fragment.readings(sentence)[i] in place of the sentence",
    )


def _statement(given: object, fragment: Fragment) -> Statement:
    if isinstance(given, Reading):
        return Statement(given.tree.bracketed(), [given.type], [""])
    if isinstance(given, Term) or (isinstance(given, str) and is_notation(given)):
        kind = Checker(fragment._lexicon.signature.copy(closed=False)).require(
            fragment.term(given), TYPE
        )
        return Statement(kind, [kind.normal()], [""])
    if not isinstance(given, str | Readings):
        hint = "each premise, and the one conclusion, is a sentence, a reading or a type"
        raise ExactError(f"cannot reason about {quoted(given)}", hint)
    readings = fragment.readings(given) if isinstance(given, str) else given
    text = given if isinstance(given, str) else readings[0].tree.words
    if readings.size > _MOST_READINGS:
        raise LimitError(
            f"{quoted(text)} has {readings.size:,} readings, too many to try",
            "choose one: pass fragment.readings(sentence)[i] in place of the sentence",
        )
    labels: dict[Term, str] = {}
    for reading in readings:
        labels.setdefault(reading.type, reading.tree.bracketed())
    return Statement(text, list(labels), list(labels.values()))


def _thresholds(thresholds: Any) -> dict[str, Fraction]:
    if not isinstance(thresholds or {}, Mapping):
        raise ExactError(
            f"thresholds is {quoted(thresholds)}", 'pass a dict, such as {"most": 0.6}'
        )
    found = {}
    for name, value in (thresholds or {}).items():
        number = described_probability(value, lambda: "a threshold")
        if not isinstance(number, fmpq):
            raise ExactError(f"the threshold {quoted(value)} is not a fraction", "give it a value")
        found[name] = Fraction(int(number.p), int(number.q))
    return found
