"""The parts of the mean squared error (Murphy, 1973)."""

from functools import cache

import numpy as np

from petcore.evaluation.binning import bin_counts, default_bins
from petcore.evaluation.counts import Counts
from petcore.evaluation.losses import mse
from petcore.jit import kernel


@kernel
def _n_rows(counts: Counts) -> float:
    total = 0.0
    for index in range(len(counts.probabilities)):
        total += counts.positives[index] + counts.negatives[index]
    return total


@kernel
def _parts(counts: Counts, upper_edges: np.ndarray) -> tuple[float, float, float, float, float, float]:
    """Calibration, refinement, resolution, the noise floor, calibration's small-sample bias, and the mean gap."""
    p, size = counts.probabilities, len(counts.probabilities)
    n_rows = n_positive = 0.0
    for index in range(size):
        n_rows += counts.positives[index] + counts.negatives[index]
        n_positive += counts.positives[index]
    calibration = refinement = resolution = floor = bias = gap = 0.0
    index = 0
    for edge in upper_edges:
        rows = positives = predicted = 0.0
        while index < size and p[index] < edge:
            here = counts.positives[index] + counts.negatives[index]
            rows, positives, predicted = rows + here, positives + counts.positives[index], predicted + here * p[index]
            index += 1
        if rows:
            share, stated = positives / rows, predicted / rows
            calibration += rows * (share - stated) ** 2
            refinement += rows * share * (1 - share)
            resolution += rows * (share - n_positive / n_rows) ** 2
            floor += stated * (1 - stated)
            bias += rows * share * (1 - share) / max(rows - 1, 1.0)
            gap += rows * abs(share - stated)
    return calibration / n_rows, refinement / n_rows, resolution / n_rows, floor / n_rows, bias / n_rows, gap / n_rows


@cache
def _even_edges(n_bins: int) -> np.ndarray:
    return np.append(np.arange(1, n_bins) / n_bins, np.inf)


def _in_default_bins(counts: Counts) -> tuple[float, ...]:
    return _parts(counts, _even_edges(default_bins(_n_rows(counts))))


def calibration(counts: Counts) -> float:
    """Σ n(r − p̄)² / N over bins of n rows, with the share r positive and the mean probability p̄. 0 is the best."""
    return _in_default_bins(counts)[0]


def refinement(counts: Counts) -> float:
    """Σ n·r(1 − r) / N: how mixed the bins are. From 0, the best, to 0.25."""
    return _in_default_bins(counts)[1]


def resolution(counts: Counts) -> float:
    """Σ n(r − π)² / N, with π the share of positives in all rows. From 0 to π(1 − π), the best."""
    return _in_default_bins(counts)[2]


def decompose(counts: Counts, binning: str, bins: int) -> dict[str, float]:
    """In any bins: mse = refinement + calibration + within_bins."""
    edges = np.append(bin_counts(counts, binning, bins).low[1:], np.inf)
    (calibration, refinement, _, floor, bias, gap), total = _parts(counts, edges), mse(counts)
    if binning == "isotonic":  # bins fitted to the labels have no floor, and leave nothing within them
        calibration, floor, bias = total - refinement, np.nan, np.nan
    return {
        "mse": total,
        "refinement": refinement,
        "calibration": calibration,
        "within_bins": total - refinement - calibration,
        "noise_floor": floor,
        "debiased_calibration": calibration - bias,
        "expected_calibration_error": gap,
    }
