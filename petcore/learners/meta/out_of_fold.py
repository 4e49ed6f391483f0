"""Predicting each training row with a model that did not see it."""

from collections.abc import Callable

import numpy as np

from petcore.learners.training import Predictor, Training, derive_seed
from petcore.trees.randomness import permutation

FOLDS = 5


def deal_folds(training: Training) -> np.ndarray | None:
    """A fold for each training row, stratified and with groups whole. None if a class is in too few rows or groups."""
    units, labels = training.units(), training.labels
    # By the rarer class, so that the folds do not depend on which is called positive.
    rarer = labels[0] if 2 * np.count_nonzero(labels == labels[0]) <= len(labels) else 1 - labels[0]
    rare, sizes = np.bincount(units, labels == rarer), np.bincount(units)
    if min(np.count_nonzero(rare), np.count_nonzero(sizes - rare)) < FOLDS:
        return None
    order = permutation(len(sizes), derive_seed(training.seed, "folds"))
    order = order[np.argsort((rare / sizes)[order], kind="stable")]
    return (np.argsort(order) % FOLDS)[units]


def predict_out_of_fold(training: Training, fit: Callable[[Training], Predictor]) -> np.ndarray | None:
    """Each training row's probability, by cross-validation. None if the rows are too few."""
    folds = deal_folds(training)
    if folds is None:
        return None
    held_out, execution = np.empty(len(folds)), training.execution
    for fold in range(FOLDS):
        seed, trains = derive_seed(training.seed, fold), folds != fold
        rest = Training(training.data, training.rows[trains], seed, execution, training.weights_of(trains))
        values = training.data.values[training.rows[folds == fold]]
        values.flags.writeable = False
        held_out[folds == fold] = fit(rest).predict(values, execution)
    return held_out
