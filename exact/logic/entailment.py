"""Does this follow from that?"""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

from exact.budget import depth_guarded
from exact.errors import AmbiguityError, ExactError, listed, quoted
from exact.fragment.language import Fragment, chosen, signature_of
from exact.fragment.resolution.anaphora import AnaphoraError
from exact.fragment.senses import CHOOSE, senses
from exact.fragment.trees import Reading, Readings
from exact.logic.arguments import Argument
from exact.logic.background import Background, background_of, respelt
from exact.logic.deciding import Decision, Method, Status, decided, is_absurd
from exact.logic.solver import Clock
from exact.probability.model import Model
from exact.shown import Shown
from exact.text import is_notation
from exact.ttr.operations import as_term
from exact.ttr.signature import Signature
from exact.ttr.terms import BOTTOM, TYPE, Join, Term


class Statement(NamedTuple):
    """A premise or conclusion as it was given, with its labelled meanings."""

    given: str | Term
    senses: dict[str, Term]
    is_chosen: bool = False

    @property
    def first(self) -> Term:
        return next(iter(self.senses.values()))

    @property
    def somehow(self) -> Term:
        return functools.reduce(Join, self.senses.values())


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
    first_readings: bool = False,
    seconds: float = 10,
) -> Entailment:
    """Whether the conclusion is true in every finite model in which the premises are.

    Each is a sentence, a reading, or a type. `postulates` are general rules, as lines of a model
    file or as a model. An ambiguous sentence has its first reading; unless `first_readings` is set,
    it is an error if that is all that makes the argument valid.

    >>> entails(["every boy smiles", "a boy laughs"], "some boys smile").status
    'valid'
    >>> verdict = entails("every boy smiles", "some boys smile")
    >>> verdict.status, verdict.countermodel.holds(meaning("every boy smiles"))
    ('invalid', True)
    """
    if not isinstance(seconds, Real) or not 0 < seconds < math.inf:
        raise ExactError(f"seconds is {quoted(seconds)}", "give a positive number")
    if isinstance(fragment, str | Term):
        raise ExactError("the third argument is the fragment", "put the premises in one list")
    language, clock = chosen(fragment), Clock(float(seconds))
    is_one = isinstance(premises, Term | Reading | Readings)
    given: list[Statement] = []
    for premise in [premises] if is_one else listed(premises, "premises"):
        given.append(_in_context(premise, given, language))
    wanted = _in_context(conclusion, given, language)
    background = background_of(postulates, signature_of(language))
    firsts = [one.first for one in given]
    decision = decided(Argument(firsts, wanted.first, background), clock)
    if decision.status == "valid":
        absurd = Argument(firsts, BOTTOM, background)
        if decision.method == "z3" and is_absurd(absurd):
            names = ", as two names are two individuals" * absurd.equates_names
            decision = decision._replace(reason=f"the premises cannot all be true{names}")
        if not first_readings and any(len(one.senses) > 1 for one in given):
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
    culprit = next(one for one in given if not model.holds(one.first))
    other = next(label for label, meaning in culprit.senses.items() if model.holds(meaning))
    raise AmbiguityError(
        f"this follows on the first reading of {quoted(culprit.given)} "
        f"({next(iter(culprit.senses))}), but not on another ({other})",
        f"{CHOOSE}; or pass first_readings=True (in a command, --first-readings)",
    )


def _in_context(given: object, before: list[Statement], fragment: Fragment) -> Statement:
    """A sentence whose pronoun has no antecedent goes on from those before it."""
    try:
        return _statement(given, fragment)
    except AnaphoraError:
        text = [one.given for one in before if isinstance(one.given, str)]
        if not text or any(one.is_chosen for one in before):  # which would be parsed anew
            raise
        sentences = (sentence.rstrip(". ") for sentence in [*text, str(given)])
        return _statement(". ".join(sentences), fragment)._replace(given=str(given))


def _statement(given: object, fragment: Fragment) -> Statement:
    if isinstance(given, Term) or (isinstance(given, str) and is_notation(given)):
        signature = signature_of(fragment)
        kind = respelt(as_term(given, signature, TYPE).normal(), signature)
        return Statement(kind, {"": kind})
    if isinstance(given, str):
        return Statement(given, senses(fragment.readings(given)))
    if not isinstance(given, Reading | Readings):
        hint = "each premise, and the one conclusion, is a sentence, a reading or a type"
        raise ExactError(f"cannot reason about {quoted(given)}", hint)
    words = (given if isinstance(given, Reading) else given[0]).tree.words
    for kind in (found := senses(given)).values():
        as_term(kind, Signature(), TYPE)
    is_chosen = isinstance(given, Reading) and given.label != words
    return Statement(words, found, is_chosen)
