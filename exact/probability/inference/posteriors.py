"""One variable of a network given others: the usual question, whose work the next one can reuse.

The buckets of an elimination order form a tree. Any variable's weights are the product of the
messages that reach its bucket, and most of those are the same for the next variable.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any

from exact.budget import limit
from exact.numbers.formula import ONE, ZERO, Number, total
from exact.probability.components import components
from exact.probability.events.circuit import FALSE, TRUE, Circuit, Event
from exact.probability.inference import few_worlds
from exact.probability.inference.elimination import evidence_in, require_digits
from exact.probability.inference.elimination_order import Plan, plan_for
from exact.probability.inference.factors import (
    Factor,
    can_be_laid_out,
    contracted,
    goes_by_terms,
    layout_of,
    numbers_in,
    restricted,
)
from exact.probability.models.network import Network, Variable

Evidence = dict[Variable, tuple[int, ...]]

_MOST_VARIABLES = 5_000
_CHEAP = 300_000  # cells; up to here one order serves for all questions
_HELD_CELLS = 400_000
_HELD_EVIDENCE = 4


class Posteriors:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._apart: tuple[Evidence, Number] = {}, ONE

    @cached_property
    def _parts(self) -> dict[Variable, _Part]:
        parts: dict[Variable, _Part] = {}
        for group in components(self._network.dependent, lambda one: (one, *one.causes)):
            if 1 < len(group) <= _MOST_VARIABLES and all(map(can_be_laid_out, group)):
                is_plain = all(isinstance(cause, Variable) for one in group for cause in one.causes)
                size = math.prod([len(one.states) for one in group])
                if is_plain and size > few_worlds.MOST_WORLDS // 2:
                    parts.update(dict.fromkeys(group, _Part(group)))
        return parts

    def weights(
        self, circuit: Circuit, asked: list[Event], given: Event, weigh: Callable[[Event], Number]
    ) -> tuple[list[Number], Number] | None:
        """Each p(asked ∧ given), and p(given); None unless each conjunct is about one variable."""
        if not self._parts:
            return None
        # A value that cannot occur is a constant, and so about no variable.
        possible = [event for event in asked if event != FALSE]
        read = {one: evidence_in(circuit, [one], self._parts.__contains__) for one in possible}
        targets = {variable for wanted, _ in read.values() for variable in wanted}
        if TRUE in read or len(targets) != 1 or any(others for _, others in read.values()):
            return None
        (target,) = targets
        part = self._parts[target]
        is_conjunction = given > 0 and type(circuit.nodes[given]) is frozenset
        conjuncts = circuit.parts[given] if is_conjunction else [given]
        evidence, others = evidence_in(circuit, conjuncts, part.numbers.__contains__)
        if others and any(leaf.variable in part.numbers for leaf in circuit.leaves(others)):
            return None
        if others and self._network.entailed:  # an adjective's children may hang on this part
            return None
        if not all(evidence.values()):
            return [ZERO] * len(asked), ZERO
        if (found := part.weights(target, evidence)) is None:
            return None
        weights, whole = found
        chosen = [read[event][0][target] if event in read else () for event in asked]
        both = [total([weights[state] for state in own if state in weights]) for own in chosen]
        if not others:
            return both, whole
        apart = self._weight_apart(circuit, others, weigh)
        return [weight * apart for weight in both], whole * apart

    def _weight_apart(
        self, circuit: Circuit, events: list[Event], weigh: Callable[[Event], Number]
    ) -> Number:
        """Evidence that is independent of the question. The next question may have it too."""
        evidence, others = evidence_in(circuit, events, lambda variable: True)
        last, weight = self._apart
        if others or evidence != last:
            weight = weigh(circuit.all_of(events))
            self._apart = ({}, ONE) if others else (evidence, weight)
        return weight


class _Part:
    """Variables that are connected. A set of them is a bit mask, by their `numbers`."""

    def __init__(self, variables: list[Variable]) -> None:
        self.numbers = {variable: number for number, variable in enumerate(variables)}
        self._recent: dict[Hashable, _Given] = {}

    @cached_property
    def ancestors(self) -> dict[Any, int]:
        """Only a variable's own table and those of its ancestors bear on it."""
        masks: dict[Any, int] = {}
        for variable, number in self.numbers.items():
            masks[variable] = 1 << number
            for cause in variable.causes:
                masks[variable] |= masks[cause]
        return masks

    @cached_property
    def tables(self) -> list[Factor]:
        layouts = list(map(layout_of, self.numbers))
        by_terms = goes_by_terms(layouts)
        return [
            restricted(layout.factor((*variable.causes, variable), by_terms), {})
            for variable, layout in zip(self.numbers, layouts)
        ]

    @cached_property
    def tree(self) -> _Tree | None:
        plan = plan_for(self.tables, _CHEAP)
        return plan and _Tree(dict(enumerate(self.tables)), plan)

    def weights(
        self, target: Variable, evidence: Evidence
    ) -> tuple[dict[int, Number], Number] | None:
        """The probability of the evidence with each state of the target, and alone."""
        key = frozenset(evidence.items()), limit("cells"), limit("digits")
        given = self._recent.get(key)
        if given is None:
            given = _Given(self, evidence)
            self._recent = dict([*list(self._recent.items())[1 - _HELD_EVIDENCE :], (key, given)])
        if target not in given.answers:
            if (numbers := given.marginal(target)) is None:
                return None
            weights = dict(zip(evidence.get(target, target.states), numbers))
            given.answers[target] = weights, total(numbers) if evidence else ONE
        return given.answers[target]


