"""Deriving a model from a history (CDLL §4.2), so that each judgement gets its probability back."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence

from exact.budget import require
from exact.errors import ExactError, ModelError, UnknownNameError, near_matches, quoted
from exact.learning.joint_solver import Constraint, Formula, rows_for
from exact.learning.rows import Entry, Situation, as_object
from exact.numbers.formula import ONE, ZERO, Number, total
from exact.numbers.side_conditions import SideConditions, maximum
from exact.numbers.substitution import quotients
from exact.probability.components import components
from exact.probability.judgements import Key
from exact.probability.model import Model
from exact.probability.models.statements import Contents, Group, Row
from exact.spelling import folded
from exact.ttr.notation.declarations import PAPER
from exact.ttr.properties import as_property, said_of
from exact.ttr.records import unwrapped
from exact.ttr.subtyping import Cases, Fact, Requirements, facts_in, requirements
from exact.ttr.terms import IND, PPTY, REC, Name, Path, PType, Record, Singleton, Term
from exact.ttr.traversal import Labels, replaced

_METHODS = ("max", "mean", "weighted")


def derived_model(
    entries: list[Entry],
    exclusive: Sequence[Sequence[Term]],
    combine: str,
    weights: list[object] | None,
) -> Model:
    shares = _shares(len(entries), combine, weights)
    types: dict[Situation, dict[Term, None]] = {}
    for entry in entries:
        types.setdefault(entry.situation, {})[entry.type] = None
    contents = Contents()
    for name in (situation for situation in types if isinstance(situation, str)):
        contents.reserve(name)
    subjects = {
        situation: _witness(situation, list(kinds), contents) for situation, kinds in types.items()
    }
    # §4.2: being an individual is certain, unless a row of its own says otherwise.
    doubted = {(subjects[entry.situation], IND) for entry in entries if entry.type == IND}
    individuals: dict[Key, None] = {}
    reports: dict[Formula, list[tuple[Number, Number]]] = {}
    for (situation, kind, value), share in zip(entries, shares):
        formula = _formula(requirements(subjects[situation], kind), doubted, individuals)
        if frozenset() in formula and value != 1:
            message = (
                f"{quoted(situation)} : {quoted(kind)} has nothing uncertain in it, but is below 1"
            )
            raise ModelError(message, "give it a ptype, or the probability 1")
        reports.setdefault(formula, []).append((value, share))
    by_maximum = combine == "max" and weights is None
    constraints = [
        Constraint(formula, maximum(value for value, _ in told) if by_maximum else _mean(told))
        for formula, told in reports.items()
        if frozenset() not in formula
    ]
    constraints += _exclusions(exclusive, list(subjects.values()), constraints, contents)
    rows = [row for group in components(constraints, Constraint.keys) for row in rows_for(group)]
    contents.rows = [
        Row(key, (), ONE) for key in {**individuals, **_mentioned(rows, individuals)}
    ] + rows
    return Model.of(contents)


def _shares(count: int, combine: str, weights: list[object] | None) -> list[Number]:
    if combine not in _METHODS:
        raise UnknownNameError(
            f"cannot combine by {quoted(combine)}", near_matches(combine, _METHODS)
        )
    if weights is None and combine != "weighted":
        return [ONE] * count
    if weights is None or len(weights) != count:
        raise ExactError(
            f"a weighted mean needs one weight for each of the {count} rows", "pass weights="
        )
    conditions = SideConditions()
    return [conditions.weight(weight, lambda: "the weight of a row") for weight in weights]


def _mean(reports: list[tuple[Number, Number]]) -> Number:
    if (whole := total(share for _, share in reports)) == 0:
        raise ModelError(
            "all the rows for one judgement have the weight 0", "give one a positive weight"
        )
    return quotients([total(value * share for value, share in reports)], whole)[0]


def _witness(situation: Situation, types: list[Term], contents: Contents) -> Term:
    """A bare name of record types stands for a record whose parts are named by their paths."""
    subject = as_object(situation)
    if not isinstance(subject, Name) or not any(kind.parts or kind == REC for kind in types):
        return subject
    facts = [fact for kind in types for fact in facts_in(requirements(subject, kind))]
    records = {_labels(part) for part, kind in facts if kind == REC}
    if not records:
        return subject
    paths = list(dict.fromkeys(_labels(part) for part, _ in facts))
    values = {part: kind.value for part, kind in facts if isinstance(kind, Singleton)}

    def build(path: Labels) -> Term:
        if path in records:
            return Record(
                tuple((inner[-1], build(inner)) for inner in paths if inner and inner[:-1] == path)
            )
        leaf = Path(subject, path)
        return replaced(values.get(leaf, leaf), lambda part, depth: values.get(part))

    contents.definitions[subject.text] = (record := build(())), None
    return record


def _labels(part: Term) -> Labels:
    return part.labels if isinstance(part, Path) else ()


def _formula(
    needed: Requirements, doubted: set[tuple[Term, Name]], individuals: dict[Key, None]
) -> Formula:
    """The least sets of judgements that make some requirements true."""
    options = []
    for item in needed:
        if isinstance(item, Cases):
            options.append(
                [
                    some
                    for branch in item.branches
                    for some in _formula(branch, doubted, individuals)
                ]
            )
        elif item.type == IND and tuple(item) not in doubted:
            individuals[item.subject, item.type] = None
        elif _is_uncertain(item):
            options.append([frozenset((item.subject, kind) for kind in _with_entailed(item.type))])
    require("combinations", 100 * math.prod(map(len, options)), "this type's joins", "use fewer")
    found = {frozenset().union(*parts) for parts in itertools.product(*options)}
    return frozenset(some for some in found if not any(other < some for other in found))


def _with_entailed(kind: Term) -> Iterator[Term]:
    """Reading C12: green(a, P) brings the ptype of P(a) with it."""
    while isinstance(kind, PType) and folded(kind.predicate) == "green" and len(kind.parts) == 2:
        individual, noun = (
            kind.arguments[0],
            as_property(kind.arguments[1], PPTY, PAPER),
        )
        yield PType(kind.predicate, (individual, noun))
        kind = unwrapped(said_of(noun, individual))
    if isinstance(kind, PType | Name):
        yield kind


def _is_uncertain(fact: Fact) -> bool:
    subject, kind = fact
    if isinstance(subject, Path) and isinstance(subject.record, Record):
        raise ModelError(
            f"{quoted(subject.record)} has no field {quoted(subject.labels[0])}",
            "add it, or use a bare name",
        )
    if (kind == REC and isinstance(subject, Record)) or (
        isinstance(kind, Singleton) and kind.value == subject
    ):
        return False
    if isinstance(kind, Name) or (isinstance(kind, PType) and kind.condition is None):
        return True
    raise ModelError(
        f"a model cannot give {quoted(subject)} : {quoted(kind)} a probability of its own",
        "derive the model from rows made of basic types, "
        "ptypes, meets, joins and nested record types",
    )


def _exclusions(
    exclusive: Sequence[Sequence[Term]],
    subjects: list[Term],
    constraints: list[Constraint],
    contents: Contents,
) -> list[Constraint]:
    """Judgements that stand alone become an exclusive group; others get a meet of probability 0."""
    used = {key for constraint in constraints for key in constraint.keys()} if exclusive else set()
    tied = {
        key
        for constraint in constraints
        if exclusive and len(constraint.keys()) > 1
        for key in constraint.keys()
    }
    grouped = Counter(member for group in exclusive for member in group)
    zeros = []
    for subject, group in itertools.product(subjects, exclusive):
        needs = [
            {
                (fact.subject, fact.type)
                for fact in facts_in(requirements(subject, member))
                if fact.type not in (REC, IND)
            }
            for member in group
        ]
        present = [frozenset(keys) for keys in needs if keys and keys <= used]
        if (
            len(present) > 1
            and all(len(keys) == 1 and not keys & tied for keys in present)
            and all(grouped[m] == 1 for m in group)
        ):
            contents.groups.append(Group(tuple(key for keys in present for key in keys)))
        else:
            zeros += [
                Constraint(frozenset({a | b}), ZERO) for a, b in itertools.combinations(present, 2)
            ]
    return zeros


def _mentioned(rows: list[Row], individuals: dict[Key, None]) -> dict[Key, None]:
    """The arguments of ptypes that no row says anything about are individuals."""
    listed = {key[0] for key in individuals} | {row.key[0] for row in rows}
    ptypes = [row.key[1] for row in rows if isinstance(row.key[1], PType)]
    predicates = {ptype.predicate for ptype in ptypes} | PAPER.arities.keys()
    arguments = (
        argument for ptype in ptypes for argument in ptype.arguments if isinstance(argument, Name)
    )
    return {
        (name, IND): None
        for name in arguments
        if name not in listed and name.text not in predicates
    }
