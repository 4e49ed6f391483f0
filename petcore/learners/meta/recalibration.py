"""Mapping a learner's probabilities to better ones, with a map fitted on rows that it was not trained on."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from petcore.learners.logistic import expit, fit_logistic
from petcore.learners.training import Execution, Prediction, Predictor, Training, derive_seed
from petcore.metrics.counts import count
from petcore.trees.randomness import permutation

FOLDS = 5
_PULL = 4.0  # the precision of a normal prior on a sigmoid's weights
_LEAST_SLOPE = 0.05
_PINNED = 1e12  # a pull that nothing overcomes


def logit(probabilities: np.ndarray) -> np.ndarray:
    inside = 0.01 + 0.98 * probabilities  # trees say 0 and 1
    return np.log(inside / (1 - inside))


@dataclass(frozen=True)
class Sigmoid:
    intercept: float
    slope: float

    def __call__(self, probabilities: np.ndarray) -> np.ndarray:
        return expit(self.intercept + self.slope * logit(probabilities))


@dataclass(frozen=True)
class Isotonic:
    said: np.ndarray
    observed: np.ndarray

    def __call__(self, probabilities: np.ndarray) -> np.ndarray:
        return np.interp(probabilities, self.said, self.observed)


def fit_slopes(logits: list[np.ndarray], labels: np.ndarray, expected: list[float], pull: float) -> list[float]:
    """An intercept, then a slope for each of `logits`: pulled to 0 and `expected`, so that few rows do little harm."""
    terms = np.column_stack([np.ones(len(labels)), *logits])
    prior, pulls = np.array([0.0, *expected]), np.array([_PULL] + [pull] * len(logits))
    while True:
        weights = fit_logistic(terms, labels, prior, pulls)
        # Held-out scores of a useless learner run against the labels; following them would turn the ranking over.
        too_low = (weights < _LEAST_SLOPE) & (pulls < _PINNED)
        too_low[0] = False
        if not too_low.any():
            return weights.tolist()
        prior[too_low], pulls[too_low] = _LEAST_SLOPE, _PINNED


def fit_sigmoid(probabilities: np.ndarray, labels: np.ndarray) -> Sigmoid:
    return Sigmoid(*fit_slopes([logit(probabilities)], labels, [1.0], _PULL))


def fit_isotonic(probabilities: np.ndarray, labels: np.ndarray) -> Isotonic:
    from scipy.optimize import isotonic_regression

    said, positives, negatives = count(labels, probabilities)
    rows = positives + negatives
    return Isotonic(said, np.clip(isotonic_regression(positives / rows, weights=rows).x, 0, 1))


METHODS: dict[str, Callable[..., Sigmoid | Isotonic]] = {"sigmoid": fit_sigmoid, "isotonic": fit_isotonic}


@dataclass(frozen=True)
class Recalibrated:
    plain: Predictor
    mapping: Sigmoid | Isotonic

    def leaves(self) -> float:
        return self.plain.leaves()

    def predict(self, values: np.ndarray, execution: Execution) -> Prediction:
        prediction = self.plain.predict(values, execution)
        return prediction._replace(probabilities=self.mapping(prediction.probabilities))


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


def fit_mapping(training: Training, fit: Callable[[Training], Predictor], method: str) -> Sigmoid | Isotonic | None:
    """By cross-validation within the training rows; None if they are too few."""
    folds = deal_folds(training)
    if folds is None:
        return None
    held_out = np.empty(len(folds))
    for fold in range(FOLDS):
        rest = Training(
            training.data, training.rows[folds != fold], derive_seed(training.seed, fold), training.execution
        )
        values = training.data.values[training.rows[folds == fold]]
        values.flags.writeable = False
        held_out[folds == fold] = fit(rest).predict(values, training.execution).probabilities
    return METHODS[method](held_out, training.labels)
