"""PETForest: varied trees and a linear model, weighted by how they do on rows that they did not see."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from petcore.learners.builtin.ensembles import grow_batches, mean_of
from petcore.learners.builtin.linear import Linear, fit_linear
from petcore.learners.builtin.shortlists import shortlist
from petcore.learners.builtin.single_trees import NO_LIMIT
from petcore.learners.builtin.tree_predictors import Trees
from petcore.learners.meta.recalibration import bounded_logit, fit_slopes
from petcore.learners.training import Execution, Predictor, Training, derive_seed
from petcore.logistic.log_odds import quick_sigmoid
from petcore.trees.prediction import add_predictions
from petcore.trees.randomness import draw_bags
from petcore.trees.splitting import FOREST, Rule

# What PETForest expects of its slopes, and how firmly. A mean of trees is timid, so they sum to more than 1.
_SLOPE_ALONE, _SLOPES_BLENDED, _PRIOR_PRECISION = 1.2, [1.1, 0.1], 10.0
_WIDE = 150  # columns; from here on each tree has a shortlist
_MOST_DRAWN = 50_000  # rows in a tree's sample, which bounds the forest's memory


@dataclass(frozen=True)
class ForestWithLinear(Predictor):
    """A sigmoid of two logits: the forest's and, where there is one, the linear model's."""

    forest: Trees
    linear: Linear | None
    weights: list[float]  # the intercept, then a slope for each

    def leaves(self) -> float:
        return self.forest.leaves()

    def logits(self, values: np.ndarray, execution: Execution) -> np.ndarray:
        logits = self.weights[0] + self.weights[1] * bounded_logit(self.forest.predict(values, execution))
        if self.linear:
            logits += self.weights[2] * self.linear.logits(values)
        return logits

    def predict(self, values: np.ndarray, execution: Execution) -> np.ndarray:
        return quick_sigmoid(self.logits(values, execution))


def fit_pet_forest(training: Training, trees: int, min_cases: int, depth: int | None, blend: str) -> ForestWithLinear:
    forest, out_of_bag = grow_forest(training, trees, min_cases, depth)
    judged = ~np.isnan(out_of_bag)
    linear, logits, expected = None, [bounded_logit(out_of_bag[judged])], [_SLOPE_ALONE]
    if blend == "linear" and (fitted := fit_linear(training)):
        linear, held_out = fitted
        logits, expected = [*logits, held_out[judged]], _SLOPES_BLENDED
    return ForestWithLinear(
        forest,
        linear,
        fit_slopes(logits, training.labels[judged], expected, _PRIOR_PRECISION, training.weights_of(judged)),
    )


def grow_forest(training: Training, trees: int, min_cases: int, depth: int | None) -> tuple[Trees, np.ndarray]:
    """The trees, and each training row's mean estimate from those that did not see it (NaN if all did)."""
    return training.shared(("forest", trees, min_cases, depth), lambda: _grow_forest(training, trees, min_cases, depth))


def _grow_forest(training: Training, trees: int, min_cases: int, depth: int | None) -> tuple[Trees, np.ndarray]:
    units, values = training.units(), training.data.values[training.rows]
    values.flags.writeable = False
    batches, estimates, totals, votes = [], [], np.zeros(len(units)), np.zeros(len(units))
    halves = zip(
        ("keen", "varied"), (trees - trees // 2, trees // 2), _breadths(len(units), len(training.columns)), strict=True
    )
    for name, n_trees, (n_listed, n_tried) in list(halves)[:trees]:
        seed, rule = derive_seed(training.seed, name), Rule(FOREST, min_cases, depth or NO_LIMIT, max(2, n_tried))
        bags = partial(draw_whole_groups, units, seed)
        lists = shortlist(training, bags(range(n_trees)), n_listed) if n_listed < len(training.columns) else None
        half = mean_of(grow_batches(training, rule, n_trees, seed, bags, lists), laplace=False)
        first = 0
        for batch, frequencies in zip(half.batches, half.estimates, strict=True):
            drawn = bags(range(first, first + len(batch.roots)))
            add_predictions(batch, frequencies, values, totals, training.execution.cancel, drawn)
            votes += (drawn == 0).sum(axis=0)
            first += len(batch.roots)
        batches += half.batches
        estimates += half.estimates
    return Trees(batches, estimates), totals / np.where(votes, votes, np.nan)


def _breadths(n_rows: int, n_columns: int) -> list[tuple[int, int]]:
    """For the greedy trees and the varied: how many columns a tree may use, and how many of those a node tries."""
    root = n_columns**0.5
    if n_columns < _WIDE:
        return [(n_columns, n_columns // 3), (n_columns, int(root / 1.5))]
    greedy, varied = max(8, n_rows // 16), max(32, n_rows // 4)  # more rows can tell more columns from chance
    return [(greedy, min(greedy // 2, int(root))), (varied, min(12, int(root / 1.5)))]


def draw_whole_groups(units: np.ndarray, seed: int, trees: range) -> np.ndarray:
    """Bootstrap samples of groups, since a row's twins in the bag would flatter its out-of-bag estimate."""
    return draw_bags(units.max() + 1, seed, trees, min(1.0, _MOST_DRAWN / len(units))).take(units, axis=1)
