"""How often equal learners are called different, and how often unequal ones are: real fits on fresh synthetic data.

Each data set has 300 rows and blocks of three normal features; the outcome is logistic in their weighted sums.
"""

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import ttest_rel

import petcore
from petcore.analysis.comparison import across_datasets, against_leader
from petcore.analysis.grid import Grid
from petcore.data.dataset import Dataset
from petcore.data.schema import Feature, Schema
from petcore.designs.folds import Folds
from petcore.designs.random_split import RandomSplit

N_ROWS, REPEATS, N_DATASETS = 300, 10, 300
PER_STUDY = 10  # data sets in a comparison across data sets
BOTH, FIRST, SECOND = slice(0, 6), slice(0, 3), slice(3, 6)
RDT = "RDTH[trees=5]"
# Each with its training size, and the percentage of all the rows that this is. All make ten fits.
DESIGNS = {"20%": (RandomSplit(), 20, 20), "80%": (RandomSplit(), 80, 80), "5 folds": (Folds(5), 100, 80)}

# The weight of each block, and each learner with the features that it sees. Every fit has a seed of its own.
CASES = {
    "Equal: two random forests (RDTH), other seeds": ((1, 1), [(RDT, BOTH)] * 2),
    "Equal: five of them": ((1, 1), [(RDT, BOTH)] * 5),
    "Equal: C4.4 on either of two equally useful blocks": ((1, 1), [("C4.4", FIRST), ("C4.4", SECOND)]),
    "Equal: C4.4 on any of twelve": ((1,) * 12, [("C4.4", slice(3 * i, 3 * i + 3)) for i in range(12)]),
    "Unequal: one block 0.7 times as useful": ((1, 0.7), [("C4.4", FIRST), ("C4.4", SECOND)]),
    "Unequal: one block 0.3 times as useful": ((1, 0.3), [("C4.4", FIRST), ("C4.4", SECOND)]),
}


def scores(random, weights, learners, design, train_percent):
    """(n_learners, REPEATS) MSEs on one fresh data set."""
    values = random.normal(size=(N_ROWS, 3 * len(weights)))
    labels = random.random(N_ROWS) < expit(values @ np.repeat(weights, 3))
    features = tuple(Feature(f"x{i}", "numeric") for i in range(values.shape[1]))
    views = [
        Dataset("", Schema(features[b], "y", "1", "0"), values[:, b], labels, np.arange(N_ROWS)) for _, b in learners
    ]
    found = np.empty((len(learners), REPEATS))
    for repeat in range(REPEATS):
        shuffle, fold = divmod(repeat, design.n_folds)
        train, test = design.split(views[0], 0, shuffle + 1, fold + 1, train_percent)
        for i, ((name, _), data) in enumerate(zip(learners, views, strict=True)):
            model = petcore.fit(name, data.take(train), seed=int(random.integers(2**31)))
            found[i, repeat] = ((model.predict(data) - labels)[test] ** 2).mean()
    return found


def as_grid(mse, train_percent):
    datasets, learners = ([str(i) for i in range(n)] for n in mse.shape[:2])
    index = pd.MultiIndex.from_product([datasets, learners, range(REPEATS)], names=["dataset", "learner", "repeat"])
    fits = pd.DataFrame({"mse": mse.ravel()}, index=index).reset_index()
    fits = fits.assign(fold=1, train_percent=train_percent, n_train=train_percent, n_test=100 - train_percent)
    return Grid.of(fits, datasets, learners)


def main():
    random = np.random.default_rng(0)
    print("| Learners | Trained on | True gap in MSE | One data set | Plain t-test | Ten data sets |")
    print("|---|--:|--:|--:|--:|--:|")
    for case, (weights, learners) in CASES.items():
        equal = len(set(weights)) == 1
        for label, (design, percent, size) in DESIGNS.items():
            mse = np.array([scores(random, weights, learners, design, percent) for _ in range(N_DATASETS)])
            one = np.mean([against_leader(as_grid(m[None], size), "mse")["differs"].any() for m in mse])
            plain = np.mean(ttest_rel(mse[:, 0], mse[:, 1], axis=1).pvalue <= 0.05)
            # Studies are drawn from the pool of data sets. For equal learners, shuffling them on each keeps the pool's
            # own chance imbalance from passing as a true difference.
            studies = [mse[random.choice(N_DATASETS, PER_STUDY, replace=False)] for _ in range(N_DATASETS)]
            if equal:
                studies = [np.array([random.permutation(m) for m in study]) for study in studies]
            several = np.mean([across_datasets(as_grid(study, size), "mse").differs.any() for study in studies])
            gap = "0" if equal else f"{(mse[:, 1] - mse[:, 0]).mean():.3f}"
            print(f"| {case} | {label} | {gap} | {one:.1%} | {plain:.1%} | {several:.1%} |", flush=True)
