"""Quantiles that give no one's exact value away, for what a model keeps of a column."""

import numpy as np

from petcore.data.dataset import Dataset

_LEAST_HOLDERS = 5
_LEAST_SHARE_OF_A_DATE = 0.05  # one person's birth date may fill several rows
_NEIGHBOURS = 3  # on either side


def coarse_quantiles(data: Dataset, rows: np.ndarray, column: int, shares: np.ndarray) -> np.ndarray:
    """The float32 values at these ascending shares of a numeric column, which must have a value in some row.

    A value that five rows hold (five groups, if there are groups) is kept. Any other is rounded to a step that is
    about as wide as its nearest neighbours lie apart. The shares 0 and 1 are rounded outwards, and so bound the column.
    """
    cells = data.values[rows, column].astype(np.float64)
    known = ~np.isnan(cells)
    ordered = held = np.sort(cells[known])
    least_holders = _LEAST_HOLDERS
    if data.groups is not None:
        groups = data.groups[rows]
        held = np.unique(cells[known] + 1j * groups[known]).real  # each value once for each group that has it
        least_holders = min(_LEAST_HOLDERS, len(np.unique(groups)))
    exact = ordered[np.round(shares * (len(ordered) - 1)).astype(int)]
    is_common = _count(held, exact) >= least_holders
    if data.features[column].kind == "date":
        is_common &= _count(ordered, exact) >= _LEAST_SHARE_OF_A_DATE * len(ordered)
        held = np.unique(held)

    last = np.minimum(np.maximum(held.searchsorted(exact), _NEIGHBOURS) + _NEIGHBOURS, len(held) - 1)
    apart = held[last] - held[np.maximum(last - 2 * _NEIGHBOURS, 0)]
    step = round_step(np.where(apart, apart, np.where(exact, np.abs(exact), 1)))
    steps = (exact / step).round(5)  # a float32 such as 0.3 is a whole number of steps, too
    steps = np.select([shares == 0, shares == 1], [np.floor(steps), np.ceil(steps)], steps.round())
    largest = np.finfo(np.float32).max
    coarse = np.where(is_common, exact, steps * step).clip(-largest, largest)
    return np.sort(coarse).astype(np.float32) + np.float32(0)  # the sum turns −0 into 0


def _count(ordered: np.ndarray, values: np.ndarray) -> np.ndarray:
    return ordered.searchsorted(values, "right") - ordered.searchsorted(values)


def round_step(widths: np.ndarray) -> np.ndarray:
    """The largest of 1, 2, 5, 10, … (or their tenths) within each width.

    >>> round_step(np.array([0.3, 1, 70])).tolist()
    [0.2, 1.0, 50.0]
    """
    widths = widths * 1.001
    power = 10 ** np.floor(np.log10(widths))
    return power * np.select([widths >= 5 * power, widths >= 2 * power], [5, 2], 1)
