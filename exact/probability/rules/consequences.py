"""What postulates add to the rows: derived judgements, and limits on the stated ones.

Both are worked out as events over the stated judgements, whose probabilities do not matter here.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction

from flint import fmpq

from exact.budget import Meter
from exact.errors import quoted
from exact.probability.clauses import Grounder
from exact.probability.events.circuit import FALSE, TRUE, Circuit, Count, Event, Leaf
from exact.probability.judgements import Key
from exact.probability.models.constraints import AllOf, Breach, BrokenRuleError, Counted, Holds
from exact.probability.models.network import Network, Table, Variable
from exact.probability.models.statements import Row, Rule, lines_of, word_of
from exact.probability.rules.expansion import Exclusion, Expansion, Instance
from exact.probability.rules.instances import key_at
from exact.probability.rules.normal_form import Atom
from exact.probability.rules.strata import strata
from exact.probability.witnesses.candidates import closed_by
from exact.ttr.counting import Condition
from exact.ttr.terms import IND, REC, Term
from exact.ttr.traversal import subterms

_MOST_WAYS = 256
Way = frozenset[Event]  # some events that all happen


class _Recording(Circuit):
    def __init__(self) -> None:
        super().__init__()
        self.counts: dict[Event, Counted] = {}

    def counted(
        self, pairs: list[tuple[Event, Event]], condition: Condition, threshold: Fraction
    ) -> Event:
        event = super().counted(pairs, condition, threshold)
        self.counts.setdefault(abs(event), Counted(pairs, condition, threshold))
        return event


class Consequences(Grounder):
    circuit: _Recording

    def __init__(
        self, expansion: Expansion, network: Network, threshold: Callable[[str, int], Fraction]
    ) -> None:
        for key in [*expansion.stated, *expansion.derived]:
            truth = expansion.truth(key)
            chance = fmpq(1, 2) if truth is None else fmpq(int(truth))
            network.add(Variable([Table(key, [Row(key, (), chance)])]))
            network.objects[key[0]] = None
        network.entailed = dict.fromkeys(expansion.derived, REC)
        super().__init__(network, threshold, _Recording())
        self._expansion = expansion
        self._work = Meter("steps", "the work of applying the rules", "use fewer individuals")
        self.derived: dict[Key, Event] = {}
        for keys, is_recursive in strata(expansion.derived):
            if is_recursive:
                self._derive_together(keys)
                continue
            for key in keys:
                self.derived[key] = self.circuit.any_of(
                    [self._premises(instance) for instance in expansion.derived[key]]
                )

    def _within_bounds(self, key: Key, coin: Event) -> Event:
        return self.derived[key]

    def _atoms(self, instance: Instance) -> list[Atom]:
        """A rule holds of whatever may be an individual, so it is no premise that it is one."""
        source, count = instance[0], len(instance[0].rule.domains)
        variables = source.clause.variables
        members = [atom for at, atom in enumerate(variables) if at >= count or atom.type != IND]
        return [*members, *source.clause.premises]

    def _event(self, atom: Atom, values: tuple[Term, ...]) -> Event:
        if atom.subject is None:
            return self.has_witness(atom.type, values)
        return self.listed(key_at(atom, values))

    def _premises(self, instance: Instance, atoms: Iterable[Atom] | None = None) -> Event:
        source, values = instance
        chosen = self._atoms(instance) if atoms is None else atoms
        events = (self._event(atom, values) for atom in chosen)
        tests = (self.has_witness(test, values) for test in source.clause.tests)
        return self.circuit.all_of(itertools.chain(events, tests))

    def _keys(self, atom: Atom, values: tuple[Term, ...]) -> list[Key]:
        key, expansion = key_at(atom, values), self._expansion
        if atom.subject is None:
            return expansion.witnesses.get(key[1], [])
        return expansion.standing_for(key, False)

    def _derive_together(self, keys: list[Key]) -> None:
        """The least that recursive rules force: for each judgement, its smallest proofs."""
        words = {word_of(kind) for _, kind in keys}
        proofs: dict[Key, list[Way]] = {key: [] for key in keys}
        steps: list[tuple[Key, Event, list[list[Key]]]] = []
        users: dict[Key, list[int]] = {}
        for key in keys:
            for instance in self._expansion.derived[key]:
                atoms = self._atoms(instance)
                inner = [self._keys(atom, instance[1]) for atom in atoms if atom.word in words]
                outer = self._premises(instance, (atom for atom in atoms if atom.word not in words))
                for needed in itertools.chain(*inner):
                    users.setdefault(needed, []).append(len(steps))
                    if needed not in proofs:
                        proofs[needed] = _ways_of(self.listed(needed))
                steps.append((key, outer, inner))
        pending = dict.fromkeys(reversed(range(len(steps))))
        while pending:
            key, outer, inner = steps[pending.popitem()[0]]
            options = ([way for needed in some for way in proofs[needed]] for some in inner)
            for chosen in itertools.product(_ways_of(outer), *options):
                way, known = frozenset().union(*chosen), proofs[key]
                self._work.spend(1 + len(known) // 8)
                if not any(old <= way for old in known):
                    proofs[key] = [*(old for old in known if not way <= old), way]
                    pending.update(dict.fromkeys(users.get(key, ())))
        for key in keys:
            self.derived[key] = self.circuit.any_of(map(self.circuit.all_of, proofs[key]))

    def breaches(self) -> Iterator[Breach]:
        """The ways for the stated judgements to break a postulate."""
        for instance in self._expansion.demands:
            values, head = instance[1], instance[0].clause.head
            concluded = self._event(head, values) if head else FALSE
            event = self.circuit.all_of((self._premises(instance), -concluded))
            yield from self._split(event, functools.partial(self._lines_behind, instance))

    def overlaps(self, exclusion: Exclusion) -> Iterator[Breach]:
        members, rule = exclusion
        for first, second in itertools.combinations(members, 2):
            for pair in itertools.product(first, second):
                event = self.circuit.all_of(map(self.listed, pair))
                yield from self._split(event, functools.partial(self._lines_of, rule, pair))

    def _split(self, event: Event, sources: Callable[[], list[Row | Rule]]) -> Iterator[Breach]:
        if event == TRUE:
            lines = sources()
            message = (
                f"the rule {quoted(lines[0], 100)} cannot hold{_given(lines)}{lines_of(*lines)}"
            )
            hint = "what is not listed has probability 0; change the rule or the judgements"
            raise BrokenRuleError(message, hint, lines[0].place)
        self._work.spend()
        for way in self._multiplied_out(event):
            yield Breach(way, sources)

    def _multiplied_out(self, event: Event) -> list[Event]:
        """Events of which one happens just when this one does, with no `or` in them if few."""
        circuit = self.circuit
        if event == FALSE or type(circuit.nodes[abs(event)]) is not frozenset:
            return [] if event == FALSE else [event]
        self._work.spend(len(parts := circuit.parts[abs(event)]))
        if event < 0:
            return [way for part in parts for way in self._multiplied_out(-part)]
        choices = list(map(self._multiplied_out, parts))
        ways = [circuit.all_of(options[0] for options in choices if len(options) == 1)]
        for options in (options for options in choices if len(options) != 1):
            if len(ways) > 1 and len(ways) * len(options) > _MOST_WAYS:
                return [event]
            ways = [circuit.all_of(pair) for pair in itertools.product(ways, options)]
        return [way for way in dict.fromkeys(ways) if way != FALSE]

    def _mentioned(self, instance: Instance) -> list[Key]:
        source, values = instance
        atoms = [
            atom
            for atom in (*self._atoms(instance), source.clause.head)
            if atom and atom.type != IND
        ]
        parts = (part for test in source.clause.tests for part in subterms(closed_by(test, values)))
        tested = (key for part in parts for key in self._expansion.witnesses.get(part, ()))
        return [*(key for atom in atoms for key in self._keys(atom, values)), *tested]

    def _lines_behind(self, instance: Instance) -> list[Row | Rule]:
        return self._lines_of(instance[0].rule, self._mentioned(instance))

    def _lines_of(self, rule: Rule, keys: Iterable[Key]) -> list[Row | Rule]:
        lines: list[Row | Rule] = [rule]
        seen = list(dict.fromkeys(keys))
        for key in itertools.islice(seen, 100):
            lines += self._expansion.stated.get(key, ())
            for instance in self._expansion.derived.get(key, [])[:10]:
                lines.append(instance[0].rule)
                seen += [other for other in self._mentioned(instance) if other not in seen]
        return lines

    def key_of(self, leaf: Leaf) -> Key:
        return leaf.variable.tables[0].key

    def nodes(self, events: Iterable[Event]) -> dict[int, Holds | AllOf | Counted]:
        found: dict[int, Holds | AllOf | Counted] = {}
        for number in self.circuit.below(events):
            node = self.circuit.nodes[number]
            if isinstance(node, Leaf):
                found[number] = Holds(self.key_of(node))
            elif isinstance(node, Count):
                _, condition, threshold = self.circuit.counts[number]
                found[number] = Counted(list(node.pairs), condition, threshold)
            else:
                found[number] = AllOf(tuple(self.circuit.parts[number]))
        return found


def _ways_of(event: Event) -> list[Way]:
    return [] if event == FALSE else [frozenset({event} - {TRUE})]


def _given(lines: list[Row | Rule]) -> str:
    rows = [f"{line} = {line.value}" for line in lines if isinstance(line, Row)]
    return f", given {', '.join(rows[:3])}" if rows else ""
