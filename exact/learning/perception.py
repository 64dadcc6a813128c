"""A model of a scene that was only perceived: classifiers as witness conditions (CDLL §4.1)."""

from __future__ import annotations

import inspect
import itertools
import numbers
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from exact.budget import depth_guarded, require
from exact.errors import ExactError, ModelError, UnknownNameError, near_matches, quoted, raise_all
from exact.learning.classifier import BayesClassifier
from exact.learning.frames import named_rows
from exact.learning.rows import as_object, situation_of
from exact.learning.sensors import Exclusive, Scene, called, is_classifier, verdicts
from exact.numbers.formula import ONE, Number, total
from exact.numbers.side_conditions import SideConditions, named
from exact.probability.model import Model, model_of
from exact.probability.models.network import THING
from exact.probability.models.reading import ModelReader
from exact.probability.models.statements import Contents, Group, Row
from exact.probability.rules.adjectives import subsective_in
from exact.spelling import folded
from exact.ttr.notation.declarations import PAPER
from exact.ttr.operations import as_term
from exact.ttr.signature import Signature
from exact.ttr.terms import IND, PPTY, Name, PType, Term
from exact.ttr.traversal import constants

_WITNESS = Name("s")
_ROUNDING = fmpq(1, 10**6)  # by which floats of 32 bits may sum to more than 1
_HINT = 'pass a dict such as {"apple": classifier, "green": lambda features: 0.9}'


class _Predicate(NamedTuple):
    name: str
    places: int | None  # None unless it was written with its arguments, as in left(x, y)
    conclusion: object


class _Sense(NamedTuple):
    """One classifier, and the predicates whose witness condition it is."""

    classifier: Any
    predicates: list[_Predicate]
    is_exclusive: bool


@depth_guarded
def perceive(scene: Any, classifiers: Mapping[Any, Any], base: Model | str = "") -> Model:
    """The model in which p(s : P(a)) is what P's classifier makes of the features of a.

    scene: a dict from the objects' names to their features, or a frame with a row for each.
    classifiers: for each predicate a `BayesClassifier`, a scikit-learn estimator or a function of
        the features; or a pair (classifier, conclusion). A tuple of predicates is exclusive.
    base: what is known besides, as a model or the text of one.

    >>> scene = {"a": {"hue": 0.9}, "b": {"hue": 0.5}}
    >>> model = perceive(scene, {"boy": lambda seen: True, "smile": lambda seen: seen["hue"]})
    >>> model.p(meaning("every boy smiles"))
    9/20
    """
    if not isinstance(base, Model | str):
        raise ExactError(f"the base {quoted(base)} is not a model", "pass a Model or its text")
    reader = ModelReader(contents := Contents())
    reader.read(str(base))
    raise_all(reader.errors)
    features = named_rows(scene)
    objects = [_object(name, contents) for name in features]
    witness = _WITNESS
    while witness in objects:
        witness = Name(witness.text + "0")
    senses = _senses(classifiers)
    adjectives = {
        own.name for sense in senses for own in sense.predicates if _is_adjective(own, contents)
    }
    contents.rows += [Row((name, IND), (), ONE) for name in objects]
    for own in () if objects else (own for sense in senses for own in sense.predicates):
        arity = (IND, PPTY) if own.name in adjectives else (IND,) * (own.places or 1)
        contents.declared.arities.setdefault(own.name, arity)
    by_object = dict(zip(objects, features.values()))
    for sense in senses:
        for arguments, chances, is_exclusive in _readings(sense, by_object, scene):
            keys = [
                (witness, PType(name, (*arguments, THING) if name in adjectives else arguments))
                for name, _, _ in sense.predicates
            ]
            contents.rows += [Row(key, (), chance) for key, chance in zip(keys, chances)]
            if is_exclusive and len(keys) > 1:
                contents.groups.append(Group(tuple(keys)))
    contents.intersective |= dict.fromkeys(sorted(adjectives - {*contents.intersective}))
    return model_of(contents)


def _object(name: object, contents: Contents) -> Term:
    found = as_object(situation_of(f"object{name}" if isinstance(name, numbers.Integral) else name))
    if isinstance(found, Name):
        contents.reserve(found.text)
    return found


def _senses(classifiers: object) -> list[_Sense]:
    """Conclusions that are drawn from one run of a classifier belong together."""
    if not isinstance(classifiers, Mapping):
        raise ExactError(f"{quoted(classifiers)} does not name its predicates", _HINT)
    senses: dict[object, _Sense] = {}
    for key, value in classifiers.items():
        names = key if isinstance(key, tuple) else (key,)
        is_pair = isinstance(value, tuple) and len(value) == 2
        classifier, chosen = value if is_pair else (value, None)
        conclusions = chosen if isinstance(chosen, list | tuple) else [chosen] * len(names)
        if not is_classifier(classifier) or not names or len(conclusions) != len(names):
            raise ExactError(f"{quoted(value)} is not a classifier for {quoted(key)}", _HINT)
        predicates = list(map(_predicate, names, conclusions))
        is_shared = isinstance(classifier, BayesClassifier) or not callable(classifier)
        owner = (
            classifier if inspect.ismethod(classifier) else id(classifier),
            predicates[0].places or 1,
            None if is_shared or len(names) == 1 else key,
        )
        old = senses.get(owner, _Sense(classifier, [], False))
        senses[owner] = _Sense(classifier, old.predicates + predicates, len(names) > 1)
    listed = [folded(own.name) for sense in senses.values() for own in sense.predicates]
    for name in {name for name in listed if listed.count(name) > 1}:
        raise ModelError(f"the predicate {quoted(name)} has two classifiers", "keep one of them")
    return list(senses.values())


