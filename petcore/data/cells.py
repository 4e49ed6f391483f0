"""Small steps on cells as a data set holds them: floats, with NaN for a gap and a category as its code."""

from collections.abc import Iterable

import numpy as np


def distinct(cells: np.ndarray) -> np.ndarray:
    """The values that occur, in ascending order. A gap is none."""
    return np.unique(cells[~np.isnan(cells)])


def canonical(cells: np.ndarray) -> np.ndarray:
    """For hashing. NaN and 0 each have several forms in bits, so a gap becomes infinity and −0 becomes 0."""
    return np.where(np.isnan(cells), np.inf, cells + 0)


def recoded(codes: np.ndarray, by_code: Iterable[float | None]) -> np.ndarray:
    """Each code's item in `by_code`, where None stands for a gap. A gap stays one.

    >>> recoded(np.array([1, np.nan, 0, 2]), [5, 7, None]).tolist()
    [7.0, nan, 5.0, nan]
    """
    return np.array([*by_code, None], float)[np.nan_to_num(codes, nan=-1).astype(int)]
