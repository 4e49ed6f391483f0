"""A made-up problem with a dial for label noise: `noise-0` to `noise-50`, the percentage of labels flipped."""

import hashlib
import re

import numpy as np

from petcore.data.dataset import Dataset, Origin
from petcore.data.schema import Feature, Schema

N_ROWS, N_FEATURES = 5000, 8


def noise_percent(name: str) -> float | None:
    """The dial's setting, if `name` is that of a synthetic set."""
    match = re.fullmatch(r"noise-(\d{1,2}(?:\.\d+)?)", name)
    return float(match[1]) if match and float(match[1]) <= 50 else None


def noisy_dataset(percent: float) -> Dataset:
    """Every setting has the same rows, and a label flipped at one setting stays flipped at all higher ones.

    The true boundary is oblique, so that trees go on growing with more data even where there is no noise.
    """
    stream = hashlib.shake_128(b"label noise").digest(4 * N_ROWS * (N_FEATURES + 1))  # the same on every machine
    *x, dice = np.frombuffer(stream, "<u4").reshape(N_FEATURES + 1, N_ROWS) / 2**32
    labels = (x[0] + x[1] + x[2] * x[3] > 1.35) ^ (dice < percent / 100)
    name = f"noise-{percent:g}"
    rule = f"yes where x1 + x2 + x3·x4 > 1.35, with each label then flipped with a chance of {percent:g}%"
    origin = Origin(name, credit=f"Synthetic: {N_FEATURES} columns uniform on 0 to 1; the outcome is {rule}.")
    features = tuple(Feature(f"x{number}", "numeric") for number in range(1, N_FEATURES + 1))
    schema = Schema(features, "outcome", "yes", "no")
    return Dataset(name, schema, np.transpose(x), labels, np.arange(1, N_ROWS + 1), origin=origin)
