"""Showing that a formula has no finite model, of whatever size.

z3 gets the formula, with a whole number for the size of each counted set, and facts about sizes
that hold in every finite model: sets cut the objects into the regions of a Venn diagram, a set's
size is the sum over its regions, and a region's is above 0 just when something is in it.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto

from exact.logic.formulas import All, Atom, Count, Formula, Not, Relation, Set, Thing, counts_in
from exact.logic.solver import Clock, inequality, joined, written
from exact.ttr.terms import Term

_MOST_ATOMS, _MOST_REGIONS = 20, 300  # past these, sets are compared two at a time
_SPELT_OUT = 8  # "at least n" is also said with n variables, up to here
Scope = Mapping[Thing, str]


def _applied(function: str, arguments: Sequence[str]) -> str:
    return f"({function} {' '.join(arguments)})" if arguments else function


def _binders(variables: Sequence[str]) -> str:
    return f"({' '.join(f'({variable} Thing)' for variable in variables)})"


def _bound(quantifier: str, variables: Sequence[str], body: str) -> str:
    return f"({quantifier} {_binders(variables)} {body})" if variables else body


def counted_sets(formula: Formula) -> list[Set]:
    """Those of which more is asked than whether they are empty."""
    counts = (count for count in counts_in(formula) if not count.is_existential)
    return list(dict.fromkeys(members for count in counts for _, members in count.terms))


class Diagram(Enum):
    """Which sets the diagram has. The last is slowest, but complete for one-place predicates."""

    COUNTED = auto()
    NONE = auto()
    EVERY = auto()


class Axioms:
    """`lines` is unsatisfiable only if the formula has no finite model."""

    def __init__(
        self, formula: Formula, names: Sequence[Term], diagram: Diagram, clock: Clock
    ) -> None:
        self._clock, self._fresh = clock, itertools.count()
        self._names: Scope = {name: f"n{at}" for at, name in enumerate(names)}
        self._relations: dict[Relation, str] = {}
        self._sizes: dict[Set, str] = {}
        self.lines = ["(declare-sort Thing 0)"]
        self.lines += [f"(declare-const {name} Thing)" for name in self._names.values()]
        if len(names) > 1:
            self._assert(joined("distinct", self._names.values(), ""))
        self._assert(self._text(formula, self._names))
        self._counted = counted_sets(formula)
        counts = list(dict.fromkeys(counts_in(formula)))
        for count in counts:
            if len(count.terms) == 1 and 1 < count.least <= _SPELT_OUT:
                self._spell_out(count)
        if diagram != Diagram.NONE:
            every = dict.fromkeys(members for count in counts for _, members in count.terms)
            sets = every if diagram == Diagram.EVERY else self._counted
            self._diagrams([members for members in sets if not members.parameters])
            if any(members.parameters for members in self._counted):
                self._diagrams(self._counted)

    def _assert(self, text: str) -> None:
        self.lines.append(f"(assert {text})")

    def _declare(self, prefix: str, arity: int, result: str) -> str:
        name = f"{prefix}{next(self._fresh)}"
        self.lines.append(f"(declare-fun {name} ({' Thing' * arity}) {result})")
        return name

    def _text(self, formula: Formula, scope: Scope) -> str:
        self._clock.left()
        return written(formula, lambda leaf: self._leaf(leaf, scope))

    def _leaf(self, leaf: Atom | Count, scope: Scope) -> str:
        if isinstance(leaf, Atom):
            if leaf.relation and leaf.relation not in self._relations:
                self._relations[leaf.relation] = self._declare("r", len(leaf.things), "Bool")
            relation = self._relations[leaf.relation] if leaf.relation else "="
            return _applied(relation, [scope[thing] for thing in leaf.things])
        if leaf.is_existential:
            return self._several(leaf.terms[0][1], 1, scope)
        return inequality(leaf, [self._size(members, scope) for _, members in leaf.terms])

    def _several(self, members: Set, least: int, scope: Scope) -> str:
        variables = [f"x{members.variable}_{at}" for at in range(least)]
        parts = [self._text(members.body, {**scope, members.variable: x}) for x in variables]
        parts += [joined("distinct", variables, "")] * (least > 1)
        return _bound("exists", variables, joined("and", parts, ""))

    def _size(self, members: Set, scope: Scope) -> str:
        if members not in self._sizes:
            self._sizes[members] = self._declare("size", len(members.parameters), "Int")
        return _applied(self._sizes[members], [scope[outer] for outer in members.parameters])

    def _scope(self, members: Set) -> Scope:
        """Sets that depend on other variables are compared where those have the same values."""
        return {**self._names, **{v: f"y{at}" for at, v in enumerate(members.parameters)}}

    def _spell_out(self, count: Count) -> None:
        """A set has n distinct members if it is that large, and otherwise fewer that cover it."""
        scope = self._scope(members := count.terms[0][1])
        few = [f"z{at}" for at in range(count.least - 1)]
        member = self._text(members.body, {**scope, members.variable: "x"})
        cover = f"(=> {member} {joined('or', (f'(= x {z})' for z in few), '')})"
        several = self._several(members, count.least, scope)
        fewer = _bound("exists", few, _bound("forall", ["x"], cover))
        for fact in (
            f"(=> {(large := self._leaf(count, scope))} {several})",
            f"(or {large} {fewer})",
        ):
            self._assert(_bound("forall", [scope[v] for v in members.parameters], fact))

    def _diagrams(self, sets: list[Set]) -> None:
        if sets and not self._diagram(sets):
            for pair in itertools.combinations(sets, 2):
                if any(members in self._counted for members in pair):
                    self._diagram(pair)

    def _diagram(self, sets: Sequence[Set]) -> bool:
        """Say how large each set is, unless there are too many regions."""
        scopes = [{**self._scope(members), members.variable: "x"} for members in sets]
        if (regions := self._regions(sets, scopes)) is None:
            return False
        outer = [f"y{at}" for at in range(max(len(members.parameters) for members in sets))]
        has = [f"in{next(self._fresh)}" for _ in sets]
        for name, members, scope in zip(has, sets, scopes):
            body = self._text(members.body, scope)
            self.lines.append(f"(define-fun {name} {_binders([*outer, 'x'])} Bool {body})")
        # Regions hold the nameless, so that a name counts once however it is described.
        nameless = [f"(not (= x {name}))" for name in self._names.values()]
        facts, sizes = [], []
        for region in regions:
            sizes.append(size := _applied(self._declare("region", len(outer), "Int"), outer))
            tests = [_applied(name, [*outer, "x"]) for name in has]
            tests = [test if inside else f"(not {test})" for test, inside in zip(tests, region)]
            some = _bound("exists", ["x"], joined("and", [*tests, *nameless], ""))
            facts += [f"(>= {size} 0)", f"(= (> {size} 0) {some})"]
        for at, (members, scope) in enumerate(zip(sets, scopes)):
            parts = [size for size, region in zip(sizes, regions) if region[at]]
            parts += [f"(ite {_applied(has[at], [*outer, n])} 1 0)" for n in self._names.values()]
            facts.append(f"(= {self._size(members, scope)} {joined('+', parts, '0')})")
        for fact in facts:
            self._assert(_bound("forall", outer, fact))
        return True

    def _regions(self, sets: Sequence[Set], scopes: Sequence[Scope]) -> list[list[bool]] | None:
        """Which sets an object can be in at once, going by the truth table of their conditions."""
        columns: dict[str, int] = {}
        for members, scope in zip(sets, scopes):
            for leaf in _leaves(members.body):
                columns.setdefault(self._leaf(leaf, scope), len(columns))
        if len(columns) > _MOST_ATOMS:
            return None
        everything = (1 << (1 << len(columns))) - 1

        def rows(formula: Formula, scope: Scope) -> int:
            """A bit for each row of the table."""
            match formula:
                case Not(part):
                    return everything ^ rows(part, scope)
                case All(parts):
                    found = everything
                    for part in parts:
                        found &= rows(part, scope)
                    return found
            return _column(columns[self._leaf(formula, scope)], len(columns))

        regions: list[tuple[int, list[bool]]] = [(everything, [])]
        for members, scope in zip(sets, scopes):
            inside = rows(members.body, scope)
            regions = [
                (part, [*region, is_in])
                for whole, region in regions
                for part, is_in in ((whole & inside, True), (whole & ~inside, False))
                if part
            ]
            if len(regions) > _MOST_REGIONS:
                return None
        return [region for _, region in regions if any(region)]


def _column(position: int, width: int) -> int:
    """The rows of a truth table in which one of its atoms is true."""
    rows = (1 << (1 << position)) - 1
    for level in range(position + 1, width):
        rows |= rows << (1 << level)
    return rows


def _leaves(formula: Formula) -> Iterator[Atom | Count]:
    if isinstance(formula, Not):
        yield from _leaves(formula.part)
    elif isinstance(formula, All):
        for part in formula.parts:
            yield from _leaves(part)
    else:
        yield formula
