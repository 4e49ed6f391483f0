"""PETBoost: quick boosters on folds find the useful columns and how long to go on; a slower one learns from all."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from petcore.boosting.binning import Coder, bin_rows
from petcore.boosting.grower import Binned, Grower
from petcore.boosting.leaves import LEAF, sum_trees
from petcore.boosting.splitting import Rule
from petcore.learners.meta.out_of_fold import FOLDS, deal_folds
from petcore.learners.training import Execution, Predictor, Training, derive_seed
from petcore.logistic.log_odds import quick_sigmoid
from petcore.trees.randomness import permutation

_STEP = 10  # trees between two looks at the held-out rows
_ENOUGH_HELD_OUT = 3200  # rows; a large table needs no more folds than hold these
_LEAST_GAIN = 0.0002  # of the held-out loss, for more trees to be worth their time
_MOST_SHUFFLED_COLUMNS, _MOST_SHUFFLED_ROWS = 150, 20_000  # each column costs a prediction of the rows
_TREES_WITHOUT_PILOTS = 30  # stands for the pilots' number of trees where rows or groups are too few for folds
_SLOWER = 2  # the final booster's rate is the pilots' divided by this
_LONGER = 1.2  # with more rows than the pilots, it can go further


@dataclass(frozen=True)
class Booster(Predictor):
    coders: list[Coder]
    tree_leaves: np.ndarray  # LEAF; of all the trees, one after another
    ends: np.ndarray  # (n_trees,) int64
    intercept: float

    def leaves(self) -> float:
        return len(self.tree_leaves) / len(self.ends) if len(self.ends) else 1.0

    def logits(self, values: np.ndarray, execution: Execution) -> np.ndarray:
        def add_up(rows: range) -> np.ndarray:
            part, codes = values[rows.start : rows.stop], np.empty((len(self.coders), len(rows)), np.uint8)
            for place, coder in enumerate(self.coders):
                codes[place] = coder.codes(part)
            return sum_trees(self.tree_leaves, self.ends, codes, execution.cancel)

        return self.intercept + np.concatenate(execution.map_ranges(add_up, len(values), 2**16))

    def predict(self, values: np.ndarray, execution: Execution) -> np.ndarray:
        return quick_sigmoid(self.logits(values, execution))


class _Pilot(NamedTuple):
    """A quick booster that leaves out one fold, to find how many trees and which columns the final one needs."""

    rows: np.ndarray  # those that it left out
    leaves: np.ndarray
    ends: np.ndarray


def fit_pet_boost(training: Training, trees: int) -> Booster:
    return boost(training, trees)[0]


def boost(training: Training, trees: int) -> tuple[Booster, np.ndarray]:
    """The booster of at most that many trees, and each training row's held-out logit (NaN if it was never held out)."""
    return training.shared(("booster", trees), lambda: _boost(training, trees))


def _boost(training: Training, trees: int) -> tuple[Booster, np.ndarray]:
    labels, data, cancel = training.labels, training.data, training.execution.cancel
    negative, positive = np.bincount(labels, training.weights, 2)
    odds = (positive + 0.5) / (negative + 0.5)
    n_trees, held_out = _TREES_WITHOUT_PILOTS, np.full(len(labels), np.nan)
    if not len(training.columns) or labels.min() == labels.max():
        return Booster([], np.empty(0, LEAF), np.empty(0, np.int64), math.log(odds)), held_out
    folds = deal_folds(training)
    parts = np.arange(len(labels)) % FOLDS if folds is None else folds
    coders, binned = bin_rows(
        data.values[training.rows], training.columns, data.n_categories, labels, parts, cancel, training.weights
    )
    rule, ratio = choose_rule(*binned.by_row.shape), _SLOWER * _LONGER
    if folds is not None:
        pilots, held_out = _fit_pilots(training, binned, folds, odds, rule, math.ceil(trees / ratio))
        n_trees = len(pilots[0].ends)
        if len(coders) <= _MOST_SHUFFLED_COLUMNS:
            useful = _useful_columns(training, binned, pilots, math.log(odds))
            coders, binned = [coders[place] for place in useful], binned.take(useful)
            rule = choose_rule(*binned.by_row.shape)
    rule, seed = rule._replace(rate=rule.rate / _SLOWER), derive_seed(training.seed, "booster")
    grower = Grower(binned, labels, np.ones(len(labels), bool), odds, rule, seed, cancel, training.weights)
    leaves, sizes = grower.grow(min(trees, round(n_trees * ratio)))
    return Booster(coders, leaves, np.cumsum(sizes), math.log(odds)), held_out


