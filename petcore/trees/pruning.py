"""C4.5's two ways of cutting a tree back: collapsing, and pessimistic pruning with subtree raising."""

import math
from typing import Any, NamedTuple

import numpy as np

from petcore.jit import by_reference, inlined, kernel
from petcore.trees.nodes import CANCELLED, LEAF, NO_ROOM, NODE, TIE, adopt, child_on, copy_reachable, make_leaf
from petcore.trees.partition import gather, hold_weights, partition, push_order, put_weights
from petcore.trees.ranking import Ranks, rank_up_to
from petcore.trees.workspace import Workspace, copy_items, load_cases, new_workspace, run_with_room

# C4.5 interpolates its normal deviate in this table, so 0.25 gives 0.6925 and not the true 0.6745.
_CONFIDENCES = (0, 0.001, 0.005, 0.01, 0.05, 0.1, 0.2, 0.4, 1)
_DEVIATES = (4, 3.09, 2.58, 2.33, 1.65, 1.28, 0.84, 0.25, 0)


class Confidence(NamedTuple):
    """How pessimistic pruning is."""

    level: float
    z: float  # its normal deviate


def confidence_of(confidence: float) -> Confidence:
    return Confidence(float(confidence), float(np.interp(confidence, _CONFIDENCES, _DEVIATES)))


def collapse(nodes: np.ndarray) -> np.ndarray:
    """The tree without the subtrees that make no fewer training errors than a leaf would."""
    out = np.empty_like(nodes)
    return out[: _collapse(nodes.copy(), np.empty(len(nodes)), out)]


@kernel
def _collapse(nodes: np.ndarray, errors: np.ndarray, out: np.ndarray) -> int:
    for index in range(len(nodes) - 1, -1, -1):
        node = nodes[index]
        as_leaf = min(node["positive"], node["negative"])
        errors[index] = as_leaf if node["feature"] == LEAF else _sum_over_children(errors, node)
        if errors[index] >= as_leaf - 0.001 - TIE:
            node["feature"] = LEAF
    return copy_reachable(nodes, out)


def prune(tree: np.ndarray, ranks: Ranks, rows: np.ndarray, confidence: float, cancel: np.ndarray) -> np.ndarray:
    """The pruned form of a collapsed tree that was grown on `rows`."""

    def attempt(room: int) -> tuple[int, np.ndarray]:
        work, nodes = new_workspace(ranks, len(rows), room, cancel), np.empty(room * 4 * len(tree), NODE)
        nodes[: len(tree)] = tree
        once, errors, out = np.ones(len(rows), np.uint8), np.empty(len(nodes)), np.empty_like(nodes)
        return _prune(work, ranks, rows, once, confidence_of(confidence), nodes, len(tree), errors, out), out

    size, out = run_with_room(attempt)
    return out[:size].copy()


@inlined
def _sum_over_children(errors: np.ndarray, node: Any) -> float:
    total = 0.0
    for child in range(node["n_children"]):
        total += errors[node["first_child"] + child]
    return total


@inlined
def _upper_margin(weight: float, errors: float, z: float) -> float:
    middle = errors + 0.5
    if middle >= weight - TIE:
        return 0.67 * (weight - errors)
    spread = math.sqrt(z * z * (middle * (1 - middle / weight) + z * z / 4))
    return weight * (middle + z * z / 2 + spread) / (weight + z * z) - errors


@kernel
def leaf_errors(positive: float, negative: float, confidence: Confidence) -> float:
    """The errors that C4.5 expects of a leaf: those it makes in training, and a margin."""
    weight, errors = positive + negative, min(positive, negative)
    if errors >= 0.9999 - TIE:
        return errors + _upper_margin(weight, errors, confidence.z)
    faultless = weight * (1 - confidence.level ** (1 / weight))
    if errors < 1e-6 - TIE:
        return errors + faultless
    return errors + faultless + errors * (_upper_margin(weight, 1.0, confidence.z) - faultless)


@inlined
def _send_down(work: Workspace, ranks: Ranks, node: Any, visit: Any) -> tuple[int, int]:
    feature, cut = np.int64(node["feature"]), np.int64(0)
    if not ranks.n_categories[feature]:
        cut = rank_up_to(ranks.levels[feature], node["threshold"], cut, ranks.n_levels[feature])
    return partition(work, ranks, feature, cut, visit)


@inlined
def _trial(work: Workspace, ranks: Ranks, nodes: np.ndarray, floor: int, confidence: Confidence, adding: bool) -> float:
    """The expected errors of the subtree and cases in `stack[floor]`; NaN if there is no room.

    With `adding`, the cases join those that the leaves already hold, and the result is the change.
    """
    total, height = 0.0, floor + 1
    while height > floor:
        height -= 1
        visit = work.stack[height]
        positive, negative, node = visit["positive"], visit["negative"], nodes[visit["node"]]
        empty = visit["node"] < 0
        if empty or node["feature"] == LEAF:
            if adding and not empty:
                total -= leaf_errors(node["positive"], node["negative"], confidence)
                positive, negative = positive + node["positive"], negative + node["negative"]
            total += leaf_errors(positive, negative, confidence)
            continue
        if not gather(work, visit):
            return np.nan
        n_branches, largest = _send_down(work, ranks, node, visit)
        if height + n_branches > len(work.stack):
            return np.nan
        for turn in range(n_branches):
            branch = work.branches[push_order(turn, largest)]
            branch["node"] = child_on(nodes, node, branch["branch"])
            work.stack[height] = branch
            height += 1
    return total


