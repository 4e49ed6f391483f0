"""Probabilities for test rows, wherever they came from."""

from typing import NamedTuple

import numpy as np

from petcore.evaluation.counts import Counts, count


class Predictions(NamedTuple):
    """Three arrays of one length."""

    rows: np.ndarray  # positions in the data set, ascending
    labels: np.ndarray  # 0 or 1
    probabilities: np.ndarray

    def counts(self) -> Counts:
        return count(self.labels, self.probabilities)

    def take(self, kept: np.ndarray) -> "Predictions":
        return Predictions(self.rows[kept], self.labels[kept], self.probabilities[kept])
