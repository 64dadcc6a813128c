"""The joint distribution over the atoms of rows that bear on one another.

An atom holds only as part of a row that holds. A row is a coin, tossed where the rows about fewer
of its atoms leave it open; so rows are independent as far as they can be. If that does not give
every row back, the joint is the nearest that does. Nothing here depends on an order or a name.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from exact.budget import require
from exact.errors import ModelError
from exact.learning.joints.events import NOTHING, Cases, Cell, Event, all_of, any_of
from exact.learning.joints.projection import Equations, too_symbolic
from exact.numbers.formula import ONE, ZERO, Number, product, total
from exact.numbers.side_conditions import SideConditions
from exact.numbers.signs import is_zero
from exact.probability.components import components

Values = Mapping[Cases, Number]
Truths = tuple[bool, ...]  # which rows hold
_WHAT, _INSTEAD = "the joint table of one situation", "record fewer overlapping types for it"


class Rule(NamedTuple):
    """Of some `atoms`, fewer than `too_many` hold; unless the atom that they imply holds too."""

    atoms: Cell
    too_many: int
    implied: Any = None


class NoJoint(ModelError):
    """Whoever knows how the `rows` were written lists them in its place."""

    def __init__(self, rows: list[Cases]) -> None:
        super().__init__("no joint distribution fits the rows", "see .conditions")
        self.rows = rows


class Assumptions(SideConditions):
    """What a joint with symbols takes for granted: signs, and that its `divisors` are not 0."""

    def __init__(self) -> None:
        super().__init__()
        self.divisors: list[Number] = []

    def ratio(self, top: Number, bottom: Number) -> Number:
        if is_zero(bottom):
            return ZERO
        self.divisors.append(bottom)
        return top / bottom


def atoms_of(row: Cases) -> Cell:
    return NOTHING.union(*row)


def _holds(row: Cases, cell: Cell) -> bool:
    return any(case <= cell for case in row)


def knots(rows: Iterable[Cases], rules: Iterable[Rule]) -> list[Knot]:
    """The rows, in groups that are independent of each other."""
    items: list[Any] = list(rows)
    known = NOTHING.union(*map(atoms_of, items))
    for atoms, too_many, implied in rules:
        if len(atoms := atoms & known) >= too_many and (implied is None or implied in known):
            items.append(Rule(atoms, too_many, implied))

    def links(item: Any) -> Cell:
        return item.atoms | ({item.implied} - {None}) if type(item) is Rule else atoms_of(item)

    return [
        Knot([i for i in group if type(i) is not Rule], [i for i in group if type(i) is Rule])
        for group in components(items, links)
    ]


class Knot:
    """All that does not depend on the rows' values is worked out once."""

    def __init__(self, rows: list[Cases], rules: list[Rule]) -> None:
        self.rows, self._rules = rows, rules
        self.atoms = NOTHING.union(*map(atoms_of, rows))
        self.is_one_coin = len(rows) == len(rows[0]) == 1 and bool(self.atoms) and not rules

    @cached_property
    def _parents(self) -> dict[Cases, list[Cases]]:
        """For each row, those about only some of its atoms. They come before it."""
        own = {row: atoms_of(row) for row in self.rows}
        ordered = sorted(own, key=lambda row: len(own[row]))
        return {row: [other for other in ordered if own[other] < own[row]] for row in ordered}

    @cached_property
    def _rows_with(self) -> dict[Any, list[Cases]]:
        found: dict[Any, list[Cases]] = {}
        for row in self.rows:
            for atom in atoms_of(row):
                found.setdefault(atom, []).append(row)
        return found

    def _is_own(self, atom: Any, row: Cases) -> bool:
        return all(_holds(row, *other) for other in self._rows_with[atom])

    @cached_property
    def _is_coins(self) -> bool:
        """Whether each row is a meet with an atom of its own, so that no others make it true."""
        if any(len(row) != 1 for row in self.rows) or any(
            rule.implied is None or rule.too_many > 1 for rule in self._rules
        ):
            return False
        return all(any(self._is_own(atom, row) for atom in atoms_of(row)) for row in self.rows)

    @cached_property
    def branches(self) -> list[tuple[Cases, Cases]] | None:
        """If the coins make a tree, each row with the one that it refines and may not exceed."""
        if not self._is_coins:
            return None
        pairs = [(row, parents[-1]) for row, parents in self._parents.items() if parents]
        is_tree = all(len(self._parents[row]) == len(self._parents[up]) + 1 for row, up in pairs)
        return pairs if is_tree else None

    def row_for(self, atoms: Cell) -> Cases | None:
        """In a tree of coins, the row that holds just when all of some atoms do."""
        if self.is_one_coin:
            return self.rows[0]
        for row in self.rows if self.branches is not None else ():
            if atoms <= atoms_of(row) and any(self._is_own(atom, row) for atom in atoms):
                return row
        return None

    def coins(self, values: Values, assumed: Assumptions) -> dict[Cases, Number] | None:
        """The weight of each row's coin, if coins alone give the rows back."""
        if not self._is_coins:
            return None
        chances: dict[Cases, Number] = {}
        for row, parents in self._parents.items():
            mass = product([chances[parent] for parent in parents]) if parents else ONE
            if parents and not assumed.at_most(values[row], mass):
                return None
            chances[row] = assumed.ratio(values[row], mass) if parents else values[row]
        return chances

    def by_coins(self, atom: Any) -> Event:
        return any_of(all_of([*self._parents[row], row]) for row in self._rows_with[atom])

    def table(self, values: Values, assumed: Assumptions) -> dict[Cell, Number]:
        """The probability of each cell."""
        if (chances := self.coins(values, assumed)) is None:
            return dict(zip(self.cells, self.weights(values, assumed)))
        joint: dict[Cell, Number] = {NOTHING: ONE}
        for row, chance in chances.items():
            needed = NOTHING.union(*map(atoms_of, self._parents[row]))
            for cell, weight in [pair for pair in joint.items() if needed <= pair[0]]:
                joint[cell], joint[cell.union(*row)] = weight * (1 - chance), weight * chance
            require("combinations", 16 * len(joint), _WHAT, _INSTEAD)
        return joint

    @cached_property
    def _is_one_group(self) -> bool:
        return Rule(self.atoms, 2) in self._rules and all(
            len(atoms_of(row)) == 1 for row in self.rows
        )

    @cached_property
    def cells(self) -> list[Cell]:
        """Each way for some rows to hold that the rules allow."""
        if self._is_one_group:
            return [NOTHING, *map(atoms_of, self.rows)]
        found = {NOTHING: None}
        for case in {case: None for row in self.rows for case in row}:
            grown = [self._completed(cell | case) for cell in found]
            found.update({cell: None for cell in grown if cell is not None})
            require("combinations", 16 * len(found), _WHAT, _INSTEAD)
        return list(found)

    def _completed(self, cell: Cell) -> Cell | None:
        for atoms, too_many, implied in self._rules:
            if len(atoms & cell) >= too_many and implied not in cell:
                return None if implied is None else self._completed(cell | {implied})
        return cell

    @cached_property
    def _alike(self) -> dict[Truths, list[int]]:
        """The cells that no row tells apart."""
        found: dict[Truths, list[int]] = {}
        for at, cell in enumerate(self.cells):
            found.setdefault(tuple([_holds(row, cell) for row in self.rows]), []).append(at)
        return found

    @cached_property
    def _equations(self) -> Equations:
        return Equations([(*truths, True) for truths in self._alike])

    def weights(self, values: Values, assumed: Assumptions) -> list[Number]:
        """The probability of each of the `cells`, even over those that no row tells apart."""
        sums = [values[row] for row in self.rows]
        if self._is_one_group:
            if not assumed.at_most(mass := total(sums), ONE):
                raise NoJoint(self.rows)
            return [1 - mass, *sums]
        shares = self._shares(values, [*sums, ONE], assumed)
        if shares is None or not all(assumed.at_most(ZERO, share) for share in shares):
            raise NoJoint(self.rows)
        weights: list[Number] = [ZERO] * len(self.cells)
        for places, share in zip(self._alike.values(), shares):
            for at in places:
                weights[at] = share / len(places)
        return weights

    def _shares(
        self, values: Values, sums: list[Number], assumed: Assumptions
    ) -> list[Number] | None:
        equations, divisors = self._equations, assumed.divisors
        if not equations.has_one_solution:
            start = self._as_if_independent(values, assumed)
            if equations.are_met(start, sums):
                return start
            if kept := {truths: q for truths, q in zip(self._alike, start) if not is_zero(q)}:
                is_whole = len(kept) == len(start)
                fewer = equations if is_whole else Equations([(*truths, True) for truths in kept])
                found = fewer.nearest(list(kept.values()), sums, divisors)
                if found and all(assumed.at_most(ZERO, share) for share in found):
                    shares = dict(zip(kept, found))
                    return [shares.get(truths, ZERO) for truths in self._alike]
                if found and not fewer.has_one_solution:  # only numbers can be held at 0
                    raise too_symbolic()
        return equations.nearest([ONE] * len(self._alike), sums, divisors)

    @cached_property
    def _tosses(self) -> list[_Toss]:
        """Rows that have the same parents and exclude each other are tossed together."""
        families: dict[tuple[Cases, ...], list[int]] = {}
        for at, row in enumerate(self.rows):
            families.setdefault(tuple(self._parents[row]), []).append(at)
        together = {
            pair
            for truths in self._alike
            for pair in itertools.permutations(itertools.compress(itertools.count(), truths), 2)
        }
        tosses = []
        for parents, family in families.items():
            rivals = {a: frozenset(b for b in family if (a, b) not in together) for a in family}
            groups = {
                own if all(rivals[b] == own for b in own) else frozenset([a]): None
                for a, own in rivals.items()
            }
            above = knots(parents, self._rules)
            tosses += [_Toss(self, above, sorted(group), list(self._alike)) for group in groups]
        return tosses

    def _as_if_independent(self, values: Values, assumed: Assumptions) -> list[Number]:
        return [
            product(factors)
            for factors in zip(*(toss.factors(values, assumed) for toss in self._tosses))
        ]


