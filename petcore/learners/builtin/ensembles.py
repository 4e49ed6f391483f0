"""The learners that average many trees."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from petcore.learners.builtin.single_trees import c45_rule, weighted_ranks
from petcore.learners.builtin.tree_predictors import Trees
from petcore.learners.training import Training, derive_seed
from petcore.trees.estimates import smoothed
from petcore.trees.growing import TreeBatch, grow
from petcore.trees.randomness import draw_bags
from petcore.trees.splitting import RANDOM, Rule

_ROWS_PER_CALL = 2**19  # over all the trees of a batch: few calls for small data, modest arrays for large


def grow_batches(
    training: Training,
    rule: Rule,
    n_trees: int,
    seed: int,
    bags: Callable[[range], np.ndarray],
    shortlists: np.ndarray | None = None,
) -> list[TreeBatch]:
    """`shortlists` has a line of columns for each tree. Without it, they all use all.

    A tree depends only on the seed and on its number, so those of a smaller ensemble on these rows are used again.
    """
    ranks, rows, execution = weighted_ranks(training), training.rows, training.execution
    most = max(1, _ROWS_PER_CALL // len(rows)) if shortlists is None else 1

    def grow_batch(trees: range) -> TreeBatch:
        columns = training.columns if shortlists is None else shortlists[trees.start]
        return grow(ranks, rows, columns, bags(trees), rule, seed, trees.start, execution.cancel)

    def grow_run(trees: range) -> list[TreeBatch]:
        return execution.map_ranges(lambda part: grow_batch(trees[part.start : part.stop]), len(trees), most)

    sizes: set[int] = training.shared((rule, seed), set)  # of the ensembles so far
    sizes.add(n_trees)
    runs = (range(*ends) for ends in pairwise([0, *sorted(size for size in sizes if size <= n_trees)]))
    return [batch for run in runs for batch in training.shared((rule, seed, run), partial(grow_run, run))]


def mean_of(batches: list[TreeBatch], laplace: bool) -> Trees:
    return Trees(batches, [smoothed(batch.nodes, laplace) for batch in batches])


def fit_bagged(training: Training, laplace: bool, trees: int, **growth: Any) -> Trees:
    seed, rule = derive_seed(training.seed, "bagged"), c45_rule(training, **growth)
    batches = grow_batches(training, rule, trees, seed, lambda batch: draw_bags(len(training.rows), seed, batch))
    return mean_of(batches, laplace)


def fit_random_trees(training: Training, half_depth: bool, trees: int, min_cases: int, depth: int | None) -> Trees:
    n_features, seed = len(training.columns), derive_seed(training.seed, "random")
    rule = Rule(RANDOM, min_cases, depth or (max(1, n_features // 2) if half_depth else n_features), 1)
    batches = grow_batches(
        training, rule, trees, seed, lambda batch: np.ones((len(batch), len(training.rows)), np.uint8)
    )
    return mean_of(batches, laplace=False)
