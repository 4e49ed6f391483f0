"""Scoring one feature at a node by information gain, from its class weights per code."""

import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from petcore.jit import inlined
from petcore.trees.nodes import TIE
from petcore.trees.randomness import uniform
from petcore.trees.ranking import NARROW, Ranks
from petcore.trees.workspace import Workspace

NO_CANDIDATE = -np.inf
# `low` and `high` are the codes on either side of a numeric cut; `threshold` is set for a random one.
SCORE = np.dtype(
    [("gain", np.float64), ("info", np.float64), ("low", np.int64), ("high", np.int64), ("threshold", np.float32)],
    align=True,
)


class SplitScores(NamedTuple):
    """What choosing a test works in."""

    scores: np.ndarray  # (n_features,) SCORE
    order: np.ndarray  # uint32; the features in use. Those known to be constant at this node come first
    dense: np.ndarray  # (2, n_features) uint32; the features being tallied row by row, and their places in `tallies`
    tallies: np.ndarray  # weight at place + 2·code + label; all 0 between uses
    positives: np.ndarray  # for each code in `Workspace.seen`, the class weight up to and including it
    negatives: np.ndarray
    cuts: np.ndarray  # uint32; places in `Workspace.seen`
    trained_on: np.ndarray  # (n_features, most levels + 1) uint32; see `splitting._training_value`
    n_log_n: np.ndarray  # of whole numbers
    generator: np.ndarray


@cache
def _n_log_n(bits: int) -> np.ndarray:
    n = np.arange(2**bits, dtype=np.float64)
    return n * np.log2(np.maximum(n, 1))


