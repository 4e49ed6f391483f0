"""Probabilities for test rows, wherever they came from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from petcore.data.dataset import Dataset
from petcore.data.weights import weights_of
from petcore.evaluation.counts import Counts, count


class Predictions(NamedTuple):
    """Arrays of one length."""

    rows: np.ndarray  # positions in the data set
    targets: np.ndarray  # 0 or 1
    probabilities: np.ndarray
    weights: np.ndarray | None = None  # None counts every row once

    @classmethod
    def of(cls, data: Dataset, rows: np.ndarray, probabilities: np.ndarray) -> "Predictions":
        """For one test set, with the data set's outcomes and weights."""
        return cls(rows, data.labels.take(rows), probabilities, weights_of(data, rows))

    def counts(self) -> Counts:
        return count(self.targets, self.probabilities, self.weights)

    def take(self, kept: np.ndarray) -> "Predictions":
        weights = None if self.weights is None else self.weights[kept]
        return Predictions(self.rows[kept], self.targets[kept], self.probabilities[kept], weights)


def joined(parts: Sequence[Predictions]) -> Predictions:
    """One part after another. Either all of them have weights, or none."""
    return Predictions(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True) if arrays[0] is not None))
