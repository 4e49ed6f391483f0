"""Several classes from any learner: a model of each class against the rest, with probabilities that sum to 1."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from petcore.learners.training import Execution, Predictor, Training

FLOOR = 1e-12  # is added to every probability, so that a row which no model claims is shared out equally
_FEWEST_ROWS = 2  # on either side, for a class to be learned


@dataclass(frozen=True)
class EachClass(Predictor):
    """As a `Predictor` it gives the probability of one class, which can be explained like a yes/no model's."""

    parts: tuple[Predictor, ...]  # in the order of `Schema.classes`
    positive: int  # the place of that one class

    def predict_all(self, values: np.ndarray, execution: Execution) -> tuple[np.ndarray, float]:
        """As `predict_with_share`, with a column for each class."""
        columns, shares = zip(*(part.predict_with_share(values, execution) for part in self.parts), strict=True)
        return normalised(columns), _mean(shares)

    def predict(self, values: np.ndarray, execution: Execution) -> np.ndarray:
        return normalised([part.predict(values, execution) for part in self.parts])[:, self.positive]

    def leaves(self) -> float:
        return _mean([part.leaves() for part in self.parts])

    def wrapped(self, wrap: Callable[[Predictor], Predictor]) -> "EachClass":
        return replace(self, parts=tuple(map(wrap, self.parts)))


def _mean(numbers: Sequence[float]) -> float:
    known = [number for number in numbers if not np.isnan(number)]
    return float(np.mean(known)) if known else np.nan


def normalised(columns: Sequence[np.ndarray]) -> np.ndarray:
    """The classes go along a new last axis.

    >>> normalised([np.array([0.3, 0]), np.array([0.1, 0])]).round(9).tolist()
    [[0.75, 0.25], [0.5, 0.5]]
    """
    probabilities = np.stack(columns, axis=-1) + FLOOR
    return probabilities / probabilities.sum(axis=-1, keepdims=True)


def unlearned(training: Training) -> Predictor | None:
    """For a class with too few rows to learn from: its share, with half a row added so that it stays possible."""
    from petcore.learners.builtin.binary_trees import single_leaf  # not before it is needed, since it loads numba

    n_positive, n_rows = np.count_nonzero(training.labels), len(training.rows)
    if min(n_positive, n_rows - n_positive) >= _FEWEST_ROWS:
        return None
    return single_leaf((training.base_rate * n_rows + 0.5) / (n_rows + 1))
