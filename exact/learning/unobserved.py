"""What a type is about, so that a count can leave out the situations where that was not seen."""

from __future__ import annotations

import functools
from collections.abc import Iterator

from exact.ttr.terms import IND, Name, PType, Term

Topic = tuple[str, tuple[Term | None, ...]]  # a basic type or a ptype; None is any argument
Topics = frozenset[Topic]


def _topics(kind: Term) -> Iterator[Topic]:
    if isinstance(kind, PType):
        yield kind.predicate, tuple(part if type(part) is Name else None for part in kind.parts)
    elif isinstance(kind, Name) and kind != IND:
        yield kind.text, ()
    for part in kind.parts:
        if not isinstance(kind, PType) or part.parts:
            yield from _topics(part)


@functools.lru_cache(maxsize=8192)
def topics(kind: Term) -> Topics:
    return frozenset(_topics(kind))


@functools.lru_cache(maxsize=8192)
def overlap(ours: Topics, theirs: Topics) -> bool:
    return any(
        name == other and all(a is None or b is None or a == b for a, b in zip(left, right))
        for name, left in ours
        for other, right in theirs
    )
