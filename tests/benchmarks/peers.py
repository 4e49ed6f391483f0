"""How many times as fast as scikit-learn: fit on 60% of the rows and predict the rest, on one thread.

Taking the rows is counted on both sides. Ours are then new to the engine, so ranking the columns is counted too.
scikit-learn gets float32 arrays with categories as codes. Times are medians of CPU time, taken in turns.
"""

import math
from statistics import geometric_mean
from unittest.mock import patch

import numpy as np
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

import petcore
from tests.benchmarks.common import SHARED, cpu_seconds, made_up, paired_seconds, paper_sets, print_header, print_row

LIKE_C45 = {"criterion": "entropy", "min_samples_leaf": 2, "random_state": 0}
PEERS = {
    "C4.4": lambda: DecisionTreeClassifier(**LIKE_C45),
    "baggedC4.4": lambda: RandomForestClassifier(30, max_features=None, **LIKE_C45),
    "RDTF": lambda: ExtraTreesClassifier(30, max_features=1, random_state=0),
    "PETForest": lambda: RandomForestClassifier(100, random_state=0),
}
WILD = {
    "telco": ("WA_Fn-UseC_-Telco-Customer-Churn.csv", {}),
    "bank": ("bank-additional.csv", {"use": "pdays"}),
    "raisin": ("Raisin_Dataset.xlsx", {}),
    "crx": ("crx.data", {}),
    "titanic": ("titanic.csv", {"target": "Survived"}),
    "mammographic": ("mammographic_masses.data", {}),
    "kidney": ("chronic_kidney_disease.arff", {}),
}


def untuned_sets():
    """Data that was set aside before the kernels were tuned."""
    random = np.random.default_rng(5)
    codes = random.integers(0, 6, (5000, 15))
    counts = random.poisson(0.08, (3000, 200))
    gappy, labels = make_classification(3000, 12, n_informative=6, random_state=3)
    gappy[random.random(gappy.shape) < 0.1] = np.nan
    sets = [
        made_up("gaussian 20,000 × 20", *make_classification(20_000, 20, n_informative=8, flip_y=0.1, random_state=1)),
        made_up("wide 500 × 300", *make_classification(500, 300, n_informative=10, random_state=2)),
        made_up("nominal 5,000 × 15", codes, codes[:, :4].sum(axis=1) + random.normal(0, 2, 5000) > 11, [6] * 15),
        made_up("counts 3,000 × 200", counts, counts[:, :30].sum(axis=1) + random.normal(0, 1, 3000) > 3),
        made_up("10% missing 3,000 × 12", gappy, labels),
    ]
    if SHARED.is_dir():
        folder = SHARED / "data" / "wild"
        sets += [petcore.load_dataset(folder / file, name=name, **choices) for name, (file, choices) in WILD.items()]
    return sets


def time_learner(learner, data):
    rows = np.random.default_rng(0).permutation(len(data))
    train_rows, test_rows = np.split(rows, [round(0.6 * len(data))])
    x, y = data.values, data.labels

    def ours():
        return cpu_seconds(lambda: petcore.fit(learner, data.take(train_rows)).predict(data.take(test_rows)))

    def theirs():
        return cpu_seconds(lambda: PEERS[learner]().fit(x[train_rows], y[train_rows]).predict_proba(x[test_rows]))

    return paired_seconds([ours, theirs], budget=0.3)


def compare_learners(title, sets):
    print_header(title, *(f"{learner}: ms, × peer" for learner in PEERS))
    ratios, all_times = [], []
    for data in sets:
        times = [time_learner(learner, data) for learner in PEERS]
        all_times.append(times)
        ratios.append([theirs / ours for ours, theirs in times])
        print_row(data.name, *(f"{1000 * ours:.2f}, {theirs / ours:.1f}×" for ours, theirs in times))
    for label, summary in (("least", min), ("geometric mean", geometric_mean)):
        print_row(f"**{label}**", *(f"**{summary(column):.1f}×**" for column in zip(*ratios, strict=True)))
    print_row("**by total time**", *(f"**{theirs / ours:.1f}×**" for ours, theirs in np.sum(all_times, axis=0)))


def peer_metrics(y, p):
    n_bins, base_rate = math.ceil(math.log2(len(y))) + 1, y.mean()
    share, mean = calibration_curve(y, p, n_bins=n_bins)
    sizes = np.histogram(p, n_bins, (0, 1))[0]
    weights, auc = sizes[sizes > 0] / len(y), metrics.roc_auc_score(y, p)
    return {
        "mse": metrics.brier_score_loss(y, p),
        "cross_entropy": metrics.log_loss(y, p) / math.log(2),
        "error": metrics.zero_one_loss(y, p > 0.5),
        "calibration": weights @ (share - mean) ** 2,
        "refinement": weights @ (share * (1 - share)),
        "resolution": weights @ (share - base_rate) ** 2,
        "auc": auc,
        "aulc": base_rate / 2 + (1 - base_rate) * auc,
        "precision": metrics.precision_score(y, p > 0.5),
    }


def time_metrics(y, p):
    scores = petcore.score(y, p)
    assert all(math.isclose(scores[name], value) for name, value in peer_metrics(y, p).items())
    timers = [lambda: cpu_seconds(lambda: petcore.score(y, p)), lambda: cpu_seconds(lambda: peer_metrics(y, p))]
    return paired_seconds(timers, budget=1)


def compare_metrics():
    print_header("Nine metrics on 10,000 rows", "ms", "× peer")
    random = np.random.default_rng(0)
    for label, n_distinct in (("all probabilities differ", 10_000), ("100 distinct probabilities", 100)):
        p = random.permutation(np.resize(random.random(n_distinct), 10_000))
        ours, theirs = time_metrics((random.random(10_000) < p).astype(np.int8), p)
        print_row(label, f"{1000 * ours:.2f}", f"{theirs / ours:.0f}×")


@patch("petcore.models.batches.all_cores", lambda: 1)
def main():
    compare_learners("The paper's sets", paper_sets())
    compare_learners("Sets not tuned on", untuned_sets())
    compare_metrics()
