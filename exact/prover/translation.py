"""What a user wrote, as the kernel's terms. Nothing cancels, so no pole is lost on the way."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

import sympy as sp
from flint import fmpq

from exact.budget import limit, too_deep
from exact.errors import ExactError, LimitError, Place, UndefinedError, quoted
from exact.numbers import powers
from exact.numbers.algebra.rewriting import opened
from exact.numbers.bridge import to_number
from exact.numbers.deferral import Deferred
from exact.numbers.formula import (
    Atom,
    Formula,
    Log,
    Number,
    Power,
    Product,
    Sum,
    inside_out,
    symbols_in,
)
from exact.numbers.substitution import substituted
from exact.prover.claims import Monotone, one_for_each_name
from exact.prover.kernel import terms as t
from exact.prover.kernel.checker import Claim
from exact.prover.kernel.terms import Term
from exact.syntax import Node, Parser
from exact.text import cleaned, unquoted

_PARSER = Parser("number.lark", start=["sum"])
_UNDEFINED = t.node("log", t.ZERO)
_HALF = t.number(fmpq(1, 2))
_FUNCTIONS = {sp.exp: "exp", sp.log: "log", sp.sin: "sin", sp.cos: "cos"}
_OPERATIONS = {sp.Add: "add", sp.Mul: "mul", sp.Pow: "power", sp.Max: "max", sp.Min: "min"}


def _built(op: str, *args: Term) -> Term:
    """Only arithmetic on plain numbers is done."""
    if op in ("max", "min"):
        return functools.reduce(lambda a, b: t.node(op, a, b), args)
    if op == "add" or (op == "mul" and t.ZERO not in args):
        return (t.add if op == "add" else t.mul)(*args)
    if op == "power" and t.is_whole(args[1]) and args[1] is not t.ZERO:
        return t.power(*args)
    if op == "power" and any(part.op in ("max", "min", "if") for part in t.inside_out(args[0])):
        # A clipped weight is 0 on a whole stretch, where the kernel's power has no value.
        at_zero = t.node("if", args[1], t.ZERO, t.ZERO, _UNDEFINED, value=">")
        return t.node("if", args[0], t.ZERO, at_zero, t.node(op, *args), value="==")
    return t.node(op, *args)


class Translation:
    """At a `point`, which gives some symbols a value, a model works out its results anew."""

    def __init__(self, point: Mapping[str, Number] | None = None) -> None:
        self._point = dict(point or {})
        self._formulas: dict[Formula, Term] = {}
        self._exprs: dict[int, tuple[Any, Term]] = {}  # equal ones may carry different guards
        self._symbols: set[sp.Symbol] = set()
        self.has_results = False

    @property
    def symbols(self) -> list[sp.Symbol]:
        return one_for_each_name(self._symbols)

    def claim(self, relations: Iterable[Any]) -> Claim:
        found = []
        for relation in relations:
            if isinstance(relation, Monotone):
                self._point.pop(name := str(relation.symbol), None)
                trend = f"never {'falls' if relation.rising else 'rises'} with"
                found.append((self.side(relation.value), trend, t.symbol(name)))
            else:
                left, right = self.side(relation.left), self.side(relation.right)
                found.append((left, relation.operator, right))
        return tuple(found)

    def side(self, written: Any) -> Term:
        if isinstance(written, sp.Expr):
            return self._expr(written)
        value = to_number(written)  # which refuses what is no formula
        if not isinstance(written, str):
            return self.number(value)
        return self._text(_PARSER.parse(Place(cleaned(written)), "sum", "write a formula"), 0)

    def _symbol(self, symbol: sp.Symbol) -> Term:
        self._symbols.add(symbol)
        return t.symbol(str(symbol))

    def _text(self, node: Node, depth: int) -> Term:
        if depth > limit("nesting"):
            raise too_deep()
        words = [str(part) for part in node.children if isinstance(part, str)]
        args = [self._text(part, depth + 1) for part in node.children if not isinstance(part, str)]
        match node.data:
            case "numeral":
                return self.number(to_number(words[0].replace(",", ".")))
            case "symbol":
                return self._symbol(sp.Symbol(unquoted(words[0])))
            case "sum" | "signed":
                pairs = zip(["+", *words][-len(args) :], args)
                return _built("add", *(a if by == "+" else t.mul(t.MINUS, a) for by, a in pairs))
            case "product":
                pairs = zip(["*", *words], args)
                return _built(
                    "mul", *(a if by in "*×·" else t.power(a, t.MINUS) for by, a in pairs)
                )
            case "raised":
                return _built("power", *args)
        name = words[0].lower()
        return _built("power", *args, _HALF) if name == "sqrt" else _built(name, *args)

    def _expr(self, expr: Any) -> Term:
        if id(expr) not in self._exprs:
            self._exprs[id(expr)] = expr, self._new_expr(expr)
        return self._exprs[id(expr)][1]

    def _new_expr(self, expr: Any) -> Term:
        if isinstance(formula := getattr(expr, "formula", None), Formula | fmpq):
            return self.number(formula)
        if expr.is_Symbol:
            return self._symbol(expr)
        if expr.is_Float:
            require_unrounded(expr)
        if expr.is_Float or expr.is_Rational:
            return self.number(to_number(expr))
        if expr is sp.E or expr is sp.pi:
            return t.node("pi") if expr is sp.pi else t.node("exp", t.ONE)
        if isinstance(expr, sp.Piecewise):
            found = _UNDEFINED
            for case, test in reversed(expr.args):
                found = self._choice(test, self._expr(case), found)
            return found
        if isinstance(expr, sp.Abs):
            return t.node("max", inner := self._expr(expr.args[0]), t.mul(t.MINUS, inner))
        for kind, op in (_OPERATIONS | _FUNCTIONS).items():
            if isinstance(expr, kind) and (kind in _OPERATIONS or len(expr.args) == 1):
                return _built(op, *map(self._expr, expr.args))
        to_number(expr)  # which refuses what is not finite and real
        raise UndefinedError(f"the prover cannot reason about {type(expr).__name__}")

    def _choice(self, test: Any, yes: Term, no: Term) -> Term:
        if test is sp.true:
            return yes
        if isinstance(test, sp.Rel):
            return t.node("if", *map(self._expr, test.args), yes, no, value=test.rel_op)
        if isinstance(test, sp.Not):
            return self._choice(test.args[0], no, yes)
        if not isinstance(test, sp.And | sp.Or):
            raise UndefinedError(f"the prover cannot reason about the test {quoted(test)}")
        is_and = isinstance(test, sp.And)
        for part in reversed(test.args):
            found = self._choice(part, yes, no)
            yes, no = (found, no) if is_and else (yes, found)
        return found

    def number(self, value: Number) -> Term:
        if isinstance(value, fmpq):
            return t.number(value)
        for part in () if value in self._formulas else inside_out(value):
            if part not in self._formulas:
                self._formulas[part] = self._new_formula(part)
        return self._formulas[value]

    def _new_formula(self, formula: Formula) -> Term:
        term = self.number
        match formula:
            case Sum():
                terms = (t.mul(t.number(by), term(part)) for part, by in formula.terms.items())
                return t.add(t.number(formula.offset), *terms)
            case Product():
                factors = formula.factors.items()
                return _built("mul", *(t.power(term(part), t.number(n)) for part, n in factors))
            case Power() if formula.base is powers.E:
                return t.node("exp", term(formula.exponent))
            case Power():
                return _built("power", term(formula.base), term(formula.exponent))
            case Log():
                return t.node("log", term(formula.argument))
            case Deferred():
                return self._result(formula)
        assert isinstance(formula, Atom)
        return self._expr(formula.expr)

    def _result(self, result: Deferred) -> Term:
        """A model's result is its formula only where its guards are positive."""
        self._symbols.update(symbols := symbols_in(result))
        self.has_results |= bool(symbols)
        point = {
            symbol: self._point[str(symbol)] for symbol in symbols if str(symbol) in self._point
        }
        try:
            (value,), guards = opened(substituted([result], point) if point else [result], True)
        except LimitError as error:
            error.message = f"a certificate has to write each number out, and {error.message}"
            raise
        ordered = sorted(guards, key=lambda guard: guard.serial)
        term = self.number(value)
        return t.node("given", term, *map(self.number, ordered)) if guards else term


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
