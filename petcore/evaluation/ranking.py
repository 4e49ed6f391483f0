"""Measures of how well a score puts the rows in order. It may be a marker on any scale."""

import numpy as np

from petcore.evaluation import ordering
from petcore.evaluation.counts import Counts
from petcore.evaluation.measure import ONE_CLASS, SEPARATED, ByRow, Measure, Measured


def _by_place(counts: Counts, of_positive: np.ndarray, of_negative: np.ndarray) -> ByRow:
    """Looks each row up in the array of its class, which has a number for each distinct score."""

    def by_row(y: np.ndarray, p: np.ndarray) -> np.ndarray:
        order, place = np.argsort(p), np.empty(len(p), np.intp)  # a search in order is several times as fast
        place[order] = np.searchsorted(counts.probabilities, p[order]).clip(max=len(of_positive) - 1)
        return np.where(y, of_positive[place], of_negative[place])

    return by_row


def _auc(counts: Counts) -> Measured:
    """With the variance of DeLong, DeLong and Clarke-Pearson (1988)."""
    n_positive, n_negative = counts.sizes()
    if not (n_positive and n_negative):
        return Measured(np.nan, cause=ONE_CLASS)
    auc = ordering.auc(counts)
    if min(n_positive, n_negative) < 2 and min(counts.least_rows()) < 2:
        return Measured(auc, cause="one class has a single row")
    beaten = (np.cumsum(counts.negatives) - counts.negatives / 2) / n_negative - auc  # by a positive at each score
    beating = 1 - (np.cumsum(counts.positives) - counts.positives / 2) / n_positive - auc
    influence = _by_place(counts, beaten / n_positive, beating / n_negative)
    variance = counts.positives @ beaten**2 / max(n_positive - 1, n_positive / 2) / n_positive
    variance += counts.negatives @ beating**2 / max(n_negative - 1, n_negative / 2) / n_negative
    if variance < 1e-20 and len(counts.probabilities) > 1:
        return Measured(auc, np.nan, influence, SEPARATED)
    return Measured(auc, np.sqrt(variance), influence)


def _average_precision(counts: Counts) -> Measured:
    """The mean, over the positive rows, of the precision among the rows that score at least as high."""
    n_positive, n_negative = counts.sizes()
    if not (n_positive and n_negative):
        return Measured(np.nan, cause=ONE_CLASS)
    found, false = (np.cumsum(rows[::-1])[::-1] for rows in (counts.positives, counts.negatives))
    precision, steps = found / (found + false), counts.positives / n_positive
    area = float(steps @ precision)
    if area > 1 - 1e-12:
        return Measured(1.0, cause=SEPARATED)
    # A row also moves the precision at every lower score.
    of_positive = (precision - area) / n_positive + np.cumsum(steps * (1 - precision) / (found + false))
    of_negative = -np.cumsum(steps * precision / (found + false))
    error = np.sqrt(counts.positives @ of_positive**2 + counts.negatives @ of_negative**2)
    return Measured(area, error, _by_place(counts, of_positive, of_negative))


AUC = Measure(
    "auc",
    "AUC",
    True,
    "The chance that a positive row is ranked above a negative one. 0.5 is chance, and 1 perfect.",
    ordering.auc,
    with_error=_auc,
    kind="rank",
)
AVERAGE_PRECISION = Measure(
    "average_precision",
    "Precision-recall area",
    True,
    "The area under the precision-recall curve, or average precision. Chance is the share of positives, and 1 perfect.",
    with_error=_average_precision,
    kind="area",
)
