"""Weighing with a binary decision diagram, for events that are really entangled."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from flint import fmpq

from exact.budget import Meter, exceeded, limit
from exact.errors import LimitError
from exact.numbers.formula import ONE, Number, balanced, total
from exact.probability.events.circuit import FALSE, TRUE, Count, Event, Leaf
from exact.probability.inference.native import MAX_LEVELS, with_manager
from exact.probability.inference.shared_parts import Region
from exact.probability.inference.variable_order import Step, last_uses, orders
from exact.probability.models.network import Variable

_WHAT = "the decision diagram for this question"
_INSTEAD = "make a noun certain, or use fewer individuals or dependencies"
_FIRST_TRY = 30_000

Diagram = Any  # oxidd's BDDFunction; it is imported only when a question needs it


class _TooLarge(Exception):
    pass


def diagram_weight(
    region: Region, unit_weight: Callable[[Event], Number], instead: Callable[[], Number] | None
) -> Number:
    """Try each order with little room, and then either `instead` or each with all the room."""
    from oxidd.util import DDMemoryError

    candidates = orders(region)
    for room in dict.fromkeys((min(_FIRST_TRY, limit("states")), limit("states"))):
        for order in candidates:
            builder = _Builder(region, order, room)
            try:
                diagram = with_manager(builder.diagram, len(builder.levels), builder.stop)
            except (_TooLarge, DDMemoryError):
                continue
            return _Sweep(region, order, builder.levels, unit_weight).weight(diagram)
        if instead:
            return instead()
    raise exceeded("states", _WHAT, _INSTEAD)


class _Builder:
    def __init__(self, region: Region, order: list[Step], room: int) -> None:
        self._region = region
        leaves: dict[Step, list[Event]] = {}
        for number in region.inner:
            if isinstance(node := region.circuit.nodes[number], Leaf):
                leaves.setdefault(node.variable, []).append(number)
        numbers = [
            number
            for step in order
            for number in (leaves.get(step, []) if isinstance(step, Variable) else [step])
        ]
        if len(numbers) > MAX_LEVELS:
            message = f"{_WHAT} passes the fixed limit of {MAX_LEVELS:,} judgements"
            raise LimitError(message, f"{_INSTEAD}; this limit cannot be raised")
        self.levels = {number: level for level, number in enumerate(numbers)}
        self._room = room + 16 * len(numbers)
        self._work = 0

    def stop(self) -> None:
        self._room = -1

    def _begin(self, manager: Any) -> None:
        self._manager = manager
        manager.add_vars(max(0, len(self.levels) - manager.num_vars()))
        if manager.num_inner_nodes() > _FIRST_TRY:
            manager.gc()
        self._start = manager.num_inner_nodes()
        self._made = {number: manager.var(level) for number, level in self.levels.items()}
        self._made[TRUE] = manager.true()

    def _diagram(self, event: Event) -> Diagram:
        return self._made[event] if event > 0 else ~self._made[-event]

    def _checked(self, diagram: Diagram) -> Diagram:
        self._work += 1
        grown = self._manager.approx_num_inner_nodes() - self._start
        if max(grown // 3, self._work) > self._room:
            raise _TooLarge
        return diagram

    def _conjunction(self, parts: list[Diagram]) -> Diagram:
        parts.sort(key=lambda part: part.node_level() or 0)
        return balanced(self._both, parts)

    def _both(self, left: Diagram, right: Diagram) -> Diagram:
        """oxidd cannot be stopped inside an operation, so first count the steps of a large one."""
        if left.node_count() * right.node_count() > self._room:
            seen, stack = {(left, right)}, [(left, right)]
            while stack:
                first, second = stack.pop()
                levels = first.node_level(), second.node_level()
                if None not in levels and first != second:
                    firsts = first.cofactors() if levels[0] <= levels[1] else (first, first)
                    seconds = second.cofactors() if levels[1] <= levels[0] else (second, second)
                    stack += (new := set(zip(firsts, seconds)) - seen)
                    seen |= new
                if self._work + len(seen) > self._room:
                    raise _TooLarge
            self._work += len(seen) // 2
        return self._checked(left & right)

    def diagram(self, manager: Any) -> Diagram:
        self._begin(manager)
        circuit = self._region.circuit
        for number in self._region.inner:
            if isinstance(node := circuit.nodes[number], Count):
                self._made[number] = self._counted(node)
            elif not isinstance(node, Leaf):
                self._made[number] = self._conjunction(
                    list(map(self._diagram, circuit.parts[number]))
                )
        result = self._conjunction(list(map(self._diagram, self._region.events)))
        if result.node_count() > self._room:
            raise _TooLarge
        return result

    def _counted(self, count: Count) -> Diagram:
        pairs = [
            (self._diagram(restrictor), self._diagram(scope)) for restrictor, scope in count.pairs
        ]
        pairs.sort(key=lambda pair: max(part.node_level() or 0 for part in pair))
        strides, always, never = count.tally.strides, self._diagram(TRUE), self._diagram(FALSE)
        reachable = [{0}]
        for restrictor, _ in pairs:
            steps = strides if restrictor.valid() else (0, *strides)
            reachable.append({reached + step for reached in reachable[-1] for step in steps})
            self._work += len(reachable[-1])
            self._checked(always)
        later = {
            reached: always if count.tally.accepts(reached) else never
            for reached in reachable.pop()
        }
        for restrictor, scope in reversed(pairs):
            later = {
                reached: self._checked(
                    restrictor.ite(
                        scope.ite(later[reached + strides[0]], later[reached + strides[1]]),
                        later.get(reached, never),
                    )
                )
                for reached in reachable.pop()
            }
        nobody = self._conjunction([~restrictor for restrictor, _ in pairs])
        if count.tally.vacuous:
            return ~self._both(~nobody, ~later[0])
        return self._both(~nobody, later[0])


class _Sweep:
    """Pushes weight down the diagram, remembering the values that later tables will ask for."""

    def __init__(
        self,
        region: Region,
        order: list[Step],
        levels: dict[Event, int],
        unit_weight: Callable[[Event], Number],
    ) -> None:
        self._region, self._order, self._levels = region, order, levels
        self._unit_weight = unit_weight
        self._tests: dict[Variable, dict[int, int]] = {}  # from a level to the outcome it tests
        for number, level in levels.items():
            if isinstance(node := region.circuit.nodes[number], Leaf) and number in region.inner:
                self._tests.setdefault(node.variable, {})[level] = node.position

    def weight(self, diagram: Diagram) -> Number:
        meter = Meter("states", _WHAT, _INSTEAD)
        last = last_uses(self._region, self._order)
        states: dict[tuple[Diagram, tuple[int, ...]], Number] = {(diagram, ()): ONE}
        live: list[Step] = []
        accepted = []
        for position, step in enumerate(self._order):
            outcomes = self._outcomes(step, live)
            tests = (
                self._tests.get(step, {}) if isinstance(step, Variable) else {self._levels[step]: 0}
            )
            ends: dict[Diagram, Diagram] = {}
            live = [*live, step]
            kept = [at for at, earlier in enumerate(live) if last.get(earlier, -1) > position]  # type: ignore[arg-type]
            live = [live[at] for at in kept]
            arriving: dict[tuple[Diagram, tuple[int, ...]], list[Number]] = {}
            for (node, values), weight in states.items():
                if node.valid():
                    accepted.append(weight)
                    continue
                branches, otherwise = _branches(node, tests, ends)
                for outcome, chance in outcomes(values):
                    below: Diagram = branches.get(outcome, otherwise)
                    if below.satisfiable():
                        remembered = (
                            tuple(map((*values, outcome).__getitem__, kept)) if kept else ()
                        )
                        arriving.setdefault((below, remembered), []).append(weight * chance)
            states = {
                state: parts[0] if len(parts) == 1 else total(parts)
                for state, parts in arriving.items()
            }
            meter.spend(len(states) * _effort(states))
        return total([*accepted, *(weight for (node, _), weight in states.items() if node.valid())])

    def _outcomes(
        self, step: Step, live: list[Step]
    ) -> Callable[[tuple[int, ...]], list[tuple[int, Number]]]:
        """From the remembered values to each possible outcome of a step, with its chance."""
        if not isinstance(step, Variable):
            chance = self._unit_weight(step)
            both = [(0, chance), (1, 1 - chance)]
            return lambda values: both
        ancestry = self._region.ancestry
        parents = ancestry.parents(step)
        positions = [live.index(parent) for parent in parents]

        @functools.cache
        def given(values: tuple[int, ...]) -> list[tuple[int, Number]]:
            weights = ancestry.weights(step, dict(zip(parents, values)))
            return [pair for pair in enumerate(weights) if pair[1] != 0]

        return lambda values: given(tuple([values[at] for at in positions]))


def _branches(
    node: Diagram, tests: dict[int, int], ends: dict[Diagram, Diagram]
) -> tuple[dict[int, Diagram], Diagram]:
    """Where each outcome that a node tests for leads, and where any other does."""
    branches: dict[int, Diagram] = {}
    while (outcome := tests.get(node.node_level())) is not None:
        below = node.cofactor_true()
        branches[outcome] = _all_failing(below, tests, ends) if len(tests) > 1 else below
        node = node.cofactor_false()
    return branches, node


def _all_failing(node: Diagram, tests: dict[int, int], ends: dict[Diagram, Diagram]) -> Diagram:
    """Once one of an exclusive group holds, the rest fail. `ends` remembers each walk."""
    passed = []
    while node.node_level() in tests and node not in ends:
        passed.append(node)
        node = node.cofactor_false()
    end = ends.get(node, node)
    ends.update(dict.fromkeys(passed, end))
    return end


def _effort(states: dict[Any, Number]) -> int:
    """A state costs more when its weight is a formula or a long fraction."""
    sample = next(iter(states.values()), ONE)
    return 1 + sample.height_bits() // 20_000 if isinstance(sample, fmpq) else 15
