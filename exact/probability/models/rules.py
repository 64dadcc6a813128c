"""Reading the lines that are kept as written: those after `for`, and meaning postulates."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from exact.errors import ModelError, ParseError, Place, quoted
from exact.numbers.formula import Number
from exact.numbers.writing import number_text
from exact.probability.judgements import Key
from exact.probability.models.statements import Group, Postulate, Row, Rule
from exact.syntax import Node, start_of
from exact.text import unquoted
from exact.ttr.notation.reading import Reader
from exact.ttr.signature import Signature
from exact.ttr.subtyping import conjuncts
from exact.ttr.terms import (
    BOTTOM,
    IND,
    RECTYPE,
    TYPE,
    Arrow,
    Complement,
    Join,
    Lambda,
    Meet,
    Name,
    Path,
    PType,
    RecordType,
    Singleton,
    Term,
    Variable,
    negation,
)
from exact.ttr.traversal import paths_from_binder, rebuilt, shifted

HINT = (
    "a general line looks like for x : Ind, p(s : laugh(x)) = .8, "
    "or for x, y : Ind, left(x, y) ↔ right(y, x), or for x : Ind, dog(x) → animal(x)"
)
SOMEONE = Variable(-1)
Change = Callable[[Term, Term | None, Sequence[Term]], Term]


def read_variables(
    typings: list[Node], place: Place, declared: Signature
) -> tuple[list[str], tuple[Term, ...]]:
    """The variables after `for`, and their types. A type may use the variables before it."""
    names: list[str] = []
    domains: list[Term] = []
    for *variables, kind in (typing.children for typing in typings):
        domain = Reader(place, declared, names).read(kind)
        if not is_atomic(domain):
            message = f"a variable cannot range over {quoted(place.text[start_of(kind) :], 30)}"
            hint = "give it a basic type or a ptype, as in for x : Ind, c : dog(x),"
            raise ModelError(message, hint, place.moved(start_of(kind)))
        for count, variable in enumerate(variables):
            where = place.moved(start_of(variable))
            if variable.data != "name" or len(variable.children) > 1:
                raise ParseError("a variable must be a name", HINT, where)
            if (name := unquoted(str(variable.children[0]))) in names:
                raise ModelError(f"{quoted(name)} is bound twice", "rename one of the two", where)
            names.append(name)
            domains.append(shifted(domain, count))
    return names, tuple(domains)


def is_atomic(kind: Term) -> bool:
    """Whether a model lists the witnesses of a type: it is a basic type, or a ptype."""
    if isinstance(kind, PType):
        return kind.condition is None
    return isinstance(kind, Name) and kind.text not in (TYPE.text, RECTYPE.text, BOTTOM.text)


def as_claim(kind: Term) -> Term:
    """A side of a postulate says that a type has a witness, so each side of ∧ may have its own."""
    match kind:
        case Meet():
            sides = (shifted(as_claim(side), 1) for side in conjuncts(kind))
            return RecordType(tuple((f"c{at}", side) for at, side in enumerate(sides, 1)))
        case Complement(PType() as inner):
            return negation(as_claim(inner))
        case RecordType(fields):
            used = {path[0] for part in kind.parts for path in paths_from_binder(part) if path}
            return rebuilt(kind, [part if own in used else as_claim(part) for own, part in fields])
        case Arrow(name, domain, body) | Lambda(name, domain, body) if paths_from_binder(body):
            return type(kind)(name, domain, as_claim(body))
        case Arrow() | Join() | PType() if not is_atomic(kind):
            return rebuilt(kind, list(map(as_claim, kind.parts)))
    return kind


def with_value(rule: Rule, value: Number) -> Rule:
    """A general row with another probability written in it."""
    (row,), figure = rule.says, rule.figure
    assert isinstance(row, Row) and figure
    return rule._replace(
        text=f"{figure.heading} = {number_text(value)}",
        says=(row._replace(value=value if figure.holds else 1 - value),),
        figure=figure._replace(value=value),
    )


def require_atomic(key: Key) -> Key:
    if is_atomic(key[1]):
        return key
    hint = "give judgements of basic types and ptypes, and deny one as in not a : A"
    if isinstance(key[1], Meet):
        hint += "; a meet may only be certain, as in a : A ∧ B"
    raise ModelError(f"a model cannot set the probability of {quoted(key[1])}", hint)


def sides_of(row: Row) -> list[Row]:
    """A row for each side of a certain meet. Any other row stays as it is."""
    subject, kind = row.key
    if type(kind) is not Meet or row.value != 1:
        return [row]
    return [row._replace(key=(subject, side)) for side in conjuncts(kind)]


def with_atomic_keys(rule: Rule) -> Rule:
    says = tuple(s for said in rule.says for s in (sides_of(said) if type(said) is Row else [said]))
    for said in says:
        for key in keys_in(said):
            require_atomic(key)
    return rule._replace(says=says)


def changed_rule(rule: Rule, change: Change) -> Rule:
    """A rule with each term changed. `change` is told what type it needs, and of the variables."""
    domains: list[Term] = []
    for domain in rule.domains:
        domains.append(change(domain, TYPE, domains))

    def key(old: Key) -> Key:
        return change(old[0], None, domains), change(old[1], TYPE, domains)

    def changed(said: Row | Group | Postulate) -> Row | Group | Postulate:
        if isinstance(said, Group):
            return said._replace(keys=tuple(map(key, said.keys)))
        if isinstance(said, Row):
            conditions = tuple((key(parent), holds) for parent, holds in said.conditions)
            return said._replace(key=key(said.key), conditions=conditions)
        other = said.just_when and change(said.just_when, TYPE, domains)
        return Postulate(change(said.type, TYPE, domains), other, said.place)

    return rule._replace(says=tuple(map(changed, rule.says)), domains=tuple(domains))


def keys_in(said: Row | Group | Postulate) -> list[Key]:
    if isinstance(said, Postulate):
        return []
    return [*said.keys] if isinstance(said, Group) else [said.key, *dict(said.conditions)]


def terms_in(
    rows: list[Row], groups: list[Group], rules: list[Rule]
) -> Iterator[tuple[Term, Place | None]]:
    """The types in some lines, each with its place."""
    yield from ((domain, rule.place) for rule in rules for domain in rule.domains)
    lines: list[Row | Group | Postulate] = [*rows, *groups, *(s for r in rules for s in r.says)]
    for said in lines:
        yield from ((kind, said.place) for kind in _types_in(said))


def _types_in(said: Row | Group | Postulate) -> list[Term]:
    if isinstance(said, Postulate):
        return [kind for kind in (said.type, said.just_when) if kind]
    return [kind for _, kind in keys_in(said)]


def situations_in(rules: list[Rule]) -> Iterator[str]:
    """The names that rules judge."""
    keys = (key for rule in rules for said in rule.says for key in keys_in(said))
    return (subject.text for subject, _ in keys if isinstance(subject, Name))


def words_in(rules: list[Rule]) -> Iterator[tuple[Key, Place | None]]:
    """Each basic type and ptype in some rules, with `SOMEONE` for a variable of type Ind."""
    for rule in rules:
        # A basic type that only variables have must be declared, or a slip would empty the rule.
        types = [(kind, rule.domains[:at]) for at, kind in enumerate(rule.domains) if kind.parts]
        types += [(kind, rule.domains) for said in rule.says for kind in _types_in(said)]
        for kind, binders in types:
            yield from (((SOMEONE, word), rule.place) for word in _words(kind, binders))


def _words(kind: Term, binders: tuple[Term, ...]) -> Iterator[Term]:
    if isinstance(kind, PType):
        if kind.condition is None:
            arguments = (SOMEONE if _is_individual(one, binders) else one for one in kind.arguments)
            yield PType(kind.predicate, tuple(arguments))
        for argument in kind.arguments:
            yield from _words(argument, binders) if isinstance(argument, Lambda) else ()
    elif is_atomic(kind):
        yield kind
    elif isinstance(kind, Singleton):
        yield from _words(kind.type, binders)
    elif not isinstance(kind, Path):
        binder = kind.domain if isinstance(kind, Arrow | Lambda) else kind
        for position, part in enumerate(kind.parts):
            yield from _words(part, (*binders, binder) if position >= kind.first_bound else binders)


def _is_individual(value: Term, binders: tuple[Term, ...]) -> bool:
    match value:
        case Variable(index):
            return binders[-1 - index] == IND
        case Path(Variable(index), (label,)) if isinstance(
            owner := binders[-1 - index], RecordType
        ):
            return dict(owner.fields).get(label) == IND
    return False
