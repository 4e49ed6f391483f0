"""Do the metrics agree? Rank correlations between them, signed so that +1 is full agreement on what is better."""

import numpy as np
import pandas as pd

from petcore.analysis.grid import Grid, loss, mean
from petcore.evaluation.registry import PAPER_METRICS


def across_learners(grid: Grid) -> np.ndarray:
    """(n_datasets, 9, 9): how alike two metrics rank the learners' means on each data set."""
    losses = np.stack([loss(metric, grid.by_dataset(grid.finite(metric))) for metric in PAPER_METRICS], axis=-1)
    return np.array([_spearman(scores) for scores in losses])


def within_learner(grid: Grid, learner: str) -> np.ndarray:
    """(n_datasets, 9, 9): how alike two metrics rank one learner's fits, of every size and repeat."""
    grid = grid.only(learners=[learner])
    losses = np.stack([loss(metric, grid[grid.finite(metric)]) for metric in PAPER_METRICS], axis=-1)
    return np.array([_spearman(scores[rows >= 0]) for scores, rows in zip(losses, grid.rows, strict=True)])


def metric_agreement(grid: Grid, learner: str) -> pd.DataFrame:
    """A row for each pair of metrics. Correlations are taken within a data set, since base rates shift metrics."""
    second, first = np.tril_indices(len(PAPER_METRICS), -1)
    return pd.DataFrame(
        {
            "metric": np.array(PAPER_METRICS)[first],
            "other_metric": np.array(PAPER_METRICS)[second],
            "across_learners": mean(across_learners(grid), axis=0)[first, second],
            "within_learner": mean(within_learner(grid, learner), axis=0)[first, second],
        }
    )


def _spearman(scores: np.ndarray) -> np.ndarray:
    """Between columns; NaN for one that is constant or holds NaN, and with fewer than three rows."""
    if len(scores) < 3:
        return np.full((scores.shape[1],) * 2, np.nan)
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.corrcoef(pd.DataFrame(scores.round(12)).rank().to_numpy(), rowvar=False)
