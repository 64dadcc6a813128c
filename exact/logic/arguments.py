"""An argument about types: its formula, and the model that a counterexample to it describes."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from exact.budget import require
from exact.logic.background import Background
from exact.logic.countermodels import Structure
from exact.logic.formulas import Formula, Relation, Thing, all_of, atoms_in, denied
from exact.logic.translation import Translator, filled
from exact.probability.model import Model
from exact.ttr.counting import comparisons, condition_text
from exact.ttr.notation.declarations import PAPER
from exact.ttr.notation.printing import name_text
from exact.ttr.terms import (
    BOTTOM,
    BUILT_IN,
    IND,
    PPTY,
    RECTYPE,
    TYPE,
    Lambda,
    Literal,
    Name,
    Path,
    PType,
    Singleton,
    Term,
    Variable,
)
from exact.ttr.traversal import constants, subterms


class Argument:
    def __init__(self, premises: Sequence[Term], conclusion: Term, background: Background) -> None:
        self.premises, self.conclusion = [*background.postulates, *premises], conclusion
        self._background, self._signature = background, background.signature
        self._parts = [part for kind in (*self.premises, conclusion) for part in subterms(kind)]
        self._ptypes = [part for part in self._parts if isinstance(part, PType)]
        self.names = self._names()

    @property
    def equates_names(self) -> bool:
        singletons = (part for part in self._parts if isinstance(part, Singleton))
        return any(isinstance(part.type, Singleton) and not part.reach for part in singletons)

    def _names(self) -> dict[Term, list[Term]]:
        """Each named object with its basic types. One that nothing declares is an individual."""
        found: dict[Term, list[Term]] = {}
        for part in self._parts:
            places: Sequence[tuple[Term, Term | None]] = []
            if isinstance(part, Singleton):
                places = [(part.value, None)]
            elif isinstance(part, PType):
                arity = self._signature.arities.get(part.predicate) or itertools.repeat(IND)
                places = list(zip(part.arguments, arity))
            for value, place in places:
                if isinstance(value, Name | Literal) and str(value) not in BUILT_IN:
                    types = self._signature.names.get(str(value), [place])
                    if TYPE not in types and place not in (TYPE, RECTYPE):
                        known = found.setdefault(value, [])
                        known += [t for t in types if isinstance(t, Name) and t not in known]
        return found

    def counterexample(self) -> Formula:
        """What is true in just those models that have the premises but not the conclusion."""
        to = Translator(self.names, self._background)
        parts = [to.judged(name, kind) for name, kinds in self.names.items() for kind in kinds]
        parts += [*map(to.has_witness, self.premises), denied(to.has_witness(self.conclusion))]
        seen: set[Relation] = set()
        for part in parts:  # which grows, as green(a, green(boy)) brings in green(a, boy)
            for relation in [atom.relation for atom in atoms_in(part) if atom.relation]:
                if relation not in seen and isinstance(relation.pattern, PType):
                    seen.add(relation)
                    if relation.judges:
                        parts.append(to.always(relation, to.has_situation))
                    elif _is_adjective(relation.pattern):
                        parts.append(to.always(relation, to.adjective))
        return all_of(parts)

    def model(self, structure: Structure) -> Model:
        """A categorical model that knows every word of the argument."""
        require(
            "steps", 20 * _rows(structure), "the size of the countermodel", "use smaller numbers"
        )
        taken = {
            word.casefold()
            for kind in (*self.premises, self.conclusion)
            for word in constants(kind)
        }
        situation = next(_unused("s", taken))
        nameless = _unused("a", taken)
        objects: dict[Thing, list[Term]] = {name: [name] for name in self.names}
        # The busiest come first, so that the text depends less on z3's choices.
        uses = Counter(thing for _, things in structure.facts for thing in things)
        for at in sorted(range(len(structure.copies)), key=lambda at: -uses[at]):
            objects[at] = list(itertools.islice(nameless, structure.copies[at]))
        ranks = {thing: rank for rank, thing in enumerate(objects)}
        facts = sorted(
            structure.facts,
            key=lambda fact: (
                fact[0].pattern != IND,
                str(fact[0].pattern),
                [*map(ranks.get, fact[1])],
            ),
        )
        judged = {relation.pattern for relation, _ in structure.facts if relation.judges}
        rows: dict[tuple[Term, Term], int] = {}
        for relation, things in facts:
            for chosen in itertools.product(*map(objects.__getitem__, things)):
                if relation.judges:
                    rows[chosen[0], filled(relation.pattern, chosen[1:])] = 1
                elif relation.pattern not in judged:
                    rows[situation, filled(relation.pattern, chosen)] = 1
        listed = {subject for subject, _ in rows}
        lines = [f"situation {name}" for name in self.names if name not in listed]
        for kind in self._ptypes:
            if kind.condition is None and (arity := self._arity(kind)):
                lines.append(f"predicate {name_text(kind.predicate)}({', '.join(map(str, arity))})")
            elif kind.condition is None:  # a row that fails makes it known, for any objects
                anything = PType(kind.predicate, (situation,) * len(kind.arguments))
                rows[situation, anything] = 0
        lines += [*self._basic_types(), *self._quantifiers(rows), *self._adjectives()]
        return Model(rows, declarations="\n".join(dict.fromkeys(lines)))

    def _arity(self, kind: PType) -> Sequence[Term | None] | None:
        if kind.predicate in self._signature.arities:
            arity = self._signature.arities[kind.predicate]
            return None if None in arity else arity
        if any(self._basic_types()):
            return None
        is_object = Name | Literal | Path | Variable
        return [
            IND if isinstance(value, is_object) else PPTY if isinstance(value, Lambda) else TYPE
            for value in kind.arguments
        ]

    def _basic_types(self) -> Iterator[str]:
        places = (
            t for kind in self._ptypes for t in self._signature.arities.get(kind.predicate, ())
        )
        for kind in itertools.chain(self._parts, places, *self.names.values()):
            if isinstance(kind, Name) and kind not in self.names:
                if kind != BOTTOM and kind.text not in BUILT_IN:
                    yield f"type {kind}"

    def _quantifiers(self, rows: Collection[tuple[Term, Term]]) -> Iterator[str]:
        """A meaning brings its own, so a model needs only those in rows or with thresholds."""
        inner = {word for _, kind in rows if kind.depth > 1 for word in constants(kind)}
        for kind in self._ptypes:
            if condition := kind.condition:
                name = name_text(kind.predicate)
                threshold = self._background.thresholds.get(kind.predicate)
                is_set = threshold is not None and any(c.threshold for c in comparisons(condition))
                if (is_set or kind.predicate in inner) and kind.predicate not in PAPER.quantifiers:
                    yield f"quantifier {name} : {condition_text(condition)}"
                if is_set:
                    yield f"threshold {name} = {threshold}"

    def _adjectives(self) -> Iterator[str]:
        for kind in filter(_is_adjective, self._ptypes):
            if kind.predicate in self._background.subsective:
                yield f"subsective {name_text(kind.predicate)}"


def _is_adjective(kind: PType) -> bool:
    return not kind.condition and len(kind.parts) == 2 and isinstance(kind.parts[1], Lambda)


def _rows(structure: Structure) -> int:
    return sum(
        math.prod(structure.copies[thing] for thing in things if isinstance(thing, int))
        for _, things in structure.facts
    )


def _unused(stem: str, taken: Collection[str]) -> Iterator[Term]:
    names = (f"{stem}{number}" for number in itertools.count(1))
    return (Name(name) for name in names if name not in taken)
