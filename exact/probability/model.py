"""A probability model: judgements of basic types and ptypes, with their probabilities."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import sympy as sp
from flint import fmpq

from exact.budget import guarded_methods
from exact.collection import uncollected
from exact.errors import ExactError, UndefinedError, UnknownNameError, listed, near_matches, quoted
from exact.numbers.bridge import result
from exact.numbers.formula import ONE, key_of, symbols_in
from exact.numbers.signs import is_zero
from exact.numbers.substitution import Assignment, substituted
from exact.numbers.writing import require_writable
from exact.probability import slips
from exact.probability.answering import distribution_of
from exact.probability.compiled import Compiled
from exact.probability.judgements import Judgement, judgements_in
from exact.probability.models.pgmpy_networks import statements_of_pgmpy
from exact.probability.models.reading import ModelReader
from exact.probability.models.rules import with_value
from exact.probability.models.statements import Contents, heading
from exact.probability.models.writing import may_be_misread, model_lines
from exact.probability.revision import add_statements, supersede
from exact.shown import Shown
from exact.tables.distribution import Distribution, as_distribution
from exact.text import FilePath, read_file, write_file
from exact.ttr.terms import Term


@guarded_methods
class Model(Shown):
    """An immutable model. Judgements are independent unless it says otherwise.

    `judgements` maps each judgement, as text such as "e : Thunder | a : Lightning" or as a pair
    (object, type), to its probability. `declarations` holds any other lines of a model file.

    >>> model = Model({"s : boy(kim)": 1, "s : smile(kim)": 0.7}, individuals=["kim"])
    >>> model.p(meaning("a boy smiles"))
    7/10
    """

    label: str | None = None  # what tables call it, when it is one of several worlds
    _compiled: Compiled
    _contents: Contents

    def __init__(
        self,
        judgements: Mapping[Any, object] | None = None,
        *,
        individuals: Iterable[str] = (),
        exclusive: Iterable[object] = (),
        thresholds: Mapping[str, object] | None = None,
        declarations: str = "",
    ) -> None:
        contents = Contents()
        errors = add_statements(
            contents, judgements, individuals, exclusive, thresholds, declarations
        )
        self._take(Compiled(contents, errors))

    def _take(self, made: Compiled, label: str | None = None) -> Model:
        self.__dict__.update(_compiled=made, _contents=made.contents, label=label)
        return self

    @staticmethod
    def parse(text: str, file: str = "") -> Model:
        """Read the text of a model file. The error reports every bad line.

        >>> Model.parse("kim : Ind \\n p(s : smile(kim)) = .7").p("smile(kim)")
        7/10
        """
        with uncollected():
            reader = ModelReader(Contents())
            reader.read(text, file)
            return Model.__new__(Model)._take(Compiled(reader.contents, reader.errors))

    @staticmethod
    def load(path: FilePath) -> Model:
        """Read a model file.

        >>> Model({"s : A": 0.3}).save("a.ttr")
        >>> Model.load("a.ttr").p("A")
        3/10
        """
        return Model.parse(read_file(path), str(path))

    @staticmethod
    def categorical(
        A: Mapping[Any, Iterable[Any]], F: Mapping[Any, Iterable[Any]], declarations: str = ""
    ) -> Model:
        """The model ⟨A, F⟩ of CDLL §3.1: the objects of each basic type, and of each ptype.

        >>> Model.categorical({"Ind": ["kim"]}, {"boy(kim)": ["s"]}).holds("boy(kim)")
        True
        """
        if not isinstance(A, Mapping) or not isinstance(F, Mapping):
            raise ExactError(
                "A and F must be dicts", 'write {"Ind": ["kim"]}, {"boy(kim)": ["s1"]}'
            )
        table = {kind: listed(objects, str(kind)) for kind, objects in {**A, **F}.items()}
        # A type with no witness is still known, through a judgement that fails.
        anything = [subject for objects in table.values() for subject in objects][:1]
        judgements = {
            (subject, kind): int(bool(objects))
            for kind, objects in table.items()
            for subject in objects or anything
        }
        return Model(judgements, declarations=declarations)

    @staticmethod
    def from_pgmpy(network: object) -> Model:
        """A discrete Bayesian network of pgmpy's: each variable an object, each state a type.

        A row that sums to within 0.0001 of 1 is rescaled.

        >>> from pgmpy.readwrite import BIFReader  # doctest: +SKIP
        >>> Model.from_pgmpy(BIFReader("alarm.bif").get_model()).p("HR : HIGH")  # doctest: +SKIP
        """
        return model_of(statements_of_pgmpy(network))

    def revised(
        self,
        judgements: Mapping[Any, object] | None = None,
        *,
        individuals: Iterable[str] = (),
        exclusive: Iterable[object] = (),
        thresholds: Mapping[str, object] | None = None,
        declarations: str = "",
    ) -> Model:
        """A new model with these additions. A new row takes the place of those it overlaps.

        >>> Model({"a : A": 0.5}).revised({"a : A": 0.1, "b : A": 0.5}).p("A")
        11/20
        """
        contents = replace(self._contents, rows=[], rules=[]).copy()
        errors = add_statements(
            contents, judgements, individuals, exclusive, thresholds, declarations
        )
        if errors or not (made := self._compiled.with_rows(contents)):
            supersede(self._contents, contents)
            made = Compiled(contents, errors)
        return Model.__new__(Model)._take(made)

    def p(self, query: object, given: object = None) -> sp.Expr:
        """p(T), p(a : T), or for a list the conjunctive probability; all conditional on `given`.

        >>> model = Model({"a : A": 0.5, "b : A": 0.5})
        >>> model.p("A"), model.p(["a : A", "b : A"]), model.p("a : A", given="A")
        (3/4, 1/4, 2/3)
        """
        return result(self._compiled.weight(self._compiled.question(query, given)))

    def p_any(self, judgements: Iterable[object], given: object = None) -> sp.Expr:
        """The disjunctive probability: that at least one of the judgements holds (reading C1).

        >>> Model({"a : A": 0.5, "b : B": 0.5}).p_any(["a : A", "b : B"])
        3/4
        """
        return result(
            self._compiled.weight(self._compiled.question(judgements, given), any_of=True)
        )

    def distribution(self, variable: object, given: object = None) -> Distribution:
        """The marginal or posterior of an exclusive group, named by its object or by a member.

        >>> coin = Model({"d : Heads": 0.4, "d : Tails": 0.6}, exclusive=["d : Heads", "d : Tails"])
        >>> coin.distribution("d")["Tails"]
        3/5
        """
        return distribution_of(self._compiled.assembly, self._compiled.question, variable, given)

    def holds(self, query: object) -> bool:
        """Truth in a categorical model (CDLL §3.1).

        >>> Model.parse("a : A").holds("¬A")
        False
        """
        value = self.p(query)
        if value not in (0, 1):
            raise UndefinedError(
                f"this is neither true nor false: its probability is {quoted(value)}", "use .p"
            )
        return bool(value)

    def why_zero(self, query: object) -> str | None:
        """If an object is of the wrong kind for its type, say so and suggest another query.

        >>> Model({"s : A": 0.3}).why_zero("s : [e : A]")[:20]
        "'s' is not a record,"
        """
        try:
            asked = self._compiled.question(query).asked
        except slips.NotAFunctionError as error:
            return f"{error.message}: {error.hint}."
        notes = (
            note
            for claim in asked
            for note in self._compiled.notes(claim)
            if self._compiled.is_impossible(claim)
        )
        return next(notes, None)

    def witnesses(self, type_: Term | str) -> dict[Term, sp.Expr]:
        """Each possible witness with its probability; of records, the named and the smallest.

        >>> list(Model({"a : A": 0.5, "b : A": 0}).witnesses("A").values())
        [1/2]
        """
        (judgement,) = judgements_in(self._compiled.question(Judgement(None, type_)).asked)
        work = self._compiled.work()
        weights = {
            subject: work.weigher.weight(work.grounder.judged(subject, judgement.type))
            for subject in work.grounder.candidates.of(judgement.type)
        }
        return {
            subject: result(weight) for subject, weight in weights.items() if not is_zero(weight)
        }

    def worlds(self) -> Distribution:
        """The distribution over worlds of CDLL §1.1. Each world is a model with only 0 and 1.

        >>> Model({"a : A": 0.2}).worlds().marginal(lambda world: world.holds("A"))[True]
        1/5
        """
        weights = {model_of(own, label): weight for own, label, weight in self._compiled.worlds()}
        return as_distribution(weights, ("world",), self._compiled.assembly.conditions)

    @property
    def judgements(self) -> dict[str, sp.Expr]:
        """Each row of the model, as the constructor takes it."""
        contents = self._contents
        rows = {
            "except " * (row.key in contents.exceptions)
            + heading(row.key, row.conditions): row.value
            for row in contents.rows
        }
        for rule in contents.rules:
            if rule.figure:
                rows["except " * rule.is_exception + rule.figure.heading] = rule.figure.value
            else:
                rows[str(rule)] = ONE
        return {text: result(value) for text, value in rows.items()}

    @property
    def conditions(self) -> tuple[sp.Basic, ...]:
        """What the symbols must satisfy for the model to make sense."""
        return self._compiled.assembly.conditions.listed()

    @property
    def free_symbols(self) -> frozenset[sp.Symbol]:
        return frozenset(symbols_in(*self._contents.numbers()))

    def threshold(self, quantifier: str = "most") -> sp.Expr:
        """The proportion that a quantifier must pass. It is set by `revised(thresholds=...)`."""
        known = self._compiled.vocabulary.signature.quantifiers
        if not isinstance(quantifier, str) or quantifier not in known:
            message = f"unknown quantifier {quoted(quantifier)}"
            raise UnknownNameError(message, near_matches(quantifier, known))
        return result(self._contents.threshold(quantifier))

    def substitute(self, assignment: Assignment) -> Model:
        """The model at these values of its symbols, checked anew.

        >>> Model({"a : A": "1 - q"}).substitute({"q": 0.1}).p("A")
        9/10
        """
        contents = self._contents.copy()
        values = iter(substituted(contents.numbers(), assignment))
        contents.thresholds = {name: (next(values), None) for name in contents.thresholds}
        contents.rules = [
            rule
            if not rule.figure or (value := next(values)) == rule.figure.value
            else with_value(rule, value)
            for rule in contents.rules
        ]
        contents.rows = [row._replace(value=next(values)) for row in contents.rows]
        return model_of(contents, self.label)

    def __str__(self) -> str:
        """The text of a model file that loads equal to this model."""
        return "".join(line + "\n" for line in model_lines(self._contents))

    def save(self, path: FilePath) -> None:
        """Write the model to a file. A failure leaves any old file whole.

        >>> Model({"a : A": 0.5}).save("half.ttr")
        >>> Model.load("half.ttr").p("A")
        1/2
        """
        require_writable(self._contents.numbers())
        text = str(self)
        if may_be_misread(self._contents) and not self._opens_from(text):
            raise ExactError(
                "cannot save this model, as it would not load as itself",
                "declare each quantifier in it, and give no object the name of a type that it uses",
            )
        write_file(path, text)

    def _opens_from(self, text: str) -> bool:
        try:
            return Model.parse(text) == self
        except ExactError:
            return False

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Model):
            return NotImplemented
        return self is other or (
            hash(self) == hash(other) and self._compiled.identity.is_same(other._compiled.identity)
        )

    @cached_property
    def _hash(self) -> int:
        rows = self._contents.rows
        return hash(
            frozenset(
                (row.key, key_of(row.value) if isinstance(row.value, fmpq) else None)
                for row in rows
            )
        )

    def __hash__(self) -> int:
        return self._hash

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a model is immutable; .revised(...) gives a changed copy")

    def __reduce__(self) -> tuple[Any, ...]:
        return model_of, (self._contents, self.label)


def compiled(model: Model) -> Compiled:
    """For our own modules: what lies behind a model."""
    if not isinstance(model, Model):
        raise ExactError(
            f"this {type(model).__name__} is not a model", "pass a Model first; see Model.parse"
        )
    return model._compiled


def model_of(contents: Contents, label: str | None = None) -> Model:
    """For our own modules: a model from its contents."""
    return Model.__new__(Model)._take(Compiled(contents, []), label)
