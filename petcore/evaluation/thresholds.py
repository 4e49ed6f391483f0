"""Measures of acting on the rows whose probability is at least a threshold: what is found, and what that is worth."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from petcore.evaluation.confusion import Confusion, confusion
from petcore.evaluation.counts import Counts
from petcore.evaluation.measure import Measure, Measured

_EVERY = (1, 1, 1, 1)


class _Mean(NamedTuple):
    """The mean of `values` over the rows in the cells that `among` marks. Both are in the order of `Confusion`."""

    values: tuple[float, ...]
    among: tuple[int, ...]

    def measured(self, threshold: float, counts: Counts) -> Measured:
        values, among = np.array(self.values), np.array(self.among)
        rows = np.ravel(confusion(counts, threshold)) * among
        if not (n_rows := rows.sum()):
            return Measured(np.nan, cause="there are no rows to take it of")
        mean = rows @ values / n_rows
        error = np.sqrt(rows @ (values - mean) ** 2 / max(n_rows - 1, 1) / n_rows)
        by_cell = among * (values - mean) / n_rows
        return Measured(mean, error, lambda y, p: by_cell[(y == 0) + 2 * (p < threshold)], n_rows=n_rows)


_SHARES = {
    "sensitivity": ("Sensitivity", "positive rows that are flagged", _Mean((1, 0, 0, 0), (1, 0, 1, 0))),
    "specificity": ("Specificity", "negative rows that are not flagged", _Mean((0, 0, 0, 1), (0, 1, 0, 1))),
    "ppv": ("Positive predictive value", "flagged rows that are positive", _Mean((1, 0, 0, 0), (1, 1, 0, 0))),
    "npv": ("Negative predictive value", "unflagged rows that are negative", _Mean((0, 0, 0, 1), (0, 0, 1, 1))),
    "flagged": ("Flagged", "all rows that are flagged", _Mean((1, 1, 0, 0), _EVERY)),
}


@lru_cache(maxsize=1000)
def shares_at(threshold: float) -> dict[str, Measure]:
    return {
        name: Measure(
            f"{name}_{threshold:.15g}",
            label,
            None,
            f"The share of {what}.",
            with_error=partial(mean.measured, threshold),
            kind="share",
        )
        for name, (label, what, mean) in _SHARES.items()
    }


@lru_cache(maxsize=1000)
def net_benefit(threshold: float, *, flag_from: float | None = None, over_all: bool = False) -> Measure:
    """Of Vickers and Elkin (2006). With `flag_from` at 0 it is that of flagging all; `over_all` subtracts that."""
    odds = threshold / (1 - threshold)
    values = (0, 0, -1, odds) if over_all else (1, -odds, 0, 0)
    return Measure(
        f"net_benefit_{threshold:.15g}",
        "Net benefit",
        True,
        "True positives per row, less false positives weighed by the threshold's odds. Flagging none gives 0.",
        with_error=partial(_Mean(values, _EVERY).measured, threshold if flag_from is None else flag_from),
        possible=(min(values), max(values)),
        decimals=4,
    )


def mean_confusion(repeats: Sequence[Counts], thresholds: np.ndarray) -> Confusion:
    """The rows in each cell, in the mean of the repeats."""
    return Confusion(*np.mean([confusion(counts, thresholds) for counts in repeats], axis=0))


def decision_curve(cells: Confusion, thresholds: np.ndarray) -> np.ndarray:
    """The net benefit at each threshold."""
    return (cells.true_positives - cells.false_positives * thresholds / (1 - thresholds)) / np.sum(cells, axis=0)


def share_curve(name: str, cells: Confusion) -> np.ndarray:
    """One of `shares_at`, at each threshold."""
    values, among = _SHARES[name][2]
    with np.errstate(invalid="ignore"):
        return np.dot(values, cells) / np.dot(among, cells)
