"""Numbers and formulas as text, read by a grammar and never evaluated."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import Any

import sympy as sp
from flint import fmpq, fmpz

from exact.budget import limit, require, too_deep
from exact.errors import ExactError, ParseError, Place, near_matches, quoted
from exact.numbers.expressions import extremum
from exact.numbers.formula import ONE, Number, atom, product, raised, total
from exact.numbers.powers import exp, log, power
from exact.syntax import Node, Parser, resource, start_of
from exact.text import unquoted

_PARSER = Parser("number.lark", start=["sum"])
_HINT = "write a number such as 0.7, 7/10 or 70%, or a formula such as 1 - q"
# The grammar's own terminal: a plain numeral is read without building the parser.
_NUMERAL = re.compile(re.findall(r"(?m)^NUMERAL: /(.*)/$", resource("number.lark"))[0])
_FRACTION = re.compile(r"(\d+)/([1-9]\d*)", re.ASCII)
_NOT_NUMBERS = frozenset({"nan", "none", "null", "inf", "infinity", "oo", "zoo", "true", "false"})

Symbols = Mapping[str, sp.Symbol]


def _whole(digits: str) -> fmpz:
    require("digits", len(digits), "this number", "use a shorter one")
    return fmpz(digits)  # unlike int, it reads any length


def _numeral(text: str) -> fmpq | None:
    if fraction := _FRACTION.fullmatch(text):
        return fmpq(_whole(fraction[1]), _whole(fraction[2]))
    if not _NUMERAL.fullmatch(text):
        return None
    if not text.isascii():  # such as ½
        return _numeral(unicodedata.normalize("NFKC", text).replace("\u2044", "/"))
    mantissa, _, exponent = text.rstrip(" %").lower().partition("e")
    units, _, places = mantissa.replace(",", ".").partition(".")
    value = fmpq(_whole(units + places), fmpz(10) ** (len(places) + 2 * text.endswith("%")))
    if not exponent:
        return value
    scale = raised(fmpq(10), int(_whole(exponent.lstrip("+"))))
    assert isinstance(scale, fmpq)
    return value * scale


def read_number(place: Place, symbols: Symbols | None = None) -> Number:
    """The number from `place` to the end of its text. A name is a plain symbol unless listed."""
    try:
        plain = _numeral(place.text[place.offset :].strip().removesuffix(","))
        if plain is not None:
            return plain
        return _Reader(place, symbols or {}).value(_PARSER.parse(place, "sum", _HINT), 0)
    except ExactError as error:
        raise error.at(place) from None


_UNARY: dict[str, Callable[[Number], Number]] = {
    "exp": exp,
    "log": log,
    "sqrt": lambda value: power(value, fmpq(1, 2)),
}
_VARIADIC = {"max": sp.Max, "min": sp.Min}


class _Reader:
    def __init__(self, place: Place, symbols: Symbols) -> None:
        self.place, self.symbols = place, symbols

    def value(self, node: Node, depth: int) -> Number:
        if depth > limit("nesting"):
            raise too_deep()
        parts: list[Any] = node.children
        try:
            if node.data in ("numeral", "symbol"):
                return self._leaf(node.data, parts[0])
            values = []
            for part in parts:
                if not isinstance(part, str):
                    values.append(self.value(part, depth + 1))
            match node.data:
                case "sum":
                    pairs = zip(["+", *parts[1::2]], values, strict=True)
                    return total(value if sign == "+" else -value for sign, value in pairs)
                case "product":
                    pairs = zip(["*", *parts[1::2]], values, strict=True)
                    return product(raised(value, 1 if by in "*×·" else -1) for by, value in pairs)
                case "signed":
                    return values[0] if parts[0] == "+" else -values[0]
                case "raised":
                    return ONE if values[1] == 0 else power(*values)
            if parts[0].lower() in _VARIADIC and any(node.scan_values(_has_decimal_comma)):
                hint = "put a space after each comma, and write decimals with a point"
                raise ParseError("a comma here could be a decimal comma or a separator", hint)
            return _call(parts[0], values)
        except ExactError as error:
            raise error.at(error.place or self.place.moved(start_of(node))) from None

    def _leaf(self, kind: str, text: str) -> Number:
        if kind == "symbol":
            if text.lower() in _NOT_NUMBERS:
                raise ParseError(f"{quoted(text)} is not a finite number", _HINT)
            name = unquoted(text)
            return atom(self.symbols.get(name) or sp.Symbol(name))
        value = _numeral(text)
        assert value is not None
        return value


def _has_decimal_comma(token: Any) -> bool:
    return token.type == "NUMERAL" and "," in token


def _call(name: str, values: list[Number]) -> Number:
    if function := _VARIADIC.get(name.lower()):
        return extremum(function, values)
    if name.lower() not in _UNARY:
        hint = near_matches(name, [*_UNARY, *_VARIADIC], f"for a product, write {name} * (...)")
        raise ParseError(f"unknown function {quoted(name)}", hint)
    if len(values) != 1:
        raise ParseError(f"{name} takes one argument", f"write {name}(x)")
    return _UNARY[name.lower()](values[0])


def is_plain_symbol(name: str) -> bool:
    return name.isascii() and name.isidentifier() and name.lower() not in _NOT_NUMBERS
