"""CDLL's formulas exactly as they are typeset, where our default is a repair.

They take the same models and histories as the engine, which never calls them. Their values need
not be probabilities. docs/departures.md sets each beside its repair.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping
from typing import Any

import sympy as sp

from exact.budget import depth_guarded
from exact.errors import ExactError, UndefinedError, UnknownNameError, listed, near_matches, quoted
from exact.learning.history import History, ledger_of, ratio
from exact.learning.joints.matching import something_with
from exact.numbers.bridge import result, to_number
from exact.numbers.formula import ONE, product
from exact.numbers.side_conditions import minimum
from exact.numbers.substitution import limit, quotients
from exact.probability.judgements import Compound, Judgement
from exact.probability.model import Model, compiled
from exact.probability.rules.adjectives import noun_of
from exact.ttr.records import dependencies, unwrapped
from exact.ttr.subtyping import subtype
from exact.ttr.terms import (
    BOTTOM,
    Arrow,
    Graph,
    Meet,
    Name,
    PType,
    Record,
    RecordType,
    Term,
    TermLike,
)
from exact.ttr.traversal import instantiate

__all__ = [
    "adjective",
    "bayes_rule",
    "conditional",
    "count",
    "disjunctive",
    "every",
    "function",
    "infinite",
    "most",
    "negation",
    "posterior",
    "probability",
    "record",
]


@depth_guarded
def disjunctive(model: Model, judgements: Iterable[Any]) -> sp.Expr:
    """C1: each step adds p(aₙ : Tₙ) and subtracts the running conjunction. Repair: `Model.p_any`.

    >>> from exact import printed
    >>> smiles = {"s1 : T": 0.7, "s2 : T": 0.3, "s3 : T": 0.4}
    >>> printed.disjunctive(Model(smiles), list(smiles))
    553/500
    """
    asked = compiled(model).question(judgements).asked
    overlaps = [model.p(asked[: count + 1]) for count in range(1, len(asked))]
    return result(to_number(sp.Add(*map(model.p, asked)) - sp.Add(*overlaps)))


@depth_guarded
def infinite(term: object, index: sp.Symbol | str) -> sp.Expr:
    """C2: an infinite ∧ or ∨ as the limit of its terms. Repair: `conjunctive_limit`.

    >>> from exact import printed
    >>> printed.infinite("1/2", "n"), conjunctive_limit("1/2", "n")
    (1/2, 0)
    """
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


@depth_guarded
def function(model: Model, judgement: object) -> sp.Expr:
    """C3: p(f : T1 → T2) as the product of two factors. Repair: one joint event.

    >>> from exact import printed
    >>> printed.function(Model({"a : A": 1, "b : A": 0.5, "e : E": 0.8}), "{a ↦ e} : A → E")
    2/5
    """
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


def _properties(model: Model, quantified: TermLike, name: str) -> tuple[Term, ...]:
    kind = unwrapped(_judgement(model, quantified, (type(None), Term), f"{name}(boy, smile)").type)
    if not isinstance(kind, PType) or kind.predicate != name:
        raise ExactError(
            f"this formula does not apply to {quoted(kind)}", f"pass one such as {name}(boy, smile)"
        )
    return kind.arguments


@depth_guarded
def every(model: Model, quantified: TermLike) -> sp.Expr:
    """C4: p([τP] → [τQ]), which says only "no P, or some Q". Repair: inclusion, as in §3.1.

    >>> from exact import printed
    >>> model = Model.parse("kim, sandy : Ind \\n s : boy(kim) \\n s : smile(sandy)")
    >>> printed.every(model, "every(boy, smile)"), model.p("every(boy, smile)")
    (1, 0)
    """
    first, second = _properties(model, quantified, "every")
    return model.p(Arrow("x", something_with(first), something_with(second)))


@depth_guarded
def most(model: Model, quantified: TermLike) -> sp.Expr:
    """C5: min(1, p(P ∧ Q) / (θ · p(P))). Repair: the probability that the proportion passes θ.

    >>> from exact import printed
    >>> model = Model.parse("kim : Ind \\n s : boy(kim) \\n p(s : smile(kim)) = .5")
    >>> printed.most(model, "most(boy, smile)"), model.p("most(boy, smile)")
    (1, 1/2)
    """
    first, second = _properties(model, quantified, "most")
    below = to_number(model.threshold() * model.p(something_with(first)))
    if below == 0:
        raise UndefinedError(
            "the typeset formula for most is 0/0 here", "§3.1 makes it true with no P"
        )
    return result(
        minimum([ONE, *quotients([to_number(model.p(something_with(first, second)))], below)])
    )


@depth_guarded
def negation(model: Model, type_: TermLike) -> sp.Expr:
    """C6: p(f : ¬T) is 1 if T is empty and 0 otherwise. Repair: 1 − p(T), as in the proof.

    >>> from exact import printed
    >>> printed.negation(Model({"a : A": 0.1}), "A")
    0
    """
    chance = result(compiled(model).weight(compiled(model).question(type_)))
    return sp.Piecewise((1, sp.Eq(chance, 0)), (0, True))


@depth_guarded
def record(model: Model, judgement: object) -> sp.Expr:
    """C7: clause 3 conditions on the arguments of the dependent fields. Repair: the joint.

    >>> from exact import printed
    >>> model = Model({"a : Ind": 0.5, "s : boy(a)": 0.8})
    >>> printed.record(model, "[x = a, c = s] : [x : Ind, c : boy(x)]")
    4/5
    """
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


@depth_guarded
def count(history: History, type_: TermLike, relation: str = "subtype") -> sp.Expr:
    """C8, C9: ‖T‖ as a plain sum over the rows whose type is a "subtype" of T (the text) or "equal"
    to it (the formula). Repair: one degree for each situation, `History.count`.

    >>> from exact import printed
    >>> printed.count(History([("s", "A", 1), ("s", "A ∧ B", 1)]), "A")
    2
    """
    if relation not in ("subtype", "equal"):
        raise UnknownNameError(
            f"unknown relation {quoted(relation)}", near_matches(relation, ["subtype", "equal"])
        )
    kind = ledger_of(history).read(type_)
    fits = functools.cache(lambda own: subtype(own, kind) if relation == "subtype" else own == kind)
    return sp.Add(*(row.prob for row in history.about(kind) if fits(row.sit_type)))


@depth_guarded
def conditional(
    history: History, type_: TermLike, given: TermLike, relation: str = "subtype"
) -> sp.Expr:
    """C8, C9: ‖T1 ∧ T2‖ / ‖T2‖ with the typeset count. Repair: `History.conditional`.

    >>> from exact import printed
    >>> printed.conditional(History([("s", "A", 1), ("s", "A ∧ B", 1)]), "B", given="A")
    1/2
    """
    whole = count(history, given, relation)
    both = count(history, Meet(*map(ledger_of(history).read, (given, type_))), relation)
    return result(ratio(to_number(both), to_number(whole)))


@depth_guarded
def bayes_rule(history: History, conclusion: TermLike, evidence: Iterable[TermLike]) -> sp.Expr:
    """C10: prior(C) · Π p(E | C) / Π prior(E). Repair: normalise over the conclusions.

    >>> from exact import printed
    >>> seen = History([("s", "C ∧ E ∧ F", 1), ("t", "D", 1)])
    >>> printed.bayes_rule(seen, "C", ["E", "F"])
    2
    """
    given = [evidence] if isinstance(evidence, Term) else listed(evidence, "the evidence")
    conclusion, *given = map(ledger_of(history).read, [conclusion, *given])
    below = product(to_number(history.prior(kind)) for kind in given)
    if below == 0:
        raise UndefinedError(
            "the typeset rule divides by a prior of 0", "use evidence that was observed"
        )
    above = [history.prior(conclusion), *(history.conditional(kind, conclusion) for kind in given)]
    return result(quotients([product(map(to_number, above))], below)[0])


@depth_guarded
def posterior(history: History, conclusion: TermLike, evidence: Mapping[Any, object]) -> sp.Expr:
    """C11: the rule for one combination of evidence, times its probability. Repair: sum over all.

    >>> from exact import printed
    >>> printed.posterior(History([("s", "C ∧ E", 1)]), "C", {"E": 0.5})
    1/2
    """
    if not isinstance(evidence, Mapping):
        raise ExactError("the evidence has no probabilities", 'pass a dict such as {"Red": 0.9}')
    chances = [result(to_number(chance)) for chance in evidence.values()]
    return bayes_rule(history, conclusion, evidence) * sp.Mul(*chances)


@depth_guarded
def adjective(model: Model, modified: TermLike) -> sp.Expr:
    """C12: p(P(a) | green(a, P)) with nothing to tie them, which is p(P(a)). Repair: it is 1.

    >>> from exact import printed
    >>> model = Model({"s : boy(a)": 0.5, "s : green(a, boy)": 0.1}, individuals=["a"])
    >>> printed.adjective(model, "green(a, boy)")
    1/2
    """
    kind = _judgement(model, modified, (type(None), PType), "green(kim, boy)").type
    if len(kind.arguments) != 2:
        raise ExactError(
            f"{quoted(kind)} is not a modified noun", "pass one such as green(kim, boy)"
        )
    return model.p(noun_of(kind))


@depth_guarded
def probability(model: Model, query: object) -> tuple[str, sp.Expr] | None:
    """The reading that bears on a query's outermost construction, and its typeset value.

    >>> from exact import printed
    >>> model = Model.parse("kim, sandy : Ind \\n s : boy(kim) \\n s : smile(sandy)")
    >>> printed.probability(model, "every(boy, smile)")
    ('C4', 1)
    """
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
