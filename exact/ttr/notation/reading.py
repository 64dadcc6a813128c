"""From the parse tree of some notation to a term."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from exact.budget import limit, too_deep
from exact.errors import ExactError, ParseError, Place, TypingError, quoted
from exact.syntax import Node, start_of
from exact.text import unquoted
from exact.ttr.checking import Checker, IllTyped
from exact.ttr.notation.scope import Frame, resolve
from exact.ttr.properties import ptype
from exact.ttr.records import require_distinct, require_well_founded
from exact.ttr.signature import Role, Signature
from exact.ttr.terms import (
    BOTTOM,
    IND,
    Apply,
    Arrow,
    Complement,
    Graph,
    Join,
    Lambda,
    Listing,
    ListType,
    Literal,
    Meet,
    Name,
    Path,
    Record,
    RecordType,
    Singleton,
    Term,
    negation,
)
from exact.ttr.traversal import project, shifted

_MAX_NUMERAL = 4000


class Reader:
    """Reads the trees of one text, and remembers where each term stood."""

    def __init__(self, place: Place, signature: Signature, variables: Sequence[str] = ()) -> None:
        self.place, self.signature = place, signature
        self._frames = [Frame(variable=name) for name in variables]
        self._origins: dict[int, tuple[Term, Node]] = {}
        self._depth = 0

    def place_of(self, node: Any) -> Place:
        return self.place.moved(start_of(node))

    def checked(
        self,
        node: Node,
        expected: Term | None = None,
        role: Role = "type",
        context: Sequence[Term] = (),
    ) -> Term:
        """Read a term and check it, against a type if one is `expected`."""
        term = self.read(node, role)
        try:
            Checker(self.signature, context).check(term, expected)
        except IllTyped as failure:
            origin = next(
                (self._origins[id(t)] for t in failure.trail if id(t) in self._origins), None
            )
            raise failure.error.at(self.place_of(origin[1] if origin else node)) from None
        return term

    def read(self, node: Node, role: Role = "type") -> Term:
        self._depth += 1
        try:
            if self._depth > limit("nesting") + 2:
                raise too_deep()
            term: Term = getattr(self, f"_{node.data}")(node, role)
        except ExactError as error:
            raise error.at(error.place or self.place_of(node)) from None
        self._depth -= 1
        self._origins.setdefault(id(term), (term, node))
        return term

    def _group(self, node: Node, role: Role) -> Term:
        return self.read(node.children[0], role)

    def _bottom(self, node: Node, role: Role) -> Term:
        return BOTTOM

    def _number(self, node: Node, role: Role) -> Term:
        if len(text := str(node.children[0])) > _MAX_NUMERAL:
            raise ParseError("this number is too long", f"keep it under {_MAX_NUMERAL} digits")
        top, _, bottom = text.partition("/")
        return Literal(Fraction(top) / int(bottom or 1))

    def _negation(self, node: Node, role: Role) -> Term:
        return negation(self.read(node.children[1]))

    def _meet(self, node: Node, role: Role) -> Term:
        return Meet(self.read(node.children[0]), self.read(node.children[1]))

    def _join(self, node: Node, role: Role) -> Term:
        return Join(self.read(node.children[0]), self.read(node.children[1]))

    def _complement(self, node: Node, role: Role) -> Term:
        return Complement(self.read(node.children[0]))

    def _singleton(self, node: Node, role: Role) -> Term:
        return Singleton(self.read(node.children[0]), self.read(node.children[1], "object"))

    def _arrow(self, node: Node, role: Role) -> Term:
        return Arrow("x", self.read(node.children[0]), shifted(self.read(node.children[1]), 1))

    def _dependent_arrow(self, node: Node, role: Role) -> Term:
        return self._binder(Arrow, *node.children)

    def _abstraction(self, node: Node, role: Role) -> Term:
        return self._binder(Lambda, *node.children[1:])

    def _bracketed_abstraction(self, node: Node, role: Role) -> Term:
        _, name, domain = node.children
        groups: list[list[Node]] = []
        while domain.data == "call":
            domain, *group = domain.children
            groups.insert(0, group)
        if not groups or len(groups[0]) > 1:
            raise ParseError("this λ has no body", "write λx : Type . body")
        function = self._binder(Lambda, name, domain, groups[0][0])
        return self._applied(function, [argument for group in groups[1:] for argument in group])

    def _binder(self, kind: type[Lambda | Arrow], name: Any, domain: Any, body: Any) -> Term:
        variable, domain_type = unquoted(name), self.read(domain)
        self._frames.append(Frame(variable=variable))
        inner = self.read(body)
        self._frames.pop()
        return kind(variable, domain_type, inner)

    def _name(self, node: Node, role: Role) -> Term:
        return self._reference(node, (), role)

    def _path(self, node: Node, role: Role) -> Term:
        labels: list[str] = []
        while node.data == "path":
            node, label = node.children
            labels[:0] = unquoted(str(label)).split(".")
        if node.data == "name":
            return self._reference(node, tuple(labels), "object")
        record = self.read(node, "object")
        return (project if isinstance(record, Path) else Path)(record, tuple(labels))

    def _bound(self, node: Node, labels: tuple[str, ...], applied: bool = False) -> Term | None:
        *arrows, token = node.children
        path, ups = (unquoted(str(token)), *labels), len(str(arrows[0])) if arrows else 0
        found = resolve(self._frames, path, ups, applied)
        if found is None and ups and resolve(self._frames, path, 0, applied) is None:
            hint = "⇑x is the field x of the record type one level out"
            raise TypingError(f"no record type further out has a field {quoted(path[0])}", hint)
        return found

    def _reference(self, node: Node, labels: tuple[str, ...], role: Role) -> Term:
        if (bound := self._bound(node, labels)) is not None:
            return bound
        token = str(node.children[-1])
        if token.startswith("Ind_") and token[4:] and token not in self.signature.names:
            bare = Node("name", [node.children[-1].update(value=token[4:])])  # type: ignore[union-attr]
            return Singleton(IND, self._reference(bare, labels, "object"))
        name = self.signature.spelling(unquoted(token), role)
        known = self.signature.abbreviations.get(name)
        # A copy, so that an error can point at this occurrence of the name.
        return project(dataclasses.replace(known) if known else Name(name), labels)  # type: ignore[type-var]

    def _call(self, node: Node, role: Role) -> Term:
        head, *arguments = node.children
        if head.data != "name":
            return self._applied(self.read(head), arguments)
        if (bound := self._bound(head, (), applied=True)) is not None:
            return self._applied(bound, arguments)
        name = self.signature.spelling(unquoted(str(head.children[-1])), "predicate")
        if head.children[-1] == "List" and len(arguments) == 1:
            return ListType(self.read(arguments[0]))
        if name in self.signature.abbreviations:
            return self._applied(self.signature.abbreviations[name], arguments)
        values = []
        for argument in arguments:
            values.append(self.read(argument, "object"))
        made = ptype(name, values, self.signature)
        for argument, origin in zip(made.arguments, arguments):
            self._origins.setdefault(id(argument), (argument, origin))
        return made

    def _applied(self, function: Term, arguments: list[Any]) -> Term:
        for argument in arguments:
            function = Apply(function, self.read(argument, "object"))
        return function

    def _listing(self, node: Node, role: Role) -> Term:
        return Listing(tuple([self.read(item, "object") for item in node.children[1:]]))

    def _graph(self, node: Node, role: Role) -> Term:
        pairs = [
            [self.read(side, "object") for side in pair.children] for pair in node.children[1:]
        ]
        if len({argument for argument, _ in pairs}) < len(pairs):
            raise TypingError("this function gives one argument two values", "keep one of them")
        return Graph(tuple((argument, value) for argument, value in pairs))

    def _empty_record(self, node: Node, role: Role) -> Term:
        return Record(())

    def _fields(self, node: Node, role: Role) -> Term:
        fields = node.children[1:]
        labels = [".".join(map(unquoted, map(str, field.children[0].children))) for field in fields]
        require_distinct(labels)
        valued = [field for field in fields if field.data == "valued"]
        is_record = len(valued) == len(fields) and (bool(fields) or role == "object")
        if valued and not is_record:
            hint = "a record has only x = a; a record type has x : T and x = a : T"
            raise ParseError("this field has a value but no type", hint, self.place_of(valued[0]))
        functions = map(self._is_function_type, fields)
        frame = Frame(labels=None if is_record else dict(zip(labels, functions, strict=True)))
        self._frames.append(frame)
        read = []
        for frame.current, field in zip(labels, fields, strict=True):
            last = self.read(field.children[-1], "object" if is_record else "type")
            if field.data == "manifest":
                last = Singleton(last, self.read(field.children[1], "object"))
            read.append((frame.current, last))
        self._frames.pop()
        return Record(tuple(read)) if is_record else require_well_founded(RecordType(tuple(read)))

    def _is_function_type(self, field: Node) -> bool:
        node = field.children[-1]
        while node.data == "group":
            node = node.children[0]
        if node.data == "name":
            return isinstance(self.signature.abbreviations.get(str(node.children[-1])), Arrow)
        return node.data in ("arrow", "dependent_arrow")