def choose_rule(n_rows: int, n_columns: int) -> Rule:
    """How the pilots grow their trees. With more rows the trees may be larger."""
    leaves, depth, rate = (8, 4, 0.1) if n_rows < 1500 else (16, 6, 0.15) if n_rows < 20_000 else (48, 10, 0.15)
    return Rule(leaves, depth, rate, n_tried=math.ceil(min(0.8 * n_columns, 16 + 0.4 * n_columns)))


def _fit_pilots(
    training: Training, binned: Binned, folds: np.ndarray, odds: float, rule: Rule, most: int
) -> tuple[list[_Pilot], np.ndarray]:
    """Boosters that each leave out a fold, with the number of trees that does best there, and their logits there."""
    labels, execution = training.labels, training.execution
    rarer = min(labels.sum(), len(labels) - labels.sum())
    n_pilots = min(FOLDS, math.ceil(FOLDS * _ENOUGH_HELD_OUT / min(len(labels), 20 * rarer)))
    growers = [
        Grower(
            binned,
            labels,
            folds != fold,
            odds,
            rule,
            derive_seed(training.seed, "scout", fold),
            execution.cancel,
            training.weights,
        )
        for fold in range(n_pilots)
    ]
    own = [np.flatnonzero(folds == fold) for fold in range(n_pilots)]
    rows, held_out = np.concatenate(own), np.full(len(labels), np.nan)
    best, n_best, n_trees, step = math.inf, 0, 0, min(_STEP, most)
    grown: list[list[tuple[np.ndarray, np.ndarray]]] = [[] for _ in growers]

    def grow(some: range) -> None:
        for fold in some:
            grown[fold].append(growers[fold].grow(step))

    while n_trees < most and n_trees - n_best < 3 * _STEP + n_best // 8:
        execution.map_ranges(grow, n_pilots)
        n_trees += step
        said = np.concatenate([grower.odds[its] for grower, its in zip(growers, own, strict=True)])
        loss = float(np.average(np.log1p(np.where(labels[rows], 1 / said, said)), weights=training.weights_of(rows)))
        if loss < best * (1 - _LEAST_GAIN):
            best, n_best, held_out[rows] = loss, n_trees, np.log(said)
    kept = [map(np.concatenate, zip(*steps[: n_best // step], strict=True)) for steps in grown]
    return [_Pilot(its, leaves, np.cumsum(sizes)) for its, (leaves, sizes) in zip(own, kept, strict=True)], held_out


def _useful_columns(training: Training, binned: Binned, pilots: list[_Pilot], intercept: float) -> np.ndarray:
    """All but those whose shuffling makes the pilots do better, which have taught them only noise."""
    rises, seed = np.zeros(len(binned.highest)), derive_seed(training.seed, "shuffle")
    for rows, leaves, ends in pilots:
        rows = rows[permutation(len(rows), seed)[:_MOST_SHUFFLED_ROWS]]
        codes, against = binned.by_column.take(rows, axis=1), 1 - 2 * training.labels[rows]
        sums = [sum_trees(leaves, ends, codes, training.execution.cancel)]
        for cells in codes:
            cells[:] = np.roll(cells, 1)
            sums.append(sum_trees(leaves, ends, codes, training.execution.cancel))
            cells[:] = np.roll(cells, -1)
        losses = np.logaddexp(0, against * (intercept + np.array(sums)))
        rises += np.average(losses[1:] - losses[0], axis=1, weights=training.weights_of(rows))
    return np.flatnonzero(rises >= min(0, rises.max()))
