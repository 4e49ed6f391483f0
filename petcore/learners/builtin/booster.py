"""PETBoost: five boosters, each trained on four folds. They stop together when the fifth folds gain no more."""

import math
from dataclasses import dataclass

import numpy as np

from petcore.boosting.binning import Categories, Numbers, bin_rows
from petcore.boosting.grower import Rule, add_trees, new_workspace
from petcore.boosting.leaves import LEAF, sum_trees
from petcore.errors import Cancelled
from petcore.learners.logistic import expit
from petcore.learners.meta.out_of_fold import FOLDS, deal_folds
from petcore.learners.training import Execution, Predictor, Training, derive_seed
from petcore.trees.randomness import permutation

_STEP = 10  # trees between two looks at the held-out rows


@dataclass(frozen=True)
class Booster(Predictor):
    coders: list[Numbers | Categories]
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
        return expit(self.logits(values, execution))


def fit_pet_boost(training: Training, trees: int) -> Booster:
    return boost(training, trees)[0]


def boost(training: Training, trees: int) -> tuple[Booster, np.ndarray]:
    """The booster, and each training row's held-out logit."""
    return training.shared(("booster", trees), lambda: _boost(training, trees))


def _boost(training: Training, trees: int) -> tuple[Booster, np.ndarray]:
    folds, labels, data = deal_folds(training), training.labels, training.data
    base = (labels.sum() + 0.5) / (len(labels) - labels.sum() + 0.5)
    held_out = np.full(len(labels), math.log(base))
    if folds is None or not len(training.columns):
        return Booster([], np.empty(0, LEAF), np.empty(0, np.int64), math.log(base)), held_out
    coders, binned = bin_rows(data.values[training.rows], training.columns, data.n_categories, labels, folds)
    rule, seed = Rule(), derive_seed(training.seed, "booster")
    keys = (2 * permutation(len(labels), seed) + 1).astype(np.uint32) * np.uint32(2654435761)
    odds, work = np.full((FOLDS, len(labels)), base), new_workspace(binned, rule)
    leaves, sizes, n_kept, best = [np.empty(0, LEAF)], [np.empty(0, np.int64)], 1, math.inf
    for first in range(0, trees, _STEP):
        if training.execution.cancel[0]:
            raise Cancelled
        grown = np.zeros((FOLDS, min(_STEP, trees - first), rule.leaves), LEAF)
        counts = np.empty(grown.shape[:2], np.int64)
        for fold in range(FOLDS):
            own = keys * (folds != fold)
            add_trees(work, binned, rule, labels, own, odds[fold], seed + fold, first, grown[fold], counts[fold])
        leaves.append(grown[np.arange(rule.leaves) < counts[..., None]])
        sizes.append(counts.ravel())
        logits = np.log(odds[folds, np.arange(len(labels))])
        loss = np.mean(np.logaddexp(0, logits) - labels * logits)
        if loss < best * 0.9998:
            best, n_kept, held_out = loss, len(leaves), logits
        elif len(leaves) - n_kept >= 3 + n_kept // 8:
            break
    kept = np.concatenate(leaves[:n_kept], dtype=LEAF)
    kept["value"] /= FOLDS
    return Booster(coders, kept, np.cumsum(np.concatenate(sizes[:n_kept])), math.log(base)), held_out
