"""PETBoost's time beside LightGBM's for the same trees, and the time and memory of a million rows. On one thread."""

import sys

import numpy as np

import petcore
from petcore.learners.builtin.booster import choose_rule
from petcore.learners.builtin.peers import NativeCategories
from petcore.study.execution.warmup import warm_up
from tests.benchmarks.common import cpu_seconds, print_header, print_row, run_python
from tests.benchmarks.scale import gaussian


def like(booster, n_rows):
    """LightGBM with that booster's trees. It is told their number, which the booster had to find."""
    from lightgbm import LGBMClassifier

    rule = choose_rule(n_rows, len(booster.coders))
    shape = {"n_estimators": len(booster.ends), "num_leaves": round(booster.leaves()), "max_depth": rule.depth}
    samples = {"subsample": rule.rows, "subsample_freq": 1, "colsample_bytree": rule.n_tried / len(booster.coders)}
    return NativeCategories(LGBMClassifier(**shape, **samples, learning_rate=rule.rate / 2, n_jobs=1, verbose=-1))


def race(name, train, test):
    from tests.benchmarks.boosters import as_frame

    models, x = [], as_frame(train)
    ours = cpu_seconds(lambda: models.append(petcore.fit("PETBoost", train)))
    peer = like(models[0].predictor, len(train))
    theirs = cpu_seconds(lambda: peer.fit(x, train.labels))
    errors = [
        np.mean((said - test.labels) ** 2)
        for said in (models[0].predict(test), peer.predict_proba(as_frame(test))[:, 1])
    ]
    trees = f"{peer.booster.n_estimators} of {peer.booster.num_leaves} leaves"
    print_row(name, trees, f"{ours:.1f}", f"{theirs:.1f}", *(f"{error:.4f}" for error in errors))


def main():
    from tests.benchmarks.tables import load, splits

    print_header("CPU seconds to fit", "Trees", "PETBoost", "LightGBM", "PETBoost's MSE", "LightGBM's")
    for name, data in (("flights", load("flights")), ("Fertility", load("Fertility")), ("Made up", gaussian(500_000))):
        train, test = next(splits(data, 80))
        race(f"{name}, {len(train):,} × {len(data.features)}", train, test)
    print_header("Fitting 1,000,000 × 20", "CPU seconds", "Peak MB")
    for learner in ("PETBoost", "PETBlend"):
        usage = run_python("-m", __name__, learner)
        print_row(learner, usage.output.strip(), f"{usage.megabytes:,.0f}")


if __name__ == "__main__":
    warm_up()
    million = gaussian(1_000_000)
    print(round(cpu_seconds(lambda: petcore.fit(sys.argv[1], million))))
