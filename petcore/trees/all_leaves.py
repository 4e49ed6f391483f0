"""The confusion factor tree's estimate: a mean over every leaf, weighted by how nearly the row reaches it.

A node lets the share `leak` of a row's weight past its test. The branch that the row takes gets the rest; a row
that lacks the value spreads that rest by training shares. The work goes node by node over a block of rows, in loops
without branches, and a node's leaves are summed beforehand: so the cost is rows × inner nodes.
"""

from typing import Any, NamedTuple

import numpy as np

from petcore.errors import Cancelled
from petcore.jit import by_reference, inlined, kernel
from petcore.trees.nodes import LEAF, weight_of

_BLOCK = 256
_NEGLIGIBLE = 1e-200  # beside a total of at least 1; smaller weights would end as slow subnormal numbers


class _Block(NamedTuple):
    values: np.ndarray  # (n_features, _BLOCK) float32
    codes: np.ndarray  # (n_features, _BLOCK) uint32; of nominal features, with n_categories for missing
    weights: np.ndarray  # (depth + 1, _BLOCK); of the nodes on the path to the present one
    sums: np.ndarray  # (2, _BLOCK): Σ w·estimate and Σ w
    by_branch: np.ndarray  # (most branches + 1, 2): what a node's leaves add to the sums, for each way a row can go


def all_leaves(
    nodes: np.ndarray,
    estimates: np.ndarray,
    leaks: np.ndarray,
    by_share: bool,
    values: np.ndarray,
    n_categories: np.ndarray,
    cancel: np.ndarray,
) -> np.ndarray:
    """(2, n_rows): each row's probability, and the sum of its leaves' weights.

    Every branch gets the whole of its node's leak or, `by_share`, its training share of it.
    """
    walk = np.empty((len(nodes), 3), np.int64)
    walk = walk[: _list_inner_nodes(nodes, np.empty_like(walk), walk)]
    if not len(walk):
        return np.repeat([[estimates[0]], [1.0]], len(values), axis=1)
    shape = (values.shape[1], _BLOCK)
    block = _Block(
        values=np.empty(shape, np.float32),
        codes=np.empty(shape, np.uint32),
        weights=np.ones((walk[:, 2].max() + 1, _BLOCK)),
        sums=np.empty((2, _BLOCK)),
        by_branch=np.empty((max(2, n_categories.max()) + 1, 2)),
    )
    out = np.empty((2, len(values)))
    _sum_leaves(nodes, walk, estimates, leaks, by_share, values, n_categories, block, out, cancel)
    if cancel[0]:
        raise Cancelled
    return out


@kernel
def _list_inner_nodes(nodes: np.ndarray, stack: np.ndarray, walk: np.ndarray) -> int:
    """Fill `walk` with (node, parent, depth) in preorder."""
    stack[0, 0] = stack[0, 1] = stack[0, 2] = 0
    size, height = 0, 1
    while height:
        height -= 1
        index, parent, depth = stack[height, 0], stack[height, 1], stack[height, 2]
        node = nodes[index]
        if node["feature"] != LEAF:
            walk[size, 0], walk[size, 1], walk[size, 2] = index, parent, depth
            size += 1
            for child in range(node["n_children"]):
                stack[height, 0], stack[height, 1], stack[height, 2] = node["first_child"] + child, index, depth + 1
                height += 1
    return size


@inlined
def _pass_weights(block: _Block, n: int, node: Any, parent: Any, depth: int, leak: float, by_share: bool) -> None:
    share = weight_of(node) / weight_of(parent)
    failed = leak * share if by_share else leak
    passed, unknown = failed + (1 - leak), failed + (1 - leak) * share
    threshold, branch = parent["threshold"], np.float32(node["branch"])
    # Passing a test of any kind is lying in (low, high].
    if threshold != threshold:
        low, high = branch - np.float32(1), branch
    else:
        low, high = (np.float32(-np.inf), threshold) if branch == 0 else (threshold, np.float32(np.inf))
    values, above, weights = block.values[parent["feature"]], block.weights[depth - 1], block.weights[depth]
    for row in range(n):
        value = values[row]
        factor = passed if (value > low) & (value <= high) else failed
        weight = above[row] * (factor if value == value else unknown)
        weights[row] = weight if weight > _NEGLIGIBLE else 0.0


