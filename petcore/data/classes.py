"""A table with several classes, seen as one of them against the rest."""

from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from petcore.data.dataset import Dataset, SideColumn
from petcore.data.schema import Feature, Outcome, OutcomeNames, Schema
from petcore.errors import PetError, unknown

# Learners remember how they ranked a data set's columns, so every fit must be given the same objects.
_yes_no_tables: WeakKeyDictionary[Dataset, tuple[Dataset, ...]] = WeakKeyDictionary()


def schema_for(schema: Schema, positive: str) -> Schema:
    if not schema.classes:
        raise PetError(f"The outcome {schema.target} is yes or no, so there is no class to choose.")
    if positive not in schema.classes:
        raise unknown("class", str(positive), schema.classes)
    recipe = replace(schema.recipe, outcome=replace(schema.outcome, positives=(positive,)))
    names = OutcomeNames(schema.names.event)  # the user's other two names were for one class
    return replace(schema, positive=positive, negative=f"not {positive}", names=names, recipe=recipe)


def table_for(data: Dataset, positive: str) -> Dataset:
    """With this class as its `labels`. It keeps all its classes, and so is split and learned as before."""
    schema = schema_for(data.schema, positive)
    return replace(data, schema=schema, labels=np.asarray(data.classes == schema.classes.index(positive)))


def with_classes(data: Dataset, codes: np.ndarray, classes: Sequence[str]) -> Dataset:
    """A yes/no table with this outcome in place of its own. `codes` are places in `classes`."""
    column = Feature(data.target, "nominal", tuple(classes))
    recipe = replace(data.schema.recipe, outcome=Outcome(column, (), all_classes=True))
    extras = (*data.extras, SideColumn(column, codes.astype(float), "class"))
    return table_for(replace(data, schema=replace(data.schema, recipe=recipe), extras=extras), classes[0])


def yes_no_tables(data: Dataset) -> tuple[Dataset, ...]:
    """For each class, a table that knows only whether a row is of that class."""
    if data not in _yes_no_tables:
        extras = tuple(column for column in data.extras if column.role != "class")
        _yes_no_tables[data] = tuple(replace(table_for(data, label), extras=extras) for label in data.schema.classes)
    return _yes_no_tables[data]


def class_sizes(data: Dataset, rows: np.ndarray | slice = slice(None)) -> tuple[int, ...]:
    """How many of the rows each class has; nothing where the outcome is yes or no."""
    if data.classes is None:
        return ()
    return tuple(np.bincount(data.classes[rows].astype(int), minlength=len(data.schema.classes)).tolist())


def class_shares(data: Dataset, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """As the rows' weights have them."""
    assert data.classes is not None
    weights = None if data.weights is None else data.weights[rows]
    sizes = np.bincount(data.classes[rows].astype(int), weights, len(data.schema.classes))
    return sizes / sizes.sum()


def refuse_classes(schema: Schema, what: str) -> None:
    if schema.classes:
        raise PetError(f"{what} needs a yes/no outcome, and {schema.target} has {len(schema.classes)} classes.")
