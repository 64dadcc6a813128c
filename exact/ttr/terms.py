"""The terms of TTR (CDLL §2).

A bound variable is a de Bruijn index, so capture cannot happen, and names are kept for printing
only. A record type binds one variable, its own witness: the `x` of `[x : Ind, c : boy(x)]` is a
path from that variable, so the order of the fields does not matter.
"""

from __future__ import annotations

import sys
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from operator import itemgetter
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from exact.budget import guarded_methods, limit, require, too_deep
from exact.shown import Shown
from exact.ttr.hook import hook

if TYPE_CHECKING:
    from exact.ttr.counting import Condition

Fields: TypeAlias = "tuple[tuple[str, Term], ...]"
TermLike: TypeAlias = "Term | str"

_set = object.__setattr__  # terms are frozen


@guarded_methods
class Term(Shown):
    """A term or type. `==` ignores bound names and field order; `str` gives its notation.

    It shows itself as the papers would write it, and `print` abbreviates nothing.

    >>> term("every(boy, smile)")
    every(boy, smile)
    >>> print(term("green(kim, boy)"))
    green(kim, λr : [x : Ind] . [e : boy(r.x)])
    """

    __slots__ = ("_compared", "_hash", "_head", "depth", "is_normal", "parts", "reach", "size")
    first_bound: ClassVar[int] = sys.maxsize  # the parts from this one on are under a binder
    parts: tuple[Term, ...]
    reach: int  # how many binders outside it the term looks past; 0 if it is closed
    is_normal: bool
    depth: int
    size: int
    _head: Hashable
    _compared: tuple[Term, ...]
    _hash: int

    def _seal(
        self,
        head: Hashable,
        parts: tuple[Term, ...] = (),
        compared: tuple[Term, ...] | None = None,
        normal: bool = True,
        reach: int = 0,
    ) -> None:
        depth, size, first_bound = 0, 1, self.first_bound
        for position, part in enumerate(parts):
            size += part.size
            if part.depth >= depth:
                depth = part.depth + 1
            if part.reach > reach:
                reach = part.reach - (position >= first_bound)
            if not part.is_normal:
                normal = False
        if size > 8:
            if depth > limit("nesting"):
                raise too_deep()
            require("term_size", size, "the size of this term", "use a smaller one")
        compared = compared or parts
        _set(self, "parts", parts)
        _set(self, "reach", reach)
        _set(self, "is_normal", normal)
        _set(self, "depth", depth)
        _set(self, "size", size)
        _set(self, "_head", head)
        _set(self, "_compared", compared)
        _set(self, "_hash", hash((type(self), head, *[part._hash for part in compared])))

    def _seal_fields(self, fields: Fields) -> None:
        labels, parts = zip(*fields, strict=True) if fields else ((), ())
        if len(fields) > 1:
            labels, compared = zip(*sorted(fields, key=itemgetter(0)), strict=True)
            self._seal(labels, parts, compared)
        else:
            self._seal(labels, parts)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Term):
            return NotImplemented
        pairs: list[tuple[Term, Term]] = [(self, other)]
        for left, right in pairs:
            if left is not right:
                if left._hash != right._hash or type(left) is not type(right):
                    return False
                if left._head != right._head or len(left._compared) != len(right._compared):
                    return False
                pairs += zip(left._compared, right._compared, strict=True)
        return True

    def __reduce__(self) -> tuple[Any, ...]:
        return hook().pickled(self)

    def __str__(self) -> str:
        return hook().written(self)

    def __call__(self, *arguments: TermLike) -> Term:
        """Apply to arguments, check the types, and reduce.

        >>> term("λx : Ind . smile(x)")("kim")
        smile(kim)
        """
        return hook().applied(self, arguments)

    def normal(self) -> Term:
        """The β-normal form.

        >>> term("(λx : Ind . smile(x))(kim)").normal()
        smile(kim)
        """
        return hook().normal(self)

    def steps(self) -> tuple[Term, ...]:
        """This term, then the term after each β-step, leftmost and outermost first.

        >>> len(term("(λx : Ind . smile(x))(kim)").steps())
        2
        """
        return hook().steps(self)

    def is_subtype(self, other: TermLike) -> bool:
        """Whether every witness of this type is one of the other, in every model.

        >>> term("[x : Ind, c : boy(x)]").is_subtype("[x : Ind]")
        True
        """
        return hook().is_subtype(self, other)

    def is_equivalent(self, other: TermLike) -> bool:
        """Whether each type is a subtype of the other.

        >>> term("A ∧ B").is_equivalent("B ∧ A")
        True
        """
        return self.is_subtype(other) and hook().is_subtype(other, self)

    def merge(self, other: TermLike) -> Term:
        """A type equivalent to the meet, with record types joined label by label.

        >>> term("[x : A]").merge("[x : B]")
        [x : A ∧ B]
        """
        return hook().merge(self, other)

    def asymmetric_merge(self, other: TermLike) -> Term:
        """Like `merge`, but where both have a label, the other wins. For records too.

        >>> term("[x : A]").asymmetric_merge("[x : B]")
        [x : B]
        """
        return hook().asymmetric_merge(self, other)

    def flatten(self) -> Term:
        """A record or record type with paths as labels.

        >>> term("[f : [g : A]]").flatten()
        [f.g : A]
        """
        return hook().flatten(self)

    def unflatten(self) -> Term:
        """The inverse of `flatten`.

        >>> term("[f.g : A]").unflatten()
        [f : [g : A]]
        """
        return hook().unflatten(self)

    def relabel(self, labels: Mapping[str, str] | None = None, /, **more: str) -> Term:
        """Rename labels, all at once. The fields that depend on them follow.

        >>> print(term("[x : Ind, c : boy(x)]").relabel(x="y"))
        [y : Ind, c : boy(y)]
        """
        return hook().relabel(self, labels or {}, more)


