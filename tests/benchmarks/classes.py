"""PETBlend beside default CatBoost on the tables of classes.toml, on one thread.

Each is tested on two stratified fifths in turn, after training on the rest. The Brier score is summed over the classes.
"""

import time
import tomllib
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pandas as pd
from sklearn.metrics import brier_score_loss, log_loss

import petcore
from petcore.data.classes import with_classes
from petcore.learners.builtin import peers
from tests.benchmarks.boosters import as_frame
from tests.benchmarks.common import print_header, print_row
from tests.benchmarks.tables import as_dataset, read

TABLES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
MOST_ROWS, TURNS = 1000, 2


def load(name):
    table = TABLES[name]
    frame = read(table).drop(columns=table.get("ignore", [])).dropna(subset=table["target"])
    frame = frame.sample(frac=1, random_state=0)[:MOST_ROWS]
    codes, classes = pd.factorize(frame.pop(table["target"]), sort=True)
    return with_classes(as_dataset(name, frame, codes == 0), codes, list(map(str, classes)))


def measure(learner, train, test):
    """The Brier score, the log loss and the CPU seconds."""
    peer, x, new_x, start = peers.catboost(), as_frame(train), as_frame(test), time.process_time()
    if learner == "CatBoost":
        said = peer.fit(x, train.classes.astype(int)).predict_proba(new_x)
    else:
        said = petcore.fit(learner, train).predict(test)
    seconds, classes, labels = time.process_time() - start, test.classes.astype(int), list(range(said.shape[1]))
    return brier_score_loss(classes, said, labels=labels), log_loss(classes, said, labels=labels), seconds


def main():
    print_header("PETBlend against CatBoost", "Rows", "Classes", "Brier scores", "Ratio", "Log loss", "Times as fast")
    ratios, times = [], np.zeros(2)
    for data in map(load, TABLES):
        fifths = np.argsort(np.argsort(data.classes, kind="stable")) % 5
        splits = [(data.take(fifths != turn), data.take(fifths == turn)) for turn in range(TURNS)]
        ours, theirs = (np.mean([measure(name, *each) for each in splits], 0) for name in ("PETBlend", "CatBoost"))
        ratios.append([*(ours / theirs)[:2], theirs[2] / ours[2]])
        times += ours[2], theirs[2]
        sizes = f"{len(data):,}", str(len(data.schema.classes))
        print_row(data.name, *sizes, f"{ours[0]:.4f}, {theirs[0]:.4f}", *(f"{ratio:.3f}" for ratio in ratios[-1]))
    print_row("**geometric mean**", "", "", "", *(f"**{geometric_mean(each):.3f}**" for each in np.transpose(ratios)))
    print_row("**in all**", "", "", "", "", "", f"**{times[1] / times[0]:.1f}**")
