"""The time and memory of the report, of a whole export and of `petcore validate`, each from the start of its command.

`python -m tests.benchmarks.exporting FOLDER` times the source of another release too, in turns with this one.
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
from scipy.special import expit
from sklearn.datasets import make_classification

from tests.benchmarks.common import PETCORE, print_header, print_row, run_python

COMMANDS = {
    "The report on 10,000 rows by 20": "export {0}.petlab out{0} --report-only",
    "The whole export of that study": "export {0}.petlab out{0}",
    "`petcore validate`, 100,000 rows": "validate scores.csv --scores old,new --out scores{0}",
}


def write_tables():
    values, labels = make_classification(10_000, 20, n_informative=8, weights=[0.8], flip_y=0.1, random_state=0)
    pd.DataFrame(values.round(3)).add_prefix("x").assign(outcome=labels).to_csv("own.csv", index=False)
    random = np.random.default_rng(0)
    logits = random.normal(-2, 1.2, 100_000)
    scores = {"old": expit(logits + random.normal(size=len(logits))), "new": expit(logits)}
    pd.DataFrame(scores | {"died": (random.random(len(logits)) < expit(logits)) * 1}).to_csv("scores.csv", index=False)


def timed(source, command):
    """Seconds on the clock, seconds of CPU, and megabytes."""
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
            timed(source, f"run own.csv --preset best --out {number}.petlab")
        for name, command in COMMANDS.items():
            turns = [[timed(s, f"{command.format(n)} --overwrite") for n, s in enumerate(sources)] for _ in range(3)]
            medians = np.median(turns, axis=0)
            print_row(name, *("{:.1f} s ({:.1f} s of CPU), {:,.0f} MB".format(*each) for each in medians))


if __name__ == "__main__":
    main(sys.argv[1:])
