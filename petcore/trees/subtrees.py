"""Growing one large C4.5 tree on several threads, with the very nodes that one thread would give.

A subtree depends on nothing but its cases. So a thread that comes to a large child hands it over, if another has
time for it, and goes on with the rest.
"""

from concurrent.futures import Future, ThreadPoolExecutor
from threading import Semaphore
from typing import NamedTuple

import numpy as np

from petcore.trees.growing import PAUSED, Growth, TreeBatch, grow
from petcore.trees.nodes import LEAF, NODE
from petcore.trees.ranking import Ranks
from petcore.trees.splitting import Rule
from petcore.trees.workspace import run_with_room

_LEAST_CELLS = 50_000  # a smaller subtree is grown sooner than it is handed over
_MOST_PARTS = 64  # since a part's arrays by row are as long as the whole's


class _Handover(NamedTuple):
    node: int  # the subtree's root among the nodes of the part that handed it over
    place: int  # where its other nodes belong among them
    part: "Future[_Part]"


class _Part(NamedTuple):
    result: int  # of `Growth.run`
    nodes: np.ndarray
    handovers: list[_Handover]


def grow_one(
    ranks: Ranks, rows: np.ndarray, features: np.ndarray, rule: Rule, threads: int, cancel: np.ndarray
) -> TreeBatch:
    once = np.ones((1, len(rows)), np.uint8)
    least = max(len(rows) // _MOST_PARTS, _LEAST_CELLS // max(1, len(features)), 1)
    if threads == 1 or len(rows) < 4 * least:
        return grow(ranks, rows, features, once, rule, 0, 0, cancel)

    def grow_part(growth: Growth) -> _Part:
        handovers, (state,) = [], growth.state
        state["pause_from"] = least
        while (result := growth.run(rows, once)) == PAUSED:
            if vacancies.acquire(blocking=False):
                node = growth.work.stack[state["height"]]["node"]
                handovers.append(_Handover(int(node), int(state["size"]), pool.submit(grow_part, _split_off(growth))))
            else:
                state["height"] += 1
        vacancies.release()
        return _Part(result, growth.nodes[: max(0, result)].copy(), handovers)

    def attempt(room: int) -> tuple[int, np.ndarray]:
        vacancies.acquire()
        return _joined(pool.submit(grow_part, Growth(ranks, features, rule, 1, len(rows), room, cancel)).result())

    vacancies = Semaphore(threads + 1)  # one part may wait, so that a thread that ends finds work at once
    with ThreadPoolExecutor(threads) as pool:
        return TreeBatch(run_with_room(attempt)[1], np.zeros(1, np.int64), ranks.n_categories)


def _split_off(growth: Growth) -> Growth:
    """A growth of its own for the child at which this one paused."""
    height = growth.state[0]["height"]
    visit = growth.work.stack[height]
    cases = growth.work.cases[visit["start"] : visit["end"]]
    part = Growth(growth.ranks, growth.features, growth.rule, 1, len(cases), growth.room, growth.work.cancel)
    part.work.cases[: len(cases)], part.work.stack[0], part.nodes[0] = cases, visit, growth.nodes[visit["node"]]
    part.work.weights[cases >> 1] = growth.work.weights[cases >> 1]
    part.board.order[:], part.board.scores[:] = growth.board.order, growth.board.scores
    root = part.work.stack[0]
    root["node"] = root["start"] = root["gap_start"] = root["gap_end"] = 0
    root["end"] = root["free"] = len(cases)
    part.lists = part.lists._replace(trained=growth.lists.trained)
    if len(part.lists.features):
        span = growth.lists.spans[height]
        size = span["end"] - span["start"]
        part.lists.entries[:size] = growth.lists.entries[span["start"] : span["end"]]
        part.lists.spans[0] = 0, size, 0, 0, size, True
    part.state[0] = 1, 1, 0, growth.state[0]["many_valued"]
    return part


def _joined(part: _Part) -> tuple[int, np.ndarray]:
    """The result and the nodes of a part and all that it handed over, once they have ended."""
    outcomes = [(part.result, part.nodes), *(_joined(handover.part.result()) for handover in part.handovers)]
    if (failure := min(result for result, _ in outcomes)) < 0:
        return failure, part.nodes
    subtrees = [nodes for _, nodes in outcomes[1:]]
    added = np.cumsum([0, *(len(nodes) - 1 for nodes in subtrees)])
    own = np.arange(len(part.nodes))
    moved = own + added[np.searchsorted([handover.place for handover in part.handovers], own, side="right")]
    joined = np.empty(len(own) + added[-1], NODE)
    part.nodes["first_child"] = moved[part.nodes["first_child"]]
    joined[moved] = part.nodes
    for handover, nodes, before in zip(part.handovers, subtrees, added, strict=False):
        start = int(handover.place + before)
        nodes["first_child"][nodes["feature"] != LEAF] += start - 1
        joined[moved[handover.node]], joined[start : start + len(nodes) - 1] = nodes[0], nodes[1:]
    return len(joined), joined
