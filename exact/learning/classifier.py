"""The TTR Bayes classifier κ of CDLL §4.1, with the repairs of readings C10 and C11."""

from __future__ import annotations

import functools
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from exact.budget import depth_guarded, guarded_methods, require
from exact.errors import (
    ExactError,
    ModelError,
    UndefinedError,
    UnknownNameError,
    near_matches,
    quoted,
)
from exact.learning.history import History, ledger_of, ratio
from exact.learning.rows import as_object, situation_of
from exact.numbers.bridge import result
from exact.numbers.formula import ONE, ZERO, Number, product, total
from exact.numbers.side_conditions import SideConditions, named
from exact.numbers.signs import is_zero
from exact.numbers.substitution import quotients
from exact.probability.austinian import austinian
from exact.probability.judgements import Proposition
from exact.shown import Shown
from exact.tables.distribution import Distribution, as_distribution, numbers_of
from exact.ttr.notation.declarations import bare_signature
from exact.ttr.operations import as_term
from exact.ttr.signature import Signature
from exact.ttr.terms import Term, TermLike

Observed = dict[Term, Number]


class _Value(NamedTuple):
    """One way that a group of evidence may be: its probability, and its likelihood by
    conclusion.
    """

    chance: Number
    likelihoods: list[Number]


def _labelled(labels: dict[Term, Any], key: object) -> Any:
    try:
        return labels.get(as_term(key, Signature()), key)
    except ExactError:
        return key


