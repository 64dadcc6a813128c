"""Deriving a model from a history (CDLL §4.2), so that each judgement gets its probability back."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from exact.budget import require
from exact.errors import ExactError, ModelError, UnknownNameError, near_matches, quoted
from exact.learning.catalogue import Catalogue
from exact.learning.joints.atoms import ANY_NAME, Atoms, with_values
from exact.learning.joints.events import NOTHING, Cases, Cell
from exact.learning.joints.knots import Assumptions, NoJoint, Rule, knots
from exact.learning.rows import Entry, Situation, as_object
from exact.numbers.algebra.simplifying import tidied
from exact.numbers.formula import ONE, ZERO, Number, total
from exact.numbers.side_conditions import SideConditions, maximum, named
from exact.numbers.signs import is_zero
from exact.numbers.substitution import quotients
from exact.probability.judgements import Key
from exact.probability.model import Model, model_of
from exact.probability.models.statements import Contents, Group, Row, heading
from exact.ttr.notation.declarations import PAPER
from exact.ttr.subtyping import facts_in
from exact.ttr.terms import IND, Name, Path, PType, Record, RecordType, Term
from exact.ttr.traversal import Labels, project, replaced

_METHODS = ("max", "mean", "weighted")
_MOST_LISTED = 12


class _Scene(NamedTuple):
    """One situation's atoms, under the names that the model gives its parts."""

    rows: dict[Term, Cases]
    rules: list[Rule]
    absorbed: Cell
    individuals: list[Term]
    doubted: list[Term]


def derived_model(
    entries: list[Entry], catalogue: Catalogue, combine: str, weights: list[object] | None
) -> Model:
    contents = Contents()
    scenes = _scenes(entries, catalogue, contents, ())
    if doubted := {part for scene in scenes.values() for part in scene.doubted}:
        scenes = _scenes(entries, catalogue, contents, doubted)
    reports: dict[Cases, list[tuple[Number, Number]]] = {}
    for (situation, kind, value), share in zip(entries, _shares(len(entries), combine, weights)):
        if NOTHING in (row := scenes[situation].rows[kind]) and value != 1:
            message = (
                f"{quoted(situation)} : {quoted(kind)} has nothing uncertain in it, but is below 1"
            )
            raise ModelError(message, "give it a ptype, or the probability 1")
        reports.setdefault(row, []).append((value, share))
    by_maximum = combine == "max" and weights is None
    values = {
        row: maximum(value for value, _ in told) if by_maximum else _mean(told)
        for row, told in reports.items()
    }
    rules = [rule for scene in scenes.values() for rule in scene.rules]
    tied = NOTHING.union(
        *(rule.atoms for rule in rules),
        *(case for row in values for case in row if len(row) > 1 or len(case) > 1),
    )
    alone = {row: key for row in values for case in row if case.isdisjoint(tied) for key in case}
    rows = [Row(key, (), values[row]) for row, key in alone.items()]
    try:
        for knot in knots((row for row in values if row not in alone), rules):
            rows += _rows_of(knot.table(values, Assumptions()), knot.atoms, contents)
    except NoJoint as failure:
        unfit = set(failure.rows)
        raise no_joint_error(
            [entry for entry in entries if scenes[entry.situation].rows[entry.type] in unfit]
        ) from None
    if absorbed := NOTHING.union(*(scene.absorbed for scene in scenes.values())):
        unlisted = absorbed.difference(row.key for row in rows)
        rows += [Row(key, (), ZERO) for key in sorted(unlisted, key=heading)]
    individuals: dict[Key, None] = {
        (part, IND): None for scene in scenes.values() for part in scene.individuals
    }
    certain = {**individuals, **_mentioned(rows, individuals)}
    contents.rows = [Row(key, (), ONE) for key in certain] + rows
    return model_of(contents)


def no_joint_error(rows: Sequence[Entry]) -> ModelError:
    shown = [f"p({as_object(s)} : {kind}) = {named(p)}" for s, kind, p in rows[:_MOST_LISTED]]
    listed = "; ".join([*shown, "..."] if len(rows) > len(shown) else shown)
    message = f"no joint distribution fits these rows, so no model gives them all: {listed}"
    return ModelError(message, "they contradict each other or an exclusive group; correct one")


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


def _scenes(
    entries: list[Entry], catalogue: Catalogue, contents: Contents, doubted: Collection[Term]
) -> dict[Situation, _Scene]:
    types: dict[Situation, dict[Term, None]] = {}
    for entry in entries:
        types.setdefault(entry.situation, {})[entry.type] = None
    for name in (situation for situation in types if isinstance(situation, str)):
        contents.reserve(name)

    @functools.cache
    def atoms(subject: Term, kinds: tuple[Term, ...]) -> Atoms:
        return Atoms(subject, kinds, catalogue.groups_about(kinds), doubted)

    scenes = {}
    for situation, kinds in types.items():
        subject = as_object(situation)
        is_usual = isinstance(situation, str) and subject not in doubted
        own = atoms(ANY_NAME if is_usual else subject, tuple(kinds))
        scenes[situation] = _scene(subject, list(kinds), own, contents)
    return scenes


