"""A predictor whose intercept and slope have been fitted again, for a new setting."""

from dataclasses import dataclass

import numpy as np

from petcore.learners.training import Execution, Predictor
from petcore.logistic.log_odds import logit, sigmoid


@dataclass(frozen=True)
class Updated(Predictor):
    """logit p becomes intercept + slope · logit p."""

    plain: Predictor
    intercept: float
    slope: float
    bound: float  # p is first held this far from 0 and 1

    def predict(self, values: np.ndarray, execution: Execution) -> np.ndarray:
        return self.mapping(self.plain.predict(values, execution))

    def mapping(self, probabilities: np.ndarray) -> np.ndarray:
        p = probabilities.clip(self.bound, 1 - self.bound)
        return sigmoid(self.intercept + self.slope * logit(p))
