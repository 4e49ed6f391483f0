"""Large and awkward data: time, memory, the use of two cores, and the time that was foretold."""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from petcore.learners.registry import PAPER_LEARNERS
from petcore.learners.training import new_cancel_flag
from petcore.study.execution.runner import on_threads, run
from petcore.study.execution.warmup import warm_up
from petcore.study.request import make_request
from petcore.study.storage.writer import open_writer
from tests.benchmarks import tables
from tests.benchmarks.common import made_up, print_header, print_row, run_python

THREE = ("C4.5P", "C4.4", "RDTH")


def gaussian(n_rows, n_columns=20, missing=0.0):
    random = np.random.default_rng(0)
    values = random.standard_normal((n_rows, n_columns), np.float32)
    labels = values[:, 0] + values[:, 1] * values[:, 2] + np.abs(values[:, 3]) + random.logistic(0, 0.4, n_rows) > 1.2
    if missing:
        values[random.random(values.shape) < missing] = np.nan
    return made_up("data", values, labels)


def many_categories():
    data = gaussian(100_000)
    codes = (np.random.default_rng(1).integers(0, 6000, len(data)) + 4000 * data.labels.astype(int))[:, None]
    return made_up("data", np.hstack([codes, data.values]), data.labels, [10_000] + [0] * 20)


def stripes():
    """Runs of one class along one column, which a tree can only peel off one at a time."""
    position = np.arange(100_000)
    return made_up("data", np.column_stack([position, position % 7]), position // 50 % 2)


CASES = {
    "100,000 × 20": (lambda: gaussian(100_000), THREE),
    "1,000,000 × 20": (lambda: gaussian(1_000_000), THREE),
    "100,000 × 20, baggedC4.4 alone": (lambda: gaussian(100_000), ("baggedC4.4",)),
    "200,000 × 20, PETBlend": (lambda: gaussian(200_000), ("PETBlend",)),
    "100,000 × 20, all twelve": (lambda: gaussian(100_000), PAPER_LEARNERS),
    "2,000 × 5,000, all twelve": (lambda: gaussian(2000, 5000), PAPER_LEARNERS),
    "100,000 rows, a column of 10,000 categories, all twelve": (many_categories, PAPER_LEARNERS),
    "10,000 × 20, half missing, all twelve": (lambda: gaussian(10_000, missing=0.5), PAPER_LEARNERS),
    "100,000 rows in 2,000 stripes (deep trees), all twelve": (stripes, PAPER_LEARNERS),
}


def study(data, **options):
    """One repeat on two threads, from opening the file to the last save."""
    request = make_request(Path("absent.petlab"), [data], repeats=1, **options)
    warm_up()
    start, cpu = time.perf_counter(), time.process_time()
    with tempfile.TemporaryDirectory() as folder, open_writer(Path(folder, "study.petlab"), request) as writer:
        reports = [(time.perf_counter() - start, report) for report in run(writer, on_threads(2), new_cancel_flag())]
    (began, first), (seconds, last) = reports[0], reports[-1]
    assert last.saved == last.total
    halfway = next(now + report.seconds_left for now, report in reports if now >= seconds / 2)
    return seconds, began + first.seconds_left, halfway, (time.process_time() - cpu) / seconds


def main():
    print_header("Data", "Seconds", "Foretold at the start", "Halfway", "Cores busy", "Peak MB")
    for case in CASES:
        usage = run_python("-m", __name__, case)
        print_row(case, *(f"{figure:.1f}" for figure in json.loads(usage.output)), f"{usage.megabytes:,.0f}")
    print_header("The preset `best`", "Seconds", "Foretold at the start", "Ratio")
    for name in list(tables.TABLES)[1::2]:  # the learners' costs were fitted on the other half
        seconds, foretold, *_ = study(tables.load(name), preset="best", folds=5, train_sizes=(10, 25, 50, 100))
        print_row(name, f"{seconds:.1f}", f"{foretold:.1f}", f"{foretold / seconds:.2f}")


if __name__ == "__main__":
    make, learners = CASES[sys.argv[1]]
    print(json.dumps(study(make(), learners=learners, train_sizes=80)))
