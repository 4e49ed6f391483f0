"""The columns that each tree of a forest may use, where there are so many that chance would drown those that matter.

A tree judges them on its own sample, so its out-of-bag rows stay unseen.
"""

import numpy as np

from petcore.errors import Cancelled
from petcore.learners.training import Training, derive_seed
from petcore.trees.randomness import permutation

_MOST_ROWS = 2000
_BLOCK = 512  # columns


def _landmarks(values: np.ndarray, is_nominal: np.ndarray) -> np.ndarray:
    """(4, n_rows, n_columns): whether a cell is above each quartile (or is that category), and whether it is a gap."""
    gaps = np.isnan(values)
    places = np.arange(1, 4)[:, None] * np.count_nonzero(~gaps, axis=0) // 4
    ordered = np.sort(values, axis=0)
    quartiles, greatest = np.take_along_axis(ordered, places, axis=0)[:, None], np.fmax.reduce(ordered, axis=0)
    above = (values > quartiles) | (values == greatest)  # a column that is mostly at its greatest has nothing above
    return np.concatenate([np.where(is_nominal, values == quartiles, above), gaps[None]])


def shortlist(training: Training, bags: np.ndarray, length: int) -> np.ndarray:
    """For each bag, that many of `training.columns`, ascending: those with the greatest χ² at any landmark."""
    sample = permutation(len(training.rows), derive_seed(training.seed, "shortlists"))[:_MOST_ROWS]
    rows, weights = training.rows[sample], bags[:, sample].astype(np.float32)
    if training.weights is not None:  # in sixteenths of their mean, to keep the sums whole
        weights *= np.ceil(16 * training.weights[sample] / training.weights[sample].mean())
    positives = weights * training.data.labels[rows]
    total = np.maximum(weights.sum(axis=1, keepdims=True, dtype=np.float64), 1)
    share, strengths = positives.sum(axis=1, keepdims=True) / total, []
    for start in range(0, len(training.columns), _BLOCK):
        if training.execution.cancel[0]:
            raise Cancelled
        columns = training.columns[start : start + _BLOCK]
        marks = _landmarks(training.data.values[np.ix_(rows, columns)], training.data.n_categories[columns] > 0)
        # Sums of small whole numbers are exact, in whatever order BLAS takes them.
        inside, positive = np.split(np.vstack([weights, positives]) @ marks.astype(np.float32), 2, axis=1)
        strengths.append(((positive - share * inside) ** 2 / np.maximum(inside * (total - inside), 1)).max(axis=0))
    strongest = np.argsort(-np.hstack(strengths), axis=1, kind="stable")[:, :length]
    return training.columns[np.sort(strongest, axis=1)]
