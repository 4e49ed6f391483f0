"""PETBlend: a forest, a booster, a linear model and a network, weighted by how they do on rows they did not see."""

from dataclasses import dataclass, replace

import numpy as np

from petcore.learners.builtin.booster import Booster, boost
from petcore.learners.builtin.linear import fit_linear
from petcore.learners.builtin.network import fit_network
from petcore.learners.builtin.pet_forest import ForestWithLinear, fit_pet_forest, grow_forest
from petcore.learners.meta.out_of_fold import deal_folds
from petcore.learners.meta.recalibration import bounded_logit, fit_slopes
from petcore.learners.training import Execution, Predictor, Training
from petcore.logistic.log_odds import quick_sigmoid

# What is expected of the slopes of the forest, the linear model, the booster and the network, and how firmly.
_SLOPES, _SLOPES_WITH_NETWORK, _PRIOR_PRECISION = [0.25, 0.3, 0.5], [0.2, 0.15, 0.4, 0.3], 5.0
_MOST_NETWORK_TERMS = 150  # with more, the network doubles the time and gains nothing
_TREE_ROWS = 120_000  # shared out among 32 to 100 trees: large ones are slow to score with, and more of them add little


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
    fitted, folds = fit_linear(training), deal_folds(training)
    booster, booster_logits = boost(training, trees=2000)
    trees = min(100, max(32, _TREE_ROWS // len(training.rows)))
    if fitted is None or folds is None or not len(training.columns):  # nothing to weigh by, so two have an equal say
        alone = fit_pet_forest(training, trees, min_cases=1, depth=None, blend="none")
        return Blend(replace(alone, weights=[weight / 2 for weight in alone.weights]), booster, 0.5)
    forest, out_of_bag = grow_forest(training, trees, min_cases=1, depth=None)
    linear, linear_logits = fitted
    logits = [bounded_logit(out_of_bag), linear_logits, booster_logits]
    if len(linear.weights) > _MOST_NETWORK_TERMS:
        *weights, of_booster = _weigh(training, logits, _SLOPES)
        return Blend(ForestWithLinear(forest, linear, weights), booster, of_booster)

    network, network_logits = fit_network(training, linear.terms, folds)
    slopes = _weigh(training, [*logits, network_logits], _SLOPES_WITH_NETWORK)
    intercept, of_forest, of_linear, of_booster, of_network = slopes
    direct = of_linear * linear.weights + of_network * network.weights  # as one model, they share their terms
    both = replace(network, weights=direct, outputs=of_network * network.outputs)
    return Blend(ForestWithLinear(forest, both, [intercept, of_forest, 1.0]), booster, of_booster)


def _weigh(training: Training, logits: list[np.ndarray], expected: list[float]) -> list[float]:
    """An intercept and the parts' slopes, from the rows that every part has held out."""
    judged = ~np.isnan(sum(logits))
    held_out = [part[judged] for part in logits]
    return fit_slopes(held_out, training.labels[judged], expected, _PRIOR_PRECISION, training.weights_of(judged))
