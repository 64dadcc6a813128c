"""Which judgement gives way to a postulate: of those that it mentions, the one that comes last.

The order depends on no line's position in a file, so equal models have equal probabilities.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping

from exact.probability.judgements import Key
from exact.probability.models.statements import word_of
from exact.ttr.terms import Lambda, Name


def spelling(key: Key) -> tuple[str, ...]:
    parts = (*key[1].parts, key[0])
    return word_of(key[1]), *(part.text if type(part) is Name else str(part) for part in parts)


def _after_their_needs(keys: Iterable[Key], needs: Callable[[Key], Iterable[Key]]) -> list[Key]:
    """Each key after those that it needs, as far as no circle prevents it."""
    seen: set[Key] = set()
    order = []
    stack: list[tuple[Key | None, Iterator[Key]]] = [(None, iter(keys))]
    while stack:
        key = next((needed for needed in stack[-1][1] if needed not in seen), None)
        if key:
            seen.add(key)
            stack.append((key, iter(sorted(needs(key), key=spelling))))
        elif done := stack.pop()[0]:
            order.append(done)
    return order


def ranks(
    preferred: Mapping[Key, set[Key]], parents: Callable[[Key], Iterable[Key]], grouped: set[Key]
) -> dict[Key, int]:
    """A judgement comes after its table's parents, and if it can, after those `preferred` for it.

    The members of an exclusive group come early. An adjective, which may entail its noun, is late.
    """
    depths: dict[Key, int] = {}
    for key in _after_their_needs(sorted(preferred, key=spelling), preferred.__getitem__):
        depths[key] = 1 + max((depths.get(other, 0) for other in preferred[key]), default=0)

    def lateness(key: Key) -> tuple[object, ...]:
        is_adjective = any(isinstance(part, Lambda) for part in key[1].parts)
        return is_adjective, key not in grouped, depths[key], spelling(key)

    order = _after_their_needs(sorted(preferred, key=lateness), parents)
    return {key: rank for rank, key in enumerate(order)}
