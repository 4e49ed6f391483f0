"""Growing trees, a batch to a call, depth first."""

from typing import Any, NamedTuple

import numpy as np

from petcore.jit import by_reference, inlined, kernel
from petcore.trees.gain import SplitScores, new_split_scores
from petcore.trees.nodes import CANCELLED, LEAF, NO_ROOM, NODE, TIE, adopt, make_leaf
from petcore.trees.partition import gather, partition, push_order
from petcore.trees.presorted import Presorted, gather_entries, load_entries, new_presorted, part_entries
from petcore.trees.random_tests import choose_at_random
from petcore.trees.randomness import start_stream
from petcore.trees.ranking import Ranks
from petcore.trees.splitting import C45, FOREST, RANDOM, Rule, choose_by_gain, many_valued_from
from petcore.trees.workspace import Workspace, load_cases, new_workspace, run_with_room

PAUSED = -3
# Where a growth stands, so that it can go on after a pause.
_STATE = np.dtype([("height", np.int64), ("size", np.int64), ("pause_from", np.int64), ("many_valued", np.float64)])


class TreeBatch(NamedTuple):
    """Trees that lie one after another in one array."""

    nodes: np.ndarray  # NODE
    roots: np.ndarray  # (n_trees,) int64
    n_categories: np.ndarray  # (n_features,) int32; 0 for a numeric feature


class Growth:
    """Trees under way, with all the arrays that they grow in."""

    def __init__(
        self, ranks: Ranks, features: np.ndarray, rule: Rule, n_trees: int, n_rows: int, room: int, cancel: np.ndarray
    ) -> None:
        self.ranks, self.features, self.rule, self.room = ranks, features, rule, room
        self.work = new_workspace(ranks, n_rows, room, cancel)
        self.lists = new_presorted(ranks, features if rule.kind == C45 else features[:0], n_rows, room)
        self.board = new_split_scores(ranks, len(features) - len(self.lists.features))
        self.nodes, self.roots = np.empty(room * n_trees * (3 * n_rows + 8), NODE), np.empty(n_trees, np.int64)
        self.state = np.zeros(1, _STATE)

    def run(self, rows: np.ndarray, bags: np.ndarray, seed: int = 0, first_tree: int = 0) -> int:
        """The number of nodes, NO_ROOM, CANCELLED or PAUSED.

        If `pause_from` is set, it pauses before each child that has so many cases and is not the largest. That
        child lies just above the stack's height, and is passed over unless the height is raised.
        """
        arrays = (self.work, self.board, self.lists, self.ranks, self.state, self.nodes, self.roots)
        return _grow(*arrays, self.rule, rows, self.features, bags, seed, first_tree)


def grow(
    ranks: Ranks,
    rows: np.ndarray,
    features: np.ndarray,
    bags: np.ndarray,
    rule: Rule,
    seed: int,
    first_tree: int,
    cancel: np.ndarray,
) -> TreeBatch:
    """Grow a tree on `features` for each line of `bags` (n_trees, n_rows; uint8), which counts each of `rows` in it.

    `rows` and `features` are distinct uint32 positions, ascending.
    """

    def attempt(room: int) -> tuple[int, Growth]:
        growth = Growth(ranks, features, rule, len(bags), len(rows), room, cancel)
        return growth.run(rows, bags, seed, first_tree), growth

    size, growth = run_with_room(attempt)
    growth.nodes.resize(size, refcheck=False)
    return TreeBatch(growth.nodes, growth.roots, ranks.n_categories)


@inlined
def _may_split(rule: Rule, visit: Any) -> bool:
    least = 2 if rule.kind == RANDOM else 2 * rule.min_cases
    return (
        (min(visit["positive"], visit["negative"]) > TIE)
        & (visit["positive"] + visit["negative"] >= max(least, rule.min_cases) - TIE)
        & (visit["depth"] < rule.max_depth)
    )


@inlined
def _list_counted(features: np.ndarray, listed: np.ndarray, counted: np.ndarray) -> None:
    n_listed = 0
    for place, feature in enumerate(features):
        if n_listed < len(listed) and listed[n_listed] == feature:
            n_listed += 1
        else:
            counted[place - n_listed] = feature


@kernel
def _grow(
    work: Workspace,
    board: SplitScores,
    lists: Presorted,
    ranks: Ranks,
    states: np.ndarray,
    nodes: np.ndarray,
    roots: np.ndarray,
    rule: Rule,
    rows: np.ndarray,
    features: np.ndarray,
    bags: np.ndarray,
    seed: int,
    first_tree: int,
) -> int:
    work, board, lists, ranks = by_reference(work), by_reference(board), by_reference(lists), by_reference(ranks)
    state, has_lists = states[0], len(lists.features) > 0
    height, size = state["height"], state["size"]
    for tree, bag in enumerate(bags):
        if not state["size"]:
            if size == len(nodes):
                return NO_ROOM
            start_stream(board.generator, seed, 2 * (first_tree + tree))
            _list_counted(features, lists.features, board.order)
            load_cases(work, ranks, rows, bag)
            root = work.stack[0]
            root["node"] = roots[tree] = size
            make_leaf(nodes[size], root["branch"], root["positive"], root["negative"])
            height, size = np.int64(_may_split(rule, root)), size + 1
            if rule.kind == C45:
                load_entries(lists, ranks, work.cases[: root["end"]], board.order)
                state["many_valued"] = many_valued_from(ranks, features, root["positive"] + root["negative"])
        random_cuts = rule.kind == FOREST and (first_tree + tree) % 2 == 1

        while height:
            height -= 1
            visit, span = work.stack[height], lists.spans[height * has_lists]
            if not gather(work, visit) or (has_lists and not gather_entries(lists.entries, span)):
                return NO_ROOM
            if 0 < state["pause_from"] <= visit["end"] - visit["start"] and not visit["largest"]:
                state["height"], state["size"], visit["largest"] = height, size, True
                return PAUSED
            if rule.kind == RANDOM:
                feature, cut, threshold = choose_at_random(work.cases, board.order, board.generator, ranks, visit)
            else:
                feature, cut, threshold = choose_by_gain(
                    work, board, lists, ranks, rule, visit, span, features, state["many_valued"], random_cuts
                )
            if work.cancel[0]:
                return CANCELLED
            if feature == LEAF:
                continue
            n_branches, largest = partition(work, ranks, feature, cut, visit)
            if size + n_branches > len(nodes) or height + n_branches > len(work.stack):
                return NO_ROOM
            node, floor = nodes[visit["node"]], height
            node["feature"], node["threshold"] = feature, threshold
            for turn in range(n_branches):
                index = push_order(turn, largest)
                branch = work.branches[index]
                branch["node"] = size + index
                make_leaf(nodes[size + index], branch["branch"], branch["positive"], branch["negative"])
                work.stack[height] = branch
                height += _may_split(rule, branch)
            adopt(nodes, node, size, n_branches)
            size += n_branches
            if has_lists and height > floor:
                codes, missing = ranks.codes[feature], ranks.n_levels[feature]
                if not part_entries(lists, work, codes, missing, n_branches, largest, floor, height):
                    return NO_ROOM
    return size
