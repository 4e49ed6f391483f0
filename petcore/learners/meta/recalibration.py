"""Mapping a learner's probabilities to better ones, with a map fitted on rows that it was not trained on."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from petcore.learners.meta.out_of_fold import predict_out_of_fold
from petcore.learners.training import Execution, Predictor, Training
from petcore.logistic.fit import ROUGH, fit_logistic
from petcore.logistic.log_odds import logit, quick_sigmoid

_PRIOR_PRECISION = 4.0  # of a normal prior on a sigmoid's weights
_LEAST_SLOPE = 0.05
_PINNED = 1e12  # a prior precision that no data outweighs


def bounded_logit(probabilities: np.ndarray) -> np.ndarray:
    """The log odds of probabilities that are first drawn into 1% to 99%, since trees say 0 and 1."""
    return logit(0.01 + 0.98 * probabilities)


@dataclass(frozen=True)
class Sigmoid:
    intercept: float
    slope: float

    def __call__(self, probabilities: np.ndarray) -> np.ndarray:
        return quick_sigmoid(self.intercept + self.slope * bounded_logit(probabilities))


@dataclass(frozen=True)
class Isotonic:
    predicted: np.ndarray
    observed: np.ndarray

    def __call__(self, probabilities: np.ndarray) -> np.ndarray:
        return np.interp(probabilities, self.predicted, self.observed)


def fit_slopes(
    logits: list[np.ndarray],
    labels: np.ndarray,
    expected: list[float],
    precision: float,
    weights: np.ndarray | None = None,
) -> list[float]:
    """An intercept, then a slope for each of `logits`. Priors at 0 and `expected` keep them sound with few rows."""
    terms = np.column_stack([np.ones(len(labels)), *logits])
    prior, precisions = np.array([0.0, *expected]), np.array([_PRIOR_PRECISION] + [precision] * len(logits))
    counted = 1.0 if weights is None else weights
    while True:
        slopes = fit_logistic(terms, labels, counted, prior=prior, precision=precisions, tolerance=ROUGH).coefficients
        # Held-out scores of a useless learner run against the labels; following them would turn the ranking over.
        too_low = (slopes < _LEAST_SLOPE) & (precisions < _PINNED)
        too_low[0] = False
        if not too_low.any():
            return slopes.tolist()
        prior[too_low], precisions[too_low] = _LEAST_SLOPE, _PINNED


def fit_sigmoid(probabilities: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None) -> Sigmoid:
    return Sigmoid(*fit_slopes([bounded_logit(probabilities)], labels, [1.0], _PRIOR_PRECISION, weights))


def fit_isotonic(probabilities: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None) -> Isotonic:
    from scipy.optimize import isotonic_regression

    predicted, places = np.unique(probabilities, return_inverse=True)
    rows, positives = np.bincount(places, weights), np.bincount(places, labels if weights is None else labels * weights)
    return Isotonic(predicted, np.clip(isotonic_regression(positives / rows, weights=rows).x, 0, 1))


METHODS: dict[str, Callable[..., Sigmoid | Isotonic]] = {"sigmoid": fit_sigmoid, "isotonic": fit_isotonic}


@dataclass(frozen=True)
class Recalibrated(Predictor):
    plain: Predictor
    mapping: Sigmoid | Isotonic

    def leaves(self) -> float:
        return self.plain.leaves()

    def predict(self, values: np.ndarray, execution: Execution) -> np.ndarray:
        return self.mapping(self.plain.predict(values, execution))

    def predict_with_share(self, values: np.ndarray, execution: Execution) -> tuple[np.ndarray, float]:
        probabilities, share = self.plain.predict_with_share(values, execution)
        return self.mapping(probabilities), share


def recalibrate(
    plain: Predictor, training: Training, fit: Callable[[Training], Predictor], method: str
) -> Recalibrated | None:
    """`plain` with a mapping fitted by cross-validation within the training rows; None if they are too few."""
    held_out = predict_out_of_fold(training, fit)
    return (
        None if held_out is None else Recalibrated(plain, METHODS[method](held_out, training.labels, training.weights))
    )
