"""Choosing a node's test at random, as random decision trees do (Fan et al., 2003)."""

from typing import Any

import numpy as np

from petcore.jit import inlined
from petcore.trees.nodes import LEAF
from petcore.trees.randomness import below
from petcore.trees.ranking import Ranks, midpoint, rank_up_to


@inlined
def _varies(codes: np.ndarray, missing: int, cases: np.ndarray) -> bool:
    first, start = np.uint32(missing), 0
    while start < len(cases) and first == missing:
        first, start = codes[cases[start] >> 1], start + 1
    for index in range(np.uint64(start), np.uint64(len(cases))):
        code = codes[cases[index] >> 1]
        if (code != first) & (code != missing):
            return True
    return False


@inlined
def _draw_code(generator: np.ndarray, codes: np.ndarray, cases: np.ndarray, missing: int, taken: int) -> int:
    while True:
        code = np.int64(codes[cases[below(generator, len(cases))] >> 1])
        if code != missing and code != taken:
            return code  # type: ignore[return-value]


@inlined
def choose_at_random(
    all_cases: np.ndarray, order: np.ndarray, generator: np.ndarray, ranks: Ranks, visit: Any
) -> tuple[int, int, np.float32]:
    """The feature (or LEAF), the highest code that takes branch 0, and the threshold."""
    cases = all_cases[visit["start"] : visit["end"]]
    while visit["n_constant"] < len(order):
        n_constant = visit["n_constant"]
        index = n_constant + below(generator, len(order) - n_constant)
        feature = np.int64(order[index])
        codes, missing = ranks.codes[feature], ranks.n_levels[feature]
        if (feature < 64 and visit["spent"] >> np.uint64(feature) & np.uint64(1)) or not _varies(codes, missing, cases):
            order[index], order[n_constant] = order[n_constant], feature
            visit["n_constant"] += 1
        elif ranks.n_categories[feature]:
            return feature, 0, np.float32(np.nan)  # type: ignore[return-value]
        else:
            one = _draw_code(generator, codes, cases, missing, missing)
            other = _draw_code(generator, codes, cases, missing, one)
            low, high, levels = min(one, other), max(one, other), ranks.levels[feature]
            threshold = midpoint(levels[low], levels[high])
            return feature, rank_up_to(levels, threshold, low, high), threshold  # type: ignore[return-value]
    return LEAF, 0, np.float32(np.nan)