class _Tree:
    """A bucket for each step of a plan, joined to the one that takes its result, and a last."""

    def __init__(self, tables: dict[int, Factor], plan: Plan) -> None:
        self.cost, self.last = plan.cost, len(plan.steps)
        self.buckets = {axis: turn for turn, axis in enumerate(plan.steps)}
        self.kept = list(plan.steps.values())
        self.tables: list[list[int]] = [[] for _ in range(self.last + 1)]
        below = [0] * (self.last + 1)
        for number, table in tables.items():
            self.tables[bucket := self._first(table.axes)].append(number)
            below[bucket] |= 1 << number
        # Each neighbour, with the tables that lie on its side.
        self.neighbours: list[list[tuple[int, int]]] = [[] for _ in below]
        for bucket, kept in enumerate(self.kept):
            below[taker := self._first(list(kept))] |= below[bucket]
            self.neighbours[taker].append((bucket, below[bucket]))
            self.neighbours[bucket].append((taker, ~below[bucket]))

    def _first(self, axes: Sequence[Hashable]) -> int:
        return min([self.buckets.get(axis, self.last) for axis in axes], default=self.last)


class _Given:
    """What is known of a part under one body of evidence."""

    def __init__(self, part: _Part, evidence: Evidence) -> None:
        self.answers: dict[Variable, tuple[dict[int, Number], Number]] = {}
        self._evidence, self._ancestors, self._whole = evidence, part.ancestors, part.tree
        self._tables = [
            table if evidence.keys().isdisjoint(table.axes) else restricted(table, evidence)
            for table in part.tables
        ]
        self._observed = 0
        for variable in evidence:
            self._observed |= part.ancestors[variable]
        self._trees: dict[int, _Tree | None] = {}
        self._messages: dict[tuple[_Tree, int, int, int], Factor] = {}
        self._held = 0

    def _tree(self, mask: int) -> _Tree | None:
        if self._whole and self._whole.cost <= limit("cells"):
            return self._whole
        if mask not in self._trees:
            tables = {at: table for at, table in enumerate(self._tables) if mask >> at & 1}
            plan = plan_for(list(tables.values()))
            self._trees[mask] = plan and _Tree(tables, plan)
        return self._trees[mask]

    def marginal(self, target: Variable) -> list[Number] | None:
        mask = self._observed | self._ancestors[target]
        if (tree := self._tree(mask)) is None:
            return None
        root = tree.buckets.get(target, tree.last)
        arrived: dict[int, list[Factor]] = {}
        wanted = [(tree, root, -1, mask)]
        for _, bucket, receiver, _ in wanted:
            own = [self._tables[at] for at in tree.tables[bucket] if mask >> at & 1]
            arrived[bucket] = own
            for other, side in tree.neighbours[bucket]:
                if other != receiver and side & mask:
                    if known := self._messages.get(key := (tree, other, bucket, side & mask)):
                        own.append(known)
                    else:
                        wanted.append(key)
        require_digits([factor for factors in arrived.values() for factor in factors])
        for key in wanted[:0:-1]:
            _, bucket, receiver, _ = key
            message = contracted(arrived.pop(bucket), tree.kept[min(bucket, receiver)])
            arrived[receiver].append(message)
            self._hold(key, message)
        return numbers_in(contracted(arrived[root], (target,)))

    def _hold(self, key: tuple[_Tree, int, int, int], message: Factor) -> None:
        size = (10 + message.cells.size) * (1 + message.scale.bit_length() // 1000)
        if self._held + size <= _HELD_CELLS:
            self._messages[key] = message
            self._held += size
