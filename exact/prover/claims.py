"""The relations in a claim; and their sides as numbers, with the conditions that they need."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple

import sympy as sp
from flint import fmpq

from exact.errors import ExactError, Place, quoted
from exact.numbers.algebra.rewriting import opened
from exact.numbers.bridge import to_number
from exact.numbers.deferral import Deferred
from exact.numbers.formula import Atom, Formula, Log, Number, Power, Product, inside_out, symbols_in
from exact.numbers.substitution import substituted
from exact.prover.kernel.terms import NONZERO, POSITIVE, RELATIONS, Signs
from exact.syntax import Node, Parser
from exact.text import cleaned, unquoted

Point = dict[sp.Symbol, Number]
_SPELLINGS = {"=": "==", "≠": "!=", "≥": ">=", "≤": "<="}
TRIPLE_HINT = 'write it as a triple, such as (left, ">", right), which sympy never sees'
# Defined wherever their arguments are. The prover treats each as one more unknown.
_TOTAL_FUNCTIONS = (sp.Max, sp.Min, sp.Abs, sp.sin, sp.cos)
PARSER = Parser("number.lark", start=["sum"])


class Goal(NamedTuple):
    value: Number
    allowed: Signs
    is_condition: bool = False  # it says only that some part of the claim is defined
    exponent: Number | None = None  # if the value is a base: its power is defined at 0 if this > 0


class Comparison(NamedTuple):
    """A relation between two sides, which are kept as they were written."""

    left: Any
    operator: str
    right: Any


class Monotone(NamedTuple):
    """The claim that a value never falls (or never rises) as a symbol grows."""

    value: Any
    symbol: sp.Symbol
    rising: bool


class Side(NamedTuple):
    value: Number
    conditions: list[Goal]  # under which all that was written is defined
    symbols: set[sp.Symbol]  # with those that cancel
    unsupported: sp.Expr | None  # a function that may be undefined, for all that we can tell


class Statement(NamedTuple):
    """Some relations as the prover works on them."""

    main: list[Goal]
    conditions: list[Goal]
    symbols: list[sp.Symbol]
    unsupported: sp.Expr | None


def conjuncts(claim: Any) -> list[Any]:
    """The relations in a claim. sympy's own true and false are kept as they are."""
    if isinstance(claim, bool) or getattr(claim, "dtype", None) == "bool":
        hint = f'{TRIPLE_HINT}; a == b compares shapes, unlike (a, "==", b) and sp.Eq(a, b)'
        raise ExactError(f"the claim is Python's {claim}, with nothing left to prove", hint)
    if isinstance(claim, Monotone) or is_decided(claim):
        return [claim]
    if isinstance(claim, sp.Rel):
        return [Comparison(claim.lhs, claim.rel_op, claim.rhs)]
    if isinstance(claim, list | tuple) and len(claim) == 3 and isinstance(claim[1], str):
        operator = _SPELLINGS.get(claim[1].strip(), claim[1].strip())
        if operator not in RELATIONS:
            hint = f"put one of {', '.join(RELATIONS)} between the sides"
            raise ExactError(f"{quoted(claim[1])} is not a relation", hint)
        return [Comparison(claim[0], operator, claim[2])]
    if isinstance(claim, sp.And | list | tuple):
        if not (parts := claim.args if isinstance(claim, sp.And) else claim):
            raise ExactError("there is no claim in this list", "put at least one in it")
        return [relation for part in parts for relation in conjuncts(part)]
    hint = 'write (a, "<", b), a < b or sp.Eq(a, b), and join claims in a list'
    raise ExactError(f"{quoted(claim)} is not a claim that can be proved here", hint)


def is_decided(relation: Any) -> bool:
    """Whether sympy has put its own verdict in the place of a relation."""
    return relation is sp.true or relation is sp.false


