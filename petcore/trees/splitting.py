"""Choosing a node's test by gain ratio, as C4.5 Release 8 does."""

from typing import Any, NamedTuple

import numpy as np

from petcore.jit import inlined
from petcore.trees.gain import NO_CANDIDATE, SplitScores, score_best_cut, score_nominal, score_random_cut
from petcore.trees.nodes import LEAF, TIE
from petcore.trees.randomness import below
from petcore.trees.ranking import NARROW, Ranks, midpoint, rank_up_to
from petcore.trees.workspace import Workspace, list_marked, mark

C45, FOREST, RANDOM = range(3)


class Rule(NamedTuple):
    """How trees are grown. The trees of a FOREST take turns: best cuts, then random cuts."""

    kind: int
    min_cases: int
    max_depth: int
    n_tried: int  # features scored at each node
    min_gap: float = 0.0  # no cut parts neighbouring values that are this close


@inlined
def _is_dense(ranks: Ranks, feature: int, n_cases: int) -> bool:
    """Whether walking all the feature's codes costs less than marking those in use."""
    return ranks.n_levels[feature] <= min(NARROW, 2 * n_cases)


@inlined
def _tally_dense(
    board: SplitScores, ranks: Ranks, features: np.ndarray, cases: np.ndarray, weights: np.ndarray
) -> None:
    """All the dense features in one pass, row by row: successive sums then never wait for each other."""
    dense, places = board.dense[0], board.dense[1]
    n_dense = place = 0
    for feature in features:
        if _is_dense(ranks, feature, len(cases)):
            dense[n_dense], places[n_dense] = feature, place
            n_dense += 1
            place += 2 * ranks.n_levels[feature] + 2
    for index in range(len(cases) if n_dense else 0):
        row, weight = ranks.narrow[cases[index] >> 1], weights[index]
        tallies = board.tallies[cases[index] & 1 :]
        for column in range(n_dense):
            tallies[places[column] + np.uint64(2) * row[dense[column]]] += weight


@inlined
def _collect_dense(work: Workspace, board: SplitScores, tallies: np.ndarray, n_levels: int) -> tuple[int, float]:
    """Move a feature's tallies to the scoreboard. Returns the number of codes seen, and the missing weight."""
    n_seen = np.uint64(0)
    positive = negative = 0.0
    for code in range(n_levels):
        n, p = tallies[2 * code], tallies[2 * code + 1]
        tallies[2 * code] = tallies[2 * code + 1] = 0
        positive += p
        negative += n
        work.seen[n_seen], board.positives[n_seen], board.negatives[n_seen] = code, positive, negative
        n_seen += np.uint64(p + n > 0)
    missing = tallies[2 * n_levels] + tallies[2 * n_levels + 1]
    tallies[2 * n_levels] = tallies[2 * n_levels + 1] = 0
    return np.int64(n_seen), missing  # type: ignore[return-value]


@inlined
def _collect_sparse(
    work: Workspace, board: SplitScores, codes: np.ndarray, n_levels: int, cases: np.ndarray, weights: np.ndarray
) -> tuple[int, float]:
    """As `_collect_dense`, in time that follows the number of cases and not of levels."""
    histogram = work.histogram
    for index, case in enumerate(cases):
        code = codes[case >> 1]
        mark(work, code)
        histogram[2 * code + (case & 1)] += weights[index]
    n_seen = list_marked(work, n_levels)
    missing = histogram[2 * n_levels] + histogram[2 * n_levels + 1]
    positive = negative = 0.0
    for index, code in enumerate(work.seen[:n_seen]):
        negative += histogram[2 * code]
        positive += histogram[2 * code + 1]
        histogram[2 * code] = histogram[2 * code + 1] = 0
        board.positives[index], board.negatives[index] = positive, negative
    return n_seen - (work.seen[n_seen - 1] == n_levels), missing


