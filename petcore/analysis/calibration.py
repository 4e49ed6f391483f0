"""Are probabilities too high or too low, too extreme or too timid? The calibration intercept and slope say.

The slope is that of a logistic regression of the outcome on logit p. The intercept is fitted with the slope held at 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from petcore.analysis.inference import Interval, Z, corrected_mean
from petcore.analysis.reliability import merge_close, rows_per_repeat
from petcore.metrics.counts import Counts

WELL_CALIBRATED, CANNOT_TELL = "well calibrated", "cannot tell"

# A fault is named only if the intercept, or the slope's logarithm, is this far from 0; and if correcting it would move
# the probabilities, on average, by this part of the rarer class's share.
_TOLERANCE, _LEAST_SHIFT = 0.1, 0.02
_TIGHT = 0.25  # intervals that stay this near to 0 leave no room for a fault that matters


class Coefficient(NamedTuple):
    value: float  # NaN where there is none
    error: float  # Wald's standard error


class CalibrationLine(NamedTuple):
    intercept: Coefficient
    slope: Coefficient
    slope_intercept: float  # the intercept that was fitted together with the slope


_UNDEFINED = Coefficient(np.nan, np.nan)


def separates(counts: Counts) -> bool:
    """Whether some threshold has no positive row on one side and no negative on the other."""
    yes, no = counts.probabilities[counts.positives > 0], counts.probabilities[counts.negatives > 0]
    return not (len(yes) and len(no)) or yes.min() >= no.max() or no.min() >= yes.max()


def calibration_line(counts: Counts) -> CalibrationLine:
    """For probabilities off 0 and 1. One class gives no line, and probabilities that separate the classes no slope."""
    if not (counts.positives.any() and counts.negatives.any()):
        return CalibrationLine(_UNDEFINED, _UNDEFINED, np.nan)
    logits = special.logit(counts.probabilities)
    (intercept,) = fit_logistic(np.ones((1, len(logits))), logits, counts)
    if separates(counts):
        return CalibrationLine(intercept, _UNDEFINED, np.nan)
    centre = logits.mean()
    level, slope = fit_logistic(np.stack([np.ones(len(logits)), logits - centre]), 0.0, counts)
    return CalibrationLine(intercept, slope, level.value - slope.value * centre)


def fit_logistic(terms: np.ndarray, offset: np.ndarray | float, counts: Counts) -> list[Coefficient]:
    """Maximum likelihood by Newton's method. `terms` is (n_terms, n_probabilities)."""
    rows = counts.positives + counts.negatives

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = weights @ terms + offset
        return np.sum(rows * np.logaddexp(0, logits) - counts.positives * logits), special.expit(logits)

    weights = np.zeros(len(terms))
    best, fitted = loss(weights)
    for _ in range(100):
        covariance = np.linalg.pinv((terms * (rows * fitted * (1 - fitted))) @ terms.T, rcond=1e-30)
        step = covariance @ (terms @ (counts.positives - rows * fitted))
        if np.abs(step).max() < 1e-10:
            break
        step /= max(1, np.abs(step @ terms).max() / 20)  # where p is near 0 or 1, a full step lands far beyond
        while (trial := loss(weights + step))[0] > best * (1 + 1e-12):
            step /= 2
        weights, (best, fitted) = weights + step, trial
    return [Coefficient(*pair) for pair in zip(weights.tolist(), np.sqrt(np.diag(covariance)).tolist(), strict=True)]


@dataclass(frozen=True)
class Calibration:
    intercept: Interval
    slope: Interval
    mean_probability: float
    observed_share: float
    clipped_at: float  # how far from 0 and 1 the probabilities were held; 0 if none was 0 or 1
    constant: bool  # all rows of a test set have one probability
    verdict: str  # the faults, such as "too high and too extreme"; or WELL_CALIBRATED or CANNOT_TELL


def judge_calibration(repeats: Sequence[Counts], test_ratio: float) -> Calibration:
    """The line of the pooled repeats, with 95% intervals, and the faults that are both clear and large enough."""
    pooled = merge_close(repeats)
    p, rows = pooled.probabilities, pooled.positives + pooled.negatives
    stated, observed = float(p @ rows / rows.sum()), float(pooled.positives.sum() / rows.sum())
    rarer = min(observed, 1 - observed)
    bound = min(0.001, max(rarer / 20, 1e-9)) if p[0] == 0 or p[-1] == 1 else 0.0

    def line_of(counts: Counts) -> CalibrationLine:
        return calibration_line(counts._replace(probabilities=counts.probabilities.clip(bound, 1 - bound)))

    line, lines = line_of(pooled), [line_of(merge_close([counts])) for counts in repeats]
    constant = all(len(counts.probabilities) == 1 for counts in repeats)
    intercept = _interval(line.intercept, [each.intercept for each in lines], test_ratio)
    slope = _interval(_UNDEFINED if constant else line.slope, [each.slope for each in lines], test_ratio)

    least_shift = _LEAST_SHIFT * rarer
    miss = (pooled.positives @ (1 - p) + pooled.negatives @ p) / rows.sum()
    logits = special.logit(p.clip(bound, 1 - bound))
    by_slope = special.expit(line.slope_intercept + line.slope.value * logits) - special.expit(intercept.value + logits)
    level_matters = abs(stated - observed) >= least_shift and abs(intercept.value) >= _TOLERANCE
    slope_matters = np.abs(by_slope) @ rows / rows.sum() >= least_shift
    slope_matters &= not np.exp(-_TOLERANCE) < slope.value < np.exp(_TOLERANCE)
    # Rows sorted without one mistake have an infinite slope, which chance explains only if few were in doubt.
    in_order = separates(pooled) and pooled.positives[-1] > 0 and pooled.negatives[0] > 0 and not constant
    faults = {
        "too high": level_matters and intercept.high < 0,
        "too low": level_matters and intercept.low > 0,
        "too extreme": slope_matters and slope.high < 1,
        "too timid": (slope_matters and slope.low > 1)
        or (in_order and miss >= max(least_shift, 6 / rows_per_repeat(repeats))),
    }
    level_is_settled = max(-intercept.low, intercept.high) < _TIGHT or intercept.excludes(0)
    slope_is_settled = constant or np.exp(-_TIGHT) < slope.low < slope.high < np.exp(_TIGHT) or slope.excludes(1)
    sound = miss < least_shift or (level_is_settled and slope_is_settled)
    verdict = " and ".join(fault for fault, found in faults.items() if found)
    verdict = verdict or (WELL_CALIBRATED if sound else CANNOT_TELL)
    return Calibration(intercept, slope, stated, observed, bound, constant, verdict)


def _interval(pooled: Coefficient, by_repeat: list[Coefficient], test_ratio: float) -> Interval:
    """Nadeau and Bengio's, but never narrower than Wald's on all the rows; or else Wald's on one test set."""
    values = np.array([coefficient.value for coefficient in by_repeat])
    margin = Z * pooled.error * np.sqrt(len(values))
    if len(values) > 1 and not np.isnan(values).any():
        spread = corrected_mean(values, test_ratio)
        margin = max(margin * np.sqrt(test_ratio / (1 + test_ratio)), float(spread.high - spread.mean))
    return Interval(pooled.value, pooled.value - margin, pooled.value + margin)
