"""Earley's parser, for a grammar with no empty rule. It predicts only what the next word allows.

Lark has one too, but its work on each word grows with the square of the grammar's size.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from exact.budget import Meter

Item = tuple[str, int, int]  # a rule, how many of its daughters are found, and where it starts
Phrase = tuple[str, int, int]  # a symbol, and where its words start and end


@dataclass
class StuckError(Exception):
    """The word at `position` is none of the `expected` terminals, or there is no word left."""

    position: int
    expected: set[str]


class Grammar:
    """Named rules with their daughters, and for each symbol the rules that make one.

    Any other symbol is a terminal.
    """

    def __init__(
        self, daughters: Mapping[str, Sequence[str]], choices: Mapping[str, Sequence[str]]
    ) -> None:
        self.daughters, self.choices = daughters, choices
        self.makes: dict[str, list[str]] = {rule: [] for rule in daughters}
        for symbol, rules in choices.items():
            for rule in rules:
                self.makes[rule].append(symbol)
        self._firsts: dict[str, set[str]] = {}
        self._predicted: dict[tuple[str, str], list[str]] = {}

    def first(self, symbol: str) -> set[str]:
        """The terminals with which a symbol can start."""
        if symbol not in self._firsts:
            reached, stack = {symbol}, [symbol]
            while stack:
                new = {self.daughters[rule][0] for rule in self.choices.get(stack.pop(), ())}
                stack += new - reached
                reached |= new
            self._firsts[symbol] = reached - self.choices.keys()
        return self._firsts[symbol]

    def predicted(self, symbol: str, terminal: str) -> list[str]:
        if (symbol, terminal) not in self._predicted:
            self._predicted[symbol, terminal] = [
                rule
                for rule in self.choices[symbol]
                if terminal in self.first(self.daughters[rule][0])
            ]
        return self._predicted[symbol, terminal]


class Chart:
    """All the parses of some terminals as the symbol `start`."""

    def __init__(
        self, grammar: Grammar, terminals: Sequence[str], start: str, meter: Meter
    ) -> None:
        self._grammar, self._meter = grammar, meter
        # At each position: the items that end there, with where their last daughter may start.
        self._items: list[dict[Item, list[int]]] = [{} for _ in range(len(terminals) + 2)]
        self._waiting: list[dict[str, list[Item]]] = []
        self._rules: dict[Phrase, list[str]] = {}
        for position, terminal in enumerate([*terminals, ""]):
            self._fill(position, terminal, [] if position else [start])
            is_parsed = not terminal and (start, 0, position) in self._rules
            if not self._items[position + 1] and not is_parsed:
                waiting = (grammar.first(symbol) for symbol in self._waiting[position])
                raise StuckError(position, set().union(*waiting))

    def _fill(self, position: int, terminal: str, goals: Iterable[str]) -> None:
        grammar, agenda = self._grammar, list(self._items[position])
        waiting: dict[str, list[Item]] = {}
        self._waiting.append(waiting)
        begun: set[str] = set()

        def expect(symbol: str) -> list[Item]:
            if symbol not in waiting:
                waiting[symbol] = []
                if symbol in grammar.choices:
                    new = [r for r in grammar.predicted(symbol, terminal) if r not in begun]
                    begun.update(new)
                    agenda.extend([(rule, 0, position) for rule in new])
            return waiting[symbol]

        for goal in goals:
            expect(goal)
        while agenda:
            rule, found, start = item = agenda.pop()
            if found < len(grammar.daughters[rule]):
                expect(grammar.daughters[rule][found]).append(item)
                continue
            for symbol in grammar.makes[rule]:
                if symbol in self._waiting[start]:
                    rules = self._rules.setdefault((symbol, start, position), [])
                    rules.append(rule)
                    if len(rules) == 1:
                        agenda += self._advanced(symbol, start, position)
        if terminal in waiting:
            self._advanced(terminal, position, position + 1)

    def _advanced(self, symbol: str, start: int, end: int) -> list[Item]:
        """Move on each item that waited for this phrase, and give the ones that are new."""
        new, items, waiting = [], self._items[end], self._waiting[start][symbol]
        self._meter.spend(2 * len(waiting))
        for rule, found, origin in waiting:
            splits = items.setdefault(item := (rule, found + 1, origin), [])
            splits.append(start)
            if len(splits) == 1:
                new.append(item)
        return new

    def ways(self, phrase: Phrase) -> list[tuple[str, tuple[Phrase, ...]]]:
        """Each rule that makes a phrase, with each way to divide the words among its daughters."""
        _, start, end = phrase
        found = [
            (rule, parts)
            for rule in self._rules[phrase]
            for parts in self._divisions((rule, len(self._grammar.daughters[rule]), start), end)
        ]
        self._meter.spend(len(found))
        return found

    def _divisions(self, item: Item, end: int) -> list[tuple[Phrase, ...]]:
        rule, found, start = item
        if not found:
            return [()]
        symbol = self._grammar.daughters[rule][found - 1]
        divisions = [
            (*earlier, (symbol, split, end)) if symbol in self._grammar.choices else earlier
            for split in self._items[end][item]
            for earlier in self._divisions((rule, found - 1, start), split)
        ]
        self._meter.spend(len(divisions) - 1)
        return divisions
