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
from petcore.logistic.fit import ROUGH, fit_logistic, weighted_sums
from petcore.logistic.log_odds import quick_sigmoid

# What is expected of the slopes of the forest, the linear model, the booster and the network, and how firmly.
_SLOPES, _SLOPES_WITH_NETWORK, _PRIOR_PRECISION = [0.25, 0.3, 0.5], [0.2, 0.15, 0.4, 0.3], 5.0
_MOST_NETWORK_TERMS = 150  # with more, the network doubles the time and gains nothing
_TREE_ROWS = 120_000  # shared out among 32 to 100 trees: large ones are slow to score with, and more of them add little
_DOUBT = 0.1  # the base rate has the say of this many rows, since no table can justify certainty
BENDS = (-2.0, 0.0, 2.0)  # the log odds around which the link may bend
_LINK_PRECISIONS = (1.0, 5.0, *[10.0] * len(BENDS))


@dataclass(frozen=True)
class Blend(Predictor):
    others: ForestWithLinear
    booster: Booster
    weight: float
    link: list[float] | None = None  # the coefficients of `_link_terms`
    floor: float = 0.0  # the least probability that it can give
    ceiling: float = 1.0

    def predict(self, values: np.ndarray, execution: Execution) -> np.ndarray:
        logits = self.others.logits(values, execution) + self.weight * self.booster.logits(values, execution)
        probabilities = quick_sigmoid(logits if self.link is None else _linked(logits, self.link))
        return self.floor + (self.ceiling - self.floor) * probabilities


def _link_terms(logits: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(logits)), logits, *(np.tanh(logits - bend) for bend in BENDS)])


def _linked(logits: np.ndarray, link: list[float]) -> np.ndarray:
    return weighted_sums(_link_terms(logits), np.array(link, float))


def fit_pet_blend(training: Training) -> Blend:
    doubt, rate = _DOUBT / len(training.rows), training.base_rate
    return replace(_blend(training), floor=doubt * rate, ceiling=1 - doubt * (1 - rate))


def _blend(training: Training) -> Blend:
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
        (*weights, of_booster), link = _weigh(training, logits, _SLOPES)
        return Blend(ForestWithLinear(forest, linear, weights), booster, of_booster, link)

    network, network_logits = fit_network(training, linear.terms, folds)
    slopes, link = _weigh(training, [*logits, network_logits], _SLOPES_WITH_NETWORK)
    intercept, of_forest, of_linear, of_booster, of_network = slopes
    direct = of_linear * linear.weights + of_network * network.weights  # as one model, they share their terms
    both = replace(network, weights=direct, outputs=of_network * network.outputs)
    return Blend(ForestWithLinear(forest, both, [intercept, of_forest, 1.0]), booster, of_booster, link)


def _weigh(
    training: Training, logits: list[np.ndarray], expected: list[float]
) -> tuple[list[float], list[float] | None]:
    """An intercept with the parts' slopes, and the link, from the rows that every part has held out."""
    judged = ~np.isnan(sum(logits))
    held_out, labels, weights = [part[judged] for part in logits], training.labels[judged], training.weights_of(judged)
    slopes = fit_slopes(held_out, labels, expected, _PRIOR_PRECISION, weights)
    return slopes, fit_link(slopes[0] + np.dot(slopes[1:], held_out), labels, weights)


def fit_link(logits: np.ndarray, labels: np.ndarray, weights: np.ndarray | None) -> list[float] | None:
    """Where sharp rules decide the outcome, a sum of log odds is miscalibrated in the shape of an S. This unbends it.

    None if the link would reorder rows.
    """
    terms, straight = _link_terms(logits), np.array([0, 1, *np.zeros(len(BENDS))])
    counted = 1.0 if weights is None else weights
    found = fit_logistic(terms, labels, counted, prior=straight, precision=np.array(_LINK_PRECISIONS), tolerance=ROUGH)
    link = found.coefficients.tolist()
    return link if np.diff(_linked(np.linspace(-10, 10, 201), link)).min() > 0 else None
