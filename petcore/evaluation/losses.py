"""Metrics that judge each row by itself."""

import math

from petcore.evaluation.counts import Counts
from petcore.jit import inlined, kernel


@kernel
def mse(counts: Counts) -> float:
    """The mean of (y − p)², which is the Brier score (Brier, 1950). From 0, the best, to 1."""
    total = rows = 0.0
    for index, p in enumerate(counts.probabilities):
        total += counts.positives[index] * (1 - p) ** 2 + counts.negatives[index] * p**2
        rows += counts.positives[index] + counts.negatives[index]
    return total / rows


@inlined
def _bits(counts: Counts, margin: float) -> float:
    total = rows = 0.0
    for index, p in enumerate(counts.probabilities):
        p = min(1 - margin, max(margin, p))
        if counts.positives[index]:
            total -= counts.positives[index] * math.log2(p)
        if counts.negatives[index]:
            total -= counts.negatives[index] * math.log2(1 - p)
        rows += counts.positives[index] + counts.negatives[index]
    return total / rows


@kernel
def cross_entropy(counts: Counts) -> float:
    """The mean of −log₂ of the probability given to the true label, in bits. From 0, the best; infinite if
    any true label was given 0."""
    return _bits(counts, 0.0)


@kernel
def cross_entropy_clipped(counts: Counts) -> float:
    """Cross entropy with p held within [0.001, 0.999], which is always finite."""
    return _bits(counts, 0.001)


@inlined
def _confusion(counts: Counts) -> tuple[float, float, float, float]:
    """True positives, false positives, false negatives and true negatives. Exactly 0.5 predicts negative."""
    hits = false_alarms = misses = rejections = 0.0
    for index, p in enumerate(counts.probabilities):
        if p > 0.5:
            hits, false_alarms = hits + counts.positives[index], false_alarms + counts.negatives[index]
        else:
            misses, rejections = misses + counts.positives[index], rejections + counts.negatives[index]
    return hits, false_alarms, misses, rejections


@kernel
def error(counts: Counts) -> float:
    """The share of rows where (p > 0.5) differs from the label. From 0, the best, to 1."""
    hits, false_alarms, misses, rejections = _confusion(counts)
    return (false_alarms + misses) / (hits + false_alarms + misses + rejections)


@kernel
def precision(counts: Counts) -> float:
    """The share of positives among the rows with p > 0.5, up to 1, the best. It is 0 where there is no such row."""
    hits, false_alarms, _, _ = _confusion(counts)
    return hits / (hits + false_alarms) if hits else 0.0


@kernel
def predicted_positives(counts: Counts) -> int:
    hits, false_alarms, _, _ = _confusion(counts)
    return int(hits + false_alarms)
