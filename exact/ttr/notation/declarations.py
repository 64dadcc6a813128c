"""Declarations of predicates, quantifiers and types, as model and fragment files give them."""

from __future__ import annotations

from typing import Any

from exact.errors import Place, TypingError, quoted
from exact.syntax import Node, Parser, resource
from exact.text import statements, unquoted
from exact.ttr.counting import read_condition
from exact.ttr.notation.reading import Reader
from exact.ttr.reduction import normalise
from exact.ttr.signature import Signature
from exact.ttr.terms import PPTY, TYPE
from exact.ttr.traversal import constants

KINDS = frozenset({"predicates", "quantifier", "basic_types", "abbreviation"})
HINT = "write predicate run(Ind), type Time, or quantifier no : both = 0"
PARSER = Parser(
    "notation.lark", "declaration.lark", "fragment.lark", start=["term", "entry", "composition"]
)


def declare(node: Node, place: Place, signature: Signature) -> None:
    """Add one declaration to a signature. A second one may only repeat the first."""
    reader = Reader(place, signature)

    def enter(table: dict[str, Any], token: Any, value: object) -> None:
        name = unquoted(token)
        if table.setdefault(name, value) != value:
            message = f"{quoted(name)} is declared already, in another way"
            raise TypingError(message, "choose another name", reader.place_of(token))

    match node.data, node.children:
        case "predicates", arities:
            for arity in arities:
                token, *types = arity.children
                places = tuple(normalise(reader.checked(kind, TYPE)) for kind in types)
                enter(signature.arities, token, places)
        case "quantifier", (token, condition):
            enter(signature.quantifiers, token, read_condition(condition, place))
            enter(signature.arities, token, (PPTY, PPTY))
        case "basic_types", tokens:
            for token in tokens:
                if unquoted(str(token)) not in signature.abbreviations:
                    enter(signature.names, token, [TYPE])
        case "abbreviation", (token, definition):
            value = normalise(reader.checked(definition))
            if unquoted(str(token)) in constants(value):
                raise TypingError(f"the type {token} is defined by itself", "spell it out")
            enter(signature.abbreviations, token, value)


def declared(text: str, signature: Signature) -> Signature:
    for place in statements(text):
        node = PARSER.parse(place, "entry", HINT)
        if node.data not in KINDS:
            raise TypingError("this is not a declaration", HINT, place)
        declare(node, place, signature)
    return signature


# The predicates and quantifiers of CDLL §3.1. It is shared: change only a copy.
PAPER = declared(resource("paper.signature"), Signature())


def bare_signature() -> Signature:
    """The paper's quantifiers alone, for models and histories, whose predicates are their own."""
    quantifiers = dict(PAPER.quantifiers)
    arities = dict.fromkeys(quantifiers, (PPTY, PPTY))
    return Signature(arities=dict(arities), quantifiers=quantifiers, overlapping=True)
