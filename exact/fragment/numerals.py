"""Numerals in words or digits, and the quantifiers that count up to them."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Sequence

from exact.ttr.counting import Comparison, Condition, Connective
from exact.ttr.signature import Signature
from exact.ttr.terms import PType, Term
from exact.ttr.traversal import replaced

ANY_NUMERAL = "#"
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_VALUES = {
    **{word: value for value, word in enumerate(_SMALL)},
    **{word: 20 + 10 * rank for rank, word in enumerate(_TENS)},
}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6}
_UNIT = f"(?:{'|'.join(_SMALL[1:10])}) "
_TO_99 = f"(?:(?:{'|'.join(_TENS)}) (?:{_UNIT})?|(?:{'|'.join(_SMALL[1:])}) )"
_TO_999 = f"(?:(?:a |{_UNIT})hundred (?:(?:and )?{_TO_99})?|{_TO_99})"
_NUMERAL = re.compile(f"(?:a |{_TO_999})(?:thousand|million) (?:(?:and )?{_TO_999})?|{_TO_999}")
LONGEST = 12  # words


def value_of(keys: Sequence[str]) -> int | None:
    """The number that some words spell, if they spell one."""
    text = " ".join(keys).replace("-", " ")
    if re.fullmatch("[0-9]{1,30}", text):
        return int(text)
    if not _NUMERAL.fullmatch(text + " "):
        return 0 if text == "zero" else None
    done = group = 0
    for word in text.split():
        if word == "hundred":
            group *= 100
        elif word in _SCALES:
            done, group = group * _SCALES[word], 0
        else:
            group += _VALUES.get(word, word == "a")
    return done + group


def may_start_numeral(key: str) -> bool:
    return key == "a" or key[0].isdigit() or key.partition("-")[0] in _VALUES


def _scaled(condition: Condition, number: int) -> Condition:
    if isinstance(condition, Comparison):
        return dataclasses.replace(condition, constant=condition.constant * number)
    return Connective(condition.word, tuple(_scaled(part, number) for part in condition.parts))


def declare_numbered(notation: str, signature: Signature) -> None:
    """Declare each quantifier such as at_least_3 that some notation uses."""
    for name, stem, number in re.findall(r"\b((\w+)_([0-9]{1,30}))\b", notation):
        if name not in signature.arities and (first := signature.quantifiers.get(f"{stem}_1")):
            signature.quantifiers[name] = _scaled(first, int(number))
            signature.arities[name] = signature.arities[f"{stem}_1"]


def counting_to(number: int, meaning: Term) -> Term:
    """A meaning with at_least_3 : both >= 3 for at_least_1 : both >= 1, and so on."""

    def renumbered(part: Term, depth: int) -> Term | None:
        if isinstance(part, PType) and part.condition and part.predicate.endswith("_1"):
            name = f"{part.predicate[:-1]}{number}"
            return PType(name, part.arguments, _scaled(part.condition, number))
        return None

    return replaced(meaning, renumbered)
