"""Which rows must stay on one side of every split."""

import numpy as np

_BLOCK_CELLS = 500_000


def identical_rows(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A number for each row, shared by the rows that are equal in every feature and in the outcome."""
    return numbered(row_hashes(values, labels))


def row_hashes(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """64 bits for each row: among ten million rows, the odds that any two collide are three in a million."""
    hashes = labels.astype(np.uint64)
    salts = np.arange(1, values.shape[1] + 1, dtype=np.uint64) << np.uint64(32)
    step = max(1, _BLOCK_CELLS // values.shape[1])
    for start in range(0, len(values), step):
        block = values[start : start + step]
        mixed = np.where(np.isnan(block), np.inf, block + 0).astype(np.float32).view(np.uint32) + salts
        for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            mixed ^= mixed >> np.uint64(30)
            mixed *= np.uint64(multiplier)
        hashes[start : start + step] += (mixed ^ (mixed >> np.uint64(31))).sum(axis=1)
    return hashes


def numbered(keys: np.ndarray) -> np.ndarray:
    """Equal keys get one number, in the order of first appearance. Each NaN stands alone.

    >>> numbered(np.array([7, np.nan, 2, 7, np.nan]))
    array([0, 1, 2, 0, 3], dtype=int32)
    """
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True, equal_nan=False)
    return np.argsort(np.argsort(first)).astype(np.int32)[inverse]


def merged(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The smallest groups that keep the groups of both numberings whole."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    n_rows = len(first)
    links = coo_array((np.ones(n_rows, dtype=bool), (first, second + n_rows)), shape=(2 * n_rows, 2 * n_rows))
    return numbered(connected_components(links, directed=False)[1][first])
