"""Putting formulas to z3, as SMT-LIB text. Every name in that text is ours, never a user's."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Iterable
from typing import Any

from exact.extras import optional
from exact.logic.formulas import All, Atom, Count, Formula, Not

_MEGABYTES = 1000


class OutOfTime(Exception):
    pass


def joined(operator: str, parts: Iterable[str], unit: str) -> str:
    listed = list(parts)
    return f"({operator} {' '.join(listed)})" if len(listed) > 1 else listed[0] if listed else unit


def numeral(number: int) -> str:
    return str(number) if number >= 0 else f"(- {-number})"


def written(formula: Formula, leaf: Callable[[Atom | Count], str]) -> str:
    match formula:
        case Not(part):
            return f"(not {written(part, leaf)})"
        case All(parts):
            return joined("and", (written(part, leaf) for part in parts), "true")
    return leaf(formula)


def inequality(count: Count, sizes: Iterable[str]) -> str:
    terms = (f"(* {numeral(by)} {size})" for (by, _), size in zip(count.terms, sizes))
    return f"(>= {joined('+', terms, '0')} {numeral(count.least)})"


class Clock:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def left(self) -> float:
        if (left := self._end - time.monotonic()) <= 0:
            raise OutOfTime
        return left


class Solver:
    """One problem. It has a context of its own, since z3's cannot be shared between threads."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._z3 = optional("z3", "logic")
        self._solver = self._z3.SimpleSolver(ctx=self._z3.Context())
        self._model: Any = None
        self._guards = (f"also{number}" for number in itertools.count())
        self._solver.from_string("\n".join(lines))

    def is_satisfiable(self, seconds: float, also: str = "true") -> bool | None:
        """None if z3 cannot tell in time. A success keeps `also`, and the model for `values`."""
        solver, z3, guard = self._solver, self._z3, next(self._guards)
        # An assumption rather than `push`, which does work that the timeout does not cover.
        solver.from_string(f"(declare-const {guard} Bool) (assert (=> {guard} {also}))")
        solver.set(timeout=min(2**31, 1 + int(1000 * seconds)), max_memory=_MEGABYTES)
        answer = solver.check(assumed := z3.Bool(guard, solver.ctx))
        if answer == z3.sat:
            self._model = solver.model()
            solver.add(assumed)
        elif answer == z3.unknown and "keyboard" in solver.reason_unknown():
            raise KeyboardInterrupt  # z3 takes over the signal while it works
        return None if answer == z3.unknown else bool(answer == z3.sat)

    def values(self) -> dict[str, int]:
        """The constants of the last model, with 1 for true. One that is left out may be 0."""
        z3, model = self._z3, self._model
        values = {name.name(): model[name] for name in model.decls() if not name.arity()}
        return {
            name: value.as_long() if z3.is_int_value(value) else int(z3.is_true(value))
            for name, value in values.items()
        }
