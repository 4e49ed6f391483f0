"""Small data sets for the tests and benchmarks."""

from dataclasses import replace

import numpy as np

from petcore.data.classes import with_classes
from petcore.data.dataset import Dataset, SideColumn
from petcore.data.schema import ByHorizon, Feature, Recipe, Schema
from petcore.learners.training import Execution, Training
from petcore.learners.variants import find_variant
from petcore.models.fitting import train


def dataset(values, labels, n_categories=None, groups=None):
    values = np.asarray(values).reshape(len(labels), -1)
    features = tuple(
        Feature(f"x{column}", "nominal", tuple(f"c{code}" for code in range(n)))
        if n
        else Feature(f"x{column}", "numeric")
        for column, n in enumerate(n_categories or [0] * values.shape[1])
    )
    return Dataset(
        "made-up", Schema(features, "y", "yes", "no"), values, np.array(labels), np.arange(len(labels)), groups
    )


def _with_column(data, role, values):
    return replace(data, extras=(*data.extras, SideColumn(Feature(role, "numeric"), np.asarray(values, float), role)))


def sampled(data, weights):
    return _with_column(data, "weight", weights)


def followed(data, times, status, horizon):
    """The same features, with the event by the horizon for an outcome."""
    outcome = replace(data.schema.outcome, by_horizon=ByHorizon("follow-up", horizon, period=f"{horizon} days"))
    labels = (np.asarray(status) == 1) & (np.asarray(times) <= horizon)
    data = replace(data, schema=replace(data.schema, recipe=Recipe(outcome)), labels=labels)
    return _with_column(_with_column(data, "follow-up", times), "status", status)


def mixed(n_rows, seed=0, gaps=0.1):
    """Two numeric columns, then two nominal ones; the last declares a category that never occurs."""
    random = np.random.default_rng(seed)
    values = np.column_stack(
        [*random.normal(size=(2, n_rows)), random.integers(0, 3, n_rows), random.integers(0, 4, n_rows)]
    )
    labels = values[:, 0] + 1.5 * (values[:, 2] == 1) + random.normal(size=n_rows) > 1
    values[random.random(values.shape) < gaps] = np.nan
    return dataset(values, labels, [0, 0, 3, 5])


def three_classes(n_rows, seed=0, gaps=0.1):
    """The features of `mixed`. The classes follow the first of them, and have about 50, 35 and 15% of the rows."""
    data = mixed(n_rows, seed, gaps)
    level = np.nan_to_num(data.values[:, 0]) + np.random.default_rng(seed + 99).normal(0, 0.6, n_rows)
    return with_classes(data, np.digitize(level, [0, 1.15]), ["low", "mid", "high"])


def twins(n_groups, copies=4, grouped=True):
    """Labels that are pure noise, with each row repeated: only a leak can predict them."""
    random = np.random.default_rng(0)
    values, labels = random.normal(size=(n_groups, 30)), np.arange(n_groups) % 2
    groups = np.repeat(np.arange(n_groups), copies)
    return dataset(values[groups], labels[groups], groups=groups if grouped else None)


def fit_as_release_8(learner, data):
    """With C4.5 Release 8's rule that no cut parts values within 0.00001."""
    return train(find_variant(f"{learner}[min_gap=0.00001]"), training_on(data))


def training_on(data, seed=0, threads=1):
    return Training(data, np.arange(len(data), dtype=np.uint32), seed, Execution(threads=threads))
