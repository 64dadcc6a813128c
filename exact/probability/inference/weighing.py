"""The probability of an event: split it into independent parts, and work hard only on the rest."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from exact.numbers.formula import ONE, Number, product, total
from exact.probability.components import components
from exact.probability.events.circuit import TRUE, Circuit, Count, Event, Leaf
from exact.probability.events.tallies import Chances, accepted_weight
from exact.probability.inference.conditioning import Cases
from exact.probability.inference.diagrams import diagram_weight
from exact.probability.inference.elimination import network_weight
from exact.probability.inference.few_worlds import FewWorlds
from exact.probability.inference.shared_parts import Ancestry, Region
from exact.probability.judgements import Key
from exact.probability.models.network import Cause, Variable

_WIDE = 8
_MOST_WIDE_PARTS = 6
_FEW_SHARED = 8
_QUICK_STATES = 40_000
_MANY_CHILDREN = 12
_MOST_CUT_CASES = 256


class Weigher:
    def __init__(
        self,
        circuit: Circuit,
        listed: Callable[[Key], Event],
        cut: Mapping[Cause, int] | None = None,
    ) -> None:
        self._circuit = circuit
        self.ancestry = Ancestry(circuit, listed, cut or {})
        self._few_worlds = FewWorlds(circuit, self.ancestry)
        self._by_cut: dict[frozenset[tuple[Cause, int]], Weigher] = {}
        self._weights: dict[Event, Number] = {TRUE: ONE}
        self._supports: list[frozenset[Variable]] = []

    def support(self, event: Event) -> frozenset[Variable]:
        """The parentless variables behind an event. Events with none in common are independent."""
        supports, circuit = self._supports, self._circuit
        while len(supports) <= abs(event):
            node = circuit.nodes[len(supports)]
            if type(node) is Leaf:
                supports.append(self.ancestry.roots(node.variable))
            else:
                parts = [supports[abs(part)] for part in circuit.parts[len(supports)]]
                supports.append(frozenset().union(*parts))
        return supports[abs(event)]

    def are_independent(self, event: Event) -> bool:
        """Whether the parts of a node are."""
        sizes = [len(self.support(part)) for part in self._circuit.parts[abs(event)]]
        return sum(sizes) == len(self.support(event))

    def weight(self, event: Event) -> Number:
        number = abs(event)
        found = self._weights.get(number)
        if found is None:
            node, parts = self._circuit.nodes[number], self._circuit.parts[number]
            if isinstance(node, Leaf):
                found = self._entangled([number]) if node.variable.parents else node.value
            elif isinstance(node, Count):
                found = self._entangled([number])
            elif self.are_independent(number):
                found = product(list(map(self.weight, parts)))
            else:
                found = product(
                    [
                        self.weight(group[0]) if len(group) == 1 else self._entangled(group)
                        for group in components(parts, self.support)
                    ]
                )
            self._weights[number] = found
        return found if event > 0 else 1 - found

    def joint(self, events: Sequence[Event]) -> Number:
        return self.weight(self._circuit.all_of(events))

    def _entangled(self, events: list[Event]) -> Number:
        """The weight of a conjunction that does not split."""
        for method in (self._few_worlds.weight, self._by_individuals, self._by_subtraction):
            if (found := method(events)) is not None:
                return found
        region = Region(self._circuit, events, self.ancestry)
        if any(variable.causes for variable in region.linked):
            found = self._by_shared_causes(region)
            return network_weight(region, self.weight) if found is None else found
        cases = Cases(region, self.weight)
        if cases.is_feasible and (cases.cost <= _QUICK_STATES or len(region.shared) <= _FEW_SHARED):
            return cases.weight()
        return diagram_weight(region, self.weight, cases.weight if cases.is_feasible else None)

    def _by_shared_causes(self, region: Region) -> Number | None:
        """p(E) = Σ p(E ∧ c) over the states c of a few causes, given which a count splits."""
        circuit, ancestry = self._circuit, self.ancestry
        nodes = map(circuit.nodes.__getitem__, region.inner)
        if ancestry.cut or not any(isinstance(node, Count) for node in nodes):
            return None
        children = Counter(cause for child in region.linked for cause in child.causes)
        shared = [cause for cause, count in children.items() if count >= _MANY_CHILDREN]
        if not shared or math.prod(len(cause.states) for cause in shared) > _MOST_CUT_CASES:
            return None
        weights = []
        for states in itertools.product(*(cause.states for cause in shared)):
            cut = dict(zip(shared, states))
            weigher = self._by_cut.setdefault(
                frozenset(cut.items()), Weigher(circuit, ancestry.listed, cut)
            )
            case = [ancestry.in_states(cause, [state]) for cause, state in cut.items()]
            weights.append(weigher.joint([*region.events, *case]))
        return total(weights)

    def _by_individuals(self, events: list[Event]) -> Number | None:
        """One count, where no other conjunct ties two of its individuals together."""
        counts = [event for event in events if isinstance(self._circuit.nodes[abs(event)], Count)]
        if len(counts) != 1:
            return None
        count = self._circuit.nodes[abs(counts[0])]
        assert isinstance(count, Count)
        others = [event for event in events if event != counts[0]]
        items: list[tuple[Event, ...]] = [*count.pairs, *((event,) for event in others)]
        groups = components(items, lambda item: self.support(item[0]) | self.support(item[-1]))
        if sum(len(group[0]) == 2 for group in groups) < len(count.pairs):
            return None
        chances = [self._chances(group[0], [item[0] for item in group[1:]]) for group in groups]
        accepted = accepted_weight(count.tally, chances)
        return accepted if counts[0] > 0 else self.joint(others) - accepted

    def _chances(self, pair: tuple[Event, ...], side: list[Event]) -> Chances:
        whole = self.joint(side) if side else ONE
        inside, both = self.joint([pair[0], *side]), self.joint([*pair, *side])
        return whole - inside, both, inside - both

    def _by_subtraction(self, events: list[Event]) -> Number | None:
        """p(X ∧ ¬Y) = p(X) − p(X ∧ Y), where that leaves conjunctions that do split."""
        circuit = self._circuit
        wide = [
            event
            for event in events
            if event < 0
            and type(circuit.nodes[-event]) is frozenset
            and len(circuit.parts[-event]) >= _WIDE
        ]
        if not 0 < len(wide) <= _MOST_WIDE_PARTS:
            return None
        pieces: list[Event] = []
        for event in events:
            opened = event in wide or isinstance(circuit.nodes[abs(event)], Count)
            pieces += circuit.parts[abs(event)] if opened else [event]
        if 2 * max(map(len, components(pieces, self.support))) > len(pieces):
            return None
        rest = [event for event in events if event != wide[0]]
        return self.joint(rest) - self.joint([*rest, -wide[0]])
