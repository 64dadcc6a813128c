"""Sorting the rows of a variable by the states of its causes, however the rows were written.

Rows may leave parents out, and may name a state by denying the others. So a table is a tree, with
as many leaves as its rows tell cases apart, however many combinations its parents have.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

from exact.budget import Meter
from exact.numbers.formula import Number
from exact.probability.judgements import Key
from exact.probability.models.network import Adjective, Case, Cause, Network, Split, Tree, Variable
from exact.probability.models.statements import Conditions, Row

Entry: TypeAlias = tuple[int, Row]  # a row, after the position of its judgement in the variable
Path: TypeAlias = dict[Cause, tuple[int, ...]]  # the states that lead to one branch
Demands: TypeAlias = dict[Cause, int | set[int]]  # the state to be in, or those not to be in


class _Rows(NamedTuple):
    """The rows of one case, with how many of its demands are still to be tested."""

    untested: int
    demands: Demands
    entries: list[Entry]


def conditions_of(path: Path) -> Conditions:
    """One case on a path, as a row would state it."""
    found: list[tuple[Key, bool]] = []
    for cause, (state, *_) in path.items():
        keys = [cause.key] if isinstance(cause, Adjective) else [t.key for t in cause.tables]
        if state < len(keys):
            found.append((keys[state], True))
        else:
            found += [(key, False) for key in keys]
    return tuple(found)


def grow(
    variable: Variable, network: Network, weights: Callable[[Path, list[Entry]], list[Number]]
) -> None:
    """Give a variable its tree and its causes. `weights` makes a leaf of the rows that fit it."""
    listed = list(_possible_rows(variable, network))
    meter = Meter("combinations", "the number of cases in this table", "give it fewer parents")
    meter.left += len(listed)
    causes: dict[Cause, None] = {}
    top: dict[int | None, Tree] = {}
    stack: list[tuple[dict[int | None, Tree], int | None, Path, list[_Rows]]]
    stack, variable.case_count = [(top, None, {}, listed)], 0
    while stack:
        branches, branch, path, fitting = stack.pop()
        settled = [entry for rows in fitting if not rows.untested for entry in rows.entries]
        pending = [rows for rows in fitting if rows.untested]
        if settled and pending:  # a row that only says the same again needs no test
            values = {position: row.value for position, row in settled}
            pending = [
                rows
                for rows in pending
                if any(values.get(position) != row.value for position, row in rows.entries)
            ]
        if not pending:
            meter.spend()
            variable.case_count += 1
            branches[branch] = weights(path, settled)
            continue
        split = branches[branch] = Split(_most_asked(pending, path), {})
        causes[split.cause] = None
        parts = _parted([_Rows(0, {}, settled), *pending] if settled else pending, split.cause)
        for state, states, kept in reversed(parts):
            stack.append((split.branches, state, {**path, split.cause: states}, kept))
    variable.tree, variable.causes = top[None], tuple(causes)


def _possible_rows(variable: Variable, network: Network) -> Iterator[_Rows]:
    by_case: dict[Case, list[Entry]] = {}
    for position, table in enumerate(variable.tables):
        for case, row in zip(table.cases, table.rows):
            by_case.setdefault(case, []).append((position, row))
    slots: dict[Key, tuple[Cause, int]] = {
        key: (Adjective(key), 0) if key in network.entailed else network.slots[key]
        for key in variable.parents
    }
    for case, entries in by_case.items():
        if (demands := _demands(case.conditions, slots)) is not None:
            yield _Rows(len(demands), demands, entries)


def _demands(conditions: Conditions, slots: dict[Key, tuple[Cause, int]]) -> Demands | None:
    """What some conditions ask of the causes that could go either way; None if it cannot be."""
    demands: Demands = {}
    for key, holds in conditions:
        cause, state = slots[key]
        earlier = demands.get(cause)
        if holds:
            if state not in cause.states or (isinstance(earlier, int) and earlier != state):
                return None
            if len(cause.states) > 1:
                demands[cause] = state
        elif state in cause.states and not isinstance(earlier, int):
            denied = demands[cause] = earlier or set()
            denied.add(state)
            if len(denied) == len(cause.states):
                return None
    return demands


def _most_asked(pending: list[_Rows], path: Path) -> Cause:
    counts = [rows.untested for rows in pending]
    shortest = pending[counts.index(min(counts))]
    options = [cause for cause in shortest.demands if cause not in path]
    if len(options) == 1 or all(options[0] in rows.demands for rows in pending):
        return options[0]
    asked = Counter(cause for rows in pending for cause in rows.demands)
    return max(options, key=asked.__getitem__)


def _parted(
    listed: list[_Rows], cause: Cause
) -> list[tuple[int | None, tuple[int, ...], list[_Rows]]]:
    """The rows for each state that some row names, and then those for all other states."""
    named: dict[int, list[_Rows]] = {}
    others: list[tuple[set[int], _Rows]] = []
    for rows in listed:
        demand = rows.demands.get(cause)
        if demand is not None:
            rows = _Rows(rows.untested - 1, rows.demands, rows.entries)
        if isinstance(demand, int):
            named.setdefault(demand, []).append(rows)
        else:
            others.append((demand or set(), rows))
    parts: list[tuple[int | None, tuple[int, ...], list[_Rows]]] = []
    for state in sorted(singled := set(named).union(*(denied for denied, _ in others))):
        undenied = [rows for denied, rows in others if state not in denied]
        parts.append((state, (state,), named.get(state, []) + undenied))
    if rest := tuple([state for state in cause.states if state not in singled]):
        parts.append((None, rest, [rows for _, rows in others]))
    return parts
