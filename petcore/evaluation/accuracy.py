"""Measures of how near the probabilities come to the outcomes."""

from functools import cache, partial

import numpy as np

from petcore.evaluation import losses
from petcore.evaluation.counts import Counts
from petcore.evaluation.measure import ONE_CLASS, Measure, Measured, mean_of


def _surprise(y: np.ndarray, p: np.ndarray) -> np.ndarray:
    return -np.log(np.where(y, p, 1 - p))


BRIER = Measure(
    "mse",
    "Brier score",
    False,
    "The mean squared gap between probability and outcome: the MSE. 0 is perfect.",
    losses.mse,
    with_error=partial(mean_of, lambda y, p: (p - y) ** 2),
    decimals=4,
)
LOG_LOSS = Measure(
    "log_loss",
    "Log loss",
    False,
    "The mean of −ln of the probability given to what happened. Lower is better.",
    with_error=partial(mean_of, _surprise),
    possible=(0, np.inf),
)
CROSS_ENTROPY = Measure(
    "cross_entropy",
    "Cross entropy",
    False,
    "Mean surprise at the outcome, in bits; infinite once a certainty was wrong.",
    losses.cross_entropy,
    with_error=partial(mean_of, lambda y, p: _surprise(y, p) / np.log(2)),
    possible=(0, np.inf),
)
CLIPPED_CROSS_ENTROPY = Measure(
    "cross_entropy_clipped",
    "Clipped cross entropy",
    False,
    "Cross entropy with probabilities held within 0.001 and 0.999, so always finite.",
    losses.cross_entropy_clipped,
    with_error=partial(mean_of, lambda y, p: _surprise(y, p.clip(0.001, 0.999)) / np.log(2)),
    possible=(0, -np.log2(0.001)),
)
ERROR = Measure(
    "error",
    "Error",
    False,
    "Share of rows classed wrongly at a threshold of 0.5, or by the likeliest of several classes.",
    losses.error,
    with_error=partial(mean_of, lambda y, p: ((p >= losses.ABOVE_HALF) != y).astype(float)),
)


def _skill(base_rate: float | None, counts: Counts) -> Measured:
    n_positive, n_negative = counts.sizes()
    share = n_positive / (n_positive + n_negative)
    guess = share if base_rate is None else base_rate
    if not (base := share * (1 - share) + (share - guess) ** 2):
        return Measured(np.nan, cause=ONE_CLASS)
    # The ratio of two means, as the mean of its linear part.
    brier = BRIER.compute(counts)
    excess = mean_of(lambda y, p: (brier * (y - guess) ** 2 / base - (p - y) ** 2) / base, counts)
    return excess._replace(value=1 - brier / base)


@cache
def skill(base_rate: float | None = None) -> Measure:
    """Against always predicting `base_rate`, or else the share of positives among the test rows themselves."""
    return Measure(
        "skill",
        "Skill",
        True,
        "How much lower the Brier score is than by always predicting the base rate. 0 is no better, and 1 perfect.",
        with_error=partial(_skill, base_rate),
        possible=(-np.inf, 1),
    )