def new_split_scores(ranks: Ranks, n_rows: int, n_used: int) -> SplitScores:
    n_features, n_codes = len(ranks.n_levels), int(ranks.n_levels.max()) + 2
    return SplitScores(
        scores=np.empty(n_features, SCORE),
        order=np.empty(n_used, np.uint32),
        dense=np.empty((2, n_features), np.uint32),
        tallies=np.zeros(2 * n_features * min(n_codes, NARROW + 1)),
        positives=np.empty(n_codes),
        negatives=np.empty(n_codes),
        cuts=np.empty(n_codes, np.uint32),
        trained_on=np.zeros((n_features, n_codes // 32 + 2), np.uint32),
        n_log_n=_n_log_n(max(16, n_rows.bit_length())),
        generator=np.empty(1, np.uint64),
    )


@inlined
def _f(board: SplitScores, x: float) -> float:
    """x·log2(x). Only missing values make fractions, so the table nearly always serves."""
    whole = np.int64(x)
    if whole == x and np.uint64(whole) < np.uint64(len(board.n_log_n)):
        return board.n_log_n[np.uint64(whole)]
    return x * math.log2(x) if x > 0 else 0.0


@inlined
def _entropy(board: SplitScores, positive: float, negative: float) -> float:
    """In bits, times the weight."""
    return _f(board, positive + negative) - _f(board, positive) - _f(board, negative)


@inlined
def score_nominal(board: SplitScores, score: Any, n_seen: int, missing: float, min_cases: int) -> None:
    entropy = spread = positive = negative = 0.0
    n_large = 0
    for index in range(n_seen):
        p, n = board.positives[index] - positive, board.negatives[index] - negative
        positive, negative = board.positives[index], board.negatives[index]
        size = _f(board, p + n)
        entropy += size - _f(board, p) - _f(board, n)
        spread += size
        n_large += p + n >= min_cases - TIE
    if n_large >= 2:
        weight = positive + negative + missing
        score["gain"] = (_entropy(board, positive, negative) - entropy) / weight
        score["info"] = (_f(board, weight) - _f(board, missing) - spread) / weight


@inlined
def _entropy_after(board: SplitScores, place: int, positive: float, negative: float) -> float:
    p, n = board.positives[place], board.negatives[place]
    return _entropy(board, p, n) + _entropy(board, positive - p, negative - n)


@inlined
def _record_cut(
    work: Workspace, board: SplitScores, score: Any, place: int, gain: float, known: float, missing: float
) -> None:
    low, weight = board.positives[place] + board.negatives[place], known + missing
    score["gain"] = gain / weight
    score["info"] = (_f(board, weight) - _f(board, missing) - _f(board, low) - _f(board, known - low)) / weight
    score["low"], score["high"] = work.seen[place], work.seen[place + 1]


@inlined
def _keep_promising(board: SplitScores, n_cuts: int, positive: float, negative: float, penalty: float) -> int:
    """Drop from `cuts`, without a logarithm, those that cannot be chosen. Returns how many are left.

    The best cut is never inside a run of one class. And a cut's gain, in nats and times the weight, is at most its
    χ², so that must exceed the penalty.
    """
    positives, negatives, cuts = board.positives, board.negatives, board.cuts
    known = positive + negative
    bar = penalty * math.log(2) * positive * negative / known
    n_kept, before = np.uint64(0), cuts[0]
    cuts[n_cuts] = cuts[n_cuts - 1]
    for index in range(n_cuts):
        place, after = cuts[index], cuts[index + 1]
        p, n = positives[place], negatives[place]
        boundary = (positives[after] != positives[before]) & (negatives[after] != negatives[before])
        strong = (p * negative - n * positive) ** 2 >= bar * (p + n) * (known - p - n)
        cuts[n_kept] = before = place
        n_kept += np.uint64(strong & (boundary | (index == 0) | (index == n_cuts - 1)))
    return np.int64(n_kept)  # type: ignore[return-value]


@inlined
def score_best_cut(
    work: Workspace,
    board: SplitScores,
    score: Any,
    levels: np.ndarray,
    n_seen: int,
    missing: float,
    min_cases: int,
    min_gap: float,
    cautious: bool,
) -> None:
    """`cautious` is C4.5's way: cuts keep clear of the ends, and pay for their number."""
    positives, negatives, cuts = board.positives, board.negatives, board.cuts
    positive, negative = positives[n_seen - 1], negatives[n_seen - 1]
    known, weight = positive + negative, positive + negative + missing
    least = (max(min_cases, min(25.0, 0.05 * known)) if cautious else min_cases) - TIE
    n_cuts = 0
    value = np.float64(levels[work.seen[0]])
    for place in range(n_seen - 1):
        low, following = positives[place] + negatives[place], np.float64(levels[work.seen[place + 1]])
        cuts[np.uint64(n_cuts)] = place
        n_cuts += (value < following - min_gap) & (low >= least) & (low <= known - least)
        value = following
    if n_cuts == 0:
        return

    penalty = _f(board, np.float64(n_cuts)) / n_cuts if cautious else 0.0
    n_kept = _keep_promising(board, n_cuts, positive, negative, penalty)
    if n_kept == 0:
        return

    to_beat = _entropy(board, positive, negative) - penalty
    best, best_place, tie = to_beat, -1, TIE * weight
    for place in cuts[:n_kept]:
        entropy = _entropy_after(board, place, positive, negative)
        if entropy < best - tie:
            best, best_place = entropy, np.int64(place)  # type: ignore[assignment]
    if best_place >= 0:
        _record_cut(work, board, score, best_place, to_beat - best, known, missing)


@inlined
def score_random_cut(
    work: Workspace, board: SplitScores, score: Any, levels: np.ndarray, n_seen: int, missing: float, min_cases: int
) -> None:
    """One cut, drawn uniformly between the node's least and greatest value."""
    least, greatest = levels[work.seen[0]], levels[work.seen[n_seen - 1]]
    threshold = np.float32(least + uniform(board.generator) * (np.float64(greatest) - least))
    threshold = threshold if threshold < greatest else least
    place = 0
    for code in work.seen[1:n_seen]:
        place += levels[code] <= threshold
    positive, negative = board.positives[n_seen - 1], board.negatives[n_seen - 1]
    low = board.positives[place] + board.negatives[place]
    if min(low, positive + negative - low) >= min_cases - TIE:
        gain = _entropy(board, positive, negative) - _entropy_after(board, place, positive, negative)
        _record_cut(work, board, score, place, gain, positive + negative, missing)
        score["threshold"] = threshold
