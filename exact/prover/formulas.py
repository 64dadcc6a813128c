"""The kernel's terms as formulas again: as they stand, or at a point."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import sympy as sp
from flint import fmpq

from exact.errors import UndefinedError
from exact.numbers import powers
from exact.numbers.expressions import extremum
from exact.numbers.formula import Number, atom, product, total
from exact.numbers.signs import sign
from exact.prover.kernel import terms as t
from exact.prover.kernel.terms import RELATIONS, Term


def _applied(term: Term, args: list[Number]) -> Number:
    """What formulas have no operation for becomes a name."""
    match term.op:
        case "number":
            return fmpq(term.value)
        case "add" | "mul":
            return (total if term.op == "add" else product)(args)
        case "power":
            return powers.power(*args)
        case "exp" | "log" if term.op == "exp" or args[0] != 0:
            return (powers.exp if term.op == "exp" else powers.log)(*args)
        case "max" | "min":
            return extremum(sp.Max if term.op == "max" else sp.Min, args)
        case "given":
            return args[0]
    return atom(sp.pi if term.op == "pi" else sp.Symbol(f"{term.op}(…)"))


class Formulas:
    """A name in a term stands for the one of the `symbols` that has it."""

    def __init__(self, symbols: Iterable[sp.Symbol] = ()) -> None:
        self._done: dict[Term, Number] = {t.symbol(str(one)): atom(one) for one in symbols}

    def of(self, root: Term) -> Number:
        done = self._done
        for term in () if root in done else t.inside_out(root):
            if term not in done:
                args = [done[arg] for arg in term.args]
                is_symbol = term.op == "symbol"
                done[term] = atom(sp.Symbol(term.value)) if is_symbol else _applied(term, args)
        return done[root]


def value_of(root: Term, point: Mapping[str, Number]) -> Number | None:
    """None if it is undefined there. Unlike the kernel, this knows that √0 is 0."""
    done: dict[Term, Number] = {t.symbol(name): value for name, value in point.items()}
    for term in t.inside_out(root, leaves=["if"]):
        if term.op == "if":
            if (is_met := holds_at(term.args[0], term.value, term.args[1], point)) is None:
                return None
            found = value_of(term.args[2 if is_met else 3], point)
        elif term.op == "symbol":
            found = done.get(term, atom(sp.Symbol(term.value)))
        else:
            args = [done[arg] for arg in term.args]
            found = _applied(term, args) if _is_defined(term.op, args) else None
        if found is None:
            return None
        done[term] = found
    return done[root]


def holds_at(left: Term, relation: str, right: Term, point: Mapping[str, Number]) -> bool | None:
    """None if a side is undefined there."""
    first, second = value_of(left, point), value_of(right, point)
    return None if first is None or second is None else _sign(first - second) in RELATIONS[relation]


def _is_defined(op: str, args: list[Number]) -> bool:
    match op, args:
        case "log", [argument]:
            return _sign(argument) > 0
        case "given", [_, *guards]:
            return all(_sign(guard) > 0 for guard in guards)
        case "power", [base, fmpq() as exponent] if exponent.q == 1:
            return exponent > 0 or _sign(base) != 0
        case "power", [base, exponent]:
            return (_sign(base) or _sign(exponent)) > 0
    return True


def _sign(value: Number) -> int:
    if (found := sign(value)) is None:
        raise UndefinedError("cannot tell whether a part is 0 at this point")
    return found