@guarded_methods
class BayesClassifier(Shown):
    """A naive Bayes classifier that reads its counts from a history, as that grows.

    Each item of `evidence` is a type, a list of exclusive types, or another classifier, whose
    conclusions are then such a list. `smoothing` is added to every count.

    >>> seen = History([("s1", "Apple ∧ Red", 1), ("s2", "Pear", 1), ("s2", "Red", 0.25)])
    >>> BayesClassifier(seen, ["Apple", "Pear"], ["Red"]).classify("Red")["Apple"]
    4/5
    """

    def __init__(
        self,
        history: History,
        conclusions: Iterable[TermLike],
        evidence: Iterable[Any],
        smoothing: object = 0,
    ) -> None:
        ledger = ledger_of(history)
        self.history, self._conditions = history, SideConditions()
        self.conclusions = tuple(_listed(conclusions))
        self.evidence: tuple[Any, ...] = tuple(
            item if isinstance(item, BayesClassifier) else tuple(_listed(item))
            for item in _listed(evidence)
        )
        self._smoothing = self._conditions.weight(smoothing, lambda: "the smoothing")
        self._types = [ledger.read(label) for label in self.conclusions]
        self._groups = [
            list(map(ledger.read, getattr(item, "conclusions", item))) for item in self.evidence
        ]
        self._members = [member for group in self._groups for member in group]
        ledger.refuse_slips([*self._types, *self._members])
        for what, types in (("conclusion", self._types), ("evidence type", self._members)):
            for kind, times in Counter(types).items():
                if times > 1:
                    raise ModelError(f"the {what} {quoted(kind)} is listed twice", "list it once")
        if not self._types or not all(self._groups):
            raise ModelError(
                "a list of conclusions or of evidence is empty", "put at least one type in it"
            )

    def _observed(self, evidence: Any, conditions: SideConditions) -> Observed:
        observed: Observed = {}
        known = evidence_types(self)
        for label, probability in _pairs(evidence):
            if (kind := ledger_of(self.history).read(label)) not in known:
                hint = near_matches(label, sorted(map(str, known)))
                raise UnknownNameError(f"{quoted(label)} is not evidence for this classifier", hint)
            value = conditions.probability(
                probability, f"the probability of {quoted(label)}".__str__
            )
            if observed.setdefault(kind, value) != value:
                raise ModelError(
                    f"the evidence gives {quoted(label)} two values", "keep one of them"
                )
        return observed

    def _likelihoods(self, member: Term, size: int) -> list[Number]:
        """p(E | C) = ‖E ∧ C‖ / ‖C‖, for each conclusion, over the situations where E was seen."""
        count, extra = ledger_of(self.history).count, self._smoothing
        return [
            ratio(count(kind, member) + extra, count(kind, observing=member) + extra * max(size, 2))
            for kind in self._types
        ]

    def _priors(self) -> list[Number]:
        """In proportion to prior(C), which leaves out the situations where C is unobserved."""
        count, extra = ledger_of(self.history).count, self._smoothing
        tops = [count(kind) + extra for kind in self._types]
        sizes = [count(observing=kind) + extra * len(tops) for kind in self._types]
        return tops if all(size == sizes[0] for size in sizes) else list(map(ratio, tops, sizes))

    def _values(
        self, group: list[Term], observed: Observed, conditions: SideConditions
    ) -> list[_Value]:
        """The values that were observed, and one more for whatever probability is left over."""
        told = [member for member in group if member in observed]
        rest = 1 - total(observed[member] for member in told)
        if not conditions.at_most(ZERO, rest):
            names = ", ".join(map(str, told))
            raise ModelError(
                f"the exclusive evidence {names} sums to {named(1 - rest)}",
                "make it sum to 1 at most",
            )
        values = [
            _Value(observed[m], self._likelihoods(m, len(group))) for m in told if observed[m] != 0
        ]
        if not is_zero(rest):
            others = [member for member in group if member not in observed]
            sums = list(
                map(
                    total,
                    zip(*(self._likelihoods(member, len(group)) for member in others or told)),
                )
            )
            if not others and not all(conditions.at_most(mass, ONE) for mass in sums):
                raise ModelError(
                    f"{', '.join(map(str, group))} are not exclusive in this history",
                    "list them apart",
                )
            values.append(_Value(rest, sums if others else [1 - mass for mass in sums]))
        return values

    def _posterior(self, observed: Observed, conditions: SideConditions) -> list[Number]:
        """Σ over combinations of evidence of p(combination) · p(C | combination)."""
        observed = dict(observed)
        for item, group in zip(self.evidence, self._groups):
            if (
                isinstance(item, BayesClassifier)
                and not observed.keys() & set(group)
                and observed.keys() & evidence_types(item)
            ):
                observed.update(zip(group, item._posterior(observed, conditions)))
        present = [group for group in self._groups if any(member in observed for member in group)]
        sizes = [
            sum(observed.get(m, 0) != 0 for m in group)
            + (total(observed.get(m, 0) for m in group) != 1)
            for group in present
        ]
        require(
            "combinations",
            math.prod(sizes),
            "the number of combinations of graded evidence",
            "make some of it certain",
        )
        groups = [self._values(group, observed, conditions) for group in present]
        certain = [self._priors()]
        certain += [values[0].likelihoods for values in groups if len(values) == 1]
        combinations = [_Value(ONE, list(map(product, zip(*certain))))]
        for values in (values for values in groups if len(values) > 1):
            combinations = [
                _Value(chance * value.chance, [a * b for a, b in zip(weights, value.likelihoods)])
                for chance, weights in combinations
                for value in values
            ]
        allowed = [
            (chance, weights, whole)
            for chance, weights in combinations
            if not is_zero(whole := total(weights))
        ]
        if not allowed:
            hint = (
                "the history has no conclusion together with all of it; "
                "smoothing=1 allows the unseen"
            )
            raise UndefinedError("this evidence rules out every conclusion", hint)
        # Where symbols make a combination impossible, it drops out of the mass as well.
        shares = [
            (quotients([chance], whole, ZERO)[0], weights, whole)
            for chance, weights, whole in allowed
        ]
        mass = total([share * whole for share, _, whole in shares])
        tops = [
            total([share * weights[at] for share, weights, _ in shares])
            for at in range(len(self._types))
        ]
        return quotients(tops, mass)

    def classify(self, evidence: Any = ()) -> Distribution:
        """The distribution over the conclusions.

        The evidence is a mapping from types to probabilities, a list of certain types, or a list
        of such things and of propositions. A group that it leaves out is summed out.

        >>> seen = History([("s1", "Apple ∧ Red", 1), ("s2", "Pear", 1)])
        >>> kappa = BayesClassifier(seen, ["Apple", "Pear"], ["Red"])
        >>> kappa.classify({"Red": 0.9})["Apple"]
        9/10
        """
        conditions = SideConditions()
        posterior = self._posterior(self._observed(evidence, conditions), conditions)
        conditions.include(self._conditions)
        conditions.include(ledger_of(self.history).conditions())
        respell = functools.partial(_labelled, dict(zip(self._types, self.conclusions)))
        return as_distribution(
            dict(zip(self.conclusions, posterior)), ("conclusion",), conditions, respell
        )

    @depth_guarded
    def __call__(self, situation: object, evidence: Any = ()) -> frozenset[Proposition]:
        """κ(r): the conclusions about a situation, as propositions that a history can take.

        >>> seen = History([("s1", "Apple ∧ Red", 1), ("s2", "Pear", 1)])
        >>> kappa = BayesClassifier(seen, ["Apple", "Pear"], ["Red"])
        >>> seen.extend(kappa("s3", "Red"))
        >>> seen.count("Apple")
        2
        """
        sit, numbers = (
            as_object(situation_of(situation)),
            numbers_of(self.classify(evidence)).values(),
        )
        return frozenset(
            Proposition(sit, kind, result(number)) for kind, number in zip(self._types, numbers)
        )


def evidence_types(classifier: BayesClassifier) -> set[Term]:
    """Its own, and those of the classifiers below it."""
    lower = (item for item in classifier.evidence if isinstance(item, BayesClassifier))
    return set(classifier._members).union(*map(evidence_types, lower))


def _listed(items: Any) -> Sequence[Any]:
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def _pairs(evidence: Any) -> Iterable[tuple[Any, Any]]:
    is_read = isinstance(evidence, Proposition)
    if seen := evidence if is_read else austinian(evidence, bare_signature()):
        return [(seen.sit_type, 1 if seen.prob is None else seen.prob)]
    if isinstance(evidence, Distribution):
        return numbers_of(evidence).items()
    if hasattr(evidence, "items"):
        return list(evidence.items())
    if isinstance(evidence, str) or not isinstance(evidence, Iterable):
        return [(evidence, 1)]
    return [pair for item in evidence for pair in _pairs(item)]
