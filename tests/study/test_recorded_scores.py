"""A guard for changes that must not move a score. If a learner's output is meant to change, raise its revision, and
record again with `python -m tests.study.test_recorded_scores`.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from petcore import load_dataset, run_study
from petcore.learners.registry import BUILT_IN

RECORD = Path(__file__).parent / "fixtures" / "recorded-scores.csv"


def measure(folder):
    """Each learner's mean MSE on data with gaps, with categories, with a constant column, and with groups."""
    ours = [name for name, spec in BUILT_IN.items() if spec.family != "scikit-learn"]  # theirs vary by its version
    learners = [*ours, "RDTF[recalibrate=sigmoid]", "C4.4[depth=3;recalibrate=isotonic]"]
    datasets = ["hepatitis", "ionosphere", replace(load_dataset("australian"), groups=np.arange(690) // 3)]
    study = run_study(datasets, folder / "s.petlab", learners=learners, train_sizes=[10, 60], repeats=2)
    means = study.scores().pivot_table("mse", "learner", "dataset", sort=False).rename_axis(columns=None)
    return means.assign(revision=[int(study.learners[name].revision) for name in means.index])


def test_the_scores_are_those_on_record(tmp_path):
    pd.testing.assert_frame_equal(measure(tmp_path), pd.read_csv(RECORD, index_col=0), rtol=0, atol=1e-8)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder)).to_csv(RECORD, float_format="%.10f")
