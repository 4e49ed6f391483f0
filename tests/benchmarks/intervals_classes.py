"""How often the 95% intervals over three classes cover the truth, in whole studies of LogisticRegression.

The truth is the learner's mean score on new rows, over all the tables.
"""

import tempfile
from pathlib import Path

import numpy as np
from scipy.special import softmax

import petcore
from petcore.data.classes import with_classes
from petcore.evaluation.classes import score_classes
from petcore.evaluation.predictions import Predictions
from tests.benchmarks.common import made_up, print_header, print_row

N_RUNS, N_ROWS, N_NEW = 200, 400, 5000
LEARNER = "LogisticRegression"
SLOPES = np.array([[1, 0, -1], [0, 0.7, 0], [0, 0, 0.5], [0, 0, 0]])
DESIGNS = {"5 splits": {"train_sizes": [80], "repeats": 5}, "5 folds": {"folds": 5, "train_sizes": [100], "repeats": 1}}
MEASURES = {"mse": "Brier score", "log_loss": "Log loss", "error": "Error", "auc": "Mean AUC"}


def draw(random, n_rows):
    values = random.normal(size=(n_rows, len(SLOPES)))
    chances = softmax(values @ SLOPES + [0.5, 0, -0.8], axis=1)
    codes = (random.random((n_rows, 1)) > chances.cumsum(axis=1)[:, :-1]).sum(axis=1)
    return with_classes(made_up("made-up", values, codes == 0), codes, "abc")


def true_scores(random):
    model, new = petcore.fit(LEARNER, draw(random, N_ROWS * 4 // 5)), draw(random, N_NEW)
    scores = score_classes(Predictions.of(new, np.arange(N_NEW), model.predict(new)), new)
    return scores | {"log_loss": scores["cross_entropy"] * np.log(2)}


def main():
    random = np.random.default_rng(0)
    runs = [true_scores(random) for _ in range(N_RUNS)]
    truth = {name: np.mean([run[name] for run in runs]) for name in MEASURES}
    print_header(f"Coverage in {N_RUNS} tables of {N_ROWS} rows", *MEASURES.values())
    for design, options in DESIGNS.items():
        covered = []
        for _ in range(N_RUNS):
            with tempfile.TemporaryDirectory() as folder:
                out = Path(folder) / "study.petlab"
                study = petcore.run_study(draw(random, N_ROWS), learners=[LEARNER], out=out, jobs=1, **options)
                row = petcore.analyse(study, "validation").iloc[0]
            covered.append([row[f"{name}_low"] <= value <= row[f"{name}_high"] for name, value in truth.items()])
        print_row(design, *(f"{share:.1%}" for share in np.mean(covered, axis=0)))
