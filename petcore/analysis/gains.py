"""How much better each of several candidates does than one of them, paired."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from petcore.analysis.comparison import against_leader
from petcore.analysis.evidence import Evidence
from petcore.analysis.grid import Grid, loss, room
from petcore.analysis.inference import ALPHA, NEGLIGIBLE, corrected_mean, holm


def gains(grid: Grid, metric: str, names: Sequence[str], reference: str, rows: Evidence | None) -> pd.DataFrame:
    """For each of these learners of the grid: its `mean`, and its `gain` over the reference with `low`, `high`, `p`.

    On one data set the pairs are those of `against_leader`. On several they are the data sets that have both scores.
    """
    found = [_gain(grid.only(learners=[name, reference]).complete_datasets(), metric, name, rows) for name in names]
    return pd.DataFrame(found, columns=["datasets", "mean", "gain", "low", "high", "p"])


def _gain(pair: Grid, metric: str, name: str, rows: Evidence | None) -> tuple[float, ...]:
    if name not in pair.learners:
        return 0, *[np.nan] * 5
    place = pair.learners.index(name)
    extent = len(pair.datasets), pair.overall(metric)[place]
    if len(pair.learners) == 1:
        return *extent, 0, 0, 0, np.nan
    if len(pair.datasets) > 1:
        losses = loss(metric, pair.by_dataset(metric))
        return *extent, *map(float, corrected_mean(losses[:, 1 - place] - losses[:, place], test_ratio=0))
    second = against_leader(pair, metric, rows).iloc[1]
    if second["learner"] == name:
        return *extent, -second["behind"], -second["high"], -second["low"], second["p_holm"]
    return *extent, second["behind"], second["low"], second["high"], second["p_holm"]


def judged(table: pd.DataFrame) -> pd.DataFrame:
    """Gains with their `metric`, as one family of tests: `p_holm` takes the place of `p`, and `clear` is added."""
    p_holm = holm(table["p"].to_numpy(float))
    least = [NEGLIGIBLE * room(row.metric, np.array(row.mean)) for row in table.itertuples()]
    return table.drop(columns="p").assign(p_holm=p_holm, clear=(p_holm <= ALPHA) & (table["gain"].abs() > least))
