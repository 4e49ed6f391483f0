"""The calibration intercept and slope, and the ratio of observed to expected positives."""

import numpy as np

from petcore.evaluation.counts import Counts
from petcore.evaluation.measure import CONSTANT, ONE_CLASS, SEPARATED, Measure, Measured
from petcore.logistic.fit import LogisticFit, fit_logistic
from petcore.logistic.log_odds import logit, sigmoid


def fit_to_counts(terms: np.ndarray, counts: Counts, offset: np.ndarray | float = 0.0) -> LogisticFit:
    """`terms` is (n_terms, n_probabilities)."""
    rows = counts.positives + counts.negatives
    return fit_logistic(terms.T, counts.positives / np.where(rows, rows, 1), rows, offset=offset)


def clipping_bound(counts: Counts) -> float:
    """How far inside 0 and 1 to hold probabilities that reach them, so that they have logits; else 0."""
    if counts.probabilities[0] > 0 and counts.probabilities[-1] < 1:
        return 0.0
    sizes = counts.sizes()
    return min(0.001, max(min(sizes) / sum(sizes) / 20, 1e-9))


def _separates(counts: Counts) -> bool:
    """Whether some threshold has no positive row on one side and no negative on the other."""
    yes, no = counts.probabilities[counts.positives > 0], counts.probabilities[counts.negatives > 0]
    return yes.min() >= no.max() or no.min() >= yes.max()


def _why_no_line(counts: Counts) -> str:
    if not all(counts.sizes()):
        return ONE_CLASS
    return "some probabilities are exactly 0 or 1" if clipping_bound(counts) else ""


def _intercept(counts: Counts) -> Measured:
    if cause := _why_no_line(counts):
        return Measured(np.nan, cause=cause)
    logits = logit(counts.probabilities)
    fit = fit_to_counts(np.ones((1, len(logits))), counts, offset=logits)
    value, variance = fit.coefficients[0], fit.covariance[0, 0]
    return Measured(value, np.sqrt(variance), lambda y, p: variance * (y - sigmoid(value + logit(p))))


def calibration_line(counts: Counts) -> tuple[float, Measured]:
    """The intercept that goes with the calibration slope, and that slope: logit p' = intercept + slope · logit p."""
    cause = _why_no_line(counts)
    if not cause and _separates(counts):
        cause = CONSTANT if counts.probabilities[0] == counts.probabilities[-1] else SEPARATED
    if cause:
        return np.nan, Measured(np.nan, cause=cause)
    logits = logit(counts.probabilities)
    centre = logits.mean()
    fit = fit_to_counts(np.stack([np.ones(len(logits)), logits - centre]), counts)
    (level, slope), covariance = fit.coefficients, fit.covariance

    def influence(y: np.ndarray, p: np.ndarray) -> np.ndarray:
        x = logit(p) - centre
        return (covariance[1, 0] + covariance[1, 1] * x) * (y - sigmoid(level + slope * x))

    return level - slope * centre, Measured(slope, np.sqrt(covariance[1, 1]), influence)


def slope_near(start: float, counts: Counts) -> Measured:
    """A small test set's slope, as one Newton step from `start`. A full fit would be too steep, or infinite."""
    if cause := _why_no_line(counts) or CONSTANT * (len(counts.probabilities) == 1):
        return Measured(np.nan, cause=cause)
    logits, rows = logit(counts.probabilities), counts.positives + counts.negatives
    offset = start * (logits - np.average(logits, weights=rows))
    fitted = sigmoid(fit_to_counts(np.ones((1, len(logits))), counts, offset).coefficients[0] + offset)
    weights = rows * fitted * (1 - fitted) + 1e-300
    centred = logits - np.average(logits, weights=weights)
    variance = 1 / max(weights @ centred**2, 1e-300)
    return Measured(start + variance * centred @ (counts.positives - rows * fitted), np.sqrt(variance))


def _observed_expected(counts: Counts) -> Measured:
    observed, n_negative = counts.sizes()
    expected = float(counts.probabilities @ (counts.positives + counts.negatives))
    if not expected:
        return Measured(np.inf if observed else np.nan, cause="every probability is 0")
    if not (observed and n_negative):
        return Measured(observed / expected, cause=ONE_CLASS)
    error = np.sqrt(n_negative / (observed + n_negative) / observed)
    return Measured(observed / expected, error, lambda y, p: y / observed - p / expected)


SLOPE = Measure(
    "calibration_slope",
    "Calibration slope",
    None,
    "1 is ideal. Below 1 the probabilities are too extreme, and above 1 too moderate.",
    with_error=lambda counts: calibration_line(counts)[1],
    kind="coefficient",
    possible=(-np.inf, np.inf),
    decimals=2,
)
INTERCEPT = Measure(
    "calibration_intercept",
    "Calibration intercept",
    None,
    "0 is ideal. Below 0 the probabilities are too high, and above 0 too low.",
    with_error=_intercept,
    kind="coefficient",
    possible=(-np.inf, np.inf),
    decimals=2,
)
OBSERVED_EXPECTED = Measure(
    "observed_expected",
    "Observed / expected",
    None,
    "The positives that occurred, over the number that the probabilities add up to. 1 is ideal.",
    with_error=_observed_expected,
    kind="ratio",
    possible=(0, np.inf),
    decimals=2,
)
