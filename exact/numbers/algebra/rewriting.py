"""Operations that go through a formula from the inside out: replacing, deriving, storing."""

from __future__ import annotations

import copyreg
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import sympy as sp

from exact.budget import require
from exact.errors import UndefinedError
from exact.numbers.deferral import Assumed, Deferred, Source, deferred
from exact.numbers.formula import (
    ONE,
    ZERO,
    Atom,
    Formula,
    Log,
    Number,
    Power,
    Product,
    Sum,
    atom,
    folded,
    inside_out,
    product,
    raised,
    total,
)
from exact.numbers.powers import log, power

PowerRule = Callable[[Number, Number], Number]
LogRule = Callable[[Number], Number]
Instruction = tuple[type[Formula], Any]


def _instruction(formula: Formula, name: Callable[[Number], object]) -> Instruction:
    """How a formula is made from its parts, with each part put through `name`."""
    match formula:
        case Sum():
            return Sum, (formula.offset, [(name(term), by) for term, by in formula.terms.items()])
        case Product():
            return Product, [(name(factor), count) for factor, count in formula.factors.items()]
        case Power():
            return Power, (name(formula.base), name(formula.exponent))
        case Log():
            return Log, name(formula.argument)
        case Deferred():
            return Deferred, (formula.source, formula.index)
    assert isinstance(formula, Atom)
    return Atom, formula.expr


def _execute(
    instruction: Instruction,
    value: Callable[[Any], Number],
    power_rule: PowerRule = power,
    log_rule: LogRule = log,
) -> Number:
    kind, data = instruction
    if kind is Sum:
        return total([data[0], *(value(term) * by for term, by in data[1])])
    if kind is Product:
        return product([raised(value(factor), count) for factor, count in data])
    if kind is Power:
        return power_rule(value(data[0]), value(data[1]))
    if kind is Log:
        return log_rule(value(data))
    return deferred(*data) if kind is Deferred else atom(data)


def rewritten(
    values: Sequence[Number],
    replace: Callable[[Atom], Number],
    power_rule: PowerRule = power,
    log_rule: LogRule = log,
) -> list[Number]:
    """The values with each atom replaced. What they share is worked out once."""

    def step(formula: Formula, new: Callable[[Number], Number]) -> Number:
        if isinstance(formula, Atom):
            return replace(formula)
        if all(new(part) is part for part in formula.parts):
            return formula
        return _execute(_instruction(formula, lambda part: part), new, power_rule, log_rule)

    return folded(values, lambda rational: rational, step)


def sources_in(*values: Number) -> list[Source]:
    lazy = [value for value in values if isinstance(value, Formula) and value.lazy]
    return list({part.source: None for part in inside_out(*lazy) if isinstance(part, Deferred)})


def opened(values: Sequence[Number], constants: bool = False) -> Assumed:
    """The values with each deferred formula worked out; with `constants`, deferred numbers too."""
    sources = [source for source in sources_in(*values) if constants or source.symbols]
    if not sources:
        return Assumed(values)
    exact = {source: source.exact() for source in sources}

    def replace(leaf: Atom) -> Number:
        if isinstance(leaf, Deferred) and leaf.source in exact:
            return exact[leaf.source].values[leaf.index]
        return leaf

    inner = opened(rewritten(values, replace), constants)
    return Assumed(inner.values, inner.guards.union(*(found.guards for found in exact.values())))


def at_point(value: Number, point: Mapping[sp.Symbol, Number]) -> Number:
    """The value at a point where it is continuous; anywhere else, an `UndefinedError`."""

    def replace(leaf: Atom) -> Number:
        if not leaf.expr.is_Symbol and leaf.expr.free_symbols & point.keys():
            raise UndefinedError(f"cannot look inside {leaf.expr.func}")
        return point.get(leaf.expr, leaf)

    return rewritten([value], replace, _continuous_power)[0] if point else value


def _continuous_power(base: Number, exponent: Number) -> Number:
    if base == 0 and (isinstance(exponent, Formula) or exponent <= 0):
        raise UndefinedError("0 to a power that may not be positive")
    return power(base, exponent)


def continued(formula: Formula, limit_of: Callable[[Number], Number]) -> Number:
    """A formula's limit from those of its parts, if it is continuous there."""
    if isinstance(formula, Atom):
        raise UndefinedError(f"cannot look inside {formula.expr.func}")
    return _execute(_instruction(formula, lambda part: part), limit_of, _continuous_power)


def derivative(value: Number, symbol: sp.Symbol) -> Number:
    def step(formula: Formula, slope: Callable[[Number], Number]) -> Number:
        match formula:
            case Atom() if formula.expr == symbol:
                return ONE
            case Atom() if symbol in formula.expr.free_symbols:
                message = f"cannot differentiate {formula.expr.func}"
                raise UndefinedError(message, "take each of its cases apart")
            case Sum():
                return total(slope(term) * by for term, by in formula.terms.items())
            case Product():
                return total(
                    formula / factor * slope(factor) * count
                    for factor, count in formula.factors.items()
                    if slope(factor) != 0
                )
            case Power():
                base, exponent = formula.base, formula.exponent
                through_base = formula * exponent * slope(base) / base
                return formula * slope(exponent) * log(base) + through_base
            case Log():
                return slope(formula.argument) / formula.argument
        return ZERO

    (value,) = opened([value]).values
    work = sum(len(part.parts) ** 2 for part in inside_out(value) if isinstance(part, Product))
    instead = "give some symbols a value; to solve, use thresholds"
    require("steps", work // 4, "this derivative", instead)
    return folded([value], lambda rational: ZERO, step)[0]


def _pickled(formula: Formula) -> tuple[Any, ...]:
    """A flat list of instructions, in which a part is named by its position."""
    order = {part: position for position, part in enumerate(inside_out(formula))}

    def name(part: Number) -> object:
        return order[part] if isinstance(part, Formula) else part

    return _unpickled, ([_instruction(part, name) for part in order],)


def _unpickled(program: list[Instruction]) -> Number:
    made: list[Number] = []
    for instruction in program:
        made.append(_execute(instruction, lambda at: made[at] if isinstance(at, int) else at))
    return made[-1]


for kind in (Atom, Deferred, Sum, Product, Power, Log):
    copyreg.pickle(kind, _pickled)
