"""A study's fits as arrays indexed by data set, learner, training size and repeat."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from petcore.evaluation.registry import METRICS


@dataclass(frozen=True)
class Grid:
    """`grid["mse"]` has the shape (n_datasets, n_learners, n_sizes, n_repeats), with NaN where there is no fit.

    Each fold of a repeat counts as a repeat here.
    """

    fits: pd.DataFrame
    datasets: tuple[str, ...]
    learners: tuple[str, ...]
    train_percents: tuple[float, ...]
    rows: np.ndarray  # each fit's row of `fits`, or -1

    @classmethod
    def of(cls, fits: pd.DataFrame, datasets: Sequence[str], learners: Sequence[str]) -> "Grid":
        """The fits of these data sets and learners, in this order. A name with no fit is dropped."""
        dataset = pd.Index(datasets, dtype="str").get_indexer(fits["dataset"])
        learner = pd.Index(learners, dtype="str").get_indexer(fits["learner"])
        sizes, size = np.unique(fits["train_percent"].to_numpy(float), return_inverse=True)
        fold = fits["fold"].to_numpy(int)
        repeats, repeat = np.unique(fits["repeat"].to_numpy(int) * fold.max(initial=1) + fold, return_inverse=True)
        rows = np.full((len(datasets), len(learners), len(sizes), len(repeats)), -1)
        wanted = np.flatnonzero((dataset >= 0) & (learner >= 0))
        rows[dataset[wanted], learner[wanted], size[wanted], repeat[wanted]] = wanted
        return cls(fits, tuple(datasets), tuple(learners), tuple(sizes.tolist()), rows).only()

    def __getitem__(self, column: str) -> np.ndarray:
        return np.append(self.fits[column].to_numpy(float, na_value=np.nan), np.nan)[self.rows]

    def __bool__(self) -> bool:
        return self.rows.size > 0

    @property
    def repeats(self) -> np.ndarray:
        """(n_datasets, n_learners, n_sizes): how many repeats are finished."""
        return (self.rows >= 0).sum(axis=3)

    @property
    def test_ratio(self) -> float:
        """Test rows per training row: how far repeats overlap. Over several sizes, the mean."""
        return float(mean((self["n_test"] / np.maximum(self["n_train"], 1)).ravel()))

    def only(
        self,
        datasets: Collection[str] | None = None,
        learners: Collection[str] | None = None,
        train_percents: Collection[float] | None = None,
    ) -> "Grid":
        """The part with these names and sizes (None is all), less any that is then left with no fit."""
        axes = (self.datasets, self.learners, self.train_percents)
        done = self.repeats > 0
        for axis, wanted in enumerate((datasets, learners, train_percents)):
            if wanted is not None:
                np.moveaxis(done, axis, 0)[[name not in wanted for name in axes[axis]]] = False
        dataset, learner, size = (np.flatnonzero(done.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1)))
        return Grid(
            self.fits,
            tuple(self.datasets[i] for i in dataset),
            tuple(self.learners[i] for i in learner),
            tuple(self.train_percents[i] for i in size),
            self.rows[np.ix_(dataset, learner, size)],
        )

    def complete_datasets(self) -> "Grid":
        """The data sets that every learner has at every size, so that means compare like with like."""
        complete = np.all(self.repeats, axis=(1, 2))
        return self.only(datasets=[name for name, keep in zip(self.datasets, complete, strict=True) if keep])

    def complete_sizes(self) -> "Grid":
        """The sizes that every learner has on every data set."""
        complete = np.all(self.repeats, axis=(0, 1))
        return self.only(train_percents=[p for p, keep in zip(self.train_percents, complete, strict=True) if keep])

    def finite(self, metric: str) -> str:
        """The metric to test or rank by: clipped cross entropy stands in where the exact one is ever infinite."""
        return "cross_entropy_clipped" if metric == "cross_entropy" and np.isinf(self[metric]).any() else metric

    def by_dataset(self, column: str) -> np.ndarray:
        """(n_datasets, n_learners): the mean over repeats, then over sizes."""
        return mean(mean(self[column]))

    def overall(self, column: str) -> np.ndarray:
        """(n_learners,): the unweighted mean over data sets."""
        return mean(self.by_dataset(column), axis=0)

    def ranked(self, metric: str) -> list[str]:
        """The learners from the best mean to the worst; undefined ones last."""
        return [self.learners[i] for i in np.argsort(loss(metric, self.overall(metric)), kind="stable")]


def loss(metric: str, values: np.ndarray) -> np.ndarray:
    """The values with the sign that makes lower better."""
    return -values if METRICS[metric].higher_is_better else values


def room(metric: str, values: np.ndarray) -> np.ndarray:
    """How far each score is from the best possible."""
    return METRICS[metric].ceiling - values if METRICS[metric].higher_is_better else values


def mean(values: np.ndarray, axis: int = -1) -> np.ndarray:
    """The mean of what is not NaN; NaN, with no warning, where nothing is left."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=axis) / (~np.isnan(values)).sum(axis=axis)


def spread(values: np.ndarray) -> np.ndarray:
    """The sample standard deviation along the last axis; NaN with fewer than two values, or an infinite one."""
    n = (~np.isnan(values)).sum(axis=-1)
    with np.errstate(invalid="ignore", divide="ignore"):
        variance = np.nansum((values - mean(values)[..., None]) ** 2, axis=-1) / (n - 1)
    return np.sqrt(np.where((n > 1) & ~np.isinf(values).any(axis=-1), variance, np.nan))
