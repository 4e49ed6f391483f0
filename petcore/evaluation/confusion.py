"""The confusion table: the rows of each class that are flagged at a threshold, and those that are not."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from petcore.evaluation.counts import Counts
from petcore.jit import kernel


class Confusion(NamedTuple):
    """Each has a number for each threshold."""

    true_positives: np.ndarray
    false_positives: np.ndarray
    false_negatives: np.ndarray
    true_negatives: np.ndarray


def confusion(counts: Counts, thresholds: ArrayLike) -> Confusion:
    """A row is flagged where its probability is at least the threshold. The thresholds ascend."""
    cuts = np.array(thresholds, np.float64, ndmin=1)
    cells = np.empty((4, len(cuts)))
    _fill(counts, cuts, cells)
    return Confusion(cells[0], cells[1], cells[2], cells[3])


@kernel
def _fill(counts: Counts, thresholds: np.ndarray, cells: np.ndarray) -> None:
    positives = negatives = 0.0
    index, size = 0, len(counts.probabilities)
    for place in range(len(thresholds) + 1):
        while index < size and (place == len(thresholds) or counts.probabilities[index] < thresholds[place]):
            positives, negatives = positives + counts.positives[index], negatives + counts.negatives[index]
            index += 1
        if place < len(thresholds):
            cells[2, place], cells[3, place] = positives, negatives
    for place in range(len(thresholds)):
        cells[0, place], cells[1, place] = positives - cells[2, place], negatives - cells[3, place]