@inlined
def _fold_leaves(
    table: np.ndarray, nodes: np.ndarray, estimates: np.ndarray, index: int, leak: float, by_share: bool
) -> bool:
    """Fill `table`, whose last line is for a missing value. False if the node has no leaves."""
    node = nodes[index]
    n_branches = len(table) - 1
    n_leaves = n_branches - np.int64(node["n_children"])
    leaked = 0.0 if by_share else leak * n_leaves
    leaked_sum = leaked * estimates[index]
    spread = spread_sum = 0.0
    for branch in range(n_branches):
        table[branch, 0], table[branch, 1] = estimates[index], 1.0
    for child in range(node["first_child"], node["first_child"] + node["n_children"]):
        branch, is_leaf = nodes[child]["branch"], nodes[child]["feature"] == LEAF
        table[branch, 0], table[branch, 1] = estimates[child] * is_leaf, is_leaf
        if is_leaf:
            share = weight_of(nodes[child]) / weight_of(node)
            weight = leak * share if by_share else leak
            n_leaves += 1
            leaked, leaked_sum = leaked + weight, leaked_sum + weight * estimates[child]
            spread, spread_sum = spread + share, spread_sum + share * estimates[child]
    table[n_branches, 0], table[n_branches, 1] = spread_sum, spread
    for branch in range(n_branches + 1):
        table[branch, 0] = leaked_sum + (1 - leak) * table[branch, 0]
        table[branch, 1] = leaked + (1 - leak) * table[branch, 1]
    return n_leaves > 0  # type: ignore[return-value]


@inlined
def _add_leaves(block: _Block, n: int, node: Any, depth: int) -> None:
    weights, table, threshold = block.weights[depth], block.by_branch, node["threshold"]
    for column in range(2):
        sums = block.sums[column]
        if threshold != threshold:
            codes = block.codes[node["feature"]]
            for row in range(n):
                sums[row] += weights[row] * table[codes[row], column]
        else:
            values = block.values[node["feature"]]
            low, high, unknown = table[0, column], table[1, column], table[2, column]
            for row in range(n):
                known = low if values[row] <= threshold else high
                sums[row] += weights[row] * (known if values[row] == values[row] else unknown)


@kernel
def _sum_leaves(
    nodes: np.ndarray,
    walk: np.ndarray,
    estimates: np.ndarray,
    leaks: np.ndarray,
    by_share: bool,
    values: np.ndarray,
    n_categories: np.ndarray,
    block: _Block,
    out: np.ndarray,
    cancel: np.ndarray,
) -> None:
    block = by_reference(block)
    for start in range(0, len(values), _BLOCK):
        if cancel[0]:
            return
        n = min(_BLOCK, len(values) - start)
        for row in range(n):
            block.sums[0, row] = block.sums[1, row] = 0
            for feature in range(values.shape[1]):
                value = block.values[feature, row] = values[start + row, feature]
                if n_categories[feature]:
                    known = value >= 0  # an unseen category counts as missing
                    block.codes[feature, row] = value if known else n_categories[feature]
                    block.values[feature, row] = value if known else np.nan
        for step in range(len(walk)):
            index, parent, depth = walk[step, 0], walk[step, 1], walk[step, 2]
            node = nodes[index]
            if depth:
                _pass_weights(block, n, node, nodes[parent], depth, leaks[parent], by_share)
            table = block.by_branch[: max(2, n_categories[node["feature"]]) + 1]
            if _fold_leaves(table, nodes, estimates, index, leaks[index], by_share):
                _add_leaves(block, n, node, depth)
        for row in range(n):
            out[0, start + row] = min(1.0, block.sums[0, row] / block.sums[1, row])
            out[1, start + row] = block.sums[1, row]
