"""Sending a node's cases down its branches. A case that lacks the value goes down all of them, in fractions."""

from typing import Any

import numpy as np

from petcore.jit import inlined
from petcore.trees.nodes import TIE
from petcore.trees.ranking import Ranks
from petcore.trees.workspace import Workspace, list_marked, mark


@inlined
def copy_cases(cases: np.ndarray, weights: np.ndarray, to_cases: np.ndarray, to_weights: np.ndarray) -> None:
    for index in range(len(cases)):
        to_cases[index] = cases[index]
        to_weights[index] = weights[index]


@inlined
def _set_branch(branch: Any, code: int, start: int, end: int, positive: float, negative: float) -> None:
    branch["branch"], branch["start"], branch["end"] = code, start, end
    branch["positive"], branch["negative"] = positive, negative


@inlined
def _bring_forward(
    work: Workspace, codes: np.ndarray, start: int, end: int, low: int, high: int
) -> tuple[int, float, float, float, float]:
    """Move the cases with codes in [low, high] to the front, keeping order and taking no branch.

    Returns where they end, their class weights, and the class weights of the rest.
    """
    cases, weights = work.cases[start:end], work.weights[start:end]
    n_front = n_back = np.uint64(0)
    front_positive = front_negative = back_positive = back_negative = 0.0
    for index in range(len(cases)):
        case, weight = cases[index], weights[index]
        behind = np.uint64(np.uint64(codes[case >> 1] - low) > np.uint64(high - low))
        cases[n_front] = work.spare_cases[n_back] = case
        weights[n_front] = work.spare_weights[n_back] = weight
        n_front += np.uint64(1) - behind
        n_back += behind
        positive = weight * np.int32(case & 1)
        negative = weight - positive
        back = np.float64(np.int32(behind))
        back_positive += positive * back
        back_negative += negative * back
        front_positive += positive - positive * back
        front_negative += negative - negative * back
    middle = start + np.int64(n_front)
    copy_cases(work.spare_cases[: end - middle], work.spare_weights, work.cases[middle:], work.weights[middle:])
    return middle, front_positive, front_negative, back_positive, back_negative  # type: ignore[return-value]


@inlined
def _part_in_two(
    work: Workspace, ranks: Ranks, feature: int, cut: int, start: int, end: int
) -> tuple[int, int, int, float, float]:
    """Into [low | missing | high], so that either branch adjoins the missing cases."""
    codes, missing = ranks.codes[feature], ranks.n_levels[feature]
    gap_start, positive, negative, high_positive, high_negative = _bring_forward(
        work, codes, start, end, np.int64(0), cut
    )
    gap_end, gap_positive, gap_negative = gap_start, 0.0, 0.0
    if ranks.gaps[feature]:
        gap_end, gap_positive, gap_negative, high_positive, high_negative = _bring_forward(
            work, codes, gap_start, end, missing, missing
        )
    _set_branch(work.branches[0], np.int64(0), start, gap_start, positive, negative)
    n_branches = np.int64(gap_start > start)
    _set_branch(work.branches[n_branches], np.int64(1), gap_end, end, high_positive, high_negative)
    return n_branches + (end > gap_end), gap_start, gap_end, gap_positive, gap_negative


@inlined
def _largest(branches: np.ndarray) -> tuple[int, float]:
    """The heaviest branch (the last of equals), and the weight of them all."""
    known = 0.0
    for branch in branches:
        known += branch["positive"] + branch["negative"]
    largest, best = 0, 0.0
    for index, branch in enumerate(branches):
        if branch["positive"] + branch["negative"] >= best - TIE * known:
            largest, best = index, branch["positive"] + branch["negative"]
    return largest, known


