"""Scoring one feature at a node by information gain, from its class weights per code."""

import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from petcore.jit import inlined, trailing_zeros
from petcore.trees.nodes import TIE
from petcore.trees.randomness import uniform
from petcore.trees.ranking import NARROW, Ranks

NO_CANDIDATE = -np.inf
_BLOCK = 64  # cuts, a bit for each
# `low` and `high` are the codes on either side of a numeric cut; `threshold` is set for a random one.
SCORE = np.dtype(
    [("gain", np.float64), ("info", np.float64), ("low", np.int64), ("high", np.int64), ("threshold", np.float32)],
    align=True,
)


class SplitScores(NamedTuple):
    """What choosing a test works in."""

    scores: np.ndarray  # (n_features,) SCORE
    order: (
        np.ndarray
    )  # uint32; the features that are counted by code. Those known to be constant at this node come first
    dense: np.ndarray  # (2, len(order)) uint32; those being tallied row by row, and their places in `tallies`
    tallies: np.ndarray  # weight at place + 2·code + label; all 0 between uses
    positives: np.ndarray  # for each code in `Workspace.seen`, the class weight up to and including it
    negatives: np.ndarray
    cuts: np.ndarray  # uint32; places in `Workspace.seen`
    n_log_n: np.ndarray  # of whole numbers
    generator: np.ndarray


@cache
def _n_log_n(bits: int) -> np.ndarray:
    n = np.arange(2**bits, dtype=np.float64)
    return n * np.log2(np.maximum(n, 1))


def new_split_scores(ranks: Ranks, n_counted: int) -> SplitScores:
    n_features, n_codes = len(ranks.n_levels), ranks.most_levels + 2
    return SplitScores(
        scores=np.empty(n_features, SCORE),
        order=np.empty(n_counted, np.uint32),
        dense=np.empty((2, n_counted), np.uint32),
        tallies=np.zeros(2 * n_counted * min(n_codes, NARROW + 1)),
        positives=np.empty(n_codes),
        negatives=np.empty(n_codes),
        cuts=np.empty(n_codes, np.uint32),
        n_log_n=_n_log_n(max(16, len(ranks.labels).bit_length())),
        generator=np.empty(1, np.uint64),
    )


@inlined
def _f(table: np.ndarray, x: float) -> float:
    """x·log2(x). Only missing values make fractions, so the table nearly always serves."""
    whole = np.int64(x)
    if whole == x and np.uint64(whole) < np.uint64(len(table)):
        return table[np.uint64(whole)]
    return x * math.log2(x) if x > 0 else 0.0


@inlined
def _entropy(table: np.ndarray, positive: float, negative: float) -> float:
    """In bits, times the weight."""
    return _f(table, positive + negative) - _f(table, positive) - _f(table, negative)


@inlined
def score_nominal(board: SplitScores, score: Any, n_seen: int, missing: float, min_cases: int) -> None:
    table = board.n_log_n
    entropy = spread = positive = negative = 0.0
    n_large = 0
    for index in range(n_seen):
        p, n = board.positives[index] - positive, board.negatives[index] - negative
        positive, negative = board.positives[index], board.negatives[index]
        size = _f(table, p + n)
        entropy += size - _f(table, p) - _f(table, n)
        spread += size
        n_large += p + n >= min_cases - TIE
    if n_large >= 2:
        weight = positive + negative + missing
        score["gain"] = (_entropy(table, positive, negative) - entropy) / weight
        score["info"] = (_f(table, weight) - _f(table, missing) - spread) / weight


@inlined
def _entropy_after(table: np.ndarray, positives: np.ndarray, negatives: np.ndarray, first: int, last: int) -> float:
    """A lower bound on the entropy after any cut from `first` to `last`, which is exact when they are the same cut.

    It leaves out the cases between the two, and more cases never lower the entropy.
    """
    low, high = np.uint64(first), np.uint64(last)
    above = _entropy(table, positives[-1] - positives[high], negatives[-1] - negatives[high])
    return _entropy(table, positives[low], negatives[low]) + above


@inlined
def _record_cut(
    table: np.ndarray, score: Any, codes: np.ndarray, gain: float, low: float, known: float, missing: float
) -> None:
    weight = known + missing
    score["gain"] = gain / weight
    score["info"] = (_f(table, weight) - _f(table, missing) - _f(table, low) - _f(table, known - low)) / weight
    score["low"], score["high"] = codes[0], codes[1]


@inlined
def _strong_cuts(
    positives: np.ndarray, negatives: np.ndarray, positive: float, negative: float, bar: float
) -> np.uint64:
    """A bit for each of up to 64 cuts whose χ² reaches the bar. The processor does several at once."""
    strong, known = np.uint64(0), positive + negative
    for index in range(np.uint64(len(positives))):
        p, n = positives[index], negatives[index]
        strong |= np.uint64((p * negative - n * positive) ** 2 >= bar * (p + n) * (known - (p + n))) << index
    return strong


