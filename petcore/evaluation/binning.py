"""The ways of grouping probabilities into bins."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from petcore.errors import PetError, unknown
from petcore.evaluation.counts import Counts
from petcore.logistic.log_odds import sigmoid

_LOGIT_EDGES = np.concatenate([[0, 1e-300], sigmoid(np.arange(-21, 21, 0.01)), [1]])


class Bins(NamedTuple):
    """The occupied bins, ascending; float64 arrays of one length."""

    low: np.ndarray  # a bin's edges where they are fixed, or else its least and greatest probability
    high: np.ndarray
    rows: np.ndarray
    positives: np.ndarray
    mean_probability: np.ndarray


def default_bins(n_rows: float) -> int:
    """⌈log₂ N⌉ + 1.

    >>> default_bins(128), default_bins(129)
    (8, 9)
    """
    return (max(1, round(n_rows)) - 1).bit_length() + 1


def _bins_from(counts: Counts, starts: np.ndarray) -> Bins:
    p, rows = counts.probabilities, counts.positives + counts.negatives
    low, high = p[starts], p[np.append(starts[1:], len(p)) - 1]
    sizes = np.add.reduceat(rows, starts)
    mean = np.clip(np.add.reduceat(rows * p, starts) / sizes, low, high)
    return Bins(low, high, sizes, np.add.reduceat(counts.positives, starts), mean)


def _equal_width(counts: Counts, bins: int) -> Bins:
    edges = np.arange(bins + 1) / bins
    starts = np.searchsorted(counts.probabilities, edges[:-1])
    occupied = np.diff(starts, append=len(counts.probabilities)) > 0
    return _bins_from(counts, starts[occupied])._replace(low=edges[:-1][occupied], high=edges[1:][occupied])


def _default(counts: Counts, _: int) -> Bins:
    return _equal_width(counts, default_bins(counts.positives.sum() + counts.negatives.sum()))


def _equal_count(counts: Counts, bins: int) -> Bins:
    """Rows with one probability go together, to the bin in which their middle falls."""
    rows = counts.positives + counts.negatives
    place = np.floor((np.cumsum(rows) - rows / 2) * bins / rows.sum())
    return _bins_from(counts, np.flatnonzero(np.diff(place, prepend=-1.0)))


def _distinct(counts: Counts, _: int) -> Bins:
    p, positives, negatives = counts
    return Bins(p, p, positives + negatives, positives, p)


def _isotonic(counts: Counts, _: int) -> Bins:
    from scipy.optimize import isotonic_regression

    rows = counts.positives + counts.negatives
    return _bins_from(counts, isotonic_regression(counts.positives / rows, weights=rows).blocks[:-1])


@dataclass(frozen=True)
class Binning:
    label: str
    description: str
    takes_bins: bool
    make: Callable[[Counts, int], Bins]


BINNINGS = {
    "default": Binning("By test size", "⌈log₂ N⌉ + 1 bins of equal width, for N test rows.", False, _default),
    "width": Binning("Equal width", "A chosen number of bins of equal width.", True, _equal_width),
    "count": Binning("Equal counts", "Bins with equally many rows; ties are kept together.", True, _equal_count),
    "distinct": Binning("Each probability", "One bin for each distinct probability.", False, _distinct),
    "isotonic": Binning("Isotonic (CORP)", "Bins fitted so that the observed share never falls.", False, _isotonic),
}


def bin_counts(counts: Counts, binning: str = "default", bins: int = 10) -> Bins:
    if binning not in BINNINGS:
        raise unknown("binning", binning, BINNINGS)
    if not 1 <= bins <= 10_000:
        raise PetError(f"The number of bins must lie between 1 and 10,000, not {bins}.")
    return BINNINGS[binning].make(counts, bins)


def in_cells(repeats: Sequence[Counts], lower_edges: np.ndarray) -> np.ndarray:
    """(3, n_cells): the pooled sum of p, positives and negatives in fixed cells, which needs no sorting."""
    totals = np.zeros((3, len(lower_edges)))
    for p, positives, negatives in repeats:
        starts = np.searchsorted(p, lower_edges)
        occupied = np.diff(starts, append=len(p)) > 0
        for total, column in zip(totals, (p * (positives + negatives), positives, negatives), strict=True):
            total[occupied] += np.add.reduceat(column, starts[occupied])
    return totals


def merge_close(repeats: Sequence[Counts], lower_edges: np.ndarray = _LOGIT_EDGES) -> Counts:
    """The repeats pooled, with probabilities merged whose logits are within about 0.01. Exact 0 and 1 stay apart."""
    cells = in_cells(repeats, lower_edges)
    weighted, positives, negatives = cells[:, cells[1] + cells[2] > 0]
    return Counts(np.minimum(weighted / (positives + negatives), 1), positives, negatives)


def quantiles(counts: Counts, shares: Sequence[float]) -> np.ndarray:
    """The probabilities below which these shares of the rows lie."""
    passed = np.cumsum(counts.positives + counts.negatives)
    return counts.probabilities[np.searchsorted(passed, np.array(shares) * passed[-1]).clip(max=len(passed) - 1)]