@inlined
def _errors_if_raised(
    work: Workspace,
    ranks: Ranks,
    nodes: np.ndarray,
    errors: np.ndarray,
    height: int,
    confidence: Confidence,
) -> float:
    """The expected errors of the largest branch, were it given all the cases of `stack[height]`.

    Without missing values its own cases land where they did, so only the others are sent down: in a deep tree
    that is the difference between rows × depth and rows × depth².
    """
    visit, trial = work.stack[height], work.stack[height + 1]
    largest = nodes[visit["branch"]]
    if largest["feature"] == LEAF:
        return leaf_errors(visit["positive"], visit["negative"], confidence)
    start, end, free = visit["start"], visit["end"], visit["free"]
    if not ranks.has_gaps:
        start, end = (visit["gap_end"], end) if visit["gap_start"] == start else (start, visit["gap_start"])
    if free + end - start > len(work.cases):
        return np.nan
    copy_items(work.cases[start:end], work.cases[free:])
    work.stack[height + 1] = visit
    trial["node"], trial["start"], trial["gap_end"] = visit["branch"], free, trial["gap_start"]
    trial["end"] = trial["free"] = free + end - start
    if ranks.has_gaps:
        hold_weights(work, start, end)
    total = _trial(work, ranks, nodes, height + 1, confidence, not ranks.has_gaps)
    if not ranks.has_gaps:
        return total + errors[visit["branch"]]
    put_weights(work, start, end, np.float64(1))
    return total


@inlined
def _descend(work: Workspace, ranks: Ranks, nodes: np.ndarray, size: int, height: int) -> tuple[int, int]:
    """Queue the children of `stack[height]`, above its own return. Gives the new size (or NO_ROOM) and height."""
    visit = work.stack[height]
    node = nodes[visit["node"]]
    n_branches, largest = _send_down(work, ranks, node, visit)
    if height + 2 + n_branches > len(work.stack):
        return NO_ROOM, height
    if n_branches != node["n_children"]:  # raising has brought cases to leaves that were empty
        if size + n_branches > len(nodes):
            return NO_ROOM, height
        for index, branch in enumerate(work.branches[:n_branches]):
            child = child_on(nodes, node, branch["branch"])
            if child < 0:
                make_leaf(nodes[size + index], branch["branch"], 0.0, 0.0)
            else:
                nodes[size + index] = nodes[child]
        adopt(nodes, node, size, n_branches)
        size += n_branches
    for turn in range(n_branches):
        index = push_order(turn, largest)
        work.branches[index]["node"] = node["first_child"] + index
        work.stack[height + 1 + turn] = work.branches[index]
    # For the return, `branch`, `share` and the gap describe the largest child.
    child = work.branches[largest]
    visit["returning"], visit["branch"], visit["share"] = True, child["node"], child["share"]
    visit["gap_start"], visit["gap_end"] = child["start"], child["end"]
    return size, height + 1 + n_branches


@inlined
def _restore_fractions(work: Workspace, ranks: Ranks, feature: int, visit: Any) -> None:
    """Undo what `gather` did to the missing cases for the largest child."""
    if ranks.gaps[feature]:
        for case in work.cases[visit["start"] : visit["end"]]:
            if ranks.codes[feature, case >> 1] == ranks.n_levels[feature]:
                work.weights[case >> 1] /= visit["share"]


@kernel
def _prune(
    work: Workspace,
    ranks: Ranks,
    rows: np.ndarray,
    counts: np.ndarray,
    confidence: Confidence,
    nodes: np.ndarray,
    size: int,
    errors: np.ndarray,
    out: np.ndarray,
) -> int:
    work, ranks = by_reference(work), by_reference(ranks)
    load_cases(work, ranks, rows, counts)
    height = 1
    while height:
        if work.cancel[0]:
            return CANCELLED
        height -= 1
        visit = work.stack[height]
        index = visit["node"]
        node = nodes[index]
        node["positive"], node["negative"] = visit["positive"], visit["negative"]
        as_leaf = errors[index] = leaf_errors(node["positive"], node["negative"], confidence)
        if not visit["returning"]:
            if not gather(work, visit):
                return NO_ROOM
            if node["feature"] != LEAF:
                size, height = _descend(work, ranks, nodes, size, height)
                if size == NO_ROOM:
                    return NO_ROOM
            continue

        _restore_fractions(work, ranks, node["feature"], visit)
        as_tree = _sum_over_children(errors, node)
        as_branch = _errors_if_raised(work, ranks, nodes, errors, height, confidence)
        if math.isnan(as_branch):
            return NO_ROOM
        if as_leaf <= min(as_branch, as_tree) + 0.1 + TIE:
            node["feature"] = LEAF
        elif as_branch <= as_tree + 0.1 + TIE:
            branch = node["branch"]
            nodes[index] = nodes[visit["branch"]]
            node["branch"] = branch
            visit["returning"], visit["gap_end"] = False, visit["gap_start"]
            height += 1
        else:
            errors[index] = as_tree
    return copy_reachable(nodes, out)