@inlined
def _list_promising(board: SplitScores, n_seen: int, first: int, end: int, penalty: float, all_allowed: bool) -> int:
    """List in `cuts` those of [first, end) that can be the best, with hardly a logarithm. Returns their number.

    A cut's gain, in nats and times the weight, is at most its χ², so that must exceed the penalty. If all the cuts are
    allowed, it must also reach the best of a sample of them, and the best is never inside a run of one class.
    """
    table, positives, negatives = board.n_log_n, board.positives[:n_seen], board.negatives[:n_seen]
    positive, negative, to_beat = positives[-1], negatives[-1], np.inf
    known, needed = positive + negative, penalty
    if all_allowed and end - first > _BLOCK:
        for place in range(first + _BLOCK // 2, end, max(_BLOCK, (end - first) // 256)):
            to_beat = min(to_beat, _entropy_after(table, positives, negatives, place, place))
        to_beat += 1000 * TIE * known
        needed = max(penalty, _entropy(table, positive, negative) - to_beat)
    bar, n_kept = needed * math.log(2) * positive * negative / known, np.uint64(0)
    for start in range(first, end, _BLOCK):
        stop = min(start + _BLOCK, end)
        strong = _strong_cuts(positives[start:stop], negatives[start:stop], positive, negative, bar)
        if strong and to_beat < np.inf and _entropy_after(table, positives, negatives, start, stop - 1) > to_beat:
            continue
        while strong:
            place = start + np.int64(trailing_zeros(strong))  # type: ignore[assignment, call-arg]
            strong &= strong - np.uint64(1)
            before, after = np.uint64(max(0, place - 1)), np.uint64(place + 1)
            boundary = (positives[after] != positives[before]) & (negatives[after] != negatives[before])
            board.cuts[n_kept] = place
            n_kept += np.uint64(boundary | (place == first) | (place == end - 1) | (not all_allowed))
    return np.int64(n_kept)  # type: ignore[return-value]


@inlined
def _are_apart(levels: np.ndarray, codes: np.ndarray, min_gap: float) -> bool:
    return np.float64(levels[codes[0]]) < np.float64(levels[codes[1]]) - min_gap  # type: ignore[return-value]


@inlined
def score_best_cut(
    board: SplitScores,
    score: Any,
    levels: np.ndarray,
    seen: np.ndarray,
    missing: float,
    min_cases: int,
    min_gap: float,
    cautious: bool,
) -> None:
    """`cautious` is C4.5's way: cuts keep clear of the ends, and pay for their number."""
    table, positives, negatives = board.n_log_n, board.positives[: len(seen)], board.negatives[: len(seen)]
    known = positives[-1] + negatives[-1]
    least = (max(min_cases, min(25.0, 0.05 * known)) if cautious else min_cases) - TIE
    first, end = 0, len(seen) - 1
    while first < end and positives[first] + negatives[first] < least:
        first += 1
    while first < end and positives[np.uint64(end - 1)] + negatives[np.uint64(end - 1)] > known - least:
        end -= 1
    n_cuts = end - first
    if min_gap:
        for place in range(first, end):
            n_cuts -= not _are_apart(levels, seen[place:], min_gap)
    if n_cuts == 0:
        return

    penalty = table[np.uint64(n_cuts)] / n_cuts if cautious else 0.0
    n_kept = _list_promising(board, len(seen), first, end, penalty, n_cuts == end - first)
    if n_kept == 0:
        return

    to_beat = _entropy(table, positives[-1], negatives[-1]) - penalty
    best, best_place, tie = to_beat, -1, TIE * (known + missing)
    for index in range(n_kept):
        place = np.int64(board.cuts[index])  # type: ignore[assignment]
        if min_gap and not _are_apart(levels, seen[place:], min_gap):
            continue
        entropy = _entropy_after(table, positives, negatives, place, place)
        if entropy < best - tie:
            best, best_place = entropy, place
    if best_place >= 0:
        low = positives[best_place] + negatives[best_place]
        _record_cut(table, score, seen[best_place:], to_beat - best, low, known, missing)


@inlined
def score_random_cut(
    board: SplitScores, score: Any, levels: np.ndarray, seen: np.ndarray, missing: float, min_cases: int
) -> None:
    """One cut, drawn uniformly between the node's least and greatest value."""
    least, greatest = levels[seen[0]], levels[seen[-1]]
    threshold = np.float32(least + uniform(board.generator) * (np.float64(greatest) - least))
    threshold = threshold if threshold < greatest else least
    place = 0
    for code in seen[1:]:
        place += levels[code] <= threshold
    table, positives, negatives = board.n_log_n, board.positives[: len(seen)], board.negatives[: len(seen)]
    known, low = positives[-1] + negatives[-1], positives[place] + negatives[place]
    if min(low, known - low) >= min_cases - TIE:
        gain = _entropy(table, positives[-1], negatives[-1]) - _entropy_after(table, positives, negatives, place, place)
        _record_cut(table, score, seen[place:], gain, low, known, missing)
        score["threshold"] = threshold
