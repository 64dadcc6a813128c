"""Expressions over the reals, with their sharing kept, and the conditions that they need."""

import math
import time
from collections.abc import Collection, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from flint import fmpq, fmpz

Signs = frozenset[int]
POSITIVE, NEGATIVE, NULL = frozenset({1}), frozenset({-1}), frozenset({0})
NONZERO = POSITIVE | NEGATIVE
ANY, NO = NONZERO | NULL, Signs()
RELATIONS = {"==": NULL, "!=": NONZERO, ">": POSITIVE, "<": NEGATIVE}
RELATIONS |= {">=": POSITIVE | NULL, "<=": NEGATIVE | NULL}
Span = tuple[fmpq | None, fmpq | None]  # an open interval, where None is infinite; or one point
Box = Mapping[str, Span]
BUDGET = ContextVar("most terms in a polynomial, and deadline", default=(200_000, math.inf))


class Refused(Exception):
    """The data is malformed, a step does not apply, or the work is too much."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Refused(complaint)


def afford(terms: int = 0) -> None:
    most, deadline = BUDGET.get()
    require(terms <= most, "a formula passes the limit polynomial_terms")
    require(time.monotonic() < deadline, "the time ran out")


@dataclass(frozen=True, eq=False, repr=False)
class Term:
    """Equal terms are one object. `value` is a number, a symbol's name, or an if's relation."""

    op: str
    args: tuple["Term", ...]
    value: Any
    symbols: frozenset[str]
    size: int  # as if nothing were shared, up to a million


_made: WeakValueDictionary[object, Term] = WeakValueDictionary()


def node(op: str, *args: Term, value: Any = None) -> Term:
    """Just as written. The builders below may widen a term's domain, but keep its values."""
    key = op, args, (int(value.p), int(value.q)) if op == "number" else value
    if (found := _made.get(key)) is None:
        symbols = frozenset([value] if op == "symbol" else []).union(*[a.symbols for a in args])
        size = min(1 + sum([arg.size for arg in args]), 10**6)
        found = _made[key] = Term(op, args, value, symbols, size)
    return found


def number(value: fmpq | fmpz | int) -> Term:
    return node("number", value=fmpq(value))


ZERO, ONE, MINUS = number(0), number(1), number(-1)


def sign(value: Any) -> int:
    """Of a rational; or of a ball, where 0 means that it holds 0."""
    return int(value > 0) - int(value < 0)


