"""Long formulas as a paper sets them: a short one, and below it what each name in it stands for."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import sympy as sp

from exact.display.pages import Page, Whole, page
from exact.numbers.algebra.exponents import with_positive_exponents
from exact.numbers.expressions import is_long, written_out
from exact.numbers.formula import Formula, Number, inside_out
from exact.numbers.results.carriers import exception
from exact.numbers.results.long_numbers import LongFormula
from exact.numbers.writing import full_text
from exact.spelling import GREEK

LINE = 90
# Sizes count the nodes of a formula. A line holds about 60, and a page 2,500.
_WORTH_A_NAME, _LONG_PART, _PAGE, _MOST_NAMES, _MOST_TERMS, _DEEP = 9, 40, 2500, 40, 60, 60
_OPENED = (sp.Add, sp.Mul, sp.Pow, sp.exp, sp.log)


class Named(NamedTuple):
    """Each definition uses only the names that come after it."""

    formulas: list[sp.Expr]
    definitions: dict[sp.Symbol, sp.Expr]

    def blocks(self) -> list[Any]:
        rows = [[name, "=", Whole(part)] for name, part in self.definitions.items()]
        return ["where", rows] if rows else []


def _size(expr: sp.Expr, most: int = _PAGE) -> int:
    return sum(1 for _ in itertools.islice(sp.preorder_traversal(expr), most + 1))


def is_wide(expr: sp.Expr) -> bool:
    if expr.is_number or expr.has(LongFormula):
        return isinstance(expr, LongFormula)
    return _size(expr, LINE) > LINE or len(full_text(expr, GREEK)) > LINE


def _parts(exprs: Sequence[sp.Expr], seen: set[sp.Expr]) -> Iterator[sp.Expr]:
    """Each distinct part after its own parts, in an order that is the same at every run."""
    for expr in exprs:
        if isinstance(expr, _OPENED) and expr not in seen:
            seen.add(expr)
            yield from _parts(expr.args, seen)
            yield expr


def _fresh(letter: str, taken: set[str]) -> Iterator[sp.Symbol]:
    names = (f"{letter}{number}" for number in itertools.count(1))
    return (sp.Symbol(name) for name in names if name not in taken)


def named(numbers: Sequence[Number]) -> Named | None:
    """The numbers with their parts named, or None if even so they would not fit a page."""
    formulas = [number for number in numbers if isinstance(number, Formula)]
    if any(formula.lazy or formula.depth > _DEEP for formula in formulas):
        return None
    if sum(len(part.parts) for part in inside_out(*formulas)) > _PAGE:
        return None
    return _named_as_written(written_out(list(map(with_positive_exponents, numbers))))


def _named_as_written(exprs: Sequence[sp.Expr]) -> Named | None:
    """Name each inner sum that recurs or is long: Z if it is divided by, and A otherwise."""
    parts = list(_parts(exprs, set()))
    uses = Counter(inner for part in parts for inner in part.args)
    divisors = {part.base for part in parts if part.is_Pow and part.exp.could_extract_minus_sign()}
    for part in parts:
        if part.is_Pow:  # 1/Z is one part, however many products have it
            uses[part.base] += max(uses[part] - 1, 0)
    leaves = (leaf for leaf in (*exprs, *uses) if not isinstance(leaf, _OPENED))
    taken = {str(symbol).replace("_", "") for leaf in leaves for symbol in leaf.free_symbols}

    short: dict[sp.Expr, sp.Expr] = {}
    definitions: dict[sp.Symbol, sp.Expr] = {}
    for part in parts:
        arguments = tuple(short.get(inner, inner) for inner in part.args)
        short[part] = made = part if arguments == part.args else part.func(*arguments)
        longest = _WORTH_A_NAME if uses[part] > 1 else _LONG_PART
        if part.is_Add and uses[part] and _size(made, longest) > longest:
            short[part] = name = sp.Dummy("Z" if part in divisors else "A")
            definitions[name] = made
    shortened = [short.get(expr, expr) for expr in exprs]
    shown = [*shortened, *definitions.values()]
    if len(definitions) > _MOST_NAMES or sum(map(_size, shown)) > _PAGE:
        return None
    if any(len(sp.Add.make_args(expr)) > _MOST_TERMS for expr in shown):
        return None
    return _in_reading_order(Named(shortened, definitions), taken)


def _in_reading_order(found: Named, taken: set[str]) -> Named:
    """Outer parts first, and numbered down the page."""
    levels: dict[sp.Symbol, int] = {}
    for name, part in found.definitions.items():
        levels[name] = 1 + max((levels.get(used, 0) for used in part.free_symbols), default=0)
    fresh = {letter: _fresh(letter, taken) for letter in "AZ"}
    order = sorted(levels, key=lambda name: (-levels[name], name.name[0]))
    names = {name: next(fresh[name.name[0]]) for name in order}
    return Named(
        [formula.xreplace(names) for formula in found.formulas],
        {names[name]: found.definitions[name].xreplace(names) for name in order},
    )


@page.register
def _formula(value: sp.Expr) -> Page:
    found, notes = None, []
    if isinstance(value, LongFormula):
        if (generic := value.generic()) is not None and is_long(generic):
            found = named([generic])
            point = exception(value.formula) if found else ""
            notes = [f"It differs at {point}, for which use substitute."] * bool(point)
    elif is_wide(value) and _size(value) <= _PAGE:
        found = _named_as_written([value])
    if found is None:
        return Page([[[value]]])
    return Page([[[Whole(found.formulas[0])]], *found.blocks(), *notes])