def relations_in(claim: Any) -> tuple[Any, ...]:
    """The conjuncts, for a question that has no answer "unknown"."""
    for decided in filter(is_decided, relations := conjuncts(claim)):
        raise ExactError(f"sympy has reduced the claim to {decided}, unchecked", TRIPLE_HINT)
    return tuple(relations)


def statement_of(claim: Any) -> Statement:
    main, sides = [], []
    for relation in relations_in(claim):
        sides += (pair := [side_of(relation.left), side_of(relation.right)])
        main.append(Goal(pair[0].value - pair[1].value, RELATIONS[relation.operator]))
    conditions = list(dict.fromkeys(goal for side in sides for goal in side.conditions))
    written = {symbol for side in sides for symbol in side.symbols}
    symbols = one_for_each_name(written)
    if len(symbols) < len(written):
        main, conditions = (
            [_in_terms_of(symbols, goal) for goal in goals] for goals in (main, conditions)
        )
    unsupported = next((side.unsupported for side in sides if side.unsupported is not None), None)
    return Statement(main, conditions, symbols, unsupported)


def one_for_each_name(symbols: Iterable[sp.Symbol]) -> list[sp.Symbol]:
    """The plain `q` of a text or a file is the `q` with assumptions that it stands beside."""
    named: dict[str, sp.Symbol] = {}
    for symbol in sorted(symbols, key=str):
        plain = sp.Symbol(name := str(symbol))
        if named.get(name, plain) == plain:
            named[name] = symbol
        elif symbol != plain:
            raise ExactError(f"two different symbols are called {quoted(name)}", "use one of them")
    return list(named.values())


def _in_terms_of(symbols: list[sp.Symbol], goal: Goal) -> Goal:
    values = [goal.value] if goal.exponent is None else [goal.value, goal.exponent]
    value, *exponent = substituted(values, {str(symbol): symbol for symbol in symbols})
    return goal._replace(value=value, exponent=exponent[0] if exponent else None)


def side_of(written: Any) -> Side:
    """Conditions come from what was written: our formulas cancel the pole of (2x − 2)/(x − 1)."""
    value = to_number(written)
    conditions: list[Goal] = []
    symbols: set[sp.Symbol] = set()
    unsupported = None
    stack: list[Any] = [written if isinstance(written, sp.Expr) else value]
    seen: dict[int, Any] = {}  # by identity: equal formulas may carry different guards
    results: list[Deferred] = []
    if isinstance(written, str):
        tree = PARSER.parse(Place(cleaned(written)), "sum", "write a formula such as 1 - q")
        conditions += (goal for node in tree.iter_subtrees() for goal in _text_conditions(node))
        symbols = {sp.Symbol(unquoted(node.children[0])) for node in tree.find_data("symbol")}
    while stack:
        if isinstance(part := stack.pop(), fmpq) or id(part) in seen:
            continue
        seen[id(part)] = part
        if isinstance(formula := getattr(part, "formula", part), Formula | fmpq):
            conditions += conditions_in(formula)
            leaves = [leaf for leaf in inside_out(formula) if isinstance(leaf, Atom)]
            results += [leaf for leaf in leaves if isinstance(leaf, Deferred) and not leaf.constant]
            stack += [leaf.expr for leaf in leaves if not isinstance(leaf, Deferred)]
            continue
        if part.is_Float:
            require_unrounded(part)
        elif part.is_Atom or (hasattr(part, "enclosure") and not part.args):
            symbols |= part.free_symbols
        elif isinstance(part, sp.Pow):
            if not (part.exp.is_Integer and part.exp > 0):
                conditions += _power_conditions(to_number(part.base), to_number(part.exp))
        elif isinstance(part, sp.log):
            conditions.append(Goal(to_number(part.args[0]), POSITIVE, True))
        elif not isinstance(part, (sp.Add, sp.Mul, sp.exp, *_TOTAL_FUNCTIONS)):
            unsupported = part
            symbols |= part.free_symbols
            for inexact in part.atoms(sp.Float):
                require_unrounded(inexact)
            continue
        stack += part.args
    side = Side(value, conditions, symbols, unsupported)
    return _with_guards(side, results) if results else side


