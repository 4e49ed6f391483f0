"""Acting on the rows whose probability is at least a threshold: what is found, and what that is worth."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from petcore.analysis.measures import ByRow, Measure, Measured
from petcore.evaluation.counts import Counts


class _Share(NamedTuple):
    """Of the rows that `among` picks, the share that `counted` does. Both take the labels and the flags."""

    label: str
    hint: str
    counted: ByRow
    among: ByRow


_SHARES = {
    "sensitivity": _Share(
        "Sensitivity", "The share of positive rows that are flagged.", lambda y, f: f, lambda y, f: y
    ),
    "specificity": _Share(
        "Specificity", "The share of negative rows that are not flagged.", lambda y, f: ~f, lambda y, f: ~y
    ),
    "ppv": _Share(
        "Positive predictive value", "The share of flagged rows that are positive.", lambda y, f: y, lambda y, f: f
    ),
    "npv": _Share(
        "Negative predictive value", "The share of unflagged rows that are negative.", lambda y, f: ~y, lambda y, f: ~f
    ),
    "flagged": _Share("Flagged", "The share of all rows that are flagged.", lambda y, f: f, lambda y, f: y | ~y),
}
# The four cells of a confusion table.
_LABELS, _FLAGS = np.array([True, True, False, False]), np.array([True, False, True, False])


def _confusion(counts: Counts, thresholds: np.ndarray) -> np.ndarray:
    """(4, n_thresholds): the rows in each cell. The thresholds ascend."""
    starts, cells = np.searchsorted(counts.probabilities, thresholds), []
    for rows in (counts.positives, counts.negatives):
        below = np.cumsum([part.sum() for part in np.split(rows, starts)])
        cells += [below[-1] - below[:-1], below[:-1]]
    return np.array(cells)


def _weighted_mean(value: ByRow, among: ByRow, threshold: float, counts: Counts) -> Measured:
    rows, values = _confusion(counts, np.array([threshold]))[:, 0] * among(_LABELS, _FLAGS), value(_LABELS, _FLAGS)
    if not (n_rows := rows.sum()):
        return Measured(np.nan, cause="there are no rows to take it of")
    mean = rows @ values / n_rows

    def influence(y: np.ndarray, p: np.ndarray) -> np.ndarray:
        cell = y.astype(bool), p >= threshold
        return among(*cell) * (value(*cell) - mean) / n_rows

    return Measured(mean, np.sqrt(rows @ (values - mean) ** 2 / max(n_rows - 1, 1) / n_rows), influence, n_rows=n_rows)


@cache
def net_benefit(threshold: float, flag_from: float | None = None) -> Measure:
    """Of Vickers and Elkin (2006). With `flag_from` at 0, it is that of flagging every row."""
    odds, cut = threshold / (1 - threshold), threshold if flag_from is None else flag_from
    return Measure(
        name=f"net_benefit_{threshold:.15g}",
        label="Net benefit",
        hint="True positives per row, less false positives weighed by the threshold's odds. Flagging none gives 0.",
        compute=partial(_weighted_mean, lambda y, f: f * np.where(y, 1, -odds), _SHARES["flagged"].among, cut),
        kind="mean",
        possible=(-odds, 1),
        decimals=4,
    )


@cache
def shares_at(threshold: float) -> dict[str, Measure]:
    return {
        name: Measure(
            name=f"{name}_{threshold:.15g}",
            label=share.label,
            hint=share.hint,
            compute=partial(_weighted_mean, share.counted, share.among, threshold),
            kind="share",
            possible=(0, 1),
        )
        for name, share in _SHARES.items()
    }


def decision_curve(repeats: Sequence[Counts], thresholds: np.ndarray) -> np.ndarray:
    """The net benefit at each threshold, with the repeats pooled."""
    found, _, false, _ = cells = np.sum([_confusion(counts, thresholds) for counts in repeats], axis=0)
    return (found - false * thresholds / (1 - thresholds)) / cells.sum(axis=0)


def share_curve(name: str, counts: Counts, thresholds: np.ndarray) -> np.ndarray:
    """One of `shares_at`, at each threshold."""
    cells, share = _confusion(counts, thresholds), _SHARES[name]
    among = share.among(_LABELS, _FLAGS)
    with np.errstate(invalid="ignore"):
        return cells[among & share.counted(_LABELS, _FLAGS)].sum(axis=0) / cells[among].sum(axis=0)
