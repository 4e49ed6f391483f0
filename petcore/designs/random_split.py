"""Training and test rows: stratified, nested within a repeat, and the same for every learner."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from petcore.data.dataset import Dataset
from petcore.errors import PetError
from petcore.learners.training import derive_seed
from petcore.trees.randomness import permutation


class Split(NamedTuple):
    train: np.ndarray  # uint32 row positions, ascending
    test: np.ndarray


def check_splittable(data: Dataset) -> None:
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


def split(data: Dataset, seed: int, repeat: int, train_percent: float, test_percent: float | None) -> Split:
    shuffle_seed = derive_seed(seed, data.fingerprint, repeat, "split")
    train, test = np.zeros((2, len(data)), bool)
    if data.groups is None:
        shuffled = permutation(len(data), shuffle_seed)
        positive = data.labels[shuffled] == 1
        for rows in (shuffled[positive], shuffled[~positive]):
            n_train = _share(len(rows), train_percent)
            n_test = len(rows) - n_train if test_percent is None else _share(len(rows), test_percent)
            train[rows[: min(n_train, len(rows) - n_test)]] = test[rows[-n_test:]] = True
    else:
        train, test = _split_groups(data, data.groups, shuffle_seed, train_percent, test_percent)
    return Split(np.flatnonzero(train).astype(np.uint32), np.flatnonzero(test).astype(np.uint32))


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
    shuffled, place = permutation(len(sizes), seed), np.empty(len(sizes))
    for level in np.unique(stratum):
        members = shuffled[stratum[shuffled] == level]
        place[members] = (np.cumsum(sizes[members]) - sizes[members] / 2) / sizes[members].sum()
    first, last = _with_both_classes(shuffled, share[shuffled])
    place[first], place[last] = -1, 2
    order = shuffled[np.argsort(place[shuffled], kind="stable")]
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