@inlined
def _part_by_category(
    work: Workspace, ranks: Ranks, feature: int, start: int, end: int
) -> tuple[int, int, int, float, float]:
    """Into [the other branches | the largest | missing]."""
    codes, missing = ranks.codes[feature], ranks.n_levels[feature]
    cases, weights = work.spare_cases[: end - start], work.spare_weights
    copy_cases(work.cases[start:end], work.weights[start:end], cases, weights)
    for index, case in enumerate(cases):
        code = codes[case >> 1]
        mark(work, code)
        work.sizes[code] += 1
        work.histogram[2 * code + (case & 1)] += weights[index]
    n_seen = list_marked(work, missing)
    n_branches = n_seen - (work.sizes[missing] > 0)
    branches = work.branches[:n_branches]
    for index, branch in enumerate(branches):
        code = work.seen[index]
        _set_branch(branch, np.int64(code), start, start, work.histogram[2 * code + 1], work.histogram[2 * code])
    largest, _ = _largest(branches)
    gap_start = end - work.sizes[missing]
    gap_positive, gap_negative = work.histogram[2 * missing + 1], work.histogram[2 * missing]

    # From here `sizes` holds where each code's next case goes.
    work.sizes[missing] = gap_start - start
    position = start
    for index, branch in enumerate(branches):
        size = work.sizes[branch["branch"]]
        branch["start"] = gap_start - size if index == largest else position
        branch["end"] = branch["start"] + size
        position += size * (index != largest)
        work.sizes[branch["branch"]] = branch["start"] - start
    to_cases, to_weights = work.cases[start:], work.weights[start:]
    for index, case in enumerate(cases):
        code = codes[case >> 1]
        place = work.sizes[code]
        work.sizes[code] = place + 1
        to_cases[place], to_weights[place] = case, weights[index]
    work.sizes[missing] = 0
    for code in work.seen[:n_seen]:
        work.sizes[code] = work.histogram[2 * code] = work.histogram[2 * code + 1] = 0
    return n_branches, gap_start, end, gap_positive, gap_negative


@inlined
def partition(work: Workspace, ranks: Ranks, feature: int, cut: int, visit: Any) -> tuple[int, int]:
    """Fill `work.branches` with the non-empty branches, in order. Returns their number and the largest one.

    `cut` is the highest code that takes branch 0; 0 for a nominal feature.
    """
    start, end = visit["start"], visit["end"]
    if ranks.n_categories[feature] and ranks.n_levels[feature] > 2:
        parts = _part_by_category(work, ranks, feature, start, end)
    else:
        parts = _part_in_two(work, ranks, feature, cut, start, end)
    n_branches, gap_start, gap_end, gap_positive, gap_negative = parts
    largest, known = _largest(work.branches[:n_branches])
    for index, branch in enumerate(work.branches[:n_branches]):
        share = (branch["positive"] + branch["negative"]) / known
        branch["positive"] += share * gap_positive
        branch["negative"] += share * gap_negative
        branch["share"], branch["gap_start"], branch["gap_end"] = share, gap_start, gap_end
        branch["free"], branch["depth"], branch["n_constant"] = visit["free"], visit["depth"] + 1, visit["n_constant"]
        branch["largest"], branch["returning"] = index == largest, False
    return n_branches, largest


@inlined
def push_order(turn: int, largest: int) -> int:
    """Which branch to push at each turn. The largest goes first, to be visited last: see `gather`."""
    return largest if turn == 0 else turn - (turn <= largest)


@inlined
def gather(work: Workspace, visit: Any) -> bool:
    """Make [start, end) all of the visit's cases, fractions included. False if there is no room.

    The largest branch comes last, when nothing else needs the missing cases, and so takes them where they lie.
    Copying them at every level would cost rows × depth memory in a deep tree.
    """
    start, end, gap_start, gap_end = visit["start"], visit["end"], visit["gap_start"], visit["gap_end"]
    if gap_start == gap_end:
        return True
    if visit["largest"]:
        visit["start"], visit["end"] = min(start, gap_start), max(end, gap_end)
    else:
        free, middle = visit["free"], visit["free"] + end - start
        if middle + gap_end - gap_start > len(work.cases):
            return False
        cases, weights = work.cases, work.weights
        copy_cases(cases[start:end], weights[start:end], cases[free:], weights[free:])
        copy_cases(cases[gap_start:gap_end], weights[gap_start:gap_end], cases[middle:], weights[middle:])
        gap_start, gap_end = middle, middle + gap_end - gap_start
        visit["start"], visit["end"], visit["free"] = free, gap_end, gap_end
    fractions, share = work.weights[gap_start:gap_end], visit["share"]
    for index in range(len(fractions)):
        fractions[index] *= share
    visit["gap_end"] = visit["gap_start"]
    return True
