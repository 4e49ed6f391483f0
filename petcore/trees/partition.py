"""Sending a node's cases down its branches. A case that lacks the value goes down all of them, in fractions."""

from typing import Any

import numpy as np

from petcore.jit import inlined
from petcore.trees.nodes import TIE
from petcore.trees.ranking import Ranks
from petcore.trees.workspace import Workspace, copy_items, tally


@inlined
def _set_branch(branch: Any, code: int, start: int, end: int, positive: float, negative: float) -> None:
    branch["branch"], branch["start"], branch["end"] = code, start, end
    branch["positive"], branch["negative"] = positive, negative


@inlined
def _bring_forward(
    work: Workspace, codes: np.ndarray, start: int, end: int, low: int, high: int, unit: bool
) -> tuple[int, float, float, float, float]:
    """Move the cases with codes in [low, high] to the front, keeping order and taking no branch.

    Returns where they end, their class weights, and the class weights of the rest.
    """
    cases, spare, sums = work.cases[start:end], work.spare, work.histogram
    n_back = n_positive = n_back_positive = np.uint64(0)
    for index in range(np.uint64(len(cases))):
        case = cases[index]
        behind, label = np.uint64(np.uint64(codes[case >> 1] - low) > np.uint64(high - low)), np.uint64(case & 1)
        cases[index - n_back] = spare[n_back] = case
        n_back += behind
        if unit:
            n_positive += label
            n_back_positive += label & behind
        else:
            sums[behind + behind + label] += work.weights[case >> 1]
    middle = end - np.int64(n_back)
    copy_items(spare[: end - middle], work.cases[middle:])
    if unit:
        front, back = float(np.int64(n_positive - n_back_positive)), float(np.int64(n_back_positive))
        return middle, front, middle - start - front, back, end - middle - back  # type: ignore[return-value]
    outcome = middle, sums[1], sums[0], sums[3], sums[2]
    sums[0] = sums[1] = sums[2] = sums[3] = 0
    return outcome  # type: ignore[return-value]


@inlined
def _part_in_two(
    work: Workspace, codes: np.ndarray, missing: int, gaps: bool, cut: int, visit: Any
) -> tuple[int, int, int, float, float]:
    """Into [low | missing | high], so that either branch adjoins the missing cases."""
    start, end, unit = visit["start"], visit["end"], visit["unit"]
    gap_start, positive, negative, high_positive, high_negative = _bring_forward(
        work, codes, start, end, np.int64(0), cut, unit
    )
    gap_end, gap_positive, gap_negative = gap_start, 0.0, 0.0
    if gaps:
        gap_end, gap_positive, gap_negative, high_positive, high_negative = _bring_forward(
            work, codes, gap_start, end, missing, missing, unit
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
    work: Workspace, codes: np.ndarray, missing: int, start: int, end: int
) -> tuple[int, int, int, float, float]:
    """Into [the other branches | the largest | missing]."""
    cases = work.spare[: end - start]
    copy_items(work.cases[start:end], cases)
    n_seen = tally(work, codes, missing, cases, np.bool_(True))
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
    parted = work.cases[start:]
    for case in cases:
        code = codes[case >> 1]
        place = work.sizes[code]
        work.sizes[code] = place + 1
        parted[place] = case
    work.sizes[missing] = 0
    for code in work.seen[:n_seen]:
        work.sizes[code] = work.histogram[2 * code] = work.histogram[2 * code + 1] = 0
    return n_branches, gap_start, end, gap_positive, gap_negative


@inlined
def hold_weights(work: Workspace, start: int, end: int) -> None:
    for index in range(np.uint64(start), np.uint64(end)):
        work.held[index] = work.weights[work.cases[index] >> 1]


@inlined
def put_weights(work: Workspace, start: int, end: int, share: float) -> None:
    """Give these cases a share of the weights that were held for them."""
    for index in range(np.uint64(start), np.uint64(end)):
        work.weights[work.cases[index] >> 1] = work.held[index] * share


@inlined
def partition(work: Workspace, ranks: Ranks, feature: int, cut: int, visit: Any) -> tuple[int, int]:
    """Fill `work.branches` with the non-empty branches, in order. Returns their number and the largest one.

    `cut` is the highest code that takes branch 0; 0 for a nominal feature.
    """
    codes, missing = ranks.codes[feature], ranks.n_levels[feature]
    if ranks.n_categories[feature] and missing > 2:
        parts = _part_by_category(work, codes, missing, visit["start"], visit["end"])
    else:
        parts = _part_in_two(work, codes, missing, ranks.gaps[feature], cut, visit)
    n_branches, gap_start, gap_end, gap_positive, gap_negative = parts
    hold_weights(work, gap_start, gap_end)
    spent = visit["spent"] | np.uint64((ranks.n_categories[feature] > 0) & (feature < 64)) << np.uint64(feature & 63)
    largest, known = _largest(work.branches[:n_branches])
    for index, branch in enumerate(work.branches[:n_branches]):
        share = (branch["positive"] + branch["negative"]) / known
        branch["positive"] += share * gap_positive
        branch["negative"] += share * gap_negative
        branch["share"], branch["gap_start"], branch["gap_end"] = share, gap_start, gap_end
        branch["free"], branch["depth"], branch["n_constant"] = visit["free"], visit["depth"] + 1, visit["n_constant"]
        branch["largest"], branch["returning"] = index == largest, False
        branch["unit"], branch["spent"] = visit["unit"] & (gap_start == gap_end), spent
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
    put_weights(work, gap_start, gap_end, visit["share"])
    if visit["largest"]:
        visit["start"], visit["end"] = min(start, gap_start), max(end, gap_end)
    else:
        free, middle = visit["free"], visit["free"] + end - start
        if middle + gap_end - gap_start > len(work.cases):
            return False
        copy_items(work.cases[start:end], work.cases[free:])
        copy_items(work.cases[gap_start:gap_end], work.cases[middle:])
        visit["start"] = free
        visit["end"] = visit["free"] = middle + gap_end - gap_start
    visit["gap_end"] = visit["gap_start"]
    return True
