"""Copying what our two scikit-learn pipelines have learned into predictors of plain data.

Each pipeline encodes the columns, the nominal ones first, and then fits a classifier.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.pipeline import Pipeline

from petcore.learners.builtin.binary_trees import BINARY_NODE, N_SLOTS, BinaryTrees
from petcore.learners.training import Training

_GAP_SLOT = N_SLOTS - 1


@dataclass
class _Encoding:
    """Which of the data set's columns and categories the classifier's columns stand for."""

    pipeline: Pipeline
    training: Training

    def __post_init__(self) -> None:
        columns = self.training.columns
        is_nominal = self.training.data.n_categories[columns] > 0
        self.nominal, self.numeric = columns[is_nominal].tolist(), columns[~is_nominal].tolist()
        self.encoder, self.numbers = (self.pipeline[0].named_transformers_[part] for part in ("nominal", "numeric"))

    @cached_property
    def seen(self) -> list[np.ndarray]:
        """For each nominal column, its codes in the training rows; -1 is a gap."""
        return [np.nan_to_num(codes, nan=-1).astype(int) for codes in self.encoder.categories_] if self.nominal else []

    @cached_property
    def widths(self) -> list[int]:
        """How many one-hot columns each nominal one has."""
        shared = self.encoder.infrequent_categories_ if self.nominal else []
        return [
            len(seen) - (0 if rare is None else len(rare) - 1) for seen, rare in zip(self.seen, shared, strict=True)
        ]

    def slots(self, *, one_hot: bool) -> dict[int, np.ndarray]:
        """As `BinaryTrees.slots`, found by asking the encoder about every category."""
        if not self.nominal:
            return {}
        n_asked = max(map(len, self.seen))
        encoded = self.encoder.transform(np.column_stack([np.resize(c, n_asked) for c in self.encoder.categories_]))
        if one_hot:
            found = [dummies.argmax(axis=1) for dummies in np.split(encoded, np.cumsum(self.widths)[:-1], axis=1)]
        else:
            found = list(np.nan_to_num(encoded.T, nan=_GAP_SLOT))
        slots = {column: np.zeros(self.training.data.n_categories[column] + 1, np.uint8) for column in self.nominal}
        for column, seen, answers in zip(self.nominal, self.seen, found, strict=True):
            slots[column][seen] = answers[: len(seen)]
        return slots


def copy_forest(pipeline: Pipeline, training: Training, scales: np.ndarray) -> BinaryTrees:
    """`scales` are what the numeric columns were multiplied by."""
    encoding, trees = _Encoding(pipeline, training), []
    columns = np.array([*np.repeat(encoding.nominal, encoding.widths), *encoding.numeric], int)
    dummies = np.array([*(slot for width in encoding.widths for slot in range(width)), *[-1] * len(scales)])
    divisors = np.concatenate([np.ones(sum(encoding.widths)), scales])
    for tree in (estimator.tree_ for estimator in pipeline[-1].estimators_):
        nodes, inner = np.zeros(tree.node_count, BINARY_NODE), tree.children_left >= 0
        tested = tree.feature[inner]
        nodes["feature"] = nodes["subset"] = -1
        nodes["feature"][inner], nodes["subset"][inner] = columns[tested], dummies[tested]
        nodes["left"][inner], nodes["right"][inner] = tree.children_left[inner], tree.children_right[inner]
        nodes["threshold"][inner] = tree.threshold[inner] / divisors[tested]
        nodes["gap_goes_left"][inner] = tree.missing_go_to_left[inner]
        nodes["value"][~inner] = tree.value[~inner, 0, 1]
        trees.append(nodes)
    all_but_one = 1 - np.eye(max(encoding.widths, default=0), N_SLOTS, dtype=np.uint8)
    return BinaryTrees(*_joined(trees), encoding.slots(one_hot=True), all_but_one, None)


def copy_booster(pipeline: Pipeline, training: Training) -> BinaryTrees:
    encoding, booster = _Encoding(pipeline, training), pipeline[-1]
    columns, trees, subsets = np.array([*encoding.nominal, *encoding.numeric]), [], [np.zeros((0, N_SLOTS), np.uint8)]
    n_subsets = 0
    for (tree,) in booster._predictors:  # scikit-learn has no public way to these
        theirs, nodes = tree.nodes, np.zeros(len(tree.nodes), BINARY_NODE)
        inner = theirs["is_leaf"] == 0
        by_subset = inner & (theirs["is_categorical"] == 1)
        nodes["feature"] = np.where(inner, columns[theirs["feature_idx"]], -1)
        nodes["subset"] = np.where(by_subset, n_subsets + np.cumsum(by_subset) - 1, -1)
        nodes["left"], nodes["right"], nodes["threshold"] = theirs["left"], theirs["right"], theirs["num_threshold"]
        nodes["gap_goes_left"], nodes["value"] = theirs["missing_go_to_left"], np.where(inner, 0, theirs["value"])
        words = tree.raw_left_cat_bitsets[theirs["bitset_idx"][by_subset]].astype("<u4")
        subsets.append(np.unpackbits(words.view(np.uint8), axis=1, bitorder="little"))
        subsets[-1][:, _GAP_SLOT] = theirs["missing_go_to_left"][by_subset]
        n_subsets += len(words)
        trees.append(nodes)
    slots = encoding.slots(one_hot=False)
    return BinaryTrees(*_joined(trees), slots, np.concatenate(subsets), booster._baseline_prediction.item())


def _joined(trees: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """All the nodes in one array, and each tree's root."""
    sizes = np.array([len(nodes) for nodes in trees], np.int64)
    nodes, roots = np.concatenate(trees, dtype=BINARY_NODE), np.cumsum(sizes) - sizes
    for side in ("left", "right"):
        nodes[side] = np.where(nodes["feature"] < 0, 0, nodes[side] + np.repeat(roots, sizes))
    return nodes, roots
