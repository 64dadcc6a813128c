"""The finitely many objects among which to look for the witnesses of a type."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator

from exact.budget import Meter
from exact.errors import UndefinedError
from exact.probability.events.circuit import FALSE, Event
from exact.probability.models.network import Network, head_of
from exact.ttr.records import owner, united
from exact.ttr.reduction import normalise
from exact.ttr.subtyping import conjuncts, disjuncts
from exact.ttr.terms import (
    BOTTOM,
    RECTYPE,
    TYPE,
    Arrow,
    Complement,
    Fields,
    Graph,
    Join,
    Listing,
    ListType,
    Meet,
    Name,
    Path,
    PType,
    Record,
    RecordType,
    Singleton,
    Term,
    Variable,
)
from exact.ttr.traversal import paths_from_binder, project, with_free

# The values of the free variables, innermost last. Carrying them is quicker than substituting.
Values = tuple[Term, ...]
NOTHING = Record(())


def closed_by(term: Term, values: Values) -> Term:
    if not term.reach:
        return term
    if type(term) is Variable:
        return values[-1 - term.index]
    if type(term) is Path and type(term.record) is Variable:
        return project(values[-1 - term.record.index], term.labels)
    return normalise(with_free(term, lambda index, depth: values[-1 - index]))


def is_listed(kind: Term) -> bool:
    """Whether all the witnesses of a type are among finitely many that we can name."""
    if isinstance(kind, PType):
        return kind.condition is None
    return isinstance(kind, Singleton | Complement | Name) and kind not in (TYPE, RECTYPE)


def united_types(records: list[RecordType]) -> RecordType:
    fields = (record.fields for record in records)
    return RecordType(functools.reduce(lambda left, right: united(left, right, Meet), fields))


class Candidates:
    def __init__(
        self, network: Network, judged: Callable[[Term, Term], Event], meter: Meter
    ) -> None:
        self.network, self.judged, self._meter = network, judged, meter

    def cases(self, types: list[Term]) -> Iterator[list[Term]]:
        """A meet with its joins multiplied out, as far as is needed to find its witnesses."""
        stack = [types]
        while stack:
            parts = [part for kind in stack.pop() for part in conjuncts(kind)]
            self._meter.spend(len(parts))
            joins = [at for at, part in enumerate(parts) if isinstance(part, Join)]
            if not joins or any(map(is_listed, parts)):
                yield parts
            else:
                others = parts[: joins[0]] + parts[joins[0] + 1 :]
                stack += [[side, *others] for side in reversed(disjuncts(parts[joins[0]]))]

    def of(self, kind: Term) -> dict[Term, object]:
        """Objects among which every witness has a twin that no judgement can tell from it."""
        match kind:
            case Name() | PType() if is_listed(kind):
                return dict(self.network.witnesses.get(self.network.stand_in(head_of(kind)), {}))
            case Singleton(_, value):
                return {value: None}
            case Complement():
                return dict(self.network.objects)
        found: dict[Term, object] = {}
        for parts in self.cases([kind]):
            listed = next(filter(is_listed, parts), None)
            if listed is not None:
                found.update(self.of(listed))
                continue
            found.update(self.network.objects)
            for built in self._built(parts):
                self._meter.spend(10)
                found[built] = None
        return found

    def _built(self, parts: list[Term]) -> Iterable[Term]:
        """The smallest objects of the shape that some types ask for."""
        if records := [part for part in parts if isinstance(part, RecordType)]:
            return map(Record, self._records(united_types(records).fields, ()))
        if arrow := next((part for part in parts if isinstance(part, Arrow)), None):
            options = [
                [
                    (),
                    *(
                        ((argument, value),)
                        for value in self.of(closed_by(arrow.codomain, (argument,)))
                    ),
                ]
                for argument in (self.of(arrow.domain) if arrow.codomain != BOTTOM else ())
            ]
            return (Graph(sum(chosen, ())) for chosen in itertools.product(*options))
        if TYPE in parts or RECTYPE in parts:
            raise UndefinedError("cannot range over all types", "name the type that you mean")
        return [Listing(()) if any(isinstance(part, ListType) for part in parts) else NOTHING]

    def _records(self, pending: Fields, chosen: Fields) -> Iterator[Fields]:
        if not pending:
            yield chosen
            return
        record = Record(chosen)

        def is_ready(field: tuple[str, Term]) -> bool:
            return all(owner(path, dict(chosen)) for path in paths_from_binder(field[1]))

        label, kind = field = next(filter(is_ready, pending), pending[0])
        closed = closed_by(kind, (record,)) if is_ready(field) else None
        rest = tuple(other for other in pending if other is not field)
        for value in self.network.objects if closed is None else self.of(closed):
            if closed is None or self.judged(value, closed) != FALSE:
                yield from self._records(rest, (*chosen, (label, value)))
