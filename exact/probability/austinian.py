"""Reading an Austinian proposition written as a record: [sit = s, sit-type = T, prob = 0.7]."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any, NamedTuple

from exact.errors import ParseError, Place
from exact.numbers.bridge import to_number
from exact.numbers.formula import Number
from exact.numbers.numerals import read_number
from exact.syntax import Parser, terminals
from exact.text import cleaned, unquoted
from exact.ttr.notation.reading import Reader
from exact.ttr.signature import Signature
from exact.ttr.terms import TYPE, Literal, Name, Record, Term

HINT = "an Austinian proposition looks like [sit = s1, sit-type = smile(kim), prob = 0.7]"
_NAME = terminals("NAME")  # one in quotes may have brackets in it
_PARSER = Parser("notation.lark", "austinian.lark", start=["austinian"])
# A record that is itself judged, as in [sit = a] : [sit : A], does not end at its first `]`.
_OPENING = re.compile(rf"\s*\[\s*(?:{terminals('SIT', 'SIT_TYPE', 'PROB').pattern})")


class Austinian(NamedTuple):
    sit: Term
    sit_type: Term
    prob: Number | None


def is_austinian(text: str) -> bool:
    """Whether a text is one record, which opens with a label of an Austinian proposition."""
    if not _OPENING.match(text):
        return False
    depth, bare = 0, _NAME.sub("_", text).strip()
    return all(depth := depth + (sign == "[") - (sign == "]") for sign in bare[:-1])


def read_austinian(place: Place, signature: Signature, symbols: dict[str, Any]) -> Austinian:
    _, *parts = _PARSER.parse(place, "austinian", HINT).children
    fields = {label.type: value for label, value in zip(parts[::2], parts[1::2])}
    if 2 * len(fields) < len(parts) or not {"SIT", "SIT_TYPE"} <= fields.keys():
        raise ParseError("this record needs one sit and one sit-type", HINT, place)
    reader, sit, prob = Reader(place, signature), fields["SIT"], None
    if amount := fields.get("PROB"):
        start = place.moved(amount.start_pos)
        prob = read_number(replace(start, text=start.text[: start.offset + len(amount)]), symbols)
    is_name = sit.data == "name" and len(sit.children) == 1  # its own, even if it is Rec
    name = Name(signature.spelling(unquoted(sit.children[0]), "object")) if is_name else None
    subject = name or reader.read(sit, "object")
    return Austinian(subject, reader.checked(fields["SIT_TYPE"], TYPE), prob)


def austinian(value: object, signature: Signature) -> Austinian | None:
    """The parts of such a record or of its notation, and None for anything else."""
    if isinstance(value, str) and is_austinian(text := cleaned(value)):
        return read_austinian(Place(text), signature, {})
    if not isinstance(value, Record):
        return None
    fields = {label.lower().replace("_", "-"): part for label, part in value.fields}
    if fields.keys() - {"prob"} != {"sit", "sit-type"}:
        return None
    prob = fields.get("prob")
    number = prob.value if isinstance(prob, Literal) else str(prob)
    return Austinian(fields["sit"], fields["sit-type"], None if prob is None else to_number(number))
