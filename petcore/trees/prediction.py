"""Following rows to their leaves.

One row's steps each wait for the last, and the processor guesses half of them wrong. So a few hundred walkers
step in turns, with no branch in the loop. A row that lacks a tested value, or has an unseen category
there, becomes one walker for each child.
"""

from typing import Any, NamedTuple

import numpy as np

from petcore.errors import Cancelled
from petcore.jit import by_reference, count_bits, either, inlined, kernel
from petcore.trees.growing import TreeBatch
from petcore.trees.nodes import UNLISTED, child_on, weight_of

EVERY_ROW = np.zeros((0, 0), np.uint8)
# `cells` is where its row begins in `_Walk.cells`.
_WALKER = np.dtype([("node", np.uint32), ("cells", np.uint32), ("share", np.float64)], align=True)
# `branch` is a category's code, 0 for a number, and UNLISTED if the value is missing or unseen.
_CELL = np.dtype([("value", np.float32), ("branch", np.uint32)], align=True)
_ROWS_AT_ONCE = 256
_CELLS_AT_ONCE = 2**18


class _Walk(NamedTuple):
    cells: np.ndarray  # _CELL; for a block of rows, each row's place in the block (which a leaf reads), then its cells
    walkers: np.ndarray  # _WALKER; a queue, so that a row sums its leaves in one order whatever rows are beside it
    moving: np.ndarray  # (_ROWS_AT_ONCE,) uint32; places in `walkers`
    sums: np.ndarray  # for each row of the block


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
    n_block = min(len(values), _CELLS_AT_ONCE // (values.shape[1] + 1) + 16)
    cells = np.empty(n_block * (values.shape[1] + 1), _CELL)
    walk = _Walk(cells, walkers, np.empty(_ROWS_AT_ONCE, np.uint32), np.empty(n_block))
    _add(batch.nodes, batch.roots, batch.n_categories, estimates, values, walk, bags, totals, cancel)
    if cancel[0]:
        raise Cancelled


@inlined
def _load_cells(values: np.ndarray, n_categories: np.ndarray, cells: np.ndarray) -> None:
    for row in range(len(values)):
        line = cells[row * (len(n_categories) + 1) :]
        line[0]["value"], line[0]["branch"] = row, 0
        for feature in range(len(n_categories)):
            value, cell = values[row, feature], line[feature + 1]
            code = min(value, np.float32(UNLISTED)) if n_categories[feature] else np.float32(0)
            cell["value"] = value
            cell["branch"] = np.int32(code if (value == value) & (code >= 0) else np.float32(UNLISTED))


@inlined
def _cell_at(cells: np.ndarray, first: np.uint32, node: Any) -> Any:
    return cells[np.uint64(np.int64(first) + node["feature"] + 1)]


@inlined
def _step(nodes: np.ndarray, cells: np.ndarray, first: np.uint32, here: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The row's next node and 1; or `here` and 0, if its branch is not listed."""
    node = nodes[here]
    cell, one = _cell_at(cells, first, node), np.uint64(1)
    branch = np.uint64(cell["branch"]) | np.uint64(cell["value"] > node["threshold"])
    goes_on = (node["listed"] >> branch) & one
    child = node["first_child"] + count_bits(node["listed"] & ((one << branch) - one))  # type: ignore[call-arg]
    return either(goes_on != 0, child, here), goes_on


@inlined
def _advance(nodes: np.ndarray, cells: np.ndarray, walkers: np.ndarray, moving: np.ndarray) -> None:
    """Move the walkers down until their branches are not listed: at a leaf, a missing value or a rare category."""
    n_moving = np.uint64(len(walkers))
    for index in range(n_moving):
        moving[index] = index
    while n_moving:
        n_left = np.uint64(0)
        for index in range(n_moving):
            place = moving[index]
            walker = walkers[place]
            here, _ = _step(nodes, cells, walker["cells"], np.uint64(walker["node"]))  # two halve the bookkeeping
            walker["node"], goes_on = _step(nodes, cells, walker["cells"], here)
            moving[n_left] = place
            n_left += goes_on
        n_moving = n_left


@inlined
def _enqueue(walkers: np.ndarray, place: int, node: int, cells: int, share: float) -> None:
    walker = walkers[np.uint64(place)]
    walker["node"], walker["cells"], walker["share"] = node, cells, share


@inlined
def _walk_to_leaves(nodes: np.ndarray, estimates: np.ndarray, walk: _Walk, tail: int) -> bool:
    """Work off the queue, adding to `sums`. False if it grew too long."""
    walkers, head = walk.walkers, 0
    while head < tail:
        end = min(tail, head + _ROWS_AT_ONCE)
        _advance(nodes, walk.cells, walkers[head:end], walk.moving)
        for place in range(np.uint64(head), np.uint64(end)):
            walker = walkers[place]
            cells, share, node = np.int64(walker["cells"]), walker["share"], nodes[walker["node"]]
            cell = _cell_at(walk.cells, walker["cells"], node)
            if cell["branch"] == UNLISTED:
                first = np.int64(node["first_child"])
                known = cell["value"] >= 0  # a number gets here only if it is missing
                if tail + (1 if known else node["n_children"]) > len(walkers):
                    return False
                if not known:
                    scale = share / weight_of(node)
                    for child in range(first, first + node["n_children"]):
                        _enqueue(walkers, tail, child, cells, scale * weight_of(nodes[np.uint64(child)]))
                        tail += 1
                    continue
                child = child_on(nodes, node, np.int64(cell["value"]))
                if child >= 0:
                    _enqueue(walkers, tail, child, cells, share)
                    tail += 1
                    continue
            walk.sums[np.uint32(walk.cells[walker["cells"]]["value"])] += share * estimates[walker["node"]]
        head = end
    return True


@kernel
def _add(
    nodes: np.ndarray,
    roots: np.ndarray,
    n_categories: np.ndarray,
    estimates: np.ndarray,
    values: np.ndarray,
    walk: _Walk,
    bags: np.ndarray,
    totals: np.ndarray,
    cancel: np.ndarray,
) -> None:
    walk, n_together = by_reference(walk), _ROWS_AT_ONCE
    for first in range(0, len(values), max(1, len(walk.sums))):
        block = totals[first : first + len(walk.sums)]
        _load_cells(values[first : first + len(block)], n_categories, walk.cells)
        for tree, root in enumerate(roots):
            start = 0
            while start < len(block):
                if cancel[0]:
                    return
                end, n_walkers = min(len(block), start + n_together), 0
                for row in range(start, end):
                    walk.sums[np.uint64(row)] = 0
                    _enqueue(walk.walkers, n_walkers, root, row * (len(n_categories) + 1), np.float64(1))
                    n_walkers += len(bags) == 0 or bags[tree, first + row] == 0
                if _walk_to_leaves(nodes, estimates, walk, n_walkers):
                    for row in range(np.uint64(start), np.uint64(end)):
                        block[row] += min(walk.sums[row], 1.0)
                    start = end
                else:
                    n_together //= 2
