"""Logistic regression of the outcome on functions of the probability, by maximum likelihood."""

from typing import NamedTuple

import numpy as np
from scipy import special

from petcore.evaluation.counts import Counts


class LogisticFit(NamedTuple):
    weights: np.ndarray
    covariance: np.ndarray  # Wald's


def separates(counts: Counts) -> bool:
    """Whether some threshold has no positive row on one side and no negative on the other."""
    yes, no = counts.probabilities[counts.positives > 0], counts.probabilities[counts.negatives > 0]
    return not (len(yes) and len(no)) or yes.min() >= no.max() or no.min() >= yes.max()


def fit_logistic(terms: np.ndarray, offset: np.ndarray | float, counts: Counts) -> LogisticFit:
    """By Newton's method. `terms` is (n_terms, n_probabilities)."""
    rows, start = counts.positives + counts.negatives, np.zeros(len(terms))
    if len(rows) > 20_000:  # a sample gets close, at a fraction of the cost
        some = slice(None, None, len(rows) // 5000)
        sample = Counts(*(column[some] for column in counts))
        if not separates(sample):
            start = fit_logistic(terms[:, some], np.broadcast_to(offset, rows.shape)[some], sample).weights

    def loss(logits: np.ndarray) -> float:
        return np.sum(rows * np.logaddexp(0, logits) - counts.positives * logits)

    weights = start
    for _ in range(100):
        logits = weights @ terms + offset
        fitted = special.expit(logits)
        covariance = np.linalg.pinv((terms * (rows * fitted * (1 - fitted))) @ terms.T, rcond=1e-30)
        step = covariance @ (terms @ (counts.positives - rows * fitted))
        moves = step @ terms
        if (largest := np.abs(moves).max()) < 1e-8:
            return LogisticFit(weights + step, covariance)
        # A long step may overshoot, above all where p is near 0 or 1. One that moves no logit by 0.5 cannot.
        scale = min(1, 20 / largest)
        while scale * largest > 0.5 and loss(logits + scale * moves) > loss(logits):
            scale /= 2
        weights = weights + scale * step
    return LogisticFit(weights, covariance)
