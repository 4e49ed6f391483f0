"""Following rows to their leaves.

One row's steps each wait for the last, and the processor guesses half of them wrong. So a few hundred walkers
step in turns, with no branch in the loop. A row that lacks a tested value, or has an unseen category
there, becomes one walker for each child.
"""

from typing import NamedTuple

import numpy as np

from petcore.errors import Cancelled
from petcore.jit import count_bits, inlined, kernel
from petcore.trees.growing import TreeBatch
from petcore.trees.nodes import LEAF, UNLISTED, child_on, weight_of

EVERY_ROW = np.zeros((0, 0), np.uint8)
_WALKER = np.dtype([("node", np.uint32), ("row", np.uint32), ("share", np.float64)], align=True)
_ROWS_AT_ONCE = 256


class _Walk(NamedTuple):
    values: np.ndarray  # (n_rows, n_features) float32
    branches: np.ndarray  # the same shape, uint8: a category's code, 0 for a number, UNLISTED if missing or unseen
    walkers: np.ndarray  # _WALKER; a queue, so that a row sums its leaves in one order whatever rows are beside it
    moving: np.ndarray  # (_ABREAST,) uint32; places in `walkers`
    sums: np.ndarray  # (n_rows,)


def add_predictions(
    batch: TreeBatch,
    estimates: np.ndarray,
    values: np.ndarray,
    totals: np.ndarray,
    cancel: np.ndarray,
    bags: np.ndarray = EVERY_ROW,
) -> None:
    """Add each tree's estimate for each row of `values` to `totals`, but for the rows in its line of `bags`."""
    walkers = np.empty(len(batch.nodes) + 8 * _ROWS_AT_ONCE, _WALKER)  # a row needs one for each node at most
    walk = _Walk(
        values, np.empty(values.shape, np.uint8), walkers, np.empty(_ROWS_AT_ONCE, np.uint32), np.empty(len(values))
    )
    _add(batch.nodes, batch.roots, batch.n_categories, estimates, walk, bags, totals, cancel)
    if cancel[0]:
        raise Cancelled


@inlined
def _find_branches(walk: _Walk, n_categories: np.ndarray) -> None:
    for row in range(len(walk.values)):
        for feature in range(len(n_categories)):
            value = walk.values[row, feature]
            code = min(value, np.float32(UNLISTED)) if n_categories[feature] else np.float32(0)
            walk.branches[row, feature] = np.int32(code if (value == value) & (code >= 0) else np.float32(UNLISTED))


@inlined
def _advance(nodes: np.ndarray, walk: _Walk, start: int, end: int) -> None:
    """Move these walkers down until their branches are not listed: at a leaf, a missing value or a rare category."""
    moving, n_moving = walk.moving, np.uint64(end - start)
    for index in range(n_moving):
        moving[index] = start + np.int64(index)
    while n_moving:
        n_left = np.uint64(0)
        for index in range(n_moving):
            place = moving[index]
            walker = walk.walkers[place]
            here = np.uint64(walker["node"])
            node = nodes[here]
            cell = walker["row"], np.uint32(max(np.int32(0), node["feature"]))
            branch = np.uint64(walk.branches[cell]) | np.uint64(walk.values[cell] > node["threshold"])
            later = node["listed"] >> branch
            goes_on = later & np.uint64(1)
            child = node["first_child"] + count_bits(node["listed"]) - count_bits(later)  # type: ignore[call-arg]
            walker["node"] = here + goes_on * (child - here)
            moving[n_left] = place
            n_left += goes_on
        n_moving = n_left


@inlined
def _enqueue(walk: _Walk, place: int, node: int, row: int, share: float) -> None:
    walker = walk.walkers[np.uint64(place)]
    walker["node"], walker["row"], walker["share"] = node, row, share


@inlined
def _walk_to_leaves(nodes: np.ndarray, estimates: np.ndarray, walk: _Walk, tail: int) -> bool:
    """Work off the queue, adding to `sums`. False if it grew too long."""
    head = 0
    while head < tail:
        end = min(tail, head + _ROWS_AT_ONCE)
        _advance(nodes, walk, head, end)
        for walker in walk.walkers[head:end]:
            row, share, node = walker["row"], walker["share"], nodes[walker["node"]]
            cell = row, np.uint32(max(np.int32(0), node["feature"]))
            if (node["feature"] != LEAF) & (walk.branches[cell] == UNLISTED):
                value, first = walk.values[cell], np.int64(node["first_child"])
                known = value >= 0  # a number gets here only if it is missing
                if tail + (1 if known else node["n_children"]) > len(walk.walkers):
                    return False
                if not known:
                    scale = share / weight_of(node)
                    for child in range(first, first + node["n_children"]):
                        _enqueue(walk, tail, child, row, scale * weight_of(nodes[np.uint64(child)]))
                        tail += 1
                    continue
                child = child_on(nodes, node, np.int64(value))
                if child >= 0:
                    _enqueue(walk, tail, child, row, share)
                    tail += 1
                    continue
            walk.sums[row] += share * estimates[walker["node"]]
        head = end
    return True


@kernel
def _add(
    nodes: np.ndarray,
    roots: np.ndarray,
    n_categories: np.ndarray,
    estimates: np.ndarray,
    walk: _Walk,
    bags: np.ndarray,
    totals: np.ndarray,
    cancel: np.ndarray,
) -> None:
    _find_branches(walk, n_categories)
    n_together = _ROWS_AT_ONCE
    for tree, root in enumerate(roots):
        start = 0
        while start < len(totals) and not cancel[0]:
            end, n_walkers = min(len(totals), start + n_together), 0
            for row in range(start, end):
                walk.sums[row] = 0
                _enqueue(walk, n_walkers, root, row, 1.0)
                n_walkers += len(bags) == 0 or bags[tree, row] == 0
            if _walk_to_leaves(nodes, estimates, walk, n_walkers):
                for row in range(np.uint64(start), np.uint64(end)):
                    totals[row] += min(walk.sums[row], 1.0)
                start = end
            else:
                n_together //= 2
