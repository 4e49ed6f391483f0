"""Can these probabilities be trusted? Each function takes one learner's counts, one per repeat."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import scipy

from petcore.analysis.inference import ALPHA, wilson
from petcore.evaluation.binning import Bins, bin_counts, default_bins, in_cells, merge_close
from petcore.evaluation.counts import Counts, pool
from petcore.evaluation.decomposition import decompose

RESAMPLES = 400


def rows_per_repeat(repeats: Sequence[Counts]) -> float:
    """The mean size of a test set."""
    return float(np.mean([counts.positives.sum() + counts.negatives.sum() for counts in repeats]))


def base_rate(repeats: Sequence[Counts]) -> float:
    """The share of positives among the test rows."""
    return float(np.mean([counts.positives.sum() for counts in repeats])) / rows_per_repeat(repeats)


def reliability_bins(
    repeats: Sequence[Counts], binning: str = "default", bins: int = 10, *, most: int | None = None, worth: float = 1
) -> pd.DataFrame:
    """The occupied bins of the pooled repeats. `rows` is the mean per repeat, and sets the 95% Wilson interval.

    Of more than `most` bins, only those are kept that hold evenly spaced rows, so a full one is never passed over.
    `worth` is that of `Evidence`.
    """
    if binning == "default":
        binning, bins = "width", default_bins(round(rows_per_repeat(repeats)))
    found = bin_counts(pool(list(repeats)), binning, bins)
    if most and len(found.rows) > most:
        passed = found.rows.cumsum()
        kept = np.unique(np.searchsorted(passed, np.linspace(0, passed[-1], most)))
        found = Bins(*(column[kept] for column in found))
    rows, share = found.rows / len(repeats), found.positives / found.rows
    low, high = wilson(share, rows * worth)
    return pd.DataFrame(
        {
            "bin_low": found.low,
            "bin_high": found.high,
            "rows": rows,
            "mean_probability": found.mean_probability,
            "observed_share": share,
            "low": low,
            "high": high,
        }
    )


def histogram(repeats: Sequence[Counts], bins: int = 20, top: float = 1.0) -> pd.DataFrame:
    """The share of all rows, and of each class, in `bins` equal steps up to `top`. The last holds any above it."""
    edges = top * np.arange(bins + 1) / bins
    _, positives, negatives = in_cells(repeats, edges[:-1])
    rows = positives + negatives
    shares = {"share": rows, "share_of_positives": positives, "share_of_negatives": negatives}
    shares = {name: part / max(part.sum(), 1) for name, part in shares.items()}
    return pd.DataFrame({"low": edges[:-1], "high": edges[1:]} | shares)


def consistency_band(repeats: Sequence[Counts], worth: float = 1) -> pd.DataFrame:
    """Where the isotonic curve of one test set would lie, at each point 95% of the time, were the learner calibrated.

    Test sets are drawn from the pooled probabilities, and outcomes from those (Dimitriadis, Gneiting, Jordan, 2021).
    """
    probabilities, positives, negatives = merge_close(repeats, np.arange(200) / 200)
    random = np.random.default_rng(0)
    shares = (positives + negatives) / (positives + negatives).sum()
    curves = []
    for rows in random.multinomial(max(1, round(rows_per_repeat(repeats) * worth)), shares, size=RESAMPLES):
        drawn, rows = probabilities[rows > 0], rows[rows > 0]
        fitted = scipy.optimize.isotonic_regression(random.binomial(rows, drawn) / rows, weights=rows).x
        curves.append(np.interp(probabilities, drawn, fitted))
    low, high = np.quantile(curves, [ALPHA / 2, 1 - ALPHA / 2], axis=0)
    return pd.DataFrame({"probability": probabilities, "low": low, "high": high})


def decomposition(repeats: Sequence[Counts], binning: str = "default", bins: int = 10) -> dict[str, float]:
    """Means over repeats, each binned alone as in the scores."""
    return pd.DataFrame([decompose(counts, binning, bins) for counts in repeats]).mean().to_dict()
