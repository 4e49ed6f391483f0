"""Training and test rows: stratified, nested within a repeat, and the same for every learner."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from petcore.data.dataset import Dataset
from petcore.designs.design import Design, Split, check_percent, shuffled
from petcore.errors import PetError
from petcore.learners.training import derive_seed


@dataclass(frozen=True)
class RandomSplit(Design):
    test_percent: float | None = None  # of one fixed test set for each repeat; None tests on all the other rows

    def split(self, data: Dataset, seed: int, repeat: int, fold: int, train_percent: float) -> Split:
        shuffle_seed = derive_seed(seed, data.fingerprint, repeat, "split")
        if data.groups is not None:
            return Split.of(*_split_groups(data, data.groups, shuffle_seed, train_percent, self.test_percent))
        train, test = np.zeros((2, len(data)), bool)
        order = shuffled(len(data), shuffle_seed)
        positive = data.labels[order] == 1
        for rows in (order[positive], order[~positive]):
            n_train = _share(len(rows), train_percent)
            n_test = len(rows) - n_train if self.test_percent is None else _share(len(rows), self.test_percent)
            train[rows[: min(n_train, len(rows) - n_test)]] = test[rows[-n_test:]] = True
        return Split.of(train, test)

    def check_sizes(self, train_percents: tuple[float, ...]) -> None:
        for percent in train_percents:
            check_percent("training size", percent)
        if self.test_percent is not None:
            check_percent("test size", self.test_percent)
            if max(train_percents) + self.test_percent > 100 + 1e-9:
                raise PetError(
                    f"A training size of {max(train_percents):g}% does not fit beside a fixed test set of "
                    f"{self.test_percent:g}%. Lower one of them."
                )

    def check_data(self, data: Dataset) -> None:
        for label, name in ((1, data.positive), (0, data.negative)):
            rows = data.labels == label
            if rows.sum() < 2:
                raise PetError(
                    f"{data.name}: the class '{name}' has {rows.sum()} row(s), and a split needs two: "
                    "one to train on and one to test."
                )
            if data.groups is not None and np.ptp(data.groups[rows]) == 0:
                raise PetError(
                    f"{data.name}: all rows of the class '{name}' are in one group, so it cannot be on both sides "
                    "of a split. Choose another group column, or none."
                )

    @property
    def tested_on(self) -> str:
        return "all the other rows" if self.test_percent is None else f"a fixed {self.test_percent:g}% of the rows"

    @property
    def flags(self) -> list[str]:
        return [] if self.test_percent is None else ["--test-size", f"{self.test_percent:.15g}"]


def _share(n_rows: int, percent: float) -> int:
    """Rounded half up, in exact arithmetic, leaving a row on either side."""
    return min(n_rows - 1, max(1, math.floor(n_rows * Fraction(str(percent)) / 100 + Fraction(1, 2))))


def _split_groups(
    data: Dataset, groups: np.ndarray, seed: int, train_percent: float, test_percent: float | None
) -> tuple[np.ndarray, np.ndarray]:
    """Line the groups up so that every stretch is about stratified, then cut nearest to the sizes asked for."""
    group = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(group)
    share = np.bincount(group, data.labels) / sizes
    stratum = np.where(share == 1, 5, np.ceil(4 * share))
    drawn, place = shuffled(len(sizes), seed), np.empty(len(sizes))
    for level in np.unique(stratum):
        members = drawn[stratum[drawn] == level]
        place[members] = (np.cumsum(sizes[members]) - sizes[members] / 2) / sizes[members].sum()
    first, last = _with_both_classes(drawn, share[drawn])
    place[first], place[last] = -1, 2
    order = drawn[np.argsort(place[drawn], kind="stable")]
    rank, rows_up_to = np.argsort(order)[group], np.cumsum(sizes[order])

    def cut(percent: float) -> int:
        nearest = int(np.abs(rows_up_to - len(data) * percent / 100).argmin()) + 1
        return min(max(nearest, len(first)), len(order) - len(last))

    test_from = cut(train_percent if test_percent is None else 100 - test_percent)
    return rank < min(cut(train_percent), test_from), rank >= test_from


def _with_both_classes(groups: np.ndarray, share: np.ndarray) -> tuple[list[int], list[int]]:
    """Groups for either end of the line, so that both sides of any cut hold both classes."""
    positive, negative, mixed = groups[share == 1], groups[share == 0], groups[(share > 0) & (share < 1)]
    if min(len(positive), len(negative)) >= 2:
        return [positive[0], negative[0]], [positive[-1], negative[-1]]
    return [mixed[0]], [mixed[-1]] if len(mixed) >= 2 else [positive[-1], negative[-1]]
