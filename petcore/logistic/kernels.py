"""The sums and the elimination of a Newton step.

They are written out because a library's BLAS sums vary with its number of threads, and a study's results must not.
"""

import numpy as np

from petcore.jit import kernel


@kernel
def weigh(terms: np.ndarray, coefficients: np.ndarray, sums: np.ndarray) -> None:
    for row in range(len(terms)):
        total = 0.0
        for term in range(len(coefficients)):
            total += terms[row, term] * coefficients[term]
        sums[row] = total


@kernel
def add_dense(
    terms: np.ndarray, misses: np.ndarray, variances: np.ndarray, gradient: np.ndarray, curvature: np.ndarray
) -> None:
    """The rows' derivatives, as `add_sparse` adds them. The rows must come in fours."""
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
def add_sparse(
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
def solve(matrix: np.ndarray, vector: np.ndarray) -> None:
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
