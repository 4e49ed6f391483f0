"""What a model keeps of its training rows: a summary of each column, and made-up rows to compare with."""

from dataclasses import dataclass

import numpy as np

from petcore.data.dataset import Dataset
from petcore.learners.training import derive_seed
from petcore.trees.randomness import permutation

N_QUANTILES = 101
N_SETS, SET_SIZE = 8, 32
_LEAST_CLASS = 20  # rows; made-up rows drawn from fewer would be too like real ones


@dataclass(frozen=True)
class Profile:
    n_rows: int
    n_missing: np.ndarray  # (n_features,) int64
    quantiles: np.ndarray  # (n_features, N_QUANTILES) float32, least to greatest; NaN if nominal or empty
    counts: dict[int, np.ndarray]  # by nominal column, int64: the rows of each category
    reference: np.ndarray  # (N_SETS, SET_SIZE, n_features) float32: sets of made-up rows, each like the table

    @property
    def reference_rows(self) -> np.ndarray:
        return self.reference.reshape(-1, self.reference.shape[-1])

    def varies(self) -> np.ndarray:
        """For each feature, whether the training rows differ in it. No learner reads one in which they do not."""
        differ = self.quantiles[:, -1] > self.quantiles[:, 0]
        for column, counts in self.counts.items():
            differ[column] = np.count_nonzero(counts) > 1
        return differ | ((self.n_missing > 0) & (self.n_missing < self.n_rows))

    def typical(self) -> np.ndarray:
        """A row of each column's median or commonest category."""
        row = self.quantiles[:, N_QUANTILES // 2].copy()
        for column, counts in self.counts.items():
            row[column] = counts.argmax() if counts.any() else np.nan
        return row


@dataclass(frozen=True)
class TrainingRows:
    """A profile that is not yet made. Most fits never need one, and it can take longer than a tree."""

    data: Dataset
    rows: np.ndarray

    def profile(self) -> Profile:
        n_features, labels = len(self.data.features), self.data.labels[self.rows]
        n_missing, counts = np.empty(n_features, np.int64), {}
        quantiles = np.full((n_features, N_QUANTILES), np.nan, np.float32)
        reference = np.empty((N_SETS, SET_SIZE, n_features), np.float32)
        strata = _strata(labels)
        for column, feature in enumerate(self.data.features):
            cells = self.data.values[self.rows, column]
            known = cells[~np.isnan(cells)]
            n_missing[column] = len(cells) - len(known)
            if feature.kind == "nominal":
                counts[column] = np.bincount(known[known >= 0].astype(np.int64), minlength=len(feature.categories))
            elif len(known):
                quantiles[column] = np.sort(known)[np.linspace(0, len(known) - 1, N_QUANTILES).round().astype(int)]
            drawn = [_spread(cells[rows], size, derive_seed("reference", column, size)) for rows, size in strata]
            reference[:, :, column] = np.hstack(drawn)
        return Profile(len(labels), n_missing, quantiles, counts, reference)


def _strata(labels: np.ndarray) -> list[tuple[np.ndarray, int]]:
    """Masks of rows, and how many of a set's rows stand for each. Parting the classes keeps risk factors together."""
    positive = labels == 1
    n_positive = round(SET_SIZE * float(positive.mean()))
    if min(positive.sum(), (~positive).sum()) < _LEAST_CLASS or n_positive in (0, SET_SIZE):
        return [(np.ones(len(labels), bool), SET_SIZE)]
    return [(positive, n_positive), (~positive, SET_SIZE - n_positive)]


def _spread(cells: np.ndarray, size: int, seed: int) -> np.ndarray:
    """(N_SETS, size): evenly spaced quantiles of the cells, gaps among them, in another order for each set."""
    quantiles = np.sort(cells)[((np.arange(size) + 0.5) * len(cells) / size).astype(int)]
    return quantiles[permutation(N_SETS * size, seed).reshape(N_SETS, size).argsort(axis=1)]