@dataclass(frozen=True, eq=False, repr=False)
class Name(Term):
    """A constant: an object or a basic type."""

    text: str

    def __post_init__(self) -> None:
        self._seal(self.text)


@dataclass(frozen=True, eq=False, repr=False)
class Literal(Term):
    value: Fraction

    def __post_init__(self) -> None:
        self._seal(self.value)


@dataclass(frozen=True, eq=False, repr=False)
class Variable(Term):
    index: int

    def __post_init__(self) -> None:
        self._seal(self.index, reach=self.index + 1)


@dataclass(frozen=True, eq=False, repr=False)
class Lambda(Term):
    first_bound = 1
    name: str
    domain: Term
    body: Term

    def __post_init__(self) -> None:
        self._seal(None, (self.domain, self.body))


@dataclass(frozen=True, eq=False, repr=False)
class Arrow(Term):
    """A function type, whose codomain may depend on the argument. ¬T is T → ⊥."""

    first_bound = 1
    name: str
    domain: Term
    codomain: Term

    def __post_init__(self) -> None:
        self._seal(None, (self.domain, self.codomain))


@dataclass(frozen=True, eq=False, repr=False)
class Apply(Term):
    function: Term
    argument: Term

    def __post_init__(self) -> None:
        function = self.function
        redex = isinstance(function, Lambda | Name) or (
            isinstance(function, Graph) and self.argument in function.parts[::2]
        )
        self._seal(None, (function, self.argument), normal=not redex)


@dataclass(frozen=True, eq=False, repr=False)
class PType(Term):
    """A predicate with its arguments. A quantifier brings its counting condition along."""

    predicate: str
    arguments: tuple[Term, ...]
    condition: Condition | None = None

    def __post_init__(self) -> None:
        head = self.predicate if self.condition is None else (self.predicate, self.condition.key)
        self._seal(head, self.arguments)


@dataclass(frozen=True, eq=False, repr=False)
class Record(Term):
    fields: Fields

    def __post_init__(self) -> None:
        self._seal_fields(self.fields)


@dataclass(frozen=True, eq=False, repr=False)
class RecordType(Term):
    first_bound = 0
    fields: Fields

    def __post_init__(self) -> None:
        self._seal_fields(self.fields)


@dataclass(frozen=True, eq=False, repr=False)
class Path(Term):
    record: Term
    labels: tuple[str, ...]

    def __post_init__(self) -> None:
        self._seal(self.labels, (self.record,), normal=not isinstance(self.record, Record))


@dataclass(frozen=True, eq=False, repr=False)
class Meet(Term):
    left: Term
    right: Term

    def __post_init__(self) -> None:
        self._seal(None, (self.left, self.right))


@dataclass(frozen=True, eq=False, repr=False)
class Join(Term):
    left: Term
    right: Term

    def __post_init__(self) -> None:
        self._seal(None, (self.left, self.right))


@dataclass(frozen=True, eq=False, repr=False)
class Complement(Term):
    """T′ of CDLL §1.2: the type of whatever is not of type T. It is not ¬T."""

    type: Term

    def __post_init__(self) -> None:
        self._seal(None, (self.type,))


@dataclass(frozen=True, eq=False, repr=False)
class Singleton(Term):
    type: Term
    value: Term

    def __post_init__(self) -> None:
        self._seal(None, (self.type, self.value))


@dataclass(frozen=True, eq=False, repr=False)
class ListType(Term):
    element: Term

    def __post_init__(self) -> None:
        self._seal(None, (self.element,))


@dataclass(frozen=True, eq=False, repr=False)
class Listing(Term):
    items: tuple[Term, ...]

    def __post_init__(self) -> None:
        self._seal(None, self.items)


@dataclass(frozen=True, eq=False, repr=False)
class Graph(Term):
    """A function given by its pairs of argument and value."""

    pairs: tuple[tuple[Term, Term], ...]

    def __post_init__(self) -> None:
        ordered = sorted(self.pairs, key=lambda pair: pair[0]._hash)
        parts = tuple(part for pair in self.pairs for part in pair)
        self._seal(None, parts, tuple(part for pair in ordered for part in pair))


IND, TYPE, RECTYPE, BOTTOM = Name("Ind"), Name("Type"), Name("RecType"), Name("⊥")
REC = RecordType(())
PPTY = Arrow("r", RecordType((("x", IND),)), RECTYPE)
QUANT = Arrow("P", PPTY, RECTYPE)
BUILT_IN: Mapping[str, Term] = {
    "Ind": IND,
    "Type": TYPE,
    "RecType": RECTYPE,
    "Rec": REC,
    "Sit": REC,
    "Ppty": PPTY,
    "Quant": QUANT,
}


def negation(type_: Term) -> Term:
    return Arrow("x", type_, BOTTOM)
