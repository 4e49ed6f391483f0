"""Logistic regression under a normal prior, by Newton's method.

It is written out because a library's BLAS sums vary with its number of threads, and a study's results must not.
"""

import numpy as np

from petcore.jit import kernel

_SETTLED = 1e-3  # a step this small leaves an error of about its square
_MOST_STEPS = 50


def expit(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def weighted_sums(terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`terms @ weights`, with each row summed alone and in order."""
    sums = np.empty(len(terms))
    _weigh(terms, weights, sums)
    return sums


def fit_logistic(
    terms: np.ndarray, labels: np.ndarray, prior: np.ndarray, pull: np.ndarray, start: np.ndarray | None = None
) -> np.ndarray:
    """The weights that minimise the log loss plus Σ pull·(weight − prior)²/2. `terms` is (n_rows, n_terms) float64."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = weighted_sums(terms, weights)
        return np.sum(np.logaddexp(0, logits) - labels * logits) + np.sum(pull * (weights - prior) ** 2) / 2, logits

    weights = prior if start is None else start
    best, logits = loss(weights)
    # Where most terms are 0 it is quicker to pass over those, and otherwise to take four rows at a time.
    n_dense = len(terms) // 4 * 4 if 5 * np.count_nonzero(terms) > terms.size else 0
    present = np.empty(len(prior), np.uint32)
    for _ in range(_MOST_STEPS):
        predicted = expit(logits)
        step, curvature = pull * (weights - prior), np.diag(pull)
        misses, variances = predicted - labels, predicted * (1 - predicted)
        _add_dense(terms[:n_dense], misses, variances, step, curvature)
        _add_sparse(terms[n_dense:], misses[n_dense:], variances[n_dense:], present, step, curvature)
        _solve(curvature, step)
        while np.abs(step).max() > _SETTLED and (trial := loss(weights - step))[0] > best:
            step /= 2
        if np.abs(step).max() <= _SETTLED:
            return weights - step
        weights, (best, logits) = weights - step, trial
    return weights


@kernel
def _weigh(terms: np.ndarray, weights: np.ndarray, sums: np.ndarray) -> None:
    for row in range(len(terms)):
        total = 0.0
        for term in range(len(weights)):
            total += terms[row, term] * weights[term]
        sums[row] = total


@kernel
def _add_dense(
    terms: np.ndarray, misses: np.ndarray, variances: np.ndarray, gradient: np.ndarray, curvature: np.ndarray
) -> None:
    """The rows' derivatives, as `_add_sparse` adds them. The rows must come in fours."""
    for first in range(0, len(terms), 4):
        a, b, c, d = terms[first], terms[first + 1], terms[first + 2], terms[first + 3]
        miss, variance = misses[first:], variances[first:]
        for term in range(len(gradient)):
            gradient[term] += miss[0] * a[term] + miss[1] * b[term] + miss[2] * c[term] + miss[3] * d[term]
            of_a, of_b = variance[0] * a[term], variance[1] * b[term]
            of_c, of_d = variance[2] * c[term], variance[3] * d[term]
            line = curvature[term]
            for other in range(np.uint64(term + 1)):
                line[other] += (of_a * a[other] + of_b * b[other]) + (of_c * c[other] + of_d * d[other])


@kernel
def _add_sparse(
    terms: np.ndarray,
    misses: np.ndarray,
    variances: np.ndarray,
    present: np.ndarray,
    gradient: np.ndarray,
    curvature: np.ndarray,
) -> None:
    """Only the lower triangle of `curvature` is filled. `present` lists a row's terms that are not 0."""
    for index, row in enumerate(terms):
        n_present = 0
        for term, value in enumerate(row):
            present[n_present] = term
            n_present += value != 0
        for place in range(n_present):
            term = present[place]
            gradient[term] += misses[index] * row[term]
            line, scale = curvature[term], variances[index] * row[term]
            for other in present[: place + 1]:
                line[other] += scale * row[other]


@kernel
def _solve(matrix: np.ndarray, vector: np.ndarray) -> None:
    """Turn `vector` into matrix⁻¹·vector by elimination, given the lower triangle of a positive definite matrix."""
    for last in range(len(vector) - 1, 0, -1):
        pivot = matrix[last]
        for term in range(last):
            line, scale = matrix[term], pivot[term] / pivot[last]
            vector[term] -= scale * vector[last]
            for other in range(term + 1):
                line[other] -= scale * pivot[other]
    for term in range(len(vector)):
        for other in range(term):
            vector[term] -= matrix[term, other] * vector[other]
        vector[term] /= matrix[term, term]
