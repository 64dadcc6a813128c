"""What a name refers to at some point in a term. Reading and printing share this one rule."""

from __future__ import annotations

from dataclasses import dataclass, field

from exact.ttr.terms import Term, Variable
from exact.ttr.traversal import Labels, project


@dataclass(slots=True)
class Frame:
    """A λ with its `variable`, a record type with its `labels`, or a record with neither."""

    variable: str | None = None
    labels: dict[str, bool] | None = None  # whether the field holds a function
    current: str = field(default="")

    @property
    def binds(self) -> bool:
        return self.variable is not None or self.labels is not None


def resolve(frames: list[Frame], path: Labels, ups: int = 0, applied: bool = False) -> Term | None:
    """The nearest binder of a path's first name, after leaving `ups` brackets (CDLL's ⇑).

    A field cannot refer to itself, and only a function can be `applied`. So `[boy : boy(kim)]`
    means the predicate.
    """
    index = 0
    for frame in reversed(frames):
        if ups:
            ups -= frame.variable is None
        elif frame.variable == path[0]:
            return project(Variable(index), path[1:])
        elif frame.labels:
            for length in range(1, len(path) + 1):
                label = ".".join(path[:length])
                if label in frame.labels and label != frame.current:
                    if frame.labels[label] or not applied:
                        return project(Variable(index), path)
        index += frame.binds
    return None