class _Toss:
    """The coin of one row, or the die of some that exclude each other."""

    def __init__(
        self, knot: Knot, above: list[Knot], members: list[int], cases: list[Truths]
    ) -> None:
        self._rows, self._above = [knot.rows[at] for at in members], above
        places = [knot.rows.index(row) for parent in above for row in parent.rows]
        # For each case: what the parents say, and which member holds.
        self._cases = [
            (
                tuple([truths[at] for at in places]),
                next((side for side, at in enumerate(members) if truths[at]), None),
            )
            for truths in cases
        ]
        self._sides: dict[Truths, set[int | None]] = {}
        for said, side in self._cases:
            self._sides.setdefault(said, set()).add(side)

    def factors(self, values: Values, assumed: Assumptions) -> list[Number]:
        """For each case, the chance that the toss falls as it does there."""
        if all(len(sides) == 1 for sides in self._sides.values()):
            return [ONE] * len(self._cases)
        masses: list[tuple[Truths, Number]] = [((), ONE)]
        for parent in self._above:
            table = parent.table(values, assumed).items()
            own = [(tuple([_holds(row, cell) for row in parent.rows]), p) for cell, p in table]
            masses = [(said + more, mass * p) for said, mass in masses for more, p in own]
        ways = [(self._sides.get(said, set()), mass) for said, mass in masses]
        chances: dict[int | None, Number] = {}
        for side, row in enumerate(self._rows):
            forced = total(mass for sides, mass in ways if sides == {side})
            free = total(mass for sides, mass in ways if sides > {side})
            chances[side] = _clipped(assumed.ratio(values[row] - forced, free), assumed)
        rests = {
            said: _clipped(1 - total(chances[side] for side in sides - {None}), assumed)
            for said, sides in self._sides.items()
        }
        return [
            ONE if len(self._sides[said]) == 1 else chances.get(side, rests[said])
            for said, side in self._cases
        ]


def _clipped(chance: Number, assumed: Assumptions) -> Number:
    if not assumed.at_most(ZERO, chance):
        return ZERO
    return chance if assumed.at_most(chance, ONE) else ONE
