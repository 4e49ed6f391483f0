"""The parts of the mean squared error (Murphy, 1973), over the default bins of `binning`."""

import math

from petcore.evaluation.counts import Counts
from petcore.jit import inlined, kernel


@inlined
def _parts(counts: Counts) -> tuple[float, float, float]:
    p, size = counts.probabilities, len(counts.probabilities)
    n_rows = n_positive = 0.0
    for index in range(size):
        n_rows += counts.positives[index] + counts.negatives[index]
        n_positive += counts.positives[index]
    n_bins = math.ceil(math.log2(n_rows)) + 1
    calibration = refinement = resolution = 0.0
    index = 0
    for number in range(1, n_bins + 1):
        edge = number / n_bins if number < n_bins else math.inf
        rows = positives = predicted = 0.0
        while index < size and p[index] < edge:
            here = counts.positives[index] + counts.negatives[index]
            rows, positives, predicted = rows + here, positives + counts.positives[index], predicted + here * p[index]
            index += 1
        if rows:
            share = positives / rows
            calibration += rows * (share - predicted / rows) ** 2
            refinement += rows * share * (1 - share)
            resolution += rows * (share - n_positive / n_rows) ** 2
    return calibration / n_rows, refinement / n_rows, resolution / n_rows


@kernel
def calibration(counts: Counts) -> float:
    """Σ n(r − p̄)² / N over bins of n rows, with the share r positive and the mean probability p̄. 0 is the best."""
    return _parts(counts)[0]


@kernel
def refinement(counts: Counts) -> float:
    """Σ n·r(1 − r) / N: how mixed the bins are. From 0, the best, to 0.25."""
    return _parts(counts)[1]


@kernel
def resolution(counts: Counts) -> float:
    """Σ n(r − π)² / N, with π the share of positives in all rows. From 0 to π(1 − π), the best."""
    return _parts(counts)[2]
