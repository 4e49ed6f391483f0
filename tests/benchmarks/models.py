"""A saved PETBlend of 10,000 rows by 20 columns: its size, and the time to load it and to explain rows."""

import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pyarrow.csv

import petcore
from tests.benchmarks.common import cpu_seconds, paired_seconds, print_header, print_row


def table(n_rows, seed):
    """15 numbers and 5 categories, with gaps, interactions and a noisy outcome, so that the trees grow large."""
    random = np.random.default_rng(seed)
    x, codes = random.normal(size=(15, n_rows)).round(3), random.integers(0, 4, (5, n_rows))
    logits = x[0] + x[1] * x[2] + np.sin(2 * x[3]) + 0.3 * x[4:8].sum(axis=0) + (codes[0] == 1) * x[8] - 1
    columns = {f"x{n}": pa.array(cells, mask=random.random(n_rows) < 0.02) for n, cells in enumerate(x)}
    columns |= {f"c{n}": np.array(["north", "south", "east", "west"])[cells] for n, cells in enumerate(codes)}
    return pa.table(columns | {"ill": np.where(random.logistic(size=n_rows) < logits, "yes", "no")})


def compare_with_enumeration():
    """Sampled contributions against those of every subset, on 20 rows that were not trained on."""
    print_header("Data", "Features", "Mean contribution", "Mean error", "Largest error")
    cut = table(3000, 0).select([*(f"x{n}" for n in range(9)), "c0", "ill"]).to_pandas()
    sets = {name: petcore.load_dataset(name) for name in ("breast-wisc", "tic-tac-toe")}
    for name, data in (sets | {"Made up": petcore.load_dataset(cut, target="ill")}).items():
        rows = np.random.default_rng(0).permutation(len(data))
        model, test = petcore.fit("PETBlend", data.take(rows[20:])), data.take(rows[:20])
        with patch("petcore.models.explain.MOST_EXACT", len(data.features)):
            exact = model.explain(test).to_numpy()[:, 1:]
        errors = np.abs(model.explain(test).to_numpy()[:, 1:] - exact)
        points = (f"{100 * size:.2f}" for size in (np.abs(exact).mean(), errors.mean(), errors.max()))
        print_row(name, str(len(data.features)), *points)


def time_the_model():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "m.petmodel")
        data = petcore.load_dataset(table(11_000, 0).to_pandas(), target="ill")
        petcore.fit("PETBlend", data.take(np.arange(10_000))).save(path)
        model, one, thousand = petcore.load_model(path), data.take([10_000]), data.take(np.arange(10_000, 11_000))
        jobs = [lambda: petcore.load_model(path), lambda: model.explain(one)]
        loading, explaining = paired_seconds([lambda job=job: cpu_seconds(job) for job in jobs], 2)
        print_header("", "Measured")
        print_row("The file", f"{path.stat().st_size / 1e6:.1f} MB")
        print_row("Loading it", f"{loading:.2f} s")
        print_row("Explaining one row", f"{explaining:.3f} s")
        start = time.perf_counter()
        busy = cpu_seconds(lambda: model.explain(thousand))
        print_row("Explaining a thousand", f"{time.perf_counter() - start:.0f} s ({busy:.0f} s of CPU)")


def main():
    time_the_model()
    compare_with_enumeration()
