"""Making a category that no training row had act as an average one, for a predictor that cannot do so itself.

Such a row is scored once with each of a few stand-in categories, which mirror the training rows, and gets the mean.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from petcore.learners.training import Execution, Predictor, Training
from petcore.trees.randomness import permutation

STAND_INS = 20


def is_among(cells: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Whether each nominal cell is one of `codes` (ascending). A gap is, if they end in NaN."""
    nearest = codes[np.minimum(np.searchsorted(codes, cells), len(codes) - 1)]
    return (nearest == cells) | (np.isnan(nearest) & np.isnan(cells))


class Categories(NamedTuple):
    """Of one nominal column, in the training rows."""

    seen: np.ndarray  # ascending codes; NaN is last, if there was a gap
    stand_ins: np.ndarray  # (STAND_INS,)


@dataclass(frozen=True)
class AveragingUnseen(Predictor):
    plain: Predictor
    columns: dict[int, Categories]

    def leaves(self) -> float:
        return self.plain.leaves()

    def predict(self, values: np.ndarray, execution: Execution) -> np.ndarray:
        unseen = np.zeros(values.shape, bool)
        for column, categories in self.columns.items():
            unseen[:, column] = ~is_among(values[:, column], categories.seen)
        affected, probabilities = unseen.any(axis=1), np.zeros(len(values))
        probabilities[~affected] = self.plain.predict(values[~affected], execution)
        filled, unseen = values[affected], unseen[affected]
        n_turns = STAND_INS if affected.any() else 0
        for turn in range(n_turns):
            for column, categories in self.columns.items():
                filled[unseen[:, column], column] = categories.stand_ins[turn]
            probabilities[affected] += self.plain.predict(filled, execution)
        probabilities[affected] /= STAND_INS
        return probabilities


def averaging_unseen(plain: Predictor, training: Training, *, knows_gaps: bool = False) -> Predictor:
    """With `knows_gaps`, a gap is left to `plain` even in a column that had none in training."""
    columns = {}
    for place, column in enumerate(column for column in training.columns if training.data.n_categories[column]):
        cells = training.data.values[training.rows, column]
        seen, category, counts = np.unique(cells, return_inverse=True, return_counts=True)
        # Evenly spaced rows, lined up by their category's share of positives, span the low risks and the high.
        order = np.argsort(np.bincount(category, training.labels) / counts, kind="stable")
        picks = np.searchsorted(np.cumsum(counts[order]), (np.arange(STAND_INS) + 0.5) * len(cells) / STAND_INS)
        # Each column takes its turns in another order, or the riskiest categories would always meet.
        stand_ins = seen[order[picks]][permutation(STAND_INS, place)]
        columns[int(column)] = Categories(np.union1d(seen, np.float32("nan")) if knows_gaps else seen, stand_ins)
    return AveragingUnseen(plain, columns) if columns else plain