def _scene(subject: Term, types: list[Term], atoms: Atoms, contents: Contents) -> _Scene:
    """A bare name of record types stands for a record whose parts are named by their paths."""
    if atoms.disputed:
        path = with_values(min(atoms.disputed, key=str), {ANY_NAME: subject})
        raise ModelError(f"the rows give {quoted(path)} two values", "give each a label of its own")
    for path in atoms.values if isinstance(subject, Record) else ():
        _listable(path, IND)
    whole = subject
    if isinstance(subject, Name) and any(kind.parts or type(kind) is RecordType for kind in types):
        if (record := _record(subject, atoms)) is not None:
            contents.definitions[subject.text] = (whole := record), None

    def own_name(part: Term, depth: int) -> Term | None:
        if isinstance(part, Path) and part.record in (ANY_NAME, subject):
            return project(whole, part.labels)
        return whole if part in (ANY_NAME, subject) else None

    def part_of(term: Term) -> Term:
        return whole if term is ANY_NAME else replaced(term, own_name)

    def cell(keys: Cell) -> Cell:
        return frozenset(
            [_listable(part_of(part), part_of(kind) if kind.parts else kind) for part, kind in keys]
        )

    individuals = [_listable(part_of(part), IND)[0] for part in atoms.individuals]
    return _Scene(
        {kind: frozenset(map(cell, row)) for kind, row in zip(types, atoms.rows)},
        [rule._replace(atoms=cell(rule.atoms)) for rule in atoms.rules],
        cell(atoms.absorbed),
        individuals,
        list(map(part_of, atoms.doubted)),
    )


def _record(name: Name, atoms: Atoms) -> Term | None:
    facts = [fact for needed in atoms.needs for fact in facts_in(needed)]
    paths = dict.fromkeys(_labels(fact.subject) for fact in facts)
    records = {_labels(part) for part, kind in facts if isinstance(kind, RecordType)}
    records |= {path[:length] for path in paths for length in range(len(path))}
    inner: dict[Labels, dict[str, None]] = {path: {} for path in records}
    for path in paths:
        for length, label in enumerate(path):
            inner[path[:length]][label] = None

    def build(path: Labels) -> Term:
        if path in inner:
            return Record(tuple((label, build((*path, label))) for label in inner[path]))
        value = with_values(Path(atoms.subject, path), atoms.values)
        return with_values(value, {ANY_NAME: name})

    return build(()) if records else None


def _labels(part: Term) -> Labels:
    return part.labels if isinstance(part, Path) else ()


def _listable(subject: Term, kind: Term) -> Key:
    if isinstance(subject, Path) and isinstance(subject.record, Record):
        raise ModelError(
            f"{quoted(subject.record)} has no field {quoted(subject.labels[0])}",
            "add it, or use a bare name",
        )
    if isinstance(kind, Name) or (isinstance(kind, PType) and kind.condition is None):
        return subject, kind
    raise ModelError(
        f"a model cannot give {quoted(subject)} : {quoted(kind)} a probability of its own",
        "derive the model from rows made of basic types, "
        "ptypes, meets, joins and nested record types",
    )


def _rows_of(joint: Mapping[Cell, Number], atoms: Cell, contents: Contents) -> Iterator[Row]:
    """A joint as an exclusive group, or else as a table for each atom given those before it."""
    # An adjective's judgement must come after that of the noun which it entails.
    order = sorted(atoms, key=lambda key: (key[1].size, heading(key)))
    if len(order) > 1 and all(len(cell) < 2 for cell in joint):
        contents.groups.append(Group(tuple(order)))
        yield from (Row(key, (), joint.get(frozenset([key]), ZERO)) for key in order)
    else:
        yield from (row for at, key in enumerate(order) for row in _table(joint, key, order[:at]))


def _conditionals(joint: Mapping[Cell, Number], key: Key, parents: Cell) -> dict[Cell, Number]:
    masses: dict[Cell, list[tuple[Number, bool]]] = {}
    for cell, weight in joint.items():
        masses.setdefault(cell & parents, []).append((weight, key in cell))
    return {
        case: tidied(total(weight for weight, holds in parts if holds) / whole)
        for case, parts in masses.items()
        if not is_zero(whole := total(weight for weight, _ in parts))
    }


def _table(joint: Mapping[Cell, Number], key: Key, earlier: list[Key]) -> Iterator[Row]:
    """The table of one judgement, given as few of the earlier ones as tell the same."""
    parents = frozenset(earlier)
    full = table = _conditionals(joint, key, parents)
    for parent in earlier:
        fewer = _conditionals(joint, key, kept := parents - {parent})
        if all(is_zero(chance - fewer[case & kept]) for case, chance in full.items()):
            parents, table = kept, fewer
    require("combinations", 2 ** len(parents), "one judgement's table", "record fewer together")
    ordered = [parent for parent in earlier if parent in parents]
    for truths in itertools.product((False, True), repeat=len(ordered)):
        case = frozenset(itertools.compress(ordered, truths))
        yield Row(key, tuple(zip(ordered, truths)), table.get(case, ZERO))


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
