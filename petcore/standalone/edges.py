"""Each of our layouts of trees as a table of edges. An edge's `input` is 1 more than the place of what it tests."""

from typing import Any

import numpy as np

from petcore.boosting.binning import Numbers
from petcore.learners.builtin.binary_trees import BinaryTrees
from petcore.learners.builtin.booster import Booster
from petcore.learners.builtin.tree_predictors import AllLeaves, Trees
from petcore.standalone.form import EDGE, FAR
from petcore.trees.nodes import LEAF

GAP_BELOW_ALL = -FAR / 2  # stands for a gap that a booster takes as the lowest value
_START = -1


def of_trees(trees: Trees) -> np.ndarray:
    """Their inputs are the features, with a new category as a gap."""
    parts, offset = [], 0
    for batch, estimates in zip(trees.batches, trees.estimates, strict=True):
        nodes, is_leaf = batch.nodes, batch.nodes["feature"] == LEAF
        leaks = trees.leaks if isinstance(trees, AllLeaves) else np.zeros(len(nodes))
        by_share = isinstance(trees, AllLeaves) and trees.by_share
        places, values = np.where(is_leaf, _START, offset + np.arange(len(nodes))), estimates * is_leaf
        parts.append(_edges(_START, places[batch.roots], value=values[batch.roots]))

        sizes = nodes["n_children"].astype(np.int64)
        above = np.repeat(np.arange(len(nodes)), sizes)
        below = np.arange(len(above)) + np.repeat(nodes["first_child"] + sizes - np.cumsum(sizes), sizes)
        weights = nodes["positive"] + nodes["negative"]
        share, leak, branch = weights[below] / weights[above], leaks[above], nodes["branch"][below].astype(float)
        cut, column = _clear_cut(nodes["threshold"][above]), nodes["feature"][above]
        is_nominal, failed = np.isnan(cut), leak * share if by_share else leak
        low = np.where(is_nominal, branch - 0.5, np.where(branch, cut, -FAR))
        high = np.where(is_nominal, branch + 0.5, np.where(branch, FAR, cut))
        factors = (failed + (1 - leak), failed, failed + (1 - leak) * share)
        parts.append(_edges(offset + above, places[below], column + 1, low, high, *factors, values[below]))

        # Each run of categories that have no child is one leaf, with its parent's estimate.
        is_first, is_last = np.diff(above, prepend=-1) > 0, np.diff(above, append=len(nodes)) > 0
        before = (np.where(is_first, -0.5, np.roll(high, 1)), low)
        after = (high, np.where(is_last, batch.n_categories[column] - 0.5, high))
        for start, end in (before, after):
            leaked = leak * (end - start) * is_nominal * (not by_share)
            factors = (leaked + (1 - leak), leaked, leaked)
            empty = _edges(offset + above, _START, column + 1, start, end, *factors, estimates[above])
            parts.append(empty[is_nominal & (end > start)])
        offset += len(nodes)
    return _numbered(parts)


def of_booster(booster: Booster) -> np.ndarray:
    """Its inputs are its coders' codes, or the numbers themselves; what it never saw is a gap."""
    rows: list[tuple[Any, ...]] = []
    for tree in np.split(booster.tree_leaves, booster.ends[:-1]):
        # Going backwards, a leaf and its parent give way to the node that parted them.
        ends = [(_START, float(value)) for value in tree["value"]]
        for place in range(len(tree) - 1, 0, -1):
            _, share, column, parent, first, last = tree[place].tolist()
            low, high, node = first - 0.5, last + 0.5, len(rows)
            if isinstance(coder := booster.coders[column], Numbers):
                cuts = np.concatenate([[-FAR, GAP_BELOW_ALL * 0.9], coder.edges, [FAR]])
                low, high = cuts[np.minimum([first, last + 1], len(cuts) - 1)]
            for (child, value), factors in ((ends[place], (1, 0, share)), (ends[parent], (0, 1, 1 - share))):
                rows.append((node, child, column + 1, low, high, *factors, value))
            ends[parent] = (node, 0.0)
        rows.append((_START, ends[0][0], 0, -FAR, FAR, 1, 1, 1, ends[0][1]))
    edges = np.array(rows, EDGE)
    for end in ("low", "high"):
        edges[end] = _clear_cut(edges[end])
    edges["node"], edges["child"] = (np.where(edges[at] < 0, _START, len(rows) - edges[at]) for at in ("node", "child"))
    return _numbered([edges])


def of_binary_trees(trees: BinaryTrees) -> np.ndarray:
    """Their inputs are the features."""
    nodes, is_leaf = trees.nodes, trees.nodes["feature"] < 0
    places, values = np.where(is_leaf, _START, np.arange(len(nodes))), nodes["value"] * is_leaf
    parts = [_edges(_START, places[trees.roots], value=values[trees.roots])]

    def add(above: Any, is_left: Any, low: Any, high: Any, takes_gaps: Any) -> None:
        below, column = np.where(is_left, nodes["left"][above], nodes["right"][above]), nodes["feature"][above]
        parts.append(_edges(above, places[below], column + 1, low, high, 1, 0, takes_gaps, values[below]))

    numeric = np.flatnonzero(~is_leaf & (nodes["subset"] < 0))
    cut, gap_goes_left = _clear_cut(nodes["threshold"][numeric]), nodes["gap_goes_left"][numeric] != 0
    add(numeric, True, -FAR, cut, gap_goes_left)
    add(numeric, False, cut, FAR, ~gap_goes_left)
    for column, slots in trees.slots.items():
        # One edge for each run of categories that go the same way. A gap comes last, as if it were a category.
        tests = np.flatnonzero(nodes["feature"] == column)
        goes_left = (trees.subsets[nodes["subset"][tests]][:, slots] != 0).astype(np.int8)
        test, first = np.nonzero(np.diff(goes_left, prepend=2))
        last = np.nonzero(np.diff(goes_left, append=2))[1]
        add(tests[test], goes_left[test, first], first - 0.5, last + 0.5, last == len(slots) - 1)
    return _numbered(parts)


def _edges(
    node: Any,
    child: Any,
    tested: Any = 0,
    low: Any = -FAR,
    high: Any = FAR,
    passed: Any = 1,
    failed: Any = 1,
    unknown: Any = 1,
    value: Any = 0,
) -> np.ndarray:
    fields = np.broadcast_arrays(node, child, tested, low, high, passed, failed, unknown, value)
    return np.rec.fromarrays(fields, dtype=EDGE).view(np.ndarray).view(EDGE)


def _numbered(parts: list[np.ndarray]) -> np.ndarray:
    """In order, and with nodes that count up from 0, which is the start."""
    edges = np.concatenate(parts)
    edges = edges[np.argsort(edges["node"], kind="stable")]
    nodes = np.unique(edges["node"])
    edges["node"], edges["child"] = np.searchsorted(nodes, edges["node"]), np.searchsorted(nodes, edges["child"])
    return edges


def _clear_cut(cuts: np.ndarray) -> np.ndarray:
    """Cuts that part float32 values as these do, but lie midway between two, so their last digits do not matter."""
    with np.errstate(over="ignore", invalid="ignore"):
        nearest = cuts.astype(np.float32)
        below = np.where(nearest > cuts, np.nextafter(nearest, np.float32(-np.inf)), nearest)
        middle = (below.astype(float) + np.nextafter(below, np.float32(np.inf))) / 2
    return np.where(np.isfinite(middle), middle, cuts.astype(float).clip(-FAR, FAR))
