"""scikit-learn's fitted trees as plain arrays, so that they can be saved and opened without executing anything."""

from dataclasses import dataclass

import numpy as np

from petcore.errors import Cancelled
from petcore.jit import kernel
from petcore.learners.training import Execution, Predictor
from petcore.logistic.log_odds import sigmoid

N_SLOTS = 256
BINARY_NODE = np.dtype(
    [
        ("feature", np.int32),  # the column tested; -1 at a leaf
        ("subset", np.int32),  # for a nominal test, the line of `subsets` that says which slots go left; else -1
        ("left", np.uint32),  # both children lie after their parent
        ("right", np.uint32),
        ("threshold", np.float64),  # a number up to this goes left
        ("value", np.float64),  # at a leaf
        ("gap_goes_left", np.uint8),
    ],
    align=True,
)


@dataclass(frozen=True)
class BinaryTrees(Predictor):
    """It knows only the categories of its training rows, so `meta/unseen.py` must stand before it."""

    nodes: np.ndarray  # BINARY_NODE
    roots: np.ndarray  # int64
    slots: dict[int, np.ndarray]  # by nominal column, uint8: for each category and then a gap; rare ones share a slot
    subsets: np.ndarray  # (n, N_SLOTS) uint8
    first_logit: float | None  # boosted trees add their leaves to this; a forest has none, and takes their mean

    def predict(self, values: np.ndarray, execution: Execution) -> np.ndarray:
        cells, sums = np.array(values, order="C"), np.full(len(values), self.first_logit or 0.0)
        for column, slots in self.slots.items():
            cells[:, column] = slots[np.nan_to_num(values[:, column], nan=-1).astype(int)]
        _add_leaves(self.nodes, self.roots, self.subsets, cells, sums, execution.cancel)
        if execution.cancel[0]:
            raise Cancelled
        return sums / len(self.roots) if self.first_logit is None else sigmoid(sums)


def single_leaf(probability: float) -> BinaryTrees:
    nodes = np.zeros(1, BINARY_NODE)
    nodes["feature"], nodes["subset"], nodes["value"] = -1, -1, probability
    return BinaryTrees(nodes, np.zeros(1, np.int64), {}, np.zeros((0, N_SLOTS), np.uint8), None)


@kernel
def _add_leaves(
    nodes: np.ndarray, roots: np.ndarray, subsets: np.ndarray, cells: np.ndarray, sums: np.ndarray, cancel: np.ndarray
) -> None:
    for root in roots:
        if cancel[0]:
            return
        for row in range(len(cells)):
            node = nodes[root]
            while node["feature"] >= 0:
                cell = cells[row, node["feature"]]
                if node["subset"] >= 0:
                    goes_left = subsets[node["subset"], np.uint8(cell)] != 0
                else:
                    goes_left = cell <= node["threshold"] if cell == cell else node["gap_goes_left"] != 0
                node = nodes[node["left"] if goes_left else node["right"]]
            sums[row] += node["value"]
