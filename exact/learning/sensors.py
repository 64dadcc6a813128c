"""Running a classifier of any kind over the objects of a scene."""

from __future__ import annotations

import difflib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from exact.errors import ExactError, UnknownNameError, near_matches, quoted
from exact.extras import optional
from exact.learning.classifier import BayesClassifier, evidence_types
from exact.learning.frames import evidence_in, is_empty, is_frame
from exact.spelling import folded
from exact.tables.distribution import Distribution, numbers_of

Scene = Mapping[Any, Any]  # from each object's name to its features


class Exclusive(dict[Any, Any]):
    """The probabilities of conclusions of which at most one holds."""


def is_classifier(value: object) -> bool:
    return callable(value) or hasattr(value, "predict_proba") or hasattr(value, "predict")


def verdicts(classifier: Any, scene: Scene, given: object, what: str) -> list[Any]:
    """For each object a probability, or a mapping from conclusions to theirs.

    `given` is the scene as the user gave it, and `what` says which predicate this is for.
    """
    if isinstance(classifier, BayesClassifier):
        found = [
            called(classifier.classify, [evidence], f"{what} on {quoted(name)}")
            for name, evidence in zip(scene, _evidence(classifier, scene))
        ]
    elif hasattr(classifier, "predict_proba") or hasattr(classifier, "predict"):
        return _estimates(classifier, scene, given, what) if scene else []
    else:
        found = [called(classifier, [own], f"{what} on {quoted(a)}") for a, own in scene.items()]
    return [Exclusive(numbers_of(one)) if isinstance(one, Distribution) else one for one in found]


def called(function: Any, arguments: Sequence[Any], what: str) -> Any:
    try:
        return function(*arguments)
    except ExactError as error:
        error.message = f"{what}: {error.message}"
        raise
    except Exception as error:
        message = f"{what} raised {type(error).__name__}: {quoted(error, 300)}"
        raise ExactError(message, "check the features that it is given") from error


def _evidence(classifier: BayesClassifier, scene: Scene) -> list[Any]:
    """Columns that are no evidence are passed over, but not a slip in one that is."""
    known = evidence_types(classifier)
    rows = {name: own for name, own in scene.items() if isinstance(own, Mapping)}
    read = {name: evidence_in(own, known, name) for name, own in rows.items()}
    used = {column for own in read.values() for column in own}
    for name, own in rows.items():
        untold = [folded(str(kind)) for kind in known - {kind for kind, _ in read[name].values()}]
        for column, cell in own.items():
            if column in read[name] or is_empty(cell):
                continue
            word = cell if isinstance(cell, str) else column
            spellings = (folded(str(part)) for part in (cell, column, f"{column}_{cell}"))
            is_near = any(difflib.get_close_matches(own, untold, 1, 0.8) for own in spellings)
            if is_near or column in used or not used:
                raise UnknownNameError(
                    f"{quoted(word)}, a feature of {quoted(name)}, is not among the evidence",
                    near_matches(word, sorted(map(str, known)), "leave the cell empty"),
                )
    return [dict(read[name].values()) if name in read else own for name, own in scene.items()]


def _estimates(estimator: Any, scene: Scene, given: object, what: str) -> list[Any]:
    """By scikit-learn's conventions, which need no import of it."""
    samples = called(_samples, [estimator, scene, given], what)
    if hasattr(estimator, "predict_proba"):
        rows = called(estimator.predict_proba, [samples], what)
        if np.ndim(rows) == 2 and len(rows) == len(scene):
            classes = getattr(estimator, "classes_", range(np.shape(rows)[1]))
            # The labels of a multilabel estimator have each its own probability.
            is_apart = getattr(estimator, "multilabel_", False) or _have_own_chances(rows)
            return [
                (dict if is_apart else Exclusive)(zip(classes, row)) for row in np.asarray(rows)
            ]
    else:
        rows = called(estimator.predict, [samples], what)
        if np.ndim(rows) == 1 and hasattr(estimator, "classes_"):
            rows = [Exclusive({own: own == row for own in estimator.classes_}) for row in rows]
    if np.ndim(rows) != 1 or len(rows) != len(scene):
        message = f"{what} did not give one answer for each object"
        raise ExactError(message, "fit one estimator for each group of conclusions")
    return list(rows)


def _have_own_chances(rows: Any) -> bool:
    cells = np.asarray(rows)
    return cells.dtype.kind == "f" and not np.allclose(cells.sum(axis=1), 1, atol=1e-3)


def _samples(estimator: Any, scene: Scene, given: Any) -> Any:
    rows = list(scene.values())
    if not all(isinstance(row, Mapping) for row in rows):
        return [[row] if np.isscalar(row) and not isinstance(row, str) else row for row in rows]
    columns = list(getattr(estimator, "feature_names_in_", rows[0]))
    is_named = hasattr(estimator, "feature_names_in_")
    if not is_named and not hasattr(estimator, "n_features_in_") and not is_frame(given):
        return rows  # as for a pipeline that begins with a DictVectorizer
    for name, row in scene.items():
        for column in (column for column in columns if column not in row):
            message = f"{quoted(name)} has no feature {quoted(column)}"
            raise UnknownNameError(message, near_matches(column, row, "give it one"))
    cells = [[np.nan if row[key] is None else row[key] for key in columns] for row in rows]
    return optional("pandas", "fit").DataFrame(cells, columns=columns) if is_named else cells
