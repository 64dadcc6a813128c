"""The pages of derivations, trees, readings and fragments."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

from exact.display.pages import (
    MOST_ROWS,
    Indented,
    Inline,
    Page,
    Step,
    listing,
    more,
    page,
)
from exact.fragment.language import Fragment
from exact.fragment.trees import Reading, Readings, Tree
from exact.ttr.reduction import Derivation


@page.register
def _derivation(steps: Derivation) -> Page:
    def row(number: int) -> list[Any]:
        return ["→β" if number else "", Step(steps[number], steps._words)]

    if len(steps) <= MOST_ROWS:
        return Page([list(map(row, range(len(steps))))])
    return Page([[*map(row, range(MOST_ROWS - 1)), ["...", ""], row(len(steps) - 1)]])


def _tree_rows(root: Tree) -> Iterator[list[Any]]:
    stack: list[tuple[Tree | str, int]] = [(root, 0)]
    while stack:
        tree, depth = stack.pop()
        if isinstance(tree, str):
            yield [Indented(depth, f'"{tree}"'), ""]
            continue
        names, meaning = [tree.category], tree.meaning
        while (
            len(tree.children) == 1
            and isinstance(only := tree.children[0], Tree)
            and only.term == tree.term
        ):
            tree = only
            names.append(tree.category)
        is_word = all(isinstance(child, str) for child in tree.children)
        yield [Indented(depth, " ".join(names) + f' "{tree.words}"' * is_word), Inline(meaning)]
        stack += [] if is_word else [(child, depth + 1) for child in reversed(tree.children)]


@page.register
def _tree(tree: Tree) -> Page:
    rows = list(itertools.islice(_tree_rows(tree), 2 * MOST_ROWS + 1))
    return Page([rows[: 2 * MOST_ROWS], *["..."] * (len(rows) > 2 * MOST_ROWS)])


@page.register
def _reading(reading: Reading) -> Page:
    return Page([reading.label, [[reading.type]]])


@page.register
def _readings(readings: Readings) -> Page:
    rows = [[str(number), reading.label] for number, reading in enumerate(readings[:10])]
    heading = readings.counted()
    if heading.startswith("more"):
        return Page([heading, rows, "..."])
    return Page([heading, rows, *more(readings.size, len(rows), "readings")])


@page.register
def _fragment(fragment: Fragment) -> Page:
    rows = [row for name, words in fragment.words.items() for row in listing(name, words)]
    return Page(["A fragment with these words:", rows])
