import numpy as np
import pandas as pd
import pytest

from petcore.analysis.grid import Grid


@pytest.fixture
def grid_of():
    """A grid from arrays of (n_datasets, n_learners, n_sizes, n_repeats), on data sets of 1,000 rows."""

    def make(sizes=(80.0,), learners="ABCDEFGHIJKL", missing=(), **columns):
        n_datasets, n_learners, _, n_repeats = np.shape(next(iter(columns.values())))
        axes = [[f"d{i}" for i in range(n_datasets)], list(learners[:n_learners]), sizes, range(1, n_repeats + 1)]
        index = pd.MultiIndex.from_product(axes, names=["dataset", "learner", "train_percent", "repeat"])
        fits = pd.DataFrame({name: np.ravel(values) for name, values in columns.items()}, index=index)
        fits = fits.drop(list(missing)).reset_index()
        fits = fits.assign(fold=1, n_train=10 * fits["train_percent"], n_test=1000 - 10 * fits["train_percent"])
        return Grid.of(fits, axes[0], axes[1])

    return make
