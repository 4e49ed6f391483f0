"""Is one learner really better than another? Scores must be finite or NaN: see `Grid.finite`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from petcore.analysis.evidence import Evidence
from petcore.analysis.grid import Grid, loss, room
from petcore.analysis.inference import ALPHA, NEGLIGIBLE, Estimate, corrected_mean, datasets_needed, holm, signed_rank
from petcore.evaluation.registry import METRICS


def against_leader(grid: Grid, metric: str, rows: Evidence | None = None) -> pd.DataFrame:
    """On one data set, each learner against the one with the best mean; best first.

    `behind` is the mean paired difference, positive where the leader is better. `low` and `high` bound it at 95%
    for that pair alone, while `p_holm` and `differs` allow for the number of learners. The pairs are the
    repeats or, where the design has fixed test `rows`, those.
    """
    means = grid.overall(metric)
    order = np.argsort(loss(metric, means), kind="stable")
    if rows is None:
        by_repeat, widest = loss(metric, grid[metric][0, order].mean(axis=1)), METRICS[metric].ceiling
        behind = corrected_mean(by_repeat - by_repeat[0], grid.test_ratio, (-widest, widest))
    else:
        behind = _behind_by_row(rows, metric, [grid.learners[place] for place in order], means[order])
    p_holm, differs = clearly_behind(metric, means[order[0]], behind.mean, np.append(np.nan, behind.p[1:]))
    return pd.DataFrame(
        {
            "learner": np.array(grid.learners)[order],
            "mean": means[order],
            "behind": behind.mean,
            "low": behind.low,
            "high": behind.high,
            "p_holm": p_holm,
            "differs": differs,
        }
    )


def clearly_behind(metric: str, best: float, gaps: np.ndarray, p: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Holm's adjustment of each gap's p, and whether the gap is both sure and more than negligible."""
    p_holm = holm(p)
    return p_holm, (p_holm <= ALPHA) & (gaps > NEGLIGIBLE * room(metric, np.array(best)))


def _behind_by_row(rows: Evidence, metric: str, ranked: list[str], means: np.ndarray) -> Estimate:
    if METRICS[metric].with_error is None:  # no row has a share of it, so there is no test
        return Estimate(loss(metric, means - means[0]), *np.full((3, len(means)), np.nan))
    pairs = [(ranked[0], name) if METRICS[metric].higher_is_better else (name, ranked[0]) for name in ranked]
    gaps = [rows.difference(METRICS[metric], *pair) for pair in pairs]
    return Estimate(*np.array([(gap.value, gap.low, gap.high, gap.p) for gap in gaps]).T)


@dataclass(frozen=True)
class Ranking:
    table: pd.DataFrame  # by mean rank; wins, ties, losses, p_holm and differs are against the first row
    differs: np.ndarray  # (n_learners, n_learners) bool, in the table's order
    friedman_p: float  # NaN with two learners
    n_datasets: int
    n_needed: int  # with fewer data sets than this, no outcome could be significant

    def cliques(self) -> list[tuple[int, int]]:
        """The first and last row of each longest run of learners in which no two differ."""
        runs: list[tuple[int, int]] = []
        for first in range(len(self.differs)):
            last = first
            while last + 1 < len(self.differs) and not self.differs[first : last + 1, last + 1].any():
                last += 1
            if last > first and (not runs or last > runs[-1][1]):
                runs.append((first, last))
        return runs


def across_datasets(grid: Grid, metric: str) -> Ranking | None:
    """Mean ranks, Friedman's test and then Wilcoxon–Holm on all pairs; None if no data set has every score."""
    means = grid.by_dataset(metric)
    means = means[~np.isnan(means).any(axis=1)]
    if not len(means):
        return None
    losses = loss(metric, means).round(12)  # sums in another order must still tie
    ranks = scipy.stats.rankdata(losses, axis=1).mean(axis=0)
    order = np.lexsort((losses.mean(axis=0), ranks))
    losses, n_learners = losses[:, order], len(order)

    friedman_p = np.nan
    if n_learners > 2:
        friedman_p = scipy.stats.friedmanchisquare(*losses.T).pvalue if np.ptp(losses, axis=1).any() else 1.0
    first, second = np.triu_indices(n_learners, 1)
    p_holm = np.full((n_learners, n_learners), np.nan)
    p_holm[first, second] = p_holm[second, first] = holm(signed_rank((losses[:, first] - losses[:, second]).T))
    differs = (p_holm <= ALPHA) & (n_learners <= 2 or friedman_p <= ALPHA)

    behind = losses - losses[:, :1]
    table = pd.DataFrame(
        {
            "learner": np.array(grid.learners)[order],
            "mean_rank": ranks[order],
            "mean": means.mean(axis=0)[order],
            "wins": (behind < 0).sum(axis=0),
            "ties": (behind == 0).sum(axis=0),
            "losses": (behind > 0).sum(axis=0),
            "p_holm": p_holm[0],
            "differs": differs[0],
        }
    )
    return Ranking(table, differs, float(friedman_p), len(means), datasets_needed(len(first)))


def contenders(grid: Grid, metric: str, rows: Evidence | None = None) -> list[str]:
    """The learner with the best mean, then those that are not clearly behind it. An infinite mean is out."""
    finite = [name for name, value in zip(grid.learners, grid.overall(metric), strict=True) if np.isfinite(value)]
    grid = grid.only(learners=finite)
    if not grid:
        return []
    if len(grid.datasets) == 1:
        table = against_leader(grid, metric, rows)
        return list(table["learner"][~table["differs"]])
    by_mean, ranking = grid.ranked(metric), across_datasets(grid, metric)
    if ranking is None:
        return by_mean
    names = list(ranking.table["learner"])
    return [name for name in by_mean if not ranking.differs[names.index(by_mean[0]), names.index(name)]]