def _with_guards(side: Side, results: list[Deferred]) -> Side:
    """A model's result is its formula only where its guards are positive."""
    numbers = [side.value, *(goal.value for goal in side.conditions), *results]
    (value, *rest), guards = opened(numbers)
    conditions = [Goal(number, goal.allowed, True) for goal, number in zip(side.conditions, rest)]
    ordered = sorted(guards, key=lambda guard: guard.serial)
    inner = [side_of(number) for number in (*rest[len(conditions) :], *ordered)]
    conditions += (goal for one in inner for goal in one.conditions)
    conditions += (Goal(guard, POSITIVE, True) for guard in ordered)
    strange = (one.unsupported for one in (side, *inner) if one.unsupported is not None)
    return Side(value, conditions, side.symbols | {*symbols_in(*results)}, next(strange, None))


def _power_conditions(base: Number, exponent: Number) -> Iterator[Goal]:
    if not (isinstance(exponent, fmpq) and exponent.q == 1):
        yield Goal(base, POSITIVE, True, exponent)
    elif exponent < 0 or base == 0 == exponent:  # 0**0 is 1 to sympy, and 0 as a weight
        yield Goal(base, NONZERO, True)


def conditions_in(value: Number) -> Iterator[Goal]:
    for part in inside_out(value):
        if isinstance(part, Product):
            yield from (
                Goal(factor, NONZERO, True) for factor, by in part.factors.items() if by < 0
            )
        elif isinstance(part, Power):
            yield Goal(part.base, POSITIVE, True, part.exponent)
        elif isinstance(part, Log):
            yield Goal(part.argument, POSITIVE, True)


def _text_conditions(node: Node) -> Iterator[Goal]:
    def number(part: Node) -> Number:
        return to_number(_text(part))

    parts: list[Any] = node.children
    if node.data == "product":
        divisors = (number(part) for by, part in zip(parts[1::2], parts[2::2]) if by not in "*×·")
        yield from (Goal(value, NONZERO, True) for value in divisors if isinstance(value, Formula))
    elif node.data == "raised":
        yield from _power_conditions(*map(number, parts))
    elif node.data == "call" and parts[0].lower() in ("log", "sqrt"):
        exponent = fmpq(1, 2) if parts[0].lower() == "sqrt" else None
        yield Goal(number(parts[1]), POSITIVE, True, exponent)
    elif node.data == "call" and parts[0].lower() in ("max", "min"):
        chosen, rivals = number(node), [number(part) for part in parts[1:]]
        if chosen in rivals:  # sympy made the choice, so it is one more thing to show
            side = 1 if parts[0].lower() == "max" else -1
            yield from (Goal((chosen - rival) * side, RELATIONS[">="], True) for rival in rivals)


def _text(node: Node | str) -> str:
    if isinstance(node, str):
        return node
    parts = [_text(child) for child in node.children]
    if node.data == "call":
        return f"{parts[0]}({', '.join(parts[1:])})"
    return f"({(' ^ ' if node.data == 'raised' else ' ').join(parts)})"


def require_unrounded(inexact: sp.Float) -> None:
    """sympy does its arithmetic in floats: q/3 + 0.5*q arrives as 0.833333333333333*q.

    That is plainly 5/6, and a float with digits to spare is as it was typed. Of any other we
    cannot tell what was rounded to it.
    """
    value, printed = to_number(inexact), Decimal(str(inexact))
    digits = printed.as_tuple().digits
    assert isinstance(value, fmpq)
    is_small_fraction = len(digits) >= 15 and value.q <= 10**4 and abs(value.p) < 10**10
    is_short_decimal = not any(digits[-3:]) and value == to_number(printed)
    if not (is_small_fraction or is_short_decimal):
        hint = 'write each float as sp.Rational("0.7"), or give the side as text in a triple'
        raise ExactError(f"sympy may have rounded the float {inexact}", hint)
