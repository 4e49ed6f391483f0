"""The learners that read one C4.5 tree. A single growth serves them all."""

from typing import Any, Literal

import numpy as np

from petcore.learners.builtin.tree_predictors import AllLeaves, Trees
from petcore.learners.training import Training
from petcore.trees.estimates import shrunk, smoothed
from petcore.trees.growing import TreeBatch
from petcore.trees.pruning import collapse, prune
from petcore.trees.ranking import Ranks, ranks_of
from petcore.trees.small import cut_back
from petcore.trees.splitting import C45, Rule
from petcore.trees.subtrees import grow_one

Shape = Literal["full", "collapsed", "pruned"]
NO_LIMIT = 2**31 - 1


def weighted_ranks(training: Training) -> Ranks:
    ranks = ranks_of(training.data, training.execution.threads)
    if training.weights is None:
        return ranks
    return ranks._replace(weights=np.bincount(training.rows, training.weights, len(training.data)))


def c45_rule(training: Training, min_cases: int, depth: int | None, min_gap: float = 0.0) -> Rule:
    """No cut parts neighbouring values within `min_gap`. Release 8 has 0.00001, as do some stored studies."""
    return Rule(C45, min_cases, depth or NO_LIMIT, len(training.columns), min_gap)


def c45_tree(training: Training, shape: Shape, confidence: float = 0.25, **growth: Any) -> TreeBatch:
    """`growth` holds the settings of `c45_rule`."""
    rows, threads, cancel = training.rows, training.execution.threads, training.execution.cancel
    ranks, rule = weighted_ranks(training), c45_rule(training, **growth)
    full = training.shared(rule, lambda: grow_one(ranks, rows, training.columns, rule, threads, cancel))
    nodes = full.nodes
    if shape != "full":
        nodes = collapsed = training.shared((rule, "collapsed"), lambda: collapse(full.nodes))
    if shape == "pruned":
        nodes = training.shared((rule, confidence), lambda: prune(collapsed, ranks, rows, confidence, cancel))
    return full._replace(nodes=nodes)


def fit_c45(training: Training, shape: Shape, laplace: bool, **settings: Any) -> Trees:
    tree = c45_tree(training, shape, **settings)
    return Trees([tree], [smoothed(tree.nodes, laplace)])


def fit_cft(training: Training, shape: Shape, laplace: bool, confusion: float, **settings: Any) -> AllLeaves:
    tree = c45_tree(training, shape, **settings)
    leaks = np.full(len(tree.nodes), confusion)
    return AllLeaves([tree], [smoothed(tree.nodes, laplace)], leaks, by_share=False)


def fit_shrunk_tree(training: Training, shrinkage: float, leaves: int | None = None, **growth: Any) -> Trees:
    tree = c45_tree(training, "full", **growth)
    tree = cut_back(tree, leaves) if leaves else tree
    return Trees([tree], [shrunk(tree.nodes, shrinkage)])


def fit_calibrated_cft(training: Training, leak: float, **growth: Any) -> AllLeaves:
    tree = c45_tree(training, "full", **growth)
    leaks = leak / (leak + (tree.nodes["positive"] + tree.nodes["negative"]) ** 0.75)
    return AllLeaves([tree], [smoothed(tree.nodes, False)], leaks, by_share=True)
