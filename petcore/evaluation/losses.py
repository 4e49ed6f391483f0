"""Metrics that judge each row by itself."""

import math

from petcore.evaluation.confusion import confusion
from petcore.evaluation.counts import Counts
from petcore.jit import inlined, kernel

ABOVE_HALF = math.nextafter(0.5, 1)  # in the paper, exactly 0.5 predicts negative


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


def _at_half(counts: Counts) -> list[float]:
    return [cell.item() for cell in confusion(counts, ABOVE_HALF)]


def error(counts: Counts) -> float:
    """The share of rows where (p > 0.5) differs from the label. From 0, the best, to 1."""
    hits, false_alarms, misses, rejections = _at_half(counts)
    return (false_alarms + misses) / (hits + false_alarms + misses + rejections)


def precision(counts: Counts) -> float:
    """The share of positives among the rows with p > 0.5, up to 1, the best. It is 0 where there is no such row."""
    hits, false_alarms, _, _ = _at_half(counts)
    return hits / (hits + false_alarms) if hits else 0.0


def predicted_positives(counts: Counts) -> int:
    return round(sum(_at_half(counts)[:2]))
