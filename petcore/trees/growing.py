"""Growing trees, a batch to a call, depth first."""

from typing import Any, NamedTuple

import numpy as np

from petcore.jit import inlined, kernel
from petcore.trees.gain import SplitScores, new_split_scores
from petcore.trees.nodes import CANCELLED, LEAF, NO_ROOM, NODE, TIE, adopt, make_leaf
from petcore.trees.partition import gather, partition, push_order
from petcore.trees.random_tests import choose_at_random
from petcore.trees.randomness import start_stream
from petcore.trees.ranking import Ranks
from petcore.trees.splitting import C45, FOREST, RANDOM, Rule, choose_by_gain, many_valued_from
from petcore.trees.workspace import Workspace, load_cases, run_with_room


class TreeBatch(NamedTuple):
    """Trees that lie one after another in one array."""

    nodes: np.ndarray  # NODE
    roots: np.ndarray  # (n_trees,) int64
    n_categories: np.ndarray  # (n_features,) int32; 0 for a numeric feature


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

    `rows` and `features` are uint32 positions.
    """
    roots = np.empty(len(bags), np.int64)
    nodes = np.empty(0, NODE)

    def attempt(work: Workspace, room: int) -> int:
        nonlocal nodes
        nodes = np.empty(room * len(bags) * (3 * len(rows) + 8), NODE)
        board = new_split_scores(ranks, len(rows), len(features))
        return _grow(work, board, ranks, rule, rows, features, bags, seed, first_tree, nodes, roots)

    size = run_with_room(attempt, ranks, len(rows), cancel)
    nodes.resize(size, refcheck=False)
    return TreeBatch(nodes, roots, ranks.n_categories)


@inlined
def _may_split(rule: Rule, visit: Any) -> bool:
    least = 2 if rule.kind == RANDOM else 2 * rule.min_cases
    return (
        min(visit["positive"], visit["negative"]) > TIE
        and visit["positive"] + visit["negative"] >= max(least, rule.min_cases) - TIE
        and visit["depth"] < rule.max_depth
    )


@kernel
def _grow(
    work: Workspace,
    board: SplitScores,
    ranks: Ranks,
    rule: Rule,
    rows: np.ndarray,
    features: np.ndarray,
    bags: np.ndarray,
    seed: int,
    first_tree: int,
    nodes: np.ndarray,
    roots: np.ndarray,
) -> int:
    size = 0
    for tree, bag in enumerate(bags):
        if size == len(nodes):
            return NO_ROOM
        start_stream(board.generator, seed, 2 * (first_tree + tree))
        for place, feature in enumerate(features):
            board.order[place] = feature
            board.trained_on[feature, -1] = 0
        load_cases(work, ranks, rows, bag)
        root = work.stack[0]
        root["node"] = roots[tree] = size
        make_leaf(nodes[size], root["branch"], root["positive"], root["negative"])
        size += 1
        weight = root["positive"] + root["negative"]
        many_valued = many_valued_from(ranks, features, weight) if rule.kind == C45 else np.inf
        random_cuts = rule.kind == FOREST and (first_tree + tree) % 2 == 1

        height = np.int64(_may_split(rule, root))
        while height:
            height -= 1
            visit = work.stack[height]
            if not gather(work, visit):
                return NO_ROOM
            if rule.kind == RANDOM:
                feature, cut, threshold = choose_at_random(work, board, ranks, visit)
            else:
                test = choose_by_gain(work, board, ranks, rule, visit, many_valued, random_cuts, rows, bag)
                feature, cut, threshold = test
            if work.cancel[0]:
                return CANCELLED
            if feature == LEAF:
                continue
            n_branches, largest = partition(work, ranks, feature, cut, visit)
            if size + n_branches > len(nodes) or height + n_branches > len(work.stack):
                return NO_ROOM
            node = nodes[visit["node"]]
            node["feature"], node["threshold"] = feature, threshold
            for turn in range(n_branches):
                index = push_order(turn, largest)
                branch = work.branches[index]
                branch["node"] = size + index
                make_leaf(nodes[size + index], branch["branch"], branch["positive"], branch["negative"])
                if _may_split(rule, branch):
                    work.stack[height] = branch
                    height += 1
            adopt(nodes, node, size, n_branches)
            size += n_branches
    return size
