"""From a claim to goals: each a formula, and the signs that it may take."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import sympy as sp

from exact.errors import ExactError, quoted
from exact.numbers.bridge import from_sympy
from exact.numbers.formula import Atom, Formula, Log, Number, Power, Product, inside_out
from exact.numbers.rewriting import derivative

Signs = frozenset[int]
POSITIVE, NEGATIVE, NULL = frozenset({1}), frozenset({-1}), frozenset({0})
NONZERO = POSITIVE | NEGATIVE
_RELATIONS = {
    "==": NULL,
    "!=": NONZERO,
    ">": POSITIVE,
    ">=": POSITIVE | NULL,
    "<": NEGATIVE,
    "<=": NEGATIVE | NULL,
}
# Defined wherever their arguments are. The prover treats each as one more unknown.
_TOTAL_FUNCTIONS = (sp.Max, sp.Min, sp.Abs, sp.sin, sp.cos)


class Goal(NamedTuple):
    value: Number
    allowed: Signs
    is_condition: bool = False  # it says only that some part of the claim is defined


class Monotone(NamedTuple):
    """The claim that an expression never falls (or never rises) as a symbol grows."""

    expr: sp.Expr
    symbol: sp.Symbol
    rising: bool


def conjuncts(claim: Any) -> list[Any]:
    """The relations in a claim. sympy's own true and false are kept as they are."""
    if isinstance(claim, bool) or getattr(claim, "dtype", None) == "bool":
        hint = "write sp.Eq(a, b): a == b compares shapes, so it is False for many true identities"
        raise ExactError(f"the claim is Python's {claim}, with nothing left to prove", hint)
    if isinstance(claim, Monotone | sp.Rel) or claim is sp.true or claim is sp.false:
        return [claim]
    if isinstance(claim, sp.And | list | tuple):
        if not (parts := claim.args if isinstance(claim, sp.And) else claim):
            raise ExactError("there is no claim in this list", "put at least one in it")
        return [relation for part in parts for relation in conjuncts(part)]
    hint = "write a < b, a <= b or sp.Eq(a, b), and join claims with & or in a list"
    raise ExactError(f"{quoted(claim)} is not a claim that can be proved here", hint)


def sides_of(relation: Any) -> list[sp.Expr]:
    sides = [relation.expr] if isinstance(relation, Monotone) else list(relation.args)
    if not all(isinstance(side, sp.Expr) for side in sides):
        raise ExactError(f"{quoted(relation)} does not compare numbers", "compare two expressions")
    return sides


def goals_of(relations: list[Any]) -> list[Goal]:
    """The main goals, and then the conditions under which every part of them is defined."""
    goals, conditions = [], {}
    for relation in relations:
        if relation is sp.true:
            continue
        sides = sides_of(relation)
        if isinstance(relation, Monotone):
            slope = derivative(from_sympy(relation.expr), relation.symbol)
            goals.append(Goal(slope, _RELATIONS[">=" if relation.rising else "<="]))
        else:
            goals.append(
                Goal(from_sympy(sides[0]) - from_sympy(sides[1]), _RELATIONS[relation.rel_op])
            )
        conditions.update(dict.fromkeys(_conditions(sides)))
    return [*goals, *conditions]


def _conditions(sides: list[sp.Expr]) -> Iterator[Goal]:
    """Read from sympy's own tree: our formulas cancel (2x − 2)/(x − 1), and would lose its pole."""
    seen, stack = set(), list(sides)
    while stack:
        if (part := stack.pop()) in seen:
            continue
        seen.add(part)
        stack += [inner for inner in part.args if isinstance(inner, sp.Expr)]
        if isinstance(part, sp.Pow) and not (part.exp.is_Integer and part.exp >= 0):
            yield Goal(from_sympy(part.base), NONZERO if part.exp.is_Integer else POSITIVE, True)
        elif isinstance(part, sp.log):
            yield Goal(from_sympy(part.args[0]), POSITIVE, True)
        elif isinstance(formula := getattr(part, "formula", None), Formula):
            yield from conditions_in(formula)


def conditions_in(value: Number) -> Iterator[Goal]:
    for part in inside_out(value):
        if isinstance(part, Product):
            yield from (
                Goal(factor, NONZERO, True) for factor, by in part.factors.items() if by < 0
            )
        elif isinstance(part, Power | Log):
            yield Goal(part.base if isinstance(part, Power) else part.argument, POSITIVE, True)


def unsupported(relations: list[Any]) -> sp.Expr | None:
    """A function in the claim that may be undefined somewhere, for all that we can tell."""
    stack = [
        side for relation in relations if relation is not sp.true for side in sides_of(relation)
    ]
    seen = set()
    while stack:
        if (part := stack.pop()) in seen:
            continue
        seen.add(part)
        if isinstance(formula := getattr(part, "formula", None), Formula):
            stack += [leaf.expr for leaf in inside_out(formula) if isinstance(leaf, Atom)]
        elif part.is_Atom or isinstance(
            part, (sp.Add, sp.Mul, sp.Pow, sp.exp, sp.log, *_TOTAL_FUNCTIONS)
        ):
            stack += part.args
        else:
            return part
    return None
