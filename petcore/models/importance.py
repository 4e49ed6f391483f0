"""Which features matter: the rise in MSE on held-out rows when a feature is shuffled among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from petcore.data.dataset import Dataset
from petcore.data.schema import Schema
from petcore.data.weights import weights_of
from petcore.errors import PetError
from petcore.learners.training import Predictor, derive_seed
from petcore.models.batches import predict_outcome
from petcore.trees.randomness import permutation

if TYPE_CHECKING:
    import pandas as pd

_MOST_SHUFFLES = 10


@dataclass(frozen=True)
class Importance:
    rise: np.ndarray  # (n_features,)
    margin: np.ndarray  # half the width of each 95% interval; NaN if all the rows are one group
    mse: float  # with nothing shuffled
    rows: str  # what it was measured on, as a phrase

    def frame(self, schema: Schema) -> "pd.DataFrame":
        """feature, importance, low and high; the most important first."""
        import pandas as pd

        names = [feature.name for feature in schema.features]
        low, high = self.rise - self.margin, self.rise + self.margin
        table = pd.DataFrame({"feature": names, "importance": self.rise, "low": low, "high": high})
        return table.sort_values("importance", ascending=False, kind="stable", ignore_index=True)


def pooled(parts: Sequence[Importance], sizes: Sequence[int], rows: str) -> Importance:
    """Over test sets that share no row, each weighted by its size."""
    weights = np.array(sizes) / sum(sizes)
    margin = np.sqrt(weights**2 @ np.array([part.margin for part in parts]) ** 2)
    rise, mse = weights @ np.array([part.rise for part in parts]), weights @ np.array([part.mse for part in parts])
    return Importance(rise, margin, float(mse), rows)


def measure_importance(predictor: Predictor, data: Dataset, n_shuffled: int = 10_000) -> Importance:
    """A small table is shuffled several times, for up to `n_shuffled` rows in all.

    The interval is for other rows like these, under this model. Rows of one group count as one draw.
    """
    from scipy.special import stdtrit

    n_rows, n_features = data.values.shape
    if n_rows < 2:
        raise PetError("Shuffling a feature takes at least two rows with outcomes.")
    weights = np.ones(n_rows) if (given := weights_of(data)) is None or not given.any() else given / given.mean()
    losses = _losses(predictor, data.values, data)
    donors = np.array([_donors(n_rows, turn) for turn in range(np.clip(n_shuffled // n_rows, 1, _MOST_SHUFFLES))])
    units = np.arange(n_rows) if data.groups is None else np.unique(data.groups, return_inverse=True)[1]
    n_units = units.max() + 1
    # A censored row has no outcome to judge by, but its values are shuffled into other rows like any others.
    giving = np.ones(n_rows) if data.weights is None else data.weights / data.weights.mean()
    pairs = weights * giving[donors] / np.mean(weights * giving[donors])
    shuffled = np.tile(data.values, (len(donors), 1, 1))
    rise, variance = np.empty(n_features), np.empty(n_features)
    for column in range(n_features):
        shuffled[..., column] = data.values[donors, column]
        rises = (_losses(predictor, shuffled, data) - losses) * pairs
        shuffled[..., column] = data.values[:, column]
        rise[column] = rises.mean()
        # A row moves the mean twice: when it takes another's value, and when it gives its own.
        influence = rises.mean(axis=0) + np.bincount(donors.ravel(), rises.ravel()) / len(donors)
        influence -= (weights + giving) * rise[column]
        variance[column] = np.sum(np.bincount(units, influence) ** 2) / n_rows**2 * n_units / max(n_units - 1, 1)
    return Importance(
        rise, stdtrit(n_units - 1, 0.975) * np.sqrt(variance), float(np.mean(weights * losses)), data.name
    )


def _losses(predictor: Predictor, values: np.ndarray, data: Dataset) -> np.ndarray:
    """Each row's squared error, which with several classes is summed over them."""
    probabilities = predict_outcome(predictor, values)
    if data.classes is None:
        return (probabilities - data.labels) ** 2
    return np.square(probabilities - np.eye(len(data.schema.classes))[data.classes.astype(int)]).sum(axis=-1)


def _donors(n_rows: int, turn: int) -> np.ndarray:
    """For each row, the other row whose value it takes."""
    order, donors = permutation(n_rows, derive_seed("shuffle", turn)), np.empty(n_rows, np.int64)
    donors[order] = np.roll(order, 1)
    return donors