@inlined
def _score_features(
    work: Workspace, board: SplitScores, ranks: Ranks, rule: Rule, visit: Any, random_cuts: bool
) -> int:
    """Score `n_tried` features that vary at this node. They end up in `order`, from `n_constant` to the result."""
    cases, weights = work.cases[visit["start"] : visit["end"]], work.weights[visit["start"] : visit["end"]]
    order, is_c45 = board.order, rule.kind == C45
    n_constant = done = np.int64(visit["n_constant"])
    while done < len(order) and done - n_constant < rule.n_tried and not work.cancel[0]:
        end = min(len(order), n_constant + rule.n_tried)
        if rule.kind == FOREST:
            for index in range(done, end):  # type: ignore[call-overload]
                other = index + below(board.generator, len(order) - index)
                order[index], order[other] = order[other], order[index]
        _tally_dense(board, ranks, order[done:end], cases, weights)
        place = 0
        for index in range(done, end):  # type: ignore[call-overload]
            feature = order[index]
            n_levels, score = ranks.n_levels[feature], board.scores[feature]
            score["gain"] = NO_CANDIDATE
            if _is_dense(ranks, feature, len(cases)):
                n_seen, missing = _collect_dense(work, board, board.tallies[place:], n_levels)
                place += 2 * n_levels + 2
            elif work.cancel[0]:
                continue
            else:
                n_seen, missing = _collect_sparse(work, board, ranks.codes[feature], n_levels, cases, weights)
            levels = ranks.levels[feature]
            if n_seen < 2:
                order[index], order[n_constant] = order[n_constant], feature
                n_constant += 1
            elif ranks.n_categories[feature]:
                score_nominal(board, score, n_seen, missing, rule.min_cases)
            elif random_cuts:
                score_random_cut(work, board, score, levels, n_seen, missing, rule.min_cases)
            else:
                score_best_cut(work, board, score, levels, n_seen, missing, rule.min_cases, rule.min_gap, is_c45)
        done = end  # type: ignore[assignment]
    visit["n_constant"] = n_constant
    return done  # type: ignore[return-value]


@inlined
def many_valued_from(ranks: Ranks, features: np.ndarray, weight: float) -> float:
    """The number of categories from which a feature's gain is left out of the mean; infinite if all would be."""
    for feature in features:
        if not ranks.n_categories[feature] or 10 * ranks.n_levels[feature] < 3 * weight:
            return 3 * weight / 10
    return np.inf


@inlined
def _best_ratio(board: SplitScores, ranks: Ranks, features: np.ndarray, many_valued: float, in_order: bool) -> int:
    """Of the features with at least the mean gain, the one with the best gain ratio."""
    total, n_candidates = 0.0, 0
    for feature in features:
        gain = board.scores[feature]["gain"]
        if gain != NO_CANDIDATE and not (ranks.n_categories[feature] and ranks.n_levels[feature] >= many_valued):
            total += gain
            n_candidates += 1
    chosen, best = LEAF, -0.001
    for feature in features[: len(features) if n_candidates else 0]:
        score = board.scores[feature]
        if score["gain"] >= total / n_candidates - 0.001 - TIE and score["info"] > 0.001 + TIE:
            ratio = score["gain"] / score["info"]
            # `features` is in no order, yet in C4.5 the first column wins a tie.
            if ratio > best + TIE or (in_order and feature < chosen and ratio >= best - TIE):
                chosen, best = np.int64(feature), ratio  # type: ignore[assignment]
    return chosen


@inlined
def _training_value(
    board: SplitScores, ranks: Ranks, feature: int, code: int, rows: np.ndarray, bag: np.ndarray
) -> int:
    """The highest code up to `code` that a training row of this tree has.

    `trained_on` has a bit for each such code, filled on first need; its last word says that this was done.
    """
    bits = board.trained_on[feature]
    if not bits[-1]:
        for word in range(ranks.n_levels[feature] // 32 + 1):
            bits[word] = 0
        for index, row in enumerate(rows):
            used = ranks.codes[feature, row]
            bits[used >> 5] |= (bag[index] > 0) << (used & 31)
        bits[-1] = 1
    while not (bits[code >> 5] >> (code & 31)) & 1:
        code -= 1
    return code


@inlined
def choose_by_gain(
    work: Workspace,
    board: SplitScores,
    ranks: Ranks,
    rule: Rule,
    visit: Any,
    many_valued: float,
    random_cuts: bool,
    rows: np.ndarray,
    bag: np.ndarray,
) -> tuple[int, int, np.float32]:
    """The feature (or LEAF), the highest code that takes branch 0, and the threshold."""
    end = _score_features(work, board, ranks, rule, visit, random_cuts)
    feature = _best_ratio(board, ranks, board.order[visit["n_constant"] : end], many_valued, rule.kind == C45)
    if feature == LEAF or ranks.n_categories[feature]:
        return feature, 0, np.float32(np.nan)
    score, levels = board.scores[feature], ranks.levels[feature]
    if random_cuts:
        return feature, score["low"], score["threshold"]
    middle = midpoint(levels[score["low"]], levels[score["high"]])
    if rule.kind == FOREST:
        return feature, score["low"], middle
    cut = rank_up_to(levels, middle, score["low"], score["high"])
    if cut > score["low"]:
        cut = _training_value(board, ranks, feature, cut, rows, bag)
    return feature, cut, levels[cut]
