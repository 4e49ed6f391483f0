"""PETBlend beside default CatBoost and other peers, on the tables of tables.toml and on one thread.

The peers take about an hour, so their predictions are kept in build/benchmarks, or in $PEER_CACHE, and a broken run
goes on from there. Times are never kept.
"""

import os
import time
from itertools import product
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
import pandas as pd

import petcore
from petcore.learners.builtin import peers
from tests.benchmarks.common import KEPT, print_header, print_row
from tests.benchmarks.tables import TABLES, TRAIN_PERCENTS, load, splits

CACHE = Path(os.environ.get("PEER_CACHE", KEPT / "peers"))


def explainable_booster():
    """With 2 outer bags for the default 14, which would take hours."""
    from interpret.glassbox import ExplainableBoostingClassifier

    return peers.NativeCategories(ExplainableBoostingClassifier(outer_bags=2, n_jobs=1))


PEERS = {"CatBoost": peers.catboost, "LightGBM": peers.lightgbm, "XGBoost": peers.xgboost, "EBM": explainable_booster}
LEARNERS = ("PETBlend", "PETBoost", "PETForest", *PEERS, "LogisticRegression")
METRICS = ["mse", "cross_entropy_clipped", "calibration"]


def as_frame(data):
    return pd.DataFrame(
        {
            place: pd.Categorical.from_codes(np.nan_to_num(cells, nan=-1).astype(int), range(n)) if n else cells
            for place, (cells, n) in enumerate(zip(data.values.T, data.n_categories, strict=True))
        }
    )


def fit_and_predict(learner, train, test):
    """The probabilities, and the CPU seconds. A peer is called directly, so that it pays for nothing of ours."""
    if learner in PEERS:
        peer, x, new_x = PEERS[learner](), as_frame(train), as_frame(test)
        start = time.process_time()
        return peer.fit(x, train.labels).predict_proba(new_x)[:, 1], time.process_time() - start
    start = time.process_time()
    return petcore.fit(learner, train).predict(test), time.process_time() - start


def predictions(learner, data, train_percent):
    """For each split."""
    path = CACHE / f"{learner}-{data.name}-{train_percent}-{data.fingerprint[:8]}.npz"
    if path.exists():
        return list(np.load(path).values())
    found = [fit_and_predict(learner, *split)[0] for split in splits(data, train_percent)]
    if learner in PEERS:
        CACHE.mkdir(parents=True, exist_ok=True)
        np.savez(CACHE / "unfinished.npz", *found)
        (CACHE / "unfinished.npz").replace(path)
    return found


def measure(data):
    for percent, learner in product(TRAIN_PERCENTS, LEARNERS):
        if learner == "EBM" and (len(data) > 6000 or len(data.features) > 400):  # many minutes a fit
            continue
        for (_, test), said in zip(splits(data, percent), predictions(learner, data, percent), strict=True):
            yield {"learner": learner, "table": data.name, "percent": percent, **petcore.score(test.labels, said)}


def summarise(title, means):
    """A case is a table at one size. Calibration can be 0, so it is a ratio of means and not a mean of ratios."""
    names = ("MSE", "Median case", "Worst table", "Worst case", "Cases won", "Log loss", "Calibration")
    print_header(f"{title}, as a ratio to CatBoost", *names)
    for learner in LEARNERS:
        own = means.loc[learner]
        theirs = means.loc["CatBoost"].loc[own.index]
        mse, log_loss = own.mse / theirs.mse, own.cross_entropy_clipped / theirs.cross_entropy_clipped
        first = (geometric_mean(mse), mse.median(), mse.groupby("table").agg(geometric_mean).max(), mse.max())
        last = (geometric_mean(log_loss), own.calibration.mean() / theirs.calibration.mean())
        won = f"{(mse < 1).sum()} of {len(mse)}"
        print_row(learner, *(f"{ratio:.3f}" for ratio in first), won, *(f"{ratio:.3f}" for ratio in last))


def compare_scores(tables):
    scores = pd.DataFrame(row for data in tables for row in measure(data))
    means = scores.groupby(["learner", "table", "percent"])[METRICS].mean()
    ratios = means.mse.unstack("learner").div(means.mse["CatBoost"], axis=0)
    print_header("MSE as a ratio to CatBoost's, at 20% and 80%", "Rows", "Columns", *LEARNERS)
    for data in tables:
        cells = (", ".join(f"{ratio:.3f}" for ratio in ratios[learner][data.name].dropna()) for learner in LEARNERS)
        print_row(data.name, f"{len(data):,}", f"{len(data.features):,}", *cells)
    aside = means.index.isin([name for name, table in TABLES.items() if table.get("set_aside")], level="table")
    summarise("Tuning tables", means[~aside])
    summarise("Tables set aside", means[aside])


def compare_times(tables):
    print_header("CPU seconds to fit and predict", "PETBlend", "CatBoost", "Times as fast")
    times = []
    for data, percent in product(tables, TRAIN_PERCENTS):
        split = next(splits(data, percent))
        ours, theirs = (fit_and_predict(learner, *split)[1] for learner in ("PETBlend", "CatBoost"))
        times.append((ours, theirs))
        print_row(f"{data.name}, {percent}%", f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}")
    for label, summary in (("least", min), ("median", median), ("geometric mean", geometric_mean)):
        print_row(f"**{label}**", "", "", f"**{summary(theirs / ours for ours, theirs in times):.1f}**")
    ours, theirs = np.sum(times, axis=0)
    print_row("**in all**", f"{ours:.1f}", f"{theirs:.1f}", f"**{theirs / ours:.1f}**")


def main():
    tables = [load(name) for name in TABLES]
    compare_scores(tables)
    compare_times([data for data in tables if TABLES[data.name].get("set_aside")])
