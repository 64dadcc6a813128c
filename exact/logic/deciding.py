"""Deciding an argument about types: by subtyping, or else by z3, which looks both ways in turn."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from exact.errors import LimitError, quoted
from exact.logic.arguments import Argument
from exact.logic.countermodels import Search, TooLarge
from exact.logic.formulas import Formula
from exact.logic.solver import Clock, OutOfTime, Solver
from exact.logic.translation import BeyondLogic
from exact.logic.validity import Axioms, Diagram, counted_sets
from exact.probability.model import Model
from exact.ttr.subtyping import subtype
from exact.ttr.terms import RecordType, Term
from exact.ttr.traversal import instantiate, paths_from_binder

_FIRST_TURN, _GLANCE = 0.5, 0.2  # seconds
_FIRST_KINDS = 3
Status = Literal["valid", "invalid", "unknown"]
Method = Literal["subtyping", "z3", "countermodel"]


class Decision(NamedTuple):
    status: Status
    method: Method | None
    reason: str
    countermodel: Model | None = None


def decided(argument: Argument, clock: Clock) -> Decision:
    with suppress(LimitError):  # z3 may still manage
        if _follows_by_subtyping(argument):
            return Decision(
                "valid", "subtyping", "a witness of the premises holds one of the conclusion"
            )
    try:
        return _by_z3(argument, argument.counterexample(), clock)
    except BeyondLogic as error:
        reason = f"it is not a case of subtyping, and z3 cannot range over {quoted(error.args[0])}"
    except OutOfTime:
        reason = "time ran out with neither a proof nor a countermodel; try more seconds"
    return Decision("unknown", None, reason)


def _independent_parts(kind: Term) -> Iterator[Term]:
    """Types that all have a witness exactly when this one has."""
    if isinstance(kind, RecordType) and not any(map(paths_from_binder, kind.parts)):
        for part in kind.parts:
            yield from _independent_parts(instantiate(part, kind))
    else:
        yield kind


def _follows_by_subtyping(argument: Argument) -> bool:
    given = [part for premise in argument.premises for part in _independent_parts(premise)]

    def follows(wanted: Term) -> bool:
        return any(subtype(premise, wanted) for premise in [*argument.premises, *given])

    return follows(argument.conclusion) or all(
        map(follows, _independent_parts(argument.conclusion))
    )


def _by_z3(argument: Argument, formula: Formula, clock: Clock) -> Decision:
    """Each side's turns double in length, so that neither starves the other."""
    names, turn = list(argument.names), _FIRST_TURN
    diagrams = list(Diagram) if counted_sets(formula) else [Diagram.NONE]
    kinds = _FIRST_KINDS  # 0 once the search has grown too large
    while kinds or diagrams:
        end = time.monotonic() + turn
        try:
            while kinds:
                search = Search(formula, names, kinds, clock)
                if found := search.succeeds(min(turn, clock.left())):
                    return _confirmed(argument, argument.model(search.smallest(_FIRST_TURN)))
                kinds += kinds // 2 if found is False else 0
                if turn == _FIRST_TURN or found is None or time.monotonic() > end:
                    break
        except TooLarge:
            kinds = 0
        for diagram in list(diagrams):
            solver = Solver(Axioms(formula, names, diagram, clock).lines)
            share = turn if diagram == diagrams[0] else turn / 2
            if (found := solver.is_satisfiable(min(share, clock.left()))) is False:
                how = (
                    "first-order logic"
                    if diagram == Diagram.NONE
                    else "counting over a Venn diagram"
                )
                return Decision("valid", "z3", f"{how} rules out a countermodel of any size")
            if found:
                diagrams.remove(diagram)
        turn *= 2
    return Decision("unknown", None, "it has no small countermodel, and z3 finds no proof")


def is_absurd(argument: Argument) -> bool:
    """Whether z3 sees at a glance that the premises cannot all be true."""
    with suppress(OutOfTime, BeyondLogic):
        formula, clock = argument.counterexample(), Clock(_GLANCE)
        axioms = Axioms(formula, list(argument.names), Diagram.COUNTED, clock)
        return Solver(axioms.lines).is_satisfiable(_GLANCE) is False
    return False


def _confirmed(argument: Argument, model: Model) -> Decision:
    if all(map(model.holds, argument.premises)) and not model.holds(argument.conclusion):
        return Decision(
            "invalid", "countermodel", "the premises hold here, and the conclusion fails", model
        )
    return Decision("unknown", None, "z3 offered a countermodel that `holds` does not confirm")
