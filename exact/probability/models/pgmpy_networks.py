"""A Bayesian network of pgmpy's as statements, through its public attributes alone."""

from __future__ import annotations

import itertools
import unicodedata
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

import numpy as np
from flint import fmpq

from exact.errors import ExactError, ModelError, quoted
from exact.numbers.formula import Number, total
from exact.numbers.side_conditions import described_number, named
from exact.probability.judgements import Key
from exact.probability.models.network import is_nearly_one
from exact.probability.models.statements import Contents, Group, Row, conditions_text
from exact.ttr.terms import BOTTOM, BUILT_IN, TYPE, Name

Values = dict[Hashable, Key]  # the judgement for each state of one variable
_BUILT_IN = {*BUILT_IN, BOTTOM.text}


def statements_of_pgmpy(network: Any) -> Contents:
    """Each variable is an object, and its states are types, of which it has just one."""
    tables = _tables(network)
    objects = _names(tables, "variables")
    contents = Contents()
    values: dict[Hashable, Values] = {}
    for variable, table in tables.items():
        types = _names(table.state_names[variable], f"states of {quoted(variable)}")
        values[variable] = {state: (objects[variable], kind) for state, kind in types.items()}
        # Declared, since one network may have both TRUE and True.
        contents.declared.names.update({kind.text: [TYPE] for kind in types.values()})
        if len(types) > 1:
            contents.groups.append(Group(tuple(values[variable].values())))
    for table in tables.values():
        contents.rows += _rows(table, values)
    return contents


def _tables(network: Any) -> dict[Hashable, Any]:
    hint = "pass a DiscreteBayesianNetwork with a TabularCPD for each node"
    if isinstance(network, type) or not hasattr(network, "get_cpds"):
        hint += ", such as BIFReader(path).get_model()"
        raise ExactError(f"{quoted(network, 40)} is not a network of pgmpy's", hint)
    tables = {table.variable: table for table in network.get_cpds()}
    for variable in [*network.nodes(), *tables]:
        if not hasattr(tables.get(variable), "state_names"):
            raise ModelError(f"the variable {quoted(variable)} has no table", hint)
    return tables


def _names(given: Iterable[Hashable], what: str) -> dict[Hashable, Name]:
    """A name that TTR has taken gets an underscore."""
    texts = [(item, unicodedata.normalize("NFC", str(item))) for item in given]
    used = {text for _, text in texts}
    if len(used) < len(texts) or "" in used:
        raise ModelError(f"the {what} do not each have a name of their own", "rename them")
    names = {}
    for item, text in texts:
        if text in _BUILT_IN:
            while text in used:
                text += "_"
            used.add(text)
        names[item] = Name(text)
    return names


def _rows(table: Any, values: dict[Hashable, Values]) -> Iterator[Row]:
    name, axes = quoted(table.variable), []
    for parent in table.variables[1:]:
        states = table.state_names[parent]
        if set(states) != values.get(parent, {}).keys():
            message = f"the table of {name} and that of {quoted(parent)} differ on its states"
            raise ModelError(message, "give both the same state_names")
        axes.append([(values[parent][state], True) for state in states])
    cells = np.asarray(table.get_values())
    distinct, codes = np.unique(cells, return_inverse=True)
    numbers = [described_number(value, lambda: f"the table of {name}") for value in distinct]
    columns: Any = codes.reshape(cells.shape).T.tolist()
    for conditions, column in zip(itertools.product(*axes), columns):
        weights: list[Number] = [numbers[code] for code in column]
        if (mass := total(weights)) != 1:
            if not (isinstance(mass, fmpq) and is_nearly_one(mass)):
                given = f" given {conditions_text(conditions)}" if conditions else ""
                message = f"the probabilities of {name}{given} sum to {named(mass)}"
                raise ModelError(message, "only a sum within 0.0001 of 1 is taken as rounded")
            weights = [weight / mass for weight in weights]
        for key, weight in zip(values[table.variable].values(), weights):
            yield Row(key, conditions, weight)
