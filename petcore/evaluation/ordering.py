"""Metrics of how well probabilities put the rows in order."""

from petcore.evaluation.counts import Counts
from petcore.jit import inlined, kernel


@inlined
def _pairs_in_order(counts: Counts) -> tuple[float, float, float]:
    """The positive–negative pairs with the positive ahead, ties counting half; then the two classes' sizes."""
    pairs = positives = negatives = 0.0
    for index in range(len(counts.probabilities)):
        pairs += counts.positives[index] * (negatives + counts.negatives[index] / 2)
        positives += counts.positives[index]
        negatives += counts.negatives[index]
    return pairs, positives, negatives


@kernel
def auc(counts: Counts) -> float:
    """The area under the ROC curve, ties counting half. 0.5 is chance and 1 the best; NaN with one class."""
    pairs, positives, negatives = _pairs_in_order(counts)
    return pairs / (positives * negatives)


@kernel
def aulc(counts: Counts) -> float:
    """The area under the lift chart, π/2 + (1 − π)·AUC. 0.5 is chance and 1 − π/2 the best; NaN where AUC is."""
    pairs, positives, negatives = _pairs_in_order(counts)
    return (positives / 2 + negatives * (pairs / (positives * negatives))) / (positives + negatives)
