"""Small awkward data sets, and the kernels' trees in the twins' form."""

import numpy as np
import pytest

from petcore.trees.nodes import LEAF
from tests.learners.made_up import dataset
from tests.trees.twins import Node


def awkward(seed, n_rows=None):
    """Numbers with ties, near-ties and mostly zeros; categories that are rare, unseen or many; gaps; label noise."""
    random = np.random.default_rng(seed)
    n = n_rows or random.integers(8, 120)
    kinds = [
        (0, random.normal(size=n)),
        (0, random.integers(-2, 4, n)),
        (0, random.integers(0, 6, n) * 6e-6),
        (0, random.exponential(size=n).round(2) * (random.random(n) < 0.25)),
        (0, np.ones(n)),
        (2, random.integers(0, 2, n)),
        (2, random.random(n) < 0.1),
        (3, random.integers(0, 3, n)),
        (7, random.binomial(5, 0.3, n)),
        (30, random.integers(0, 12, n) * 2),
        (300, random.integers(0, 5, n) * 70),
    ]
    chosen = [kinds[index] for index in random.choice(len(kinds), random.integers(1, 8), replace=False)]
    values = np.column_stack([column for _, column in chosen]).astype(float)
    signal = np.sin(3 * (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-12)).sum(axis=1)
    labels = signal + random.normal(scale=0.5, size=n) > 0
    gaps = random.choice([0, 0.1, 0.4], len(chosen)) * (seed % 3 > 0)
    values[random.random(values.shape) < gaps] = np.nan
    return dataset(values, labels, [count for count, _ in chosen])


def unfold(nodes, index, n_categories):
    node = nodes[index]
    tree = Node(node["positive"], node["negative"])
    if node["feature"] != LEAF:
        tree.feature = int(node["feature"])
        tree.threshold = None if n_categories[tree.feature] else node["threshold"]
        tree.children = [Node(0.0, 0.0) for _ in range(n_categories[tree.feature] or 2)]
        for child in range(node["first_child"], node["first_child"] + node["n_children"]):
            tree.children[nodes[child]["branch"]] = unfold(nodes, child, n_categories)
    return tree


def trees_in(batches, data):
    return [unfold(batch.nodes, root, data.n_categories) for batch in batches for root in batch.roots]


def trees_of(model, data):
    return trees_in(model.predictor.batches, data)


def assert_same_tree(found, expected, tolerance=1e-9):
    tests, weights = [], []
    for tree in (found, expected):
        tests.append([(node.feature, node.threshold, len(node.children)) for node in tree.preorder()])
        weights.append(np.array([(node.positive, node.negative) for node in tree.preorder()]))
    assert tests[0] == tests[1]
    assert weights[0] == pytest.approx(weights[1], rel=0, abs=tolerance)
