"""Weighing an event over a network by variable elimination, with the event as further tables."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from exact.budget import limit, limits, require
from exact.errors import LimitError
from exact.numbers.formula import ZERO, Number
from exact.probability.events.circuit import TRUE, Circuit, Count, Event, Leaf
from exact.probability.inference.diagrams import diagram_weight
from exact.probability.inference.elimination_order import Plan, intractable, plan_for
from exact.probability.inference.factors import (
    Cells,
    Factor,
    Layout,
    can_be_laid_out,
    contracted,
    goes_by_terms,
    layout_of,
    numbers_in,
    restricted,
)
from exact.probability.inference.shared_parts import Region
from exact.probability.models.network import Adjective, Variable

_SMALL = 16  # cells
_MOST_TALLIES = 80
_MOST_NODES = 100_000


def network_weight(region: Region, unit_weight: Callable[[Event], Number]) -> Number:
    """By elimination; or by a diagram, where it is the event and not the network that is hard."""
    if len(region.inner) > _MOST_NODES or not all(map(can_be_laid_out, region.linked)):
        return diagram_weight(region, unit_weight, None)
    evidence, others = evidence_in(region.circuit, region.events, region.linked.__contains__)
    if not all(evidence.values()):
        return ZERO
    gates = _Gates(region, unit_weight, others)
    layouts = list(map(layout_of, region.linked))
    by_terms = goes_by_terms([*layouts, *gates.coins.values()])
    cut = {variable: [state] for variable, state in region.ancestry.cut.items()}
    tables = []
    for variable, layout in zip(region.linked, layouts):
        table = layout.factor((*variable.causes, variable), by_terms)
        if cut:
            table = restricted(table, {key: cut[key] for key in cut if key is not variable})
        tables.append(restricted(table, evidence))
    factors = [*tables, *(restricted(factor, evidence) for factor in gates.factors)]
    factors += [coin.factor((unit,), by_terms) for unit, coin in gates.coins.items()]
    if gates.are_complete and (plan := plan_for(factors)):
        return numbers_in(_eliminated(factors, plan))[0]
    if (gates.factors or not gates.are_complete) and plan_for(tables):
        return diagram_weight(region, unit_weight, None)
    if any(0 in table.cells for table in tables):  # a diagram skips what is impossible
        with suppress(LimitError), limits(states=limit("states") // 10 + 1):
            return diagram_weight(region, unit_weight, None)
    raise intractable()


def require_digits(factors: Iterable[Factor]) -> None:
    digits = sum([factor.scale.bit_length() for factor in factors]) * 3 // 10
    require("digits", digits, "the exact fraction", "use shorter numbers or a smaller model")


def _eliminated(factors: list[Factor], plan: Plan) -> Factor:
    """Σ over each axis in turn, of the product of just those factors that have it."""
    require_digits(factors)
    turns = {axis: turn for turn, axis in enumerate(plan.steps)}
    buckets: dict[int, list[Factor]] = {}

    def place(factor: Factor) -> None:
        turn = min([turns[axis] for axis in factor.axes if axis in turns], default=len(turns))
        buckets.setdefault(turn, []).append(factor)

    for factor in factors:
        place(factor)
    for turn, kept in enumerate(plan.steps.values()):
        place(contracted(buckets.pop(turn), kept))
    return contracted(buckets[len(turns)], ())


def evidence_in(
    circuit: Circuit, events: Iterable[Event], is_wanted: Callable[[Variable], bool]
) -> tuple[dict[Variable, tuple[int, ...]], list[Event]]:
    """The states that some events leave to single variables, and the events that say more."""
    left: dict[Variable, set[int]] = {}
    others = []
    for event in events:
        if isinstance(node := circuit.nodes[abs(event)], Leaf):
            variables = {node.variable}
        else:
            nodes = list(map(circuit.nodes.__getitem__, circuit.below([event])))
            is_count = any(isinstance(node, Count) for node in nodes)
            variables = {node.variable for node in nodes if isinstance(node, Leaf) and not is_count}
        if len(variables) == 1 and is_wanted(variable := variables.pop()):
            if variable not in left:
                left[variable] = set(variable.states)
            _narrow(circuit, left[variable], event)
        else:
            others.append(event)
    return {variable: tuple(sorted(states)) for variable, states in left.items()}, others


def _narrow(circuit: Circuit, states: set[int], event: Event) -> None:
    node = circuit.nodes[abs(event)]
    if isinstance(node, Leaf):
        meeting = {node.position}
    else:
        meeting = set(states)
        for part in circuit.parts[abs(event)]:
            _narrow(circuit, meeting, part)
    if event > 0:
        states &= meeting
    else:
        states -= meeting


class _Truth(NamedTuple):
    """Whether an event happens, as 0 or 1, for each combination of some axes."""

    axes: tuple[Hashable, ...]
    cells: Cells

    @property
    def sizes(self) -> dict[Hashable, int]:
        return dict(zip(self.axes, self.cells.shape))

    def over(self, axes: Sequence[Hashable]) -> Cells:
        sizes = self.sizes
        ordered = self.cells.transpose([self.axes.index(axis) for axis in axes if axis in sizes])
        return ordered.reshape([sizes.get(axis, 1) for axis in axes])


_NO_YES = np.array([0, 1])


class _Gates:
    """Factors whose product, summed over their own new axes, is 1 where the events hold, else 0."""

    def __init__(
        self, region: Region, unit_weight: Callable[[Event], Number], events: list[Event]
    ) -> None:
        self.factors: list[Factor] = []
        self.coins: dict[Event, Layout] = {}
        self.are_complete = True
        self._unit_weight = unit_weight
        self._truths = {TRUE: _Truth((), np.array(1))}
        circuit = region.circuit
        causes = (cause for variable in region.linked for cause in variable.causes)
        adjectives = {
            cause: region.ancestry.listed(cause.key)
            for cause in causes
            if isinstance(cause, Adjective) and cause not in region.ancestry.cut
        }
        inner = region.inner.keys() & circuit.below(events)
        for number in sorted({*inner, *circuit.below(adjectives.values())} - {TRUE}):
            node = circuit.nodes[number]
            if isinstance(node, Leaf):
                cells = np.array(node.variable.states) == node.position
                truth: _Truth | None = _Truth((node.variable,), cells.astype(int))
            elif isinstance(node, Count):
                truth = self._counted(node)
            else:
                truth = self._all_of(list(map(self._truth, circuit.parts[number])))
            if truth is None:
                self.are_complete = False
                return
            self._truths[number] = truth
        for event in events:
            self._add(*self._truth(event))
        for adjective, event in adjectives.items():
            axes, holds = self._truth(event)
            self._add((adjective, *axes), [holds, 1 - holds])

    def _add(self, axes: tuple[Hashable, ...], cells: Any) -> None:
        self.factors.append(Factor(axes, np.asarray(cells).astype(object)))

    def _truth(self, event: Event) -> _Truth:
        if (number := abs(event)) not in self._truths:
            chance = self._unit_weight(number)
            self.coins[number] = Layout([1 - chance, chance], [2])
            self._truths[number] = _Truth((number,), _NO_YES)
        truth = self._truths[number]
        return truth if event > 0 else _Truth(truth.axes, np.asarray(1 - truth.cells))

    def _all_of(self, parts: list[_Truth]) -> _Truth:
        sizes = {axis: size for part in parts for axis, size in part.sizes.items()}
        widest = max(part.cells.size for part in parts)
        if len(sizes) <= _SMALL and math.prod(sizes.values()) <= max(_SMALL, widest):
            return _Truth(tuple(sizes), math.prod(part.over(list(sizes)) for part in parts))  # type: ignore[arg-type]
        # Not all is anything less all. So one new axis will do, in whatever order the parts are.
        demanded, holds = object(), object()
        for part in parts:
            self._add((demanded, *part.axes), [np.ones_like(part.cells), part.cells])
        self._add((demanded, holds), [[1, 0], [-1, 1]])
        return _Truth((holds,), _NO_YES)

    def _counted(self, count: Count) -> _Truth | None:
        """A chain of running totals. None stands for a restrictor that is still empty."""
        tally, before = count.tally, object()
        totals: list[int | None] = [None]
        for restrictor, scope in (map(self._truth, pair) for pair in count.pairs):
            axes = list(restrictor.sizes | scope.sizes)
            kinds = np.asarray(restrictor.over(axes) * (2 - scope.over(axes)))
            later: dict[int | None, int] = {}
            moves = []
            for at, reached in enumerate(totals):
                ends = [reached, *((reached or 0) + stride for stride in tally.strides)]
                for kind in np.unique(kinds):
                    moves.append((kind, at, later.setdefault(ends[kind], len(later))))
            if len(later) > _MOST_TALLIES or kinds.size > _SMALL**2:
                return None
            steps = np.zeros((3, len(totals), len(later)), int)
            steps[tuple(zip(*moves))] = 1
            self._add((*axes, before, after := object()), steps[kinds])
            before, totals = after, list(later)
        accepted = [tally.vacuous if at is None else tally.accepts(at) for at in totals]
        return _Truth((before,), np.array(accepted, int))
