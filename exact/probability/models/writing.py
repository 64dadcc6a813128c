"""Writing a model out as text that loads equal."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from exact.numbers.formula import symbols_in
from exact.numbers.writing import number_text
from exact.probability.judgements import Key
from exact.probability.models.reading import symbol_lines
from exact.probability.models.statements import Contents, Row
from exact.ttr.counting import condition_text
from exact.ttr.notation.declarations import bare_signature
from exact.ttr.notation.printing import name_text
from exact.ttr.subtyping import conjuncts
from exact.ttr.terms import BUILT_IN, Arrow, Join, Lambda, Meet, Name, PType, Term
from exact.ttr.traversal import subterms


def _declarations(contents: Contents) -> Iterator[str]:
    declared, bare = contents.declared, bare_signature()
    yield from (f"type {name_text(name)}" for name in declared.names)
    for name, kind in declared.abbreviations.items():
        if name not in bare.abbreviations:
            yield f"type {name_text(name)} = {kind}"
    for name, arity in declared.arities.items():
        if name not in declared.quantifiers:
            yield f"predicate {name_text(name)}({', '.join(map(str, arity))})"
        elif name not in bare.quantifiers:
            yield f"quantifier {name_text(name)} : {condition_text(declared.quantifiers[name])}"
    yield from (f"situation {name_text(name)}" for name in contents.situations)
    yield from (f"subsective {name_text(name)}" for name in contents.subsective)
    yield from (f"intersective {name_text(name)}" for name in contents.intersective)
    for name, (value, _) in contents.thresholds.items():
        yield f"threshold {name_text(name)} = {number_text(value)}"
    for name, (term, _) in contents.definitions.items():
        yield f"{name_text(name)} = {term}"


def may_be_misread(contents: Contents) -> bool:
    """Whether the model has a name that its own file might give another meaning."""
    declared = contents.declared
    if contents.rules or not BUILT_IN.keys() <= declared.abbreviations.keys():
        return True
    terms = [term for row in contents.rows for term in row.key]
    terms += [term for term, _ in contents.definitions.values()]
    for part in (part for term in terms if term.depth > 1 for part in subterms(term)):
        if isinstance(part, PType) and part.condition != declared.quantifiers.get(part.predicate):
            return True
    return False


def model_lines(contents: Contents) -> Iterator[str]:
    yield from symbol_lines(symbols_in(*contents.numbers()))
    yield from _declarations(contents)
    names = {
        term: Name(name)
        for name, (term, _) in contents.definitions.items()
        if name not in contents.declared.abbreviations
    }

    def subject(term: Term) -> str:
        term = names.get(term, term)
        return f"({term})" if isinstance(term, Arrow | Lambda | PType | Meet | Join) else str(term)

    def judgement(key: Key, holds: bool = True) -> str:
        return f"{'' if holds else 'not '}{subject(key[0])} : {key[1]}"

    def certain_type(row: Row) -> Term | None:
        is_certain = row.value == 1 and not row.conditions and not is_exception(row)
        return row.key[1] if is_certain else None

    def is_exception(row: Row) -> bool:
        return bool(contents.exceptions) and row.key in contents.exceptions

    certain = {row.key for row in contents.rows if certain_type(row)} if contents.meets else set()
    in_meets: set[Key] = set()
    for key in contents.meets:
        if (sides := {(key[0], side) for side in conjuncts(key[1])}) <= certain:
            in_meets |= sides
            yield judgement(key)
    others = (
        row for row in contents.rows if not (in_meets and row.key in in_meets and certain_type(row))
    )
    for kind, rows in itertools.groupby(others, certain_type):
        if kind is not None:
            yield f"{', '.join(subject(row.key[0]) for row in rows)} : {kind}"
            continue
        for row in rows:
            given = ", ".join(itertools.starmap(judgement, row.conditions))
            heading = f"p({judgement(row.key)}{' | ' * bool(given)}{given})"
            yield f"{'except ' * is_exception(row)}{heading} = {number_text(row.value)}"
    for group in contents.groups:
        yield f"exclusive {', '.join(map(judgement, group.keys))}"
    yield from map(str, contents.rules)
