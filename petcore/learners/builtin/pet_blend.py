"""PETBlend: the forest, the booster and the linear model, weighted by how they do on rows that they did not see."""

from dataclasses import dataclass, replace

import numpy as np

from petcore.learners.builtin.booster import Booster, boost
from petcore.learners.builtin.linear import fit_linear
from petcore.learners.builtin.pet_forest import ForestWithLinear, fit_pet_forest, grow_forest
from petcore.learners.meta.recalibration import bounded_logit, fit_slopes
from petcore.learners.training import Execution, Predictor, Training
from petcore.logistic.log_odds import quick_sigmoid

# What is expected of the slopes of the forest, the linear model and the booster, and how firmly.
_SLOPES, _PULL = [0.25, 0.3, 0.5], 15.0


@dataclass(frozen=True)
class Blend(Predictor):
    others: ForestWithLinear
    booster: Booster
    weight: float

    def predict(self, values: np.ndarray, execution: Execution) -> np.ndarray:
        return quick_sigmoid(
            self.others.logits(values, execution) + self.weight * self.booster.logits(values, execution)
        )


def fit_pet_blend(training: Training) -> Blend:
    fitted = fit_linear(training)
    booster, held_out = boost(training, trees=2000)
    if fitted is None or not len(training.columns):  # nothing to weigh the parts by, so two have an equal say
        alone = fit_pet_forest(training, trees=100, min_cases=1, depth=None, blend="none")
        return Blend(replace(alone, weights=[weight / 2 for weight in alone.weights]), booster, 0.5)
    forest, out_of_bag = grow_forest(training, trees=100, min_cases=1, depth=None)
    logits = np.array([bounded_logit(out_of_bag), fitted[1], held_out])
    judged = ~np.isnan(logits).any(axis=0)
    *weights, weight = fit_slopes(list(logits[:, judged]), training.labels[judged], _SLOPES, _PULL)
    return Blend(ForestWithLinear(forest, fitted[0], weights), booster, weight)