def _predicate(key: object, conclusion: object) -> _Predicate:
    match as_term(key, Signature(), role="predicate"):
        case Name(name):
            return _Predicate(name, None, conclusion)
        case PType(name, places) if len({*places}) == len(places):
            return _Predicate(name, len(places), conclusion)
    raise ExactError(f"{quoted(key)} is not a predicate", "write apple, or left(x, y)")


def _is_adjective(predicate: _Predicate, contents: Contents) -> bool:
    """Whether it takes a noun too, as the paper's green does unless the base says otherwise."""
    name = predicate.name
    arity = contents.declared.arities.get(name, PAPER.arities.get(folded(name)))
    kinds = (row.key[1] for row in contents.rows)
    is_plain = any(
        isinstance(k, PType) and k.predicate == name and len(k.parts) == 1 for k in kinds
    )
    if arity != (IND, PPTY) or predicate.places is not None or is_plain:
        return False
    if name not in {*contents.declared.arities, *(known := subsective_in(contents))}:
        if folded(name) not in known:
            message = (
                f"{quoted(name)} is not subsective, so it cannot be perceived without its noun"
            )
            raise ModelError(message, f"if it takes no noun, write {name}(x)")
    return True


def _readings(
    sense: _Sense, scene: Scene, given: object
) -> Iterator[tuple[tuple[Term, ...], list[Number], bool]]:
    """For each tuple of objects, each predicate's probability, and whether they are exclusive."""
    what = f"the classifier for {', '.join(quoted(own.name) for own in sense.predicates)}"
    places = sense.predicates[0].places or 1
    if places > 1:
        require("combinations", len(scene) ** places, what, "perceive fewer objects at once")
    tuples = list(itertools.product(scene, repeat=places))
    if places == 1:
        found = verdicts(sense.classifier, scene, given, what)
    else:
        found = [
            called(sense.classifier, [scene[a] for a in own], f"{what} on {_listed(own)}")
            for own in tuples
        ]
    for objects, verdict in zip(tuples, found):
        chances = _chances(verdict, sense, objects)
        is_exclusive = sense.is_exclusive or isinstance(verdict, Exclusive)
        if is_exclusive and isinstance(mass := total(chances), fmpq) and mass > 1:
            if mass > 1 + _ROUNDING:
                message = f"{what} gives {_listed(objects)} a total of {named(mass)}, above 1"
                raise ModelError(message, "let each predicate have a conclusion of its own")
            chances[chances.index(max(chances))] -= mass - 1  # type: ignore[type-var]
        yield objects, chances, is_exclusive


def _listed(objects: Sequence[Term]) -> str:
    return " and ".join(map(quoted, objects))


def _chances(verdict: Any, sense: _Sense, objects: Sequence[Term]) -> list[Number]:
    predicates = sense.predicates
    if hasattr(verdict, "items"):
        if sense.is_exclusive and type(verdict) is dict:  # what it leaves out of a group is 0
            group = {
                own.name if own.conclusion is None else own.conclusion: 0 for own in predicates
            }
            verdict = group | verdict if verdict and verdict.keys() <= group.keys() else verdict
        labels = [_conclusion(own, dict(verdict.items()), len(predicates)) for own in predicates]
        if len({*labels}) < len(labels):
            names = ", ".join(quoted(own.name) for own in predicates)
            raise ModelError(f"two of {names} are one conclusion", "give each its own")
        values = [verdict[label] for label in labels]
    elif sense.is_exclusive:
        values = list(verdict) if np.ndim(verdict) == 1 else []
    else:
        values = [verdict] * len(predicates)
    if len(values) != len(predicates):
        names = ", ".join(quoted(own.name) for own in predicates)
        message = f"the classifier for {names} gave {quoted(verdict)} for {_listed(objects)}"
        raise ModelError(message, "return a probability for each of them, in a list or a dict")
    return [_chance(value, own.name, objects) for own, value in zip(predicates, values)]


def _chance(value: object, predicate: str, objects: Sequence[Term]) -> Number:
    def what() -> str:
        return f"the classifier's probability of {quoted(predicate)} for {_listed(objects)}"

    if isinstance(value, str):  # it would be read as a symbol
        raise ModelError(f"{what()} is the text {quoted(value)}", "return a number, True or False")
    return SideConditions().probability(value, what)


def _conclusion(predicate: _Predicate, verdict: Mapping[Any, Any], count: int) -> Any:
    """The conclusion that is named like the predicate; or of two, the one that means yes."""
    wanted = predicate.name if predicate.conclusion is None else predicate.conclusion
    if wanted in verdict:
        return wanted
    alike = [label for label in verdict if folded(_word(label)) == folded(_word(wanted))]
    if not alike and predicate.conclusion is None and count == 1:
        words = {folded(str(label)): label for label in verdict}
        for no, yes in (("0", "1"), ("0.0", "1.0"), ("-1", "1"), ("false", "true"), ("no", "yes")):
            alike += [words[yes]] if words.keys() == {no, yes} else []
    if len(alike) != 1:
        hint = near_matches(wanted, map(str, verdict), "pass (classifier, conclusion)")
        hint += f"; it has {', '.join(map(quoted, [*verdict][:12])) or 'none'}"
        raise UnknownNameError(f"the classifier has no one conclusion {quoted(wanted)}", hint)
    return alike[0]


def _word(label: object) -> str:
    """A conclusion such as [x : Ind, c : apple(x)] goes by the name of its predicate."""
    if isinstance(label, str) and label.lstrip().startswith("["):
        label = as_term(label, Signature())
    names = constants(label) - {IND.text} if isinstance(label, Term) else {str(label).strip()}
    return names.pop() if len(names) == 1 else str(label)
