"""The search for a small finite model of a formula.

Beside the names, there are a few kinds of nameless object, each with a number of copies that
nothing tells apart. So "at least 100 poets" costs no more than "a poet".
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from exact.logic.formulas import Atom, Count, Formula, Relation, Set, Thing, atoms_in
from exact.logic.solver import Clock, Solver, inequality, joined, written
from exact.ttr.terms import IND, PType, Term

Scope = Mapping[int, Thing]  # from a variable to a name, or to the number of a kind

_MOST_CASES = 50_000  # z3 reads a problem before its clock starts


class TooLarge(Exception):
    pass


class Structure(NamedTuple):
    copies: list[int]  # of each kind
    facts: list[tuple[Relation, tuple[Thing, ...]]]


class Search:
    """For the models with at most this many kinds."""

    def __init__(self, formula: Formula, names: Sequence[Term], kinds: int, clock: Clock) -> None:
        self._clock, self._things = clock, [*names, *range(kinds)]
        self._copies = [f"copies{kind}" for kind in range(kinds)]
        self._facts: dict[tuple[Relation, tuple[Thing, ...]], str] = {}
        self._counts: dict[tuple[int, tuple[Thing, ...]], str] = {}
        self._lines = [f"(declare-const {name} Int)" for name in self._copies]
        # Identity between variables would tell copies apart.
        most = ["1"] * any(
            atom.relation is None and all(isinstance(thing, int) for thing in atom.things)
            for atom in atoms_in(formula)
        )
        self._lines.append(f"(assert (>= {' '.join([*most, *self._copies])} 0))")
        self._lines.append(f"(assert {self._text(formula, {})})")
        self._solver = Solver(self._lines)

    def _text(self, formula: Formula, scope: Scope) -> str:
        return written(formula, lambda leaf: self._leaf(leaf, scope))

    def _leaf(self, leaf: Atom | Count, scope: Scope) -> str:
        if isinstance(leaf, Count):
            return self._count(leaf, scope)
        things = tuple(scope[thing] if isinstance(thing, int) else thing for thing in leaf.things)
        if leaf.relation is None:
            return "true" if things[0] == things[1] else "false"
        if (fact := (leaf.relation, things)) not in self._facts:
            self._facts[fact] = f"fact{len(self._facts)}"
            self._lines.append(f"(declare-const {self._facts[fact]} Bool)")
        return self._facts[fact]

    def _count(self, count: Count, scope: Scope) -> str:
        key = id(count), tuple(scope[v] for _, members in count.terms for v in members.parameters)
        if key not in self._counts:
            self._clock.left()
            if len(self._counts) * len(self._things) > _MOST_CASES:
                raise TooLarge
            tests = [self._members(members, scope) for _, members in count.terms]
            if count.is_existential:
                text = joined("or", (f"(and (> {n} 0) {test})" for n, test in tests[0]), "false")
            else:
                parts = [[f"(ite {test} {n} 0)" for n, test in own] for own in tests]
                text = inequality(count, [joined("+", own, "0") for own in parts])
            self._counts[key] = f"count{len(self._counts)}"
            self._lines.append(f"(define-fun {self._counts[key]} () Bool {text})")
        return self._counts[key]

    def _members(self, members: Set, scope: Scope) -> list[tuple[str, str]]:
        """For each name and kind, its number of copies and whether it is in the set."""
        return [
            (
                self._copies[thing] if isinstance(thing, int) else "1",
                self._text(members.body, {**scope, members.variable: thing}),
            )
            for thing in self._things
        ]

    def succeeds(self, seconds: float) -> bool | None:
        return self._solver.is_satisfiable(seconds)

    def _situations_are_no_individuals(self) -> str:
        """A model may let one object be both, but is easier to read if it does not."""
        clashes = [
            f"(and {name} {individual})"
            for (relation, things), name in self._facts.items()
            if relation.judges and isinstance(relation.pattern, PType)
            if (individual := self._facts.get((Relation(IND, True), things[:1])))
        ]
        return f"(not {joined('or', clashes, 'false')})"

    def smallest(self, seconds: float) -> Structure:
        """After a success: the fewest objects, and then no fact that could be left out."""
        solver, total = self._solver, joined("+", self._copies, "0")

        def size() -> int:
            values = solver.values()
            return sum(values.get(name, 0) for name in self._copies)

        solver.is_satisfiable(seconds, self._situations_are_no_individuals())
        low, high = 0, size()
        while low < high:
            if solver.is_satisfiable(seconds, f"(<= {total} {(middle := (low + high) // 2)})"):
                high = size()
            else:
                low = middle + 1
        while True:
            values = solver.values()
            true = [name for name in self._facts.values() if values.get(name)]
            fewer = [f"(not {name})" for name in self._facts.values() if not values.get(name)]
            fewer += [f"(not {joined('and', true, 'true')})", f"(<= {total} {high})"]
            if not solver.is_satisfiable(seconds, joined("and", fewer, "")):
                facts = [fact for fact, name in self._facts.items() if values.get(name)]
                return Structure([values.get(name, 0) for name in self._copies], facts)
