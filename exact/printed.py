"""CDLL's formulas exactly as they are typeset, where our default is a repair.

They take the same models and histories as the engine, which never calls them. Their values need
not be probabilities. docs/departures.md sets each beside its repair.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping
from typing import Any

import sympy as sp

from exact.errors import ExactError, UndefinedError, UnknownNameError, near_matches, quoted
from exact.learning.history import History, ledger_of, ratio
from exact.numbers.bridge import result, to_number
from exact.numbers.formula import ONE, product
from exact.numbers.side_conditions import minimum
from exact.numbers.substitution import limit, quotients
from exact.probability.judgements import Compound, Judgement
from exact.probability.model import Model, compiled
from exact.ttr.properties import said_of
from exact.ttr.records import dependencies, unwrapped
from exact.ttr.reduction import normalise
from exact.ttr.subtyping import subtype
from exact.ttr.terms import (
    BOTTOM,
    IND,
    Apply,
    Arrow,
    Graph,
    Meet,
    Name,
    Path,
    PType,
    Record,
    RecordType,
    Term,
    TermLike,
    Variable,
)
from exact.ttr.traversal import instantiate


def disjunctive(model: Model, judgements: Iterable[Any]) -> sp.Expr:
    """C1: each step adds p(aₙ : Tₙ) and subtracts the running conjunction. Repair:
    `Model.p_any`.
    """
    listed = compiled(model).question(judgements).asked
    overlaps = [model.p(listed[: count + 1]) for count in range(1, len(listed))]
    return result(to_number(sp.Add(*map(model.p, listed)) - sp.Add(*overlaps)))


def infinite(term: object, index: sp.Symbol | str) -> sp.Expr:
    """C2: an infinite ∧ or ∨ as the limit of its terms. Repair: `conjunctive_limit`."""
    return limit(term, index)


def _judgement(model: Model, query: object, kinds: tuple[Any, Any], example: str) -> Judgement:
    asked = compiled(model).question(query).asked
    if (
        len(asked) != 1
        or isinstance(asked[0], Compound)
        or not (isinstance(asked[0].object, kinds[0]) and isinstance(asked[0].type, kinds[1]))
    ):
        raise ExactError(
            f"this formula does not apply to {quoted(query)}", f"pass one such as {example}"
        )
    return asked[0]


def function(model: Model, judgement: object) -> sp.Expr:
    """C3: p(f : T1 → T2) as the product of two factors. Repair: one joint event."""
    graph, kind, _ = _judgement(model, judgement, (Graph, Arrow), "{a ↦ e} : Lightning → Thunder")
    inside = [
        part
        for argument, value in graph.pairs
        for part in (
            Judgement(argument, kind.domain),
            Judgement(value, instantiate(kind.codomain, argument)),
        )
    ]
    outside = [
        Judgement(a, kind.domain)
        for a in model.witnesses(kind.domain)
        if a not in dict(graph.pairs)
    ]
    return model.p(inside) * (1 - model.p_any(outside))


def _something_with(*properties: Term) -> Term:
    """A type that has a witness just when [τP] ∧ [τQ] ∧ ... has."""
    record = Record((("x", Path(Variable(1), ("x",))),))
    fields = [
        (f"e{number}", RecordType((("e", Apply(p, record)),)))
        for number, p in enumerate(properties)
    ]
    return normalise(RecordType((("x", IND), *fields)))


def _properties(model: Model, quantified: TermLike, name: str) -> tuple[Term, ...]:
    kind = unwrapped(_judgement(model, quantified, (type(None), Term), f"{name}(boy, smile)").type)
    if not isinstance(kind, PType) or kind.predicate != name:
        raise ExactError(
            f"this formula does not apply to {quoted(kind)}", f"pass one such as {name}(boy, smile)"
        )
    return kind.arguments


def every(model: Model, quantified: TermLike) -> sp.Expr:
    """C4: p([τP] → [τQ]), which says only "no P, or some Q". Repair: inclusion, as in §3.1."""
    first, second = _properties(model, quantified, "every")
    return model.p(Arrow("x", _something_with(first), _something_with(second)))


def most(model: Model, quantified: TermLike) -> sp.Expr:
    """C5: min(1, p(P ∧ Q) / (θ · p(P))). Repair: the probability that the proportion passes θ."""
    first, second = _properties(model, quantified, "most")
    below = to_number(model.threshold() * model.p(_something_with(first)))
    if below == 0:
        raise UndefinedError(
            "the typeset formula for most is 0/0 here", "§3.1 makes it true with no P"
        )
    return result(
        minimum([ONE, *quotients([to_number(model.p(_something_with(first, second)))], below)])
    )


def negation(model: Model, type_: TermLike) -> sp.Expr:
    """C6: p(f : ¬T) is 1 if T is empty and 0 otherwise. Repair: 1 − p(T), as in the proof."""
    return sp.Piecewise((1, sp.Eq(model.p(type_), 0)), (0, True))


def record(model: Model, judgement: object) -> sp.Expr:
    """C7: clause 3 conditions on the arguments of the dependent fields. Repair: the joint."""
    found = _judgement(
        model, judgement, (Record, RecordType), "[x = a, c = s] : [x : Ind, c : boy(x)]"
    )
    values, types = dict(found.object.fields), dict(found.type.fields)
    needed = {label for labels in dependencies(found.type).values() for label in labels}
    if not types.keys() <= values.keys():
        return sp.Integer(0)
    return model.p(
        found,
        given=[
            Judgement(values[label], instantiate(types[label], found.object)) for label in needed
        ],
    )


def count(history: History, type_: TermLike, relation: str = "subtype") -> sp.Expr:
    """C8, C9: ‖T‖ as a plain sum over the rows whose type is a "subtype" of T (the text) or
    "equal" to it (the formula). Repair: one degree for each situation, `History.count`."""
    if relation not in ("subtype", "equal"):
        raise UnknownNameError(
            f"unknown relation {quoted(relation)}", near_matches(relation, ["subtype", "equal"])
        )
    kind = ledger_of(history).read(type_)
    fits = functools.cache(lambda own: subtype(own, kind) if relation == "subtype" else own == kind)
    return sp.Add(*(row.prob for row in history.about(kind) if fits(row.sit_type)))


def conditional(
    history: History, type_: TermLike, given: TermLike, relation: str = "subtype"
) -> sp.Expr:
    """C8, C9: ‖T1 ∧ T2‖ / ‖T2‖ with the typeset count. Repair: `History.conditional`."""
    whole = count(history, given, relation)
    both = count(history, Meet(*map(ledger_of(history).read, (given, type_))), relation)
    return result(ratio(to_number(both), to_number(whole)))


def bayes_rule(history: History, conclusion: TermLike, evidence: Iterable[TermLike]) -> sp.Expr:
    """C10: prior(C) · Π p(E | C) / Π prior(E). Repair: normalise over the conclusions."""
    listed = [evidence] if isinstance(evidence, str) else list(evidence)
    below = product(to_number(history.prior(kind)) for kind in listed)
    if below == 0:
        raise UndefinedError(
            "the typeset rule divides by a prior of 0", "use evidence that was observed"
        )
    above = [history.prior(conclusion), *(history.conditional(kind, conclusion) for kind in listed)]
    return result(quotients([product(map(to_number, above))], below)[0])


def posterior(history: History, conclusion: TermLike, evidence: Mapping[Any, object]) -> sp.Expr:
    """C11: the rule for one combination of evidence, times its probability. Repair: sum
    over all.
    """
    chances = [result(to_number(chance)) for chance in evidence.values()]
    return bayes_rule(history, conclusion, evidence) * sp.Mul(*chances)


def adjective(model: Model, modified: TermLike) -> sp.Expr:
    """C12: p(P(a) | green(a, P)) with nothing to tie them, which is p(P(a)). Repair: it is 1."""
    kind = _judgement(model, modified, (type(None), PType), "green(kim, boy)").type
    if len(kind.arguments) != 2:
        raise ExactError(
            f"{quoted(kind)} is not a modified noun", "pass one such as green(kim, boy)"
        )
    return model.p(said_of(kind.arguments[1], kind.arguments[0]))


def probability(model: Model, query: object) -> tuple[str, sp.Expr] | None:
    """The reading that bears on a query's outermost construction, and its typeset value."""
    asked, given = compiled(model).question(query)
    if given or len(asked) != 1 or isinstance(asked[0], Compound) or not asked[0].holds:
        return None
    subject, kind = asked[0].object, asked[0].type
    if subject is not None:
        if isinstance(subject, Graph) and isinstance(kind, Arrow):
            is_negation = kind.codomain == BOTTOM and not subject.pairs
            return (
                ("C6", negation(model, kind.domain))
                if is_negation
                else ("C3", function(model, asked[0]))
            )
        is_record = isinstance(subject, Record) and isinstance(kind, RecordType)
        return ("C7", record(model, asked[0])) if is_record else None
    match kind := unwrapped(kind):
        case PType("every"):
            return "C4", every(model, kind)
        case PType("most"):
            return "C5", most(model, kind)
        case Arrow(_, domain, codomain) if codomain == BOTTOM:
            return "C6", negation(model, domain)
        case Name() | PType(condition=None):
            return "C1", disjunctive(
                model, [Judgement(witness, kind) for witness in model.witnesses(kind)]
            )
    return None
