"""Are probabilities too high or too low, too extreme or too timid? The calibration intercept and slope say."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from petcore.analysis.evidence import Evidence
from petcore.analysis.inference import Interval, Z
from petcore.analysis.measures import (
    CONSTANT,
    INTERCEPT,
    SLOPE,
    calibration_line,
    clipped,
    clipping_bound,
    fit_to_counts,
    separates,
)
from petcore.analysis.reliability import merge_close, quantiles, rows_per_repeat
from petcore.evaluation.counts import Counts

WELL_CALIBRATED, CANNOT_TELL = "well calibrated", "cannot tell"

# A fault is named only if the intercept, or the slope's logarithm, is this far from 0; and if correcting it would move
# the probabilities, on average, by this part of the rarer class's share.
_TOLERANCE, _LEAST_SHIFT = 0.1, 0.02
_TIGHT = 0.25  # intervals that stay this near to 0 leave no room for a fault that matters
_KNOTS = {3: (0.1, 0.5, 0.9), 4: (0.05, 0.35, 0.65, 0.95), 5: (0.05, 0.275, 0.5, 0.725, 0.95)}  # Harrell's quantiles


@dataclass(frozen=True)
class Calibration:
    intercept: Interval
    slope: Interval
    mean_probability: float
    observed_share: float
    was_clipped: bool  # some probabilities were 0 or 1
    verdict: str  # the faults, such as "too high and too extreme"; or WELL_CALIBRATED or CANNOT_TELL

    @property
    def constant(self) -> bool:
        return self.slope.cause == CONSTANT


def judge_calibration(evidence: Evidence, model: str) -> Calibration:
    """Names the faults that are both clear and large enough to matter."""
    test_sets = evidence.counts(model)
    pooled = merge_close(test_sets)
    p, rows, bound = pooled.probabilities, pooled.positives + pooled.negatives, clipping_bound(pooled)
    stated, observed = float(p @ rows / rows.sum()), float(pooled.positives.sum() / rows.sum())
    intercept, slope = (evidence.estimate(clipped(each) if bound else each, model) for each in (INTERCEPT, SLOPE))
    constant, inside = slope.cause == CONSTANT, p.clip(bound, 1 - bound)

    least_shift = _LEAST_SHIFT * min(observed, 1 - observed)
    miss = (pooled.positives @ (1 - p) + pooled.negatives @ p) / rows.sum()
    logits, (level, line) = special.logit(inside), calibration_line(pooled._replace(probabilities=inside))
    by_slope = special.expit(level + line.value * logits) - special.expit(intercept.value + logits)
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
        or (in_order and miss >= max(least_shift, 6 / rows_per_repeat(test_sets))),
    }
    level_is_settled = max(-intercept.low, intercept.high) < _TIGHT or intercept.excludes(0)
    slope_is_settled = constant or np.exp(-_TIGHT) < slope.low < slope.high < np.exp(_TIGHT) or slope.excludes(1)
    sound = miss < least_shift or (level_is_settled and slope_is_settled)
    verdict = " and ".join(fault for fault, found in faults.items() if found)
    verdict = verdict or (WELL_CALIBRATED if sound else CANNOT_TELL)
    return Calibration(intercept, slope, stated, observed, bound > 0, verdict)


def smooth_curve(repeats: Sequence[Counts], widen: float = 1.0) -> pd.DataFrame | None:
    """The observed share against the probability, over the middle 99% of the rows; None if they take few values.

    It is a logistic regression on a restricted cubic spline of logit p. The 95% band is that of one repeat's rows,
    made `widen` times as wide.
    """
    pooled = merge_close(repeats)
    bound = clipping_bound(pooled)
    pooled = pooled._replace(probabilities=pooled.probabilities.clip(bound, 1 - bound))
    n_events = min(pooled.positives.sum(), pooled.negatives.sum()) / len(repeats)
    knots = np.unique(special.logit(quantiles(pooled, _KNOTS[3 if n_events < 50 else 4 if n_events < 500 else 5])))
    if len(knots) < 3 or len(pooled.probabilities) < 6 or separates(pooled):
        return None
    # A tenth of a row of each class, spread over all, keeps the fit finite where a whole tail is of one class.
    rows = pooled.positives + pooled.negatives
    prior = 0.1 * len(repeats) * rows / rows.sum()
    padded = Counts(pooled.probabilities, pooled.positives + prior, pooled.negatives + prior)
    fit = fit_to_counts(_spline(special.logit(pooled.probabilities), knots), padded)
    weights, covariance = fit.coefficients, fit.covariance

    first, last = quantiles(pooled, (0.005, 0.995))
    by_logit = np.linspace(special.logit(first), special.logit(last), 40)
    grid = np.union1d(np.linspace(first, last, 60), special.expit(by_logit))
    terms = _spline(special.logit(grid), knots)
    logits = weights @ terms
    margin = Z * widen * np.sqrt(len(repeats) * np.einsum("in,ij,jn->n", terms, covariance, terms))
    observed, low, high = special.expit([logits, logits - margin, logits + margin])
    return pd.DataFrame({"probability": grid, "observed_share": observed, "low": low, "high": high})


def _spline(x: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """(n_knots, n): the terms of a cubic spline that runs straight beyond its outer knots."""
    x, knots = ((values - knots[0]) / np.ptp(knots) for values in (x, knots))
    cubes = np.maximum(x - knots[:, None], 0) ** 3
    bends = (cubes[:-1] - cubes[-1]) / (1 - knots[:-1, None])
    return np.vstack([np.ones(len(x)), x, bends[:-1] - bends[-1]])
