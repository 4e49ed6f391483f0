"""The tests behind every verdict."""

from typing import NamedTuple

import numpy as np
import scipy  # scipy.stats takes half a second to load, and does so only when it is first used
from scipy import special

from petcore.analysis.grid import mean, spread
from petcore.evaluation.measure import Bounds

ALPHA = 0.05
Z = float(special.ndtri(1 - ALPHA / 2))
NEGLIGIBLE = 0.002  # a change by less than this share of a score is none, however surely it was measured
_MOST_EXACT = 200  # differences; past that the normal approximation is as good


class Interval(NamedTuple):
    """A value with its 95% interval; NaN for whatever is undefined."""

    value: float
    low: float = np.nan
    high: float = np.nan
    error: float = np.nan  # the standard error behind it; of the logarithm, for a ratio
    p: float = np.nan  # of a difference, two-sided against 0
    cause: str = ""  # why something is undefined

    def excludes(self, value: float) -> bool:
        return self.low > value or self.high < value


class Estimate(NamedTuple):
    mean: np.ndarray
    low: np.ndarray  # with `high`, the 95% interval
    high: np.ndarray
    p: np.ndarray  # two-sided, against a mean of 0


def corrected_mean(values: np.ndarray, test_ratio: float, possible: Bounds = (-np.inf, np.inf)) -> Estimate:
    """The mean over repeats (the last axis), with the variance (1/J + n_test/n_train)·s² of Nadeau and Bengio (2003).

    Repeats reuse the same rows, so the interval does not shrink to nothing as they grow in number. With fewer than
    two there is no interval and no p. The interval is cut to what is `possible`.
    """
    n = np.maximum((~np.isnan(values)).sum(axis=-1), 2)
    centre, deviation = mean(values), spread(values)
    error = deviation * np.sqrt(1 / n + test_ratio)
    with np.errstate(invalid="ignore", divide="ignore"):
        p = 2 * special.stdtr(n - 1, -np.abs(centre) / error)
    # A few equal values, as counts of errors often are, prove nothing: the sign test stands in.
    p = np.where(deviation < 1e-12, np.where(np.abs(centre) < 1e-12, 1.0, 2.0 ** (1 - n)), p)
    margin = error * special.stdtrit(n - 1, 1 - ALPHA / 2)
    return Estimate(centre, np.clip(centre - margin, *possible), np.clip(centre + margin, *possible), p)


def wilson(share: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Written out because scipy's takes whole counts only."""
    shrink = Z**2 / rows
    centre, margin = share + shrink / 2, np.sqrt(shrink * share * (1 - share) + shrink**2 / 4)
    return np.clip((centre - margin) / (1 + shrink), 0, share), np.clip((centre + margin) / (1 + shrink), share, 1)


def signed_rank(differences: np.ndarray) -> np.ndarray:
    """Wilcoxon's two-sided p for each row of (n_tests, n_datasets). Zeros and NaN are dropped.

    >>> signed_rank(np.array([[1, 1, 2, 3, 4] + [0] * 55]))
    array([0.0625])
    """
    return np.array([_signed_rank(row[row != 0]) for row in np.nan_to_num(differences).round(12)])


def _signed_rank(differences: np.ndarray) -> float:
    """Counts the ways of signing these very ranks, since scipy's exact method assumes that none are tied."""
    if len(differences) > _MOST_EXACT:
        return float(scipy.stats.wilcoxon(differences, method="asymptotic").pvalue)
    ranks = (2 * scipy.stats.rankdata(np.abs(differences))).astype(int)  # doubled, so that shared ranks are whole
    chances = np.zeros(min(ranks[differences > 0].sum(), ranks[differences < 0].sum()) + 1)  # of each sum up to ours
    chances[0] = 1
    for rank in ranks:
        chances[rank:] += chances[:-rank].copy()
        chances /= 2
    return min(1.0, 2 * chances.sum())


def datasets_needed(n_tests: int) -> int:
    """The fewest data sets on which one of this many signed-rank tests could pass Holm's first step.

    >>> datasets_needed(1), datasets_needed(66)
    (6, 12)
    """
    return int(np.ceil(np.log2(2 * max(n_tests, 1) / ALPHA)))


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's step-down adjustment. NaN stays NaN and is not counted as a test."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted
