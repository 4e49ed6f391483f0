"""Choosing a node's test by gain ratio, as C4.5 Release 8 does."""

from typing import Any, NamedTuple

import numpy as np

from petcore.jit import inlined
from petcore.trees.gain import NO_CANDIDATE, SplitScores, score_best_cut, score_nominal, score_random_cut
from petcore.trees.nodes import LEAF, TIE
from petcore.trees.presorted import Presorted, row_of
from petcore.trees.randomness import below
from petcore.trees.ranking import NARROW, Ranks, midpoint, rank_up_to
from petcore.trees.workspace import Workspace, tally

C45, FOREST, RANDOM = range(3)
_LABELS = np.array([0.0, 1.0])  # looking one up is quicker than converting it


class Rule(NamedTuple):
    """How trees are grown. The trees of a FOREST take turns: best cuts, then random cuts."""

    kind: int
    min_cases: int
    max_depth: int
    n_tried: int  # features scored at each node
    min_gap: float = 0.0  # no cut parts neighbouring values that are this close


@inlined
def _is_dense(n_levels: int, n_cases: int) -> bool:
    """Whether walking all of a feature's codes costs less than marking those in use."""
    return n_levels <= min(NARROW, 2 * n_cases)


@inlined
def _tally_dense(
    board: SplitScores, ranks: Ranks, features: np.ndarray, cases: np.ndarray, weights: np.ndarray
) -> None:
    """All the dense features in one pass, two rows at a time: successive sums then seldom wait for each other."""
    dense, places = board.dense[0], board.dense[1]
    n_dense = place = 0
    for feature in features:
        if _is_dense(ranks.n_levels[feature], len(cases)):
            dense[n_dense], places[n_dense] = feature, place
            n_dense += 1
            place += 2 * ranks.n_levels[feature] + 2
    for index in range(0, len(cases) if n_dense else 0, 2):
        one, other = cases[np.uint64(index)], cases[np.uint64(min(index + 1, len(cases) - 1))]
        row, weight, tallies = ranks.narrow[one >> 1], weights[one >> 1], board.tallies[one & 1 :]
        next_row, next_tallies = ranks.narrow[other >> 1], board.tallies[other & 1 :]
        next_weight = weights[other >> 1] if one != other else 0.0
        for column in range(n_dense):
            feature, first = dense[column], places[column]
            tallies[first + np.uint64(2) * row[feature]] += weight
            next_tallies[first + np.uint64(2) * next_row[feature]] += next_weight


@inlined
def _collect_dense(board: SplitScores, seen: np.ndarray, tallies: np.ndarray, n_levels: int) -> tuple[int, float]:
    """Move a feature's tallies to the scoreboard. Returns the number of codes seen, and the missing weight."""
    n_seen = np.uint64(0)
    positive = negative = 0.0
    for code in range(n_levels):
        n, p = tallies[2 * code], tallies[2 * code + 1]
        tallies[2 * code] = tallies[2 * code + 1] = 0
        positive += p
        negative += n
        seen[n_seen], board.positives[n_seen], board.negatives[n_seen] = code, positive, negative
        n_seen += np.uint64(p + n > 0)
    missing = tallies[2 * n_levels] + tallies[2 * n_levels + 1]
    tallies[2 * n_levels] = tallies[2 * n_levels + 1] = 0
    return np.int64(n_seen), missing  # type: ignore[return-value]


@inlined
def _collect_sparse(board: SplitScores, seen: np.ndarray, histogram: np.ndarray, n_levels: int) -> tuple[int, float]:
    """As `_collect_dense`, in time that follows the number of cases and not of levels."""
    missing = histogram[2 * n_levels] + histogram[2 * n_levels + 1]
    positive = negative = 0.0
    for index, code in enumerate(seen):
        negative += histogram[2 * code]
        positive += histogram[2 * code + 1]
        histogram[2 * code] = histogram[2 * code + 1] = 0
        board.positives[index], board.negatives[index] = positive, negative
    return len(seen) - (seen[-1] == n_levels), missing


@inlined
def _collect_listed(
    board: SplitScores,
    seen: np.ndarray,
    weights: np.ndarray,
    entries: np.ndarray,
    first: int,
    n_levels: int,
    visit: Any,
) -> tuple[int, float, int]:
    """As `_collect_dense`, from the entries of the feature whose slots begin at `first`; also returns their number.

    The lowest code always comes first, even if no case has it.
    """
    positives, negatives, unit = board.positives, board.negatives, visit["unit"]
    positives[0] = negatives[0] = positive = negative = 0.0
    seen[0] = last = previous = n_read = np.uint64(0)
    for entry in entries:
        code = (entry >> np.uint64(32)) - np.uint64(first)
        if code > np.uint64(n_levels):
            break
        n_read += np.uint64(1)
        last += np.uint64(code != previous)
        previous = code
        weight = 1.0 if unit else weights[row_of(entry)]
        share = weight * _LABELS[entry & np.uint64(1)]
        positive += share
        negative += weight - share
        seen[last], positives[last], negatives[last] = code, positive, negative
    n_seen, missing = np.int64(last) + 1, 0.0
    if np.int64(previous) == n_levels:
        n_seen -= 1
        missing = (positive - positives[n_seen - 1]) + (negative - negatives[n_seen - 1])
    if np.int64(n_read) < visit["end"] - visit["start"]:
        positive, negative = max(0.0, visit["positive"] - positive), max(0.0, visit["negative"] - negative)
        for index in range(n_seen):
            positives[index] += positive
            negatives[index] += negative
    return n_seen, missing, np.int64(n_read)  # type: ignore[return-value]


@inlined
def _score_listed(
    work: Workspace, board: SplitScores, lists: Presorted, ranks: Ranks, rule: Rule, visit: Any, span: Any
) -> None:
    start, end = span["start"], span["end"]
    for feature in lists.features:
        score, first, n_levels = board.scores[feature], lists.first_slots[feature], ranks.n_levels[feature]
        score["gain"] = NO_CANDIDATE
        if start == end or np.int64(lists.entries[start] >> np.uint64(32)) > first + n_levels or work.cancel[0]:
            continue
        n_seen, missing, n_read = _collect_listed(
            board, work.seen, work.weights, lists.entries[start:end], first, n_levels, visit
        )
        start += n_read
        levels, seen = ranks.levels[feature], work.seen[:n_seen]
        score_best_cut(board, score, levels, seen, missing, rule.min_cases, rule.min_gap, rule.kind == C45)


@inlined
def _score_counted(work: Workspace, board: SplitScores, ranks: Ranks, rule: Rule, visit: Any, random_cuts: bool) -> int:
    """Score `n_tried` features that vary at this node. They end up in `order`, from `n_constant` to the result."""
    cases, order = work.cases[visit["start"] : visit["end"]], board.order
    n_constant = done = np.int64(visit["n_constant"])
    while done < len(order) and done - n_constant < rule.n_tried and not work.cancel[0]:
        end = min(len(order), n_constant + rule.n_tried)
        if rule.kind == FOREST:
            for index in range(done, end):  # type: ignore[call-overload]
                other = index + below(board.generator, len(order) - index)
                order[index], order[other] = order[other], order[index]
        _tally_dense(board, ranks, order[done:end], cases, work.weights)
        place = 0
        for index in range(done, end):  # type: ignore[call-overload]
            feature = order[index]
            n_levels, score = ranks.n_levels[feature], board.scores[feature]
            score["gain"] = NO_CANDIDATE
            if _is_dense(n_levels, len(cases)):
                n_seen, missing = _collect_dense(board, work.seen, board.tallies[place:], n_levels)
                place += 2 * n_levels + 2
            elif work.cancel[0]:
                continue
            else:
                n_seen = tally(work, ranks.codes[feature], n_levels, cases, np.bool_(False))
                n_seen, missing = _collect_sparse(board, work.seen[:n_seen], work.histogram, n_levels)
            levels, seen = ranks.levels[feature], work.seen[:n_seen]
            if n_seen < 2:
                order[index], order[n_constant] = order[n_constant], feature
                n_constant += 1
            elif ranks.n_categories[feature]:
                score_nominal(board, score, n_seen, missing, rule.min_cases)
            elif random_cuts:
                score_random_cut(board, score, levels, seen, missing, rule.min_cases)
            else:
                score_best_cut(board, score, levels, seen, missing, rule.min_cases, rule.min_gap, rule.kind == C45)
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
def _best_ratio(scores: np.ndarray, n_categories: np.ndarray, features: np.ndarray, many_valued: float) -> int:
    """Of the features with at least the mean gain, the first with the best gain ratio."""
    total, n_candidates = 0.0, 0
    for feature in features:
        gain = scores[feature]["gain"]
        counts = (gain != NO_CANDIDATE) & (n_categories[feature] < many_valued)
        total += gain if counts else 0.0
        n_candidates += counts
    chosen, best, least = LEAF, -0.001, total / n_candidates - 0.001 - TIE
    for feature in features[: len(features) if n_candidates else 0]:
        score = scores[feature]
        if score["gain"] >= least and score["info"] > 0.001 + TIE:
            ratio = score["gain"] / score["info"]
            if ratio > best + TIE:
                chosen, best = np.int64(feature), ratio  # type: ignore[assignment]
    return chosen


@inlined
def choose_by_gain(
    work: Workspace,
    board: SplitScores,
    lists: Presorted,
    ranks: Ranks,
    rule: Rule,
    visit: Any,
    span: Any,
    features: np.ndarray,
    many_valued: float,
    random_cuts: bool,
) -> tuple[int, int, np.float32]:
    """The feature (or LEAF), the highest code that takes branch 0, and the threshold."""
    end = _score_counted(work, board, ranks, rule, visit, random_cuts)
    if rule.kind == C45:  # a feature that was constant higher up is still marked as no candidate
        _score_listed(work, board, lists, ranks, rule, visit, span)
    else:
        features, many_valued = board.order[visit["n_constant"] : end], np.inf
    feature = _best_ratio(board.scores, ranks.n_categories, features, many_valued)
    if feature == LEAF or ranks.n_categories[feature] or work.cancel[0]:
        return feature, 0, np.float32(np.nan)
    score, levels = board.scores[feature], ranks.levels[feature]
    if random_cuts:
        return feature, score["low"], score["threshold"]
    middle = midpoint(levels[score["low"]], levels[score["high"]])
    if rule.kind == FOREST:
        return feature, score["low"], middle
    cut = rank_up_to(levels, middle, score["low"], score["high"])
    while cut > score["low"] and not lists.trained[lists.first_slots[feature] + cut]:  # C4.5 cuts at a training value
        cut -= 1
    return feature, cut, levels[cut]
