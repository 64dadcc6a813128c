"""p(s : T), for every situation s that has rows of the same types."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from flint import fmpq

from exact.learning.joints.atoms import Atoms
from exact.learning.joints.events import (
    FALSE,
    NOTHING,
    All,
    Cases,
    Cell,
    Event,
    Not,
    Program,
    leaves,
    rewritten,
)
from exact.learning.joints.knots import Assumptions, Knot, Values, knots
from exact.numbers.deferral import Assumed, nonzero_guard
from exact.numbers.formula import ONE, ZERO, Formula, Number
from exact.numbers.side_conditions import maximum
from exact.numbers.substitution import derived

Judged = Mapping[int, Number]  # for one situation: from the number of a type to its probability


class Joint:
    """The shape of the joint. `numbers` has the types that say the same as each row."""

    def __init__(self, atoms: Atoms, numbers: Sequence[int]) -> None:
        self.facts = atoms.facts
        self.numbers: dict[Cases, list[int]] = {}
        for row, number in zip(atoms.rows, numbers):
            self.numbers.setdefault(row, []).append(number)
        self.knots = knots(self.numbers, atoms.rules)
        self.knot_of = {atom: knot for knot in self.knots for atom in knot.atoms}
        self.unconditional = [knot for knot in self.knots if not knot.atoms]

    def values(self, knot: Knot, judged: Judged) -> dict[Cases, Number]:
        """Repeated judgements of equivalent types are combined by their maximum."""
        return {
            row: maximum([judged[n] for n in own])
            if len(own := self.numbers[row]) > 1
            else judged[own[0]]
            for row in knot.rows
        }


class Degree:
    """The probability of one event in a joint."""

    def __init__(self, joint: Joint, event: Event) -> None:
        self._joint, self._event = joint, event
        touched = {joint.knot_of[atom]: None for atom in leaves(event)}
        self._knots = [*touched, *joint.unconditional]
        self._programs: dict[tuple[bool, ...], Program] = {}
        # The usual case, a meet of rows that were judged apart, is their product (reading C9).
        self._factors: list[int] | None = None
        self._bounds: list[tuple[int, int]] = []
        parts = event.parts if isinstance(event, All) else (event,)
        if not any(isinstance(part, Not) for part in parts):
            rows = [knot.row_for(knot.atoms.intersection(parts)) for knot in self._knots]
            numbers = {row: joint.numbers[row] for knot in self._knots for row in knot.rows}
            if all(rows) and all(len(own) == 1 for own in numbers.values()):
                self._factors = [numbers[row][0] for row in rows if row]
                pairs = (pair for knot in self._knots for pair in knot.branches or ())
                self._bounds = [(numbers[low][0], numbers[high][0]) for low, high in pairs]

    def __call__(self, judged: Judged) -> Number:
        if self._factors is not None and (not self._bounds or self._is_in_bounds(judged)):
            value = judged[self._factors[0]] if self._factors else ONE
            for number in self._factors[1:]:
                value = value * judged[number]
            return value
        if self._event == FALSE:
            return ZERO
        values = [v for knot in self._knots for v in self._joint.values(knot, judged).values()]
        if all(isinstance(value, fmpq) for value in values):
            return self._weight(values, Assumptions())
        return derived(self._under_assumptions, values)[0]

    def _is_in_bounds(self, judged: Judged) -> bool:
        for low, high in self._bounds:
            below, above = judged[low], judged[high]
            if not (isinstance(below, fmpq) and isinstance(above, fmpq) and below <= above):
                return False
        return True

    def _under_assumptions(self, given: Assumed) -> Assumed:
        """Other numbers may call for another joint, so the result is redone when they come."""
        value = self._weight(given.values, assumed := Assumptions())
        open_ = (gap for gap in (*assumed.gaps(), *assumed.divisors) if isinstance(gap, Formula))
        return Assumed([value], given.guards.union(*map(nonzero_guard, open_)))

    def _weight(self, numbers: Sequence[Number], assumed: Assumptions) -> Number:
        values: Values = dict(zip((row for knot in self._knots for row in knot.rows), numbers))
        weights: list[Sequence[Number]] = []
        tossed = []
        for knot in self._knots:
            coins = knot.coins(values, assumed)
            tossed.append(coins is not None)
            if coins is None:
                weights.append(knot.weights(values, assumed))
            else:
                weights += [(1 - coins[row], coins[row]) for row in knot.rows]
        if (program := self._programs.get(tuple(tossed))) is None:
            program = self._programs[tuple(tossed)] = self._program(dict(zip(self._knots, tossed)))
        return program.weight(weights)

    def _program(self, tossed: dict[Knot, bool]) -> Program:
        def blocks(knot: Knot) -> Iterator[Sequence[Cell]]:
            if tossed[knot]:
                yield from ((NOTHING, frozenset([row])) for row in knot.rows)
            else:
                yield knot.cells

        def defined(atom: Event) -> Event:
            knot = self._joint.knot_of[atom]
            return knot.by_coins(atom) if tossed[knot] else atom

        cells = [block for knot in self._knots for block in blocks(knot)]
        return Program(rewritten(self._event, defined), cells)
