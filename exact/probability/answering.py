"""The answer to a question in a model, piecewise if a quantifier's threshold is a symbol."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import Any

import sympy as sp
from flint import fmpq

from exact.budget import require
from exact.collection import uncollected
from exact.errors import ExactError, UndefinedError, quoted
from exact.numbers.bridge import from_sympy, result, to_sympy
from exact.numbers.formula import Number, total
from exact.numbers.signs import is_zero
from exact.numbers.substitution import quotients
from exact.probability.clauses import Grounder
from exact.probability.events.circuit import Event
from exact.probability.inference.weighing import Weigher
from exact.probability.judgements import Claim, Judgement, Key, judgements_in
from exact.probability.models.statements import DEFAULT_THRESHOLD, as_fraction, heading, lines_of
from exact.probability.queries import Question
from exact.probability.validation import Assembly
from exact.tables.distribution import Distribution, as_distribution
from exact.ttr.terms import Name, PType, Term
from exact.ttr.traversal import constants, subterms


class Work:
    """One question, grounded with each symbolic threshold fixed."""

    def __init__(self, model: Assembly, fixed: dict[str, Fraction]) -> None:
        self._model, self._fixed = model, fixed
        self.largest_count = 1
        self.grounder = Grounder(model.network, self._threshold)

    @cached_property
    def weigher(self) -> Weigher:
        return Weigher(self.grounder.circuit, self.grounder.listed)

    def _threshold(self, name: str, size: int) -> Fraction:
        if name in self._fixed:
            self.largest_count = max(self.largest_count, size)
            return self._fixed[name]
        value = self._model.thresholds.get(name, DEFAULT_THRESHOLD)
        if not isinstance(value, fmpq):
            raise UndefinedError(
                f"the threshold of {name} is not rational", "give it a rational value first"
            )
        return as_fraction(value)

    @uncollected()
    def probability(self, question: Question, any_of: bool = False) -> Number:
        circuit = self.grounder.circuit
        events = [self.grounder.event(judgement) for judgement in question.asked]
        asked = circuit.any_of(events) if any_of else circuit.all_of(events)
        return self.probabilities([asked], question.given)[0]

    def probabilities(self, asked: list[Event], conditions: list[Claim]) -> list[Number]:
        """p(A | B) = p(A ∧ B) / p(B), for each of some events."""
        circuit = self.grounder.circuit
        given = circuit.all_of([self.grounder.event(judgement) for judgement in conditions])
        weights = self._model.posteriors.weights(
            circuit, asked, given, lambda event: self.weigher.weight(event)
        )
        # The joint comes first: it is the likelier to be refused, and then no work is lost.
        both, whole = weights or (
            [self.weigher.joint([event, given]) for event in asked],
            self.weigher.weight(given),
        )
        if is_zero(whole):
            raise self._impossible(conditions)
        return quotients(both, whole) if conditions else both

    def _impossible(self, given: list[Claim]) -> UndefinedError:
        parts = list(judgements_in(given))
        names = {name for judgement in parts for name in constants(judgement.type)} - {"Ind"}
        subjects = {judgement.object for judgement in parts}
        rows = [
            row
            for row in self._model.rows
            if getattr(row.key[1], "predicate", str(row.key[1])) in names
        ]
        rows = [row for row in rows if row.key[0] in subjects] or rows
        listed = ", ".join(map(str, given))
        message = f"cannot condition on {listed[:200]}: its probability is 0{lines_of(*rows)}"
        return UndefinedError(message, "condition on something possible")


def answer(model: Assembly, question: Question, any_of: bool = False) -> Number:
    free = [name for name, value in model.thresholds.items() if not isinstance(value, fmpq)]
    parts = (
        [part for side in question for one in judgements_in(side) for part in subterms(one.type)]
        if free
        else []
    )
    used = {part.predicate for part in parts if isinstance(part, PType)}
    largest = [1]

    def solve(names: list[str], fixed: dict[str, Fraction]) -> Number:
        if not names:
            work = Work(model, fixed)
            try:
                return work.probability(question, any_of)
            finally:
                largest[0] = max(largest[0], work.largest_count)
        while True:  # a first pass finds out how many individuals are counted
            size = largest[0]
            found = _piecewise(
                model.thresholds[names[0]],
                size,
                lambda at: solve(names[1:], {**fixed, names[0]: at}),
            )
            if largest[0] == size:
                return found

    return solve([name for name in free if name in used], {})


def distribution_of(
    model: Assembly, read: Callable[[object, object], Question], variable: object, given: object
) -> Distribution:
    """Which judgement of an exclusive group holds; `None` stands for none of them."""
    keys = _judgements_of(model, read, variable)
    conditions = read([], given).given
    if all(isinstance(value, fmpq) for value in model.thresholds.values()):
        work = Work(model, {})
        weights = work.probabilities(list(map(work.grounder.listed, keys)), conditions)
    else:
        weights = [answer(model, Question([Judgement(*key)], conditions)) for key in keys]
    subjects, types = zip(*keys)
    if len(set(subjects)) == 1:
        name, labels = _label(subjects[0]), list(map(_label, types))
    elif len(set(types)) == 1:
        name, labels = _label(types[0]), list(map(_label, subjects))
    else:
        name, labels = "judgement", list(map(heading, keys))
    numbers: dict[Any, Number] = dict(zip(labels, weights))
    if not is_zero(rest := 1 - total(weights)):
        numbers[None] = rest
    return as_distribution(numbers, (name,), model.conditions, str)


def _label(term: Term) -> str:
    return term.text if isinstance(term, Name) else str(term)


def _judgements_of(
    model: Assembly, read: Callable[[object, object], Question], variable: object
) -> list[Key]:
    """The group that is meant by the object that it judges, or by one of its judgements."""
    network = model.network
    hint = "name an object, as in 'coin', or one judgement of its group, as in 'coin : Heads'"
    if not isinstance(variable, str | Term | tuple | int):
        raise ExactError(f"{quoted(variable)} is not a variable", hint)
    name = str(variable).strip()
    found = network.about(variable if isinstance(variable, Term) else Name(name))
    if not found and ":" not in name and not isinstance(variable, tuple):
        (judgement,) = judgements_in(read((name, "Ind"), None).asked)
        found = network.about(judgement.object)
    elif not found:
        asked, given = read(variable, None)
        if len(asked) == 1 and not given and (slot := network.slots.get(asked[0][:2])):  # type: ignore[arg-type]
            found = [slot[0]]
    found = [one for one in found if len(one.tables) > 1] or found
    if len(found) > 1:
        example = quoted(heading(found[0].tables[0].key))
        message = f"{quoted(variable)} is the object of {len(found)} variables"
        raise ExactError(message, f"name one judgement of the one that you mean, such as {example}")
    if not found:
        raise ExactError(f"{quoted(variable)} is not a variable of this model", hint)
    return [table.key for table in found[0].tables]


def _piecewise(threshold: Number, size: int, value_at: Callable[[Fraction], Number]) -> Number:
    """The answer can change only where the threshold is a proportion of at most `size` things."""
    require("steps", size**3, "the number of cases for a symbolic threshold", "give it a value")
    cuts = sorted(
        {Fraction(top, bottom) for bottom in range(1, size + 1) for top in range(bottom + 1)}
    )
    cases = [(cuts[0], sp.Le, cuts[0])]
    for low, high in itertools.pairwise(cuts):
        cases += [((low + high) / 2, sp.Lt, high), (high, sp.Le, high)]
    symbol = to_sympy(threshold)
    pieces: list[tuple[sp.Expr, type, Fraction]] = []
    failure = None
    for sample, relation, bound in cases:
        try:
            value = result(value_at(sample))
        except UndefinedError as error:
            value, failure = sp.nan, error
        if pieces and pieces[-1][0] == value:
            pieces.pop()
        pieces.append((value, relation, bound))
    if failure and len(pieces) == 1:
        raise failure
    tests = [relation(symbol, sp.Rational(bound)) for _, relation, bound in pieces]
    if failure:  # where the condition is impossible there is no piece
        lows = [sp.true, *(test.negated for test in tests)]
        kept = [
            (piece[0], low & test)
            for piece, low, test in zip(pieces, lows, tests)
            if piece[0] is not sp.nan
        ]
        return from_sympy(sp.Piecewise(*kept))
    return from_sympy(sp.Piecewise(*zip((piece[0] for piece in pieces), [*tests[:-1], sp.true])))
