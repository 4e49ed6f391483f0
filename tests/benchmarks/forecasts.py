"""Back-test of the forecast: fit each curve up to 40% of the rows, and forecast 80%."""

from itertools import product

import numpy as np
import pandas as pd

from petcore.analysis.forecast import Declined, forecast
from petcore.analysis.grid import mean, spread
from petcore.data.catalogue import CATALOGUE
from petcore.evaluation.registry import METRICS
from petcore.report.topics.scope import whole
from petcore.study.storage.reader import open_study
from tests.benchmarks.common import paper_study


def trials(grid, metric):
    for dataset, learner in product(grid.datasets, grid.learners):
        curve = grid.only([dataset], [learner])
        later = curve.only(train_percents=[80])
        try:
            fitted = forecast(curve.only(train_percents=[10, 20, 40]), metric)
        except Declined:
            continue
        # The later score is itself measured with an error, which the band must allow for here.
        gains = later[metric].ravel() - curve.only(train_percents=[40])[metric].ravel()
        error = spread(gains) / np.sqrt(np.count_nonzero(~np.isnan(gains)))
        truth, ahead = mean(later[metric].ravel()), fitted.at(mean(later["n_train"][0, 0]), error).iloc[0]
        gained = (truth > fitted.scores[-1]) == METRICS[metric].higher_is_better
        yield {
            "forecast": abs(ahead.score - truth),
            "no_change": abs(fitted.scores[-1] - truth),
            "covered": ahead.low <= truth <= ahead.high,
            "promise_kept": float(gained) if fitted.helps(2) else np.nan,
        }


def main():
    bundled = [name for name, entry in CATALOGUE.items() if entry.access == "bundled"]
    grid = whole(open_study(paper_study())).only(datasets=bundled)
    print(f"{len(grid.datasets)} data sets, {len(grid.learners)} learners\n")
    print('| Metric | Curves forecast | Mean error | Of "no change" | 90% band covers | "Should help" was right |')
    print("|---|--:|--:|--:|--:|--:|")
    for metric in ("mse", "cross_entropy_clipped", "error", "auc", "precision"):
        found = pd.DataFrame(trials(grid, metric))
        means, n_curves = found.mean(), len(grid.datasets) * len(grid.learners)
        print(
            f"| {METRICS[metric].label} | {len(found)} of {n_curves} | {means.forecast:.4f} | {means.no_change:.4f} "
            f"| {means.covered:.0%} | {found.promise_kept.sum():.0f} of {found.promise_kept.count()} |"
        )
