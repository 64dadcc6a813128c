"""Applying a model's rules to its objects, so that validation sees only rows and constraints."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction

from exact.errors import ExactError, ModelError, UnknownNameError, quoted
from exact.numbers.side_conditions import SideConditions, named
from exact.numbers.signs import is_zero
from exact.probability.events.circuit import Leaf
from exact.probability.judgements import Key
from exact.probability.models.constraints import ANY_SITUATION, Breach, Constraints
from exact.probability.models.network import Network
from exact.probability.models.rules import words_in
from exact.probability.models.statements import Group, Row, Rule, heading, lines_of, word_of
from exact.probability.models.vocabulary import SITUATION, Vocabulary
from exact.probability.rules.consequences import Consequences
from exact.probability.rules.expansion import Expansion
from exact.probability.rules.postulates import require_no_circle
from exact.probability.rules.precedence import ranks
from exact.ttr.terms import Name


def apply_rules(vocabulary: Vocabulary, threshold: Callable[[str, int], Fraction]) -> None:
    """Put the written-out rows and groups in a vocabulary, with the constraints on them."""
    _check_values(vocabulary.rules)
    _refuse_slips(vocabulary)
    require_no_circle(vocabulary.rules)
    expansion = Expansion(vocabulary)
    vocabulary.groups = expansion.groups
    if expansion.derived or expansion.demands or expansion.exclusions:
        placing = _Placing(expansion, Consequences(expansion, Network(), threshold))
        vocabulary.constraints, vocabulary.groups = placing.constraints(), placing.groups
    vocabulary.rows = expansion.rows(vocabulary.constraints.breaches)
    _note_types(vocabulary, [*expansion.stated, *expansion.derived])


def _check_values(rules: list[Rule]) -> None:
    """A general row can be wrong even if no individual falls under it yet."""
    seen: dict[object, Row] = {}
    for rule in rules:
        for row in (said for said in rule.says if isinstance(said, Row)):
            first = (
                seen.setdefault((rule.domains, row.key, frozenset(row.conditions)), row)
                if not rule.is_exception
                else row
            )
            if not is_zero(first.value - row.value):
                values = f"{named(first.value)} and {named(row.value)}{lines_of(first, row)}"
                message = f"the row {quoted(rule, 100)} is given two values, {values}"
                raise ModelError(message, "keep one of them", rule.place)
        if figure := rule.figure:
            try:
                SideConditions().probability(figure.value, figure.heading.__str__)
            except ExactError as error:
                raise error.at(rule.place) from None


def _refuse_slips(vocabulary: Vocabulary) -> None:
    """A misspelt word would have no witness, and leave its rule without effect."""
    uses = [(word_of(kind), place) for (_, kind), place in words_in(vocabulary.rules)]
    counts = Counter(word for word, _ in uses)
    known = {word_of(row.key[1]) for row in vocabulary.rows}
    known |= {*vocabulary.declared.arities, *vocabulary.declared.names}
    known |= {word for word, count in counts.items() if count > 1}
    for word, place in uses:
        for near in () if word in known else (o for o in sorted(known) if _is_slip(word, o)):
            message = f"{quoted(word)} stands in this rule, and nowhere else"
            hint = f"did you mean {quoted(near)}? If not, declare it with predicate or type"
            raise UnknownNameError(message, hint, place)


def _is_slip(word: str, other: str) -> bool:
    """Two letters swapped, or one added or lost. A changed one is too often another word."""
    short, long = sorted((word, other), key=len)
    if len(short) < 3 or not (word + other).isalpha():
        return False
    lost = (long[:at] + long[at + 1 :] for at in range(len(long)))
    swapped = (long[:at] + long[at : at + 2][::-1] + long[at + 2 :] for at in range(len(long)))
    return short in swapped or (len(short) > 3 and short in lost)


def _note_types(vocabulary: Vocabulary, keys: list[Key]) -> None:
    names = vocabulary.signature.names
    found: dict[str, list[Key]] = {}
    for key in keys:
        if isinstance(key[0], Name) and key[0] is not ANY_SITUATION:
            found.setdefault(key[0].text, []).append(key)
    for name, own in found.items():
        old = (kind for kind in names.get(name, ()) if kind != SITUATION)
        names[name] = list(dict.fromkeys([*old, *(kind for _, kind in own)]))


class _Placing:
    """Gives each breach to one stated judgement, whose event will then prevent it."""

    def __init__(self, expansion: Expansion, consequences: Consequences) -> None:
        self._expansion, self._consequences = expansion, consequences
        self.groups = list(expansion.groups)
        self._group_of = {key: group for group in self.groups for key in group.keys}

    def constraints(self) -> Constraints:
        expansion, consequences = self._expansion, self._consequences
        breaches = list(consequences.breaches())
        for exclusion in expansion.exclusions:
            breaches += consequences.overlaps(exclusion)
        breaches += self._dissolved(set(expansion.derived))
        order = self._order(breaches)
        placed: dict[Key, dict[int, Breach]] = {}
        while breaches:
            for breach in breaches:
                last = max(self._keys(breach.formula), key=order.__getitem__)
                placed.setdefault(last, {}).setdefault(breach.formula, breach)
            breaches = list(self._dissolved(set(placed)))
        formulas = [formula for found in placed.values() for formula in found]
        return Constraints(
            consequences.nodes([*consequences.derived.values(), *formulas]),
            consequences.derived,
            {key: list(found.values()) for key, found in placed.items()},
            expansion.unstated,
        )

    def _keys(self, formula: int) -> list[Key]:
        consequences = self._consequences
        return list(map(consequences.key_of, consequences.circuit.leaves([formula])))

    def _dissolved(self, ruled: set[Key]) -> Iterator[Breach]:
        """A group is one variable only if no rule settles a member. Else it is a postulate too."""
        groups, self.groups = self.groups, []
        for group in groups:
            if ruled.isdisjoint(group.keys) or not self._is_listed(group):
                self.groups.append(group)
            else:
                text = f"exclusive {', '.join(map(heading, group.keys))}"
                members = [[key] for key in group.keys]
                yield from self._consequences.overlaps((members, Rule(text, (), (), group.place)))

    def _is_listed(self, group: Group) -> bool:
        return all(
            key in self._expansion.stated or key in self._expansion.derived for key in group.keys
        )

    def _order(self, breaches: list[Breach]) -> dict[Key, int]:
        """A dog is chosen among the animals; but what needs two premises comes after both."""
        circuit, key_of = self._consequences.circuit, self._consequences.key_of
        open_tables = {key for key, _ in self._expansion.unstated}
        preferred: dict[Key, set[Key]] = {key: set() for key in self._group_of}
        for breach in breaches:
            for key in self._keys(breach.formula):
                preferred.setdefault(key, set())
            parts = circuit.parts[breach.formula] if breach.formula > 0 else ()
            leaves = [
                (part, n) for part in parts if isinstance(n := circuit.nodes[abs(part)], Leaf)
            ]
            premises = [key_of(leaf) for part, leaf in leaves if part > 0]
            heads = [key_of(leaf) for part, leaf in leaves if part < 0]
            if len(heads) == 1 and (len(premises) > 1 or heads[0] in open_tables):
                preferred[heads[0]].update(premises)
            elif len(premises) == 1:
                preferred[premises[0]].update(heads * (len(heads) == 1))
        return ranks(preferred, self._parents, set(self._group_of))

    def _parents(self, key: Key) -> set[Key]:
        if key in self._consequences.derived:
            return set(self._keys(self._consequences.derived[key]))
        members = self._group_of[key].keys if key in self._group_of else [key]
        rows = (row for member in members for row in self._expansion.stated.get(member, ()))
        return {parent for row in rows for parent, _ in row.conditions}
