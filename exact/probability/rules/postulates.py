"""Each certain rule as a closed type, which has a witness just when the rule holds."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from exact.budget import depth_guarded
from exact.errors import ExactError, ModelError, quoted, raise_all
from exact.numbers.formula import ONE
from exact.probability.judgements import Key
from exact.probability.models.reading import ModelReader
from exact.probability.models.rules import as_claim, is_atomic, keys_in, words_in
from exact.probability.models.statements import (
    Contents,
    Group,
    Postulate,
    Row,
    Rule,
    lines_of,
    word_of,
)
from exact.probability.models.vocabulary import Vocabulary
from exact.ttr.terms import (
    BOTTOM,
    IND,
    TYPE,
    Arrow,
    Name,
    Path,
    PType,
    RecordType,
    Singleton,
    Term,
    Variable,
    negation,
)
from exact.ttr.traversal import constants, instantiate, paths_from_binder, with_free


class Implication(NamedTuple):
    """If each premise has a witness, so has the conclusion."""

    premises: tuple[Term, ...]
    conclusion: Term


def postulates(contents: Contents) -> list[Term]:
    """The certain rules of a model, each as a type.

    `for x : Ind, dog(x) → animal(x)` gives ¬[x : Ind, c1 : dog(x), c2 : ¬animal(x)]. A definition
    gives two. Rows that have an exception are left out.
    """
    return [
        _closed(rule.domains, implication)
        for rule in _without_exceptions(contents)
        for said in rule.says
        for implication in implications(said)
    ]


def implications(said: Row | Group | Postulate) -> list[Implication]:
    """What a statement makes certain, for each value of its rule's variables."""
    if isinstance(said, Postulate):
        left, right = as_claim(said.type), said.just_when and as_claim(said.just_when)
        if right:
            return [Implication((right,), left), Implication((left,), right)]
        if isinstance(left, Arrow) and not paths_from_binder(left.codomain):
            return [Implication((left.domain,), instantiate(left.codomain, BOTTOM))]
        return [Implication((), left)]

    def claim(key: Key, holds: bool = True) -> Term:
        kind = key[1] if is_of_any_situation(key, said) else Singleton(key[1], key[0])
        return kind if holds else negation(kind)

    if isinstance(said, Group):
        pairs = itertools.combinations(map(claim, said.keys), 2)
        return [Implication(pair, BOTTOM) for pair in pairs]
    premises = tuple(itertools.starmap(claim, said.conditions))
    if said.value == 0:
        return [Implication((*premises, claim(said.key)), BOTTOM)]
    return [Implication(premises, claim(said.key))] if said.value == 1 else []


def is_of_any_situation(key: Key, said: Row | Group) -> bool:
    """A general line that names just one situation speaks of whichever witnesses its ptypes."""
    situations = {subject for subject, kind in keys_in(said) if isinstance(kind, PType)}
    return isinstance(key[1], PType) and isinstance(key[0], Name) and len(situations) == 1


def defined_by(said: Row | Group | Postulate) -> tuple[Term, Term] | None:
    """The basic type or ptype that a `↔` defines, and its other side."""
    if not isinstance(said, Postulate) or said.just_when is None:
        return None
    left, right = said.type, said.just_when
    if is_atomic(left) and is_atomic(right) and word_of(left) == word_of(right) and left != right:
        return None  # it says that a relation is symmetric
    return (left, right) if is_atomic(left) else (right, left) if is_atomic(right) else None


def require_no_circle(rules: list[Rule]) -> None:
    uses: dict[str, dict[str, Rule]] = {}
    for rule in rules:
        for word, meaning in filter(None, map(defined_by, rule.says)):
            used = dict.fromkeys(sorted(constants(meaning)), rule)
            uses.setdefault(word_of(word), {}).update(used)
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        words = error.args[1][::-1]
        circle = [uses[word][used] for word, used in itertools.pairwise(words)]
        message = f"the definitions go round in a circle: {', '.join(words)}{lines_of(*circle)}"
        hint = "↔ works both ways, so one line is enough; and write a recursive rule with →"
        raise ModelError(message, hint, circle[0].place) from None


def _closed(domains: tuple[Term, ...], implication: Implication) -> Term:
    premises, conclusion = implication
    failing = [] if conclusion == BOTTOM else [negation(conclusion)]
    if isinstance(conclusion, Arrow) and conclusion.codomain == BOTTOM:
        failing = [conclusion.domain]
    labels = [*"xyz", *(f"x{count}" for count in range(4, len(domains) + 1))][: len(domains)]

    def field(kind: Term, count: int) -> Term:
        return with_free(kind, lambda at, depth: Path(Variable(depth), (labels[count - 1 - at],)))

    variables = [(labels[count], field(kind, count)) for count, kind in enumerate(domains)]
    claims = [
        (f"c{n}", field(kind, len(labels))) for n, kind in enumerate([*premises, *failing], 1)
    ]
    return negation(RecordType((*variables, *claims)))


def _without_exceptions(contents: Contents) -> Iterator[Rule]:
    """The rules but for rows that a line overrides, and denials of what another situation has."""
    general = [(rule, said) for rule in contents.rules for said in rule.says if type(said) is Row]
    rows = [*contents.rows, *(row for _, row in general)]
    witnessed = {word_of(row.key[1]) for row in rows if row.value != 0}
    for rule in contents.rules:
        overridden = {word_of(kind) for _, kind in contents.exceptions}
        overridden |= {word_of(s.key[1]) for r, s in general if r.is_exception and r is not rule}
        if not any(
            word_of(row.key[1]) in overridden
            or (row.value == 0 and not row.conditions and word_of(row.key[1]) in witnessed)
            for row in rule.says
            if isinstance(row, Row)
        ):
            yield rule


@depth_guarded
def read_postulates(source: object) -> Contents:
    """The contents of a text or a list of lines, which need not make a whole model."""
    lines = [source] if isinstance(source, str) or not isinstance(source, Iterable) else [*source]
    for line in lines:
        if not isinstance(line, str):
            hint = "pass lines such as 'for x : Ind, dog(x) → animal(x)', or a Model"
            raise ExactError(f"cannot read postulates from {quoted(line)}", hint)
    reader = ModelReader(contents := Contents())
    reader.read("\n".join(map(str, lines)))
    # Without a model, a rule may name a type or an individual that nothing declares.
    for domain in (domain for rule in contents.rules for domain in rule.domains):
        if isinstance(domain, Name) and domain != IND:
            contents.declared.names.setdefault(domain.text, [TYPE])
    known = {*contents.definitions, *(word_of(kind) for (_, kind), _ in words_in(contents.rules))}
    names = [
        argument
        for (_, kind), _ in words_in(contents.rules)
        for argument in kind.parts
        if isinstance(argument, Name) and argument.text not in known
    ]
    stated = {row.key[0] for row in contents.rows}
    contents.rows += [Row((name, IND), (), ONE) for name in names if name not in stated]
    vocabulary = Vocabulary(contents, reader.errors)
    raise_all(reader.errors)
    require_no_circle(vocabulary.rules)
    contents.rules, contents.exceptions = vocabulary.rules, vocabulary.exceptions
    return contents
