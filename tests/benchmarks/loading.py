"""Loading a CSV file of a million rows by 20 columns. The target is 1.5 times the time of pandas, within 1 GB."""

import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from tests.benchmarks.common import print_header, print_row, run_python

N_ROWS = 1_000_000
READERS = {  # what is imported beforehand, and what is timed
    "PET Lab": ("petcore.importing.reading, petcore.importing.readers.formats", "petcore.load_dataset(path)"),
    "pandas, told the format": ("pandas", "pandas.read_csv(path, sep=mark, decimal=decimal)"),
}
SCRIPT = """
import sys, time, {}
path, mark, decimal, n_rows = sys.argv[1:]
start = time.perf_counter(), time.process_time()
assert len({}) == int(n_rows)
print(time.perf_counter() - start[0], time.process_time() - start[1])
"""


def tables():
    """Each table with its separator and decimal mark."""
    random = np.random.default_rng(0)
    outcome = {"outcome": random.choice(["yes", "no"], N_ROWS, p=[0.3, 0.7])}
    mixed = {"id": np.char.add("C", np.arange(N_ROWS).astype(str))}
    mixed |= {
        f"x{n}": pa.array(random.normal(size=N_ROWS).round(4), mask=random.random(N_ROWS) < 0.02) for n in range(8)
    }
    mixed |= {f"n{n}": random.integers(0, 1000, N_ROWS) for n in range(4)}
    mixed |= {f"c{n}": random.choice(["north", "south", "east", "far west"], N_ROWS) for n in range(5)}
    mixed |= {"day": np.datetime64("2020-01-01") + random.integers(0, 1500, N_ROWS)}
    yield "numbers, categories, dates and an id", pa.table(mixed | outcome), ",", "."
    yield "the same with semicolons and decimal commas", pa.table(mixed | outcome), ";", ","
    yield "numbers of 17 digits", pa.table({f"x{n}": random.normal(size=N_ROWS) for n in range(19)} | outcome), ",", "."


def main():
    print_header("File", "MB", *(f"{reader}: seconds (of CPU), peak MB" for reader in READERS), "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, table, mark, decimal in tables():
            pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(delimiter=mark))
            path.write_bytes(path.read_bytes().replace(b".", decimal.encode()))
            scripts = [SCRIPT.format(*parts) for parts in READERS.values()]
            runs = [[run_python("-c", code, path, mark, decimal, N_ROWS) for code in scripts] for _ in range(3)]
            used = np.median([[[*map(float, run.output.split()), run.megabytes] for run in pair] for pair in runs], 0)
            cells = (f"{seconds:.1f} ({cpu:.1f}), {megabytes:,.0f}" for seconds, cpu, megabytes in used)
            print_row(name, f"{path.stat().st_size / 1e6:.0f}", *cells, f"{used[0, 0] / used[1, 0]:.2f}")
