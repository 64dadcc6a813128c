"""Operations that go through a formula from the inside out: replacing, deriving, storing."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import sympy as sp

from exact.budget import require
from exact.errors import UndefinedError
from exact.numbers.formula import (
    ONE,
    ZERO,
    Assumed,
    Atom,
    Deferred,
    Formula,
    Log,
    Number,
    Power,
    Product,
    Source,
    Sum,
    atom,
    deferred,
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
    done: dict[Formula, Number] = {}

    def new(value: Number) -> Number:
        return done[value] if isinstance(value, Formula) else value

    for formula in inside_out(*values):
        if isinstance(formula, Atom):
            done[formula] = replace(formula)
        elif all(done[part] is part for part in formula.parts):
            done[formula] = formula
        else:
            instruction = _instruction(formula, lambda part: part)
            done[formula] = _execute(instruction, new, power_rule, log_rule)
    return [new(value) for value in values]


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
    slopes: dict[Formula, Number] = {}

    def slope(part: Number) -> Number:
        return slopes[part] if isinstance(part, Formula) else ZERO

    (value,) = opened([value]).values
    work = sum(len(part.parts) ** 2 for part in inside_out(value) if isinstance(part, Product))
    require(
        "steps", work // 4, "this derivative", "give some symbols a value; to solve, use thresholds"
    )
    for formula in inside_out(value):
        result: Number = ZERO
        match formula:
            case Atom() if formula.expr == symbol:
                result = ONE
            case Atom() if symbol in formula.expr.free_symbols:
                raise UndefinedError(
                    f"cannot differentiate {formula.expr.func}", "take each of its cases apart"
                )
            case Sum():
                result = total(slope(term) * by for term, by in formula.terms.items())
            case Product():
                result = total(
                    formula / factor * slope(factor) * count
                    for factor, count in formula.factors.items()
                    if slope(factor) != 0
                )
            case Power():
                base, exponent = formula.base, formula.exponent
                result = formula * slope(exponent) * log(base)
                result += formula * exponent * slope(base) / base
            case Log():
                result = slope(formula.argument) / formula.argument
        slopes[formula] = result
    return slope(value)


def to_program(formula: Formula) -> list[Instruction]:
    """A flat list for pickling, in which a part is named by its position."""
    order = {part: position for position, part in enumerate(inside_out(formula))}

    def name(part: Number) -> object:
        return order[part] if isinstance(part, Formula) else part

    return [_instruction(part, name) for part in order]


def from_program(program: list[Instruction]) -> Number:
    made: list[Number] = []
    for instruction in program:
        made.append(_execute(instruction, lambda at: made[at] if isinstance(at, int) else at))
    return made[-1]
