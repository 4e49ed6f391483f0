"""Logistic regression by Newton's method, with optional row weights, an offset and a normal prior."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from petcore.logistic.kernels import add_dense, add_sparse, solve, weigh
from petcore.logistic.log_odds import quick_sigmoid

ROUGH = 1e-3  # a tolerance that is enough for predicting: a step this small leaves an error of about its square
_MOST_STEPS, _LONGEST_STEP = 100, 1024
_MOST_SOLVED = 300  # terms, since an exact step costs rows × terms²
_DAMPING = 1e-13  # of a term's sum of squares; it keeps steps finite where terms repeat each other


@dataclass(frozen=True)
class LogisticFit:
    coefficients: np.ndarray  # (n_terms,)
    curvature: np.ndarray | None  # the lower triangle of the loss's, with the prior's; None if the terms are too many

    @cached_property
    def covariance(self) -> np.ndarray:
        """Wald's, for independent rows whose weights are counts."""
        if self.curvature is None:
            raise ValueError(f"A fit of over {_MOST_SOLVED} terms has no covariance.")
        return np.linalg.inv(self.curvature + np.tril(self.curvature, -1).T)


def weighted_sums(terms: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """`terms @ coefficients`, with each row summed alone and in order."""
    sums = np.empty(len(terms))
    weigh(terms, coefficients, sums)
    return sums


def fit_logistic(
    terms: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray | float = 1.0,
    *,
    offset: np.ndarray | float = 0.0,
    prior: np.ndarray | float = 0.0,
    precision: np.ndarray | float = 0.0,
    start: np.ndarray | None = None,
    tolerance: float = 1e-8,
) -> LogisticFit:
    """Minimise the weighted log loss plus Σ precision·(coefficient − prior)²/2.

    `terms` is (n_rows, n_terms), with a column of ones if an intercept is wanted. A label may be a share of positives,
    so that one row with a weight stands for many. Without a prior, terms that separate the classes have no finite
    answer, and the caller must look for that.

    >>> fit = fit_logistic(np.ones((1, 1)), np.array([0.75]), weights=100)
    >>> print(f"{fit.coefficients[0]:.4f} {fit.covariance[0, 0]:.4f}")  # ln 3, and 1/75 + 1/25
    1.0986 0.0533
    """
    terms = np.ascontiguousarray(terms, np.float64)
    n_rows, n_terms = terms.shape
    diagonal = np.full(n_terms, precision, np.float64)
    if not diagonal.all():
        squares = np.einsum("r,rt,rt->t", np.broadcast_to(weights, n_rows), terms, terms)
        diagonal = np.maximum(diagonal, _DAMPING * np.where(squares, squares, 1))

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        logits = weighted_sums(terms, coefficients) + offset
        penalty = np.sum(precision * (coefficients - prior) ** 2) / 2
        return np.sum(weights * (np.logaddexp(0, logits) - labels * logits)) + penalty, logits

    coefficients = np.full(n_terms, prior if start is None else start, np.float64)
    best, logits = loss(coefficients)
    # Where most terms are 0 it is quicker to pass over those, and otherwise to take four rows at a time.
    n_dense = n_rows // 4 * 4 if 5 * np.count_nonzero(terms) > terms.size else 0
    present = np.empty(n_terms, np.uint32)
    for _ in range(_MOST_STEPS):
        predicted = quick_sigmoid(logits)
        step, curvature = precision * (coefficients - prior), None
        misses, variances = weights * (predicted - labels), weights * predicted * (1 - predicted)
        if n_terms <= _MOST_SOLVED:
            curvature = np.diag(diagonal)
            add_dense(terms[:n_dense], misses, variances, step, curvature)
            add_sparse(terms[n_dense:], misses[n_dense:], variances[n_dense:], present, step, curvature)
            solve(curvature.copy(), step)
        else:
            step = _approximate_step(terms, variances, diagonal, step + np.einsum("rt,r->t", terms, misses))
        step /= 2 ** np.ceil(np.log2(max(1, np.abs(step).max() / _LONGEST_STEP)))
        while (size := np.abs(step).max()) > tolerance:
            trial = loss(coefficients - step)
            if trial[0] <= best or size <= ROUGH:  # rounding in the loss would hide the gain of a short step
                best, logits = trial
                break
            step /= 2
        coefficients = coefficients - step
        if not size > tolerance:
            break
    return LogisticFit(coefficients, curvature)


def _approximate_step(
    terms: np.ndarray, variances: np.ndarray, diagonal: np.ndarray, gradient: np.ndarray
) -> np.ndarray:
    """Newton's step by conjugate gradients, which never form the curvature."""
    from scipy.sparse import diags
    from scipy.sparse.linalg import LinearOperator, cg

    def times_curvature(vector: np.ndarray) -> np.ndarray:
        return np.einsum("rt,r->t", terms, variances * np.einsum("rt,t->r", terms, vector)) + diagonal * vector

    curvature = LinearOperator((len(gradient),) * 2, times_curvature, dtype=np.float64)
    scales = diags(1 / (np.einsum("r,rt,rt->t", variances, terms, terms) + diagonal))
    return cg(curvature, gradient, rtol=0.03, maxiter=200, M=scales)[0]
