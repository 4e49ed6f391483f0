"""The covariance of a logistic regression's coefficients when its rows come in groups."""

import numpy as np

from petcore.logistic.fit import LogisticFit, weighted_sums
from petcore.logistic.log_odds import sigmoid

_MOST_CORRECTED = 200  # groups; a smaller one has too little sway over the fit to need the correction


def clustered_covariance(
    fit: LogisticFit, terms: np.ndarray, labels: np.ndarray, groups: np.ndarray, weights: np.ndarray | float = 1.0
) -> np.ndarray:
    """The jackknife over groups, with one Newton step for each that is left out. `groups` are numbers from 0.

    It is the usual sandwich, corrected for each group's sway over the fit, without which few groups give intervals
    that are too narrow. Use it with Student's t on one degree of freedom fewer than the groups.
    """
    sizes, predicted = np.bincount(groups), sigmoid(weighted_sums(terms, fit.coefficients))
    if len(sizes) < 2:
        return np.full_like(fit.covariance, np.nan)
    misses, variances = weights * (labels - predicted), weights * predicted * (1 - predicted)
    gradients = np.column_stack([np.bincount(groups, misses * term) for term in terms.T])
    changes, curvature = gradients @ fit.covariance, np.linalg.inv(fit.covariance)
    for group in np.argsort(-sizes, kind="stable")[:_MOST_CORRECTED]:
        rows = np.flatnonzero(groups == group)
        own = (terms[rows].T * variances[rows]) @ terms[rows]
        changes[group] = np.linalg.solve(curvature - own, gradients[group])
    return changes.T @ changes * (1 - 1 / len(sizes))
