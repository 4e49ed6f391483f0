"""The time and memory of validating two scores, from Python and from the command line."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from tests.benchmarks.common import PETCORE, print_header, print_row, run_python

FROM_PYTHON = """
import sys, time, pandas, petcore
rows, validate = pandas.read_csv(sys.argv[1]), petcore.validate
start = time.perf_counter()
validate(rows["died"], rows[["old", "new"]])
print(time.perf_counter() - start)
"""


def main():
    random = np.random.default_rng(0)
    print_header("Rows", "`petcore.validate`", "`petcore validate`, with its figures and report")
    for n_rows in (100_000, 1_000_000):
        logits = random.normal(-2, 1.2, n_rows)
        rows = {"old": expit(logits + random.normal(size=n_rows)), "new": expit(logits)}
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "rows.csv")
            pd.DataFrame(rows | {"died": (random.random(n_rows) < expit(logits)) * 1}).to_csv(path, index=False)
            python = run_python("-c", FROM_PYTHON, path)
            command = run_python(*PETCORE, "validate", path, "--scores", "old,new", "--out", Path(folder, "out"))
        times = ((float(python.output), python.megabytes), (command.seconds, command.megabytes))
        print_row(f"{n_rows:,}", *(f"{seconds:.1f} s, {megabytes:,.0f} MB" for seconds, megabytes in times))
