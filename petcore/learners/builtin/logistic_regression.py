"""A fitted logistic regression as plain data: what each value of each column adds to the log odds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from petcore.learners.training import Execution, Predictor
from petcore.logistic.log_odds import sigmoid


class NumberTerm(NamedTuple):
    """A number adds slope · (value − median), and a gap adds `gap`. An error is NaN where there is none."""

    median: float
    slope: float
    slope_error: float
    gap: float
    gap_error: float


class CategoryTerm(NamedTuple):
    """Each array has a place for each category, and a last one for a gap."""

    logits: np.ndarray  # against the reference; NaN for what no training row had
    errors: np.ndarray  # their standard errors
    reference: int  # the commonest


@dataclass(frozen=True)
class LogOdds(Predictor):
    """It knows only the categories of its training rows, so `meta/unseen.py` must stand before it."""

    intercept: float
    numbers: dict[int, NumberTerm]  # by column
    categories: dict[int, CategoryTerm]

    def predict(self, values: np.ndarray, execution: Execution) -> np.ndarray:
        logits = np.full(len(values), self.intercept)
        for column, number in self.numbers.items():
            cells = values[:, column].astype(np.float64)
            logits += np.where(np.isnan(cells), number.gap, number.slope * (cells - number.median))
        for column, category in self.categories.items():
            logits += np.nan_to_num(category.logits)[np.nan_to_num(values[:, column], nan=-1).astype(int)]
        return sigmoid(logits)
