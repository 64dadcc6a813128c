"""The coin of a judgement that is not free: one that entails another, or that a postulate binds.

The judgement holds in its floor and fails outside its ceiling. In between a coin decides, with the
weight that gives the judgement its stated probability. Reading C12 is the case with no floor.
"""

from __future__ import annotations

from exact.errors import ModelError, quoted
from exact.numbers.formula import ZERO, Number
from exact.numbers.side_conditions import SideConditions, named
from exact.numbers.signs import is_zero
from exact.probability.clauses import Grounder
from exact.probability.events.circuit import FALSE, TRUE
from exact.probability.inference.weighing import Weigher
from exact.probability.models.constraints import BrokenRuleError
from exact.probability.models.statements import Row, Rule, heading, lines_of


def coin(row: Row, grounder: Grounder, weigher: Weigher, conditions: SideConditions) -> Row:
    """The row with its coin's weight: (p − p(floor)) / (p(ceiling) − p(floor)), in its case."""
    constraints = grounder.network.constraints
    floor, ceiling = grounder.bounds(row.key)
    is_free = row.key in constraints.derived or (row.key, row.conditions) in constraints.unstated
    if is_free and ceiling == TRUE:
        return row
    case = [grounder.listed(key) * (1 if holds else -1) for key, holds in row.conditions]
    if not is_zero(weigher.joint([*case, floor, -ceiling])):
        message = f"the rules may both require and forbid {quoted(heading(row.key))}"
        raise _refusal(message, "say with a table how these judgements go together", row, grounder)
    if is_free or is_zero(whole := weigher.joint(case)):
        return row._replace(value=ZERO)
    least: Number = ZERO if floor == FALSE else weigher.joint([*case, floor]) / whole
    most = weigher.joint([*case, ceiling]) / whole
    stated = f"{row} is {named(row.value)}, but"
    if not conditions.at_most(row.value, most):
        if row.key in constraints.breaches:
            message = f"{stated} the rules leave it at most {named(most)}"
            raise _refusal(message, "lower it, or list what the rules need of it", row, grounder)
        entailed = grounder.network.entailed[row.key]
        message = f"{stated} it entails {entailed}, whose probability is only {named(most)}"
        raise ModelError(message, "lower it, or raise the noun's")
    if floor != FALSE and not conditions.at_most(least, row.value):
        message = f"{stated} the rules make it at least {named(least)}"
        hint = "raise it, or change the others; a word that no line gives a witness has none"
        raise _refusal(message, hint, row, grounder)
    room = most - least
    return row._replace(value=ZERO if is_zero(room) else (row.value - least) / room)


def _refusal(message: str, hint: str, row: Row, grounder: Grounder) -> ModelError:
    breaches = grounder.network.constraints.breaches.get(row.key, [])
    lines = [line for breach in breaches[:20] for line in breach.sources()]
    rules = list({quoted(line, 100): None for line in lines if isinstance(line, Rule)})
    message += lines_of(row, *lines) + (f": {'; '.join(rules[:3])}" if rules else "")
    return BrokenRuleError(message, hint)
