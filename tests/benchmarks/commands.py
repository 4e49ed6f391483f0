"""The time and memory of the commands that people wait for, each from the start of its process.

`python -m tests.benchmarks.commands FOLDER` times the source of another release too, in turns with this one.
"""

import os
import resource
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pyarrow.csv
from scipy.special import expit
from sklearn.datasets import make_classification

from tests.benchmarks.common import PETCORE, print_header, print_row, run_python
from tests.benchmarks.models import table

COMMANDS = {
    "The answer for 10,000 rows by 20": "run own.csv --preset best --folds 5 --train-sizes 10,25,50,100 --repeats 2 "
    "--out {0}.petlab",
    "The report on 10,000 rows by 20": "export {0}.petlab out{0} --report-only --overwrite",
    "The whole export of that study": "export {0}.petlab out{0} --overwrite",
    "`petcore validate`, 100,000 rows": "validate scores.csv --scores old,new --out scores{0} --overwrite",
    "Scoring a million rows with `PETBlend`": "predict {0}.petmodel new.csv --out scored.csv --overwrite",
}


def write_tables():
    values, labels = make_classification(10_000, 20, n_informative=8, weights=[0.8], flip_y=0.1, random_state=0)
    pd.DataFrame(values.round(3)).add_prefix("x").assign(outcome=labels).to_csv("own.csv", index=False)
    random = np.random.default_rng(0)
    logits = random.normal(-2, 1.2, 100_000)
    scores = {"old": expit(logits + random.normal(size=len(logits))), "new": expit(logits)}
    pd.DataFrame(scores | {"died": (random.random(len(logits)) < expit(logits)) * 1}).to_csv("scores.csv", index=False)
    pyarrow.csv.write_csv(table(10_000, 0), "old.csv")
    pyarrow.csv.write_csv(table(1_000_000, 1).drop_columns("ill"), "new.csv")


def timed(source, command):
    """Seconds on the clock, seconds of CPU, and megabytes."""
    if command.startswith("run"):  # which would else find nothing left to do
        Path(command.split()[-1]).unlink(missing_ok=True)
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with patch.dict(os.environ, PYTHONPATH=os.pathsep.join([str(source), str(source / "resources")])):
        usage = run_python(*PETCORE, *command.split())
    return usage.seconds, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, usage.megabytes


def main(others=()):
    sources = [Path(__file__).resolve().parents[2], *(Path(other).resolve() for other in others)]
    print_header("", "This source", *others)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_tables()
        for number, source in enumerate(sources):
            timed(source, f"train old.csv --target ill --learner PETBlend --out {number}.petmodel")
        for name, command in COMMANDS.items():
            turns = [[timed(s, command.format(n)) for n, s in enumerate(sources)] for _ in range(3)]
            medians = np.median(turns, axis=0)
            print_row(name, *("{:.1f} s ({:.1f} s of CPU), {:,.0f} MB".format(*each) for each in medians))


if __name__ == "__main__":
    main(sys.argv[1:])
