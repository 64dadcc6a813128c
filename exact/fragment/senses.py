"""The distinct meanings of a sentence, for whatever has to go through them all."""

from __future__ import annotations

from exact.errors import LimitError, quoted
from exact.fragment.trees import Reading, Readings
from exact.ttr.terms import Term

_MOST = 64
CHOOSE = "choose one: pass readings(sentence, fragment)[i] in place of the sentence"


def senses(found: Reading | Readings) -> dict[str, Term]:
    """Each meaning under a label of its own, in the order of the readings."""
    if isinstance(found, Reading) or found.are_equivalent():
        first = found if isinstance(found, Reading) else found[0]
        return {first.label: first.type}
    if found.reaches(_MOST):
        raise LimitError(f"{quoted(found[0].tree.words)} has over {_MOST} readings", CHOOSE)
    labelled: dict[str, Term] = {}
    for number, reading in enumerate(found):
        if not any(map(reading.type.is_equivalent, labelled.values())):
            labelled[reading.label + f" ({number})" * (reading.label in labelled)] = reading.type
    return labelled
