"""A tree is one array of nodes, with the root first and every child after its parent."""

from typing import Any

import numpy as np

from petcore.jit import inlined, kernel

TIE = 1e-9  # sums that differ by less are equal, so that rounding noise decides nothing
LEAF = -1
UNLISTED = 63  # branches from this one on have no bit in `listed`
NO_ROOM = -1  # a kernel's result when an array was too short: call it again with longer ones
CANCELLED = -2

# Siblings lie side by side, in order of `branch`. A category that no training row had gets no node, or a
# column with 10,000 values would cost that many at every split; such an empty leaf takes its parent's estimate.
NODE = np.dtype(
    [
        ("feature", np.int32),  # LEAF, or the column tested
        ("threshold", np.float32),  # a value up to this takes branch 0, others branch 1; NaN for a nominal test
        ("listed", np.uint64),  # a bit for each branch that has a child, to find that child without a search
        ("first_child", np.uint32),
        ("n_children", np.uint32),
        ("branch", np.uint32),  # which branch of its parent this is
        ("positive", np.float64),  # training weight of each class
        ("negative", np.float64),
    ],
    align=True,
)


@inlined
def weight_of(node: Any) -> float:
    return node["positive"] + node["negative"]


@inlined
def make_leaf(node: Any, branch: int, positive: float, negative: float) -> None:
    node["feature"] = LEAF
    node["threshold"] = np.nan
    node["listed"] = 0
    node["first_child"] = 0
    node["n_children"] = 0
    node["branch"] = branch
    node["positive"] = positive
    node["negative"] = negative


@inlined
def adopt(nodes: np.ndarray, node: Any, first_child: int, n_children: int) -> None:
    listed = np.uint64(0)
    for child in nodes[first_child : first_child + n_children]:
        listed |= np.uint64(child["branch"] < UNLISTED) << np.uint64(child["branch"] & 63)
    node["listed"], node["first_child"], node["n_children"] = listed, first_child, n_children


@inlined
def child_on(nodes: np.ndarray, node: Any, branch: int) -> int:
    """The index of the node's child on a branch, or -1 for an empty leaf."""
    first = np.int64(node["first_child"])
    left = min(branch + 1, np.int64(node["n_children"]))
    while left > 1:  # type: ignore[operator]
        half = left >> 1  # type: ignore[operator]
        first += half * (nodes[first + half]["branch"] <= branch)
        left -= half  # type: ignore[operator]
    return first if nodes[first]["branch"] == branch else np.int64(-1)  # type: ignore[return-value]


@inlined
def copy_reachable(nodes: np.ndarray, out: np.ndarray) -> int:
    """Copy the tree without the nodes that were cut off, and return its size."""
    out[0] = nodes[0]
    done, size = 0, 1
    while done < size:
        node = out[done]
        done += 1
        if node["feature"] == LEAF:
            make_leaf(node, node["branch"], node["positive"], node["negative"])
            continue
        for child in range(node["n_children"]):
            out[size + child] = nodes[node["first_child"] + child]
        node["first_child"] = size
        size += node["n_children"]
    return size


@kernel
def count_leaves(nodes: np.ndarray, n_categories: np.ndarray) -> int:
    """Of all the trees in `nodes`, empty leaves included."""
    leaves = 0
    for node in nodes:
        if node["feature"] == LEAF:
            leaves += 1
        else:
            leaves += max(2, n_categories[node["feature"]]) - np.int64(node["n_children"])  # type: ignore[assignment]
    return leaves
