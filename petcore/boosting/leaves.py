"""A boosted tree is a list of leaves. Each but the first takes some rows from an earlier one.

So all rows take each test at once, which the processor does 32 bytes at a time, and no row follows a pointer.
"""

import numpy as np

from petcore.errors import Cancelled
from petcore.jit import inlined, kernel

MISSING, UNKNOWN = 0, 255  # the codes of a gap, and of what no training row had
MOST_LEAVES = 255
_BLOCK = 1024

LEAF = np.dtype(
    [
        ("value", np.float32),  # what it adds to a row's logit
        ("share", np.float32),  # of the parent's training rows, those that it took
        ("column", np.uint32),
        ("parent", np.uint8),  # its place in the tree
        ("low", np.uint8),  # it takes the rows with codes from `low` to `high`
        ("high", np.uint8),
    ],
    align=True,
)


@inlined
def find_leaves(tree: np.ndarray, codes: np.ndarray, reached: np.ndarray) -> None:
    """`codes` is (n_columns, n_rows)."""
    for row in range(len(reached)):
        reached[row] = 0
    for place in range(1, len(tree)):
        leaf, here = tree[place], np.uint8(place)
        cells, parent, low, high = codes[leaf["column"]], leaf["parent"], leaf["low"], leaf["high"]
        for row in range(len(reached)):
            moves = (reached[row] == parent) & (cells[row] >= low) & (cells[row] <= high)
            reached[row] = max(reached[row], np.uint8(here * moves))


@kernel
def _add_known(leaves: np.ndarray, ends: np.ndarray, codes: np.ndarray, reached: np.ndarray, sums: np.ndarray) -> None:
    start = 0
    for end in ends:
        tree, start = leaves[start:end], end
        find_leaves(tree, codes, reached)
        for row in range(len(sums)):
            sums[row] += tree[reached[row]]["value"]


@kernel
def _add_spread(leaves: np.ndarray, ends: np.ndarray, codes: np.ndarray, weights: np.ndarray, sums: np.ndarray) -> None:
    """A row goes both ways at a test of an UNKNOWN code, as the training rows did."""
    start = 0
    for end in ends:
        tree, start = leaves[start:end], end
        for row in range(len(sums)):
            weights[0, row] = 1
        for place in range(1, len(tree)):
            leaf = tree[place]
            cells, share, low, high = codes[leaf["column"]], leaf["share"], leaf["low"], leaf["high"]
            staying, moving = weights[leaf["parent"]], weights[place]
            for row in range(len(sums)):
                inside = np.float32((cells[row] >= low) & (cells[row] <= high))
                moving[row] = staying[row] * (share if cells[row] == UNKNOWN else inside)
                staying[row] -= moving[row]
        for place in range(len(tree)):
            value, reaching = tree[place]["value"], weights[place]
            for row in range(len(sums)):
                sums[row] += value * reaching[row]


def sum_trees(leaves: np.ndarray, ends: np.ndarray, codes: np.ndarray, cancel: np.ndarray) -> np.ndarray:
    """For each row of `codes` (n_columns, n_rows), the sum of its leaves' values. `ends` says where each tree ends."""
    sums, has_unknown = np.empty(codes.shape[1]), (codes == UNKNOWN).any(axis=0)
    for spread in (False, True):
        rows = np.flatnonzero(has_unknown == spread)
        for start in range(0, len(rows), _BLOCK):
            if cancel[0]:
                raise Cancelled
            block = rows[start : start + _BLOCK]
            cells, totals = codes.take(block, axis=1), np.zeros(len(block))
            if spread:
                _add_spread(leaves, ends, cells, np.empty((MOST_LEAVES + 1, len(block)), np.float32), totals)
            else:
                _add_known(leaves, ends, cells, np.empty(len(block), np.uint8), totals)
            sums[block] = totals
    return sums
