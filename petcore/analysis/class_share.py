"""Does training on another share of positives beat training on the natural one?"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd

from petcore.analysis.evidence import FixedRows
from petcore.analysis.gains import gains, judged
from petcore.analysis.grid import Grid, loss, mean
from petcore.analysis.study_evidence import evidence_of, whole
from petcore.designs.class_share import with_odds_times
from petcore.evaluation.counts import Counts, pool
from petcore.evaluation.registry import METRICS
from petcore.study.storage.reader import Study

_NATURAL = "natural"


def against_natural(
    study: Study, datasets: Sequence[str], learner: str, size: float, metrics: Sequence[str]
) -> pd.DataFrame:
    """A row for each metric and each class share with results: its `gains` over the natural share.

    `uncorrected` is its mean, and `uncorrected_gain` its gain, if probabilities are not corrected to the natural share.
    """
    shares = study.file.plan.under(study.plan.design).class_shares
    views = {str(share): study.under(class_share=share) for share in shares} | {_NATURAL: study.under()}
    grids = {name: grid for name, view in views.items() if (grid := whole(view).only(datasets, [learner], [size]))}
    names = [name for name in grids if name != _NATURAL]
    if not names or _NATURAL not in grids:
        return pd.DataFrame()
    # The shares stand where learners usually do, so that they are paired in the same way.
    fits = [grid.fits.iloc[grid.rows[grid.rows >= 0]].assign(learner=name) for name, grid in grids.items()]
    together, rows = Grid.of(pd.concat(fits, ignore_index=True), datasets, list(grids)), None
    if len(datasets) == 1 and study.plan.design.evidence != "splits":
        each = {name: evidence_of(views[name], grid) for name, grid in grids.items()}
        found = {name: its for name, its in each.items() if isinstance(its, FixedRows)}
        rows = replace(found[_NATURAL], probabilities={name: its.probabilities[learner] for name, its in found.items()})

    uncorrected = np.array([_uncorrected(views[name], grids[name], metrics) for name in names])
    tables = []
    for metric, without in zip(metrics, uncorrected.T, strict=True):
        table = gains(together, metric, names, _NATURAL, rows).assign(
            metric=metric, class_share=list(map(float, names))
        )
        harm = loss(metric, without - table["mean"].to_numpy())
        tables.append(table.assign(uncorrected=without, uncorrected_gain=table["gain"] - harm))
    return judged(pd.concat(tables, ignore_index=True))


def _uncorrected(view: Study, grid: Grid, metrics: Sequence[str]) -> np.ndarray:
    """Each metric's mean over the repeats, and then over the data sets."""
    (learner,), (size,) = grid.learners, grid.train_percents
    fits = view.fits().query("learner == @learner and train_percent == @size")
    means = []
    for dataset in grid.datasets:
        its = fits[fits["dataset"] == dataset]
        sets = list(map(_as_trained, view.counts(dataset, learner, size), its["odds_ratio"]))
        if view.plan.design.evidence == "sites":  # as in `whole`, a repeat's sites count as one test set
            repeats = groupby(zip(its["repeat"], sets, strict=True), lambda pair: pair[0])
            sets = [pool([counts for _, counts in folds]) for _, folds in repeats]
        means.append(mean(np.array([[METRICS[metric].compute(counts) for counts in sets] for metric in metrics])))
    return mean(np.array(means), axis=0)


def _as_trained(counts: Counts, odds_ratio: float) -> Counts:
    """Rounded, so that a leaf's 0.5 is 0.5 again after the way there and back."""
    return pool([counts._replace(probabilities=with_odds_times(counts.probabilities, 1 / odds_ratio).round(7))])
