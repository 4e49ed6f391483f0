"""Can these probabilities be trusted? Each function takes one learner's counts, one per repeat."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import optimize, special

from petcore.analysis.inference import ALPHA, Estimate, Z, corrected_mean
from petcore.evaluation.binning import Bins, bin_counts, default_bins
from petcore.evaluation.counts import Counts, pool

RESAMPLES = 400
_LOGIT_EDGES = np.concatenate([[0, 1e-300], special.expit(np.arange(-21, 21, 0.01)), [1]])


def rows_per_repeat(repeats: Sequence[Counts]) -> float:
    """The mean size of a test set."""
    return float(np.mean([counts.positives.sum() + counts.negatives.sum() for counts in repeats]))


def base_rate(repeats: Sequence[Counts]) -> float:
    """The share of positives among the test rows."""
    return float(np.mean([counts.positives.sum() for counts in repeats])) / rows_per_repeat(repeats)


def reliability_bins(
    repeats: Sequence[Counts], binning: str = "default", bins: int = 10, *, most: int | None = None
) -> pd.DataFrame:
    """The occupied bins of the pooled repeats. `rows` is the mean per repeat, and sets the 95% Wilson interval.

    Of more than `most` bins, only those are kept that hold evenly spaced rows, so a full one is never passed over.
    """
    if binning == "default":
        binning, bins = "width", default_bins(round(rows_per_repeat(repeats)))
    found = bin_counts(pool(list(repeats)), binning, bins)
    if most and len(found.rows) > most:
        passed = found.rows.cumsum()
        kept = np.unique(np.searchsorted(passed, np.linspace(0, passed[-1], most)))
        found = Bins(*(column[kept] for column in found))
    rows, share = found.rows / len(repeats), found.positives / found.rows
    low, high = wilson(share, rows)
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


def wilson(share: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Written out because scipy's takes whole counts only."""
    pull = Z**2 / rows
    centre, margin = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return np.clip((centre - margin) / (1 + pull), 0, share), np.clip((centre + margin) / (1 + pull), share, 1)


def histogram(repeats: Sequence[Counts], bins: int = 20, top: float = 1.0) -> pd.DataFrame:
    """The share of all rows, and of each class, in `bins` equal steps up to `top`. The last holds any above it."""
    edges = top * np.arange(bins + 1) / bins
    _, positives, negatives = _cells(repeats, edges[:-1])
    rows = positives + negatives
    shares = {"share": rows, "share_of_positives": positives, "share_of_negatives": negatives}
    shares = {name: part / max(part.sum(), 1) for name, part in shares.items()}
    return pd.DataFrame({"low": edges[:-1], "high": edges[1:]} | shares)


def consistency_band(repeats: Sequence[Counts]) -> pd.DataFrame:
    """Where the isotonic curve of one test set would lie, at each point 95% of the time, were the learner calibrated.

    Test sets are drawn from the pooled probabilities, and outcomes from those (Dimitriadis, Gneiting, Jordan, 2021).
    """
    probabilities, positives, negatives = _occupied(_cells(repeats, np.arange(200) / 200))
    random = np.random.default_rng(0)
    shares = (positives + negatives) / (positives + negatives).sum()
    curves = []
    for rows in random.multinomial(round(rows_per_repeat(repeats)), shares, size=RESAMPLES):
        drawn, rows = probabilities[rows > 0], rows[rows > 0]
        fitted = optimize.isotonic_regression(random.binomial(rows, drawn) / rows, weights=rows).x
        curves.append(np.interp(probabilities, drawn, fitted))
    low, high = np.quantile(curves, [ALPHA / 2, 1 - ALPHA / 2], axis=0)
    return pd.DataFrame({"probability": probabilities, "low": low, "high": high})


def decomposition(repeats: Sequence[Counts], binning: str = "default", bins: int = 10) -> dict[str, float]:
    """Means over repeats, each binned alone as in the scores: mse = refinement + calibration + within_bins."""
    return pd.DataFrame([_decompose(counts, binning, bins) for counts in repeats]).mean().to_dict()


def _decompose(counts: Counts, binning: str, bins: int) -> dict[str, float]:
    p, found = counts.probabilities, bin_counts(counts, binning, bins)
    rows, stated, observed = found.rows, found.mean_probability, found.positives / found.rows
    n_rows, noise = rows.sum(), observed * (1 - observed)
    mse = (np.einsum("i,i,i", counts.positives, 1 - p, 1 - p) + np.einsum("i,i,i", counts.negatives, p, p)) / n_rows
    refinement = (rows * noise).sum() / n_rows
    fitted = binning == "isotonic"  # bins fitted to the labels have no floor, and leave nothing within them
    calibration = mse - refinement if fitted else (rows * (observed - stated) ** 2).sum() / n_rows
    bias = (rows * noise / np.maximum(rows - 1, 1)).sum() / n_rows
    return {
        "mse": mse,
        "refinement": refinement,
        "calibration": calibration,
        "within_bins": mse - refinement - calibration,
        "noise_floor": np.nan if fitted else (stated * (1 - stated)).sum() / n_rows,
        "debiased_calibration": np.nan if fitted else calibration - bias,
        "expected_calibration_error": (rows * np.abs(observed - stated)).sum() / n_rows,
    }


def overconfidence(repeats: Sequence[Counts], test_ratio: float) -> Estimate:
    """The mean probability of the likelier class, less how often that class is right."""
    stated, right = np.array([_sureness(counts) for counts in repeats]).T
    return corrected_mean(stated - right, test_ratio, (-1, 1))


def merge_close(repeats: Sequence[Counts]) -> Counts:
    """The repeats pooled, with probabilities merged whose logits are within about 0.01. Exact 0 and 1 stay apart."""
    return _occupied(_cells(repeats, _LOGIT_EDGES))


def _sureness(counts: Counts) -> tuple[float, float]:
    p, rows = counts.probabilities, counts.positives + counts.negatives
    yes = np.searchsorted(p, 0.5, side="right")
    right = counts.negatives[:yes].sum() + counts.positives[yes:].sum()
    return (rows * np.maximum(p, 1 - p)).sum() / rows.sum(), right / rows.sum()


def _cells(repeats: Sequence[Counts], lower_edges: np.ndarray) -> np.ndarray:
    """(3, n_cells): the pooled sum of p, positives and negatives in fixed cells, which needs no sorting."""
    totals = np.zeros((3, len(lower_edges)))
    for p, positives, negatives in repeats:
        starts = np.searchsorted(p, lower_edges)
        occupied = np.diff(starts, append=len(p)) > 0
        for total, column in zip(totals, (p * (positives + negatives), positives, negatives), strict=True):
            total[occupied] += np.add.reduceat(column, starts[occupied])
    return totals


def _occupied(cells: np.ndarray) -> Counts:
    weighted, positives, negatives = cells[:, cells[1] + cells[2] > 0]
    return Counts(np.minimum(weighted / (positives + negatives), 1), positives, negatives)


def quantiles(counts: Counts, shares: Sequence[float]) -> np.ndarray:
    """The probabilities below which these shares of the rows lie."""
    passed = np.cumsum(counts.positives + counts.negatives)
    return counts.probabilities[np.searchsorted(passed, np.array(shares) * passed[-1]).clip(max=len(passed) - 1)]
