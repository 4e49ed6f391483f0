"""Which rows are equal, and which must stay on one side of every split."""

import numpy as np

from petcore.data.cells import canonical
from petcore.data.dataset import row_blocks


def row_hashes(values: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
    """A uint64 for each of these rows (None is all). Saved models rely on it, so it must never change.

    Among ten million rows, the odds that any two collide are three in a million.
    """
    rows = np.arange(len(values)) if rows is None else rows
    hashes, places = np.empty(len(rows), np.uint64), np.arange(1, values.shape[1] + 1, dtype=np.uint64) << np.uint64(32)
    for block in row_blocks(len(rows), values.shape[1]):
        cells = canonical(values[rows[block]].astype(np.float32, copy=False))
        hashes[block] = _scrambled(_scrambled(cells.view(np.uint32) | places).sum(axis=1))
    return hashes


def _scrambled(words: np.ndarray) -> np.ndarray:
    """The finaliser of SplitMix64."""
    words = (words ^ words >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ words >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return words ^ words >> np.uint64(31)


def labelled_hashes(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Equal for rows that are equal in every feature and in the outcome."""
    return row_hashes(values) + (labels.astype(np.uint64) << np.uint64(32))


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