def _folded(op: str, terms: tuple[Term, ...], neutral: Term) -> Term:
    numbers = [term.value for term in terms if term.op == "number"]
    rest = [term for term in terms if term.op != "number"]
    afford(sum(map(fmpq.height_bits, numbers)) // 100)
    constant = number(sum(numbers) if op == "add" else math.prod(numbers))
    if not rest or (op == "mul" and constant is ZERO):
        return constant
    args = rest if constant is neutral else [constant, *rest]
    return args[0] if len(args) == 1 else node(op, *args)


def add(*terms: Term) -> Term:
    return _folded("add", terms, ZERO)


def mul(*terms: Term) -> Term:
    return _folded("mul", terms, ONE)


def minus(left: Term, right: Term) -> Term:
    return ZERO if left is right else add(left, mul(MINUS, right))


def exp(term: Term) -> Term:
    return ONE if term is ZERO else term.args[0] if term.op == "log" else node("exp", term)


def log(term: Term) -> Term:
    if term.op != "number" or term.value <= 0:
        return term.args[0] if term.op == "exp" else node("log", term)
    logs = []
    for whole, side in ((term.value.p, 1), (term.value.q, -1)):
        for prime, count in whole.factor() if whole < 2**64 else [(whole, 1)]:
            logs.append(mul(number(side * count), node("log", number(prime))))
    return add(*logs)


def is_whole(term: Term) -> bool:
    return term.op == "number" and term.value.q == 1


def power(base: Term, exponent: Term) -> Term:
    if not is_whole(exponent):
        return exp(mul(exponent, log(base)))
    if base.op == "number" and (base is not ZERO or exponent.value > 0):
        if base.value.height_bits() * abs(exponent.value) < 10**6:
            return number(base.value ** int(exponent.value))
    return ONE if exponent is ZERO else base if exponent is ONE else node("power", base, exponent)


def inside_out(*roots: Term, leaves: Collection[str] = ()) -> list[Term]:
    """Each distinct part, after its own parts. Operations in `leaves` are not entered."""
    found: dict[Term, None] = {}
    stack = [(root, False) for root in reversed(roots)]
    while stack:
        term, is_ready = stack.pop()
        if is_ready or not term.args or term.op in leaves:
            found[term] = None
        elif term not in found:
            stack += [(term, True), *[(arg, False) for arg in reversed(term.args)]]
    return list(found)


_BUILDERS: dict[str, Any] = {"add": add, "mul": mul, "power": power, "exp": exp, "log": log}
_BUILDERS["given"] = lambda value, *guards: value


def plain(*terms: Term, put: Mapping[Term, Term] | None = None) -> list[Term]:
    """With some parts replaced, no guards, and only whole powers: b**e becomes exp(e · log b)."""
    new = dict(put or {})
    for term in inside_out(*terms):
        args, build = [new[arg] for arg in term.args], _BUILDERS.get(term.op)
        if term not in new:
            new[term] = build(*args) if build else node(term.op, *args, value=term.value)
    return [new[term] for term in terms]


def symbol(name: str) -> Term:
    return node("symbol", value=name)


def settled(term: Term, box: Box) -> tuple[Term, Box]:
    """The term with a number for each symbol that has one value, and the box of the others."""
    spans = {name: box[name] for name in term.symbols}
    put = {symbol(n): number(a) for n, (a, b) in spans.items() if a is not None and a == b}
    (term,) = plain(term, put=put) if put else (term,)
    return term, {name: box[name] for name in sorted(term.symbols)}


class Goal(NamedTuple):
    term: Term
    allowed: Signs
    fatal: Signs = NO  # for a condition: the signs at which there is surely no value


def conditions(*terms: Term) -> list[Goal]:
    """The terms are defined where all these are met, and perhaps as 0**e too. Inner ones first."""
    found: list[Goal] = []
    for term in inside_out(*terms, leaves=["if"]):
        afford(len(found))
        if term.op == "power" and is_whole(exponent := plain(term.args[1])[0]):
            found += [Goal(term.args[0], NONZERO, NULL)] if exponent.value <= 0 else []
        elif term.op == "power":  # an exponent that is not written as a number may be whole
            found.append(Goal(term.args[0], POSITIVE, NEGATIVE if exponent.op == "number" else NO))
        elif term.op == "log":
            found.append(Goal(term.args[0], POSITIVE, NEGATIVE | NULL))
        elif term.op == "given":
            found += [Goal(guard, POSITIVE, NEGATIVE) for guard in term.args[1:]]
        elif term.op == "if":  # a branch need be defined only where it is taken
            test, (yes, no) = term.args[:2], term.args[2:]
            found += conditions(*test)
            needs = [((part, ONE), rest) for part, *rest in conditions(yes)]
            needs += [((ONE, part), rest) for part, *rest in conditions(no)]
            found += [Goal(node("if", *test, *pair, value=term.value), *ok) for pair, ok in needs]
    return list({goal[:2]: goal for goal in found}.values())


def derivative(root: Term, name: str) -> Term:
    """Of a plain term. It is defined wherever the term is."""
    slopes: dict[Term, Term] = {}
    for term in inside_out(root):
        args, inner = term.args, [slopes[arg] for arg in term.args]
        afford(len(args) ** 2 if term.op == "mul" else 0)
        if name not in term.symbols or term.op == "symbol":
            slopes[term] = ONE if name in term.symbols else ZERO
        elif term.op == "add":
            slopes[term] = add(*inner)
        elif term.op == "mul":
            slopes[term] = add(*[mul(*args[:i], d, *args[i + 1 :]) for i, d in enumerate(inner)])
        elif term.op == "power":
            slopes[term] = mul(args[1], power(args[0], add(args[1], MINUS)), inner[0])
        elif term.op == "if" and name not in args[0].symbols | args[1].symbols:
            slopes[term] = node("if", *args[:2], *inner[2:], value=term.value)
        else:
            require(term.op in ("exp", "log"), f"cannot differentiate {term.op}")
            slopes[term] = mul(term if term.op == "exp" else power(args[0], MINUS), inner[0])
    return slopes[root]
