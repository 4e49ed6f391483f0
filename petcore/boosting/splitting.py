"""Choosing a boosted leaf's test from a histogram.

A row's gradient is packed with its variance in one int64, both in fixed point: the miss (label − probability) in the
high half, and the variance in the low. So one addition sums both, and a histogram less a part is exactly the rest.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from petcore.jit import inlined
from petcore.trees.randomness import uniform


class Rule(NamedTuple):
    """How boosted trees are grown."""

    leaves: int
    depth: int
    rate: float
    n_tried: int  # columns for each tree
    slots: int = 16  # an ordered column's codes are merged into about this many, at other places for each tree
    rows: float = 0.7  # the share that chooses a tree's tests; all rows set its values
    ridge: float = 3.0  # added to a leaf's variance
    noise: float = 2.0  # the most that chance adds to a column's best test, in standard errors
    least_variance: float = 0.1  # on each side of a test


# A column that a tree tries. It has the slots [start, end): a gap the first, and a code (code + offset) >> shift.
TRIED = np.dtype([(name, np.uint32) for name in ("column", "ordered", "start", "end", "offset", "shift")])
# A leaf that may yet split. Its rows are order[start:end], and its best test takes the slots `low` to `high`.
OPEN_NODE = np.dtype(
    [(name, np.int64) for name in ("start", "end", "gradient", "depth", "histogram", "tried", "low", "high", "taken")]
    + [("merit", np.float64)]
)


@inlined
def pack_gradient(miss: float, variance: float) -> int:
    return (np.int64(np.int32(miss)) << 32) + np.int32(variance)  # type: ignore[return-value]


@inlined
def miss_of(gradient: int) -> int:
    return gradient >> 32


@inlined
def variance_of(gradient: int) -> int:
    return gradient & 0xFFFFFFFF


@inlined
def _score(gradient: int, ridge: float) -> float:
    miss = np.float64(miss_of(gradient))
    return miss * miss / (np.float64(variance_of(gradient)) + ridge)


@inlined
def choose_test(
    node: Any, histogram: np.ndarray, tried: np.ndarray, rule: Rule, unit: float, spread: float, generator: np.ndarray
) -> None:
    """Leaves the merit at 0 if no test gains. `unit` is the fixed point's 1, and `spread` what chance alone gains."""
    total, ridge, least = node["gradient"], rule.ridge * unit, np.int64(rule.least_variance * unit)
    whole, most = _score(total, ridge), variance_of(total) - least
    for place in range(len(tried) if most >= least else 0):
        gradients = histogram[tried[place]["start"] : tried[place]["end"]]
        keep = -np.int64(tried[place]["ordered"])  # all ones where slots add up from the first
        best, low, high, taken = whole, 0, 0, 0
        for first in range(1 + (keep & (gradients[0] != 0))):  # the gaps go with the low values, then with the high
            inside = 0
            for slot in range(np.uint64(first), np.uint64(len(gradients))):
                inside = (inside & keep) + gradients[slot]
                if least <= variance_of(inside) <= most:
                    score = _score(inside, ridge) + _score(total - inside, ridge)
                    if score > best:
                        best, low, high, taken = score, first if keep else np.int64(slot), np.int64(slot), inside  # type: ignore[assignment]
        if best > whole:
            merit = math.sqrt((best - whole) / spread) + rule.noise * uniform(generator)
            if merit > node["merit"]:
                node["merit"], node["tried"], node["low"], node["high"], node["taken"] = merit, place, low, high, taken
